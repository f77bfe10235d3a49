package lsp

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/lakepact/lakepact/internal/session"
	"github.com/lakepact/lakepact/internal/workspace"
)

// pathOf returns a file URI's absolute path, and "" for any other URI.
func pathOf[U ~string](address U) string {
	parsed, err := uri.Parse(string(address))
	if err != nil || !strings.HasPrefix(strings.ToLower(string(address)), "file:") || !filepath.IsAbs(parsed.FsPath()) {
		return ""
	}
	return filepath.Clean(parsed.FsPath())
}

// uris remembers how the client spells each file that it has opened, since
// clients escape paths differently and compare URIs as text.
type uris struct{ spelled sync.Map }

func (u *uris) of(path string) uri.URI {
	if spelled, ok := u.spelled.Load(path); ok {
		return spelled.(uri.URI)
	}
	return uri.File(path)
}

// documentParams keeps the URI as it was sent, where the protocol's types normalize it.
type documentParams struct {
	TextDocument struct {
		URI, Text string
		Version   int32
	}
	ContentChanges []struct {
		Range *struct{ Start, End position }
		Text  string
	}
}

// position is signed, so that one before the text is clamped like one after it.
type position struct{ Line, Character int }

// onDocument passes on a notification about a file that could be ours.
func onDocument(raw []byte, handle func(path string, params *documentParams)) error {
	var params documentParams
	if err := json.Unmarshal(raw, &params); err != nil {
		return invalid("%v", err)
	}
	if path := pathOf(params.TextDocument.URI); workspace.IsSource(path) {
		handle(path, &params)
	}
	return nil
}

func (s *server) didOpen(raw []byte) error {
	return onDocument(raw, func(path string, params *documentParams) {
		s.uris.spelled.Store(path, uri.URI(params.TextDocument.URI))
		s.overlay(path, params.TextDocument.Text, params.TextDocument.Version)
	})
}

func (s *server) didChange(raw []byte) error {
	return onDocument(raw, func(path string, params *documentParams) {
		text, known := s.texts[path]
		for _, change := range params.ContentChanges {
			if change.Range == nil {
				text, known = change.Text, true
				continue
			}
			lines := newMapper(text, s.client.unit(), true)
			start, end := lines.offsetOf(change.Range.Start), lines.offsetOf(change.Range.End)
			text = text[:min(start, end)] + change.Text + text[max(start, end):]
		}
		if known {
			s.overlay(path, text, params.TextDocument.Version)
		}
	})
}

func (s *server) overlay(path, text string, version int32) {
	s.texts[path] = text
	s.session.Edit(path, session.Overlay{Text: text, Version: version})
}

func (s *server) didSave(raw []byte) error {
	return onDocument(raw, func(path string, _ *documentParams) { s.session.Changed(path) })
}

func (s *server) didClose(raw []byte) error {
	return onDocument(raw, func(path string, _ *documentParams) {
		delete(s.texts, path)
		s.session.Revert(path)
	})
}

func (s *server) didChangeWatchedFiles(raw []byte) error {
	params, err := decode[protocol.DidChangeWatchedFilesParams](raw)
	if err != nil {
		return err
	}
	var paths []string
	for _, change := range params.Changes {
		if path := pathOf(change.URI); path != "" {
			paths = append(paths, path)
		}
	}
	s.session.Changed(paths...)
	return nil
}

func (s *server) didChangeWorkspaceFolders(raw []byte) error {
	params, err := decode[protocol.DidChangeWorkspaceFoldersParams](raw)
	if err != nil {
		return err
	}
	pathsOf := func(folders []protocol.WorkspaceFolder) (paths []string) {
		for _, folder := range folders {
			if path := pathOf(folder.URI); path != "" {
				paths = append(paths, path)
			}
		}
		return paths
	}
	s.session.ChangeFolders(pathsOf(params.Event.Added), pathsOf(params.Event.Removed))
	return nil
}
