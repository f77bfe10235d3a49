package query

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// BindChecks finds the faults in row checks over a table's columns. What is not known of those is left to the run.
func BindChecks(ctx context.Context, s *front.Sources, checks []pipeline.Check, table facts.Table) (problems []diag.Diagnostic) {
	for _, check := range checks {
		written := source.Written(check.Written.Text, check.Written.At, check.Written.Exact)
		named, faults := checkedColumns(written, table)
		if named != nil {
			faults = bindCheck(ctx, s, written, named)
		}
		problems = append(problems, faults...)
	}
	return problems
}

// checkedColumns gives the names and types of a condition's columns, or nil unless all are known.
func checkedColumns(written source.Unit, table facts.Table) (named []facts.Column, problems []diag.Diagnostic) {
	report := func(fault *sql.Fault) diag.Diagnostic {
		d := fault.In("")
		d.Location, _ = written.Locate(fault.Span)
		return d
	}
	condition, fault := rowcheck.Parse(written.Text)
	if fault != nil {
		return nil, []diag.Diagnostic{report(fault)}
	}
	isKnown, names := true, table.Names()
	for _, name := range condition.Names {
		spelled, fault := rowcheck.Column(name, names)
		column, _ := table.Column(spelled)
		stored, isStorable := column.Type.Stored()
		isKnown = isKnown && fault == nil && isStorable && stored.Known()
		switch {
		case fault == nil && column.Type.Kind == contract.Unsupported:
			problems = append(problems, report(&sql.Fault{
				Rule: diag.InvalidContract, Span: name.Span, Message: "a check cannot read " + column.Type.String() + ", which no table holds", Help: "cast the column",
			}))
		case fault == nil && !slices.ContainsFunc(named, func(c facts.Column) bool { return c.Name == spelled }):
			named = append(named, facts.Column{Name: spelled, Type: stored})
		case fault == nil:
		case fault.Rule != diag.UnknownColumn:
			problems = append(problems, report(fault))
		case !table.Open:
			spell := sql.Spell
			if !written.Pieces[0].Exact {
				spell = nil
			}
			problems = append(problems, report(fault).About(name.Text).Suggest(name.Text, names, spell))
		}
	}
	if !isKnown {
		return nil, problems
	}
	return named, nil
}

func bindCheck(ctx context.Context, s *front.Sources, written source.Unit, columns []facts.Column) (problems []diag.Diagnostic) {
	key := front.KeyOfValue([]any{"check", written, columns})
	if s.Recall(key, &problems) {
		return problems
	}
	const table = "checked.rows"
	unit := written.Between("SELECT (", "\n) AS holds FROM checked.rows")
	q, job := New(s, unit, sql.Parse(sql.ForEngine(unit.Text), sql.DuckDB)), &front.Job{}
	q.Add(table, front.NewView(&pipeline.Table{Name: table, Facts: facts.Table{Columns: columns}}, front.Key{}))
	inference, err := q.solve(ctx, s, job)
	if err != nil || job.Transient {
		return nil // The run binds it again.
	}
	problems = inference.Problems
	if given, _ := inference.Output.Column("holds"); len(problems) == 0 && given.Type.Known() && given.Type.Kind != contract.Bool {
		problems = append(problems, diag.New(diag.InvalidContract, written.Origin, "a check must be true or false, and this gives %s", given.Type).
			WithHelp("compare it with something"))
	}
	s.Remember(key, problems)
	return problems
}

// checksOf gives the row checks of one of the query's tables.
func (q *Query) checksOf(name string) []contract.Check {
	if table := q.tables[ident.Fold(name)]; table != nil {
		return table.Contract.Checks
	}
	return nil
}
