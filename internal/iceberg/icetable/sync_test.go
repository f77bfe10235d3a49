package icetable

import (
	"errors"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/writemode"
)

type syncRecorder struct {
	storage.Store
	synced []string
	err    error
}

func (s *syncRecorder) Sync(keys ...string) error {
	s.synced = append(s.synced, keys...)
	return s.err
}

func TestAVersionExistsOnlyOnceAllItsFilesAreDurable(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ids := array.NewInt64Builder(memory.DefaultAllocator)
	ids.AppendValues([]int64{1, 2}, nil)
	batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}}, nil), []arrow.Array{ids.NewArray()}, 2)
	for _, failure := range []error{nil, errors.New("the disk failed")} {
		w, err := Open("file://" + t.TempDir())
		check(err)
		store := &syncRecorder{Store: w.store, err: failure}
		w.store = store
		writer, err := w.NewWriter(t.Context(), Change{
			Name: "t", Mode: writemode.Replace, PartitionedBy: []string{"id"},
			Contract: contract.Contract{Columns: []contract.Column{{Name: "id", Type: contract.Of(contract.Int64)}}},
		})
		check(err)
		keys, err := writer.KeyWriter([]string{"id"})
		check(errors.Join(err, writer.Write(batch)))
		check(keys.Write(batch))
		_, err = keys.Seal()
		check(err)
		if _, err = writer.Commit(); !errors.Is(err, failure) {
			t.Fatalf("got %v, want %v", err, failure)
		}
		var stored []string
		check(store.Walk(t.Context(), func(file storage.Entry) { stored = append(stored, file.Key) }))
		slices.Sort(stored)
		slices.Sort(store.synced)
		if failure != nil && len(stored) > 0 {
			t.Errorf("a failed flush left %q", stored)
		}
		// Two partitions, the keys, a manifest, its list and the metadata.
		if failure == nil && (len(stored) != 6 || !slices.Equal(stored, store.synced)) {
			t.Errorf("stored %q, and flushed %q", stored, store.synced)
		}
	}
}
