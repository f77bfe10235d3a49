package app

import (
	"context"

	"github.com/lakepact/lakepact/internal/catalog"
)

// HistoryRequest narrows a ref's history.
type HistoryRequest struct {
	// Table keeps only the commits that changed it, and Limit only so many. Either may be unset.
	Table string
	Limit int
}

// HistoryResult is a ref's commits, newest first.
type HistoryResult struct {
	Version int                `json:"version"`
	Ref     string             `json:"ref"`
	Commits []catalog.LogEntry `json:"commits"`
}

// History lists the commits behind the ref.
func (e Env) History(ctx context.Context, request HistoryRequest) (*HistoryResult, error) {
	result := &HistoryResult{Version: formatVersion, Ref: catalog.Main, Commits: []catalog.LogEntry{}}
	l, err := e.openLake(ctx, false)
	if err != nil {
		return result, e.unlessNoCatalog(err)
	}
	defer l.Close()
	if request.Table != "" {
		if request.Table, err = catalog.TableName(l.Place.Namespace, request.Table); err != nil {
			return nil, err
		}
	}
	result.Ref = l.At.Ref
	result.Commits, err = l.At.Log(ctx, request.Table, request.Limit)
	return result, err
}
