package icetable

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Conflict says why two changes to a table cannot both be kept.
type Conflict string

func (c Conflict) Error() string { return string(c) }

// The conflicts that a replay finds whether it goes by files or by rows.
const (
	ErrReplaced     = Conflict("one side replaced the whole table")
	ErrOverlap      = Conflict("one side overwrote a partition that the other also wrote")
	errColumns      = Conflict("their columns differ")
	errPartitioning = Conflict("they are partitioned differently")
)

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

	if len(s.remove) > 0 {
		s.mode = writemode.Overwrite
	}
	claims, err := t.ClaimsSince(ctx, base)
	s.filters = claims.Filters
	switch {
	case claims.Replaced:
		s.mode = writemode.Replace
	case claims.Partitions || len(claims.Filters) > 0:
		s.mode = writemode.Overwrite
	}
	return s, err
}

// Claims are the parts of a table that some writes decided wholly, so that nobody else may have written there.
type Claims struct {
	Replaced bool
	// Filters were given to Writer.Drop.
	Filters []string
	// Partitions is set if a write did more than append, and did not say by which rule. It claims each partition that it changed.
	Partitions bool
}

// ClaimsSince returns the claims of the writes that t has and base, which may be nil, lacks.
func (t *Table) ClaimsSince(ctx context.Context, base *Table) (claims Claims, err error) {
	snapshots, err := t.snapshotsSince(ctx, base)
	for _, snapshot := range snapshots {
		var filters []string
		switch {
		case replacesAll(snapshot):
			claims.Replaced = true
		case json.Unmarshal([]byte(snapshot.Summary[filtersKey]), &filters) == nil:
			claims.Filters = append(claims.Filters, filters...)
		case snapshot.Operation() != "append" && snapshot.Summary[byRowKey] == "":
			claims.Partitions = true
		}
	}
	return claims, err
}

// deleteSet names the delete files, but for those that apply only to a removed
// data file. Deletion vectors share their files, so a path alone would not do.
func deleteSet(deletes []iceberg.ManifestEntry, removed []iceberg.DataFile) map[[2]string]bool {
	set, gone := map[[2]string]bool{}, paths(removed)
	for _, file := range DataFiles(deletes) {
		if data := dataFileOf(file); !gone[data] {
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
	d, err := join(base, source, target)
	if err != nil {
		return nil, err
	}
	defer d.abandon(ctx)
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
	for i, file := range ours.add {
		if ours.add[i], err = d.describeAgain(file, source.metadata); err != nil {
			return nil, err
		}
	}
	ours.replayed = source.metadata.CurrentSnapshotID
	return d.commit(ctx, ours.edit)
}

// Join starts the version of a replay that goes by rows. The caller gives it the rows that source
// changed since base, and the claims of those writes. It returns a Conflict unless both have one schema.
func Join(ctx context.Context, name string, base, source, target *Table, claims Claims) (*Writer, error) {
	d, err := join(base, source, target)
	if err != nil {
		return nil, err
	}
	w, err := newWriter(ctx, d, name, writemode.Overwrite)
	if err == nil {
		w.edit.byRow, w.edit.filters, w.edit.replayed = !claims.Partitions, claims.Filters, source.metadata.CurrentSnapshotID
	}
	return w, err
}

// join returns a draft on target, with source's contract if only source changed that.
func join(base, source, target *Table) (*draft, error) {
	a, b := source.metadata, target.metadata
	if !sameFields(a.Schema().Fields(), b.Schema().Fields()) {
		return nil, errColumns
	}
	if !slices.Equal(source.PartitionedBy(), target.PartitionedBy()) {
		return nil, errPartitioning
	}
	d := &draft{warehouse: target.warehouse, base: target, metadata: target.Next()}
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
	return d, nil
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
		return ErrReplaced
	case a.deletesChanged || b.deletesChanged:
		return Conflict("one side deleted single rows")
	case a.mode == writemode.Append && b.mode == writemode.Append:
		return nil
	}
	touched := map[string]bool{}
	for _, file := range slices.Concat(a.add, a.remove) {
		touched[Partition(file)] = true
	}
	if slices.ContainsFunc(slices.Concat(b.add, b.remove), func(file iceberg.DataFile) bool { return touched[Partition(file)] }) {
		return ErrOverlap
	}
	// A filter also covers the partitions in it that were empty and stayed so.
	for _, pair := range [][2]side{{a, b}, {b, a}} {
		for _, filter := range pair[0].filters {
			found, err := matches(ctx, pair[1].table, pair[1].add, filter)
			if err != nil {
				return err
			}
			if found {
				return ErrOverlap
			}
		}
	}
	return nil
}

// specOf returns the partitioning of a data file of another version.
func (d *draft) specOf(file iceberg.DataFile, from *icemeta.Metadata) (iceberg.PartitionSpec, error) {
	id := int(file.SpecID())
	was, is := from.Spec(id), d.metadata.Spec(id)
	if was == nil || is == nil || !was.SameFields(*is) {
		return iceberg.PartitionSpec{}, errPartitioning
	}
	return is.Bind()
}

// describeAgain describes another version's data file without the row ids that it had there.
func (d *draft) describeAgain(file iceberg.DataFile, from *icemeta.Metadata) (iceberg.DataFile, error) {
	spec, err := d.specOf(file, from)
	if err != nil {
		return nil, err
	}
	return describe(spec, iceberg.EntryContentData, file.FilePath(), file.Partition(), parquetfile.Metrics{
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
