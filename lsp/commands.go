package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/session"
)

// The commands of workspace/executeCommand.
const (
	switchBranch  = "lakepact.switchBranch"
	writeContract = "lakepact.writeContract"
	showLineage   = "lakepact.showLineage"
	preview       = "lakepact.preview"
)

// subject is what a command acts on: a cursor, or else a name.
type subject struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Position     protocol.Position               `json:"position"`
	Name         string                          `json:"name,omitempty"`
	CTE          string                          `json:"cte,omitempty"`
	Ref          string                          `json:"ref,omitempty"`
}

func cursorAt(document uri.URI, at protocol.Position) subject {
	return subject{TextDocument: protocol.TextDocumentIdentifier{URI: document}, Position: at}
}

func (q *query) executeCommand(params *protocol.ExecuteCommandParams) (any, error) {
	about := &subject{}
	if len(params.Arguments) > 0 && json.Unmarshal(params.Arguments[0], &about.Name) != nil {
		var err error
		if about, err = decode[subject](params.Arguments[0]); err != nil {
			return nil, err
		}
	}
	switch params.Command {
	case switchBranch:
		return nil, q.switchBranch(about)
	case writeContract:
		return nil, q.writeContract(about)
	case showLineage:
		return q.showLineage(about)
	case preview:
		return q.showPreview(about)
	}
	return nil, invalid("there is no command %q", params.Command)
}

// untilGone gives a context that ends with the request or with the connection.
func (q *query) untilGone() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(q.ctx)
	stop := context.AfterFunc(q.connected, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// callClient waits for the client's answer until the request is cancelled or the client is gone.
func (q *query) callClient(method string, params, result any) error {
	ctx, cancel := q.untilGone()
	defer cancel()
	_, err := q.conn.Call(ctx, method, params, result)
	return err
}

func (q *query) switchBranch(about *subject) error {
	path := pathOf(about.TextDocument.URI)
	choice := &protocol.MessageActionItem{Title: about.Ref + about.Name}
	if choice.Title == "" {
		refs, err := q.view.Refs(q.ctx, path)
		if err != nil {
			return err
		}
		question := &protocol.ShowMessageRequestParams{
			Type: protocol.MessageTypeInfo, Message: "Check against which data branch?",
			Actions: each(refs, func(ref catalog.Ref) protocol.MessageActionItem { return protocol.MessageActionItem{Title: ref.Name} }),
		}
		if err := q.callClient(protocol.MethodWindowShowMessageRequest, question, &choice); err != nil || choice == nil || choice.Title == "" {
			return err
		}
	}
	return q.session.SetRef(q.ctx, path, choice.Title).Use(func(*session.View) error { return nil })
}

func (q *query) writeContract(about *subject) error {
	path, offset := q.locate(about.TextDocument.URI, about.Position)
	fix, err := q.view.WriteContract(path, offset, about.Name)
	if err != nil {
		return err
	}
	var outcome protocol.ApplyWorkspaceEditResult
	edit := &protocol.ApplyWorkspaceEditParams{Label: &fix.Title, Edit: *q.workspaceEdit(ide.Change{Edits: fix.Edits})}
	if err := q.callClient(protocol.MethodWorkspaceApplyEdit, edit, &outcome); err != nil {
		return fmt.Errorf("the editor did not write the contract: %w", err)
	}
	if !outcome.Applied {
		return errors.New("the editor did not write the contract; if the file has just changed, try again")
	}
	return nil
}

func (q *query) focus(about *subject) (path string, focus contract.ColumnRef) {
	path, offset := q.locate(about.TextDocument.URI, about.Position)
	if about.Name != "" {
		return path, contract.ColumnRef{Table: about.Name}
	}
	return path, q.view.Subject(q.ctx, path, offset)
}

func (q *query) showLineage(about *subject) (any, error) {
	path, focus := q.focus(about)
	file, err := q.view.SaveLineagePage(q.ctx, path, focus)
	if err != nil {
		return nil, err
	}
	if q.client.Capabilities.Window.ShowDocument.Support {
		q.ask(protocol.MethodWindowShowDocument, &protocol.ShowDocumentParams{URI: uri.File(file), External: new(true)})
	} else {
		q.show(protocol.MessageTypeInfo, "The lineage page is at "+file)
	}
	return plain(map[string]string{"path": file}), nil
}

func (q *query) lineagePage(about *subject) (any, error) {
	path, focus := q.focus(about)
	page, err := q.view.LineagePage(q.ctx, path, focus)
	return plain(map[string]string{"html": string(page)}), err
}
