package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/reason"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Delete writes a version without the rows for which a filter is true. Its report counts those, and if there
// is none it has no table. Violations are a *validator.Failure. After any error, no file is left.
func Delete(ctx context.Context, name string, base *icetable.Table, filter scan.Filter) (Result, error) {
	if filter.ByChance() {
		return Result{}, reason.With(reason.InvalidCondition, fmt.Errorf("the condition %s picks rows by chance, so a replay could not tell which it meant; use the columns alone", filter.SQL))
	}
	if namesAllColumns(filter.SQL) {
		return Result{}, reason.With(reason.InvalidCondition, fmt.Errorf("the condition %s uses COLUMNS(…), which a delete does not take; name each column", filter.SQL))
	}
	filter = filter.AtOneTime()
	old, err := scan.Whole(ctx, base)
	if err != nil {
		return Result{}, err
	}
	gone, err := findMatches(ctx, old, filter)
	if failure, ok := errors.AsType[*duck.Error](err); ok && slices.Contains([]string{"Binder", "Catalog", "Conversion"}, failure.Kind) {
		err = reason.With(reason.InvalidCondition, err)
	}
	if err != nil {
		return Result{}, fmt.Errorf("applying the condition %s: %w", filter.SQL, err)
	}
	report := validator.Report{Rows: gone.Len(), Violations: []validator.Violation{}}
	if len(gone) == 0 {
		return Result{Report: report}, nil
	}
	writer, err := base.Edit(ctx, name)
	if err != nil {
		return Result{}, err
	}
	defer writer.Abort()
	writer.Drop(nil, filter.Encode())
	if err := old.Remove(ctx, writer, gone); err != nil {
		return Result{}, err
	}
	return finish(ctx, writer, report, func(result *Result) error {
		return checkWhole(ctx, name, result, "", func(c contract.Constraint, _ bool) bool { return c.Kind == contract.References })
	})
}

// findMatches takes only a Bool for a condition. SQL takes any number but 0 for true, so the id that a shell leaves
// of an unquoted id > 5 would match every row.
func findMatches(ctx context.Context, rows scan.Part, filter scan.Filter) (icetable.Rows, error) {
	t, err := rows.TypeOf(ctx, filter)
	if err != nil {
		return nil, err
	}
	if t.Kind != contract.Bool && t.Kind != contract.Null {
		return nil, reason.With(reason.InvalidCondition, fmt.Errorf(`it is %s, and not true or false; write a comparison in quotes, as in "id > 4"`, t))
	}
	return rows.Find(ctx, filter)
}

// namesAllColumns finds COLUMNS(…), which would also take the columns that give each row's place.
func namesAllColumns(condition string) bool {
	previous := ""
	for token := range sql.Tokens(condition) {
		if strings.EqualFold(previous, "COLUMNS") && token.Text(condition) == "(" {
			return true
		}
		previous = token.Text(condition)
	}
	return false
}
