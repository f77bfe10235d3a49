package run

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

const previewRows = 20

// runQuery streams a SQL model from a DuckDB that can read only the model's inputs.
func (s *session) runQuery(ctx context.Context, t *task, in *inputs) (*product, error) {
	query := stream.Query{SQL: t.step.SQL, Params: s.parameters.of(t.step), Namespace: s.Plan.Project.Namespace, TempDir: s.scratch.folder}
	for _, input := range in.read {
		view, err := input.view(ctx, true)
		if err != nil {
			return nil, err
		}
		query.Views = append(query.Views, view)
	}
	rows, err := stream.Run(ctx, query)
	var carried standIns
	if err == nil && !t.step.Materialized() && !t.step.Expectation {
		if query.SQL, carried = asText(query.SQL, rows.Columns(), t.step.Contract); len(carried) > 0 {
			rows.Release()
			rows, err = stream.Run(ctx, query)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.step.File, err)
	}
	return &product{
		rows: rows, columns: contract.Respell(rows.Columns(), t.step.Contract.Columns), standIns: carried,
		close: func(err error) error {
			rows.Release()
			return err
		},
	}, nil
}

// view names the relation for DuckDB. Durations become intervals only if asked.
func (r *relation) view(ctx context.Context, durations bool) (stream.View, error) {
	table, err := r.open()
	if err != nil {
		return stream.View{}, err
	}
	source, err := scan.Source(ctx, table)
	source.SQL = r.standIns.restore(source.SQL, durations)
	namespace, name, _ := strings.Cut(r.name, ".")
	return stream.View{Namespace: namespace, Name: name, Source: source}, err
}

// scan reads these columns, or all if nil, of the rows that pass the filter.
func (r *relation) scan(ctx context.Context, columns []string, filter scan.Filter, tempDir string) (array.RecordReader, error) {
	table, err := r.open()
	if err != nil {
		return nil, err
	}
	if len(r.standIns) == 0 {
		return scan.Read(ctx, table, columns, filter)
	}
	view, err := r.view(ctx, false)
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
	sql := "SELECT " + selected + " FROM " + duck.QuoteTable(r.name)
	if filter.SQL != "" {
		sql += " WHERE (" + filter.SQL + "\n)"
	}
	rows, err := stream.Run(ctx, stream.Query{SQL: sql, Params: filter.Params, Namespace: view.Namespace, Views: []stream.View{view}, TempDir: tempDir})
	if err != nil {
		return nil, err
	}
	return r.standIns.withDurations(rows), nil
}

func (s *session) preview(ctx context.Context) error {
	if s.previewed == nil {
		return nil
	}
	view, err := s.previewed.output.view(ctx, true)
	if err != nil {
		return err
	}
	sql := fmt.Sprintf("FROM %s LIMIT %d", duck.QuoteTable(s.previewed.table), previewRows)
	return s.ShowPreview(stream.Query{SQL: sql, Views: []stream.View{view}, TempDir: s.scratch.folder})
}
