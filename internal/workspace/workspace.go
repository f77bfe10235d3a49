package workspace

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/restclient"
)

// Options say how projects are checked.
type Options struct {
	// Catalog, Ref and Namespace override each project's own, unless they are "".
	// A relative Catalog starts at Dir.
	Dir, Catalog, Ref, Namespace string
	// Offline uses the lock file even if there is a catalog.
	Offline bool
	NoCache bool
	// FindingsOnly promises that nothing is asked of a snapshot but its findings, and that nothing is edited.
	FindingsOnly bool
	// Isolated is for servers, which must go on: DuckDB binds in a child process, and
	// a source file that cannot be read is left out.
	Isolated bool
	// Running and Locking need the real sources, so the lock file does not stand in for them.
	Running, Locking bool
	// Testing makes it an error if a test file cannot be read. Otherwise that is a note, since the file may be another tool's.
	Testing bool
	// Loose is that of Roots. Whole checks all the Python that is read for it, and not only the paths asked for.
	Loose map[string][]string
	Whole bool
	// WithoutDbt takes a folder that has only a dbt_project.yml for no project.
	WithoutDbt bool
	// Note, if set, is told what the user should know of the catalog, which may be "".
	Note func(string)
}

// Workspace is a set of projects that are checked together. It is never changed;
// those made from it share its engine and catalogs, which one Close frees.
type Workspace struct {
	Projects []*Project

	options  Options
	engine   duck.Engine
	catalogs *catalogs
	// compiles has the last compile of each dbt project, by its manifest's path.
	compiles *sync.Map
	// overlays has the unsaved texts, by absolute path.
	overlays map[string]string
	// pairs is set for the projects of a Base, by their folders.
	pairs map[string]*Pair
}

// Open loads and checks the projects in these absolute folders.
func Open(ctx context.Context, roots []string, options Options) (*Workspace, error) {
	options.Catalog = resolve(options.Dir, options.Catalog)
	// Projects that are checked together read each other's outputs.
	options.FindingsOnly = options.FindingsOnly && len(roots) == 1
	if options.Note == nil {
		options.Note = func(string) {}
	}
	w := &Workspace{options: options, engine: duck.NewBinder(), compiles: new(sync.Map), catalogs: &catalogs{
		open: map[string]*catalog.Catalog{}, replaced: map[string]*catalog.Catalog{}, foreign: map[string]*restclient.Catalog{},
	}}
	if options.Isolated {
		w.engine = duck.NewIsolated()
	}
	for _, root := range roots {
		project, err := w.load(ctx, root, options.Ref, nil)
		if err != nil {
			w.Close()
			return nil, err
		}
		w.Projects = append(w.Projects, project)
	}
	if _, err := w.shareOutputs(ctx); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// WithContext gives the same workspace, whose snapshots stop asking the catalog when ctx ends.
func (w *Workspace) WithContext(ctx context.Context) *Workspace {
	bound := *w
	bound.Projects = make([]*Project, len(w.Projects))
	for i, p := range w.Projects {
		bound.Projects[i] = new(*p)
		bound.Projects[i].Snapshot = p.Snapshot.WithContext(ctx)
	}
	return &bound
}

// SaveCache writes what was learnt to the disk, for the next process.
func (w *Workspace) SaveCache() {
	for _, p := range w.Projects {
		if p.cache != nil {
			p.cache.save()
		}
	}
}

// Close frees the engine and the catalogs.
func (w *Workspace) Close() {
	w.engine.Close()
	w.catalogs.close()
}

// change gives the workspace with each project replaced, or the receiver if none differs.
func (w *Workspace) change(ctx context.Context, replace func(*Project) (*Project, error)) (*Workspace, error) {
	next := *w
	next.Projects = make([]*Project, len(w.Projects))
	for i, p := range w.Projects {
		var err error
		if next.Projects[i], err = replace(p); err != nil {
			return nil, err
		}
	}
	if slices.Equal(next.Projects, w.Projects) {
		return w, nil
	}
	return next.shareOutputs(ctx)
}

// Edit takes unsaved texts by absolute path. A nil text drops its overlay and looks
// at the disk again. Files that belong to no project are only remembered.
func (w *Workspace) Edit(ctx context.Context, changes map[string]*string) (*Workspace, error) {
	edited := *w
	edited.overlays = make(map[string]string, len(w.overlays)+len(changes))
	maps.Copy(edited.overlays, w.overlays)
	for path, text := range changes {
		delete(edited.overlays, path)
		if text != nil {
			edited.overlays[path] = *text
		}
	}
	paths := slices.Sorted(maps.Keys(changes))
	return edited.change(ctx, func(p *Project) (*Project, error) { return edited.edit(ctx, p, paths) })
}

// Reload reads every project from the disk again.
func (w *Workspace) Reload(ctx context.Context) (*Workspace, error) {
	w.catalogs.dropReplaced(ctx)
	return w.change(ctx, func(p *Project) (*Project, error) { return w.load(ctx, p.Root, p.chosenRef, p.cache) })
}

// Refresh returns the receiver unless a ref has moved, another has been checked
// out, a catalog has been replaced, or a lock file or a files: entry has changed.
func (w *Workspace) Refresh(ctx context.Context) (*Workspace, error) {
	w.catalogs.dropReplaced(ctx)
	return w.change(ctx, func(p *Project) (*Project, error) {
		if p.Loose() {
			return p, nil
		}
		place := newPlace(p.Root, p.Snapshot.Project(), w.options.Catalog, p.chosenRef)
		commit, err := w.commitAt(ctx, place)
		sameRef := place == p.Place && commit == p.Commit && w.catalogs.isCurrent(p.sources.backend, place)
		if err != nil || sameRef && p.stamp == p.stampOfSources(p.Snapshot.Project())+w.foreignStamp(place) {
			return p, err
		}
		return w.reconnect(ctx, p, p.chosenRef)
	})
}

func (w *Workspace) commitAt(ctx context.Context, place Place) (string, error) {
	if w.options.Offline || restclient.Is(place.Catalog) {
		return "", nil
	}
	opened, err := w.catalogs.get(ctx, place)
	if errors.Is(err, catalog.ErrNoCatalog) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return opened.Resolve(ctx, place.Ref)
}

// WithRef checks the projects in these folders, or all, at another ref. With an
// empty ref they follow their checkouts again.
func (w *Workspace) WithRef(ctx context.Context, ref string, roots ...string) (*Workspace, error) {
	return w.change(ctx, func(p *Project) (*Project, error) {
		if p.Loose() || p.chosenRef == ref || len(roots) > 0 && !slices.Contains(roots, p.Root) {
			return p, nil
		}
		return w.reconnect(ctx, p, ref)
	})
}

func (w *Workspace) reconnect(ctx context.Context, p *Project, ref string) (*Project, error) {
	next := *p
	next.chosenRef = ref
	if err := w.connect(ctx, &next, p.Root, p.Snapshot.Project()); err != nil {
		return nil, err
	}
	return next.withLake(ctx, newShared(next.sources, p.lake.exports))
}

// Text gives the text of a file that a project's diagnostic names, which may be another project's.
func (w *Workspace) Text(p *Project, file string) string {
	if text, ok := p.Snapshot.Text(file); ok {
		return text
	}
	for _, other := range w.Projects {
		if relative, ok := inside(other.Root, filepath.Join(p.Root, file)); ok {
			if text, ok := other.Snapshot.Text(relative); ok {
				return text
			}
		}
	}
	return ""
}
