package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const undeclaredColumn diag.Rule = "undeclared-column"

var _ = register(Rule{
	Name: undeclaredColumn, Level: diag.Warning,
	Summary: "Code reads a column that a lenient schema of Pandera or Patito does not list.",
	Explanation: "The schema lets other columns through, so the column may be there, but nothing checks that it is. " +
		"Add it to the schema, as an optional column if it can be absent. Code that first tests for the column gets no warning.",
	Example: "-- steps.py --\nimport pandera.pandas as pa\nfrom pandera.typing import DataFrame\n\n\nclass Order(pa.DataFrameModel):\n    total: float\n\n\n" +
		"def coupons(orders: DataFrame[Order]):\n    return orders[\"coupon\"]\n",
	model: func(m *Model) {
		for _, h := range m.hazards(facts.UndeclaredColumn) {
			m.reportHazard(diag.New(undeclaredColumn, h.At, "column %q is not declared by %s", h.Column, h.Subject).
				WithHelp("add it to the schema, as an optional column if it can be absent"), h)
		}
	},
})
