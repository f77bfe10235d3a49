package frames

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// Value is what is known of a Python object. Nil stands for an argument that was
// not given, or a variable that is not bound yet.
type Value any

// Unknown could be anything. Why may be nil.
type Unknown struct{ Why *facts.Cause }

// Constant is a known string, number, boolean or None (kind Null).
type Constant struct {
	Kind contract.Kind
	Text string
	At   diag.Location
	// pieces are the string literals that spell text, in order. It is nil for a keyword or an attribute.
	pieces []piece
}

// piece places a string literal's value at offset in a constant's text.
type piece struct {
	offset  int
	file    string
	literal *python.String
}

// Scalar is one value that is known only by its facts, such as a parameter.
type Scalar struct{ *Column }

// Tuple is a tuple, and the content of a list.
type Tuple []Value

// List is a list or a set. Its cell holds a tuple.
type List struct {
	Cell
	unordered bool
}

// Dict is a dictionary. Its cell holds *Entries.
type Dict struct{ Cell }

// Entries is the content of a dictionary, in order.
type Entries struct{ Keys, Values []Value }

// External is a module, class or function outside the project, by its dotted name.
type External string

// module is a module of the project.
type module string

// Method is an attribute that has yet to be called.
type Method struct {
	Self Value
	Name string
	At   diag.Location
}

// View is a face of another value with operations of its own, such as a
// namespace, a schema or a grouping. Owner names its rows in the table.
type View struct {
	Owner  string
	Of     Value
	Detail any
}

// None is Python's None.
var None = Constant{Kind: contract.Null}

// TextOf is a string that no code spells.
func TextOf(s string) Constant { return Constant{Kind: contract.String, Text: s} }

// IntOf is an integer that no code spells.
func IntOf(n int) Constant { return Constant{Kind: contract.Int64, Text: strconv.Itoa(n)} }

func boolOf(b bool) Constant { return Constant{Kind: contract.Bool, Text: strconv.FormatBool(b)} }

// ScalarOf is a scalar that is never None and comes from no column.
func ScalarOf(t contract.Type) Scalar {
	return Scalar{&Column{Column: facts.Column{Type: t, Nulls: facts.NeverNull, Traced: true}, Extent: OneValue, Weak: true}}
}

// AsText returns v if it is a known string.
func AsText(v Value) (Constant, bool) {
	c, ok := v.(Constant)
	return c, ok && c.Kind == contract.String
}

// AsInt returns v if it is a known integer.
func AsInt(v Value) (int, bool) {
	c, _ := v.(Constant)
	n, err := strconv.Atoi(c.Text)
	return n, err == nil && c.Kind == contract.Int64
}

// IsAbsent reports whether an argument was left out or is None.
func IsAbsent(v Value) bool {
	c, ok := v.(Constant)
	return v == nil || ok && c.Kind == contract.Null
}

// ItemsOf returns what iterating over v yields, if that is known.
func ItemsOf(v Value) (Tuple, bool) {
	if l, ok := v.(*List); ok && l.unordered {
		return nil, false
	}
	return MembersOf(v)
}

// MembersOf is ItemsOf for a caller that does not mind their order.
func MembersOf(v Value) (Tuple, bool) {
	switch v := v.(type) {
	case Tuple:
		return v, true
	case *List:
		content, ok := v.Value.(Tuple)
		return content, ok
	case *Dict:
		if e, ok := v.Value.(*Entries); ok {
			return e.Keys, true
		}
	case *entryView:
		return v.members()
	case View:
		if names, ok := v.Detail.(Tuple); ok {
			return names, true
		}
	}
	return nil, false
}

// EntriesOf returns a dictionary's content, if that is known.
func EntriesOf(v Value) (*Entries, bool) {
	if d, ok := v.(*Dict); ok {
		e, ok := d.Value.(*Entries)
		return e, ok
	}
	return nil, false
}

// TextsOf reads one string, or a known collection of them.
func TextsOf(v Value) ([]Constant, bool) {
	if name, ok := AsText(v); ok {
		return []Constant{name}, true
	}
	all, ok := ItemsOf(v)
	names := make([]Constant, len(all))
	for i := 0; ok && i < len(all); i++ {
		names[i], ok = AsText(all[i])
	}
	return names, ok
}

// equal compares two values as Python does, if it can be sure.
func equal(a, b Value) (same, sure bool) {
	x, okX := a.(Constant)
	y, okY := b.(Constant)
	numeric := func(c Constant) bool { return c.Kind != contract.String && c.Kind != contract.Null }
	switch {
	case !okX || !okY:
		return false, false
	case x.Kind == y.Kind && x.Text == y.Text:
		return true, true
	}
	return false, x.Kind == y.Kind && x.Kind != contract.Float64 || !numeric(x) || !numeric(y)
}

// find returns the position of v in all, or -1, if it can be sure.
func find(all []Value, v Value) (int, bool) {
	for i, item := range all {
		if same, sure := equal(item, v); same || !sure {
			return i, sure
		}
	}
	return -1, true
}

// put sets a key in place, and reports whether it could.
func (e *Entries) put(key, v Value) bool {
	i, sure := find(e.Keys, key)
	if _, known := key.(Constant); !sure || !known {
		return false
	}
	if i < 0 {
		e.Keys, e.Values = append(e.Keys, key), append(e.Values, v)
	} else {
		e.Values[i] = v
	}
	return true
}

func (e *Entries) clone() *Entries { return &Entries{slices.Clone(e.Keys), slices.Clone(e.Values)} }

// Truth is bool(v), if that is known.
func Truth(v Value) (yes, known bool) {
	switch v := v.(type) {
	case Constant:
		if v.Kind == contract.Float64 {
			f, err := strconv.ParseFloat(v.Text, 64)
			return f != 0, err == nil
		}
		return v.Text != "" && (v.Kind == contract.String || v.Text != "0" && v.Text != "false"), true
	case Tuple, *List, *Dict, *entryView:
		all, ok := MembersOf(v)
		return len(all) > 0, ok
	}
	return false, false
}

// Concatenate joins strings and keeps track of where each is spelt.
func Concatenate(at diag.Location, parts ...Constant) Value {
	joined := Constant{Kind: contract.String, At: at, pieces: []piece{}}
	var all []byte
	for _, part := range parts {
		for _, p := range part.pieces {
			joined.pieces = append(joined.pieces, piece{p.offset + len(all), p.file, p.literal})
		}
		all = append(all, part.Text...)
		if len(all) > maxItems {
			return ScalarOf(contract.Of(contract.String))
		}
	}
	joined.Text = string(all)
	return joined
}

// locate finds the text that spells a span of the constant, and reports whether
// one literal spells it all. Otherwise it answers with the whole constant.
func (c Constant) locate(span diag.Span) (diag.Location, bool) {
	for _, p := range c.pieces {
		if p.offset <= span.Start && span.End <= p.offset+len(p.literal.Value) {
			return p.literal.Locate(span.Shift(-p.offset)).In(p.file), true
		}
	}
	return c.At, false
}

// NewList makes a list object.
func (in *Interpreter) NewList(content Tuple) *List {
	l := &List{}
	in.Step(len(content))
	in.Set(&l.Cell, content)
	return l
}

// NewDict makes a dictionary object.
func (in *Interpreter) NewDict(content *Entries) *Dict {
	d := &Dict{}
	in.Set(&d.Cell, content)
	return d
}
