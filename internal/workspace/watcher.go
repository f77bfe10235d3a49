package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/lakepact/lakepact/internal/dbtproject"
)

// Watcher notices changed source files by their sizes and times. Many editors watch no
// files, or miss those of a folder that is moved, and agents report no changes.
type Watcher struct {
	// sweeping is held through a sweep, and guards folders and seen.
	sweeping sync.Mutex
	folders  []string
	seen     map[string]fileStamp
	// changed holds the paths that sweeps have found and nobody has collected.
	changed sync.Map

	// events is nil unless the watcher listens. polls means that the system would not report on some folder.
	events *fsnotify.Watcher
	polls  bool
}

type fileStamp struct{ size, time int64 }

// A file younger than clockStep may change again without its time changing, so it gets the zero stamp.
const clockStep = 20 * time.Millisecond

// NewWatcher makes a watcher that follows no folder yet.
func NewWatcher() *Watcher {
	return &Watcher{seen: map[string]fileStamp{}}
}

// Listen makes the system report changes in the folders that are followed after it, for Await.
// A watcher that listens is for one goroutine, which must call stop.
func (w *Watcher) Listen() (stop func(), err error) {
	if w.events, err = fsnotify.NewWatcher(); err != nil {
		return nil, fmt.Errorf("cannot watch for changes: %w", err)
	}
	return func() { _ = w.events.Close() }, nil
}

// saveTime is how long a change waits for the others that are saved with it.
const saveTime = 50 * time.Millisecond

// Await sweeps once the system reports a change. It returns if the time passes or ctx ends.
func (w *Watcher) Await(ctx context.Context, limit time.Duration) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for reported := false; ; reported = true {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			if reported || w.polls {
				w.Sweep()
			}
			return
		case <-w.events.Errors: // Some reports were lost.
		case <-w.events.Events:
		}
		if !reported {
			timer.Reset(saveTime)
		}
	}
}

// listenTo may fail for a folder that cannot be read, or past the system's limit on watched folders.
func (w *Watcher) listenTo(folder string) {
	if w.events == nil {
		return
	}
	err := w.events.Add(folder)
	w.polls = w.polls || err != nil && !os.IsNotExist(err) && !os.IsPermission(err)
}

// Follow sweeps these folders and Python files from now on. The files of a new one are taken as they are.
func (w *Watcher) Follow(folders []string) {
	w.sweeping.Lock()
	defer w.sweeping.Unlock()
	folders = slices.Compact(slices.Sorted(slices.Values(folders)))
	added := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return slices.Contains(w.folders, folder) })
	for path, stamp := range w.stampFiles(added) {
		if _, known := w.seen[path]; !known {
			w.seen[path] = stamp
		}
	}
	w.folders = folders
}

// Sweep notes the files that have appeared, changed or gone since the last sweep.
func (w *Watcher) Sweep() {
	w.sweeping.Lock()
	defer w.sweeping.Unlock()
	now := w.stampFiles(w.folders)
	for _, stamps := range []map[string]fileStamp{now, w.seen} {
		for path := range stamps {
			if past := w.seen[path]; past != now[path] || past == (fileStamp{}) {
				w.changed.Store(path, true)
			}
		}
	}
	w.seen = now
}

// Collect hands over the paths that sweeps have noted.
func (w *Watcher) Collect() (paths []string) {
	for path := range w.changed.Range {
		w.changed.Delete(path)
		paths = append(paths, path.(string))
	}
	return paths
}

func (w *Watcher) stampFiles(folders []string) map[string]fileStamp {
	stamps := map[string]fileStamp{}
	stampAny := func(path string) {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()).Abs() < clockStep {
			stamps[path] = fileStamp{}
		} else if err == nil {
			stamps[path] = fileStamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	// A folder may hold thousands of CSV files, so it is looked at once.
	dbtFolders := map[string]bool{}
	isInDbt := func(dir string) bool {
		if _, asked := dbtFolders[dir]; !asked {
			dbtFolders[dir] = dbtRootAbove(dir) != ""
		}
		return dbtFolders[dir]
	}
	stamp := func(path string) {
		if isSourceAnywhere(path) || IsIgnoreFile(path) || isReadByDbt(path) && isInDbt(filepath.Dir(path)) {
			stampAny(path)
		}
		if filepath.Base(path) != dbtproject.File {
			return
		}
		// Git usually ignores the folder that dbt compiles into, so the walk does not enter it.
		text, _ := ReadText(path)
		pkg, _ := dbtproject.ParsePackage(".", text)
		for _, file := range compileFiles(filepath.Dir(path), pkg) {
			w.listenTo(filepath.Dir(file))
			stampAny(file)
		}
	}
	for _, folder := range folders {
		if isPython(folder) && !isFolder(folder) {
			w.listenTo(filepath.Dir(folder))
			stamp(folder)
			continue
		}
		w.listenTo(folder)
		// What cannot be listed counts as gone, and loading then says why.
		_ = walk(openFolder(folder), func(e entry) bool {
			if e.isDir {
				hasOwnWalk := slices.Contains(folders, e.path)
				if hasOwnWalk || e.parent.ignores(e.path, true) || e.isLinkOutsideProjects() {
					return false
				}
				w.listenTo(e.path)
				return true
			}
			stamp(e.path)
			return false
		})
	}
	return stamps
}
