package lsp

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

func (e *editor) returns(method string, params object, wants ...string) {
	e.t.Helper()
	var result json.RawMessage
	e.Call(method, params, &result)
	for _, want := range wants {
		if !strings.Contains(string(result), want) {
			e.t.Errorf("%s %v returned %s, want %s in it", method, params, result, want)
		}
	}
}

func TestAgentsNeedNoOpenDocument(t *testing.T) {
	t.Parallel()
	e := start(t, small(sound))
	e.Initialize(nil)
	e.returns("lakepact/check", nil, `{"version":1,"projects":[{"path":".","ref":"main"`, `"diagnostics":[]`)
	e.returns("lakepact/describe", object{"name": "reader"}, `"name":"public.reader"`, `"name":"n","type":"Int32","nullable":false`)
	e.returns("lakepact/infer", object{"name": "base"}, `"name":"n","type":"Int32"`)
	const edge = `{"from":{"table":"public.base","column":"n"},"to":{"table":"public.reader","column":"n"}}`
	e.returns("lakepact/lineage", object{"name": "reader"}, edge)
	e.returns("lakepact/lineage", object{"name": "base", "downstream": true}, edge)
	e.failsWith(-32602, "lakepact/describe", nil)
	if message := e.failsWith(-32803, "lakepact/describe", object{"name": "raeder"}); !strings.Contains(message, `"reader"`) {
		t.Errorf("got %q, want the nearest name", message)
	}

	// Overlays may be named in three ways, may be new files, and are not kept.
	for _, path := range []string{"base.sql", filepath.Join(e.Root, "base.sql"), e.URI("base.sql")} {
		e.returns("lakepact/check", object{"overlays": object{path: "SELECT 1 AS m"}}, `"rule":"unknown-column"`, `"file":"reader.sql"`)
	}
	e.returns("lakepact/check", object{"overlays": object{"new.sql": faulty}}, `"file":"new.sql"`)
	e.failsWith(-32803, "lakepact/check", object{"overlays": object{"../elsewhere.sql": faulty}})
	e.returns("lakepact/check", nil, `"diagnostics":[]`)
	if len(e.Diagnostics()) > 0 {
		t.Errorf("a trial published %+v", e.Diagnostics())
	}

	e.save("reader.sql", faulty)
	e.returns("lakepact/check", nil, `"rule":"unknown-column"`)
}

// branched serves a project whose query reads a column that only the branch "tips" has.
func branched(t *testing.T) (*editor, app.Env) {
	t.Helper()
	e := start(t, map[string]string{"lakepact.yml": "", "old.csv": "fare\n7.5\n", "new.csv": "fare,tip\n7.5,1.5\n8,2\n", "tipped.sql": "SELECT tip FROM trips\n"})
	env := app.Env{Dir: e.Root, Log: io.Discard}
	if _, err := env.Import(t.Context(), app.ImportRequest{Table: "trips", Files: []string{"old.csv"}, Mode: "create"}); err != nil {
		t.Fatal(err)
	}
	if _, err := env.CreateRef(t.Context(), catalog.Branch, "tips", ""); err != nil {
		t.Fatal(err)
	}
	onBranch := env
	onBranch.Ref = "tips"
	if _, err := onBranch.Import(t.Context(), app.ImportRequest{Table: "trips", Files: []string{"new.csv"}, Mode: "replace"}); err != nil {
		t.Fatal(err)
	}
	e.Initialize(object{"initializationOptions": object{"status": true}})
	e.AwaitRules("tipped.sql", "unknown-column")
	return e, env
}

func TestSwitchingBranch(t *testing.T) {
	t.Parallel()
	e, _ := branched(t)
	e.Hear("lakepact/status", `"ref":"main"`)
	e.returns("lakepact/refs", nil, `{"name":"main","kind":"branch"`, `{"name":"tips","kind":"branch"`)
	e.returns("lakepact/check", object{"ref": "tips"}, `"ref":"tips"`, `"diagnostics":[]`)
	e.returns("lakepact/check", nil, `"ref":"main"`, `"unknown-column"`)
	if message := e.failsWith(-32803, "lakepact/setRef", object{"ref": "nowhere"}); !strings.Contains(message, "nowhere") {
		t.Errorf("got %q", message)
	}

	e.returns("lakepact/setRef", object{"ref": "tips"}, `"ref":"tips"`)
	e.AwaitRules("tipped.sql")
	e.Hear("lakepact/status", `"ref":"tips"`)
	at := e.Document("tipped.sql")
	at["position"] = object{"line": 0, "character": 17}
	e.returns("textDocument/hover", at, "table at `tips`, 2 rows", "tip: Float64")

	e.Answers.Store("window/showMessageRequest", object{"title": "main"})
	e.Call("workspace/executeCommand", object{"command": switchBranch}, nil)
	e.Hear("window/showMessageRequest", `{"title":"tips"}`)
	e.AwaitRules("tipped.sql", "unknown-column")
	e.Call("workspace/executeCommand", object{"command": switchBranch, "arguments": []string{"tips"}}, nil)
	e.AwaitRules("tipped.sql")
}

func TestLosingTheBranchIsReportedAndMended(t *testing.T) {
	t.Parallel()
	e, env := branched(t)
	e.Call("lakepact/setRef", object{"ref": "tips"}, nil)
	if _, err := env.DeleteRef(t.Context(), catalog.Branch, "tips"); err != nil {
		t.Fatal(err)
	}
	if d := e.AwaitRules("lakepact.yml", "unavailable")[0]; !strings.Contains(d.Message, "tips") {
		t.Errorf("got %+v", d)
	}
	e.failsWith(-32803, "lakepact/check", nil)

	// What needs no catalog is still checked meanwhile.
	e.Open("tipped.sql", "SELECT )")
	e.AwaitRules("tipped.sql", "syntax")
	e.Notify("textDocument/didClose", e.Document("tipped.sql"))

	e.Call("lakepact/setRef", object{"ref": "main"}, nil)
	e.AwaitRules("lakepact.yml")
	e.AwaitRules("tipped.sql", "unknown-column")
}

func TestLosingTheCatalogIsNoticed(t *testing.T) {
	t.Parallel()
	e, env := branched(t)
	e.Call("lakepact/setRef", object{"ref": "main"}, nil)
	e.AwaitRules("tipped.sql", "unknown-column")
	folder := filepath.Join(env.Dir, ".lakepact")
	if err := os.Rename(folder, folder+"-away"); err != nil {
		t.Fatal(err)
	}
	e.AwaitRules("tipped.sql", "no-catalog")
	if err := os.Rename(folder+"-away", folder); err != nil {
		t.Fatal(err)
	}
	e.AwaitRules("tipped.sql", "unknown-column")
}

func TestShowLineage(t *testing.T) {
	t.Parallel()
	e := start(t, small(sound))
	e.Initialize(object{"capabilities": object{"window": object{"showDocument": object{"support": true}}}})
	at := e.Document("reader.sql")
	at["position"] = object{"line": 0, "character": 7}
	var saved struct{ Path string }
	e.Call("workspace/executeCommand", object{"command": showLineage, "arguments": []object{at}}, &saved)
	e.Hear("window/showDocument", filepath.Base(saved.Path))
	page, err := os.ReadFile(saved.Path)
	if err != nil || !strings.Contains(string(page), `"focus":{"table":"public.reader","column":"n"}`) || strings.HasPrefix(saved.Path, e.Root) {
		t.Errorf("%s is not a page outside the project with the column in focus: %v", saved.Path, err)
	}
}

func TestRenameMovesAQuerysFile(t *testing.T) {
	t.Parallel()
	e := start(t, small(sound))
	e.Initialize(object{"capabilities": object{"workspace": object{"workspaceEdit": object{"documentChanges": true, "resourceOperations": []string{"rename"}}}}})
	e.Open("reader.sql", sound)
	at := e.Document("reader.sql")
	at["position"], at["newName"] = object{"line": 0, "character": 15}, "ground"
	e.returns("textDocument/rename", at, `"version":0`, `"newText":"ground"`, `"oldUri":"`+e.URI("base.sql")+`","newUri":"`+e.URI("ground.sql")+`"`)
}
