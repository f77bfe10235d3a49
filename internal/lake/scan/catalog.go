package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/parsers/sql"
)

// State returns what the catalog records of a version. It reads rows only to
// count them when some are deleted.
func State(ctx context.Context, t *icetable.Table) (catalog.State, error) {
	rows, nulls, exact, err := t.Counts(ctx)
	if err == nil && !exact {
		var whole Part
		whole, err = Whole(ctx, t)
		if err == nil {
			rows, err = whole.Count(ctx, Filter{})
		}
	}
	return catalog.State{Metadata: t.Location(), Contract: t.Contract(), Rows: rows, Nulls: nulls}, err
}

// Load returns the version that the catalog names, or nil for nil.
func Load(ctx context.Context, w *icetable.Warehouse, t *catalog.Table) (*icetable.Table, error) {
	if t == nil {
		return nil, nil
	}
	return w.Load(ctx, t.Metadata)
}

// Referenced reads the columns that References markers name, from the tables that lookup finds.
func Referenced(w *icetable.Warehouse, lookup func(name string) (*catalog.Table, error)) func(ctx context.Context, table, column string) (array.RecordReader, error) {
	return func(ctx context.Context, table, column string) (array.RecordReader, error) {
		found, err := lookup(table)
		if err != nil {
			return nil, err
		}
		if found == nil {
			return nil, fmt.Errorf("%w %s, which the contract references", catalog.ErrUnknownTable, table)
		}
		t, err := w.Load(ctx, found.Metadata)
		if err != nil {
			return nil, err
		}
		return Read(ctx, t, []string{column}, Filter{})
	}
}

// Files does the catalog's work on the tables in a warehouse.
type Files struct{ *icetable.Warehouse }

// Replay implements catalog.Files.
func (f Files) Replay(ctx context.Context, base, source, target *catalog.Table) (catalog.State, error) {
	return f.rewrite(ctx, base, source, target, func(ctx context.Context, base, source, target *icetable.Table) (*icetable.Table, error) {
		return icetable.Replay(ctx, base, source, target, matches)
	})
}

// Undo implements catalog.Files.
func (f Files) Undo(ctx context.Context, before, after, head *catalog.Table) (catalog.State, error) {
	return f.rewrite(ctx, before, after, head, icetable.UndoAppend)
}

func (f Files) rewrite(ctx context.Context, a, b, c *catalog.Table, how func(ctx context.Context, a, b, c *icetable.Table) (*icetable.Table, error)) (catalog.State, error) {
	var versions [3]*icetable.Table
	for i, t := range []*catalog.Table{a, b, c} {
		var err error
		if versions[i], err = Load(ctx, f.Warehouse, t); err != nil {
			return catalog.State{}, err
		}
	}
	t, err := how(ctx, versions[0], versions[1], versions[2])
	if conflict, ok := errors.AsType[icetable.Conflict](err); ok {
		err = catalog.Incompatible(string(conflict))
	}
	if err != nil {
		return catalog.State{}, err
	}
	return State(ctx, t)
}

// List implements catalog.Files.
func (f Files) List(ctx context.Context, visit func(catalog.StoredFile)) error {
	return f.Warehouse.List(ctx, func(location string, file storage.Entry) {
		visit(catalog.StoredFile{Location: location, Size: file.Size, Modified: file.Modified})
	})
}

// Encode gives the form in which a snapshot keeps an overwrite's filter.
// Parameters that the filter does not name are left out, as they may be secrets.
func (f Filter) Encode() string {
	f.Params = slices.DeleteFunc(slices.Clone(f.Params), func(p duck.Parameter) bool { return !sql.UsesParameter(f.SQL, p.Name) })
	encoded, _ := json.Marshal(f) // text always encodes
	return string(encoded)
}

func matches(ctx context.Context, t *icetable.Table, files []iceberg.DataFile, encoded string) (bool, error) {
	var filter Filter
	if err := json.Unmarshal([]byte(encoded), &filter); err != nil {
		return false, fmt.Errorf("an overwrite's filter in %s is damaged: %w", t.Location(), err)
	}
	n, err := Loose(t, files).Count(ctx, filter)
	return n > 0, err
}
