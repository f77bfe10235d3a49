//go:build cgo

package validator

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// duckConditions names the check in each of DuckDB's errors.
type duckConditions struct {
	*stream.Conditions
	checks []checklist.Check
}

func openConditions(ctx context.Context, schema *arrow.Schema, columns []contract.Column, checks []checklist.Check) (_ conditions, err error) {
	texts := make([]string, len(checks))
	for i, check := range checks {
		texts[i] = check.Check.Condition
	}
	d := duckConditions{checks: checks}
	if d.Conditions, err = stream.NewConditions(ctx, schema, columns, texts); err != nil {
		return nil, d.explain(err)
	}
	return d, nil
}

func (d duckConditions) Breaking(batch arrow.RecordBatch) ([][]int, error) {
	rows, err := d.Conditions.Breaking(batch)
	return rows, d.explain(err)
}

func (d duckConditions) explain(err error) error {
	if failure, ok := errors.AsType[*stream.ConditionError](err); ok {
		return checklist.Cannot(d.checks[failure.Index].Check, errors.New(failure.Error()))
	}
	return err
}
