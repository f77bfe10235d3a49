package sqlflow_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/facts"
)

// The tests here each draw short queries from a grammar of one subject, so that its rare combinations come up.

// derive expands a sort. A capital sort has the constants of the small one, and '*' the templates of any value.
func (g *generator) derive(sort byte, depth int, names, fitting []name) string {
	constants := g.grammar[sort&^' ']
	switch {
	case sort < 'a' || len(constants) == 0:
	case depth <= 0 && len(fitting) > 0 && g.IntN(5) > 0:
		return fitting[g.IntN(len(fitting))].text
	case depth <= 0:
		return g.pick(constants...)
	case g.grammar['*'] != nil && g.IntN(3) == 0:
		return g.fill(sort, depth, names, g.grammar['*']...)
	}
	return g.fill(sort, depth, names, g.grammar[sort]...)
}

func templates(list string) []string {
	parts := strings.Split(list, ";")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

// outcome is a query that ran, with what was claimed of it.
type outcome struct {
	sql     string
	columns []facts.Column
	rows    [][]string
}

// tryQueries verifies each query that runs, and returns those.
func (e *engine) tryQueries(t *testing.T, tries int, grammar map[byte][]string, query func(g *generator) string) (ran []outcome) {
	t.Helper()
	must(t, e.Exec("PRAGMA disable_optimizer"))
	for seed := range effort(tries) {
		sql := query(&generator{Rand: rand.New(rand.NewPCG(uint64(seed), 2)), grammar: grammar})
		bound, err := e.bind(sql)
		if err != nil {
			continue
		}
		tree := parse(sql)
		if rows, err := e.run(tree); err == nil {
			ran = append(ran, outcome{sql, e.verify(t, tree, bound, rows).Output.Columns, rows})
		}
	}
	t.Logf("%d of %d ran", len(ran), effort(tries))
	if len(ran) < effort(tries)/3 {
		t.Error("too few queries ran")
	}
	return ran
}

// someProved fails if so little is claimed that nothing could be wrong.
func someProved(t *testing.T, ran []outcome) {
	t.Helper()
	proved := 0
	for _, o := range ran {
		if len(o.rows) > 0 && slices.ContainsFunc(o.columns, func(c facts.Column) bool { return c.Nulls == facts.NeverNull }) {
			proved++
		}
	}
	if proved < len(ran)/5 {
		t.Errorf("only %d of %d queries with rows have a column proved", proved, len(ran))
	}
}

// TestRandomTypes mixes numbers, text, dates and JSON, with the casts that DuckDB adds by itself.
func TestRandomTypes(t *testing.T) {
	e := openEngine(t, `CREATE TABLE events (id INTEGER NOT NULL, age BIGINT, ratio FLOAT, ends VARCHAR NOT NULL, note VARCHAR,
			body VARCHAR NOT NULL, day DATE NOT NULL, seen TIMESTAMP);
		INSERT INTO events VALUES (1, 5, 0.1, '2026-01-31', '10', '{"n": 4}', '2026-01-01', '2026-01-01 10:00'),
			(2, NULL, NULL, 'infinity', NULL, '{"n": null}', '2026-01-02', NULL), (3, 10, 5, '-Inf', '5', '{"n": 0}', '9999-12-31', '9999-12-31')`)
	grammar := map[byte][]string{
		'N': templates(`0; 5; 10; 0.1; 0.100000001; 16777216; 16777217; 5e0`),
		'Q': templates(`'5'; '10'; '05'`),
		'S': templates(`'5'; '10'; 'infinity'; '2026-01-31'; 'null'`),
		'D': templates(`DATE '2026-01-01'; DATE 'infinity'; TIMESTAMP '9999-12-31'`),
		'W': templates(`'9999-12-31'; '9999-12-31 00:00:00'; '2026-1-1'; '2026-01-01'; 'infinity'`),
		'J': templates(`'null'::JSON; '1'::JSON; (body -> 'n'); json_extract(body, '$.n')`),
		'O': templates(`=; <>; <; <=; >; >=`),
		'*': templates(`coalesce(#x, #x); coalesce(#x, #x); nullif(#x, #x); if(#b, #x, #x); greatest(#x, #x); (SELECT #x); {a: #x, b: #n}.a;
			(SELECT first(v) FROM (VALUES (#x), (#x)) t(v) GROUP BY 1 = 1); coalesce([#x][1], #x); coalesce(list_transform([#x], v -> v)[1], #x);
			CASE WHEN #b THEN #x WHEN #b THEN #x ELSE #x END; coalesce(try(#x), #x); lag(#x, 1, #x) OVER (); max(#x) OVER ()`),
		'n': templates(`year(#d); dayofweek(#d); date_diff('day', #d, #d); epoch(#d); (#j)::INTEGER; (#j)::DOUBLE; coalesce(#n, #Q); (#n)::FLOAT;
			(#b)::INTEGER; length(#s); (#n + #n); lag(#n, 1, #j) OVER (); ([#j]::INTEGER[])[1]; ({a: #j}::STRUCT(a INTEGER)).a`),
		's': templates(`(#d)::VARCHAR; (#j)::VARCHAR; (#n)::VARCHAR; lower(#s); (#s || ''); strftime(#d, '%Y-%m-%d'); monthname(#d); (#j ->> '$'); ends`),
		'd': templates(`ends::DATE; (#s)::DATE; coalesce(try_cast(#s AS TIMESTAMP), #D); coalesce(#d, #W); date_trunc('day', #d); (#d + INTERVAL 1 DAY);
			make_date({year: (#n)::BIGINT, month: 1, day: 1}); make_date(2026, 1, id); last_day(#d); (#d)::DATE; timezone('UTC', #d);
			coalesce(try_strptime(#s, '%Y-%m-%d'), #D); to_json(#s)::DATE; least(#d, #W); lag(#d, 1, #s) OVER ()`),
		'j': templates(`coalesce(#j, '0'); coalesce(to_json(#n), '0'); coalesce(json_object('a', #n).a, '0'); coalesce(json_array(#n) -> 0, '0');
			coalesce(json(#j), '0'); coalesce((#j)::VARCHAR::JSON, '0'); coalesce((json_array(#n)::JSON[])[1], '0'); coalesce(#j, #n);
			(#n)::JSON; to_json(#n); json('null'); (#j)::JSON; if(#b, #j, #n); greatest(#j, #n)`),
		'b': templates(`(#n #O #N); (#n #O #Q); (coalesce(#n, #N) #O #N); (coalesce(#n, #Q) #O #Q); (coalesce(#n, #Q) #O #N); (coalesce(#s, #S) #O #S);
			(coalesce(#d, #W) #O #W); (coalesce(#d, #D) #O #W); (#d #O #W); (#s #O #S); (#j IS NOT NULL); (#j #O #N); (#j IN (0, 4)); (#n IS NOT NULL);
			(coalesce(age, #Q) #O #Q); (coalesce(seen, #W) #O #W); (coalesce(ratio, #N) #O #N)`),
	}
	stored := []name{{"id", 'n'}, {"age", 'n'}, {"ratio", 'n'}, {"ends", 's'}, {"note", 's'}, {"day", 'd'}, {"seen", 'd'}}
	made := []name{{"n", 'n'}, {"s", 's'}, {"d", 'd'}, {"j", 'j'}}
	someProved(t, e.tryQueries(t, 400, grammar, func(g *generator) string {
		if g.IntN(2) == 0 {
			return g.fill('n', 3, stored, "SELECT #n, #d, #s FROM events", "SELECT #n, #n FROM events", "SELECT age, ratio, note, seen FROM events WHERE #b")
		}
		inner := g.fill('n', 2, stored, "SELECT #n AS n, #s AS s, #d AS d, #j AS j, body, ends, id, age, ratio, seen FROM events")
		outer := g.fill('n', 2, made, "SELECT n, s, d, #n FROM (@) WHERE #b", "SELECT #n, #d FROM (@)", "SELECT j::INTEGER, year(d) FROM (@) WHERE #b",
			"SELECT year(unnest([d])), unnest([j])::INTEGER FROM (@)", "SELECT n FROM (@) UNION SELECT #n FROM (@)")
		return strings.ReplaceAll(outer, "@", inner)
	}))
}

// TestRandomGroupingKeys spells a key one way in GROUP BY, and another way after it.
func TestRandomGroupingKeys(t *testing.T) {
	spellings := [][]string{
		templates(`upper(status); status.upper(); o.status.upper(); main.upper(o.status); UPPER("Status"); (status).upper(); upper(COLUMNS('status'))`),
		templates(`if(customer > 10, 1, 0); CASE WHEN customer > 10 THEN 1 ELSE 0 END; (customer > 10).if(1, 0)`),
		templates(`id; coalesce(o.id, c.id); o.id; c.id; ifnull(o.id, c.id)`),
		templates(`customer + 1; COLUMNS('customer') + 1; "+"(customer, 1); (o.customer) + (1); add(customer, 1); #2 + 1`),
		templates(`placed + INTERVAL 1 DAY; date_add(placed, INTERVAL 1 DAY); placed.date_add(INTERVAL 1 DAY)`),
		templates(`box.a; (box).a; box['a']; struct_extract(box, 'a'); o.box.a; box; box.b.c; box.b`),
		templates(`customer::INT; CAST(customer AS INTEGER); customer`),
		templates(`year(placed); extract(year FROM placed); date_part('year', placed); placed.year()`),
		templates(`CASE status WHEN 'paid' THEN 1 ELSE 0 END; CASE WHEN status = 'paid' THEN 1 ELSE 0 END; if(status = 'paid', 1, 0)`),
	}
	// With its columns as keys too, an expression binds whether or not it is taken for the key.
	columns := templates(`status; customer; o.id, c.id; customer; placed; box; customer; placed; status`)
	someProved(t, shop(t).tryQueries(t, 400, nil, func(g *generator) string {
		chosen := g.IntN(len(spellings))
		family := spellings[chosen]
		sql := g.pick("SELECT @2, count(*)", "SELECT @2, count(*)", "SELECT @2 IS NULL, @1", "SELECT coalesce(@2, @1)", "SELECT (SELECT @2)", "SELECT max(@2) OVER (ROWS CURRENT ROW)",
			"SELECT @2 AS k, k", "SELECT CASE WHEN @1 IS NULL THEN @2 ELSE @1 END", "SELECT {a: @2}.a", "SELECT box.*", "SELECT @3") +
			" FROM (SELECT *, {a: id, b: {c: id}} AS box FROM orders) o " + g.pick("", "LEFT", "FULL") + " JOIN (SELECT id FROM customers) c USING (id) GROUP BY " +
			g.pick("ROLLUP (@1)", "@3, ROLLUP (@1)", "CUBE (@1, @3)", "@1, ROLLUP (@3)", "GROUPING SETS ((@1), (@2))", "ROLLUP (1)") +
			g.pick("", "", "", " HAVING @1 IS NOT NULL", " HAVING @2 IS NOT NULL", " HAVING grouping(@1) = 0")
		return strings.NewReplacer("@1", g.pick(family[0], g.pick(family...)), "@2", g.pick(family...), "@3", columns[chosen]).Replace(sql)
	}))
}

// TestRandomWindows crosses the window functions with their options and frames.
func TestRandomWindows(t *testing.T) {
	grammar := map[byte][]string{
		'F': templates(`row_number(#A); rank(#A); dense_rank(); percent_rank(#A); cume_dist(#A); ntile(2 #A); ntile(9 #A); lag(#V, 1, 0 #A #I); lead(#V, 2, id #A #I);
			first_value(#V #A #I); last_value(#V #A #I); nth_value(#V, 1 #A #I); sum(#V #A); count(#V); count(DISTINCT #V); min(#V #A); list(#V #A);
			fill(#V); median(#V); max(#V) FILTER (id > 2); arg_max(id, #V); count(*); first(#V #A)`),
		'V': templates(`id; id; qty`),
		'A': templates(`; ORDER BY total; ORDER BY qty DESC`),
		'I': templates(`; ; IGNORE NULLS`),
		'U': templates(`ROWS; RANGE; GROUPS`),
		'E': templates(`UNBOUNDED PRECEDING; 2 PRECEDING; 1 PRECEDING; 0 PRECEDING; CURRENT ROW; 1 FOLLOWING; id FOLLOWING`),
		'L': templates(`1 PRECEDING; CURRENT ROW; 0 FOLLOWING; 2 FOLLOWING; (1 - id) FOLLOWING; UNBOUNDED FOLLOWING`),
		'X': templates(`; ; ; EXCLUDE CURRENT ROW; EXCLUDE GROUP; EXCLUDE TIES`),
		'W': templates(`ORDER BY #V #U BETWEEN #E AND #L #X; PARTITION BY status ORDER BY #V DESC #U BETWEEN #E AND #L #X; ORDER BY #V #U #E #X; ORDER BY #V`),
	}
	someProved(t, shop(t).tryQueries(t, 400, grammar, func(g *generator) string {
		return g.fill('n', 0, nil, "SELECT #F OVER w, #F OVER w, #F OVER w FROM orders WINDOW w AS (#W)")
	}))
}

// TestRandomEvidence asks that each value which a warning could name does occur. The table has every status.
func TestRandomEvidence(t *testing.T) {
	grammar := map[byte][]string{
		'S': templates(`'paid'; 'open'; 'void'; 'lost'`),
		'B': templates(`status = #S; status <> #S; status IN (#S, #S); status NOT IN (#S, #S); (status = #S OR status = #S); status IS NULL`),
		'C': templates(`status; CASE WHEN #B THEN 'a' WHEN #B THEN 'b' ELSE 'c' END; CASE WHEN #B THEN status ELSE 'a' END; if(#B, 'a', if(#B, 'b', 'c'));
			CASE status WHEN 'paid' THEN 'p' WHEN 'open' THEN 'o' WHEN #S THEN 'v' ELSE '?' END`),
	}
	named := 0
	for _, o := range shop(t).tryQueries(t, 200, grammar, func(g *generator) string {
		return g.fill('s', 0, nil, "SELECT #C FROM orders", "SELECT #C FROM orders WHERE #B", "SELECT k FROM (SELECT #C AS k, #B AS flag FROM orders) WHERE flag",
			"SELECT k FROM (SELECT status, #C AS k FROM orders) WHERE #B", "SELECT k FROM (VALUES ('paid', 1), ('open', 2)) v(status, k) WHERE #B",
			"SELECT k FROM (SELECT #B AS flag, if(flag, status, 'a') AS k FROM orders)")
	}) {
		values := o.columns[0].Values
		for _, known := range values.Known {
			if values.Loose || len(o.rows) == 0 {
				break
			}
			named++
			if !slices.ContainsFunc(o.rows, func(row []string) bool { return row[0] == "="+known.Value.Text }) {
				t.Errorf("%s\nno row holds %s", o.sql, known.Value)
			}
		}
	}
	if named < 100 {
		t.Errorf("only %d values were named", named)
	}
}

// TestRandomLineage asks that two ways to write one column have the same sources.
func TestRandomLineage(t *testing.T) {
	grammar := map[byte][]string{
		'N': templates(`1`),
		'n': templates(`(#n + #n); coalesce(#n, #n); if(#n > 1, #n, #n); length(status)`),
	}
	// @ is the value, and #n another that travels beside it.
	same := [][2]string{
		{"@", "{a: @, b: #n}.a"}, {"@", "{a: #n, b: {c: @, d: #n}}.b.c"}, {"@", "struct_extract({b: #n, a: @}, 'a')"}, {"@", "[{a: @, b: #n}][1].a"},
		{"@", "(SELECT s.a FROM (SELECT {a: @, b: #n} AS s))"}, {"@", "(SELECT r.a FROM (SELECT r FROM (SELECT @ AS a, #n AS b) r) t(r))"},
		{"@", "(SELECT a FROM (SELECT unnest({a: @, b: #n})))"}, {"@", "(SELECT s.a FROM unnest([{a: @, b: #n}]) t(s))"},
		{"if(total > 1, @, NULL)", "if(total > 1, {a: @, b: #n}, NULL).a"}, {"arg_max(@, placed) OVER ()", "(arg_max({a: @, b: #n}, placed) OVER ()).a"},
		{"(SELECT k FROM (SELECT @ AS k) JOIN (SELECT age AS k FROM customers) USING (k) LIMIT 1)", "(FROM (SELECT age AS k FROM customers) NATURAL JOIN (SELECT @ AS k) LIMIT 1)"},
	}
	names := []name{{"id", 'n'}, {"customer", 'n'}, {"qty", 'n'}}
	for _, o := range shop(t).tryQueries(t, 100, grammar, func(g *generator) string {
		pair := same[g.IntN(len(same))]
		return strings.ReplaceAll(g.fill('n', 2, names, "SELECT "+pair[0]+", "+pair[1]+" FROM orders"), "@", g.expr('n', g.IntN(3), names))
	}) {
		if a, b := o.columns[0], o.columns[1]; !slices.Equal(a.Sources, b.Sources) || !a.Traced || !b.Traced {
			t.Errorf("%s\nhas the sources %v and %v", o.sql, a.Sources, b.Sources)
		}
	}
}
