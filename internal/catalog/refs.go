package catalog

import (
	"context"
	"fmt"
	"strings"
)

// RefKind tells branches from tags, which share one set of names.
type RefKind string

// A branch moves, and a tag does not.
const (
	Branch RefKind = "branch"
	Tag    RefKind = "tag"
)

// Ref is a branch or a tag.
type Ref struct {
	Name      string  `json:"name"`
	Kind      RefKind `json:"kind"`
	Commit    string  `json:"commit"`
	Protected bool    `json:"protected"`
}

// ref reads a ref. In a transaction, it also locks it.
func (s *session) ref(name string) (Ref, bool) {
	ref := Ref{Name: name}
	found := s.Query("SELECT kind, head, protected FROM refs WHERE name = ?"+s.ForUpdate(), name).One(&ref.Kind, &ref.Commit, &ref.Protected)
	return ref, found
}

func (s *session) refOfKind(name string, kind RefKind) (Ref, error) {
	if isRefName(name) {
		if ref, ok := s.ref(name); ok && ref.Kind == kind {
			return ref, nil
		}
		if meant, ok := s.ref(s.wholeName(name)); ok && meant.Kind == kind {
			return Ref{}, fmt.Errorf("%w %q: no %s has that name; did you mean %s?", ErrUnknownRef, name, kind, meant.Name)
		}
	}
	return Ref{}, fmt.Errorf("%w %.80q: no %s has that name; see %s", ErrUnknownRef, name, kind, command(string(kind), "list"))
}

func (s *session) refs() (refs []Ref) {
	var ref Ref
	s.Query("SELECT name, kind, head, protected FROM refs ORDER BY name").
		Each(func() { refs = append(refs, ref) }, &ref.Name, &ref.Kind, &ref.Commit, &ref.Protected)
	return refs
}

// logMove records where a ref pointed and when. A ref's times rise even if the clock does not.
func (s *session) logMove(name, from, to string) {
	s.Exec("INSERT INTO moves VALUES (?, ?, ?, ?)", name, max(now().UnixMicro(), s.lastMove(name)+1), from, to)
}

func (s *session) lastMove(name string) (microseconds int64) {
	s.Query("SELECT moved FROM moves WHERE ref = ? ORDER BY moved DESC LIMIT 1", name).One(&microseconds)
	return microseconds
}

func (s *session) createRef(name string, kind RefKind, commit string) bool {
	if s.Exec("INSERT INTO refs (name, kind, head) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", name, string(kind), commit) == 0 {
		return false
	}
	s.logMove(name, "", commit)
	return true
}

// addRef refuses a name that is taken.
func (s *session) addRef(ref Ref) error {
	if s.createRef(ref.Name, ref.Kind, ref.Commit) {
		return nil
	}
	other, _ := s.ref(ref.Name)
	return refuse(RefExists, "choose another name, or delete it first: "+command(string(other.Kind), "delete", ref.Name), "a %s of that name already exists", other.Kind)
}

// deleteRef removes a ref. Garbage collection keeps the commit given for a while yet.
func (s *session) deleteRef(name, kept string) {
	if s.Exec("DELETE FROM refs WHERE name = ?", name) > 0 {
		s.logMove(name, kept, "")
	}
}

// usable refuses a commit whose files may be gone. In a transaction, the answer holds until its end.
func (s *session) usable(commit string) error {
	var expired bool
	s.Query("SELECT expired FROM commits WHERE id = ?", commit).One(&expired)
	if expired {
		return refuse(Expired, expiredAdvice, "gc has expired commit %s", Short(commit))
	}
	return nil
}

// Refs returns the branches or the tags, sorted.
func (c *Catalog) Refs(ctx context.Context, kind RefKind) ([]Ref, error) {
	return fetch(ctx, c, func(s *session) ([]Ref, error) {
		refs := []Ref{}
		for _, ref := range s.refs() {
			if ref.Kind == kind {
				refs = append(refs, ref)
			}
		}
		return refs, nil
	})
}

// CreateRef makes a branch or a tag at another ref.
func (c *Catalog) CreateRef(ctx context.Context, kind RefKind, name, from string) (Ref, error) {
	ref := Ref{Name: name, Kind: kind}
	if err := CheckRefName(name); err != nil {
		return ref, err
	}
	at, err := c.At(ctx, from)
	if err != nil {
		return ref, err
	}
	ref.Commit = at.Commit.ID
	err = c.write(ctx, func(s *session) error {
		if kind == Tag && at.Commit.Forked {
			return refuse(PublishedOnly, "merge it into another branch, and tag that", "the history of %s holds drafts of an unpublished run", at.Ref)
		}
		if err := s.usable(ref.Commit); err != nil {
			return err
		}
		return s.addRef(ref)
	})
	return ref, advise(err, fmt.Sprintf("create the %s %s", kind, name), nil)
}

// DeleteRef removes a branch or a tag, and returns it. Its commit can be named
// by id until garbage collection expires it.
func (c *Catalog) DeleteRef(ctx context.Context, kind RefKind, name string) (ref Ref, err error) {
	running := false
	if id, ok := strings.CutPrefix(name, runPrefix); ok {
		if running, err = c.isLive(ctx, id); err != nil {
			return ref, err
		}
	}
	err = c.write(ctx, func(s *session) (err error) {
		if ref, err = s.removableRef(name, kind); err != nil {
			return err
		}
		if running {
			return refuse(Conflict, "stop the run, or wait for it to end", "its run is still going")
		}
		s.deleteRef(name, ref.Commit)
		return nil
	})
	return ref, advise(err, fmt.Sprintf("delete the %s %s", kind, name), nil)
}

// RenameRef gives a branch or a tag another name, and returns it under that name.
func (c *Catalog) RenameRef(ctx context.Context, kind RefKind, name, newName string) (ref Ref, err error) {
	if err := CheckRefName(newName); err != nil {
		return ref, err
	}
	err = c.write(ctx, func(s *session) (err error) {
		if ref, err = s.removableRef(name, kind); err != nil {
			return err
		}
		if strings.HasPrefix(name, runPrefix) {
			return refuse(ReadOnly, "make a branch of it: "+command("branch", "create", newName, "--from", name), "it belongs to a run")
		}
		ref.Name = newName
		if err := s.addRef(ref); err != nil {
			return err
		}
		s.deleteRef(name, ref.Commit)
		return nil
	})
	return ref, advise(err, fmt.Sprintf("rename the %s %s to %s", kind, name, newName), nil)
}

// removableRef finds a branch or a tag, and refuses one whose name must stay.
func (s *session) removableRef(name string, kind RefKind) (Ref, error) {
	ref, err := s.refOfKind(name, kind)
	switch {
	case err != nil:
		return ref, err
	case name == Main:
		return ref, refuse(Protected, "", "every catalog keeps that branch")
	case ref.Protected:
		return ref, refuse(Protected, "first "+command("branch", "unprotect", name), "it is protected")
	}
	return ref, nil
}

// Protect sets whether a branch moves only by merge.
func (c *Catalog) Protect(ctx context.Context, name string, protected bool) (ref Ref, err error) {
	err = c.write(ctx, func(s *session) (err error) {
		if ref, err = s.refOfKind(name, Branch); err != nil {
			return err
		}
		if protected && (s.Commit(ref.Commit).Forked || strings.HasPrefix(name, runPrefix)) {
			return refuse(PublishedOnly, "merge it into another branch, and protect that", "cannot protect %s: it comes from an unpublished run", name)
		}
		ref.Protected = protected
		s.Exec("UPDATE refs SET protected = ? WHERE name = ?", protected, name)
		return nil
	})
	return ref, err
}
