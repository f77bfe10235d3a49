package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/session"
)

// previews is what the server keeps between previews.
type previews struct {
	sync.Mutex
	// trusted holds the folders of the projects that the user has let run.
	trusted map[string]bool
	// stop cancels the last preview that a command began.
	stop context.CancelFunc
	// folder holds the files that commands have shown, until the server ends.
	folder string
}

func (p *previews) close() {
	p.Lock()
	defer p.Unlock()
	_ = os.RemoveAll(p.folder)
}

// previewParams is a subject with what else a preview takes.
type previewParams struct {
	subject
	Overlays map[string]string `json:"overlays"`
	Limit    int64             `json:"limit"`
}

func (q *query) previewCommand(document uri.URI, of ide.Previewable, title string) protocol.Command {
	about := subject{TextDocument: protocol.TextDocumentIdentifier{URI: document}, Name: of.Model, CTE: of.CTE}
	return protocol.Command{Title: title, Command: preview, Arguments: []protocol.LSPAny{protocol.LSPAny(plain(about))}}
}

func (q *query) codeLenses(params *protocol.CodeLensParams) (any, error) {
	path := pathOf(params.TextDocument.URI)
	if q.client.distrusts() {
		return []protocol.CodeLens{}, nil
	}
	return each(q.view.Previewables(path), func(of ide.Previewable) protocol.CodeLens {
		command := q.previewCommand(q.uris.of(path), of, "Preview "+cmp.Or(of.CTE, of.Model))
		return protocol.CodeLens{Range: q.mapper(path).rangeOf(of.At), Command: command}
	}), nil
}

// previewActions offers the same as the lenses, for an editor that shows none.
func (q *query) previewActions(path string, offset int) []protocol.CodeAction {
	if q.client.distrusts() {
		return nil
	}
	return each(q.view.PreviewablesAt(path, offset), func(of ide.Previewable) protocol.CodeAction {
		title := "Preview the rows of " + cmp.Or(of.CTE, of.Model)
		return protocol.CodeAction{Title: title, Kind: new(source), Command: q.previewCommand(q.uris.of(path), of, title)}
	})
}

// allowedTarget finds what is to be previewed, and fails unless its project may run.
func (q *query) allowedTarget(about *subject) (session.PreviewTarget, error) {
	path, offset := q.locate(about.TextDocument.URI, about.Position)
	target, err := q.view.FindPreview(path, offset, about.Name, about.CTE)
	if err != nil {
		return target, err
	}
	if !q.trusts(target.Project.Root) {
		return target, errors.New(`a preview runs the project's code, and this workspace is not trusted; trust it in the editor, or set the server's option "trusted"`)
	}
	return target, nil
}

// trusts takes the client's word, and without it asks the user, until the answer for a project is yes.
func (q *query) trusts(root string) bool {
	if said := q.client.InitializationOptions.Trusted; said != nil {
		return *said
	}
	q.previews.Lock()
	isTrusted := q.previews.trusted[root]
	q.previews.Unlock()
	if isTrusted {
		return true
	}
	const yes = "Trust and run"
	question := &protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeWarning, Message: "A preview runs the code of the project in " + root + ". Do you trust it?",
		Actions: []protocol.MessageActionItem{{Title: yes}, {Title: "Cancel"}},
	}
	var choice *protocol.MessageActionItem
	if q.callClient(protocol.MethodWindowShowMessageRequest, question, &choice) != nil || choice == nil || choice.Title != yes {
		return false
	}
	q.previews.Lock()
	defer q.previews.Unlock()
	q.previews.trusted[root] = true
	return true
}

// preview returns the rows, for a client that shows them itself.
func (q *query) preview(params *previewParams) (any, error) {
	target, err := q.allowedTarget(&params.subject)
	if err != nil {
		return nil, err
	}
	ctx, cancel := q.untilGone()
	defer cancel()
	return asJSON(q.view.Preview(ctx, q.trial(&agentParams{Ref: params.Ref, Overlays: params.Overlays}), target, params.Limit))
}

// showPreview opens a file with the rows, or with the reason why there are none. It cancels the preview before it.
func (q *query) showPreview(about *subject) (any, error) {
	target, err := q.allowedTarget(about)
	if err != nil {
		// Some editors only log the error of a command.
		q.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: err.Error()})
		return nil, err
	}
	ctx, cancel := q.untilGone()
	defer cancel()
	q.previews.Lock()
	if q.previews.stop != nil {
		q.previews.stop()
	}
	q.previews.stop = cancel
	q.previews.Unlock()

	name := cmp.Or(target.CTE, target.Name)
	done := q.progress("Previewing "+name, cancel)
	result, err := q.view.Preview(ctx, session.Trial{Ref: about.Ref}, target, 0)
	done()
	if ctx.Err() != nil {
		return nil, protocol.ErrRequestCancelled
	}
	if err != nil {
		result = &app.PreviewResult{Text: fmt.Sprintf("%s cannot be previewed.\n\n%v\n", name, err)}
	}
	file, err := q.previews.save(name, result.Text)
	if err != nil {
		return nil, fmt.Errorf("cannot save the preview: %w", err)
	}
	// Helix opens a file when it is asked to, though it does not say that it can.
	var opened protocol.ShowDocumentResult
	if q.callClient(protocol.MethodWindowShowDocument, &protocol.ShowDocumentParams{URI: uri.File(file), TakeFocus: new(true)}, &opened) != nil || !opened.Success {
		q.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: "The preview is at " + file})
	}
	return plain(map[string]string{"path": file}), nil
}

var notInFileName = regexp.MustCompile(`\W+`)

// save writes a new file each time, since an editor may not read an open one again.
func (p *previews) save(name, text string) (_ string, err error) {
	p.Lock()
	defer p.Unlock()
	if p.folder == "" {
		if p.folder, err = os.MkdirTemp("", "lakepact-preview-"); err != nil {
			return "", err
		}
	}
	folder, err := os.MkdirTemp(p.folder, "")
	if err != nil {
		return "", err
	}
	file := filepath.Join(folder, notInFileName.ReplaceAllString(name, "_")+".txt")
	return file, os.WriteFile(file, []byte(text), 0o400)
}
