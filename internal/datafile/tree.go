package datafile

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A tree is a folder as ** searches it: through links, but never in a circle.
type tree struct{ root string }

func (t tree) path(name string) string { return filepath.Join(t.root, name) }

func (t tree) Open(name string) (fs.File, error) { return os.DirFS(t.root).Open(name) }

// Stat takes a broken link for a file, which is an error only if it matches.
func (t tree) Stat(name string) (fs.FileInfo, error) {
	if info, err := os.Stat(t.path(name)); err == nil {
		return info, nil
	}
	return os.Lstat(t.path(name))
}

// ReadDir finds nothing in a folder that lies inside itself.
func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	info, err := t.Stat(name)
	if err != nil || !info.IsDir() {
		return nil, err
	}
	for parent := name; parent != "."; {
		parent = path.Dir(parent)
		if above, err := t.Stat(parent); err == nil && os.SameFile(info, above) {
			return nil, nil
		}
	}
	return os.ReadDir(t.path(name))
}

// glob matches every file that * would in place of **. At other depths it skips hidden names, which hold second
// copies of files and the catalog's own.
func (t tree) glob(pattern string, report *notes) ([]string, error) {
	deep, err := doublestar.Glob(t, pattern, doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, err
	}
	shallow, err := doublestar.Glob(t, strings.ReplaceAll(pattern, "**", "*"), doublestar.WithFilesOnly())
	if err != nil {
		return nil, err
	}
	matches, skipped, err := t.withoutRepeats(inNameOrder(slices.Concat(deep, shallow)))
	if err != nil || report == nil {
		return matches, err
	}
	all, err := doublestar.Glob(t, pattern, doublestar.WithFilesOnly())
	found := map[string]bool{}
	for _, match := range slices.Concat(deep, shallow) {
		found[match] = true
	}
	for _, match := range all {
		if !found[match] && !isHadoopMarker(match) {
			skipped = append(skipped, t.path(upToHidden(match))+skipsHidden)
		}
	}
	slices.Sort(skipped)
	*report = append(*report, slices.Compact(skipped)...)
	return matches, err
}

const skipsHidden = ": ** skips matching files under this hidden name; to read them, name it in a path"

func upToHidden(name string) string {
	parts := strings.Split(name, "/")
	return path.Join(parts[:1+slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, ".") })]...)
}

// withoutRepeats keeps one path to each entry of a folder. It prefers the path without links, whose folders may be columns.
func (t tree) withoutRepeats(matches []string) (kept []string, skipped notes, err error) {
	root, err := resolved(t.root)
	if err != nil {
		return nil, nil, err
	}
	folders, chosen := map[string]string{}, map[string]string{}
	entry := func(match string) string { return filepath.Join(folders[path.Dir(match)], path.Base(match)) }
	for _, match := range matches {
		if dir := path.Dir(match); folders[dir] == "" {
			if folders[dir], err = resolved(t.path(dir)); err != nil {
				return nil, nil, err
			}
		}
		if key := entry(match); chosen[key] == "" || key == filepath.Join(root, match) {
			chosen[key] = match
		}
	}
	for _, match := range matches {
		if other := chosen[entry(match)]; other == match {
			kept = append(kept, match)
		} else {
			skipped = append(skipped, t.path(path.Dir(match))+": skipped, since it is the same folder as "+t.path(path.Dir(other)))
		}
	}
	return kept, skipped, nil
}

func resolved(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
