package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/ident"
)

// Snapshot is the lake at one commit. It does not change when its branch moves.
type Snapshot struct {
	// Ref is the ref as it was asked for.
	Ref string
	// Branch is set if the ref is the head of a branch.
	Branch    string
	Protected bool
	Commit    Commit

	catalog *Catalog
}

// At returns the lake at a ref; "" is main.
func (c *Catalog) At(ctx context.Context, ref string) (*Snapshot, error) {
	return fetch(ctx, c, func(s *session) (*Snapshot, error) { return s.at(ref) })
}

func (s *session) at(text string) (*Snapshot, error) {
	text = cmp.Or(text, Main)
	ref, err := s.resolve(text)
	if err != nil {
		return nil, err
	}
	at := &Snapshot{Ref: text, Protected: ref.Protected, Commit: *s.Commit(ref.Commit), catalog: s.catalog}
	if ref.Kind == Branch {
		at.Branch = ref.Name
	}
	return at, nil
}

// Tables returns the names of the tables, sorted.
func (at *Snapshot) Tables(ctx context.Context) ([]string, error) {
	return fetch(ctx, at.catalog, func(s *session) ([]string, error) { return s.names(&at.Commit, false), nil })
}

// Table returns a table, or nil if there is none of that name. It opens no table file.
func (at *Snapshot) Table(ctx context.Context, name string) (*Table, error) {
	return fetch(ctx, at.catalog, func(s *session) (*Table, error) {
		v := s.Table(&at.Commit, name)
		if v.Exists() && v.Expired {
			return nil, refuse(Expired, expiredAdvice, "gc has removed the files that %s had at %s", name, at.Ref)
		}
		return s.table(v), nil
	})
}

// CheckNames refuses to add a table that SQL, which ignores case, could not tell from
// another. It lists the tables only if a name is new.
func (at *Snapshot) CheckNames(ctx context.Context, names ...string) error {
	added := map[string]string{}
	twin, err := fetch(ctx, at.catalog, func(s *session) (string, error) {
		for _, name := range names {
			if !s.Table(&at.Commit, name).Exists() {
				added[ident.Fold(name)] = name
			}
		}
		if len(added) == 0 {
			return "", nil
		}
		for _, known := range s.names(&at.Commit, false) {
			if added[ident.Fold(known)] != "" {
				return known, nil
			}
		}
		return "", nil
	})
	if err != nil || twin == "" {
		return err
	}
	return refuse(Invalid, "spell it "+twin+", choose another name, or drop that table first",
		"%s differs only in case from %s on %s, and SQL could not tell them apart", added[ident.Fold(twin)], twin, at.Ref)
}

// Readers returns the published tables whose latest write read this one.
func (at *Snapshot) Readers(ctx context.Context, name string) ([]Reader, error) {
	return fetch(ctx, at.catalog, func(s *session) (readers []Reader, _ error) {
		for _, table := range s.ReadersOf(name) {
			v := s.Table(&at.Commit, table)
			if !v.Exists() || v.Draft {
				continue
			}
			if i := slices.IndexFunc(v.Reads, func(r Read) bool { return r.Table == name && r.Ref == "" && !r.Inherited }); i >= 0 {
				readers = append(readers, Reader{Table: table, Project: v.Project, Needs: v.Reads[i].Needs})
			}
		}
		return readers, nil
	})
}

// Writable returns a refusal unless tables can be written directly at this ref.
func (at *Snapshot) Writable() error {
	if at.Protected {
		advice := fmt.Sprintf("work on a branch (%s), then %s", command("branch", "create", "NAME", "--from", at.Ref), command("merge", "NAME", "--into", at.Ref))
		return refuse(Protected, advice, "%s is protected, and moves only by merge", at.Ref)
	}
	return at.movable()
}

func (at *Snapshot) movable() error {
	advice := "make a branch of it: " + command("branch", "create", "NAME", "--from", at.Ref)
	switch {
	case at.Branch == "":
		return refuse(ReadOnly, advice, "%s is not a branch, so it cannot change", at.Ref)
	case strings.HasPrefix(at.Branch, runPrefix):
		return refuse(ReadOnly, advice, "%s belongs to a run, and only that run writes to it", at.Ref)
	}
	return nil
}
