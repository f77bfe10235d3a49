package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lakepact/lakepact/internal/catalog"
)

// RefsResult lists the branches or the tags.
type RefsResult struct {
	Version int `json:"version"`
	// Current is the ref that commands use by default.
	Current string        `json:"current"`
	Refs    []catalog.Ref `json:"refs"`
}

// RefResult is the branch or tag that an operation acted on.
type RefResult struct {
	Version int `json:"version"`
	catalog.Ref
}

// Refs lists the branches or the tags.
func (e Env) Refs(ctx context.Context, kind catalog.RefKind) (*RefsResult, error) {
	result := &RefsResult{Version: formatVersion, Current: catalog.Main, Refs: []catalog.Ref{}}
	l, err := e.openCatalog(ctx, false)
	if err != nil {
		if kind == catalog.Branch {
			result.Refs = append(result.Refs, catalog.Ref{Name: catalog.Main, Kind: kind})
		}
		return result, e.unlessNoCatalog(err)
	}
	defer l.Close()
	result.Current = l.Place.Ref
	result.Refs, err = l.Catalog.Refs(ctx, kind)
	return result, err
}

// AllRefs lists the branches, and then the tags.
func (e Env) AllRefs(ctx context.Context) (*RefsResult, error) {
	result, err := e.Refs(ctx, catalog.Branch)
	if err != nil {
		return nil, err
	}
	tags, err := e.Refs(ctx, catalog.Tag)
	if err != nil {
		return nil, err
	}
	result.Refs = append(result.Refs, tags.Refs...)
	return result, nil
}

// CreateRef makes a branch or a tag at from or, if that is "", at the ref.
func (e Env) CreateRef(ctx context.Context, kind catalog.RefKind, name, from string) (*RefResult, error) {
	if err := catalog.CheckRefName(name); err != nil {
		return nil, err
	}
	e.Ref = cmp.Or(from, e.Ref)
	return e.changeRef(ctx, true, func(l *lake) (catalog.Ref, error) { return l.Catalog.CreateRef(ctx, kind, name, l.Place.Ref) })
}

// DeleteRef removes a branch or a tag. If it was checked out here, main is from now on.
func (e Env) DeleteRef(ctx context.Context, kind catalog.RefKind, name string) (*RefResult, error) {
	e.Ref = ""
	return e.changeRef(ctx, false, func(l *lake) (catalog.Ref, error) {
		ref, err := l.Catalog.DeleteRef(ctx, kind, name)
		if err != nil || l.Place.Ref != name {
			return ref, err
		}
		_, _ = fmt.Fprintf(e.Log, "note: %s was checked out here; now %s is\n", name, catalog.Main)
		return ref, l.Place.Checkout(catalog.Main)
	})
}

// RenameRef gives a branch or a tag another name. A checkout of it here follows.
func (e Env) RenameRef(ctx context.Context, kind catalog.RefKind, name, newName string) (*RefResult, error) {
	e.Ref = ""
	return e.changeRef(ctx, false, func(l *lake) (catalog.Ref, error) {
		ref, err := l.Catalog.RenameRef(ctx, kind, name, newName)
		if err != nil || l.Place.Ref != name {
			return ref, err
		}
		return ref, l.Place.Checkout(newName)
	})
}

// Protect sets whether a branch moves only by merge.
func (e Env) Protect(ctx context.Context, branch string, protected bool) (*RefResult, error) {
	e.Ref = branch
	return e.changeRef(ctx, protected, func(l *lake) (catalog.Ref, error) { return l.Catalog.Protect(ctx, branch, protected) })
}

func (e Env) changeRef(ctx context.Context, create bool, change func(*lake) (catalog.Ref, error)) (*RefResult, error) {
	l, err := e.openCatalog(ctx, create)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	ref, err := change(l)
	return &RefResult{formatVersion, ref}, err
}

// CheckoutResult is the ref that a folder now uses by default.
type CheckoutResult struct {
	Version int    `json:"version"`
	Ref     string `json:"ref"`
	Commit  string `json:"commit"`
	// Writable is false for a tag, a commit and a protected branch.
	Writable bool `json:"writable"`
}

// Checkout makes ref the default in this project's folder.
func (e Env) Checkout(ctx context.Context, ref string) (*CheckoutResult, error) {
	e.Ref = cmp.Or(ref, catalog.Main)
	place, err := e.place()
	if err != nil {
		return nil, err
	}
	result := &CheckoutResult{Version: formatVersion, Ref: e.Ref, Writable: true}
	switch l, err := e.openLake(ctx, false); {
	case err == nil:
		defer l.Close()
		result.Commit, result.Writable = l.At.Commit.ID, l.At.Writable() == nil
		// A ref such as main~1 is pinned, or it would name another commit whenever main moved.
		if catalog.IsRelative(ref) {
			result.Ref = result.Commit
		}
	case !errors.Is(err, catalog.ErrNoCatalog):
		return nil, err
	}
	return result, place.Checkout(result.Ref)
}
