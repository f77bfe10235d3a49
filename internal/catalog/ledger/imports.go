package ledger

import (
	"fmt"
	"slices"
)

// Import is a data file that a write loaded.
type Import struct {
	// Name is the last part of its path. Path, Content and Stamp are digests.
	Name    string `json:"name"`
	Path    string `json:"path"`
	Content string `json:"content"`
	// Stamp is what a bucket said of the content, by which the file is known without being read.
	Stamp string `json:"stamp,omitempty"`
	// Once is set if the writer asked that the table get the file only once.
	Once bool `json:"once,omitempty"`
}

// Writes returns the writes that went into a version, back to the one that replaced all rows.
// It leaves out those that were undone or lost a conflict, but not those whose rows a later one removed.
func Writes(r Records, v *Version) []*Version {
	var writes []*Version
	undone := map[string]bool{}
	walk := versionWalk(r, builtOn)
	walk.paint(idOf(v), left)
	for id := range walk.steps {
		switch w := r.Version(id); {
		case w.Kind == Undone:
			for _, other := range w.Undoes {
				undone[other] = true
			}
		case w.Exists() && w.Kind != Chosen && len(w.Prev) < 2 && !undone[id]:
			writes = append(writes, w)
		}
	}
	return writes
}

// importedTwice refuses to join two sides that each loaded a file which was to be loaded once.
func importedTwice(r Records, source, target *Version) error {
	var theirs []Import
	for _, v := range since(r, source, target) {
		theirs = append(theirs, v.Imported...)
	}
	if len(theirs) == 0 {
		return nil
	}
	// once says, by content and by path, whether the target asked for it.
	once := map[string]bool{}
	for _, file := range theirs {
		once[file.Content], once[file.Path] = once[file.Content] || file.Once, once[file.Path] || file.Once
	}
	for _, v := range since(r, target, source) {
		for _, file := range v.Imported {
			isTwice := func(digest string) bool {
				asked, found := once[digest]
				return found && (asked || file.Once)
			}
			if slices.ContainsFunc([]string{file.Content, file.Path}, isTwice) {
				return fmt.Errorf("both sides imported %s, which was to be imported once", file.Name)
			}
		}
	}
	return nil
}

func idsOf(versions []*Version) []string {
	ids := make([]string, len(versions))
	for i, v := range versions {
		ids[i] = v.ID
	}
	return ids
}
