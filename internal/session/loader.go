package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/workspace"
)

// loader is a session's state: what is to be checked, and the last outcome.
type loader struct {
	env     app.Env
	loading func() (done func())
	watcher *workspace.Watcher

	// Projects are sought in the client's folders, and in those of files opened from elsewhere.
	folders, opened []string
	// strays are Python files that were opened outside every root.
	strays   []string
	overlays map[string]Overlay
	// refs holds the ref chosen for a project's folder, and under "" that for the rest.
	refs map[string]string

	// These say what view does not reflect yet.
	pending            map[string]bool
	rediscover, reload bool

	roots   workspace.Roots
	view    *View
	unsaved bool
	closing sync.WaitGroup
}

func newLoader(env app.Env, folders []string, loading func() func()) *loader {
	l := &loader{
		env: env, loading: loading, watcher: workspace.NewWatcher(), folders: slices.Clone(folders), rediscover: true,
		overlays: map[string]Overlay{}, refs: map[string]string{"": env.Ref}, pending: map[string]bool{},
		view: &View{env: env, users: new(sync.WaitGroup)},
	}
	// The working folder may be a whole home, so only the project around it is taken.
	if len(folders) == 0 {
		l.addProjectOf(env.Dir)
	}
	return l
}

func (l *loader) edit(path string, overlay Overlay) {
	if _, open := l.overlays[path]; !open {
		l.addProjectOf(path)
	}
	l.overlays[path], l.pending[path] = overlay, true
}

func (l *loader) addProjectOf(path string) {
	if root := workspace.RootOf(path); root != "" && !slices.Contains(l.roots.Dirs, root) {
		l.opened, l.rediscover = append(l.opened, root), true
	} else if l.roots.Lacks(path) && !l.view.Owns(path) {
		l.strays, l.rediscover = append(l.strays, path), true
	}
}

func (l *loader) revert(path string) {
	delete(l.overlays, path)
	l.pending[path] = true
}

func (l *loader) changed(paths []string) {
	for _, path := range paths {
		// A stray file has no root until it is saved.
		l.rediscover = l.rediscover || workspace.ChangesScope(path) || slices.Contains(l.strays, path) && !l.view.Owns(path)
		if _, open := l.overlays[path]; !open {
			l.pending[path] = true
		}
	}
}

func (l *loader) changeFolders(added, removed []string) {
	l.folders = append(slices.DeleteFunc(l.folders, func(folder string) bool { return slices.Contains(removed, folder) }), added...)
	l.opened, l.strays, l.rediscover = nil, nil, true
	for path := range l.overlays {
		if root := workspace.RootOf(path); root != "" {
			l.opened = append(l.opened, root)
		} else {
			l.strays = append(l.strays, path)
		}
	}
}

// update brings the view up to date. It fails only if ctx ends, and then keeps what is pending.
func (l *loader) update(ctx context.Context) error {
	if l.rediscover {
		l.discover()
	}
	if !l.reload && len(l.pending) > 0 {
		changes := textsOf(l.overlays, slices.Collect(maps.Keys(l.pending)))
		if next := l.advance(ctx, func(w *workspace.Workspace) (*workspace.Workspace, error) { return w.Edit(ctx, changes) }); next != nil {
			l.show(next, l.view.failures, l.view.users)
		}
	}
	if l.reload && ctx.Err() == nil {
		l.load(ctx)
	}
	return ctx.Err()
}

func textsOf(overlays map[string]Overlay, paths []string) map[string]*string {
	texts := make(map[string]*string, len(paths))
	for _, path := range paths {
		texts[path] = nil
		if overlay, open := overlays[path]; open {
			texts[path] = &overlay.Text
		}
	}
	return texts
}

// discover finds the projects again. A new or lost one, or a changed .gitignore, means a reload.
func (l *loader) discover() {
	searched := slices.Concat(l.folders, l.opened)
	roots := discoverExisting(searched)
	if strays := slices.DeleteFunc(slices.Clone(l.strays), func(path string) bool { return !roots.Lacks(path) }); len(strays) > 0 {
		roots = discoverExisting(slices.Concat(searched, strays))
	}
	l.watcher.Follow(slices.Concat(searched, roots.Watched()))
	l.reload = l.reload || !roots.Equal(l.roots) || l.view.folder == "" || slices.ContainsFunc(slices.Collect(maps.Keys(l.pending)), workspace.IsIgnoreFile)
	l.roots, l.rediscover = roots, false
}

// discoverExisting passes over the paths that are gone.
func discoverExisting(paths []string) workspace.Roots {
	roots, _ := workspace.Discover("", slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})...)
	return roots
}

// advance takes each workspace one step on. If that fails it returns nil and asks
// for a reload, which finds the project that failed.
func (l *loader) advance(ctx context.Context, step func(*workspace.Workspace) (*workspace.Workspace, error)) []*workspace.Workspace {
	next := make([]*workspace.Workspace, len(l.view.workspaces))
	for i, w := range l.view.workspaces {
		if Contain(func() (err error) { next[i], err = step(w); return err }) != nil {
			l.reload = ctx.Err() == nil
			return nil
		}
	}
	return next
}

func (l *loader) show(workspaces []*workspace.Workspace, failures []failure, users *sync.WaitGroup) {
	next := &View{
		serial: l.view.serial + 1, env: l.env, folder: cmp.Or(append(slices.Clip(l.folders), l.env.Dir)...), overlays: maps.Clone(l.overlays),
		workspaces: workspaces, failures: failures, users: users, loose: l.roots.Loose,
	}
	next.index(l.view)
	l.view = next
	clear(l.pending)
}

// refresh follows the refs and the data files. Nothing may be pending.
func (l *loader) refresh(ctx context.Context) {
	if l.unsaved {
		l.unsaved = false
		l.view.saveCache()
	}
	next := l.advance(ctx, func(w *workspace.Workspace) (*workspace.Workspace, error) { return w.Refresh(ctx) })
	if next != nil && !slices.Equal(next, l.view.workspaces) {
		l.show(next, l.view.failures, l.view.users)
	}
}

// failure is a project that cannot be checked against its catalog.
type failure struct {
	root, ref string
	err       error
}

func (l *loader) refOf(root string) string {
	if ref, ok := l.refs[root]; ok {
		return ref
	}
	return l.refs[""]
}

// load opens all the projects together. If that fails, those at fault are checked
// offline on their own, so that a broken catalog affects only its own projects.
func (l *loader) load(ctx context.Context) {
	defer l.loading()()
	var workspaces []*workspace.Workspace
	var failures []failure
	together, err := l.open(ctx, l.roots.Dirs, false)
	if err != nil {
		sound := slices.DeleteFunc(slices.Clone(l.roots.Dirs), func(root string) bool {
			cause := err
			if len(l.roots.Dirs) > 1 && l.roots.Loose[root] != nil {
				cause = nil // It has no catalog to fail.
			} else if len(l.roots.Dirs) > 1 {
				cause = probe(ctx, l.env, root, l.refOf(root))
			}
			if cause != nil {
				failures = append(failures, failure{root, l.refOf(root), cause})
				if alone, err := l.open(ctx, []string{root}, true); err == nil {
					workspaces = append(workspaces, alone)
				}
			}
			return cause != nil
		})
		if together, err = l.open(ctx, sound, false); err != nil {
			for _, root := range sound {
				failures = append(failures, failure{root, l.refOf(root), err})
			}
		}
	}
	if err == nil {
		workspaces = slices.Insert(workspaces, 0, together)
	}
	l.retire()
	l.show(workspaces, failures, new(sync.WaitGroup))
	l.reload, l.unsaved = false, true
}

// open loads projects with their refs and the unsaved texts.
func (l *loader) open(ctx context.Context, roots []string, offline bool) (*workspace.Workspace, error) {
	options := workspace.Options{Dir: l.env.Dir, Catalog: l.env.Catalog, Isolated: true, Offline: offline, Loose: l.roots.Loose, Whole: true}
	if len(roots) > 0 && !offline && !slices.ContainsFunc(roots, func(root string) bool { return l.refOf(root) != l.refOf(roots[0]) }) {
		options.Ref = l.refOf(roots[0])
	}
	var first, w *workspace.Workspace
	err := Contain(func() (err error) {
		first, err = workspace.Open(ctx, roots, options)
		w = first
		for i := 0; i < len(roots) && err == nil && !offline; i++ {
			w, err = w.WithRef(ctx, l.refOf(roots[i]), roots[i])
		}
		if err == nil {
			w, err = w.Edit(ctx, textsOf(l.overlays, slices.Collect(maps.Keys(l.overlays))))
		}
		return err
	})
	if err != nil && first != nil {
		first.Close()
	}
	return w, err
}

// probe says why a project cannot be loaded at a ref, if it cannot.
func probe(ctx context.Context, e app.Env, root, ref string) error {
	return Contain(func() error {
		w, err := workspace.Open(ctx, []string{root}, workspace.Options{Dir: e.Dir, Catalog: e.Catalog, Ref: ref, Isolated: true})
		if err == nil {
			w.SaveCache()
			w.Close()
		}
		return err
	})
}

// retire closes the present workspaces once no request uses them.
func (l *loader) retire() {
	view := l.view
	l.closing.Go(func() {
		view.users.Wait()
		for _, w := range view.workspaces {
			w.Close()
		}
	})
}

func (l *loader) close() {
	l.view.saveCache()
	l.retire()
	l.closing.Wait()
}

// setRef changes nothing unless every project concerned can be checked at the ref.
func (l *loader) setRef(ctx context.Context, path, ref string) error {
	roots := slices.DeleteFunc(slices.Clone(l.roots.Dirs), func(root string) bool { return l.roots.Loose[root] != nil })
	if path != "" {
		roots = l.view.sharingCatalog(workspace.RootOf(path))
		if len(roots) == 0 {
			return fmt.Errorf("%s is in no open project", path)
		}
	}
	if len(l.view.failures) > 0 {
		for _, root := range roots {
			if err := probe(ctx, l.env, root, ref); err != nil {
				return err
			}
		}
		l.reload = true
	} else {
		next, err := l.view.workspaces[0].WithRef(ctx, ref, roots...)
		if err != nil {
			return err
		}
		l.show([]*workspace.Workspace{next}, nil, l.view.users)
	}
	if path == "" {
		l.refs[""] = ref
	}
	for _, root := range roots {
		l.refs[root] = ref
	}
	return l.update(ctx)
}
