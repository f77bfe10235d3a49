package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/workspace"
)

// RenameResult is a rename that has not been made.
type RenameResult struct {
	Version int    `json:"version"`
	Ref     string `json:"ref"`
	// Patch is a unified diff, whose paths start at the absolute folder Directory.
	Patch     string   `json:"patch"`
	Directory string   `json:"directory"`
	Warnings  []string `json:"warnings"`
}

// Rename gives the patch that renames something everywhere. It writes nothing.
func (e Env) Rename(ctx context.Context, target Target, to string) (*RenameResult, error) {
	return askAbout(ctx, e, target, func(f found) (*RenameResult, error) {
		request, rename := ide.RenameRequest{File: f.file, Offset: f.offset, To: to, MoveFiles: true}, f.Rename
		if f.file != "" {
			rename = f.editor.Rename
		}
		change, err := CheckedRename(ctx, f.workspace, e.Dir, request, rename)
		if err != nil {
			return nil, refusal{err}
		}
		if len(change.Edits)+len(change.Moves) == 0 {
			return nil, errors.New("it has that name already")
		}
		result := &RenameResult{Version: formatVersion, Ref: f.project.Ref, Warnings: append([]string{}, change.Warnings...)}
		result.Patch, result.Directory, err = patchOf(f.editor, change, e.Dir)
		return result, err
	})
}

// CheckedRename refuses a rename if a model would give other rows, or the renamed text would have a finding
// that this has not. Its messages have paths relative to dir.
func CheckedRename(
	ctx context.Context, before *workspace.Workspace, dir string, request ide.RenameRequest,
	rename func(context.Context, ide.RenameRequest) (*ide.Change, error),
) (*ide.Change, error) {
	change, err := rename(ctx, request)
	tried := change
	if err == nil && change != nil && len(change.Moves) > 0 {
		// An overlay cannot move a file, but a name directive means the same.
		request.MoveFiles = false
		tried, err = rename(ctx, request)
	}
	if err != nil || tried == nil {
		return nil, err
	}
	after, err := before.Edit(ctx, editedTexts(ForEditor(before), tried))
	if err != nil {
		return nil, err
	}
	if err := tried.Compare(ctx, ForEditor(after.WithContext(ctx))); err != nil {
		return nil, err
	}
	if d := newFinding(CheckResultOf(before, dir), CheckResultOf(after, dir)); d != nil {
		wayOut := cmp.Or(d.Help, "change that place first, or choose another name")
		return nil, fmt.Errorf("renaming it to %q would break %s:%d: %s; %s", request.To, d.File, d.Start.Line, d.Message, wayOut)
	}
	return change, nil
}

// editedTexts gives the new text of each file that a change edits, by the absolute path that it has before any move.
func editedTexts(w ide.Workspace, change *ide.Change) map[string]*string {
	edits, texts := map[string][]diag.Edit{}, map[string]*string{}
	for _, edit := range change.Edits {
		edits[edit.File] = append(edits[edit.File], edit)
	}
	for path, list := range edits {
		texts[path] = new(diag.Apply(textOf(w, path), list))
	}
	return texts
}

// newFinding returns an error or a warning of a rule that its file has more of than before.
func newFinding(before, after *CheckResult) *Diagnostic {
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
