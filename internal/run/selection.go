package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// chooseTasks keeps the tasks that the selection names, and links them.
func (s *session) chooseTasks() (err error) {
	s.tasks = tasksOf(s.Plan)
	s.link()
	if err := s.refuseCycles(); err != nil {
		return err
	}
	patterns := strings.FieldsFunc(strings.Join(s.Select, ","), func(r rune) bool { return r == ',' })
	if len(s.Select) > 0 && len(patterns) == 0 {
		return errors.New("--select names no model")
	}
	if s.Preview != "" {
		if s.previewed, err = s.named(s.Preview); err != nil {
			return err
		}
		if s.previewed.isExpectation() {
			return fmt.Errorf("%s is an expectation, which has no rows to preview", s.Preview)
		}
	}
	if len(patterns) == 0 && s.previewed == nil {
		return nil
	}
	chosen, err := s.selected(patterns)
	if err != nil {
		return err
	}
	s.tasks = slices.DeleteFunc(s.tasks, func(t *task) bool { return !chosen[t] })
	s.link()
	return nil
}

func tasksOf(plan *graph.Plan) []*task {
	var tasks []*task
	add := func(t *task, kind string) {
		name := strings.TrimPrefix(t.table, plan.Project.Namespace+".")
		t.report = Step{Model: name, Kind: kind, Violations: []Violation{}}
		t.decided = make(chan struct{})
		tasks = append(tasks, t)
	}
	for i := range plan.Files {
		add(&task{table: plan.Files[i].Table, file: &plan.Files[i]}, "file")
	}
	for _, step := range plan.Steps {
		t := &task{table: step.Table, step: step}
		if step.Expectation {
			add(t, "expectation")
		} else {
			add(t, "model")
		}
	}
	return tasks
}

func (s *session) link() {
	s.byTable = make(map[string]*task, len(s.tasks))
	for _, t := range s.tasks {
		t.needs, t.readers = nil, nil
		if !t.isExpectation() {
			s.byTable[t.table] = t
		}
		if table := t.quarantineTable(); table != "" {
			s.byTable[table] = t
		}
	}
	for _, t := range s.tasks {
		for _, table := range t.after() {
			if need := s.byTable[table]; need != nil && need != t && !slices.Contains(t.needs, need) {
				t.needs, need.readers = append(t.needs, need), append(need.readers, t)
			}
		}
	}
}

// refuseCycles covers what the check does not order: files whose schemas have References.
func (s *session) refuseCycles() error {
	for _, t := range s.tasks {
		if t.file == nil || len(t.needs) == 0 {
			continue
		}
		needed := map[*task]bool{}
		addReachable(needed, upstream, t)
		if needed[t] {
			return fmt.Errorf("the schema of %s references a table that needs %[1]s first; remove one of the references", t.report.Model)
		}
	}
	return nil
}

func upstream(t *task) []*task   { return t.needs }
func downstream(t *task) []*task { return t.readers }

func (s *session) selected(patterns []string) (map[*task]bool, error) {
	chosen := map[*task]bool{}
	for _, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		t, err := s.named(strings.TrimSuffix(strings.TrimPrefix(pattern, "+"), "+"))
		if err != nil {
			return nil, err
		}
		chosen[t] = true
		if strings.HasPrefix(pattern, "+") {
			addReachable(chosen, upstream, t)
		}
		if strings.HasSuffix(pattern, "+") {
			addReachable(chosen, downstream, t)
		}
	}
	if s.previewed != nil {
		chosen[s.previewed] = true
		if len(patterns) == 0 {
			addReachable(chosen, upstream, s.previewed)
		}
	}
	// Whatever runs is tested, and a test may itself need more to run.
	for size := 0; size < len(chosen); {
		size = len(chosen)
		for _, t := range slices.Backward(s.tasks) {
			if t.isExpectation() && slices.ContainsFunc(t.needs, func(need *task) bool { return chosen[need] }) {
				chosen[t] = true
			}
			for _, need := range t.needs {
				if chosen[t] && (need.file != nil || !need.step.Materialized()) {
					chosen[need] = true
				}
			}
		}
	}
	return chosen, nil
}

// addReachable adds all that can be reached from a task.
func addReachable(chosen map[*task]bool, next func(*task) []*task, from *task) {
	seen := map[*task]bool{}
	for pending := []*task{from}; len(pending) > 0; pending = pending[1:] {
		for _, t := range next(pending[0]) {
			if !seen[t] {
				seen[t], chosen[t], pending = true, true, append(pending, t)
			}
		}
	}
}

func (s *session) named(name string) (*task, error) {
	table := pipeline.Qualify(s.Plan.Project.Namespace, name)
	var names []string
	for _, t := range s.tasks {
		if t.table == table {
			return t, nil
		}
		if t.quarantineTable() == table {
			return nil, fmt.Errorf("%s is no model: it has the rows that %s sets aside, so name that", name, t.report.Model)
		}
		names = append(names, t.report.Model)
	}
	return nil, fmt.Errorf("the project has no model %q%s", name, diag.DidYouMean(name, names))
}
