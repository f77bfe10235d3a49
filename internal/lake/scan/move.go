package scan

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
)

// Remove takes some of the part's rows out of the version that w writes. A file that keeps more
// than half of its rows stays, with a delete file. Of any other, the rows that stay are written again.
func (p Part) Remove(ctx context.Context, w *icetable.Writer, gone icetable.Rows) error {
	p = p.Only(gone)
	p.only = nil
	live, err := p.live(ctx)
	if err != nil {
		return err
	}
	staying, listing := live.Except(gone), p.listing()
	for _, file := range p.Files() {
		stay := staying[file.FilePath()]
		if stay == nil || int64(stay.Count())*2 <= file.Count() || !w.CanDelete() {
			w.Remove(file)
			continue
		}
		delete(staying, file.FilePath())
		w.Delete(file, icetable.AllOf(file).Difference(stay), icetable.DataFiles(listing.DeletesOf(file)))
	}
	return p.Only(staying).CopyTo(ctx, w)
}

// CopyTo writes the part's rows to w, each in the partition that it is in.
func (p Part) CopyTo(ctx context.Context, w *icetable.Writer) error {
	if len(p.data) == 0 {
		return nil
	}
	rows, err := p.placed().Read(ctx, nil, Filter{})
	if err != nil {
		return err
	}
	defer rows.Release()
	schema := arrow.NewSchema(rows.Schema().Fields()[:len(p.fields)], nil)
	for err == nil && rows.Next() {
		err = p.copyBatch(w, schema, rows.RecordBatch())
	}
	if err != nil {
		return err
	}
	return rows.Err()
}

func (p Part) copyBatch(w *icetable.Writer, schema *arrow.Schema, placed arrow.RecordBatch) error {
	batch := array.NewRecordBatch(schema, placed.Columns()[:len(p.fields)], placed.NumRows())
	defer batch.Release()
	files := placed.Column(len(p.fields)).(*array.Int64).Int64Values()
	for from, to := 0, 0; from < len(files); from = to {
		for to < len(files) && files[to] == files[from] {
			to++
		}
		if err := w.WriteBeside(p.table, p.data[files[from]].DataFile(), batch, parquetfile.Span{From: from, To: to}); err != nil {
			return err
		}
	}
	return nil
}
