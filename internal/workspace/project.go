package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pyproject"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/parsers"
)

// Project is a checked project. It is never changed.
type Project struct {
	Place
	// Commit is where its ref points, or "" with no catalog.
	Commit   string
	Snapshot *analyzer.Snapshot

	// chosenRef is "" while the project follows its checkout.
	chosenRef string
	// stamp stands for the state of the lock file and the files: entries.
	stamp   string
	cache   *cache
	sources *sources
	lake    *shared
}

// Lake gives what the project can read but does not compute.
func (p *Project) Lake() analyzer.Lake { return p.lake }

// Holds reports whether an absolute path is, or would be, one of the project's source files.
func (p *Project) Holds(path string) bool {
	relative, ok := inside(p.Root, path)
	if _, known := p.Snapshot.Text(relative); ok && known {
		return true
	}
	if p.Loose() {
		return ok && looseScope{p.Root, p.Snapshot.Project().Loose}.holds(relative)
	}
	project := p.Snapshot.Dbt()
	return ok && (project != nil && dbtScope{p.Root, project}.holds(relative) || scope{p.Root, p.Snapshot.Project(), project}.holds(relative))
}

// load reads and checks a project, a root of loose Python, or another folder, which then has only its catalog.
func (w *Workspace) load(ctx context.Context, root, ref string, kept *cache) (*Project, error) {
	setup := analyzer.Setup{
		Project: &parsers.Project{Namespace: "public"}, Engine: w.engine, FindingsOnly: w.options.FindingsOnly, Running: w.options.Running,
	}
	p := &Project{chosenRef: ref, cache: kept}
	var texts map[string]string
	if projectFile(root) != "" || isDbtRoot(root) && w.options.Loose[root] == nil && !w.options.WithoutDbt {
		var err error
		if texts, err = w.readProject(ctx, root, &setup); err != nil {
			return nil, err
		}
	} else if named := w.options.Loose[root]; named != nil {
		var err error
		if setup.Project.Loose, texts, err = w.readLoose(ctx, root, named); err != nil {
			return nil, err
		}
	}
	if texts != nil && p.cache == nil && !w.options.NoCache {
		p.cache = openCache(root)
	}
	if p.cache != nil {
		setup.Cache = p.cache
	}
	setup.Project.Namespace = cmp.Or(w.options.Namespace, setup.Project.Namespace)
	setup.Project.Name = cmp.Or(setup.Project.Name, filepath.Base(root))
	if err := w.connect(ctx, p, root, setup.Project); err != nil {
		return nil, err
	}
	var err error
	p.lake = newShared(p.sources, nil)
	setup.Lake = p.lake
	p.Snapshot, err = analyzer.New(ctx, setup, texts)
	return p, err
}

// readProject fills in a project's settings, and reads its files with those of its dbt project.
func (w *Workspace) readProject(ctx context.Context, root string, setup *analyzer.Setup) (texts map[string]string, err error) {
	setup.Project = dbtAlone()
	if file := projectFile(root); file != "" {
		if setup.ProjectText, err = w.read(filepath.Join(root, file)); err != nil {
			return nil, err
		}
		setup.Project = parsers.ParseProject(file, setup.ProjectText)
	}
	project, err := w.openDbt(root, setup.Project)
	if err != nil {
		return nil, err
	}
	if texts, err = w.readSources(ctx, scope{root, setup.Project, project}); err != nil || project == nil || w.options.Running {
		return texts, err
	}
	setup.Dbt = project
	return texts, w.readDbtSources(ctx, dbtScope{root, project}, texts)
}

// connect finds a project's place, and opens its sources there.
func (w *Workspace) connect(ctx context.Context, p *Project, root string, project *parsers.Project) error {
	p.Place = newPlace(root, project, w.options.Catalog, p.chosenRef)
	if pair := w.pairs[root]; pair != nil {
		p.Catalog, p.Chosen, p.Warehouse, p.Ref = pair.place.Catalog, pair.place.Chosen, pair.place.Warehouse, pair.place.Ref
	}
	if project.Loose != nil {
		// Its models may read those of SQL files, which are not loaded, so no catalog could say that a table is missing.
		p.sources = newSources(nil, &dataFiles{place: p.Place, profiles: map[string]*profile{}})
		return nil
	}
	p.stamp = p.stampOfSources(project) + w.foreignStamp(p.Place)
	lock, lockErr := readLock(root)
	backend, commit, err := w.backendOf(ctx, p.Place, lock, p.chosenRef != "")
	if lockErr != nil && commit == "" && !w.options.Running && !w.options.Locking {
		return lockErr
	}
	if err != nil {
		return err
	}
	files := &dataFiles{place: p.Place, pair: w.pairs[root], backend: backend, locked: lock, running: w.options.Running, profiles: map[string]*profile{}}
	if !w.options.Running && !w.options.Locking {
		files.lock = lock
	}
	if p.cache != nil {
		files.cache = p.cache
	}
	p.Commit, p.sources = commit, newSources(backend, files)
	return nil
}

func (p *Project) stampOfSources(project *parsers.Project) string {
	lock, _, _ := stampOf([]string{filepath.Join(p.Root, lockName)})
	return lock + p.Place.stamp(project.Files)
}

func (p *Project) withLake(ctx context.Context, lake *shared) (_ *Project, err error) {
	next := *p
	next.lake = lake
	next.Snapshot, err = p.Snapshot.WithLake(ctx, lake)
	return &next, err
}

// read prefers an overlay to the disk.
func (w *Workspace) read(path string) (string, error) {
	if text, ok := w.overlays[path]; ok {
		return text, nil
	}
	return ReadText(path)
}

func (w *Workspace) readSources(ctx context.Context, s scope) (texts map[string]string, err error) {
	files, err := s.files()
	if err != nil {
		return nil, err
	}
	if w.options.Running {
		files = slices.DeleteFunc(files, testfile.Is)
	}
	return w.readFiles(ctx, s.root, files, s.holds, w.unlessServing)
}

// unlessServing drops the error of a file that cannot be read, if a server must go on without it.
func (w *Workspace) unlessServing(err error) error {
	if w.options.Isolated && !w.options.Running {
		return nil
	}
	return err
}

// readFiles reads these files and the unsaved ones that would be among them. One that cannot be read is left out if failed returns nil.
func (w *Workspace) readFiles(ctx context.Context, root string, files []string, holds func(string) bool, failed func(error) error) (map[string]string, error) {
	if len(files) > mostFiles {
		return nil, fmt.Errorf("%s has %d Python and SQL files, and the limit is %d; leave some out with `exclude`", root, len(files), mostFiles)
	}
	for path := range w.overlays {
		if relative, ok := inside(root, path); ok && !slices.Contains(files, relative) && holds(relative) {
			files = append(files, relative)
		}
	}
	read, errs := make([]string, len(files)), make([]error, len(files))
	parallel.Each(ctx, len(files), func(i int) { read[i], errs[i] = w.read(filepath.Join(root, files[i])) })
	texts := make(map[string]string, len(files))
	for i, file := range files {
		switch err := errs[i]; {
		case err == nil:
			texts[file] = read[i]
		case testfile.Is(file) && w.options.Testing:
			return nil, err
		case testfile.Is(file):
			w.options.Note(err.Error())
		default:
			if err := failed(err); err != nil {
				return nil, err
			}
		}
	}
	return texts, ctx.Err()
}

const mostFiles = 200_000

// edit applies the changes that concern a project.
func (w *Workspace) edit(ctx context.Context, p *Project, paths []string) (_ *Project, err error) {
	changes := map[string]*string{}
	for _, path := range paths {
		relative, ok := inside(p.Root, path)
		switch {
		case ok && slices.Contains(parsers.ProjectFiles, relative), ok && p.Loose() && filepath.Base(path) == pyproject.FileName, p.reloadsDbt(path):
			return w.load(ctx, p.Root, p.chosenRef, p.cache)
		case !ok || p.File == "" && !p.Loose() || !p.Holds(path):
			continue
		}
		text, err := w.read(path)
		changes[relative] = nil
		if err == nil {
			changes[relative] = &text
		} else if !errors.Is(err, fs.ErrNotExist) && !w.options.Isolated && !p.Loose() {
			return nil, err
		}
	}
	next := *p
	next.Snapshot, err = p.Snapshot.Edit(ctx, changes)
	if next.Snapshot == p.Snapshot {
		return p, nil
	}
	return &next, err
}
