package sql_test

import (
	"os"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

var duckDB = duck.NewBinder()

func check(t *testing.T, text string) *sql.Tree {
	t.Helper()
	tree, err := sql.Check(t.Context(), text, duckDB)
	if tree == nil {
		t.Fatalf("%s has no tree: %v", text, err)
	}
	return tree
}

// eachCase reads lines of a query, "  =>", and what is expected of it between bars.
func eachCase(t *testing.T, file string, describe func(query string) []string) {
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		query, want, isCase := strings.Cut(line, "  =>")
		if !isCase {
			continue
		}
		if got := strings.TrimSpace(strings.Join(describe(query), " | ")); got != strings.TrimSpace(want) {
			t.Errorf("%s\n got: %s\nwant:%s", query, got, want)
		}
	}
}

func describeOutline(query string, o sql.Outline) (described []string) {
	cut := func(span diag.Span) string { return query[span.Start:span.End] }
	for _, table := range o.Tables {
		described = append(described, table.Namespace+"/"+table.Name+" "+cut(table.Span))
	}
	for _, parameter := range o.Parameters {
		described = append(described, parameter.Name+" "+cut(parameter.Span))
	}
	if o.Volatile {
		described = append(described, "volatile")
	}
	for _, fault := range o.Faults {
		described = append(described, string(fault.Rule)+" at "+cut(fault.Span))
		if fault.Rule == diag.Syntax && fault.Help != "" {
			described = append(described, fault.Help)
		}
	}
	return described
}

func TestOutline(t *testing.T) {
	eachCase(t, "outlines.txt", func(query string) []string { return describeOutline(query, check(t, query).Outline) })
}

func TestOutlineListsCTEs(t *testing.T) {
	got := check(t, "WITH a AS (WITH b AS (SELECT 1) FROM b) FROM aa").Outline.CTEs
	if strings.Join(got, " ") != "a b" {
		t.Errorf("got %q", got)
	}
}

// TestAdoptedOutline takes each query for one that only DuckDB can parse. That must change nothing of what it names or may do.
func TestAdoptedOutline(t *testing.T) {
	compared := 0
	eachCase(t, "outlines.txt", func(query string) []string {
		ours := check(t, query)
		want := describeOutline(query, ours.Outline)
		serialized, _ := duckDB.Parse(t.Context(), []string{query})
		if !strings.Contains(serialized[0], `"node"`) {
			return want
		}
		compared++
		theirs := sql.Adopted(ours, serialized[0])
		if len(theirs.Faults) > 0 && len(ours.Outline.Faults) > 0 {
			return want
		}
		return describeOutline(query, theirs)
	})
	if compared < 25 {
		t.Errorf("only %d outlines were compared", compared)
	}
}

func TestNothingHidesBesideAPivot(t *testing.T) {
	const pivot = " FROM (PIVOT (SELECT 1 a) ON a)"
	joined := "SELECT concat('a'\n'b', (FROM duckdb_settings()))" + pivot
	if faults := check(t, joined).Outline.Faults; len(faults) != 1 || !strings.Contains(faults[0].Message, "duckdb_settings") {
		t.Errorf("got %v", faults)
	}
	serialized, _ := duckDB.Parse(t.Context(), []string{"SELECT 1" + pivot})
	if outline := sql.Adopted(sql.Parse("SELECT f(1 2 (FROM duckdb_settings()))"+pivot, sql.DuckDB), serialized[0]); len(outline.Faults) == 0 {
		t.Error("a text that neither parser gives a tree for is let through")
	}
}
