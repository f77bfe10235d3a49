package frames

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// batches is what a model has yielded so far, on any path.
type batches struct {
	shape *Shape
	// followed holds each yield that has been.
	followed map[*python.Yield]bool
}

// add takes a batch as it is at this moment, since the run has sent it before the model goes on.
func (b *batches) add(in *Interpreter, v Value, at diag.Location) {
	if in.ended {
		return
	}
	s := in.output(v, at)
	if b.shape != nil {
		s = in.eitherShape(b.shape, s, at)
	}
	b.shape = s
}

// table keeps what holds for each row, and no key: a later batch may repeat one.
func (b *batches) table(at diag.Location) *Shape {
	if b.shape == nil {
		return UnknownShape(Because(at, "this function yields nothing"))
	}
	s := b.shape.Clone()
	s.Rows = &Rows{}
	return s
}

// yieldBatch follows a yield in the model's own body.
func (in *Interpreter) yieldBatch(e *python.Yield) {
	in.batches.followed[e] = true
	at := in.at(e)
	switch {
	case e.Value == nil:
		in.batches.add(in, UnknownAt(at, "this yields None"), at)
	case e.From:
		in.each(in.eval(e.Value), at, func(item Value) { in.batches.add(in, item, at) })
	default:
		in.batches.add(in, in.eval(e.Value), at)
	}
}

// yielded follows a model that is a generator, and gives the table of its batches.
func (in *Interpreter) yielded(model *Function, at diag.Location) *Shape {
	in.batches = &batches{followed: map[*python.Yield]bool{}}
	in.run(model, in.parameters())
	in.ended = false
	for _, statement := range model.body {
		python.Walk(statement, func(n python.Node) bool {
			if e, ok := n.(*python.Yield); ok && !in.batches.followed[e] {
				in.batches.add(in, UnknownAt(in.at(e), "this yield is not followed"), at)
			}
			_, isNested := n.(*python.FunctionDef)
			return !isNested
		})
	}
	return in.batches.table(at)
}

// returnedBatches is the table that the run makes of an iterator.
func (in *Interpreter) returnedBatches(it *iterator, at diag.Location) *Shape {
	var all batches
	in.each(it, at, func(item Value) { all.add(in, item, at) })
	in.ended = false
	return all.table(at)
}

func (in *Interpreter) concludeBatches(table *Shape) facts.Inference {
	inference := in.conclude(table)
	inference.Frame = "typing.Iterator"
	return inference
}

// eachBatch visits any number of frames that each have some of a shape's rows.
func (in *Interpreter) eachBatch(kind *Kind, s *Shape, at diag.Location, visit func(Value)) {
	one := func() { visit(in.NewFrame(kind, s.Sampled())) }
	in.anyOf(at, one, func() {}) // Only in the first turn is all known that a fault may rest on.
	in.repeat(VagueCause(at, "what changes in a loop over batches is not followed"), one)
}

// InBatches is the Run of a method that gives its frame's rows in several frames of the same kind.
func InBatches(c *Call) Value {
	kind, s := c.Frame().Kind, c.Shape()
	return c.newIterator(func(visit func(Value)) { c.eachBatch(kind, s, c.At, visit) })
}
