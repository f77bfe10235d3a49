package front

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// ModulePath gives a Python file's module with slashes for dots, so that shop/__init__.py is shop.
func ModulePath(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/__init__")
}

// NamedSchema resolves a schema's name outside Python, where no import says which
// is meant. The name may follow its module's, and one in the same folder wins.
// If it fails, the schema has no fields and is incomplete.
func (s *Sources) NamedSchema(name pipeline.Name) (*pipeline.Schema, []diag.Diagnostic) {
	dot := strings.LastIndexByte(name.Text, '.')
	module := "/" + strings.ReplaceAll(name.Text[:max(dot, 0)], ".", "/")
	found := slices.DeleteFunc(slices.Clone(s.Schemas[name.Text[dot+1:]]), func(schema *pipeline.Schema) bool {
		return dot >= 0 && !strings.HasSuffix("/"+ModulePath(schema.At.File), module)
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
		return unknown, []diag.Diagnostic{d.Suggest(name.Text, slices.Collect(maps.Keys(s.Schemas)), diag.Verbatim)}
	}
	for _, other := range found[1:] {
		if KeyOfValue(other.Contract()) != KeyOfValue(found[0].Contract()) {
			return unknown, []diag.Diagnostic{diag.New(diag.DuplicateName, name.At, "more than one schema is named %q", name.Text).
				WithRelated(found[0].At, "one is here").WithRelated(other.At, "another is here").
				WithHelp("rename one, or put its module first, as in %s.%s", strings.TrimSuffix(path.Base(other.At.File), path.Ext(other.At.File)), other.Name)}
		}
	}
	return found[0], nil
}
