package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lakepact/lakepact/internal/app"
)

// agent is a client of an MCP server on some files.
type agent struct {
	t       *testing.T
	dir     string
	session *sdk.ClientSession
}

// newAgent writes a txtar archive's files, and starts the server in one of their folders.
func newAgent(t *testing.T, archive, folder string) *agent {
	t.Parallel()
	a := &agent{t: t, dir: t.TempDir()}
	err := txtar.Write(txtar.Parse([]byte(archive)), a.dir)
	if err != nil {
		t.Fatal(err)
	}
	transport := &sdk.CommandTransport{Command: a.lakepact("-C", filepath.Join(a.dir, folder), "mcp")}
	if a.session, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.session.Close() })
	return a
}

func (a *agent) lakepact(args ...string) *exec.Cmd {
	cmd := exec.Command("lakepact", append([]string{"-C", a.dir}, args...)...)
	cmd.Env = append(os.Environ(), "LAKEPACT_CACHE_DIR="+filepath.Join(a.dir, ".cache"), "LAKEPACT_PYTHON="+os.Getenv("LAKEPACT_TEST_PYTHON"))
	return cmd
}

func (a *agent) save(name, text string) {
	if err := os.WriteFile(filepath.Join(a.dir, name), []byte(text), 0o600); err != nil {
		a.t.Fatal(err)
	}
}

// call returns a tool's answer, which must name a ref and hold each wanted text.
func (a *agent) call(tool string, arguments object, fails bool, wanted ...string) string {
	a.t.Helper()
	reply, err := a.session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		a.t.Fatalf("%s: %v", tool, err)
	}
	text := reply.Content[0].(*sdk.TextContent).Text
	for _, want := range wanted {
		if reply.IsError != fails || !strings.Contains(text, want) {
			a.t.Fatalf("%s %v: failed = %v, want %v with %q in\n%s", tool, arguments, reply.IsError, fails, want, text)
		}
	}
	if answer, isJSON := reply.StructuredContent.(map[string]any); isJSON && (answer["ref"] == nil || answer["ref"] == "") {
		a.t.Errorf("%s %v names no ref:\n%s", tool, arguments, text)
	}
	return text
}

func TestAgentGoesFromAnErrorToARunOnItsBranch(t *testing.T) {
	const query = "-- lakepact: materialization_strategy = REPLACE\n" +
		"-- lakepact: column takings: Annotated[Float64, Doc(\"Money collected at the till.\")]\nSELECT totl AS takings FROM orders\n"
	a := newAgent(t, "-- lakepact.yml --\nfiles:\n  orders: orders.csv\n-- orders.csv --\nid,total\n1,2.5\n2,4.0\n-- report.sql --\n"+query, "")
	dir, save, lakepact, call := a.dir, a.save, a.lakepact, a.call

	call("search", object{"query": "money at the tills"}, false, `"tables":[{"name":"public.report"`)
	var checked app.CheckResult
	if err := json.Unmarshal([]byte(call("check", object{}, false, `"errors":1`)), &checked); err != nil {
		t.Fatal(err)
	}
	edit, lines := checked.Diagnostics[0].Fixes[0].Edits[0], strings.SplitAfter(query, "\n")
	line := lines[edit.Start.Line-1]
	lines[edit.Start.Line-1] = line[:edit.Start.Column-1] + edit.Text + line[edit.End.Column-1:]
	fixed := strings.Join(lines, "")
	call("check", object{"overlays": object{edit.File: fixed}}, false, `"errors":0`)
	call("check", object{}, false, `"errors":1`)
	call("check", object{"overlays": object{"../elsewhere.sql": fixed}}, true, "elsewhere.sql")

	call("create_branch", object{"name": "agent"}, false, `"agent"`)
	call("run", object{"ref": "agent"}, true, "unknown-column")
	save(edit.File, fixed)
	call("run", object{"ref": "agent"}, false, `"status":"published"`)
	call("diff", object{"to": "agent"}, false, "public.report")
	call("query", object{"sql": "FROM report"}, true, "report")
	call("set_ref", object{"ref": "agent"}, false, "public.report")
	call("query", object{"sql": "FROM report ORDER BY 1", "limit": 1}, false, `"rows":[{"takings":2.5}],"truncated":true`)
	call("describe", object{"name": "report"}, false, "metadata.json")
	call("infer", object{"name": "report"}, false, "class Report")
	call("lineage", object{"name": "orders", "downstream": true}, false, `"column":"takings"`)

	call("query", object{"sql": "FROM read_csv('" + filepath.Join(dir, "orders.csv") + "')"}, true, "read_csv")
	call("run", object{"ref": "main"}, true, "cannot write to main")
	call("run", object{"ref": ""}, true, "must name its ref")
	if out, err := lakepact("branch", "protect", "agent").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	call("run", object{"ref": "agent"}, true, "protected")
	if out, err := lakepact("tables").Output(); err != nil || strings.Contains(string(out), "report") {
		t.Errorf("main has %q, %v", out, err)
	}

	// The server goes by a catalog that is made anew.
	if err := os.RemoveAll(filepath.Join(dir, ".lakepact")); err != nil {
		t.Fatal(err)
	}
	if out, err := lakepact("import", "anew", "orders.csv").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	call("query", object{"sql": "SELECT sum(total) AS total FROM anew", "ref": "main"}, false, `"total":6.5`)
}

func TestAgentChecksADbtProject(t *testing.T) {
	files, err := os.ReadFile("testdata/script/dbt/commands.txtar")
	if err != nil {
		t.Fatal(err)
	}
	a := newAgent(t, string(files), "etl")
	for _, c := range []struct {
		tool      string
		arguments object
		want      string
	}{
		{"check", object{"overlays": object{"models/new.sql": "select brid from {{ ref('means') }}"}}, `"unknown-column"`},
		{"check", object{"overlays": object{"models/new.yml": "models: [{name: means, columns: [{name: meen}]}]"}}, `meen`},
		{"describe", object{"name": "means"}, `"mean"`},
		{"infer", object{"name": "means"}, "name: bird"},
		{"lineage", object{"name": "means", "column": "mean"}, `"column":"seen"`},
		{"search", object{"query": "mean"}, "public.means"},
		{"describe", object{"name": "means"}, `"source":"models/means.sql"`},
		{"references", object{"name": "means", "column": "mean"}, `"file":"models/means.sql"`},
	} {
		a.call(c.tool, c.arguments, false, c.want)
	}
}
