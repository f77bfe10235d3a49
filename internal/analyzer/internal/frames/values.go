package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Value is what is known of a Python object. Nil stands for an argument that was
// not given, or a variable that is not bound yet.
type Value any

// Unknown could be anything. Why may be nil.
type Unknown struct{ Why *facts.Cause }

// Constant is a known string, number, boolean or None.
type Constant = pyconst.Value

// Scalar is one value that is known only by its facts, such as a parameter.
type Scalar struct{ *Column }

// Tuple is a tuple, and the content of a list.
type Tuple []Value

// List is a list or a set. Its cell holds a tuple.
type List struct {
	Cell
	unordered bool
	order     Order
}

// Dict is a dictionary. Its cell holds *Entries.
type Dict struct {
	Cell
	order Order
}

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
	// Order is that of Detail, if it is a Tuple.
	Order Order
}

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
	return constantOf(v).Int()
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
	return okX && okY && pyconst.Equal(x, y), okX && okY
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
		return v.Truth(), true
	case Tuple, *List, *Dict, *entryView:
		all, ok := MembersOf(v)
		return len(all) > 0, ok
	}
	return false, false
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

// constants gives values as pyconst takes them. One that is no constant is the zero Constant.
func constants(values ...Value) []Constant {
	all := make([]Constant, len(values))
	for i, v := range values {
		all[i] = constantOf(v)
	}
	return all
}

func constantOf(v Value) Constant {
	c, _ := v.(Constant)
	return c
}

// Viewed returns the value that v is a View of, or else v itself.
func Viewed(v Value) Value {
	if view, ok := v.(View); ok {
		return view.Of
	}
	return v
}
