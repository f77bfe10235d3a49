package analyzer

import (
	"context"
	"errors"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Checked is a model with what was found out about it.
type Checked struct {
	*pipeline.Model
	// Table is its "namespace.name", and Schema its contract or nil.
	Table  string
	Schema *pipeline.Schema
	// View is the output as readers see it.
	View      *pipeline.Table
	Inference facts.Inference

	model  *model
	view   *view
	inputs []*view
	// made is the inferred output under its declared names. It is unknown if the code has a fault.
	made facts.Table
	// filters has the inference of each input's filter.
	filters        []facts.Inference
	volatileFilter bool
	problems       []diag.Diagnostic
	proved         int
	// partly means that something kept the check from looking at all of it.
	partly bool
}

// outcome is the costly part of checking a model, which the cache keeps.
type outcome struct {
	Body facts.Inference
	// Filters has an entry for each input, if any has a filter.
	Filters        []facts.Inference
	Overwrite      facts.Inference
	VolatileFilter bool
	// UnknownParameter means that the query uses a parameter which is not declared.
	UnknownParameter bool
}

// task is a model on its way through a check.
type task struct {
	*model
	node   int
	inputs []*view
	key    Key
	outcome
	cached bool
	// passing means that the outcome reflects trouble in the engine, which may not recur.
	passing bool
	detail  bool
	// steps asks for facts.Inference.Steps.
	steps bool
}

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
	parallel.Each(ctx, len(start), func(k int) { u.declareView(start[k], previous(start[k])) })
	for _, i := range start {
		if m := u.modelAt(i); !u.relinked && (!m.inferred() || u.links.nodes[i].group != 0) {
			queue.add(u.links.readersOf(m.table)...)
		}
	}
	for level := 0; level <= queue.last && ctx.Err() == nil; level++ {
		var tasks []*task
		for _, i := range slices.Sorted(slices.Values(queue.levels[level])) {
			t := &task{model: u.modelAt(i), node: i, inputs: u.inputsOf(i)}
			if old := previous(i); u.stillHolds(old, t) {
				u.checked[i], u.views[i] = old, old.view
			} else {
				tasks = append(tasks, t)
			}
		}
		for chunk := range slices.Chunk(tasks, chunkSize) {
			if err := u.run(ctx, chunk); err != nil {
				return err
			}
		}
		for _, t := range tasks {
			if u.rechecked = append(u.rechecked, t.node); t.inferred() {
				queue.add(u.links.readersOf(t.table)...)
			}
		}
	}
	return ctx.Err()
}

// startingPoint lists the nodes that must be looked at, and finds a node's last result.
func (u *update) startingPoint() (start []int, previous func(int) *Checked) {
	if !u.relinked {
		u.views, u.checked = slices.Clone(u.views), slices.Clone(u.checked)
		for _, f := range u.redeclared {
			for i := u.links.first[f]; i < u.links.first[f+1]; i++ {
				start = append(start, i)
			}
		}
		return start, func(i int) *Checked { return u.old.checked[i] }
	}
	u.views, u.checked = make([]*view, len(u.links.nodes)), make([]*Checked, len(u.links.nodes))
	byModel := make(map[*model]*Checked, len(u.old.checked))
	for _, c := range u.old.checked {
		byModel[c.model] = c
	}
	for i := range u.links.nodes {
		start = append(start, i)
	}
	return start, func(i int) *Checked { return byModel[u.modelAt(i)] }
}

// declareView publishes a model's output ahead of its check, if its contract says it all.
func (u *update) declareView(i int, old *Checked) {
	switch m := u.modelAt(i); {
	case old != nil && old.model == m:
		u.views[i] = old.view
	case !m.inferred():
		u.views[i] = newView(pipeline.ModelTable(m.table, m.Model, m.schema, facts.Table{}), u.schemaKey(m))
	}
}

// schemaKey stands for a complete contract without hashing it: for SQL by the
// text that states it, so that an edit to the query below changes no reader's key.
func (s *Snapshot) schemaKey(m *model) Key {
	if m.schema.Name != "" || len(m.file.looked) > 0 || len(m.schema.Fields) == 0 {
		return Key{}
	}
	return keyOf(m.file.text[:m.schema.Fields[len(m.schema.Fields)-1].Whole.End])
}

func (u *update) stillHolds(old *Checked, t *task) bool {
	if old == nil || old.model != t.model || !slices.Equal(old.inputs, t.inputs) {
		return false
	}
	// A missing table's nearest name, and an output's readers, come with the links.
	return !u.relinked || !slices.Contains(t.inputs, nil) && u.setup.Lake == u.old.setup.Lake &&
		len(u.links.published[t.table]) == 0 && !slices.Contains(u.links.nodes[t.node].targets, t.node)
}

// run checks models that do not wait for each other.
func (u *update) run(ctx context.Context, tasks []*task) error {
	parallel.Each(ctx, len(tasks), func(i int) {
		if t := tasks[i]; u.setup.Cache != nil {
			t.key = u.keyOfTask(t)
			t.cached = u.recall(t.key, &t.outcome)
		}
	})
	queries, bound, err := u.bindQueries(ctx, tasks)
	if err != nil {
		return err
	}
	errs := make([]error, len(tasks))
	parallel.Each(ctx, len(tasks), func(i int) {
		t := tasks[i]
		if !t.cached {
			if errs[i] = u.infer(ctx, t, queries[t], bound[t]); errs[i] == nil && ctx.Err() == nil && !t.passing {
				u.remember(t.key, t.outcome)
			}
		}
		if errs[i] == nil {
			c := u.judge(t)
			u.checked[t.node] = c
			if t.inferred() {
				u.views[t.node] = c.view
			}
		}
	})
	return errors.Join(append(errs, ctx.Err())...)
}

func (s *Snapshot) keyOfTask(t *task) Key {
	parts := []string{"infer", string(s.key[:]), string(t.file.needsKey[:]), t.Function.Text, t.table}
	if !t.IsSQL() {
		parts = append(parts, string(s.layout.pythonKey[:]))
	}
	if t.OverwriteFilter.Text != "" && t.schema != nil {
		key := keyOfValue(t.schema)
		parts = append(parts, string(key[:]))
	}
	for _, input := range t.inputs[:t.reads] {
		var key Key
		if input != nil {
			key = input.key()
		}
		parts = append(parts, string(key[:]))
	}
	return keyOf(parts...)
}

// bindQueries hands all the uncached SQL models to DuckDB in one batch.
func (u *update) bindQueries(ctx context.Context, tasks []*task) (map[*task]*query, map[*task]*duck.Bound, error) {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.cached || !t.IsSQL() })
	files := make([]*file, len(tasks))
	for i, t := range tasks {
		files[i] = t.file
	}
	if err := u.plant(ctx, files); err != nil {
		return nil, nil, err
	}
	queries, bound := make(map[*task]*query, len(tasks)), make(map[*task]*duck.Bound, len(tasks))
	var asked []duck.Query
	var askers []*task
	for _, t := range tasks {
		queries[t] = u.modelQuery(t, u.trees[t.file])
		if request, ok := queries[t].request(); ok {
			asked, askers = append(asked, request), append(askers, t)
		}
		delete(u.trees, t.file)
	}
	answers, err := u.setup.Engine.Bind(ctx, asked)
	for i := range answers {
		bound[askers[i]] = &answers[i]
	}
	return queries, bound, err
}

// infer follows a model's code. A SQL model's query has been bound already.
func (s *Snapshot) infer(ctx context.Context, t *task, q *query, bound *duck.Bound) (err error) {
	t.outcome = outcome{}
	if t.IsSQL() {
		t.Body, t.UnknownParameter = q.infer(t, bound), q.madeUpType
	} else if err = s.inferFunction(ctx, t); err != nil {
		return err
	}
	if t.OverwriteFilter.Text != "" {
		t.Overwrite, err = s.inferFilter(ctx, t, t.OverwriteFilter, newView(t.output(), Key{}))
	}
	return err
}

// output is the model's table, given its inference. One whose code has a fault
// is known only as far as it is declared.
func (t *task) output() *pipeline.Table {
	if len(t.Body.Problems) > 0 || t.Broken {
		table := pipeline.ModelTable(t.table, t.Model, t.schema, facts.Unknown())
		table.Excused = true
		return table
	}
	table := pipeline.ModelTable(t.table, t.Model, t.schema, t.Body.Output)
	table.Excused = table.Excused || t.excused()
	return table
}

// excused reports whether an input is unknown for a reason that has been given.
func (t *task) excused() bool {
	for i, input := range t.inputs[:t.reads] {
		if input == nil && !t.wants[i].unsure || input != nil && input.Excused {
			return true
		}
	}
	return t.Dynamic != "" || t.UnknownParameter || slices.ContainsFunc(t.Filters, func(f facts.Inference) bool { return len(f.Problems) > 0 })
}
