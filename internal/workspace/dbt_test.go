package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/diag"
)

func TestDiscoverDbt(t *testing.T) {
	for _, test := range []struct{ name, files, from, paths, want string }{
		{"alone", "dbt_project.yml", ".", "", "."},
		{"above", "dbt_project.yml models/a.sql", "models", "", "."},
		{"in an installed package", "dbt_project.yml dbt_packages/p/dbt_project.yml", "dbt_packages/p", "", "."},
		{"below, without its packages", "d/dbt_project.yml d/p/dbt_project.yml", ".", "", ". d"},
		{"not beside a project", "d/dbt_project.yml p/lakepact.yml", ".", "", "p"},
		{"not above a project", "dbt_project.yml p/lakepact.yml", ".", "", "p"},
		{"not inside a project", "lakepact.yml d/dbt_project.yml", "d", "", "."},
		{"named inside a project", "lakepact.yml d/dbt_project.yml", ".", "d", "d"},
		{"named by its file", "lakepact.yml d/dbt_project.yml", ".", "d/dbt_project.yml", "d"},
		{"part of a project", "lakepact.yml={dbt:\td} d/dbt_project.yml", ".", "d", "."},
		{"added from outside", "p/lakepact.yml={dbt:\t../d} d/dbt_project.yml", "p", "", "d p"},
	} {
		root, _ := folderOf(t, strings.Split(test.files, " ")...)
		var paths, got []string
		if test.paths != "" {
			paths = []string{filepath.Join(root, test.paths)}
		}
		roots, err := Discover(filepath.Join(root, test.from), paths...)
		for _, dir := range roots.Dirs {
			relative, _ := inside(root, dir)
			got = append(got, relative)
		}
		if err != nil || strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v and %v, want %s", test.name, got, err, test.want)
		}
	}
}

// manifestWith has one model, whose macro gave this SQL.
func manifestWith(expansion string) string {
	return `{"metadata": {"dbt_schema_version": "/v12.json", "adapter_type": "duckdb", "generated_at": "2999-01-01T00:00:00Z"},
		"macros": {"macro.p.m": {"name": "m", "package_name": "p", "original_file_path": "macros/m.sql", "macro_sql": "{% macro m() %}{% endmacro %}"}},
		"nodes": {"model.p.a": {"unique_id": "model.p.a", "resource_type": "model", "package_name": "p", "name": "a", "alias": "a",
		"original_file_path": "models/a.sql", "raw_code": "select 1 as {{ m() }}", "compiled": true, "compiled_code": "select 1 as ` + expansion + `"}}}`
}

func dbtFiles() map[string]string {
	return map[string]string{
		"dbt_project.yml": "name: p", ".gitignore": "target", "macros/m.sql": "{% macro m() %}{% endmacro %}",
		"models/a.sql": "select 1 as {{ m() }}", "models/b.sql": "select x from {{ ref('a') }}", "target/manifest.json": manifestWith("x"),
	}
}

func findings(w *Workspace) (all []string) {
	for _, d := range w.Projects[0].Snapshot.Diagnostics() {
		finding := fmt.Sprintf("%s %s %s", d.File, d.Severity, d.Rule)
		for i := 0; d.Rule == diag.Unchecked && i < len(d.Related); i++ {
			finding += " for " + d.Related[i].File
		}
		all = append(all, finding)
	}
	return all
}

// After each change on the disk, an open workspace finds what a new one does.
func TestDbtEdits(t *testing.T) {
	root := folderWith(t, dbtFiles())
	w, err := Open(t.Context(), []string{root}, Options{NoCache: true})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	watcher := NewWatcher()
	time.Sleep(clockStep)
	watcher.Follow([]string{root})
	const gone = "gone"
	for _, step := range []struct{ file, text, want string }{
		{"target/manifest.json", manifestWith("yy"), "models/b.sql error unknown-column"},
		{"macros/m.sql", "{% macro m() %}x{% endmacro %}", "models/a.sql info unchecked for models/b.sql"},
		{"macros/m.sql", "{% macro m() %}{% endmacro %}", "models/b.sql error unknown-column"},
		{"models/b.sql", "select x from {{ ref('c') }}", "models/b.sql error unknown-table"},
		{"models/c.sql", "select 1 as x", ""},
		{"models/c.sql", "{{ config(enabled=false) }} select 1 as x", "models/b.sql error unknown-table"},
		{"models/c.sql", gone, "models/b.sql error unknown-table"},
		{"models/c_v1.sql", "select 1 as x", "models/b.sql error unknown-table"},
		{"models/c_v2.sql", "select 1 as y", "models/b.sql error unknown-table"},
		{"models/c.yml", "models: [{name: c, latest_version: 1, versions: [{v: 1}, {v: 2}]}]", ""},
		{"models/c.yml", "models: [{name: c, versions: [{v: 1}, {v: 2}]}]", "models/b.sql error unknown-column"},
		{"models/c.yml", "models: [{name: c, versions: [", "models/b.sql info unchecked, models/c.yml error syntax"},
		{"models/c.yml", "models: [{name: b, config: {enabled: false}}]", ""},
		{"models/c.yml", gone, "models/b.sql error unknown-table"},
		{".dbtignore", "b.sql", ""},
		{".dbtignore", gone, "models/b.sql error unknown-table"},
		{"dbt_project.yml", "name: p\nmodels: {p: {b: {+enabled: false}, a: {+enabled: false}}}", ""},
	} {
		path := filepath.Join(root, step.file)
		err := os.Remove(path)
		if step.text != gone {
			err = os.WriteFile(path, []byte(step.text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		watcher.Sweep()
		changes := map[string]*string{}
		for _, changed := range watcher.Collect() {
			changes[changed] = nil
		}
		if w, err = w.Edit(t.Context(), changes); err != nil {
			t.Fatal(err)
		}
		fresh, err := Open(t.Context(), []string{root}, Options{NoCache: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := findings(w); strings.Join(got, ", ") != step.want || !slices.Equal(got, findings(fresh)) {
			t.Errorf("after %s became %q: got %v, and from the start %v, want %s", step.file, step.text, got, findings(fresh), step.want)
		}
		fresh.Close()
	}
}

func TestServerWithoutManifest(t *testing.T) {
	files := dbtFiles()
	delete(files, "target/manifest.json")
	files["target/other"], files["models/c.sql"] = "", "select {{ m() }} from {{ ref('from_a_package') }}"
	root := folderWith(t, files)
	w, err := Open(t.Context(), []string{root}, Options{NoCache: true, Isolated: true})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if all := w.Projects[0].Snapshot.Diagnostics(); len(all) != 1 || all[0].Severity != diag.Error || !strings.Contains(all[0].Message, "dbt compile") {
		t.Fatalf("got %+v", all)
	}
	// A manifest that is being written does not replace the last good one.
	path := filepath.Join(root, "target/manifest.json")
	for _, text := range []string{manifestWith("x"), manifestWith("x")[:200]} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if w, err = w.Edit(t.Context(), map[string]*string{path: nil}); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(findings(w), ", "); got != "models/c.sql error unknown-table" {
			t.Errorf("got %s", got)
		}
	}
}

// An edit that leaves a table as it was is checked in that model alone.
func TestDbtEditStops(t *testing.T) {
	root := folderWith(t, dbtFiles())
	w, err := Open(t.Context(), []string{root}, Options{NoCache: true})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	for text, isSame := range map[string]bool{"-- a note\nselect 1 as {{ m() }}": true, "select 'text' as {{ m() }}": false} {
		edited, err := w.Edit(t.Context(), map[string]*string{filepath.Join(root, "models/a.sql"): &text})
		if err != nil {
			t.Fatal(err)
		}
		if got := edited.Projects[0].Snapshot.Model("b") == w.Projects[0].Snapshot.Model("b"); got != isSame {
			t.Errorf("after %q, the reader's result is kept: %v", text, got)
		}
	}
}
