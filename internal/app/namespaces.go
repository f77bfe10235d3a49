package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/reason"
)

// NamespacesResult lists the namespaces that hold a table at a ref, or were declared.
type NamespacesResult struct {
	Version    int      `json:"version"`
	Ref        string   `json:"ref"`
	Commit     string   `json:"commit"`
	Namespaces []string `json:"namespaces"`
}

// Namespaces lists the namespaces at the ref.
func (e Env) Namespaces(ctx context.Context) (*NamespacesResult, error) {
	l, err := e.openLake(ctx, false)
	if err != nil {
		return &NamespacesResult{Version: formatVersion, Ref: catalog.Main, Namespaces: []string{}}, e.unlessNoCatalog(err)
	}
	defer l.Close()
	return l.namespaces(ctx)
}

func (l *lake) namespaces(ctx context.Context) (*NamespacesResult, error) {
	all, err := l.At.Namespaces(ctx)
	return &NamespacesResult{formatVersion, l.At.Ref, l.At.Commit.ID, append([]string{}, slices.Sorted(maps.Keys(all))...)}, err
}

// CreateNamespace declares a namespace that the ref lacks. Every branch sees the declaration.
func (e Env) CreateNamespace(ctx context.Context, name string) (*NamespacesResult, error) {
	return e.changeNamespace(ctx, true, name, func(l *lake, exists bool) error {
		if exists {
			return reason.With("namespace-exists", refuse("the namespace %q exists already", name))
		}
		return l.Catalog.SetNamespace(ctx, name, nil)
	})
}

// DeleteNamespace removes the declaration of a namespace that holds no table at the ref.
func (e Env) DeleteNamespace(ctx context.Context, name string) (*NamespacesResult, error) {
	return e.changeNamespace(ctx, false, name, func(l *lake, exists bool) error {
		if !exists {
			return reason.With("unknown-namespace", fmt.Errorf("unknown namespace %q at %s; see `lakepact namespace list`", name, l.At.Ref))
		}
		tables, err := l.At.Tables(ctx)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(tables, func(table string) bool { return strings.HasPrefix(table, name+".") }); i >= 0 {
			return reason.With("namespace-not-empty", refuse("the namespace %q holds %s on %s; drop its tables first", name, tables[i], l.At.Ref))
		}
		return l.Catalog.DropNamespace(ctx, name)
	})
}

// changeNamespace makes no commit, so any ref will do.
func (e Env) changeNamespace(ctx context.Context, create bool, name string, change func(l *lake, exists bool) error) (*NamespacesResult, error) {
	l, err := e.openCatalog(ctx, create)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	if l.At, err = l.Catalog.At(ctx, l.Place.Ref); err != nil {
		return nil, err
	}
	before, err := l.namespaces(ctx)
	if err != nil {
		return nil, err
	}
	if err := change(l, slices.Contains(before.Namespaces, name)); err != nil {
		return nil, err
	}
	return l.namespaces(ctx)
}
