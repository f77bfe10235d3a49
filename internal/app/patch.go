package app

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
)

const noFile = "/dev/null"

// patchOf writes a change as a unified diff, to be applied in the nearest folder at or above dir that holds all its files.
// A move is a removal and an addition: with Git's own headers, git apply would take paths from the top of the repository.
func patchOf(w ide.Workspace, change *ide.Change, dir string) (patch, folder string, err error) {
	texts, movedTo := editedTexts(w, change), map[string]string{}
	for _, move := range change.Moves {
		movedTo[move.From] = move.To
		if texts[move.From] == nil {
			texts[move.From] = new(textOf(w, move.From))
		}
	}
	paths := slices.Sorted(maps.Keys(texts))
	for _, path := range paths {
		for !filepath.IsLocal(relativeTo(dir, path)) {
			dir = filepath.Dir(dir)
		}
	}
	var out strings.Builder
	for _, path := range paths {
		name, old, next := relativeTo(dir, path), textOf(w, path), *texts[path]
		if !utf8.ValidString(old) {
			return "", "", fmt.Errorf("%s is not UTF-8, so a patch cannot hold it; save it as UTF-8", name)
		}
		if to, moves := movedTo[path]; moves {
			out.WriteString(fileDiff(patchName("a/"+name), old, noFile, ""))
			out.WriteString(fileDiff(noFile, "", patchName("b/"+relativeTo(dir, to)), next))
		} else {
			out.WriteString(fileDiff(patchName("a/"+name), old, patchName("b/"+name), next))
		}
	}
	return out.String(), dir, nil
}

func fileDiff(oldName, old, nextName, next string) string {
	_, afterCommand, _ := strings.Cut(string(diff.Diff(oldName, []byte(old), nextName, []byte(next))), "\n")
	return afterCommand
}

var escapePath = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\n", `\n`, "\r", `\r`).Replace

// patchName spells a path as Git does: in quotes if it must be, and with a tab after one that has a space.
func patchName(path string) string {
	switch {
	case escapePath(path) != path:
		return `"` + escapePath(path) + `"`
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}
