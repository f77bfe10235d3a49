// Package spark runs steps on a Spark cluster, which also validates and writes their rows.
package spark

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/run/engine/python"
	"github.com/lakepact/lakepact/internal/spark"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
)

// Engine serves one run. Prepare every step before running any.
type Engine struct {
	// Address is a Spark Connect address. Callback is the name by which the
	// cluster reaches this machine, if not the address that leads to Spark.
	Address, Callback string
	Warehouse         *icetable.Warehouse
	// Python calls the functions that build Spark frames.
	Python *python.Engine

	answered bool
}

// Secrets returns what must not be shown of the address.
func (e *Engine) Secrets() []string { return spark.Secrets(e.Address) }

// Runs takes the steps that ask for Spark.
func (*Engine) Runs(step *graph.Step) bool { return step.Spark }

// Prepare makes sure that the cluster answers, and gives a function its environment.
func (e *Engine) Prepare(ctx context.Context, name string, step *graph.Step) (setup engine.Setup, err error) {
	if e.Address == "" {
		return setup, fmt.Errorf("%s runs on Spark; name a Spark Connect server with --spark sc://HOST:PORT or LAKEPACT_SPARK", name)
	}
	if !e.answered {
		trial, err := spark.Open(ctx, e.Address, nil)
		if err != nil {
			return setup, fmt.Errorf("%s: %w", name, err)
		}
		e.answered, e.Callback = true, cmp.Or(e.Callback, trial.LocalHost())
		trial.Close()
	}
	if e.Python.Runs(step) {
		setup, err = e.Python.Prepare(ctx, name, step)
	}
	setup.Remote, setup.Volatile = true, sparksql.Volatile(step.SQL)
	return setup, err
}

// Produce defines the model's result on the cluster, where its rows stay.
func (e *Engine) Produce(ctx context.Context, job *engine.Job) (output *engine.Output, err error) {
	c, err := e.open(ctx, job)
	if err != nil {
		return nil, err
	}
	defer func() {
		if output == nil {
			c.close()
		}
	}()
	if err := e.evaluate(ctx, c); err != nil {
		return nil, err
	}
	produced, err := c.Columns(ctx, "SELECT * FROM "+resultView)
	if err != nil {
		return nil, err
	}
	if job.Step.Language.MatchesAnyCase() {
		produced = contract.Respell(produced, job.Step.Contract.Columns)
	}
	return &engine.Output{
		Columns: produced,
		Remote: func(request ingest.Request) ingest.Engine {
			return &writer{cluster: c, produced: produced, overwritten: request.Filter.SQL}
		},
		Close: func(err error) error {
			c.close()
			return err
		},
	}, nil
}

// Expect gives a function's verdict, or holds if a query returns no rows.
func (e *Engine) Expect(ctx context.Context, job *engine.Job) error {
	c, err := e.open(ctx, job)
	if err != nil {
		return err
	}
	defer c.close()
	err = e.evaluate(ctx, c)
	if err != nil || e.Python.Runs(job.Step) {
		return err
	}
	counted, err := c.Query(ctx, "SELECT count(*) FROM "+resultView)
	if err != nil {
		return err
	}
	defer counted.Release()
	for counted.Next() {
		for _, count := range counted.RecordBatch().Column(0).(*array.Int64).Int64Values() {
			job.Rows.Store(count)
		}
	}
	if job.Rows.Load() == 0 {
		return nil
	}
	samples, err := c.Query(ctx, fmt.Sprintf("SELECT * FROM %s LIMIT %d", resultView, engine.SampleRows))
	if err != nil {
		return err
	}
	defer samples.Release()
	return job.ExpectNoRows(samples)
}
