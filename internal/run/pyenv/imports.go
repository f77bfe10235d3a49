package pyenv

import (
	"regexp"
	"slices"
	"strings"
)

var importLine = regexp.MustCompile(`(?m)^([ \t]*)(?:import[ \t]+([\w., \t]+)|from[ \t]+([\w.]+)[ \t]+import)`)

// Only these are installed unasked: any other import's name need not be its package's.
var frameLibraries = map[string]string{
	"duckdb": "duckdb", "numpy": "numpy", "pandas": "pandas", "polars": "polars", "pyspark": "pyspark-client==4.1.*",
}

// Library returns the requirement for a data frame library's module, or "".
func Library(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return frameLibraries[top]
}

// Libraries returns requirements for the data frame libraries that Python
// source imports: when it is loaded, and if nested is set, inside functions too.
func Libraries(source string, nested bool) []string {
	var found []string
	for _, match := range importLine.FindAllStringSubmatch(strings.TrimPrefix(source, "\ufeff"), -1) {
		if match[1] != "" && !nested {
			continue
		}
		for clause := range strings.SplitSeq(match[2]+match[3], ",") {
			module, _, _ := strings.Cut(strings.TrimSpace(clause), " ")
			if library := Library(module); library != "" && !slices.Contains(found, library) {
				found = append(found, library)
			}
		}
	}
	return found
}
