package frames

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// value is what is known of a Python object. Nil stands for an argument that was
// not given, or a variable that is not bound yet.
type value any

// unknown could be anything. why may be nil.
type unknown struct{ why *facts.Cause }

// constant is a known string, number, boolean or None (kind Null).
type constant struct {
	kind contract.Kind
	text string
	at   diag.Location
	// pieces are the string literals that spell text, in order. It is nil for a keyword or an attribute.
	pieces []piece
}

// piece places a string literal's value at offset in a constant's text.
type piece struct {
	offset  int
	file    string
	literal *python.String
}

// scalar is one value that is known only by its facts, such as a parameter.
type scalar struct{ *column }

// tuple is a tuple, and the content of a list.
type tuple []value

// list is a list or a set. Its cell holds a tuple.
type list struct {
	cell
	unordered bool
}

// dict is a dictionary. Its cell holds *entries.
type dict struct{ cell }

type entries struct{ keys, values []value }

// external is a module, class or function outside the project, by its dotted name.
type external string

// module is a module of the project.
type module string

// method is an attribute that has yet to be called.
type method struct {
	self value
	name string
	at   diag.Location
}

// view is a face of another value with operations of its own, such as a
// namespace, a schema or a grouping. owner names its rows in the table.
type view struct {
	owner  string
	of     value
	detail any
}

var none = constant{kind: contract.Null}

func text(s string) constant { return constant{kind: contract.String, text: s} }

func integer(n int) constant { return constant{kind: contract.Int64, text: strconv.Itoa(n)} }

func boolean(b bool) constant { return constant{kind: contract.Bool, text: strconv.FormatBool(b)} }

// typed is a scalar that is never None and comes from no column.
func typed(t contract.Type) scalar {
	return scalar{&column{Column: facts.Column{Type: t, Nulls: facts.NeverNull, Traced: true}, extent: single, weak: true}}
}

func asText(v value) (constant, bool) {
	c, ok := v.(constant)
	return c, ok && c.kind == contract.String
}

func asInt(v value) (int, bool) {
	c, _ := v.(constant)
	n, err := strconv.Atoi(c.text)
	return n, err == nil && c.kind == contract.Int64
}

// absent reports whether an argument was left out or is None.
func absent(v value) bool {
	c, ok := v.(constant)
	return v == nil || ok && c.kind == contract.Null
}

// items returns what iterating over v yields, if that is known.
func items(v value) (tuple, bool) {
	if l, ok := v.(*list); ok && l.unordered {
		return nil, false
	}
	return members(v)
}

// members is items for a caller that does not mind their order.
func members(v value) (tuple, bool) {
	switch v := v.(type) {
	case tuple:
		return v, true
	case *list:
		content, ok := v.value.(tuple)
		return content, ok
	case *dict:
		if e, ok := v.value.(*entries); ok {
			return e.keys, true
		}
	case *entryView:
		return v.members()
	case view:
		if names, ok := v.detail.(tuple); ok {
			return names, true
		}
	}
	return nil, false
}

func entriesOf(v value) (*entries, bool) {
	if d, ok := v.(*dict); ok {
		e, ok := d.value.(*entries)
		return e, ok
	}
	return nil, false
}

// texts reads one string, or a known collection of them.
func texts(v value) ([]constant, bool) {
	if name, ok := asText(v); ok {
		return []constant{name}, true
	}
	all, ok := items(v)
	names := make([]constant, len(all))
	for i := 0; ok && i < len(all); i++ {
		names[i], ok = asText(all[i])
	}
	return names, ok
}

// equal compares two values as Python does, if it can be sure.
func equal(a, b value) (same, sure bool) {
	x, okX := a.(constant)
	y, okY := b.(constant)
	numeric := func(c constant) bool { return c.kind != contract.String && c.kind != contract.Null }
	switch {
	case !okX || !okY:
		return false, false
	case x.kind == y.kind && x.text == y.text:
		return true, true
	}
	return false, x.kind == y.kind && x.kind != contract.Float64 || !numeric(x) || !numeric(y)
}

// find returns the position of v in all, or -1, if it can be sure.
func find(all []value, v value) (int, bool) {
	for i, item := range all {
		if same, sure := equal(item, v); same || !sure {
			return i, sure
		}
	}
	return -1, true
}

// put sets a key in place, and reports whether it could.
func (e *entries) put(key, v value) bool {
	i, sure := find(e.keys, key)
	if _, known := key.(constant); !sure || !known {
		return false
	}
	if i < 0 {
		e.keys, e.values = append(e.keys, key), append(e.values, v)
	} else {
		e.values[i] = v
	}
	return true
}

func (e *entries) clone() *entries { return &entries{slices.Clone(e.keys), slices.Clone(e.values)} }

// truth is bool(v), if that is known.
func truth(v value) (yes, known bool) {
	switch v := v.(type) {
	case constant:
		if v.kind == contract.Float64 {
			f, err := strconv.ParseFloat(v.text, 64)
			return f != 0, err == nil
		}
		return v.text != "" && (v.kind == contract.String || v.text != "0" && v.text != "false"), true
	case tuple, *list, *dict, *entryView:
		all, ok := members(v)
		return len(all) > 0, ok
	}
	return false, false
}

// concatenate joins strings and keeps track of where each is spelt.
func concatenate(at diag.Location, parts ...constant) value {
	joined := constant{kind: contract.String, at: at, pieces: []piece{}}
	var all []byte
	for _, part := range parts {
		for _, p := range part.pieces {
			joined.pieces = append(joined.pieces, piece{p.offset + len(all), p.file, p.literal})
		}
		if all = append(all, part.text...); len(all) > maxItems {
			return typed(contract.Of(contract.String))
		}
	}
	joined.text = string(all)
	return joined
}

// locate finds the text that spells a span of the constant, and reports whether
// one literal spells it all. Otherwise it answers with the whole constant.
func (c constant) locate(span diag.Span) (diag.Location, bool) {
	for _, p := range c.pieces {
		if p.offset <= span.Start && span.End <= p.offset+len(p.literal.Value) {
			return p.literal.Locate(span.Shift(-p.offset)).In(p.file), true
		}
	}
	return c.at, false
}

func (in *interpreter) newList(content tuple) *list {
	l := &list{}
	in.step(len(content))
	in.set(&l.cell, content)
	return l
}

func (in *interpreter) newDict(content *entries) *dict {
	d := &dict{}
	in.set(&d.cell, content)
	return d
}
