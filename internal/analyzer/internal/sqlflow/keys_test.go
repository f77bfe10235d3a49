package sqlflow_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/facts"
)

// wrongKeys lists the claimed keys that two rows agree on.
func wrongKeys(claimed facts.Table, rows [][]string) (wrong []string) {
	names := claimed.Names()
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return nil
	}
	for _, key := range claimed.Grain.Keys {
		seen := map[string]bool{}
		for _, row := range rows {
			var values []string
			for _, name := range key.Columns {
				values = append(values, row[slices.Index(names, name)])
			}
			text := fmt.Sprintf("%q", values)
			if seen[text] && (!key.Nullable || !slices.Contains(values, "")) {
				wrong = append(wrong, fmt.Sprintf("the key %v has %s twice", key, text))
				break
			}
			seen[text] = true
		}
	}
	return wrong
}

// keyed has three tables with the columns a, b and c, in which whatever is no key repeats.
func keyed(t *testing.T) *engine {
	e := openEngine(t, `
		CREATE TABLE one (a INT NOT NULL, b INT, c INT);
		INSERT INTO one VALUES (1, 1, 1), (2, 1, 1), (3, NULL, 2), (4, NULL, 2), (5, 2, NULL);
		CREATE TABLE two (a INT NOT NULL, b INT NOT NULL, c INT);
		INSERT INTO two VALUES (1, 1, 1), (1, 2, 1), (2, 1, 1), (2, 2, NULL), (7, 1, NULL);
		CREATE TABLE lax (a INT, b INT, c INT);
		INSERT INTO lax VALUES (1, 1, 1), (2, 1, 1), (NULL, 1, 1), (NULL, 1, 1), (NULL, NULL, NULL), (8, 2, 2)`)
	for name, key := range map[string]facts.Key{
		"one": {Columns: []string{"a"}}, "two": {Columns: []string{"a", "b"}}, "lax": {Columns: []string{"a"}, Nullable: true},
	} {
		table := e.tables[name]
		table.Grain = facts.Grain{Keys: []facts.Key{key}, Closed: true}
		e.tables[name] = table
	}
	return e
}

// keyedForms each give the columns a, b and c. #Q is another such query, #x a column of x, and #e an expression of one.
var keyedForms = templates(`
	SELECT #e a, #x b, #e c FROM #Q x WHERE #w;
	SELECT #x a, #y b, #y c FROM #Q x #J JOIN #Q y ON #x = #y;
	SELECT #x a, #x b, #y c FROM #Q x #J JOIN #Q y ON #e = #y AND #o;
	SELECT #x a, #y b, #x c FROM #Q x, #Q y WHERE #x = #y AND #o;
	SELECT a, #x b, #y c FROM #Q x #J JOIN #Q y USING (a);
	SELECT a, b, #y c FROM #Q x #J JOIN #Q y USING (a, b);
	SELECT #x a, #y b, #y c FROM #Q x ASOF JOIN #Q y ON #x >= #y;
	SELECT #x a, #y b, #y c FROM #Q x, LATERAL (FROM #Q y WHERE #y = #x #L) y;
	SELECT #x a, #y b, #y c FROM #Q x LEFT JOIN LATERAL (SELECT max(a) a, min(b) b, 1 c FROM #Q y WHERE #y = #x) y ON true;
	WITH w AS (FROM #Q) SELECT #x a, #y b, #y c FROM w x #J JOIN w y ON #x = #y;
	SELECT x.* FROM #Q x SEMI JOIN #Q y ON #x = #y;
	SELECT #e a, #x b, count(*) c FROM #Q x GROUP BY #G;
	SELECT #x a, max(#x) b, min(#e) + 1 c FROM #Q x GROUP BY #1 #H;
	SELECT max(#x) a, 1 b, count(*) c FROM #Q x;
	SELECT DISTINCT #e a, #x b, #e c FROM #Q x;
	SELECT DISTINCT ON (#D) #x a, #x b, #e c FROM #Q x;
	FROM #Q x QUALIFY #R() OVER (PARTITION BY #e ORDER BY #x) #F;
	FROM (SELECT #x a, #x b, #R() OVER (PARTITION BY #x ORDER BY #x) c FROM #Q x) WHERE c #F;
	SELECT #x a, #R() OVER (#P) b, #R() OVER (#P) c FROM #Q x;
	SELECT #x a, #x b, unnest([1, 1, #x]) c FROM #Q x;
	SELECT #x a, u b, #x c FROM #Q x, unnest([1, 1]) t(u);
	(FROM #Q x #L);
	(FROM #Q) #U (FROM #Q);
	SELECT #x a, #x b, 1 c FROM #Q x #U SELECT #x, #x, #1 FROM #Q x;
	SELECT #x a, #x b, 1 c FROM #Q x UNION ALL SELECT #x, #x, 2 FROM #Q x;
	SELECT * REPLACE (#e AS a) FROM #Q x;
	FROM (VALUES (1, 1, 2), (#1, 1, 3), (3, 2, NULL)) v(a, b, c)`)

var keyedParts = map[byte][]string{
	'x': templates(`x.a; x.a; x.b; x.c`), 'y': templates(`y.a; y.a; y.b; y.c`), '1': templates(`1`),
	'e': templates(`#x; #x; #x; #x % 2; #x::BIGINT; coalesce(#x, 1); #x + #x; 1; (#x * random())::INT`),
	'w': templates(`#x = 1; #x = #x; #x > 1; #x IS NOT NULL; #x = 1 OR #x = 2; #x = 1 AND #x = 1; #x IN (1, 2); #x IS NOT DISTINCT FROM #x`),
	'o': templates(`#x = #y; #y = 1; #x = 1; #x < #y; #x > 1; #y = #y; #x = #y % 2`),
	'J': templates(`INNER; LEFT; LEFT; RIGHT; FULL`), 'R': templates(`row_number; row_number; rank`), 'F': templates(`= 1; <= 1; < 2; <= 2; = 2`),
	'G': templates(`ALL; 1, 2; 1, 2, #x; ROLLUP (1, 2); 1, CUBE (2)`), 'H': {"", "HAVING count(*) = 1", ", #x"}, 'D': templates(`a; 1; #x; #x, #e`),
	'P': {"", "PARTITION BY #x", "ORDER BY #x"}, 'L': {"", "LIMIT 1", "LIMIT 2", "OFFSET 1", "LIMIT 1 OFFSET 1"},
	'U': templates(`UNION; UNION ALL; EXCEPT; EXCEPT ALL; INTERSECT; INTERSECT ALL; UNION ALL BY NAME`),
}

func keyedQuery(random *rand.Rand, form string, depth int) string {
	before, rest, found := strings.Cut(form, "#")
	if !found {
		return form
	}
	var part string
	switch {
	case rest[0] != 'Q':
		part = keyedQuery(random, keyedParts[rest[0]][random.IntN(len(keyedParts[rest[0]]))], depth)
	case depth == 0 || random.IntN(3) == 0:
		part = []string{"one", "two", "lax"}[random.IntN(3)]
	default:
		part = "(" + keyedQuery(random, keyedForms[random.IntN(len(keyedForms))], depth-1) + ")"
	}
	return before + part + keyedQuery(random, rest[1:], depth)
}

func TestRandomKeys(t *testing.T) {
	e := keyed(t)
	must(t, e.Exec("PRAGMA disable_optimizer"))
	tries, keys := effort(1000), 0
	for seed := range tries {
		tree := parse(keyedQuery(rand.New(rand.NewPCG(uint64(seed), 4)), keyedForms[seed%len(keyedForms)], seed%3))
		bound, err := e.bind(tree.Text)
		if err != nil {
			continue
		}
		if rows, err := e.run(tree); err == nil && len(rows) > 1 {
			keys += len(e.verify(t, tree, bound, rows).Output.Grain.Keys)
		}
	}
	t.Logf("%d keys were proved", keys)
	if keys < tries/4 {
		t.Error("the queries test too little")
	}
}

// TestKeys lists each query's keys, then what can repeat its column a, then its double counts.
func TestKeys(t *testing.T) {
	e := keyed(t)
	eachCase(t, "keys.txt", func(query string) (described []string) {
		request := e.request(parse(query), nil)
		request.DeclaredKeys = [][]string{{"a"}}
		result := sqlflow.Infer(request)
		for _, key := range result.Output.Grain.Keys {
			described = append(described, "("+strings.Join(key.Columns, ", ")+")"+map[bool]string{true: "?"}[key.Nullable])
		}
		if len(result.Keys) > 0 && result.Keys[0].Repeat != nil {
			described = append(described, result.Keys[0].Repeat.Message)
		}
		for _, hazard := range result.Hazards {
			described = append(described, hazard.Subject+" of "+hazard.Column)
		}
		return described
	})
}
