package icetable

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/catalog/icemeta"
	"github.com/lakepact/lakepact/internal/catalog/storage"
)

const (
	// These keep a commit's cost flat however often a table has been written.
	keptSnapshots     = 1000
	keptMetadataFiles = 100
	mostManifests     = 64

	// Keys of a snapshot's summary.
	replacedKey = icemeta.PropertyPrefix + "replaced"
	replayedKey = icemeta.PropertyPrefix + "replayed-snapshot"
	filtersKey  = icemeta.PropertyPrefix + "overwrite-filters"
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
	mode        Mode
	add, remove []iceberg.DataFile
	filters     []string
	// replayed is the snapshot, on another branch, up to which this repeats the changes.
	replayed *int64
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
	t := &Table{warehouse: d.warehouse, location: d.warehouse.location(key), metadata: m, contract: c, written: d.written}
	d.written = nil
	return t, nil
}

// commit adds a snapshot and saves the version.
func (d *draft) commit(ctx context.Context, e edit) (*Table, error) {
	m := d.metadata
	snapshot := icemeta.Snapshot{
		ID: 1 + rand.Int64N(1<<63-1), ParentID: m.CurrentSnapshotID, SequenceNumber: m.LastSequenceNumber + 1,
		Timestamp: max(time.Now().UnixMilli(), m.LastUpdated), SchemaID: new(m.CurrentSchemaID), Summary: e.summary(m.Current()),
	}
	manifests, err := d.keptManifests(ctx, snapshot.ID, e)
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
	if err := d.writeManifestList(ctx, &snapshot, append(fresh, manifests...)); err != nil {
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
	forgetOldSnapshots(m)
	return d.save(ctx)
}

func forgetOldSnapshots(m *icemeta.Metadata) {
	var old []int64
	for _, snapshot := range m.Snapshots[:max(0, len(m.Snapshots)-keptSnapshots)] {
		if !isNamed(m, snapshot.ID) {
			old = append(old, snapshot.ID)
		}
	}
	m.RemoveSnapshots(old)
}

// isNamed reports whether one of the table's own branches or tags points at a snapshot.
func isNamed(m *icemeta.Metadata, id int64) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.Refs)), func(ref icemeta.Ref) bool { return ref.SnapshotID == id })
}

// keptManifests carries the parent's manifests over. It writes anew those that
// lose a file, and joins the small ones when there are many.
func (d *draft) keptManifests(ctx context.Context, snapshotID int64, e edit) ([]iceberg.ManifestFile, error) {
	if e.mode == Replace {
		return nil, nil
	}
	manifests, err := d.warehouse.manifests(ctx, d.metadata.Current())
	if err != nil {
		return nil, err
	}
	manifests = slices.DeleteFunc(manifests, func(m iceberg.ManifestFile) bool { return !m.HasAddedFiles() && !m.HasExistingFiles() })
	small := func(m iceberg.ManifestFile) bool {
		return m.ManifestContent() == iceberg.ManifestContentData && m.Length() < 1<<20
	}
	crowded := len(slices.DeleteFunc(slices.Clone(manifests), func(m iceberg.ManifestFile) bool { return !small(m) })) >= mostManifests
	if len(e.remove) == 0 && !crowded {
		return manifests, nil
	}
	lists, err := d.warehouse.entries(ctx, manifests)
	if err != nil {
		return nil, err
	}
	removed := paths(e.remove)
	isRemoved := func(entry iceberg.ManifestEntry) bool { return removed[entry.DataFile().FilePath()] }
	var kept []iceberg.ManifestFile
	var moved []iceberg.ManifestEntry
	for i, manifest := range manifests {
		if !slices.ContainsFunc(lists[i], isRemoved) && (!crowded || !small(manifest)) {
			kept = append(kept, manifest)
			continue
		}
		for _, entry := range lists[i] {
			status, by := iceberg.EntryStatusEXISTING, entry.SnapshotID()
			if isRemoved(entry) {
				status, by = iceberg.EntryStatusDELETED, snapshotID
			}
			moved = append(moved, iceberg.NewManifestEntry(status, &by, new(entry.SequenceNum()), entry.FileSequenceNum(), entry.DataFile()))
		}
	}
	rewritten, err := d.writeManifests(ctx, snapshotID, moved)
	return append(rewritten, kept...), err
}

func paths(files []iceberg.DataFile) map[string]bool {
	set := make(map[string]bool, len(files))
	for _, file := range files {
		set[file.FilePath()] = true
	}
	return set
}

// writeManifests writes one manifest for each partition spec among the entries.
func (d *draft) writeManifests(ctx context.Context, snapshotID int64, entries []iceberg.ManifestEntry) ([]iceberg.ManifestFile, error) {
	bySpec := map[int][]iceberg.ManifestEntry{}
	for _, entry := range entries {
		id := int(entry.DataFile().SpecID())
		bySpec[id] = append(bySpec[id], entry)
	}
	var manifests []iceberg.ManifestFile
	for _, id := range slices.Sorted(maps.Keys(bySpec)) {
		spec, err := d.spec(id)
		if err != nil {
			return nil, err
		}
		var encoded bytes.Buffer
		key := d.newFile("metadata", "-m.avro")
		manifest, err := iceberg.WriteManifest(d.warehouse.location(key), &encoded, d.metadata.FormatVersion, spec, d.metadata.Schema(), snapshotID, bySpec[id])
		if err == nil {
			err = storage.Write(ctx, d.warehouse.store, key, encoded.Bytes())
		}
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, manifest)
	}
	return manifests, nil
}

func (d *draft) spec(id int) (iceberg.PartitionSpec, error) {
	spec := d.metadata.Spec(id)
	if spec == nil {
		return iceberg.PartitionSpec{}, fmt.Errorf("a data file has the partition spec %d, which the table lacks", id)
	}
	return spec.Bind()
}

func (d *draft) writeManifestList(ctx context.Context, s *icemeta.Snapshot, manifests []iceberg.ManifestFile) error {
	var firstRowID int64
	if next := d.metadata.NextRowID; next != nil {
		firstRowID, s.FirstRowID, s.AddedRows = *next, new(*next), new(int64)
		for _, m := range manifests {
			if m.ManifestContent() == iceberg.ManifestContentData && m.FirstRowID() == nil {
				*s.AddedRows += m.AddedRows() + m.ExistingRows()
			}
		}
	}
	var encoded bytes.Buffer
	if err := iceberg.WriteManifestList(d.metadata.FormatVersion, &encoded, s.ID, s.ParentID, &s.SequenceNumber, firstRowID, manifests); err != nil {
		return err
	}
	key := d.newFile("metadata", "-snap.avro")
	s.ManifestList = d.warehouse.location(key)
	return storage.Write(ctx, d.warehouse.store, key, encoded.Bytes())
}

// summary gives the operation and the running totals that engines plan with.
func (e edit) summary(parent *icemeta.Snapshot) map[string]string {
	summary := map[string]string{"operation": "overwrite", "engine-name": "lakepact"}
	if e.mode == Append || parent == nil {
		summary["operation"] = "append"
	}
	if e.mode == Replace {
		summary[replacedKey], parent = "true", nil
	}
	if e.replayed != nil {
		summary[replayedKey] = strconv.FormatInt(*e.replayed, 10)
	}
	if len(e.filters) > 0 {
		encoded, _ := json.Marshal(e.filters) // strings always encode
		summary[filtersKey] = string(encoded)
	}
	count := func(what, removedAs string, of func(iceberg.DataFile) int64) {
		var added, removed, before int64
		var err error
		for _, file := range e.add {
			added += of(file)
		}
		for _, file := range e.remove {
			removed += of(file)
		}
		if added > 0 {
			summary["added-"+what] = strconv.FormatInt(added, 10)
		}
		if removed > 0 {
			summary[removedAs+what] = strconv.FormatInt(removed, 10)
		}
		if parent != nil {
			before, err = strconv.ParseInt(parent.Summary["total-"+what], 10, 64)
		}
		if err == nil {
			summary["total-"+what] = strconv.FormatInt(before+added-removed, 10)
		}
	}
	count("records", "deleted-", iceberg.DataFile.Count)
	count("data-files", "deleted-", func(iceberg.DataFile) int64 { return 1 })
	count("files-size", "removed-", iceberg.DataFile.FileSizeBytes)
	for _, unchanged := range []string{"delete-files", "position-deletes", "equality-deletes"} {
		count(unchanged, "removed-", func(iceberg.DataFile) int64 { return 0 })
	}
	return summary
}
