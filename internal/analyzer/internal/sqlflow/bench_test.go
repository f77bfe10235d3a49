package sqlflow_test

import (
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
)

// BenchmarkTPCDS sets our work on the 99 queries beside DuckDB's own.
func BenchmarkTPCDS(b *testing.B) {
	e, queries := suites[1].open(b, 0)
	must(b, e.Exec("PRAGMA disable_optimizer"))
	requests := make([]sqlflow.Request, len(queries))
	for i, query := range queries {
		requests[i] = e.request(parse(query[1]), nil)
	}
	measure := func(name string, one func(i int)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for i := range queries {
					one(i)
				}
			}
		})
	}
	measure("duckdb", func(i int) {
		_, err := e.bind(queries[i][1])
		must(b, err)
	})
	measure("parse", func(i int) { parse(queries[i][1]) })
	measure("infer", func(i int) {
		requests[i].Typer = answers.Typer(b.Context(), queries[i][1])
		sqlflow.Infer(requests[i])
	})
}
