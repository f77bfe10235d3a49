package session

import (
	"cmp"
	"context"
	"fmt"

	"github.com/lakepact/lakepact/analyzer/ide"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/diag"
)

// CheckedRename is Rename, refused if a model would give other rows or the renamed
// text would have a finding that this has not.
func (v *View) CheckedRename(ctx context.Context, request ide.RenameRequest) (*ide.Change, error) {
	change, err := v.Rename(ctx, request)
	tried := change
	if err == nil && change != nil && len(change.Moves) > 0 {
		// An overlay cannot move a file, but a name directive means the same.
		request.MoveFiles = false
		tried, err = v.Rename(ctx, request)
	}
	if err != nil || tried == nil {
		return nil, err
	}
	before, err := v.workspaceOf(request.File)
	if err != nil {
		return nil, err
	}
	edits, texts := map[string][]diag.Edit{}, map[string]*string{}
	for _, edit := range tried.Edits {
		edits[edit.File] = append(edits[edit.File], edit)
	}
	for path, list := range edits {
		texts[path] = new(diag.Apply(v.Text(path), list))
	}
	after, err := before.Edit(ctx, texts)
	if err != nil {
		return nil, err
	}
	if err := tried.Compare(ctx, forEditor(after.WithContext(ctx))); err != nil {
		return nil, err
	}
	if d := newFinding(app.CheckResultOf(before, v.folder), app.CheckResultOf(after, v.folder)); d != nil {
		wayOut := cmp.Or(d.Help, "change that place first, or choose another name")
		return nil, fmt.Errorf("renaming it to %q would break %s:%d: %s; %s", request.To, d.File, d.Start.Line, d.Message, wayOut)
	}
	return change, nil
}

// newFinding returns an error or a warning of a rule that its file has more of than before.
func newFinding(before, after *app.CheckResult) *app.Diagnostic {
	type kind struct {
		file string
		rule diag.Rule
	}
	allowed := map[kind]int{}
	for _, d := range before.Diagnostics {
		allowed[kind{d.File, d.Rule}]++
	}
	for _, d := range after.Diagnostics {
		allowed[kind{d.File, d.Rule}]--
		if allowed[kind{d.File, d.Rule}] < 0 && d.Severity != diag.Info.String() {
			return &d
		}
	}
	return nil
}
