package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/reason"
)

// each is the state of a run that repeats steps for the values of a parameter.
type each struct {
	phases
	name   string
	values []parameter
	// done is how many values are finished. Fingerprint and loaded stand for what decided their rows.
	done        int
	fingerprint string
	loaded      loadedFiles
	// current is NAME=VALUE while the repeated tasks work on that value or have failed at it.
	current string
	totals  map[*task]*total
}

// prepareEach reads --each, or that of the resumed run, and returns the parameters with its first value among them.
func (s *session) prepareEach(resumed *catalog.Each) (map[string]string, error) {
	if s.Each == "" && resumed != nil {
		s.Each = resumed.Flag()
		s.Observer.Noted("the resumed run had --each " + s.Each + ", and so has this one")
	}
	if s.Each == "" {
		return s.Options.Parameters, nil
	}
	name, values, err := parseEach(s.Plan.Project, s.Each)
	if err != nil {
		return nil, reason.With(reason.InvalidArgument, err)
	}
	if _, given := s.Options.Parameters[name]; given {
		return nil, reason.With(reason.InvalidArgument, fmt.Errorf("--each and --param both set %s; leave one out", name))
	}
	s.each = &each{phases: phasesOf(s.tasks, name), name: name, values: values, totals: map[*task]*total{}}
	if len(s.each.repeated) == 0 {
		return nil, reason.With(reason.InvalidArgument, fmt.Errorf("no model of this run uses the parameter %s, so --each has nothing to repeat", name))
	}
	for _, t := range s.each.repeated {
		s.each.totals[t] = &total{Step: t.report}
	}
	given := map[string]string{name: values[0].Text}
	maps.Copy(given, s.Options.Parameters)
	return given, nil
}

// recorded gives what the catalog keeps of the parameters.
func (s *session) recorded() (map[string]string, *catalog.Each) {
	public := s.parameters.public()
	if s.each == nil {
		return public, nil
	}
	delete(public, s.each.name)
	_, values, _ := strings.Cut(s.Each, "=")
	return public, &catalog.Each{Parameter: s.each.name, Values: values, Count: len(s.each.values)}
}

// steps counts a repeated task once for each value.
func (s *session) steps() int {
	if s.each == nil {
		return len(s.tasks)
	}
	return len(s.tasks) + len(s.each.repeated)*(len(s.each.values)-1)
}

// scheduleEach runs the values in order, so that each finds the tables as the one before left them. It stops at the first that fails.
func (s *session) scheduleEach(ctx context.Context) error {
	ctx, s.cancel = context.WithCancelCause(ctx)
	defer s.cancel(nil)
	e := s.each
	for _, t := range e.lastOnly {
		s.Observer.Noted(fmt.Sprintf("warning: each value of %s replaces %s, so it keeps only the rows of the last; to keep all, give it an incremental strategy", e.name, t.report.Model))
	}
	err := s.runPhases(ctx)
	for _, t := range s.tasks {
		if t.report.Status == "" && t.output == nil {
			_ = s.finish(ctx, t, errBlocked)
		}
	}
	s.settle(ctx, s.tasks)
	for _, t := range e.repeated {
		e.totals[t].add(t.report)
		t.report = e.totals[t].report()
	}
	return err
}

func (s *session) runPhases(ctx context.Context) error {
	e := s.each
	if !s.runPhase(ctx, e.before) {
		return nil
	}
	if err := s.resumeValues(ctx); err != nil {
		return err
	}
	refresh := s.FullRefresh
	for e.done < len(e.values) {
		s.FullRefresh = refresh && e.done == 0
		s.nextValue(ctx)
		if !s.runPhase(ctx, e.repeated) {
			return nil
		}
		if err := s.endValue(ctx); err != nil {
			return err
		}
	}
	s.FullRefresh, e.current = refresh, ""
	s.runPhase(ctx, e.after)
	return nil
}

// runPhase reports whether the run can go on.
func (s *session) runPhase(ctx context.Context, tasks []*task) bool {
	s.runTasks(ctx, tasks)
	return ctx.Err() == nil && s.ended(Failed, Skipped, Interrupted) == ""
}

// nextValue sums up the value before, lets go of all that it held, and readies the repeated tasks for another.
func (s *session) nextValue(ctx context.Context) {
	e := s.each
	if e.current != "" {
		s.settle(ctx, e.repeated)
	}
	s.parameters[e.name] = e.values[e.done]
	e.current = e.name + "=" + e.values[e.done].Text
	for _, t := range e.repeated {
		e.totals[t].add(t.report)
		if t.temporary != nil {
			t.temporary.Discard(ctx)
		}
		t.decided, t.output, t.temporary, t.loaded = make(chan struct{}), nil, nil, nil
		t.report = Step{Model: t.report.Model, Kind: t.report.Kind, Violations: []Violation{}, Value: e.current}
		t.rows.Store(0)
	}
	s.Observer.Noted(fmt.Sprintf("%s (%d of %d)", e.current, e.done+1, len(e.values)))
}

func (s *session) endValue(ctx context.Context) error {
	e := s.each
	e.fingerprint = withValues(e.fingerprint, e.values[e.done:e.done+1])
	for _, t := range slices.Concat(e.before, e.repeated) {
		if len(t.loaded) > 0 {
			e.loaded = e.loaded.with(t.loaded)
		}
	}
	e.done++
	return s.branch.EndValue(ctx, catalog.Progress{Done: e.done, Fingerprint: e.fingerprint, Loaded: e.loaded.record()})
}

// result is nil for a run without --each.
func (e *each) result() *Values {
	if e == nil {
		return nil
	}
	values := &Values{Parameter: e.name, Count: len(e.values), Done: e.done}
	if e.current != "" && e.done < len(e.values) {
		values.Stopped = e.values[e.done].Text
	}
	return values
}

// where continues a sentence with the value that the run stopped at, if it did.
func (e *each) where() string {
	if e == nil || e.current == "" {
		return ""
	}
	return " for " + e.current
}
