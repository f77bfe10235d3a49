package analyzer

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Declared gives a file's declarations, or nil if it is not one of the project's.
func (s *Snapshot) Declared(path string) *declare.File {
	if f := s.file(path); f != nil {
		return f.declared
	}
	return nil
}

// Outline gives what a SQL file names.
func (s *Snapshot) Outline(path string) sql.Outline {
	if f := s.file(path); f != nil {
		return f.outline
	}
	return sql.Outline{}
}

// Models gives a file's models and expectations.
func (s *Snapshot) Models(path string) []*Checked {
	if i, ok := s.layout.index[path]; ok {
		return slices.Clip(s.checked[s.links.first[i]:s.links.first[i+1]])
	}
	return nil
}

// AllModels gives every model and expectation, by file.
func (s *Snapshot) AllModels() iter.Seq[*Checked] { return slices.Values(s.checked) }

// Model finds a model or an expectation by its name, in any case, or returns nil.
func (s *Snapshot) Model(name string) *Checked {
	if i, ok := s.links.byName[strings.ToLower(s.qualify(name))]; ok {
		return s.checked[i]
	}
	return nil
}

// Readers gives the models that read a table or refer to it.
func (s *Snapshot) Readers(table string) (readers []*Checked) {
	for _, i := range s.links.readersOf(s.qualify(table)) {
		readers = append(readers, s.checked[i])
	}
	return readers
}

// Schemas gives the TableSchema classes with this name.
func (s *Snapshot) Schemas(name string) []*pipeline.Schema { return s.schemas[name] }

// AllSchemas gives every TableSchema class, by name.
func (s *Snapshot) AllSchemas() iter.Seq[*pipeline.Schema] {
	return func(yield func(*pipeline.Schema) bool) {
		for _, name := range slices.Sorted(maps.Keys(s.schemas)) {
			for _, schema := range s.schemas[name] {
				if !yield(schema) {
					return
				}
			}
		}
	}
}

// Table finds a model's output, a files: entry or a table of the lake, or returns nil.
func (s *Snapshot) Table(name string, anyCase bool) *pipeline.Table {
	w := want{source: source{table: s.qualify(name)}, anyCase: anyCase}
	if i := s.maker(w.table, anyCase); i != outside {
		return s.checked[i].View
	}
	if found := s.sourceView(w); found != nil {
		return found.Table
	}
	// No model needs this table, so a lake that cannot say is taken not to have it.
	found, err := s.setup.Lake.Tables(context.Background(), "", []string{w.table})
	if err != nil || found[0] == nil || !anyCase && found[0].Name != w.table {
		return nil
	}
	return found[0]
}

// MayHaveStored reports whether the lake has a table, even one that a model makes, or cannot say.
func (s *Snapshot) MayHaveStored(ctx context.Context, table string) bool {
	found, err := s.setup.Lake.Tables(ctx, "", []string{table})
	return err != nil || found[0] != nil || !s.setup.Lake.Known()
}

// TableNames lists the "namespace.name" of every table that can be read, sorted.
// The caller must not change it.
func (s *Snapshot) TableNames() []string { return s.links.names() }

// Short drops the project's own namespace from a table's name.
func (s *Snapshot) Short(table string) string {
	return strings.TrimPrefix(table, s.setup.Project.Namespace+".")
}

// Inputs gives what a model reads: a function's inputs in order, or each table
// that a query names. One that was not found is nil.
func (c *Checked) Inputs() []*pipeline.Table {
	tables := make([]*pipeline.Table, c.model.reads)
	for i, input := range c.inputs[:len(tables)] {
		if input != nil {
			tables[i] = input.Table
		}
	}
	return tables
}

// Detail follows a model again, for the places where it names columns and frames.
// If the engine fails or ctx ends, it gives what it has.
func (s *Snapshot) Detail(ctx context.Context, c *Checked) facts.Inference {
	if c.IsSQL() {
		return s.DetailOfQuery(ctx, c.File, c.model.file.text)
	}
	t := &task{model: c.model, inputs: c.inputs, detail: true}
	_ = s.inferFunction(ctx, t)
	for i, filter := range t.Filters {
		if t.Body.Uses = append(t.Body.Uses, filter.Uses...); t.Inputs[i].Filter.Text != "" && c.inputs[i] != nil {
			t.Body.Scopes = append(t.Body.Scopes, facts.Scope{At: t.Inputs[i].Filter.At, Table: c.inputs[i].Facts})
		}
	}
	return t.Body
}

// DetailOfQuery is Detail for a SQL file as if it held another text.
func (s *Snapshot) DetailOfQuery(ctx context.Context, path, text string) facts.Inference {
	parsed, err := s.parse(ctx, []string{text})
	if err != nil || parsed[0] == nil {
		return facts.Inference{Output: facts.Unknown()}
	}
	q := s.newQuery(path, parsed[0])
	for _, named := range parsed[0].Outline.Tables {
		if table := s.Table(strings.TrimPrefix(named.Namespace+"."+named.Name, "."), true); table != nil {
			q.tables[strings.ToLower(table.Name)] = newView(table, Key{})
		}
	}
	inference, _ := s.solve(ctx, &task{detail: true}, q)
	return inference
}
