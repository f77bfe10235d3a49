package rules

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

var _ = register(Rule{
	Name: diag.Unchecked, Level: diag.Info,
	Summary:     "Part of a contract or a query can be checked only at run time.",
	Explanation: "The message says why. Models that are unchecked because of one table share one note, at that table. The run enforces the contract all the same.",
	Example:     projectWithOrders + "-- report.sql --\nPIVOT orders ON coupon USING sum(total)\n",
	model: func(m *Model) {
		if m.Sound && m.Expectation {
			noteUnseen(m, nil)
		}
	},
	need: noteUnseenProjection,
	output: func(m *Model, o *output) {
		noteUnseen(m, o.Unseen)
		noteUnproved(m, o)
	},
})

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

// isLostQuery reports whether the model is a query that could not be bound, or one of dbt's whose columns are not all known.
func isLostQuery(m *Model) bool {
	return m.Body.Lost != nil && (m.Language == source.SQL || m.IsDbt() && m.Body.Output.Open)
}

// noteUnseen says which declared columns could not be seen, or that a query could not be bound.
func noteUnseen(m *Model, unseen []string) {
	if m.Excused || len(unseen) == 0 && !isLostQuery(m) {
		return
	}
	lost := facts.Cause{Message: "the type is not known before the run"}
	if m.Body.Lost != nil {
		lost = *m.Body.Lost
	} else if m.Language == source.SQL && len(m.Parameters) > 0 {
		lost.Message = "the type depends on a parameter's value, unless a cast fixes it"
	}
	what := "the query is"
	if len(unseen) > 0 {
		what = columnsAre(unseen)
	} else if m.Language != source.SQL {
		what = "the function is"
	}
	at := lost.At
	if at.File != m.File {
		at = cmp.Or(m.OutputName.At, m.Name.At)
	}
	runner := "the run"
	if m.IsDbt() {
		runner = "dbt"
	}
	d := diag.New(diag.Unchecked, at, "%s left to %s: %s", what, runner, lost.Message)
	if m.IsDbt() && slices.ContainsFunc(m.Needs, isUnlistedSource) {
		d = d.WithHelp("`dbt docs generate` records the columns of the sources")
	}
	if lost.At != at {
		d = d.WithRelated(lost.At, "the checker stops here")
	}
	if outdatedBy(m.Model) != "" {
		m.note(d, m.Table)
	} else {
		m.note(d, lostTo(m))
	}
}

func isUnlistedSource(need Need) bool {
	return need.Found != nil && need.Found.Facts.Open && need.Found.Listing != nil && need.Found.Listing.Source
}

// noteUnproved says which required columns only the run can show to hold no null,
// unless the model has been called unchecked already.
func noteUnproved(m *Model, o *output) {
	if len(o.Unproved) == 0 || len(o.Unseen) > 0 || m.Excused || isLostQuery(m) {
		return
	}
	var names []string
	for _, column := range o.Unproved {
		names = append(names, column.Name)
	}
	first := o.Unproved[0]
	cause := first.Cause
	if cause.Message == "" {
		cause = *cmp.Or(m.Body.Lost, &facts.Cause{Message: "nothing shows that an input has none there"})
	}
	d := diag.New(diag.Unchecked, m.placeOf(first), "required %s checked for nulls only by the run: %s", columnsAre(names), cause.Message).About(first.Name)
	if cause.At != d.Location {
		d = d.WithRelated(cause.At, "the checker stops here")
	}
	m.note(d, nullsFrom(m, first))
}

func noteUnseenProjection(m *Model, need *Need) {
	if unseen := need.unseen(); len(unseen) > 0 && !need.Found.Excused {
		table := pipeline.Bare(need.Found.Name)
		m.note(diag.New(diag.Unchecked, need.Input.ProjectionAt, "the projection's %s left to the run: %q is not wholly known before it", columnsAre(unseen), table).
			WithHelp("give %q a contract", table), need.Found.Name)
	}
}
