package ingest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/internal/writemode"
)

func recorded(t *icetable.Table) *catalog.Table {
	if t == nil {
		return nil
	}
	return &catalog.Table{State: catalog.State{Metadata: t.Location()}}
}

func (l *lake) replay(base, source, target *icetable.Table) (*icetable.Table, error) {
	state, err := scan.Files{Warehouse: l.Warehouse}.Replay(l.ctx, recorded(base), recorded(source), recorded(target))
	if err != nil {
		return nil, err
	}
	return l.Load(l.ctx, state.Metadata)
}

func row(day, n int) string { return fmt.Sprintf("SELECT %d AS day, %d AS n", day, n) }

func TestReplay(t *testing.T) {
	l := newLake(t)
	base := l.write(row(1, 10)+" UNION ALL "+row(2, 20), by("day"))
	added, alsoAdded := l.write(row(3, 30), appending(base)), l.write(row(3, 31), appending(base))
	first, second := l.write(row(1, 11), overwriting(base, "day = 1")), l.write(row(2, 21), overwriting(base, "day = 2"))
	for name, c := range map[string]struct {
		base, a, b *icetable.Table
		want       string
	}{
		"two appends":                   {base, added, alsoAdded, "10 20 30 31"},
		"two partitions":                {base, first, second, "11 21"},
		"an overwrite and an append":    {base, first, added, "11 20 30"},
		"both made the table":           {nil, l.write(row(1, 1), appending(nil)), l.write(row(1, 2), appending(nil)), "1 2"},
		"one partition":                 {base, first, l.write(row(1, 12), overwriting(base, "day = 1")), "overwrote a partition"},
		"a partition that was empty":    {base, added, l.write(row(3, 32), overwriting(base, "day = 3")), "overwrote a partition"},
		"a partition that stayed empty": {base, added, l.write(row(4, 40), overwriting(base, "day >= 3")), "overwrote a partition"},
		"a replacement":                 {base, added, l.write(row(9, 90), replacing(base)), "replaced the whole table"},
		"another column":                {base, added, l.write(row(3, 33)+", 1 AS more", appending(base)), "columns differ"},
	} {
		for _, sides := range [][2]*icetable.Table{{c.a, c.b}, {c.b, c.a}} {
			merged, err := l.replay(c.base, sides[0], sides[1])
			if err == nil {
				if got := l.query(merged, "SELECT n FROM t ORDER BY n"); got != c.want {
					t.Errorf("%s: got %s, want %s", name, got, c.want)
				}
			} else if _, refused := errors.AsType[*catalog.Refusal](err); !refused || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %s", name, err, c.want)
			}
		}
	}

	// A branch that goes on after a replay replays again, and nothing is added twice.
	once, more := must(l.replay(base, added, alsoAdded)), l.write(row(3, 32), appending(added))
	l.expect(must(l.replay(base, more, once)), "SELECT n FROM t ORDER BY n", "10 20 30 31 32")
	l.expect(must(l.replay(added, more, once)), "SELECT n FROM t ORDER BY n", "10 20 30 31 32")
	again := l.write(row(1, 12), overwriting(first, "day = 1"))
	l.expect(must(l.replay(first, again, must(l.replay(base, first, second)))), "SELECT n FROM t ORDER BY n", "12 21")
}

func TestUndoOneAppend(t *testing.T) {
	l := newLake(t)
	first := l.write(row(1, 10))
	second := l.write(row(2, 20), appending(first))
	head := l.write(row(3, 30), appending(second))
	l.expect(must(icetable.UndoAppend(l.ctx, first, second, head)), "SELECT n FROM t", "10 30")
	if _, err := icetable.UndoAppend(l.ctx, first, second, l.write(row(2, 21), overwriting(head, "day = 2"))); err == nil {
		t.Error("an append was undone after its rows were overwritten")
	}
}

func TestManyAppendsKeepFewManifests(t *testing.T) {
	t.Parallel()
	l := &lake{t: t, ctx: t.Context(), Warehouse: icetable.Scratch(t.TempDir())}
	change := icetable.Change{Name: "t", Mode: writemode.Append, Contract: contract.Contract{Columns: []contract.Column{column("at", contract.TimestampNano)}}}
	for i := range 70 {
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, must(validator.ArrowSchema(change.Contract.Columns)), strings.NewReader(fmt.Sprintf(`[{"at": %d}]`, i)))
		writer := must(l.NewWriter(l.ctx, change))
		if err = errors.Join(err, writer.Write(batch)); err != nil {
			t.Fatal(err)
		}
		change.Base = must(writer.Commit())
	}
	manifests := 0
	err := l.Walk(l.ctx, change.Base.Location(), func(location string, _ int64) bool {
		manifests += strings.Count(location, "-m.avro")
		return true
	})
	if err != nil || manifests > 10 {
		t.Errorf("got %d manifests, %v", manifests, err)
	}
	l.expect(change.Base, "SELECT count(*), bool_and(epoch_ns(t.at) = n - 1) FROM (SELECT *, row_number() OVER () AS n FROM t) t", "70,true")
}
