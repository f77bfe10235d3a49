package python

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/testpython"
)

// outline lists a module's nodes as testdata/outline.py does.
func outline(m *Module) []string {
	var nodes []string
	Walk(m, func(n Node) bool {
		kind, value := strings.TrimPrefix(fmt.Sprintf("%T", n), "*python."), ""
		if s, ok := n.(*String); ok {
			value = fmt.Sprintf("%x", s.Value)
		}
		if b, ok := n.(*Binary); ok && (b.Op == "and" || b.Op == "or") {
			return true
		}
		switch n.(type) {
		case Stmt:
			nodes = append(nodes, kind)
		case Expr:
			nodes = append(nodes, fmt.Sprintf("%s %d-%d %s", kind, n.Span().Start, n.Span().End, value))
		}
		return kind != "FString"
	})
	return nodes
}

// TestAgreesWithPython compares every node's kind, span and string value with
// Python's own parser. LAKEPACT_TEST_CORPUS names a folder of more files to compare.
func TestAgreesWithPython(t *testing.T) {
	python := testpython.Path(t)
	files := []string{"testdata/outline.py", "testdata/syntax.txt"}
	if corpus := os.Getenv("LAKEPACT_TEST_CORPUS"); corpus != "" {
		if err := filepath.WalkDir(corpus, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".py") {
				files = append(files, path)
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), python, "testdata/outline.py")
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(files, "\n")), os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers := json.NewDecoder(bytes.NewReader(output))
	for i, file := range files {
		var want []string
		text, err := os.ReadFile(file)
		if err != nil || answers.Decode(&want) != nil || want == nil && i < 2 {
			t.Fatalf("%s: no answer from Python (%v)", file, err)
		}
		if want != nil {
			compareOutline(t, file, string(text), want)
		}
	}
}

func compareOutline(t *testing.T, file, text string, want []string) {
	t.Helper()
	m := Parse(text)
	for _, e := range m.Errors {
		t.Errorf("%s: %s: %.80q", file, e.Message, text[e.At.Start:])
	}
	got := outline(m)
	slices.Sort(got)
	slices.Sort(want)
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Errorf("%s: got %.60q, want %.60q", file, got[min(i, len(got)):min(i+1, len(got))], want[min(i, len(want)):min(i+1, len(want))])
			return
		}
	}
}
