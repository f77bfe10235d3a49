package ingest_test

import (
	"encoding/json"
	"fmt"
	"os"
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
