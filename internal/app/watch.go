package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lakepact/lakepact/internal/workspace"
)

// refreshEvery is how often the catalog's ref and the data files are looked at.
const refreshEvery = time.Second

// Watch checks, and checks again after every change, until ctx ends. A fault on the
// way, such as a deleted branch, is logged once and tried again.
func (e Env) Watch(ctx context.Context, request CheckRequest, show func(*CheckResult) error) error {
	paths := e.absolute(request.Paths)
	roots, err := e.discover(request.Paths)
	if err != nil {
		return err
	}
	watcher := workspace.NewWatcher()
	stop, err := watcher.Listen()
	if err != nil {
		return err
	}
	defer stop()
	watcher.Follow(roots.Watched())
	w, err := e.openFound(ctx, roots, paths[0], workspace.Options{Offline: request.Offline, NoCache: request.NoCache, Isolated: true})
	if err != nil {
		return err
	}
	defer w.Close()
	var shown []*workspace.Project
	var pending []string
	for fault := ""; ctx.Err() == nil; {
		if !slices.Equal(w.Projects, shown) {
			if err := show(CheckResultOf(w, e.Dir)); err != nil {
				return err
			}
			shown = w.Projects
		}
		watcher.Await(ctx, refreshEvery)
		pending = append(pending, watcher.Collect()...)
		if next, err := reread(ctx, w, pending); err == nil {
			w, pending, fault = next, nil, ""
		} else if ctx.Err() == nil && err.Error() != fault {
			fault = err.Error()
			fmt.Fprintln(e.Log, "lakepact:", fault)
		}
	}
	w.SaveCache()
	return nil
}

// reread brings a workspace up to date with the files that changed, and with its catalog.
func reread(ctx context.Context, w *workspace.Workspace, paths []string) (*workspace.Workspace, error) {
	if slices.ContainsFunc(paths, workspace.ChangesScope) {
		return w.Reload(ctx)
	}
	changes := map[string]*string{}
	for _, path := range paths {
		changes[path] = nil
	}
	w, err := w.Edit(ctx, changes)
	if err != nil {
		return nil, err
	}
	return w.Refresh(ctx)
}
