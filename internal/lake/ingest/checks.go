package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/internal/validator"
)

// A KeptRowsError refuses a check that the rows already in a table break.
type KeptRowsError struct {
	table  string
	broken validator.Violation
	// NoFullRefresh is set if the table's model says full_refresh = never.
	NoFullRefresh bool
}

func (e *KeptRowsError) Error() string {
	return fmt.Sprintf("cannot add rows to %s, since its earlier rows break the new contract; change the check, %s\n\n%s",
		e.table, icetable.OrDropRows(e.table, e.NoFullRefresh), e.broken)
}

// Refusal marks the error as a refused operation.
func (*KeptRowsError) Refusal() {}

// checkRows holds the kept rows to each check that is new to them. A wider type can change what a condition means.
func (k *kept) checkRows(ctx context.Context, change icetable.Change) error {
	before := change.Base.Contract()
	isRetyped := func(name string) bool {
		was, _ := before.Column(name)
		is, _ := change.Contract.Column(name)
		return !was.Type.Equal(is.Type)
	}
	checks := slices.DeleteFunc(slices.Clone(change.Contract.Checks), func(check contract.Check) bool {
		return rowcheck.IsAmong(check, before.Checks) && !slices.ContainsFunc(rowcheck.Needs(change.Contract, check), isRetyped)
	})
	if len(checks) == 0 {
		return nil
	}
	broken, err := breaches(ctx, k.old, k.filter, rowcheck.Keyed(change.Contract, checks))
	if err != nil || len(broken) == 0 {
		return err
	}
	return &KeptRowsError{table: change.Name, broken: broken[0]}
}

// checkFiles judges the checks on rows that another engine wrote, so that a condition means what it does everywhere else.
func checkFiles(ctx context.Context, filled *icetable.Table, c contract.Contract) ([]validator.Violation, error) {
	rows, err := scan.Whole(ctx, filled)
	if err != nil {
		return nil, err
	}
	return breaches(ctx, rows, scan.Filter{}, rowcheck.Keyed(c, c.Checks))
}

// breaches judges the row checks on stored rows.
func breaches(ctx context.Context, stored scan.Part, filter scan.Filter, checks contract.Contract) ([]validator.Violation, error) {
	report, err := judgeStored(ctx, stored, filter, checks, validator.Options{SkipKeys: true})
	return report.Violations, err
}

// judgeStored reads the columns that a contract names. The rows' order is of no use to a reader, so the samples have no numbers.
func judgeStored(ctx context.Context, stored scan.Part, filter scan.Filter, c contract.Contract, options validator.Options) (validator.Report, error) {
	rows, err := stored.Read(ctx, c.Names(), filter)
	if err != nil {
		return validator.Report{}, err
	}
	defer rows.Release()
	report, err := validator.Validate(ctx, c, rows, options)
	for _, violation := range report.Violations {
		for i := range violation.Samples {
			violation.Samples[i].Row = 0
		}
	}
	return report, err
}
