package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/reason"
	"github.com/lakepact/lakepact/runtimecheck"
)

// DeleteResult is the commit that a delete made.
type DeleteResult struct {
	Version int    `json:"version"`
	Table   string `json:"table"`
	Branch  string `json:"branch"`
	DryRun  bool   `json:"dry_run"`
	// Commit is empty if nothing was committed.
	Commit string `json:"commit"`
	// Rows counts those that match the condition.
	Rows int64 `json:"rows"`
	// Violations are those of severity "warn", unless the delete was refused.
	Violations []runtimecheck.Violation `json:"violations"`
}

// Delete removes the rows for which a SQL condition is true, in one commit or not at all.
// If the rest would break their contract, the error comes with a result that lists the violations.
func (e Env) Delete(ctx context.Context, table, where string, dryRun bool, remarks catalog.Remarks) (*DeleteResult, error) {
	if strings.TrimSpace(where) == "" {
		return nil, reason.With(reason.InvalidCondition, errors.New(`--where says which rows to delete, as in --where "id = 4"; give --where true for all of them`))
	}
	if err := checkWhere(ctx, where); err != nil {
		return nil, err
	}
	l, err := e.openToChange(ctx)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	base, err := l.tableNamed(ctx, table)
	if err != nil {
		return nil, err
	}
	stored, err := scan.Load(ctx, l.Warehouse, base)
	if err != nil {
		return nil, err
	}
	written, err := ingest.Delete(ctx, base.Name, stored, scan.Filter{SQL: where})
	result := &DeleteResult{Version: formatVersion, Table: base.Name, Branch: l.At.Ref, DryRun: dryRun, Rows: written.Report.Rows, Violations: written.Report.Violations}
	if failure, broken := errors.AsType[*runtimecheck.Failure](err); broken {
		result.Rows, result.Violations = failure.Rows, failure.Violations
		return result, fmt.Errorf("nothing was deleted from %s, since the rest would break its contract:\n%w", base.Name, err)
	}
	if err != nil {
		return nil, err
	}
	if written.Table == nil || dryRun {
		written.Discard(ctx)
		return result, nil
	}
	outcome, err := l.Catalog.Commit(ctx, catalog.Change{
		Branch: l.At.Ref, Message: fmt.Sprintf("Delete %s from %s", english.Plural(int(result.Rows), "row", ""), base.Name), Remarks: remarks,
		Writes: []catalog.Write{{Table: base.Name, Kind: catalog.Overwrite, State: written.State, Base: base}},
	})
	if err != nil {
		if !errors.Is(err, catalog.ErrUnknownOutcome) {
			written.Discard(ctx)
		}
		return nil, err
	}
	e.warn(outcome)
	if len(result.Violations) > 0 {
		_, _ = fmt.Fprintln(e.Log, written.Report)
	}
	result.Commit = outcome.Commit
	return result, nil
}
