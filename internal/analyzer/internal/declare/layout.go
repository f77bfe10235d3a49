package declare

import (
	"path"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/foreign"
	"github.com/lakepact/lakepact/internal/pyproject"
)

// layout says which modules and packages a project holds.
type layout struct {
	// files maps a path without its extension to the path.
	files   map[string]string
	folders map[string]bool
	// loose is nil in a project. Without one, offered has the folders that hold a package of each name.
	loose   *pyproject.Loose
	offered map[string][]string
}

// imported is a module or a package of the project. A plain module has no
// folder, and a package without __init__.py has no file.
type imported struct {
	file, folder string
}

func newLayout(paths []string, loose *pyproject.Loose) *layout {
	l := &layout{files: make(map[string]string, len(paths)), folders: map[string]bool{".": true}}
	for _, file := range paths {
		l.files[strings.TrimSuffix(file, path.Ext(file))] = file
		for folder := path.Dir(file); !l.folders[folder]; folder = path.Dir(folder) {
			l.folders[folder] = true
		}
	}
	if loose != nil {
		l.offer(loose)
	}
	return l
}

// child finds a module or a package in a folder.
func (l *layout) child(folder, name string) (imported, bool) {
	if folder == "" {
		return imported{}, false
	}
	place := path.Join(folder, name)
	if file, ok := l.files[place+"/__init__"]; ok {
		return imported{file, place}, true
	}
	if file, ok := l.files[place]; ok {
		return imported{file: file}, true
	}
	return imported{folder: place}, l.folders[place]
}

// top finds the first part of an absolute import.
// As in Python, a folder without __init__.py is the last resort.
func (l *layout) top(from string, parts []string) (found imported, ok bool) {
	if libraries[canonical(parts[0])] {
		return imported{}, false
	}
	holdsNext := false
	for _, root := range l.searched(from, parts[0]) {
		candidate, exists := l.child(root, parts[0])
		if !exists || candidate == (imported{file: from}) {
			continue
		}
		if candidate.file != "" {
			return candidate, true
		}
		// An installed library comes before a folder of examples that has its name.
		if !holdsNext && !foreign.Owns(parts[0]) {
			found, ok = candidate, true
			_, holdsNext = l.child(candidate.folder, parts[min(1, len(parts)-1)])
		}
	}
	return found, ok
}

// find returns the packages that an import goes through and the module that it
// names, as far as they are the project's, and whether that is all of them.
func (l *layout) find(from string, level int, dotted string) (chain []imported, whole bool) {
	parts := strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' })
	switch {
	case level > 0:
		folder := path.Join(path.Dir(from), strings.Repeat("../", level-1))
		if !l.folders[folder] {
			return nil, false
		}
		chain = []imported{{l.files[path.Join(folder, "__init__")], folder}}
	case len(parts) > 0:
		first, ok := l.top(from, parts)
		if !ok {
			return nil, false
		}
		chain, parts = []imported{first}, parts[1:]
	}
	for _, part := range parts {
		next, ok := l.child(chain[len(chain)-1].folder, part)
		if !ok {
			return chain, false
		}
		chain = append(chain, next)
	}
	return chain, len(chain) > 0
}

// loaded lists the project's files that "from module import names" runs, or with no names "import module".
func (l *layout) loaded(from string, level int, module string, names ...string) (files []string) {
	chain, whole := l.find(from, level, module)
	if whole {
		folder := chain[len(chain)-1].folder
		for _, name := range names {
			sub, _ := l.child(folder, name)
			chain = append(chain, sub)
		}
	}
	for _, part := range chain {
		if part.file != "" {
			files = append(files, part.file)
		}
	}
	return files
}

// searched lists the folders in which a file's import of a top-level name is sought.
// In a project they are a run's sys.path.
func (l *layout) searched(from, name string) []string {
	own := path.Dir(from)
	if l.loose == nil {
		return []string{own, ".", "src"}
	}
	var folders []string
	above := own
	for above != "." && l.files[above+"/__init__"] != "" {
		above = path.Dir(above)
	}
	folders = append(folders, above)
	roots := l.loose.Above(from)
	for _, root := range roots {
		folders = append(folders, root.ImportFolders()...)
	}
	// A module of a package sees those beside it only when it is run as a script.
	folders = append(folders, ".", "src", own)
	if other := l.offered[name]; len(other) == 1 {
		folders = append(folders, other[0])
	}
	return folders
}

// offer notes the packages that each root would install. Another root may import one if no second root has its name.
func (l *layout) offer(loose *pyproject.Loose) {
	l.loose, l.offered = loose, map[string][]string{}
	var folders []string
	for _, root := range loose.Roots {
		folders = append(folders, root.ImportFolders()...)
	}
	for folder := range l.folders {
		parent := path.Dir(folder)
		if (l.files[folder+"/__init__"] != "" || path.Base(parent) == "src") && slices.Contains(folders, parent) {
			l.offered[path.Base(folder)] = append(l.offered[path.Base(folder)], parent)
		}
	}
}
