package lsp

import (
	"fmt"
	"strings"
	"testing"
)

// compiled is the manifest of a project whose only compiled model is base.
func compiled(adapter string) string {
	return fmt.Sprintf(`{"metadata": {"dbt_schema_version": "v12.json", "generated_at": "2999-01-01T00:00:00Z", "adapter_type": %q},
		"nodes": {"model.p.base": {"unique_id": "model.p.base", "resource_type": "model", "package_name": "p", "name": "base", "alias": "base",
		"original_file_path": "models/base.sql", "compiled": true, "raw_code": "select {{ 1 }} as n, 2 as m", "compiled_code": "select 1 as n, 2 as m"}}}`, adapter)
}

func dbtProject(reader string) map[string]string {
	return map[string]string{"dbt_project.yml": "name: p\n", "models/base.sql": "select {{ 1 }} as n, 2 as m\n", "models/reader.sql": reader}
}

func (e *editor) messages() (all []string) {
	e.sync()
	for uri, list := range e.Diagnostics() {
		for _, d := range list {
			all = append(all, e.Path(uri)+": "+d.Message)
		}
	}
	return all
}

func TestDbtProjectAsksOnceForACompileAndFollowsIt(t *testing.T) {
	t.Parallel()
	e := start(t, dbtProject("select k from {{ ref('base') }}\n"))
	e.Initialize(nil)
	e.Open("models/reader.sql", e.texts["models/reader.sql"])
	if got := e.messages(); len(got) != 1 || !strings.HasPrefix(got[0], "dbt_project.yml: ") || !strings.Contains(got[0], "`dbt compile`") {
		t.Fatalf("before a compile: %q", got)
	}
	e.save("target/manifest.json", compiled("duckdb"))
	e.Hear("textDocument/publishDiagnostics", "unknown-column")
	if got := e.messages(); len(got) != 1 || !strings.HasPrefix(got[0], "models/reader.sql: ") {
		t.Errorf("after it: %q", got)
	}
}

func TestAnEntryIsUnusedUntilItsModelIsSaved(t *testing.T) {
	t.Parallel()
	files := dbtProject("select 1 as one\n")
	files["target/manifest.json"], files["models/later.yml"] = compiled("duckdb"), "models: [{name: later, columns: [{name: k}]}]\n"
	e := start(t, files)
	e.Initialize(nil)
	e.Open("models/later.yml", files["models/later.yml"])
	if got := e.messages(); len(got) != 1 || !strings.Contains(got[0], "leaves out this entry") {
		t.Fatalf("without the model: %q", got)
	}
	e.save("models/later.sql", "select 1 as n\n")
	e.Hear("textDocument/publishDiagnostics", "missing-column")
	if got := e.messages(); len(got) != 1 || !strings.Contains(got[0], `no column "k"`) {
		t.Errorf("with it: %q", got)
	}
}

// DuckDB has no plan for a query of PostgreSQL's, so the names alone must show that a rename keeps its rows.
func TestRenameWithoutAPlan(t *testing.T) {
	t.Parallel()
	const base = "{{ ref('base') }}"
	for reader, refusal := range map[string]string{
		"select b.n + 1 as next, count(*) as c from " + base + " b group by b.n":     "",
		"with a as (select * from " + base + ") select n, m from a order by n":       "",
		"select m as k from " + base + " order by n":                                 "is taken",
		"select row_to_json(b) as j from " + base + " b":                             "whole row",
		"select row_to_json(b.*) as j from " + base + " b":                           "stands for",
		"select m from " + base + " natural join (select 1 as n) o":                  "goes by the names",
		"select (select n from (select 5 as k) i) as x from " + base:                 "is taken",
		"select m from " + base + " {% if is_incremental() %}where n > 0{% endif %}": "",
		"select {{ other() }} from " + base:                                          "dbt compile",
	} {
		files := dbtProject(reader)
		files["target/manifest.json"] = compiled("postgres")
		s := &scenario{editor: start(t, files)}
		s.Initialize(nil)
		at := strings.Index(files["models/base.sql"], "n,")
		answer := s.askRename(marker{"models/base.sql", at, at}, "k")
		if (answer.Error == nil) != (refusal == "") || answer.Error != nil && !strings.Contains(answer.Error.Message, refusal) {
			t.Errorf("%s: got %s, %+v, want the refusal %q", reader, answer.Result, answer.Error, refusal)
		}
	}
}

func TestRenameLeavesAMacrosArgumentAlone(t *testing.T) {
	t.Parallel()
	const reader = "select {{ twice('n') }} as n from {{ ref('base') }}"
	files := dbtProject(reader)
	files["target/manifest.json"] = strings.Replace(compiled("duckdb"), `"nodes": {`, `"nodes": {"model.p.reader": {"resource_type": "model", "package_name": "p",
		"name": "reader", "alias": "reader", "original_file_path": "models/reader.sql", "compiled": true, "raw_code": "`+reader+`",
		"compiled_code": "select 2 * n as n from main.base"},`, 1)
	s := &scenario{editor: start(t, files)}
	s.Initialize(nil)
	alias, argument := strings.Index(reader, "n from"), strings.Index(reader, "n')")
	s.markers = map[string][]marker{"alias": {{"models/reader.sql", alias, alias + 1}}}
	s.rename(s.markers["alias"][0], []string{"k", "alias", "twice('n') }} as k"})
	s.refuse(marker{"models/reader.sql", argument, argument + 1}, []string{"k", "the output of a tag", "models/reader.sql:1"})
}

func TestRenameMindsTheProjectFile(t *testing.T) {
	t.Parallel()
	files := dbtProject("select 1 as one")
	files["target/manifest.json"], files["dbt_project.yml"] = compiled("duckdb"), "name: p\nmodels:\n  p: {+unique_key: m}\n"
	s := &scenario{editor: start(t, files)}
	s.Initialize(nil)
	at := strings.LastIndex(files["models/base.sql"], "m")
	s.refuse(marker{"models/base.sql", at, at + 1}, []string{"k", "only dbt", "dbt_project.yml:3"})
}
