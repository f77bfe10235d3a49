package lsp

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/session"
)

// client is the part of the initialize request that the server acts on. Reading
// no more than this keeps an oddity elsewhere in it from failing the request.
type client struct {
	RootURI, RootPath     string
	WorkspaceFolders      []struct{ URI string }
	InitializationOptions struct {
		// Status asks for lakepact/status notifications.
		Status bool
		// Trusted says whether a preview may run the workspace's code. If it is nil, the user is asked.
		Trusted *bool
	}
	Capabilities struct {
		General      struct{ PositionEncodings []string }
		TextDocument struct {
			Diagnostic, PublishDiagnostics *struct{}
			Hover                          struct{ ContentFormat []string }
			DocumentSymbol                 struct{ HierarchicalDocumentSymbolSupport bool }
		}
		Window struct {
			WorkDoneProgress bool
			ShowDocument     struct{ Support bool }
		}
		Workspace struct {
			Diagnostics, InlayHint struct{ RefreshSupport bool }
			DidChangeWatchedFiles  struct{ DynamicRegistration bool }
			WorkspaceEdit          struct {
				DocumentChanges         bool
				ResourceOperations      []string
				ChangeAnnotationSupport *struct{}
			}
		}
	}
}

func (c *client) unit() diag.Unit {
	if slices.Contains(c.Capabilities.General.PositionEncodings, "utf-8") {
		return diag.Bytes
	}
	return diag.UTF16
}

func (c *client) distrusts() bool {
	return c.InitializationOptions.Trusted != nil && !*c.InitializationOptions.Trusted
}

// showsMarkdown is also true of a client that states no format.
func (c *client) showsMarkdown() bool {
	formats := c.Capabilities.TextDocument.Hover.ContentFormat
	return len(formats) == 0 || formats[0] == string(protocol.MarkupKindMarkdown)
}

// can reports whether an edit may "create" or "rename" a file.
func (c *client) can(operation string) bool {
	edit := c.Capabilities.Workspace.WorkspaceEdit
	return edit.DocumentChanges && slices.Contains(edit.ResourceOperations, operation)
}

func (c *client) folders() (folders []string) {
	for _, folder := range c.WorkspaceFolders {
		if path := pathOf(folder.URI); path != "" {
			folders = append(folders, path)
		}
	}
	for _, fallback := range []string{pathOf(c.RootURI), c.RootPath} {
		if len(folders) == 0 && filepath.IsAbs(fallback) {
			folders = []string{fallback}
		}
	}
	return folders
}

func (s *server) initialize(params []byte) (any, error) {
	if s.session != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	}
	// A field of the wrong type is skipped, and the rest is still read.
	_ = json.Unmarshal(params, &s.client)
	s.session = session.New(s.env, s.client.folders(), session.Observer{Changed: s.publish, Loading: s.loading})
	s.opened <- s.session

	yes := protocol.Boolean(true)
	capabilities := protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKindUTF16,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes},
		HoverProvider:    yes, DefinitionProvider: yes, ReferencesProvider: yes, DocumentHighlightProvider: yes,
		DocumentSymbolProvider: yes, WorkspaceSymbolProvider: yes, InlayHintProvider: yes,
		CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: []string{`"`, "'", ".", "$", ":", "=", "["}},
		SignatureHelpProvider:  &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}},
		RenameProvider:         &protocol.RenameOptions{PrepareProvider: new(true)},
		CodeActionProvider:     &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{quickFix, fixAll, rewrite, source}},
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{switchBranch, writeContract, showLineage, preview}},
		CodeLensProvider:       &protocol.CodeLensOptions{},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
			FileOperations:   &protocol.FileOperationOptions{WillRename: namingFiles},
		},
	}
	if s.client.unit() == diag.Bytes {
		capabilities.PositionEncoding = protocol.PositionEncodingKindUTF8
	}
	// A client that takes both kinds but cannot be told to pull again must go on
	// getting pushed ones, and would then show each diagnostic twice.
	document := s.client.Capabilities.TextDocument
	if document.Diagnostic == nil || document.PublishDiagnostics == nil || s.client.Capabilities.Workspace.Diagnostics.RefreshSupport {
		capabilities.DiagnosticProvider = &protocol.DiagnosticOptions{Identifier: new(serverName), InterFileDependencies: true}
	}
	return &protocol.InitializeResult{Capabilities: capabilities, ServerInfo: protocol.ServerInfo{Name: serverName}}, nil
}

const serverName = "lakepact"

func (s *server) initialized([]byte) error {
	s.session.Start()
	go ide.Prepare()
	if s.client.Capabilities.Workspace.DidChangeWatchedFiles.DynamicRegistration {
		s.ask(protocol.MethodClientRegisterCapability, &protocol.RegistrationParams{Registrations: []protocol.Registration{{
			ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
			RegisterOptions: protocol.LSPAny(`{"watchers":[{"globPattern":"**/*.{py,sql,yml,yaml,toml,lock}"}]}`),
		}}})
	}
	return nil
}
