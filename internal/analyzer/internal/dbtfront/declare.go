package dbtfront

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtcontract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// declarer declares the nodes of one file.
type declarer struct {
	FrontEnd
	*parsed
	sources *front.Sources
	file    *front.File
	state   *state
}

// code is what following a node takes. It is the State of its model's Source.
type code struct {
	node  *Node
	model *pipeline.Model
	needs []pipeline.Need
	// skipped means that the code is not followed, and lost says why unless that has been reported.
	skipped bool
	lost    *facts.Cause
	// config has the arguments of its own config(…).
	config map[string]dbt.Argument
	// settings are the columns that its query must give for those to work.
	settings []columnSetting
	// open means that its table may have other columns than are seen, and secret that a tag may give the value of an env_var.
	open, secret bool

	// first is its query. later is that of an incremental model's later runs, or nil if that adds nothing.
	first, later *text
	python       *function
	seed         *dbtcontract.SeedSetting
}

// NodeOf gives the node that a model stands for, or nil if it is none of dbt's.
func NodeOf(m *front.Model) *Node {
	if c, ok := m.Source.State.(*code); ok {
		return c.node
	}
	return nil
}

// IsSource reports whether a model stands for the table of one of dbt's sources.
func IsSource(m *front.Model) bool {
	n := NodeOf(m)
	return n != nil && n.Resource == dbt.Source
}

func (e FrontEnd) declare(ctx context.Context, s *front.Sources, f *front.File) error {
	d := &declarer{FrontEnd: e, parsed: e.files[f.Path], sources: s, file: f, state: &state{resolved: map[dbt.Ref]target{}}}
	f.State, f.CodeKey, f.Declared = d.state, f.Key, &declare.File{}
	f.Dialect, _ = e.dialect()
	if f.Path == e.project.File() {
		f.Problems = e.projectProblems(f)
	}
	if d.properties != nil {
		f.Problems = slices.Clip(d.properties.Problems)
		d.reportUnusedEntries()
	}
	if d.template != nil {
		d.readTemplate()
	}
	nodes := e.index.inFile[f.Path]
	for i := range nodes {
		if nodes[i].Disabled {
			continue
		}
		if err := d.declareNode(ctx, &nodes[i]); err != nil {
			return err
		}
	}
	return nil
}

// projectProblems says once what holds for every model.
func (e FrontEnd) projectProblems(f *front.File) []diag.Diagnostic {
	project := e.project
	at := diag.Span{End: strings.IndexAny(f.Text+"\n", "\r\n")}.In(f.Path)
	if project.Trouble != "" {
		d := diag.New(diag.Unchecked, at, "the project is not checked: %s", project.Trouble)
		d.Severity = diag.Error
		return []diag.Diagnostic{d}
	}
	if _, known := e.dialect(); !known {
		return []diag.Diagnostic{diag.New(diag.Unchecked, at, "the queries are not checked, since the adapter is %q", project.Manifest.Metadata.Adapter).
			WithHelp("refs, sources and the YAML are checked; queries are for duckdb, postgres, spark and databricks")}
	}
	return nil
}

// readTemplate notes the suppressions, and a fault in a text that dbt has not accepted.
func (d *declarer) readTemplate() {
	f := d.file
	if len(d.nodes) > 0 && !slices.ContainsFunc(d.index.inFile[f.Path], func(n Node) bool { return !n.Disabled }) {
		return
	}
	if problem, ok := parsers.Unreadable(f.Path, f.Text); ok {
		f.Declared.Unreadable, f.Declared.Problems = true, []diag.Diagnostic{problem}
		return
	}
	_, f.Declared.Ignores, _ = parsers.Directives(f.Path, f.Text)
	isAccepted := func(n Node) bool { return n.Compiled != nil && dbt.SameText(f.Text, n.Compiled.Raw) }
	if fault := d.template.Fault; fault != nil && !slices.ContainsFunc(d.nodes, isAccepted) {
		f.Declared.Problems = append(f.Declared.Problems, diag.New(diag.Syntax, fault.In(f.Path), "%s", fault.Message))
	}
}

// declareNode adds a node's model. Every kind of node passes through here.
func (d *declarer) declareNode(ctx context.Context, n *Node) (err error) {
	name := strings.TrimPrefix(strings.TrimPrefix(n.Table, d.index.namespace+"."), testNamespace+".")
	c := &code{node: n, model: &pipeline.Model{
		Name: pipeline.Name{Text: name, At: n.At}, File: d.file.Path, Language: source.SQL, Strategy: pipeline.None,
		Expectation: n.Resource == dbt.Test, Listing: d.listingOf(n),
	}}
	switch {
	case n.Absent || n.Resource == dbt.Seed || n.Resource == dbt.Source:
		c.model.Language = source.Data
		d.readInput(c)
	case d.kind == dbtproject.PythonModel:
		d.readPython(c)
	default:
		err = d.readQuery(ctx, c)
	}
	c.open = d.mayGainColumns(n) || n.Resource == dbt.Snapshot && d.hasOtherSnapshotColumns(c)
	d.file.Declared.Models = append(d.file.Declared.Models, c.model)
	if c.first != nil && d.kind != dbtproject.Properties && d.file.Code.Text == "" {
		d.file.Code, d.file.Outline = c.first.Unit, c.first.outline
	}
	m := d.sources.AddModel(d.file, c.model, nil, c.needs)
	// One file may hold several queries, so each model has a copy with its own.
	m.Table, m.Source = n.Table, new(*d.file)
	m.Source.State, m.Source.CodeKey = c, d.keyOf(c)
	if c.first != nil {
		m.Source.Code, m.Source.Outline = c.first.Unit, c.first.outline
	}
	return err
}

// keyOf stands for all that following a node depends on, but its inputs.
func (d *declarer) keyOf(c *code) front.Key {
	parts := []any{d.file.Key, d.file.Dialect, c.needs, c.skipped, c.lost, c.open, c.secret, c.settings, d.project.Changed, d.project.Manifest.Metadata.GeneratedAt, c.node.Materialized}
	if c.seed != nil {
		parts = append(parts, fmt.Sprint(*c.seed), c.model.Listing.Tested())
	}
	for _, t := range []*text{c.first, c.later} {
		if t != nil {
			parts = append(parts, t.Text, t.Pieces, t.Marked, t.this)
		}
	}
	return front.KeyOfValue(parts)
}

// skip leaves a node's code unchecked, for a reason that is shown at a place.
func (c *code) skip(at diag.Location, why string) {
	c.skipped, c.lost, c.first, c.later = true, &facts.Cause{Message: why, At: at}, nil, nil
}

// excuse leaves a node's code unchecked, for a reason that has been given.
func (c *code) excuse(why string) {
	c.skipped, c.lost, c.first, c.later, c.model.Dynamic = true, nil, nil, nil, why
}
