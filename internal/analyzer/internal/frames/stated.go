package frames

import (
	"github.com/lakepact/lakepact/contract"
)

// Stated is a frame's content whose columns a call lists, and whose values are not known. Types may be nil.
func (c *Call) Stated(names []Constant, types []contract.Type) *Shape {
	s, why := NewShape(), Because(c.At, "the values that %s gives are not known", c.Title())
	for i, name := range names {
		col := UnknownColumn(name.Text, why)
		if types != nil {
			col.Type = types[i]
		}
		s.Columns = append(s.Columns, c.Stored(c.Named(col, name), name.At))
	}
	c.Trace.Move(c.At)
	c.Trace.stated(s.Columns)
	return s.Distinct(c.At)
}

// InFileOrder notes that some columns come in an order that only their file knows.
func (c *Call) InFileOrder(s *Shape) *Shape {
	c.doubtsOrder = c.doubtsOrder || len(s.Columns) > 1
	return s
}

// NamesListed reads a collection of strings that is not empty, and not one string.
func NamesListed(v Value) ([]Constant, bool) {
	all, isCollection := MembersOf(v)
	names, ok := TextsOf(all)
	return names, isCollection && ok && len(names) > 0
}

// KnowsOrder reports whether each column of s is known to be at its position. An annotation says nothing
// of order, so outside a model none is.
func (in *Interpreter) KnowsOrder(s *Shape) bool { return !s.Open && !in.doubtsOrder && in.code == nil }
