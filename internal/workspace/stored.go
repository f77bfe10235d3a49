package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/catalog"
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
	// Retypable matters only for a model's own table, which no lock file lists.
	Retypable []string `json:"-"`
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
	table.Metadata, table.Inputs, table.Project, table.Retypable = s.Metadata, s.Inputs, s.Project, s.Retypable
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
			found[i] = &stored{
				Name: table.Name, Contract: table.Contract, Nulls: table.Nulls, Rows: table.Rows,
				Metadata: table.Metadata, Project: table.Project, Retypable: table.Retypable,
			}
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
