package scan

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table/dv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// deleteFile writes rows as a table of their own, and describes its one file as deletes.
func (w warehouse) deleteFile(content iceberg.ManifestEntryContent, columns []contract.Column, rows []row) *iceberg.DataFileBuilder {
	f := must(Whole(w.ctx, w.add(nil, columns, rows))).Files()[0]
	return must(iceberg.NewDataFileBuilder(*iceberg.UnpartitionedSpec, content, f.FilePath(), iceberg.ParquetFile, nil, nil, nil, f.Count(), f.FileSizeBytes()))
}

func (w warehouse) deletionVector(table *icetable.Table, data iceberg.DataFile, position int) iceberg.DataFile {
	writer := dv.NewDVWriter(icebergio.LocalFS{}, func(int32) *iceberg.PartitionSpec { return iceberg.UnpartitionedSpec })
	check(writer.AddPosition(data.FilePath(), int64(position), 0, nil))
	return must(writer.Flush(w.ctx, fmt.Sprint(table.Metadata().Location, "/data/", position, ".puffin")))[0]
}

func TestEachKindOfDeleteFileHidesItsRows(t *testing.T) {
	const files, size = 3, 6
	w, columns := newWarehouse(t), sampleColumns[:2]
	pool := &stream.Pool{Dir: t.TempDir()}
	defer pool.Close()
	for seed := range uint64(5) {
		r := rand.New(rand.NewPCG(seed, 0))
		var table *icetable.Table
		var rows []row
		for id := range files * size {
			rows = append(rows, row{"id": id, "n": pick[any](r, nil, 1, 2, 3)})
		}
		for chunk := range slices.Chunk(rows, size) {
			table = w.add(table, columns, chunk)
		}
		whole := must(Whole(w.ctx, table))
		hide := func(sequence int, file iceberg.DataFile) {
			whole.deletes = append(whole.deletes, iceberg.NewManifestEntry(iceberg.EntryStatusADDED, nil, new(int64(sequence)), nil, file))
		}
		// The data files have the sequence numbers 1 to 3, and an equality delete applies only to lower ones.
		order, position, n, sequence := r.Perm(files), r.IntN(size), pick[any](r, nil, 1, 2), 2+r.IntN(files)
		hide(files, w.deletionVector(table, whole.Files()[order[0]], position))
		hide(files, w.deleteFile(iceberg.EntryContentPosDeletes, []contract.Column{column("file_path", contract.String), column("pos", contract.Int64)},
			[]row{{"file_path": whole.Files()[order[1]].FilePath(), "pos": size - 1 - position}}).Build())
		hide(sequence, w.deleteFile(iceberg.EntryContentEqDeletes, columns, []row{{"n": n}}).EqualityFieldIDs([]int{2}).Build())

		var want []int64
		for id, row := range rows {
			if id != order[0]*size+position && id != order[1]*size+size-1-position && (row["n"] != n || 1+id/size >= sequence) {
				want = append(want, int64(id))
			}
		}
		if got := w.ids(whole, Filter{}); !slices.Equal(got, want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
		// A kept database reads copies, whose paths are not those that delete files name.
		if got := w.ids(whole.Using(pool), Filter{}); !slices.Equal(got, want) {
			t.Errorf("seed %d: a kept database gave %v, want %v", seed, got, want)
		}
	}
	if kept, _ := os.ReadDir(pool.Dir); len(kept) != 1 {
		t.Errorf("the reads took %d databases", len(kept))
	}
}

func TestEqualityDeletesGoBySequenceAndPartition(t *testing.T) {
	const commits, size = 5, 8
	w, columns := newWarehouse(t), []contract.Column{column("id", contract.Int64), column("n", contract.Int32), column("part", contract.Int32)}
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 1))
		var table *icetable.Table
		var rows []row
		for id := range commits * size {
			rows = append(rows, row{"id": id, "n": pick[any](r, nil, 1, 2, 3), "part": r.IntN(3)})
		}
		for chunk := range slices.Chunk(rows, size) {
			table = w.add(table, columns, chunk, "part")
		}
		whole, m := must(Whole(w.ctx, table)), table.Metadata()
		partitioned := must(m.Spec(m.DefaultSpecID).Bind())
		everywhere := iceberg.NewPartitionSpecID(m.AddSpec(nil))
		kept := slices.Clone(rows)
		for range 6 {
			key, sequence, part := pick(r, rows...), 1+r.IntN(commits+1), r.IntN(4)
			spec, values := everywhere, map[int]any(nil)
			if part < 3 {
				spec, values = partitioned, map[int]any{1000: int32(part)}
			}
			by := pick(r, []int{2}, []int{1, 2})
			f := w.deleteFile(iceberg.EntryContentEqDeletes, columns, []row{key}).Build()
			deletes := must(iceberg.NewDataFileBuilder(spec, f.ContentType(), f.FilePath(), f.FileFormat(), values, nil, nil, 1, f.FileSizeBytes()))
			whole.deletes = append(whole.deletes, iceberg.NewManifestEntry(iceberg.EntryStatusADDED, nil, new(int64(sequence)), nil, deletes.EqualityFieldIDs(by).Build()))
			kept = slices.DeleteFunc(kept, func(old row) bool {
				applies := 1+old["id"].(int)/size < sequence && (part == 3 || old["part"] == part)
				return applies && old["n"] == key["n"] && (len(by) == 1 || old["id"] == key["id"])
			})
		}
		var want []int64
		for _, row := range kept {
			want = append(want, int64(row["id"].(int)))
		}
		if got := w.ids(whole, Filter{}); !slices.Equal(got, want) || must(whole.live(w.ctx)).Len() != int64(len(want)) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}
