package mcp

import (
	"cmp"
	"context"

	"github.com/lakepact/lakepact/internal/app"
)

const defaultTables = 20

type named struct {
	Name string `json:"name" jsonschema:"a model or table, as name or namespace.name"`
	atRef
}

type checkInput struct {
	Overlays      map[string]string `json:"overlays,omitempty" jsonschema:"unsaved file texts by path, checked as if saved; nothing is kept"`
	Base          string            `json:"base,omitempty" jsonschema:"a git revision, such as origin/main; also gives the contracts that differ from it, and the readers affected"`
	AllowBreaking bool              `json:"allow_breaking,omitempty" jsonschema:"accept breaking changes, and give them as notes"`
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

type targetInput struct {
	Name   string `json:"name,omitempty" jsonschema:"a model or table"`
	Column string `json:"column,omitempty" jsonschema:"one of its columns, instead of the table itself"`
	File   string `json:"file,omitempty" jsonschema:"instead of name, a file that names it; this also finds a schema, a parameter or a CTE"`
	Line   int    `json:"line,omitempty" jsonschema:"the line in that file, from 1"`
	Col    int    `json:"col,omitempty" jsonschema:"a character of the name in that line, from 1"`
	atRef
}

func (in targetInput) target() app.Target {
	return app.Target{Name: in.Name, Column: in.Column, File: in.File, At: app.Position{Line: in.Line, Column: in.Col}}
}

type renameInput struct {
	To string `json:"to" jsonschema:"the new name"`
	targetInput
}

func readingProjects(name, description string) tool {
	return tool{name: name, description: description, hints: reads, defaultRef: app.Env.ProjectsRef}
}

// addProjectTools adds those that read the projects' source, and run none of it.
func (s *server) addProjectTools() {
	add(s, readingProjects("check", "Check the project's contracts without running anything. Gives diagnostics with their fixes."),
		func(ctx context.Context, env app.Env, in checkInput) (*app.CheckResult, error) {
			return env.Check(ctx, app.CheckRequest{Overlays: in.Overlays, Base: in.Base, AllowBreaking: in.AllowBreaking})
		})
	add(s, readingProjects("describe", "Give a model's or table's source file, columns, types, constraints, docs and lineage."),
		func(ctx context.Context, env app.Env, in named) (*app.DescribeResult, error) {
			return env.Describe(ctx, in.Name)
		})
	add(s, readingProjects("infer", "Give the contract that a model's code or a table's data keeps, also as Python to paste."),
		func(ctx context.Context, env app.Env, in named) (*app.DescribeResult, error) {
			return env.Infer(ctx, app.InferRequest{Name: in.Name})
		})
	add(s, readingProjects("lineage", "Follow a table's or a column's values upstream or downstream."),
		func(ctx context.Context, env app.Env, in lineageInput) (*app.LineageResult, error) {
			return env.Lineage(ctx, app.LineageRequest{Name: in.Name, Column: in.Column, Downstream: in.Downstream, Uses: in.Uses})
		})
	add(s, readingProjects("search", "Find models and tables by the words in their names and docs, and in their columns'."),
		func(ctx context.Context, env app.Env, in searchInput) (*app.SearchResult, error) {
			return env.Search(ctx, in.Query, cmp.Or(int(in.Limit), defaultTables))
		})
	add(s, readingProjects("references", "Find the lines that name a table or a column, the columns made from it, and the models that use it to filter, join or group."),
		func(ctx context.Context, env app.Env, in targetInput) (*app.ReferencesResult, error) {
			return env.References(ctx, in.target())
		})
	add(s, readingProjects("rename", "Give the patch that renames a model or a column in all SQL and Python. It writes nothing: run `git apply` on it in its directory."),
		func(ctx context.Context, env app.Env, in renameInput) (*app.RenameResult, error) {
			return env.Rename(ctx, in.target(), in.To)
		})
}
