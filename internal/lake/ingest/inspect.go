package ingest

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// inspection gives the call of Inspect. The writer has all the new rows, and as yet none that were copied from earlier files.
func (r Request) inspection(ctx context.Context, writer *icetable.Writer, columns []string) (func() error, error) {
	if r.Inspect == nil {
		return func() error { return nil }, nil
	}
	files, err := writer.Seal()
	added := scan.Loose(writer.Preview(), files)
	return func() error {
		stored, err := added.Read(ctx, columns, scan.Filter{})
		if err != nil {
			return err
		}
		defer stored.Release()
		open := r.deleting
		if open == nil {
			open = func() (array.RecordReader, error) { return array.NewRecordReader(stored.Schema(), nil) }
		}
		deleting, err := open()
		if err != nil {
			return err
		}
		defer deleting.Release()
		return r.Inspect(stored, deleting)
	}, err
}
