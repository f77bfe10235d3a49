package pyworker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/testpython"
)

// A project is a folder whose calls share a warm Python.
type project struct {
	t    *testing.T
	call Call
}

func newProject(t *testing.T, files map[string]string) *project {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	library, err := Unpack(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t, Call{Python: testpython.Path(t), Library: library, Root: root, Path: []string{root}, Warm: &Warm{}}}
	t.Cleanup(p.call.Warm.Close)
	return p
}

// try returns what a function printed, and how it ended.
func (p *project) try(file, function string, values ...Value) (string, error) {
	ctx, stop := context.WithTimeout(p.t.Context(), 2*time.Minute)
	defer stop()
	var log strings.Builder
	c := p.call
	c.File, c.Function, c.Values, c.Log = filepath.Join(c.Root, file), function, values, &log
	_, err := count(ctx, p.t, c)
	return log.String(), err
}

func (p *project) printed(file, function string, values ...Value) string {
	p.t.Helper()
	log, err := p.try(file, function, values...)
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", function, err, log)
	}
	return log
}

func (p *project) fresh() *project {
	c := p.call
	c.Warm = nil
	return &project{p.t, c}
}

const forked = `
def forked():
    import sys
    print("lakepact_worker.warm" in sys.modules)
    return [{"n": 1}]
`

const stateful = `import atexit, gc, os, random, signal, sys
import pandas as pd
import polars as pl
import numpy as np
import pyarrow as pa, pyarrow.compute as pc
import counter

def look():
    opened = [n for n in range(200) if os.path.exists(f"/proc/self/fd/{n}")]
    print(counter.calls, os.environ.get("LEFT"), os.getcwd(), opened, hasattr(pl, "left"), repr(sys.stdin.read()))
    print(signal.getsignal(signal.SIGCHLD), signal.set_wakeup_fd(-1), sys.stdout.seekable(), gc.isenabled(), len(sys.meta_path))
    print(sorted(os.environ.items()), sys.path, sys.argv, __import__, os.getpgrp() == os.getpgid(os.getppid()))
    return [{"n": 1}]

def disturb(token):
    counter.calls += 1
    os.environ["LEFT"] = pl.left = token
    os.chdir("/")
    os.open("/dev/null", os.O_RDONLY)
    random.seed(1), np.random.seed(1), pl.set_random_seed(1)
    return [{"n": 1}]

def draw():
    print(random.random(), np.random.random(), pl.int_range(10**6, eager=True).sample(3).implode().cast(pl.List(str)).list.join("-").item(), pc.random(1)[0])
    return [{"n": 1}]

def work():
    import duckdb
    frame = pl.DataFrame({"n": range(300_000)}).lazy().group_by(pl.col("n") % 7).len().collect(engine="streaming")
    table = pa.table({"n": np.arange(300_000) % 7}).group_by("n").aggregate([([], "count_all")])
    square = np.ones((400, 400)) @ np.ones((400, 400))
    total = duckdb.connect(config={"autoinstall_known_extensions": False}).sql("SELECT sum(count_all) FROM " + '"table"').fetchall()[0][0]
    print(frame["len"].sum(), total, square[0, 0], len(table.to_pandas()), pl.Series([1]).map_elements(str, pl.String).len())
    return frame

def finish():
    counter.unclosed = open("unclosed.txt", "w")
    counter.unclosed.write("whole")
    atexit.register(print, "at exit")
    sys.stdout.reconfigure(encoding="utf-8")
    print("to stderr", file=sys.stderr)
    return [{"n": 1}]

def crash():
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)

def end_parent():
    os.kill(os.getppid(), signal.SIGKILL)
    return [{"n": 1}]
` + forked

func TestAForkIsLikeAFreshProcess(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"models.py": stateful, "counter.py": "calls = 0\n", "csv/sales.csv": "a\n"})
	if got := p.printed("models.py", "forked"); got != "True\n" {
		t.Fatalf("forked: %s", got)
	}

	secret := Value{"token", "secret", "hunter2"}
	p.printed("models.py", "disturb", secret)
	if got, want := p.printed("models.py", "look"), p.fresh().printed("models.py", "look"); got != want {
		t.Errorf("a fork sees\n%s\nand a fresh process\n%s", got, want)
	}

	first := strings.Fields(p.printed("models.py", "draw"))
	p.printed("models.py", "disturb", secret)
	for i, second := range strings.Fields(p.printed("models.py", "draw")) {
		if second == first[i] {
			t.Errorf("generator %d gave %s twice", i, second)
		}
	}

	for range 2 {
		if got := p.printed("models.py", "work"); !strings.HasSuffix(got, "300000 300000 400.0 7 1\n") {
			t.Errorf("the libraries' threads gave %s", got)
		}
	}

	if got := p.printed("models.py", "finish"); got != "to stderr\nat exit\n" {
		t.Errorf("printed %q", got)
	}
	if text, _ := os.ReadFile(filepath.Join(p.call.Root, "unclosed.txt")); string(text) != "whole" {
		t.Errorf("a file that was left open holds %q", text)
	}

	log, err := p.try("models.py", "crash")
	if !strings.Contains(fmt.Sprint(err), "(signal: segmentation fault") || !strings.Contains(log, "in crash") {
		t.Errorf("a crash gave %v\n%s", err, log)
	}

	p.printed("models.py", "end_parent")
	if got := p.printed("models.py", "forked"); got != "False\n" {
		t.Errorf("forked from a process that has ended: %s", got)
	}
}

// Each model prints "whole" only if its process ends as any Python does.
const unfinished = `import atexit, os, sys, threading, time
import polars as pl
import pyarrow as pa

ROWS = [{"n": 1}]

class Last:
    def __del__(self, write=os.write):
        write(1, b"whole")

class Held:
    text = ""
    def write(self, text):
        self.text += text
    def flush(self):
        os.write(1, self.text.encode())
        self.text = ""

def handler():
    atexit.register(os.write, 1, b"whole")
    return pl.DataFrame(ROWS)

def handler_and_finalizer():
    global kept
    kept = Last()
    atexit.register(os.write, 1, b"once, ")
    return pl.DataFrame(ROWS)

def finalizer():
    pl.kept = Last()
    return pl.DataFrame(ROWS)

def cycle():
    lost = Last()
    lost.itself = lost
    return pl.DataFrame(ROWS)

def generator():
    global kept
    def lines(write=os.write):
        try:
            yield
        finally:
            write(1, b"whole")
    kept = lines()
    next(kept)
    return pl.DataFrame(ROWS)

def thread():
    threading.Timer(0.05, os.write, [1, b"whole"]).start()
    return pl.DataFrame(ROWS)

def buffered():
    sys.stdout.reconfigure(write_through=False)
    print("whole", end="")
    return pl.DataFrame(ROWS)

def replaced():
    sys.stdout = Held()
    print("whole", end="")
    return pl.DataFrame(ROWS)

def native():
    global kept
    kept = pa.output_stream("/dev/stdout", buffer_size=100)
    kept.write(b"whole")
    return pl.DataFrame(ROWS)
`

func TestAForkFinishesWhatAFreshProcessDoesAtExit(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"models.py": unfinished})
	if got := p.printed("models.py", "handler_and_finalizer"); got != "once, whole" {
		t.Errorf("a handler and a finalizer printed %q", got)
	}
	for _, model := range []string{"handler", "finalizer", "cycle", "generator", "thread", "buffered", "replaced", "native"} {
		if got := p.printed("models.py", model); got != "whole" {
			t.Errorf("%s printed %q", model, got)
		}
	}
}

func TestAForkThatLeavesNothingSkipsPythonsExit(t *testing.T) {
	const tells = "import os\nclass Last:\n    def __del__(self, write=os.write):\n        write(1, b'taken apart')\nkept = Last()\n"
	const quiet = "import polars\ndef quiet():\n    return polars.DataFrame({'n': [1]})\n"
	p := newProject(t, map[string]string{"models.py": quiet, "compiled.py": "import pyarrow._csv\n" + quiet, "site/sitecustomize.py": tells})
	t.Setenv("PYTHONPATH", filepath.Join(p.call.Root, "site"))
	for file, want := range map[string]string{"models.py": "", "compiled.py": "taken apart"} {
		if got := p.printed(file, "quiet"); got != want {
			t.Errorf("%s printed %q, not %q", file, got, want)
		}
	}
}

func TestSettingsThatAreReadAtImport(t *testing.T) {
	t.Parallel()
	const set = "import os\nos.environ['POLARS_MAX_THREADS'] = '5'\nos.environ['POLARS_THP'] = '1'\n"
	const report = `import os, polars as pl
def report():
    print(pl.thread_pool_size(), "thp" in os.environ["_RJEM_MALLOC_CONF"])
    return [{"n": 1}]
` + forked
	p := newProject(t, map[string]string{
		"before.py": set + report, "after.py": "import polars\n" + set + report, "plain.py": report,
		"settings.py": set, "through.py": "import settings\n" + report,
		"package/__init__.py": set, "package/inside.py": report,
	})
	plain := p.fresh().printed("plain.py", "report")
	for _, c := range [][2]string{
		{"before.py", "5 True\n"}, {"plain.py", plain}, {"through.py", "5 True\n"}, {"package/inside.py", "5 True\n"},
		{"after.py", p.fresh().printed("after.py", "report")},
	} {
		if got := p.printed(c[0], "report"); got != c[1] {
			t.Errorf("%s printed %q, not %q", c[0], got, c[1])
		}
	}
	if got := p.printed("before.py", "forked"); got != "True\n" {
		t.Errorf("forked: %s", got)
	}
	p.call.Unsaved = map[string]string{filepath.Join(p.call.Root, "plain.py"): set + report}
	if got := p.printed("plain.py", "report"); got != "5 True\n" {
		t.Errorf("an unsaved text printed %q", got)
	}
}

func TestAProjectsModuleShadowsALibrary(t *testing.T) {
	for _, name := range []string{"polars", "pprint"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := fmt.Sprintf("import polars, %s as own\ndef model():\n    print(own.mine)\n    return [{'n': 1}]\n", name)
			p := newProject(t, map[string]string{"models.py": model, name + ".py": "mine = 1\n"})
			if got := p.printed("models.py", "model"); got != "1\n" {
				t.Errorf("printed %q", got)
			}
		})
	}
}

func TestAnEnvironmentThatCannotBeForked(t *testing.T) {
	for name, c := range map[string]struct{ file, text, printed string }{
		"prints as it starts":  {"sitecustomize.py", "print('hello')", "hello\nFalse\n"},
		"opens a file":         {"sitecustomize.py", "kept = open(__file__)\nimport os\nos.dup2(kept.fileno(), 40, False)\nkept.close()", "False\n"},
		"prints at import":     {"polars.py", "print('hello')", "hello\nFalse\n"},
		"starts a thread":      {"polars.py", "import threading as t\nt.Thread(target=t.Event().wait, daemon=True).start()", "False\n"},
		"fails only if forked": {"polars.py", "import sys\nassert 'lakepact_worker.warm' not in sys.modules", "False\n"},
		"is quiet":             {"polars.py", "", "True\n"},
	} {
		t.Run(name, func(t *testing.T) {
			stub := "\nclass DataFrame: pass\nclass LazyFrame: pass\nclass Series: pass\n"
			files := map[string]string{"models.py": "import polars\n" + forked, "site/polars.py": stub}
			files["site/"+c.file] = c.text + stub
			p := newProject(t, files)
			t.Setenv("PYTHONPATH", filepath.Join(p.call.Root, "site"))
			if got := p.printed("models.py", "forked"); got != c.printed {
				t.Errorf("printed %q, not %q", got, c.printed)
			}
		})
	}
}

// The thread of this Polars is at work for some milliseconds, and then ends.
func TestAForkWaitsForTheThreadThatPolarsStarts(t *testing.T) {
	p := newProject(t, map[string]string{
		"site/polars/_plr.py": `import ctypes
libc, thread, text = ctypes.CDLL(None), ctypes.c_ulong(), b"x" * (1 << 27)
def __register_startup_deps():
    libc.pthread_create(ctypes.byref(thread), None, libc.strlen, text)
`,
		"site/polars/__init__.py": "from polars._plr import __register_startup_deps\n__register_startup_deps()\nclass DataFrame: pass\nclass LazyFrame: pass\nclass Series: pass\n",
		"models.py":               "from polars import _plr\nprint('ended:', _plr.libc.pthread_tryjoin_np(_plr.thread, None) == 0)\n" + forked,
	})
	t.Setenv("PYTHONPATH", filepath.Join(p.call.Root, "site"))
	if got := p.printed("models.py", "forked"); got != "ended: True\nTrue\n" {
		t.Errorf("printed %q", got)
	}
}
