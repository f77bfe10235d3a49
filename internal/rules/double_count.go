package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const doubleCount diag.Rule = "double-count"

var _ = register(Rule{
	Name: doubleCount, Level: diag.Warning,
	Summary:     "A sum or a mean takes one table's column over rows that a join repeats.",
	Explanation: "Each value then counts once for every matching row of the other table. Aggregate that table to one row for each key before the join.",
	Example:     projectWithKeys + "-- report.sql --\nSELECT sum(o.shipping) AS shipping FROM orders o JOIN items i ON i.order_id = o.id\n",
	output:      checkCounts,
})

func checkCounts(m *Model, _ *output) {
	for _, h := range m.hazards(facts.DoubleCount) {
		m.report(withCause(diag.New(doubleCount, h.At, "%s counts a value of %q more than once: %s", h.Subject, h.Column, h.Cause.Message), h.Cause).
			WithHelp("aggregate the other table to one row for each key before the join, or aggregate this column without the join").About(h.Column))
	}
}
