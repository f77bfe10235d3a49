// Package runtimecheck casts and validates Arrow batches against a contract.
//
// [Validate] judges a stream of batches. A [Reader] also passes them on, as the
// contract's types. Both work on Arrow's buffers, check columns in parallel, and
// report every broken constraint with a count and sample rows.
package runtimecheck

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator"
)

type (
	// A Report counts some Rows and lists their Violations. Its method Failed reports whether any is more than a warning.
	Report = validator.Report
	// A Violation is one broken constraint, with its Column, Constraint, Count, Samples, Message and Place.
	Violation = validator.Violation
	// A Sample is one offending Value, with its Row, which counts from 1.
	Sample = validator.Sample
	// A Failure is the error for rows that break their contract. It embeds their [Report].
	Failure = validator.Failure
	// A Decoder is a source that parses text. Its method Undecoded visits each cell of the current batch that it could
	// not parse, which is reported as a violation of the column's type, and not as the null that stands for it.
	Decoder = validator.Decoder
)

// Options say what the rows are and what their keys are checked against. The zero value suits a whole table with no References.
type Options struct {
	// Projection checks an input: columns that the contract does not name are
	// dropped, unless it is partial, and a cast that could fail is refused.
	Projection bool

	// Produced describes the batches' columns, by position, as a SQL engine sees
	// them. It decides names and casts in place of the Arrow schema, which may
	// carry a UUID as text or a 128-bit integer as a decimal.
	Produced []contract.Column

	// Existing opens these columns of the rows that stay in the table, so that
	// keys hold for old and new rows together. It is called at most once.
	Existing func(ctx context.Context, columns []string) (array.RecordReader, error)
	// ExistingRows is how many rows stay. They count towards min_rows.
	ExistingRows int64

	// Table is the table's own name. A References to it is checked against the existing and the new rows.
	Table string
	// Referenced opens the one column that any other References names.
	Referenced func(ctx context.Context, table, column string) (array.RecordReader, error)

	// MemoryLimit is how many bytes keys may take before they spill to disk. The default is 256 MiB.
	MemoryLimit int64
	// TempDir is where they spill. The default is the system's temporary folder.
	TempDir string
}

func (o Options) internal() validator.Options {
	return validator.Options{
		Projection: o.Projection, Produced: o.Produced, Existing: o.Existing, ExistingRows: o.ExistingRows,
		Table: o.Table, Referenced: o.Referenced, MemoryLimit: o.MemoryLimit, TempDir: o.TempDir,
	}
}

// Validate reads source to its end and reports what breaks the contract.
// An error means that the rows could not be judged.
func Validate(ctx context.Context, c contract.Contract, source array.RecordReader, opts Options) (Report, error) {
	return validator.Validate(ctx, c, source, opts.internal())
}

// A Reader is an [array.RecordReader] that delivers its source's rows as the
// contract's columns, in the contract's order.
//
// It delivers no batch from the first violation on, but reads the rest of the
// source so that its report is whole. Keys, References and min_rows are judged
// after the last batch. So what was delivered is valid only if Err is nil once
// Next has returned false.
type Reader struct{ rows *validator.Reader }

// NewReader starts to validate source, which it retains. If the columns or
// their types do not fit, it judges the rows as far as it can and returns a [*Failure].
func NewReader(ctx context.Context, c contract.Contract, source array.RecordReader, opts Options) (*Reader, error) {
	rows, err := validator.NewReader(ctx, c, source, opts.internal())
	if err != nil {
		return nil, err
	}
	return &Reader{rows}, nil
}

// Contract returns the contract as the rows are delivered: each Any has become
// a type, and a partial contract has gained the other columns, as nullable ones.
func (r *Reader) Contract() contract.Contract { return r.rows.Contract() }

// Report returns the violations so far, warnings included. It is whole once Next has returned false.
func (r *Reader) Report() Report { return r.rows.Report() }

// Schema returns the schema of every batch.
func (r *Reader) Schema() *arrow.Schema { return r.rows.Schema() }

// Next moves to the next valid batch.
func (r *Reader) Next() bool { return r.rows.Next() }

// RecordBatch returns the current batch, which is valid until the next call of Next.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.rows.RecordBatch() }

// Record is RecordBatch under the name that [array.RecordReader] still requires.
func (r *Reader) Record() arrow.RecordBatch { return r.rows.RecordBatch() }

// Err returns a [*Failure] if the rows broke the contract, or else the error that stopped the reading.
func (r *Reader) Err() error { return r.rows.Err() }

// Retain adds a reference.
func (r *Reader) Retain() { r.rows.Retain() }

// Release drops a reference. The last one releases the source and removes any spilled keys.
func (r *Reader) Release() { r.rows.Release() }

// TypeOf returns the type of the values in an Arrow array, whatever their encoding.
func TypeOf(t arrow.DataType) contract.Type { return validator.TypeOf(t) }

// ColumnsOf describes the fields of an Arrow schema. A column is nullable if its field says so.
func ColumnsOf(schema *arrow.Schema) []contract.Column { return validator.ColumnsOf(schema) }

// ArrowSchema returns the schema in which a Reader delivers these columns. It
// fails for a type that is not known or that Iceberg cannot hold.
func ArrowSchema(columns []contract.Column) (*arrow.Schema, error) {
	return validator.ArrowSchema(columns)
}
