package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/restclient"
)

const (
	// A server waits this long for another catalog, once. Later answers arrive through Refresh.
	serverTimeout = 500 * time.Millisecond
	// Names only feed suggestions, so a command does not wait long for them either.
	listingTimeout = 5 * time.Second
)

// foreignBackend is someone else's Iceberg REST catalog. It knows of no readers, and of no null counts.
type foreignBackend struct {
	catalog *restclient.Catalog
	// ref is "" if the user named none, which leaves the choice to the catalog's URL.
	ref  string
	note func(string)
	// serving means that a table which cannot be had is taken from lock, or else is unknown.
	serving bool
	lock    *lockFile
	slow    atomic.Bool
}

func (w *Workspace) foreignBackend(opened *restclient.Catalog, place Place, lock *lockFile, refGiven bool) *foreignBackend {
	f := &foreignBackend{catalog: opened, note: w.options.Note, serving: w.options.Isolated, lock: lock}
	if refGiven || place.Ref != catalog.Main {
		f.ref = place.Ref
	}
	return f
}

func (f *foreignBackend) withTimeout(ctx context.Context, command time.Duration) (context.Context, context.CancelFunc) {
	switch {
	case f.slow.Load():
		return context.WithTimeout(ctx, 0)
	case f.serving:
		return context.WithTimeout(ctx, serverTimeout)
	case command > 0:
		return context.WithTimeout(ctx, command)
	}
	return context.WithCancel(ctx)
}

func (f *foreignBackend) tables(ctx context.Context, ref string, names []string) ([]*stored, error) {
	waiting, cancel := f.withTimeout(ctx, 0)
	defer cancel()
	tables, failures := f.catalog.Tables(waiting, cmp.Or(ref, f.ref), names)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !f.serving && f.catalog.LacksRef(cmp.Or(ref, f.ref)) {
		return nil, fmt.Errorf("%w %q: the catalog has no branches of its own, and none of the tables read has an Iceberg branch or tag of that name",
			catalog.ErrUnknownRef, cmp.Or(ref, f.ref))
	}
	found := make([]*stored, len(names))
	for i, t := range tables {
		switch {
		case t != nil && t.LacksRef:
			found[i] = &stored{Name: t.Name, Unknown: true}
			f.note(fmt.Sprintf("%s has no Iceberg branch or tag %q, so its columns are unknown", t.Name, cmp.Or(ref, f.ref)))
		case t != nil:
			found[i] = &stored{Name: t.Name, Contract: t.Contract, Rows: t.Rows, Metadata: t.Metadata}
		case failures[i] != nil && !f.serving:
			return nil, fmt.Errorf("%w\n`lakepact check --offline` reads %s instead", failures[i], lockName)
		case failures[i] != nil:
			found[i] = f.lockedOrUnknown(ctx, ref, names[i])
			if errors.Is(failures[i], restclient.ErrPending) {
				f.slow.Store(true)
			}
		}
	}
	return found, nil
}

func (f *foreignBackend) lockedOrUnknown(ctx context.Context, ref, name string) *stored {
	if f.lock != nil && (f.ref == "" || f.lock.Ref == f.ref) {
		if locked, err := f.lock.tables(ctx, ref, []string{name}); err == nil && locked[0] != nil {
			return locked[0]
		}
	}
	return &stored{Name: name, Unknown: true}
}

func (f *foreignBackend) names(ctx context.Context) ([]string, error) {
	waiting, cancel := f.withTimeout(ctx, listingTimeout)
	defer cancel()
	names := f.catalog.Names(waiting, f.ref)
	if f.serving && waiting.Err() != nil {
		f.slow.Store(true)
	}
	return names, ctx.Err()
}

// servedRef returns "" unless the catalog has said which ref it answers with.
func (f *foreignBackend) servedRef() string { return f.catalog.ServedRef(f.ref) }

func (*foreignBackend) readers(context.Context, string) ([]analyzer.Reader, error) { return nil, nil }

// foreign returns the place's REST catalog, or nil if it has none or the workspace does not use it.
func (w *Workspace) foreign(place Place) (*restclient.Catalog, error) {
	if !restclient.Is(place.Catalog) || w.options.Offline || w.options.Running {
		return nil, nil
	}
	w.catalogs.mu.Lock()
	defer w.catalogs.mu.Unlock()
	if found := w.catalogs.foreign[place.Catalog]; found != nil {
		return found, nil
	}
	opened, err := restclient.Open(place.Catalog, place.Chosen)
	if err == nil {
		w.catalogs.foreign[place.Catalog] = opened
	}
	return opened, err
}

// foreignStamp changes when the place's REST catalog has something new to say.
func (w *Workspace) foreignStamp(place Place) string {
	if opened, _ := w.foreign(place); opened != nil {
		return fmt.Sprint(opened.Version())
	}
	return ""
}
