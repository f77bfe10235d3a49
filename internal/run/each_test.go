package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/parsers"
)

func byDay(step *graph.Step) *graph.Step {
	step.Parameters = []string{"day"}
	return step
}

func appending(name string, reads ...string) *graph.Step {
	step := model(name, reads...)
	step.Strategy = graph.Append
	return step
}

func overwriting(filter, name string, reads ...string) *graph.Step {
	step := model(name, reads...)
	step.Strategy, step.OverwriteFilter.Text = graph.OverwritePartitions, filter
	return step
}

func failingOn(name, day string) *fake {
	return &fake{actions: map[string]action{name: func(_ context.Context, job *engine.Job) error {
		if job.Parameters[0].Text == day {
			return errors.New("it broke")
		}
		return nil
	}}}
}

// runEach also checks that main moves by one commit or none, and that no table is stale on it.
func (l *lake) runEach(f *fake, options Options, steps ...*graph.Step) *Result {
	l.Helper()
	request := l.request(options, steps...)
	request.Plan.Project = parsers.ParseProject("lakepact.yml", "parameters: {day: {type: int}}")
	result := must(runOn(l.ctx, request, []engine.Engine{f}, nil))
	now := l.head()
	if result.Status == "published" {
		now = must(l.catalog.At(l.ctx, "main~1"))
	}
	if now.Commit.ID != request.Target.Commit.ID {
		l.Errorf("the run is %s, and main did not move by one commit or none", result.Status)
	}
	for _, table := range must(l.head().Status(l.ctx)) {
		if table.Draft || table.Stale && result.Status == "published" {
			l.Errorf("%+v", table)
		}
	}
	return result
}

func (l *lake) expectRan(f *fake, want string) {
	l.Helper()
	if f.ran() != want {
		l.Errorf("ran  %s\nwant %s", f.ran(), want)
	}
}

func (l *lake) expectRows(want map[string]int64) {
	l.Helper()
	for name, rows := range want {
		if got := l.rows(name); got != rows {
			l.Errorf("%s has %d rows, not %d", name, got, rows)
		}
	}
}

func TestPhases(t *testing.T) {
	for want, steps := range map[string][]*graph.Step{
		"dim | sales | total log check": {model("dim"), byDay(appending("sales", "dim")), model("total", "sales"), appending("log", "sales"), expectation("check", "sales")},
		" | day clean sales | total":    {byDay(unmaterialized("day")), unmaterialized("clean", "day"), appending("sales", "clean"), model("total", "sales")},
		" | day clean sales check | last": {
			byDay(model("day")), model("clean", "day"), appending("sales", "clean"), expectation("check", "day"), model("last", "day"),
		},
		" | sales total share | top": {byDay(appending("sales")), model("total", "sales"), byDay(appending("share", "total")), model("top", "total")},
		" | sales | log":             {byDay(overwriting("n = $day", "sales")), appending("log", "sales")},
		" | sales log | ":            {byDay(overwriting("n = 0", "sales")), appending("log", "sales")},
	} {
		s := newSession(Request{Plan: &graph.Plan{Project: &parsers.Project{Namespace: "public"}, Steps: steps}})
		if err := s.chooseTasks(); err != nil {
			t.Fatal(err)
		}
		p := phasesOf(s.tasks, "day")
		var phases []string
		for _, tasks := range [][]*task{p.before, p.repeated, p.after} {
			var names []string
			for _, each := range tasks {
				names = append(names, each.report.Model)
			}
			phases = append(phases, strings.Join(names, " "))
		}
		if got := strings.Join(phases, " | "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// In a backfill, each value adds 4 rows to sales.
func backfill() []*graph.Step {
	return []*graph.Step{model("dim", "source"), byDay(unmaterialized("day", "dim")), appending("sales", "day"), model("total", "sales")}
}

func TestEachValueBuildsOnTheLastAndAllArePublishedTogether(t *testing.T) {
	l, f := newLake(t), &fake{}
	result := l.runEach(f, Options{Each: "day=1..3"}, append(backfill(), byDay(appending("doubling", "doubling")))...)
	l.expect(result, "published: dim ok, day ok, sales ok, total ok, doubling ok")
	l.expectRan(f, "day day day dim doubling doubling doubling sales sales sales total")
	l.expectRows(map[string]int64{"sales": 12, "total": 13, "doubling": 7})
	if sales := result.Steps[2]; sales.Rows != 12 || sales.Values != 3 || *result.Each != (Values{Parameter: "day", Count: 3, Done: 3}) {
		t.Errorf("%+v %+v", sales, result.Each)
	}
	if steps := must(l.catalog.Run(l.ctx, result.Run)).Steps; len(steps) != 11 {
		t.Errorf("the run records %d steps", len(steps))
	}
}

func TestOnlyTheFirstValueIsAFullRefresh(t *testing.T) {
	l, steps := newLake(t), append(backfill(), appending("log", "sales"))
	l.runEach(&fake{}, Options{Each: "day=1..3"}, steps...)
	l.runEach(&fake{}, Options{Each: "day=1..2", FullRefresh: true}, steps...)
	l.expectRows(map[string]int64{"sales": 8, "log": 9})
	l.runEach(&fake{}, Options{Each: "day=3..4", DryRun: true}, steps...)
	l.runEach(&fake{}, Options{Each: "day=3..4"}, steps...)
	l.expectRows(map[string]int64{"sales": 16, "log": 26})
}

func TestResumingGoesOnFromTheValueThatFailed(t *testing.T) {
	l := newLake(t)
	// A model with no input always runs, which must not make its readers start again.
	steps := []*graph.Step{model("dim", "source"), byDay(unmaterialized("day")), appending("sales", "day", "dim"), byDay(expectation("check", "sales")), model("total", "sales")}
	result := l.runEach(failingOn("check", "3"), Options{Each: "day=1..5"}, steps...)
	l.expect(result, "failed: dim ok, day ok, sales ok, check failed, total skipped")
	if result.Error != "check failed for day=3" || *result.Each != (Values{Parameter: "day", Count: 5, Done: 2, Stopped: "3"}) {
		t.Errorf("%s %+v", result.Error, result.Each)
	}
	f := failingOn("day", "4")
	result = l.runEach(f, Options{Resume: result.Run}, steps...)
	l.expectRan(f, "check day day sales")

	f = failing("total")
	result = l.runEach(f, Options{Resume: result.Run, Each: "day=1..6"}, steps...)
	l.expectRan(f, "check check check day day day sales sales sales total")

	f = &fake{}
	result = l.runEach(f, Options{Resume: result.Run}, steps...)
	l.expect(result, "published: dim adopted, day adopted, sales adopted, check adopted, total ok")
	l.expectRan(f, "total")
	l.expectRows(map[string]int64{"sales": 24, "total": 25})
	if result.Steps[2].Values != 6 {
		t.Errorf("%+v", result.Steps[2])
	}
}

func TestResumingStartsAgainIfTheFinishedValuesWouldDiffer(t *testing.T) {
	type change func(l *lake, options *Options, steps []*graph.Step)
	for name, c := range map[string]struct {
		change
		values int
		rows   int64
	}{
		"nothing":    {func(*lake, *Options, []*graph.Step) {}, 1, 12},
		"the code":   {func(_ *lake, _ *Options, steps []*graph.Step) { steps[1].Fingerprint = "second" }, 3, 12},
		"an input":   {func(l *lake, _ *Options, _ []*graph.Step) { l.run(&fake{}, Options{}, appending("source")) }, 3, 15},
		"the table":  {func(l *lake, _ *Options, _ []*graph.Step) { l.run(&fake{}, Options{}, appending("sales")) }, 3, 13},
		"the values": {func(_ *lake, options *Options, _ []*graph.Step) { options.Each = "day=2..3" }, 2, 8},
		"fewer":      {func(_ *lake, options *Options, _ []*graph.Step) { options.Each = "day=1" }, 1, 4},
		"the mode":   {func(_ *lake, options *Options, _ []*graph.Step) { options.FullRefresh = true }, 3, 12},
	} {
		t.Run(name, func(t *testing.T) {
			l, steps, f := newLake(t), backfill(), &fake{}
			options := Options{Resume: l.runEach(failingOn("day", "3"), Options{Each: "day=1..3"}, steps...).Run}
			c.change(l, &options, steps)
			l.runEach(f, options, steps...)
			if ran := strings.Count(f.ran(), "sales"); ran != c.values {
				t.Errorf("it ran %d values, not %d", ran, c.values)
			}
			l.expectRows(map[string]int64{"sales": c.rows})
		})
	}
}

func TestTheLastStepsReadAnUnmaterializedModelOfAnAdoptedValue(t *testing.T) {
	l := newLake(t)
	steps := []*graph.Step{byDay(appending("sales")), unmaterialized("sum", "sales"), byDay(appending("share", "sum")), model("top", "sum")}
	failed, f := l.runEach(failing("top"), Options{Each: "day=1..2"}, steps...), &fake{}
	l.runEach(f, Options{Resume: failed.Run}, steps...)
	l.expectRan(f, "sum top")
	l.expectRows(map[string]int64{"sales": 2, "share": 7, "top": 4})
}

func TestEachIsRefusedWhereItMeansNothing(t *testing.T) {
	l := newLake(t)
	for want, options := range map[string]Options{
		"--each and --param both set day":             {Each: "day=1", Parameters: map[string]string{"day": "1"}},
		"no model of this run uses the parameter day": {Each: "day=1", Select: []string{"dim"}},
	} {
		request := l.request(options, backfill()...)
		request.Plan.Project = parsers.ParseProject("lakepact.yml", "parameters: {day: {type: int}}")
		if _, err := runOn(l.ctx, request, []engine.Engine{&fake{}}, nil); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestATotalKeepsAFixedNumberOfWarnings(t *testing.T) {
	var sum total
	for day := range 100 {
		sum.add(Step{Status: Warned, Value: fmt.Sprint("day=", day), Warnings: []string{"late"}, Violations: []Violation{{}}})
	}
	sum.add(Step{Status: Failed, Value: "day=100", Error: "it broke", Violations: []Violation{{}}})
	step := sum.report()
	if len(step.Warnings) != maxWarned+1 || step.Warnings[1] != "for day=1: late" || !strings.HasPrefix(step.Warnings[maxWarned], "80 more") {
		t.Errorf("%q", step.Warnings)
	}
	if step.Values != 100 || step.Value != "day=100" || slices.IndexFunc(step.Violations, func(v Violation) bool { return v.Value == "day=100" }) != maxWarned {
		t.Errorf("%+v", step)
	}
}
