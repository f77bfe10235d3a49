package dbt

import (
	"slices"
	"strings"
)

// Names is a set of macros' names, without their packages.
type Names map[string]bool

// Has reports whether the set has a name.
func (n Names) Has(name string) bool { return n[name] }

// dispatched gives the name by which a macro such as duckdb__hash is called.
func dispatched(name string) string {
	if _, called, found := strings.Cut(name, "__"); found && called != "" {
		return called
	}
	return name
}

// callers gives the names of the macros that pass a test, and of all that call them at any distance.
func (m *Manifest) callers(test func(*Macro) bool) Names {
	var queue []string
	for id, macro := range m.Macros {
		if test(macro) {
			queue = append(queue, id)
		}
	}
	if len(queue) == 0 {
		return Names{}
	}
	calledBy := map[string][]string{}
	for id, macro := range m.Macros {
		for _, called := range macro.DependsOn.Macros {
			calledBy[called] = append(calledBy[called], id)
		}
	}
	names := Names{}
	for ; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		names[m.Macros[id].Name], queue = true, append(queue, calledBy[id]...)
		delete(calledBy, id)
	}
	return names
}

// HasMacro reports whether any package had a macro of this name.
func (m *Manifest) HasMacro(name string) bool { return m.macroNames[name] }

// warehouseCalls are the ways in which a tag learns what is not in its own text.
var warehouseCalls = []string{
	"run_query", "statement", "load_result", "load_relation", "load_cached_relation", "get_columns_in_relation", "get_columns_in_query",
	"get_column_schema_from_query", "get_missing_columns", "get_relation", "list_relations", "list_relations_without_caching", "graph",
}

// AskingWarehouse gives the macros and functions whose result depends on the tables that are in the warehouse.
func (m *Manifest) AskingWarehouse() Names {
	names := m.callers(func(macro *Macro) bool {
		asks := func(call string) bool { return strings.Contains(macro.SQL, call+"(") }
		return macro.Name != "is_incremental" && (slices.ContainsFunc(warehouseCalls, asks) || strings.Contains(macro.SQL, "graph.nodes"))
	})
	for _, call := range warehouseCalls {
		names[call] = true
	}
	return names
}

// ReadingConfig gives the macros and the variables through which a tag can read its node's configuration.
func (m *Manifest) ReadingConfig() Names {
	names := m.callers(func(macro *Macro) bool { return strings.Contains(macro.SQL, "config.") })
	names["config"] = true
	return names
}

// MacroText is a file of macros as it is now.
type MacroText struct {
	// Package is its package's name, and File is relative to that package.
	Package, File, Text string
}

// Outdated gives the macros that may expand otherwise than at the compile. Packages names those whose files are all given.
func (m *Manifest) Outdated(files []MacroText, packages []string) Names {
	texts := make(map[[2]string]string, len(files))
	for _, f := range files {
		texts[[2]string{f.Package, f.File}] = Normalized(f.Text)
	}
	known := make(map[[2]string]bool, len(m.Macros))
	changed := Names{}
	for _, macro := range m.Macros {
		known[[2]string{macro.Package, macro.Name}] = true
		// A generic test or a materialization expands in no model.
		isMacro := strings.HasPrefix(strings.TrimLeft(macro.SQL, "{%-+ \t\r\n"), "macro")
		if isMacro && slices.Contains(packages, macro.Package) && !strings.Contains(texts[[2]string{macro.Package, macro.File}], Normalized(macro.SQL)) {
			changed[dispatched(macro.Name)] = true
		}
	}
	// A new macro may take the place of another package's.
	for _, f := range files {
		for _, name := range macrosIn(f.Text) {
			if !known[[2]string{f.Package, name}] {
				changed[dispatched(name)] = true
			}
		}
	}
	names := m.callers(func(macro *Macro) bool { return changed[dispatched(macro.Name)] })
	for name := range changed {
		names[name] = true
	}
	return names
}

func macrosIn(text string) (names []string) {
	tokens, _ := scan(text) // What follows a fault is not compiled.
	for _, t := range tokens {
		if t.kind == statementToken && len(t.words) > 1 && t.words[0].text == "macro" {
			names = append(names, t.words[1].text)
		}
	}
	return names
}
