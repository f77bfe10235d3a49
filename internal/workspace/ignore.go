package workspace

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/diag"
)

const (
	ignoreFile = ".gitignore"
	// searchIgnoreFile counts only outside projects.
	searchIgnoreFile = ".ignore"
)

// IsIgnoreFile reports whether a file lists what the projects around it leave out.
func IsIgnoreFile(path string) bool {
	return filepath.Base(path) == ignoreFile || filepath.Base(path) == searchIgnoreFile
}

// ignoreRule is a line of an ignore file.
type ignoreRule struct {
	// base is the ignore file's folder, with a separator at its end.
	base string
	// glob matches what the line names, and below matches all that it holds.
	glob, below          string
	negated, foldersOnly bool
}

// Braces are plain characters in an ignore file, and only ^ negates a class, though Git also takes !.
// Reading [!a] as Git does would take files out of projects that have them.
var plainCharacters = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`, `[!`, `[\!`)

func parseIgnoreFile(dir, text string) (rules []ignoreRule) {
	base := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	for line := range strings.Lines(strings.TrimPrefix(text, diag.BOM)) {
		line = strings.TrimRight(line, "\r\n")
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		glob, negated := strings.CutPrefix(plainCharacters.Replace(line), "!")
		glob, foldersOnly := strings.CutSuffix(glob, "/")
		if glob == "" || line[0] == '#' {
			continue
		}
		if strings.Contains(glob, "/") {
			glob = strings.TrimLeft(strings.TrimSuffix(glob, "/**"), "/")
		} else {
			glob = "**/" + stars.ReplaceAllString(glob, "*")
		}
		if !slices.ContainsFunc(strings.Split(glob, "/"), isMalformed) {
			rules = append(rules, ignoreRule{base, glob, glob + "/**/*", negated, foldersOnly})
		}
	}
	return rules
}

var stars = regexp.MustCompile(`\*+`)

// isMalformed reports whether one name of a glob can match nothing.
func isMalformed(name string) bool {
	return !doublestar.ValidatePattern(name) || name != "**" && strings.Contains(name, "**")
}

func (r ignoreRule) matches(path string, isDir bool) bool {
	relative, inside := strings.CutPrefix(path, r.base)
	relative = filepath.ToSlash(relative)
	return inside && ((isDir || !r.foldersOnly) && doublestar.MatchUnvalidated(r.glob, relative) || doublestar.MatchUnvalidated(r.below, relative))
}

// folder is a folder with the ignore rules that hold in it, which are read when first needed.
type folder struct {
	path  string
	rules func() []ignoreRule
	// files names the ignore files, of which a later one has the last word.
	files []string
}

var noFolder = folder{rules: func() []ignoreRule { return nil }}

// openFolder takes the rules of the folders above it in its repository too. If
// those ignore the folder itself they are dropped, since it was asked for.
func openFolder(dir string) folder { return openFolderWith(dir, []string{ignoreFile}) }

func openFolderWith(dir string, files []string) folder {
	var above []string
	for at := dir; !exists(filepath.Join(at, ".git")); at = filepath.Dir(at) {
		if at == filepath.Dir(at) {
			above = nil
			break
		}
		above = append(above, filepath.Dir(at))
	}
	none := folder{rules: noFolder.rules, files: files}
	f := none
	for _, parent := range slices.Backward(above) {
		f = f.enter(parent)
	}
	if f.ignores(dir, true) {
		f = none
	}
	return f.enter(dir)
}

func (f folder) enter(dir string) folder {
	return folder{dir, sync.OnceValue(func() []ignoreRule {
		rules := slices.Clip(f.rules())
		for _, file := range f.files {
			text, _ := ReadText(filepath.Join(dir, file))
			rules = append(rules, parseIgnoreFile(dir, text)...)
		}
		return rules
	}), f.files}
}

// ignores reports whether an entry of the folder is hidden, or the last rule that matches it leaves it out.
func (f folder) ignores(path string, isDir bool) bool {
	if isHidden(path) {
		return true
	}
	for _, rule := range slices.Backward(f.rules()) {
		if rule.matches(path, isDir) {
			return !rule.negated
		}
	}
	return false
}
