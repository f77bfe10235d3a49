package run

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
	"github.com/lakepact/lakepact/runtimecheck"
	"github.com/lakepact/lakepact/runtimecheck/run/internal/pyworker"
)

// A call is a Python function at work, with the streams that feed it.
type call struct {
	task   *task
	worker *pyworker.Worker
	feeds  []feed
}

type feed struct {
	table string
	array.RecordReader
	// checked is the same reader, if the input has a projection.
	checked *runtimecheck.Reader
}

func (s *session) callFunction(ctx context.Context, t *task, in *inputs) (*product, error) {
	c, err := s.startCall(ctx, t, in, nil)
	if err != nil {
		return nil, err
	}
	made := &product{close: c.close}
	if made.rows, err = c.worker.Output(); err != nil {
		return nil, c.close(err)
	}
	if !t.step.Materialized() {
		made.rows, made.standIns = asCounts(made.rows, t.step.Contract)
	}
	return made, nil
}

// callAndWait calls a function that sends no rows back.
func (s *session) callAndWait(ctx context.Context, t *task, in *inputs, views *pyworker.Spark) error {
	c, err := s.startCall(ctx, t, in, views)
	if err != nil {
		return err
	}
	return c.close(c.worker.Wait())
}

// verdict tells an expectation that does not hold from one that broke.
func (t *task) verdict(err error) error {
	if failure := (*pyworker.Failure)(nil); errors.As(err, &failure) && failure.False() {
		if failure.Traceback != "" {
			return t.unmet(failure.Message+"\n"+failure.Traceback, 1, nil)
		}
		return t.unmet(failure.Error(), 1, nil)
	}
	return err
}

// request is the call of a step's function, without its inputs.
func (s *session) request(t *task) pyworker.Call {
	file := filepath.Join(s.Place.Root, t.step.File)
	request := pyworker.Call{
		Python: t.environment.Python, Library: s.library, Log: t.log,
		Root: s.Place.Root, File: file, Path: slices.Compact([]string{filepath.Dir(file), s.Place.Root, filepath.Join(s.Place.Root, "src")}),
		Function: t.step.Function.Text, Expectation: t.step.Expectation,
		Shape: pyworker.ShapeOf(contract.StructOf(t.step.Contract.Columns...)),
	}
	for _, argument := range t.step.Arguments {
		value := s.parameters[argument.Parameter.Text]
		request.Values = append(request.Values, pyworker.Value{Name: argument.Argument, Type: value.declared, Text: value.Text})
	}
	return request
}

func (s *session) startCall(ctx context.Context, t *task, in *inputs, views *pyworker.Spark) (_ *call, err error) {
	c, request := &call{task: t}, s.request(t)
	request.Spark = views
	for i, read := range t.step.Reads {
		if read.Input.Frame == pipeline.SparkFrame {
			continue
		}
		opened, err := s.openFeed(ctx, in, in.read[i], read)
		if err != nil {
			return nil, c.close(t.blame(read.Table, err))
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
func (s *session) openFeed(ctx context.Context, in *inputs, from *relation, read graph.Read) (feed, error) {
	table, err := from.open()
	if err != nil {
		return feed{}, err
	}
	filter := scan.Filter{SQL: read.Input.Filter.Text, Params: s.parameters.of(in.step)}
	rows, err := from.scan(ctx, wantedColumns(read, table.Contract()), filter, s.scratch.folder)
	if err != nil {
		return feed{}, err
	}
	if read.Projection == nil {
		return feed{table: read.Table, RecordReader: rows}, nil
	}
	rows = withoutTypes(rows, *read.Projection, table.Contract())
	defer rows.Release()
	checked, err := runtimecheck.NewReader(ctx, *read.Projection, rows, runtimecheck.Options{
		Projection: !read.Projection.AllowExtra, Referenced: in.values, TempDir: s.scratch.folder,
	})
	return feed{read.Table, checked, checked}, err
}

// wantedColumns is nil for all. A projected column that the table lacks is left for the validator to report.
func wantedColumns(read graph.Read, have contract.Contract) []string {
	var columns []string
	if read.Projection == nil {
		for _, column := range read.Input.Columns {
			columns = append(columns, column.Text)
		}
		if slices.Contains(columns, "*") {
			return nil
		}
		return columns
	}
	for _, column := range have.Columns {
		if _, wanted := read.Projection.Column(column.Name); wanted || read.Projection.AllowExtra {
			columns = append(columns, column.Name)
		}
	}
	return columns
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

// blame records the violations of an input, and words its error.
func (t *task) blame(table string, err error) error {
	var failure *runtimecheck.Failure
	if !errors.As(err, &failure) {
		return fmt.Errorf("cannot read its input %s: %w", table, err)
	}
	t.judged(failure.Report, table)
	return fmt.Errorf("its input %s does not keep the projection\n\n%s", table, failure.Report)
}

// close ends the call, and judges the rows of each projection that the function left unread.
func (c *call) close(err error) error {
	if c.worker != nil {
		c.worker.Close()
		c.task.loaded = c.worker.Loaded()
	}
	if broken := (*inputError)(nil); errors.As(err, &broken) {
		err = c.task.blame(broken.table, broken.cause)
	}
	for _, each := range c.feeds {
		if err == nil && each.checked != nil {
			for each.checked.Next() {
				continue
			}
			if err = each.checked.Err(); err != nil {
				err = c.task.blame(each.table, err)
			} else {
				c.task.judged(each.checked.Report(), each.table)
			}
		}
		each.Release()
	}
	return c.task.withInstallHint(err)
}

func (t *task) withInstallHint(err error) error {
	var failure *pyworker.Failure
	switch {
	case !errors.As(err, &failure) || failure.MissingModule == "":
		return err
	case t.environment.Built:
		return fmt.Errorf("%w\nadd the package that has %s to @python(pip={...})", err, failure.MissingModule)
	default:
		return fmt.Errorf("%w\ninstall the package that has %s for %s, or name another interpreter with --python", err, failure.MissingModule, t.environment.Python)
	}
}
