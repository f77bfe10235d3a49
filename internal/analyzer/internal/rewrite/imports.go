package rewrite

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// readImports notes the imports at the top of the file, and every name that it binds.
func (w *writer) readImports(module *python.Module) {
	top := true
	for i, statement := range module.Body {
		pytree.Bindings(statement, func(name python.Ident) { w.taken[name.Name] = true })
		if top {
			top = w.noteImport(statement) || i == 0 && pytree.Docstring(module.Body) != nil
		}
		if top {
			end, after := statement.Span().End, w.importsEnd
			w.importsEnd = min(len(w.text), end+strings.IndexByte(w.text[end:]+"\n", '\n')+1)
			w.noteLines(statement, after)
		}
	}
}

// noteImport reports whether a statement is an import.
func (w *writer) noteImport(statement python.Stmt) bool {
	switch statement := statement.(type) {
	case *python.Import:
		for _, alias := range statement.Names {
			w.imported[alias.Name.Name] = cmp.Or(alias.As.Name, alias.Name.Name)
		}
	case *python.ImportFrom:
		module := strings.Repeat(".", statement.Level) + statement.Module.Name
		for _, alias := range statement.Names {
			w.imported[module+"."+alias.Name.Name] = cmp.Or(alias.As.Name, alias.Name.Name)
		}
		w.lists[module] = cmp.Or(w.lists[module], statement)
	default:
		return false
	}
	return true
}

// usualNames are those under which a module is imported whole. Of any other, single names are.
var usualNames = map[string]string{
	"lakepact": "lp", "bauplan": "bauplan", "pyarrow": "pa", "polars": "pl", "pandas": "pd", "pyspark": "pyspark", "datetime": "datetime",
}

// member spells a name of a module as the file's imports allow. Failing that, it adds
// the name to the file's import from that module, and only then adds an import.
func (w *writer) member(module, name string) string {
	dotted := module + "." + name
	isFree := !w.taken[name] && !strings.Contains(name, ".")
	switch {
	case w.imported[dotted] != "":
		return w.imported[dotted]
	case w.imported[module] != "":
		return w.imported[module] + "." + name
	case w.imported[module+".*"] != "" && isFree:
		return name
	case w.lists[module] != nil && isFree:
		w.imported[dotted], w.taken[name], w.extended[module] = name, true, append(w.extended[module], name)
		return name
	case usualNames[module] != "":
		w.imported[module] = w.add(importLine{module: module, text: "import "}, module, usualNames[module])
		return w.imported[module] + "." + name
	}
	w.imported[dotted] = w.add(importLine{module: module, text: "from " + module + " import ", isFrom: true}, name, name)
	return w.imported[dotted]
}

// add ends an import with a name, and gives the name that it binds.
func (w *writer) add(line importLine, name, usual string) string {
	bound := w.fresh(usual)
	if bound != name {
		name += " as " + bound
	}
	line.text += name
	w.missing = append(w.missing, line)
	return bound
}

func (w *writer) uses(module string) bool { return w.imported[module] != "" || w.lists[module] != nil }

// own spells one of Lakepact's names.
func (w *writer) own(name string) string {
	switch {
	case w.directive != "":
		return name
	case !w.uses("lakepact") && (w.uses("bauplan") || w.sources.Project.Bauplan):
		return w.member("bauplan", name)
	}
	return w.member("lakepact", name)
}

func (w *writer) annotated() string {
	if w.directive != "" {
		return "Annotated"
	}
	if name := w.imported["typing_extensions.Annotated"]; name != "" {
		return name
	}
	return w.member("typing", "Annotated")
}

// imports gives the edits that add the imports needed so far.
func (w *writer) imports() (edits []diag.Edit) {
	for _, module := range slices.Sorted(maps.Keys(w.extended)) {
		for _, name := range slices.Sorted(slices.Values(w.extended[module])) {
			edits = append(edits, w.extend(w.lists[module].Names, name))
		}
	}
	return append(edits, w.insertImports()...)
}

// extend adds a name to a list of imported ones in its order, on a line of its own if they have theirs.
func (w *writer) extend(list []python.Alias, name string) diag.Edit {
	separator, before := ", ", w.text[:list[0].Name.At.Start]
	if head := strings.TrimRight(before, " \t"); strings.HasSuffix(head, "\n") && !strings.HasSuffix(strings.TrimSpace(head), `\`) {
		separator = "," + w.newline + before[len(head):]
	}
	if i := slices.IndexFunc(list, func(alias python.Alias) bool { return alias.Name.Name > name }); i >= 0 {
		return diag.Insert(w.path, list[i].Name.At.Start, name+separator)
	}
	last := list[len(list)-1]
	return diag.Insert(w.path, max(last.Name.At.End, last.As.At.End), separator+name)
}

// Name spells one of Lakepact's names for a file, with the edits that import it.
func Name(s *front.Sources, path, name string) (string, []diag.Edit) {
	w := newWriter(s, path)
	name = w.own(name)
	return name, w.imports()
}
