// Package analyzer checks a project's contracts without running any of its code.
//
// Check and Finding are its API for other programs, and stay compatible. Snapshot
// and what goes with it serve Lakepact's own front ends: they take internal types,
// so no other module can make one.
package analyzer

import (
	"context"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// Finding is one diagnostic. Lines and columns start at 1, and columns count characters.
type Finding struct {
	// Severity is "error", "warning" or "info".
	Rule, Severity string
	Message, Help  string
	Model          string
	File           string
	Line, Column   int
}

// Check checks a project that is held in memory. Files maps slash-separated paths
// to texts: Python and SQL models, and perhaps a lakepact.yml. Tables gives the
// contract of each source table and files: entry, as "name" or "namespace.name".
// Nothing is read from a disk or written to one.
func Check(ctx context.Context, files map[string]string, tables map[string]contract.Contract) ([]Finding, error) {
	name := parsers.ProjectFiles[max(0, slices.IndexFunc(parsers.ProjectFiles, func(name string) bool { return files[name] != "" }))]
	setup := Setup{Project: parsers.ParseProject(name, files[name]), ProjectText: files[name], Engine: duck.NewBinder(), FindingsOnly: true}
	defer setup.Engine.Close()
	lake := givenLake{}
	for table, c := range tables {
		table = pipeline.Qualify(setup.Project.Namespace, table)
		lake[ident.Fold(table)] = pipeline.SourceTable(table, pipeline.FromImport, c, nil, -1)
	}
	setup.Lake, files = &lake, maps.Clone(files)
	maps.DeleteFunc(files, func(path, _ string) bool { return !IsSource(path) })
	snapshot, err := New(ctx, setup, files)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	places := snapshot.newPlanner()
	for _, d := range snapshot.Diagnostics() {
		line, column := places.position(d.Location)
		findings = append(findings, Finding{string(d.Rule), d.Severity.String(), d.Message, d.Help, d.Model, d.File, line, column})
	}
	return findings, nil
}

// givenLake is a lake of tables by lower-case name, with no readers.
type givenLake map[string]*pipeline.Table

func (l *givenLake) Known() bool { return true }

func (l *givenLake) Tables(_ context.Context, _ string, names []string) ([]*pipeline.Table, error) {
	tables := make([]*pipeline.Table, len(names))
	for i, name := range names {
		tables[i] = (*l)[ident.Fold(name)]
	}
	return tables, nil
}

func (l *givenLake) Names(context.Context) (names []string, _ error) {
	for _, table := range *l {
		names = append(names, table.Name)
	}
	return names, nil
}

func (l *givenLake) Readers(context.Context, []string) (map[string][]Reader, error) { return nil, nil }

func (l *givenLake) File(_ context.Context, table string, _ parsers.DataFile, _ []contract.Column) (*pipeline.Table, []diag.Diagnostic) {
	if given := (*l)[ident.Fold(table)]; given != nil {
		return given, nil
	}
	return pipeline.UnknownTable(table, false), nil
}
