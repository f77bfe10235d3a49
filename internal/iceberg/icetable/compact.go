package icetable

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/writemode"
)

// A data file below this size is joined with others of its partition.
const smallFileBytes = fileBytes / 4

// Compactable returns, partition by partition, the data files that have deleted rows, and the small ones that can join another.
func (l Listing) Compactable() (groups [][]iceberg.DataFile) {
	hasDeletes := func(file iceberg.DataFile) bool { return len(l.applying[file.FilePath()]) > 0 }
	index := map[string]int{}
	for _, file := range DataFiles(l.Data) {
		if file.FileSizeBytes() >= smallFileBytes && !hasDeletes(file) {
			continue
		}
		i, found := index[Partition(file)]
		if !found {
			i, index[Partition(file)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], file)
	}
	return slices.DeleteFunc(groups, func(group []iceberg.DataFile) bool { return len(group) == 1 && !hasDeletes(group[0]) })
}

// Compaction starts a version with t's rows, without some data files and the delete files that only they need.
// The caller writes their rows again. It returns nil if that version would have t's files.
func (t *Table) Compaction(ctx context.Context, name string, listing Listing, files []iceberg.DataFile) (*Writer, error) {
	gone := slices.Concat(files, listing.spent(files))
	if len(gone) == 0 {
		return nil, nil
	}
	w, err := t.Edit(ctx, name)
	if err == nil {
		w.edit.remove, w.edit.sameRows = gone, true
	}
	return w, err
}

// CarryCompaction returns head with the files that compacted has in place of base's. No data is
// copied. It returns a Conflict if head has changed any of the rows that those files hold, or has other columns.
func CarryCompaction(ctx context.Context, base, compacted, head *Table) (*Table, error) {
	// After a revert or --prefer, head may have a narrower type than the new files, or a column that they left out.
	if !sameFields(compacted.metadata.Schema().Fields(), head.metadata.Schema().Fields()) {
		return nil, errColumns
	}
	var listings [3]Listing
	for i, t := range []*Table{base, compacted, head} {
		var err error
		if listings[i], err = t.List(ctx); err != nil {
			return nil, err
		}
	}
	before, after, now := listings[0], listings[1], listings[2]
	removed, added := before.Except(after), after.Except(before)
	isChanged := len(except(removed, before.Except(now))) < len(removed)
	if isChanged || len(after.DeletesOf(added...)) > 0 || slices.ContainsFunc(added, now.Has) {
		return nil, Conflict("another write has changed the files that were compacted")
	}
	d := &draft{warehouse: head.warehouse, base: head, metadata: head.Next()}
	defer d.abandon(ctx)
	for i, file := range added {
		var err error
		if added[i], err = d.describeAgain(file, compacted.metadata); err != nil {
			return nil, err
		}
	}
	return d.commit(ctx, edit{mode: writemode.Overwrite, byRow: true, sameRows: true, add: added, remove: slices.Concat(removed, now.spent(removed))})
}
