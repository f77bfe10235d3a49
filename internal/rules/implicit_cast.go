package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const implicitCast diag.Rule = "implicit-cast"

var _ = register(Rule{
	Name: implicitCast, Level: diag.Warning,
	Summary:     "Text is joined to or compared with a number or a date, or a SQL condition is text, a time or a nested value.",
	Explanation: "A SQL engine converts the text of every row, and one that it cannot read fails the run. A frame library refuses the two types, or finds no two values equal. Cast one side.",
	Example:     projectWithOrders + "-- report.sql --\nSELECT id FROM orders WHERE coupon = id\n",
	model: func(m *Model) {
		for _, h := range m.hazards(facts.ImplicitCast) {
			m.reportHazard(diag.New(implicitCast, h.At, "%s: %s", h.Subject, h.Outcome).WithHelp("%s", h.Remedy), h)
		}
	},
})
