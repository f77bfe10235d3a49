package app

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lineagepage"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/workspace"
)

// LineagePage gives the whole graph as a page that opens on the table asked about.
func (e Env) LineagePage(ctx context.Context, request LineageRequest) (lineagepage.Page, error) {
	return askHere(ctx, e, func(w *workspace.Workspace) (lineagepage.Page, error) { return LineagePageIn(ctx, w, request) })
}

// LineagePageIn is LineagePage in a workspace that is open.
func LineagePageIn(ctx context.Context, w *workspace.Workspace, request LineageRequest) (page lineagepage.Page, err error) {
	if len(w.Projects) == 0 {
		return page, NoProject("the open folders")
	}
	f, err := tableGraphOf(ctx, w, request.Name)
	if err != nil {
		return page, err
	}
	start, err := f.start(w, request)
	if err != nil {
		return page, err
	}
	first := w.Projects[0]
	page.Title, page.Ref = cmp.Or(first.Snapshot.Project().Name, filepath.Base(first.Root)), first.Ref
	page.Downstream = request.Downstream
	if request.Name != "" {
		page.Focus = start[0]
	}
	var problems map[string][]lineagepage.Problem
	problems, page.Problems = f.pageProblems(w)
	names := slices.Sorted(maps.Keys(f.tables))
	page.Tables = make([]lineagepage.Table, len(names))
	parallel.Each(ctx, len(names), func(i int) {
		t := f.tables[names[i]]
		page.Tables[i] = f.pageTable(ctx, t, newPlaces(w, t.project, first.Root))
		page.Tables[i].Problems = append(page.Tables[i].Problems, problems[t.Name]...)
	})
	return page, ctx.Err()
}

// pageProblems gives every finding of a check once: by its table, or among the others.
func (f tableGraph) pageProblems(w *workspace.Workspace) (byTable map[string][]lineagepage.Problem, others []lineagepage.Problem) {
	byTable = map[string][]lineagepage.Problem{}
	for _, p := range w.Projects {
		places := newPlaces(w, p, w.Projects[0].Root)
		for _, d := range p.Snapshot.Diagnostics() {
			problem := lineagepage.Problem{
				Severity: d.Severity.String(), Rule: string(d.Rule), Message: d.Message, Help: d.Help, Column: d.Column, Place: places.of(d.Location).String(),
			}
			table := p.Table(d.Model)
			if models := p.Snapshot.Models(d.File); d.Model == "" && len(models) == 1 && models[0].Language == source.SQL {
				table = models[0].Table
			}
			if f.tables[table] == nil {
				others = append(others, problem)
			} else {
				byTable[table] = append(byTable[table], problem)
			}
		}
	}
	return byTable, others
}

func (f tableGraph) pageTable(ctx context.Context, t *graphTable, places places) lineagepage.Table {
	table := lineagepage.Table{Name: t.Name, Kind: t.kind(), Schema: t.Contract.Name, Inputs: t.inputs}
	table.Needs, table.MayNeed = f.needed(t)
	if t.At.File != "" {
		table.Place = places.of(t.At).String()
	}
	switch table.Kind {
	case lineagepage.Expectation:
		table.Doc = t.Model.Doc
		return table
	case lineagepage.Source:
		t.addOrigin(&table, places)
	case lineagepage.SQL, lineagepage.Python:
		if !t.Model.IsDbt() {
			table.Strategy = string(t.Model.Strategy)
		}
	}
	table.Open, table.MinRows, table.Checks = t.Facts.Open, t.Contract.MinRows, t.Contract.Checks
	table.Partial = t.Schema != nil && t.Schema.AllowExtra
	snapshot := t.project.Snapshot.WithContext(ctx)
	d, ok := snapshot.Describe(t.Name)
	if !ok {
		return table
	}
	isMade := table.Kind != lineagepage.Source
	// A contract with no key shows no grain, since inferring one would follow every such model again.
	table.Doc, table.Grain, table.Untraced = d.Doc, pipeline.GrainText(t.Facts.Grain.Keys), isMade && d.Open
	if t.Listing != nil {
		table.Tests = pageTests(snapshot.Model(t.Name))
	}
	for _, column := range d.Columns {
		var traced bool
		column.Lineage, traced = f.sources(contract.ColumnRef{Table: t.Name, Column: column.Name})
		table.Columns = append(table.Columns, lineagepage.Column{Column: column.Column, NullsUnknown: column.NullsUnknown, Untraced: isMade && !traced})
		table.Untraced = table.Untraced || isMade && !traced
	}
	if table.Untraced && d.Lost != nil {
		table.Why = d.Lost.Message
	}
	return table
}

func (t *graphTable) kind() lineagepage.Kind {
	switch {
	case t.Model == nil || t.Model.Language == source.Data:
		return lineagepage.Source
	case t.Model.Expectation:
		return lineagepage.Expectation
	case t.Model.Language == source.SQL:
		return lineagepage.SQL
	}
	return lineagepage.Python
}

// addOrigin says where a source's rows come from, and why they cannot be read, which fails a check too.
func (t *graphTable) addOrigin(table *lineagepage.Table, places places) {
	p := t.project
	addFile := func(path string) {
		if !filepath.IsAbs(path) {
			path = relativeTo(places.dir, filepath.Join(p.Root, path))
		}
		table.Files = append(table.Files, path)
	}
	table.Project = t.Project
	if t.Listing != nil && t.Listing.Seed {
		addFile(t.Model.File)
	}
	for _, entry := range p.Snapshot.Project().Files {
		if p.Table(entry.Table.Value) != t.Name {
			continue
		}
		for _, path := range entry.Paths {
			addFile(path.Value)
		}
		if err := p.Unreadable(t.Name); err != nil {
			table.Problems = append(table.Problems, lineagepage.Problem{Severity: diag.Error.String(), Message: err.Error(), Place: table.Place})
		}
	}
}

func pageTests(c *analyzer.Checked) (tests []lineagepage.Test) {
	for i, test := range c.Listing.Tests {
		shown := lineagepage.Test{Name: test.Name.Text, Detail: test.Condition.Text, Where: test.Where.Text, Proved: c.Proves(i)}
		if test.Kind == pipeline.Accepted {
			shown.Detail = test.Literals.String()
		} else if test.Kind == pipeline.Relationship && test.Target != "" {
			shown.Detail = test.Target + "." + test.Field.Text
		}
		for _, column := range test.Columns {
			shown.Columns = append(shown.Columns, column.Text)
		}
		tests = append(tests, shown)
	}
	return tests
}
