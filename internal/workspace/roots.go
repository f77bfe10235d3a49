package workspace

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/pyproject"
)

// Roots are folders that are checked, each as one snapshot.
type Roots struct {
	// Dirs is absolute and sorted.
	Dirs []string
	// Loose has those of them that are no project but Python alone, each with the paths in it that were asked for.
	Loose map[string][]string
}

// Find lists the project at or above each path, and those below it. Where there is none, it lists dbt's.
func Find(paths ...string) (roots []string, err error) {
	found, err := findRoots("", paths, false)
	return slices.DeleteFunc(found.Dirs, func(dir string) bool { return found.Loose[dir] != nil }), err
}

// Discover is Find, with the loose Python at each path that has no project. Beside projects, Python
// counts only under a [tool.lakepact]. Where there is no pyproject.toml, imports may start at the folder working.
// A dbt project's folder that is among the paths counts in any case. With no path, it looks at the folder working.
func Discover(working string, paths ...string) (Roots, error) {
	if len(paths) == 0 && working != "" {
		return findRoots(working, []string{working}, false)
	}
	return findRoots(working, paths, true)
}

func findRoots(working string, paths []string, named bool) (roots Roots, _ error) {
	var loose []string
	for _, given := range paths {
		path, err := existing(given)
		if err != nil {
			return roots, err
		}
		if filepath.Base(path) == pyproject.FileName || filepath.Base(path) == dbtproject.File {
			path = filepath.Dir(path)
		}
		above := ownRootOf(path)
		projects, configured := rootsBelow(path)
		roots.Dirs = append(roots.Dirs, projects...)
		switch {
		case named && isDbtRoot(path) && above != path && (above == "" || dbtRootOf(above) != path):
			roots.Dirs = append(roots.Dirs, path)
		case above != "":
			roots.Dirs = append(roots.Dirs, above)
		case len(projects) == 0 && dbtRootAbove(path) != "":
			roots.Dirs = append(roots.Dirs, dbtRootAbove(path))
		case len(projects) == 0:
			roots.Dirs, loose = append(roots.Dirs, dbtRootsBelow(path)...), append(loose, path)
		case hasSettings(looseRootOf(path, working)):
			loose = append(loose, path)
		default:
			loose = append(loose, configured...)
		}
	}
	roots.Dirs = withDbtBeside(roots.Dirs)
	roots.Loose = groupLoose(loose, working)
	roots.Dirs = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(roots.Dirs, maps.Keys(roots.Loose)))))
	return roots, nil
}

// withDbtBeside adds the dbt projects that these name outside their own folders, and drops those that they have inside.
func withDbtBeside(dirs []string) []string {
	for _, root := range slices.Clone(dirs) {
		switch named := dbtRootOf(root); {
		case named == "" || named == root:
		case within(root, named):
			dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == named && projectFile(dir) == "" })
		case isDbtRoot(named):
			dirs = append(dirs, named)
		}
	}
	return dirs
}

// RootOf gives the folder of the project that a path lies in, or else that of the dbt project, or "".
func RootOf(path string) string {
	if root := ownRootOf(path); root != "" {
		return root
	}
	return dbtRootAbove(path)
}

// ownRootOf knows no dbt projects.
func ownRootOf(path string) string {
	if root, file := projectAbove(path); file != "" {
		return root
	}
	return ""
}

// rootsBelow lists the projects below a path, and the folders outside those that have a [tool.lakepact].
func rootsBelow(path string) (projects, configured []string) {
	if !isFolder(path) {
		return nil, nil
	}
	// A project's own walk reports a folder that cannot be read.
	_ = walk(openFolder(path), func(e entry) bool {
		if !e.isDir || e.isLink || e.parent.ignores(e.path, true) {
			return false
		}
		if projectFile(e.path) != "" {
			projects = append(projects, e.path)
		} else if hasSettings(e.path) && RootOf(e.path) == "" {
			configured = append(configured, e.path)
		}
		return true
	})
	return projects, configured
}

// groupLoose gives the paths by their roots. A root takes in those below it, so that one package sees another's schemas.
func groupLoose(paths []string, working string) map[string][]string {
	byRoot := map[string][]string{}
	for _, path := range paths {
		root := looseRootOf(path, working)
		byRoot[root] = append(byRoot[root], path)
	}
	dirs := slices.Sorted(maps.Keys(byRoot))
	for i, dir := range dirs {
		takesIn := func(outer string) bool { return within(outer, dir) && readsAllOf(outer, byRoot[outer]) }
		if outer := slices.IndexFunc(dirs[:i], takesIn); outer >= 0 {
			byRoot[dirs[outer]] = append(byRoot[dirs[outer]], byRoot[dir]...)
			delete(byRoot, dir)
		}
	}
	for dir, named := range byRoot {
		byRoot[dir] = slices.Compact(slices.Sorted(slices.Values(named)))
	}
	return byRoot
}

// readsAllOf reports whether a loose root is read to any depth. If it is only the folder around a file, it may be a whole home.
func readsAllOf(root string, named []string) bool {
	return slices.Contains(named, root) || exists(filepath.Join(root, pyproject.FileName))
}

// looseRootOf gives the folder that is read for a path outside any project. It is that of the nearest
// pyproject.toml, or of an outer one in the same repository that has settings or members.
func looseRootOf(path, working string) (root string) {
	if !isFolder(path) {
		path = filepath.Dir(path)
	}
	for dir := path; ; dir = filepath.Dir(dir) {
		if p := pyProjectIn(dir); p != nil && (root == "" || p.HasSettings || p.Workspace) {
			root = dir
		}
		if dir == filepath.Dir(dir) || exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	if root != "" {
		return root
	}
	if working != "" && within(working, path) {
		path = filepath.Clean(working)
	}
	for path != filepath.Dir(path) && exists(filepath.Join(path, "__init__.py")) {
		path = filepath.Dir(path)
	}
	return path
}

func pyProjectIn(dir string) *pyproject.Root {
	text, err := ReadText(filepath.Join(dir, pyproject.FileName))
	if err != nil {
		return nil
	}
	return pyproject.Parse(pyproject.FileName, text)
}

func hasSettings(dir string) bool {
	p := pyProjectIn(dir)
	return p != nil && p.HasSettings
}

// Equal reports whether the same would be checked.
func (r Roots) Equal(other Roots) bool {
	return slices.Equal(r.Dirs, other.Dirs) && maps.EqualFunc(r.Loose, other.Loose, slices.Equal)
}

// Lacks reports whether a file that an editor opens is the user's own Python, which no project has and no loose root has considered.
func (r Roots) Lacks(file string) bool {
	if !isPython(file) || RootOf(file) != "" || slices.Contains(strings.Split(filepath.ToSlash(file), "/"), "site-packages") {
		return false
	}
	for root, named := range r.Loose {
		if within(root, file) && readsAllOf(root, named) || slices.ContainsFunc(named, func(path string) bool { return within(path, file) }) {
			return false
		}
	}
	return true
}

// Watched lists the folders and files in which a change may alter a finding.
func (r Roots) Watched() (paths []string) {
	for _, root := range r.Dirs {
		named := r.Loose[root]
		paths = append(paths, named...)
		if named == nil || readsAllOf(root, named) {
			paths = append(paths, root)
			continue
		}
		children, _ := os.ReadDir(root)
		for _, child := range children {
			if path := filepath.Join(root, child.Name()); isPython(path) || !isToolFolder(path) && mayBeImported(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
