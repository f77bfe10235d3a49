package icetable_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/writemode"
)

func matchesNothing(context.Context, *icetable.Table, []iceberg.DataFile, string) (bool, error) {
	return false, nil
}

// Each side appends to or overwrites one partition. They conflict only if it is the same, and not both append.
func TestReplayKeepsBothChangesOrRefuses(t *testing.T) {
	w := newWarehouse(t)
	base := w.write(change(nil, writemode.Replace, "n"), rowsOf(0, 1, 2))
	for seed := range uint64(16) {
		r, want := rand.New(rand.NewPCG(seed, 0)), []int64{0, 1, 2, 10, 11}
		var sides [2]*icetable.Table
		partitions, overwrote := [2]int32{r.Int32N(3), r.Int32N(3)}, false
		for i, n := range partitions {
			rows := []row{{ID: int64(10 + i), N: &n}}
			if r.IntN(2) == 0 {
				sides[i] = w.write(change(base, writemode.Append), rows)
				continue
			}
			sides[i], overwrote = w.overwrite(base, n, rows), true
			want = slices.DeleteFunc(want, func(id int64) bool { return id == int64(n) })
		}
		before := w.stored()
		merged, err := icetable.Replay(w.ctx, base, sides[0], sides[1], matchesNothing)
		_, refused := errors.AsType[icetable.Conflict](err)
		switch {
		case refused != (overwrote && partitions[0] == partitions[1]):
			t.Errorf("seed %d: got %v", seed, err)
		case !refused:
			w.expect(must(merged, err), want...)
		case !slices.Equal(before, w.stored()):
			t.Errorf("seed %d: a refused replay left files", seed)
		}
	}
}

func TestReplayAsksWhetherAFilterTakesTheOtherSidesRows(t *testing.T) {
	w := newWarehouse(t)
	base := w.write(change(nil, writemode.Replace, "n"), rowsOf(1))
	overwritten, appended := w.overwrite(base, 1, nil), w.write(change(base, writemode.Append), rowsOf(2))
	_, err := icetable.Replay(w.ctx, base, overwritten, appended, func(_ context.Context, _ *icetable.Table, files []iceberg.DataFile, filter string) (bool, error) {
		return filter == "the filter" && len(files) == 1 && inPartition(files[0], 2), nil
	})
	if _, refused := errors.AsType[icetable.Conflict](err); !refused {
		t.Errorf("got %v", err)
	}
}

func TestUndoTakesBackOnlyAnAppend(t *testing.T) {
	w := newWarehouse(t)
	first := w.write(change(nil, writemode.Append, "n"), rowsOf(1))
	second := w.write(change(first, writemode.Append), rowsOf(2, 3))
	head := w.overwrite(second, 1, rowsOf(4))
	w.expect(must(icetable.UndoAppend(w.ctx, first, second, head)), 4)
	w.expect(must(icetable.UndoAppend(w.ctx, nil, first, second)), 2, 3)
	if _, err := icetable.UndoAppend(w.ctx, second, head, head); !errors.Is(err, icetable.Conflict("it did more than append")) {
		t.Errorf("got %v", err)
	}
}
