package scan

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	parquetreader "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
)

// file is a data or delete file on this machine.
type file struct {
	iceberg.DataFile
	position int // in its Part
	sequence int64
	path     string
	// columns and layout come from a Parquet footer. Files with equal layouts have the same columns.
	columns []arrow.Field
	layout  string
}

func openFiles(ctx context.Context, t *icetable.Table, entries []iceberg.ManifestEntry) ([]file, error) {
	files := make([]file, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, entry := range entries {
		group.Go(func() (err error) {
			f := &files[i]
			f.DataFile, f.position, f.sequence = entry.DataFile(), i, entry.SequenceNum()
			if f.path, err = t.Warehouse().Local(ctx, f.FilePath()); err != nil {
				return fmt.Errorf("reading a table's file: %w", err)
			}
			if f.FileFormat() != iceberg.PuffinFile {
				if err := f.readFooter(); err != nil {
					return fmt.Errorf("the table's file %s is damaged: %w", t.Warehouse().Present(f.FilePath()), err)
				}
			}
			return ctx.Err()
		})
	}
	return files, group.Wait()
}

func (f *file) readFooter() (err error) {
	defer func() {
		if fault := recover(); fault != nil { // Arrow panics on some damaged footers
			err = fmt.Errorf("%v", fault)
		}
	}()
	if err := parquetfile.CheckFooter(f.path); err != nil {
		return err
	}
	reader, err := parquetreader.OpenParquetFile(f.path, false)
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }()
	if reader.NumRows() != f.Count() {
		return fmt.Errorf("it has %d rows, but is recorded with %d", reader.NumRows(), f.Count())
	}
	columns, err := pqarrow.FromParquet(reader.MetaData().Schema, &pqarrow.ArrowReadProperties{}, nil)
	if err != nil {
		return err
	}
	var layout strings.Builder
	schema.PrintSchema(reader.MetaData().Schema.Root(), &layout, 0)
	f.columns, f.layout = columns.Fields(), layout.String()
	return nil
}
