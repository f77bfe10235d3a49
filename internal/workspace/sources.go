package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// sources answers for one project at one commit, and remembers every answer.
type sources struct {
	// backend is nil if there is neither a catalog nor a lock file.
	backend backend
	*dataFiles

	mu        sync.Mutex
	found     map[tableAt]answer
	published map[string][]analyzer.Reader
}

// tableAt holds a lower-case name.
type tableAt struct{ ref, name string }

type answer struct {
	stored *stored
	table  *pipeline.Table
}

func newSources(backend backend, files *dataFiles) *sources {
	return &sources{backend: backend, dataFiles: files, found: map[tableAt]answer{}, published: map[string][]analyzer.Reader{}}
}

func (s *sources) Known() bool { return s.backend != nil }

// hasTables reports whether a lock file holds anything that came from a catalog.
func (s *sources) hasTables() bool {
	lock, ok := s.backend.(*lockFile)
	return ok && len(lock.Tables)+len(lock.Pinned)+len(lock.Readers) > 0
}

func (s *sources) Tables(ctx context.Context, ref string, names []string) ([]*pipeline.Table, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := func(name string) tableAt { return tableAt{ref, ident.Fold(name)} }
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, asked := s.found[at(name)]
		return asked
	})
	if len(missing) > 0 && s.backend != nil {
		found, err := s.backend.tables(ctx, ref, missing)
		if err != nil {
			return nil, err
		}
		for i, name := range missing {
			s.found[at(name)] = answer{found[i], found[i].table(pipeline.FromImport)}
		}
	}
	tables := make([]*pipeline.Table, len(names))
	for i, name := range names {
		tables[i] = s.found[at(name)].table
	}
	return tables, nil
}

func (s *sources) Names(ctx context.Context) ([]string, error) {
	if s.backend == nil {
		return nil, nil
	}
	return s.backend.names(ctx)
}

func (s *sources) Readers(ctx context.Context, tables []string) (map[string][]analyzer.Reader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	readers := map[string][]analyzer.Reader{}
	for _, table := range tables {
		if _, asked := s.published[table]; !asked && s.backend != nil {
			found, err := s.backend.readers(ctx, table)
			if err != nil {
				return nil, err
			}
			s.published[table] = found
		}
		if len(s.published[table]) > 0 {
			readers[table] = s.published[table]
		}
	}
	return readers, nil
}

// Kept reads only Lakepact's own catalog. A lock file does not list these tables, since each run would outdate it.
func (s *sources) Kept(ctx context.Context, tables []string) (map[string]*pipeline.Table, error) {
	kept := make(map[string]*pipeline.Table, len(tables))
	switch backend := s.backend.(type) {
	case nil, emptyLake:
	case *catalogBackend:
		found, err := backend.tables(ctx, "", tables)
		if err != nil {
			return nil, err
		}
		for i, name := range tables {
			if found[i] != nil && found[i].Name == name {
				kept[name] = found[i].table(pipeline.FromRun)
			}
		}
	default:
		for _, name := range tables {
			kept[name] = pipeline.UnknownTable(name, false)
		}
	}
	return kept, nil
}

// asked gives every answer so far, as a lock file.
func (s *sources) asked() *lockFile {
	s.mu.Lock()
	defer s.mu.Unlock()
	lock := &lockFile{Pinned: map[string][]*stored{}, Readers: maps.Clone(s.published), Files: s.described()}
	for _, at := range slices.SortedFunc(maps.Keys(s.found), func(a, b tableAt) int { return cmp.Compare(a.name, b.name) }) {
		switch found := s.found[at].stored; {
		case found == nil:
		case at.ref == "":
			lock.Tables = append(lock.Tables, found)
		default:
			lock.Pinned[at.ref] = append(lock.Pinned[at.ref], found)
		}
	}
	return lock
}
