package ingest_test

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/writemode"
)

// These tests go the whole way, from a query's rows to a table's files and back.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lake is a warehouse in a folder whose name DuckDB would take for a glob and a partition.
type lake struct {
	t   *testing.T
	ctx context.Context
	dir string
	*icetable.Warehouse
}

func newLake(t *testing.T) *lake {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "n=7", "it's [a] *lake")
	return &lake{t, t.Context(), dir, must(icetable.Open("file://" + dir))}
}

type option func(*ingest.Request)

func replacing(base *icetable.Table) option { return func(r *ingest.Request) { r.Base = base } }

func appending(base *icetable.Table) option {
	return func(r *ingest.Request) { r.Base, r.Mode = base, writemode.Append }
}

func overwriting(base *icetable.Table, filter string) option {
	return func(r *ingest.Request) { r.Base, r.Mode, r.Filter.SQL = base, writemode.Overwrite, filter }
}

func by(terms ...string) option { return func(r *ingest.Request) { r.PartitionedBy = terms } }

func declaring(columns ...contract.Column) option {
	return func(r *ingest.Request) { r.Contract, r.Declared = contract.Contract{Columns: columns}, true }
}

func (l *lake) try(sql string, options ...option) (*icetable.Table, error) {
	request := ingest.Request{Change: icetable.Change{Name: "public.t", Contract: contract.Contract{AllowExtra: true}}}
	for _, set := range options {
		set(&request)
	}
	rows, err := stream.Run(l.ctx, stream.Query{SQL: sql})
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	request.Check.Produced = rows.Columns()
	result, err := ingest.Write(l.ctx, l.Warehouse, request, rows)
	if err != nil {
		return nil, err
	}
	return l.Load(l.ctx, result.Table.Location())
}

// write stores a query's rows.
func (l *lake) write(sql string, options ...option) *icetable.Table {
	l.t.Helper()
	table, err := l.try(sql, options...)
	if err != nil {
		l.t.Fatalf("writing %.80s: %v", sql, err)
	}
	return table
}

// refuses expects a write to fail and leave no file.
func (l *lake) refuses(message, sql string, options ...option) {
	l.t.Helper()
	before := l.files()
	if _, err := l.try(sql, options...); err == nil || !strings.Contains(err.Error(), message) {
		l.t.Errorf("writing %s: got %v, want an error with %q", sql, err, message)
	}
	if after := l.files(); !slices.Equal(before, after) {
		l.t.Errorf("writing %s failed, and changed the files from %q to %q", sql, before, after)
	}
}

func (l *lake) files() (paths []string) {
	_ = filepath.WalkDir(l.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// query runs SQL with the table as t. Cells are joined by commas and rows by spaces.
func (l *lake) query(table *icetable.Table, sql string) string {
	l.t.Helper()
	source, err := scan.Source(l.ctx, table)
	if err != nil {
		l.t.Fatal(err)
	}
	text, err := run(l.ctx, stream.Query{SQL: sql, Views: []stream.View{{Name: "t", Source: source}}})
	if err != nil {
		l.t.Fatalf("%.80s: %v", sql, err)
	}
	return text
}

func (l *lake) expect(table *icetable.Table, sql, want string) {
	l.t.Helper()
	if got := l.query(table, sql); got != want {
		l.t.Errorf("%.200s\n got %s\nwant %s", sql, got, want)
	}
}

func run(ctx context.Context, q stream.Query) (string, error) {
	q.Reshape = func(columns []contract.Column) []string {
		cells := make([]string, len(columns))
		for i := range cells {
			cells[i] = fmt.Sprintf("coalesce(#%d::VARCHAR, 'NULL')", i+1)
		}
		return []string{"concat_ws(',', " + strings.Join(cells, ", ") + ")"}
	}
	rows, err := stream.Run(ctx, q)
	if err != nil {
		return "", err
	}
	defer rows.Release()
	var lines []string
	for rows.Next() {
		column := rows.RecordBatch().Column(0).(*array.String)
		for i := range column.Len() {
			lines = append(lines, strings.Clone(column.Value(i)))
		}
	}
	return strings.Join(lines, " "), rows.Err()
}

func column(name string, kind contract.Kind, constraints ...contract.Constraint) contract.Column {
	return contract.Column{Name: name, Type: contract.Of(kind), Constraints: constraints}
}

func optional(c contract.Column) contract.Column {
	c.Nullable = true
	return c
}
