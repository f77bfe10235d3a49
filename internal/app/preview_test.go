package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/testpython"
	"github.com/lakepact/lakepact/internal/workspace"
)

// rowsOf writes a preview as "a,b c,d".
func rowsOf(result *PreviewResult, err error) string {
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, row := range result.Rows {
		var values []string
		for _, value := range row {
			if value == nil {
				value = new("∅")
			}
			values = append(values, *value)
		}
		rows = append(rows, strings.Join(values, ","))
	}
	return strings.Join(rows, " ")
}

// traces lists a project's runs, its refs, and the files of its tables.
func traces(t *testing.T, e Env) (all []string) {
	l := must(e.openCatalog(t.Context(), false))
	defer l.Close()
	for _, record := range must(l.Catalog.Runs(t.Context(), 100)) {
		all = append(all, record.ID)
	}
	for _, ref := range must(e.Refs(t.Context(), "branch")).Refs {
		all = append(all, ref.Name+ref.Commit)
	}
	_ = filepath.WalkDir(e.Abs(workspace.CatalogFolder), func(path string, _ fs.DirEntry, _ error) error {
		if slices.Contains([]string{".parquet", ".avro", ".json"}, filepath.Ext(path)) {
			all = append(all, path)
		}
		return nil
	})
	return all
}

func TestPreviewOfQueries(t *testing.T) {
	scratch := t.TempDir()
	const stored = "-- lakepact: materialization_strategy = REPLACE\n"
	const adding = "-- lakepact: materialization_strategy = APPEND\n-- lakepact: column n: Int64\n"
	e := projectOf(t, map[string]string{
		"lakepact.yml": "files:\n  fares: fares.csv\nparameters:\n  least: {type: int, default: 2}\n  key: {type: secret}\n",
		"fares.csv":    "fare,note\n1,a\n2,\n3,NULL-ish\n",
		"dear.sql":     stored + "-- lakepact: column fare: Annotated[Int64, Range(min=0)]\nSELECT fare FROM fares WHERE fare >= $least",
		"top.sql":      "SELECT fare FROM dear ORDER BY fare DESC",
		"log.sql":      adding + "SELECT coalesce(max(n), 0) + 1 AS n FROM log",
	})
	t.Setenv("TMPDIR", scratch)
	t.Setenv("LAKEPACT_PARAM_KEY", "open sesame")
	if got := rowsOf(e.Preview(t.Context(), PreviewRequest{Name: "top"})); got != "3 2" {
		t.Errorf("with no catalog: %s", got)
	}
	if _, err := os.Stat(e.Abs(workspace.CatalogFolder)); err == nil {
		t.Fatal("the preview made a catalog")
	}
	if result := must(e.Run(t.Context(), RunRequest{})); !result.Succeeded() {
		t.Fatalf("%+v", result)
	}
	before := traces(t, e)
	const chain = "WITH a(x) AS MATERIALIZED (SELECT fare FROM dear), \"b c\" AS (SELECT x, x FROM a WHERE x > 2), d AS (FROM nowhere)\nSELECT FROM WHERE\n-- lakepact: name = other\n"
	for _, c := range []struct {
		name, cte, file, text, want string
	}{
		{"top", "", "top.sql", "SELECT note, fare FROM fares ORDER BY fare", "a,1 ∅,2 NULL-ish,3"},
		{"top", "", "dear.sql", stored + "SELECT fare * 10 AS fare FROM fares", "30 20 10"},
		{"top", "", "new.sql", "SELECT broken FROM", "3 2"},
		{"top", "", "lakepact.yml", "files:\n  fares: fares.csv\nparameters:\n  least: {type: int, default: 3}\n", "3"},
		{"top", "", "top.sql", "-- lakepact: column fare: String\nSELECT 1 AS id, INTERVAL 2 DAY AS wait", "1,2 days"},
		{"top", "", "top.sql", "SELECT 'the ' || $key AS phrase", "the ***"},
		{"top", "", "top.sql", "SELECT repeat('é', 1001) AS long", strings.Repeat("é", 1000) + "…"},
		{"top", "", "top.sql", "SELECT n FROM log ORDER BY n", "1 2"},
		{"log", "", "top.sql", "", "2"},
		{"other", "a", "top.sql", chain, "2 3"},
		{"other", "b c", "top.sql", chain, "3,3"},
		{"other", "d", "top.sql", chain, "top.sql:1:106: "},
		{"other", "e", "top.sql", chain, `top.sql starts with no CTE named "e"`},
		{"top", "", "dear.sql", "SELECT fair FROM fares", `dear.sql:1:8: "fares" has no column "fair"`},
		{"top", "", "dear.sql", "SELECT fare FROM top", "needs itself"},
		{"top", "", "twin.sql", "-- lakepact: name = dear\nSELECT 1 AS fare", "defined twice"},
		{"top", "", "dear.sql", "-- lakepact: column fare: Annotated[Int64, Range(min=2)]\nSELECT fare FROM fares", "dear failed: its rows break the contract"},
		{"top", "", "top.sql", "SELECT * FROM read_csv('fares.csv')", "top.sql:1:15: "},
		{"tops", "", "new.sql", "", `did you mean "top"?`},
	} {
		result, err := e.Preview(t.Context(), PreviewRequest{Name: c.name, CTE: c.cte, Overlays: map[string]string{c.file: c.text}})
		if got := rowsOf(result, err); got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("%s %s with %q:\ngot  %s\nwant %s", c.name, c.cte, c.text, got, c.want)
		}
	}

	endless := PreviewRequest{Name: "top", Limit: 3, Overlays: map[string]string{"top.sql": "SELECT i FROM range(1000000000000000) t(i)"}}
	if result := must(e.Preview(t.Context(), endless)); rowsOf(result, nil) != "0 1 2" || result.Summary != "The first 3 rows of top, on main" {
		t.Errorf("got %+v", result)
	}
	endless.Overlays["top.sql"] += ", log ORDER BY hash(i) LIMIT 1"
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := e.Preview(ctx, endless); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if after := traces(t, e); !slices.Equal(before, after) {
		t.Errorf("the catalog had %q, and has %q", before, after)
	}
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestPreviewOfRowsSetAside(t *testing.T) {
	const kept = "-- lakepact: materialization_strategy = APPEND\n-- lakepact: on_violation = quarantine\n-- lakepact: max_quarantined = 1\n" +
		"-- lakepact: column n: Annotated[Int64, Range(min=0)]\nSELECT unnest([1, -2]) AS n"
	e := projectOf(t, map[string]string{"lakepact.yml": "", "kept.sql": kept, "rejected.sql": "SELECT n FROM kept_quarantine"})
	if got := rowsOf(e.Preview(t.Context(), PreviewRequest{Name: "rejected"})); got != "-2" {
		t.Errorf("with no catalog: %s", got)
	}
	must(e.Run(t.Context(), RunRequest{}))
	before := traces(t, e)
	for name, want := range map[string]string{"rejected": "-2 -2", "kept": "1 -2"} {
		if got := rowsOf(e.Preview(t.Context(), PreviewRequest{Name: name})); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if after := traces(t, e); !slices.Equal(before, after) {
		t.Errorf("the previews changed %q to %q", before, after)
	}
}

func TestPreviewOfFunctions(t *testing.T) {
	t.Setenv("LAKEPACT_PYTHON", testpython.Path(t))
	const models = `from pathlib import Path
import lakepact as lp
import pyarrow as pa
from rates import RATE
@lp.model(materialization_strategy="REPLACE")
def priced(rows=lp.Model("fares")):
    with (Path(__file__).parent / "calls").open("a") as calls:
        calls.write("x")
    return pa.table({"price": [fare * RATE for fare in rows["fare"].to_pylist()]})
`
	e := projectOf(t, map[string]string{
		"lakepact.yml": "files:\n  fares: fares.csv\n", "fares.csv": "fare\n1\n2\n",
		"rates.py": "RATE = 2\n", "models.py": models, "total.sql": "SELECT sum(price) AS total FROM priced",
	})
	request := RunRequest{}
	request.Options = e.WithVariables(request.Options)
	if result := must(e.Run(t.Context(), request)); !result.Succeeded() {
		t.Fatalf("%+v", result)
	}
	for _, c := range []struct {
		name, file, text, want string
		calls                  int
	}{
		{"total", "models.py", models, "6", 1},
		{"total", "rates.py", "\ufeffRATE = 5\n", "15", 2},
		{"priced", "models.py", strings.Replace(models, "fare * RATE", "-fare", 1), "-1 -2", 3},
		{"priced", "models.py", strings.Replace(models, "fare * RATE", "fare // (RATE - 2)", 1), "[fare // (RATE - 2) for", 4},
	} {
		result, err := e.Preview(t.Context(), PreviewRequest{Name: c.name, Overlays: map[string]string{c.file: c.text}})
		if got := rowsOf(result, err); got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("got %s, want %s", got, c.want)
		}
		if calls := len(must(os.ReadFile(e.Abs("calls")))); calls != c.calls {
			t.Errorf("for %s, the function has run %d times, want %d", c.want, calls, c.calls)
		}
	}
}

func TestPreviewLeavesDbtToDbt(t *testing.T) {
	e := projectOf(t, map[string]string{"dbt_project.yml": "name: shop\n"})
	expectError(t, errorOf(e.Preview(t.Context(), PreviewRequest{Name: "orders"})), true, "dbt runs this project")
}
