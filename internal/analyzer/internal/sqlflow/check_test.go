package sqlflow_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/facts"
)

// These tests go through the analyzer's entry point, as a project does.

func (e *engine) check(t *testing.T, files map[string]string) []analyzer.Finding {
	t.Helper()
	tables := map[string]contract.Contract{}
	for name, table := range e.tables {
		var columns []contract.Column
		for _, c := range table.Columns {
			columns = append(columns, contract.Column{Name: c.Name, Type: c.Type, Nullable: c.Nulls != facts.NeverNull})
		}
		tables[name] = contract.Contract{Columns: columns}
	}
	findings, err := analyzer.Check(t.Context(), files, tables)
	must(t, err)
	return findings
}

// model writes a query under a contract of these columns.
func model(t *testing.T, sql string, columns []contract.Column) string {
	var text strings.Builder
	for i, c := range columns {
		stored, ok := c.Type.Stored()
		if !ok {
			t.Fatalf("%s cannot be stored", c.Type)
		}
		annotation := contract.Column{Type: stored, Nullable: true}.Annotation("", nil, fmt.Sprintf("Name(%q)", c.Name))
		fmt.Fprintf(&text, "-- lakepact: column c%d: %s\n", i, annotation)
	}
	return text.String() + sql
}

// uniquelyNamed wraps the few queries that repeat an output's name, which no table can.
func uniquelyNamed(t *testing.T, e *engine, sql string) (string, []contract.Column) {
	bound, err := e.bind(sql)
	must(t, err)
	names := map[string]bool{}
	for _, c := range bound {
		names[strings.ToLower(c.Name)] = true
	}
	if len(names) == len(bound) {
		return sql, bound
	}
	return uniquelyNamed(t, e, "FROM ("+strings.TrimRight(sql, "; \n")+"\n)")
}

func TestTPCContracts(t *testing.T) {
	for _, suite := range suites {
		t.Run(suite.name, func(t *testing.T) {
			e, queries := suite.open(t, 0)
			must(t, e.Exec("PRAGMA disable_optimizer"))
			files, planted := map[string]string{}, map[string]string{}
			for i, query := range queries {
				sql, columns := uniquelyNamed(t, e, query[1])
				files["right"+query[0]+".sql"] = model(t, sql, columns)
				wrong := &columns[i%len(columns)]
				if wrong.Type.Kind == contract.String {
					wrong.Type = contract.Of(contract.Int64)
				} else {
					wrong.Type = contract.Of(contract.String)
				}
				files["wrong"+query[0]+".sql"], planted["wrong"+query[0]+".sql"] = model(t, sql, columns), wrong.Name
			}
			undone := map[string]int{}
			for _, finding := range e.check(t, files) {
				if finding.Rule == "outer-join-undone" {
					undone[finding.File]++
					continue
				}
				column, expected := planted[finding.File]
				if !expected || finding.Rule != "type-mismatch" || !strings.Contains(finding.Message, fmt.Sprintf("%q", column)) {
					t.Errorf("unexpected: %+v", finding)
				}
				delete(planted, finding.File)
			}
			if !maps.Equal(undone, tpcUndoneJoins[suite.name]) {
				t.Errorf("the outer joins that are undone are %v", undone)
			}
			if len(planted) > 0 {
				t.Errorf("the wrong types in %v were not found", slices.Sorted(maps.Keys(planted)))
			}
		})
	}
}

func TestEngineErrors(t *testing.T) {
	e, files := shop(t), map[string]string{}
	want := map[string]string{
		"SELECT id FROM orders UNION SELECT 1, 2": "23 invalid-query give each the same columns in the same order, with NULL for one that it lacks, or write UNION ALL BY NAME",
		"SELECT b + 1 AS a, id AS b FROM orders":  "8 invalid-query move its definition before this use",
		"SELECT 1 AS n, z.* FROM orders o":        `16 invalid-query this FROM clause has "o"`,
		"SELECT orders.id FROM orders o":          `8 invalid-query this FROM clause has "o"`,
		"SELECT summ(total) AS s FROM orders":     `8 invalid-query did you mean "sum"?`,
		"SELECT id, rowid FROM orders":            "12 unknown-column",
	}
	for sql := range want {
		files[fmt.Sprintf("m%d.sql", len(files))] = sql
	}
	got := map[string]string{}
	for _, finding := range e.check(t, files) {
		got[files[finding.File]] += strings.TrimSpace(fmt.Sprint(finding.Column, " ", finding.Rule, " ", finding.Help))
	}
	for sql := range want {
		if got[sql] != want[sql] {
			t.Errorf("%s\n got: %s\nwant: %s", sql, got[sql], want[sql])
		}
	}
}

// judge fails the test unless the check has an error in just those queries that DuckDB rejects. It returns how many those are.
func (e *engine) judge(t *testing.T, queries ...string) (rejected int) {
	t.Helper()
	files, found := map[string]string{}, map[string]analyzer.Finding{}
	name := func(i int) string { return fmt.Sprintf("model%d.sql", i) }
	for i, query := range queries {
		files[name(i)] = query
	}
	for _, finding := range e.check(t, files) {
		// The other rules are about storing a query's columns.
		isOfQuery := slices.Contains([]string{"syntax", "invalid-query", "unknown-column", "unknown-table", "unchecked"}, finding.Rule)
		if isOfQuery && found[finding.File].Severity != "error" {
			found[finding.File] = finding
		}
	}
	for i, query := range queries {
		outline, finding := parse(query).Outline, found[name(i)]
		if len(outline.Faults)+len(outline.Parameters) > 0 || outline.ColumnsFromData || finding.Rule == "unchecked" || finding.Rule == "unknown-table" {
			continue // DuckDB must not be given it, or cannot say.
		}
		_, err := e.bind(query)
		if err != nil {
			rejected++
		}
		if (err != nil) != (finding.Severity == "error") {
			t.Errorf("%s\nDuckDB: %v\n  ours: %+v", query, err, finding)
		}
	}
	return rejected
}

func TestErrorsAreJustDuckDBs(t *testing.T) {
	e := shop(t)
	must(t, e.Exec("PRAGMA disable_optimizer"))
	var mutants []string
	for seed := 0; len(mutants) < effort(800); seed++ {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 3))}
		if query, _ := g.query(1, nil); len(query) <= longestQuery {
			once := mutate(g.Rand, query)
			mutants = append(mutants, once, mutate(g.Rand, once))
		}
	}
	if rejected := e.judge(t, mutants...); rejected < len(mutants)/4 || rejected > len(mutants)*19/20 {
		t.Errorf("DuckDB rejects %d of %d", rejected, len(mutants))
	}
}

// FuzzInfer follows whatever the parser makes of a text. A query that is proved valid must bind alike.
func FuzzInfer(f *testing.F) {
	for _, file := range []string{"testdata/nulls.txt", "testdata/problems.txt", "../../testdata/mistakes.txt"} {
		text, err := os.ReadFile(file)
		must(f, err)
		for line := range strings.Lines(string(text)) {
			query, _, _ := strings.Cut(line, "  =>")
			f.Add(query)
		}
	}
	e := shop(f)
	must(f, e.Exec("PRAGMA disable_optimizer; SET enable_external_access = false"))
	f.Fuzz(func(t *testing.T, query string) {
		request := e.request(parse(query), nil)
		request.Detail = true
		sqlflow.Infer(request)
		e.agrees(t, query)
	})
}

// tpcUndoneJoins counts, in each file, the filters on the optional side of an outer join.
var tpcUndoneJoins = map[string]map[string]int{"tpcds": {"right49.sql": 3, "wrong49.sql": 3, "right93.sql": 1, "wrong93.sql": 1}}
