package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/restclient"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// stored is what the checker needs of a table that holds rows. The lock file keeps these.
type stored struct {
	Name string `json:"name"`
	// Inputs lists the tables that it was computed from.
	Inputs   []string          `json:"inputs,omitempty"`
	Contract contract.Contract `json:"contract"`
	// Nulls counts each column's nulls, where that is known.
	Nulls    map[string]int64 `json:"nulls,omitempty"`
	Rows     int64            `json:"-"`
	Metadata string           `json:"-"`
	Project  string           `json:"-"`
	// Unknown means that the table may exist, but could not be looked at.
	Unknown bool `json:"-"`
}

func (s *stored) table(origin pipeline.Origin) *pipeline.Table {
	switch {
	case s == nil:
		return nil
	case s.Unknown:
		return pipeline.UnknownTable(s.Name, false)
	case len(s.Inputs) > 0:
		origin = pipeline.FromRun
	}
	table := pipeline.SourceTable(s.Name, origin, s.Contract, s.Nulls, s.Rows)
	table.Metadata, table.Inputs, table.Project = s.Metadata, s.Inputs, s.Project
	return table
}

// backend is where a project's source tables are looked up: a catalog at one commit, or a lock file.
type backend interface {
	// tables finds names in any case, with nil for each that is not there. An empty ref is the backend's own.
	tables(ctx context.Context, ref string, names []string) ([]*stored, error)
	names(ctx context.Context) ([]string, error)
	readers(ctx context.Context, table string) ([]analyzer.Reader, error)
}

// emptyLake stands for the catalog that a project's first run will make.
type emptyLake struct{ *lockFile }

// catalogBackend is Lakepact's own catalog.
type catalogBackend struct {
	catalog *catalog.Catalog
	head    *catalog.Snapshot
	// folded maps each snapshot's lower-case names to the real ones, once a name is not found as written.
	folded sync.Map
}

func (c *catalogBackend) tables(ctx context.Context, ref string, names []string) (found []*stored, err error) {
	at, found := c.head, make([]*stored, len(names))
	if ref != "" {
		at, err = c.catalog.At(ctx, ref)
		if errors.Is(err, catalog.ErrUnknownRef) || errors.Is(err, catalog.ErrBadName) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
	}
	for i, name := range names {
		table, err := c.find(ctx, at, name)
		if err != nil {
			return nil, err
		}
		if table != nil {
			found[i] = &stored{Name: table.Name, Contract: table.Contract, Nulls: table.Nulls, Rows: table.Rows, Metadata: table.Metadata, Project: table.Project}
			for _, read := range table.Reads {
				found[i].Inputs = append(found[i].Inputs, read.Table)
			}
		}
	}
	return found, nil
}

func (c *catalogBackend) find(ctx context.Context, at *catalog.Snapshot, name string) (*catalog.Table, error) {
	if table, err := at.Table(ctx, name); table != nil || err != nil {
		return table, err
	}
	index, ok := c.folded.Load(at.Commit.ID)
	if !ok {
		all, err := at.Tables(ctx)
		if err != nil {
			return nil, err
		}
		byLower := make(map[string]string, len(all))
		for _, real := range all {
			byLower[ident.Fold(real)] = real
		}
		index, _ = c.folded.LoadOrStore(at.Commit.ID, byLower)
	}
	if spelled, ok := index.(map[string]string)[ident.Fold(name)]; ok {
		return at.Table(ctx, spelled)
	}
	return nil, nil
}

func (c *catalogBackend) names(ctx context.Context) ([]string, error) { return c.head.Tables(ctx) }

func (c *catalogBackend) readers(ctx context.Context, table string) (readers []analyzer.Reader, err error) {
	found, err := c.head.Readers(ctx, table)
	for _, reader := range found {
		readers = append(readers, analyzer.Reader{Table: reader.Table, Project: reader.Project, Needs: reader.Needs})
	}
	slices.SortFunc(readers, func(a, b analyzer.Reader) int { return strings.Compare(a.Table, b.Table) })
	return readers, err
}

// catalogs keeps each catalog open for as long as its workspace.
type catalogs struct {
	mu      sync.Mutex
	open    map[string]*catalog.Catalog
	foreign map[string]*restclient.Catalog
	// replaced has the last catalog that each location lost, which earlier workspaces may still be reading.
	replaced map[string]*catalog.Catalog
}

// dropReplaced forgets the catalogs that are no longer at their locations, so that get opens what is.
func (c *catalogs) dropReplaced(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for location, opened := range c.open {
		if replaced, _ := opened.Replaced(ctx); !replaced { // The next read reports an outage.
			continue
		}
		if older := c.replaced[location]; older != nil {
			_ = older.Close()
		}
		c.replaced[location] = opened
		delete(c.open, location)
	}
}

// isCurrent reports whether a backend reads a catalog that has not been dropped, or none.
func (c *catalogs) isCurrent(s backend, place Place) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	own, isOwn := s.(*catalogBackend)
	return !isOwn || own.catalog == c.open[place.Catalog]
}

func (c *catalogs) get(ctx context.Context, place Place) (*catalog.Catalog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.open[place.Catalog]; found != nil {
		return found, nil
	}
	opened, err := place.OpenCatalog(ctx, false, nil)
	if err == nil {
		c.open[place.Catalog] = opened
	}
	return opened, err
}

func (c *catalogs) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, opened := range c.open {
		_ = opened.Close() // it was only read
	}
	for _, opened := range c.replaced {
		_ = opened.Close()
	}
	for _, opened := range c.foreign {
		opened.Close()
	}
	clear(c.open)
	clear(c.replaced)
	clear(c.foreign)
}

// backendOf opens a project's catalog at its ref, or else its lock file. The backend is
// nil if there is neither.
func (w *Workspace) backendOf(ctx context.Context, place Place, lock *lockFile, refGiven bool) (_ backend, commit string, err error) {
	if opened, err := w.foreign(place); err != nil {
		return nil, "", err
	} else if opened != nil {
		return w.foreignBackend(opened, place, lock, refGiven), "", nil
	}
	if !w.options.Offline {
		opened, err := w.catalogs.get(ctx, place)
		if err == nil {
			// A run opens the catalog again, and gives the note then.
			if !w.options.Running {
				w.options.Note(opened.Note())
			}
			head, err := opened.At(ctx, place.Ref)
			if err != nil {
				return nil, "", err
			}
			return &catalogBackend{catalog: opened, head: head}, head.Commit.ID, nil
		}
		if !errors.Is(err, catalog.ErrNoCatalog) {
			return nil, "", err
		}
	}
	switch {
	case w.options.Running:
		if place.Ref == "main" {
			return emptyLake{&lockFile{}}, "", nil
		}
	case lock != nil && (!refGiven || lock.Ref == place.Ref):
		return lock, "", nil
	case lock != nil:
		return nil, "", fmt.Errorf("%w %q: with no catalog there is only %s, which was written at %q", catalog.ErrUnknownRef, place.Ref, LockName, lock.Ref)
	case !refGiven || place.Ref == "main":
		return nil, "", nil
	}
	return nil, "", fmt.Errorf("%w %q: there is no catalog at %s", catalog.ErrUnknownRef, place.Ref, catalog.Redact(place.Catalog))
}
