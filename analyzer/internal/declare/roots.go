package declare

import (
	"path"
	"slices"

	"github.com/lakepact/lakepact/internal/pyproject"
)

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
