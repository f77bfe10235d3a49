package scan

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	parquetreader "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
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

func openFiles(ctx context.Context, t *icetable.Table, entries []iceberg.ManifestEntry, wanted excerpt) ([]file, error) {
	files := make([]file, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, entry := range entries {
		group.Go(func() error {
			files[i] = file{DataFile: entry.DataFile(), position: i, sequence: entry.SequenceNum()}
			return cmp.Or(files[i].open(ctx, t.Warehouse(), wanted), ctx.Err())
		})
	}
	return files, group.Wait()
}

// open leaves the path empty if it finds that none of the file's rows is wanted.
func (f *file) open(ctx context.Context, w *icetable.Warehouse, wanted excerpt) (err error) {
	damaged := func(why error) error {
		return fmt.Errorf("the table's file %s is damaged: %w", w.Present(f.FilePath()), why)
	}
	defer func() {
		if fault := recover(); fault != nil { // Arrow panics on some damaged footers
			err = damaged(fmt.Errorf("%v", fault))
		}
	}()
	inPart := wanted.appliesTo(f, w)
	if inPart {
		f.path, err = fetchTail(ctx, f, w)
	} else {
		f.path, err = w.Local(ctx, f.FilePath())
	}
	if err != nil {
		return fmt.Errorf("reading a table's file: %w", err)
	}
	if f.FileFormat() == iceberg.PuffinFile {
		return nil
	}
	footer, err := f.readFooter()
	if err != nil {
		return damaged(err)
	}
	if !inPart {
		return nil
	}
	if f.path, err = wanted.fetch(ctx, f, footer, w); err != nil {
		return fmt.Errorf("reading a table's file: %w", err)
	}
	return nil
}

func (f *file) readFooter() (*metadata.FileMetaData, error) {
	if err := parquetfile.CheckFooter(f.path); err != nil {
		return nil, err
	}
	reader, err := parquetreader.OpenParquetFile(f.path, false)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	if reader.NumRows() != f.Count() {
		return nil, fmt.Errorf("it has %d rows, but is recorded with %d", reader.NumRows(), f.Count())
	}
	columns, err := pqarrow.FromParquet(reader.MetaData().Schema, &pqarrow.ArrowReadProperties{}, nil)
	if err != nil {
		return nil, err
	}
	var layout strings.Builder
	schema.PrintSchema(reader.MetaData().Schema.Root(), &layout, 0)
	f.columns, f.layout = columns.Fields(), layout.String()
	return reader.MetaData(), nil
}
