package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/review"
	"github.com/lakepact/lakepact/internal/workspace"
)

// compareWithBase adds to a check what differs from a git revision.
func (e Env) compareWithBase(ctx context.Context, w *workspace.Workspace, request CheckRequest, result *CheckResult) error {
	base, err := w.Base(ctx, request.Base, e.absolute(request.Paths))
	if err != nil {
		return err
	}
	defer base.Close()
	if result.Base, err = review.Compare(ctx, w, base, request.AllowBreaking); err != nil {
		return err
	}
	for _, p := range w.Projects {
		result.add(newPlaces(w, p, e.Dir), result.Base.Findings[p])
	}
	slices.SortStableFunc(result.Diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Start.Line, b.Start.Line), cmp.Compare(a.Start.Column, b.Start.Column))
	})
	return nil
}

// unreadBase is the error for a base that was compared only in part. If breaking changes are allowed, it is only logged.
func (e Env) unreadBase(report *review.Report, allowed bool) error {
	if report == nil || len(report.Unread) == 0 {
		return nil
	}
	const most = 10
	text := fmt.Sprintf("the base %q cannot be read in full, so a breaking change may be out of sight:\n  %s",
		report.Revision, strings.Join(report.Unread[:min(len(report.Unread), most)], "\n  "))
	if allowed {
		e.note(text)
		return nil
	}
	return fmt.Errorf("%s\npass --allow-breaking to go on with the rest", text)
}
