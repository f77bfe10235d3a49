package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/writemode"
)

// An upsert, a delete or a compaction leaves files that say little about which rows changed. After one of them,
// a replay compares rows: first by their places, and then by their values, since a row that only moved has not changed.

// change is how the rows of one version differ from those of another.
type change struct {
	before, after Part
	// left and came are the places in use only before, and only after.
	left, came icetable.Rows
	// removed and added are those of them that hold no row that only moved. They are nil until compare has run.
	removed, added icetable.Rows
}

// changeOf reads both versions, of which either may be nil, with the columns of a third.
func changeOf(ctx context.Context, from, to, as *icetable.Table) (*change, error) {
	var parts [2]Part
	for i, t := range []*icetable.Table{from, to} {
		data, deletes, err := t.Entries(ctx)
		if err != nil {
			return nil, err
		}
		parts[i] = Part{table: cmp.Or(t, as), fields: as.Metadata().Schema().Fields(), data: data, deletes: deletes}
	}
	var live [2]icetable.Rows
	for i, p := range parts {
		var err error
		if live[i], err = p.Of(p.listing().Except(parts[1-i].listing())).live(ctx); err != nil {
			return nil, err
		}
	}
	return &change{before: parts[0], after: parts[1], left: live[0].Except(live[1]), came: live[1].Except(live[0])}, nil
}

// compare returns the rows that the change removed, and those that it added.
func (c *change) compare(ctx context.Context) ([]Part, error) {
	if c.removed == nil {
		left, err := unmatched(ctx, c.before.Only(c.left), c.after.Only(c.came))
		if err != nil {
			return nil, err
		}
		c.removed, c.added = left[0], left[1]
	}
	return []Part{c.before.Only(c.removed), c.after.Only(c.added)}, nil
}

// among returns some of the changed rows that find picks by their values, if there are any. It compares only those, since a compaction may have moved very many.
func (c *change) among(ctx context.Context, find func(Part) (icetable.Rows, error)) (Part, error) {
	parts := [2]Part{c.before.Only(c.left), c.after.Only(c.came)}
	for i, p := range parts {
		found, err := find(p)
		if err != nil {
			return Part{}, err
		}
		parts[i] = p.Only(found)
	}
	left, err := unmatched(ctx, parts[0], parts[1])
	if len(left[0]) > 0 {
		return parts[0].Only(left[0]), err
	}
	return parts[1].Only(left[1]), err
}

// side is a change, with the rows that its writes claim.
type side struct {
	*change
	icetable.Claims
	keys icetable.Keys
}

func sideOf(ctx context.Context, base, t *icetable.Table, scope writemode.Scope) (s side, err error) {
	if s.Claims, err = t.ClaimsSince(ctx, base); err != nil {
		return s, err
	}
	if s.Replaced {
		return s, icetable.ErrReplaced
	}
	if s.keys, err = t.Warehouse().Keys(ctx, scope.Keys); err != nil {
		return s, err
	}
	s.change, err = changeOf(ctx, base, t, t)
	return s, err
}

// replayRows is icetable.Replay by rows. It returns a Conflict if either side changed a row that the other claims.
func replayRows(ctx context.Context, name string, base, source, target *icetable.Table, scopes [2]writemode.Scope) (*icetable.Table, error) {
	ours, err := sideOf(ctx, base, source, scopes[0])
	if err != nil {
		return nil, err
	}
	w, err := icetable.Join(ctx, name, base, source, target, ours.Claims)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	theirs, err := sideOf(ctx, base, target, scopes[1])
	if err != nil {
		return nil, err
	}
	for _, check := range []func(context.Context, side, side) error{checkSharedKeys, checkPartitions} {
		if err := check(ctx, ours, theirs); err != nil {
			return nil, err
		}
	}
	if err := theirs.checkClaims(ctx, ours.change); err != nil {
		return nil, err
	}
	if err := ours.checkClaims(ctx, theirs.change); err != nil {
		return nil, err
	}
	return apply(ctx, w, ours.change, theirs.change)
}

// undoRows is icetable.UndoAppend by rows. later is the scope of the writes from after to head.
func undoRows(ctx context.Context, name string, before, after, head *icetable.Table, later writemode.Scope) (*icetable.Table, error) {
	theirs, err := sideOf(ctx, after, head, later)
	if err != nil {
		return nil, err
	}
	undoing, err := changeOf(ctx, after, before, head)
	if err == nil {
		_, err = undoing.compare(ctx)
	}
	if err != nil {
		return nil, err
	}
	if len(undoing.added) > 0 {
		return nil, icetable.Conflict("it did more than append")
	}
	if err := theirs.checkClaims(ctx, undoing); err != nil {
		return nil, err
	}
	w, err := head.Edit(ctx, name)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	return apply(ctx, w, undoing, theirs.change)
}

// checkSharedKeys finds a key that both sides wrote, even if that changed no row on either.
func checkSharedKeys(ctx context.Context, a, b side) error {
	if len(a.keys.Files) == 0 || len(b.keys.Files) == 0 {
		return nil
	}
	if !slices.Equal(a.keys.Fields, b.keys.Fields) {
		return icetable.ErrOtherKey
	}
	written := Loose(a.after.table, a.keys.Files)
	shared, err := written.FindKeys(ctx, b.keys)
	if err != nil || len(shared) == 0 {
		return err
	}
	return keyConflict(ctx, written.Only(shared), b.keys)
}

func keyConflict(ctx context.Context, rows Part, keys icetable.Keys) error {
	key, err := rows.firstKey(ctx, keys.Fields)
	if err != nil {
		return err
	}
	return icetable.Conflict("both wrote the key " + key)
}

// checkPartitions keeps the sides to different partitions, if one has a write that claims whole ones.
func checkPartitions(ctx context.Context, a, b side) error {
	if !a.Partitions && !b.Partitions {
		return nil
	}
	writer := map[string]*change{}
	for _, c := range []*change{a.change, b.change} {
		parts, err := c.compare(ctx)
		if err != nil {
			return err
		}
		for _, file := range slices.Concat(parts[0].Files(), parts[1].Files()) {
			if cmp.Or(writer[icetable.Partition(file)], c) != c {
				return icetable.ErrOverlap
			}
			writer[icetable.Partition(file)] = c
		}
	}
	return nil
}

// checkClaims refuses another side's change to a row that has one of this side's keys, or passes one of its filters.
func (s side) checkClaims(ctx context.Context, other *change) error {
	rows, err := other.among(ctx, func(p Part) (icetable.Rows, error) { return p.FindKeys(ctx, s.keys) })
	if err != nil {
		return err
	}
	if len(rows.data) > 0 {
		return keyConflict(ctx, rows, s.keys)
	}
	for _, encoded := range slices.Compact(slices.Sorted(slices.Values(s.Filters))) {
		filter, err := decodeFilter(s.after.table, encoded)
		if err != nil {
			return err
		}
		if rows, err = other.among(ctx, func(p Part) (icetable.Rows, error) { return p.Find(ctx, filter) }); err != nil {
			return err
		}
		if len(rows.data) > 0 {
			return icetable.Conflict("one deleted or overwrote the rows where " + filter.SQL + ", and the other wrote such a row")
		}
	}
	return nil
}

// apply makes one change in the version that another has led to. Both start from the same version.
func apply(ctx context.Context, w *icetable.Writer, ours, theirs *change) (*icetable.Table, error) {
	if _, err := ours.compare(ctx); err != nil {
		return nil, err
	}
	inPlace := ours.removed.Except(theirs.left)
	gone := inPlace
	if moved := ours.removed.Except(inPlace); len(moved) > 0 {
		similar, err := theirs.after.Only(theirs.came).resembling(ctx, theirs.before.Only(moved))
		if err != nil {
			return nil, err
		}
		left, err := unmatched(ctx, theirs.before.Only(moved), theirs.after.Only(similar))
		if err != nil {
			return nil, err
		}
		if len(left[0]) > 0 {
			return nil, icetable.Conflict("both changed or deleted the same row")
		}
		gone = gone.With(similar.Except(left[1]))
	}
	if err := theirs.after.Remove(ctx, w, gone); err != nil {
		return nil, err
	}
	listing := theirs.after.listing()
	shared := slices.DeleteFunc(ours.after.Only(ours.added).Files(), func(file iceberg.DataFile) bool {
		return listing.Has(file) || int64(ours.added[file.FilePath()].Count()) < file.Count()
	})
	for _, file := range shared {
		if err := w.Share(ours.after.table, file); err != nil {
			return nil, err
		}
	}
	if err := ours.after.Only(ours.added.Except(allOf(shared))).CopyTo(ctx, w); err != nil {
		return nil, err
	}
	return w.Commit()
}
