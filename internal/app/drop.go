package app

import (
	"context"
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
	dropped, err := l.tablesNamed(ctx, tables...)
	if err != nil {
		return nil, err
	}
	var names []string
	change := catalog.Change{Branch: l.At.Ref, Remarks: remarks}
	for _, table := range dropped {
		names, change.Writes = append(names, table.Name), append(change.Writes, catalog.Write{Table: table.Name, Kind: catalog.Drop, Base: table})
	}
	change.Message = "Drop " + strings.Join(names, ", ")
	outcome, err := l.Catalog.Commit(ctx, change)
	return e.moved(change.Branch, false, outcome, err)
}
