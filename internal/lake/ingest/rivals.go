package ingest

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// Stored rows that kept a key still do, so the new rows need meet only those that may have one of their values.
// The files that hold the new rows say which those are.

// Keep implements validator.Rivals. Rows may break a key that only warns.
func (k *kept) Keep(key []string) bool {
	enforces := func(name string, kind contract.ConstraintKind) bool {
		column, _ := k.before.Column(name)
		return slices.ContainsFunc(column.Constraints, func(c contract.Constraint) bool { return c.Kind == kind && !c.Warn })
	}
	if len(key) == 1 && enforces(key[0], contract.Unique) {
		return true
	}
	return isPrimaryKey(k.before, key) && slices.ContainsFunc(key, func(name string) bool { return enforces(name, contract.PrimaryKey) })
}

// isPrimaryKey takes the columns in any order.
func isPrimaryKey(c contract.Contract, columns []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(columns)), slices.Sorted(slices.Values(c.PrimaryKey())))
}

// Open implements validator.Rivals. It gives all the kept rows if some new ones were not written, as their keys are then unknown.
func (k *kept) Open(ctx context.Context, key []string, newRows int64) (array.RecordReader, error) {
	rivals := k.old
	if k.writer != nil {
		added, err := k.writer.Seal()
		if err != nil {
			return nil, err
		}
		if scan.RowsIn(added) == newRows {
			if rivals, err = k.old.Rivals(ctx, key, added); err != nil {
				return nil, err
			}
		}
	}
	if len(rivals.Files()) == 0 {
		return nil, nil
	}
	return rivals.Read(ctx, key, k.filter)
}
