package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// cell is all that can change: a variable, or the content of a mutable object.
// Two names for one object share its cell, so aliases see each other's changes.
type cell struct {
	value value
	// peers are objects that may be this one, because branches met.
	peers []*cell
	// readers are the DuckDB relations that read this object when they are used.
	readers []*cell
}

type change struct {
	cell  *cell
	value value
}

// history lets the interpreter try one branch, take it back and try the next.
type history struct {
	// trail holds what each write replaced.
	trail []change
	// journal holds what each write stored, even if taken back, while recording is above zero.
	journal   []change
	recording int
	// dead means that the current path has returned, raised or jumped.
	dead bool
}

func (h *history) set(c *cell, v value) {
	h.trail = append(h.trail, change{c, c.value})
	if c.value = v; h.recording > 0 {
		h.journal = append(h.journal, change{c, v})
	}
}

// record returns every write that run makes, on any path.
func (h *history) record(run func()) []change {
	start := len(h.journal)
	h.recording++
	run()
	writes := slices.Clone(h.journal[start:])
	if h.recording--; h.recording == 0 {
		h.journal = h.journal[:0]
	}
	return writes
}

// junction is a place where paths that parted at mark meet again.
type junction struct {
	mark  int
	paths [][]change
	at    diag.Location
}

func (in *interpreter) fork(at diag.Location) *junction {
	return &junction{mark: len(in.trail), at: at}
}

// arrive ends the current path at j.
func (in *interpreter) arrive(j *junction) {
	if in.dead {
		return
	}
	in.step(len(in.trail) - j.mark)
	var path []change
	seen := map[*cell]bool{}
	for _, c := range in.trail[j.mark:] {
		if !seen[c.cell] {
			seen[c.cell], path = true, append(path, change{c.cell, c.cell.value})
		}
	}
	j.paths, in.dead = append(j.paths, path), true
}

// rewind goes back to where j's paths parted.
func (in *interpreter) rewind(j *junction) {
	for _, c := range slices.Backward(in.trail[j.mark:]) {
		c.cell.value = c.value
	}
	in.trail, in.dead = in.trail[:j.mark], false
}

// meet carries on with what holds on every path that arrived at j, and on the current one.
func (in *interpreter) meet(j *junction) {
	if len(j.paths) == 0 {
		return
	}
	in.arrive(j)
	in.rewind(j)
	var cells []*cell
	values := map[*cell][]value{}
	for _, path := range j.paths {
		for _, c := range path {
			if values[c.cell] == nil {
				cells = append(cells, c.cell)
			}
			values[c.cell] = append(values[c.cell], c.value)
		}
	}
	// Objects come first, because merging two variables looks into what they hold.
	for _, objects := range []bool{true, false} {
		for _, c := range cells {
			if slices.ContainsFunc(values[c], isContent) != objects {
				continue
			}
			if len(values[c]) < len(j.paths) {
				values[c] = append(values[c], c.value)
			}
			var merged value
			for _, v := range values[c] {
				merged = in.either(merged, v, j.at)
			}
			in.set(c, merged)
		}
	}
}

func isContent(v value) bool {
	switch v.(type) {
	case *shape, *column, tuple, *entries, *catalog, *producer:
		return true
	}
	return false
}

// either is what is known of a value that is a or b.
func (in *interpreter) either(a, b value, at diag.Location) value {
	in.step(1)
	if a == nil || identical(a, b) {
		return b
	}
	if b == nil {
		return a
	}
	if merged := in.eitherOfKind(a, b, at); merged != nil {
		return merged
	}
	if x, y := asScalar(a), asScalar(b); x != nil && y != nil && x.Type.Equal(y.Type) {
		in.trace.expose(a, b)
		merged := eitherColumn(x, y)
		merged.extent, merged.weak = single, x.weak && y.weak
		return scalar{merged}
	}
	u, _ := a.(unknown)
	why := cmp.Or(u.why, reason(b, at, "the paths through this give different kinds of value"))
	// A change made through the unknown result would go unseen.
	in.escape(why, a, b)
	return unknown{why}
}

func (in *interpreter) eitherOfKind(a, b value, at diag.Location) value {
	switch a := a.(type) {
	case *shape:
		if b, ok := b.(*shape); ok {
			return in.eitherShape(a, b, at)
		}
	case *column:
		if b, ok := b.(*column); ok {
			return eitherColumn(a, b)
		}
	case tuple:
		if b, ok := b.(tuple); ok && len(a) == len(b) {
			merged := make(tuple, len(a))
			for i := range a {
				merged[i] = in.either(a[i], b[i], at)
			}
			return merged
		}
	case *frame:
		if b, ok := b.(*frame); ok && a.library == b.library {
			merged := in.newFrame(a.library, in.eitherShape(a.shape(), b.shape(), at))
			merged.mayBe(&a.cell, &b.cell)
			merged.connections = slices.Concat(a.connections, b.connections)
			return merged
		}
	case *series:
		if b, ok := b.(*series); ok && a.library == b.library && a.rows == b.rows {
			merged := in.newSeries(a.library, eitherColumn(a.column(), b.column()), a.rows)
			merged.mayBe(&a.cell, &b.cell)
			merged.origins = slices.Concat(a.origins, b.origins)
			return merged
		}
	case *expr:
		if b, ok := b.(*expr); ok && a.library == b.library {
			return eitherExpr(a, b, at)
		}
	}
	return nil
}

func identical(a, b value) bool {
	switch a := a.(type) {
	case constant:
		same, _ := equal(a, b)
		return same
	case tuple:
		b, ok := b.(tuple)
		return ok && slices.EqualFunc(a, b, identical)
	case method, view, dtype:
		return false
	}
	return a == b
}

func (c *cell) mayBe(others ...*cell) {
	for _, other := range others {
		c.peers, other.peers = append(c.peers, other), append(other.peers, c)
	}
}

// mutate changes an object in place, and forgets any other that may be the same one or reads it.
func (in *interpreter) mutate(c *cell, content value, at diag.Location) {
	in.set(c, content)
	seen := map[*cell]bool{c: true}
	forget := func(others []*cell, message string) (forgotten []*cell) {
		for _, other := range others {
			in.step(1)
			if seen[other] {
				continue
			}
			if s, ok := other.value.(*shape); ok {
				in.readShape(s)
			}
			seen[other], forgotten = true, append(forgotten, other)
			if _, already := other.value.(unknown); !already {
				in.set(other, lost(at, "%s", message))
			}
		}
		return forgotten
	}
	for queue := []*cell{c}; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, forget(queue[0].peers, "this may change it under another name")...)
		queue = append(queue, forget(queue[0].readers, "this may change what an earlier query reads")...)
	}
}

// expose notes that code which is not followed looks at values, and leaves them as they are.
func (in *interpreter) expose(values ...value) { in.reach(nil, values) }

// escape forgets all that code which is not followed could change through values.
func (in *interpreter) escape(why *facts.Cause, values ...value) { in.reach(why, values) }

func (in *interpreter) reach(why *facts.Cause, values []value) {
	in.trace.expose(values...)
	seen := map[*cell]bool{}
	for queue := slices.Clone(values); len(queue) > 0; queue = queue[1:] {
		in.step(1)
		object, inner := in.open(queue[0], why)
		if queue = append(queue, inner...); object == nil || seen[object] {
			continue
		}
		seen[object], queue = true, append(queue, object.value)
		if _, forgotten := object.value.(unknown); why != nil && !forgotten {
			in.mutate(object, unknown{why}, why.At)
		}
	}
}

// open returns v's cell if it is mutable, and the other values that can be reached through it.
func (in *interpreter) open(v value, why *facts.Cause) (*cell, []value) {
	switch v := v.(type) {
	case *frame:
		if v.library == polars || v.library == pandas {
			return &v.cell, nil
		}
		if why != nil {
			// A relation can write to its database.
			return nil, append(tuple{v.value}, v.connections...)
		}
		return nil, []value{v.value}
	case *series:
		if v.library != arrow {
			return &v.cell, nil
		}
	case *list:
		return &v.cell, nil
	case *dict:
		return &v.cell, nil
	case *connection:
		return &v.cell, []value{v.result.value}
	case *iterator:
		in.surrender(v, why)
	case *entryView:
		all, _ := v.members()
		return nil, all
	case *shape:
		in.probed = true
		in.flush(v)
		in.readShape(v)
	case *catalog:
		return nil, v.frames()
	case tuple:
		return nil, v
	case *entries:
		return nil, v.values
	case method:
		return nil, []value{v.self}
	case view:
		return nil, []value{v.of}
	case *function:
		in.callBack(v)
	}
	return nil, nil
}
