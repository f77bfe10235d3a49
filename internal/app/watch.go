package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/lakepact/lakepact/internal/workspace"
)

const (
	// quiet is how long a burst of saves may pause and still be checked as one.
	quiet = 50 * time.Millisecond
	// refreshEvery is how often the catalog's ref and the data files are looked at.
	refreshEvery = time.Second
)

// Watch checks, and checks again after every change, until ctx ends. A fault on the
// way, such as a deleted branch, is logged once and tried again.
func (e Env) Watch(ctx context.Context, request CheckRequest, show func(*CheckResult) error) error {
	roots, err := e.find(request.Paths)
	if err != nil {
		return err
	}
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch for changes: %w", err)
	}
	defer func() { _ = files.Close() }()
	w, err := e.open(ctx, roots, workspace.Options{Offline: request.Offline, NoCache: request.NoCache, Isolated: true})
	if err != nil {
		return err
	}
	defer w.Close()
	var shown []*workspace.Project
	var pending burst
	for fault := ""; ctx.Err() == nil; {
		if !slices.Equal(w.Projects, shown) {
			if err := watchFolders(files, w); err != nil {
				return err
			}
			if err := show(CheckResultOf(w, e.Dir)); err != nil {
				return err
			}
			shown = w.Projects
		}
		pending.await(ctx, files, w)
		if next, err := pending.apply(ctx, w); err == nil {
			w, pending, fault = next, burst{}, ""
		} else if ctx.Err() == nil && err.Error() != fault {
			fault = err.Error()
			fmt.Fprintln(e.Log, "lakepact:", fault)
		}
	}
	w.SaveCache()
	return nil
}

func watchFolders(files *fsnotify.Watcher, w *workspace.Workspace) error {
	for _, p := range w.Projects {
		for _, folder := range p.Folders {
			if err := files.Add(folder); err != nil && !os.IsNotExist(err) {
				return fmt.Errorf("cannot watch %s: %w", folder, err)
			}
		}
	}
	return nil
}

// burst is the changes since the last check.
type burst struct {
	paths map[string]*string
	// reshaped means that which files belong to the projects may have changed.
	reshaped bool
}

func (b *burst) await(ctx context.Context, files *fsnotify.Watcher, w *workspace.Workspace) {
	timer := time.NewTimer(refreshEvery)
	defer timer.Stop()
	for first := true; ; first = false {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			return
		case <-files.Errors:
			b.reshaped = true
		case event := <-files.Events:
			b.note(event.Name, w)
		}
		if first {
			timer.Reset(quiet)
		}
	}
}

func (b *burst) note(path string, w *workspace.Workspace) {
	if b.paths == nil {
		b.paths = map[string]*string{}
	}
	b.paths[path] = nil
	info, err := os.Stat(path)
	name := filepath.Base(path)
	b.reshaped = b.reshaped || name == ".gitignore" || err == nil && info.IsDir() && name[0] != '.' ||
		err != nil && slices.ContainsFunc(w.Projects, func(p *workspace.Project) bool { return slices.Contains(p.Folders, path) })
}

func (b *burst) apply(ctx context.Context, w *workspace.Workspace) (*workspace.Workspace, error) {
	if b.reshaped {
		return w.Reload(ctx)
	}
	w, err := w.Edit(ctx, b.paths)
	if err != nil {
		return nil, err
	}
	return w.Refresh(ctx)
}
