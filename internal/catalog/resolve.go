package catalog

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// refSyntax is a ref taken apart: NAME, then optionally @TIME or @COMMIT, then any number of ~N.
type refSyntax struct {
	name string
	time *time.Time
	back int
	// commit is the id after "@". The name before it is then only a label.
	commit string
}

// labelledID is long enough not to be taken for a year or a date.
var labelledID = regexp.MustCompile(`^[0-9a-f]{12,}$`)

var timeLayouts = []string{time.RFC3339Nano, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, time.DateOnly}

func parseRef(text string) (refSyntax, error) {
	var ref refSyntax
	bad := func(why string) (refSyntax, error) { return ref, fmt.Errorf("%w %.80q: %s", ErrUnknownRef, text, why) }
	parts := strings.Split(text, "~")
	for _, count := range parts[1:] {
		n, err := strconv.ParseUint(cmp.Or(count, "1"), 10, 31)
		if err != nil {
			return bad(`"~" is followed by a number of commits, as in main~2`)
		}
		ref.back += int(n)
	}
	name, when, timed := strings.Cut(parts[0], "@")
	ref.name = name
	if labelledID.MatchString(when) {
		ref.commit = when
		return ref, nil
	}
	if !isRefName(name) {
		return bad("a ref is a branch, a tag, a commit id, REF~N or BRANCH@TIME")
	}
	if !timed {
		return ref, nil
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, when); err == nil {
			ref.time = &t
			return ref, nil
		}
	}
	return bad(`"@" is followed by a time, as in main@2026-01-31T12:00:00Z, or by a commit's id`)
}

// Resolve returns the id of the commit that a ref names now. It is cheap enough to poll.
func (c *Catalog) Resolve(ctx context.Context, ref string) (commit string, err error) {
	return fetch(ctx, c, func(s *session) (string, error) {
		found, err := s.resolve(cmp.Or(ref, Main))
		return found.Commit, err
	})
}

// resolve returns a branch or tag or, for any other form of ref, only its commit.
func (s *session) resolve(text string) (Ref, error) {
	syntax, err := parseRef(text)
	if err != nil {
		return Ref{}, err
	}
	var id string
	name := s.wholeName(syntax.name)
	if syntax.commit != "" {
		id, err = s.commitWithPrefix(syntax.commit)
	} else if syntax.time != nil {
		id, err = s.headAt(name, *syntax.time)
	} else if ref, ok := s.ref(name); ok && text == syntax.name {
		return ref, nil
	} else if ok {
		id = ref.Commit
	} else if strings.HasPrefix(name, runPrefix) {
		err = s.whyNoRunBranch(name)
	} else {
		id, err = s.commitWithPrefix(name)
	}
	for steps := 0; steps < syntax.back && err == nil; steps++ {
		if parents := s.Commit(id).Parents; len(parents) > 0 {
			id = parents[0]
		} else {
			err = fmt.Errorf("its history goes back only to ~%d", steps)
		}
	}
	if err != nil {
		return Ref{}, fmt.Errorf("%w %q: %w", ErrUnknownRef, text, err)
	}
	return Ref{Commit: id}, nil
}

// wholeName completes the name of a run's branch from the start of the run's id. It leaves any other name as it is.
func (s *session) wholeName(name string) string {
	if prefix, isRun := strings.CutPrefix(name, runPrefix); isRun {
		if ids := s.withPrefix("runs", prefix); len(ids) == 1 {
			return runPrefix + ids[0]
		}
	}
	return name
}

func (s *session) whyNoRunBranch(name string) error {
	ids := s.withPrefix("runs", strings.TrimPrefix(name, runPrefix))
	switch len(ids) {
	case 0:
		return fmt.Errorf("no run has that id; see %s", command("runs"))
	case 2:
		return bothStartSo(ids)
	}
	if commit := s.runRecord(ids[0]).Commit; commit != "" {
		return fmt.Errorf("run %s has been published, and its branch is gone; its tables are in the commit %s", ids[0], Short(commit))
	}
	return fmt.Errorf("the branch of run %s is gone; see %s", ids[0], command("runs", ids[0]))
}

func bothStartSo(ids []string) error {
	return fmt.Errorf("both %s and %s start that way; give more of the id", ids[0], ids[1])
}

func (s *session) headAt(name string, t time.Time) (id string, err error) {
	s.Query("SELECT new_head FROM moves WHERE ref = ? AND moved <= ? ORDER BY moved DESC LIMIT 1", name, t.UnixMicro()).One(&id)
	if id == "" {
		return "", fmt.Errorf("there was no branch %s at that time", name)
	}
	return id, nil
}

var idPrefix = regexp.MustCompile(`^[0-9a-f]{4,}$`)

// withPrefix returns up to two ids in a table that start with prefix.
func (s *session) withPrefix(table, prefix string) []string {
	prefix = strings.ToLower(prefix)
	if !idPrefix.MatchString(prefix) {
		return nil
	}
	return s.Query("SELECT id FROM "+table+" WHERE id >= ? AND id < ? LIMIT 2", prefix, prefix+"g").Texts()
}

func (s *session) commitWithPrefix(prefix string) (string, error) {
	switch ids := s.withPrefix("commits", prefix); len(ids) {
	case 0:
		if meant, isRun := s.ref(s.wholeName(runPrefix + prefix)); isRun {
			return "", fmt.Errorf("no branch, tag or commit has that name; did you mean %s?", meant.Name)
		}
		return "", fmt.Errorf("no branch, tag or commit has that name; see %s", command("branch", "list"))
	case 1:
		return ids[0], nil
	default:
		return "", bothStartSo(ids)
	}
}

// IsRelative reports whether a ref counts back from another, and so moves with it.
func IsRelative(ref string) bool { return strings.Contains(ref, "~") }
