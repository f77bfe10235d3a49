package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/crash"
)

const killAt = "LAKEPACT_TEST_KILL_AT"

// The test executable is also the lakepact that tests start, so this arms it.
func init() {
	if step, err := strconv.ParseInt(os.Getenv(killAt), 10, 64); err == nil {
		var steps atomic.Int64
		crash.Point = func() {
			if steps.Add(1) >= step {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
		}
	}
}

// books is a project whose every run appends one batch to both debits and credits,
// beside a table of loads. Under scripts/with-services it is on PostgreSQL and S3.
type books struct {
	t            *testing.T
	dir, catalog string
	env          []string
	// spared is how many steps of a long command are passed over between two at which it is killed.
	spared int
}

func newBooks(t *testing.T) *books {
	t.Parallel()
	b := &books{t: t, dir: t.TempDir()}
	b.env = append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir(), "LAKEPACT_REF=", "LAKEPACT_CATALOG=", "LAKEPACT_WAREHOUSE=")
	if server := os.Getenv("LAKEPACT_TEST_POSTGRES"); server != "" {
		b.catalog = server + "&search_path=test_" + rand.Text()
		b.env = append(b.env, "LAKEPACT_CATALOG="+b.catalog, "LAKEPACT_WAREHOUSE="+os.Getenv("LAKEPACT_TEST_S3"))
	}
	b.file("lakepact.yml", "parameters:\n  batch: {type: int, default: 0}\n")
	for _, table := range []string{"debits", "credits"} {
		b.file(table+".sql", "-- lakepact: materialization_strategy = APPEND\nSELECT $batch AS batch\n")
	}
	b.must(b.load(0, "main")...)
	b.must("run")
	return b
}

func (b *books) file(name, text string) string {
	if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600); err != nil {
		b.t.Error(err)
	}
	return name
}

func (b *books) load(batch int, ref string) []string {
	file := b.file(fmt.Sprint(batch, ".csv"), fmt.Sprintf("batch\n%d\n", batch))
	return []string{"import", "loads", file, "--mode", "append", "--ref", ref}
}

func (b *books) try(step string, args ...string) (output string, err error) {
	cmd := exec.CommandContext(b.t.Context(), "lakepact", args...)
	cmd.Dir, cmd.Env = b.dir, append(slices.Clip(b.env), killAt+"="+step)
	text, err := cmd.CombinedOutput()
	return string(text), err
}

func (b *books) must(args ...string) string {
	output, err := b.try("", args...)
	if err != nil {
		b.t.Errorf("lakepact %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

// read returns the batches on main, and fails if it sees half a run.
func (b *books) read() (loads, runs []int) {
	const query = "SELECT 'loads', batch FROM loads UNION ALL SELECT 'debits', batch FROM debits UNION ALL SELECT 'credits', batch FROM credits ORDER BY 2"
	tables := map[string][]int{}
	for line := range strings.Lines(b.must("query", query, "--format", "csv")) {
		table, text, _ := strings.Cut(strings.TrimSpace(line), ",")
		if batch, err := strconv.Atoi(text); err == nil {
			tables[table] = append(tables[table], batch)
		}
	}
	if !slices.Equal(tables["debits"], tables["credits"]) {
		b.t.Errorf("half a run is visible: %v", tables)
	}
	return tables["loads"], tables["debits"]
}

func (b *books) verify() {
	result, err := app.Env{Dir: b.dir, Catalog: b.catalog, Log: io.Discard}.Verify(b.t.Context())
	if err != nil || len(result.Problems) > 0 {
		b.t.Errorf("verify: %v %+v", err, result)
	}
}

func (b *books) expect(got, want []int) {
	b.t.Helper()
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		b.t.Errorf("the batches are %v, not %v", got, want)
	}
}

// killAtEachStep kills a command at its first step, then a new one at its second, and so
// on until one finishes. After each, the catalog must verify and satisfy check.
func (b *books) killAtEachStep(command func(step int) []string, check func(step int, finished bool)) {
	for step, finished := 1, false; !finished && !b.t.Failed(); step += 1 + b.spared {
		output, err := b.try(strconv.Itoa(step), command(step)...)
		exit, _ := errors.AsType[*exec.ExitError](err)
		finished = err == nil
		if !finished && (exit == nil || exit.Exited()) {
			b.t.Fatalf("step %d: %v\n%s", step, err, output)
		}
		if finished && step < 5 {
			b.t.Errorf("the command had only %d steps, so files are not among them", step-1)
		}
		b.verify()
		check(step, finished)
	}
}

func TestCrashInImport(t *testing.T) {
	b, want := newBooks(t), []int{0}
	b.killAtEachStep(func(step int) []string { return b.load(step, "main") }, func(step int, finished bool) {
		loads, _ := b.read()
		if finished || slices.Contains(loads, step) {
			want = append(want, step)
		}
		b.expect(loads, want)
	})
}

func TestCrashInRun(t *testing.T) {
	b, want := newBooks(t), []int{0}
	run := func(step int) []string { return []string{"run", "--param", fmt.Sprint("batch=", step)} }
	b.killAtEachStep(run, func(step int, finished bool) {
		_, runs := b.read()
		if finished || slices.Contains(runs, step) {
			want = append(want, step)
			b.expect(runs, want)
			return
		}
		// At its first step a run is not yet recorded. After that, the next round shows that resuming appended once.
		b.expect(runs, want)
		if step > 1 {
			b.must(append(run(step), "--resume")...)
			want = append(want, step)
		}
	})
}

func TestCrashInMerge(t *testing.T) {
	b, want, unmerged := newBooks(t), []int{0}, []int{}
	b.must("branch", "create", "side")
	b.killAtEachStep(func(step int) []string {
		if len(unmerged) == 0 {
			b.must(b.load(step, "side")...)
			b.must(b.load(100+step, "main")...)
			want, unmerged = append(want, 100+step), []int{step}
		}
		return []string{"merge", "side", "--into", "main", "--replay"}
	}, func(_ int, finished bool) {
		loads, _ := b.read()
		if finished || slices.Contains(loads, unmerged[0]) {
			want, unmerged = append(want, unmerged...), nil
		}
		b.expect(loads, want)
	})
}

func TestCrashInGC(t *testing.T) {
	b, want := newBooks(t), []int{0}
	b.killAtEachStep(func(step int) []string {
		// Each round leaves the same garbage: what the last collection missed is cleared first.
		b.must("gc", "--keep", "0s", "--grace", "0s")
		b.must(b.load(step, "main")...)
		want = append(want, step)
		return []string{"gc", "--keep", "0s", "--grace", "0s"}
	}, func(int, bool) {
		loads, _ := b.read()
		b.expect(loads, want)
	})
}

// besideGC runs the writers side by side while garbage is collected and main is read.
func (b *books) besideGC(writers ...func()) {
	var writing, others sync.WaitGroup
	var done atomic.Bool
	for _, write := range writers {
		writing.Go(write)
	}
	for _, repeat := range []func(){func() { b.must("gc", "--keep", "0s", "--grace", "0s") }, func() { b.read() }} {
		others.Go(func() {
			for !done.Load() {
				repeat()
			}
		})
	}
	writing.Wait()
	done.Store(true)
	others.Wait()
	b.must("gc", "--keep", "0s", "--grace", "0s")
	b.verify()
}

func TestCrowdOfEightWithGC(t *testing.T) {
	b := newBooks(t)
	load := func(batch int) { b.must(b.load(batch, "main")...) }
	run := func(batch int) { b.must("run", "--param", fmt.Sprint("batch=", batch)) }
	merge := func(batch int) {
		branch := fmt.Sprint("side", batch)
		b.must("branch", "create", branch)
		b.must(b.load(batch, branch)...)
		b.must("merge", branch, "--into", "main", "--replay")
		b.must("branch", "delete", branch)
	}
	loads, runs := []int{0}, []int{0}
	var writers []func()
	for i, writer := range []struct {
		write func(int)
		wrote *[]int
	}{{load, &loads}, {load, &loads}, {load, &loads}, {run, &runs}, {run, &runs}, {run, &runs}, {merge, &loads}, {merge, &loads}} {
		batches := []int{10*i + 1, 10*i + 2}
		*writer.wrote = append(*writer.wrote, batches...)
		writers = append(writers, func() {
			for _, batch := range batches {
				writer.write(batch)
			}
		})
	}
	b.besideGC(writers...)
	gotLoads, gotRuns := b.read()
	b.expect(gotLoads, loads)
	b.expect(gotRuns, runs)
}
