package analyzer

import (
	"context"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/declare"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// Lake is all that a project can read but does not compute, at one moment. It is
// safe for parallel use, and gives the same pointer for the same question.
type Lake interface {
	// Known is false if there is neither a catalog nor a lock file.
	Known() bool
	// Tables finds "namespace.name"s in any case, with nil for each that it lacks.
	// An empty ref is the chosen one.
	Tables(ctx context.Context, ref string, names []string) ([]*pipeline.Table, error)
	Names(ctx context.Context) ([]string, error)
	// Readers gives the published tables that read each of these.
	Readers(ctx context.Context, tables []string) (map[string][]Reader, error)
	// File describes a files: entry, decoded as the declared columns.
	File(ctx context.Context, table string, entry parsers.DataFile, declared []contract.Column) (*pipeline.Table, []diag.Diagnostic)
}

// Reader is a published table, and what it needs of one of its inputs.
type Reader struct {
	Table   string        `json:"table"`
	Project string        `json:"project,omitempty"`
	Needs   []ledger.Need `json:"needs"`
}

// Setup is what a project is checked with.
type Setup struct {
	Project *parsers.Project
	// ProjectText is the text that Project was read from.
	ProjectText string
	Lake        Lake
	Engine      duck.Engine
	// Cache may be nil.
	Cache Cache
}

// Snapshot is a project, wholly checked. It is never changed, and shares with the
// snapshot it came from whatever an edit did not touch.
type Snapshot struct {
	setup Setup
	// key stands for the project file in every cache key.
	key Key

	layout  *layout
	files   []*file
	program *declare.Program
	schemas map[string][]*pipeline.Schema
	// namesSchemas means that some SQL file has named a schema.
	namesSchemas bool
	data         []*dataFile

	links   *links
	views   []*view
	checked []*Checked
	// reports has an entry for each file that has anything to say.
	reports []*report
	claims  []diag.Diagnostic
}

// New checks a project's Python and SQL files, given by path.
func New(ctx context.Context, setup Setup, texts map[string]string) (*Snapshot, error) {
	changes := make(map[string]*string, len(texts))
	for path, text := range texts {
		changes[path] = &text
	}
	empty := &Snapshot{setup: setup, key: keyOf(setup.Project.File, setup.Project.Namespace, setup.ProjectText), layout: &layout{}}
	return empty.next(ctx, changes, setup.Lake)
}

// Edit gives the snapshot with these files' texts replaced. A nil text deletes its file.
func (s *Snapshot) Edit(ctx context.Context, changes map[string]*string) (*Snapshot, error) {
	changes = maps.Clone(changes)
	maps.DeleteFunc(changes, func(path string, text *string) bool {
		old := s.file(path)
		return old == nil && text == nil || old != nil && text != nil && old.text == *text
	})
	if len(changes) == 0 {
		return s, nil
	}
	return s.next(ctx, changes, s.setup.Lake)
}

// WithLake gives the same files, checked against another lake.
func (s *Snapshot) WithLake(ctx context.Context, lake Lake) (*Snapshot, error) {
	return s.next(ctx, nil, lake)
}

func (s *Snapshot) next(ctx context.Context, changes map[string]*string, lake Lake) (*Snapshot, error) {
	u := &update{Snapshot: new(Snapshot), old: s}
	*u.Snapshot = *s
	u.setup.Lake = lake
	if err := u.read(ctx, changes); err != nil {
		return nil, err
	}
	if err := u.link(ctx); err != nil {
		return nil, err
	}
	if err := u.check(ctx); err != nil {
		return nil, err
	}
	u.gather(ctx)
	return u.Snapshot, ctx.Err()
}

// update is a snapshot while it is made.
type update struct {
	*Snapshot
	old *Snapshot
	// redeclared lists the files whose declarations are new, and rechecked the nodes.
	redeclared, rechecked []int
	// relinked means that the graph was made anew.
	relinked bool
	trees    trees
}

// Project gives the project file's settings.
func (s *Snapshot) Project() *parsers.Project { return s.setup.Project }

// Paths lists the Python and SQL files, sorted. The caller must not change it.
func (s *Snapshot) Paths() []string { return s.layout.paths }

// Text gives the text of a source file or of the project file.
func (s *Snapshot) Text(path string) (string, bool) {
	if f := s.file(path); f != nil {
		return f.text, true
	}
	if path == s.setup.Project.File {
		return s.setup.ProjectText, true
	}
	return "", false
}

func (s *Snapshot) file(path string) *file {
	if i, ok := s.layout.index[path]; ok {
		return s.files[i]
	}
	return nil
}

func (s *Snapshot) qualify(table string) string {
	return pipeline.Qualify(s.setup.Project.Namespace, table)
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
