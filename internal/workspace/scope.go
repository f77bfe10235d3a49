package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
)

// Find lists the project at or above each path, and those below it.
func Find(paths ...string) (roots []string, err error) {
	for _, given := range paths {
		dir, err := existing(given)
		if err != nil {
			return nil, err
		}
		if root := RootOf(dir); root != "" {
			roots = append(roots, root)
		}
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			roots = append(roots, projectsBelow(dir)...)
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots), nil
}

// RootOf gives the folder of the project that a path lies in, or "".
func RootOf(path string) string {
	if root, file := projectAbove(path); file != "" {
		return root
	}
	return ""
}

func projectsBelow(dir string) (roots []string) {
	// A project's own walk reports a folder that cannot be read.
	_ = walk(openFolder(dir), func(e entry) bool {
		if !e.isDir || e.isLink || e.parent.ignores(e.path, true) {
			return false
		}
		if projectFile(e.path) != "" {
			roots = append(roots, e.path)
		}
		return true
	})
	return roots
}

// IsSource reports whether a file's name is one that a project could be read from.
func IsSource(path string) bool { return analyzer.IsSource(filepath.Base(path)) || isProjectFile(path) }

// ChangesScope reports whether a change to a file may change which projects there are, or which files they have.
func ChangesScope(path string) bool { return isProjectFile(path) || IsIgnoreFile(path) }

func isProjectFile(path string) bool {
	return slices.Contains(parsers.ProjectFiles, filepath.Base(path))
}

// scope decides which files are a project's.
type scope struct {
	root    string
	project *parsers.Project
}

func matchesAny(globs []string, relative string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.Trim(path.Clean(glob), "/")
		return doublestar.MatchUnvalidated(glob, relative) || doublestar.MatchUnvalidated(glob+"/**", relative)
	})
}

// excludes matches a glob with no slash at any depth, as .gitignore does.
func (s scope) excludes(relative string) bool {
	return matchesAny(s.project.Exclude, relative) || matchesAny(s.project.Exclude, path.Base(relative))
}

func (s scope) admitsFolder(f folder, relative string) bool {
	dir := filepath.Join(s.root, relative)
	return !f.ignores(dir, true) && !s.excludes(relative) && projectFile(dir) == ""
}

func (s scope) admitsFile(f folder, relative string) bool {
	if !analyzer.IsSource(relative) || f.ignores(filepath.Join(s.root, relative), false) || s.excludes(relative) {
		return false
	}
	return !s.project.Bauplan || analyzer.LanguageOf(relative) != source.SQL || !strings.Contains(relative, "/") ||
		matchesAny(s.project.IncludePaths, relative)
}

// holds reports whether a walk would find the file, if it exists.
func (s scope) holds(relative string) bool {
	f := openFolder(s.root)
	for i, r := range relative {
		if r == '/' {
			dir := filepath.Join(s.root, relative[:i])
			if isToolFolder(dir) || !s.admitsFolder(f, relative[:i]) {
				return false
			}
			f = f.enter(dir)
		}
	}
	return s.admitsFile(f, relative)
}

// files lists the project's source files, relative to its root.
func (s scope) files() (files []string, err error) {
	err = walk(openFolder(s.root), func(e entry) bool {
		if !e.isDir && s.admitsFile(e.parent, e.relative) {
			files = append(files, e.relative)
		}
		return e.isDir && s.admitsFolder(e.parent, e.relative)
	})
	return files, err
}
