package analyzer

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/parallel"
)

// A check that is asked only for its findings need not keep what it knows of each column, which is half of its
// memory. A declared output is then built for each batch that needs it, and an inference goes once it is judged.

// mayForget is false if any lineage or relationship is declared, or there is a test file, since those are checked last, across models.
func (u *update) mayForget() bool {
	for i := 0; u.findingsOnly && i < len(u.links.nodes); i++ {
		if hasClaims(u.modelAt(i).Schema) || hasRelationships(u.modelAt(i).Listing) {
			return false
		}
	}
	return u.findingsOnly && len(u.tests) == 0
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

// forget keeps only the findings of a batch, and takes back the outputs that were built for it.
func (u *update) forget(batch, declared []int) {
	for _, i := range batch {
		c := u.checked.at(i)
		u.checked.set(i, &Checked{
			Model: c.Model, Table: c.Table, Schema: c.Schema, problems: c.problems,
			proved: c.proved, proofs: c.proofs, open: c.open, unknown: c.unknown, inherited: c.inherited,
		})
	}
	for _, i := range declared {
		u.views.set(i, nil)
	}
}
