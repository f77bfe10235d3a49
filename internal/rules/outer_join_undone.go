package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const outerJoinUndone diag.Rule = "outer-join-undone"

var _ = register(Rule{
	Name: outerJoinUndone, Level: diag.Info,
	Summary: "A filter or a later join drops the rows that an outer join kept.",
	Explanation: "The columns of the side that found no match are null in those rows, and a null passes no comparison. " +
		"Move the condition into `ON` to keep them, or use an inner join. `IS NOT NULL` says that dropping them is meant, and is not reported.",
	Example: projectWithKeys + "-- report.sql --\nSELECT o.id FROM orders o LEFT JOIN items i ON i.order_id = o.id WHERE i.line = 1\n",
	model: func(m *Model) {
		for _, h := range m.hazards(facts.UndoneJoin) {
			m.reportHazard(diag.New(outerJoinUndone, h.At, "this drops the rows that the %s kept without a match", h.Subject).WithHelp("%s", h.Remedy), h)
		}
	},
})
