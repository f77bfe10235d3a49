package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/catalog/store"
	"github.com/lakepact/lakepact/internal/writemode"
)

func TestEveryFormOfRef(t *testing.T) {
	l := newLake(t)
	first := l.load(Main, "a", Replace, "1")
	l.branch("side", Main)
	second := l.load("side", "a", Replace, "2")
	beforeMerge := time.Now().In(time.FixedZone("", 3600)).Format(time.RFC3339Nano)
	must(l.Merge(ctx, Merge{Source: "side", Into: Main}))
	must(l.CreateRef(ctx, Tag, "v1.0", "main~1"))
	for ref, want := range map[string]string{
		"": second, "v1.0": first, first: first, strings.ToUpper(first[:10]): first, "main~": first, "main~0": second, second + "~1": first,
		"main@" + beforeMerge: first, "side@" + beforeMerge + "~1": first, "main@2999-01-01": second,
	} {
		if got, err := l.Resolve(ctx, ref); got != want {
			t.Errorf("%q is %s, not %s (%v)", ref, got, want, err)
		}
	}
	for _, ref := range []string{"nope", "main~9", "main~-1", "main~x", "main@yesterday", "main@1999-01-01", first[:3], "a\x00", "\xff", "main' OR 1=1"} {
		if _, err := l.At(ctx, ref); !errors.Is(err, ErrUnknownRef) {
			t.Errorf("%q: %v", ref, err)
		}
	}
}

func TestTheStartOfARunsIDNamesItsBranch(t *testing.T) {
	l := newLake(t)
	start := l.load(Main, "a", Replace, "1")
	run := l.begin(Main, "")
	l.step(run, "b", Replace, "1")
	short := runPrefix + run.ID[:8]
	if at := l.at(short); at.Branch != run.Branch || at.Commit.ID != l.at(run.Branch).Commit.ID || l.at(short+"~1").Commit.ID != start {
		t.Errorf("%s is %+v", short, at)
	}
	l.refused(errorOf(l.commit(short, must(l.newWrite("c", Replace, nil, "1")))), ReadOnly)
	unknown := func(err error, mention string) {
		t.Helper()
		if !errors.Is(err, ErrUnknownRef) || !strings.Contains(err.Error(), mention) {
			t.Errorf("want an unknown ref and %q, got: %v", mention, err)
		}
	}
	unknown(errorOf(l.At(ctx, run.ID)), "did you mean "+run.Branch)
	unknown(errorOf(l.DeleteRef(ctx, Branch, short)), "did you mean "+run.Branch)
	unknown(errorOf(l.At(ctx, runPrefix+run.ID[:3])), "no run has that id")
	published := must(run.Publish(ctx, false)).Commit
	unknown(errorOf(l.At(ctx, short)), Short(published))

	twin := run.ID[:8] + "00000"
	l.ok(l.write(ctx, func(s *session) error {
		s.Exec("INSERT INTO runs VALUES (?, 'p', 'main', 0, 'failed', '{}')", twin)
		return nil
	}))
	unknown(errorOf(l.At(ctx, short)), "give more of the id")
	unknown(errorOf(l.At(ctx, runPrefix+twin)), "the branch of run "+twin+" is gone")
}

func TestOnlyPlainBranchesTakeWrites(t *testing.T) {
	l := newLake(t)
	commit := l.load(Main, "a", Replace, "1")
	must(l.CreateRef(ctx, Tag, "tag", Main))
	l.branch("work", Main)
	write := must(l.newWrite("b", Replace, nil, "1"))
	for _, ref := range []string{"tag", commit, "main~0", l.begin(Main, "").Branch} {
		l.refused(errorOf(l.commit(ref, write)), ReadOnly, "branch create")
		l.refused(errorOf(l.Merge(ctx, Merge{Source: "work", Into: ref})), ReadOnly)
	}
	run := l.begin(Main, "")
	l.step(run, "c", Replace, "1")
	must(l.Protect(ctx, Main, true))
	l.refused(errorOf(run.Publish(ctx, false)), Protected)
	l.refused(errorOf(l.commit(Main, write)), Protected, "merge")
	l.refused(errorOf(l.Revert(ctx, Revert{Branch: Main, Commit: commit})), Protected)
	must(l.commit("work", write))
	must(l.Merge(ctx, Merge{Source: "work", Into: Main}))
	l.holds(Main, "b", "1")

	l.refused(errorOf(l.CreateRef(ctx, Branch, "tag", Main)), RefExists, "tag delete")
	l.refused(errorOf(l.DeleteRef(ctx, Branch, Main)), Protected)
	l.refused(errorOf(l.DeleteRef(ctx, Branch, run.Branch)), Conflict, "still going")
	if _, err := l.DeleteRef(ctx, Branch, "tag"); !errors.Is(err, ErrUnknownRef) {
		t.Error(err)
	}
}

func FuzzRefsAndNames(f *testing.F) {
	for _, seed := range []string{
		"main", "a/b", "main~2~", "main@2026-01-31T12:00:00Z~1", "../x", "a.b.c", "a/../b", "run/1", "-x", " a", "a\x00", "\xff", "naïve.ça va",
		"main~99999999999999999999", `x'; DROP TABLE refs; --`, "a\\b", strings.Repeat("x", 201), "\u202egpj",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ref, err := parseRef(text)
		if err == nil && (ref.back < 0 || !strings.HasPrefix(text, ref.name)) || err != nil && !errors.Is(err, ErrUnknownRef) {
			t.Errorf("%q reads as %+v, %v", text, ref, err)
		}
		if CheckRefName(text) == nil && (ref != refSyntax{name: text} || !filepath.IsLocal(text)) {
			t.Errorf("a branch may be named %q, which reads as %+v", text, ref)
		}
		if name, err := TableName("public", text); err == nil {
			if again, _ := TableName("other", name); again != name || strings.Count(name, ".") != 1 || strings.ContainsAny(name, "/\\\x00\n") {
				t.Errorf("%q is the table %q, and that is %q", text, name, again)
			}
		}
	})
}

func TestOpeningNeverCreatesOrGuesses(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "a lake? 100% #1")
	open := func(create bool) error {
		c, err := Open(ctx, Options{Location: folder, Create: create})
		if err == nil {
			err = c.Close()
		}
		return err
	}
	if err := open(false); !errors.Is(err, ErrNoCatalog) || errorOf(os.Stat(folder)) == nil {
		t.Fatalf("reading made a catalog: %v", err)
	}
	l := openLake(t, Options{Location: folder, Create: true})
	l.ok(l.write(ctx, func(s *session) error { s.Exec("UPDATE settings SET value = '3' WHERE name = 'format'"); return nil }))
	l.ok(l.Close())
	if err := open(true); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a newer format: %v", err)
	}
	for _, content := range []string{"", strings.Repeat("not a database ", 100)} {
		l.ok(os.WriteFile(filepath.Join(folder, store.File), []byte(content), 0o600))
		if err := open(true); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("a damaged file: %v", err)
		}
	}
}

func TestACopyNeverSharesFilesWithItsOriginal(t *testing.T) {
	for _, c := range []struct{ name, warehouse string }{{"default", ""}, {"in the project", "one/data"}, {"elsewhere", "shared"}} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			l := openLake(t, Options{Location: "one/.lakepact", Warehouse: c.warehouse, Create: true})
			l.load(Main, "a", Replace, "1")
			recorded := l.table(Main, "a").Metadata
			l.ok(l.Close())
			l.ok(os.CopyFS("two", os.DirFS("one")))
			options := Options{Location: "two/.lakepact", Create: true}
			if c.warehouse == "shared" {
				l.refused(errorOf(Open(ctx, options)), ReadOnly, "copy")
				l.ok(os.RemoveAll("one"))
			}
			copied := openLake(t, options)
			if present := copied.table(Main, "a").Metadata; present != strings.Replace(recorded, "/one/", "/two/", 1) {
				t.Errorf("the copy looks for %s at %s", recorded, present)
			}
		})
	}
}

func TestTheFirstKeyFileRaisesTheFormat(t *testing.T) {
	l := newLake(t)
	format := func() int {
		return must(fetch(ctx, l.Catalog, func(s *session) (int, error) { return s.format(), nil }))
	}
	l.load(Main, "log", Append, "first")
	base := l.table(Main, "log")
	must(l.Compact(ctx, Main, []Compaction{{base, base.State}}, Remarks{}))
	if format() != firstFormat {
		t.Errorf("without a key file, the format is %d", format())
	}
	upsert := must(l.newWrite("log", Upsert, l.table(Main, "log"), "second"))
	upsert.Scope.Keys = []writemode.KeyFile{{Path: "keys"}}
	must(l.commit(Main, upsert))
	if format() != keysFormat {
		t.Errorf("with a key file, the format is %d", format())
	}
}
