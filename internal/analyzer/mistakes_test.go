package analyzer

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
)

var updateMistakes = flag.Bool("update-mistakes", false, "rewrite testdata/mistakes.txt")

// TestCommonMistakes checks each query in testdata/mistakes.txt, under which its findings are listed.
// Each finding must have help, and a query whose findings all have a fix must have none once they are made.
func TestCommonMistakes(t *testing.T) {
	const path = "testdata/mistakes.txt"
	saved, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	setup := testSetup("parameters: {least: 5}")
	check := func(query string) []diag.Diagnostic {
		return mustCheck(t, setup, map[string]string{"q.sql": query}).Diagnostics()
	}
	var got strings.Builder
	for line := range strings.Lines(string(saved)) {
		if !strings.HasPrefix(line, "  ") {
			got.WriteString(line)
		}
		if strings.ContainsAny(line[:1], " #\n") {
			continue
		}
		query := strings.TrimSpace(line)
		found := check(query)
		for _, d := range found {
			fmt.Fprintf(&got, "  «%s» %s: %s\n    %s\n", query[d.Start:d.End], d.Rule, d.Message, d.Help)
			if d.Help == "" {
				t.Errorf("%s\nnames no way out: %s", query, d.Message)
			}
		}
		fixes := diag.Fixable(found, true)
		if len(fixes) < len(found) || len(found) == 0 {
			continue
		}
		var edits []diag.Edit
		for _, fix := range fixes {
			edits = append(edits, fix.Edits...)
		}
		fixed := diag.Apply(query, edits)
		fmt.Fprintf(&got, "  fixed: %s\n", fixed)
		if left := check(fixed); len(left) > 0 {
			t.Errorf("%s\nis still wrong: %s", fixed, left[0].Message)
		}
	}
	if *updateMistakes {
		saved = []byte(got.String())
		if err := os.WriteFile(path, saved, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got.String() != string(saved) {
		t.Errorf("the findings differ from %s; run this test with -update-mistakes, and read the difference", path)
	}
}
