package icetable

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Keys are values of some of a table's columns, in Parquet files that no snapshot lists.
type Keys struct {
	// Fields are the columns' field ids, in ascending order.
	Fields []int
	Files  []iceberg.DataFile
}

// KeyWriter records the keys that an upsert writes or deletes. Its files are those of the version's Writer.
type KeyWriter struct {
	files  *Writer
	owner  *Writer
	fields []iceberg.NestedField
	// given is the schema of the last batch, and picked that of its key's columns.
	given, picked *arrow.Schema
}

// KeyWriter starts the record of the keys that these columns make.
func (w *Writer) KeyWriter(columns []string) (*KeyWriter, error) {
	fields := slices.DeleteFunc(w.draft.metadata.Schema().Fields(), func(f iceberg.NestedField) bool { return !slices.Contains(columns, f.Name) })
	slices.SortFunc(fields, func(a, b iceberg.NestedField) int { return a.ID - b.ID })
	schema := iceberg.NewSchema(0, fields...)
	layout, err := parquetfile.NewSchema(schema)
	if err != nil {
		return nil, err
	}
	w.keys = &Writer{
		ctx: w.ctx, draft: &draft{warehouse: w.draft.warehouse, metadata: w.draft.metadata}, name: w.name, layout: layout,
		splitter: newSplitter(schema, iceberg.NewPartitionSpec()), maxRows: groupRows, maxSize: groupBytes, folder: "metadata", suffix: "-keys.parquet",
	}
	return &KeyWriter{files: w.keys, owner: w, fields: fields}, nil
}

// Write takes the keys of a batch that has at least their columns.
func (k *KeyWriter) Write(batch arrow.RecordBatch) error {
	fields, columns := make([]arrow.Field, len(k.fields)), make([]arrow.Array, len(k.fields))
	for i, field := range k.fields {
		at := batch.Schema().FieldIndices(field.Name)[0]
		fields[i], columns[i] = batch.Schema().Field(at), batch.Column(at)
	}
	if batch.Schema() != k.given {
		k.given, k.picked = batch.Schema(), arrow.NewSchema(fields, nil)
	}
	keys := array.NewRecordBatch(k.picked, columns, batch.NumRows())
	defer keys.Release()
	return k.files.Write(keys)
}

// Seal finishes the files, and notes them in the scope of the version being written.
func (k *KeyWriter) Seal() (keys Keys, err error) {
	if keys.Files, err = k.files.Seal(); err != nil {
		return keys, err
	}
	for _, field := range k.fields {
		keys.Fields = append(keys.Fields, field.ID)
	}
	for _, file := range keys.Files {
		path, err := key(file.FilePath())
		if err != nil {
			return keys, err
		}
		k.owner.keyFiles = append(k.owner.keyFiles, writemode.KeyFile{Path: path, Fields: keys.Fields, Rows: file.Count(), Size: file.FileSizeBytes()})
	}
	k.owner.draft.written, k.files.draft.written = append(k.owner.draft.written, k.files.draft.written...), nil
	return keys, nil
}

// ErrOtherKey refuses to compare writes that went by different keys.
const ErrOtherKey = Conflict("its primary key has changed")

// Keys returns the keys that some writes recorded. It returns a Conflict if they cannot be compared, or are gone.
func (w *Warehouse) Keys(ctx context.Context, recorded []writemode.KeyFile) (keys Keys, err error) {
	for _, file := range recorded {
		keys.Fields = recorded[0].Fields
		if !slices.Equal(file.Fields, keys.Fields) {
			return keys, ErrOtherKey
		}
		described, err := describe(iceberg.NewPartitionSpec(), iceberg.EntryContentData, w.location(file.Path), nil, parquetfile.Metrics{Rows: file.Rows, Size: file.Size})
		if err != nil {
			return keys, err
		}
		keys.Files = append(keys.Files, described)
	}
	err = inParallel(ctx, keys.Files, func(ctx context.Context, _ int, file iceberg.DataFile) error {
		key, err := key(file.FilePath())
		if err == nil {
			_, err = w.store.Size(ctx, key)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return keys, Conflict("gc has removed the record of the keys that one side wrote")
	}
	return keys, err
}
