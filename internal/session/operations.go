package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/cachedir"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lineagepage"
	"github.com/lakepact/lakepact/internal/workspace"
)

// Trial asks what would hold at another ref, or with other texts. Nothing of it is kept.
type Trial struct {
	Ref string
	// Overlays maps absolute paths to texts.
	Overlays map[string]string
}

// try runs an operation on the view's projects as a trial changes them. With no
// project it has the catalog alone, as a command would.
func try[R any](ctx context.Context, v *View, trial Trial, operation func(*workspace.Workspace) (R, error)) (none R, err error) {
	var w *workspace.Workspace
	switch {
	case len(v.failures) > 0 && trial.Ref == "":
		return none, v.failures[0].err
	case len(v.failures) == 0 && len(v.status) > 0:
		w = v.workspaces[0]
	default:
		roots, options := []string{v.folder}, workspace.Options{Dir: v.env.Dir, Catalog: v.env.Catalog, Ref: cmp.Or(trial.Ref, v.env.Ref), Isolated: true}
		if len(v.status) > 0 {
			roots, options.Loose, options.Whole = slices.Collect(maps.Keys(v.loose)), v.loose, true
			for _, p := range v.status {
				roots = append(roots, p.Path)
			}
		}
		if w, err = workspace.Open(ctx, slices.Compact(slices.Sorted(slices.Values(roots))), options); err != nil {
			return none, err
		}
		defer w.Close()
		if w, err = w.Edit(ctx, textsOf(v.overlays, slices.Collect(maps.Keys(v.overlays)))); err != nil {
			return none, err
		}
	}
	return tryIn(ctx, v, w, trial, operation)
}

func tryIn[R any](ctx context.Context, v *View, w *workspace.Workspace, trial Trial, operation func(*workspace.Workspace) (R, error)) (none R, err error) {
	if trial.Ref != "" {
		if w, err = w.WithRef(ctx, trial.Ref); err != nil {
			return none, err
		}
	}
	if w, err = v.env.Overlaid(ctx, w, trial.Overlays); err != nil {
		return none, err
	}
	return app.Ask(ctx, w, operation)
}

// Check is the check command, with paths relative to a folder.
func (v *View) Check(ctx context.Context, trial Trial, dir string) (*app.CheckResult, error) {
	check := func(w *workspace.Workspace) (*app.CheckResult, error) {
		if err := app.NothingToCheck(w, v.folder); err != nil {
			return nil, err
		}
		return app.CheckResultOf(w, dir), nil
	}
	if len(v.status) == 0 {
		return tryIn(ctx, v, v.workspaces[0], trial, check)
	}
	return try(ctx, v, trial, check)
}

// Describe is the describe command.
func (v *View) Describe(ctx context.Context, trial Trial, name string) (*app.DescribeResult, error) {
	return try(ctx, v, trial, func(w *workspace.Workspace) (*app.DescribeResult, error) {
		return app.DescribeIn(ctx, w, v.folder, name)
	})
}

// Infer is the infer command.
func (v *View) Infer(ctx context.Context, trial Trial, name string) (*app.DescribeResult, error) {
	infer := func(w *workspace.Workspace) (*app.DescribeResult, error) {
		return v.env.InferIn(ctx, w, app.InferRequest{Name: name})
	}
	if len(v.status) > 0 || len(v.Projects) == 0 {
		return try(ctx, v, trial, infer)
	}
	// The catalog is asked first, as by the command. It has no files for the overlays to change.
	if result, err := try(ctx, v, Trial{Ref: trial.Ref}, infer); !app.IsUnknownName(err) {
		return result, err
	}
	return tryIn(ctx, v, v.workspaces[0], trial, infer)
}

// Lineage is the lineage command.
func (v *View) Lineage(ctx context.Context, trial Trial, request app.LineageRequest) (*app.LineageResult, error) {
	return try(ctx, v, trial, func(w *workspace.Workspace) (*app.LineageResult, error) { return app.LineageIn(ctx, w, request) })
}

// workspaceOf gives the workspace that checks a file, or else the first that has projects.
func (v *View) workspaceOf(path string) (*workspace.Workspace, error) {
	root := workspace.RootOf(path)
	if p := v.ProjectOf(path); root == "" && p != nil {
		root = p.Root
	}
	for _, anyProject := range []bool{false, true} {
		for _, w := range v.workspaces {
			if slices.ContainsFunc(w.Projects, func(p *workspace.Project) bool { return anyProject || path != "" && p.Root == root }) {
				return w, nil
			}
		}
	}
	return nil, app.NoProject(v.folder)
}

// LineagePage gives the page for the projects that are checked with a file.
func (v *View) LineagePage(ctx context.Context, path string, focus contract.ColumnRef) ([]byte, error) {
	w, err := v.workspaceOf(path)
	if err != nil {
		return nil, err
	}
	page, err := app.LineagePageIn(ctx, w, app.LineageRequest{})
	if err != nil {
		return nil, err
	}
	page.Focus = focus
	if focus.Table != "" {
		page.Focus.Table = w.Projects[0].Table(focus.Table)
	}
	var out bytes.Buffer
	err = lineagepage.Write(&out, page)
	return out.Bytes(), err
}

// SaveLineagePage writes the page in the user's cache, over the last one for these folders.
func (v *View) SaveLineagePage(ctx context.Context, path string, focus contract.ColumnRef) (file string, err error) {
	page, err := v.LineagePage(ctx, path, focus)
	if err != nil {
		return "", err
	}
	folder, err := cachedir.For("lineage")
	if err != nil {
		return "", err
	}
	file = filepath.Join(folder, fmt.Sprintf("%016x.html", xxh3.HashString(v.folder)))
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", fmt.Errorf("cannot save the lineage page: %w", err)
	}
	return file, workspace.WriteFile(file, page)
}

// envIn gives the session's environment for a command in another folder, with no ref.
func (v *View) envIn(folder string) app.Env {
	env := v.env
	if env.Catalog != "" && !strings.Contains(env.Catalog, "://") {
		env.Catalog = env.Abs(env.Catalog)
	}
	env.Dir, env.Ref = folder, ""
	return env
}

// Refs lists the branches and tags of the project at a path, or else of the first.
func (v *View) Refs(ctx context.Context, path string) ([]catalog.Ref, error) {
	env := v.envIn(v.folder)
	if path != "" && workspace.RootOf(path) != "" {
		env.Dir = workspace.RootOf(path)
	} else if len(v.status) > 0 {
		env.Dir = v.status[0].Path
	}
	all, err := env.AllRefs(ctx)
	if err != nil {
		return nil, err
	}
	return all.Refs, nil
}

// projectFor gives the project of a file, or else the one that has a table.
func (v *View) projectFor(path, table string) (*ide.Project, error) {
	if p := v.ProjectOf(path); p != nil {
		return p, nil
	}
	w, err := v.workspaceOf(path)
	if err != nil {
		return nil, err
	}
	owner, _, err := app.Owner(w, table)
	if err != nil {
		return nil, err
	}
	p, _ := v.project(owner.Root)
	return p, nil
}

// NeedsContract names the model or the function at an offset if it has no contract and one can be written, and is "" otherwise.
func (v *View) NeedsContract(path string, offset int) string {
	name, contracted := v.ModelAt(path, offset)
	var err error
	if function := v.FunctionAt(path, offset); function != nil {
		name = function.Table.Name
		_, err = v.ProjectOf(path).WriteDescription(function)
	} else if name != "" && !contracted {
		_, err = v.ProjectOf(path).WriteContract(name)
	}
	if contracted || err != nil {
		return ""
	}
	return name
}

// WriteContract gives the edits of infer --write for a named table, or else for the model at an offset.
func (v *View) WriteContract(path string, offset int, name string) (diag.Fix, error) {
	if name == "" {
		if function := v.FunctionAt(path, offset); function != nil {
			p := v.ProjectOf(path)
			fix, err := p.WriteDescription(function)
			return p.AbsoluteFix(fix), err
		}
		name, _ = v.ModelAt(path, offset)
	}
	if name == "" {
		return diag.Fix{}, errors.New("put the cursor in the model or the function whose contract is to be written")
	}
	p, err := v.projectFor(path, name)
	if err != nil {
		return diag.Fix{}, err
	}
	fix, err := p.WriteContract(name)
	return p.AbsoluteFix(fix), err
}
