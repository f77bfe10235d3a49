package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
)

// Cell is all that can change: a variable, or the content of a mutable object.
// Two names for one object share its cell, so aliases see each other's changes.
type Cell struct {
	Value Value
	// peers are objects that may be this one, because branches met.
	peers []*Cell
	// readers are the live frames that read this object when they are used.
	readers []*Cell
}

type change struct {
	cell  *Cell
	value Value
}

// history lets the interpreter try one branch, take it back and try the next.
type history struct {
	// undo holds what each write replaced.
	undo []change
	// journal holds what each write stored, even if taken back, while recording is above zero.
	journal   []change
	recording int
	// ended means that the current path has returned, raised or jumped.
	ended bool
}

// Set writes a cell, in a way that a branch can take back.
func (h *history) Set(c *Cell, v Value) {
	h.undo = append(h.undo, change{c, c.Value})
	c.Value = v
	if h.recording > 0 {
		h.journal = append(h.journal, change{c, v})
	}
}

// record returns every write that run makes, on any path.
func (h *history) record(run func()) []change {
	start := len(h.journal)
	h.recording++
	run()
	writes := slices.Clone(h.journal[start:])
	h.recording--
	if h.recording == 0 {
		h.journal = h.journal[:0]
	}
	return writes
}

// changedSince returns the cells that have been written since undo had a length, but for variables that had no value before.
func (h *history) changedSince(mark int) (cells []*Cell) {
	seen := map[*Cell]bool{}
	for _, c := range h.undo[mark:] {
		if !seen[c.cell] && c.value != nil {
			cells = append(cells, c.cell)
		}
		seen[c.cell] = true
	}
	return cells
}

// junction is a place where paths that parted at mark meet again.
type junction struct {
	mark  int
	paths [][]change
	at    diag.Location
}

func (in *Interpreter) fork(at diag.Location) *junction {
	return &junction{mark: len(in.undo), at: at}
}

// arrive ends the current path at j.
func (in *Interpreter) arrive(j *junction) {
	if in.ended {
		return
	}
	in.Step(len(in.undo) - j.mark)
	var path []change
	seen := map[*Cell]bool{}
	for _, c := range in.undo[j.mark:] {
		if !seen[c.cell] {
			seen[c.cell], path = true, append(path, change{c.cell, c.cell.Value})
		}
	}
	j.paths, in.ended = append(j.paths, path), true
}

// rewind goes back to where j's paths parted.
func (in *Interpreter) rewind(j *junction) {
	for _, c := range slices.Backward(in.undo[j.mark:]) {
		c.cell.Value = c.value
	}
	in.undo, in.ended = in.undo[:j.mark], false
}

// meet carries on with what holds on every path that arrived at j, and on the current one.
func (in *Interpreter) meet(j *junction) {
	if len(j.paths) == 0 {
		return
	}
	in.arrive(j)
	in.rewind(j)
	var cells []*Cell
	values := map[*Cell][]Value{}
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
				values[c] = append(values[c], c.Value)
			}
			var merged Value
			for _, v := range values[c] {
				merged = in.either(merged, v, j.at)
			}
			in.Set(c, merged)
		}
	}
}

func isContent(v Value) bool {
	switch v.(type) {
	case *Shape, *Column, Tuple, *Entries, *Catalog, *producer:
		return true
	}
	return false
}

// either is what is known of a value that is a or b.
func (in *Interpreter) either(a, b Value, at diag.Location) Value {
	in.Step(1)
	if a == nil || Identical(a, b) {
		return b
	}
	if b == nil {
		return a
	}
	if merged := in.eitherOfKind(a, b, at); merged != nil {
		return merged
	}
	if x, y := AsScalar(a), AsScalar(b); x != nil && y != nil && x.Type.Equal(y.Type) {
		in.Trace.expose(a, b)
		merged := eitherColumn(x, y)
		merged.Extent, merged.Weak = OneValue, x.Weak && y.Weak
		return Scalar{merged}
	}
	if x, y := AsScalar(a), AsScalar(b); x != nil && y != nil && in.callbacks > 0 && SameType(x, y).Known() {
		in.Trace.expose(a, b)
		merged := Mixture(SameType(x, y), x, y)
		merged.Storage = NullableScalar // One is None.
		return Scalar{merged}
	}
	u, _ := a.(Unknown)
	why := cmp.Or(u.Why, Reason(b, at, "the paths through this give different kinds of value"))
	// A change made through the unknown result would go unseen.
	in.Escape(why, a, b)
	return Unknown{why}
}

func (in *Interpreter) eitherOfKind(a, b Value, at diag.Location) Value {
	switch a := a.(type) {
	case *Shape:
		if b, ok := b.(*Shape); ok {
			return in.eitherShape(a, b, at)
		}
	case *Column:
		if b, ok := b.(*Column); ok {
			return eitherColumn(a, b)
		}
	case Tuple:
		if b, ok := b.(Tuple); ok && len(a) == len(b) {
			merged := make(Tuple, len(a))
			for i := range a {
				merged[i] = in.either(a[i], b[i], at)
			}
			return merged
		}
	case *Frame:
		if b, ok := b.(*Frame); ok && a.Kind == b.Kind {
			merged := in.NewFrame(a.Kind, in.eitherShape(a.Shape(), b.Shape(), at))
			merged.MayBe(&a.Cell, &b.Cell)
			merged.connections, merged.mayBeNone = slices.Concat(a.connections, b.connections), a.mayBeNone || b.mayBeNone
			return merged
		}
	case *Series:
		if b, ok := b.(*Series); ok && a.Kind == b.Kind && a.Rows == b.Rows {
			merged := in.NewSeries(a.Kind, eitherColumn(a.Column(), b.Column()), a.Rows)
			merged.MayBe(&a.Cell, &b.Cell)
			merged.origins = slices.Concat(a.origins, b.origins)
			return merged
		}
	case *Expr:
		if b, ok := b.(*Expr); ok && a.Kind == b.Kind {
			return eitherExpr(a, b, at)
		}
	}
	return nil
}

// Identical reports whether a and b are known to be the same object or constant.
func Identical(a, b Value) bool {
	switch a := a.(type) {
	case Constant:
		return a.Bare() == constantOf(b).Bare()
	case Tuple:
		b, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, b, Identical)
	case Method, View, DType:
		return false
	}
	return a == b
}

// MayBe notes that other objects may be this one.
func (c *Cell) MayBe(others ...*Cell) {
	for _, other := range others {
		c.peers, other.peers = append(c.peers, other), append(other.peers, c)
	}
}

// Mutate changes an object in place, and forgets any other that may be the same one or reads it.
func (in *Interpreter) Mutate(c *Cell, content Value, at diag.Location) {
	in.Set(c, content)
	seen := map[*Cell]bool{c: true}
	forget := func(others []*Cell, message string) (forgotten []*Cell) {
		for _, other := range others {
			in.Step(1)
			if seen[other] {
				continue
			}
			if s, ok := other.Value.(*Shape); ok {
				in.ReadShape(s)
			}
			seen[other], forgotten = true, append(forgotten, other)
			if _, already := other.Value.(Unknown); !already {
				in.Set(other, UnknownAt(at, "%s", message))
			}
		}
		return forgotten
	}
	for queue := []*Cell{c}; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, forget(queue[0].peers, "this may change it under another name")...)
		queue = append(queue, forget(queue[0].readers, "this may change what an earlier query reads")...)
	}
}
