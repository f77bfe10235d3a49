package sqlflow_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/facts"
	syntax "github.com/lakepact/lakepact/parsers/sql"
)

// peer is a server, and how far to test against it.
type peer struct {
	dialect syntax.Dialect
	open    func(t *testing.T) server
	// randomQueries are tried, with a mutant each, and TPC's queries with this many mutants each.
	randomQueries, mutants int
	// One in runEvery of the accepted queries is also run, and batch expressions share a query.
	runEvery, batch int
	// failsOften means that some value fails nearly every batch, so that only its types are compared.
	failsOften bool
	skipsTPC   bool
	// avoid matches what the random queries have that the dialect lacks, and spelling translates the rest.
	avoid    *regexp.Regexp
	spelling *strings.Replacer
}

const onlyInDuckDB = `\{f|\[|POSITIONAL|BY NAME|REPLACE|COLUMNS|EXCLUDE|QUALIFY|arg_max|^FROM|`

func TestSparkAgrees(t *testing.T) {
	for _, ansi := range []bool{true, false} {
		p := peer{
			dialect: syntax.Spark, open: func(t *testing.T) server { return openSpark(t, ansi) },
			randomQueries: 100, mutants: 1, runEvery: 12, batch: 60, failsOften: ansi, skipsTPC: !ansi && effort(1) == 1,
			avoid: regexp.MustCompile(onlyInDuckDB + `string_agg`),
			spelling: strings.NewReplacer("::VARCHAR", "::STRING", "FILTER (", "FILTER (WHERE ", "(FROM", "(SELECT 1 FROM",
				" IGNORE NULLS)", ") IGNORE NULLS"),
		}
		t.Run(fmt.Sprint("ansi=", ansi), p.test)
	}
}

func TestPostgreSQLAgrees(t *testing.T) {
	peer{
		dialect: syntax.PostgreSQL, open: openPostgreSQL, randomQueries: 1000, mutants: 10, runEvery: 1, batch: 1,
		avoid: regexp.MustCompile(onlyInDuckDB + `^if\(|try_cast|SEMI|ANTI|^ GROUP BY ALL|first\(|any_value|string_agg|IGNORE`),
		spelling: strings.NewReplacer("::DOUBLE", "::FLOAT8", "FILTER (", "FILTER (WHERE ", "(FROM", "(SELECT 1 FROM",
			"home.city", "name", "home.zip", "age"),
	}.test(t)
}

func (p peer) test(t *testing.T) {
	p.open(t)
	t.Run("cases", p.testCases)
	t.Run("functions", p.testFunctions)
	t.Run("random", p.testRandom)
	for _, suite := range suites {
		if !p.skipsTPC {
			t.Run(suite.name, func(t *testing.T) { p.testTPC(t, suite) })
		}
	}
}

// comparison holds what is claimed of queries against a server that has the same tables.
type comparison struct {
	*testing.T
	peer
	server
	local *engine

	tried, accepted, read, ran, columns, typed, neverNull int
}

func (p peer) compare(t *testing.T, local *engine) *comparison {
	c := &comparison{T: t, peer: p, server: p.open(t), local: local}
	for name := range local.tables {
		c.load(t, local, name)
	}
	t.Cleanup(func() {
		t.Logf("%s accepted %d of %d queries, of which %d were read and %d run; of their %d columns, %d were typed and %d never null",
			p.dialect, c.accepted, c.tried, c.read, c.ran, c.columns, c.typed, c.neverNull)
	})
	return c
}

// check fails the test for each claim that the server contradicts. It returns the server's own error.
func (c *comparison) check(sql string, run bool) error {
	c.tried++
	bound, err := c.server.columns(sql)
	if err != nil {
		return err
	}
	c.accepted++
	result, isRead := c.local.inferIn(c.dialect, sql)
	if !isRead {
		return nil
	}
	c.read++
	wrong := wrongNames(result.Output, bound)
	for _, suspect := range result.Suspects {
		wrong = append(wrong, suspect.Message)
	}
	c.columns += len(bound)
	for _, column := range result.Output.Columns {
		if column.Type.Known() {
			c.typed++
		}
		if column.Nulls == facts.NeverNull {
			c.neverNull++
		}
	}
	var rows [][]string
	if run && wrong == nil {
		rows, err = c.rows(sql)
	}
	if run && wrong == nil && err == nil {
		c.ran++
		for i, column := range result.Output.Columns {
			for result.Output.Open && bound[i].Name != column.Name {
				i = (i + 1) % len(bound)
			}
			cells := make([][]string, len(rows))
			for r, row := range rows {
				cells[r] = row[i : i+1]
			}
			column.Infinite = true
			wrong = append(wrong, wrongValues(facts.Table{Columns: []facts.Column{column}}, cells)...)
		}
	}
	if wrong != nil {
		var theirs []string
		for _, b := range bound {
			theirs = append(theirs, b.Name+" "+b.Type.String())
		}
		c.Errorf("%s\n%s\n%s gives %s", sql, strings.Join(wrong, "\n"), c.dialect, strings.Join(theirs, ", "))
	}
	return err
}

// sample checks a query, and runs some of those that are accepted. With more effort it runs all.
func (c *comparison) sample(sql string) {
	_ = c.check(sql, c.accepted%c.runEvery == 0 || effort(1) > 1)
}

func (p peer) testCases(t *testing.T) {
	c := p.compare(t, shop(t))
	for _, known := range dialectCases[p.dialect] {
		err := c.check(known.sql, strings.Contains(known.want, "never"))
		if isMistake := strings.HasPrefix(known.want, "no "); isMistake != (err != nil) {
			t.Errorf("%s: want %s, and the server says %v", known.sql, known.want, err)
		}
	}
}

func (p peer) testRandom(t *testing.T) {
	c := p.compare(t, shop(t))
	for seed := range effort(p.randomQueries) {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 3)), avoid: p.avoid}
		sql, _ := g.query(2, nil)
		for len(sql) > longestQuery {
			sql, _ = g.query(2, nil)
		}
		sql = p.spelling.Replace(sql)
		c.sample(sql)
		c.sample(mutate(g.Rand, sql))
	}
	if c.read < c.tried/6 || c.neverNull < c.read/4 || c.typed < c.columns/3 {
		t.Error("the queries test too little")
	}
}

func (p peer) testTPC(t *testing.T, suite benchmarkSuite) {
	local, queries := suite.open(t, 0.01)
	local.countNulls(t)
	c := p.compare(t, local)
	spelled := func(sql string) string {
		if p.dialect == syntax.Spark {
			sql = strings.ReplaceAll(sql, `"`, "`")
		}
		return strings.TrimRight(sql, "; \n")
	}
	for _, query := range queries {
		c.sample(spelled(query[1]))
	}
	t.Logf("before mutations, %d were accepted, %d read and %d run", c.accepted, c.read, c.ran)
	if 10*c.read < 9*len(queries) || c.typed < c.columns/2 {
		t.Error("too little is known of the queries")
	}
	random := rand.New(rand.NewPCG(1, 3))
	for _, query := range queries {
		for range effort(p.mutants) {
			_ = c.check(mutate(random, spelled(query[1])), false)
		}
	}
}

// awkwardValues has a table of samples of each type. Each column has a twin, such as s_null, that holds only nulls.
func awkwardValues(t *testing.T) *engine {
	e := openEngine(t, `
		CREATE TABLE given (k INTEGER, b BOOLEAN, s VARCHAR, i INTEGER, l BIGINT, r FLOAT, f DOUBLE, c DECIMAL(9, 2), h DECIMAL(38, 0),
			d DATE, t TIMESTAMP, z TIMESTAMPTZ, a INTEGER[]);
		INSERT INTO given VALUES
			(1, true, 'a b', 2, 3, 1.5, 2.5, 12.25, 1, '2026-01-31', '2026-01-31 10:00', '2026-01-31 10:00Z', [1, NULL]),
			(2, false, '', 0, 0, 0, 0, 0, 0, '1970-01-01', '1970-01-01', '1970-01-01 00:00Z', []),
			(3, true, '7', -1, -9223372036854775807, 'inf', 'nan', -9999999.99, repeat('9', 38), '9999-12-31', '1900-01-01', '9999-01-01 00:00Z', [0]);
		CREATE TABLE samples AS SELECT *, CASE WHEN k < 0 THEN COLUMNS(*) END AS "\0_null" FROM given;
		DROP TABLE given`)
	e.countNulls(t)
	return e
}

// sampleArguments has the values that stand for each sort of argument.
var sampleArguments = map[rune][]string{
	'_': {"s", "c", "i", "d"}, 'b': {"b"}, 's': {"s", "'x'"}, 'i': {"i", "1"}, 'l': {"l", "i"}, 'w': {"f", "r", "i", "l"}, 'c': {"c"},
	'n': {"c", "i", "f", "h", "2", "0.50", "r", "l"}, 'd': {"d"}, 't': {"t", "z"}, 'v': {"INTERVAL '1' DAY"}, 'a': {"a"}, 'u': {"'month'", "'hour'"},
}

var operatorWords = map[string]string{"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE", "div": "DIV"}

func written(form sqlflow.Form, args []string) string {
	isOperator := form.Name[0] < 'a' || form.Name[0] > 'z' || form.Name == "div"
	switch word := strings.ToUpper(form.Name); {
	case isOperator && len(args) == 1:
		return "(" + word + args[0] + ")"
	case isOperator && operatorWords[form.Name] != "":
		return "(" + strings.Join(args, " "+operatorWords[form.Name]+" ") + ")"
	case form.Name == "->>":
		return "('{}'::jsonb ->> " + args[1] + ")"
	case isOperator:
		return "(" + strings.Join(args, " "+word+" ") + ")"
	case form.Name == "count_star":
		return "count(*)"
	case form.Name == "extract":
		return "extract(month FROM " + args[1] + ")"
	case form.Name == "position":
		return "position(" + strings.Join(args, " IN ") + ")"
	case form.Name == "timestampdiff":
		args = slices.Concat([]string{"HOUR"}, args[1:])
	}
	return form.Name + "(" + strings.Join(args, ", ") + ")"
}

// argumentLists gives lists of arguments for a form: every one for up to two arguments, and fewer for more.
func argumentLists(form sqlflow.Form) [][]string {
	sorts, repeats := strings.CutSuffix(form.Arguments, "*")
	if repeats && len(sorts) == 1 {
		sorts += sorts
	}
	lists := [][]string{nil}
	for _, sort := range sorts {
		var longer [][]string
		for n, list := range lists {
			for m, value := range sampleArguments[sort] {
				if len(list) < 2 || (n+m)%len(sampleArguments[sort]) == 0 {
					longer = append(longer, append(slices.Clip(list), value))
				}
			}
		}
		lists = longer
	}
	return lists
}

// testFunctions calls every form of the dialect's table, casts to each of its types, and mixes every two types.
func (p peer) testFunctions(t *testing.T) {
	c := p.compare(t, awkwardValues(t))
	forms, types := sqlflow.Forms(p.dialect)
	var perRow, folded []string
	for _, form := range forms {
		for n, args := range argumentLists(form) {
			call := written(form, args)
			switch {
			case form.Windows, strings.HasSuffix(form.Name, "_value") && form.Name != "any_value":
				call += " OVER (ORDER BY k)"
				folded = append(folded, call)
			case form.Folds:
				folded = append(folded, call)
			default:
				perRow = append(perRow, call)
			}
			// Where a call has a value, so has each argument whose null it is said to pass on.
			for i, arg := range args {
				if n == 0 && len(arg) == 1 && !form.Windows && !form.Folds {
					call := written(form, slices.Concat(args[:i], []string{arg + "_null"}, args[i+1:]))
					perRow = append(perRow, call, fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s_null ELSE %[2]s END", call, arg))
				}
			}
		}
	}
	listed := slices.Concat(perRow, folded)
	for _, name := range slices.Concat(types, []string{"decimal(9, 1)", "decimal(12, 2)", "varchar(1)"}) {
		columns := "s b i l r f c h"
		switch {
		case strings.Contains(name, "date") || strings.Contains(name, "time"):
			columns = "s d t z"
		case c.dialect == syntax.Spark && slices.Contains(strings.Fields("char character varchar"), name):
			name += "(2)"
		case slices.Contains(strings.Fields("binary bytea uuid interval"), name):
			columns = "s"
		}
		for column := range strings.FieldsSeq(columns) {
			perRow = append(perRow, fmt.Sprintf("CAST(%s AS %s)", column, name))
		}
	}
	for _, group := range []string{"s i l r f c h 1 2.5 1e3 NULL", "s d t z '2026-01-01'"} {
		values := strings.Fields(group)
		for i, a := range values {
			for _, b := range values[i:] {
				perRow = append(perRow, a+" = "+b, "coalesce("+b+", "+a+")", "nullif("+a+", "+b+")")
			}
		}
	}
	refused := slices.Concat(c.checkAll(perRow, ""), c.checkAll(folded, " GROUP BY k, b, s, i, l, r, f, c, h, d, t, z"))
	for _, form := range forms {
		isAccepted := func(args []string) bool {
			call := written(form, args)
			return slices.ContainsFunc(listed, func(item string) bool { return strings.HasPrefix(item, call) && !slices.Contains(refused, item) })
		}
		if !slices.ContainsFunc(argumentLists(form), isAccepted) {
			t.Errorf("%s takes no arguments of the form %q", form.Name, form.Arguments)
		}
	}
	t.Logf("%d of %d expressions were refused", len(refused), len(perRow)+len(folded))
}

// checkAll checks expressions over the samples, and returns those that the server refuses.
func (c *comparison) checkAll(items []string, clause string) (refused []string) {
	for batch := range slices.Chunk(items, c.batch) {
		left := c.refusedOf(batch, clause)
		refused = append(refused, left...)
		batch = slices.DeleteFunc(slices.Clone(batch), func(item string) bool { return slices.Contains(left, item) })
		if len(batch) == 0 || c.check(c.selection(batch)+clause, !c.failsOften) == nil {
			continue
		}
		// One row's error hides what the others give.
		for k := 1; k <= 3; k++ {
			_ = c.check(fmt.Sprint(c.selection(batch), " WHERE k = ", k, clause), true)
		}
	}
	return refused
}

func (c *comparison) selection(items []string) string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = item + " AS " + c.dialect.Spell(fmt.Sprint(i, " ", item[:min(len(item), 55)]))
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM samples"
}

func (c *comparison) refusedOf(items []string, clause string) []string {
	_, err := c.server.columns(c.selection(items) + clause)
	switch half := len(items) / 2; {
	case err == nil:
		return nil
	case half == 0:
		return items
	default:
		return slices.Concat(c.refusedOf(items[:half], clause), c.refusedOf(items[half:], clause))
	}
}
