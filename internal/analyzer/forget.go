package analyzer

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// A check that is asked only for its findings need not keep what it knows of each column, which is half of its
// memory. A declared output is then built for each batch that needs it, and an inference goes once it is judged.

// mayForget is false if any lineage or relationship is declared, since those are checked last, across models.
func (u *update) mayForget() bool {
	for i := 0; u.findingsOnly && i < len(u.links.nodes); i++ {
		if hasClaims(u.modelAt(i).Schema) || hasRelationships(u.modelAt(i).Listing) {
			return false
		}
	}
	return u.findingsOnly
}

// declareViewsFor publishes the declared outputs that a batch makes or needs, and lists their nodes.
func (u *update) declareViewsFor(ctx context.Context, batch []int) []int {
	nodes := slices.Clone(batch)
	for _, i := range batch {
		nodes = append(nodes, u.links.nodes[i].targets...)
	}
	slices.Sort(nodes)
	nodes = slices.DeleteFunc(slices.Compact(nodes), func(i int) bool { return i == outside || u.modelAt(i).Inferred() })
	parallel.Each(ctx, len(nodes), func(k int) { u.declareView(nodes[k], nil) })
	return nodes
}

// testedModels has the folded names of the models that tests name, of which all is kept.
func (u *update) testedModels() map[string]bool {
	tested := map[string]bool{}
	for _, f := range u.tests {
		for _, test := range f.File.Tests {
			tested[ident.Fold(u.sources.Qualify(test.Model.Text))] = true
		}
	}
	return tested
}

// tableEvenIfForgotten is Table in any case, which builds a declared output again if it must.
func (s *Snapshot) tableEvenIfForgotten(name string) *pipeline.Table {
	i := s.maker(s.sources.Qualify(name), true)
	if owner := s.Quarantiner(name); i == outside && owner != nil && owner.view == nil {
		return pipeline.QuarantineTable(s.tableEvenIfForgotten(owner.Table))
	}
	if i == outside || s.checked.at(i).View != nil {
		return s.Table(name, true)
	}
	m := s.modelAt(i)
	if m.Inferred() {
		return s.views.at(i).Table
	}
	return pipeline.ModelTable(m.Table, m.Model, m.Schema, facts.Table{})
}

// forget keeps only the findings of a batch, and takes back the outputs that were built for it.
func (u *update) forget(batch, declared []int, tested map[string]bool) {
	for _, i := range batch {
		c := u.checked.at(i)
		if tested[ident.Fold(c.Table)] {
			continue
		}
		u.checked.set(i, &Checked{
			Model: c.Model, Table: c.Table, Schema: c.Schema, problems: c.problems,
			proved: c.proved, proofs: c.proofs, open: c.open, unknown: c.unknown, inherited: c.inherited,
		})
	}
	for _, i := range declared {
		u.views.set(i, nil)
	}
}
