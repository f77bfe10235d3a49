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
func Expand(patterns []string) ([]string, error) {
	var paths []string
	for _, pattern := range patterns {
		if _, err := os.Stat(pattern); err == nil || !strings.ContainsAny(pattern, "*?[") {
			paths = append(paths, pattern)
			continue
		}
		matches, err := glob(filepath.Clean(pattern))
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

func glob(pattern string) ([]string, error) {
	// Brackets in the leading folders that exist are part of their names.
	dir := filepath.Dir(pattern)
	for !isFolder(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	rest, err := filepath.Rel(dir, pattern)
	if err != nil {
		return nil, err
	}
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if slices.Contains(strings.Split(rest, "/"), "**") {
		// As in a shell. Hidden folders and links hold second copies of files, and the catalog's own.
		options = append(options, doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithNoFollow())
	}
	matches, err := doublestar.Glob(os.DirFS(dir), plainBraces.Replace(rest), options...)
	slices.SortFunc(matches, func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) })
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return slices.Compact(matches), err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
