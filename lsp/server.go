// Package lsp is the language server behind `lakepact lsp`. It translates between
// the protocol and a session.Session, and infers nothing itself.
//
// It is part of Lakepact's implementation, and has no stable Go API.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/session"
)

// ErrNoShutdown means that the client sent exit without shutdown, for which the
// protocol asks for status 1.
var ErrNoShutdown = errors.New("the client exited without a shutdown request")

const requestFailed jsonrpc2.Code = -32803

type server struct {
	env  app.Env
	conn jsonrpc2.Conn
	// connected ends when the client can no longer answer.
	connected context.Context

	// These are set once, by initialize.
	client  client
	session *session.Session
	// opened passes the session to Serve, which may end before the handlers do.
	opened chan *session.Session

	// Only the handlers that run in wire order touch these.
	shutDown, exited bool
	texts            map[string]string

	uris      uris
	published published
	previews  previews
	cancels   sync.Map // a jsonrpc2.ID or a progress token to its context.CancelFunc
}

// Serve answers one client until it exits, its input ends or ctx does.
func Serve(ctx context.Context, env app.Env, in io.Reader, out io.Writer) error {
	connected, hangUp := context.WithCancel(ctx)
	defer hangUp()
	s := &server{env: env, connected: connected, texts: map[string]string{}, opened: make(chan *session.Session, 1)}
	s.published.shown, s.published.pulled = map[string]uri.URI{}, map[string]bool{}
	s.previews.trusted = map[string]bool{}
	defer s.previews.close()
	defer func() {
		hangUp()
		if len(s.opened) > 0 {
			(<-s.opened).Close()
		}
	}()
	s.conn = jsonrpc2.NewConn(newStream(in, out, hangUp), jsonrpc2.WithCodec(codec{}))
	s.conn.Go(ctx, s.handle)
	select {
	case <-ctx.Done():
		return nil
	case <-s.conn.Done():
	}
	if s.exited && !s.shutDown {
		return ErrNoShutdown
	}
	return s.conn.Err()
}

// A notification changes the server's state, so it runs in wire order.
var notifications = map[string]func(*server, []byte) error{
	protocol.MethodInitialized:                        (*server).initialized,
	protocol.MethodCancelRequest:                      (*server).cancel,
	protocol.MethodWindowWorkDoneProgressCancel:       (*server).cancelProgress,
	protocol.MethodTextDocumentDidOpen:                (*server).didOpen,
	protocol.MethodTextDocumentDidChange:              (*server).didChange,
	protocol.MethodTextDocumentDidSave:                (*server).didSave,
	protocol.MethodTextDocumentDidClose:               (*server).didClose,
	protocol.MethodWorkspaceDidChangeWatchedFiles:     (*server).didChangeWatchedFiles,
	protocol.MethodWorkspaceDidChangeWorkspaceFolders: (*server).didChangeWorkspaceFolders,
}

// A request reserves its turn in wire order, and so sees exactly the edits that
// were sent before it. Its answer is then worked out beside other work.
type request func(ctx context.Context, s *server, params []byte) (*session.Turn, func(*query) (any, error), error)

var requests = map[string]request{
	protocol.MethodTextDocumentDiagnostic:        onView((*query).documentDiagnostics),
	protocol.MethodWorkspaceDiagnostic:           onView((*query).workspaceDiagnostics),
	protocol.MethodTextDocumentHover:             onView((*query).hover),
	protocol.MethodTextDocumentCompletion:        onView((*query).completion),
	protocol.MethodTextDocumentSignatureHelp:     onView((*query).signatureHelp),
	protocol.MethodTextDocumentDefinition:        onView((*query).definition),
	protocol.MethodTextDocumentReferences:        onView((*query).references),
	protocol.MethodTextDocumentDocumentHighlight: onView((*query).highlights),
	protocol.MethodTextDocumentDocumentSymbol:    onView((*query).documentSymbols),
	protocol.MethodWorkspaceSymbol:               onView((*query).workspaceSymbols),
	protocol.MethodTextDocumentInlayHint:         onView((*query).inlayHints),
	protocol.MethodTextDocumentCodeAction:        onView((*query).codeActions),
	protocol.MethodTextDocumentCodeLens:          onView((*query).codeLenses),
	protocol.MethodTextDocumentPrepareRename:     onView((*query).prepareRename),
	protocol.MethodTextDocumentRename:            onView((*query).rename),
	protocol.MethodWorkspaceWillRenameFiles:      onView((*query).willRenameFiles),
	protocol.MethodWorkspaceExecuteCommand:       onView((*query).executeCommand),
	"lakepact/check":                             onFreshView((*query).check),
	"lakepact/describe":                          onFreshView((*query).describe),
	"lakepact/infer":                             onFreshView((*query).infer),
	"lakepact/lineage":                           onFreshView((*query).lineage),
	"lakepact/lineagePage":                       onFreshView((*query).lineagePage),
	"lakepact/preview":                           onFreshView((*query).preview),
	"lakepact/refs":                              onFreshView((*query).refs),
	"lakepact/setRef":                            setRef,
}

func onView[P any](answer func(*query, *P) (any, error)) request {
	return after((*session.Session).Reserve, answer)
}

// onFreshView is for agents, which write files and move branches without telling the server.
func onFreshView[P any](answer func(*query, *P) (any, error)) request {
	return after((*session.Session).ReserveFresh, answer)
}

func after[P any](reserve func(*session.Session, context.Context) *session.Turn, answer func(*query, *P) (any, error)) request {
	return func(ctx context.Context, s *server, raw []byte) (*session.Turn, func(*query) (any, error), error) {
		params, err := decode[P](raw)
		if err != nil {
			return nil, nil, err
		}
		return reserve(s.session, ctx), func(q *query) (any, error) { return answer(q, params) }, nil
	}
}

func decode[P any](raw []byte) (*P, error) {
	params := new(P)
	if len(raw) == 0 {
		return params, nil
	}
	if err := (codec{}).Unmarshal(raw, params); err != nil {
		return nil, invalid("%v", err)
	}
	return params, nil
}

func invalid(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid parameters: "+format, args...)
}

func (s *server) handle(ctx context.Context, message *jsonrpc2.Request) (any, error) {
	method, isCall := message.Method(), message.IsCall()
	var result any
	err := session.Contain(func() (err error) {
		if isCall {
			result, err = s.call(ctx, message)
			return err
		}
		s.exited = method == protocol.MethodExit
		if handler := notifications[method]; handler != nil && s.session != nil && !s.shutDown {
			return handler(s, message.Params())
		}
		return nil
	})
	if err != nil && !isCall {
		// An error from a notification's handler would end the connection.
		s.log(fmt.Sprintf("%s: %v", method, err))
		return nil, nil
	}
	return result, wireError(err)
}

func (s *server) call(ctx context.Context, message *jsonrpc2.Request) (any, error) {
	method := message.Method()
	switch {
	case s.shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shutting down")
	case method == protocol.MethodInitialize:
		return s.initialize(message.Params())
	case s.session == nil:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case method == protocol.MethodShutdown:
		s.shutDown = true
		return nil, nil
	case requests[method] == nil:
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "there is no method %q", method)
	}

	work, cancel := context.WithCancel(jsonrpc2.DetachContext(ctx))
	defer cancel()
	id := message.ID()
	s.cancels.Store(id, cancel)
	defer s.cancels.Delete(id)
	turn, answer, err := requests[method](work, s, message.Params())
	if err != nil {
		return nil, err
	}
	jsonrpc2.Async(ctx)

	var result any
	err = turn.Use(func(view *session.View) (err error) {
		result, err = answer(s.newQuery(work, view))
		return err
	})
	if work.Err() != nil {
		return nil, protocol.ErrRequestCancelled
	}
	return result, err
}

func (s *server) cancel(params []byte) error {
	if cancel, ok := s.cancels.Load(idIn(params)); ok {
		cancel.(context.CancelFunc)()
	}
	return nil
}

func wireError(err error) error {
	if _, coded := errors.AsType[*jsonrpc2.Error](err); coded || err == nil {
		return err
	}
	if errors.Is(err, session.ErrInternal) {
		return jsonrpc2.NewError(jsonrpc2.InternalError, err.Error())
	}
	return jsonrpc2.NewError(requestFailed, err.Error())
}

// notify ignores a failed write, which ends the connection by itself.
func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(context.Background(), method, params)
}

// ask sends a request whose answer does not matter, and does not wait for it.
func (s *server) ask(method string, params any) {
	go func() { _, _ = s.conn.Call(s.connected, method, params, nil) }()
}

func (s *server) show(kind protocol.MessageType, message string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: message})
}

func (s *server) log(message string) {
	s.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeWarning, Message: message})
}
