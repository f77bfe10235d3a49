package sqlflow_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/facts"
)

// Longer queries take DuckDB much longer, and their failures are hard to read.
const longestQuery = 800

// TestRandomQueries holds every claim about seeded random queries against what DuckDB returns.
func TestRandomQueries(t *testing.T) {
	e := shop(t)
	// The optimizer changes no answer, and takes most of the time.
	must(t, e.Exec("PRAGMA disable_optimizer"))
	tries, ran, proved, limited := effort(500), 0, 0, 0
	for seed := range tries {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
		sql, _ := g.query(2, nil)
		for len(sql) > longestQuery {
			sql, _ = g.query(2, nil)
		}
		bound, err := e.bind(sql)
		if err != nil {
			continue
		}
		tree := parse(sql)
		rows, err := e.run(tree)
		if err != nil {
			continue
		}
		ran++
		for _, c := range e.verify(t, tree, bound, rows).Output.Columns {
			if c.Nulls == facts.NeverNull && len(rows) > 0 {
				proved++
			}
			if c.Values.Limited() && len(rows) > 0 {
				limited++
			}
		}
	}
	t.Logf("%d of %d ran; %d columns with rows were proved non-null, and %d had limits", ran, tries, proved, limited)
	if ran < tries/2 || proved < tries/5 || limited < tries/10 {
		t.Error("the queries test too little")
	}
}

// name is something that an expression can refer to, of the sort 'n' (number) or 's' (string).
type name struct {
	text string
	sort byte
}

type generator struct {
	*rand.Rand
	aliases int
	// grammar, if set, has the templates of each sort, in place of those below.
	grammar map[byte][]string
	// avoid, if set, matches the templates that another dialect lacks.
	avoid *regexp.Regexp
}

func (g *generator) pick(options ...string) string {
	if g.avoid != nil {
		options = slices.DeleteFunc(slices.Clone(options), g.avoid.MatchString)
	}
	return options[g.IntN(len(options))]
}

func (g *generator) alias(prefix string) string {
	g.aliases++
	return fmt.Sprint(prefix, g.aliases)
}

// fill picks a template and fills it in: #n with a number, #s with a string, #b with a condition, #x with the wanted sort.
func (g *generator) fill(sort byte, depth int, names []name, templates ...string) string {
	parts := strings.Split(g.pick(templates...), "#")
	for i, part := range parts[1:] {
		wanted := part[0]
		if wanted == 'x' {
			wanted = sort
		}
		parts[i+1] = g.expr(wanted, depth-1-g.IntN(2), names) + part[1:]
	}
	return strings.Join(parts, "")
}

func (g *generator) expr(sort byte, depth int, names []name) string {
	fitting := slices.DeleteFunc(slices.Clone(names), func(n name) bool { return n.sort != sort })
	switch {
	case g.grammar != nil:
		return g.derive(sort, depth, names, fitting)
	case sort == 'N':
		return g.pick("0", "1", "3", "9", "10", "-1", "2.5")
	case sort == 'S':
		return g.pick("'paid'", "'open'", "'void'", "'3'", "'Ana'")
	case sort == 'b':
		return g.condition(depth, names)
	case depth <= 0 && len(fitting) > 0 && g.IntN(8) > 0:
		return fitting[g.IntN(len(fitting))].text
	case depth <= 0 && g.IntN(6) == 0:
		return "NULL"
	case depth <= 0:
		return g.expr(sort&^' ', 0, nil)
	case g.IntN(2) == 0:
		return g.fill(sort, depth, names, "coalesce(#x, #x)", "nullif(#x, #x)", "if(#b, #x, #x)", "greatest(#x, #x)",
			"CASE WHEN #b THEN #x END", "CASE WHEN #b THEN #x ELSE #x END", "CASE WHEN #b THEN #x WHEN #b THEN #x ELSE #x END",
			"CASE #s WHEN #S THEN #x WHEN #S THEN #x END", "(SELECT #x)", "(SELECT #x WHERE #b)", "{f: #x}.f")
	case sort == 's':
		return g.fill(sort, depth, names, "upper(#s)", "(#s || #s)", "concat(#s, #n)", "concat_ws(#s, #s)", "(#n)::VARCHAR", "left(#s, 2)")
	}
	return g.fill(sort, depth, names, "(#n + #n)", "(#n / #n)", "abs(#n)", "length(#s)", "try_cast(#s AS BIGINT)", "(#n)::DOUBLE",
		"try_cast(#n AS INTEGER)", "(#b)::INTEGER", "[#n, #n][2]", "(SELECT count(*) FROM orders WHERE qty = #n)", "(SELECT max(id) FROM refunds)")
}

func (g *generator) condition(depth int, names []name) string {
	if depth > 0 && g.IntN(3) > 0 {
		return "(" + g.fill('b', depth, names, "#b AND #b", "#b OR #b", "#b OR #b", "NOT #b", "#b IS TRUE", "#b IS NOT FALSE", "coalesce(#b, false)") + ")"
	}
	op := g.pick("=", "<>", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM")
	not := g.pick("", "NOT ")
	return "(" + g.fill(g.pick("n", "s")[0], depth, names, "#x "+op+" #x", "#n "+op+" #N", "#N "+op+" #n", "#s "+op+" #S", "coalesce(#n, #N) "+op+" #N",
		"#x IS "+not+"NULL", "#x IS NOT NULL", "#n "+not+"BETWEEN #N AND #N", "#n "+not+"BETWEEN #n AND #n", "#x "+not+"IN (#x, #x)",
		"#s "+not+"IN (#S, #S)", "#s "+not+"LIKE '%a%'", "#n "+not+"IN (SELECT id FROM "+g.pick("refunds", "customers")+")",
		not+"EXISTS (FROM customers WHERE age = #n)") + ")"
}

var shopTables = []struct {
	name    string
	columns []name
}{
	{"orders", []name{{"id", 'n'}, {"status", 's'}, {"total", 'n'}, {"coupon", 's'}, {"qty", 'n'}}},
	{"orders", []name{{"id", 'n'}, {"status", 's'}, {"qty", 'n'}}},
	{"customers", []name{{"id", 'n'}, {"name", 's'}, {"age", 'n'}}},
	{"customers", []name{{"id", 'n'}, {"home.city", 's'}, {"home.zip", 'n'}}},
	{"refunds", []name{{"id", 'n'}, {"amount", 'n'}, {"reason", 's'}}},
}

func (g *generator) from(depth int, outer []name) (string, []name) {
	if depth > 0 && g.IntN(2) == 0 {
		return g.join(depth, outer)
	}
	table, alias := shopTables[g.IntN(len(shopTables))], g.alias("t")
	if depth > 0 && g.IntN(2) == 0 {
		table.name, table.columns = g.query(depth-1, outer)
		table.name = "(" + table.name + ")"
	}
	var names []name
	for _, c := range table.columns {
		names = append(names, name{alias + "." + c.text, c.sort})
	}
	return table.name + " " + alias, names
}

func (g *generator) join(depth int, outer []name) (string, []name) {
	left, names := g.from(depth-g.IntN(2), outer)
	kind := g.pick("", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "POSITIONAL", "CROSS")
	if kind == "CROSS" {
		outer = names
	}
	right, more := g.from(depth-1, outer)
	both := slices.Concat(names, more)
	on := " ON " + g.expr('n', 0, names) + " = " + g.expr('n', 0, more) + g.fill('b', 1, both, "", " AND #b", " OR #b")
	switch {
	case kind == "POSITIONAL" || kind == "CROSS":
		on = ""
	case g.IntN(4) == 0:
		on, both = " USING (id)", append(both, name{"id", 'n'})
	}
	if kind == "SEMI" || kind == "ANTI" {
		both = names
	}
	return "(" + left + " " + kind + " JOIN " + right + on + ")", both
}

// query returns a query whose outputs are the numbers id and n and the string s.
func (g *generator) query(depth int, outer []name) (string, []name) {
	outputs := []name{{"id", 'n'}, {"n", 'n'}, {"s", 's'}}
	if depth == 0 || g.IntN(5) > 0 {
		return g.selection(depth, outer, outputs), outputs
	}
	first, _ := g.query(depth-1, outer)
	second, _ := g.query(depth-1, outer)
	cte := g.alias("w")
	return strings.NewReplacer("@1", first, "@2", second, "@w", cte).Replace(g.fill('n', 2, outputs,
		"(@1) UNION ALL (@2)", "(@1) INTERSECT (@2)", "(@1) EXCEPT (@2)", "(@1) UNION BY NAME (SELECT s, id FROM (@2))",
		"WITH @w AS (@1) SELECT * REPLACE (#n AS n) FROM @w WHERE #b", "SELECT * FROM (@1) a FULL JOIN (SELECT id FROM (@2)) b USING (id)",
		"SELECT coalesce(COLUMNS(* EXCLUDE (s)), 1), s FROM (@1)", "FROM (@1) a NATURAL RIGHT JOIN (@2) b",
		"WITH RECURSIVE @w AS (SELECT *, 0 AS turn FROM (@1) UNION ALL SELECT n, #n, #s, turn + 1 FROM @w WHERE turn < 3) SELECT * EXCLUDE (turn) FROM @w",
	)), outputs
}

func (g *generator) selection(depth int, outer, outputs []name) string {
	from, names := g.from(depth, outer)
	names = slices.Concat(names, outer)
	clauses := g.fill('b', 3, names, "", "", " WHERE #b", " WHERE #b")
	if g.IntN(3) == 0 {
		var grouping string
		grouping, names = g.grouping(names)
		names = append(names, outer...)
		clauses += grouping + g.fill('b', 2, names, "", "", " HAVING #b")
	}
	if g.IntN(4) == 0 {
		names = append(names, g.window('n', names), g.window('s', names))
		clauses += g.fill('b', 2, names, "", " QUALIFY #b AND row_number() OVER () > 0")
	}
	var items []string
	for _, output := range outputs {
		items = append(items, g.expr(output.sort, g.IntN(4)-1, names)+" AS "+output.text)
		if g.IntN(4) == 0 {
			names = append(names, output)
		}
	}
	return "SELECT " + g.pick("", "", "DISTINCT ") + strings.Join(items, ", ") + " FROM " + from + clauses
}

// grouping returns a GROUP BY clause, and the keys and aggregates that can be named after it.
func (g *generator) grouping(names []name) (string, []name) {
	keys := []name{{g.expr('n', g.IntN(3)-1, names), 'n'}, {g.expr('s', g.IntN(3)-1, names), 's'}}
	clause := g.pick("", " GROUP BY ALL", " GROUP BY @1, @2", " GROUP BY @1, @2", " GROUP BY ROLLUP (@1, @2)", " GROUP BY @1, CUBE (@2)",
		" GROUP BY GROUPING SETS ((@1), (@2))")
	grouped := []name{
		{g.fill('n', 1, names, "sum(#n)", "count(#s)", "count(*)", "max(#n)", "avg(#n)", "min(#n) FILTER (#b)", "arg_max(#n, #n)"), 'n'},
		{g.fill('s', 1, names, "min(#s)", "first(#s)", "string_agg(#s)", "any_value(#s)", "max(#s) FILTER (#b)"), 's'},
	}
	if clause != "" {
		grouped = slices.Concat(grouped, keys, keys)
	}
	if strings.Contains(clause, "(") {
		grouped = append(grouped, name{"grouping(" + keys[1].text + ")", 'n'})
	}
	return strings.NewReplacer("@1", keys[0].text, "@2", keys[1].text).Replace(clause), grouped
}

func (g *generator) window(sort byte, names []name) name {
	frame := g.pick("", "", " ROWS 1 PRECEDING", " ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING", " ROWS 1 PRECEDING EXCLUDE CURRENT ROW", " RANGE CURRENT ROW EXCLUDE TIES")
	call := g.fill(sort, 1, names, "lag(#x)", "lead(#x, 1, #x)", "first_value(#x)", "last_value(#x IGNORE NULLS)", "max(#x)", "min(#x) FILTER (#b)")
	return name{call + g.fill(sort, 1, names, " OVER (ORDER BY #n", " OVER (PARTITION BY #s ORDER BY #n") + frame + ")", sort}
}
