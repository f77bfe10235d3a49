package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/restclient"
)

// OpenCatalog opens the place's catalog. Unless create is set, a catalog that
// does not exist is catalog.ErrNoCatalog, and nothing is made. files may be nil.
func (p Place) OpenCatalog(ctx context.Context, create bool, files func(catalog.Warehouse) (catalog.Files, error)) (*catalog.Catalog, error) {
	if restclient.Is(p.Catalog) {
		return nil, &catalog.Refusal{
			Rule:    catalog.ReadOnly,
			Problem: "the catalog " + catalog.Redact(p.Catalog) + " is an Iceberg REST catalog, which serves only check, describe, infer, lock and the editor",
			Advice:  "give a folder or a postgres:// URL with --catalog",
		}
	}
	return catalog.Open(ctx, catalog.Options{
		Location: p.Catalog, Warehouse: cmp.Or(os.Getenv("LAKEPACT_WAREHOUSE"), p.Warehouse), Create: create, Untrusted: !p.Chosen,
		Collecting: p.Collecting, Files: files,
	})
}

// catalogs keeps each catalog open for as long as its workspace.
type catalogs struct {
	mu      sync.Mutex
	open    map[string]*catalog.Catalog
	foreign map[string]*restclient.Catalog
	// replaced has the last catalog that each location lost, which earlier workspaces may still be reading.
	replaced map[string]*catalog.Catalog
}

// dropReplaced forgets the catalogs that are no longer at their locations, so that get opens what is.
func (c *catalogs) dropReplaced(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for location, opened := range c.open {
		if replaced, _ := opened.Replaced(ctx); !replaced { // The next read reports an outage.
			continue
		}
		if older := c.replaced[location]; older != nil {
			_ = older.Close()
		}
		c.replaced[location] = opened
		delete(c.open, location)
	}
}

// isCurrent reports whether a backend reads a catalog that has not been dropped, or none.
func (c *catalogs) isCurrent(s backend, place Place) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	own, isOwn := s.(*catalogBackend)
	return !isOwn || own.catalog == c.open[place.Catalog]
}

func (c *catalogs) get(ctx context.Context, place Place) (*catalog.Catalog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.open[place.Catalog]; found != nil {
		return found, nil
	}
	opened, err := place.OpenCatalog(ctx, false, nil)
	if err == nil {
		c.open[place.Catalog] = opened
	}
	return opened, err
}

func (c *catalogs) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, opened := range c.open {
		_ = opened.Close() // it was only read
	}
	for _, opened := range c.replaced {
		_ = opened.Close()
	}
	for _, opened := range c.foreign {
		opened.Close()
	}
	clear(c.open)
	clear(c.replaced)
	clear(c.foreign)
}

// backendOf opens a project's catalog at its ref, or else its lock file. The backend is
// nil if there is neither.
func (w *Workspace) backendOf(ctx context.Context, place Place, lock *lockFile, refGiven bool) (_ backend, commit string, err error) {
	if opened, err := w.foreign(place); err != nil {
		return nil, "", err
	} else if opened != nil {
		return w.foreignBackend(opened, place, lock, refGiven), "", nil
	}
	if !w.options.Offline {
		opened, err := w.catalogs.get(ctx, place)
		if err == nil {
			// A run opens the catalog again, and gives the note then.
			if !w.options.Running {
				w.options.Note(opened.Note())
			}
			head, err := opened.At(ctx, place.Ref)
			if err != nil {
				return nil, "", err
			}
			return &catalogBackend{catalog: opened, head: head}, head.Commit.ID, nil
		}
		if !errors.Is(err, catalog.ErrNoCatalog) {
			return nil, "", err
		}
	}
	switch {
	case w.options.Running:
		if place.Ref == "main" {
			return emptyLake{&lockFile{}}, "", nil
		}
	case lock != nil && (!refGiven || lock.Ref == place.Ref):
		return lock, "", nil
	case lock != nil:
		return nil, "", fmt.Errorf("%w %q: with no catalog there is only %s, which was written at %q", catalog.ErrUnknownRef, place.Ref, lockName, lock.Ref)
	case !refGiven || place.Ref == "main":
		return nil, "", nil
	}
	err = fmt.Errorf("%w %q: there is no catalog at %s", catalog.ErrUnknownRef, place.Ref, catalog.Redact(place.Catalog))
	if place.Ref == CheckedOut(place.Root) {
		err = fmt.Errorf("%w\nhelp: %s names that ref; delete the file to work on main, and keep it out of git", err, checkoutFile)
	}
	return nil, "", err
}
