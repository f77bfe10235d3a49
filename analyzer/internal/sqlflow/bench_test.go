package sqlflow_test

import (
	"testing"

	"github.com/lakepact/lakepact/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/parsers/sql"
)

// BenchmarkTPCDS sets our work on the 99 queries beside DuckDB's own.
func BenchmarkTPCDS(b *testing.B) {
	e, queries := suites[1].open(b, 0)
	must(b, e.Exec("PRAGMA disable_optimizer"))
	serialized, requests := make([]string, len(queries)), make([]sqlflow.Request, len(queries))
	for i, query := range queries {
		bound, err := e.bind(query[1])
		must(b, err)
		serialized[i], requests[i] = e.serialize(b, query[1]), e.request(e.parse(b, query[1]), bound)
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
		e.serialize(b, queries[i][1])
		_, err := e.bind(queries[i][1])
		must(b, err)
	})
	measure("decode", func(i int) {
		clean, _ := sql.Clean(queries[i][1])
		sql.Decode(serialized[i], clean)
	})
	measure("infer", func(i int) { sqlflow.Infer(requests[i]) })
}
