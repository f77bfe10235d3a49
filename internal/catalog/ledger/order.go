package ledger

import (
	"container/heap"
	"slices"
)

// precedes reports whether u is w or one that w replaced, at any distance.
// Absence precedes everything.
func precedes(r Records, u, w *Version) bool {
	return u == nil || reaches(r, w, u, replaced)
}

// There are three ways back from a version. replaced leads to all that went before it.
func replaced(v *Version) []string { return v.Prev }

// accepted leaves out the sides that lost a conflict.
func accepted(v *Version) []string {
	if v.Kind != Chosen && v.Kind != Drop {
		return v.Prev
	}
	if v.Base == "" {
		return nil
	}
	return []string{v.Base}
}

// builtOn leads only to versions whose rows it may still hold.
func builtOn(v *Version) []string {
	switch {
	case v.Kind == Replace || v.Kind == Drop:
		return nil
	case v.Compacted, len(v.Prev) == 1 && v.Base != "":
		return []string{v.Base}
	}
	return accepted(v)
}

// OnlyAppended reports whether w holds every row of u.
func OnlyAppended(r Records, u, w *Version) bool {
	if !u.Exists() || !w.Exists() {
		return false
	}
	return u.Content == w.Content || reaches(r, w, Original(r, u), func(v *Version) []string { return v.Keeps })
}

func reaches(r Records, from, goal *Version, edges func(*Version) []string) bool {
	if from == nil || from.Depth <= goal.Depth {
		return idOf(from) == goal.ID
	}
	seen := map[string]bool{}
	for todo := []*Version{from}; len(todo) > 0; todo = todo[1:] {
		for _, id := range edges(todo[0]) {
			if id == goal.ID {
				return true
			}
			if seen[id] {
				continue
			}
			seen[id] = true
			if v := r.Version(id); v.Depth > goal.Depth {
				todo = append(todo, v)
			}
		}
	}
	return false
}

// since returns the versions that precede w but not u, newest first.
func since(r Records, u, w *Version) []*Version { return sinceBy(replaced, r, u, w) }

func sinceBy(edges func(*Version) []string, r Records, u, w *Version) []*Version {
	walk := versionWalk(r, edges)
	walk.paint(idOf(w), left)
	walk.paint(idOf(u), excluded)
	var found []*Version
	for id, marks := range walk.steps {
		if marks&excluded == 0 {
			found = append(found, r.Version(id))
		}
	}
	return found
}

func versionWalk(r Records, edges func(*Version) []string) *walk {
	return newWalk(func(id string) (int64, []string) { v := r.Version(id); return v.Depth, edges(v) })
}

// MergeBases returns the common ancestors of two commits that no other one descends from.
func MergeBases(r Records, a, b *Commit) (bases []*Commit) {
	walk := newWalk(func(id string) (int64, []string) { c := r.Commit(id); return c.Depth, c.Parents })
	for _, id := range walk.common(a.ID, b.ID) {
		bases = append(bases, r.Commit(id))
	}
	return bases
}

// LastPublished returns v or, for a draft, the newest version behind it that is none.
func LastPublished(r Records, v *Version) *Version {
	for v != nil && v.Draft {
		if len(v.Prev) == 0 {
			return nil
		}
		v = r.Version(v.Prev[0])
	}
	return v
}

const (
	left = 1 << iota
	right
	excluded // nothing at or behind this node is of interest
)

// walk carries marks from nodes to their ancestors, deepest first, so a node
// has all its marks when visited. It ends once only excluded nodes wait.
type walk struct {
	node    func(id string) (depth int64, parents []string)
	marks   map[string]int
	waiting deepestFirst
}

func newWalk(node func(string) (int64, []string)) *walk {
	return &walk{node: node, marks: map[string]int{}}
}

func (w *walk) paint(id string, marks int) {
	if id == "" {
		return
	}
	if w.marks[id] == 0 {
		depth, parents := w.node(id)
		heap.Push(&w.waiting, waiter{id, depth, parents})
	}
	w.marks[id] |= marks
}

// common returns the best common ancestors of two nodes.
func (w *walk) common(a, b string) (best []string) {
	w.paint(a, left)
	w.paint(b, right)
	for id, marks := range w.steps {
		if marks == left|right {
			best = append(best, id)
			w.marks[id] |= excluded
		}
	}
	return best
}

func (w *walk) steps(yield func(id string, marks int) bool) {
	for slices.ContainsFunc(w.waiting, func(n waiter) bool { return w.marks[n.id]&excluded == 0 }) {
		n := heap.Pop(&w.waiting).(waiter)
		if !yield(n.id, w.marks[n.id]) {
			return
		}
		for _, parent := range n.parents {
			w.paint(parent, w.marks[n.id])
		}
	}
}

type waiter struct {
	id      string
	depth   int64
	parents []string
}

type deepestFirst []waiter

func (q deepestFirst) Len() int           { return len(q) }
func (q deepestFirst) Less(i, j int) bool { return q[i].depth > q[j].depth }
func (q deepestFirst) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *deepestFirst) Push(n any)        { *q = append(*q, n.(waiter)) }

func (q *deepestFirst) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
