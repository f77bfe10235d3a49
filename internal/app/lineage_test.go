package app

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/lineagepage"
)

const pythonHead = "from typing import Annotated\nimport polars as pl\nimport lakepact as lp\nimport elsewhere\n"

func pythonModel(name, input, body string) string {
	return fmt.Sprintf("@lp.model()\ndef %s(t: Annotated[pl.DataFrame, lp.Model(%s)]):\n    return %s\n", name, input, body)
}

func projectOf(t *testing.T, files map[string]string) Env {
	t.Helper()
	e := Env{Dir: t.TempDir(), Log: io.Discard}
	save(t, e.Dir, files)
	return e
}

// usesOf spells each use downstream of a column as "column>table", with "?" if it is not certain.
func usesOf(t *testing.T, e Env, table, column string) string {
	t.Helper()
	var uses []string
	for _, use := range must(e.Lineage(t.Context(), LineageRequest{Name: table, Column: column, Downstream: true, Uses: true})).Uses {
		uses = append(uses, use.From.Column+">"+strings.TrimPrefix(use.To, "public.")+map[bool]string{true: "?"}[use.Maybe])
	}
	return strings.Join(uses, " ")
}

func TestUsesAreNeedsThatCarryNoValues(t *testing.T) {
	t.Parallel()
	e := projectOf(t, map[string]string{
		"lakepact.yml": "",
		"base.sql":     "SELECT 1 AS id, 'a' AS kind, 2 AS size, 3 AS spare",
		"renamed.sql":  "SELECT id, kind AS sort FROM base WHERE kind <> ''",
		"filtered.sql": "WITH whole AS (SELECT * FROM base) SELECT id FROM whole WHERE kind = 'a'",
		"joined.sql":   "SELECT a.id FROM renamed a JOIN renamed b ON a.sort < b.sort",
		"grouped.sql":  "SELECT count(*) AS n FROM base GROUP BY size",
		"refers.sql":   "-- lakepact: column n: Annotated[Int32, References('base', 'size')]\nSELECT 2 AS n",
		"models.py": pythonHead + pythonModel("in_code", `"base"`, `t.filter(pl.col("kind") == "a").select("id")`) +
			pythonModel("in_filter", `"base", filter="size > 1"`, `t.select("id")`) +
			pythonModel("hidden", `"renamed"`, `elsewhere.change(t)`),
	})
	for column, want := range map[string]string{
		"kind":  "kind>filtered kind>in_code sort>joined sort>hidden?",
		"size":  "size>grouped size>in_filter size>refers",
		"spare": "",
	} {
		if got := usesOf(t, e, "base", column); got != want {
			t.Errorf("%s: got %q, want %q", column, got, want)
		}
	}
	expectError(t, errorOf(e.Lineage(t.Context(), LineageRequest{Name: "base", Uses: true})), false, "--downstream")
}

func TestUsesReachPublishedTablesOfOtherProjects(t *testing.T) {
	e := newShop(t)
	save(t, e.Dir, map[string]string{"large.sql": "-- lakepact: materialization_strategy = REPLACE\nSELECT id FROM orders WHERE total > 10\n"})
	must(e.Run(t.Context(), RunRequest{}))
	save(t, e.Dir, map[string]string{"lakepact.yml": "name: other\nexclude: [large.sql]\n"})
	if got := usesOf(t, e, "orders", "total"); got != "total>large" {
		t.Errorf("got %q", got)
	}
}

func TestPageHoldsEachFindingOfACheckOnce(t *testing.T) {
	t.Parallel()
	e := projectOf(t, map[string]string{
		"lakepact.yml":  "nmae: shop\nfiles:\n  absent: absent.csv\n",
		"schemas.py":    "import lakepact as lp\nclass Order(lp.TableSchema):\n    id: lp.Int65\n",
		"directive.sql": "-- lakepact: column id Int64 Int64\nSELECT 1 AS id",
		"typo.sql":      "SELECT idd FROM directive",
		"a/twice.sql":   "SELECT 1 AS id",
		"b/twice.sql":   "SELECT 1 AS id",
	})
	checked, unreadable := e.Check(t.Context(), CheckRequest{})
	var got, want []string
	for _, d := range checked.Diagnostics {
		want = append(want, d.Range.String()+" "+d.Severity+" "+d.Message)
	}
	if unreadable != nil {
		want = append(want, "lakepact.yml:3:3 error "+unreadable.Error())
	}
	page := must(e.LineagePage(t.Context(), LineageRequest{}))
	problems := page.Problems
	for _, table := range page.Tables {
		problems = append(problems, table.Problems...)
	}
	for _, p := range problems {
		got = append(got, p.Place+" "+p.Severity+" "+p.Message)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || checked.Summary.Errors < 4 {
		t.Errorf("the page has\n%s\nand the check\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	i := slices.IndexFunc(page.Tables, func(table lineagepage.Table) bool { return table.Name == "public.directive" })
	if len(page.Tables[i].Problems) == 0 {
		t.Error("a directive's error is not on its model")
	}
}

func TestPageGivesTheGrainThatReadersCanRelyOn(t *testing.T) {
	t.Parallel()
	const query = "SELECT id FROM range(3) t(id) GROUP BY id"
	e := projectOf(t, map[string]string{
		"lakepact.yml": "", "inferred.sql": query,
		"keyed.sql":   "-- lakepact: column id: Annotated[Int64, PrimaryKey]\n" + query,
		"keyless.sql": "-- lakepact: column id: Int64\n" + query,
	})
	for _, table := range must(e.LineagePage(t.Context(), LineageRequest{})).Tables {
		if strings.Contains(table.Grain, "one row for each id") == (table.Name == "public.keyless") {
			t.Errorf("%s has the grain %q", table.Name, table.Grain)
		}
	}
}
