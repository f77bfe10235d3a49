package app

import (
	"context"
	"fmt"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/workspace"
)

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
	markUnreadable(p.Plan, w.Projects[0])
	return p, nil
}

// markUnreadable tells a run why each file that it may need could not be read.
func markUnreadable(plan *graph.Plan, p *workspace.Project) {
	for i, file := range plan.Files {
		plan.Files[i].Unreadable = p.Unreadable(file.Table)
	}
}
