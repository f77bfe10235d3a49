package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/lsptest"
)

// editorOn writes files in a new folder, and returns a function that runs the
// executable there and one that starts it as a language server.
func editorOn(t *testing.T, files map[string]string) (run func(args ...string), serve func() *lsptest.Client) {
	root := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	environment := append(os.Environ(), "LAKEPACT_CACHE_DIR="+t.TempDir())
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "lakepact", args...)
		cmd.Dir, cmd.Env = root, environment
		return cmd
	}
	run = func(args ...string) {
		t.Helper()
		if out, err := command(args...).CombinedOutput(); err != nil {
			t.Fatalf("lakepact %v: %v\n%s", args, err, out)
		}
	}
	return run, func() *lsptest.Client {
		server := exec.Command("lakepact", "lsp", "--stdio")
		server.Dir, server.Env, server.Stderr = root, environment, os.Stderr
		in, _ := server.StdinPipe()
		out, _ := server.StdoutPipe()
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		client := lsptest.New(t, root, in, out)
		t.Cleanup(func() {
			client.Call("shutdown", nil, nil)
			client.Notify("exit", nil)
			if err := server.Wait(); err != nil {
				t.Errorf("after shutdown and exit: %v", err)
			}
		})
		client.Initialize(nil)
		return client
	}
}

func TestEditToSchemaBreaksUnopenedQuery(t *testing.T) {
	t.Parallel()
	const schemas = "from lakepact import Float64, TableSchema\n\n\nclass Paid(TableSchema):\n    fare: Float64\n"
	_, serve := editorOn(t, map[string]string{
		"lakepact.yml": "files:\n  trips: trips.csv\n",
		"trips.csv":    "fare\n7.5\n",
		"schemas.py":   schemas,
		"paid.sql":     "-- lakepact: output_schema = Paid\nSELECT fare FROM trips\n",
	})
	client := serve()
	client.Open("schemas.py", schemas)
	client.Change("schemas.py", 1, nil, strings.Replace(schemas, "fare: Float64", "fare: str", 1))
	shown := client.AwaitRules("paid.sql", "type-mismatch")[0]
	if shown.Range.Start != (lsptest.Position{Line: 1, Character: 7}) || shown.RelatedInformation[0].Location.URI != client.URI("schemas.py") {
		t.Errorf("got %+v, want it on fare and related to the schema", shown)
	}
	client.Change("schemas.py", 2, nil, schemas)
	client.AwaitRules("paid.sql")
}

func TestDiagnosticsFollowTheBranch(t *testing.T) {
	t.Parallel()
	run, serve := editorOn(t, map[string]string{
		"lakepact.yml": "",
		"old.csv":      "fare\n7.5\n",
		"new.csv":      "fare,tip\n7.5,1.5\n",
		"tips.sql":     "SELECT tip FROM trips\n",
	})
	client := serve()
	client.AwaitRules("tips.sql", "no-catalog")
	run("import", "trips", "old.csv")
	client.AwaitRules("tips.sql", "unknown-column")
	run("branch", "create", "before")
	run("import", "trips", "new.csv", "--mode", "replace")
	client.AwaitRules("tips.sql")
	run("checkout", "before")
	client.AwaitRules("tips.sql", "unknown-column")
}
