package analyzer_test

import (
	"context"
	"fmt"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/contract"
)

func ExampleCheck() {
	orders := contract.Contract{Columns: []contract.Column{{Name: "total", Type: contract.Of(contract.Float64)}}}
	findings, err := analyzer.Check(context.Background(),
		map[string]string{"report.sql": "SELECT sum(totl) AS revenue FROM orders"},
		map[string]contract.Contract{"orders": orders})
	if err != nil {
		fmt.Println(err)
	}
	for _, f := range findings {
		fmt.Printf("%s:%d:%d: %s: %s\n", f.File, f.Line, f.Column, f.Rule, f.Help)
	}
	// Output: report.sql:1:12: unknown-column: did you mean "total"?
}
