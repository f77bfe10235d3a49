package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/pyproject"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/parsers"
)

// IsSource reports whether a file's name is one that a project could be read from.
func IsSource(path string) bool {
	return isSourceAnywhere(path) || isReadByDbt(path) && dbtRootAbove(filepath.Dir(path)) != ""
}

func isSourceAnywhere(path string) bool {
	return analyzer.IsSource(filepath.Base(path)) || testfile.Is(path) || isProjectFile(path)
}

// ChangesScope reports whether a change to a file may change which projects there are, or which files they have.
func ChangesScope(path string) bool { return isProjectFile(path) || IsIgnoreFile(path) }

func isProjectFile(path string) bool {
	return slices.Contains(parsers.ProjectFiles, filepath.Base(path)) || filepath.Base(path) == pyproject.FileName || filepath.Base(path) == dbtproject.File
}

// scope decides which files are a project's.
type scope struct {
	root    string
	project *parsers.Project
	// dbt is the dbt project in it, whose files are not among them, or nil.
	dbt *dbtproject.Project
}

func matchesAny(globs []string, relative string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.Trim(path.Clean(glob), "/")
		return doublestar.MatchUnvalidated(glob, relative) || doublestar.MatchUnvalidated(glob+"/**", relative)
	})
}

// excluded matches a glob with no slash at any depth, as .gitignore does.
func excluded(globs []string, relative string) bool {
	return matchesAny(globs, relative) || matchesAny(globs, path.Base(relative))
}

func (s scope) excludes(relative string) bool { return excluded(s.project.Exclude, relative) }

func (s scope) admitsFolder(f folder, relative string) bool {
	dir := filepath.Join(s.root, relative)
	return !f.ignores(dir, true) && !s.excludes(relative) && projectFile(dir) == "" && !dbtScope{s.root, s.dbt}.takes(relative)
}

func (s scope) admitsFile(f folder, relative string) bool {
	isOfOurKind := analyzer.IsSource(relative) || testfile.Is(relative)
	if !isOfOurKind || f.ignores(filepath.Join(s.root, relative), false) || s.excludes(relative) {
		return false
	}
	if s.project.File == dbtproject.File {
		return isPython(relative) // SQL outside dbt's folders is no model.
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
