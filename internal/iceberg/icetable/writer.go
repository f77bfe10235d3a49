package icetable

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Change describes the next version of a table.
type Change struct {
	Name string
	// Base is the version to build on, or nil for a new table.
	Base *Table
	Mode writemode.Mode
	// Contract has the table's columns, in types that Iceberg can hold. The
	// caller sees to it that the rows, old and new, satisfy it.
	Contract contract.Contract
	// Declared is false if the contract was only inferred.
	Declared bool
	// PartitionedBy lists columns and transforms. Nil keeps Base's.
	PartitionedBy []string
	// Retypable has the dotted paths of columns that are strings only for want of a value. The kept rows
	// have none there, so they may take any type.
	Retypable []string
}

const (
	// A writer holds the rows being gathered and the rows being encoded, so
	// these bound its memory. Partitions share more, or their row groups would be tiny.
	groupRows        = 122_880
	groupBytes       = 32 << 20
	partitionedRows  = 2 << 20
	partitionedBytes = 128 << 20

	fileBytes = 256 << 20
)

// Writer writes one new version. It must end in Commit or Abort.
type Writer struct {
	ctx      context.Context
	draft    *draft
	name     string
	edit     edit
	layout   *parquetfile.Schema
	accepted *arrow.Schema
	splitter *splitter
	// folder and suffix name its files.
	folder, suffix string
	// beside has the partitions that WriteBeside fills, and shared the files that are added as they are.
	beside map[string]*partition
	shared []iceberg.DataFile
	// deletions are written with the commit.
	deletions []deletion
	// keys writes keyFiles.
	keys     *Writer
	keyFiles []writemode.KeyFile

	held               []arrow.RecordBatch
	heldRows, maxRows  int
	heldBytes, maxSize int64
	// encoding runs one flush at a time, beside the gathering of the next.
	encoding errgroup.Group
}

// dataFile is a Parquet file being written.
type dataFile struct {
	*parquetfile.Writer
	upload   *storage.Upload
	location string
}

func (d *draft) create(folder, suffix string, layout *parquetfile.Schema) (*dataFile, error) {
	key := d.newFile(folder, suffix)
	upload, err := d.warehouse.store.Create(key)
	if err != nil {
		return nil, err
	}
	return &dataFile{parquetfile.NewWriter(upload, layout, !d.warehouse.scratch), upload, d.warehouse.location(key)}, nil
}

func (f *dataFile) finish(ctx context.Context) (parquetfile.Metrics, error) {
	m, err := f.Close()
	if err == nil {
		err = f.upload.Finish(ctx)
	}
	return m, err
}

// NewWriter starts a version. It writes no file yet.
func (w *Warehouse) NewWriter(ctx context.Context, change Change) (*Writer, error) {
	if err := w.checkNames(change); err != nil {
		return nil, err
	}
	metadata := icemeta.New(uuid.NewString(), w.NewLocation(change.Name))
	if change.Base != nil {
		metadata = change.Base.Next()
	}
	d := &draft{warehouse: w, base: change.Base, metadata: metadata}
	if err := setSchema(d.metadata, change); err != nil {
		return nil, err
	}
	setRetypable(d.metadata, change.Retypable)
	if err := setSpec(d.metadata, change); err != nil {
		return nil, err
	}
	return newWriter(ctx, d, change.Name, change.Mode)
}

func newWriter(ctx context.Context, d *draft, name string, mode writemode.Mode) (*Writer, error) {
	d.metadata.NamePartitionFields() // another engine may be shown the draft
	spec, err := d.metadata.Spec(d.metadata.DefaultSpecID).Bind()
	if err != nil {
		return nil, err
	}
	out := &Writer{
		ctx: ctx, draft: d, name: name, edit: edit{mode: mode, byRow: mode.Traits().Keyed}, folder: "data", suffix: ".parquet",
		splitter: newSplitter(d.metadata.Schema(), spec), beside: map[string]*partition{}, maxRows: groupRows, maxSize: groupBytes,
	}
	if spec.NumFields() > 0 {
		out.maxRows, out.maxSize = partitionedRows, partitionedBytes
	}
	out.layout, err = parquetfile.NewSchema(d.metadata.Schema())
	return out, err
}

// Drop takes data files of the base out of a version that keeps rows. filter is kept with
// the snapshot, for Replay to hand back to its caller.
func (w *Writer) Drop(files []iceberg.DataFile, filter string) {
	w.Remove(files...)
	w.edit.filters = append(w.edit.filters, filter)
}

// Write adds a batch that has the contract's columns, in order and in plain Arrow types.
func (w *Writer) Write(batch arrow.RecordBatch) error {
	return w.write(batch, parquetfile.Span{To: int(batch.NumRows())}, w.splitter.add)
}

// write has place make the rows pending in their partitions.
func (w *Writer) write(batch arrow.RecordBatch, span parquetfile.Span, place func(arrow.RecordBatch, parquetfile.Span) error) error {
	if batch.Schema() != w.accepted {
		if err := w.layout.Accepts(batch.Schema()); err != nil {
			return fmt.Errorf("writing %s: %w", w.name, err)
		}
		w.accepted = batch.Schema()
	}
	rowSize := parquetfile.SizeOf(batch)/max(batch.NumRows(), 1) + 1
	for from := span.From; from < span.To; {
		n := min(span.To-from, w.maxRows-w.heldRows, int((w.maxSize-w.heldBytes)/rowSize)+1)
		batch.Retain()
		w.held, w.heldRows, w.heldBytes = append(w.held, batch), w.heldRows+n, w.heldBytes+int64(n)*rowSize
		err := place(batch, parquetfile.Span{From: from, To: from + n})
		if err == nil && (w.heldRows >= w.maxRows || w.heldBytes >= w.maxSize) {
			err = w.flush()
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", w.name, err)
		}
		from += n
	}
	return nil
}

func (w *Writer) flush() error {
	if err := cmp.Or(w.encoding.Wait(), w.ctx.Err()); err != nil {
		return err
	}
	held, partitions, groups := w.held, w.splitter.all, make([][]parquetfile.Rows, len(w.splitter.all))
	for i, p := range partitions {
		groups[i], p.pending = p.pending, nil
	}
	w.held, w.heldRows, w.heldBytes = nil, 0, 0
	w.encoding.Go(func() error {
		defer release(held)
		for i, group := range groups {
			if err := w.writeGroup(partitions[i], group); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

func release(batches []arrow.RecordBatch) {
	for _, batch := range batches {
		batch.Release()
	}
}

func (w *Writer) writeGroup(p *partition, group []parquetfile.Rows) error {
	if len(group) == 0 {
		return nil
	}
	if p.file == nil {
		var err error
		if p.file, err = w.draft.create(w.folder, w.suffix, w.layout); err != nil {
			return err
		}
	}
	if err := p.file.WriteGroup(group); err != nil || p.file.Size() < fileBytes {
		return err
	}
	file, err := w.finish(w.ctx, p)
	w.edit.add = append(w.edit.add, file)
	return err
}

// finish closes a partition's file and describes it for the manifest.
func (w *Writer) finish(ctx context.Context, p *partition) (iceberg.DataFile, error) {
	m, err := p.file.finish(ctx)
	if err != nil {
		return nil, err
	}
	location := p.file.location
	p.file = nil
	return describe(p.spec, iceberg.EntryContentData, location, p.values, m)
}

func describe(spec iceberg.PartitionSpec, content iceberg.ManifestEntryContent, location string, partition map[int]any, m parquetfile.Metrics) (iceberg.DataFile, error) {
	b, err := iceberg.NewDataFileBuilder(spec, content, location, iceberg.ParquetFile, partition, nil, nil, m.Rows, m.Size)
	if err != nil {
		return nil, err
	}
	return b.ColumnSizes(m.Sizes).ValueCounts(m.Values).NullValueCounts(m.Nulls).NaNValueCounts(m.NaNs).
		LowerBoundValues(m.Lower).UpperBoundValues(m.Upper).SplitOffsets(m.RowGroupOffsets).Build(), nil
}

// Preview returns a table with the next version's schema, to read files as.
func (w *Writer) Preview() *Table {
	return &Table{warehouse: w.draft.warehouse, metadata: w.draft.metadata}
}

// Seal finishes the data files of the rows written so far, and returns them all.
func (w *Writer) Seal() ([]iceberg.DataFile, error) {
	err := w.flush()
	if err = cmp.Or(err, w.encoding.Wait()); err != nil {
		return nil, fmt.Errorf("writing %s: %w", w.name, err)
	}
	var open []*partition
	for _, p := range w.splitter.all {
		if p.file != nil {
			open = append(open, p)
		}
	}
	files := make([]iceberg.DataFile, len(open))
	err = inParallel(w.ctx, open, func(ctx context.Context, i int, p *partition) (err error) {
		files[i], err = w.finish(ctx, p)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", w.name, err)
	}
	w.edit.add = append(w.edit.add, files...)
	return w.edit.add, nil
}

// Commit finishes the version. If it fails, no file is left.
func (w *Writer) Commit() (*Table, error) {
	defer w.Abort()
	if _, err := w.Seal(); err != nil {
		return nil, err
	}
	deletes, err := w.writeDeletions()
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", w.name, err)
	}
	w.edit.add = slices.Concat(w.edit.add, w.shared, deletes)
	t, err := w.draft.commit(w.ctx, w.edit)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", w.name, err)
	}
	t.scope = writemode.Scope{ByRow: w.edit.byRow, Keys: w.keyFiles, Removes: len(w.keyFiles) > 0 && w.edit.removesRows()}
	return t, nil
}

// Abort removes what was written. After Commit it does nothing.
func (w *Writer) Abort() {
	_ = w.encoding.Wait() // its error was returned by Write or Seal, or no longer matters
	release(w.held)
	w.held = nil
	for _, p := range w.splitter.all {
		if p.file != nil {
			p.file.upload.Abort()
		}
	}
	if w.keys != nil {
		w.keys.Abort()
	}
	w.draft.abandon(w.ctx)
}
