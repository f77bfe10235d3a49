package app

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lakepact/lakepact/parsers"
)

// IsSource reports whether a file's name is one that a project could be read from.
func IsSource(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".py" || extension == ".sql" || isProjectFile(path)
}

func isProjectFile(path string) bool {
	return slices.Contains(parsers.ProjectFiles, filepath.Base(path))
}

func isIgnoreFile(path string) bool { return filepath.Base(path) == ".gitignore" }

// disk notices changed files by their sizes and times. Many editors watch no
// files, or miss those of a folder that is moved, and agents tell nothing.
type disk struct {
	// sweeping is held through a sweep, and guards folders and seen.
	sweeping sync.Mutex
	folders  []string
	seen     map[string]stamp
	// changed holds the paths that sweeps have found and nobody has collected.
	changed sync.Map
}

type stamp struct{ size, time int64 }

// A file as young as clockGrain may change again without its time changing.
const clockGrain = 20 * time.Millisecond

// sweep notes the files that have appeared, changed or gone since the last sweep.
func (d *disk) sweep() {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	now := make(map[string]stamp, len(d.seen))
	for _, folder := range d.folders {
		stampFolder(folder, now)
	}
	for _, stamps := range []map[string]stamp{now, d.seen} {
		for path := range stamps {
			if past := d.seen[path]; past != now[path] || past == (stamp{}) {
				d.changed.Store(path, true)
			}
		}
	}
	d.seen = now
}

func (d *disk) collect() (paths []string) {
	for path := range d.changed.Range {
		d.changed.Delete(path)
		paths = append(paths, path.(string))
	}
	return paths
}

// follow sweeps these folders from now on. New ones are taken as they are.
func (d *disk) follow(folders []string) {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	var outermost []string
	if d.seen == nil {
		d.seen = map[string]stamp{}
	}
	for _, folder := range slices.Sorted(slices.Values(folders)) {
		covers := func(outer string) bool { return within(outer, folder) }
		if slices.ContainsFunc(outermost, covers) {
			continue
		}
		if outermost = append(outermost, folder); !slices.ContainsFunc(d.folders, covers) {
			stampFolder(folder, d.seen)
		}
	}
	d.folders = outermost
}

func within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func stampFolder(folder string, stamps map[string]stamp) {
	// What cannot be listed counts as gone, and loading then says why.
	entries, _ := os.ReadDir(folder)
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "pyvenv.cfg" || entry.Name() == "conda-meta" }) {
		return
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case entry.IsDir() && name[0] != '.' && name != "node_modules" && name != "__pycache__":
			stampFolder(filepath.Join(folder, name), stamps)
		case IsSource(name) || isIgnoreFile(name):
			path := filepath.Join(folder, name)
			if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()).Abs() < clockGrain {
				stamps[path] = stamp{}
			} else if err == nil {
				stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
			}
		}
	}
}
