package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// shared is a project's lake with the materialized outputs of the projects that are checked with it.
type shared struct {
	*sources
	// exports maps lower-case names.
	exports map[string]export

	mu sync.Mutex
	// given has each name that the project asked for, with the table made for it, if any.
	given map[string]*pipeline.Table
}

// export is another project's output.
type export struct {
	view *pipeline.Table
	// name is what the reading project calls it.
	name string
	// folder leads from the reading project to the other one.
	folder string
	// sameCatalog means that it will replace the catalog's table of its name.
	sameCatalog bool
}

func exportOf(reader, maker *Project, view *pipeline.Table) export {
	folder, _ := filepath.Rel(reader.Root, maker.Root) // both are absolute
	return export{view, view.Name, filepath.ToSlash(folder), reader.Catalog == maker.Catalog}
}

func (s *shared) Tables(ctx context.Context, ref string, names []string) ([]*pipeline.Table, error) {
	tables, err := s.sources.Tables(ctx, ref, names)
	if err != nil || ref != "" {
		return tables, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, name := range names {
		name = ident.Fold(name)
		e, exported := s.exports[name]
		if _, asked := s.given[name]; !asked {
			s.given[name] = nil
			if exported && (e.sameCatalog || tables[i] == nil) {
				table := *e.view
				table.Name, table.Schema, table.Listing, table.Model, table.At.File = e.name, nil, nil, nil, e.folder+"/"+table.At.File
				s.given[name] = &table
			}
		}
		if s.given[name] != nil {
			tables[i] = s.given[name]
		}
	}
	return tables, nil
}

func (s *shared) Names(ctx context.Context) ([]string, error) {
	names, err := s.sources.Names(ctx)
	for _, e := range s.exports {
		names = append(names, e.name)
	}
	return names, err
}

func isExported(c *analyzer.Checked) bool { return c.Materialized() || c.IsDbt() && !c.Expectation }

// nameIn gives what its maker calls a table. A dbt project has no namespace of its own, so it takes its reader's.
func nameIn(maker, reader *Project, name string) string {
	if maker.IsDbt() {
		return strings.TrimPrefix(name, ident.Fold(reader.Namespace)+".")
	}
	return name
}

// outOfDate reports whether a table that the project asked for is now another.
func (w *Workspace) outOfDate(p *Project) bool {
	p.lake.mu.Lock()
	names := slices.Collect(maps.Keys(p.lake.given))
	p.lake.mu.Unlock()
	return slices.ContainsFunc(names, func(name string) bool {
		for _, other := range w.Projects {
			if c := other.Snapshot.Model(nameIn(other, p, name)); other != p && !other.Loose() && c != nil && isExported(c) {
				return c.View != p.lake.exports[name].view
			}
			if c := other.Snapshot.Quarantiner(name); other != p && !other.Loose() && c != nil {
				return c.QuarantineTable() != p.lake.exports[name].view
			}
		}
		return p.lake.exports[name].view != nil
	})
}

func (w *Workspace) exportsTo(p *Project) map[string]export {
	exports := map[string]export{}
	for _, other := range slices.Backward(w.Projects) {
		if other == p || other.Loose() {
			continue
		}
		for c := range other.Snapshot.AllModels() {
			if !isExported(c) || other.Snapshot.Model(c.Table) != c {
				continue
			}
			e := exportOf(p, other, c.View)
			if other.IsDbt() {
				e.name = p.Table(other.Snapshot.Short(c.Table))
			}
			exports[ident.Fold(e.name)] = e
			if table := c.QuarantineTable(); table != nil {
				exports[ident.Fold(table.Name)] = exportOf(p, other, table)
			}
		}
	}
	return exports
}

func newShared(sources *sources, exports map[string]export) *shared {
	return &shared{sources: sources, exports: exports, given: map[string]*pipeline.Table{}}
}

// shareOutputs checks each project again until it has seen the others' present outputs.
// Projects that read each other in a cycle never stop changing, so the rounds are counted.
func (w *Workspace) shareOutputs(ctx context.Context) (*Workspace, error) {
	for round, changed := 0, len(w.Projects) > 1; changed && round <= len(w.Projects); round++ {
		changed = false
		for i, p := range w.Projects {
			if p.Loose() || p.IsDbt() || !w.outOfDate(p) {
				continue
			}
			next, err := p.withLake(ctx, newShared(p.sources, w.exportsTo(p)))
			if err != nil {
				return nil, err
			}
			w.Projects[i], changed = next, true
		}
	}
	return w, nil
}
