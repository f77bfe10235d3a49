package workspace

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"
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
	found   chan struct{}
}

type fileStamp struct{ size, time int64 }

// A file younger than clockStep may change again without its time changing, so it gets the zero stamp.
const clockStep = 20 * time.Millisecond

// NewWatcher makes a watcher that follows no folder yet.
func NewWatcher() *Watcher {
	return &Watcher{seen: map[string]fileStamp{}, found: make(chan struct{}, 1)}
}

// Follow sweeps these folders from now on. The files of a new one are taken as they are.
func (w *Watcher) Follow(folders []string) {
	w.sweeping.Lock()
	defer w.sweeping.Unlock()
	folders = slices.Compact(slices.Sorted(slices.Values(folders)))
	added := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return slices.Contains(w.folders, folder) })
	for path, stamp := range stampFiles(added) {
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
	now := stampFiles(w.folders)
	for _, stamps := range []map[string]fileStamp{now, w.seen} {
		for path := range stamps {
			if past := w.seen[path]; past == now[path] && past != (fileStamp{}) {
				continue
			}
			w.changed.Store(path, true)
			select {
			case w.found <- struct{}{}:
			default:
			}
		}
	}
	w.seen = now
}

// Found is signalled when a sweep has noted a file.
func (w *Watcher) Found() <-chan struct{} { return w.found }

// Collect hands over the paths that sweeps have noted.
func (w *Watcher) Collect() (paths []string) {
	for path := range w.changed.Range {
		w.changed.Delete(path)
		paths = append(paths, path.(string))
	}
	return paths
}

func stampFiles(folders []string) map[string]fileStamp {
	stamps := map[string]fileStamp{}
	for _, folder := range folders {
		// What cannot be listed counts as gone, and loading then says why.
		_ = walk(openFolder(folder), func(e entry) bool {
			if e.isDir {
				hasOwnWalk := slices.Contains(folders, e.path)
				return !hasOwnWalk && !e.parent.ignores(e.path, true) && !e.isLinkOutsideProjects()
			}
			if !IsSource(e.path) && !IsIgnoreFile(e.path) {
				return false
			}
			if info, err := os.Stat(e.path); err == nil && time.Since(info.ModTime()).Abs() < clockStep {
				stamps[e.path] = fileStamp{}
			} else if err == nil {
				stamps[e.path] = fileStamp{info.Size(), info.ModTime().UnixNano()}
			}
			return false
		})
	}
	return stamps
}

// Repeat does a task at an interval until ctx ends, or less often if it would take more than a fiftieth of the time.
func Repeat(ctx context.Context, interval time.Duration, task func()) {
	for rest := interval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		began := time.Now()
		task()
		rest = min(max(interval, 50*time.Since(began)), time.Minute)
	}
}
