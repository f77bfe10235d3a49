package sqlflow_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// limited has a column of each kind of number. Each holds the ends of its range, and a float with an open end an infinity.
func limited(t *testing.T) (*engine, []name) {
	columns := []struct{ name, sqlType, least, most, values string }{
		{"qty", "INTEGER NOT NULL", "1", "9", "1, 9, 2, 3, 4, 5, 6, 7, 8"},
		{"step", "TINYINT", "-3", "127", "127, -3, NULL, 0, 1, -1, 127, -3, 2"},
		{"byte", "UTINYINT NOT NULL", "", "200", "0, 0, 200, 200, 1, 7, 100, 3, 2"},
		{"big", "BIGINT NOT NULL", "9007199254740993", "", "9007199254740993, 9223372036854775807, 9007199254740995"},
		{"debt", "BIGINT", "", "-1", "-1, NULL, -7, -9007199254740993"},
		{"price", "DECIMAL(9,2) NOT NULL", "0.05", "99.95", "0.05, 99.95, 2.5, 1.15"},
		{"fine", "DECIMAL(30,20)", "-0.1", "0.3", "0.3, -0.1, NULL, 0.29999999999999999999, 0"},
		{"share", "DOUBLE NOT NULL", "0.1", "0.7", "0.1, 0.7, 0.1, 0.7, 0.5, 0.15"},
		{"gain", "DOUBLE", "0", "", "0, 'inf', 1e308, 5e-324, NULL, 2.675"},
		{"huge", "DOUBLE NOT NULL", "-1e308", "1e308", "1e308, 1e308, -1e308, 0"},
		{"free", "DOUBLE", "", "", "'nan', '-inf', 'inf', 1, NULL"},
		{"ratio", "FLOAT NOT NULL", "0.1", "2.5", "0.1, 2.5"},
	}
	var definitions, cells []string
	var names []name
	for _, c := range columns {
		definitions, names = append(definitions, c.name+" "+c.sqlType), append(names, name{c.name, 'n'})
		values := strings.Split(strings.ReplaceAll(c.values, "'", ""), ", ")
		list := strings.ReplaceAll("['"+strings.Join(slices.Repeat(values, 18), "', '")+"']", "'NULL'", "NULL")
		cells = append(cells, list+"[n + 1]")
	}
	e := openEngine(t, "CREATE TABLE t ("+strings.Join(definitions, ", ")+"); INSERT INTO t SELECT "+strings.Join(cells, ", ")+" FROM range(18) r(n)")
	bound := func(text string) *contract.Value {
		if value, ok := contract.Number(text); ok {
			return &value
		}
		return nil
	}
	for _, c := range columns {
		column := e.column("t", c.name)
		column.Values = facts.Between(column.Type, bound(c.least), bound(c.most))
	}
	return e, names
}

var arithmeticGrammar = map[byte][]string{
	'N': templates(`0; 1; 2; 3; (-1); (-7); 100; 0.1; 0.5; 2.5; (-1.25); 1e-1; 3e0; 1e308; 9007199254740993`),
	'K': templates(`0; 1; 2; 17; -1`),
	'O': templates(`+; -; *; /; //; %`),
	'C': templates(`=; <>; <; <=; >; >=`),
	'T': templates(`TINYINT; UTINYINT; INTEGER; BIGINT; UBIGINT; HUGEINT; FLOAT; DOUBLE; DOUBLE; DECIMAL(9,1); DECIMAL(38,18)`),
	'F': templates(`abs; sign; floor; ceil; trunc; round; sqrt; -; +`),
	'A': templates(`sum; avg; min; max; count`),
	'n': templates(`(#n #O #n); (#n #O #N); (#n #O #N); (#N #O #n); #F(#n); #F(#n); round(#n, #K); (#n)::#T; try_cast(#n AS #T); least(#n, #n); greatest(#n, #N);
		least(#n, #N); coalesce(#n, #N); if(#b, #n, #n); nullif(#n, #N); (#b)::INTEGER; coalesce(try(#n), #N)`),
	'b': templates(`(#n #C #N); (#n #C #n); (#n BETWEEN #N AND #N)`),
}

// TestRandomRanges holds the limits of arithmetic against overflow, rounding, infinities and NaN.
func TestRandomRanges(t *testing.T) {
	e, names := limited(t)
	limits := 0
	ran := e.tryQueries(t, 1200, arithmeticGrammar, func(g *generator) string {
		sql := g.fill('n', 2+g.IntN(3), names, "SELECT @ FROM t", "SELECT @ FROM t", "SELECT @ FROM t WHERE #b", "SELECT @ FROM t WHERE @ #C #N",
			"SELECT #A(@) FROM t GROUP BY qty", "SELECT #A(@) #O #N FROM t", "SELECT #A(@) OVER (ORDER BY qty ROWS 2 PRECEDING) FROM t",
			"SELECT #A(@), count(@) FROM t GROUP BY step HAVING count(@) #C #K", "SELECT #F(v) #O #N FROM (SELECT @ AS v FROM t UNION ALL SELECT #n FROM t)",
			"SELECT @ FROM t WHERE @ #C #N GROUP BY ROLLUP (@)", "SELECT (SELECT #A(@) FROM t) #O #N",
			"WITH RECURSIVE r AS (SELECT @ AS v, 0 AS turn FROM t UNION ALL SELECT v #O #N, turn + 1 FROM r WHERE turn < 9) SELECT v, turn FROM r")
		return strings.ReplaceAll(sql, "@", g.expr('n', g.IntN(4), names))
	})
	for _, o := range ran {
		if len(o.rows) > 0 && o.columns[0].Values.Limited() && !o.columns[0].Copy {
			limits++
		}
	}
	if limits < len(ran)/3 {
		t.Errorf("only %d of %d results had limits", limits, len(ran))
	}
}

// TestRandomEndsOccur asks that each end of a range which a warning could name is reached.
func TestRandomEndsOccur(t *testing.T) {
	e, _ := limited(t)
	names, ends, grammar := []name{{"qty", 'n'}}, 0, maps.Clone(arithmeticGrammar)
	// A condition on constants alone is not worked out, so each here reads the column.
	grammar['b'] = templates(`(qty #C #N); (qty #O #N #C #n); (qty BETWEEN #N AND #N); (#n #C qty)`)
	for _, o := range e.tryQueries(t, 400, grammar, func(g *generator) string {
		return g.fill('n', 3, names, "SELECT #n FROM t", "SELECT #n FROM t WHERE #b", "SELECT v FROM (SELECT qty, #n AS v FROM t) WHERE #b")
	}) {
		c := o.columns[0]
		for _, end := range c.Values.Occurring()[min(len(c.Values.Known), len(c.Values.Occurring())):] {
			ends++
			c.Values = facts.Only(end)
			if len(o.rows) > 0 && !slices.ContainsFunc(o.rows, func(row []string) bool { return row[0] != "" && allows(c, row[0][1:]) }) {
				t.Errorf("%s\nno row holds %s", o.sql, end.Value)
			}
		}
	}
	if ends < 50 {
		t.Errorf("only %d ends were named", ends)
	}
}

// TestRandomNullsInside builds lists and structs, of which some are claimed to hold no null.
func TestRandomNullsInside(t *testing.T) {
	grammar := map[byte][]string{
		'N': templates(`1; 2`), 'K': templates(`0; 1; 3; -1`), 'L': templates(`[id]; [id, 1]; [qty]; range(id); []::INT[]; [NULL]`),
		'*': templates(`coalesce(#x, #x); if(id > 2, #x, #x); (SELECT #x); max(#x) OVER (); lag(#x, 1, #x) OVER (ORDER BY id); greatest(#x, #x)`),
		'n': templates(`(#l)[1]; {a: #n, b: #n}.a; (#n + 1); try_cast(#n * 100 AS TINYINT); list_reduce(#l, (a, b) -> a + b);
			list_reduce(#l, (a, b, i) -> coalesce(a, #n) + i, #n); (#n > ANY(#l))::INT; ((#n, #n) IN (SELECT #n, #n))::INT; (SELECT max(v) FROM unnest(#l) u(v)); (SELECT sum(v) FROM range(#K, #K, #K) u(v))`),
		'l': templates(`[#n, #n]; (#l || #l); list_concat(#l, #l); list_sort(#l); list_reverse(#l); (#l)[1:3]; (#l)::DOUBLE[]; try_cast(#l AS BOOLEAN[])::INT[];
			list_filter(#l, v -> v IS NOT NULL); list_filter(#l, v -> v > 0 OR id = 2); list_transform(#l, v -> v); list_transform(#l, v -> #n);
			list_distinct(#l); list_append(#l, #n); list_prepend(#n, #l); list_resize(#l, 3); flatten([#l, #l]); list(#n) OVER (); ARRAY(SELECT #n);
			list(qty) FILTER (qty IS NOT NULL) OVER (); {a: #l}.a; [#l, #l][2]; (#l).list_concat(#l); (#l).list_transform(v -> #n)`),
	}
	names, full := []name{{"id", 'n'}, {"id", 'n'}, {"qty", 'n'}}, 0
	for _, o := range shop(t).tryQueries(t, 400, grammar, func(g *generator) string {
		return g.fill('l', 3, names, "SELECT #l FROM orders", "SELECT #l FROM orders", "SELECT {a: #n, b: #l} FROM orders", "SELECT [#l, #l] FROM orders",
			"SELECT #l FROM orders UNION ALL SELECT #l FROM orders", "SELECT {a: #n, b: #n} FROM orders UNION ALL SELECT {b: #n, c: #n} FROM orders",
			"SELECT [{a: #n}, {b: #n}] FROM orders", "SELECT [unnest(v)] FROM (SELECT #l AS v FROM orders)")
	}) {
		if c := o.columns[0]; c.Type.Kind.IsNested() && isFull(c.Type) {
			full++
		}
	}
	if full < 40 {
		t.Errorf("only %d results were claimed to hold no null", full)
	}
}
