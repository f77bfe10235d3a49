package sqlflow_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	syntax "github.com/lakepact/lakepact/parsers/sql"
)

// benchmarkSuite is TPC-H or TPC-DS, which DuckDB generates.
type benchmarkSuite struct {
	name, generate string
	queries        int
	// proved is the share of outputs that must be proved non-null.
	proved float64
	// hazards are all those of its queries. These four filters do undo a LEFT JOIN.
	hazards []string
}

var suites = []benchmarkSuite{{"tpch", "dbgen", 22, 0.85, nil}, {"tpcds", "dsdgen", 99, 0.25, []string{
	"undone wr.wr_return_amt > 10000", "undone cr.cr_return_amount > 10000", "undone sr.sr_return_amt > 10000", "undone sr_reason_sk = r_reason_sk",
}}}

func (s benchmarkSuite) open(t testing.TB, scale float64) (*engine, [][]string) {
	e := openEngine(t, fmt.Sprintf("CALL %s(sf = %g)", s.generate, scale))
	queries, err := e.Strings("SELECT query_nr::VARCHAR, query FROM " + s.name + "_queries()")
	must(t, err)
	if len(queries) != s.queries {
		t.Fatalf("%s has %d queries", s.name, len(queries))
	}
	return e, queries
}

// countNulls makes a column non-null if it holds no null, as a source table's statistics do.
func (e *engine) countNulls(t testing.TB) {
	for name, table := range e.tables {
		rows, err := e.Strings("SELECT (count(COLUMNS(*)) = count(*))::VARCHAR FROM " + duck.Quote(name))
		must(t, err)
		for i, full := range rows[0] {
			if full == "true" {
				table.Columns[i].Nulls, table.Columns[i].Cause = facts.NeverNull, facts.Cause{}
			}
		}
	}
}

func TestTPCNulls(t *testing.T) {
	for _, suite := range suites {
		t.Run(suite.name, func(t *testing.T) {
			e, queries := suite.open(t, 0.01)
			e.countNulls(t)
			var counts [3]int
			var hazards []string
			for _, query := range queries {
				hazards = append(hazards, describeHazards(query[1], e.hazards(query[1], syntax.DuckDB))...)
				tree := parse(query[1])
				bound, err := e.bind(query[1])
				must(t, err)
				rows, err := e.run(tree)
				must(t, err)
				for _, c := range e.verify(t, tree, bound, rows).Output.Columns {
					counts[c.Nulls]++
					if !c.Traced {
						t.Errorf("query %s: the sources of %s are not known", query[0], c.Name)
					}
				}
			}
			if !slices.Equal(hazards, suite.hazards) {
				t.Errorf("the hazards are %q", hazards)
			}
			total := counts[0] + counts[1] + counts[2]
			t.Logf("of %d outputs, %d are never null, %d may be, and %d are unknown", total, counts[facts.NeverNull], counts[facts.MaybeNull], counts[facts.NullsUnknown])
			if float64(counts[facts.NeverNull]) < suite.proved*float64(total) {
				t.Errorf("fewer than %g are proved", suite.proved)
			}
		})
	}
}
