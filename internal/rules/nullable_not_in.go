package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const nullableNotIn diag.Rule = "nullable-not-in"

var _ = register(Rule{
	Name: nullableNotIn, Level: diag.Warning,
	Summary:     "`NOT IN` or `<> ALL` looks among values that may be null.",
	Explanation: "One null among them keeps the test from being true for any row. Filter the nulls out, or write `NOT EXISTS`. In Polars, pandas and PyArrow, a null among the values changes nothing for the others.",
	Example:     projectWithOrders + "-- report.sql --\nSELECT 'FALL' AS unused WHERE 'FALL' NOT IN (SELECT coupon FROM orders)\n",
	model: func(m *Model) {
		for _, h := range m.hazards(facts.NullableNotIn) {
			m.reportHazard(diag.New(nullableNotIn, h.At, "this %s is never true if one of its values is null, and %s", h.Subject, h.Cause.Message).WithHelp("%s", h.Remedy), h)
		}
	},
})
