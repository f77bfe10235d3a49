// Package analyzer checks a project's contracts without running any of its code.
//
// Check and Finding are its API. The other names remain for programs that use them already, and gain nothing new.
package analyzer

import (
	"context"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	inner "github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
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
	setup := inner.Setup{Project: parsers.ParseProject(name, files[name]), ProjectText: files[name], Engine: duck.NewBinder(), FindingsOnly: true}
	defer setup.Engine.Close()
	setup.Lake, files = inner.LakeOf(setup.Project.Namespace, tables), maps.Clone(files)
	maps.DeleteFunc(files, func(path, _ string) bool { return !inner.IsSource(path) })
	snapshot, err := inner.New(ctx, setup, files)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	lines := map[string]*diag.Lines{}
	for _, d := range snapshot.Diagnostics() {
		if lines[d.File] == nil {
			text, _ := snapshot.Text(d.File)
			lines[d.File] = diag.NewLines(text)
		}
		line, column := lines[d.File].Position(d.Start, diag.Characters)
		findings = append(findings, Finding{string(d.Rule), d.Severity.String(), d.Message, d.Help, d.Model, d.File, line + 1, column + 1})
	}
	return findings, nil
}
