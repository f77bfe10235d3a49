package icetable

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Table is one version of a table.
type Table struct {
	warehouse *Warehouse
	location  string
	metadata  *icemeta.Metadata
	contract  contract.Contract
	// written lists the files that making this version wrote, in this process.
	written []string
	// onlyFiles has all the data files of a version that replaced the rows, in this process.
	onlyFiles []iceberg.DataFile
	// scope is that of the write that made this version, in this process.
	scope writemode.Scope
}

// Load reads the version whose metadata file was recorded at location.
func (w *Warehouse) Load(ctx context.Context, location string) (*Table, error) {
	data, err := w.Read(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("reading a table's metadata: %w", err)
	}
	t := &Table{warehouse: w, location: w.Present(location)}
	t.metadata, err = icemeta.Parse(data)
	if err == nil {
		t.contract, err = t.metadata.Contract(t.metadata.Schema())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the table at %s: %w", t.location, err)
	}
	return t, nil
}

// Warehouse returns where the table's files are.
func (t *Table) Warehouse() *Warehouse { return t.warehouse }

// Location returns the version's metadata file.
func (t *Table) Location() string { return t.location }

// Metadata returns the version's metadata, which must not be changed.
func (t *Table) Metadata() *icemeta.Metadata { return t.metadata }

// Contract returns the columns, docs, constraints and lineage.
func (t *Table) Contract() contract.Contract { return t.contract }

// Declared reports whether someone wrote the contract, as against its being inferred.
func (t *Table) Declared() bool { return t.metadata.Declared() }

// Scope returns what the catalog must keep of the write that made the version. A version that was loaded has none.
func (t *Table) Scope() writemode.Scope { return t.scope }

// Discard removes the files that making this version wrote. Call it only when
// it is certain that no commit names the version.
func (t *Table) Discard(ctx context.Context) { t.warehouse.discard(ctx, t.written) }

// What cannot be removed now is garbage, and is collected later.
func (w *Warehouse) discard(ctx context.Context, locations []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	_ = w.Remove(ctx, locations)
}

// Counts returns the rows in the data files and, for each column whose
// statistics are complete, the nulls among them. Deleted rows are counted
// too, so if there are delete files the counts are not exact.
func (t *Table) Counts(ctx context.Context) (rows int64, nulls map[string]int64, exact bool, err error) {
	data, exact := t.onlyFiles, true
	if data == nil {
		entries, deletes, err := t.Entries(ctx)
		if err != nil {
			return 0, nil, false, err
		}
		data, exact = DataFiles(entries), len(deletes) == 0
	}
	byID, files := map[int]int64{}, map[int]int{}
	for _, file := range data {
		rows += file.Count()
		for id, n := range file.NullValueCounts() {
			byID[id] += n
			files[id]++
		}
	}
	nulls = map[string]int64{}
	for _, field := range t.metadata.Schema().Fields() {
		if files[field.ID] == len(data) && (exact || byID[field.ID] == 0) {
			nulls[field.Name] = byID[field.ID]
		}
	}
	return rows, nulls, exact, nil
}

// Entries returns the current snapshot's data files, oldest first, and its
// delete files. A nil table has none.
func (t *Table) Entries(ctx context.Context) (data, deletes []iceberg.ManifestEntry, err error) {
	return t.EntriesOf(ctx, func(iceberg.ManifestFile) bool { return true })
}

// EntriesOf is Entries for the manifests that wanted takes. It reads no others.
func (t *Table) EntriesOf(ctx context.Context, wanted func(iceberg.ManifestFile) bool) (data, deletes []iceberg.ManifestEntry, err error) {
	if t == nil {
		return nil, nil, nil
	}
	manifests, err := t.warehouse.manifests(ctx, t.metadata.Current())
	if err != nil {
		return nil, nil, err
	}
	manifests = slices.DeleteFunc(manifests, func(manifest iceberg.ManifestFile) bool { return !wanted(manifest) })
	lists, err := t.warehouse.entries(ctx, manifests)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range slices.Concat(lists...) {
		if entry.DataFile().ContentType() == iceberg.EntryContentData {
			data = append(data, entry)
		} else {
			deletes = append(deletes, entry)
		}
	}
	slices.SortStableFunc(data, func(a, b iceberg.ManifestEntry) int { return cmp.Compare(a.SequenceNum(), b.SequenceNum()) })
	return data, deletes, nil
}

func (w *Warehouse) manifests(ctx context.Context, snapshot *icemeta.Snapshot) ([]iceberg.ManifestFile, error) {
	if snapshot == nil {
		return nil, nil
	}
	data, err := w.Read(ctx, snapshot.ManifestList)
	if err != nil {
		return nil, fmt.Errorf("reading a table's manifest list: %w", err)
	}
	manifests, err := iceberg.ReadManifestList(bytes.NewReader(data))
	if err != nil {
		return nil, w.damaged("manifest list", snapshot.ManifestList, err)
	}
	return manifests, nil
}

var errDamaged = errors.New("is damaged")

func (w *Warehouse) damaged(kind, location string, err error) error {
	return fmt.Errorf("the %s %s %w: %w", kind, w.Present(location), errDamaged, err)
}

// entries returns the live entries of each manifest.
func (w *Warehouse) entries(ctx context.Context, manifests []iceberg.ManifestFile) ([][]iceberg.ManifestEntry, error) {
	lists := make([][]iceberg.ManifestEntry, len(manifests))
	return lists, inParallel(ctx, manifests, func(ctx context.Context, i int, manifest iceberg.ManifestFile) error {
		data, err := w.Read(ctx, manifest.FilePath())
		if err != nil {
			return fmt.Errorf("reading a table's manifest: %w", err)
		}
		if lists[i], err = iceberg.ReadManifest(manifest, bytes.NewReader(data), true); err != nil {
			return w.damaged("manifest", manifest.FilePath(), err)
		}
		return nil
	})
}

// inParallel overlaps the waits for a disk or for S3.
func inParallel[T any](ctx context.Context, items []T, do func(context.Context, int, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i, item)
		})
	}
	return group.Wait()
}
