package app

import (
	"cmp"
	"context"

	"github.com/lakepact/lakepact/internal/catalog"
)

// Merge brings one ref into a branch or, if none is named, into the ref.
func (e Env) Merge(ctx context.Context, request catalog.Merge) (*MoveResult, error) {
	l, err := e.openCatalog(ctx, false)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	request.Into = cmp.Or(request.Into, l.Place.Ref)
	outcome, err := l.Catalog.Merge(ctx, request)
	return e.moved(request.Into, request.DryRun, outcome, err)
}
