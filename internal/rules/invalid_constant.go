package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const invalidConstant diag.Rule = "invalid-constant"

var _ = register(Rule{
	Name: invalidConstant, Level: diag.Warning,
	Summary:     "A literal cannot become its type, or is no unit, time zone or pattern.",
	Explanation: "The run fails as soon as a row reaches it. In DuckDB's SQL the engine confirms each finding. Elsewhere a literal is reported only if no setting or version reads it.",
	Example:     projectWithOrders + "-- report.sql --\nSELECT id FROM orders WHERE total > 'ten'\n",
	model: func(m *Model) {
		for _, h := range m.hazards(facts.InvalidConstant) {
			m.reportHazard(diag.New(invalidConstant, h.At, "%s %s", h.Subject, h.Outcome).WithHelp("%s", h.Remedy), h)
		}
	},
})
