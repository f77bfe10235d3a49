package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/validator"
)

// A numbered is a row of three keys, each of which is made from a number of its own. For the last two, -1 gives a null.
type numbered [3]int

var threeKeys = declaring(idKey, column("line", contract.Int32, primary),
	optional(column("f", contract.Float64, unique)), optional(column("s", contract.String, unique)))

// numberedQuery gives zero the sign that is asked for. Its longer texts differ only after the length at which bounds are cut.
func numberedQuery(rows []numbered, zero string) string {
	var tuples []string
	for _, row := range rows {
		tuples = append(tuples, fmt.Sprintf("(%d, %d, %d)", row[0], row[1], row[2]))
	}
	return `SELECT (a // 4 - 10)::BIGINT AS id, (a % 4)::INT AS line,
		CASE b WHEN -1 THEN NULL WHEN 0 THEN '` + zero + `'::DOUBLE WHEN 100 THEN 'NaN' WHEN 258 THEN 'inf' ELSE b / 3 END AS f,
		CASE c WHEN -1 THEN NULL WHEN 0 THEN '' ELSE repeat(['', 'é', chr(1114111)][c // 100 + 1], 70) || printf('%03d', c) END AS s
		FROM (VALUES ` + strings.Join(tuples, ", ") + ") v(a, b, c)"
}

// evenRows has the even numbers of 0 to 58, 100 to 158 and 200 to 258.
func evenRows() (files [][]numbered) {
	for first := 0; first < 300; first += 100 {
		var rows []numbered
		for n := first; n < first+60; n += 2 {
			rows = append(rows, numbered{n, n, n})
		}
		files = append(files, rows)
	}
	return files
}

// released is a table of evenRows and threeKeys that release fdde259 imported, a file at a time.
func (l *lake) released() *icetable.Table {
	if err := os.CopyFS(l.dir, os.DirFS("testdata/released")); err != nil {
		l.t.Fatal(err)
	}
	path := must(filepath.Glob("testdata/released/*/metadata/*.json"))[0]
	return must(l.Load(l.ctx, "file://"+filepath.Join(l.dir, strings.TrimPrefix(path, "testdata/released"))))
}

// againstAll judges a query's rows with every row of a table.
func (l *lake) againstAll(sql string, table *icetable.Table) validator.Report {
	rows := must(stream.Run(l.ctx, stream.Query{SQL: sql}))
	defer rows.Release()
	return must(validator.Validate(l.ctx, table.Contract(), rows, validator.Options{
		Produced: rows.Columns(),
		Existing: func(ctx context.Context, columns []string) (array.RecordReader, error) {
			return scan.Read(ctx, table, columns, scan.Filter{})
		},
	}))
}

func repeatsAKey(rows []numbered) bool {
	seen := map[[2]int]bool{}
	for _, row := range rows {
		for key, n := range row {
			if n >= 0 && seen[[2]int{key, n}] {
				return true
			}
			seen[[2]int{key, n}] = true
		}
	}
	return false
}

// drawRows mostly gives free numbers that lie together, so that bounds leave files out, and often one that a row has or had.
func drawRows(random *rand.Rand, stored, ever []numbered) []numbered {
	rows := make([]numbered, []int{1, 1, 2, 3, 12}[random.IntN(5)])
	for key := range 3 {
		n := random.IntN(300)
		for i := range rows {
			for n = (n + 1) % 300; slices.ContainsFunc(stored, func(row numbered) bool { return row[key] == n }); {
				n = (n + 1) % 300
			}
			rows[i][key] = n
			if key > 0 && random.IntN(6) == 0 {
				rows[i][key] = -1
			}
		}
	}
	row, key := &rows[random.IntN(len(rows))], random.IntN(3)
	switch random.IntN(3) {
	case 0:
		row[key] = []int{0, 58, 100, 158, 200, 258}[random.IntN(6)]
	case 1:
		row[key] = ever[random.IntN(len(ever))][key]
	}
	return rows
}

func TestAnAppendMeetsEveryStoredKey(t *testing.T) {
	starts := map[string]func(*lake) *icetable.Table{
		"released": (*lake).released,
		"partitioned": func(l *lake) (table *icetable.Table) {
			for _, rows := range evenRows() {
				table = l.write(numberedQuery(rows, "0"), threeKeys, appending(table), by("line"))
			}
			return table
		},
	}
	for name, start := range starts {
		t.Run(name, func(t *testing.T) {
			l := newLake(t)
			random := rand.New(rand.NewPCG(21, uint64(len(name))))
			table, stored := start(l), slices.Concat(evenRows()...)
			ever, refused := slices.Clone(stored), 0
			for step := range 30 {
				rows := drawRows(random, stored, ever)
				switch step % 10 {
				case 3:
					from := random.IntN(290)
					if next := l.deleteWhere(table, fmt.Sprintf("(id + 10) * 4 + line BETWEEN %d AND %d", from, from+20)); next != nil {
						table = next
					}
					stored = slices.DeleteFunc(stored, func(row numbered) bool { return row[0] >= from && row[0] <= from+20 })
				case 6:
					i := random.IntN(len(stored))
					stored[i][1], stored[i][2] = -1, -1
					table = l.write(numberedQuery(stored[i:i+1], "0"), threeKeys, upserting(table))
				}
				sql := numberedQuery(rows, "-0.0")
				next, err := l.try(sql, threeKeys, appending(table))
				failure, isRefused := errors.AsType[*validator.Failure](err)
				if isRefused != repeatsAKey(slices.Concat(stored, rows)) || err != nil && !isRefused {
					t.Fatalf("step %d: appending %v to %v: %v", step, rows, stored, err)
				}
				if !isRefused {
					table, stored, ever = next, append(stored, rows...), append(ever, rows...)
				} else if want := l.againstAll(sql, table); failure.String() != want.String() {
					t.Fatalf("step %d: appending %v\n got %s\nwant %s", step, rows, failure, want)
				} else {
					refused++
				}
			}
			if refused < 5 || refused > 25 {
				t.Errorf("%d of the 30 appends were refused", refused)
			}
		})
	}
}

func TestAnAppendFindsTheValuesAtTheBoundsOfAReleasedTable(t *testing.T) {
	l := newLake(t)
	table := l.released()
	for _, n := range []int{0, 58, 100, 158, 200, 258} {
		_, err := l.try(numberedQuery([]numbered{{n, n, n}}, "-0.0"), threeKeys, appending(table))
		if failure, ok := errors.AsType[*validator.Failure](err); !ok || len(failure.Violations) != 3 {
			t.Errorf("appending %d again: %v", n, err)
		}
	}
}

func TestAnAppendOpensNoFileThatLiesApartFromItsKeys(t *testing.T) {
	l := newLake(t)
	base := l.write("SELECT range AS id, 0 AS day, 0 AS n FROM range(100)", keyed)
	if err := os.Remove(strings.TrimPrefix(must(base.List(l.ctx)).Data[0].DataFile().FilePath(), "file://")); err != nil {
		t.Fatal(err)
	}
	l.write(values("(100, 0, 0)"), keyed, appending(base))
	l.refuses("cannot check keys against the rows in the table", values("(99, 0, 0)"), keyed, appending(base))
}

func TestAKeyThatStoredRowsNeedNotHaveKeptMeetsThemAll(t *testing.T) {
	l := newLake(t)
	day, warns := column("day", contract.Int32), contract.Constraint{Kind: contract.Unique, Warn: true}
	const stored, far = "FROM (VALUES (1, 1), (1, 2)) v(id, day)", "SELECT 9 AS id, 9 AS day"
	for _, before := range [][]contract.Column{
		{column("id", contract.Int64), day},
		{column("id", contract.Int64, warns), day},
		{idKey, column("day", contract.Int32, primary)},
	} {
		base := l.write(stored, declaring(before...))
		l.refuses("value: 1", far, declaring(idKey, day), appending(base))
		l.refuses("value: 1", far, declaring(column("id", contract.Int64, unique), day), appending(base))
	}
}

func TestRowsThatAreNotWrittenMeetTheStoredKeysToo(t *testing.T) {
	l := newLake(t)
	base := l.write("SELECT range AS id, 0 AS day, 0 AS n FROM range(100)", keyed)
	rows := values("(5, NULL, 0), (500, 0, 0)")
	l.refuses("is the PrimaryKey", rows, keyed, appending(base))
	written := must(l.tryApart(rows, nil, keyed, appending(base)))
	l.expect(written.Quarantine.Table, "SELECT id, v.constraint FROM (SELECT id, unnest(_violations) AS v FROM t)", "5,required 5,primarykey")
}
