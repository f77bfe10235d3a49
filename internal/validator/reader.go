// Package validator casts and validates Arrow batches against a contract. Programs reach it through runtimecheck.
//
// It works on Arrow's buffers, checks columns in parallel, and reports every broken constraint with a count and sample rows.
package validator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
)

const (
	defaultMemoryLimit = 256 << 20
	// pieceRows bounds the memory that casting a huge batch takes.
	pieceRows = 256 << 10
)

// Options say what the rows are and what their keys are checked against. The zero value suits a whole table with no References.
type Options struct {
	// Projection checks an input: columns that the contract does not name are
	// dropped, unless it is partial, and a cast that could fail is refused.
	Projection bool

	// SkipKeys leaves Unique, PrimaryKey and References unjudged. A primary key still names the rows of samples.
	SkipKeys bool

	// Produced describes the batches' columns, by position, as a SQL engine sees
	// them. It decides names and casts in place of the Arrow schema, which may
	// carry a UUID as text or a 128-bit integer as a decimal.
	Produced []contract.Column

	// Existing opens these columns of the rows that stay in the table, so that
	// keys hold for old and new rows together. It is called at most once.
	Existing func(ctx context.Context, columns []string) (array.RecordReader, error)
	// ExistingRows is how many rows stay. They count towards min_rows.
	ExistingRows int64
	// Rivals, if set, stands for Existing for each unique key that the stored rows are known to keep.
	Rivals Rivals

	// Replaceable stands for Existing where each new row replaces the stored one with its primary key. Only [QuarantineReader.Review]
	// opens it, so the caller must judge the finished table, and ask for a review if that breaks a key.
	Replaceable func(ctx context.Context, columns []string) (array.RecordReader, error)

	// Deletes, if set, lists the rows of a batch that stand for the deletion of their primary key. A [Reader] holds
	// them only to their types and to that key, and gives them by [Reader.Deleted] alone. The batch has the contract's columns.
	Deletes func(arrow.RecordBatch) ([]int, error)

	// Table is the table's own name. A References to it is checked against the existing and the new rows.
	Table string
	// Referenced opens the one column that any other References names.
	Referenced func(ctx context.Context, table, column string) (array.RecordReader, error)

	// MemoryLimit is how many bytes keys may take before they spill to disk. The default is 256 MiB.
	MemoryLimit int64
	// TempDir is where they spill. The default is the system's temporary folder.
	TempDir string

	// Checks, if it is set, keeps the contract's row checks ready for the next validation.
	Checks *CheckCache
}

// A Decoder is a source that parses text. What it could not parse is reported
// as a violation of the column's type, and not as the null that stands for it.
type Decoder interface {
	array.RecordReader
	// Undecoded visits each such cell of the current batch.
	Undecoded(visit func(column, row int, text string))
}

// Validate reads source to its end and reports what breaks the contract.
// An error means that the rows could not be judged.
func Validate(ctx context.Context, c contract.Contract, source array.RecordReader, opts Options) (Report, error) {
	r, err := open(ctx, c, source, opts, false)
	if err != nil {
		return Report{}, err
	}
	defer r.Release()
	r.Next()
	if r.err != nil {
		return Report{}, r.err
	}
	return r.Report(), nil
}

// A Reader is an [array.RecordReader] that delivers its source's rows as the
// contract's columns, in the contract's order.
//
// It delivers no batch from the first violation on, but reads the rest of the
// source so that its report is whole. Keys, References and min_rows are judged
// after the last batch. So what was delivered is valid only if Err is nil once
// Next has returned false.
type Reader struct {
	ctx        context.Context
	source     array.RecordReader
	validation *validation
	schema     *arrow.Schema // nil when nothing is delivered

	references atomic.Int64
	rest       piece // of the source's current batch
	current    arrow.RecordBatch
	done       bool
	err        error
}

// NewReader starts to validate source, which it retains. If the columns or
// their types do not fit, it judges the rows as far as it can and returns a [*Failure].
func NewReader(ctx context.Context, c contract.Contract, source array.RecordReader, opts Options) (*Reader, error) {
	r, err := open(ctx, c, source, opts, true)
	if err != nil {
		return nil, err
	}
	if r.validation.failed {
		defer r.Release()
		r.Next()
		return nil, r.Err()
	}
	r.schema, err = ArrowSchema(r.Contract().Columns)
	if err == nil && opts.Deletes != nil {
		r.validation.deletions, err = newDeletions(r.Contract().Columns, opts.TempDir)
	}
	if err != nil {
		r.Release()
		return nil, err
	}
	return r, nil
}

func open(ctx context.Context, c contract.Contract, source array.RecordReader, opts Options, deliver bool) (*Reader, error) {
	v, err := newValidation(c, source.Schema(), opts, deliver)
	if err != nil {
		return nil, err
	}
	if err := v.load(ctx); err != nil {
		v.release()
		return nil, err
	}
	source.Retain()
	r := &Reader{ctx: ctx, source: source, validation: v}
	r.references.Store(1)
	return r, nil
}

// Contract returns the contract as the rows are delivered: each Any has become
// a type, and a partial contract has gained the other columns, as nullable ones.
func (r *Reader) Contract() contract.Contract { return r.validation.plan.Contract }

// Report returns the violations so far, warnings included. It is whole once Next has returned false.
func (r *Reader) Report() Report { return r.validation.report() }

// Schema returns the schema of every batch.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// Next moves to the next valid batch.
func (r *Reader) Next() bool {
	r.dropCurrent()
	for !r.done && r.err == nil && r.current == nil {
		switch {
		case r.ctx.Err() != nil:
			r.err = context.Cause(r.ctx)
		case r.rest.start < r.rest.end:
			r.err = r.checkPiece()
		case r.source.Next():
			r.err = r.takeBatch()
		default:
			r.done, r.err = true, sourceErr(r.source)
			if r.err == nil {
				r.err = r.validation.finish(r.ctx)
			}
		}
	}
	return r.current != nil
}

// sourceErr allows for the readers that end with io.EOF.
func sourceErr(source array.RecordReader) error {
	if err := source.Err(); err != io.EOF { //nolint:errorlint // a wrapped EOF is a stream cut short
		return err
	}
	return nil
}

func (r *Reader) takeBatch() error {
	batch, schema := r.source.RecordBatch(), r.source.Schema()
	if int(batch.NumCols()) != schema.NumFields() {
		return fmt.Errorf("a batch has %d columns, but its stream's schema has %d", batch.NumCols(), schema.NumFields())
	}
	for i, column := range batch.Columns() {
		if field := schema.Field(i); column.DataType() != field.Type && !TypeOf(column.DataType()).Equal(TypeOf(field.Type)) {
			return fmt.Errorf("a batch has %q as %s, but its stream's schema has it as %s", field.Name, column.DataType(), field.Type)
		}
	}
	r.rest = piece{batch: batch, end: int(batch.NumRows())}
	if decoder, ok := r.source.(Decoder); ok {
		r.rest.undecoded = map[int]map[int]string{}
		decoder.Undecoded(func(column, row int, text string) {
			if r.rest.undecoded[column] == nil {
				r.rest.undecoded[column] = map[int]string{}
			}
			r.rest.undecoded[column][row] = text
		})
	}
	return nil
}

func (r *Reader) checkPiece() error {
	p := r.rest
	var deliver func([]arrow.Array, int)
	if r.schema != nil {
		deliver = func(columns []arrow.Array, rows int) {
			r.current = array.NewRecordBatch(r.schema, columns, int64(rows))
		}
	}
	for rows := min(pieceRows, p.end-p.start); ; rows /= 2 {
		p.end = p.start + rows
		if err := r.validation.check(p, deliver); rows == 1 || !errors.Is(err, errTooLong) {
			r.rest.start = p.end
			return err
		}
	}
}

func (r *Reader) dropCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

// RecordBatch returns the current batch, which is valid until the next call of Next.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.current }

// Record is RecordBatch under the name that [array.RecordReader] still requires.
func (r *Reader) Record() arrow.RecordBatch { return r.current }

// Err returns a [*Failure] if the rows broke the contract, or else the error that stopped the reading.
func (r *Reader) Err() error {
	if r.err == nil && r.validation.failed {
		return &Failure{r.Report()}
	}
	return r.err
}

// Retain adds a reference.
func (r *Reader) Retain() { r.references.Add(1) }

// Release drops a reference. The last one releases the source and removes any spilled keys.
func (r *Reader) Release() {
	if r.references.Add(-1) == 0 {
		r.dropCurrent()
		r.validation.release()
		r.source.Release()
	}
}
