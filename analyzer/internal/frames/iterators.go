package frames

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// iterator is a generator expression, a zip or an enumerate. It works out its
// items when it is read, and gives them once. Until then its cell holds a *producer.
type iterator struct{ cell }

type producer struct{ each func(visit func(value)) }

// entryView is the keys, values or items of a dictionary, as they are when it is read.
type entryView struct {
	of   *dict
	pick func(key, v value) value
}

func (in *interpreter) newIterator(each func(visit func(value))) *iterator {
	it := &iterator{}
	in.set(&it.cell, &producer{each})
	return it
}

// start takes an iterator's producer, or returns nil if it may have been read before.
func (in *interpreter) start(it *iterator, at diag.Location) *producer {
	p, fresh := it.value.(*producer)
	if fresh {
		in.set(&it.cell, lost(at, "what is left of an iterator after this is not followed"))
	}
	return p
}

// each visits what a loop over v sees: item by item for as long as they are known.
func (in *interpreter) each(v value, at diag.Location, visit func(value)) {
	if it, ok := v.(*iterator); ok {
		if p := in.start(it, at); p != nil {
			p.each(visit)
		} else {
			in.eachUnknown(reason(it, at, "what is left of this iterator is not followed"), visit)
		}
		return
	}
	in.eachRow(tuple{v}, at, func(_ int, row tuple) { visit(row[0]) })
}

// eachRow visits the first item of each collection, then the second, and so on.
// The position is -1 from where the items are not known.
func (in *interpreter) eachRow(collections tuple, at diag.Location, visit func(int, tuple)) {
	for i := 0; len(collections) > 0 && !in.dead; i++ {
		row := make(tuple, len(collections))
		for k, collection := range collections {
			all, known := items(collection)
			if !known {
				why := cause(at, "what changes in a loop over this is not followed")
				for k, collection := range collections {
					in.release(why, collection)
					row[k] = unknown{why}
				}
				in.eachUnknown(why, func(value) { visit(-1, row) })
				return
			}
			if _, isView := collection.(*entryView); isView {
				in.step(len(all) / 32)
			}
			if i >= len(all) {
				return
			}
			row[k] = all[i]
		}
		visit(i, row)
	}
}

func (in *interpreter) eachUnknown(why *facts.Cause, visit func(value)) {
	in.repeat(why, func() { visit(unknown{why}) })
}

// drain reads an iterator into a list, and leaves any other value as it is.
func (in *interpreter) drain(v value, at diag.Location) value {
	if _, ok := v.(*iterator); !ok {
		return v
	}
	result := in.newList(tuple{})
	in.each(v, at, func(item value) { in.change(result, "append", at, argument{value: item, at: at}) })
	return result
}

// surrender stands for code that is not followed reading any part of an iterator.
func (in *interpreter) surrender(it *iterator, why *facts.Cause) {
	reading := why
	if why == nil {
		reading = cause(in.Function.Name.At.In(in.File), "what this function's iterators change is not followed")
	}
	if p := in.start(it, reading.At); p != nil {
		in.quietly(func() {
			in.repeat(reading, func() { p.each(func(item value) { in.reach(why, tuple{item}) }) })
		})
	}
}

// draining are the functions that read an iterator at once, as the frame libraries do.
var draining = setOf(strings.Fields(`builtins.dict builtins.frozenset builtins.list builtins.max builtins.min
	builtins.set builtins.sorted builtins.sum builtins.tuple list.extend str.join`))

// drainArguments puts a list in place of each iterator that the call reads.
func (c *call) drainArguments() {
	for i, arg := range c.args {
		if _, ok := arg.value.(*iterator); !ok {
			continue
		}
		library, _, _ := strings.Cut(c.row(), ".")
		ofFrames := library == "polars" || library == "pandas" || library == "pyarrow"
		if draining[c.row()] && arg.name == "" || ofFrames && c.name != "pipe" {
			c.args[i].value = c.drain(arg.value, arg.at)
		}
	}
}

// inStep is an iterator over several collections at once, or nil if the items of one are not known.
func (c *call) inStep(collections tuple, item func(position int, row tuple) value) value {
	for _, collection := range collections {
		_, isIterator := collection.(*iterator)
		if _, known := items(collection); !known && !isIterator {
			return nil
		}
	}
	return c.newIterator(func(visit func(value)) {
		lists := make(tuple, len(collections))
		for i, collection := range collections {
			lists[i] = c.drain(collection, c.at)
		}
		c.eachRow(lists, c.at, func(position int, row tuple) { visit(item(position, row)) })
	})
}

func zip(c *call) value {
	return c.inStep(valuesOf(c.rest), func(_ int, row tuple) value { return row })
}

func enumerate(c *call) value {
	start, given := asInt(c.arg("start"))
	if !given && c.arg("start") != nil {
		return nil
	}
	return c.inStep(tuple{c.arg("of")}, func(position int, row tuple) value {
		if position < 0 {
			return tuple{rowCount(c), row[0]}
		}
		return tuple{integer(start + position), row[0]}
	})
}

func viewEntries(pick func(key, v value) value) func(*call) value {
	return func(c *call) value { return &entryView{c.self.(*dict), pick} }
}

func (v *entryView) members() (tuple, bool) {
	content, ok := entriesOf(v.of)
	if !ok {
		return nil, false
	}
	all := make(tuple, len(content.keys))
	for i, key := range content.keys {
		all[i] = v.pick(key, content.values[i])
	}
	return all, true
}
