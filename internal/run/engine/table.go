package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// Table is what a step can read.
type Table struct {
	Name string
	// Open returns the table. For an unmaterialized model, the first call runs it, and sets StandIns.
	Open     func() (*icetable.Table, error)
	StandIns StandIns
}

// Tables are the inputs of one step, or the targets of its References.
type Tables []*Table

// Named finds the target of a References.
func (tables Tables) Named(name string) (*Table, error) {
	for _, each := range tables {
		if each.Name == name {
			return each, nil
		}
	}
	return nil, fmt.Errorf("a projection cannot reference %s, the model's own table", name)
}

// Values gives the validator the column that a References names.
func (tables Tables) Values(ctx context.Context, name, column string) (array.RecordReader, error) {
	target, err := tables.Named(name)
	if err != nil {
		return nil, err
	}
	return target.Scan(ctx, []string{column}, scan.Filter{}, "", nil)
}

// View names the table for DuckDB. Durations become intervals only if asked.
func (t *Table) View(ctx context.Context, durations bool) (stream.View, error) {
	table, err := t.Open()
	if err != nil {
		return stream.View{}, err
	}
	source, err := scan.Source(ctx, table)
	source.SQL = t.StandIns.restore(source.SQL, durations)
	namespace, name, _ := strings.Cut(t.Name, ".")
	return stream.View{Namespace: namespace, Name: name, Source: source}, err
}

// Scan reads these columns, or all if nil, of the rows that pass the filter.
func (t *Table) Scan(ctx context.Context, columns []string, filter scan.Filter, tempDir string, pool *stream.Pool) (array.RecordReader, error) {
	table, err := t.Open()
	if err != nil {
		return nil, err
	}
	if len(t.StandIns) == 0 {
		whole, err := scan.Whole(ctx, table)
		if err != nil {
			return nil, err
		}
		return whole.Using(pool).Read(ctx, columns, filter)
	}
	view, err := t.View(ctx, false)
	if err != nil {
		return nil, err
	}
	selected := "*"
	if columns != nil {
		quoted := make([]string, len(columns))
		for i, column := range columns {
			quoted[i] = duck.Quote(column)
		}
		selected = strings.Join(quoted, ", ")
	}
	sql := "SELECT " + selected + " FROM " + duck.QuoteTable(t.Name)
	if filter.SQL != "" {
		sql += " WHERE (" + filter.SQL + "\n)"
	}
	rows, err := stream.Run(ctx, stream.Query{SQL: sql, Params: filter.Params, Namespace: view.Namespace, Views: []stream.View{view}, TempDir: tempDir, Pool: pool})
	if err != nil {
		return nil, err
	}
	return t.StandIns.withDurations(rows), nil
}

// WantedColumns is nil for all. A projected column that the table lacks is left for the validator to report.
func WantedColumns(read graph.Read, have contract.Contract) []string {
	var columns []string
	if read.Projection == nil {
		for _, column := range read.Input.Columns {
			columns = append(columns, column.Text)
		}
		if slices.Contains(columns, "*") {
			return nil
		}
		return columns
	}
	for _, column := range have.Columns {
		if _, wanted := read.Projection.Column(column.Name); wanted || read.Projection.AllowExtra {
			columns = append(columns, column.Name)
		}
	}
	return columns
}
