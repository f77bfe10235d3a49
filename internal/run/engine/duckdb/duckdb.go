// Package duckdb runs SQL steps in a DuckDB that can read only the step's inputs.
package duckdb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Engine has no state, since each query has a database to itself.
type Engine struct{}

// Runs takes every query.
func (Engine) Runs(step *graph.Step) bool { return step.Language == source.SQL }

// Prepare has nothing to do.
func (Engine) Prepare(context.Context, string, *graph.Step) (engine.Setup, error) {
	return engine.Setup{}, nil
}

// Produce streams the query's rows.
func (Engine) Produce(ctx context.Context, job *engine.Job) (*engine.Output, error) {
	step := job.Step
	query := stream.Query{SQL: step.SQL, Params: job.Parameters.Bound(), Namespace: job.Namespace, TempDir: job.TempDir, Pool: job.Databases}
	for _, input := range job.Inputs {
		view, err := input.View(ctx, true)
		if err != nil {
			return nil, err
		}
		query.Views = append(query.Views, view)
	}
	rows, err := stream.Run(ctx, query)
	var standIns engine.StandIns
	if err == nil && !step.Materialized() && !step.Expectation {
		query.SQL, standIns = asText(query.SQL, rows.Columns(), step.Contract)
		if len(standIns) > 0 {
			rows.Release()
			rows, err = stream.Run(ctx, query)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", step.File, err)
	}
	return &engine.Output{
		Rows: rows, Columns: contract.Respell(rows.Columns(), step.Contract.Columns), StandIns: standIns,
		Close: func(err error) error {
			rows.Release()
			return err
		},
	}, nil
}

// Expect holds if the query returns no rows.
func (e Engine) Expect(ctx context.Context, job *engine.Job) error {
	output, err := e.Produce(ctx, job)
	if err != nil {
		return err
	}
	return output.Close(job.ExpectNoRows(job.Counted(output.Rows)))
}

// asText wraps a query so that it returns its unstorable columns as text.
func asText(query string, produced []contract.Column, declared contract.Contract) (string, engine.StandIns) {
	standIns := engine.StandIns{}
	var casts []string
	for _, column := range produced {
		_, storable := column.Type.Stored()
		name, named := duck.TypeName(column.Type)
		isDeclared := slices.ContainsFunc(declared.Columns, func(c contract.Column) bool { return sql.SameName(c.Name, column.Name) })
		// Text does not tell which member of a union it was.
		if !storable && named && !isDeclared && !strings.Contains(name, "UNION(") {
			standIns[column.Name] = engine.StandIn{SQLType: name}
			casts = append(casts, fmt.Sprintf("%s::VARCHAR AS %[1]s", duck.Quote(column.Name)))
		}
	}
	if len(standIns) == 0 {
		return query, nil
	}
	statement := sql.Parse(query, sql.DuckDB).Outline.Statement
	query = query[statement.Start:statement.End]
	return fmt.Sprintf("SELECT * REPLACE (%s) FROM (%s\n)", strings.Join(casts, ", "), query), standIns
}
