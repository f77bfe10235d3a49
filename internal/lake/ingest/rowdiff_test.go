package ingest_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/rowdiff"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

func (l *lake) expectDifference(from, to *icetable.Table, want string) {
	l.t.Helper()
	result := must(rowdiff.Compare(l.ctx, from, to, rowdiff.Options{Samples: 9}))
	got := fmt.Sprintf("+%s -%s", must(json.Marshal(result.AddedSamples)), must(json.Marshal(result.RemovedSamples)))
	if len(result.Renamed) > 0 {
		got += fmt.Sprint(" ", result.Renamed)
	}
	if got != want {
		l.t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestRowsDifferByTheDeletesOnASharedFile(t *testing.T) {
	l := newLake(t)
	base := l.write("SELECT i % 2 AS p, i AS n FROM range(6) r(i)", by("p"))
	even, odd := must(scan.Whole(l.ctx, base)).Files()[0], must(scan.Whole(l.ctx, base)).Files()[1]
	if fmt.Sprint(even.Partition()) != "map[1000:0]" {
		even, odd = odd, even
	}
	byValue := func(n int) deleteFile {
		return deleteFile{sql: fmt.Sprintf("SELECT %d::BIGINT AS n", n), ids: "{n: 2}", equality: []int{2}, partition: even.Partition()}
	}
	base = l.delete(base, positions(odd, "0"))
	withoutZero, withoutTwo := l.delete(base, positions(even, "0")), l.delete(base, byValue(2))
	// The other partition has the same deletes on every side, so it is never read.
	l.check(os.Remove(must(l.Local(l.ctx, odd.FilePath()))))

	l.expectDifference(base, withoutZero, `+[] -[{"p":"0","n":"0"}]`)
	l.expectDifference(withoutTwo, base, `+[{"p":"0","n":"2"}] -[]`)
	l.expectDifference(withoutZero, withoutTwo, `+[{"p":"0","n":"0"}] -[{"p":"0","n":"2"}]`)
	l.expectDifference(withoutZero, l.delete(base, byValue(0)), `+[] -[]`)
}

func TestRowsAreComparedAcrossAnotherEnginesRename(t *testing.T) {
	l := newLake(t)
	base := l.write("SELECT 1 AS a, 2 AS b")
	named := func(first, second string, secondID int) *icetable.Table {
		const field = `{"id": %d, "name": %q, "type": "int", "required": false}`
		return l.alter(base, withSchema(fmt.Sprintf(`"fields": [`+field+", "+field+"]", 1, first, secondID, second)))
	}
	l.expectDifference(base, l.write("SELECT 3 AS a, 4 AS c", appending(named("a", "c", 2))), `+[{"a":"3","c":"4"}] -[] [{b c}]`)
	// These share every file, and a reader still gets other values.
	l.expectDifference(base, named("b", "a", 2), `+[{"b":"1","a":"2"}] -[{"b":"2","a":"1"}]`)
	l.expectDifference(base, named("a", "b", 3), `+[{"a":"1","b":null}] -[{"a":"1","b":"2"}]`)
}

func TestRowsAreComparedWithoutTheFilesThatAnUpsertLeft(t *testing.T) {
	l := newLake(t)
	base := l.write("SELECT range AS id, (range // 10)::INT AS day, 0 AS n FROM range(30)", keyed, by("day"))
	base = l.deleteWhere(base, "id = 15")
	upserted, deleted := l.write(values("(3, 0, 0), (40, 0, 1)"), keyed, upserting(base)), l.deleteWhere(base, "id = 4")
	merged := upserted
	for before := 0; len(l.manifests(merged)) > before; {
		before = len(l.manifests(merged))
		merged = l.write(values(fmt.Sprintf("(%d, 9, 0)", 100+before)), keyed, appending(merged))
	}
	merged = l.deleteWhere(merged, "day = 9")
	for _, file := range must(scan.Whole(l.ctx, base)).Files() {
		if fmt.Sprint(file.Partition()) != "map[1000:0]" {
			l.check(os.Remove(must(l.Local(l.ctx, file.FilePath()))))
		}
	}
	const added, fourth = `{"id":"40","day":"0","n":"1"}`, `{"id":"4","day":"0","n":"0"}`
	l.expectDifference(base, upserted, "+["+added+"] -[]")
	l.expectDifference(deleted, upserted, "+["+fourth+","+added+"] -[]")
	l.expectDifference(merged, deleted, "+[] -["+fourth+","+added+"]")
}

// Versions branch at random, so two may share a file under different deletes, or have the same rows in other files.
func TestRowsDifferAsInAPlainComparison(t *testing.T) {
	l, random := newLake(t), rand.New(rand.NewPCG(3, 5))
	versions := []*icetable.Table{l.write("SELECT range AS id, (range // 10)::INT AS day, 0 AS n FROM range(30)", keyed, by("day"))}
	for round := range 20 {
		base := versions[max(0, len(versions)-1-random.IntN(3))]
		var next *icetable.Table
		switch round % 4 {
		case 2:
			next = cmp.Or(l.deleteWhere(base, fmt.Sprint("id % 7 = ", random.IntN(7))), base)
		case 3:
			next = cmp.Or(l.compact(base), base)
			l.expectDifference(base, next, "+[] -[]")
		default:
			next = l.write(fmt.Sprintf("SELECT range AS id, (range // 10 + %d)::INT AS day, nullif(%d, 2) AS n FROM range(%d, 36, %d)",
				random.IntN(2), random.IntN(3), random.IntN(9), 3+random.IntN(9)), keyed, upserting(base), deletingWhen(fmt.Sprint("id % 5 = ", random.IntN(5))))
		}
		versions = append(versions, next)
	}
	rows := make([]map[string]string, len(versions))
	for i, version := range versions {
		rows[i] = map[string]string{}
		for row := range strings.FieldsSeq(l.query(version, allRows)) {
			id, _, _ := strings.Cut(row, ",")
			rows[i][id] = row
		}
	}
	for range 40 {
		from, to := random.IntN(len(versions)), random.IntN(len(versions))
		var added, changed int64
		for id, row := range rows[to] {
			if old, found := rows[from][id]; !found {
				added++
			} else if old != row {
				changed++
			}
		}
		want := [3]int64{added, int64(len(rows[from])-len(rows[to])) + added, changed}
		result := must(rowdiff.Compare(l.ctx, versions[from], versions[to], rowdiff.Options{}))
		if got := [3]int64{result.Added, result.Removed, result.Changed}; got != want {
			t.Errorf("from version %d to %d, the rows added, removed and changed are %v, not %v", from, to, got, want)
		}
	}
}
