package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

var _ = register(Rule{
	Name: diag.InvalidContract, Level: diag.Error,
	Summary:     "A contract has an unknown type or marker, or markers that contradict each other or the type.",
	Explanation: "No table could keep such a contract. Correct the annotation. In a dbt project, each column of an enforced contract needs a `data_type`.",
	Example:     "-- report.sql --\n-- lakepact: column n: Annotated[Int64, Range(min=5, max=1)]\nSELECT 3 AS n\n",
	listing:     checkTypesAreListed,
})

// checkTypesAreListed leaves out the adapters that may have a way of their own to enforce a contract.
func checkTypesAreListed(m *Model, l *listed) {
	if !l.Enforced || l.Warehouse != pipeline.DuckDB && l.Warehouse != pipeline.PostgreSQL {
		return
	}
	for i := range l.Columns {
		if column := &l.Columns[i]; column.DataType.At.File == "" && l.Column(column.Text) == column {
			m.report(diag.New(diag.InvalidContract, column.At, "column %q has no data_type, which an enforced contract needs", column.Text).
				WithHelp("add one, or run `lakepact infer %s --write`", m.Name.Text).About(column.Text))
		}
	}
}
