package run

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/run/engine"
)

func fail(context.Context, *engine.Job) error { return errors.New("it broke") }

func hang(ctx context.Context, _ *engine.Job) error {
	<-ctx.Done()
	return ctx.Err()
}

func failing(names ...string) *fake {
	f := &fake{actions: map[string]action{}}
	for _, name := range names {
		f.actions[name] = fail
	}
	return f
}

func diamond() []*graph.Step {
	return []*graph.Step{model("a", "source"), model("b", "a"), model("c", "a"), model("d", "b", "c")}
}

func TestStepsRunAfterTheirInputsAndPublishInOneCommit(t *testing.T) {
	l, f := newLake(t), &fake{}
	result := l.run(f, Options{Jobs: 4}, diamond()...)
	l.expect(result, "published: a ok, b ok, c ok, d ok")
	if f.started[0] != "a" || f.started[3] != "d" || l.rows("d") != 7 {
		t.Errorf("the order is %v, and d has %d rows", f.started, l.rows("d"))
	}
	if len(result.Tables) != 4 || result.Commit != l.head().Commit.ID {
		t.Errorf("commit %s changed %v", result.Commit, result.Tables)
	}
}

func TestJobsIsHowManyStepsRunAtOnce(t *testing.T) {
	l := newLake(t)
	for jobs := 1; jobs <= 3; jobs++ {
		f := &fake{actions: map[string]action{}}
		var steps []*graph.Step
		// Each step waits until that many have started, so fewer at once would time out.
		full := make(chan struct{})
		release := sync.OnceFunc(func() { close(full) })
		for _, name := range strings.Fields("a b c d e f") {
			steps = append(steps, model(name))
			f.actions[name] = func(ctx context.Context, _ *engine.Job) error {
				f.mutex.Lock()
				if len(f.started) >= jobs {
					release()
				}
				f.mutex.Unlock()
				select {
				case <-full:
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		result := l.run(f, Options{Jobs: jobs, Timeout: time.Minute}, steps...)
		if result.Status != "published" || f.most != jobs {
			t.Errorf("with %d jobs, %d ran at once, and the run is %s", jobs, f.most, result.Status)
		}
	}
}

func TestAFailureSkipsOnlyWhatDependsOnIt(t *testing.T) {
	l := newLake(t)
	result := l.run(failing("b"), Options{}, diamond()...)
	l.expect(result, "failed: a ok, b failed, c ok, d skipped")
	if result.Error != "b failed" || result.Steps[1].Error != "it broke" || l.rows("a") != 0 {
		t.Errorf("%+v", result)
	}
}

func TestRowsThatBreakTheContractPublishNothing(t *testing.T) {
	l := newLake(t)
	result := l.run(&fake{null: "d"}, Options{}, diamond()...)
	l.expect(result, "failed: a ok, b ok, c ok, d failed")
	if found := result.Steps[3].Violations; len(found) != 1 || found[0].Constraint != "required" {
		t.Errorf("%+v", found)
	}
}

func TestAPanicFailsItsStep(t *testing.T) {
	l := newLake(t)
	f := &fake{actions: map[string]action{"a": func(context.Context, *engine.Job) error { panic("oops") }}}
	for _, a := range []*graph.Step{model("a"), unmaterialized("a")} {
		result := must(runOn(l.ctx, l.request(Options{}, a, model("b", "a")), []engine.Engine{f}, nil))
		l.expect(result, "failed: a failed, b skipped")
		if !strings.Contains(result.Steps[0].Error, "oops") {
			t.Error(result.Steps[0].Error)
		}
	}
}

func TestFailFastInterruptsTheOtherSteps(t *testing.T) {
	l, running := newLake(t), make(chan struct{})
	f := &fake{actions: map[string]action{
		"slow": func(ctx context.Context, job *engine.Job) error { close(running); return hang(ctx, job) },
		"bad":  func(ctx context.Context, job *engine.Job) error { <-running; return fail(ctx, job) },
	}}
	result := l.run(f, Options{Jobs: 2, FailFast: true, Timeout: time.Minute}, model("slow"), model("bad"), model("later", "slow"))
	l.expect(result, "failed: slow interrupted, bad failed, later skipped")
}

func TestTimeouts(t *testing.T) {
	l := newLake(t)
	own := model("own")
	own.Timeout = 20 * time.Millisecond
	result := l.run(&fake{actions: map[string]action{"own": hang, "plain": hang}}, Options{Timeout: 10 * time.Millisecond}, own, model("plain"))
	l.expect(result, "failed: own failed, plain failed")
	for i, limit := range []string{"20ms", "10ms"} {
		if got := result.Steps[i].Error; got != "it timed out (its timeout is "+limit+")" {
			t.Error(got)
		}
	}
}

func TestACancelledRunCanBeResumed(t *testing.T) {
	l := newLake(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	steps := []*graph.Step{model("a", "source"), model("b", "a"), model("c", "b")}
	l.ctx = ctx
	first := l.run(&fake{actions: map[string]action{
		"b": func(ctx context.Context, job *engine.Job) error { cancel(); return hang(ctx, job) },
	}}, Options{}, steps...)
	l.expect(first, "interrupted: a ok, b interrupted, c skipped")
	l.ctx = t.Context()
	l.expect(l.run(&fake{}, Options{Resume: first.Run}, steps...), "published: a adopted, b ok, c ok")
}

func TestResumingAdoptsOnlyWhatHasNotChanged(t *testing.T) {
	l, steps := newLake(t), diamond()
	first := l.run(failing("d"), Options{}, steps...)
	steps[2].Fingerprint = "edited"
	f := &fake{}
	l.expect(l.run(f, Options{Resume: first.Run}, steps...), "published: a adopted, b adopted, c ok, d ok")
	if f.ran() != "c d" || l.rows("d") != 7 {
		t.Errorf("%s ran, and d has %d rows", f.ran(), l.rows("d"))
	}
}

func TestUnchangedStepsDoNotRun(t *testing.T) {
	l, steps := newLake(t), diamond()
	const all = "published: a ok, b ok, c ok, d ok"
	l.expect(l.run(&fake{}, Options{}, steps...), all)
	l.expect(l.run(failing("a", "b", "c", "d"), Options{}, steps...), "published: a unchanged, b unchanged, c unchanged, d unchanged")
	steps[1].Fingerprint = "edited"
	l.expect(l.run(&fake{}, Options{}, steps...), "published: a unchanged, b ok, c unchanged, d ok")
	l.expect(l.run(&fake{}, Options{NoCache: true}, steps...), all)
	l.expect(l.run(&fake{setup: engine.Setup{Volatile: true}}, Options{}, steps...), all)
	l.expect(l.run(&fake{setup: engine.Setup{Environment: "upgraded"}}, Options{}, steps...), all)
}

func TestAnAppendAlwaysRuns(t *testing.T) {
	l, log := newLake(t), model("log", "source")
	log.Strategy = graph.Append
	for _, each := range []struct {
		options Options
		want    int64
	}{{Options{}, 2}, {Options{}, 4}, {Options{DryRun: true}, 4}, {Options{FullRefresh: true}, 2}} {
		l.run(&fake{}, each.options, log)
		if got := l.rows("log"); got != each.want {
			t.Errorf("after %+v the table has %d rows, want %d", each.options, got, each.want)
		}
	}
}

func TestAnUnmaterializedModelRunsOnlyForAReader(t *testing.T) {
	l := newLake(t)
	steps := []*graph.Step{unmaterialized("view", "source"), model("a", "view"), model("b", "view")}
	l.expect(l.run(&fake{}, Options{Jobs: 1}, steps...), "published: view ok, a ok, b ok")
	if l.rows("view") != 0 || l.rows("a") != 3 {
		t.Errorf("view has %d rows, and a has %d rows", l.rows("view"), l.rows("a"))
	}
	l.expect(l.run(failing("view"), Options{}, steps...), "published: view unchanged, a unchanged, b unchanged")
}

func TestAnExpectationHoldsBackPublishingUnlessItOnlyWarns(t *testing.T) {
	l, test := newLake(t), expectation("test", "a")
	unmet := func() *fake {
		return &fake{actions: map[string]action{"test": func(context.Context, *engine.Job) error { return &engine.Unmet{Message: "no\nwhy", Count: 3} }}}
	}
	result := l.run(unmet(), Options{}, model("a"), test)
	l.expect(result, "failed: a ok, test failed")
	if step := result.Steps[1]; step.Error != "test.sql:1: no\nwhy" || step.Violations[0].Count != 3 || step.Violations[0].Message != "no" {
		t.Errorf("%+v", step)
	}
	test.Warn = true
	l.expect(l.run(failing("test"), Options{}, model("a"), test), "failed: a ok, test failed")
	l.expect(l.run(unmet(), Options{}, model("a"), test), "published: a ok, test warning")
}

func TestSelectingBringsAlongTestsAndUnmaterializedInputs(t *testing.T) {
	l := newLake(t)
	steps := []*graph.Step{unmaterialized("view", "source"), model("a", "view"), expectation("test", "a"), model("b", "a"), model("other")}
	l.expect(l.run(&fake{}, Options{Select: []string{"b"}}, steps...), "failed: b failed")
	l.expect(l.run(&fake{}, Options{Select: []string{"a"}, DryRun: true}, steps...), "dry-run: view ok, a ok, test ok")
	l.expect(l.run(&fake{}, Options{Select: []string{"a+"}}, steps...), "published: view ok, a ok, test ok, b ok")
}

func TestSecretsStayOutOfTheRecord(t *testing.T) {
	l := newLake(t)
	result := l.run(&fake{actions: map[string]action{"a": func(_ context.Context, job *engine.Job) error {
		_, _ = fmt.Fprintln(job.Log, "using hunter2")
		return errors.New("hunter2 was refused")
	}}}, Options{}, model("a"))
	if step := result.Steps[0]; step.Log != "using ***" || step.Error != "*** was refused" {
		t.Errorf("%+v", step)
	}
}

// A choosy engine takes one step.
type choosy struct {
	*fake
	step    string
	refusal error
}

func (c choosy) Runs(step *graph.Step) bool { return step.Name.Text == c.step }

func (c choosy) Prepare(context.Context, string, *graph.Step) (engine.Setup, error) {
	return engine.Setup{}, c.refusal
}

func TestAStepGoesToTheFirstEngineThatTakesIt(t *testing.T) {
	l, first, second := newLake(t), choosy{fake: &fake{}, step: "b"}, &fake{}
	l.expect(must(runOn(l.ctx, l.request(Options{}, diamond()...), []engine.Engine{first, second}, nil)), "published: a ok, b ok, c ok, d ok")
	if first.ran() != "b" || second.ran() != "a c d" {
		t.Errorf("the first ran %s, and the second %s", first.ran(), second.ran())
	}
}

func TestNoRunBeginsUnlessEveryEngineIsReady(t *testing.T) {
	l, down := newLake(t), errors.New("no answer")
	_, err := runOn(l.ctx, l.request(Options{}, diamond()...), []engine.Engine{choosy{step: "d", refusal: down}, &fake{}}, nil)
	if runs := must(l.catalog.Runs(l.ctx, 10)); !errors.Is(err, down) || len(runs) != 1 {
		t.Errorf("%v, with the runs %v", err, runs)
	}
}

// A randomGraph knows what each step must give.
type randomGraph struct {
	steps  []*graph.Step
	broken []string
	rows   map[string]int64
	// blocked holds the steps that depend on a broken one.
	blocked map[string]bool
}

func newRandomGraph(random *rand.Rand) randomGraph {
	g := randomGraph{rows: map[string]int64{"source": 1}, blocked: map[string]bool{}}
	tables := []string{"source"}
	for i := range 3 + random.IntN(7) {
		name := fmt.Sprint("m", i)
		g.rows[name] = 1
		var reads []string
		for _, j := range random.Perm(len(tables))[:1+random.IntN(min(len(tables), 3))] {
			read := tables[j]
			reads = append(reads, read)
			g.rows[name] += g.rows[read]
			g.blocked[name] = g.blocked[name] || g.blocked[read] || slices.Contains(g.broken, read)
		}
		step := []func(string, ...string) *graph.Step{model, model, model, unmaterialized, expectation}[random.IntN(5)](name, reads...)
		g.steps = append(g.steps, step)
		if !step.Expectation {
			tables = append(tables, name)
		}
		if random.IntN(5) == 0 {
			g.broken = append(g.broken, name)
		}
	}
	return g
}

// TestRandomGraphs runs each graph with some steps broken, resumes it with none, and runs it once more.
func TestRandomGraphs(t *testing.T) {
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			l, random := newLake(t), rand.New(rand.NewPCG(seed, 0))
			g, options := newRandomGraph(random), Options{Jobs: 1 + random.IntN(3)}
			// An unmaterialized model's status depends on whether a reader asked for it, so want is not asked about one.
			check := func(f *fake, status string, want func(i int, step *graph.Step) Status) *Result {
				t.Helper()
				result := l.run(f, options, g.steps...)
				if result.Status != status || f.most > options.Jobs {
					t.Fatalf("%d of %d jobs ran at once, and the run should be %s: %+v", f.most, options.Jobs, status, result)
				}
				for i, step := range g.steps {
					got, ran := result.Steps[i].Status, slices.Contains(f.started, step.Name.Text)
					if ran != (got == OK || got == Failed) {
						t.Errorf("%s is %s, and the engine ran %s", step.Name.Text, got, f.ran())
					}
					if (step.Materialized() || step.Expectation) && got != want(i, step) {
						t.Errorf("%s is %s, want %s", step.Name.Text, got, want(i, step))
					}
				}
				return result
			}

			var failed *Result
			if len(g.broken) > 0 {
				failed = check(failing(g.broken...), "failed", func(_ int, step *graph.Step) Status {
					switch {
					case g.blocked[step.Name.Text]:
						return Skipped
					case slices.Contains(g.broken, step.Name.Text):
						return Failed
					}
					return OK
				})
				options.Resume = failed.Run
			}
			check(&fake{}, "published", func(i int, step *graph.Step) Status {
				if failed != nil && failed.Steps[i].Status == OK && step.Materialized() {
					return Adopted
				}
				return OK
			})
			options.Resume = ""
			check(&fake{}, "published", func(_ int, step *graph.Step) Status {
				if step.Materialized() {
					return Unchanged
				}
				return OK
			})
			for _, step := range g.steps {
				if got, want := l.rows(step.Name.Text), g.rows[step.Name.Text]; step.Materialized() && got != want {
					t.Errorf("%s has %d rows, want %d", step.Name.Text, got, want)
				}
			}
		})
	}
}
