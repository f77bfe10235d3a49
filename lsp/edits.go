package lsp

import (
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
)

const (
	quickFix protocol.CodeActionKind = "quickfix"
	fixAll   protocol.CodeActionKind = "source.fixAll.lakepact"
	rewrite  protocol.CodeActionKind = "refactor.rewrite"
	source   protocol.CodeActionKind = "source.lakepact"
)

func (q *query) codeActions(params *protocol.CodeActionParams) (any, error) {
	path := pathOf(params.TextDocument.URI)
	span := q.mapper(path).span(params.Range)
	wanted := func(kind protocol.CodeActionKind) bool {
		return len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, func(only protocol.CodeActionKind) bool {
			return strings.HasPrefix(string(kind)+".", string(only)+".")
		})
	}
	actions := []protocol.CodeAction{}
	if wanted(quickFix) {
		actions = append(actions, q.quickFixes(path, span)...)
	}
	edits := q.view.SafeEdits(path)
	if wanted(fixAll) && len(edits) > 0 {
		actions = append(actions, protocol.CodeAction{Title: "Apply all of Lakepact's safe fixes", Kind: new(fixAll), Edit: q.workspaceEdit(ide.Change{Edits: edits})})
	}
	if wanted(rewrite) {
		for _, fix := range q.view.Rewrites(path, span.Start) {
			actions = append(actions, protocol.CodeAction{Title: fix.Title, Kind: new(rewrite), Edit: q.workspaceEdit(ide.Change{Edits: fix.Edits})})
		}
	}
	cursor := []protocol.LSPAny{protocol.LSPAny(plain(cursorAt(q.uris.of(path), params.Range.Start)))}
	offer := func(kind protocol.CodeActionKind, command, title string) {
		if wanted(kind) {
			actions = append(actions, protocol.CodeAction{Title: title, Kind: &kind, Command: protocol.Command{Title: title, Command: command, Arguments: cursor}})
		}
	}
	if wanted(rewrite) {
		if name := q.view.NeedsContract(path, span.Start); name != "" {
			offer(rewrite, writeContract, "Write the contract of "+name)
		}
	}
	model, _ := q.view.ModelAt(path, span.Start)
	if model == "" {
		return actions, nil
	}
	if wanted(source) {
		actions = append(actions, q.previewActions(path, span.Start)...)
	}
	offer(source, showLineage, "Show the lineage of "+model)
	offer(source, switchBranch, "Switch the data branch")
	return actions, nil
}

func (q *query) quickFixes(path string, span diag.Span) (actions []protocol.CodeAction) {
	for _, d := range q.view.Diagnostics(path) {
		if d.End < span.Start || span.End < d.Start {
			continue
		}
		for i, fix := range d.Fixes {
			actions = append(actions, protocol.CodeAction{
				Title: fix.Title, Kind: new(quickFix), IsPreferred: new(i == 0 && (fix.Safe || len(d.Fixes) == 1)),
				Diagnostics: []protocol.Diagnostic{q.diagnostic(d)}, Edit: q.workspaceEdit(ide.Change{Edits: fix.Edits}),
			})
		}
	}
	return actions
}

func (q *query) prepareRename(params *protocol.PrepareRenameParams) (any, error) {
	path, offset := q.locate(params.TextDocument.URI, params.Position)
	name, span := q.view.NameAt(q.ctx, path, offset)
	if name == "" {
		return nil, nil
	}
	return &protocol.PrepareRenamePlaceholder{Range: q.mapper(path).rangeOf(span), Placeholder: name}, nil
}

func (q *query) rename(params *protocol.RenameParams) (any, error) {
	path, offset := q.locate(params.TextDocument.URI, params.Position)
	change, err := q.view.CheckedRename(q.ctx, ide.RenameRequest{File: path, Offset: offset, To: params.NewName, MoveFiles: q.client.can("rename")})
	if change == nil || err != nil {
		return nil, err
	}
	edit := q.workspaceEdit(*change)
	if len(change.Warnings) > 0 {
		q.warnOf(edit, strings.Join(change.Warnings, " "))
	}
	return edit, nil
}

// warnOf shows a warning, and has a client that can do so ask before it makes the edit.
func (q *query) warnOf(edit *protocol.WorkspaceEdit, warning string) {
	q.show(protocol.MessageTypeWarning, warning)
	if edit.DocumentChanges == nil || q.client.Capabilities.Workspace.WorkspaceEdit.ChangeAnnotationSupport == nil {
		return
	}
	const id protocol.ChangeAnnotationIdentifier = "history"
	edit.ChangeAnnotations = map[protocol.ChangeAnnotationIdentifier]protocol.ChangeAnnotation{
		id: {Label: "Rename without the stored rows", Description: &warning, NeedsConfirmation: new(true)},
	}
	for _, change := range edit.DocumentChanges {
		switch change := change.(type) {
		case *protocol.RenameFile:
			change.AnnotationID = id
		case *protocol.TextDocumentEdit:
			for i, plain := range change.Edits {
				change.Edits[i] = &protocol.AnnotatedTextEdit{TextEdit: *plain.(*protocol.TextEdit), AnnotationID: id}
			}
		}
	}
}

// workspaceEdit names each file's version where the client allows, so that it
// refuses edits to text that has changed since.
func (q *query) workspaceEdit(change ide.Change) *protocol.WorkspaceEdit {
	byFile := map[string][]protocol.TextEdit{}
	for _, edit := range change.Edits {
		byFile[edit.File] = append(byFile[edit.File], protocol.TextEdit{Range: q.rangeOf(edit.Location), NewText: edit.Text})
	}
	if !q.client.Capabilities.Workspace.WorkspaceEdit.DocumentChanges {
		changes := map[uri.URI][]protocol.TextEdit{}
		for path, edits := range byFile {
			changes[q.uris.of(path)] = edits
		}
		return &protocol.WorkspaceEdit{Changes: changes}
	}
	var changes []protocol.DocumentChange
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		if !q.view.Owns(path) && q.client.can("create") {
			changes = append(changes, &protocol.CreateFile{Kind: "create", URI: q.uris.of(path)})
		}
		changes = append(changes, &protocol.TextDocumentEdit{
			TextDocument: protocol.OptionalVersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: q.uris.of(path)}, Version: q.version(path)},
			Edits:        each(byFile[path], func(edit protocol.TextEdit) protocol.TextDocumentEditElement { return &edit }),
		})
	}
	for _, move := range change.Moves {
		changes = append(changes, &protocol.RenameFile{Kind: "rename", OldURI: q.uris.of(move.From), NewURI: q.uris.of(move.To)})
	}
	return &protocol.WorkspaceEdit{DocumentChanges: changes}
}
