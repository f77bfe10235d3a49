package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/run/steplog"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A task is a model, an expectation or a file to load, within one run.
type task struct {
	table string
	// One of step and file is set.
	step           *graph.Step
	file           *graph.FileStep
	needs, readers []*task
	engine         engine.Engine
	setup          engine.Setup

	// decided is closed once output is set, or is known to stay nil.
	decided chan struct{}
	output  *relation
	// temporary is an unmaterialized output, which ends with the run.
	temporary *icetable.Table
	// setAside is the quarantine table as the task last wrote it.
	setAside *ingest.Result
	loaded   loadedFiles
	rows     atomic.Int64
	log      *steplog.Log
	report   Step
}

func (t *task) isExpectation() bool { return t.step != nil && t.step.Expectation }

// after lists the tables that must come first.
func (t *task) after() []string {
	if t.step != nil {
		return t.step.After
	}
	return referencedTables(t.file.Contract)
}

// errBlocked ends a task that cannot start because of another.
var errBlocked = errors.New("a step that it needs did not finish")

// schedule returns when every task has ended. A failure holds back only what
// depends on it, so one run reports all it can and leaves the most to resume.
func (s *session) schedule(ctx context.Context) {
	ctx, s.cancel = context.WithCancelCause(ctx)
	defer s.cancel(nil)
	s.runTasks(ctx, s.tasks)
	s.settle(ctx, s.tasks)
}

func (s *session) runTasks(ctx context.Context, tasks []*task) {
	var running sync.WaitGroup
	for _, t := range tasks {
		running.Go(func() {
			s.decide(ctx, t)
			if t.output != nil && t.output.eager {
				_, _ = t.output.Open() // The task reports its own failure.
			}
		})
	}
	running.Wait()
}

// settle ends the unmaterialized models that no reader asked for.
func (s *session) settle(ctx context.Context, tasks []*task) {
	for _, t := range slices.Backward(tasks) {
		if t.report.Status == "" {
			t.report.Status = Unchanged
			if slices.ContainsFunc(t.readers, func(r *task) bool { return !slices.Contains([]Status{"", Unchanged, Adopted}, r.report.Status) }) {
				t.report.Status = Skipped
			}
			_ = s.finish(ctx, t, nil)
		}
	}
}

// decide runs a task, or postpones it if it is an unmaterialized model.
func (s *session) decide(ctx context.Context, t *task) {
	defer close(t.decided)
	err := recovering(func() (err error) {
		for _, need := range t.needs {
			<-need.decided
			if need.output == nil {
				return errBlocked
			}
		}
		switch {
		case t.file != nil:
			t.output, err = s.load(ctx, t)
		case t.step.Expectation:
			err = s.expect(ctx, t)
		case s.isSampled(t):
			t.output, err = s.sample(ctx, t)
		case t.step.Materialized():
			t.output, err = s.materialize(ctx, t)
		default:
			t.output, err = s.postpone(ctx, t)
		}
		return err
	})
	if err == nil && t.output != nil && t.output.from != nil {
		return // A postponed model finishes when it runs.
	}
	if s.finish(ctx, t, err) != nil {
		t.output = nil
	}
}

// recovering turns a panic into a failed step, so that the run still ends in order.
func recovering(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, which is a bug in Lakepact: %v", cause)
		}
	}()
	return work()
}

// perform does a task's real work, once its inputs exist and a slot is free.
func (s *session) perform(ctx context.Context, t *task, in *inputs, work func(context.Context) error) error {
	if err := in.open(); err != nil {
		return err
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return errBlocked
	}
	began := time.Now()
	t.report.Status = Running
	if err := s.record(ctx, t); err != nil {
		return err
	}
	s.Observer.Started(t.report.Model, t.rows.Load)
	t.log = &steplog.Log{Secrets: s.secrets, Print: func(line string) { s.Observer.Printed(t.report.Model, line) }}
	defer func() {
		t.report.Log, t.report.Rows = t.log.Close(), t.rows.Load()
		t.report.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	}()

	limit := s.Timeout
	if t.step != nil && t.step.Timeout > 0 {
		limit = t.step.Timeout
	}
	if limit <= 0 {
		return work(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := work(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it timed out (its timeout is %s)", limit)
	}
	return err
}

// finish records and announces how a task ended, and returns its error.
func (s *session) finish(ctx context.Context, t *task, err error) error {
	started := t.report.Status == Running
	switch {
	case err == nil && started:
		t.report.Status = OK
	case err == nil:
	case ctx.Err() != nil && started:
		t.report.Status = Interrupted
	case ctx.Err() != nil || errors.Is(err, errBlocked):
		t.report.Status = Skipped
	default:
		t.report.Status, t.report.Error = Failed, err.Error()
	}
	conceal(s.secrets, &t.report)
	recording := s.record(context.WithoutCancel(ctx), t)
	if recording != nil && err == nil {
		t.report.Status, t.report.Error, err = Failed, recording.Error(), recording
	}
	s.Observer.Finished(t.report)
	if t.report.Status == Failed && s.FailFast {
		s.cancel(errBlocked)
	}
	return err
}

func (s *session) record(ctx context.Context, t *task) error {
	if s.branch == nil {
		return nil
	}
	return s.branch.Record(ctx, strings.TrimSpace(t.report.Kind+" "+t.table+" "+t.report.Value), t.report)
}

func (s *session) reports() (steps, files []Step) {
	steps = []Step{}
	for _, t := range s.tasks {
		switch {
		case t.report.Status == "":
		case t.file != nil:
			files = append(files, t.report)
		default:
			steps = append(steps, t.report)
		}
	}
	return steps, files
}

// judged adds a validator's findings to the task's record. Input is "" for the output.
func (t *task) judged(report runtimecheck.Report, input string) {
	for _, violation := range report.Violations {
		t.report.Violations = append(t.report.Violations, Violation{Violation: violation, Input: input})
	}
	if len(report.Violations) > 0 && !report.Failed() {
		t.report.Warnings = append(t.report.Warnings, t.quarantineNote(report)+report.String())
	}
}
