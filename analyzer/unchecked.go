package analyzer

import (
	"cmp"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

func columnsAre(names []string) string {
	values := make([]contract.Value, len(names))
	for i, name := range names {
		values[i] = contract.Text(name)
	}
	if len(names) == 1 {
		return "column " + contract.ListValues(values) + " is"
	}
	return "columns " + contract.ListValues(values) + " are"
}

// unchecked says which declared columns could not be seen, or that a query could not be bound.
func (t *task) unchecked(unseen []string) []diag.Diagnostic {
	lost := cmp.Or(t.Body.Lost, &facts.Cause{Message: "the type is not known before the run"})
	if t.excused() || len(unseen) == 0 && (!t.IsSQL() || t.Body.Lost == nil) {
		return nil
	}
	if t.Body.Lost == nil && t.IsSQL() && len(t.file.outline.Parameters) > 0 {
		lost.Message = "the type depends on a parameter's value, unless a cast fixes it"
	}
	what := "the query is"
	if len(unseen) > 0 {
		what = columnsAre(unseen)
	}
	at := cmp.Or(lost.At, t.OutputName.At, t.Name.At)
	if at.File != t.File {
		at = cmp.Or(t.OutputName.At, t.Name.At)
	}
	d := diag.New(diag.Unchecked, at, "%s left to the run: %s", what, lost.Message)
	if lost.At != at {
		d = d.WithRelated(lost.At, "the checker stops here")
	}
	return []diag.Diagnostic{d}
}

// unproved says which required columns only the run can show to hold no null,
// unless the model has been called unchecked already.
func (t *task) unproved(verdict graph.Verdict) []diag.Diagnostic {
	if len(verdict.Unproved) == 0 || len(verdict.Unseen) > 0 || t.excused() || t.IsSQL() && t.Body.Lost != nil {
		return nil
	}
	var names []string
	for _, column := range verdict.Unproved {
		names = append(names, column.Name)
	}
	first := verdict.Unproved[0]
	cause := first.Cause
	if cause.Message == "" {
		cause = *cmp.Or(t.Body.Lost, &facts.Cause{Message: "nothing shows that an input has none there"})
	}
	d := diag.New(diag.Unchecked, cmp.Or(first.At, t.OutputName.At, t.Name.At), "required %s checked for nulls only by the run: %s", columnsAre(names), cause.Message)
	if d.Column = first.Name; cause.At != d.Location {
		d = d.WithRelated(cause.At, "the checker stops here")
	}
	return []diag.Diagnostic{d}
}
