package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/xeipuuv/gojsonschema"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/rules"
)

// sarifSchema takes the schema of OASIS from go-sarif's source. That module validates only what
// its own types have decoded, which would hide a misspelt key.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(strings.Split(string(source), "`")[1]))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSARIFKeepsItsSchema(t *testing.T) {
	t.Parallel()
	schema := sarifSchema(t)
	faults := func(log []byte) []gojsonschema.ResultError {
		result, err := schema.Validate(gojsonschema.NewBytesLoader(log))
		if err != nil {
			t.Fatal(err)
		}
		return result.Errors()
	}
	projects := []string{"", "-- a b#?%ü:[1].sql --\nSELECT \"[x](y) {0}\" FROM (SELECT 1 AS \"[x](z) {0}\")\n"}
	for _, rule := range rules.All() {
		projects = append(projects, rule.Example)
	}
	var all []byte
	for _, project := range projects {
		dir := t.TempDir()
		for _, file := range slices.Concat([]txtar.File{{Name: "lakepact.yml"}}, txtar.Parse([]byte(project)).Files) {
			if err := os.WriteFile(filepath.Join(dir, filepath.Base(file.Name)), file.Data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		result, err := app.Env{Dir: dir, Log: io.Discard}.Check(t.Context(), app.CheckRequest{NoCache: true})
		if err != nil {
			t.Fatal(err)
		}
		log, err := json.Marshal(sarifOf(result))
		if err != nil {
			t.Fatal(err)
		}
		if found := faults(log); len(found) > 0 {
			t.Errorf("the log of\n%s\nbreaks the schema: %v", project, found)
		}
		if read, err := sarif.FromBytes(log); err != nil || len(read.Runs[0].Results) != len(result.Diagnostics) {
			t.Errorf("a reader does not find the %d results of\n%s\n%v", len(result.Diagnostics), project, err)
		}
		if misspelt := strings.Replace(string(log), `"columnKind"`, `"columnsKind"`, 1); len(faults([]byte(misspelt))) == 0 {
			t.Fatal("the schema accepts a misspelt key")
		}
		all = append(all, log...)
	}
	for _, part := range []string{`"deletedRegion"`, `"relatedLocations":[{`, `"results":[]`} {
		if !strings.Contains(string(all), part) {
			t.Errorf("no log has %s", part)
		}
	}
}

func TestSARIFKeepsEachEditWithItsFile(t *testing.T) {
	var fix app.Fix
	for _, file := range []string{"a.sql", "b.py", "a.sql"} {
		fix.Edits = append(fix.Edits, app.Edit{Range: app.Range{File: file}})
	}
	var got []string
	for _, change := range sarifFix(fix)["artifactChanges"].([]object) {
		got = append(got, fmt.Sprint(change["artifactLocation"].(object)["uri"], " ", len(change["replacements"].([]object))))
	}
	if !slices.Equal(got, []string{"a.sql 2", "b.py 1"}) {
		t.Errorf("got %q", got)
	}
}
