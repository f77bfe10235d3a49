package pyproject

import (
	"slices"
	"strings"
)

// Loose describes a folder of Python files that has no project file. Its paths start at that folder.
type Loose struct {
	// Roots has each pyproject.toml, an outer one before those below it.
	Roots []*Root
	// Named has the files and folders that were asked for. The others are read for what these import.
	Named []string
	// Whole means that every file is checked, named or not.
	Whole bool
}

// Within reports whether a path is a folder itself, or lies below it.
func Within(folder, file string) bool {
	rest, ok := strings.CutPrefix(file, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

// Names reports whether a path was asked for, alone or with its folder.
func (l *Loose) Names(file string) bool {
	return slices.ContainsFunc(l.Named, func(named string) bool { return Within(named, file) })
}

// Checks reports whether a file's findings are wanted. In a project, which has a nil Loose, all are.
func (l *Loose) Checks(file string) bool {
	return l == nil || l.Whole || l.Names(file)
}

// Above lists the roots that hold a path, the nearest first.
func (l *Loose) Above(file string) (roots []*Root) {
	for _, root := range slices.Backward(l.Roots) {
		if Within(root.Dir(), file) {
			roots = append(roots, root)
		}
	}
	return roots
}

// SettingsOf gives the nearest root above a file that has a [tool.lakepact], or nil.
func (l *Loose) SettingsOf(file string) *Root {
	for _, root := range l.Above(file) {
		if root.HasSettings {
			return root
		}
	}
	return nil
}

// Root gives the pyproject.toml at a path, or nil. It may be called on a nil Loose.
func (l *Loose) Root(file string) *Root {
	if l != nil {
		for _, root := range l.Roots {
			if root.File == file {
				return root
			}
		}
	}
	return nil
}
