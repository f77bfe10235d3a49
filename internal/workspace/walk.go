package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers"
)

// folder is a folder being walked, with the .gitignore patterns that hold in it.
type folder struct {
	path     string
	patterns []gitignore.Pattern
}

func segments(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

// openFolder starts a walk, with the patterns of the folders above it in its
// repository. If those ignore the folder itself they are dropped, since it was asked for.
func openFolder(dir string) folder {
	var above []string
	for at := dir; !exists(filepath.Join(at, ".git")); at = filepath.Dir(at) {
		if at == filepath.Dir(at) {
			above = nil
			break
		}
		above = append(above, filepath.Dir(at))
	}
	var f folder
	for _, parent := range slices.Backward(above) {
		f = f.enter(parent)
	}
	if f.ignores(dir, true) {
		f = folder{}
	}
	return f.enter(dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f folder) enter(dir string) folder {
	f.path = dir
	text, _ := readText(filepath.Join(dir, ".gitignore"))
	for line := range strings.Lines(strings.TrimPrefix(text, diag.BOM)) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			f.patterns = append(slices.Clip(f.patterns), gitignore.ParsePattern(line, segments(dir)))
		}
	}
	return f
}

func (f folder) ignores(path string, isDir bool) bool {
	return strings.HasPrefix(filepath.Base(path), ".") || len(f.patterns) > 0 && gitignore.NewMatcher(f.patterns).Match(segments(path), isDir)
}

// passesOver reports whether a folder within f holds nothing of the user's own.
func (f folder) passesOver(dir string) bool {
	return f.ignores(dir, true) || slices.Contains([]string{"node_modules", "__pycache__", "site-packages"}, filepath.Base(dir)) ||
		exists(filepath.Join(dir, "pyvenv.cfg")) || exists(filepath.Join(dir, "conda-meta"))
}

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
			roots = append(roots, openFolder(dir).projectsBelow()...)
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

func (f folder) projectsBelow() (roots []string) {
	entries, _ := os.ReadDir(f.path) // a project's own walk reports a folder that cannot be read
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if dir := filepath.Join(f.path, entry.Name()); !f.passesOver(dir) {
			if projectFile(dir) != "" {
				roots = append(roots, dir)
			}
			roots = append(roots, f.enter(dir).projectsBelow()...)
		}
	}
	return roots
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
	return !f.passesOver(dir) && !s.excludes(relative) && projectFile(dir) == ""
}

func (s scope) admitsFile(f folder, relative string) bool {
	if !analyzer.IsSource(relative) || f.ignores(s.root+string(filepath.Separator)+relative, false) || s.excludes(relative) {
		return false
	}
	return !s.project.Bauplan || !strings.EqualFold(path.Ext(relative), ".sql") || !strings.Contains(relative, "/") ||
		matchesAny(s.project.IncludePaths, relative)
}

// holds reports whether a walk would find the file, if it exists.
func (s scope) holds(relative string) bool {
	f := openFolder(s.root)
	for i, r := range relative {
		if r == '/' {
			if !s.admitsFolder(f, relative[:i]) {
				return false
			}
			f = f.enter(filepath.Join(s.root, relative[:i]))
		}
	}
	return s.admitsFile(f, relative)
}

// walk lists the project's source files and its folders, relative to its root. It follows
// a link to a folder outside the project, once; a link within it leads to files found anyway.
func (s scope) walk() (files, folders []string, err error) {
	top, err := filepath.EvalSymlinks(s.root)
	if err != nil {
		return nil, nil, unreadable(s.root, err)
	}
	followed := []string{top}
	isNew := func(link string) bool {
		target, err := filepath.EvalSymlinks(link)
		if err != nil || slices.ContainsFunc(followed, func(seen string) bool {
			_, below := inside(seen, target)
			_, above := inside(target, seen)
			return below || above
		}) {
			return false
		}
		followed = append(followed, target)
		return true
	}
	var visit func(f folder, relative string) error
	visit = func(f folder, relative string) error {
		entries, err := os.ReadDir(f.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unreadable(f.path, err)
		}
		folders = append(folders, relative)
		for _, entry := range entries {
			name, isDir := relative+entry.Name(), entry.IsDir()
			if entry.Type()&fs.ModeSymlink != 0 {
				info, err := os.Stat(filepath.Join(s.root, name))
				isDir = err == nil && info.IsDir()
			}
			switch {
			case !isDir && s.admitsFile(f, name):
				files = append(files, name)
			case isDir && s.admitsFolder(f, name) && (entry.IsDir() || isNew(filepath.Join(s.root, name))):
				if err := visit(f.enter(filepath.Join(s.root, name)), name+"/"); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err = visit(openFolder(s.root), "")
	return files, folders, err
}
