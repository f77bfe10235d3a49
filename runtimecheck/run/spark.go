package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/runtimecheck"
	"github.com/lakepact/lakepact/runtimecheck/run/internal/sparkcheck"
)

// computeOnSpark has the cluster run a model, write its data files and validate them.
func (s *session) computeOnSpark(ctx context.Context, t *task, in *inputs, request ingest.Request) (*icetable.Table, error) {
	c, err := s.openCluster(ctx, t, in)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if err := s.evaluate(ctx, c); err != nil {
		return nil, err
	}
	produced, err := c.Columns(ctx, "SELECT * FROM "+resultView)
	if err != nil {
		return nil, err
	}
	if t.step.IsSQL() {
		produced = contract.Respell(produced, t.step.Contract.Columns)
	}
	request.Check.Produced, request.Check.Referenced = produced, in.values
	keepUntyped(&request, t.step, produced)
	output := &sparkOutput{cluster: c, produced: produced, overwritten: request.Filter.SQL}
	written, err := ingest.Delegate(ctx, s.Warehouse, request, output)
	return written.Table, t.validated(written.Report, err)
}

// sparkOutput is the ingest.Engine for a model's result.
type sparkOutput struct {
	*cluster
	produced    []contract.Column
	overwritten string
	cast        *sparkcheck.Cast
}

func (o *sparkOutput) Resolve(declared contract.Contract) (_ contract.Contract, err error) {
	if o.cast, err = sparkcheck.Compile(declared, o.produced, sparkcheck.Options{}); err != nil {
		return contract.Contract{}, err
	}
	return o.cast.Contract, nil
}

// Fill validates the files that were written, not the query, which need not answer alike twice.
func (o *sparkOutput) Fill(ctx context.Context, blank, before *icetable.Table) (*icetable.Table, runtimecheck.Report, error) {
	options := sparkcheck.Options{Table: o.task.table, Referenced: o.referenced}
	if before != nil {
		options.Existing = o.newName()
		kept := fmt.Sprintf("SELECT * FROM %s WHERE (%s\n) IS NOT TRUE", o.serve(before), cmp.Or(o.overwritten, "false"))
		if err := o.define(ctx, options.Existing, kept); err != nil {
			return nil, runtimecheck.Report{}, err
		}
	}
	name := stepNamespace + "." + o.newName()
	end := o.catalog.Receive(name, blank)
	err := o.Exec(ctx, fmt.Sprintf("INSERT INTO %s.%s %s", sparkCatalog, name, o.cast.Query(resultView)))
	filled := end()
	if err != nil {
		return filled, runtimecheck.Report{}, o.explain(ctx, err, options)
	}
	report, err := o.validate(ctx, o.cast.Contract, sparkCatalog+"."+name, o.cast.Contract.Columns, options)
	o.task.rows.Store(report.Rows)
	return filled, report, err
}

// explain finds all the violations behind a write that stopped at a null or at a value that does not fit.
func (o *sparkOutput) explain(ctx context.Context, writing error, options sparkcheck.Options) error {
	if !valueFault.MatchString(writing.Error()) {
		return writing
	}
	report, err := o.validate(ctx, o.cast.Contract, resultView, o.produced, options)
	if _, violated := errors.AsType[*runtimecheck.Failure](err); !violated {
		return writing
	}
	o.task.rows.Store(report.Rows)
	return err
}

var valueFault = regexp.MustCompile(`(?i)null|USER_RAISED_EXCEPTION|MAP_KEY`)

func (s *session) expectOnSpark(ctx context.Context, t *task, in *inputs) error {
	c, err := s.openCluster(ctx, t, in)
	if err != nil {
		return err
	}
	defer c.close()
	if err := s.evaluate(ctx, c); err != nil || !t.step.IsSQL() {
		return t.verdict(err)
	}
	counted, err := c.Query(ctx, "SELECT count(*) FROM "+resultView)
	if err != nil {
		return err
	}
	defer counted.Release()
	for counted.Next() {
		for _, count := range counted.RecordBatch().Column(0).(*array.Int64).Int64Values() {
			t.rows.Store(count)
		}
	}
	if t.rows.Load() == 0 {
		return nil
	}
	samples, err := c.Query(ctx, fmt.Sprintf("SELECT * FROM %s LIMIT %d", resultView, sampleRows))
	if err != nil {
		return err
	}
	defer samples.Release()
	return t.expectNoRows(samples)
}
