package analyzer

import (
	"context"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// rewire patches the graph for models that now read other tables, as one does at
// each keystroke in a table's name. It reports false, and the graph must be made
// anew, if a cycle or the order of checking may have changed.
func (u *update) rewire(ctx context.Context) (bool, error) {
	var moved []int
	for _, f := range u.change.Declared {
		for i := u.links.first[f]; i < u.links.first[f+1]; i++ {
			if !needAlike(u.modelAt(i), u.old.modelAt(i)) {
				moved = append(moved, i)
			}
		}
	}
	if len(moved) == 0 {
		return true, nil
	}
	l := *u.links
	l.nodes, l.rewired, l.sources = slices.Clone(l.nodes), map[string][]int{}, maps.Clone(l.sources)
	maps.Copy(l.rewired, u.links.rewired)
	for _, i := range moved {
		n := new(*l.nodes[i])
		l.nodes[i] = n
		n.targets = u.targetsOf(i)
		if n.group != 0 || slices.ContainsFunc(n.targets, func(target int) bool {
			return target != outside && target != i &&
				(l.nodes[target].rank > n.rank || u.modelAt(target).Inferred() && l.nodes[target].level >= n.level)
		}) {
			return false, nil
		}
		for _, need := range u.old.modelAt(i).Needs {
			name := ident.Fold(need.Table)
			l.rewired[name] = slices.DeleteFunc(slices.Clone(l.readersOf(name)), func(reader int) bool { return reader == i })
			if slices.Equal(l.rewired[name], l.readers[name]) {
				delete(l.rewired, name)
			}
		}
		for _, need := range u.modelAt(i).Needs {
			if at, found := slices.BinarySearch(l.readersOf(need.Table), i); !found {
				l.rewired[ident.Fold(need.Table)] = slices.Insert(slices.Clone(l.readersOf(need.Table)), at, i)
			}
		}
	}
	u.links = &l
	return true, u.fetch(ctx, moved)
}

func needAlike(a, b *front.Model) bool {
	return a.Reads == b.Reads && slices.EqualFunc(a.Needs, b.Needs, func(x, y pipeline.Need) bool {
		x.At = y.At
		return x == y
	})
}
