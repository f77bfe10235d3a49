package icetable

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// Partition names the partition that a file is in, alike for all files of it.
func Partition(file iceberg.DataFile) string {
	values := file.Partition()
	for id, value := range values {
		if single, ok := value.(float32); ok { // its column may have been widened between two files
			values[id] = float64(single)
		}
	}
	// fmt prints a map in key order.
	return fmt.Sprintf("%d %#v", file.SpecID(), values)
}

// Walk visits each file that a version needs, at its present location, with its
// recorded size or -1. Those are the files of the current snapshot and of the
// table's own branches and tags, and its history files. If visit returns false for
// a file that lists others, those are skipped.
func (w *Warehouse) Walk(ctx context.Context, metadata string, visit func(location string, size int64) bool) error {
	present := func(location string, size int64) bool { return visit(w.Present(location), size) }
	if !present(metadata, -1) {
		return nil
	}
	t, err := w.Load(ctx, metadata)
	if err != nil {
		return err
	}
	for _, file := range slices.Concat(t.metadata.Statistics, t.metadata.PartitionStatistics) {
		present(file.Path, file.Size)
	}
	for _, ref := range t.metadata.Refs {
		if err := w.walkSnapshot(ctx, t.metadata.Snapshot(&ref.SnapshotID), present); err != nil {
			return err
		}
	}
	return w.walkHistory(ctx, t.metadata, present)
}

func (w *Warehouse) walkSnapshot(ctx context.Context, snapshot *icemeta.Snapshot, visit func(string, int64) bool) error {
	if snapshot == nil || !visit(snapshot.ManifestList, -1) {
		return nil
	}
	manifests, err := w.manifests(ctx, snapshot)
	if err != nil {
		return err
	}
	manifests = slices.DeleteFunc(manifests, func(m iceberg.ManifestFile) bool { return !visit(m.FilePath(), m.Length()) })
	lists, err := w.entries(ctx, manifests)
	for _, entry := range slices.Concat(lists...) {
		visit(entry.DataFile().FilePath(), entry.DataFile().FileSizeBytes())
	}
	return err
}

// Adopt takes in what another engine wrote for the step from base, which may be
// nil, to next. Each new file must be a Parquet or metadata file inside the
// table's folder, of the size recorded for it. Adopt makes them durable.
func (w *Warehouse) Adopt(ctx context.Context, base *Table, next *icemeta.Metadata) error {
	known, added := map[string]bool{}, map[string]int64{}
	before := &icemeta.Metadata{}
	if base != nil {
		before = base.metadata
		err := w.Walk(ctx, base.location, func(location string, _ int64) bool { known[location] = true; return true })
		if err != nil {
			return err
		}
	}
	var outsideErr error
	note := func(location string, size int64) bool {
		if _, seen := added[location]; seen || known[w.Present(location)] {
			return false
		}
		if _, err := key(location); err != nil || !strings.HasPrefix(w.Present(location), next.Location+"/") || !sameFile(location, w.Present(location)) {
			outsideErr = fmt.Errorf("%q is outside the data and metadata folders of %s", location, next.Location)
			return false
		}
		added[location] = size
		return true
	}
	for _, file := range slices.Concat(next.Statistics, next.PartitionStatistics) {
		note(file.Path, file.Size)
	}
	for _, snapshot := range next.Snapshots {
		// An old snapshot that gains a name may have lost its files meanwhile.
		if before.Snapshot(&snapshot.ID) != nil && (!isNamed(next, snapshot.ID) || isNamed(before, snapshot.ID)) {
			continue
		}
		if err := cmp.Or(w.walkSnapshot(ctx, &snapshot, note), outsideErr); err != nil {
			return err
		}
	}
	if outsideErr != nil {
		return outsideErr
	}
	return cmp.Or(w.checkAndSync(ctx, added), w.checkFormats(ctx, next))
}

// sameFile allows for the ways in which engines spell a local path.
func sameFile(a, b string) bool {
	bare := func(location string) string { return strings.TrimLeft(strings.TrimPrefix(location, "file:"), "/") }
	return bare(a) == bare(b)
}

func (w *Warehouse) checkAndSync(ctx context.Context, sizes map[string]int64) error {
	keys := make([]string, len(sizes))
	err := inParallel(ctx, slices.Collect(maps.Keys(sizes)), func(ctx context.Context, i int, location string) (err error) {
		if keys[i], err = key(location); err != nil {
			return err
		}
		size, err := w.store.Size(ctx, keys[i])
		if err != nil {
			return err
		}
		if want := sizes[location]; want >= 0 && want != size {
			return fmt.Errorf("%s has %d bytes, but is recorded with %d", location, size, want)
		}
		return nil
	})
	if err != nil || len(keys) == 0 {
		return err
	}
	return w.store.Sync(keys...)
}

func (w *Warehouse) checkFormats(ctx context.Context, m *icemeta.Metadata) error {
	data, deletes, err := (&Table{warehouse: w, metadata: m}).Entries(ctx)
	for _, entry := range slices.Concat(data, deletes) {
		file := entry.DataFile()
		if format := file.FileFormat(); format != iceberg.ParquetFile && format != iceberg.PuffinFile {
			return fmt.Errorf("%s is %s, and Lakepact reads only Parquet; set write.format.default to parquet", file.FilePath(), format)
		}
		if m.Spec(int(file.SpecID())) == nil {
			return fmt.Errorf("%s has the unknown partition spec %d", file.FilePath(), file.SpecID())
		}
	}
	return err
}
