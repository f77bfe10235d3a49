package lsp

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/lsptest"
)

type object = lsptest.Object

func TestMain(m *testing.M) {
	duck.ServeBinder()
	cache, err := os.MkdirTemp("", "lakepact-lsp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	if err := os.Setenv("LAKEPACT_CACHE_DIR", cache); err != nil {
		panic(err)
	}
	m.Run()
}

// editor is a client, its server, and the texts of the files that they share.
type editor struct {
	*lsptest.Client
	t       *testing.T
	texts   map[string]string
	utf8    bool
	version int
	input   io.Closer
	ended   chan error
}

// start writes files in a new folder and serves it. The client has not initialized yet.
func start(t *testing.T, files map[string]string) *editor {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	root := filepath.Join(t.TempDir(), "my lake")
	e := &editor{Client: lsptest.New(t, root, clientOut, clientIn), t: t, texts: map[string]string{}, input: clientOut, ended: make(chan error, 1)}
	for path, text := range files {
		e.save(path, text)
	}
	go func() {
		e.ended <- Serve(t.Context(), app.Env{Dir: root, Log: io.Discard}, serverIn, serverOut)
		close(e.ended)
		_, _ = serverIn.Close(), serverOut.Close()
	}()
	t.Cleanup(func() { <-e.ended })
	return e
}

func (e *editor) save(path, text string) {
	e.t.Helper()
	file := filepath.Join(e.Root, path)
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		e.t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		e.t.Fatal(err)
	}
	e.texts[path] = text
}

func (e *editor) set(path, text string) {
	e.version++
	e.Change(path, e.version, nil, text)
}

// sync returns when the diagnostics of everything sent so far have arrived.
func (e *editor) sync() {
	e.t.Helper()
	e.Call("textDocument/documentSymbol", e.Document("none"), nil)
}

func (e *editor) width(text string) int {
	if e.utf8 {
		return len(text)
	}
	return len(utf16.Encode([]rune(text)))
}

func (e *editor) position(text string, offset int) lsptest.Position {
	before := text[:offset]
	return lsptest.Position{Line: strings.Count(before, "\n"), Character: e.width(before[strings.LastIndex(before, "\n")+1:])}
}

func (e *editor) offset(text string, at lsptest.Position) int {
	lines := strings.SplitAfter(text, "\n")
	offset, line := len(strings.Join(lines[:at.Line], "")), lines[at.Line]
	for i := range line {
		if e.width(line[:i]) >= at.Character {
			return offset + i
		}
	}
	return offset + len(line)
}

type textEdit struct {
	Range   lsptest.Range
	NewText string
}

func (e *editor) apply(text string, edits ...textEdit) string {
	slices.SortStableFunc(edits, func(a, b textEdit) int { return e.offset(text, a.Range.Start) - e.offset(text, b.Range.Start) })
	edited := text
	for _, edit := range slices.Backward(edits) {
		edited = edited[:e.offset(text, edit.Range.Start)] + edit.NewText + edited[e.offset(text, edit.Range.End):]
	}
	return edited
}

// A marker labels a span of a fixture's file, as in «first,second|the text».
type marker struct {
	path       string
	start, end int
}

var markerSyntax = regexp.MustCompile(`«([^|»]*)\|([^»]*)»`)

// readFixture returns an archive's comment, its files without their markers, and the markers by label.
func readFixture(t *testing.T, file string, respell func(string) string) (script string, texts map[string]string, markers map[string][]marker) {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	texts, markers = map[string]string{}, map[string][]marker{}
	for _, f := range archive.Files {
		text := string(f.Data)
		if filepath.Ext(f.Name) != ".json" { // No editor saves dbt's manifest.
			text = respell(text)
		}
		for m := markerSyntax.FindStringSubmatchIndex(text); m != nil; m = markerSyntax.FindStringSubmatchIndex(text) {
			for label := range strings.SplitSeq(text[m[2]:m[3]], ",") {
				markers[label] = append(markers[label], marker{f.Name, m[0], m[0] + m[5] - m[4]})
			}
			text = text[:m[0]] + text[m[4]:m[5]] + text[m[1]:]
		}
		texts[f.Name] = text
	}
	return string(archive.Comment), texts, markers
}
