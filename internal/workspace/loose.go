package workspace

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/pyproject"
	"github.com/lakepact/lakepact/internal/source"
)

// Loose reports whether it is Python alone, with no project file and no catalog.
func (p *Project) Loose() bool { return p.Snapshot.Project().Loose != nil }

// readLoose reads the Python below a root, and notes each pyproject.toml on the way.
func (w *Workspace) readLoose(ctx context.Context, root string, named []string) (*pyproject.Loose, map[string]string, error) {
	s := looseScope{root, &pyproject.Loose{Whole: w.options.Whole}}
	for _, given := range named {
		relative, _ := inside(root, given)
		s.Named = append(s.Named, relative)
	}
	entered := map[string]bool{}
	var enter func(dir string)
	enter = func(dir string) {
		if entered[dir] {
			return
		}
		entered[dir] = true
		enter(path.Dir(dir))
		file := path.Join(dir, pyproject.FileName)
		if text, err := w.read(filepath.Join(root, file)); err == nil {
			settings := pyproject.Parse(file, text)
			settings.CheckSrc(func(folder string) bool { return isFolder(filepath.Join(root, folder)) })
			s.Roots = append(s.Roots, settings)
		}
	}
	enter(".")
	found := map[string]bool{}
	for _, start := range slices.Concat([]string{"."}, s.Named) {
		switch {
		case !isFolder(filepath.Join(root, start)):
			enter(path.Dir(start))
			found[start] = true
		case start == "." && len(found) == 0 || !s.reaches(".", start+"/"):
			enter(start)
			s.walk(start, enter, func(file string) { found[file] = true })
		}
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(file string) bool { return !isPython(file) })
	texts, err := w.readFiles(ctx, root, files, s.holds, func(err error) error {
		w.options.Note("Skipped a file: " + err.Error())
		return nil
	})
	return s.Loose, texts, err
}

// looseScope decides which files are read where there is no project. It leaves out what Ruff does, and as
// there, a path that is asked for is read whatever would leave it out.
type looseScope struct {
	root string
	*pyproject.Loose
}

var (
	builtFolders     = []string{"venv", "dist", "_build", "buck-out", "__pypackages__"}
	looseIgnoreFiles = []string{".git/info/exclude", ignoreFile, searchIgnoreFile}
)

func isPython(file string) bool { return analyzer.LanguageOf(file) == source.Python }

// walk visits the files below a folder, and calls enter before it judges what a folder holds.
func (s looseScope) walk(start string, enter, visit func(relative string)) {
	// A folder that cannot be read holds nothing that Python could import.
	_ = walk(openFolderWith(filepath.Join(s.root, start), looseIgnoreFiles), func(e entry) bool {
		relative := path.Join(start, e.relative)
		switch {
		case e.isDir && !e.isLink && s.admits(start, e.parent, relative, true):
			enter(relative)
			return true
		case !e.isDir && s.admits(start, e.parent, relative, false):
			visit(relative)
		}
		return false
	})
}

// admits reports whether a walk from start takes an entry of a folder that it has entered.
func (s looseScope) admits(start string, parent folder, relative string, isDir bool) bool {
	absolute := filepath.Join(s.root, relative)
	if !isDir && !isPython(relative) || parent.ignores(absolute, isDir) || s.excludes(relative) && !s.excludes(start) {
		return false
	}
	if !isDir {
		return true
	}
	if slices.Contains(builtFolders, path.Base(relative)) || projectFile(absolute) != "" || isDbtRoot(absolute) && !s.leadsToNamed(relative) {
		return false
	}
	return s.leadsToNamed(relative) || s.Names(relative) || len(s.Above(relative)) > 0 || mayBeImported(absolute)
}

func (s looseScope) leadsToNamed(relative string) bool {
	return slices.ContainsFunc(s.Named, func(named string) bool { return pyproject.Within(relative, named) })
}

func (s looseScope) excludes(relative string) bool {
	return slices.ContainsFunc(s.Above(path.Dir(relative)), func(root *pyproject.Root) bool {
		return relative != "." && excluded(root.Exclude, strings.TrimPrefix(relative, root.Dir()+"/"))
	})
}

// mayBeImported reports whether a folder is named src, or has a Python file of its own.
func mayBeImported(dir string) bool {
	children, _ := os.ReadDir(dir)
	return filepath.Base(dir) == "src" || slices.ContainsFunc(children, func(child os.DirEntry) bool { return isPython(child.Name()) })
}

// reaches reports whether a walk from start would find a file, or a folder whose path ends in a slash.
func (s looseScope) reaches(start, relative string) bool {
	f, at := openFolderWith(filepath.Join(s.root, start), looseIgnoreFiles), start
	rest := strings.TrimPrefix(relative, start+"/")
	for name, below, isDir := strings.Cut(rest, "/"); name != ""; name, below, isDir = strings.Cut(below, "/") {
		at = path.Join(at, name)
		absolute := filepath.Join(s.root, at)
		if isDir && (isToolFolder(absolute) || isLink(absolute)) || !s.admits(start, f, at, isDir) {
			return false
		}
		f = f.enter(absolute)
	}
	return true
}

// holds reports whether a file would be read, if it exists.
func (s looseScope) holds(relative string) bool {
	return isPython(relative) && slices.ContainsFunc(slices.Concat([]string{"."}, s.Named), func(start string) bool {
		return start == relative || pyproject.Within(start, relative) && s.reaches(start, relative)
	})
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}
