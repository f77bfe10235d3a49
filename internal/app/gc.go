package app

import (
	"context"

	"github.com/lakepact/lakepact/internal/catalog"
)

// CollectResult is what garbage collection removed or, in a dry run, would remove.
type CollectResult struct {
	Version int  `json:"version"`
	DryRun  bool `json:"dry_run"`
	catalog.Collected
}

// Collect deletes the files that no retained commit needs.
func (e Env) Collect(ctx context.Context, request catalog.Collection) (*CollectResult, error) {
	place, err := e.place()
	if err != nil {
		return nil, err
	}
	place.Collecting = true
	l, err := openCatalogAt(ctx, place, false)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	e.note(l.Catalog.Note())
	collected, err := l.Catalog.Collect(ctx, request)
	if err != nil {
		return nil, err
	}
	return &CollectResult{formatVersion, request.DryRun, *collected}, nil
}
