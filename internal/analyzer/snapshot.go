// Package analyzer keeps snapshots of a project checked, without running any of its code.
package analyzer

import (
	"context"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtfront"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyfront"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlfront"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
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
	// Dbt is the dbt project whose files are among the texts, or nil.
	Dbt    *dbtproject.Project
	Lake   Lake
	Engine duck.Engine
	// Cache may be nil.
	Cache Cache
	// FindingsOnly saves memory for a caller that asks only for Diagnostics, Summary and Text, and makes no edit.
	FindingsOnly bool
	// Running follows models for a run, in which nothing may rest on an annotation that is not enforced.
	Running bool
}

// Key is a hash of everything that a result depends on, but the program's version.
type Key = [16]byte

// Cache keeps the results that need a parser or DuckDB. It is safe for parallel
// use, may forget anything, and holds the work of one version of the program.
type Cache interface {
	Get(Key) []byte
	Put(Key, []byte)
}

// frontEnds has one for each kind of source file. Each may use the schemas of those before it.
var frontEnds = []front.FrontEnd{pyfront.FrontEnd{}, sqlfront.FrontEnd{}}

// IsSource reports whether a file of this name can hold models.
func IsSource(file string) bool { return LanguageOf(file) != source.Data }

// LanguageOf gives the language of the models in a file of this name. It is source.Data if the file can hold none.
func LanguageOf(file string) source.Language {
	for _, end := range frontEnds {
		if end.Reads(file) {
			return end.Language()
		}
	}
	return source.Data
}

// Snapshot is a project, wholly checked. It is never changed, and shares with the
// snapshot it came from whatever an edit did not touch.
type Snapshot struct {
	sources *front.Sources
	lake    Lake
	// ctx ends the questions that a lookup puts to the lake.
	ctx  context.Context
	data []*dataFile

	links   *links
	views   pages[front.View]
	checked pages[Checked]
	// reports has an entry for each file that has anything to say.
	reports pages[report]
	claims  []diag.Diagnostic
	// inFunctions has, by path, the findings of following the code that is no model.
	inFunctions map[string][]diag.Diagnostic
	tests       map[string]*TestFile
	// findingsOnly is the Setup's.
	findingsOnly bool
}

// New checks a project's Python, SQL and test files, given by path.
func New(ctx context.Context, setup Setup, texts map[string]string) (*Snapshot, error) {
	changes := make(map[string]*string, len(texts))
	for path, text := range texts {
		changes[path] = &text
	}
	ends := frontEnds
	if setup.Dbt != nil {
		ends = slices.Concat([]front.FrontEnd{dbtfront.New(setup.Dbt)}, ends) // It comes first, to take the files in dbt's folders.
	}
	empty := &Snapshot{sources: front.New(setup.Project, setup.ProjectText, setup.Engine, setup.Cache, ends), findingsOnly: setup.FindingsOnly}
	empty.sources.Dbt = setup.Dbt
	empty.sources.Running = setup.Running
	return empty.next(ctx, changes, setup.Lake)
}

// Edit gives the snapshot with these files' texts replaced. A nil text deletes its file.
func (s *Snapshot) Edit(ctx context.Context, changes map[string]*string) (*Snapshot, error) {
	changes = maps.Clone(changes)
	maps.DeleteFunc(changes, func(path string, text *string) bool {
		if test := s.tests[path]; test != nil {
			return text != nil && test.Text == *text
		}
		old := s.sources.File(path)
		return old == nil && text == nil || old != nil && text != nil && old.Text == *text
	})
	if len(changes) == 0 {
		return s, nil
	}
	return s.next(ctx, changes, s.lake)
}

// WithLake gives the same files, checked against another lake.
func (s *Snapshot) WithLake(ctx context.Context, lake Lake) (*Snapshot, error) {
	return s.next(ctx, nil, lake)
}

// WithContext gives the same snapshot, whose lookups stop asking the lake when ctx ends.
func (s *Snapshot) WithContext(ctx context.Context) *Snapshot {
	bound := *s
	bound.ctx = ctx
	return &bound
}

func (s *Snapshot) next(ctx context.Context, changes map[string]*string, lake Lake) (_ *Snapshot, err error) {
	u := &update{Snapshot: s.WithContext(ctx), old: s}
	u.lake = lake
	if u.sources, u.change, err = s.sources.With(ctx, u.takeTests(changes)); err != nil {
		return nil, err
	}
	if err := u.link(ctx); err != nil {
		return nil, err
	}
	if err := u.check(ctx); err != nil {
		return nil, err
	}
	if err := u.checkFunctions(ctx); err != nil {
		return nil, err
	}
	u.gather(ctx)
	u.checkTests()
	return u.WithContext(context.Background()), ctx.Err()
}

// update is a snapshot while it is made.
type update struct {
	*Snapshot
	old    *Snapshot
	change front.Change
	// rechecked lists the nodes whose results are new.
	rechecked []int
	// relinked means that the graph was made anew.
	relinked bool
}

// Project gives the project file's settings.
func (s *Snapshot) Project() *parsers.Project { return s.sources.Project }

// Dbt gives the dbt project that is checked, or nil.
func (s *Snapshot) Dbt() *dbtproject.Project { return s.sources.Dbt }

// Paths lists the Python and SQL files, and those of a dbt project, sorted. The caller must not change it.
func (s *Snapshot) Paths() []string { return s.sources.Paths }

// Text gives the text of a source file, a test file or the project file.
func (s *Snapshot) Text(path string) (string, bool) {
	if test := s.tests[path]; test != nil {
		return test.Text, true
	}
	return s.sources.Text(path)
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
