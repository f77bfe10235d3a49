package ingest_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/internal/validator"
)

func TestTwinNeverGivesTheOtherColumnsValues(t *testing.T) {
	l := newLake(t)
	id, upper := column("id", contract.Int64), column("ID", contract.Int64)
	record := contract.Column{Name: "s", Type: contract.StructOf(column("a", contract.Int64), column("A", contract.Int64))}
	schema := must(validator.ArrowSchema([]contract.Column{id, upper, record}))
	const row = `[{"ID":2,"id":1,"s":{"A":4,"a":3}}]`
	batch, _, _ := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(row))
	write := func(w *icetable.Warehouse) (ingest.Result, error) {
		request := ingest.Request{Change: icetable.Change{Name: "public.t", Contract: contract.Contract{AllowExtra: true}}}
		return ingest.Write(l.ctx, w, request, must(array.NewRecordReader(schema, []arrow.RecordBatch{batch})))
	}
	if _, err := write(l.Warehouse); err == nil || len(l.files()) > 0 {
		t.Errorf("the warehouse took twins: %v, %q", err, l.files())
	}

	table := must(write(icetable.Scratch(t.TempDir()))).Table
	l.expect(table, "SELECT id, ID_1, s.a, s.A_1 FROM t", "1,2,3,4")
	rows := must(scan.Read(l.ctx, table, nil, scan.Filter{SQL: "ID_1 = 2"}))
	defer rows.Release()
	if !rows.Next() || strings.Join(strings.Fields(string(must(rows.RecordBatch().MarshalJSON()))), "") != row {
		t.Errorf("got %v, %v", rows.RecordBatch(), rows.Err())
	}
	for _, condition := range []string{"ID = 1", `"ID" = 1`, "s.A = 3", "s['A'] = 3"} {
		_, filtering := scan.Read(l.ctx, table, nil, scan.Filter{SQL: condition})
		_, querying := run(l.ctx, stream.Query{SQL: "FROM t WHERE " + condition, Views: []stream.View{{Name: "t", Source: must(scan.Source(l.ctx, table))}}})
		for _, err := range []error{filtering, querying} {
			if err == nil || !strings.Contains(err.Error(), "differs only in case") {
				t.Errorf("%s: got %v", condition, err)
			}
		}
	}
}

func TestColumnIsUntypedUntilRowsAreAdded(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT NULL AS v", func(r *ingest.Request) {
		r.Annotate = func(c contract.Contract) contract.Contract {
			c.Columns[0].Type = untyped.ToStored(contract.Of(contract.Null))
			return c
		}
	})
	l.expect(table, "SELECT typeof(v) FROM t", `"NULL"`)
	l.expect(l.write("SELECT 'a' AS v", appending(table)), "SELECT max(v) FROM t", "a")
	l.expect(l.write("SELECT 'b' AS v", replacing(table), declaring(table.Contract().Columns...)), "FROM t", "b")

	// Another engine's append keeps the property in which the mark is recorded.
	outside := l.write("SELECT 'c' AS v", appending(table)).Next()
	outside.Properties[icemeta.PropertyPrefix+"contract"] = table.Metadata().Properties[icemeta.PropertyPrefix+"contract"]
	l.expect(must(l.Save(l.ctx, table, outside)), "SELECT max(v) FROM t", "c")
}
