package analyzer

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// graphProblems reports the names that are defined twice, and the cycles.
func (s *Snapshot) graphProblems() (out []diag.Diagnostic) {
	twice := func(m *model, other diag.Location) {
		d := diag.New(diag.DuplicateName, m.Name.At, "%q is defined twice", m.Name.Text).
			WithRelated(other, "it is also defined here").WithHelp("rename one, or give it a `name` option")
		d.Model = m.Name.Text
		out = append(out, d)
	}
	for _, pair := range s.links.twins {
		twice(s.modelAt(pair[0]), s.modelAt(pair[1]).Name.At)
	}
	for _, data := range s.data {
		if i, ok := s.links.byName[strings.ToLower(data.view.Name)]; ok {
			twice(s.modelAt(i), data.view.At)
		}
	}
	for _, cycle := range s.links.cycles {
		out = append(out, s.cycleProblem(cycle))
	}
	return out
}

func (s *Snapshot) cycleProblem(cycle []int) diag.Diagnostic {
	const shown = 8
	step := func(k int) (*model, diag.Location, string) {
		m, next := s.modelAt(cycle[k]), cycle[(k+1)%len(cycle)]
		return m, m.wants[slices.Index(s.links.nodes[cycle[k]].targets, next)].at, s.modelAt(next).Name.Text
	}
	first, at, _ := step(0)
	d := diag.New(diag.Cycle, at, "models need each other: %s", first.Name.Text).WithHelp("remove one of these inputs or references")
	for k := range min(len(cycle), shown) {
		m, at, next := step(k)
		if d.Message += " → " + next; k > 0 {
			d = d.WithRelated(at, "%q needs %q here", m.Name.Text, next)
		}
	}
	if len(cycle) > shown {
		d.Message += " → …"
	}
	d.Model = first.Name.Text
	return d
}
