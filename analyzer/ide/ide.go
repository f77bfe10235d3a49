// Package ide answers an editor's questions from snapshots. Files are absolute paths, and positions are byte offsets.
//
// It remains for programs that use it already, and gains nothing new. Others should speak to `lakepact lsp`.
package ide

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/contract"
	inneranalyzer "github.com/lakepact/lakepact/internal/analyzer"
	inner "github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
)

type (
	// Completions are what could replace a span.
	Completions = inner.Completions
	// Item is one completion.
	Item = inner.Item
	// Hint is text to show at an offset.
	Hint = inner.Hint
	// Symbol is a declaration, for an outline or a search.
	Symbol = inner.Symbol
	// Kind says what a symbol or a completion is.
	Kind = inner.Kind
	// RenameRequest asks to rename what is at an offset.
	RenameRequest = inner.RenameRequest
	// Move renames a file.
	Move = inner.Move
)

// The kinds.
const (
	Table     = inner.Table
	Model     = inner.Model
	Schema    = inner.Schema
	Column    = inner.Column
	Parameter = inner.Parameter
	Keyword   = inner.Keyword
)

// Change is a set of edits, and then of files to move.
type Change struct {
	Edits []diag.Edit
	Moves []Move
}

// Project is one project's snapshot, and where it is.
type Project struct {
	Root, Ref string
	*analyzer.Snapshot
}

func (p *Project) inner() *inner.Project {
	return &inner.Project{Root: p.Root, Ref: p.Ref, Snapshot: (*inneranalyzer.Snapshot)(p.Snapshot)}
}

// Absolute gives a location in the project with its absolute path.
func (p *Project) Absolute(at diag.Location) diag.Location { return p.inner().Absolute(at) }

// Relative gives the project's name for an absolute path.
func (p *Project) Relative(file string) string { return p.inner().Relative(file) }

// Workspace is the projects that were checked together.
type Workspace struct {
	Projects []*Project
}

func (w Workspace) inner() (all inner.Workspace) {
	for _, p := range w.Projects {
		all.Projects = append(all.Projects, p.inner())
	}
	return all
}

// ProjectOf returns the project that checks a file, or nil.
func (w Workspace) ProjectOf(file string) *Project {
	all := w.inner()
	if i := slices.Index(all.Projects, all.ProjectOf(file)); i >= 0 {
		return w.Projects[i]
	}
	return nil
}

// ModelAt names the model defined around an offset, if any, and says whether it needs no contract to be written.
func (w Workspace) ModelAt(file string, offset int) (name string, contracted bool) {
	return w.inner().ModelAt(file, offset)
}

// NameAt returns the name at an offset and its span, or "" if it is none of Lakepact's.
func (w Workspace) NameAt(ctx context.Context, file string, offset int) (string, diag.Span) {
	return w.inner().NameAt(ctx, file, offset)
}

// Subject returns the table, and perhaps the column, that an offset is about.
func (w Workspace) Subject(ctx context.Context, file string, offset int) contract.ColumnRef {
	return w.inner().Subject(ctx, file, offset)
}

// Hover describes what is at an offset, in Markdown. The text is "" if nothing is there.
func (w Workspace) Hover(ctx context.Context, file string, offset int) (string, diag.Span) {
	return w.inner().Hover(ctx, file, offset)
}

// Definition returns where the name at an offset is declared.
func (w Workspace) Definition(ctx context.Context, file string, offset int) []diag.Location {
	return w.inner().Definition(ctx, file, offset)
}

// References returns the places that name what is at an offset.
func (w Workspace) References(ctx context.Context, file string, offset int, withDefinitions bool) []diag.Location {
	return w.inner().References(ctx, file, offset, withDefinitions)
}

// Complete says what could be typed at an offset. The text need not parse.
func (w Workspace) Complete(ctx context.Context, file string, offset int) Completions {
	return w.inner().Complete(ctx, file, offset)
}

// Hints gives the inferred types within a span.
func (w Workspace) Hints(ctx context.Context, file string, within diag.Span) []Hint {
	return w.inner().Hints(ctx, file, within)
}

// Symbols lists what a file declares, in order.
func (w Workspace) Symbols(file string) []Symbol { return w.inner().Symbols(file) }

// Search finds the tables, schemas and columns whose names hold the query's letters in order.
func (w Workspace) Search(ctx context.Context, query string) []Symbol {
	return w.inner().Search(ctx, query)
}

// Rename returns the edits that a rename needs, or an error that says which use it cannot see or change.
// It returns neither if the offset is on no name.
func (w Workspace) Rename(ctx context.Context, request RenameRequest) (*Change, error) {
	change, err := w.inner().Rename(ctx, request)
	if change == nil {
		return nil, err
	}
	return &Change{change.Edits, change.Moves}, err
}
