package rest

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// Lake is a Lakepact catalog, served under its own consistency rules.
type Lake struct {
	Catalog   *catalog.Catalog
	Warehouse *icetable.Warehouse
	// State returns what the catalog records of a version.
	State func(context.Context, *icetable.Table) (catalog.State, error)
	// Warnings, if set, gets what a commit was let through with.
	Warnings io.Writer
}

// At implements Catalog. A view for writing holds off gc until it is closed.
func (l Lake) At(ctx context.Context, ref string, write bool) (View, error) {
	v := &lakeView{Lake: l, release: func() {}, seen: map[string]*catalog.Table{}}
	if write {
		release, err := l.Catalog.Hold(ctx)
		if err != nil {
			return nil, err
		}
		v.release = release
	}
	var err error
	v.Snapshot, err = l.Catalog.At(ctx, ref)
	if err == nil && write {
		err = v.Writable()
	}
	if err != nil {
		v.release()
		return nil, err
	}
	return v, nil
}

type lakeView struct {
	Lake
	*catalog.Snapshot
	release func()
	seen    map[string]*catalog.Table
}

func (v *lakeView) Close() { v.release() }

func (v *lakeView) SetNamespace(ctx context.Context, name string, properties map[string]string) error {
	return v.Catalog.SetNamespace(ctx, name, properties)
}

func (v *lakeView) DropNamespace(ctx context.Context, name string) error {
	return v.Catalog.DropNamespace(ctx, name)
}

func (v *lakeView) Table(ctx context.Context, name string) (*icetable.Table, error) {
	t, err := v.Snapshot.Table(ctx, name)
	if t == nil || err != nil {
		return nil, err
	}
	v.seen[name] = t
	return v.Warehouse.Load(ctx, t.Metadata)
}

func (v *lakeView) Commit(ctx context.Context, message string, writes []Write) error {
	change := catalog.Change{Branch: v.Ref, Message: message + " (Iceberg REST)", Outside: true}
	for _, w := range writes {
		write := catalog.Write{Table: w.Name, Kind: w.Kind, Base: v.seen[w.Name], SameRows: w.SameRows, Unvalidated: w.Unvalidated}
		if w.Table != nil {
			var err error
			if write.State, err = v.State(ctx, w.Table); err != nil {
				return clientError(w.Name, err)
			}
			if earlier := v.seen[cmp.Or(w.RenamedFrom, w.Name)]; earlier != nil && earlier.Unvalidated {
				write.Unvalidated = true
			}
		}
		if w.RenamedFrom != "" {
			var err error
			if write.Imported, err = v.ImportedFiles(ctx, w.RenamedFrom); err != nil {
				return err
			}
		}
		change.Writes = append(change.Writes, write)
	}
	outcome, err := v.Catalog.Commit(ctx, change)
	if err != nil {
		return err
	}
	for _, warning := range outcome.Warnings {
		_, _ = fmt.Fprintln(cmp.Or(v.Warnings, io.Discard), "warning:", warning)
	}
	return nil
}
