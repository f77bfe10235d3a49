package icetable

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Conflict says why two changes to a table cannot both be kept.
type Conflict string

func (c Conflict) Error() string { return string(c) }

// Matcher reports whether a filter that was given to Writer.Drop matches any
// row in these data files of t.
type Matcher func(ctx context.Context, t *Table, files []iceberg.DataFile, filter string) (bool, error)

// side is what one line of history did to a table since a common version.
type side struct {
	table *Table
	edit
	deletesChanged bool
}

func sideOf(ctx context.Context, base, t *Table) (side, error) {
	s := side{table: t, edit: edit{mode: writemode.Append}}
	oldData, oldDeletes, err := base.Entries(ctx)
	if err != nil {
		return s, err
	}
	data, deletes, err := t.Entries(ctx)
	if err != nil {
		return s, err
	}
	s.add, s.remove = except(DataFiles(data), DataFiles(oldData)), except(DataFiles(oldData), DataFiles(data))
	s.deletesChanged = !maps.Equal(deleteSet(oldDeletes, s.remove), deleteSet(deletes, s.remove))

	var ancestor *int64
	if base != nil {
		ancestor = base.metadata.CurrentSnapshotID
	}
	// After an earlier replay, base is not among t's snapshots, but a copy of its changes is.
	snapshots, _ := t.metadata.Since(ancestor)
	inBase := func(id int64) bool { return base != nil && base.metadata.Snapshot(&id) != nil }
	if len(s.remove) > 0 {
		s.mode = writemode.Overwrite
	}
	for _, snapshot := range snapshots {
		if inBase(snapshot.ID) {
			break
		}
		if original, err := strconv.ParseInt(snapshot.Summary[replayedKey], 10, 64); err == nil && inBase(original) {
			continue
		}
		if snapshot.Summary[icemeta.ReplacedKey] != "" {
			s.mode = writemode.Replace
			break
		}
		var filters []string
		if json.Unmarshal([]byte(snapshot.Summary[filtersKey]), &filters) == nil || snapshot.Operation() != "append" {
			s.mode, s.filters = writemode.Overwrite, append(s.filters, filters...)
		}
	}
	return s, nil
}

// deleteSet names the delete files, but for those that apply only to a removed
// data file. Deletion vectors share their files, so a path alone would not do.
func deleteSet(deletes []iceberg.ManifestEntry, removed []iceberg.DataFile) map[[2]string]bool {
	set, gone := map[[2]string]bool{}, paths(removed)
	for _, file := range DataFiles(deletes) {
		if data := DataFileOf(file); !gone[data] {
			set[[2]string{file.FilePath(), data}] = true
		}
	}
	return set
}

// KeepsRowsOf reports whether t has all of base's data files, and no other delete files.
func (t *Table) KeepsRowsOf(ctx context.Context, base *Table) (bool, error) {
	s, err := sideOf(ctx, base, t)
	return len(s.remove) == 0 && !s.deletesChanged, err
}

// except returns the files of a that b lacks.
func except(a, b []iceberg.DataFile) []iceberg.DataFile {
	known := paths(b)
	return slices.DeleteFunc(slices.Clone(a), func(file iceberg.DataFile) bool { return known[file.FilePath()] })
}

// DataFiles returns the files that manifest entries describe.
func DataFiles(entries []iceberg.ManifestEntry) []iceberg.DataFile {
	files := make([]iceberg.DataFile, len(entries))
	for i, entry := range entries {
		files[i] = entry.DataFile()
	}
	return files
}

// Replay returns target with what source did since base, which is nil if both
// made the table. No data is copied. It returns a Conflict unless both only
// appended or overwrote different partitions, under one schema.
func Replay(ctx context.Context, base, source, target *Table, matches Matcher) (*Table, error) {
	a, b := source.metadata, target.metadata
	if !sameFields(a.Schema().Fields(), b.Schema().Fields()) {
		return nil, Conflict("their columns differ")
	}
	ours, err := sideOf(ctx, base, source)
	if err != nil {
		return nil, err
	}
	theirs, err := sideOf(ctx, base, target)
	if err != nil {
		return nil, err
	}
	// Files that both have came through an earlier replay.
	ours.add, theirs.add = except(ours.add, theirs.add), except(theirs.add, ours.add)
	if err := checkConflict(ctx, ours, theirs, matches); err != nil {
		return nil, err
	}
	d := &draft{warehouse: target.warehouse, base: target, metadata: target.Next()}
	defer d.abandon(ctx)
	if base != nil && sameContract(base, target) && !sameContract(base, source) {
		d.metadata.CurrentSchemaID = d.metadata.AddSchema(a.Schema())
		if err := d.metadata.SetContract(source.contract, source.Declared()); err != nil {
			return nil, err
		}
		outside, err := a.Outside()
		if err != nil {
			return nil, err
		}
		d.metadata.SetOutside(outside)
	}
	for i, file := range ours.add {
		if ours.add[i], err = d.describeAgain(file, a); err != nil {
			return nil, err
		}
	}
	ours.replayed = a.CurrentSnapshotID
	return d.commit(ctx, ours.edit)
}

func sameContract(a, b *Table) bool {
	x, _ := json.Marshal(a.contract) // both were read from JSON
	y, _ := json.Marshal(b.contract)
	return string(x) == string(y)
}

// sameFields compares all that affects how files are read.
func sameFields(a, b []iceberg.NestedField) bool {
	return slices.EqualFunc(a, b, func(x, y iceberg.NestedField) bool {
		if x.ID != y.ID || x.Name != y.Name || x.Required != y.Required || x.Type.Type() != y.Type.Type() {
			return false
		}
		if !reflect.DeepEqual(x.InitialDefault, y.InitialDefault) {
			return false
		}
		if nested, ok := x.Type.(iceberg.NestedType); ok {
			return sameFields(nested.Fields(), y.Type.(iceberg.NestedType).Fields())
		}
		return x.Type.Equals(y.Type)
	})
}

func checkConflict(ctx context.Context, a, b side, matches Matcher) error {
	switch {
	case !a.mode.KeepsRows() || !b.mode.KeepsRows():
		return Conflict("one side replaced the whole table")
	case a.deletesChanged || b.deletesChanged:
		return Conflict("one side deleted single rows")
	case !slices.Equal(a.table.PartitionedBy(), b.table.PartitionedBy()):
		return Conflict("they are partitioned differently")
	case a.mode == writemode.Append && b.mode == writemode.Append:
		return nil
	}
	const overlap = Conflict("one side overwrote a partition that the other also wrote")
	touched := map[string]bool{}
	for _, file := range slices.Concat(a.add, a.remove) {
		touched[Partition(file)] = true
	}
	if slices.ContainsFunc(slices.Concat(b.add, b.remove), func(file iceberg.DataFile) bool { return touched[Partition(file)] }) {
		return overlap
	}
	// A filter also covers the partitions in it that were empty and stayed so.
	for _, pair := range [][2]side{{a, b}, {b, a}} {
		for _, filter := range pair[0].filters {
			found, err := matches(ctx, pair[1].table, pair[1].add, filter)
			if err != nil {
				return err
			}
			if found {
				return overlap
			}
		}
	}
	return nil
}

// describeAgain describes another version's data file without the row ids that it had there.
func (d *draft) describeAgain(file iceberg.DataFile, from *icemeta.Metadata) (iceberg.DataFile, error) {
	id := int(file.SpecID())
	was, is := from.Spec(id), d.metadata.Spec(id)
	if was == nil || is == nil || !was.SameFields(*is) {
		return nil, Conflict("they are partitioned differently")
	}
	spec, err := is.Bind()
	if err != nil {
		return nil, err
	}
	return describe(spec, file.FilePath(), file.Partition(), parquetfile.Metrics{
		Rows: file.Count(), Size: file.FileSizeBytes(), RowGroupOffsets: file.SplitOffsets(), Sizes: file.ColumnSizes(),
		Values: file.ValueCounts(), Nulls: file.NullValueCounts(), NaNs: file.NaNValueCounts(),
		Lower: file.LowerBoundValues(), Upper: file.UpperBoundValues(),
	})
}

// UndoAppend returns head without the files that after added to before, which
// may be nil. It returns a Conflict if that was no append, or if head has
// rewritten any of them since.
func UndoAppend(ctx context.Context, before, after, head *Table) (*Table, error) {
	appended, err := sideOf(ctx, before, after)
	if err != nil {
		return nil, err
	}
	if len(appended.remove) > 0 || appended.deletesChanged {
		return nil, Conflict("it did more than append")
	}
	live, _, err := head.Entries(ctx)
	if err != nil {
		return nil, err
	}
	if len(except(appended.add, DataFiles(live))) > 0 {
		return nil, Conflict("the files that it added have been rewritten or removed since")
	}
	d := &draft{warehouse: head.warehouse, base: head, metadata: head.Next()}
	defer d.abandon(ctx)
	return d.commit(ctx, edit{mode: writemode.Overwrite, remove: appended.add})
}
