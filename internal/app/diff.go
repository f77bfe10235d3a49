package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/rowdiff"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// The usual and the largest number of samples in a comparison of rows.
const DiffSamples, mostDiffSamples = 5, 1000

// RefAt is a ref and the commit that it named.
type RefAt struct {
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
}

// DiffRequest asks how To differs from From. An empty To is the ref.
type DiffRequest struct {
	From, To string
	// Tables, if set, are the only ones to report.
	Tables []string
	// Rows, if set, has the rows compared too.
	Rows *rowdiff.Options
}

// DiffResult is how the tables differ between two refs.
type DiffResult struct {
	Version  int         `json:"version"`
	From     RefAt       `json:"from"`
	To       RefAt       `json:"to"`
	Breaking bool        `json:"breaking"`
	Tables   []TableDiff `json:"tables"`
}

// TableDiff is how one table differs.
type TableDiff struct {
	catalog.TableDiff
	Rows *rowdiff.Result `json:"rows,omitempty"`
}

// Diff compares two refs.
func (e Env) Diff(ctx context.Context, request DiffRequest) (*DiffResult, error) {
	if request.Rows != nil && (request.Rows.Samples < 0 || request.Rows.Samples > mostDiffSamples) {
		return nil, fmt.Errorf("the number of samples is from 0 to %d", mostDiffSamples)
	}
	e.Ref = cmp.Or(request.To, e.Ref)
	l, err := e.openLake(ctx, false)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	old, err := l.Catalog.At(ctx, request.From)
	if err != nil {
		return nil, err
	}
	wanted, err := l.tablesInEither(ctx, old, request.Tables)
	if err != nil {
		return nil, err
	}
	tables, err := old.Diff(ctx, l.At)
	if err != nil {
		return nil, err
	}
	result := &DiffResult{Version: formatVersion, From: RefAt{old.Ref, old.Commit.ID}, To: RefAt{l.At.Ref, l.At.Commit.ID}, Tables: []TableDiff{}}
	for _, table := range tables {
		if len(wanted) > 0 && !slices.Contains(wanted, table.Name) {
			continue
		}
		diff := TableDiff{TableDiff: table}
		if request.Rows != nil {
			if diff.Rows, err = l.diffRows(ctx, old, table.Name, *request.Rows); err != nil {
				return nil, fmt.Errorf("%s: %w", table.Name, err)
			}
		}
		result.Tables, result.Breaking = append(result.Tables, diff), result.Breaking || table.Breaking
	}
	return result, nil
}

// tablesInEither gives tables their full names. It refuses one that neither side has, which would seem unchanged.
func (l *lake) tablesInEither(ctx context.Context, old *catalog.Snapshot, names []string) ([]string, error) {
	full, err := l.tableNames(names...)
	if err != nil || len(full) == 0 {
		return nil, err
	}
	var known []string
	for _, at := range []*catalog.Snapshot{old, l.At} {
		tables, err := at.Tables(ctx)
		if err != nil {
			return nil, err
		}
		known = append(known, tables...)
	}
	for _, name := range full {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%w %s: neither %s nor %s has it%s", catalog.ErrUnknownTable, name, old.Ref, l.At.Ref, diag.DidYouMean(name, known))
		}
	}
	return full, nil
}

func (l *lake) diffRows(ctx context.Context, old *catalog.Snapshot, name string, options rowdiff.Options) (*rowdiff.Result, error) {
	var versions [2]*icetable.Table
	for i, at := range []*catalog.Snapshot{old, l.At} {
		table, err := at.Table(ctx, name)
		if err != nil {
			return nil, err
		}
		if versions[i], err = scan.Load(ctx, l.Warehouse, table); err != nil {
			return nil, err
		}
	}
	return rowdiff.Compare(ctx, versions[0], versions[1], options)
}
