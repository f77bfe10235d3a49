package app

import (
	"context"

	"github.com/lakepact/lakepact/internal/catalog"
)

// TablesResult lists the tables at a ref, each with its status.
type TablesResult struct {
	Version int    `json:"version"`
	Ref     string `json:"ref"`
	// Commit is "" while there is no catalog.
	Commit    string                `json:"commit"`
	Protected bool                  `json:"protected"`
	Tables    []catalog.TableStatus `json:"tables"`
}

// Tables lists the tables at the ref.
func (e Env) Tables(ctx context.Context) (*TablesResult, error) {
	result := &TablesResult{Version: formatVersion, Ref: catalog.Main, Tables: []catalog.TableStatus{}}
	l, err := e.openLake(ctx, false)
	if err != nil {
		return result, e.unlessNoCatalog(err)
	}
	defer l.Close()
	result.Ref, result.Commit, result.Protected = l.At.Ref, l.At.Commit.ID, l.At.Protected
	result.Tables, err = l.At.Status(ctx)
	return result, err
}

// StatusResult is a TablesResult of only the tables that need attention.
type StatusResult struct {
	TablesResult
	// Total counts all the tables at the ref.
	Total int `json:"total"`
}

// Status names the stale, broken, unvalidated and draft tables at the ref.
func (e Env) Status(ctx context.Context) (*StatusResult, error) {
	all, err := e.Tables(ctx)
	if err != nil {
		return nil, err
	}
	result := &StatusResult{*all, len(all.Tables)}
	result.Tables = []catalog.TableStatus{}
	for _, t := range all.Tables {
		if t.Stale || t.Unvalidated || t.Draft || len(t.Broken) > 0 {
			result.Tables = append(result.Tables, t)
		}
	}
	return result, nil
}
