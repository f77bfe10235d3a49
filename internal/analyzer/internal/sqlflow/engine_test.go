package sqlflow_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	syntax "github.com/lakepact/lakepact/parsers/sql"
)

// engine is a real DuckDB, with the facts that its tables' definitions give.
type engine struct {
	*duck.Conn
	tables map[string]facts.Table
}

func openEngine(t testing.TB, setup string) *engine {
	t.Helper()
	db, err := duck.Open(map[string]string{"threads": "1", "memory_limit": "500MB", "temp_directory": ""})
	must(t, err)
	conn, err := db.Connect()
	must(t, err)
	t.Cleanup(func() { conn.Close(); db.Close() })
	e := &engine{Conn: conn, tables: map[string]facts.Table{}}
	must(t, e.Exec(setup))
	listed, err := e.Strings(`SELECT table_name, column_name, is_nullable::VARCHAR FROM duckdb_columns() WHERE schema_name = 'main' AND NOT internal`)
	must(t, err)
	for _, row := range listed {
		name := row[0]
		if e.tables[name].Columns == nil {
			e.tables[name] = e.describe(t, name)
		}
		if row[2] == "false" {
			c := e.column(name, row[1])
			c.Nulls, c.Cause = facts.NeverNull, facts.Cause{}
		}
	}
	return e
}

func (e *engine) describe(t testing.TB, name string) (table facts.Table) {
	bound, err := e.bind("FROM " + duck.Quote(name))
	must(t, err)
	for _, c := range bound {
		ref := contract.ColumnRef{Table: name, Column: c.Name}
		table.Columns = append(table.Columns, facts.Column{Name: c.Name, Type: c.Type, Nulls: facts.MaybeNull,
			Cause: facts.Cause{Message: "it allows nulls", Input: ref}, Sources: []contract.ColumnRef{ref}, Traced: true, Copy: true})
	}
	return table
}

func (e *engine) column(table, name string) *facts.Column {
	columns := e.tables[table].Columns
	return &columns[slices.IndexFunc(columns, func(c facts.Column) bool { return c.Name == name })]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// effort is how many seeded cases to try. LAKEPACT_TEST_EFFORT multiplies it.
func effort(usual int) int {
	times, _ := strconv.Atoi(os.Getenv("LAKEPACT_TEST_EFFORT"))
	return usual * max(times, 1)
}

func parse(sql string) *syntax.Tree { return syntax.Parse(sql, syntax.DuckDB) }

// answers is shared, so that each signature is asked once in all the tests.
var answers = sqltypes.NewAnswers(duck.NewBinder())

func (e *engine) bind(sql string) ([]contract.Column, error) {
	statement, err := e.Prepare(sql)
	if err != nil {
		return nil, err
	}
	defer mapping.DestroyPrepare(&statement)
	return duck.ResultColumns(statement), nil
}

func (e *engine) request(tree *syntax.Tree, bound []contract.Column) sqlflow.Request {
	return sqlflow.Request{File: "q.sql", Tree: tree, Bound: bound, Grain: true,
		Typer: answers.Typer(context.Background(), tree.Text), ParameterKind: func(name string) contract.Kind { return parameters[name].Kind },
		Table: func(_, name string) (string, facts.Table) {
			if table, ok := e.tables[syntax.Fold(name)]; ok {
				return syntax.Fold(name), table
			}
			return "", facts.Unknown()
		}}
}

// run returns a query's rows as text. A null is "", and a value starts with "=".
func (e *engine) run(tree *syntax.Tree) ([][]string, error) {
	statement := tree.Outline.Statement
	return e.Strings("SELECT '=' || COLUMNS(*)::VARCHAR FROM (" + tree.Text[statement.Start:statement.End] + ") LIMIT 500")
}

// verify infers a query that binds, and fails the test for any claim that DuckDB contradicts.
func (e *engine) verify(t testing.TB, tree *syntax.Tree, bound []contract.Column, rows [][]string) facts.Inference {
	t.Helper()
	request := e.request(tree, bound)
	inferred := sqlflow.Infer(request)
	request.Bound, request.Detail = nil, true
	wrong := append(wrongNames(sqlflow.Infer(request).Output, bound), wrongValues(inferred.Output, rows)...)
	wrong = append(wrong, wrongKeys(inferred.Output, rows)...)
	for _, suspect := range inferred.Suspects {
		if suspect.Rule == diag.UnknownColumn {
			wrong = append(wrong, suspect.Message)
		}
	}
	for _, failure := range tree.Errors {
		wrong = append(wrong, failure.Message)
	}
	for _, fault := range tree.Outline.Faults {
		wrong = append(wrong, fault.Message)
	}
	if len(wrong) > 0 {
		t.Errorf("%s\n%s", tree.Text, strings.Join(wrong, "\n"))
	}
	return inferred.Inference
}

// wrongNames compares what is claimed without the binder with what it says.
func wrongNames(claimed facts.Table, bound []contract.Column) (wrong []string) {
	if !claimed.Open && len(claimed.Columns) != len(bound) {
		return []string{fmt.Sprintf("claimed %v for %d columns", claimed.Names(), len(bound))}
	}
	for i, c := range claimed.Columns {
		fits := func(b contract.Column) bool { return b.Name == c.Name && (!c.Type.Known() || c.Type.Equal(b.Type)) }
		if claimed.Open && !slices.ContainsFunc(bound, fits) || !claimed.Open && !fits(bound[i]) {
			wrong = append(wrong, fmt.Sprintf("claimed column %d is %s %s", i, c.Name, c.Type))
		}
	}
	return wrong
}

func wrongValues(claimed facts.Table, rows [][]string) (wrong []string) {
	for i, c := range claimed.Columns {
		for _, row := range rows {
			text, present := strings.CutPrefix(row[i], "=")
			if !present && c.Nulls == facts.NeverNull || present && !allows(c, text) || !c.Infinite && isInfinite(c, text) || hasNullInside(c, text) {
				wrong = append(wrong, fmt.Sprintf("column %d, %s, holds %q against %s", i, c.Name, row[i], summary(c)))
				break
			}
		}
	}
	return wrong
}

var writtenNull = regexp.MustCompile(`[\[( ]NULL[,)}\]]`)

// hasNullInside reports whether a value that is claimed to hold no null has one.
func hasNullInside(c facts.Column, text string) bool {
	return c.Type.Kind.IsNested() && isFull(c.Type) && writtenNull.MatchString(text)
}

func isFull(t contract.Type) bool {
	return t.Kind != contract.Unsupported && !slices.ContainsFunc(t.Fields, func(part contract.Column) bool { return part.Nullable || !isFull(part.Type) })
}

func isInfinite(c facts.Column, text string) bool {
	return c.Type.Kind.IsTemporal() && strings.HasSuffix(text, "infinity")
}

func allows(c facts.Column, text string) bool {
	if !c.Values.Limited() {
		return true
	}
	value := contract.Text(text)
	if c.Type.Kind.IsNumber() {
		value, _ = contract.Number(text)
	} else if c.Type.Kind == contract.Bool {
		value = contract.Boolean(text == "true")
	}
	is := func(other *contract.Value, orders ...int) bool {
		if other == nil {
			return true
		}
		order, ok := contract.Compare(c.Type, value, *other)
		return ok && slices.Contains(orders, order) || !ok && strings.HasSuffix(text, "inf") && slices.Contains(orders, strings.Compare(text, "0"))
	}
	listed := slices.ContainsFunc(c.Values.Known, func(known facts.Literal) bool { return is(&known.Value, 0) })
	return (listed || !c.Values.Closed) && is(c.Values.Min, 0, 1) && is(c.Values.Max, -1, 0)
}

// summary writes a column's nulls and values, as in `never {"a","b"}` or `maybe [0..5]~`. A ~ is loose.
func summary(c facts.Column) string { return strings.TrimSpace(nullsOf(c) + " " + valuesOf(c)) }

func nullsOf(c facts.Column) string { return [...]string{"unknown", "never", "maybe"}[c.Nulls] }

func valuesOf(c facts.Column) (out string) {
	v := c.Values
	var known []string
	for _, literal := range v.Known {
		known = append(known, literal.Value.Text)
	}
	if !v.Closed && len(known) > 0 {
		known = append(known, "…")
	}
	if v.Closed || len(known) > 0 {
		out = "{" + strings.Join(known, ",") + "}"
	}
	if v.Min != nil || v.Max != nil {
		bound := func(value *contract.Value) string {
			if value == nil {
				return ""
			}
			return value.Text
		}
		out += "[" + bound(v.Min) + ".." + bound(v.Max) + "]"
	}
	if v.Loose {
		out += "~"
	}
	return out
}

// shop has a null wherever one is allowed, rows that find no partner, and an empty table.
func shop(t testing.TB) *engine {
	e := openEngine(t, `
		CREATE TABLE orders (id BIGINT NOT NULL, customer BIGINT NOT NULL, status VARCHAR NOT NULL, total DOUBLE NOT NULL,
			placed DATE NOT NULL, coupon VARCHAR, qty INTEGER);
		INSERT INTO orders VALUES (1, 10, 'paid', 12.5, '2026-01-01', NULL, 1), (2, 11, 'open', 40, '2026-01-01', 'SPRING', NULL),
			(3, 10, 'paid', 'nan', '2026-01-02', NULL, 9), (4, 99, 'void', 0, '2026-02-03', '3', 0), (5, 12, 'paid', -1, '2026-01-03', 'paid', 3);
		CREATE TABLE customers (id BIGINT NOT NULL, name VARCHAR NOT NULL, age BIGINT, vip BOOLEAN,
			home STRUCT(city VARCHAR, zip INTEGER), tags VARCHAR[]);
		INSERT INTO customers VALUES (10, 'Ana', 34, true, {city: 'Oslo', zip: NULL}, ['a', NULL]), (11, 'Bo', NULL, NULL, NULL, NULL),
			(2, 'Cy', 3, false, {city: 'Rome', zip: 1}, []), (13, 'open', 1, NULL, NULL, ['b']);
		CREATE TABLE refunds (id BIGINT NOT NULL, amount DECIMAL(9, 2) NOT NULL, reason VARCHAR)`)
	e.column("orders", "status").Values = facts.Only(
		facts.Literal{Value: contract.Text("paid")}, facts.Literal{Value: contract.Text("open")}, facts.Literal{Value: contract.Text("void")})
	e.column("orders", "qty").Values = facts.Values{Min: new(contract.Int(0)), Max: new(contract.Int(9))}
	e.column("customers", "home").Type.Fields[0].Nullable = false
	return e
}
