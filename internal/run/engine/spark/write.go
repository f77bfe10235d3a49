package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/run/sparkcheck"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A writer is the ingest.Engine that has the cluster write a model's data files and validate them.
type writer struct {
	*cluster
	produced    []contract.Column
	overwritten string
	// cast has no row checks, which ingest judges on the written files.
	cast *sparkcheck.Cast
}

func (w *writer) Resolve(declared contract.Contract) (_ contract.Contract, err error) {
	if w.cast, err = sparkcheck.Compile(declared, w.produced, sparkcheck.Options{}); err != nil {
		return contract.Contract{}, err
	}
	resolved := w.cast.Contract
	w.cast.Contract.Checks = nil
	return resolved, nil
}

// Fill validates the files that were written, not the query, which need not answer alike twice.
func (w *writer) Fill(ctx context.Context, blank, before *icetable.Table) (*icetable.Table, runtimecheck.Report, error) {
	options := sparkcheck.Options{Table: w.job.Step.Table, Referenced: w.referenced}
	if before != nil {
		options.Existing = w.newName()
		kept := fmt.Sprintf("SELECT * FROM %s WHERE (%s\n) IS NOT TRUE", w.serve(before), cmp.Or(w.overwritten, "false"))
		if err := w.define(ctx, options.Existing, kept); err != nil {
			return nil, runtimecheck.Report{}, err
		}
	}
	name := stepNamespace + "." + w.newName()
	end := w.catalog.Receive(name, blank)
	err := w.Exec(ctx, fmt.Sprintf("INSERT INTO %s.%s %s", sparkCatalog, name, w.cast.Query(resultView)))
	filled := end()
	if err != nil {
		return filled, runtimecheck.Report{}, w.explain(ctx, err, options)
	}
	report, err := w.validate(ctx, w.cast.Contract, sparkCatalog+"."+name, w.cast.Contract.Columns, options)
	w.job.Rows.Store(report.Rows)
	return filled, report, err
}

// explain finds all the violations behind a write that stopped at a null or at a value that does not fit.
func (w *writer) explain(ctx context.Context, writing error, options sparkcheck.Options) error {
	if !valueFault.MatchString(writing.Error()) {
		return writing
	}
	report, err := w.validate(ctx, w.cast.Contract, resultView, w.produced, options)
	if _, violated := errors.AsType[*runtimecheck.Failure](err); !violated {
		return writing
	}
	w.job.Rows.Store(report.Rows)
	return err
}

var valueFault = regexp.MustCompile(`(?i)null|USER_RAISED_EXCEPTION|MAP_KEY`)
