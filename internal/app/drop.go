package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog"
)

// Drop removes tables from the ref, in one commit. Their files stay until gc takes them.
func (e Env) Drop(ctx context.Context, remarks catalog.Remarks, tables ...string) (*MoveResult, error) {
	l, err := e.openLake(ctx, false)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	names, err := l.tableNames(tables...)
	if err != nil {
		return nil, err
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	change := catalog.Change{Branch: l.At.Ref, Message: "Drop " + strings.Join(names, ", "), Remarks: remarks}
	for _, name := range names {
		table, err := l.At.Table(ctx, name)
		if err != nil {
			return nil, err
		}
		if table == nil {
			return nil, fmt.Errorf("%w %s at %s; see `lakepact tables`", catalog.ErrUnknownTable, name, l.At.Ref)
		}
		change.Writes = append(change.Writes, catalog.Write{Table: name, Kind: catalog.Drop, Base: table})
	}
	outcome, err := l.Catalog.Commit(ctx, change)
	return e.moved(change.Branch, false, outcome, err)
}
