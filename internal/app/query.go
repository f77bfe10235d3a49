package app

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/app/rowformat"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/parsers/sql"
	"github.com/lakepact/lakepact/runtimecheck"
)

// QueryRequest is one read-only query on the tables at the ref.
type QueryRequest struct {
	SQL string
	// Limit is the most rows to return, or 0 for all.
	Limit int64
	// NoRows asks for the columns alone.
	NoRows bool
	// Namespace is where bare names live, if not in the project's.
	Namespace string
}

// QueryResult holds a query's rows, for a caller that cannot take a stream.
type QueryResult struct {
	Version int          `json:"version"`
	Columns []ColumnType `json:"columns"`
	// Rows is an array of objects.
	Rows      json.RawMessage `json:"rows"`
	Truncated bool            `json:"truncated"`
}

// maxQueryResult bounds what Query holds in memory.
const maxQueryResult = 16 << 20

type boundedBuffer struct{ data bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > maxQueryResult {
		return 0, fmt.Errorf("the result is over %d MiB; select fewer rows or columns", maxQueryResult>>20)
	}
	return b.data.Write(p)
}

// Query returns a query's rows.
func (e Env) Query(ctx context.Context, request QueryRequest) (*QueryResult, error) {
	var rows boundedBuffer
	written, err := e.WriteQuery(ctx, request, rowformat.JSON, &rows)
	if err != nil {
		return nil, err
	}
	return &QueryResult{formatVersion, columnTypes(written.Columns), rows.data.Bytes(), written.Truncated}, nil
}

// WriteQuery streams a query's rows to out. The query can change nothing, and
// reads no file but those of the tables that it names.
func (e Env) WriteQuery(ctx context.Context, request QueryRequest, format rowformat.Format, out io.Writer) (rowformat.Written, error) {
	if request.Limit < 0 {
		return rowformat.Written{}, errors.New("the limit is a number of rows, or 0 for all")
	}
	if request.NoRows {
		request.Limit = rowformat.NoRows
	}
	outline, text, err := outlineQuery(ctx, request.SQL)
	if err != nil {
		return rowformat.Written{}, err
	}
	q := stream.Query{SQL: text[outline.Statement.Start:outline.Statement.End]}
	// A ref that was named must exist, even if the query reads nothing there.
	if len(outline.Tables) > 0 || e.Ref != "" && e.Ref != catalog.Main {
		l, err := e.openLake(ctx, false)
		if err != nil {
			return rowformat.Written{}, err
		}
		defer l.Close()
		l.Place.Namespace = cmp.Or(request.Namespace, l.Place.Namespace)
		q.Namespace = l.Place.Namespace
		if q.Views, err = l.views(ctx, outline); err != nil {
			return rowformat.Written{}, e.explainMissing(ctx, err)
		}
	}
	written, err := rowformat.Write(ctx, out, q, format, request.Limit)
	if failure, ok := errors.AsType[*runtimecheck.Failure](err); ok { // A query has no contract to break.
		return written, refuse("Arrow and Parquet results have the types that a table can store\n\n%s", failure.String())
	}
	return written, err
}

// outlineQuery returns what a query names and the text to run, or why it may not run.
func outlineQuery(ctx context.Context, text string) (sql.Outline, string, error) {
	judge := duck.NewBinder()
	defer judge.Close()
	tree, err := sql.Check(ctx, text, judge)
	if tree == nil {
		return sql.Outline{}, "", cmp.Or(err, errors.New("DuckDB's parser gave no answer"))
	}
	outline := tree.Outline
	switch {
	case len(outline.Faults) > 0:
		err = queryFault(outline.Faults[0])
	case len(outline.Parameters) > 0:
		err = fmt.Errorf("$%s is a parameter, and only models have those; write its value", outline.Parameters[0].Name)
	}
	return outline, tree.Text, err
}

func queryFault(fault sql.Fault) error {
	message := strings.TrimSuffix(fault.Message+"; "+fault.Help, "; ")
	if fault.Rule == diag.Syntax {
		return errors.New(message)
	}
	return refuse("%s", message)
}

func (l *lake) views(ctx context.Context, outline sql.Outline) ([]stream.View, error) {
	var views []stream.View
	seen := map[string]bool{}
	for _, mention := range outline.Tables {
		view := stream.View{Namespace: cmp.Or(mention.Namespace, l.Place.Namespace), Name: mention.Name}
		name := view.Namespace + "." + view.Name
		if seen[ident.Fold(name)] {
			continue
		}
		seen[ident.Fold(name)] = true
		table, err := l.tableInAnyCase(ctx, name)
		if errors.Is(err, catalog.ErrUnknownTable) && outline.Open {
			continue // it may be no table's name at all, and DuckDB will say if it is
		}
		if err != nil {
			return nil, err
		}
		version, err := scan.Load(ctx, l.Warehouse, table)
		if err == nil {
			view.Source, err = scan.Source(ctx, version)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", table.Name, err)
		}
		views = append(views, view)
	}
	return views, nil
}

// tableInAnyCase matches a name as SQL does. An exact match wins.
func (l *lake) tableInAnyCase(ctx context.Context, name string) (*catalog.Table, error) {
	if table, err := l.At.Table(ctx, name); table != nil || err != nil {
		return table, err
	}
	names, err := l.At.Tables(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(names, func(known string) bool { return ident.Same(known, name) }); i >= 0 {
		return l.At.Table(ctx, names[i])
	}
	return nil, &missingTable{name: name, ref: l.At.Ref, nearest: diag.Nearest(name, names)}
}
