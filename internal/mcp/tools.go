package mcp

import (
	"cmp"
	"context"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/runtimecheck/run"
)

const (
	defaultRows, mostRows = 100, 10_000
	defaultTables         = 20
)

type atRef struct {
	Ref string `json:"ref,omitempty" jsonschema:"a branch, tag or commit; by default the current one"`
}

type named struct {
	Name string `json:"name" jsonschema:"a model or table, as name or namespace.name"`
	atRef
}

type checkInput struct {
	Overlays map[string]string `json:"overlays,omitempty" jsonschema:"unsaved file texts by path, checked as if saved; nothing is kept"`
	atRef
}

type lineageInput struct {
	Name       string `json:"name,omitempty" jsonschema:"a model or table; by default all"`
	Column     string `json:"column,omitempty" jsonschema:"follow only this column"`
	Downstream bool   `json:"downstream,omitempty" jsonschema:"what is made from it, instead of where it comes from"`
	Uses       bool   `json:"uses,omitempty" jsonschema:"with downstream, add the models that only filter or join on it"`
	atRef
}

type searchInput struct {
	Query string `json:"query,omitempty" jsonschema:"words to look for; with none, every table is listed"`
	Limit uint16 `json:"limit,omitempty" jsonschema:"the most tables to return; by default 20"`
	atRef
}

type queryInput struct {
	SQL   string `json:"sql" jsonschema:"one read-only query in DuckDB's dialect"`
	Limit int64  `json:"limit,omitempty" jsonschema:"the most rows to return; by default 100, at most 10000"`
	atRef
}

type diffInput struct {
	From string `json:"from,omitempty" jsonschema:"the ref to compare with; by default main"`
	To   string `json:"to" jsonschema:"the ref with the changes"`
}

type setRefInput struct {
	Ref string `json:"ref" jsonschema:"a branch, tag or commit"`
}

type branchInput struct {
	Name string `json:"name" jsonschema:"the new branch's name"`
	From string `json:"from,omitempty" jsonschema:"where it starts; by default the current ref"`
}

type runInput struct {
	Ref        string            `json:"ref" jsonschema:"the branch to publish to, which is neither main nor protected"`
	Path       string            `json:"path,omitempty" jsonschema:"the project's folder, if there are several"`
	Select     []string          `json:"select,omitempty" jsonschema:"models: m, +m with what it reads, m+ with what reads it; by default all"`
	Parameters map[string]string `json:"parameters,omitempty" jsonschema:"values of the project's parameters"`
	DryRun     bool              `json:"dry_run,omitempty" jsonschema:"run and validate, but publish nothing"`
}

func reading(name, description string) *sdk.Tool {
	return &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}}
}

func writing(name, description string) *sdk.Tool {
	return &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false)}}
}

func (s *server) addReads() {
	add(s, reading("check", "Check the project's contracts without running anything. Gives diagnostics with their fixes."),
		func(ctx context.Context, in checkInput) (*app.CheckResult, error) {
			return s.at(in.Ref).Check(ctx, app.CheckRequest{Overlays: in.Overlays})
		})
	add(s, reading("describe", "Give a model's or table's columns, types, constraints, docs and lineage."),
		func(ctx context.Context, in named) (*app.DescribeResult, error) {
			return s.at(in.Ref).Describe(ctx, in.Name)
		})
	add(s, reading("infer", "Give the contract that a model's code or a table's data keeps, also as Python to paste."),
		func(ctx context.Context, in named) (*app.DescribeResult, error) {
			return s.at(in.Ref).Infer(ctx, app.InferRequest{Name: in.Name})
		})
	add(s, reading("lineage", "Follow a table's or a column's values upstream or downstream."),
		func(ctx context.Context, in lineageInput) (*app.LineageResult, error) {
			return s.at(in.Ref).Lineage(ctx, app.LineageRequest{Name: in.Name, Column: in.Column, Downstream: in.Downstream, Uses: in.Uses})
		})
	add(s, reading("search", "Find models and tables by the words in their names and docs, and in their columns'."),
		func(ctx context.Context, in searchInput) (*app.SearchResult, error) {
			return s.at(in.Ref).Search(ctx, in.Query, cmp.Or(int(in.Limit), defaultTables))
		})
	add(s, reading("query", "Run a read-only query on the published tables. It cannot read files."),
		func(ctx context.Context, in queryInput) (*app.QueryResult, error) {
			if in.Limit < 0 || in.Limit > mostRows {
				return nil, fmt.Errorf("the limit is from 1 to %d rows", mostRows)
			}
			return s.at(in.Ref).Query(ctx, app.QueryRequest{SQL: in.SQL, Limit: cmp.Or(in.Limit, defaultRows)})
		})
	add(s, reading("diff", "Compare two refs: tables, row counts, and contract changes classed as compatible or breaking."),
		func(ctx context.Context, in diffInput) (*app.DiffResult, error) {
			return s.at("").Diff(ctx, app.DiffRequest{From: cmp.Or(in.From, catalog.Main), To: in.To})
		})
	add(s, reading("set_ref", "Choose the ref that later reads default to, and list its tables. The user's checkout stays as it is."),
		func(ctx context.Context, in setRefInput) (*app.TablesResult, error) {
			tables, err := s.at(in.Ref).Tables(ctx)
			if err == nil {
				s.mu.Lock()
				defer s.mu.Unlock()
				s.env.Ref = cmp.Or(in.Ref, s.env.Ref)
			}
			return tables, err
		})
}

func (s *server) addWrites() {
	add(s, writing("create_branch", "Create a branch of the lake to work on. It copies no data."),
		func(ctx context.Context, in branchInput) (*app.RefResult, error) {
			return s.at("").CreateRef(ctx, catalog.Branch, in.Name, in.From)
		})
	add(s, writing("run", "Check the saved project, run its code, and publish all its tables to a branch, or none."),
		func(ctx context.Context, in runInput) (*app.RunResult, error) {
			env := s.at("")
			env.Ref = in.Ref
			if err := env.OwnBranch(ctx); err != nil {
				return nil, err
			}
			return env.Run(ctx, app.RunRequest{Path: in.Path, Options: run.Options{Select: in.Select, Parameters: in.Parameters, DryRun: in.DryRun}})
		})
}
