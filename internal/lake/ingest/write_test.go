package ingest_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// everyType makes rows of each type with few and with many distinct values, with and without nulls.
func everyType(rows int) string {
	var columns []string
	for i, value := range []string{
		"@ % 3 = 0", "(@ - 50)::INT", "@ * -7046029254386353", "(@ / 3)::FLOAT", "CASE WHEN @ = 5 THEN 'nan'::DOUBLE ELSE -@ / 7 END",
		"((@ - 50) / 100)::DECIMAL(9, 2)", "((@ - 50) * 1e6)::DECIMAL(18, 3)", "((@ - 50)::HUGEINT * 1180591620717411303424)::DECIMAL(30, 0)",
		"repeat('é', @ % 40) || (@ // 2)", "CASE WHEN @ % 2 = 0 THEN ''::BLOB ELSE unhex(md5(@::VARCHAR)) END", "md5(@::VARCHAR)::UUID",
		"DATE '1969-12-01' + @::INT", "TIME '00:00' + to_microseconds(@)", "make_timestamp(@ - 50)", "make_timestamp(@)::TIMESTAMPTZ",
		"make_timestamp_ns(@)", "make_timestamp_ns(@)::TIMESTAMPTZ_NS",
		"list_transform(range(@ % 4), lambda x: CASE WHEN x = 1 THEN NULL ELSE range(x) END)",
		"MAP {'a': {'x': @}, 'b' || @: NULL}", "{'a': nullif(@ % 3, 0), 'b': CASE WHEN @ % 2 = 0 THEN {'c': ['p', NULL, @::VARCHAR]} END}",
	} {
		columns = append(columns, fmt.Sprintf("%s AS many%d, CASE WHEN i %% 11 <> 0 THEN %s END AS few%[2]d",
			strings.ReplaceAll(value, "@", "(i % 1000)"), i, strings.ReplaceAll(value, "@", "(i % 7)")))
	}
	return fmt.Sprintf("SELECT i, %s FROM range(%d) r(i)", strings.Join(columns, ", "), rows)
}

func TestEveryTypeReadsBack(t *testing.T) {
	l := newLake(t)
	for _, c := range []struct {
		rows int
		by   []string
	}{{0, nil}, {1, nil}, {3000, nil}, {300, []string{"few0", "bucket(3, i)"}}} {
		sql := everyType(c.rows)
		l.expect(l.write(sql, by(c.by...)), "WITH want AS ("+sql+") SELECT (SELECT count(*) FROM t), count(*) FROM (FROM want EXCEPT FROM t)", fmt.Sprint(c.rows, ",0"))
	}
}

func TestRowsKeepTheirOrderAcrossRowGroupsAndAppends(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT i, i % 5000 AS code, 'w' || i % 300 AS word FROM range(260000) r(i)")
	table = l.write("SELECT i, i % 5000 AS code, 'w' || i % 300 AS word FROM range(260000, 260010) r(i)", appending(table))
	l.expect(table, "SELECT count(*), bool_and(i = n - 1 AND code = i % 5000 AND word = 'w' || i % 300) FROM (SELECT *, row_number() OVER () AS n FROM t)", "260010,true")
	l.expect(table, "SELECT i FROM t WHERE i IN (122879, 122880, 259999)", "122879 122880 259999")
}

func TestEveryTypeCanPartition(t *testing.T) {
	l := newLake(t)
	sql := everyType(12)
	for _, terms := range [][]string{
		{"few0", "few1", "few2", "few3", "few4", "few7", "few8", "few9", "few10", "few11", "few12", "few13", "few14", "few15", "few16"},
		{"truncate(10, few1)", "truncate(few5, 50)", "truncate(2, few8)", "bucket(4, few7)", "bucket(4, few10)", "year(few11)", "months(few13)", "DAY(few14)", "hour(few15)"},
	} {
		table := l.write(sql, by(terms...))
		// Overwriting reads the partition values back and writes them again.
		table = l.write("FROM ("+sql+") WHERE i = 3", overwriting(table, "i = 3"))
		l.expect(table, "SELECT (SELECT count(*) FROM t), count(*) FROM (("+sql+") EXCEPT FROM t)", "12,0")
	}
	l.expect(l.write(`SELECT 1 AS "2 (g)", 2 AS "_2__g_"`, by("2 (g)", `bucket(2, "2 (g)")`, "_2__g_")), "FROM t", "1,2")
	l.expect(l.write("SELECT 1.5 AS a, -1.25 AS b", by("a", "b")), "FROM t", "1.5,-1.25")
	l.refuses(`no column "m"`, "SELECT 1 AS n", by("m"))
	l.refuses("does not apply", "SELECT 1 AS n", by("day(n)"))
	l.refuses("at least 1", "SELECT 1 AS n", by("bucket(0, n)"))
	l.refuses("more than 20000 partitions", "SELECT i FROM range(20001) r(i)", by("i"))
}

func TestStatisticsCountNullsAndNaNs(t *testing.T) {
	l := newLake(t)
	table := l.write(`FROM (VALUES ('nan'::DOUBLE, -1.5, 'b', [1]), (2, 300.25, repeat('z', 99), NULL), (-1, NULL, NULL, [NULL]), (NULL, 0, 'a', [])) v(x, d, s, l)`)
	file := must(scan.Whole(l.ctx, table)).Files()[0]
	bounds := func(name string) string {
		field, _ := table.Metadata().Schema().FindFieldByName(name)
		var texts []string
		for _, bound := range []map[int][]byte{file.LowerBoundValues(), file.UpperBoundValues()} {
			if value, ok := bound[field.ID]; ok {
				texts = append(texts, must(iceberg.LiteralFromBytes(field.Type, value)).String())
			}
		}
		return fmt.Sprint(texts, file.NullValueCounts()[field.ID], file.NaNValueCounts()[field.ID])
	}
	for name, want := range map[string]string{"x": "[-1 2] 1 1", "d": "[-1.50 300.25] 1 0", "s": "[a] 1 0", "l": "[] 1 0"} {
		if got := bounds(name); got != want {
			t.Errorf("%s has the bounds, nulls and NaNs %s, want %s", name, got, want)
		}
	}
	l.expect(table, "SELECT x FROM t WHERE x > 100", "nan")

	partitioned := must(scan.Whole(l.ctx, l.write("SELECT unnest([1, NULL, 'nan', -'nan'::DOUBLE]::DOUBLE[]) AS x", by("x")))).Files()
	if len(partitioned) != 3 || partitioned[1].Partition()[1000] != nil || !math.IsNaN(partitioned[2].Partition()[1000].(float64)) {
		t.Errorf("1, NULL and two NaNs are in %d partitions", len(partitioned))
	}
}

func TestColumnsKeepTheirIDs(t *testing.T) {
	l := newLake(t)
	ids := func(table *icetable.Table) string {
		return fmt.Sprint(must(iceberg.IndexByName(table.Metadata().Schema())))
	}
	first := l.write("SELECT 1 AS a, 'x' AS b, {'p': 1} AS s")
	second := l.write("SELECT {'q': 2, 'p': 1} AS s, 1::BIGINT AS a, 2 AS b", replacing(first))
	if got, want := ids(second), "map[a:1 b:5 s:3 s.p:4 s.q:6]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if m := second.Metadata(); len(m.Snapshots) != 2 || m.UUID != first.Metadata().UUID {
		t.Errorf("the history is lost: %+v", m)
	}
	l.expect(second, "FROM t", "{'q': 2, 'p': 1},1,2")
	l.expect(first, "FROM t", "1,x,{'p': 1}")
}

func TestAppendEvolvesAsIcebergAllows(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT 1 AS n, [{'a': 1}] AS l, MAP {'k': {'a': 1.5::FLOAT}} AS m UNION ALL SELECT 2, [NULL], NULL")
	table = l.write("SELECT 5000000000 AS n, [{'b': 'x', 'a': 2::BIGINT}] AS l, MAP {'k': {'a': 2.5::DOUBLE}} AS m, 'new' AS note", appending(table))
	l.expect(table, "FROM t", "1,[{'b': NULL, 'a': 1}],{k={'a': 1.5}},NULL 2,[NULL],NULL,NULL 5000000000,[{'b': x, 'a': 2}],{k={'a': 2.5}},new")
	if nulls := must(scan.State(l.ctx, table)).Nulls; fmt.Sprint(nulls) != "map[l:0 m:1 n:0]" {
		t.Errorf("the known null counts are %v", nulls)
	}

	table = l.write("SELECT 1::BIGINT AS n, NULL::BIGINT AS m")
	l.expect(l.write("SELECT 2::TINYINT AS m, NULL AS n", appending(table)), "SELECT *, typeof(m) FROM t", "1,NULL,BIGINT NULL,2,BIGINT")
	l.refuses(`"m" would be dropped`, "SELECT 1 AS n", appending(table))
	l.refuses(`"m" is Int64 there`, "SELECT 1 AS n, 'x' AS m", appending(table))
	n, m := column("n", contract.Int64), optional(column("m", contract.Int64))
	l.refuses(`"k" is new and required`, "SELECT 1 AS n, 1 AS m, 1 AS k", appending(table), declaring(n, m, column("k", contract.Int64)))
	l.refuses(`"m" has rows there`, "SELECT 1 AS n, 1 AS m", appending(table), declaring(n, column("m", contract.Int64)))
	above := column("n", contract.Int64, contract.Constraint{Kind: contract.Range, Min: new(contract.Int(2))})
	l.refuses(`"n" has rows there`, "SELECT 2 AS n, 1 AS m", appending(table), declaring(above, m))
	key := optional(column("k", contract.Int64, contract.Constraint{Kind: contract.Unique}))
	l.expect(l.write("SELECT 2 AS n, 1 AS m, 7 AS k", appending(table), declaring(n, m, key)), "FROM t", "1,NULL,NULL 2,1,7")
}

func TestOverwriteKeepsEveryOtherRow(t *testing.T) {
	l := newLake(t)
	const rows = "FROM (VALUES (1, 10), (2, 20), (NULL, 30)) v(x, id)"
	key := declaring(optional(column("x", contract.Int32)), column("id", contract.Int32, contract.Constraint{Kind: contract.PrimaryKey}))
	for _, terms := range [][]string{{}, {"x"}, {"truncate(10, x)"}} {
		table := l.write(rows, by(terms...), key)
		next := l.write("SELECT 2 AS x, unnest([20, 21]) AS id", overwriting(table, "x = 2 -- two"), key)
		l.expect(next, "FROM t ORDER BY id", "1,10 2,20 2,21 NULL,30")
		l.expect(l.write("SELECT 2 AS x, 0 AS id LIMIT 0", overwriting(next, "x IS NULL OR x = 2"), key), "FROM t", "1,10")
		l.refuses("id", "SELECT 2 AS x, 30 AS id", overwriting(table, "x = 2"), key)
		l.refuses("2 of the 3 new rows", "SELECT unnest([2, 3, NULL]) AS x, unnest([1, 2, 3]) AS id", overwriting(table, "x = 2"), key)
	}
	l.expect(l.write("SELECT 2 AS x", overwriting(nil, "x = 2")), "FROM t", "2")
}

func TestFilterOnPartitionsOpensNoOtherFile(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT i, DATE '1969-12-25' + nullif(i, 0)::INT AS day, 'it''s ' || i % 2 AS kind, i % 2 = 0 AS even FROM range(12) r(i)", by("day", "kind", "even", "i"))
	table = l.write("SELECT *, 1 AS n FROM (SELECT 12 AS i, DATE '2026-01-31' AS day, 'x' AS kind, true AS even)", appending(table))
	whole := must(scan.Whole(l.ctx, table))
	count := func(sql string, want int64) {
		t.Helper()
		if got, err := whole.Count(l.ctx, scan.Filter{SQL: sql}); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", sql, got, err, want)
		}
	}
	count("day IS NULL OR n = 1", 2)
	count("try(n > 0)", 1)
	count("n IS NULL AND even", 6)
	l.check(os.Remove(strings.TrimPrefix(whole.Files()[4].FilePath(), "file://")))
	count("day IS NULL OR day < '1969-12-27' OR i = 12", 3)
	count("kind = 'it''s 1' AND NOT even", 6)
	count("day = '2000-01-01'", 0)
}

func TestWriterRefusesANullInARequiredColumn(t *testing.T) {
	l := newLake(t)
	rows := must(scan.Read(l.ctx, l.write("SELECT NULL::INT AS n"), nil, scan.Filter{}))
	defer rows.Release()
	before := l.files()
	writer := must(l.NewWriter(l.ctx, icetable.Change{Name: "t", Contract: contract.Contract{Columns: []contract.Column{column("n", contract.Int32)}}}))
	if !rows.Next() || writer.Write(rows.RecordBatch()) != nil {
		t.Fatal("the batch was not taken")
	}
	if _, err := writer.Commit(); err == nil || !slices.Equal(before, l.files()) {
		t.Errorf("got %v and the files %q", err, l.files())
	}
}

func TestNamesThatDuckDBWouldConfuse(t *testing.T) {
	l := newLake(t)
	l.Warehouse = icetable.Scratch(l.dir) // No other takes both a and A.
	table := l.write(`SELECT 1 AS a, 2 AS "A", 3 AS file_index, 4 AS filename, 5 AS n, 6 AS "x""; --", {'it''s': 7} AS "s.t"`)
	l.expect(l.write(`SELECT 0 AS a, 0 AS "A", 0 AS file_index, 0 AS filename, 0 AS n, 0 AS "x""; --", NULL AS "s.t"`, overwriting(table, "n = 0")),
		"FROM t ORDER BY n", `0,0,0,0,0,0,NULL 1,2,3,4,5,6,{'it\'s': 7}`)
	rows := must(scan.Read(l.ctx, table, []string{"A", "filename"}, scan.Filter{SQL: "n = 5"}))
	defer rows.Release()
	if !rows.Next() || string(must(rows.RecordBatch().MarshalJSON())) != "[{\"A\":2,\"filename\":4}\n]" {
		t.Errorf("got %v, %v", rows.RecordBatch(), rows.Err())
	}
}

func TestCopiedWarehouseUsesOnlyItsOwnFiles(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT 1 AS n")
	copied := &lake{t: t, ctx: l.ctx, dir: filepath.Join(t.TempDir(), "copy #2")}
	if err := os.Rename(l.dir, copied.dir); err != nil {
		t.Fatal(err)
	}
	copied.Warehouse = must(icetable.Open("file://" + copied.dir))
	table = copied.write("SELECT 2 AS n", appending(must(copied.Load(l.ctx, table.Location()))))
	copied.expect(table, "FROM t", "1 2")
	var needed []string
	if err := copied.Walk(l.ctx, table.Location(), func(location string, _ int64) bool { needed = append(needed, location); return true }); err != nil {
		t.Fatal(err)
	}
	stored := copied.files()
	if len(l.files()) > 0 || len(needed) != 6 || slices.ContainsFunc(needed, func(path string) bool { return !slices.Contains(stored, path) }) {
		t.Errorf("it needs %q of %q, and the old folder has %q", needed, stored, l.files())
	}
}

func TestDamagedFileIsNamed(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT 1 AS n")
	for _, path := range l.files() {
		good := must(os.ReadFile(path))
		if err := os.WriteFile(path, good[:len(good)-9], 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := l.Load(l.ctx, table.Location())
		if err == nil {
			_, err = scan.Source(l.ctx, loaded)
		}
		if err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("with %s torn, got %v", path, err)
		}
		if err := os.WriteFile(path, good, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNewerPropertiesAreRefused(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT 1 AS n")
	path := strings.TrimPrefix(table.Location(), "file://")
	newer := strings.Replace(string(must(os.ReadFile(path))), `"lakepact.format-version":"1"`, `"lakepact.format-version":"3"`, 1)
	if err := os.WriteFile(path, []byte(newer), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := l.Load(l.ctx, path); err == nil || !strings.Contains(err.Error(), "upgrade Lakepact") {
		t.Errorf("got %v", err)
	}
}
