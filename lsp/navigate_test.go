package lsp

import (
	"encoding/json"
	"strings"
	"testing"
)

// hoverAt hovers over the first place of a text in a file.
func (e *editor) hoverAt(path, text string) (kind, value string) {
	var hover struct{ Contents struct{ Kind, Value string } }
	params := e.Document(path)
	params["position"] = e.position(e.texts[path], strings.Index(e.texts[path], text))
	e.Call("textDocument/hover", params, &hover)
	return hover.Contents.Kind, hover.Contents.Value
}

const polarsModel = `from typing import Annotated

import lakepact as lp
import polars as pl


@lp.model()
def halves(t: Annotated[pl.DataFrame, lp.Model("base")]):
    kept = t.filter(pl.col("n") > 0)
    top = t["n"].cum_max()
    return kept.select(half=(pl.col("n") / 2).is_nan())
`

func TestHoverGivesTheTypeOfAPythonExpression(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"lakepact.yml": "", "base.sql": "SELECT 1 AS n", "halves.py": polarsModel})
	e.Initialize(nil)
	for text, want := range map[string]string{"/ 2": "Float64", "is_nan": "Bool", "> 0": "Bool", "cum_max": "Int32", "select": "half: Bool"} {
		if _, got := e.hoverAt("halves.py", text); !strings.Contains(got, want) {
			t.Errorf("at %s: got %q, want %s", text, got, want)
		}
	}
}

func TestHoverInPlainText(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"lakepact.yml": "", "base.sql": "-- lakepact: column n: Annotated[Int32, Doc(\"a *b* `c` \\\\d\")]\nSELECT 1 AS n\n", "a`b.sql": "FROM base"})
	e.Initialize(object{"capabilities": object{"textDocument": object{"hover": object{"contentFormat": []string{"plaintext"}}}}})
	kind, got := e.hoverAt("base.sql", "n\n")
	if want := "n: Int32\n\nA column of base, never null.\n\na *b* `c` \\d"; kind != "plaintext" || got != want {
		t.Errorf("got %s %q, want %q", kind, got, want)
	}
}

// Each text has one mistake, and still shows the column n, the CTE c and the output m.
func TestBrokenQueriesKeepTheirHoversHintsAndOutline(t *testing.T) {
	t.Parallel()
	for _, project := range []string{"native", "spark", "duckdb", "postgres"} {
		files, path, table, head := map[string]string{"lakepact.yml": "", "base.sql": "SELECT 1 AS n"}, "reader.sql", "base", ""
		switch project {
		case "spark":
			head = "-- lakepact: engine = spark\n"
		case "duckdb", "postgres":
			files, path, table = dbtProject(""), "models/reader.sql", "{{ ref('base') }}"
			files["target/manifest.json"] = compiled(project)
		}
		files[path] = "select 1 as m"
		s := &scenario{editor: start(t, files)}
		s.Initialize(object{"capabilities": object{"textDocument": object{"documentSymbol": object{"hierarchicalDocumentSymbolSupport": true}}}})
		s.Open(path, files[path])
		for _, broken := range []string{
			"select n + 1 as m from c where", "select n + 1 as m, from c where (n > 0", "select n + 1 as m, 2 + from c",
			"select n + 1 as m from c join", "select n + 1 as m from c order n", "select n + 1 as m from c where n = 'a",
			"select n + 1 as m, c. from c", "select n + 1 as m, case when n then from c", "select n + 1 as m, nowhere from c",
		} {
			s.line, s.texts[path] = project+": "+broken, head+"with c as (select n from "+table+")\n"+broken+"\n"
			s.set(path, s.texts[path])
			for text, want := range map[string]string{"n + 1": "n: Int32", "+ 1": "Int32", "c as": "CTE"} {
				_, got := s.hoverAt(path, text)
				s.expect(got, []string{want})
			}
			s.hints(marker{path: path}, []string{"as m‹: Int32"})
			var symbols []symbol
			s.Call("textDocument/documentSymbol", s.Document(path), &symbols)
			s.expect(s.outline(s.texts[path], symbols, s.span(marker{path, 0, len(s.texts[path])})), []string{"reader(c(n) m"})
		}
	}
}

func TestBrokenPythonKeepsItsHoversHintsAndOutline(t *testing.T) {
	t.Parallel()
	s := &scenario{editor: start(t, map[string]string{"lakepact.yml": "", "base.sql": "SELECT 1 AS n", "halves.py": polarsModel})}
	s.Initialize(nil)
	s.Open("halves.py", polarsModel)
	for _, broken := range []string{"top = t.", "top = t.select(", "if top", "top = = 1", `top = t["n`, "for x in"} {
		s.line, s.texts["halves.py"] = broken, strings.Replace(polarsModel, `top = t["n"].cum_max()`, broken, 1)
		s.set("halves.py", s.texts["halves.py"])
		for _, text := range []string{`n") > 0`, `n") / 2`} {
			_, got := s.hoverAt("halves.py", text)
			s.expect(got, []string{"n: Int32"})
		}
		s.hints(marker{path: "halves.py"}, []string{"kept‹: [n]›"})
		s.symbols(marker{path: "halves.py"}, []string{"halves"})
	}
}

// willMove gives the files that a move changes.
func (e *editor) willMove(from, to string) map[string]string {
	var edit workspaceEdit
	answer := e.Answer(e.Request("workspace/willRenameFiles", object{"files": []object{{"oldUri": e.URI(from), "newUri": e.URI(to)}}}))
	if err := json.Unmarshal(answer.Result, &edit); err != nil {
		e.t.Fatalf("%v: %+v", err, answer.Error)
	}
	changed := map[string]string{}
	for uri, edits := range edit.Changes {
		changed[e.Path(uri)] = e.apply(e.texts[e.Path(uri)], edits...)
	}
	return changed
}

func TestMovingAModelChangesItsReaders(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{
		"lakepact.yml": "", "base.sql": "SELECT 1 AS n", "halves.py": polarsModel, "named.sql": "-- lakepact: name = fixed\nSELECT 1 AS k",
		"reader.sql": "WITH c AS (SELECT 2 AS n) SELECT base.n FROM base, fixed",
	})
	e.Initialize(nil)
	got := e.willMove("base.sql", "staging/start.sql")
	if len(got) != 2 || !strings.HasSuffix(got["reader.sql"], "SELECT start.n FROM start, fixed") || !strings.Contains(got["halves.py"], `lp.Model("start")`) {
		t.Errorf("got %q", got)
	}
	for from, to := range map[string]string{"base.sql": "staging/base.sql", "named.sql": "other.sql", "halves.py": "other.py", "reader.sql": "last.sql"} {
		if got := e.willMove(from, to); len(got) > 0 {
			t.Errorf("moving %s to %s changes %q", from, to, got)
		}
	}
	if got := e.willMove("base.sql", "c.sql"); len(got) > 0 {
		t.Errorf("a CTE would take the table's place in %q", got)
	}
	e.Hear("window/showMessage", "The readers of base.sql are not changed")
}

func TestMovingADbtModelChangesItsRefs(t *testing.T) {
	t.Parallel()
	const base = "{{ ref('base') }}"
	for reader, want := range map[string]string{
		"with base as (select * from " + base + ") select base.n from base":                           "with base as (select * from {{ ref('first') }}) select base.n from base",
		"select base.n from " + base:                                                                  "",
		"select 1 as x from (select 1 as n) first where exists (from " + base + " where first.n = m)": "",
	} {
		files := dbtProject(reader)
		files["target/manifest.json"] = compiled("duckdb")
		files["models/all.yml"] = "models:\n  - name: base\n    description: The base.\nunit_tests:\n  - name: one\n    model: base\n"
		e := start(t, files)
		e.Initialize(nil)
		got := e.willMove("models/base.sql", "models/first.sql")
		if got["models/reader.sql"] != want {
			t.Errorf("%s: got %q, want %q", reader, got, want)
		}
		if want == "" {
			e.Hear("window/showMessage", "only dbt knows")
		} else if got["models/all.yml"] != strings.ReplaceAll(files["models/all.yml"], ": base", ": first") {
			t.Errorf("got %q", got["models/all.yml"])
		}
	}
}

func TestRenameACTEOfDbt(t *testing.T) {
	t.Parallel()
	const query = "with kept as (select * from {{ ref('base') }}) select kept.n from kept"
	for _, adapter := range []string{"duckdb", "postgres"} {
		for rest, refusal := range map[string]string{"": "", " {% if is_incremental() %}where kept.n > 0{% endif %}": "", " {# kept #}": "", " where {{ 'kept' }}.n > 0": "cannot rename"} {
			files := dbtProject(query + rest)
			files["target/manifest.json"] = compiled(adapter)
			s := &scenario{editor: start(t, files)}
			s.Initialize(nil)
			answer := s.askRename(marker{"models/reader.sql", 5, 5}, "rest")
			want := strings.Count(strings.ReplaceAll(query+rest, "# kept", ""), "kept")
			if refusal == "" && strings.Count(string(answer.Result), `"rest"`) != want || refusal != "" && answer.Error == nil && string(answer.Result) != "null" {
				t.Errorf("%s,%s: got %s, %+v", adapter, rest, answer.Result, answer.Error)
			}
		}
	}
}

// The column x has no known type, so DuckDB may have no plan for its readers.
func TestRenamePastAnUnknownType(t *testing.T) {
	t.Parallel()
	const model = `from typing import Annotated

import lakepact as lp
import polars as pl


@lp.model()
def vague(t: Annotated[pl.DataFrame, lp.Model("base")]):
    return t.with_columns(x=pl.col("m").map_elements(lambda v: {"a": [v]}))
`
	const spark = "-- lakepact: engine = spark\n"
	for reader, refusal := range map[string]string{
		"SELECT x.a[1] + n AS y FROM vague":                          "",
		"SELECT year(x) AS y, n FROM vague WHERE x > now()":          "",
		"SELECT unnest(x.a) AS y, n FROM vague":                      "is not known", // A struct would give columns of its own.
		spark + "SELECT n + 1 AS y FROM vague":                       "",
		"SELECT year(x) AS k FROM vague ORDER BY n":                  "is taken",
		"SELECT x + (SELECT n FROM (SELECT 5 AS k)) AS y FROM vague": "is taken",
		"SELECT x.a[1] AS y, struct_pack(n) AS s FROM vague":         "as data",
		spark + "SELECT to_json(struct(n)) AS y FROM vague":          "as data",
		spark + "SELECT n AS y FROM vague, (SELECT 1 AS k) o":        "is taken",
	} {
		s := &scenario{editor: start(t, map[string]string{"lakepact.yml": "", "base.sql": "SELECT 1 AS n, 2 AS m", "vague.py": model, "reader.sql": reader})}
		s.Initialize(nil)
		answer := s.askRename(marker{"base.sql", 12, 12}, "k")
		if (answer.Error == nil) != (refusal == "") || answer.Error != nil && !strings.Contains(answer.Error.Message, refusal) {
			t.Errorf("%s: got %s, %+v, want the refusal %q", reader, answer.Result, answer.Error, refusal)
		}
	}
}
