package session

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck"
)

func TestMain(m *testing.M) {
	duck.ServeBinder()
	cache, err := os.MkdirTemp("", "lakepact-session")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	if err := os.Setenv("LAKEPACT_CACHE_DIR", cache); err != nil {
		panic(err)
	}
	m.Run()
}

// must is for calls whose failure is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

const (
	sound  = "SELECT n FROM base\n"
	faulty = "SELECT m FROM base\n"
)

// fixture is a session on a folder with the project p, whose catalog has the table base.
type fixture struct {
	*Session
	t   *testing.T
	dir string
	// commands works in the project, as another process would.
	commands app.Env
	// views has the newest view that the observer was given.
	views chan *View
}

func start(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, dir: t.TempDir(), views: make(chan *View, 1)}
	f.commands = app.Env{Dir: f.path("p"), Log: io.Discard}
	save(t, f.dir, map[string]string{"p/lakepact.yml": "", "p/reader.sql": sound, "p/n.csv": "n\n1\n", "p/m.csv": "m\n1\n"})
	f.load("", "base", "n.csv")
	f.Session = New(app.Env{Dir: f.dir, Log: io.Discard}, []string{f.dir}, Observer{
		Loading: func() func() { return func() {} },
		Changed: func(v *View) {
			select {
			case <-f.views:
			default:
			}
			f.views <- v
		},
	})
	t.Cleanup(f.Close)
	f.expect(f.Reserve(t.Context()), "")
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) load(ref, table, file string) {
	env := f.commands
	env.Ref = ref
	must(env.Import(f.t.Context(), app.ImportRequest{Table: table, Files: []string{file}, Mode: "replace"}))
}

// branch makes the branch dev, where base has the column m in place of n.
func (f *fixture) branch() {
	must(f.commands.CreateRef(f.t.Context(), catalog.Branch, "dev", ""))
	f.load("dev", "base", "m.csv")
}

// findings lists a view's diagnostics as "file rule".
func (f *fixture) findings(v *View) string {
	var list []string
	for _, path := range v.Flagged() {
		for _, d := range v.Diagnostics(path) {
			list = append(list, filepath.ToSlash(must(filepath.Rel(f.dir, d.File)))+" "+string(d.Rule))
		}
	}
	return strings.Join(list, ", ")
}

func (f *fixture) use(turn *Turn, use func(*View)) {
	f.t.Helper()
	if err := turn.Use(func(v *View) error { use(v); return nil }); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) expect(turn *Turn, want string) (view *View) {
	f.t.Helper()
	f.use(turn, func(v *View) { view = v })
	if got := f.findings(view); got != want {
		f.t.Errorf("got %q, want %q", got, want)
	}
	return view
}

// await waits until the observer is given a view with these findings.
func (f *fixture) await(want string) {
	f.t.Helper()
	for got, timeout := "no view", time.After(time.Minute); got != want; {
		select {
		case v := <-f.views:
			got = f.findings(v)
		case <-timeout:
			f.t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestTurnSeesEarlierEditsAndNoLaterOne(t *testing.T) {
	f, ctx := start(t), t.Context()
	reader := f.path("p/reader.sql")
	first := f.Reserve(ctx)
	f.Edit(reader, Overlay{Text: faulty, Version: 7})
	second := f.Reserve(ctx)
	f.Revert(reader)
	reverted := f.expect(f.Reserve(ctx), "")
	edited := f.expect(second, "p/reader.sql unknown-column")
	unedited := f.expect(first, "")

	if version, open := edited.Version(reader); version != 7 || !open || edited.Text(reader) != faulty {
		t.Errorf("the edited view has version %d of %q", version, edited.Text(reader))
	}
	if !reverted.After(edited) || unedited.After(edited) {
		t.Error("the views are out of order")
	}
	if changed := edited.ChangedSince(unedited); !slices.Equal(changed, []string{reader}) {
		t.Errorf("the edit changed %q", changed)
	}
	if changed := reverted.ChangedSince(unedited); len(changed) > 0 {
		t.Errorf("the edit and its reversal changed %q", changed)
	}
}

func TestUnsavedTextOutranksTheDisk(t *testing.T) {
	f, ctx := start(t), t.Context()
	f.Edit(f.path("p/reader.sql"), Overlay{Text: sound})
	save(t, f.dir, map[string]string{"p/reader.sql": faulty})
	f.expect(f.ReserveFresh(ctx), "")
	f.Revert(f.path("p/reader.sql"))
	f.expect(f.Reserve(ctx), "p/reader.sql unknown-column")
}

func TestFreshTurnFindsProjectsAndIgnoreFiles(t *testing.T) {
	f, ctx := start(t), t.Context()
	save(t, f.dir, map[string]string{"q/lakepact.yml": "", "q/more/a.sql": "SELECT nothing"})
	f.expect(f.ReserveFresh(ctx), "q/more/a.sql unknown-column")
	save(t, f.dir, map[string]string{"q/.gitignore": "more/"})
	f.expect(f.ReserveFresh(ctx), "")
}

func TestOpeningAFileAddsItsProject(t *testing.T) {
	f, ctx := start(t), t.Context()
	save(t, f.dir, map[string]string{".q/lakepact.yml": "", ".q/a.sql": "SELECT 1 AS n"})
	f.Edit(f.path(".q/a.sql"), Overlay{Text: "SELECT nothing"})
	f.expect(f.Reserve(ctx), ".q/a.sql unknown-column")
	save(t, f.dir, map[string]string{".q/b.sql": "SELECT nothing"})
	f.expect(f.ReserveFresh(ctx), ".q/a.sql unknown-column, .q/b.sql unknown-column")
}

func TestLoosePythonIsCheckedOnceItIsOpenedOrConfigured(t *testing.T) {
	const bad = "import lakepact as lp\nclass Bad(lp.TableSchema):\n    n: lp.Int46\n"
	f := start(t)
	save(t, f.dir, map[string]string{"a/bad.py": bad, "a/stray.sql": "SELECT FROM", "b/bad.py": bad, "lib/site-packages/bad.py": bad})
	f.expect(f.ReserveFresh(t.Context()), "")
	f.Edit(f.path("lib/site-packages/bad.py"), Overlay{Text: bad})
	f.Edit(f.path("a/new.py"), Overlay{})
	f.expect(f.Reserve(t.Context()), "")
	save(t, f.dir, map[string]string{"a/new.py": ""})
	f.Changed(f.path("a/new.py"))
	view := f.expect(f.Reserve(t.Context()), "a/bad.py invalid-contract")
	if status := view.Status(); len(status) != 1 {
		t.Errorf("Python alone has no branch, but the status is %+v", status)
	}
	save(t, f.dir, map[string]string{"b/pyproject.toml": "[tool.lakepact]"})
	f.expect(f.ReserveFresh(t.Context()), "a/bad.py invalid-contract, b/bad.py invalid-contract")
	f.Edit(f.path("b/pyproject.toml"), Overlay{Text: "[tool.lakepact]\nexclude = ['bad.py']\nrule = 1"})
	f.expect(f.Reserve(t.Context()), "a/bad.py invalid-contract, b/pyproject.toml syntax")
}

func TestObserverHearsOfTheDiskAndTheRefUnasked(t *testing.T) {
	f := start(t)
	save(t, f.dir, map[string]string{"p/reader.sql": faulty})
	f.await("p/reader.sql unknown-column")
	f.load("", "base", "m.csv")
	f.await("")
}

func TestSetRefChangesNothingIfItFails(t *testing.T) {
	f, ctx := start(t), t.Context()
	f.branch()
	f.expect(f.SetRef(ctx, "", "dev"), "p/reader.sql unknown-column")
	if err := f.SetRef(ctx, "", "absent").Use(func(*View) error { return nil }); !errors.Is(err, catalog.ErrUnknownRef) {
		t.Errorf("got %v", err)
	}
	if status := f.expect(f.ReserveFresh(ctx), "p/reader.sql unknown-column").Status(); status[0].Ref != "dev" {
		t.Errorf("got %+v", status)
	}
	f.expect(f.SetRef(ctx, "", ""), "")
}

func TestTrialLeavesNothingBehind(t *testing.T) {
	f, ctx := start(t), t.Context()
	f.branch()
	overlays := map[string]string{f.path("p/reader.sql"): faulty}
	f.use(f.Reserve(ctx), func(v *View) {
		for _, test := range []struct {
			trial  Trial
			errors int
		}{{Trial{Ref: "dev"}, 1}, {Trial{Overlays: overlays}, 1}, {Trial{Ref: "dev", Overlays: overlays}, 0}, {Trial{}, 0}} {
			if result := must(v.Check(ctx, test.trial, f.dir)); result.Summary.Errors != test.errors {
				t.Errorf("%+v gave %+v", test.trial, result.Diagnostics)
			}
		}
	})
	f.expect(f.Reserve(ctx), "")
}

func TestBrokenProjectLeavesTheOthersChecked(t *testing.T) {
	f, ctx := start(t), t.Context()
	save(t, f.dir, map[string]string{"q/lakepact.yml": "", "q/.lakepact/catalog.db": "this is no database", "p/reader.sql": faulty})
	f.expect(f.ReserveFresh(ctx), "p/reader.sql unknown-column, q/lakepact.yml unavailable")
	if err := os.RemoveAll(f.path("q/.lakepact")); err != nil {
		t.Fatal(err)
	}
	f.expect(f.ReserveFresh(ctx), "p/reader.sql unknown-column")
}

func TestCancelledRequestStopsAskingTheCatalog(t *testing.T) {
	f := start(t)
	f.load("", "unread", "n.csv")
	ctx, cancel := context.WithCancel(t.Context())
	f.use(f.ReserveFresh(ctx), func(v *View) {
		cancel()
		if v.Projects[0].Table("unread", false) != nil {
			t.Error("the catalog was asked after the context had ended")
		}
	})
	if err := f.Reserve(ctx).Use(func(*View) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled turn gave %v", err)
	}
	f.use(f.Reserve(t.Context()), func(v *View) {
		if v.Projects[0].Table("unread", false) == nil {
			t.Error("the next request does not find the table")
		}
	})
}

func TestCheckedRenameRefusesToChangeAMeaning(t *testing.T) {
	f, ctx := start(t), t.Context()
	const made = "SELECT 1 AS amount, 2 AS tip"
	save(t, f.dir, map[string]string{"p/made.sql": made, "p/sorted.sql": "SELECT tip AS total FROM made ORDER BY amount"})
	f.use(f.ReserveFresh(ctx), func(v *View) {
		request := ide.RenameRequest{File: f.path("p/made.sql"), Offset: strings.Index(made, "amount"), To: "price"}
		if change, err := v.CheckedRename(ctx, request); err != nil || len(change.Edits) != 2 {
			t.Errorf("a free name gave %+v, %v", change, err)
		}
		request.To = "total"
		if _, err := v.CheckedRename(ctx, request); err == nil || !strings.Contains(err.Error(), "sorted.sql:1") {
			t.Errorf("the name of an alias gave %v", err)
		}
	})
}

func TestContainTurnsAPanicIntoAnError(t *testing.T) {
	if err := Contain(func() error { panic("out of range") }); !errors.Is(err, ErrInternal) || !strings.Contains(err.Error(), "out of range") {
		t.Errorf("got %v", err)
	}
}
