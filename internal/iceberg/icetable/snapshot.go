package icetable

import (
	"context"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/writemode"
)

// FixedProperties stop other engines from deleting files that another branch needs.
var FixedProperties = map[string]string{"gc.enabled": "false", "write.metadata.delete-after-commit.enabled": "false"}

// draft is a version in the making.
type draft struct {
	warehouse *Warehouse
	base      *Table
	metadata  *icemeta.Metadata
	written   []string
}

// edit is what a snapshot does to the files of its parent.
type edit struct {
	mode        writemode.Mode
	add, remove []iceberg.DataFile
	filters     []string
	// replayed is the snapshot, on another branch, up to which this repeats the changes.
	replayed *int64
	// byRow marks a change of single rows, which claims no partition. sameRows marks a compaction.
	byRow, sameRows bool
}

func (e edit) removesRows() bool {
	return len(e.remove) > 0 || slices.ContainsFunc(e.add, func(file iceberg.DataFile) bool { return file.ContentType() != iceberg.EntryContentData })
}

// Next returns a copy of the metadata to make the next version from. Its
// location is the present one, so a copied warehouse never writes to the original.
func (t *Table) Next() *icemeta.Metadata {
	m := t.metadata.Clone()
	m.Location = t.warehouse.Present(m.Location)
	return m
}

// Save writes metadata as the version after base, which may be nil.
func (w *Warehouse) Save(ctx context.Context, base *Table, metadata *icemeta.Metadata) (*Table, error) {
	d := &draft{warehouse: w, base: base, metadata: metadata}
	defer d.abandon(ctx)
	return d.save(ctx)
}

// newFile returns the key of a new file in the table's data or metadata folder.
func (d *draft) newFile(folder, suffix string) string {
	key := path.Join(path.Base(d.metadata.Location), folder, randomName()+suffix)
	d.written = append(d.written, d.warehouse.location(key))
	return key
}

func (d *draft) abandon(ctx context.Context) {
	d.warehouse.discard(ctx, d.written)
	d.written = nil
}

func (d *draft) save(ctx context.Context) (*Table, error) {
	m := d.metadata
	maps.Copy(m.Properties, FixedProperties)
	m.LastUpdated = max(m.LastUpdated, time.Now().UnixMilli())
	if n := len(m.SnapshotLog); n > 0 {
		m.LastUpdated = max(m.LastUpdated, m.SnapshotLog[n-1].Timestamp)
	}
	if d.base != nil {
		m.MetadataLog = append(m.MetadataLog, icemeta.MetadataLog{File: d.base.location, Timestamp: d.base.metadata.LastUpdated})
		m.MetadataLog = m.MetadataLog[max(0, len(m.MetadataLog)-keptMetadataFiles):]
		if err := d.shorten(ctx); err != nil {
			return nil, err
		}
	}
	c, err := m.Contract(m.Schema())
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	key := d.newFile("metadata", ".metadata.json")
	if err := storage.Write(ctx, d.warehouse.store, key, encoded); err != nil {
		return nil, err
	}
	if err := d.sync(); err != nil {
		return nil, err
	}
	t := &Table{warehouse: d.warehouse, location: d.warehouse.location(key), metadata: m, contract: c, written: d.written}
	d.written = nil
	return t, nil
}

// sync makes all the version's files durable at once, since they share their folders.
func (d *draft) sync() (err error) {
	keys := make([]string, len(d.written))
	for i, location := range d.written {
		if keys[i], err = key(location); err != nil {
			return err
		}
	}
	return d.warehouse.store.Sync(keys...)
}

// commit adds a snapshot and saves the version.
func (d *draft) commit(ctx context.Context, e edit) (*Table, error) {
	m := d.metadata
	m.NamePartitionFields()
	snapshot := icemeta.Snapshot{
		ID: 1 + rand.Int64N(1<<63-1), ParentID: m.CurrentSnapshotID, SequenceNumber: m.LastSequenceNumber + 1,
		Timestamp: max(time.Now().UnixMilli(), m.LastUpdated), SchemaID: new(m.CurrentSchemaID),
	}
	kept, moved, err := d.carryOver(ctx, snapshot.ID, e)
	if !e.mode.KeepsRows() && isLost(err) {
		err = nil // replacing a table is the way to be rid of a damaged one
	}
	if err != nil {
		return nil, err
	}
	snapshot.Summary = e.summary(m.Current(), moved)
	rewritten, err := d.writeManifests(ctx, snapshot.ID, moved)
	if err != nil {
		return nil, err
	}
	var added []iceberg.ManifestEntry
	for _, file := range e.add {
		added = append(added, iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &snapshot.ID, nil, nil, file))
	}
	fresh, err := d.writeManifests(ctx, snapshot.ID, added)
	if err != nil {
		return nil, err
	}
	if err := d.writeManifestList(ctx, &snapshot, slices.Concat(fresh, rewritten, kept)); err != nil {
		return nil, err
	}
	if err := m.AddSnapshot(snapshot); err != nil {
		return nil, err
	}
	main := m.Refs[icemeta.MainBranch]
	main.SnapshotID, main.Type = snapshot.ID, "branch"
	if err := m.SetRef(icemeta.MainBranch, main); err != nil {
		return nil, err
	}
	t, err := d.save(ctx)
	if err == nil && !e.mode.KeepsRows() && !e.removesRows() {
		t.onlyFiles = e.add
	}
	return t, err
}
