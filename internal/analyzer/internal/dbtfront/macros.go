package dbtfront

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// macroNames is a set of macros' names, without their packages.
type macroNames map[string]bool

// has reports whether the set has a name.
func (n macroNames) has(name string) bool { return n[name] }

// dispatched gives the name by which a macro such as duckdb__hash is called.
func dispatched(name string) string {
	if _, called, found := strings.Cut(name, "__"); found && called != "" {
		return called
	}
	return name
}

// callers gives the names of the macros that pass a test, and of all that call them at any distance.
func callers(m *dbt.Manifest, test func(*dbt.Macro) bool) macroNames {
	var queue []string
	for id, macro := range m.Macros {
		if test(macro) {
			queue = append(queue, id)
		}
	}
	if len(queue) == 0 {
		return macroNames{}
	}
	calledBy := map[string][]string{}
	for id, macro := range m.Macros {
		for _, called := range macro.DependsOn.Macros {
			calledBy[called] = append(calledBy[called], id)
		}
	}
	names := macroNames{}
	for ; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		names[m.Macros[id].Name], queue = true, append(queue, calledBy[id]...)
		delete(calledBy, id)
	}
	return names
}

// warehouseCalls are the ways in which a tag learns what is not in its own text.
var warehouseCalls = []string{
	"run_query", "statement", "load_result", "load_relation", "load_cached_relation", "get_columns_in_relation", "get_columns_in_query",
	"get_column_schema_from_query", "get_missing_columns", "get_relation", "list_relations", "list_relations_without_caching", "graph",
}

// askingWarehouse gives the macros and functions whose result depends on the tables that are in the warehouse.
func askingWarehouse(m *dbt.Manifest) macroNames {
	names := callers(m, func(macro *dbt.Macro) bool {
		asks := func(call string) bool { return strings.Contains(macro.SQL, call+"(") }
		return macro.Name != "is_incremental" && (slices.ContainsFunc(warehouseCalls, asks) || strings.Contains(macro.SQL, "graph.nodes"))
	})
	for _, call := range warehouseCalls {
		names[call] = true
	}
	return names
}

// readingConfig gives the macros and the variables through which a tag can read its node's configuration.
func readingConfig(m *dbt.Manifest) macroNames {
	names := callers(m, func(macro *dbt.Macro) bool { return strings.Contains(macro.SQL, "config.") })
	names["config"] = true
	return names
}

// macroText is a file of macros as it is now.
type macroText struct {
	// Package is its package's name, and File is relative to that package.
	Package, File, Text string
}

// outdatedMacros gives the macros that may expand otherwise than at the compile. packages names those whose files are all given.
func outdatedMacros(m *dbt.Manifest, files []macroText, packages []string) macroNames {
	texts := make(map[[2]string]string, len(files))
	for _, f := range files {
		texts[[2]string{f.Package, f.File}] = dbt.Normalized(f.Text)
	}
	known := make(map[[2]string]bool, len(m.Macros))
	changed := macroNames{}
	for _, macro := range m.Macros {
		known[[2]string{macro.Package, macro.Name}] = true
		// A generic test or a materialization expands in no model.
		isMacro := strings.HasPrefix(strings.TrimLeft(macro.SQL, "{%-+ \t\r\n"), "macro")
		if isMacro && slices.Contains(packages, macro.Package) && !strings.Contains(texts[[2]string{macro.Package, macro.File}], dbt.Normalized(macro.SQL)) {
			changed[dispatched(macro.Name)] = true
		}
	}
	// A new macro may take the place of another package's.
	for _, f := range files {
		for _, name := range dbt.MacrosIn(f.Text) {
			if !known[[2]string{f.Package, name}] {
				changed[dispatched(name)] = true
			}
		}
	}
	names := callers(m, func(macro *dbt.Macro) bool { return changed[dispatched(macro.Name)] })
	for name := range changed {
		names[name] = true
	}
	return names
}

// ownMacros gives the names under which the project has a macro of its own, which may take the place of a test of dbt's.
func ownMacros(project *dbtproject.Project) macroNames {
	names := macroNames{}
	for _, macro := range project.Manifest.Macros {
		if macro.Package == project.Name {
			names[dispatched(macro.Name)] = true
		}
	}
	return names
}
