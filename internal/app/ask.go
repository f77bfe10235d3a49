package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/workspace"
)

// askHere is Ask on the projects around the working folder, or with none, on its catalog alone.
func askHere[R any](ctx context.Context, e Env, operation func(*workspace.Workspace) (R, error)) (none R, _ error) {
	roots, err := workspace.Find(e.Dir)
	if err != nil {
		return none, err
	}
	if len(roots) == 0 {
		return askIn(ctx, e, []string{e.Dir}, workspace.Options{}, operation)
	}
	result, err := askIn(ctx, e, roots, workspace.Options{}, operation)
	if err == nil || slices.ContainsFunc(roots, workspace.HasProjectFile) {
		return result, err
	}
	// A dbt project, which may not even be compiled, does not hide the tables of the catalog here.
	return askIn(ctx, e, []string{e.Dir}, workspace.Options{WithoutDbt: true}, func(w *workspace.Workspace) (R, error) {
		if names, _ := w.Projects[0].Lake().Names(ctx); len(names) == 0 {
			return none, err
		}
		if result, failure := operation(w); failure == nil {
			return result, nil
		}
		return none, err
	})
}

func askIn[R any](ctx context.Context, e Env, roots []string, options workspace.Options, operation func(*workspace.Workspace) (R, error)) (none R, _ error) {
	w, err := e.open(ctx, roots, options)
	if err != nil {
		return none, err
	}
	defer w.Close()
	return Ask(ctx, w, operation)
}

// askHereOrLoose is askHere, and then asks the loose Python here about a name that was not found.
func askHereOrLoose[R any](ctx context.Context, e Env, operation func(*workspace.Workspace) (R, error)) (R, error) {
	result, err := askHere(ctx, e, operation)
	if !IsUnknownName(err) {
		return result, err
	}
	roots, _ := workspace.Discover(e.Dir)
	if len(roots.Loose) == 0 {
		return result, err
	}
	w, openErr := e.open(ctx, roots.Dirs, workspace.Options{Loose: roots.Loose, Whole: true})
	if openErr != nil {
		return result, openErr
	}
	defer w.Close()
	if !slices.ContainsFunc(w.Projects, hasSources) {
		return result, err
	}
	return Ask(ctx, w, operation)
}

// unknownName is the error for a name that nothing here has.
type unknownName struct{ error }

// IsUnknownName reports whether an operation failed because nothing has the name that it was given.
func IsUnknownName(err error) bool { return errors.As(err, new(unknownName)) }

// Ask runs an operation whose lookups stop asking the catalog when ctx ends. Such a
// lookup finds nothing, so the operation then fails with the context's error.
func Ask[R any](ctx context.Context, w *workspace.Workspace, operation func(*workspace.Workspace) (R, error)) (none R, _ error) {
	result, err := operation(w.WithContext(ctx))
	if ctx.Err() != nil {
		return none, ctx.Err()
	}
	return result, err
}

// Owner finds the project that defines a table, or else the first that can read it.
func Owner(w *workspace.Workspace, name string) (*workspace.Project, *pipeline.Table, error) {
	var reader *workspace.Project
	var read *pipeline.Table
	var names []string
	for _, p := range w.Projects {
		table := p.Snapshot.Table(name, true)
		if table != nil && (table.Model != nil || table.Origin == pipeline.FromFile) {
			return p, table, nil
		}
		if table != nil && reader == nil {
			reader, read = p, table
		}
	}
	if reader != nil {
		return reader, read, nil
	}
	for _, p := range w.Projects {
		for _, table := range p.Snapshot.TableNames() {
			names = append(names, p.Snapshot.Short(table))
			if pipeline.Bare(table) == name {
				return nil, nil, unknownName{fmt.Errorf("there is no model or table named %q; did you mean %q?", name, table)}
			}
		}
	}
	if len(names) == 0 && !slices.ContainsFunc(w.Projects, func(p *workspace.Project) bool { return p.File != "" }) {
		return nil, nil, unknownName{fmt.Errorf("there is no model or table named %q, and no project here; "+
			"for the columns that a Python function returns, use `lakepact infer FUNCTION`", name)}
	}
	advice := cmp.Or(diag.DidYouMean(name, names), "; `lakepact tables` lists the published ones")
	return nil, nil, unknownName{fmt.Errorf("there is no model or table named %q%s", name, advice)}
}
