package icetable

import (
	"context"
	"fmt"
	"maps"
	"slices"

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

// Delete writes a position delete file with all the deleted rows of one data file, in place of that file's earlier ones.
func (w *Writer) Delete(file iceberg.DataFile, deleted *bitset.BitSet, earlier []iceberg.DataFile) error {
	spec, err := w.draft.specOf(file, w.draft.metadata)
	if err != nil {
		return err
	}
	location, m, err := w.writePositions(file.FilePath(), deleted)
	if err != nil {
		return fmt.Errorf("writing %s: %w", w.name, err)
	}
	// Readers take equal bounds to mean that no other data file is named, so the path is not cut short.
	m.Lower[pathFieldID], m.Upper[pathFieldID] = []byte(file.FilePath()), []byte(file.FilePath())
	described, err := describe(spec, iceberg.EntryContentPosDeletes, location, file.Partition(), m)
	if err != nil {
		return err
	}
	w.shared = append(w.shared, described)
	w.Remove(slices.DeleteFunc(slices.Clone(earlier), func(d iceberg.DataFile) bool { return DataFileOf(d) != file.FilePath() })...)
	return nil
}

func (w *Writer) writePositions(path string, deleted *bitset.BitSet) (location string, m parquetfile.Metrics, err error) {
	layout, err := parquetfile.NewSchema(iceberg.NewSchema(0,
		iceberg.NestedField{ID: pathFieldID, Name: "file_path", Type: iceberg.PrimitiveTypes.String, Required: true},
		iceberg.NestedField{ID: positionFieldID, Name: "pos", Type: iceberg.PrimitiveTypes.Int64, Required: true}))
	if err != nil {
		return "", m, err
	}
	file, err := w.draft.create("data", "-deletes.parquet", layout)
	if err != nil {
		return "", m, err
	}
	batch := array.NewRecordBuilder(memory.DefaultAllocator,
		arrow.NewSchema([]arrow.Field{{Name: "file_path", Type: arrow.BinaryTypes.String}, {Name: "pos", Type: arrow.PrimitiveTypes.Int64}}, nil))
	defer batch.Release()
	buffer := make([]uint, min(deleted.Count(), groupRows))
	for last, positions := deleted.NextSetMany(0, buffer); len(positions) > 0 && err == nil; last, positions = deleted.NextSetMany(last+1, buffer) {
		for _, position := range positions {
			batch.Field(0).(*array.StringBuilder).Append(path)
			batch.Field(1).(*array.Int64Builder).Append(int64(position))
		}
		group := batch.NewRecordBatch()
		err = file.WriteGroup([]parquetfile.Rows{{Batch: group, Spans: []parquetfile.Span{{To: len(positions)}}}})
		group.Release()
	}
	if err == nil {
		m, err = file.finish(w.ctx)
	}
	if err != nil {
		file.upload.Abort()
	}
	return file.location, m, err
}
