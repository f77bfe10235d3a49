package app

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/workspace"
)

// CheckRequest asks for the projects at, above and below some paths to be checked, or where there is none, the Python there.
type CheckRequest struct {
	Paths            []string
	Offline, NoCache bool
	// Fix applies the safe fixes, and Unsafe the others too.
	Fix, Unsafe bool
	// Overlays has unsaved texts by path. Nothing is kept of them.
	Overlays map[string]string
	// Base, unless it is "", is the git revision that the stored tables are compared with.
	Base string
	// AllowBreaking turns each breaking-change into a note.
	AllowBreaking bool
	// FoundLoose, if set, is called before Python that has no project is read.
	FoundLoose func()
}

// Check checks projects. If a files: entry or a part of the base cannot be read, it gives the result and an error.
func (e Env) Check(ctx context.Context, request CheckRequest) (*CheckResult, error) {
	paths := e.absolute(request.Paths)
	roots, err := e.discover(request.Paths)
	if err != nil {
		return nil, err
	}
	if len(roots.Loose) > 0 && request.FoundLoose != nil {
		request.FoundLoose()
	}
	w, err := e.openFound(ctx, roots, paths[0], workspace.Options{
		Offline: request.Offline, NoCache: request.NoCache, FindingsOnly: !request.Fix && len(request.Overlays) == 0 && request.Base == "",
	})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if w, err = e.Overlaid(ctx, w, request.Overlays); err != nil {
		return nil, err
	}
	fixed := 0
	if request.Fix {
		if w, fixed, err = fixAll(ctx, w, request.Unsafe); err != nil {
			return nil, err
		}
	}
	result := CheckResultOf(w, e.Dir)
	result.Summary.Fixed = fixed
	if request.Base != "" {
		if err := e.compareWithBase(ctx, w, request, result); err != nil {
			return nil, err
		}
	}
	if request.AllowBreaking {
		result.allowBreaking()
	}
	return result, cmp.Or(w.Unreadable(), e.unreadBase(result.Base, request.AllowBreaking))
}

// Overlaid gives a workspace as if these texts were saved. It refuses a path that
// no project would read, since the answer would seem to approve of it.
func (e Env) Overlaid(ctx context.Context, w *workspace.Workspace, overlays map[string]string) (*workspace.Workspace, error) {
	changes := make(map[string]*string, len(overlays))
	for path, text := range overlays {
		if !slices.ContainsFunc(w.Projects, func(p *workspace.Project) bool { return p.Holds(e.Abs(path)) }) {
			return nil, fmt.Errorf("the overlay %s is not a Python, SQL or project file of any project here", path)
		}
		changes[filepath.Clean(e.Abs(path))] = &text
	}
	return w.Edit(ctx, changes)
}

// byAbsolutePath gives unsaved texts under the paths that a workspace and a run know them by.
func (e Env) byAbsolutePath(overlays map[string]string) map[string]string {
	absolute := make(map[string]string, len(overlays))
	for path, text := range overlays {
		absolute[filepath.Clean(e.Abs(path))] = text
	}
	return absolute
}
