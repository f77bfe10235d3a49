package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/workspace"
)

// lake is the open catalog of the place where a command works.
type lake struct {
	Place     workspace.Place
	Catalog   *catalog.Catalog
	Warehouse *icetable.Warehouse
	// At is the state at the place's ref. Only openLake sets it.
	At *catalog.Snapshot

	release func()
}

// openCatalog opens the catalog, for an operation that names its own refs.
func (e Env) openCatalog(ctx context.Context, create bool) (*lake, error) {
	place, err := e.place()
	if err != nil {
		return nil, err
	}
	l, err := openCatalogAt(ctx, place, create)
	if err == nil {
		e.note(l.Catalog.Note())
	}
	return l, err
}

func openCatalogAt(ctx context.Context, place workspace.Place, create bool) (_ *lake, err error) {
	l := &lake{Place: place, release: func() {}}
	// A new catalog would have no other ref, so none is made for a command that is bound to fail.
	l.Catalog, err = place.OpenCatalog(ctx, create && place.Ref == catalog.Main, func(warehouse catalog.Warehouse) (_ catalog.Files, err error) {
		l.Warehouse, err = icetable.Open(warehouse.Root)
		return scan.Files{Warehouse: l.Warehouse}, err
	})
	if errors.Is(err, catalog.ErrNoCatalog) && place.Ref != catalog.Main {
		return nil, fmt.Errorf("%w %q: %s", catalog.ErrUnknownRef, place.Ref, err.Error())
	}
	if errors.Is(err, catalog.ErrNoCatalog) {
		return nil, fmt.Errorf("%w; the first `lakepact import` or `lakepact run` makes one", err)
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// openLake opens the catalog at the place's ref, and keeps gc from the files there. For
// a write, it creates the catalog if need be, and refuses a ref that cannot be written.
func (e Env) openLake(ctx context.Context, write bool) (*lake, error) {
	return e.openLakeAs(ctx, write, write)
}

// openToChange is openLake for a write to tables that must exist.
func (e Env) openToChange(ctx context.Context) (*lake, error) { return e.openLakeAs(ctx, false, true) }

func (e Env) openLakeAs(ctx context.Context, create, write bool) (*lake, error) {
	l, err := e.openCatalog(ctx, create)
	if err != nil {
		return nil, err
	}
	if release, holdErr := l.Catalog.Hold(ctx); holdErr == nil {
		l.release = release
	} else if write { // A reader may have no right to take a lease.
		err = holdErr
	}
	if err == nil {
		l.At, err = l.Catalog.At(ctx, l.Place.Ref)
	}
	if err == nil && write {
		err = l.At.Writable()
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Close lets go of the catalog. Whatever was committed is durable already.
func (l *lake) Close() {
	l.release()
	_ = l.Catalog.Close()
}

// tableNames gives tables their full names, and checks them.
func (l *lake) tableNames(names ...string) ([]string, error) {
	full := make([]string, len(names))
	for i, name := range names {
		var err error
		if full[i], err = catalog.TableName(l.Place.Namespace, name); err != nil {
			return nil, err
		}
	}
	return full, nil
}

// tableNamed returns a table that must exist.
func (l *lake) tableNamed(ctx context.Context, name string) (*catalog.Table, error) {
	name, err := catalog.TableName(l.Place.Namespace, name)
	if err != nil {
		return nil, err
	}
	table, err := l.At.Table(ctx, name)
	if err == nil && table == nil {
		err = &missingTable{name: name, ref: l.At.Ref}
	}
	return table, err
}

// tablesNamed returns tables that must exist, each once, sorted by name.
func (l *lake) tablesNamed(ctx context.Context, names ...string) ([]*catalog.Table, error) {
	names, err := l.tableNames(names...)
	if err != nil {
		return nil, err
	}
	var tables []*catalog.Table
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		table, err := l.tableNamed(ctx, name)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

// unlessNoCatalog lets a listing of a catalog that does not exist yet be empty, with a note.
func (e Env) unlessNoCatalog(err error) error {
	if errors.Is(err, catalog.ErrNoCatalog) {
		e.note(err.Error())
		return nil
	}
	return err
}

// MoveResult is what an operation did to a branch or, in a dry run, would do.
type MoveResult struct {
	Version int    `json:"version"`
	Branch  string `json:"branch"`
	DryRun  bool   `json:"dry_run"`
	catalog.Outcome
}

// moved logs an outcome's warnings and makes it a result.
func (e Env) moved(branch string, dryRun bool, outcome *catalog.Outcome, err error) (*MoveResult, error) {
	if err != nil {
		return nil, err
	}
	e.warn(outcome)
	return &MoveResult{formatVersion, branch, dryRun, *outcome}, nil
}

// note logs a remark, unless it is "".
func (e Env) note(text string) {
	if text != "" {
		_, _ = fmt.Fprintln(e.Log, "note:", text)
	}
}

// warn logs what a commit was let through with.
func (e Env) warn(outcome *catalog.Outcome) {
	for _, warning := range outcome.Warnings {
		_, _ = fmt.Fprintln(e.Log, "warning:", warning)
	}
}

func (l *lake) lookup(ctx context.Context) func(name string) (*catalog.Table, error) {
	return func(name string) (*catalog.Table, error) { return l.At.Table(ctx, name) }
}
