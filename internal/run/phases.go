package run

import (
	"slices"

	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// phases divides the tasks of a run with --each. No task needs one of a later phase.
type phases struct {
	// before do not depend on the parameter, and after only read what the repeated ones have stored.
	before, repeated, after []*task
	// lastOnly are the repeated tables that each value replaces, with no reader that adds their rows up.
	lastOnly []*task
}

func phasesOf(tasks []*task, parameter string) (p phases) {
	// A task that uses the parameter names it, or reads an unmaterialized model that uses it.
	uses := spread(tasks, func(t *task) bool { return t.names(parameter) }, (*task).isUnstored)
	depends := spread(tasks, func(t *task) bool { return uses[t] }, func(*task) bool { return true })
	// A reader of such a task's output sees only one value's rows, unless that task keeps them all.
	seesOne := spread(tasks, func(t *task) bool { return uses[t] }, func(t *task) bool { return !t.keepsValues(parameter) })

	repeated := map[*task]bool{}
	for _, t := range tasks {
		if uses[t] || seesOne[t] && (t.isIncremental() || t.isExpectation()) {
			repeated[t] = true
			addReachable(repeated, upstream, t)
		}
	}
	for _, t := range tasks {
		switch {
		case !depends[t]:
			p.before = append(p.before, t)
		case repeated[t]:
			p.repeated = append(p.repeated, t)
		default:
			p.after = append(p.after, t)
		}
		if uses[t] && t.step != nil && t.step.Strategy == pipeline.Replace && !t.feedsIncremental() {
			p.lastOnly = append(p.lastOnly, t)
		}
	}
	return p
}

// spread marks the first tasks, and then the readers of each marked one that passes its mark on.
func spread(tasks []*task, first, passes func(*task) bool) map[*task]bool {
	marked := map[*task]bool{}
	pending := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !first(t) })
	for ; len(pending) > 0; pending = pending[1:] {
		t := pending[0]
		if marked[t] {
			continue
		}
		marked[t] = true
		if passes(t) {
			pending = append(pending, t.readers...)
		}
	}
	return marked
}

func (t *task) names(parameter string) bool {
	return t.step != nil && slices.Contains(t.step.Parameters, parameter)
}

func (t *task) isUnstored() bool { return t.step != nil && !t.step.Materialized() }

func (t *task) isIncremental() bool { return t.step != nil && t.step.Strategy.Incremental() }

// keepsValues reports whether the task's table still has one value's rows after the next.
func (t *task) keepsValues(parameter string) bool {
	if !t.isIncremental() {
		return false
	}
	return t.step.Strategy != pipeline.OverwritePartitions || sql.UsesParameter(t.step.OverwriteFilter.Text, parameter)
}

func (t *task) feedsIncremental() bool {
	readers := map[*task]bool{}
	addReachable(readers, downstream, t)
	for reader := range readers {
		if reader.isIncremental() {
			return true
		}
	}
	return false
}
