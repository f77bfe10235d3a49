package ingest

import (
	"cmp"
	"context"
	"errors"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/validator"
)

// Engine validates and writes rows that never reach this process.
type Engine interface {
	// Resolve returns the contract as the produced columns complete it.
	Resolve(contract.Contract) (contract.Contract, error)
	// Fill appends the rows to blank and validates them, but for the row checks. Before has the table's
	// earlier rows, or is nil if the new ones are judged alone. It returns what it wrote even with an error.
	Fill(ctx context.Context, blank, before *icetable.Table) (*icetable.Table, validator.Report, error)
}

// Delegate is Write for an engine that writes the data files itself. The request names the produced columns.
func Delegate(ctx context.Context, w *icetable.Warehouse, request Request, engine Engine) (Result, error) {
	if err := request.fixFilter(); err != nil {
		return Result{}, err
	}
	if request.DeleteWhen.SQL != "" {
		return delegateDeleting(ctx, w, request, engine)
	}
	kept, err := keptRows(ctx, &request, nil)
	if err != nil {
		return Result{}, err
	}
	resolved, err := engine.Resolve(request.Contract)
	if err != nil {
		return Result{}, err
	}
	return writeVersion(ctx, w, request, resolved, kept, func(writer *icetable.Writer) (report validator.Report, err error) {
		var before *icetable.Table
		if request.keepsRows() && !request.Mode.Traits().Keyed {
			if before, err = writer.Before(); err != nil {
				return report, err
			}
			defer before.Discard(ctx)
		}
		blank, err := writer.Blank()
		if err != nil {
			return report, err
		}
		defer blank.Discard(ctx)
		filled, report, err := engine.Fill(ctx, blank, before)
		_, isBroken := errors.AsType[*validator.Failure](err)
		if filled != nil && len(resolved.Checks) > 0 && (err == nil || isBroken) {
			broken, failure := checkFiles(ctx, filled, resolved)
			report.Violations = append(report.Violations, broken...)
			if report.Failed() {
				failure = &validator.Failure{Report: report}
			}
			err = failure
		}
		if filled != nil {
			err = cmp.Or(writer.Take(filled), err)
		}
		return report, err
	})
}
