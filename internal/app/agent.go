package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/internal/workspace"
)

// OwnBranch refuses any ref but a branch on which an agent may write: one that it
// names, that is not main and that is not protected. A person merges it.
func (e Env) OwnBranch(ctx context.Context) error {
	const advice = "create a branch, run there, and ask a person to merge it"
	if e.Ref == "" || e.Ref == catalog.Main {
		return refuse("an agent cannot write to %s, and must name its ref; %s", catalog.Main, advice)
	}
	l, err := e.openLake(ctx, false)
	if err != nil {
		return err
	}
	defer l.Close()
	if l.At.Branch == catalog.Main || l.At.Protected {
		return refuse("an agent cannot write to the protected branch %q; %s", l.At.Branch, advice)
	}
	return l.At.Writable()
}

// LakeRef is the ref at which an operation on the catalog works.
func (e Env) LakeRef() string {
	return cmp.Or(e.Ref, workspace.CheckedOut(cmp.Or(workspace.RootOf(e.Dir), e.Dir)))
}

// ProjectsRef is the ref at which the projects here are checked. If each has its own checkout, it lists them.
func (e Env) ProjectsRef() string {
	if e.Ref != "" {
		return e.Ref
	}
	roots, _ := workspace.Find(e.Dir) // The operation itself reports a folder that cannot be read.
	refs := make([]string, len(roots))
	for i, root := range roots {
		refs[i] = workspace.CheckedOut(root)
	}
	return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(refs))), ", "), e.LakeRef())
}

// CheckAgentOverlays allows only queries and tests among the unsaved texts that are to be run.
// Those reach no file, so an agent that cannot save Python cannot run its own.
func CheckAgentOverlays(overlays map[string]string) error {
	for path := range overlays {
		if analyzer.LanguageOf(path) != source.SQL && !testfile.Is(path) {
			return fmt.Errorf("the overlay %s is not a SQL file or a test file; save it, and try again", path)
		}
	}
	return nil
}

// PreviewAnywhere is Preview of a model in any project at, above or below the working folder. It refuses an overlay that none would read.
func (e Env) PreviewAnywhere(ctx context.Context, request PreviewRequest) (*PreviewResult, error) {
	request.Overlays = e.byAbsolutePath(request.Overlays)
	owner, err := askHere(ctx, e, func(w *workspace.Workspace) (*workspace.Project, error) {
		w, err := e.Overlaid(ctx, w, request.Overlays)
		if err != nil {
			return nil, err
		}
		p, _, err := Owner(w, request.Name)
		return p, err
	})
	if err != nil {
		return nil, err
	}
	return e.movedTo(owner.Place).Preview(ctx, request)
}
