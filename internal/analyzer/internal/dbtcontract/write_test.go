package dbtcontract

import (
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

func rewritten(text string) (string, error) {
	to := Target{Path: "a.yml", Text: text, Section: "models", Name: "m"}
	for _, entry := range properties.Parse(to.Path, text).Entries {
		if entry.Name.Text == to.Name {
			to.Entry = entry
		}
	}
	edits, err := Write(to, Listing(to.Entry, Setting{Adapter: "duckdb"}), contract.Contract{Columns: []contract.Column{
		{Name: "id", Type: contract.Of(contract.Int32), Constraints: []contract.Constraint{{Kind: contract.PrimaryKey}}},
		{Name: "on", Nullable: true},
	}})
	return diag.Apply(text, edits), err
}

// Each line that starts with + is one that must be added.
func TestWriteOnlyAddsLines(t *testing.T) {
	for _, marked := range []string{
		`+version: 2
+
+models:
+  - name: m
+    columns:
+      - name: id
+        data_type: integer
+        data_tests:
+          - not_null
+          - unique
+      - name: "on"
+        quote: true
`, `models:
  - name: m # Ours.
    columns:
      - name: ID # The key.
+        data_type: integer
        description: |
          One line.

          # Another.
+      - name: "on"
+        quote: true

    # Of the model.
    config: {materialized: table}
`, `models:
- name: m
  tests: [a,
   b]
+  columns:
+  - name: id
+    data_type: integer
+    tests:
+    - not_null
+    - unique
+  - name: "on"
+    quote: true

# The next.
-
  name: other
`, `sources: []
models:
    - name: m
      columns:
          - {name: id}
      versions:
          - v: 1
+            columns:
+                - name: "on"
+                  quote: true
`,
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			var before, want string
			for line := range strings.Lines(strings.ReplaceAll(marked, "\n", ending)) {
				if !strings.HasPrefix(line, "+") {
					before += line
				}
				want += strings.TrimPrefix(line, "+")
			}
			if got, err := rewritten(before); (got != want || err != nil) && (before != "" || ending == "\n") {
				t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
			}
		}
	}
}

func TestWriteRefusesWhatItCannotAddLinesTo(t *testing.T) {
	for _, text := range []string{
		"models: [{name: m}]\n", "models:\n  - name: m\n    columns: [{name: id}]\n", "models:\n  - name: m\n   bad: 1\n",
		"models:\n  - name: other\n    columns: &shared\n      - name: id\n  - name: m\n    columns: *shared\n",
	} {
		if got, err := rewritten(text); err == nil || got != text {
			t.Errorf("%q became %q, with error %v", text, got, err)
		}
	}
}
