package scan

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/runtimecheck"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

type row = map[string]any

func column(name string, kind contract.Kind) contract.Column {
	return contract.Column{Name: name, Type: contract.Of(kind), Nullable: true}
}

type warehouse struct {
	*icetable.Warehouse
	ctx context.Context
}

func newWarehouse(t *testing.T) warehouse {
	t.Parallel()
	return warehouse{icetable.Scratch(t.TempDir()), t.Context()}
}

// add appends rows to base, which may be nil.
func (w warehouse) add(base *icetable.Table, columns []contract.Column, rows []row, partitionedBy ...string) *icetable.Table {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, must(runtimecheck.ArrowSchema(columns)), bytes.NewReader(must(json.Marshal(rows))))
	check(err)
	defer batch.Release()
	writer := must(w.NewWriter(w.ctx, icetable.Change{
		Name: "t", Base: base, Mode: writemode.Append, Contract: contract.Contract{Columns: columns}, PartitionedBy: partitionedBy,
	}))
	check(writer.Write(batch))
	return must(writer.Commit())
}

// ids returns the column id of the rows that pass a filter, sorted.
func (w warehouse) ids(p Part, filter Filter) (ids []int64) {
	rows := must(p.Read(w.ctx, []string{"id"}, filter))
	defer rows.Release()
	for rows.Next() {
		ids = append(ids, rows.RecordBatch().Column(0).(*array.Int64).Int64Values()...)
	}
	check(rows.Err())
	slices.Sort(ids)
	return ids
}

// asJSON gives one object a row, with nothing between them.
func asJSON(rows array.RecordReader) string {
	defer rows.Release()
	var out strings.Builder
	for rows.Next() {
		check(array.RecordToJSON(rows.RecordBatch(), &out))
	}
	check(rows.Err())
	return strings.ReplaceAll(out.String(), "\n", "")
}
