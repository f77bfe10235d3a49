package app

import (
	"context"
	"errors"

	"github.com/lakepact/lakepact/internal/catalog"
)

// Revert takes back tables or one commit, on the ref.
func (e Env) Revert(ctx context.Context, request catalog.Revert) (*MoveResult, error) {
	byTable := request.To != "" && len(request.Tables) > 0 && request.Commit == ""
	byCommit := request.To == "" && len(request.Tables) == 0 && request.Commit != ""
	if !byTable && !byCommit {
		return nil, errors.New("say what to revert: either `revert TABLE... --to REF` or `revert --commit ID`")
	}
	l, err := e.openCatalog(ctx, false)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	request.Branch = l.Place.Ref
	if request.Tables, err = l.tableNames(request.Tables...); err != nil {
		return nil, err
	}
	outcome, err := l.Catalog.Revert(ctx, request)
	return e.moved(request.Branch, request.DryRun, outcome, err)
}
