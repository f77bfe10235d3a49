package sqlflow_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	syntax "github.com/lakepact/lakepact/parsers/sql"
)

// inferIn follows a query of another dialect, and reports whether it was read well enough to be believed.
func (e *engine) inferIn(dialect syntax.Dialect, sql string) (sqlflow.Result, bool) {
	tree := syntax.Parse(sql, dialect)
	request := e.request(tree, nil)
	request.Typer = nil
	return sqlflow.Infer(request), tree.Root != nil && !tree.Doubtful && len(tree.Errors)+len(tree.Outline.Faults) == 0
}

// dialectCase is a query over the shop. It wants each column's name, type and nulls, with … for columns that
// have no known name; or "no" and a column that is missing; or "unread". The servers' tests confirm each.
type dialectCase struct{ sql, want string }

var dialectCases = map[syntax.Dialect][]dialectCase{
	syntax.Spark: {
		{"SELECT ID, `Status`, \"text\" AS t, 'a\\\\d' AS u FROM orders", "ID Int64 never, Status String never, t String never, u String never"},
		{"SELECT 1 AS a, 1L AS b, 0.05 AS c, 1e3 AS d, 3000000000 AS e", "a Int32 never, b Int64 never, c Decimal(2,2) never, d Float64 never, e Int64 never"},
		{"SELECT id + 1 AS next, next * 2 AS twice FROM orders", "next Int64 never, twice Int64 never"},
		{"SELECT qty AS id, id AS plain FROM orders", "id Int32 maybe, plain Int64 never"},
		{"SELECT concat(status, coupon) AS a, concat_ws('-', coupon) AS b, greatest(qty, 1) AS c FROM orders", "a String maybe, b String never, c Int32 never"},
		{"SELECT id / 2 AS a, id / customer AS b, id % customer AS c FROM orders", "a Float64 never, b Float64 unknown, c Int64 unknown"},
		{"SELECT CAST(status AS INT) AS a, status = 1 AS b, try_cast(status AS INT) AS c FROM orders", "a Int32 unknown, b Bool unknown, c Int32 maybe"},
		{"SELECT CAST(placed AS TIMESTAMP) AS a, DATE '2026-01-01' AS b, placed > '2026-01-01' AS c FROM orders", "a TimestampMicroUTC never, b Date32 never, c Bool never"},
		{"SELECT amount * 2 AS a, amount + amount AS b, sum(amount) OVER () AS c FROM refunds", "a Decimal(11,2) never, b Decimal(10,2) never, c Decimal(19,2) unknown"},
		{"SELECT current_user AS a, current_date AS b FROM orders", "a String never, b Date32 never"},
		{"SELECT timestampadd(HOUR, 1, placed) AS a, datediff(DAY, placed, placed) AS b FROM orders", "a Unknown unknown, b Unknown unknown"},
		{"SELECT home.city, city || 'x' AS b FROM customers", "city String maybe, b Unknown unknown"},
		{"SELECT home.* FROM customers", "city String maybe, zip Int32 maybe"},
		{"SELECT home.zip, c.home.CITY FROM customers c WHERE home IS NOT NULL", "zip Int32 maybe, CITY String never"},
		{"SELECT hash(*) AS a, struct(o.*) AS b FROM orders o", "a Int32 never, b Unknown never"},
		{"SELECT * EXCEPT (reason) FROM refunds", "id Int64 never, amount Decimal(9,2) never"},
		{"SELECT word FROM customers LATERAL VIEW explode(split(name, ' ')) words AS word", "word String never"},
		{"SELECT w.pos, w.col FROM customers LATERAL VIEW OUTER posexplode(tags) w", "pos Int32 maybe, col String maybe"},
		{"SELECT a, b FROM customers LATERAL VIEW json_tuple(name, 'a', 'b') j AS a, b", "a Unknown unknown, b Unknown unknown"},
		{"SELECT id, posexplode(array(id, 1)) FROM orders", "id Int64 never, pos Int32 never, col Int64 never"},
		{"SELECT explode_outer(split(name, ' ')) AS w FROM customers", "w String maybe"},
		{"SELECT city FROM (SELECT inline(array(home)) FROM customers)", "city Unknown unknown"},
		{"SELECT qty, col2 FROM (SELECT CAST(qty AS BIGINT) FROM orders), VALUES (1, 'a')", "qty Unknown unknown, col2 String never"},
		{"SELECT * FROM (SELECT status, id FROM orders) JOIN (SELECT name, id FROM customers) USING (id)", "id Int64 never, status String never, name String never"},
		{"SELECT b.* FROM refunds a RIGHT JOIN (SELECT name, id FROM customers) b USING (id)", "id Int64 never, name String never"},
		{"SELECT b.* FROM orders a JOIN (SELECT name, id FROM customers) b USING (id)", "id Int64 never, name String never"},
		{"SELECT * FROM (SELECT name, id FROM customers) LEFT SEMI JOIN orders USING (id)", "id Int64 never, name String never"},
		{"SELECT o.id FROM orders o, refunds r RIGHT JOIN customers c ON r.id = c.id", "id Int64 maybe"},
		{"SELECT status, sum(qty) AS qty FROM orders GROUP BY ALL HAVING qty > 0 ORDER BY qty", "status String never, qty Int64 never"},
		{"SELECT count(*) FROM orders ORDER BY `count(1)`", "…"},
		{"SELECT status, placed FROM orders GROUP BY status, placed GROUPING SETS ((status), (status, placed))", "status String never, placed Date32 maybe"},
		{"SELECT window.start FROM orders GROUP BY window(placed, '1 day')", "start Unknown unknown"},
		{"SELECT collect_list(qty) AS a, count_if(qty > 99) AS b, sum(id) AS c FROM orders", "a List(Int32) never, b Int64 never, c Int64 maybe"},
		{"SELECT row_number() OVER (ORDER BY id) AS a, lag(id, 1, 0) OVER (ORDER BY id) AS b FROM orders", "a Int32 never, b Int64 never"},
		{"SELECT transform(tags, (tag, i) -> concat(tag, i, name)) AS a FROM customers", "a Unknown unknown"},
		{"SELECT qty FROM orders UNION ALL SELECT id FROM range(3)", "qty Int64 maybe"},
		{"SELECT IDENTIFIER('id') FROM orders", "unread"},
		{"FROM orders |> SELECT id", "unread"},
		{"SELECT totl FROM orders", "no totl"},
		{"SELECT orders FROM orders", "no orders"},
		{"SELECT home.town FROM customers", "no town"},
		{"SELECT wrd FROM customers LATERAL VIEW explode(tags) AS word", "no wrd"},
		{"SELECT 1 FROM orders, (SELECT status FROM customers)", "no status"},
	},
	syntax.PostgreSQL: {
		{`SELECT ID, qty AS "Id", id AS Big FROM orders`, "id Int64 never, Id Int32 maybe, big Int64 never"},
		{`SELECT "Id", id FROM (SELECT id, qty AS "Id" FROM orders) t`, "Id Int32 maybe, id Int64 never"},
		{"SELECT 1 AS a, 1.5 AS b, 'x' AS c, NULL AS d, 1.5::numeric(4, 1) AS e", "a Int32 never, b Unknown never, c String never, d Unknown maybe, e Decimal(4,1) never"},
		{"SELECT count(*), max(id)::int, coalesce(1, 2), 1 + 1, trim('a'), CASE WHEN true THEN 1 END FROM orders",
			"count Int64 never, max Int32 maybe, coalesce Int32 never, ?column? Int32 never, btrim String never, case Int32 maybe"},
		{"SELECT lower(status) FROM orders GROUP BY lower ORDER BY lower", "lower String never"},
		{"SELECT concat(status, coupon) AS a, status || coupon AS b, greatest(qty, 1) AS c FROM orders", "a String never, b String maybe, c Int32 never"},
		{"SELECT tags FROM customers WHERE tags || ARRAY['a'] IS NOT NULL", "tags List(String) unknown"},
		{"SELECT id / customer AS a, total::float AS b, sum(id) OVER () AS c, sum(qty) OVER () AS d FROM orders", "a Int64 never, b Float64 never, c Unknown never, d Int64 maybe"},
		{"SELECT extract(month FROM placed), substring(status FROM 'x'), date_trunc('month', placed) FROM orders", "extract Unknown unknown, substring String maybe, date_trunc TimestampMicroUTC never"},
		{`SELECT user, "user" FROM (SELECT qty AS user FROM orders) t`, "user String never, user Int32 maybe"},
		{"SELECT o AS a, row_to_json(o.*) AS b, o.to_json AS c, ctid, o.xmin FROM orders o", "a Unknown unknown, b Unknown unknown, c Unknown unknown, ctid Unknown unknown, xmin Unknown unknown"},
		{"SELECT normalize(status, NFC) AS a, status ~ 'a' AS b, status ILIKE ANY (ARRAY['a']) AS c FROM orders", "a Unknown unknown, b Bool never, c Bool unknown"},
		{"SELECT * FROM generate_series(1, 3) WITH ORDINALITY g, (VALUES (1)) v", "g Int32 never, ordinality Int64 never, column1 Int32 never"},
		{"SELECT tag FROM customers, unnest(tags) tag", "tag String maybe"},
		{"SELECT generate_series(1, 2) AS a, unnest(ARRAY[1]) AS b", "a Unknown unknown, b Unknown unknown"},
		{"SELECT key, e.value FROM jsonb_each('{}') e", "key Unknown unknown, value Unknown unknown"},
		{"SELECT * FROM (SELECT status, qty AS id FROM orders) a JOIN (SELECT name, id FROM customers) b USING (id)", "id Unknown never, status String never, name String never"},
		{"SELECT * FROM (SELECT id, qty AS id FROM orders) t", "id Int64 never, id Int32 maybe"},
		{"SELECT DISTINCT ON (n) id AS n FROM orders ORDER BY n", "n Int64 never"},
		{"SELECT (SELECT x FROM orders, (SELECT coupon AS x) s LIMIT 1) AS a FROM (SELECT 1 AS coupon) o", "a Int32 maybe"},
		{"SELECT status FROM orders GROUP BY GROUPING SETS ((status), (status, placed))", "status String never"},
		{"WITH RECURSIVE a AS (SELECT x FROM orders), orders AS (SELECT 1 AS x) SELECT x FROM a", "unread"},
		{`SELECT U&'a' AS a`, "unread"},
		{"SELECT (o).* FROM orders o", "unread"},
		{"SELECT o.totl FROM orders o", "no totl"},
		{"SELECT status, count(*) FROM orders GROUP BY staus", "no staus"},
	},
}

func TestDialects(t *testing.T) {
	e := shop(t)
	for dialect, cases := range dialectCases {
		for _, known := range cases {
			if got := claims(e.inferIn(dialect, known.sql)); got != known.want {
				t.Errorf("%s: %s\n got %s\nwant %s", dialect, known.sql, got, known.want)
			}
		}
	}
}

func claims(result sqlflow.Result, isRead bool) string {
	switch {
	case !isRead:
		return "unread"
	case len(result.Suspects) > 0:
		return "no " + result.Suspects[0].Column
	}
	var columns []string
	for _, c := range result.Output.Columns {
		columns = append(columns, fmt.Sprint(c.Name, " ", c.Type, " ", nullsOf(c)))
	}
	if result.Output.Open {
		columns = append(columns, "…")
	}
	return strings.Join(columns, ", ")
}

func TestDialectsNarrowOnlyAsEveryEngineDoes(t *testing.T) {
	e := shop(t)
	for sql, want := range map[string]string{
		"SELECT status FROM orders WHERE status <> 'void'":   "never {paid,open}",
		"SELECT status FROM orders WHERE status < 'P'":       "never {paid,open,void}~",
		"SELECT qty FROM orders WHERE qty > 2":               "never [3..9]",
		"SELECT CAST(status AS varchar(1)) AS s FROM orders": "never",
	} {
		for dialect := range dialectCases {
			result, _ := e.inferIn(dialect, sql)
			if got := summary(result.Output.Columns[0]); got != want {
				t.Errorf("%s: %s gives %s", dialect, sql, got)
			}
		}
	}
}

func TestLineageThroughAGenerator(t *testing.T) {
	result, _ := shop(t).inferIn(syntax.Spark, "SELECT word FROM customers LATERAL VIEW explode(split(name, ' ')) AS word WHERE vip")
	word := result.Output.Columns[0]
	if !word.Traced || fmt.Sprint(word.Sources) != "[{customers name}]" || len(result.Reads) != 2 {
		t.Error(word.Sources, result.Reads)
	}
}

func TestAQueryThatIsNotReadKeepsItsTables(t *testing.T) {
	const sql = `WITH w AS (SELECT v:path, extract(day FROM d) FROM a, ns.b JOIN (c, (SELECT 1 FROM e)) WHERE x IS DISTINCT FROM y)
		FROM w |> JOIN f USING (id) |> SELECT (SELECT max(id) FROM g), z`
	var names []string
	for _, table := range syntax.Parse(sql, syntax.Spark).Outline.Tables {
		names = append(names, table.Name)
	}
	if !slices.Equal(names, strings.Fields("a b c e f g")) {
		t.Error(names)
	}
}

// TestBrokenQueriesInDialects follows half-typed text as an editor does. No place may lie outside the text.
func TestBrokenQueriesInDialects(t *testing.T) {
	e := shop(t)
	cases := slices.Concat(dialectCases[syntax.Spark], dialectCases[syntax.PostgreSQL])
	for seed := range effort(2500) {
		random := rand.New(rand.NewPCG(uint64(seed), 4))
		sql := cases[seed%len(cases)].sql
		for range 1 + random.IntN(3) {
			if len(parse(sql).Tokens) > 0 {
				sql = mutate(random, sql)
			}
		}
		if random.IntN(3) == 0 {
			sql = sql[:random.IntN(len(sql)+1)]
		}
		for dialect := range dialectCases {
			request := e.request(syntax.Parse(sql, dialect), nil)
			request.Typer, request.Detail = nil, true
			for _, use := range sqlflow.Infer(request).Uses {
				if use.At.Start < 0 || use.At.End > len(sql) {
					t.Errorf("%s: %s has a name at %v", dialect, sql, use.At)
				}
			}
		}
	}
}
