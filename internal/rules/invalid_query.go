package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
)

var _ = register(Rule{
	Name: diag.InvalidQuery, Level: diag.Error,
	Summary:     "DuckDB rejects a query or a filter, for a reason that no other rule covers.",
	Explanation: "The engine confirms each finding. A query also may not read files: list them under `files:`, or import them.",
	Example:     "-- report.sql --\nSELECT uper('a') AS name\n",
	model:       reportFaults,
	need:        reportFilterFaults,
	output:      func(m *Model, _ *output) { m.found = append(m.found, m.Overwrite.Problems...) },
})

// reportFaults passes on what following the model's code has found. Some of it falls under other rules.
func reportFaults(m *Model) {
	for _, d := range m.Body.Problems {
		m.report(withDeclaration(m, d))
	}
	m.found = append(m.found, m.Body.Mismatches...)
}

func reportFilterFaults(m *Model, need *Need) {
	for _, d := range need.FilterProblems {
		if d.Rule != diag.UnknownColumn || !need.listsAbsent(d.Column) {
			m.report(withDeclaration(m, d))
		}
	}
}
