package duck

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lakepact/lakepact/contract"
)

func TestMain(m *testing.M) {
	ServeBinder()
	os.Exit(m.Run())
}

var orders = Table{"my shop.orders", `"id" BIGINT,"placed" TIMESTAMP`}

func over(sql string, parameters ...Parameter) Query {
	return Query{SQL: sql, Namespace: "my shop", Tables: []Table{orders}, Parameters: parameters}
}

func summary(b Bound) string {
	switch {
	case b.Error != nil:
		return fmt.Sprint("error ", b.Error.Subtype, b.Error.Span)
	case b.Unchecked != "":
		return "unchecked"
	}
	return contract.StructOf(b.Columns...).String()
}

func expect(t *testing.T, engine Engine, queries []Query, want ...string) {
	t.Helper()
	answers, err := engine.Bind(t.Context(), queries)
	if err != nil {
		t.Fatal(err)
	}
	for i, answer := range answers {
		if got := summary(answer); got != want[i] {
			t.Errorf("%.60s\n got %s (%v %s)\nwant %s", queries[i].SQL, got, answer.Error, answer.Unchecked, want[i])
		}
	}
}

func TestEnginesBind(t *testing.T) {
	since := Parameter{"since", contract.String, "2026-01-01"}
	other := Query{SQL: "FROM orders", Namespace: "my shop", Tables: []Table{{orders.Name, `"id" VARCHAR`}}}
	clash := Query{SQL: "FROM t", Namespace: "x", Tables: []Table{{"x.t", `"a" INT,"A" INT`}}}
	for _, engine := range []Engine{NewBinder(), NewIsolated()} {
		defer engine.Close()
		expect(t, engine, []Query{
			over("SELECT sum(id) s, list_transform([1], x -> x + 1) l, NULL n FROM orders"),
			over("SELECT nope FROM orders"),
			over("SELECT $n + 1 AS a, $d AS d, 1 a FROM orders WHERE placed > $since", since,
				Parameter{"n", contract.Int64, "1"}, Parameter{"d", contract.Date32, "2026-01-31"}),
			over("SELECT nope FROM orders WHERE placed > $since", since),
			over("SELECT row(1, 2) r, '1 day'::INTERVAL i, 'a'::ENUM('a') e, [1]::INT[1] a, '{}'::JSON j"),
			other, clash,
		},
			"Struct(s Decimal(38,0),l List(Int32),n Null)", "error COLUMN_NOT_FOUND{7 11}", "Struct(a Int64,d Date32,a Int32)",
			"error COLUMN_NOT_FOUND{7 11}", "Struct(r TUPLE,i INTERVAL,e String,a List(Int32),j String)", "Struct(id String)", "unchecked")
		trees, err := engine.Parse(t.Context(), []string{"SELECT 1", "SELEC"})
		if err != nil || !strings.Contains(trees[0], "SELECT_NODE") || !strings.Contains(trees[1], `"error":true`) {
			t.Errorf("Parse = %q, %v", trees, err)
		}
	}
}

func TestWholeNumbersAreAsWideAsTheQueryAllows(t *testing.T) {
	engine := NewBinder()
	defer engine.Close()
	days, rows := ParameterOf("days", "int", "7"), ParameterOf("rows", "int", "7")
	expect(t, engine, []Query{
		over("SELECT $days AS n", days),
		over("SELECT placed::DATE - $days AS d, $rows AS n FROM orders", days, rows),
		over("SELECT placed::DATE - $days, nope FROM orders", days),
		over("SELECT placed::DATE - $days FROM orders", ParameterOf("days", "int", "3000000000")),
	}, "Struct(n Int64)", "Struct(d Date32,n Int64)", "error COLUMN_NOT_FOUND{29 33}", "error NO_MATCHING_FUNCTION{20 20}")
}

func TestTypeNamesBindToTheirTypes(t *testing.T) {
	text := contract.Column{Name: `a "b"`, Type: contract.Of(contract.String)}
	types := []contract.Type{contract.DecimalOf(12, 2), contract.ListOf(text), contract.MapOf(text, text), contract.StructOf(text)}
	for kind := contract.Bool; kind <= contract.TimestampNanoUTC; kind++ {
		if kind != contract.Decimal {
			types = append(types, contract.Of(kind))
		}
	}
	binder := NewBinder()
	defer binder.Close()
	for _, want := range types {
		columns := []contract.Column{{Name: "c", Type: want}}
		list, _ := ColumnList(columns)
		expect(t, binder, []Query{{SQL: "FROM t", Namespace: "n", Tables: []Table{{"n.t", list}}}}, contract.StructOf(columns...).String())
	}
}

func TestBinderReadsNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte("a\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	binder := NewBinder()
	defer binder.Close()
	answers, err := binder.Bind(t.Context(), []Query{over("FROM read_csv(" + Literal(path) + ")")})
	if err != nil || answers[0].Error == nil || !strings.Contains(answers[0].Error.Message, "disabled") {
		t.Errorf("Bind = %+v, %v", answers, err)
	}
}

func TestSlowQueryCostsOnlyItself(t *testing.T) {
	binder := NewBinder()
	defer binder.Close()
	slow := over("SELECT 1 LIMIT levenshtein(repeat('a', 30000), repeat('b', 30000))")
	binder.deadline = 400 * time.Millisecond
	expect(t, binder, []Query{slow}, "unchecked")
	binder.deadline = bindDeadline
	expect(t, binder, []Query{over("SELECT id FROM orders")}, "Struct(id Int64)")
}

func TestCrashCostsOnlyItsQuery(t *testing.T) {
	isolated := NewIsolated()
	defer isolated.Close()
	good := over("SELECT id FROM orders")
	expect(t, isolated, []Query{good}, "Struct(id Int64)")
	// Whichever call meets a query with this text finds the child dead.
	answers, err := bisect([]Query{good, over("crash"), good}, Bound{Unchecked: "crashed"}, func(queries []Query) ([]Bound, error) {
		if strings.Contains(fmt.Sprint(queries), "crash") {
			if _, err := isolated.ask(t.Context(), request{}); err != nil {
				t.Fatal(err)
			}
			if err := isolated.child.Process.Kill(); err != nil {
				t.Fatal(err)
			}
		}
		reply, err := isolated.ask(t.Context(), request{Queries: queries})
		return reply.Answers, err
	})
	if err != nil || len(answers) != 3 || answers[1].Unchecked != "crashed" || summary(answers[0]) != "Struct(id Int64)" || summary(answers[2]) != "Struct(id Int64)" {
		t.Errorf("answers = %+v, %v", answers, err)
	}
}
