package lsp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/lsptest"
)

const unending = "SELECT count(*) AS n FROM range(1000000000000000) t(i) WHERE hash(i) % 7 = 9"

func startTrips(t *testing.T, options object) *editor {
	t.Parallel()
	e := start(t, map[string]string{
		"lakepact.yml": "files:\n  trips: trips.csv\n", "trips.csv": "fare\n7\n9\n",
		"dear.sql": "-- Fares.\nWITH high AS (SELECT fare FROM trips WHERE fare > 8)\nSELECT fare * 2 AS twice FROM high\n",
	})
	e.Initialize(object{"initializationOptions": options, "capabilities": object{"window": object{"workDoneProgress": true, "showDocument": object{"support": true}}}})
	e.Open("dear.sql", e.texts["dear.sql"])
	return e
}

type lens struct {
	Range   lsptest.Range
	Command object
}

func (e *editor) lenses(path string) (found []lens) {
	e.Call("textDocument/codeLens", e.Document(path), &found)
	return found
}

func (e *editor) refusal(method string, params object) string {
	e.t.Helper()
	answer := e.Answer(e.Request(method, params))
	if answer.Error == nil {
		e.t.Fatalf("%s gave %s", method, answer.Result)
	}
	return answer.Error.Message
}

func TestALensShowsUnsavedRowsInAFile(t *testing.T) {
	e := startTrips(t, object{"trusted": true})
	e.set("dear.sql", strings.Replace(e.texts["dear.sql"], "> 8", "< 8", 1))
	lenses := e.lenses("dear.sql")
	wants := []string{"1 row of dear, on main\n\ntwice\n-----\n   14\n", "1 row of high in dear, on main\n\nfare\n----\n   7\n"}
	if len(lenses) != len(wants) || lenses[1].Range.Start != (lsptest.Position{Line: 1, Character: 5}) {
		t.Fatalf("got %+v", lenses)
	}
	var shown struct{ Path string }
	for i, want := range wants {
		e.Call("workspace/executeCommand", lenses[i].Command, &shown)
		e.Hear("window/showDocument", filepath.Base(shown.Path))
		if text, _ := os.ReadFile(shown.Path); string(text) != want {
			t.Errorf("got %q, want %q", text, want)
		}
	}
	_ = e.input.Close()
	<-e.ended
	if _, err := os.Stat(shown.Path); err == nil {
		t.Error("the rows outlast the server")
	}
}

func TestAPreviewTakesTheCTEAtTheCursor(t *testing.T) {
	e := startTrips(t, object{"trusted": true})
	for line, want := range map[int]string{1: "9", 2: "18"} {
		var result struct{ Rows [][]string }
		params := e.Document("dear.sql")
		params["position"] = lsptest.Position{Line: line, Character: 20}
		e.Call("lakepact/preview", params, &result)
		if len(result.Rows) != 1 || result.Rows[0][0] != want {
			t.Errorf("line %d gives %v", line, result.Rows)
		}
	}
}

func TestAnUntrustedWorkspaceHasNoPreview(t *testing.T) {
	e := startTrips(t, object{"trusted": false})
	e.Answers.Store("window/showMessageRequest", object{"title": "Trust and run"})
	if lenses := e.lenses("dear.sql"); len(lenses) > 0 {
		t.Errorf("got %+v", lenses)
	}
	for method, params := range map[string]object{"lakepact/preview": {"name": "dear"}, "workspace/executeCommand": {"command": preview, "arguments": []string{"dear"}}} {
		if message := e.refusal(method, params); !strings.Contains(message, "not trusted") {
			t.Errorf("%s: %s", method, message)
		}
	}
}

func TestTheUserIsAskedForTrustUntilTheAnswerIsYes(t *testing.T) {
	e := startTrips(t, nil)
	for _, answer := range []any{nil, object{"title": "Cancel"}} {
		e.Answers.Store("window/showMessageRequest", answer)
		if message := e.refusal("lakepact/preview", object{"name": "dear"}); !strings.Contains(message, "not trusted") {
			t.Errorf("after %v: %s", answer, message)
		}
	}
	for _, answer := range []string{"Trust and run", "Cancel"} {
		e.Answers.Store("window/showMessageRequest", object{"title": answer})
		e.Call("lakepact/preview", object{"name": "dear"}, nil)
	}
}

func TestAPreviewCanBeCancelled(t *testing.T) {
	command := object{"command": preview, "arguments": []string{"dear"}}
	for name, cancel := range map[string]func(e *editor, id int, token string){
		"request": func(e *editor, id int, _ string) { e.Notify("$/cancelRequest", object{"id": id}) },
		"progress": func(e *editor, _ int, token string) {
			e.Notify("window/workDoneProgress/cancel", object{"token": token})
		},
		"next": func(e *editor, _ int, _ string) {
			e.set("dear.sql", "SELECT 1 AS n")
			e.Call("workspace/executeCommand", command, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := startTrips(t, object{"trusted": true})
			e.set("dear.sql", unending)
			id := e.Request("workspace/executeCommand", command)
			var progress struct{ Token string }
			_ = json.Unmarshal(e.Hear("$/progress", "Previewing dear").Params, &progress)
			e.sync()
			cancel(e, id, progress.Token)
			if answer := e.Answer(id); answer.Error == nil || !strings.Contains(answer.Error.Message, "cancelled") {
				t.Errorf("got %+v", answer)
			}
		})
	}
}

func TestAPreviewEndsWithItsClient(t *testing.T) {
	e := startTrips(t, object{"trusted": true})
	e.set("dear.sql", unending)
	e.Request("workspace/executeCommand", object{"command": preview, "arguments": []string{"dear"}})
	e.Hear("$/progress", "Previewing dear")
	_ = e.input.Close()
	<-e.ended
	if _, err := os.Stat(filepath.Join(e.Root, ".lakepact")); err == nil {
		t.Error("the preview made a catalog")
	}
}

func TestDbtPreviewsItsOwnModels(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"dbt_project.yml": "name: shop\n", "models/one.sql": "select 1 as n\n"})
	e.Initialize(object{"initializationOptions": object{"trusted": true}})
	if lenses := e.lenses("models/one.sql"); len(lenses) > 0 {
		t.Errorf("got %+v", lenses)
	}
	if message := e.refusal("lakepact/preview", e.Document("models/one.sql")); !strings.Contains(message, "dbt runs this project") || !strings.Contains(message, "--select one") {
		t.Error(message)
	}
}
