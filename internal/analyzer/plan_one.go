package analyzer

import (
	"fmt"
	"slices"
	"sync"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
)

// PlanFor gives the steps of one model and of all that it needs. Errors elsewhere do not stop it, and
// neither does a broken contract, which the validator reports. A fault in the code of these steps does.
func (s *Snapshot) PlanFor(model *Checked) (*graph.Plan, error) {
	p := s.newPlanner()
	isNeeded := s.upstreamOf(model.Table)
	plan := &graph.Plan{Project: s.sources.Project}
	for i, data := range s.data {
		if isNeeded[ident.Fold(data.view.Name)] {
			plan.Files = append(plan.Files, p.file(i))
		}
	}
	var needed []*Checked
	order, _, _ := graph.Order(s.links.needs())
	for _, i := range order {
		if isNeeded[ident.Fold(s.checked.at(i).Table)] {
			needed = append(needed, s.checked.at(i))
		}
	}
	if fault := s.firstFault(needed); fault != nil {
		return nil, p.errorOf(*fault)
	}
	for _, c := range needed {
		plan.Steps = append(plan.Steps, p.step(c))
	}
	return plan, p.err
}

// upstreamOf holds the lower-case names of a table and of all that it needs.
func (s *Snapshot) upstreamOf(table string) map[string]bool {
	found := map[string]bool{ident.Fold(table): true}
	for pending := []string{table}; len(pending) > 0; pending = pending[1:] {
		var needs []string
		if c := s.Model(pending[0]); c != nil {
			for _, need := range c.job.Needs {
				if need.Ref == "" {
					needs = append(needs, need.Table)
				}
			}
		} else if c := s.Quarantiner(pending[0]); c != nil {
			needs = append(needs, c.Table)
		} else if data := s.dataFile(pending[0], true); data != nil && data.view.Schema != nil {
			for _, field := range data.view.Schema.Fields {
				for _, reference := range field.References {
					needs = append(needs, s.sources.Qualify(reference.Table.Text))
				}
			}
		}
		for _, name := range needs {
			if !found[ident.Fold(name)] {
				found[ident.Fold(name)], pending = true, append(pending, name)
			}
		}
	}
	return found
}

// firstFault finds an error that keeps one of these models from giving rows, or returns nil.
func (s *Snapshot) firstFault(models []*Checked) *diag.Diagnostic {
	isError := sync.OnceValue(func() map[diag.Location]bool {
		at := map[diag.Location]bool{}
		for _, d := range s.Diagnostics() {
			at[d.Location] = at[d.Location] || d.Severity == diag.Error && !d.SparesRun
		}
		return at
	})
	for _, c := range models {
		if d := s.linkFault(c); d != nil {
			return d
		}
		missing := slices.DeleteFunc(slices.Clone(c.problems), func(d diag.Diagnostic) bool { return d.Rule != diag.UnknownTable })
		for _, d := range slices.Concat(missing, c.Inference.Problems) {
			if isError()[d.Location] {
				return &d
			}
		}
	}
	return nil
}

// linkFault says that a model lies on a cycle or shares its name, or returns nil.
func (s *Snapshot) linkFault(c *Checked) *diag.Diagnostic {
	switch {
	case s.Model(c.Table) != c || s.dataFile(c.Table, true) != nil:
		return new(diag.New(diag.DuplicateName, c.Name.At, "%q is defined twice", c.Name.Text))
	case s.links.nodes[s.links.byName[ident.Fold(c.Table)]].group != 0:
		return &diag.Diagnostic{Location: c.Name.At, Message: fmt.Sprintf("%q needs itself; `lakepact check` shows the cycle", c.Name.Text)}
	}
	return nil
}

// PlanAlone gives the step of a model whose inputs are given, so that only its own faults stop it.
// With neither a catalog nor a lock file, a table that was not found is no fault.
func (s *Snapshot) PlanAlone(model *Checked) (*graph.Step, error) {
	p := s.newPlanner()
	fault := s.firstFault([]*Checked{model})
	if fault != nil && (fault.Rule != diag.UnknownTable || s.lake.Known()) {
		return nil, p.errorOf(*fault)
	}
	step := p.step(model)
	return step, p.err
}

// LacksTables reports whether a model needs, at any distance, a table that was not found.
func (s *Snapshot) LacksTables(model *Checked) bool {
	for name := range s.upstreamOf(model.Table) {
		maker := s.Model(name)
		if maker == nil {
			continue
		}
		for i, table := range maker.job.Tables {
			if table == nil && !maker.job.Needs[i].Optional {
				return true
			}
		}
	}
	return false
}
