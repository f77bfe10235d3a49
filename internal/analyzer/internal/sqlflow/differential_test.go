package sqlflow_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	syntax "github.com/lakepact/lakepact/parsers/sql"
)

// agrees fails the test if a query is proved valid, and DuckDB rejects it or gives other names or types.
// It reports whether the query was proved.
func (e *engine) agrees(t *testing.T, sql string) bool {
	t.Helper()
	result := sqlflow.Infer(e.request(parse(sql), nil))
	if !result.Valid {
		return false
	}
	bound, err := e.bind(sql)
	same := func(ours facts.Column, theirs contract.Column) bool {
		return ours.Name == theirs.Name && ours.Type.Equal(theirs.Type)
	}
	if err != nil {
		t.Errorf("DuckDB rejects a proved query: %v\n%s", err, sql)
	} else if !slices.EqualFunc(result.Output.Columns, bound, same) {
		var ours []contract.Column
		for _, c := range result.Output.Columns {
			ours = append(ours, contract.Column{Name: c.Name, Type: c.Type, Nullable: true})
		}
		t.Errorf("%s\n  ours: %s\nDuckDB: %s", sql, contract.StructOf(ours...), contract.StructOf(bound...))
	}
	return true
}

var strayWords = strings.Fields(`NULL 1 0 -1 300 2.5 'a' true * , ( ) + / || = < AND NOT DISTINCT AS LEFT FULL ALL sum max count coalesce
	rank DESC ::DATE ::TINYINT ::DECIMAL(9,3)`)

var strayPhrases = []string{"OVER ()", "IS NULL", "GROUP BY ALL", "GROUP BY 1", "ORDER BY 2", "(SELECT 1)", "count(*)", "INTERVAL 1 DAY"}

// mutate drops, replaces or adds a token. Most new ones come from the query itself, so that many mutants still parse.
func mutate(random *rand.Rand, sql string) string {
	tokens := parse(sql).Tokens
	at := tokens[random.IntN(len(tokens))]
	stray := slices.Concat(strayWords, strayPhrases)
	other := stray[random.IntN(len(stray))]
	if random.IntN(3) > 0 {
		alike := slices.DeleteFunc(slices.Clone(tokens), func(t syntax.Token) bool { return t.Kind != at.Kind })
		other = alike[random.IntN(len(alike))].Text(sql)
	}
	switch random.IntN(6) {
	case 0:
		return sql[:at.Start] + sql[at.End:]
	case 1:
		return sql[:at.End] + " " + other + " " + sql[at.End:]
	}
	return sql[:at.Start] + other + sql[at.End:]
}

func TestTPCQueriesNeedNoBinder(t *testing.T) {
	for _, suite := range suites {
		t.Run(suite.name, func(t *testing.T) {
			e, queries := suite.open(t, 0)
			must(t, e.Exec("PRAGMA disable_optimizer"))
			random := rand.New(rand.NewPCG(1, 2))
			var declined []string
			mutants := 0
			for _, query := range queries {
				if !e.agrees(t, query[1]) {
					declined = append(declined, query[0])
				}
				for range effort(25) {
					if e.agrees(t, mutate(random, query[1])) {
						mutants++
					}
				}
			}
			t.Logf("%d of %d were declined: %v; %d mutants were proved", len(declined), len(queries), declined, mutants)
			if 10*len(declined) > len(queries) || mutants < len(queries) {
				t.Error("too few queries were proved")
			}
		})
	}
}

func TestProvedRandomQueriesBindAlike(t *testing.T) {
	e := shop(t)
	must(t, e.Exec("PRAGMA disable_optimizer"))
	tries, proved, mutants := effort(500), 0, 0
	for seed := range tries {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 2))}
		sql, _ := g.query(2, nil)
		for len(sql) > longestQuery {
			sql, _ = g.query(2, nil)
		}
		if e.agrees(t, sql) {
			proved++
		}
		for range 4 {
			if e.agrees(t, mutate(g.Rand, sql)) {
				mutants++
			}
		}
	}
	t.Logf("%d of %d queries were proved, and %d mutants", proved, tries, mutants)
	if proved < tries/4 || mutants < tries/10 {
		t.Error("too few queries were proved")
	}
}

var parameters = map[string]duck.Parameter{
	"n": duck.ParameterOf("n", "int", "5000000000"), "f": duck.ParameterOf("f", "float", "0.5"), "s": duck.ParameterOf("s", "str", "x"),
	"b": duck.ParameterOf("b", "bool", "true"), "d": duck.ParameterOf("d", "date", "2026-01-31"), "t": duck.ParameterOf("t", "timestamp", "2026-01-31 10:00:00+02:00"),
}

// TestOperandsWhoseValuesMatter puts the values that types alone do not describe into everyday operations.
func TestOperandsWhoseValuesMatter(t *testing.T) {
	e := shop(t)
	binder := duck.NewBinder()
	defer binder.Close()
	operands := strings.Fields(`$n $f $s $b $d $t -2147483648 2147483648 -9223372036854775808 300 NULL 'a' '1' '$[' '$.a[*]' qty qty::TINYINT status total placed`)
	forms := templates(`SELECT # + # FROM orders; SELECT # < # FROM orders; SELECT coalesce(#, #) FROM orders; SELECT # ->> # FROM orders; VALUES (#), (#);
		SELECT round(#, #) FROM orders; SELECT left(#, #) FROM orders; SELECT # AS k, round(#, k) FROM orders GROUP BY k; SELECT # UNION ALL SELECT #`)
	orders := duck.Table{Name: "main.orders", Columns: "qty INTEGER, status VARCHAR, total DOUBLE, placed DATE"}
	var queries []duck.Query
	var claimed []facts.Table
	for _, form := range forms {
		for i := range len(operands) * len(operands) {
			text := strings.Replace(strings.Replace(form, "#", operands[i/len(operands)], 1), "#", operands[i%len(operands)], 1)
			tree := parse(text)
			result := sqlflow.Infer(e.request(tree, nil))
			if !result.Valid {
				continue
			}
			query := duck.Query{SQL: text, Namespace: "main", Tables: []duck.Table{orders}}
			for _, used := range tree.Outline.Parameters {
				query.Parameters = slices.Compact(append(query.Parameters, parameters[used.Name]))
			}
			queries, claimed = append(queries, query), append(claimed, result.Output)
		}
	}
	bound, err := binder.Bind(t.Context(), queries)
	must(t, err)
	for i, answer := range bound {
		same := func(ours facts.Column, theirs contract.Column) bool { return ours.Type.Equal(theirs.Type) }
		if !slices.EqualFunc(claimed[i].Columns, answer.Columns, same) {
			t.Errorf("%s is proved to give %v, and DuckDB says %v %v", queries[i].SQL, claimed[i].Columns[0].Type, answer.Columns, answer.Error)
		}
	}
	if len(queries) < len(operands)*len(operands) {
		t.Errorf("only %d were proved", len(queries))
	}
}
