// Package ide answers an editor's questions from snapshots: what is at this
// offset, where it is defined, who uses it and what could be typed there.
// Files are absolute paths, and positions are byte offsets.
package ide

import (
	"context"
	"iter"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Project is one project's snapshot, and where it is.
type Project struct {
	Root, Ref string
	*analyzer.Snapshot
}

// Workspace is the projects that were checked together.
type Workspace struct {
	Projects []*Project
}

// Kind says what a symbol or a completion is.
type Kind uint8

// The kinds.
const (
	Table Kind = iota
	Model
	Schema
	Column
	Parameter
	Keyword
	Function
	Type
	Value
)

// Absolute gives a location in the project with its absolute path.
func (p *Project) Absolute(at diag.Location) diag.Location {
	if at.File != "" {
		at.File = filepath.Join(p.Root, filepath.FromSlash(at.File))
	}
	return at
}

// AbsoluteFix gives a fix in the project with absolute paths.
func (p *Project) AbsoluteFix(fix diag.Fix) diag.Fix {
	fix.Edits = slices.Clone(fix.Edits)
	for i := range fix.Edits {
		fix.Edits[i].Location = p.Absolute(fix.Edits[i].Location)
	}
	return fix
}

// Relative gives the project's name for an absolute path.
func (p *Project) Relative(file string) string {
	relative, _ := filepath.Rel(p.Root, file)
	return filepath.ToSlash(relative)
}

func (p *Project) qualify(table string) string { return pipeline.Qualify(p.Project().Namespace, table) }

// document is a file of a project.
type document struct {
	project    *Project
	path, text string
}

func (s document) isSQL() bool    { return analyzer.LanguageOf(s.path) == source.SQL }
func (s document) isPython() bool { return analyzer.LanguageOf(s.path) == source.Python }

func (s document) dialect() sql.Dialect { return s.project.ParseAs(s.path, "").Dialect }

// modelAt returns the model whose definition holds offset, or nil.
func (s document) modelAt(offset int) (found *analyzer.Checked) {
	for _, model := range s.project.Models(s.path) {
		// A file of dbt's snapshots holds several queries, each after its name.
		isQuery := model.Language == source.SQL && s.isSQL() && (found == nil || model.Name.At.Start <= offset)
		if isQuery || found == nil && model.Language == source.Python && model.Whole.Contains(offset) {
			found = model
		}
	}
	return found
}

// codeAt is modelAt, or else the innermost other code around offset that may handle frames.
func (s document) codeAt(offset int) *analyzer.Checked {
	if model := s.modelAt(offset); model != nil {
		return model
	}
	for _, function := range slices.Backward(s.project.Functions(s.path)) {
		if function.Whole.Contains(offset) {
			return function
		}
	}
	return nil
}

// documents gives every file of every project, until ctx ends.
func (w Workspace) documents(ctx context.Context) iter.Seq[document] {
	return func(yield func(document) bool) {
		for _, p := range w.Projects {
			paths := p.Paths()
			if _, isAmong := slices.BinarySearch(paths, p.Project().File); !isAmong {
				paths = slices.Concat([]string{p.Project().File}, paths)
			}
			paths = slices.Clip(paths)
			for _, file := range p.TestFiles() {
				paths = append(paths, file.Path)
			}
			for _, path := range paths {
				if text, _ := p.Text(path); ctx.Err() != nil || !yield(document{p, path, text}) {
					return
				}
			}
		}
	}
}

// document prefers a project that holds the file to one that only includes it.
func (w Workspace) document(file string) (found document, ok bool) {
	for _, p := range w.Projects {
		path := p.Relative(file)
		if text, has := p.Text(path); has && (!ok || len(path) < len(found.path)) {
			found, ok = document{p, path, text}, true
		}
	}
	return found, ok
}

// ProjectOf returns the project that checks a file, or nil.
func (w Workspace) ProjectOf(file string) *Project {
	s, _ := w.document(file)
	return s.project
}

// ModelAt names the model defined around an offset, if any, and says whether it
// needs no contract to be written.
func (w Workspace) ModelAt(file string, offset int) (name string, contracted bool) {
	if s, ok := w.document(file); ok {
		if model := s.modelAt(offset); model != nil {
			return model.Name.Text, model.Schema != nil || model.Expectation || listsAll(model)
		}
	}
	return "", false
}

// maker returns the model that makes a table which p can read, and its project.
func (w Workspace) maker(p *Project, table string) (*Project, *analyzer.Checked) {
	if model := p.Model(table); model != nil {
		return p, model
	}
	if t := p.Table(table, false); t != nil && t.Origin == pipeline.FromModel {
		for _, other := range w.Projects {
			if model := other.Model(table); model != nil && model.Materialized() {
				return other, model
			}
		}
	}
	return nil, nil
}

// place writes a location for a message.
func (w Workspace) place(at diag.Location) string {
	s, _ := w.document(at.File)
	line, _ := diag.NewLines(s.text).Position(at.Start, diag.Characters)
	return s.path + ":" + strconv.Itoa(line+1)
}
