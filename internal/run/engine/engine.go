// Package engine holds what a run and its engines pass to each other. An engine
// produces a step's rows. It knows nothing of branches, order or other steps.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Engine produces the rows of steps. The run decides when, and validates and writes them.
type Engine interface {
	// Runs reports whether the engine can take the step.
	Runs(step *graph.Step) bool
	// Prepare is called for one step at a time, before the run begins. Its error calls the step by name.
	Prepare(ctx context.Context, name string, step *graph.Step) (Setup, error)
	// Produce starts a model, and may be called for several at once. The caller closes the output.
	Produce(ctx context.Context, job *Job) (*Output, error)
	// Expect runs an expectation, and returns an *Unmet if it does not hold.
	Expect(ctx context.Context, job *Job) error
}

// Setup is what a run must know of a step before it decides whether to run it.
type Setup struct {
	// Environment changes with the interpreter and its packages, and is "" if there is none.
	Environment string
	// LoadsFiles means that the engine fills in Job.Loaded.
	LoadsFiles bool
	// Volatile means that the engine may answer differently on the same inputs.
	Volatile bool
	// Remote means that the step runs on other machines, which reach only the lake's own warehouse.
	Remote bool
}

// Job is one step to run, with its inputs.
type Job struct {
	Step *graph.Step
	// Namespace is where bare table names live.
	Namespace string
	// Inputs has a table for each of the step's Reads, and Referenced one for each target of a References.
	Inputs, Referenced Tables
	Parameters         Parameters
	TempDir            string
	// Databases spares a small query the start of DuckDB. It may be nil.
	Databases *stream.Pool

	// Log takes what the step prints, and Rows counts what it has produced.
	Log  io.Writer
	Rows *atomic.Int64
	// Judged takes the report on the projection of an input.
	Judged func(report runtimecheck.Report, input string)
	// Loaded maps each file that the step's code loaded to its digest, once the code has ended.
	Loaded map[string]string
}

// Output is a model's rows, not yet validated or written. One of Rows and Remote is set.
type Output struct {
	Rows array.RecordReader
	// Remote validates and writes rows that never reach this process.
	Remote func(ingest.Request) ingest.Engine
	// Columns are the SQL types, or nil where the Arrow schema tells all.
	Columns  []contract.Column
	StandIns StandIns
	// Close is given how using the rows went, and returns how the step went.
	Close func(error) error
}

// Types returns the produced columns.
func (o *Output) Types() []contract.Column {
	if o.Columns == nil && o.Rows != nil {
		return runtimecheck.ColumnsOf(o.Rows.Schema())
	}
	return o.Columns
}

// InputFailed records the violations of an input, and words its error.
func (j *Job) InputFailed(table string, err error) error {
	var failure *runtimecheck.Failure
	if !errors.As(err, &failure) {
		return fmt.Errorf("cannot read its input %s: %w", table, err)
	}
	j.Judged(failure.Report, table)
	return fmt.Errorf("its input %s does not keep the projection\n\n%s", table, failure.Report)
}

// Counted adds the rows to the job's count as they are read.
func (j *Job) Counted(rows array.RecordReader) array.RecordReader { return &counted{rows, j.Rows} }

type counted struct {
	array.RecordReader
	rows *atomic.Int64
}

func (c *counted) Next() bool {
	more := c.RecordReader.Next()
	if more {
		c.rows.Add(c.RecordBatch().NumRows())
	}
	return more
}
