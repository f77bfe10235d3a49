package app

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/lineagepage"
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
	if request.Name != "" {
		page.Focus = start[0]
	}
	problems := map[string][]lineagepage.Problem{}
	for _, p := range w.Projects {
		places := newPlaces(w, p, first.Root)
		for _, d := range p.Snapshot.Diagnostics() {
			problems[p.Table(d.Model)] = append(problems[p.Table(d.Model)], lineagepage.Problem{
				Severity: d.Severity.String(), Rule: string(d.Rule), Message: d.Message, Column: d.Column, Place: places.of(d.Location).String(),
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.tables)) {
		table := f.pageTable(f.tables[name], newPlaces(w, f.tables[name].project, first.Root))
		table.Problems = problems[name]
		page.Tables = append(page.Tables, table)
	}
	return page, nil
}

func (f tableGraph) pageTable(t *graphTable, places places) lineagepage.Table {
	table := lineagepage.Table{Name: t.Name, Kind: lineagepage.Source, Schema: t.Contract.Name, Inputs: t.inputs, Open: t.Facts.Open}
	if t.At.File != "" {
		table.Place = places.of(t.At).String()
	}
	if m := t.Model; m != nil {
		table.Strategy, table.Doc = string(m.Strategy), m.Doc
		switch {
		case m.Expectation:
			table.Kind, table.Strategy, table.Open = lineagepage.Expectation, "", false
			return table
		case m.Language == source.SQL:
			table.Kind = lineagepage.SQL
		default:
			table.Kind = lineagepage.Python
		}
	}
	if d, ok := t.project.Snapshot.Describe(t.Name); ok {
		table.Doc = d.Doc
		for _, column := range d.Columns {
			column.Lineage, _ = f.sources(contract.ColumnRef{Table: t.Name, Column: column.Name})
			table.Columns = append(table.Columns, lineagepage.Column{Column: column.Column, NullsUnknown: column.NullsUnknown})
		}
	}
	return table
}
