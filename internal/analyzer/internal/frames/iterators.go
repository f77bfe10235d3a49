package frames

import (
	"cmp"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// iterator is a generator expression, a zip or an enumerate. It works out its
// items when it is read, and gives them once. Until then its cell holds a *producer.
type iterator struct{ Cell }

type producer struct{ each func(visit func(Value)) }

// entryView is the keys, values or items of a dictionary, as they are when it is read.
type entryView struct {
	of   *Dict
	pick func(key, v Value) Value
}

func (in *Interpreter) newIterator(each func(visit func(Value))) *iterator {
	it := &iterator{}
	in.Set(&it.Cell, &producer{each})
	return it
}

// start takes an iterator's producer, or returns nil if it may have been read before.
func (in *Interpreter) start(it *iterator, at diag.Location) *producer {
	p, fresh := it.Value.(*producer)
	if fresh {
		in.Set(&it.Cell, Unknown{VagueCause(at, "what is left of an iterator after this is not followed")})
	}
	return p
}

// each visits what a loop over v sees: item by item for as long as they are known.
func (in *Interpreter) each(v Value, at diag.Location, visit func(Value)) {
	if it, ok := v.(*iterator); ok {
		if p := in.start(it, at); p != nil {
			p.each(visit)
		} else {
			in.eachUnknown(cmp.Or(FirstCause(it, 0), VagueCause(at, "what is left of this iterator is not followed")), visit)
		}
		return
	}
	if f, ok := v.(*Frame); ok && f.Kind.Batch != nil {
		in.eachBatch(f.Kind.Batch, f.Shape(), at, visit)
		return
	}
	in.eachRow(Tuple{v}, at, func(_ int, row Tuple) { visit(row[0]) })
}

// eachRow visits the first item of each collection, then the second, and so on.
// The position is -1 from where the items are not known, and where their order is not.
func (in *Interpreter) eachRow(collections Tuple, at diag.Location, visit func(int, Tuple)) {
	began := in.steps
	for i := 0; len(collections) > 0 && !in.ended; i++ {
		row := make(Tuple, len(collections))
		for k, collection := range collections {
			all, known := ItemsOf(collection)
			if !known || !arePaired(collections) || i < len(all) && in.isIdle(began, idleLoopSteps) {
				why := VagueCause(at, "what changes in a loop over this is not followed")
				for k, collection := range collections {
					in.release(why, collection)
					row[k] = Unknown{why}
				}
				in.eachUnknown(why, func(Value) { visit(-1, row) })
				return
			}
			if _, isView := collection.(*entryView); isView {
				in.Step(len(all) / 32)
			}
			if i >= len(all) {
				return
			}
			row[k] = all[i]
		}
		if DoubtsOrder(collections...) {
			in.inTurn(turn{OrderOf(collections[0]), i}, func() { visit(-1, row) })
		} else {
			visit(i, row)
		}
	}
}

func (in *Interpreter) eachUnknown(why *facts.Cause, visit func(Value)) {
	in.repeat(why, func() { visit(Unknown{why}) })
}

// drain reads an iterator into a list, and leaves any other value as it is.
func (in *Interpreter) drain(v Value, at diag.Location) Value {
	if _, ok := v.(*iterator); !ok {
		return v
	}
	result := in.NewList(Tuple{})
	in.each(v, at, func(item Value) { in.change(result, "append", at, Argument{Value: item, At: at}) })
	return result
}

// handOver stands for code that is not followed reading any part of an iterator.
func (in *Interpreter) handOver(it *iterator, why *facts.Cause) {
	reading := why
	if why == nil {
		reading = VagueCause(in.Function.Name.At.In(in.File), "what this function's iterators change is not followed")
	}
	if p := in.start(it, reading.At); p != nil {
		in.Quietly(func() {
			in.repeat(reading, func() { p.each(func(item Value) { in.reach(why, Tuple{item}) }) })
		})
	}
}

// draining are the functions that read an iterator at once, as the frame libraries do.
var draining = Words(`builtins.dict builtins.frozenset builtins.list builtins.max builtins.min
	builtins.set builtins.sorted builtins.sum builtins.tuple functools.reduce list.extend str.join`)

// drainArguments puts a list in place of each iterator that the call reads.
func (c *Call) drainArguments() {
	for i, arg := range c.Args {
		if _, ok := arg.Value.(*iterator); !ok {
			continue
		}
		if draining[c.Row()] && arg.Name == "" || c.library().ReadsIterators && c.Name != "pipe" {
			c.Args[i].Value = c.drain(arg.Value, arg.At)
		}
	}
}

// inStep is an iterator over several collections at once, or nil if the items of one are not known.
func (c *Call) inStep(collections Tuple, item func(position int, row Tuple) Value) Value {
	for _, collection := range collections {
		_, isIterator := collection.(*iterator)
		if _, known := ItemsOf(collection); !known && !isIterator {
			return nil
		}
	}
	return c.newIterator(func(visit func(Value)) {
		lists := make(Tuple, len(collections))
		for i, collection := range collections {
			lists[i] = c.drain(collection, c.At)
		}
		c.eachRow(lists, c.At, func(position int, row Tuple) { visit(item(position, row)) })
	})
}

func zip(c *Call) Value {
	return c.inStep(ValuesOf(c.Rest), func(_ int, row Tuple) Value { return row })
}

func enumerate(c *Call) Value {
	start, given := AsInt(c.Arg("start"))
	if !given && c.Arg("start") != nil {
		return nil
	}
	return c.inStep(Tuple{c.Arg("of")}, func(position int, row Tuple) Value {
		if position < 0 {
			return Tuple{GivesRowCount(c), row[0]}
		}
		return Tuple{pyconst.Int(start + position), row[0]}
	})
}

func viewEntries(pick func(key, v Value) Value) func(*Call) Value {
	return func(c *Call) Value { return &entryView{c.Self.(*Dict), pick} }
}

func (v *entryView) members() (Tuple, bool) {
	content, ok := EntriesOf(v.of)
	if !ok {
		return nil, false
	}
	all := make(Tuple, len(content.Keys))
	for i, key := range content.Keys {
		all[i] = v.pick(key, content.Values[i])
	}
	return all, true
}
