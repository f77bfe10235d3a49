package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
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
	advice := cmp.Or(diag.DidYouMean(name, names), "; `lakepact tables` lists the published ones")
	return nil, nil, unknownName{fmt.Errorf("there is no model or table named %q%s", name, advice)}
}

// planned is a project that has been checked for a run.
type planned struct {
	workspace.Place
	Commit string
	// Plan is nil if the check found errors.
	Plan  *graph.Plan
	Check *CheckResult
}

// plan checks the project at or above a path against its real sources.
func (e Env) plan(ctx context.Context, request RunRequest) (*planned, error) {
	path := request.Path
	roots, err := e.find([]string{path})
	if err != nil {
		return nil, err
	}
	if root := workspace.RootOf(e.Abs(path)); root != "" {
		roots = []string{root}
	} else if len(roots) > 1 {
		return nil, fmt.Errorf("there are %d projects below %s; name one, such as %s", len(roots), e.Abs(path), relativeTo(e.Dir, roots[0]))
	}
	w, err := e.open(ctx, roots, workspace.Options{Namespace: request.Namespace, Running: true})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if w.Projects[0].IsLeftToDbt() {
		return nil, workspace.ErrDbtRuns
	}
	needsAllFiles := len(request.Select) == 0 && request.Preview == ""
	if err := w.Unreadable(); err != nil && needsAllFiles {
		return nil, err
	}
	p := &planned{Place: w.Projects[0].Place, Commit: w.Projects[0].Commit, Check: CheckResultOf(w, e.Dir)}
	for i, d := range p.Check.Diagnostics {
		if (d.sparesRun || request.AllowBreaking && d.Rule == rules.BreakingChange) && d.Severity == diag.Error.String() {
			p.Check.Diagnostics[i].Severity = diag.Warning.String()
			p.Check.Summary.Errors, p.Check.Summary.Warnings = p.Check.Summary.Errors-1, p.Check.Summary.Warnings+1
		}
	}
	if request.FullRefresh {
		p.Check.dropWarnings(rules.IncompatibleChange)
	}
	if p.Check.Summary.Errors > 0 {
		return p, nil
	}
	if p.Plan, err = w.Projects[0].Snapshot.Plan(); err != nil {
		return nil, refusal{err}
	}
	for i, file := range p.Plan.Files {
		p.Plan.Files[i].Unreadable = w.Projects[0].Unreadable(file.Table)
	}
	return p, nil
}

// dropWarnings takes out the warnings of a rule.
func (r *CheckResult) dropWarnings(rule diag.Rule) {
	before := len(r.Diagnostics)
	r.Diagnostics = slices.DeleteFunc(r.Diagnostics, func(d Diagnostic) bool { return d.Rule == rule && d.Severity == diag.Warning.String() })
	r.Summary.Warnings -= before - len(r.Diagnostics)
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
