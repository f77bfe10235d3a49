package ingest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/writemode"
)

func (l *lake) tryApart(sql string, base *icetable.Table, options ...option) (ingest.Result, error) {
	request := ingest.Request{
		Change:     icetable.Change{Name: "public.t", Contract: contract.Contract{AllowExtra: true}},
		Quarantine: &ingest.Quarantine{Limit: "100%", Base: base},
	}
	for _, set := range options {
		set(&request)
	}
	rows := must(stream.Run(l.ctx, stream.Query{SQL: sql}))
	defer rows.Release()
	request.Check.Produced = rows.Columns()
	return ingest.Write(l.ctx, l.Warehouse, request, rows)
}

func checking(name, condition string) option {
	return func(r *ingest.Request) {
		r.Contract.Checks = append(r.Contract.Checks, contract.Check{Name: name, Condition: condition})
	}
}

func TestAValueThatItsTypeCannotHoldIsKeptAsText(t *testing.T) {
	l := newLake(t)
	small := column("", contract.Int32)
	for _, c := range []struct {
		value    string
		declared contract.Type
		want     string
	}{
		{"3000000000", small.Type, "x,type,3000000000"},
		{"170141183460469231731687303715884105727::HUGEINT", contract.Of(contract.Int64), "x,type,170141183460469231731687303715884105727"},
		{"340282366920938463463374607431768211455::UHUGEINT", contract.Of(contract.Int64), "x,type,340282366920938463463374607431768211455"},
		{"12345678901234567890.12", contract.DecimalOf(4, 2), "x,type,12345678901234567890.12"},
		{"'infinity'::DATE", contract.Of(contract.Date32), "x,type,infinity"},
		{"'2026-01-31 10:00:00.000000001'::TIMESTAMP_NS", contract.Of(contract.TimestampMicro), "x,type,2026-01-31 10:00:00.000000001"},
		{"repeat('a', 300)::BLOB", contract.Of(contract.UUID), "x,type,0x" + strings.Repeat("61", 300)},
		{"[1, 3000000000, 4000000000]", contract.ListOf(small), "x[],type,[1,3000000000,4000000000]"},
		{"{'a': 3000000000, 'b': '<\"'}", contract.StructOf(column("a", contract.Int32), column("b", contract.String)), `x.a,type,{"a":3000000000,"b":"<\""}`},
		{"[{'key': 1, 'value': 2}, {'key': 1, 'value': 3}]", contract.MapOf(small, small), `x,type,[{"key":1,"value":2},{"key":1,"value":3}]`},
		{"[{'key': NULL::INT, 'value': 2}]", contract.MapOf(small, small), `x{key},required,[{"key":null,"value":2}]`},
	} {
		written, err := l.tryApart("SELECT "+c.value+" AS x", nil, declaring(contract.Column{Name: "x", Type: c.declared}))
		if err != nil {
			t.Fatalf("%s: %v", c.value, err)
		}
		l.expect(written.Table, "SELECT count(*) FROM t", "0")
		l.expect(written.Quarantine.Table, "SELECT x, v.column, v.constraint, v.value FROM (SELECT x, unnest(_violations) AS v FROM t)", "NULL,"+c.want)
	}
}

func TestRowsSetAsideKeepTheirOtherValues(t *testing.T) {
	l := newLake(t)
	place := contract.Column{Name: "place", Type: contract.StructOf(column("city", contract.String))}
	prices := contract.Column{Name: "prices", Type: contract.MapOf(column("", contract.String), column("", contract.Float64))}
	unique := contract.Constraint{Kind: contract.Unique}
	const a, b = "00000000-0000-0000-0000-00000000000a", "00000000-0000-0000-0000-00000000000b"
	written := must(l.tryApart(`SELECT id::UUID AS id, {'city': city} AS place, MAP {'k': price::DOUBLE} AS prices
		FROM (VALUES ('`+a+`', NULL, 'NaN'), ('`+a+`', 'Oslo', '1.5'), ('`+b+`', 'Rome', '2')) v(id, city, price)`,
		nil, declaring(column("id", contract.UUID, unique), place, prices)))
	l.expect(written.Table, "FROM t", b+",{'city': Rome},{k=2.0}")
	l.expect(written.Quarantine.Table, "SELECT id, place, prices, [v.column || '=' || v.value FOR v IN _violations][-1], len(_violations) FROM t",
		a+",{'city': NULL},{k=nan},id="+a+",2 "+a+",{'city': Oslo},{k=1.5},id="+a+",1")
}

func TestAWarningSetsNoRowAside(t *testing.T) {
	l := newLake(t)
	warn := notNegative
	warn.Warn = true
	written := must(l.tryApart("SELECT unnest([-1, -1, NULL]) AS x", nil, declaring(column("x", contract.Int32, warn, contract.Constraint{Kind: contract.Unique, Warn: true}))))
	l.expect(written.Table, "FROM t", "-1 -1")
	l.expect(written.Quarantine.Table, "SELECT x, [v.constraint FOR v IN _violations] FROM t", "NULL,[required]")
}

func TestACheckMayFailOverARowThatIsSetAsideAnyway(t *testing.T) {
	l := newLake(t)
	const sql = "SELECT unnest(['7', 'x', '0', '-1']) AS x"
	digits := contract.Constraint{Kind: contract.Pattern, Pattern: `\d+`}
	written := must(l.tryApart(sql, nil, declaring(column("x", contract.String, digits)), checking("positive", "x::INTEGER > 0")))
	l.expect(written.Table, "FROM t", "7")
	l.expect(written.Quarantine.Table, "SELECT x, [coalesce(v.check, v.constraint) FOR v IN _violations] FROM t", "x,[pattern] 0,[positive] -1,[pattern, positive]")
	if _, err := l.tryApart(sql, nil, declaring(column("x", contract.String)), checking("positive", "x::INTEGER > 0")); err == nil || !strings.Contains(err.Error(), "cannot judge") {
		t.Errorf("got %v for a check that fails over a row which breaks nothing else", err)
	}
}

func TestALongChainOfReferencesIsSetAsideAtOnce(t *testing.T) {
	l := newLake(t)
	parent := optional(column("parent", contract.Int64, contract.Constraint{Kind: contract.References, Table: "public.t", Column: "id"}))
	written := must(l.tryApart("SELECT i AS id, nullif(i - 1, -1) AS parent, if(i = 100, -1, 1) AS x FROM range(20000) r(i)",
		nil, declaring(column("id", contract.Int64), parent, column("x", contract.Int32, notNegative))))
	l.expect(written.Table, "SELECT count(*), max(id) FROM t", "100,99")
	l.expect(written.Quarantine.Table, "SELECT count(*), min(id) FROM t", "19900,100")
}

func TestWhatIsNoRowsFaultStillFails(t *testing.T) {
	l := newLake(t)
	x, unrelated := declaring(column("x", contract.Int32)), l.write("SELECT 1 AS x, 'a' AS _violations")
	earlier := must(l.tryApart("SELECT NULL::VARCHAR AS x", nil, declaring(column("x", contract.String)))).Quarantine.Table
	files := l.files()
	for _, c := range []struct {
		sql     string
		base    *icetable.Table
		options []option
		want    string
	}{
		{"SELECT 1 AS y", nil, []option{x}, "error[missing]"},
		{"SELECT '1' AS x", nil, []option{x}, "error[type]"},
		{"SELECT 1 AS _Violations", nil, nil, `a column "_Violations"`},
		{"SELECT 1 AS x", unrelated, []option{x}, "the name of an unrelated table"},
		{"SELECT 1 AS x", earlier, []option{x, appending(nil)}, `rows of an earlier contract, and column "x" is String there`},
		{"SELECT 1 AS x", nil, []option{x, overwriting(nil, "x = 2")}, "error[overwrite_filter]"},
	} {
		if _, err := l.tryApart(c.sql, c.base, c.options...); err == nil || !strings.Contains(err.Error(), c.want) || !slices.Equal(files, l.files()) {
			t.Errorf("%s: got %v, want %q and no new file", c.sql, err, c.want)
		}
	}
}

func TestAnUpsertSetsAsideWhatTheRowsThatStayForbid(t *testing.T) {
	l := newLake(t)
	people := declaring(
		column("id", contract.Int32, contract.Constraint{Kind: contract.PrimaryKey}), column("mail", contract.String, contract.Constraint{Kind: contract.Unique}),
		optional(column("boss", contract.Int32, contract.Constraint{Kind: contract.References, Table: "public.t", Column: "id"})), column("op", contract.String),
	)
	rows := func(values string) string {
		return "SELECT id, mail, boss::INT AS boss, op FROM (VALUES " + values + ") v(id, mail, boss, op)"
	}
	base := l.write(rows("(1, 'a', NULL, ''), (2, 'b', 1, ''), (3, 'c', 1, '')"), people)
	merging := func(r *ingest.Request) { r.Base, r.Mode, r.DeleteWhen.SQL = base, writemode.Upsert, "op = 'D'" }
	for _, c := range []struct{ values, kept, aside string }{
		{"(1, 'b', NULL, ''), (2, 'a', 3, '')", "1b 2a 3c", ""},
		{"(4, 'a', 1, ''), (5, 'e', 4, ''), (6, 'f', 2, '')", "1a 2b 3c 6f", "4,[unique] 5,[references]"},
		{"(2, 'c', 1, ''), (4, 'b', 1, ''), (5, 'e', 2, '')", "1a 2b 3c 5e", "2,[unique] 4,[unique]"},
		{"(2, 'b', 9, '')", "1a 2b 3c", "2,[references]"},
		{"(3, NULL, NULL, 'D'), (4, 'c', 1, ''), (5, 'e', 3, '')", "1a 2b 4c", "5,[references]"},
	} {
		written, err := l.tryApart(rows(c.values), nil, people, merging)
		if err != nil {
			t.Fatalf("%s: %v", c.values, err)
		}
		l.expect(written.Table, "SELECT id || mail FROM t ORDER BY id", c.kept)
		l.expect(written.Quarantine.Table, "SELECT id, [v.constraint FOR v IN _violations] FROM t ORDER BY id", c.aside)
	}
	files := l.files()
	if _, err := l.tryApart(rows("(1, NULL::VARCHAR, NULL, 'D')"), nil, people, merging); err == nil || !slices.Equal(files, l.files()) {
		t.Errorf("got %v for deleting a row that stored ones refer to", err)
	}
}
