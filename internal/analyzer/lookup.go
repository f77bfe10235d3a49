package analyzer

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// File is what one file declares.
type File = declare.File

// Declared gives a file's declarations, or nil if it is not one of the project's.
func (s *Snapshot) Declared(path string) *File {
	if f := s.sources.File(path); f != nil {
		return f.Declared
	}
	return nil
}

// Outline gives what a SQL file names.
func (s *Snapshot) Outline(path string) sql.Outline {
	if f := s.sources.File(path); f != nil {
		return f.Outline
	}
	return sql.Outline{}
}

// Models gives a file's models and expectations.
func (s *Snapshot) Models(path string) (models []*Checked) {
	if f, ok := s.sources.Position(path); ok {
		for i := s.links.first[f]; i < s.links.first[f+1]; i++ {
			models = append(models, s.checked.at(i))
		}
	}
	return models
}

// AllModels gives every model and expectation, by file.
func (s *Snapshot) AllModels() iter.Seq[*Checked] { return s.checked.values() }

// Model finds a model or an expectation by its name, in any case, or returns nil.
func (s *Snapshot) Model(name string) *Checked {
	if i, ok := s.links.byName[ident.Fold(s.sources.Qualify(name))]; ok {
		return s.checked.at(i)
	}
	return nil
}

// Readers gives the models that read a table or refer to it.
func (s *Snapshot) Readers(table string) (readers []*Checked) {
	for _, i := range s.links.readersOf(s.sources.Qualify(table)) {
		readers = append(readers, s.checked.at(i))
	}
	return readers
}

// Schemas gives the TableSchema classes with this name.
func (s *Snapshot) Schemas(name string) []*pipeline.Schema { return s.sources.Schemas[name] }

// AllSchemas gives every TableSchema class, by name.
func (s *Snapshot) AllSchemas() iter.Seq[*pipeline.Schema] {
	return func(yield func(*pipeline.Schema) bool) {
		for _, name := range slices.Sorted(maps.Keys(s.sources.Schemas)) {
			for _, schema := range s.sources.Schemas[name] {
				if !yield(schema) {
					return
				}
			}
		}
	}
}

// Table finds a model's output, a files: entry or a table of the lake, or returns nil.
func (s *Snapshot) Table(name string, anyCase bool) *pipeline.Table {
	need := pipeline.Need{Table: s.sources.Qualify(name), AnyCase: anyCase}
	if i := s.maker(need.Table, anyCase); i != outside {
		return s.checked.at(i).View
	}
	if i := s.quarantiner(need.Table, anyCase); i != outside {
		return s.checked.at(i).QuarantineTable()
	}
	if found := s.sourceView(need); found != nil {
		return found.Table
	}
	// No model needs this table, so a lake that cannot say is taken not to have it.
	found, err := s.lake.Tables(s.ctx, "", []string{need.Table})
	if err != nil || found[0] == nil || !anyCase && found[0].Name != need.Table {
		return nil
	}
	return found[0]
}

// Unmodelled gives the first few tables that no model makes: those of files, and then those of the lake.
func (s *Snapshot) Unmodelled(ctx context.Context, most int) (tables []*pipeline.Table) {
	s = s.WithContext(ctx)
	var names []string
	for _, file := range s.sources.Project.Files {
		names = append(names, s.sources.Qualify(file.Table.Value))
	}
	if all := s.TableNames(); len(all) > len(s.links.own) {
		for _, name := range all {
			if len(names) < most && s.maker(name, false) == outside && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names[:min(len(names), most)] {
		if table := s.Table(name, false); table != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// MayHaveStored reports whether the lake has a table, even one that a model makes, or cannot say.
func (s *Snapshot) MayHaveStored(ctx context.Context, table string) bool {
	found, err := s.lake.Tables(ctx, "", []string{table})
	return err != nil || found[0] != nil || !s.lake.Known()
}

// TableNames lists the "namespace.name" of every table that can be read, sorted.
// The caller must not change it.
func (s *Snapshot) TableNames() []string { return s.tableNames().full }

// tableNames has every table that can be read, sorted, by its full name and as the project writes it.
type tableNames struct{ full, short []string }

// tableNames asks the lake at its first use. The list only feeds suggestions, so a lake that cannot give its part is no fault.
func (s *Snapshot) tableNames() *tableNames {
	if known := s.links.names.Load(); known != nil {
		return known
	}
	stored, _ := s.lake.Names(s.ctx)
	names := &tableNames{full: sortedSet(slices.Concat(s.links.own, stored))}
	for _, name := range names.full {
		names.short = append(names.short, s.Short(name))
	}
	if s.ctx.Err() == nil {
		s.links.names.Store(names)
	}
	return names
}

// Short drops the project's own namespace from a table's name.
func (s *Snapshot) Short(table string) string {
	return strings.TrimPrefix(table, s.sources.Project.Namespace+".")
}
