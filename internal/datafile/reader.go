// Package datafile reads CSV, JSON Lines, Parquet and Arrow IPC files as Arrow batches.
// Text is read twice: once to decide each column's type on all of its values, and once to decode them.
package datafile

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
)

const (
	maxColumns  = 20_000
	maxRowBytes = 64 << 20
	maxDepth    = 64
	maxSkipped  = 10_000
)

var errTooWide = fmt.Errorf("the table has more than the limit of %d columns", maxColumns)

// A table is one or more files that have been examined and share a schema.
type table interface {
	schema() *arrow.Schema
	// count returns the number of rows, and of nulls in each column.
	count(ctx context.Context) (int64, []int64, error)
	// read delivers every batch, which it releases after yield returns, until yield returns false.
	read(ctx context.Context, yield func(batch) bool) error
}

// A batch holds null in place of each of its bad cells.
type batch struct {
	arrow.RecordBatch
	from     *input // one of its files, which all have the same folders
	badCells []badCell
}

// A badCell is text that is no value of its column's declared type.
type badCell struct {
	row, column int
	text        string
	file        string
	line        int
}

// notes collects what was detected, for the user.
type notes []string

func (n *notes) add(in *input, format string, args ...any) {
	*n = append(*n, in.name+": "+fmt.Sprintf(format, args...))
}

// A Reader delivers the rows of some files. It is an array.RecordReader.
type Reader struct {
	ctx     context.Context
	noRows  bool
	inputs  []*input
	table   table
	notes   notes
	implied implied

	references atomic.Int64
	next       func() (batch, bool)
	stop       func()
	current    batch
	err        error
}

// Open examines the files that the patterns match; "-" is standard input. Text is decoded as the declared
// columns' types, and other columns get the type that fits all their values.
func Open(ctx context.Context, patterns []string, declared []contract.Column, opts Options) (*Reader, error) {
	r := &Reader{ctx: ctx, noRows: opts.NoRows}
	r.references.Store(1)
	if err := r.examine(patterns, declared, opts); err != nil {
		r.Release()
		return nil, err
	}
	return r, nil
}

func (r *Reader) examine(patterns []string, declared []contract.Column, opts Options) error {
	listing, err := opts.listing(r.ctx, patterns)
	if err != nil {
		return err
	}
	if len(listing.Files) == 0 {
		return errors.New("no file was named")
	}
	if err := listing.Fetch(r.ctx); err != nil {
		return err
	}
	r.notes = slices.Clone(listing.notes)
	for _, file := range listing.Files {
		in, err := openInput(file, opts)
		if err != nil {
			return err
		}
		r.inputs = append(r.inputs, in)
	}
	r.implied = implied{declared: colname.Index(declared), stored: opts.Stored, report: &r.notes, decided: map[string]bool{}}
	var parts []part
	for rest := r.inputs; len(rest) > 0; {
		var t table
		n := 1
		for n < len(rest) && rest[n].format == rest[0].format {
			n++
		}
		switch rest[0].format {
		case formatCSV:
			t, err = examineCSV(r.ctx, rest[:n], declared, opts, &r.notes)
		case formatJSON:
			t, err = examineJSON(r.ctx, rest[:n], declared, opts, &r.notes)
		default:
			n = 1
			t, err = examineColumnar(r.ctx, rest[0], &r.implied, &r.notes)
		}
		if err != nil {
			return err
		}
		parts, rest = append(parts, part{t, rest[0]}), rest[n:]
	}
	if r.table, err = join(parts, &r.notes); err != nil {
		return err
	}
	if r.table, err = withFolders(r.table, r.inputs, &r.implied, opts); err != nil {
		return err
	}
	r.table = withOptional(r.table, r.inputs, opts, &r.notes)
	return nil
}

// Notes says what was detected, one line a fact.
func (r *Reader) Notes() []string { return r.notes }

// Schema returns the schema of every batch.
func (r *Reader) Schema() *arrow.Schema { return r.table.schema() }

// Next moves to the next batch.
func (r *Reader) Next() bool {
	if len(r.current.badCells) > 0 && r.err == nil {
		m := r.current.badCells[0]
		r.err = &Error{m.file, m.line, fmt.Errorf("%.200q in column %q is not of the declared type", m.text, r.Schema().Field(m.column).Name)}
	}
	r.current = (batch{})
	if r.err != nil || r.noRows {
		return false
	}
	if r.next == nil {
		r.next, r.stop = iter.Pull(func(yield func(batch) bool) { r.err = errors.Join(r.err, r.table.read(r.ctx, yield)) })
	}
	var ok bool
	r.current, ok = r.next()
	return ok
}

// Undecoded hands over the cells of this batch that are not of their declared type and so hold null.
// Unless a caller takes them, the first one ends the reading with an error.
func (r *Reader) Undecoded(take func(column, row int, text string)) {
	for _, m := range r.current.badCells {
		take(m.column, m.row, m.text)
	}
	r.current.badCells = nil
}

// RecordBatch returns the current batch, which is valid until the next call of Next.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.current.RecordBatch }

// Record is RecordBatch under its former name.
func (r *Reader) Record() arrow.RecordBatch { return r.RecordBatch() }

// Err says why Next returned false, or is nil at the end of the input.
func (r *Reader) Err() error { return r.err }

// Retain adds a reference.
func (r *Reader) Retain() { r.references.Add(1) }

// Release drops a reference. The last one closes the files and removes any temporary copies.
func (r *Reader) Release() {
	if r.references.Add(-1) != 0 {
		return
	}
	if r.stop != nil {
		r.stop()
	}
	for _, in := range r.inputs {
		_ = in.remove() // a stray temporary file is not worth failing for
	}
}

// A Summary describes files without their rows.
type Summary struct {
	// Columns have the types in which they would be stored, and are nullable if they hold a null.
	Columns []contract.Column
	Nulls   []int64
	Rows    int64
	Notes   []string
	// Implied names the columns that come from folders' names or from metadata.
	Implied []string
}

// Profile summarizes the files that Open would read. It reads text once, and of Parquet only the footer where that suffices.
func Profile(ctx context.Context, patterns []string, declared []contract.Column, opts Options) (Summary, error) {
	r, err := Open(ctx, patterns, declared, opts)
	if err != nil {
		return Summary{}, err
	}
	defer r.Release()
	summary := Summary{Columns: storedColumns(r.Schema()), Notes: r.notes, Implied: r.implied.admitted}
	if summary.Rows, summary.Nulls, err = r.table.count(ctx); err != nil {
		return Summary{}, err
	}
	for i, nulls := range summary.Nulls {
		summary.Columns[i].Nullable = nulls > 0
	}
	return summary, nil
}
