package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck"
)

// ScanSQL is the query for some columns, or with none for all, of the rows of a table that meet a condition.
func (e Env) ScanSQL(ctx context.Context, table string, columns []string, condition string) (string, error) {
	if _, err := catalog.TableName("any", table); err != nil {
		return "", err
	}
	// Text that closed the parentheses below, to go on with the query, could not also stand here.
	if _, _, err := outlineQuery(ctx, "SELECT CASE WHEN "+condition+"\nTHEN 1 END"); err != nil {
		return "", reasoned{fmt.Errorf("a table's rows are chosen by one SQL condition: %w", err), "invalid-condition"}
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE (%s\n)", cmp.Or(quoteAll(columns, ", "), "*"), quoteAll(strings.Split(table, "."), "."), condition), nil
}

func quoteAll(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = duck.Quote(name)
	}
	return strings.Join(quoted, separator)
}
