package lsp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lsptest"
)

const (
	sound  = "SELECT n FROM base\n"
	faulty = "SELECT m FROM base\n"
	// The binder works out a constant LIMIT, and cannot be interrupted in this one.
	endless = "SELECT 1 AS n LIMIT levenshtein(repeat('a', 300000), repeat('b', 300000))"
)

func small(reader string) map[string]string {
	return map[string]string{"lakepact.yml": "", "base.sql": "SELECT 1 AS n\n", "reader.sql": reader}
}

func (e *editor) failsWith(code int, method string, params object) string {
	e.t.Helper()
	answer := e.Answer(e.Request(method, params))
	if answer.Error == nil || answer.Error.Code != code {
		e.t.Fatalf("%s gave %s and %+v, want the error %d", method, answer.Result, answer.Error, code)
	}
	return answer.Error.Message
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	e := start(t, small(sound))
	e.failsWith(-32002, "workspace/symbol", nil)
	e.Initialize(object{"capabilities": object{"window": object{"workDoneProgress": true}}})
	e.Hear("$/progress", `"begin"`)
	e.Hear("$/progress", `"end"`)
	e.failsWith(-32600, "initialize", nil)
	e.failsWith(-32601, "textDocument/formatting", nil)
	e.Call("shutdown", nil, nil)
	e.failsWith(-32600, "workspace/symbol", nil)
	e.Notify("exit", nil)
	if err := <-e.ended; err != nil {
		t.Error(err)
	}

	e = start(t, small(sound))
	e.Initialize(nil)
	e.Notify("exit", nil)
	if err := <-e.ended; !errors.Is(err, ErrNoShutdown) {
		t.Errorf("exit without shutdown gave %v", err)
	}
}

func TestRequestsBeforeTheEndOfInputAreAnswered(t *testing.T) {
	t.Parallel()
	e := start(t, small(faulty))
	e.Request("initialize", nil)
	id := e.Request("lakepact/check", nil)
	if err := e.input.Close(); err != nil {
		t.Fatal(err)
	}
	if answer := e.Answer(id); !strings.Contains(string(answer.Result), `"unknown-column"`) {
		t.Errorf("got %s, %+v", answer.Result, answer.Error)
	}
}

func TestMalformedMessagesDoNotEndTheServer(t *testing.T) {
	t.Parallel()
	e := start(t, small(sound))
	e.Initialize(nil)
	for body, code := range map[string]int{`{"jsonrpc":`: -32700, ``: -32700, "\xff": -32700, `[]`: -32600, `7`: -32600, `{"jsonrpc":"2.0"}`: -32600} {
		e.Write(lsptest.Frame(body))
		if got := e.Hear("", "").Error; got.Code != code {
			t.Errorf("%q gave %+v, want %d", body, got, code)
		}
	}
	e.Write("no header\r\n\r\nContent-Length: many\r\n\r\n{\"lost\":1}")
	e.Notify("textDocument/didOpen", object{"textDocument": 3})
	e.Hear("window/logMessage", "didOpen")
	e.Notify("$/cancelRequest", object{"id": true})
	e.Notify("$/unheardOf", nil)
	e.Change("unopened.sql", 1, &lsptest.Range{}, "x")
	e.failsWith(-32602, "textDocument/hover", object{"position": "here"})

	e.Write(lsptest.Frame(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":"` + e.URI("reader.sql") + `","text":"SELECT '\ud83d', m FROM base"}}}`))
	if at := e.AwaitRules("reader.sql", "unknown-column")[0].Range.Start.Character; at != 12 {
		t.Errorf("after half a surrogate pair the error is at %d", at)
	}
}

func TestOddPositionsAndURIs(t *testing.T) {
	t.Parallel()
	e := start(t, small(faulty))
	e.Initialize(nil)
	e.Open("reader.sql", faulty)
	far := lsptest.Position{Line: 900, Character: 900}
	for _, uri := range []string{e.URI("reader.sql"), e.URI("lakepact.yml"), e.URI("absent.py"), "untitled:Untitled-1", "git:" + e.Root + "/reader.sql"} {
		if !strings.HasPrefix(uri, "file:") {
			e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": uri, "text": "SELECT ("}})
		}
		for method := range requests {
			if strings.HasPrefix(method, "textDocument/") {
				e.Call(method, object{"textDocument": object{"uri": uri}, "position": far, "range": lsptest.Range{Start: far}, "newName": "x"}, nil)
			}
		}
	}
	if shown := e.Diagnostics(); len(shown) != 1 || shown[e.URI("reader.sql")][0].Code != "unknown-column" {
		t.Errorf("got %+v", shown)
	}
	e.Change("reader.sql", 1, &lsptest.Range{Start: far, End: lsptest.Position{Line: -1, Character: -1}}, sound)
	e.AwaitRules("reader.sql")
}

func init() {
	requests["test/panic"] = onView(func(*query, *struct{}) (any, error) { panic("planted") })
}

func TestPanicCostsOneRequest(t *testing.T) {
	t.Parallel()
	e := start(t, small(faulty))
	e.Initialize(nil)
	if message := e.failsWith(-32603, "test/panic", nil); !strings.Contains(message, "planted") || strings.Contains(message, "goroutine") {
		t.Errorf("got %q", message)
	}
	e.Open("reader.sql", sound)
	e.sync()
	e.AwaitRules("reader.sql")
}

func TestDiagnosticCarriesItsRuleAndTheClientsURI(t *testing.T) {
	t.Parallel()
	e := start(t, small(faulty))
	e.Initialize(nil)
	d := e.AwaitRules("reader.sql", "unknown-column")[0]
	if d.Source != "lakepact" || d.Severity != 1 || !strings.HasSuffix(d.CodeDescription.Href, "#unknown-column") || d.RelatedInformation[0].Location.URI != e.URI("base.sql") {
		t.Errorf("got %+v", d)
	}
	respelled := strings.Replace(e.URI("reader.sql"), "reader", "re%61der", 1)
	e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": respelled, "text": faulty}})
	e.sync()
	if shown := e.Diagnostics(); len(shown) != 1 || shown[respelled] == nil {
		t.Errorf("got %+v, want them under %s alone", shown, respelled)
	}
}

func TestByteOrderMarkOnDiskTakesNoColumn(t *testing.T) {
	t.Parallel()
	e := start(t, small(diag.BOM+faulty))
	e.Initialize(nil)
	if at := e.AwaitRules("reader.sql", "unknown-column")[0].Range.Start; at != (lsptest.Position{Character: 7}) {
		t.Errorf("the error is at %v", at)
	}
}

func TestPulledDiagnosticsAreNotAlsoPushed(t *testing.T) {
	t.Parallel()
	e := start(t, small(faulty))
	capabilities := e.Initialize(object{"capabilities": object{
		"textDocument": object{"diagnostic": object{}, "publishDiagnostics": object{}},
		"workspace":    object{"diagnostics": object{"refreshSupport": true}},
	}})
	// An editor that restores its tabs does not wait between them.
	e.Open("reader.sql", faulty)
	first := e.Request("textDocument/diagnostic", e.Document("reader.sql"))
	e.Open("lakepact.yml", "")
	e.Answer(first)
	e.sync()
	if len(e.Diagnostics()) > 0 {
		t.Errorf("pushed %+v", e.Diagnostics())
	}
	pull := func() []lsptest.Diagnostic {
		var report struct{ Items []lsptest.Diagnostic }
		e.Call("textDocument/diagnostic", e.Document("reader.sql"), &report)
		return report.Items
	}
	if items := pull(); capabilities["diagnosticProvider"] == nil || len(items) != 1 || len(e.Diagnostics()) > 0 {
		t.Errorf("pulled %+v and pushed %+v", items, e.Diagnostics())
	}
	var all struct{ Items []struct{ URI string } }
	e.Call("workspace/diagnostic", object{"previousResultIds": []any{}}, &all)
	if len(all.Items) != 1 || all.Items[0].URI != e.URI("reader.sql") {
		t.Errorf("the workspace has %+v", all)
	}

	e.Open("base.sql", "SELECT 1 AS m")
	e.Hear("workspace/diagnostic/refresh", "")
	if items := pull(); items == nil || len(items) > 0 {
		t.Errorf("pulled %+v, want []", items)
	}
	e.Notify("textDocument/didClose", e.Document("base.sql"))
	e.Notify("textDocument/didClose", e.Document("reader.sql"))
	e.AwaitRules("reader.sql", "unknown-column")
}

func TestFilesChangeOnDisk(t *testing.T) {
	t.Parallel()
	e := start(t, small(sound))
	e.Initialize(object{"capabilities": object{"workspace": object{"didChangeWatchedFiles": object{"dynamicRegistration": true}}}})
	e.Hear("client/registerCapability", "workspace/didChangeWatchedFiles")
	told := func(path string, rules int) {
		t.Helper()
		e.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.URI(path), "type": 2}}})
		e.sync()
		if len(e.Diagnostics()) != rules {
			t.Fatalf("after a change to %s: %+v", path, e.Diagnostics())
		}
	}
	told("base.sql", 0)
	e.save("more/new.sql", faulty)
	told("more/new.sql", 1)
	e.save(".gitignore", "more/\n")
	told(".gitignore", 0)
	e.save("more/lakepact.yml", "nonsense: 1\n")
	e.save(".gitignore", "")
	told("more/lakepact.yml", 2)

	// Nobody tells the server of these.
	if err := os.RemoveAll(filepath.Join(e.Root, "more")); err != nil {
		t.Fatal(err)
	}
	e.save("reader.sql", faulty)
	e.AwaitRules("reader.sql", "unknown-column")
	e.AwaitRules("more/new.sql")
	e.AwaitRules("more/lakepact.yml")
}

func TestWorkspaceFoldersComeAndGo(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"a/lakepact.yml": "", "a/one.sql": "SELECT x", "b/lakepact.yml": "", "b/two.sql": "SELECT y"})
	a, b := []object{{"uri": e.URI("a"), "name": "a"}}, []object{{"uri": e.URI("b"), "name": "b"}}
	e.Initialize(object{"workspaceFolders": a})
	shows := func(path string) {
		t.Helper()
		e.sync()
		if len(e.Diagnostics()) != 1 || e.Diagnostics()[e.URI(path)] == nil {
			t.Fatalf("got %+v, want only %s", e.Diagnostics(), path)
		}
	}
	shows("a/one.sql")
	e.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": b, "removed": a}})
	shows("b/two.sql")

	// A file opened from outside the folders brings its project.
	e.Open("b/two.sql", "SELECT 1 AS y")
	e.Open("a/one.sql", "SELECT x")
	shows("a/one.sql")
}

func TestProjectFileIsCheckedAsItIsTyped(t *testing.T) {
	t.Parallel()
	e := start(t, small(faulty))
	e.Initialize(nil)
	e.AwaitRules("reader.sql", "unknown-column")
	e.Open("lakepact.yml", "rules:\n  unknown-column: off\n")
	e.AwaitRules("reader.sql")
	e.Notify("textDocument/didClose", e.Document("lakepact.yml"))
	e.AwaitRules("reader.sql", "unknown-column")
}

func TestLongListsNarrowAsTheUserTypes(t *testing.T) {
	t.Parallel()
	files := small(sound)
	for i := range 150 {
		files[fmt.Sprintf("step_%03d.sql", i)] = sound
	}
	e := start(t, files)
	e.Initialize(nil)
	// Of the first 120 names, one is the model being edited.
	for typed, want := range map[string]int{"": 119, "step_14": 10, "_149": 1} {
		text := "SELECT * FROM " + typed
		e.Open("step_000.sql", text)
		at := e.Document("step_000.sql")
		at["position"] = e.position(text, len(text))
		var list struct {
			IsIncomplete bool
			Items        []any
		}
		e.Call("textDocument/completion", at, &list)
		if !list.IsIncomplete || len(list.Items) != want {
			t.Errorf("%q gave %d items, incomplete: %v", typed, len(list.Items), list.IsIncomplete)
		}
	}
}

func TestCancelledRequest(t *testing.T) {
	t.Parallel()
	e := start(t, small(sound))
	e.Initialize(nil)
	e.Open("reader.sql", endless)
	id := e.Request("workspace/symbol", object{"query": ""})
	e.Notify("$/cancelRequest", object{"id": id})
	if answer := e.Answer(id); answer.Error == nil || answer.Error.Code != -32800 {
		t.Errorf("got %s, %+v", answer.Result, answer.Error)
	}
	e.set("reader.sql", faulty)
	e.AwaitRules("reader.sql", "unknown-column")
}

func TestQueryThatHangsTheBinderCostsOnlyItsModel(t *testing.T) {
	t.Parallel()
	files := small(faulty)
	files["slow.sql"] = endless
	e := start(t, files)
	e.Initialize(nil)
	e.AwaitRules("slow.sql", "unchecked")
	e.AwaitRules("reader.sql", "unknown-column")
	e.Open("reader.sql", sound)
	e.AwaitRules("reader.sql")
}
