package icetable_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/writemode"
)

// aged adds snapshots that change no row.
func (w warehouse) aged(t *icetable.Table, snapshots int) *icetable.Table {
	for range snapshots {
		t = w.write(change(t, writemode.Append), nil)
	}
	return t
}

// collect removes the files that none of the versions needs.
func (w warehouse) collect(versions ...*icetable.Table) {
	needed := map[string]bool{}
	for _, t := range versions {
		check(w.Walk(w.ctx, t.Location(), func(location string, _ int64) bool {
			seen := needed[location]
			needed[location] = true
			return !seen
		}))
	}
	check(w.Remove(w.ctx, slices.DeleteFunc(w.stored(), func(location string) bool { return needed[location] })))
}

func (w warehouse) historyFiles() []string {
	return slices.DeleteFunc(w.stored(), func(location string) bool { return !strings.HasSuffix(location, "-history.gz") })
}

// takesTwo is a Matcher for which "the filter" takes the partition 2, and any other filter every row.
func takesTwo(_ context.Context, _ *icetable.Table, files []iceberg.DataFile, filter string) (bool, error) {
	return slices.ContainsFunc(files, func(file iceberg.DataFile) bool { return filter != "the filter" || inPartition(file, 2) }), nil
}

func (w warehouse) conflicts(base, source, target *icetable.Table) bool {
	_, err := icetable.Replay(w.ctx, base, source, target, takesTwo)
	_, refused := errors.AsType[icetable.Conflict](err)
	if !refused {
		check(err)
	}
	return refused
}

// unflushed is a warehouse for tests of many commits.
func unflushed(t *testing.T) warehouse {
	w := newWarehouse(t)
	w.Warehouse = icetable.Scratch(w.dir)
	return w
}

func TestEachAppendAddsAboutTheSameMetadata(t *testing.T) {
	w := unflushed(t)
	var version *icetable.Table
	var ids, sizes []int64
	for id := range int64(300) {
		version, ids = w.write(change(version, writemode.Append), rowsOf(id)), append(ids, id)
		if len(ids)%100 != 0 {
			continue
		}
		var size int64
		for _, location := range w.stored() {
			if strings.Contains(location, "/metadata/") {
				size += must(os.Stat(strings.TrimPrefix(location, "file://"))).Size()
			}
		}
		sizes = append(sizes, size)
	}
	if second, third := sizes[1]-sizes[0], sizes[2]-sizes[1]; third > second*11/10 || third > 100*30_000 {
		t.Errorf("the metadata has %v bytes after each hundred appends", sizes)
	}
	w.expect(version, ids...)
	data, _, err := version.Entries(w.ctx)
	check(err)
	for i, entry := range data {
		if want := int64(i + 1); entry.SequenceNum() != want || *entry.FileSequenceNum() != want {
			t.Fatalf("file %d has the sequence number %d", want, entry.SequenceNum())
		}
	}
}

func TestReplayKnowsAnOverwriteOfAnyAge(t *testing.T) {
	w := newWarehouse(t)
	base := w.aged(w.overwrite(w.write(change(nil, writemode.Replace, "n"), rowsOf(1)), 9, nil), 3)
	inside, outside := w.write(change(base, writemode.Append), rowsOf(2)), w.write(change(base, writemode.Append), rowsOf(3))
	overwritten, appended := w.overwrite(base, 2, nil), base
	for age := 0; age < 40; age += 3 {
		if !w.conflicts(base, overwritten, inside) || !w.conflicts(base, inside, overwritten) {
			t.Errorf("after %d commits, rows inside the filter are let in", age)
		}
		if w.conflicts(base, overwritten, outside) {
			t.Errorf("after %d commits, rows outside the filter conflict", age)
		}
		if w.conflicts(base, appended, inside) {
			t.Errorf("after %d commits, an overwrite from before the common version conflicts", age)
		}
		overwritten, appended = w.aged(overwritten, 3), w.aged(appended, 3)
		w.collect(base, inside, outside, overwritten, appended)
	}
	if n := len(overwritten.Metadata().Snapshots); n > 24 {
		t.Errorf("%d snapshots are listed", n)
	}
}

func TestHistoryGoesOnInFurtherFiles(t *testing.T) {
	w := unflushed(t)
	base := w.write(change(nil, writemode.Replace, "n"), rowsOf(1))
	inside, outside := w.write(change(base, writemode.Append), rowsOf(2)), w.write(change(base, writemode.Append), rowsOf(3))
	old := w.aged(w.overwrite(base, 2, nil), 560)
	if !w.conflicts(base, old, inside) || w.conflicts(base, old, outside) {
		t.Error("the overwrite is forgotten")
	}
	files := 0
	check(w.Walk(w.ctx, old.Location(), func(location string, _ int64) bool {
		files += strings.Count(location, "-history.gz")
		return true
	}))
	if files != 2 {
		t.Errorf("it needs %d history files, want 2", files)
	}
}

// The first release collects history files as garbage, and replays without them.
func TestWithoutHistoryOnlyAppendsAreReplayed(t *testing.T) {
	w := newWarehouse(t)
	base := w.write(change(nil, writemode.Replace, "n"), rowsOf(1))
	other := w.write(change(base, writemode.Append), rowsOf(2))
	overwritten, appended := w.aged(w.overwrite(base, 2, rowsOf(5)), 30), w.aged(w.write(change(base, writemode.Append), rowsOf(5)), 30)
	for range 2 {
		check(w.Remove(w.ctx, w.historyFiles()))
		w.collect(base, other, overwritten, appended)
		if !w.conflicts(base, overwritten, other) {
			t.Error("an overwrite is taken for an append")
		}
		w.expect(must(icetable.Replay(w.ctx, base, appended, other, takesTwo)), 1, 2, 5)
		overwritten, appended = w.aged(overwritten, 20), w.aged(appended, 20)
		if !w.conflicts(base, overwritten, other) {
			t.Error("after more commits, an overwrite is taken for an append")
		}
	}
}

func TestReplayKnowsAnOverwriteThatAnotherEngineExpired(t *testing.T) {
	w := newWarehouse(t)
	base := w.write(change(nil, writemode.Replace, "n"), rowsOf(1))
	overwritten := w.overwrite(base, 2, nil)
	later := w.aged(overwritten, 1)
	m := later.Next()
	m.RemoveSnapshots([]int64{overwritten.Metadata().Current().ID})
	expired := must(w.Save(w.ctx, later, m))
	if !w.conflicts(base, expired, w.write(change(base, writemode.Append), rowsOf(2))) {
		t.Error("rows inside the filter are let in")
	}
	if w.conflicts(base, expired, w.write(change(base, writemode.Append), rowsOf(3))) {
		t.Error("rows outside the filter conflict")
	}
}

func TestAnOldReplayIsNotCountedAgain(t *testing.T) {
	w := newWarehouse(t)
	first := w.write(change(nil, writemode.Replace, "n"), rowsOf(1))
	branch := w.overwrite(first, 2, nil)
	main := w.aged(must(icetable.Replay(w.ctx, first, branch, w.write(change(first, writemode.Append), rowsOf(3)), takesTwo)), 30)
	w.expect(must(icetable.Replay(w.ctx, branch, w.write(change(branch, writemode.Append), rowsOf(2)), main, takesTwo)), 1, 2, 3)
}

func TestAnOldAppendCanBeUndone(t *testing.T) {
	w := newWarehouse(t)
	first := w.write(change(nil, writemode.Replace), rowsOf(0))
	second := w.write(change(first, writemode.Append), rowsOf(1))
	head, want := second, []int64{0}
	for id := int64(2); id < 30; id++ {
		head, want = w.write(change(head, writemode.Append), rowsOf(id)), append(want, id)
	}
	w.collect(first, second, head)
	w.expect(must(icetable.UndoAppend(w.ctx, first, second, head)), want...)
}

func TestSnapshotsThatOtherEnginesAskForStayListed(t *testing.T) {
	w := newWarehouse(t)
	first := w.write(change(nil, writemode.Replace), rowsOf(1))
	m, tagged := first.Next(), first.Metadata().Current().ID
	check(m.SetRef("v1", icemeta.Ref{SnapshotID: tagged, Type: "tag"}))
	m.Properties["history.expire.min-snapshots-to-keep"] = "30"
	m = w.aged(must(w.Save(w.ctx, first, m)), 38).Metadata()
	if line, _ := m.Since(nil); len(line) != 30 || m.Snapshot(&tagged) == nil {
		t.Errorf("it lists a line of %d snapshots, and the tagged one as %v", len(line), m.Snapshot(&tagged))
	}
}

func TestTakingAnotherEnginesFilesRemovesNoneOfTheBase(t *testing.T) {
	w := newWarehouse(t)
	base := w.aged(w.write(change(nil, writemode.Replace), rowsOf(1)), 25)
	m := base.Next()
	m.Statistics = []icemeta.Statistics{{SnapshotID: m.Current().ID, Path: m.Location + "/metadata/counts.puffin", Size: 1}}
	check(os.WriteFile(strings.TrimPrefix(m.Statistics[0].Path, "file://"), []byte{0}, 0o600))
	base = must(w.Save(w.ctx, base, m))
	before := w.stored()
	writer := must(w.NewWriter(w.ctx, change(base, writemode.Append)))
	check(writer.Take(must(writer.Blank())))
	writer.Abort()
	if after := w.stored(); !slices.Equal(after, before) {
		t.Errorf("%d files are left of %d", len(after), len(before))
	}
}
