package analyzer

import (
	"context"
	"iter"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	inner "github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/sql"
)

// An alias would export every method of its type, so the types that have methods are defined anew, and forward theirs.
type (
	// Snapshot is a project, wholly checked. It is never changed.
	Snapshot inner.Snapshot
	// Checked is a model with what was found out about it.
	Checked inner.Checked
	// Description is a table's contract, with what is inferred filled in.
	Description inner.Description
	// Described is a column with its doc, constraints and lineage.
	Described = inner.Described
	// Lake is all that a project can read but does not compute, at one moment.
	Lake = inner.Lake
	// Reader is a published table, and what it needs of one of its inputs.
	Reader = inner.Reader
	// Cache keeps the results that need a parser or DuckDB.
	Cache = inner.Cache
	// Key is a hash of everything that a result depends on, but the program's version.
	Key = inner.Key
)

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

// Summary counts a project's models and their declared columns.
type Summary struct {
	Models, Columns int
	// Proved columns have a type and a nullability that are certain to hold.
	Proved int
}

// IsSource reports whether a file of this name can hold models.
func IsSource(file string) bool { return inner.IsSource(file) }

// New checks a project's Python and SQL files, given by path.
func New(ctx context.Context, setup Setup, texts map[string]string) (*Snapshot, error) {
	own := inner.Setup{Project: setup.Project, ProjectText: setup.ProjectText, Lake: setup.Lake, Engine: setup.Engine, Cache: setup.Cache}
	s, err := inner.New(ctx, own, texts)
	return (*Snapshot)(s), err
}

func (s *Snapshot) inner() *inner.Snapshot { return (*inner.Snapshot)(s) }

func forwarded(models []*inner.Checked) (all []*Checked) {
	for _, c := range models {
		all = append(all, (*Checked)(c))
	}
	return all
}

// Edit gives the snapshot with these files' texts replaced. A nil text deletes its file.
func (s *Snapshot) Edit(ctx context.Context, changes map[string]*string) (*Snapshot, error) {
	next, err := s.inner().Edit(ctx, changes)
	return (*Snapshot)(next), err
}

// WithLake gives the same files, checked against another lake.
func (s *Snapshot) WithLake(ctx context.Context, lake Lake) (*Snapshot, error) {
	next, err := s.inner().WithLake(ctx, lake)
	return (*Snapshot)(next), err
}

// Project gives the project file's settings.
func (s *Snapshot) Project() *parsers.Project { return s.inner().Project() }

// Paths lists the Python and SQL files, sorted. The caller must not change it.
func (s *Snapshot) Paths() []string { return s.inner().Paths() }

// Text gives the text of a source file or of the project file.
func (s *Snapshot) Text(path string) (string, bool) { return s.inner().Text(path) }

// Declared gives a file's declarations, or nil if it is not one of the project's.
func (s *Snapshot) Declared(path string) *inner.File { return s.inner().Declared(path) }

// Outline gives what a SQL file names.
func (s *Snapshot) Outline(path string) sql.Outline { return s.inner().Outline(path) }

// Diagnostics gives every finding, sorted, at its final level, without the suppressed ones.
func (s *Snapshot) Diagnostics() []diag.Diagnostic { return s.inner().Diagnostics() }

// Summary counts what was checked.
func (s *Snapshot) Summary() Summary {
	sum := s.inner().Summary()
	return Summary{sum.Models, sum.Columns, sum.Proved}
}

// Model finds a model or an expectation by its name, in any case, or returns nil.
func (s *Snapshot) Model(name string) *Checked { return (*Checked)(s.inner().Model(name)) }

// Models gives a file's models and expectations.
func (s *Snapshot) Models(path string) []*Checked { return forwarded(s.inner().Models(path)) }

// AllModels gives every model and expectation, by file.
func (s *Snapshot) AllModels() iter.Seq[*Checked] {
	return func(yield func(*Checked) bool) {
		s.inner().AllModels()(func(c *inner.Checked) bool { return yield((*Checked)(c)) })
	}
}

// Readers gives the models that read a table or refer to it.
func (s *Snapshot) Readers(table string) []*Checked { return forwarded(s.inner().Readers(table)) }

// Owns reports whether a published table is this project's own.
func (s *Snapshot) Owns(reader Reader) bool { return s.inner().Owns(reader) }

// Schemas gives the TableSchema classes with this name.
func (s *Snapshot) Schemas(name string) []*graph.Schema { return s.inner().Schemas(name) }

// AllSchemas gives every TableSchema class, by name.
func (s *Snapshot) AllSchemas() iter.Seq[*graph.Schema] { return s.inner().AllSchemas() }

// Table finds a model's output, a files: entry or a table of the lake, or returns nil.
func (s *Snapshot) Table(name string, anyCase bool) *graph.Table {
	return s.inner().Table(name, anyCase)
}

// TableNames lists the "namespace.name" of every table that can be read, sorted. The caller must not change it.
func (s *Snapshot) TableNames() []string { return s.inner().TableNames() }

// Short drops the project's own namespace from a table's name.
func (s *Snapshot) Short(table string) string { return s.inner().Short(table) }

// Sources gives the columns that one derives from directly, and whether that is all.
func (s *Snapshot) Sources(ref contract.ColumnRef) ([]contract.ColumnRef, bool) {
	return s.inner().Sources(ref)
}

// Contract gives the contract of a schema, a model or a files: entry, with places.
func (s *Snapshot) Contract(name string) (contract.Contract, error) { return s.inner().Contract(name) }

// Plan gives the steps of a run. The caller has seen to it that there are no errors.
func (s *Snapshot) Plan() (*graph.Plan, error) { return s.inner().Plan() }

// Detail follows a model again, for the places where it names columns and frames.
func (s *Snapshot) Detail(ctx context.Context, c *Checked) facts.Inference {
	return s.inner().Detail(ctx, (*inner.Checked)(c))
}

// DetailOfQuery is Detail for a SQL file as if it held another text.
func (s *Snapshot) DetailOfQuery(ctx context.Context, path, text string) facts.Inference {
	return s.inner().DetailOfQuery(ctx, path, text)
}

// Describe gives what readers of a model or a table can rely on.
func (s *Snapshot) Describe(name string) (*Description, bool) {
	d, ok := s.inner().Describe(name)
	return (*Description)(d), ok
}

// Infer gives the contract that a model's code, or a table's data, is seen to keep.
func (s *Snapshot) Infer(name string) (*Description, bool) {
	d, ok := s.inner().Infer(name)
	return (*Description)(d), ok
}

// Python writes a description as a module with one TableSchema, and one for each struct in it.
func (s *Snapshot) Python(d *Description) string { return s.inner().Python((*inner.Description)(d)) }

// WriteContract gives the edits that declare what is inferred of a model or a source table.
func (s *Snapshot) WriteContract(name string) (diag.Fix, error) { return s.inner().WriteContract(name) }

// WriteDescription is WriteContract for a description that Infer gave.
func (s *Snapshot) WriteDescription(d *Description) (diag.Fix, error) {
	return s.inner().WriteDescription((*inner.Description)(d))
}

// Inputs gives what a model reads. One that was not found is nil.
func (c *Checked) Inputs() []*graph.Table { return (*inner.Checked)(c).Inputs() }

// Reads lists the tables that a model reads, sorted, whether or not they were found.
func (c *Checked) Reads() []string { return (*inner.Checked)(c).Reads() }

// UseColumnsOf takes the columns from the table that a model published, for code that cannot be followed.
func (d *Description) UseColumnsOf(published *graph.Table) {
	(*inner.Description)(d).UseColumnsOf(published)
}
