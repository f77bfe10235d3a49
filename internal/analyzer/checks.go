package analyzer

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/analyzer/internal/rowproof"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// bindClasses binds the row checks of a file's classes, whether or not anything uses them.
func (s *Snapshot) bindClasses(f *front.File) (problems []diag.Diagnostic) {
	for _, schema := range f.Declared.Schemas {
		if len(schema.Checks) == 0 {
			continue
		}
		declared := facts.Table{Open: schema.AllowExtra || schema.Incomplete}
		for _, field := range schema.Fields {
			declared.Columns = append(declared.Columns, facts.Column{Name: field.Name, Type: field.Type})
		}
		problems = append(problems, query.BindChecks(s.ctx, s.sources, schema.Checks, declared)...)
	}
	return problems
}

// bindChecks binds a table's row checks over its columns, of which some may be inferred.
func (s *Snapshot) bindChecks(table *pipeline.Table) []diag.Diagnostic {
	if table.Schema == nil {
		return nil
	}
	return query.BindChecks(s.ctx, s.sources, table.Schema.Checks, table.Facts)
}

// checkVerdicts has one for each of a model's row checks. Where its front end gave none, the facts of the columns decide.
func checkVerdicts(job *front.Job) []facts.CheckVerdict {
	declared, output := job.WithChecks(), job.Body.Output
	switch {
	case len(declared.Checks) == 0:
		return nil
	case len(job.Body.Problems) > 0 || job.Broken || job.Schema != nil && job.Schema.Incomplete:
		output = facts.Unknown()
	case job.Body.Checks != nil:
		return job.Body.Checks
	}
	return new(rowproof.Terms).Verdicts(declared, output, nil)
}
