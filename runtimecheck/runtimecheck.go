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

// A Report lists everything that some rows broke. Its fields are:
//
//	Rows        int64       // how many rows were read
//	Violations  []Violation // warnings included
//	Quarantined int64       // rows that a run set aside; 0 in this package
//
// Its method Failed reports whether any violation is more than a warning, and String describes each in a paragraph.
type Report = validator.Report

// A Violation is one broken constraint. Its fields are:
//
//	Column      string   // a path such as "place.city" or "tags[]"; "a, b" for a key or a check; empty for min_rows
//	Constraint  string   // a marker's name in lower case, "check", "min_rows", "type", "missing" or "extra"
//	Check       string   // the name of a row check
//	Count       int64    // offending values, or rows for a check; the first of several equal keys does not count
//	Samples     []Sample // the first few of them
//	Warn        bool     // the constraint is reported but fails nothing
//	Message     string   // one sentence for a reader
//	Place       string   // where the contract says so, if it knows
//	Quarantined bool     // a run set the rows aside; false in this package
//
// Its method String describes it with its place and samples.
type Violation = validator.Violation

// A Sample is one offending value. Its fields are:
//
//	Row   int64 // counted from 1; 0 for a row that was in the table already
//	Value any   // nil, a bool, a finite number or a string, or a slice of those for several columns
//	Key   any   // the row's primary key, if it has one; nil for Unique, PrimaryKey and References
type Sample = validator.Sample

// A Failure is the error for rows that break their contract. It embeds their [Report], and is returned as a pointer.
// Its method Refusal does nothing, and tells it from an error that kept the rows from being judged.
type Failure = validator.Failure

// A Decoder is an [array.RecordReader] that parses text, and has one more method:
//
//	Undecoded(visit func(column, row int, text string))
//
// It visits each cell of the current batch that could not be parsed. Such a cell is reported
// as a violation of the column's type, and not as the null that stands for it.
type Decoder = validator.Decoder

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
