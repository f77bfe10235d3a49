package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/catalog"
)

// RefAt is a ref and the commit that it named.
type RefAt struct {
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
}

// DiffResult is how the tables differ between two refs.
type DiffResult struct {
	Version  int                 `json:"version"`
	From     RefAt               `json:"from"`
	To       RefAt               `json:"to"`
	Breaking bool                `json:"breaking"`
	Tables   []catalog.TableDiff `json:"tables"`
}

// Diff compares from with to or, if that is "", with the ref.
func (e Env) Diff(ctx context.Context, from, to string) (*DiffResult, error) {
	e.Ref = cmp.Or(to, e.Ref)
	l, err := e.openLake(ctx, false)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	old, err := l.Catalog.At(ctx, from)
	if err != nil {
		return nil, err
	}
	tables, err := old.Diff(ctx, l.At)
	breaking := slices.ContainsFunc(tables, func(t catalog.TableDiff) bool { return t.Breaking })
	return &DiffResult{formatVersion, RefAt{old.Ref, old.Commit.ID}, RefAt{l.At.Ref, l.At.Commit.ID}, breaking, tables}, err
}
