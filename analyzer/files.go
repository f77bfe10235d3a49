package analyzer

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// layout is the set of a project's paths.
type layout struct {
	paths []string
	index map[string]int
	// python has the positions of the Python files, and pythonKey stands for their paths.
	python    []int
	pythonKey Key
}

// file is a source file and what it declares.
type file struct {
	path, text string
	key        Key
	declared   *declare.File
	// needsKey stands for the text, and for those of the files that it imports.
	needsKey Key
	outline  sql.Outline
	// looked holds each schema name that a SQL file used, with what it meant.
	looked   map[string][]*pipeline.Schema
	models   []*model
	problems []diag.Diagnostic
}

func isPython(file string) bool { return strings.EqualFold(path.Ext(file), ".py") }

// IsSource reports whether a file of this name can hold models.
func IsSource(file string) bool { return isPython(file) || strings.EqualFold(path.Ext(file), ".sql") }

// read takes in the changed texts, and declares again each file that they affect.
func (u *update) read(ctx context.Context, changes map[string]*string) error {
	fresh := u.place(changes)
	python := u.stalePython(changes)
	parallel.Each(ctx, len(python), func(i int) { u.declarePython(u.files[python[i]]) })
	if err := ctx.Err(); err != nil {
		return err
	}
	queries := slices.DeleteFunc(fresh, func(i int) bool { return isPython(u.layout.paths[i]) })
	if len(python) > 0 || u.layout.pythonKey != u.old.layout.pythonKey {
		u.indexSchemas()
		queries = append(queries, u.staleQueries()...)
	}
	u.redeclared = slices.Concat(python, queries)
	parallel.Each(ctx, len(queries), func(i int) { u.declareSQL(u.files[queries[i]]) })
	if err := ctx.Err(); err != nil {
		return err
	}
	u.namesSchemas = u.namesSchemas || slices.ContainsFunc(queries, func(i int) bool { return u.files[i].looked != nil })
	if err := u.outline(ctx, queries); err != nil {
		return err
	}
	parallel.Each(ctx, len(u.redeclared), func(i int) {
		for _, m := range u.files[u.redeclared[i]].models {
			u.listWants(m)
		}
	})
	return ctx.Err()
}

// place puts a new, undeclared file wherever a text changed, and lists those places.
func (u *update) place(changes map[string]*string) (fresh []int) {
	u.files = slices.Clone(u.files)
	for name, text := range changes {
		if text == nil || u.old.file(name) == nil {
			u.layOut(changes)
			break
		}
	}
	for name, text := range changes {
		if text != nil {
			fresh = append(fresh, u.layout.index[name])
			u.files[u.layout.index[name]] = &file{path: name, text: *text, key: keyOf(name, *text)}
		}
	}
	slices.Sort(fresh)
	return fresh
}

func (u *update) layOut(changes map[string]*string) {
	paths := sortedSet(slices.AppendSeq(slices.Clone(u.layout.paths), maps.Keys(changes)))
	paths = slices.DeleteFunc(paths, func(name string) bool {
		text, changed := changes[name]
		return changed && text == nil
	})
	u.layout, u.files = &layout{paths: paths, index: make(map[string]int, len(paths))}, make([]*file, len(paths))
	for i, name := range paths {
		if u.layout.index[name], u.files[i] = i, u.old.file(name); isPython(name) {
			u.layout.python = append(u.layout.python, i)
		}
	}
	u.layout.pythonKey = keyOf(u.layout.pathsAt(u.layout.python)...)
}

func (l *layout) pathsAt(positions []int) []string {
	paths := make([]string, len(positions))
	for i, at := range positions {
		paths[i] = l.paths[at]
	}
	return paths
}

// undeclare replaces a file by one with the same text and nothing derived from it.
func (u *update) undeclare(i int) {
	f := u.files[i]
	u.files[i] = &file{path: f.path, text: f.text, key: f.key}
}

// stalePython lists the Python files that changed or import one that did. A new or
// deleted file can change what any import means.
func (u *update) stalePython(changes map[string]*string) (stale []int) {
	all := u.program == nil || u.layout.pythonKey != u.old.layout.pythonKey
	if !all && !slices.ContainsFunc(slices.Collect(maps.Keys(changes)), isPython) {
		return nil
	}
	for _, i := range u.layout.python {
		if f := u.files[i]; all || f.declared == nil || slices.ContainsFunc(f.declared.Needs, func(need string) bool { return changes[need] != nil }) {
			stale = append(stale, i)
			u.undeclare(i)
		}
	}
	files, index := u.files, u.layout.index
	text := func(name string) string { return files[index[name]].text }
	if all {
		u.program = declare.NewProgram(u.setup.Project, u.layout.pathsAt(stale), text)
	} else {
		u.program = u.program.Without(u.layout.pathsAt(stale), text)
	}
	return stale
}

func (u *update) declarePython(f *file) {
	var kept struct {
		File     *declare.File
		NeedsKey Key
	}
	key := keyOf("declare", string(u.key[:]), string(u.layout.pythonKey[:]), string(f.key[:]))
	if !u.recall(key, &kept) || kept.NeedsKey != u.keyOfFiles(kept.File.Needs) {
		kept.File = u.program.File(f.path)
		kept.NeedsKey = u.keyOfFiles(kept.File.Needs)
		u.remember(key, kept)
	}
	f.declared, f.needsKey = kept.File, keyOf(string(f.key[:]), string(kept.NeedsKey[:]))
	for _, m := range f.declared.Models {
		f.models = append(f.models, &model{Model: m, file: f, table: u.qualify(m.Name.Text), schema: m.Output})
	}
}

func (s *Snapshot) keyOfFiles(paths []string) Key {
	keys := make([]string, len(paths))
	for i, name := range paths {
		if f := s.file(name); f != nil {
			keys[i] = string(f.key[:])
		}
	}
	return keyOf(keys...)
}

func (u *update) indexSchemas() {
	u.schemas = make(map[string][]*pipeline.Schema, len(u.schemas))
	for _, i := range u.layout.python {
		for _, schema := range u.files[i].declared.Schemas {
			u.schemas[schema.Name] = append(u.schemas[schema.Name], schema)
		}
	}
}

// staleQueries lists the SQL files that name a schema whose meaning has changed.
// One that found nothing is among them, since its nearest name may have.
func (u *update) staleQueries() (stale []int) {
	if !u.namesSchemas {
		return nil
	}
	for i, f := range u.files {
		for name, meant := range f.looked {
			if len(meant) == 0 || len(f.problems) > 0 || !slices.Equal(meant, u.schemas[name]) {
				stale = append(stale, i)
				u.undeclare(i)
				break
			}
		}
	}
	return stale
}

func (u *update) declareSQL(f *file) {
	look := func(name string) []*pipeline.Schema {
		if f.looked == nil {
			f.looked = map[string][]*pipeline.Schema{}
		}
		f.looked[name] = u.schemas[name]
		return f.looked[name]
	}
	f.declared, f.needsKey = declare.SQL(u.setup.Project, f.path, f.text, look), f.key
	for _, declared := range f.declared.Models {
		m := &model{Model: declared, file: f, table: u.qualify(declared.Name.Text), schema: declared.Output}
		if name := declared.OutputName; name.Text != "" && (m.schema == nil || len(m.schema.Fields) == 0) {
			m.schema, f.problems = u.namedSchema(name, look)
			if options := declared.Output; options != nil {
				adjusted := *m.schema
				adjusted.AllowExtra, adjusted.MinRows = adjusted.AllowExtra || options.AllowExtra, max(adjusted.MinRows, options.MinRows)
				m.schema = &adjusted
			}
		}
		f.models = append(f.models, m)
	}
}

// namedSchema resolves a schema's name outside Python, where no import says which
// is meant. The name may follow its module's, and one in the same folder wins.
// If it fails, the schema has no fields and is incomplete.
func (s *Snapshot) namedSchema(name pipeline.Name, look func(string) []*pipeline.Schema) (*pipeline.Schema, []diag.Diagnostic) {
	dot := strings.LastIndexByte(name.Text, '.')
	module := "/" + strings.ReplaceAll(name.Text[:max(dot, 0)], ".", "/")
	found := slices.DeleteFunc(slices.Clone(look(name.Text[dot+1:])), func(schema *pipeline.Schema) bool {
		stem := "/" + strings.TrimSuffix(strings.TrimSuffix(schema.At.File, path.Ext(schema.At.File)), "/__init__")
		return dot >= 0 && !strings.HasSuffix(stem, module)
	})
	if near := slices.DeleteFunc(slices.Clone(found), func(schema *pipeline.Schema) bool {
		return path.Dir(schema.At.File) != path.Dir(name.At.File)
	}); len(near) > 0 {
		found = near
	}
	unknown := &pipeline.Schema{Name: name.Text, At: name.At, Incomplete: true}
	if len(found) == 0 {
		d := diag.New(diag.UnknownSchema, name.At, "there is no schema named %q", name.Text).
			WithHelp("define it as a TableSchema class in one of the project's Python files")
		return unknown, []diag.Diagnostic{d.Suggest(name.Text, slices.Collect(maps.Keys(s.schemas)), diag.Verbatim)}
	}
	for _, other := range found[1:] {
		if keyOfValue(other.Contract()) != keyOfValue(found[0].Contract()) {
			return unknown, []diag.Diagnostic{diag.New(diag.DuplicateName, name.At, "more than one schema is named %q", name.Text).
				WithRelated(found[0].At, "one is here").WithRelated(other.At, "another is here").
				WithHelp("rename one, or put its module first, as in %s.%s", strings.TrimSuffix(path.Base(other.At.File), path.Ext(other.At.File)), other.Name)}
		}
	}
	return found[0], nil
}
