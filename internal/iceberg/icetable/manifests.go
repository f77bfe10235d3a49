package icetable

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
)

// liveManifests returns those of the current snapshot that name a file which is still in the table.
func (w *Warehouse) liveManifests(ctx context.Context, m *icemeta.Metadata) ([]iceberg.ManifestFile, error) {
	manifests, err := w.manifests(ctx, m.Current())
	return slices.DeleteFunc(manifests, func(m iceberg.ManifestFile) bool { return !m.HasAddedFiles() && !m.HasExistingFiles() }), err
}

// carryOver returns the parent's manifests that stay as they are, and the entries
// of the others, to be written anew. The others lose a file, mislead other engines,
// or are small and many. Engines find conflicts by the entries marked as deleted.
func (d *draft) carryOver(ctx context.Context, snapshotID int64, e edit) (kept []iceberg.ManifestFile, moved []iceberg.ManifestEntry, err error) {
	manifests, err := d.warehouse.liveManifests(ctx, d.metadata)
	if err != nil {
		return nil, nil, err
	}
	rewrite, err := d.needRewriting(ctx, manifests)
	if err != nil {
		return nil, nil, err
	}
	if e.mode.KeepsRows() && len(e.remove) == 0 && !slices.Contains(rewrite, true) {
		return manifests, nil, nil
	}
	lists, err := d.warehouse.entries(ctx, manifests)
	if err != nil {
		return nil, nil, err
	}
	removed := paths(e.remove)
	isRemoved := func(entry iceberg.ManifestEntry) bool {
		return !e.mode.KeepsRows() || removed[entry.DataFile().FilePath()] || removed[dataFileOf(entry.DataFile())]
	}
	for i, manifest := range manifests {
		if !rewrite[i] && !slices.ContainsFunc(lists[i], isRemoved) {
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
	return kept, moved, nil
}

// isLost reports whether an error says that a file is missing or damaged, which trying again cannot fix.
func isLost(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDamaged) }

// needRewriting tells for each manifest whether it is written anew even if it loses no file.
func (d *draft) needRewriting(ctx context.Context, manifests []iceberg.ManifestFile) ([]bool, error) {
	faults, err := d.warehouse.manifestFaults(ctx, d.metadata, manifests)
	if err != nil {
		return nil, err
	}
	rewrite := toMerge(manifests, d.fullManifest())
	for i, fault := range faults {
		rewrite[i] = rewrite[i] || fault != ""
	}
	return rewrite, nil
}

// dataFileOf returns a data file's own path, and for a delete file that of the
// one data file that it applies to, or "" if there may be several.
func dataFileOf(file iceberg.DataFile) string {
	switch {
	case file.ContentType() == iceberg.EntryContentData:
		return file.FilePath()
	case file.ContentType() == iceberg.EntryContentEqDeletes:
		return ""
	case file.ReferencedDataFile() != nil:
		return *file.ReferencedDataFile()
	}
	if path := file.LowerBoundValues()[pathFieldID]; bytes.Equal(path, file.UpperBoundValues()[pathFieldID]) {
		return string(path)
	}
	return ""
}

func paths(files []iceberg.DataFile) map[string]bool {
	set := make(map[string]bool, len(files))
	for _, file := range files {
		set[file.FilePath()] = true
	}
	return set
}

// writeManifests keeps apart data files and delete files, and the files of each partition spec.
func (d *draft) writeManifests(ctx context.Context, snapshotID int64, entries []iceberg.ManifestEntry) ([]iceberg.ManifestFile, error) {
	type kind struct {
		content iceberg.ManifestContent
		spec    int
	}
	groups := map[kind][]iceberg.ManifestEntry{}
	for _, entry := range entries {
		k := kind{spec: int(entry.DataFile().SpecID())}
		if entry.DataFile().ContentType() != iceberg.EntryContentData {
			k.content = iceberg.ManifestContentDeletes
		}
		groups[k] = append(groups[k], entry)
	}
	type pending struct {
		header  manifestHeader
		key     string
		entries []iceberg.ManifestEntry
	}
	var planned []pending
	for _, k := range slices.SortedFunc(maps.Keys(groups), func(a, b kind) int { return cmp.Or(cmp.Compare(a.content, b.content), a.spec-b.spec) }) {
		spec := d.metadata.Spec(k.spec)
		if spec == nil {
			return nil, fmt.Errorf("a file has the partition spec %d, which the table lacks", k.spec)
		}
		header := manifestHeader{version: d.metadata.FormatVersion, content: k.content, snapshot: snapshotID, spec: *spec, schema: d.metadata.SchemaFor(*spec)}
		for _, share := range header.share(groups[k], d.fullManifest()) {
			planned = append(planned, pending{header, d.newFile("metadata", "-m.avro"), share})
		}
	}
	manifests := make([]iceberg.ManifestFile, len(planned))
	return manifests, inParallel(ctx, planned, func(ctx context.Context, i int, p pending) error {
		encoded, manifest, err := p.header.encode(d.warehouse.location(p.key), p.entries)
		if err != nil {
			return err
		}
		manifests[i] = manifest
		return storage.Write(ctx, d.warehouse.store, p.key, encoded)
	})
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
