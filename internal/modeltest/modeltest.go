// Package modeltest turns a test into a trial of its model: it fills in the given rows, holds them
// to their contracts, and compares the rows that come out with those expected.
package modeltest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/run"
	"github.com/lakepact/lakepact/internal/testfile"
)

// Case is a test on its way through a trial.
type Case struct {
	// Trial is nil if the test's rows cannot be given.
	Trial *run.Trial
	// Problems are faults of the test itself.
	Problems []diag.Diagnostic
	Notes    []string
	// Comparison is set once the model has returned rows that keep its contract.
	Comparison Comparison
}

// New prepares a test whose names are all known. The step is its model's.
func New(ctx context.Context, s *analyzer.Snapshot, test *analyzer.Test, step *graph.Step) (*Case, error) {
	c := &Case{}
	var given tables
	for _, source := range test.Tables {
		isOwn := source.Name == step.Table
		if source.Given.Key != nil || isOwn && source.Read {
			given = append(given, c.read(s.Short(source.Name), source, test, step))
		}
	}
	for _, t := range given {
		t.contract = given.enforced(t.contract, "")
	}
	if len(c.Problems) > 0 {
		return c, nil
	}
	problems, err := given.fill(ctx)
	if err == nil && len(problems) == 0 {
		problems, err = given.validate(ctx)
	}
	c.Problems = problems
	if err != nil || len(problems) > 0 {
		return c, err
	}
	c.Trial = &run.Trial{Step: given.step(step), Parameters: map[string]string{}}
	for _, t := range given {
		c.Trial.Given = append(c.Trial.Given, run.Given{Name: t.name, Columns: unconstrained(t.contract.Columns), Rows: t.reader(), SQLTypes: t.sqlTypes})
	}
	// A default is passed too, so that no environment variable decides a test.
	for _, declared := range s.Project().Parameters {
		if declared.HasDefault {
			c.Trial.Parameters[declared.Name.Value] = declared.Default
		}
	}
	for _, parameter := range test.Parameters {
		c.Trial.Parameters[parameter.Key.Text] = parameter.Value.Text
	}
	c.Trial.Judge = func(columns []contract.Column, rows []array.RecordReader, secrets *strings.Replacer) error {
		return c.judge(test, columns, rows, secrets)
	}
	return c, nil
}

// step gives a model's step with only the constraints that a test can keep.
func (given tables) step(planned *graph.Step) *graph.Step {
	step := *planned
	step.Contract, step.Reads = given.enforced(step.Contract, step.Table), slices.Clone(step.Reads)
	for i, read := range step.Reads {
		if read.Projection != nil {
			step.Reads[i].Projection = new(given.enforced(*read.Projection, ""))
		}
		if read.Input != nil { // A table has the same rows at every ref.
			step.Reads[i].Input = new(*read.Input)
			step.Reads[i].Input.Ref = pipeline.Name{}
		}
	}
	return &step
}

// enforced leaves out min_rows, which is about real data, and each References to a table that is neither given nor own.
func (given tables) enforced(c contract.Contract, own string) contract.Contract {
	c.MinRows = 0
	c.Columns = pipeline.WithConstraints(c.Columns, func(constraint contract.Constraint, _ bool) bool {
		return constraint.Kind != contract.References || constraint.Table == own || given.named(constraint.Table) != nil
	})
	return c
}

func unconstrained(columns []contract.Column) []contract.Column {
	return pipeline.WithConstraints(columns, func(contract.Constraint, bool) bool { return false })
}

// mostExtraRows is how many more rows than expected are read of an output.
const mostExtraRows = 10_000

var errTooManyRows = errors.New("it returned over 10,000 more rows than the test expects")

func (c *Case) judge(test *analyzer.Test, columns []contract.Column, rows []array.RecordReader, secrets *strings.Replacer) error {
	var reader testfile.Reader
	expected := reader.Rows(test.Expect, columns, func(key *testfile.Node) {
		d := diag.NoColumn(key.At, key.Text, test.Model.Text)
		c.Problems = append(c.Problems, testfile.Suggest(d, key.Name, contract.Contract{Columns: columns}.Names()))
	})
	c.Problems = append(c.Problems, reader.Problems...)
	if len(c.Problems) > 0 {
		return nil
	}
	var actual []testfile.Value
	for _, some := range rows {
		for some.Next() {
			if len(actual)+int(some.RecordBatch().NumRows()) > len(expected)+mostExtraRows {
				return errTooManyRows
			}
			actual = append(actual, rowsOf(some.RecordBatch(), columns)...)
		}
		if err := some.Err(); err != nil {
			return err
		}
	}
	var key []string
	if keys := test.Subject.View.Facts.Grain.Keys; len(keys) > 0 {
		key = keys[0].Columns
	}
	c.Comparison = compare(columns, key, expected, actual, secrets.Replace)
	return nil
}
