package ingest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/writemode"
)

// A line is a version, with the scope of the writes that led to it.
type line struct {
	*lake
	table *icetable.Table
	scope writemode.Scope
}

func (n line) then(table *icetable.Table) line {
	return line{n.lake, table, n.scope.With(table.Scope())}
}

func (n line) add(mode writemode.Mode, rows, filter string) line {
	given := must(stream.Run(n.ctx, stream.Query{SQL: values(rows)}))
	defer given.Release()
	request := ingest.Request{Change: icetable.Change{Name: "public.t", Base: n.table, Mode: mode, Contract: n.table.Contract(), Declared: true}}
	request.Filter.SQL, request.DeleteWhen.SQL = filter, "n = -1"
	return n.then(must(ingest.Write(n.ctx, n.Warehouse, request, given)).Table)
}

func (n line) upsert(rows string) line      { return n.add(writemode.Upsert, rows, "") }
func (n line) append(rows string) line      { return n.add(writemode.Append, rows, "") }
func (n line) delete(condition string) line { return n.then(n.deleteWhere(n.table, condition)) }
func (n line) compact() line                { return n.then(n.lake.compact(n.table)) }

func (n line) recorded() *catalog.Table {
	return &catalog.Table{State: catalog.State{Metadata: n.table.Location(), Scope: n.scope}}
}

// expectState takes rows, or a part of a refusal, which must leave no file.
func (l *lake) expectState(name, want string, do func(scan.Files) (catalog.State, error)) {
	l.t.Helper()
	before := l.files()
	state, err := do(scan.Files{Warehouse: l.Warehouse})
	if err == nil {
		got := l.query(must(l.Load(l.ctx, state.Metadata)), "SELECT id || ':' || n FROM t ORDER BY ALL")
		if got != want || int(state.Rows) != len(strings.Fields(want)) {
			l.t.Errorf("%s: got %s (%d rows), want %s", name, got, state.Rows, want)
		}
	} else if _, refused := errors.AsType[*catalog.Refusal](err); !refused || !strings.Contains(err.Error(), want) || !slices.Equal(before, l.files()) {
		l.t.Errorf("%s: got %v, want %s", name, err, want)
	}
}

func TestReplayByRows(t *testing.T) {
	l := newLake(t)
	base := line{lake: l, table: l.write(values("(1, 1, 0), (2, 1, 0), (3, 1, 0)"), keyed, by("day"))}.append("(4, 1, 0), (5, 2, 0)")
	first, second, added := base.upsert("(1, 3, 1)"), base.upsert("(2, 1, 2)"), base.append("(6, 1, 6)")
	overwritten := base.add(writemode.Overwrite, "(5, 2, 5)", "day = 2")
	file := must(base.table.List(l.ctx)).Data[0].DataFile()
	outside := line{lake: l, table: l.delete(base.table, positions(file, "2"))}
	for name, c := range map[string]struct {
		a, b line
		want string
	}{
		"two keys of one file":              {first, second, "1:1 2:2 3:0 4:0 5:0"},
		"one key":                           {first, base.upsert("(1, 1, 9)"), "both wrote the key id = 1"},
		"one key, left as it was":           {first, base.upsert("(1, 1, 0)").compact(), "both wrote the key id = 1"},
		"a new key, and its deletion":       {added, base.upsert("(6, 1, -1)"), "both wrote the key id = 6"},
		"an upsert and an append":           {first, added, "1:1 2:0 3:0 4:0 5:0 6:6"},
		"a delete and another key":          {base.delete("id = 3"), first, "1:1 2:0 4:0 5:0"},
		"a delete and its key":              {base.delete("id = 2"), base.upsert("(2, 1, 0)"), "both wrote the key id = 2"},
		"a delete and another row":          {base.delete("id = 3"), added, "1:0 2:0 4:0 5:0 6:6"},
		"a delete and a row that it covers": {base.delete("id > 4"), added, "where id > 4"},
		"two deletes":                       {base.delete("id = 3"), base.delete("id = 1"), "2:0 4:0 5:0"},
		"both compacted":                    {first.append("(7, 1, 7)").compact(), second.append("(6, 1, 6)").compact(), "1:1 2:2 3:0 4:0 5:0 6:6 7:7"},
		"an overwrite and a compaction":     {overwritten, added.compact(), "1:0 2:0 3:0 4:0 5:5 6:6"},
		"a key moved into an overwrite":     {overwritten, base.upsert("(1, 2, 1)"), "where day = 2"},
		"another engine, elsewhere":         {outside, base.upsert("(5, 2, 5)"), "1:0 2:0 4:0 5:5"},
		"another engine, in the partition":  {outside, first, "overwrote a partition"},
	} {
		for _, sides := range [][2]line{{c.a, c.b}, {c.b, c.a}} {
			l.expectState(name, c.want, func(files scan.Files) (catalog.State, error) {
				return files.Replay(l.ctx, base.recorded(), sides[0].recorded(), sides[1].recorded())
			})
		}
	}
}

func TestReplayTellsEqualRowsApartByTheirNumber(t *testing.T) {
	l := newLake(t)
	loose := declaring(column("id", contract.Int64), column("day", contract.Int32), column("n", contract.Float64))
	base := line{lake: l, table: l.write(values("(1, 1, 0.0), (1, 1, 0.0)"), loose)}
	a, b := base.append("(1, 1, '-0.0'::DOUBLE), (1, 1, 0.0)").compact(), base.append("(1, 1, 0.0)").compact()
	l.expectState("equal rows", "1:-0.0 1:0.0 1:0.0 1:0.0 1:0.0", func(files scan.Files) (catalog.State, error) {
		return files.Replay(l.ctx, base.recorded(), a.recorded(), b.recorded())
	})
}

func TestUndoByRows(t *testing.T) {
	l := newLake(t)
	before := line{lake: l, table: l.write(values("(1, 1, 0)"), keyed)}
	after := before.append("(2, 1, 0), (3, 1, 0), (4, 1, 0)")
	for want, head := range map[string]line{
		"1:0 5:0":                   after.append("(5, 1, 0)").compact(),
		"1:1":                       after.upsert("(1, 1, 1)"),
		"both wrote the key id = 2": after.upsert("(2, 1, 0)"),
		"where id = 3":              after.delete("id = 3"),
	} {
		l.expectState(want, want, func(files scan.Files) (catalog.State, error) {
			return files.Undo(l.ctx, before.recorded(), after.recorded(), head.recorded())
		})
	}
}
