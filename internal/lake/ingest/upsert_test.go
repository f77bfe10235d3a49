package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/writemode"
)

var (
	primary = contract.Constraint{Kind: contract.PrimaryKey}
	unique  = contract.Constraint{Kind: contract.Unique}
	idKey   = column("id", contract.Int64, primary)
	keyed   = declaring(idKey, column("day", contract.Int32), optional(column("n", contract.Int32)))
)

func upserting(base *icetable.Table) option {
	return func(r *ingest.Request) { r.Base, r.Mode = base, writemode.Upsert }
}

func deletingWhen(condition string, params ...duck.Parameter) option {
	return func(r *ingest.Request) { r.DeleteWhen = scan.Filter{SQL: condition, Params: params} }
}

func values(rows string) string { return "FROM (VALUES " + rows + ") v(id, day, n)" }

const allRows = "FROM t ORDER BY ALL"

func (l *lake) deleteWhere(base *icetable.Table, condition string) *icetable.Table {
	return must(ingest.Delete(l.ctx, "public.t", base, scan.Filter{SQL: condition})).Table
}

func (l *lake) compact(base *icetable.Table) *icetable.Table {
	return must(ingest.Compact(l.ctx, "public.t", base, must(scan.State(l.ctx, base)).Rows)).Table
}

// expectFiles counts the data files, those of them that base has too, and the delete files.
func (l *lake) expectFiles(table, base *icetable.Table, want string) {
	l.t.Helper()
	now, before := must(table.List(l.ctx)), must(base.List(l.ctx))
	shared := slices.DeleteFunc(icetable.DataFiles(now.Data), func(file iceberg.DataFile) bool { return !before.Has(file) })
	if got := fmt.Sprintf("%d data, %d old, %d deletes", len(now.Data), len(shared), len(now.Deletes)); got != want {
		l.t.Errorf("the files are %s, not %s", got, want)
	}
}

func TestUpsertTouchesOnlyTheFilesWithItsKeys(t *testing.T) {
	l := newLake(t)
	base := l.write("SELECT range AS id, (range // 10)::INT AS day, 0 AS n FROM range(30)", keyed, by("day"))
	moved := l.write(values("(3, 7, 1), (99, 7, 1)"), keyed, upserting(base))
	l.expect(moved, "SELECT count(*), list(id ORDER BY id) FILTER (day = 7) FROM t", "31,[3, 99]")
	l.expectFiles(moved, base, "4 data, 3 old, 1 deletes")
	// A data file has one delete file, until half of its rows are gone.
	again := l.write(values("(4, 7, 2)"), keyed, upserting(moved))
	l.expectFiles(again, base, "5 data, 3 old, 1 deletes")
	halved := l.write(values("(5, 7, 3), (6, 7, 3), (7, 7, 3)"), keyed, upserting(again))
	l.expectFiles(halved, base, "6 data, 2 old, 0 deletes")
	l.expect(halved, "SELECT list(id ORDER BY id) FROM t WHERE day = 0", "[0, 1, 2, 8, 9]")
	if state := must(scan.State(l.ctx, again)); state.Rows != 31 || state.Nulls["n"] != 0 || len(state.Nulls) != 3 {
		t.Errorf("the state is %+v", state)
	}
}

func TestUpsertInAFileOfManyRowGroups(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT range AS id, 0 AS day, 0 AS n FROM range(400000)", keyed)
	const wrong = "SELECT count(*), count(DISTINCT id), count(*) FILTER (n <> (id %% 3 = 0)::INT + 2 * (id %% 3 = 1 AND %v)::INT) FROM t"
	table = l.write("SELECT range AS id, 0 AS day, 1 AS n FROM range(0, 400000, 3)", keyed, upserting(table))
	l.expect(table, fmt.Sprintf(wrong, false), "400000,400000,0")
	table = l.write("SELECT range AS id, 0 AS day, 2 AS n FROM range(1, 400000, 3)", keyed, upserting(table))
	l.expect(table, fmt.Sprintf(wrong, true), "400000,400000,0")
}

func TestUpsertComparesKeysAsTheValidatorDoes(t *testing.T) {
	l := newLake(t)
	for kind, c := range map[contract.Kind]struct{ old, given, want string }{
		contract.Float64:       {"['NaN', '0', '1', '2', '3', 'inf']::DOUBLE[]", "['-NaN', '-0.0']::DOUBLE[]", "6,2"},
		contract.Float32:       {"['NaN', '1', '2']::FLOAT[]", "['NaN']::FLOAT[]", "3,1"},
		contract.String:        {"['', 'a', 'A', 'a ', 'é', repeat('z', 99)]", "['', 'a', 'e', repeat('z', 99), repeat('z', 98)]", "8,5"},
		contract.Binary:        {"['', 'a', '\\xFF']::BLOB[]", "['\\xFF']::BLOB[]", "3,1"},
		contract.Bool:          {"[true, false]", "[true]", "2,1"},
		contract.Date32:        {"['1969-12-31', '2026-01-01']::DATE[]", "['1969-12-31']::DATE[]", "2,1"},
		contract.UUID:          {"['ffffffff-0000-0000-0000-000000000000', '00000000-0000-0000-0000-000000000001']::UUID[]", "['ffffffff-0000-0000-0000-000000000000']::UUID[]", "2,1"},
		contract.TimestampNano: {"[make_timestamp_ns(1), make_timestamp_ns(2), make_timestamp_ns(3)]", "[make_timestamp_ns(2)]", "3,1"},
	} {
		declared := declaring(column("k", kind, primary), column("n", contract.Int32))
		base := l.write("SELECT unnest("+c.old+") AS k, 0 AS n", declared)
		table := l.write("SELECT unnest("+c.given+") AS k, 1 AS n", declared, upserting(base))
		l.expect(table, "SELECT count(*), sum(n) FROM t", c.want)
		if kind == contract.TimestampNano {
			l.expectFiles(table, base, "2 data, 0 old, 0 deletes") // Format version 3 takes no position delete file.
		}
	}
	composite := declaring(column("n", contract.Int32), column("day", contract.Int32, primary), idKey)
	base := l.write(values("(1, 1, 0), (1, 2, 0), (2, 1, 0)"), composite)
	l.expect(l.write(values("(1, 2, 5), (2, 2, 6)"), composite, upserting(base)), allRows, "0,1,1 0,1,2 5,2,1 6,2,2")
}

func TestDeleteWhenNeedsOnlyTheKey(t *testing.T) {
	l := newLake(t)
	strict := func(r *ingest.Request) {
		declaring(idKey, column("day", contract.Int32, unique), column("n", contract.Int32))(r)
		r.Contract.Checks, r.Contract.MinRows = []contract.Check{{Name: "small", Condition: "(day * 2)::TINYINT < 100"}}, 2
	}
	gone := deletingWhen("n < $least", duck.Parameter{Name: "least", Kind: contract.Int64, Text: "0"})
	base := l.write(values("(1, 1, 0), (2, 2, 0), (3, 3, 0), (8, NULL, -1)"), strict, gone)
	l.expect(base, allRows, "1,1,0 2,2,0 3,3,0")
	l.expect(l.write(values("(1, NULL, -1), (2, 3, -1), (7, 9999, -1), (3, 3, 5), (4, 1, 6)"), strict, gone, upserting(base)), allRows, "3,3,5 4,1,6")
	l.refuses("repeated", values("(1, 1, -1), (1, 1, 5)"), strict, gone, upserting(base))
	l.refuses("is the PrimaryKey", values("(NULL, 1, -1)"), strict, gone, upserting(base))
	l.refuses("row 3: null", values("(1, 1, -1), (5, 5, 5), (6, 6, NULL)"), strict, gone, upserting(base))
	l.refuses("min_rows=2, but the table has 1", values("(1, 1, -1), (2, 2, -1)"), strict, gone, upserting(base))
	l.refuses("min_rows=2, but the table has 1", values("(1, 1, 1), (2, 2, -1)"), strict, gone)
	l.refuses("cannot judge delete_when", values("(1, 1, 1)"), strict, deletingWhen("absent"), upserting(base))
}

func TestUpsertHoldsTheResultingTableToItsContract(t *testing.T) {
	l := newLake(t)
	parent := contract.Constraint{Kind: contract.References, Table: "public.t", Column: "id"}
	tree := declaring(idKey, column("day", contract.Int32, unique), optional(column("n", contract.Int64, parent)))
	base := l.write(values("(1, 1, NULL), (2, 2, 1), (3, 3, 1)"), tree)
	swapped := l.write(values("(2, 3, 3), (3, 2, 1)"), tree, upserting(base))
	l.expect(swapped, allRows, "1,1,NULL 2,3,3 3,2,1")
	if len(swapped.Contract().Columns[2].Constraints) != 1 {
		t.Errorf("the stored contract is %+v", swapped.Contract())
	}
	l.refuses("is Unique", values("(2, 3, 1)"), tree, upserting(base))
	l.refuses("not found in column", values("(2, 2, 9)"), tree, upserting(base))
	l.refuses("not found in column", values("(1, 0, NULL)"), tree, upserting(base), deletingWhen("day = 0"))
	if _, err := ingest.Delete(l.ctx, "public.t", base, scan.Filter{SQL: "id = 1"}); err == nil || !strings.Contains(err.Error(), "not found in column") {
		t.Errorf("deleting a row that others refer to: %v", err)
	}

	inner := contract.Column{Name: "about", Type: contract.Type{Kind: contract.Struct, Fields: []contract.Column{column("code", contract.Int32, primary)}}}
	nested := l.write("SELECT range AS id, {code: range::INT} AS about FROM range(3)", declaring(idKey, inner))
	l.expect(l.write("SELECT 1 AS id, {code: 1} AS about", declaring(idKey, inner), upserting(nested)), "SELECT count(*) FROM t", "3")
	l.refuses("about.code", "SELECT 1 AS id, {code: 2} AS about", declaring(idKey, inner), upserting(nested))
	l.refuses("has no PrimaryKey", "SELECT 1 AS id, {code: 1} AS about", declaring(column("id", contract.Int64), inner), upserting(nested))
}

func TestUpsertUnderAnotherContract(t *testing.T) {
	l := newLake(t)
	base := l.write(values("(1, 1, 5), (2, 1, NULL), (2, 2, 6), (3, 1, 7)"))
	required := declaring(idKey, column("day", contract.Int32), column("n", contract.Int32), optional(column("note", contract.String)))
	noted := func(rows string) string { return "SELECT *, 'new' AS note " + values(rows) }
	// The rows that go need not keep the new contract, and those that stay must.
	l.expect(l.write(noted("(2, 3, 8)"), required, upserting(base)), allRows, "1,1,5,NULL 2,3,8,new 3,1,7,NULL")
	l.refuses("break its new contract", noted("(1, 3, 8)"), required, upserting(base))
	l.refuses("is the PrimaryKey", values("(1, 3, 8)"), keyed, upserting(base))
}

func TestUpsertChecksTheKeysOfUnvalidatedRows(t *testing.T) {
	l := newLake(t)
	base := l.write(values("(1, 1, 0), (2, 2, 0)"), keyed)
	writer := must(l.NewWriter(l.ctx, icetable.Change{Name: "public.t", Base: base, Mode: writemode.Append, Contract: base.Contract(), Declared: true}))
	defer writer.Abort()
	rows := must(scan.Read(l.ctx, base, nil, scan.Filter{SQL: "id = 1"}))
	defer rows.Release()
	for rows.Next() {
		if err := writer.Write(rows.RecordBatch()); err != nil {
			t.Fatal(err)
		}
	}
	repeating := must(writer.Commit())
	unvalidated := func(r *ingest.Request) { r.Unvalidated = true }
	l.refuses("is the PrimaryKey", values("(9, 9, 9)"), keyed, upserting(repeating), unvalidated)
	l.expect(l.write(values("(1, 5, 5)"), keyed, upserting(repeating), unvalidated), allRows, "1,5,5 2,2,0")
}

func TestUpsertBesideAnotherEnginesDeletes(t *testing.T) {
	l := newLake(t)
	base := l.write("SELECT range AS id, 0 AS day, 0 AS n FROM range(12)", keyed)
	file := must(base.List(l.ctx)).Data[0].DataFile()
	table := l.delete(l.delete(base, positions(file, "0")), deleteFile{sql: "SELECT 1::BIGINT AS id", ids: "{id: 1}", equality: []int{1}})
	table = l.write(values("(1, 0, 1), (2, 0, 1)"), keyed, upserting(table))
	const summary = "SELECT count(*), min(id), sum(n) FROM t"
	l.expect(table, summary, "11,1,2")
	l.expect(l.deleteWhere(table, "id > 3"), summary, "3,1,2")
	l.expect(l.compact(table), summary, "11,1,2")
	l.expectFiles(l.compact(table), table, "1 data, 0 old, 0 deletes")
}

func TestDeleteLeavesTheRowsForWhichItsConditionIsNull(t *testing.T) {
	l := newLake(t)
	base := l.write(values("(1, 1, NULL), (2, 1, 2), (3, 1, 3), (4, 1, 4)"), keyed)
	l.expect(l.deleteWhere(base, "n = 2"), "SELECT id FROM t", "1 3 4")
	l.expect(l.deleteWhere(base, "n <> 2"), "SELECT id FROM t", "1 2")
	l.expect(l.deleteWhere(base, "true"), "SELECT count(*) FROM t", "0")
	if l.deleteWhere(base, "NULL") != nil {
		t.Error("deleting no row made a version")
	}
	for condition, want := range map[string]int64{"n IS NULL": 0, "n = 2": 1} {
		if nulls, known := must(scan.State(l.ctx, l.deleteWhere(base, condition))).Nulls["n"]; !known || nulls != want {
			t.Errorf("without the rows where %s, n has %d nulls (known: %v)", condition, nulls, known)
		}
	}
}

func TestDeleteTakesNoNumberOrUnknownColumnForACondition(t *testing.T) {
	l := newLake(t)
	full := l.write(values("(1, 1, 1), (2, 1, 2)"), keyed)
	for _, base := range []*icetable.Table{full, l.deleteWhere(full, "true")} {
		for condition, want := range map[string]string{"id": "it is Int64, and not true or false", "2": "not true or false", "nope = 1": "nope"} {
			if _, err := ingest.Delete(l.ctx, "public.t", base, scan.Filter{SQL: condition}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("deleting where %s: %v", condition, err)
			}
		}
	}
}

func TestCompactKeepsEachRowInItsPartition(t *testing.T) {
	l := newLake(t)
	table := l.write(values("(1, 1, 0), (2, 2, 0)"), keyed)
	table = l.write(values("(3, 1, 0), (4, 2, 0)"), keyed, appending(table))
	table = l.write(values("(5, 1, 0), (6, 2, 0)"), keyed, appending(table), by("day"))
	table = l.write(values("(7, 1, NULL)"), keyed, appending(table))
	compacted := l.compact(table)
	l.expect(compacted, allRows, l.query(table, allRows))
	l.expectFiles(compacted, table, "3 data, 1 old, 0 deletes")
	if l.compact(compacted) != nil {
		t.Error("a compacted table was compacted again")
	}

	appended := l.write(values("(8, 1, 0)"), keyed, appending(table))
	carried := must(icetable.CarryCompaction(l.ctx, table, compacted, appended))
	l.expect(carried, allRows, l.query(appended, allRows))
	l.expectFiles(carried, compacted, "4 data, 3 old, 0 deletes")
	if _, err := icetable.CarryCompaction(l.ctx, table, compacted, l.deleteWhere(table, "id = 1")); err == nil {
		t.Error("a compaction brought a deleted row back")
	}
}

func TestACompactionIsNotCarriedToOtherColumns(t *testing.T) {
	l := newLake(t)
	narrow := l.write("SELECT 1::INTEGER AS id")
	narrow = l.write("SELECT 2::INTEGER AS id", appending(narrow))
	wide := l.write("SELECT 3::BIGINT AS id WHERE false", appending(narrow))
	_, err := icetable.CarryCompaction(l.ctx, wide, l.compact(wide), narrow)
	if err == nil || !strings.Contains(err.Error(), "their columns differ") {
		t.Errorf("a table of Int32 takes a file of Int64, with the error %v", err)
	}
}

func TestACheckThatDuckDBFoldsAwayShiftsNoColumn(t *testing.T) {
	l := newLake(t)
	checked := func(r *ingest.Request) {
		keyed(r)
		r.Contract.Checks = []contract.Check{{Name: "any", Condition: "day > 0 OR true"}, {Name: "positive", Condition: "n > 0"}}
	}
	l.refuses("positive", values("(1, 1, -1)"), checked)
}
