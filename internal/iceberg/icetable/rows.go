package icetable

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/bits-and-blooms/bitset"

	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Rows picks rows of data files: for each file's recorded location, positions in it. No set is empty.
type Rows map[string]*bitset.BitSet

// AllOf returns every position in a file.
func AllOf(file iceberg.DataFile) *bitset.BitSet { return bitset.New(uint(file.Count())).SetAll() }

// Len returns how many rows are picked.
func (r Rows) Len() (n int64) {
	for _, positions := range r {
		n += int64(positions.Count())
	}
	return n
}

// Except returns the rows that other does not pick.
func (r Rows) Except(other Rows) Rows {
	left := Rows{}
	for path, positions := range r {
		if others := other[path]; others != nil {
			positions = positions.Difference(others)
		}
		if positions.Any() {
			left[path] = positions
		}
	}
	return left
}

// With returns the rows that either picks.
func (r Rows) With(other Rows) Rows {
	both := Rows{}
	maps.Copy(both, r)
	for path, positions := range other {
		if own := r[path]; own != nil {
			positions = positions.Union(own)
		}
		both[path] = positions
	}
	return both
}

// Edit starts a version that has t's schema and properties, and differs in single rows or only in files.
func (t *Table) Edit(ctx context.Context, name string) (*Writer, error) {
	w, err := newWriter(ctx, &draft{warehouse: t.warehouse, base: t, metadata: t.Next()}, name, writemode.Overwrite)
	if err == nil {
		w.edit.byRow = true
	}
	return w, err
}

// Remove takes files of the base out of the version. With a data file go the delete files that apply only to it.
func (w *Writer) Remove(files ...iceberg.DataFile) { w.edit.remove = append(w.edit.remove, files...) }

// WriteBeside is Write for rows that stay in the partition of a data file of from, even if the table is now partitioned otherwise.
func (w *Writer) WriteBeside(from *Table, file iceberg.DataFile, batch arrow.RecordBatch, span parquetfile.Span) error {
	key := Partition(file)
	if w.beside[key] == nil {
		spec, err := w.draft.specOf(file, from.metadata)
		if err != nil {
			return err
		}
		w.beside[key] = &partition{spec: spec, values: file.Partition()}
		w.splitter.all = append(w.splitter.all, w.beside[key])
	}
	into := w.beside[key]
	return w.write(batch, span, func(batch arrow.RecordBatch, span parquetfile.Span) error { into.take(batch, span); return nil })
}

// Share adds a data file of another version, without copying it.
func (w *Writer) Share(from *Table, file iceberg.DataFile) error {
	file, err := w.draft.describeAgain(file, from.metadata)
	if err == nil {
		w.shared = append(w.shared, file)
	}
	return err
}

// CanDelete reports whether the table takes the files that Delete writes. Format version 3 does not.
func (w *Writer) CanDelete() bool { return w.draft.metadata.FormatVersion == 2 }

// The columns of a position delete file, as Iceberg numbers them.
const (
	pathFieldID     = 2147483546
	positionFieldID = 2147483545
)

// Each row repeats a path while it is held, and several files are written at once.
const deletesPerGroup = 32 << 10

// deletion is a position delete file that is yet to be written.
type deletion struct {
	data    iceberg.DataFile
	deleted *bitset.BitSet
}

// Delete gives a data file one position delete file with all its deleted rows, in place of the earlier ones that apply only to it.
func (w *Writer) Delete(file iceberg.DataFile, deleted *bitset.BitSet, earlier []iceberg.DataFile) {
	w.deletions = append(w.deletions, deletion{file, deleted})
	w.Remove(slices.DeleteFunc(slices.Clone(earlier), func(d iceberg.DataFile) bool { return dataFileOf(d) != file.FilePath() })...)
}

func (w *Writer) writeDeletions() ([]iceberg.DataFile, error) {
	layout, err := parquetfile.NewSchema(iceberg.NewSchema(0,
		iceberg.NestedField{ID: pathFieldID, Name: "file_path", Type: iceberg.PrimitiveTypes.String, Required: true},
		iceberg.NestedField{ID: positionFieldID, Name: "pos", Type: iceberg.PrimitiveTypes.Int64, Required: true}))
	if err != nil {
		return nil, err
	}
	written := make([]iceberg.DataFile, len(w.deletions))
	var creating sync.Mutex
	return written, inParallel(w.ctx, w.deletions, func(ctx context.Context, i int, d deletion) error {
		spec, err := w.draft.specOf(d.data, w.draft.metadata)
		if err != nil {
			return err
		}
		creating.Lock()
		file, err := w.draft.create("data", "-deletes.parquet", layout)
		creating.Unlock()
		if err != nil {
			return err
		}
		m, err := d.write(ctx, file)
		if err != nil {
			file.upload.Abort()
			return err
		}
		// Readers take equal bounds to mean that no other data file is named, so the path is not cut short.
		m.Lower[pathFieldID], m.Upper[pathFieldID] = []byte(d.data.FilePath()), []byte(d.data.FilePath())
		written[i], err = describe(spec, iceberg.EntryContentPosDeletes, file.location, d.data.Partition(), m)
		return err
	})
}

func (d deletion) write(ctx context.Context, file *dataFile) (parquetfile.Metrics, error) {
	batch := array.NewRecordBuilder(memory.DefaultAllocator,
		arrow.NewSchema([]arrow.Field{{Name: "file_path", Type: arrow.BinaryTypes.String}, {Name: "pos", Type: arrow.PrimitiveTypes.Int64}}, nil))
	defer batch.Release()
	buffer := make([]uint, min(d.deleted.Count(), deletesPerGroup))
	for last, positions := d.deleted.NextSetMany(0, buffer); len(positions) > 0; last, positions = d.deleted.NextSetMany(last+1, buffer) {
		for _, position := range positions {
			batch.Field(0).(*array.StringBuilder).Append(d.data.FilePath())
			batch.Field(1).(*array.Int64Builder).Append(int64(position))
		}
		group := batch.NewRecordBatch()
		err := file.WriteGroup([]parquetfile.Rows{{Batch: group, Spans: []parquetfile.Span{{To: len(positions)}}}})
		group.Release()
		if err != nil {
			return parquetfile.Metrics{}, err
		}
	}
	return file.finish(ctx)
}
