package datafile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Expand turns each pattern into the files it matches, in name order. A name that exists is never taken for
// a pattern, so "data [old].csv" means itself.
func Expand(patterns []string) ([]string, error) { return expand(patterns, nil) }

// expand also names what it skips, unless report is nil.
func expand(patterns []string, report *notes) ([]string, error) {
	var paths []string
	for _, pattern := range patterns {
		if _, err := os.Stat(pattern); err == nil || !strings.ContainsAny(pattern, "*?[") {
			paths = append(paths, pattern)
			continue
		}
		matches, err := glob(filepath.Clean(pattern), report)
		if err != nil && !errors.Is(err, doublestar.ErrBadPattern) {
			return nil, fmt.Errorf("cannot list the files of %s: %w", pattern, err)
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("%w %s", ErrNoMatch, pattern)
		}
		paths = append(paths, matches...)
	}
	return paths, nil
}

// ErrNoMatch is wrapped by the error for a pattern that matches nothing.
var ErrNoMatch = errors.New("no file matches")

var plainBraces = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

func glob(pattern string, report *notes) ([]string, error) {
	// Brackets in the leading folders that exist are part of their names.
	dir := filepath.Dir(pattern)
	for !isFolder(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	rest, err := filepath.Rel(dir, pattern)
	if err != nil {
		return nil, err
	}
	var matches []string
	rest = plainBraces.Replace(rest)
	if slices.Contains(strings.Split(rest, "/"), "**") {
		matches, err = tree{dir}.glob(rest, report)
	} else {
		matches, err = doublestar.Glob(os.DirFS(dir), rest, doublestar.WithFailOnIOErrors())
	}
	matches = inNameOrder(slices.DeleteFunc(matches, isHadoopMarker))
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches, err
}

// isHadoopMarker recognises the files without rows that Spark leaves beside its output.
func isHadoopMarker(path string) bool {
	name := filepath.Base(path)
	return name == "_SUCCESS" || strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc")
}

func inNameOrder(paths []string) []string {
	slices.SortFunc(paths, func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) })
	return slices.Compact(paths)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
