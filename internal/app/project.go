package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/workspace"
)

// Abs resolves a path that the user gave against the working folder.
func (e Env) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.Dir, path)
}

// relativeTo gives a path as seen from a folder, with slashes.
func relativeTo(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// NoProject is the error of an operation that needs a project and finds none.
func NoProject(where string) error {
	return fmt.Errorf("there is no lakepact.yml at, above or below %s; `lakepact init` starts a project", where)
}

// NothingToCheck fails if there is neither a project nor a Python file.
func NothingToCheck(w *workspace.Workspace, where string) error {
	if slices.ContainsFunc(w.Projects, hasSources) {
		return nil
	}
	if filepath.Ext(where) == ".ipynb" {
		return fmt.Errorf("%s is a notebook, which is not read; save it as a .py file, as `jupytext --to py` does, and check that", where)
	}
	return fmt.Errorf("there is no lakepact.yml at, above or below %s, and no Python file there; `lakepact init` starts a project", where)
}

func hasSources(p *workspace.Project) bool { return !p.Loose() || p.Snapshot.LooseFiles() > 0 }

// absolute resolves the paths that the user gave, or gives the working folder.
func (e Env) absolute(paths []string) []string {
	if len(paths) == 0 {
		return []string{e.Dir}
	}
	absolute := make([]string, len(paths))
	for i, path := range paths {
		absolute[i] = e.Abs(path)
	}
	return absolute
}

// discover finds what is to be checked at the paths, or else around the working folder.
func (e Env) discover(paths []string) (workspace.Roots, error) {
	if len(paths) == 0 {
		return workspace.Discover(e.Dir)
	}
	return workspace.Discover(e.Dir, e.absolute(paths)...)
}

// find lists the projects at, above and below the paths, or the working folder.
func (e Env) find(paths []string) ([]string, error) {
	paths = e.absolute(paths)
	roots, err := workspace.Find(paths...)
	if err == nil && len(roots) == 0 {
		err = NoProject(paths[0])
	}
	return roots, err
}

// openFound opens what was discovered at some paths, and fails if that holds no source.
func (e Env) openFound(ctx context.Context, roots workspace.Roots, where string, options workspace.Options) (*workspace.Workspace, error) {
	options.Loose = roots.Loose
	w, err := e.open(ctx, roots.Dirs, options)
	if err != nil {
		return nil, err
	}
	if err := NothingToCheck(w, where); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (e Env) open(ctx context.Context, roots []string, options workspace.Options) (*workspace.Workspace, error) {
	options.Dir, options.Catalog, options.Ref = e.Dir, e.Catalog, e.Ref
	options.Isolated = options.Isolated || e.Isolated
	options.Note = e.note
	w, err := workspace.Open(ctx, roots, options)
	if err == nil {
		w.SaveCache()
	}
	return w, err
}

// contractNamed gives the contract of a schema or a model of the project.
func (e Env) contractNamed(ctx context.Context, name string) (contract.Contract, error) {
	root := workspace.RootOf(e.Dir)
	if root == "" {
		return contract.Contract{}, fmt.Errorf("the schema %q must come from a project, and there is no lakepact.yml at or above %s", name, e.Dir)
	}
	// A schema depends on no table, so the catalog and the ref need not exist yet.
	w, err := workspace.Open(ctx, []string{root}, workspace.Options{Offline: true, Locking: true})
	if err != nil {
		return contract.Contract{}, err
	}
	defer w.Close()
	w.SaveCache()
	return w.Projects[0].Snapshot.Contract(name)
}
