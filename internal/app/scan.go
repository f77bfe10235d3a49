package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/reason"
)

// ScanSQL is the query for some columns, or with none for all, of the rows of a table that meet a condition.
func (e Env) ScanSQL(ctx context.Context, table string, columns []string, condition string) (string, error) {
	if _, err := catalog.TableName("any", table); err != nil {
		return "", err
	}
	// Text that closed the parentheses below, to go on with the query, could not also stand here.
	if _, _, err := outlineQuery(ctx, "SELECT CASE WHEN "+condition+"\nTHEN 1 END"); err != nil {
		return "", reason.With(reason.InvalidCondition, fmt.Errorf("a table's rows are chosen by one SQL condition: %w", err))
	}
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = duck.Quote(column)
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE (%s\n)", cmp.Or(strings.Join(quoted, ", "), "*"), duck.QuoteTable(table), condition), nil
}
