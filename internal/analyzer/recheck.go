package analyzer

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// task is a model on its way through a check.
type task struct {
	front.Job
	node int
	// last is the node's result in the last snapshot, or nil. It is dropped once it has been used.
	last *Checked
	// ownKey stands for all that the outcome depends on but the inputs.
	ownKey Key
	cached bool
}

// batchSize is how many models are checked together. It bounds what is in memory at once.
const batchSize = 256

// schedule holds the nodes to look at, by level.
type schedule struct {
	links  *links
	levels map[int][]int
	queued map[int]bool
	last   int
}

func (q *schedule) add(nodes ...int) {
	for _, i := range nodes {
		if level := q.links.nodes[i].level; !q.queued[i] {
			q.queued[i], q.levels[level], q.last = true, append(q.levels[level], i), max(q.last, level)
		}
	}
}

// check looks at the changed models, and at the readers of each output that
// turns out different. After a change to the graph it starts from every model,
// and keeps the results whose declaration and inputs are the same.
func (u *update) check(ctx context.Context) error {
	start, previous := u.startingPoint()
	queue := &schedule{links: u.links, levels: map[int][]int{}, queued: make(map[int]bool, len(start))}
	queue.add(start...)
	for _, i := range start {
		u.views.own(i)
	}
	forgets := u.mayForget()
	var tested map[string]bool
	if forgets {
		tested = u.testedModels()
	} else {
		parallel.Each(ctx, len(start), func(k int) { u.declareView(start[k], previous(start[k])) })
	}
	for _, i := range start {
		if m := u.modelAt(i); !u.relinked && (!m.Inferred() || u.links.nodes[i].group != 0) {
			queue.add(u.links.dependents(m)...)
		}
	}
	for level := 0; level <= queue.last && ctx.Err() == nil; level++ {
		for batch := range slices.Chunk(slices.Sorted(slices.Values(queue.levels[level])), batchSize) {
			var declared []int
			if forgets {
				declared = u.declareViewsFor(ctx, batch)
			}
			if err := u.checkBatch(ctx, batch, previous, queue); err != nil {
				return err
			}
			if forgets {
				u.forget(batch, declared, tested)
			}
		}
	}
	return ctx.Err()
}

// checkBatch looks at some nodes of one level, and schedules the readers of each inferred output that is new.
func (u *update) checkBatch(ctx context.Context, batch []int, previous func(int) *Checked, queue *schedule) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var tasks []*task
	for _, i := range batch {
		t := &task{Job: front.Job{Model: u.modelAt(i), Tables: u.inputsOf(i)}, node: i}
		old := previous(i)
		if u.stillHolds(old, t) {
			u.checked.set(i, old)
			u.views.set(i, old.view)
			continue
		}
		u.checked.own(i)
		u.views.own(i)
		t.last = old
		tasks, u.rechecked = append(tasks, t), append(u.rechecked, i)
	}
	if err := u.run(ctx, tasks); err != nil {
		return err
	}
	for _, t := range tasks {
		if view := u.sameViewAsBefore(t); view != nil {
			u.views.set(t.node, view)
			u.checked.at(t.node).view = view
		} else if t.Inferred() {
			queue.add(u.links.dependents(t.Model)...)
		}
	}
	return nil
}

// sameViewAsBefore gives the last view of an inferred table that has come out the same, or nil.
// Without this, an edit would be checked through every model downstream that has no contract.
func (u *update) sameViewAsBefore(t *task) *front.View {
	if !t.Inferred() || u.old.links == nil {
		return nil
	}
	if i, ok := u.old.links.byName[ident.Fold(t.Table)]; ok && u.old.checked.at(i).IsDbt() == t.IsDbt() {
		before, after := u.old.views.at(i), u.views.at(t.node)
		// Most differences show here, at far less cost.
		isAlike := slices.EqualFunc(before.Facts.Columns, after.Facts.Columns, func(a, b facts.Column) bool { return a.Name == b.Name && a.Type.Kind == b.Type.Kind })
		if (u.relinked || i == t.node) && isAlike && reflect.DeepEqual(before.Table, after.Table) {
			return before
		}
	}
	return nil
}

// startingPoint lists the nodes that must be looked at, and finds a node's last result.
func (u *update) startingPoint() (start []int, previous func(int) *Checked) {
	if !u.relinked {
		u.views, u.checked = u.views.fork(), u.checked.fork()
		for _, f := range u.change.Declared {
			for i := u.links.first[f]; i < u.links.first[f+1]; i++ {
				start = append(start, i)
			}
		}
		return start, func(i int) *Checked { return u.old.checked.at(i) }
	}
	u.views, u.checked = newPages[front.View](len(u.links.nodes)), newPages[Checked](len(u.links.nodes))
	byModel := make(map[*front.Model]*Checked, len(u.links.nodes))
	for c := range u.old.checked.values() {
		byModel[c.job.Model] = c
	}
	for i := range u.links.nodes {
		start = append(start, i)
	}
	return start, func(i int) *Checked { return byModel[u.modelAt(i)] }
}

// declareView publishes a model's output ahead of its check, if its contract says it all.
func (u *update) declareView(i int, old *Checked) {
	switch m := u.modelAt(i); {
	case old != nil && old.job.Model == m:
		u.views.set(i, old.view)
	case !m.Inferred():
		u.views.set(i, front.NewView(pipeline.ModelTable(m.Table, m.Model, m.Schema, facts.Table{}), m.SchemaKey))
	}
}

func (u *update) stillHolds(old *Checked, t *task) bool {
	if old == nil || old.job.Model != t.Model || !slices.Equal(old.job.Tables, t.Tables) {
		return false
	}
	// A missing table's nearest name, and an output's readers, come with the links.
	return !u.relinked || !slices.Contains(t.Tables, nil) && u.lake == u.old.lake &&
		len(u.links.published[t.Table]) == 0 && !slices.Contains(u.links.nodes[t.node].targets, t.node)
}

// run checks models that do not wait for each other.
func (u *update) run(ctx context.Context, tasks []*task) error {
	var jobs []*front.Job
	parallel.Each(ctx, len(tasks), func(i int) { u.recall(tasks[i]) })
	for _, t := range tasks {
		if !t.cached {
			jobs = append(jobs, &t.Job)
		}
	}
	if err := u.sources.Infer(ctx, jobs...); err != nil {
		return err
	}
	errs := make([]error, len(tasks))
	parallel.Each(ctx, len(tasks), func(i int) { errs[i] = u.finish(ctx, tasks[i]) })
	return errors.Join(append(errs, ctx.Err())...)
}

// finish follows a model's overwrite_filter or delete_when, which needs its output, and applies the rules.
func (u *update) finish(ctx context.Context, t *task) (err error) {
	if !t.cached && t.Condition().Text != "" {
		// A parameter that only this filter lacks hides nothing of the model's columns.
		lacksParameter := t.UnknownParameter
		if t.Overwrite, err = query.Filter(ctx, u.sources, &t.Job, t.Condition(), front.NewView(t.Output(), Key{}), sql.DuckDB); err != nil {
			return err
		}
		t.UnknownParameter = lacksParameter
	}
	if !t.cached {
		t.Body.Checks = checkVerdicts(&t.Job)
	}
	isCheap := t.Cheap && t.Condition().Text == ""
	if !t.cached && !t.Transient && !isCheap && u.sources.Cache != nil && ctx.Err() == nil {
		u.sources.Remember(t.key(), t.Outcome)
	}
	c := u.judge(t)
	u.checked.set(t.node, c)
	if t.Inferred() {
		u.views.set(t.node, c.view)
	}
	return nil
}
