package analyzer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
)

// Python code that is no model makes no table and reads none, so it has no place in the graph.
// Its findings depend on its file and on what that imports, and are kept by file.

// checkFunctions looks at such code in each file that was declared again.
func (u *update) checkFunctions(ctx context.Context) error {
	declared := u.change.Declared
	found, errs := make([][]diag.Diagnostic, len(declared)), make([]error, len(declared))
	parallel.Each(ctx, len(declared), func(i int) { found[i], errs[i] = u.findingsIn(ctx, u.sources.Files[declared[i]]) })
	if err := cmp.Or(ctx.Err(), errors.Join(errs...)); err != nil {
		return err
	}
	u.inFunctions = make(map[string][]diag.Diagnostic, len(u.old.inFunctions))
	maps.Copy(u.inFunctions, u.old.inFunctions)
	for i, position := range declared {
		path := u.sources.Paths[position]
		if len(found[i]) > 0 {
			u.inFunctions[path] = found[i]
		} else {
			delete(u.inFunctions, path)
		}
	}
	return nil
}

func (s *Snapshot) findingsIn(ctx context.Context, f *front.File) (found []diag.Diagnostic, err error) {
	if len(f.Declared.Functions) == 0 || !s.sources.Project.Loose.Checks(f.Path) {
		return nil, nil
	}
	key := front.KeyOf("functions", string(s.sources.Key[:]), string(f.CodeKey[:]), string(f.ContextKey[:]))
	if s.sources.Recall(key, &found) {
		return found, nil
	}
	isTransient := false
	for i := range f.Declared.Functions {
		job := front.JobFor(f, &f.Declared.Functions[i])
		if err := s.sources.Infer(ctx, job); err != nil {
			return nil, err
		}
		seen := &rules.Model{Model: job.Model.Model, Project: ruleProject{s}, Body: job.Body, Sound: len(job.Body.Problems) == 0, Editor: ruleEditor{s, job}}
		found, isTransient = append(found, rules.CheckFunction(seen)...), isTransient || job.Transient
	}
	if !isTransient {
		s.sources.Remember(key, found)
	}
	return found, nil
}

// Functions gives a file's code that is no model and may handle frames: its own statements, then each function
// in the order of the text. They have no Table and no Inference, and are made anew for each call. Detail follows one.
func (s *Snapshot) Functions(path string) (all []*Checked) {
	f := s.sources.File(path)
	for i := 0; f != nil && i < len(f.Declared.Functions); i++ {
		job := front.JobFor(f, &f.Declared.Functions[i])
		all = append(all, &Checked{Model: job.Model.Model, View: pipeline.UnknownTable("", true), job: job})
	}
	return all
}

// IsPlain reports whether this is one of a file's Functions, and no model.
func (c *Checked) IsPlain() bool { return c.job != nil && c.job.Plain != nil }

// LacksResultSchema reports whether this is a function that is no model, and whose return annotation names no schema.
func (c *Checked) LacksResultSchema() bool {
	return c.IsPlain() && c.Name.Text != "" && !c.job.Plain.HasContract
}

// FunctionsNamed finds the functions whose dotted name ends with this one. Their full names are FullName.
func (s *Snapshot) FunctionsNamed(name string) (found []*Checked) {
	for _, f := range s.sources.Files {
		for i, function := range f.Declared.Functions {
			if function.Name.Text != "" && strings.HasSuffix("."+fullName(function.Name), "."+name) {
				found = append(found, s.Functions(f.Path)[i])
			}
		}
	}
	return found
}

// FullName gives a function's name after that of its module, as in shop.steps.Report.totals.
func (c *Checked) FullName() string { return fullName(c.Function) }

func fullName(function pipeline.Name) string {
	return strings.ReplaceAll(front.ModulePath(function.At.File), "/", ".") + "." + function.Text
}

// InferFunction gives the contract that the result of one of a file's Functions is seen to keep.
func (s *Snapshot) InferFunction(c *Checked) *Description {
	job, _ := s.followAgain(s.ctx, c, false)
	made, name := job.Body.Output, c.Name.Text
	table := &pipeline.Table{Name: name[strings.LastIndexByte(name, '.')+1:], Facts: made, At: c.Name.At, Rows: -1}
	d := &Description{Table: table, Open: made.Open, Lost: job.Body.Lost, function: job}
	if len(job.Body.Problems) > 0 {
		d.Lost = &facts.Cause{Message: job.Body.Problems[0].Message, At: job.Body.Problems[0].Location}
	}
	for _, column := range made.Columns {
		d.Columns = append(d.Columns, describe(column))
	}
	d.markKeys(made.Grain.Keys, false)
	return d
}
