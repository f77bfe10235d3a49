package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
)

var _ = register(Rule{
	Name: diag.InvalidContract, Level: diag.Error,
	Summary:     "A contract has an unknown type or marker, or markers that contradict each other or the type.",
	Explanation: "No table could keep such a contract. Correct the annotation.",
	Example:     "-- report.sql --\n-- lakepact: column n: Annotated[Int64, Range(min=5, max=1)]\nSELECT 3 AS n\n",
})
