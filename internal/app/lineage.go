package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/workspace"
)

// LineageRequest asks where a table or one of its columns comes from, or goes to.
// With no name it asks about every model.
type LineageRequest struct {
	Name, Column string
	Downstream   bool
	// Uses adds the tables that need a column downstream, but hold none of its values.
	Uses bool
}

// LineageResult has the edges between columns, and those between whole tables.
type LineageResult struct {
	Version int          `json:"version"`
	Edges   []graph.Edge `json:"edges"`
	Tables  []TableEdge  `json:"tables"`
	// Untraced lists the columns on the way whose code could not be followed in full.
	Untraced []contract.ColumnRef `json:"untraced"`
	// Uses is nil unless it was asked for.
	Uses []Use `json:"uses,omitzero"`
	// Start lists the columns that were asked about.
	Start  []contract.ColumnRef `json:"-"`
	Titles Titles               `json:"-"`
}

// TableEdge says that To reads From.
type TableEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Lineage follows columns across languages, and across projects through the catalog.
func (e Env) Lineage(ctx context.Context, request LineageRequest) (*LineageResult, error) {
	return askHere(ctx, e, func(w *workspace.Workspace) (*LineageResult, error) { return LineageIn(ctx, w, request) })
}

// tableGraph is the graph of a workspace's models, and of the published tables around them.
type tableGraph struct {
	tables map[string]*graphTable
}

type graphTable struct {
	*pipeline.Table
	project *workspace.Project
	inputs  []string
	// needs are the columns that it was recorded to need when it was published.
	needs []contract.ColumnRef
}

// tableGraphOf gathers every model, all that lies upstream, and all published tables downstream.
func tableGraphOf(ctx context.Context, w *workspace.Workspace, also string) (tableGraph, error) {
	f := tableGraph{map[string]*graphTable{}}
	var queue []*graphTable
	add := func(p *workspace.Project, table *pipeline.Table) {
		if table != nil && f.tables[table.Name] == nil {
			f.tables[table.Name] = &graphTable{Table: table, project: p}
			queue = append(queue, f.tables[table.Name])
		}
	}
	if p, table, err := Owner(w, also); also != "" && err == nil {
		add(p, table)
	}
	for _, p := range w.Projects {
		for c := range p.Snapshot.AllModels() {
			add(p, c.View)
			add(p, c.QuarantineTable())
		}
	}
	for _, p := range w.Projects {
		for _, entry := range p.Snapshot.Project().Files {
			add(p, p.Snapshot.Table(entry.Table.Value, false))
		}
		if p.File == "" && also == "" {
			for _, name := range p.Snapshot.TableNames() {
				add(p, p.Snapshot.Table(name, false))
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		t.inputs = t.reads()
		for _, input := range t.inputs {
			add(t.project, cmp.Or(t.project.Snapshot.Table(input, false), pipeline.UnknownTable(input, true)))
		}
		readers, err := t.project.Lake().Readers(ctx, []string{t.Name})
		if err != nil {
			return f, err
		}
		for _, reader := range readers[t.Name] {
			add(t.project, t.project.Snapshot.Table(reader.Table, false))
			if published := f.tables[reader.Table]; published != nil {
				for _, need := range reader.Needs {
					published.needs = append(published.needs, contract.ColumnRef{Table: t.Name, Column: need.Column.Name})
				}
			}
		}
	}
	return f, nil
}

func (t *graphTable) reads() (tables []string) {
	if t.Model != nil {
		return t.project.Snapshot.Model(t.Name).Reads()
	}
	return t.Inputs
}

func (f tableGraph) columns(table string) (refs []contract.ColumnRef) {
	for _, column := range f.tables[table].Facts.Columns {
		refs = append(refs, contract.ColumnRef{Table: table, Column: column.Name})
	}
	return refs
}

func (f tableGraph) sources(ref contract.ColumnRef) ([]contract.ColumnRef, bool) {
	t := f.tables[ref.Table]
	if t == nil {
		return nil, true
	}
	if ref.Column == "" {
		var tables []contract.ColumnRef
		for _, input := range t.inputs {
			tables = append(tables, contract.ColumnRef{Table: input})
		}
		return tables, true
	}
	sources, complete := t.project.Snapshot.Sources(ref)
	return sources, complete || t.Model == nil
}

// everything lists each table, as a column with no name, and then its columns.
func (f tableGraph) everything() (refs []contract.ColumnRef) {
	for _, table := range slices.Sorted(maps.Keys(f.tables)) {
		refs = append(append(refs, contract.ColumnRef{Table: table}), f.columns(table)...)
	}
	return refs
}

// reversed is the hop from a column to those made from it.
func (f tableGraph) reversed() graph.Hop {
	users := map[contract.ColumnRef][]contract.ColumnRef{}
	for _, ref := range f.everything() {
		sources, _ := f.sources(ref)
		for _, source := range sources {
			users[source] = append(users[source], ref)
		}
	}
	return func(ref contract.ColumnRef) ([]contract.ColumnRef, bool) { return users[ref], true }
}

func (f tableGraph) start(w *workspace.Workspace, request LineageRequest) ([]contract.ColumnRef, error) {
	if request.Uses && !request.Downstream {
		return nil, errors.New("uses lie downstream of a column: add --downstream")
	}
	if request.Name == "" && request.Column != "" {
		return nil, errors.New("a column needs its table: lakepact lineage NAME --column " + request.Column)
	}
	if request.Name == "" {
		return f.everything(), nil
	}
	_, table, err := Owner(w, request.Name)
	if err != nil {
		return nil, cmp.Or(columnAsTable(w, request.Name), err)
	}
	if request.Column == "" {
		return append([]contract.ColumnRef{{Table: table.Name}}, f.columns(table.Name)...), nil
	}
	if _, ok := table.Facts.Column(request.Column); !ok && !table.Facts.Open {
		return nil, fmt.Errorf("%q has no column %q%s", request.Name, request.Column, diag.DidYouMean(request.Column, table.Facts.Names()))
	}
	return []contract.ColumnRef{{Table: table.Name, Column: request.Column}}, nil
}

// columnAsTable is the error for a name that is a table's, a dot and a column's. It is nil for any other.
func columnAsTable(w *workspace.Workspace, name string) error {
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return nil
	}
	if _, _, err := Owner(w, name[:dot]); err != nil {
		return nil
	}
	return unknownName{fmt.Errorf("there is no model or table named %q; for a column, use `lakepact lineage %s --column %s`", name, name[:dot], name[dot+1:])}
}

// LineageIn is Lineage in a workspace that is open.
func LineageIn(ctx context.Context, w *workspace.Workspace, request LineageRequest) (*LineageResult, error) {
	f, err := tableGraphOf(ctx, w, request.Name)
	if err != nil {
		return nil, err
	}
	result := &LineageResult{Version: formatVersion, Edges: []graph.Edge{}, Tables: []TableEdge{}, Untraced: []contract.ColumnRef{}}
	if result.Start, err = f.start(w, request); err != nil {
		return nil, err
	}
	result.Titles = Titles{}
	for name, t := range f.tables {
		result.Titles[name] = t.project.Snapshot.Title(name)
	}
	hop := func(ref contract.ColumnRef) ([]contract.ColumnRef, bool) {
		sources, complete := f.sources(ref)
		if !complete {
			result.Untraced = append(result.Untraced, ref)
		}
		return sources, complete
	}
	if request.Downstream {
		hop = f.reversed()
	}
	linked := map[TableEdge]bool{}
	graph.Walk(result.Start, hop, func(edge graph.Edge) bool {
		if request.Downstream {
			edge.From, edge.To = edge.To, edge.From
		}
		if edge.To.Column != "" {
			result.Edges = append(result.Edges, edge)
		}
		if tables := (TableEdge{edge.From.Table, edge.To.Table}); !linked[tables] {
			linked[tables], result.Tables = true, append(result.Tables, tables)
		}
		return true
	})
	if request.Uses {
		reached := slices.Clone(result.Start)
		for _, edge := range result.Edges {
			reached = append(reached, edge.To)
		}
		result.Uses = f.usesOf(reached)
	}
	return result, nil
}
