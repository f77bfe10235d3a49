package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
)

var _ = register(Rule{
	Name: diag.Syntax, Level: diag.Error,
	Summary:     "A query, the project file, a contract or a model does not parse.",
	Explanation: "The rest of the project is still checked. A Python syntax error outside contracts and models is left to Python's own tools.",
	Example:     "-- report.sql --\nSELECT 1 AS id FROM WHERE\n",
})
