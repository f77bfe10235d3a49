package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const invalidConstant diag.Rule = "invalid-constant"

var _ = register(Rule{
	Name: invalidConstant, Level: diag.Warning,
	Summary:     "A literal cannot be read as the number, date, unit, time zone or pattern that is needed.",
	Explanation: "The run fails as soon as a row reaches it. In DuckDB's SQL the engine confirms each finding. For other engines and libraries, a literal is reported only if no setting or version would accept it.",
	Example:     projectWithOrders + "-- report.sql --\nSELECT id FROM orders WHERE total > 'ten'\n",
	model: func(m *Model) {
		for _, h := range m.hazards(facts.InvalidConstant) {
			m.reportHazard(diag.New(invalidConstant, h.At, "%s %s", h.Subject, h.Outcome).WithHelp("%s", h.Remedy), h)
		}
	},
})
