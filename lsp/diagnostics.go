package lsp

import (
	"maps"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/session"
)

// published is what the client has been told.
type published struct {
	sync.Mutex
	view *session.View
	// shown holds the URI of each file that has pushed diagnostics.
	shown map[string]uri.URI
	// pulled holds the open files whose diagnostics the client fetches itself.
	pulled map[string]bool
}

// publish tells the client what changed. The session calls it with its newest view only.
func (s *server) publish(view *session.View) {
	p := &s.published
	p.Lock()
	defer p.Unlock()
	q := s.newQuery(s.connected, view)
	repull := false
	for _, path := range view.ChangedSince(p.view) {
		if p.pulled[path] && q.version(path) != nil {
			repull = true
			continue
		}
		delete(p.pulled, path)
		q.push(path, view.Diagnostics(path))
	}
	if repull {
		s.ask(protocol.MethodWorkspaceDiagnosticRefresh, nil)
	}
	if p.view == nil || !slices.Equal(p.view.Status(), view.Status()) {
		if s.client.InitializationOptions.Status {
			s.notify("lakepact/status", plain(statusOf(view)))
		}
		if p.view != nil && s.client.Capabilities.Workspace.InlayHint.RefreshSupport {
			s.ask(protocol.MethodWorkspaceInlayHintRefresh, nil)
		}
	}
	p.view = view
}

// push replaces a file's pushed diagnostics. A clean file of a project gets an
// empty list while it is open, so that a client can wait for its verdict.
func (q *query) push(path string, list []diag.Diagnostic) {
	address, version := q.uris.of(path), q.version(path)
	before, shown := q.published.shown[path]
	if shown && before != address {
		q.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: before, Diagnostics: []protocol.Diagnostic{}})
	}
	if len(list) > 0 {
		q.published.shown[path] = address
	} else {
		delete(q.published.shown, path)
		if !shown && (version == nil || !q.view.Owns(path)) {
			return
		}
	}
	params := &protocol.PublishDiagnosticsParams{URI: address, Diagnostics: each(list, q.diagnostic)}
	if version != nil {
		params.Version.Set(*version)
	}
	q.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
}

var severities = map[diag.Severity]protocol.DiagnosticSeverity{
	diag.Error:   protocol.DiagnosticSeverityError,
	diag.Warning: protocol.DiagnosticSeverityWarning,
	diag.Info:    protocol.DiagnosticSeverityInformation,
}

func (q *query) diagnostic(d diag.Diagnostic) protocol.Diagnostic {
	message := d.Message
	if d.Help != "" {
		message += "\n" + d.Help
	}
	converted := protocol.Diagnostic{
		Range: q.rangeOf(d.Location), Severity: severities[d.Severity], Source: protocol.NewOptional(serverName), Message: protocol.String(message),
		RelatedInformation: each(d.Related, func(related diag.Related) protocol.DiagnosticRelatedInformation {
			return protocol.DiagnosticRelatedInformation{Location: q.location(related.Location), Message: related.Message}
		}),
	}
	converted.Code = protocol.String(d.Rule)
	if d.Rule != session.Unavailable {
		converted.CodeDescription.Href = uri.URI(d.Rule.URL())
	}
	if d.Rule == diag.UnusedIgnore {
		converted.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagUnnecessary)
	}
	return converted
}

func (q *query) report(path string) protocol.FullDocumentDiagnosticReport {
	return protocol.FullDocumentDiagnosticReport{Kind: "full", Items: each(q.view.Diagnostics(path), q.diagnostic)}
}

// documentDiagnostics answers a pull. From then on an open file's diagnostics are
// not pushed as well, if the client can be told when to pull again.
func (q *query) documentDiagnostics(params *protocol.DocumentDiagnosticParams) (any, error) {
	path := pathOf(params.TextDocument.URI)
	p := &q.published
	p.Lock()
	defer p.Unlock()
	newest := q
	if p.view != nil && p.view.After(q.view) {
		newest = q.newQuery(q.ctx, p.view)
	}
	if q.client.Capabilities.Workspace.Diagnostics.RefreshSupport && !p.pulled[path] && newest.version(path) != nil && newest.view.Owns(path) {
		p.pulled[path] = true
		newest.push(path, nil)
		if newest != q {
			q.ask(protocol.MethodWorkspaceDiagnosticRefresh, nil)
		}
	}
	return &protocol.RelatedFullDocumentDiagnosticReport{FullDocumentDiagnosticReport: q.report(path)}, nil
}

// workspaceDiagnostics also clears the files that the client says it has results for.
func (q *query) workspaceDiagnostics(params *protocol.WorkspaceDiagnosticParams) (any, error) {
	paths := map[string]bool{}
	for _, path := range q.view.Flagged() {
		paths[path] = true
	}
	for _, previous := range params.PreviousResultIds {
		paths[pathOf(previous.URI)] = true
	}
	delete(paths, "")
	return &protocol.WorkspaceDiagnosticReport{Items: each(slices.Sorted(maps.Keys(paths)), func(path string) protocol.WorkspaceDocumentDiagnosticReport {
		report := q.report(path)
		report.ResultID = new("full")
		return &protocol.WorkspaceFullDocumentDiagnosticReport{FullDocumentDiagnosticReport: report, URI: q.uris.of(path), Version: q.version(path)}
	})}, nil
}
