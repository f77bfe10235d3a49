// Package python runs steps that are Python functions, each in a process of its own.
package python

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/run/pyenv"
	"github.com/lakepact/lakepact/internal/run/pyworker"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A call is a running Python function, with the streams that feed it.
type call struct {
	job         *engine.Job
	environment pyenv.Environment
	worker      *pyworker.Worker
	feeds       []feed
}

type feed struct {
	table string
	array.RecordReader
	// checked is the same reader, if the input has a projection.
	checked *runtimecheck.Reader
}

// Runs takes every function.
func (*Engine) Runs(step *graph.Step) bool { return step.Language == source.Python }

// Produce streams the function's result.
func (e *Engine) Produce(ctx context.Context, job *engine.Job) (*engine.Output, error) {
	c, err := e.start(ctx, job, nil)
	if err != nil {
		return nil, err
	}
	rows, err := c.worker.Output()
	if err != nil {
		return nil, c.close(err)
	}
	output := &engine.Output{Rows: rows, Close: c.close}
	if !job.Step.Materialized() {
		output.Rows, output.StandIns = asCounts(rows, job.Step.Contract)
	}
	return output, nil
}

// Expect holds unless the function returns False or fails an assert.
func (e *Engine) Expect(ctx context.Context, job *engine.Job) error { return e.Call(ctx, job, nil) }

// Call calls a function that sends no rows back: an expectation, or one that works on Spark's views.
func (e *Engine) Call(ctx context.Context, job *engine.Job, views *pyworker.Spark) error {
	c, err := e.start(ctx, job, views)
	if err != nil {
		return err
	}
	err = c.close(c.worker.Wait())
	failure, raised := errors.AsType[*pyworker.Failure](err)
	switch {
	case !raised || !failure.False() || !job.Step.Expectation:
		return err
	case failure.Traceback != "":
		return &engine.Unmet{Message: failure.Message + "\n" + failure.Traceback, Count: 1}
	default:
		return &engine.Unmet{Message: failure.Error(), Count: 1}
	}
}

// request is the call of a step's function, without its inputs.
func (e *Engine) request(job *engine.Job) pyworker.Call {
	step := job.Step
	file := filepath.Join(e.Root, step.File)
	request := pyworker.Call{
		Python: e.environments[step].Python, Library: e.library, Warm: e.warmFor(step), Log: job.Log,
		Root: e.Root, File: file, Path: slices.Compact([]string{filepath.Dir(file), e.Root, filepath.Join(e.Root, "src")}),
		Function: step.Function.Text, Expectation: step.Expectation, Unsaved: e.Unsaved,
		Shape: pyworker.ShapeOf(contract.StructOf(step.Contract.Columns...)), Declared: pyworker.DeclaredOf(step.Contract.Columns),
	}
	for _, argument := range step.Arguments {
		value := job.Parameters[slices.Index(step.Parameters, argument.Parameter.Text)]
		request.Values = append(request.Values, pyworker.Value{Name: argument.Argument, Type: value.Declared, Text: value.Text})
	}
	return request
}

func (e *Engine) start(ctx context.Context, job *engine.Job, views *pyworker.Spark) (_ *call, err error) {
	c, request := &call{job: job, environment: e.environments[job.Step]}, e.request(job)
	request.Spark = views
	for i, read := range job.Step.Reads {
		if read.Input.Frame == pipeline.SparkFrame {
			continue
		}
		opened, err := openFeed(ctx, job, job.Inputs[i], read)
		if err != nil {
			return nil, c.close(job.InputFailed(read.Table, err))
		}
		c.feeds = append(c.feeds, opened)
		request.Inputs = append(request.Inputs, pyworker.Input{Name: read.Input.Argument, Frame: string(read.Input.Frame), Rows: opened})
	}
	if c.worker, err = pyworker.Start(ctx, request); err != nil {
		return nil, c.close(err)
	}
	return c, nil
}

// openFeed scans an input with its projection and filter pushed down.
func openFeed(ctx context.Context, job *engine.Job, from *engine.Table, read graph.Read) (feed, error) {
	table, err := from.Open()
	if err != nil {
		return feed{}, err
	}
	filter := scan.Filter{SQL: read.Input.Filter.Text, Params: job.Parameters.Bound()}
	rows, err := from.Scan(ctx, engine.WantedColumns(read, table.Contract()), filter, job.TempDir, job.Databases)
	if err != nil {
		return feed{}, err
	}
	if read.Projection == nil {
		return feed{table: read.Table, RecordReader: rows}, nil
	}
	rows = withoutTypes(rows, *read.Projection, table.Contract())
	defer rows.Release()
	checked, err := runtimecheck.NewReader(ctx, *read.Projection, rows, runtimecheck.Options{
		Projection: !read.Projection.AllowExtra, Referenced: job.Referenced.Values, TempDir: job.TempDir,
	})
	return feed{read.Table, checked, checked}, err
}

// An inputError keeps an input's violations from being taken for the output's.
type inputError struct {
	table string
	cause error
}

func (e *inputError) Error() string {
	return e.cause.Error()
}

func (f feed) Err() error {
	if err := f.RecordReader.Err(); err != nil {
		return &inputError{f.table, err}
	}
	return nil
}

// close ends the call, and judges the rows of each projection that the function left unread.
func (c *call) close(err error) error {
	if c.worker != nil {
		c.worker.Close()
		c.job.Loaded = c.worker.Loaded()
	}
	if broken, ok := errors.AsType[*inputError](err); ok {
		err = c.job.InputFailed(broken.table, broken.cause)
	}
	for _, each := range c.feeds {
		if err == nil && each.checked != nil {
			for each.checked.Next() {
				continue
			}
			if err = each.checked.Err(); err != nil {
				err = c.job.InputFailed(each.table, err)
			} else {
				c.job.Judged(each.checked.Report(), each.table)
			}
		}
		each.Release()
	}
	return c.withInstallHint(err)
}

func (c *call) withInstallHint(err error) error {
	var failure *pyworker.Failure
	switch {
	case !errors.As(err, &failure) || failure.MissingModule == "":
		return err
	case c.environment.Built:
		return fmt.Errorf("%w\nadd the package that has %s to @python(pip={...})", err, failure.MissingModule)
	default:
		return fmt.Errorf("%w\ninstall the package that has %s for %s, or name another interpreter with --python", err, failure.MissingModule, c.environment.Python)
	}
}
