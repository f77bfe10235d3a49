package sqlflow_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	syntax "github.com/lakepact/lakepact/parsers/sql"
)

// declaredShop is the shop, with a contract behind the values of status and qty.
func declaredShop(t testing.TB) *engine {
	e := shop(t)
	for _, name := range []string{"status", "qty"} {
		values := &e.column("orders", name).Values
		values.Declared = &facts.Declared{Column: contract.ColumnRef{Table: "orders", Column: name}, Values: *values}
	}
	return e
}

func (e *engine) hazards(query string, dialect syntax.Dialect) []facts.Hazard {
	request := e.request(syntax.Parse(query, dialect), nil)
	request.FindHazards = true
	if dialect != syntax.DuckDB {
		request.Typer = nil
	}
	return sqlflow.Infer(request).Hazards
}

var hazardNames = map[facts.HazardKind]string{
	facts.DoubleCount: "double", facts.OutsideEnum: "enum", facts.OutsideRange: "range", facts.NullComparison: "null",
	facts.InvalidConstant: "invalid", facts.NullableNotIn: "not-in", facts.ImplicitCast: "cast", facts.UndoneJoin: "undone",
}

// describeHazards gives each one's kind and text, and what its fix writes.
func describeHazards(query string, hazards []facts.Hazard) (described []string) {
	for _, h := range hazards {
		words := hazardNames[h.Kind] + " " + query[h.At.Start:h.At.End]
		if h.Fix.File != "" {
			words += " -> " + strings.TrimSpace(h.Fix.Text)
		}
		described = append(described, words)
	}
	return described
}

func hasKind(hazards []facts.Hazard, kinds ...facts.HazardKind) bool {
	return slices.ContainsFunc(hazards, func(h facts.Hazard) bool { return slices.Contains(kinds, h.Kind) })
}

// TestHazards also runs each query. One fails exactly if it has an invalid constant or an implicit cast, and its fixes leave no hazard.
func TestHazards(t *testing.T) {
	e := declaredShop(t)
	eachCase(t, "hazards.txt", func(query string) []string {
		hazards := e.hazards(query, syntax.DuckDB)
		if _, err := e.bind(query); err != nil {
			t.Errorf("%s\ndoes not bind: %v", query, err)
		}
		if _, err := e.run(parse(query)); (err != nil) != hasKind(hazards, facts.InvalidConstant, facts.ImplicitCast) {
			t.Errorf("%s\nthe engine says: %v", query, err)
		}
		if len(hazards) == 1 && hazards[0].Fix.File != "" {
			fixed := diag.Apply(query, []diag.Edit{hazards[0].Fix})
			if _, err := e.run(parse(fixed)); err != nil || e.hazards(fixed, syntax.DuckDB) != nil {
				t.Errorf("the fix gives %s: %v", fixed, err)
			}
		}
		return describeHazards(query, hazards)
	})
}

func TestHazardsInDialects(t *testing.T) {
	e := declaredShop(t)
	eachCase(t, "hazards_dialects.txt", func(query string) (described []string) {
		for _, dialect := range []syntax.Dialect{syntax.Spark, syntax.PostgreSQL} {
			described = append(described, cmp.Or(strings.Join(describeHazards(query, e.hazards(query, dialect)), ", "), "none"))
		}
		return slices.Compact(described)
	})
}

func oneOf(random *rand.Rand, list string) string {
	all := strings.Split(list, ";")
	return strings.TrimSpace(all[random.IntN(len(all))])
}

func TestConstantConditionsAreConstant(t *testing.T) {
	e := declaredShop(t)
	must(t, e.Exec(`DELETE FROM orders;
		INSERT INTO orders SELECT 1, 1, s, 1, '2026-01-01', NULL, q FROM unnest(['paid', 'open', 'void']) a(s), unnest([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, NULL]) b(q)`))
	found := 0
	for seed := range effort(600) {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		subject := oneOf(random, "qty; qty::BIGINT; coalesce(qty, 12); qty + 5; -qty; nullif(qty, 3); CASE WHEN qty > 2 THEN qty ELSE -1 END")
		value := oneOf(random, "-1; 0; 3; 9; 10; 12; 9.5; 8.5; -0.5; NULL")
		if seed%2 == 0 {
			subject = oneOf(random, "status; upper(status); status COLLATE nocase; coalesce(nullif(status, 'open'), 'none'); status || ''")
			value = oneOf(random, "'paid'; 'PAID'; 'none'; 'a'; 'z'; ''; NULL")
		}
		condition := oneOf(random, "; NOT") + " " + fmt.Sprintf(oneOf(random,
			"%s = %s; %s <> %s; %s < %s; %s <= %s; %s > %s; %s >= %s; %[2]s < %[1]s; %[2]s = %[1]s; %s IN (%s); %s NOT IN (%s); %s BETWEEN %s AND %[2]s"), "x", value)
		from := " FROM (SELECT " + subject + " AS x FROM orders)"
		if !hasKind(e.hazards("SELECT 1"+from+" WHERE "+condition, syntax.DuckDB), facts.OutsideEnum, facts.OutsideRange, facts.NullComparison) {
			continue
		}
		found++
		rows, err := e.Strings("SELECT count(DISTINCT " + condition + ")::VARCHAR" + from)
		if err != nil || rows[0][0] > "1" {
			t.Errorf("%s%s has %v results: %v", condition, from, rows, err)
		}
	}
	if found < 100 {
		t.Errorf("only %d conditions were called constant", found)
	}
}

var literalTexts = []string{
	"1", "-1", "007", "1.5", " 2 ", "1e3", "0x1F", "1_000", "99", "300", "99999999999", "nan", "inf", "", "abc", "true", "yes", "t",
	"2026-01-31", "2026-02-30", "2026-1-5", "2026/01/05", "01/05/2026", "2026-01-31 10:00", "2026-01-31T10:00:00.5", "2026-01-31 10:00:00+02",
	"2026-01-31 25:00:00", "epoch", "today", "10:00", "10:00:00", "1 day", "2 DAYS", "1 fortnight", "[1]", "{}", "123e4567-e89b-12d3-a456-426614174000",
}

// TestInvalidConstantsAreThoseThatFail tries texts against each type, in each place that converts them.
func TestInvalidConstantsAreThoseThatFail(t *testing.T) {
	samples := map[string]string{
		"TINYINT": "1", "BIGINT": "1", "UINTEGER": "1", "DOUBLE": "1", "DECIMAL(4,2)": "1", "BOOLEAN": "true", "DATE": "2020-01-01", "TIME": "01:00:00",
		"TIMESTAMP": "2020-01-01", "TIMESTAMPTZ": "2020-01-01", "UUID": literalTexts[len(literalTexts)-1], "INT[]": "[2]",
	}
	forms := []string{
		"CAST(%s AS #)", "x = %s", "%s < x", "x IN (%s, x)", "x BETWEEN x AND %s",
		"coalesce(x, %s)", "CASE WHEN x IS NULL THEN %s ELSE x END", "nullif(x, %s)", "greatest(x, %s)", "[x, %s]", "MAP {'k': x, 'l': %s}",
	}
	e, random := openEngine(t, "SELECT 1"), rand.New(rand.NewPCG(1, 7))
	failed := map[bool]int{}
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		must(t, e.Exec(fmt.Sprintf("CREATE OR REPLACE TABLE t AS SELECT unnest([%s::%s, NULL]) AS x", duck.Literal(samples[name]), name)))
		e.tables["t"] = e.describe(t, "t")
		for i := range effort(len(literalTexts)) {
			form := strings.ReplaceAll(forms[random.IntN(len(forms))], "#", name)
			query := "SELECT " + fmt.Sprintf(form, duck.Literal(literalTexts[i%len(literalTexts)])) + " FROM t"
			if _, err := e.bind(query); err != nil {
				continue
			}
			_, err := e.run(parse(query))
			failed[err != nil]++
			if (err != nil) != hasKind(e.hazards(query, syntax.DuckDB), facts.InvalidConstant) {
				t.Errorf("%s, for %s: the engine says %v", query, name, err)
			}
		}
	}
	if failed[true] < 50 || failed[false] < 50 {
		t.Errorf("only %d queries failed and %d ran", failed[true], failed[false])
	}
}

// runCounter counts the queries that an engine is asked to evaluate.
type runCounter struct {
	duck.Engine
	runs int
}

func (r *runCounter) Bind(ctx context.Context, queries []duck.Query) ([]duck.Bound, error) {
	if queries[0].Run {
		r.runs++
	}
	return r.Engine.Bind(ctx, queries)
}

func TestOnlyUnusualLiteralsAreRun(t *testing.T) {
	const query = `SELECT coalesce(total, '0') AS a, date_trunc('month', placed) AS b, placed + INTERVAL '3 days' AS c, regexp_matches(status, '^p') AS d
		FROM orders WHERE placed >= '2026-01-01' AND placed < DATE '2027-01-01' AND id IN ('1', '2') AND status <> 'void' AND total > 0::DOUBLE AND placed > '2026/1/5'`
	counter := &runCounter{Engine: duck.NewBinder()}
	defer counter.Close()
	request := declaredShop(t).request(parse(query), nil)
	request.FindHazards, request.Typer = true, sqltypes.NewAnswers(counter).Typer(t.Context(), query)
	if result := sqlflow.Infer(request); !result.Valid || counter.runs != 1 {
		t.Errorf("valid: %v, after %d runs", result.Valid, counter.runs)
	}
}

// TestUndoneJoinsAreInner checks that a join that is called undone gives the rows that an inner one would.
func TestUndoneJoinsAreInner(t *testing.T) {
	e, found := declaredShop(t), 0
	const tests = "age > 3; name <> 'Bo'; age IS NULL; coalesce(age, 0) < 9; coalesce(age, 0) > 9; qty > 0; vip; age + qty > 0; vip IS NOT TRUE; " +
		"name IS DISTINCT FROM 'Bo'; name IN ('Ana'); name LIKE 'A%'; concat(name, 'x') = 'x'; age NOT IN (SELECT id FROM refunds)"
	for seed := range effort(300) {
		random := rand.New(rand.NewPCG(uint64(seed), 6))
		condition := oneOf(random, "; NOT") + " (" + oneOf(random, tests) + " " + oneOf(random, "AND; OR") + " " + oneOf(random, tests) + ")"
		query := oneOf(random, `SELECT o.id FROM # WHERE ?; SELECT id FROM (SELECT o.id, qty, age, upper(name) AS name, vip FROM #) WHERE ?;
			SELECT id FROM (SELECT o.id, qty, coalesce(qty, age) AS age, name, vip FROM #) WHERE ?; SELECT o.id FROM # JOIN (SELECT 1) ON ?;
			SELECT o.id FROM # LEFT JOIN (SELECT 1) ON ?; SELECT o.id FROM # WHERE NOT EXISTS (SELECT 1 WHERE ?)`)
		query = strings.NewReplacer("#", "orders o LEFT JOIN customers c ON c.id = o.customer", "?", condition).Replace(query) + " ORDER BY 1"
		if !hasKind(e.hazards(query, syntax.DuckDB), facts.UndoneJoin) {
			continue
		}
		found++
		outer, err := e.run(parse(query))
		must(t, err)
		inner, err := e.run(parse(strings.Replace(query, "LEFT JOIN customers", "JOIN customers", 1)))
		must(t, err)
		if !slices.EqualFunc(outer, inner, slices.Equal) {
			t.Errorf("%s gives %v, and with an inner join %v", query, outer, inner)
		}
	}
	if found < 40 {
		t.Errorf("only %d joins were called undone", found)
	}
}
