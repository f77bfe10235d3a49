package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

// Pick is s with only the named columns.
func (c *Call) Pick(s *Shape, names Argument) *Shape {
	columns, ok := c.LookupAll(s, names.Value)
	if !ok {
		return nil
	}
	picked, places := s.WithNoColumns(), Flatten([]Argument{names})
	for i, col := range columns {
		picked.Columns = append(picked.Columns, c.Stored(col, places[min(i, len(places)-1)].At))
	}
	return picked.Distinct(c.At)
}

// Drop is s without the named columns, which must be there if strict is set.
func (c *Call) Drop(s *Shape, names []Constant, strict bool) *Shape {
	gone := make([]string, len(names))
	for i, name := range names {
		gone[i] = name.Text
		if strict || s.Has(name.Text) {
			c.Lookup(s, name)
		}
	}
	return s.Without(gone...)
}

// Rename applies a dictionary or a function to the names of s.
func (c *Call) Rename(s *Shape, how Value, strict bool) *Shape {
	mapping, ok := EntriesOf(how)
	if !ok {
		if s.Open {
			return nil
		}
		mapping = &Entries{}
		mark := len(c.undo)
		for _, name := range s.Names() {
			mapping.Keys, mapping.Values = append(mapping.Keys, pyconst.String(name)), append(mapping.Values, c.CallOther(how, Argument{Value: pyconst.String(name)}))
		}
		if !c.KnowsOrder(s) && c.forgetMappingState(mark, c.At) != nil {
			return nil
		}
	}
	from, okFrom := TextsOf(Tuple(mapping.Keys))
	to, okTo := TextsOf(Tuple(mapping.Values))
	if !okFrom || !okTo {
		return nil
	}
	columns := slices.Clone(s.Columns)
	for k, old := range from {
		i := s.Position(old.Text)
		if strict || i >= 0 {
			c.Lookup(s, old)
		}
		if i >= 0 {
			columns[i] = c.renamed(columns[i], to[k])
		} else if strict {
			columns = append(columns, c.Stored(c.Named(UnknownColumn("", s.Why), to[k]), to[k].At))
		} else if s.Open {
			s = s.Opened(nil) // A column that is not known may take the new name.
		}
	}
	return s.WithColumns(columns).Distinct(c.At)
}

func (c *Call) renamed(col *Column, name Constant) *Column {
	if col.Name == name.Text {
		return col
	}
	col = c.Named(col, name)
	col.Aliased = false // It is still a column of the frame.
	if name.At.File != "" {
		col.At = name.At
	}
	return col
}

// Retitle gives every column of s a new name, in order.
func (c *Call) Retitle(s *Shape, names Value) *Shape { return c.retitle(s, names, c.respells(s)) }

// Respell is Retitle for names that were each made from the one at that position in s.
func (c *Call) Respell(s *Shape, names Value) *Shape { return c.retitle(s, names, true) }

func (c *Call) retitle(s *Shape, names Value, isByName bool) *Shape {
	all, ok := TextsOf(names)
	if !ok || !s.Open && len(all) != len(s.Columns) {
		return nil
	}
	t := s.WithNoColumns()
	isByName = isByName && len(all) == len(s.Columns)
	if isByName && s.Open {
		t = t.Opened(s.Why)
	}
	c.ReadShape(s)
	for i, name := range all {
		col := c.Stored(UnknownColumn("", s.Why), name.At)
		if isByName || c.KnowsOrder(s) || !s.Open && len(all) == 1 {
			col = s.Columns[i]
		}
		t.Columns = append(t.Columns, c.renamed(col, name))
	}
	return t.Distinct(c.At)
}

// MadeColumn is a column that an operation adds under the name in a parameter.
func (c *Call) MadeColumn(param, otherwise string, kind contract.Kind) (*Column, bool) {
	name, ok := AsText(c.Arg(param))
	if IsAbsent(c.Arg(param)) {
		name, ok = pyconst.String(otherwise), true
	}
	col := ScalarOf(contract.Of(kind)).Detached()
	col.Storage = PlainStorage
	return c.Stored(c.Named(col, name), c.At), ok
}

// Dimensions is the row of a property that gives a frame's height and width.
func Dimensions(c *Call) Value { return Tuple{GivesRowCount(c), Width(c)} }

// Width is the row of a property that counts a frame's columns.
func Width(c *Call) Value {
	if c.Shape().Open {
		c.sawColumns = true
		return GivesRowCount(c)
	}
	return pyconst.Int(len(c.Shape().Columns))
}

// ColumnNames is the row of a property that lists a frame's columns.
func ColumnNames(c *Call) Value {
	s := c.Shape()
	c.sawColumns = true
	if (s.Open || c.doubtsOrder) && !c.respells(s) {
		return nil
	}
	if c.respells(s) && !c.KnowsOrder(s) {
		c.respelling.isUnordered = true
	}
	names := make(Tuple, len(s.Columns))
	for i, col := range s.Columns {
		names[i] = pyconst.Computed(col.Name, c.At)
	}
	if len(names) > 1 && !c.KnowsOrder(s) {
		return c.ListInOrder(names, Order{isDoubted: true, of: s})
	}
	return c.NewList(names)
}

// Unchanged is the row of a method that gives the same rows in the same order.
func Unchanged(c *Call) Value { return c.FrameLike(c.Shape()) }

// SomeRows is the row of a method that gives each row at most once, in any order.
func SomeRows(c *Call) Value { return c.FrameLike(c.Shape().Sampled()) }

// FirstRows is SomeRows for a method that gives no more than its parameter n says.
func FirstRows(c *Call) Value { return c.FrameLike(c.Shape().AtMost(c.Arg("n"))) }

// GivesFlag is the row of anything that gives a boolean which only a run knows.
func GivesFlag(*Call) Value { return truthOf() }

// Pipe is the row of a method that hands its receiver to a function.
func Pipe(c *Call) Value {
	if len(c.Args) == 0 {
		return nil
	}
	return c.CallOther(c.Args[0].Value, append([]Argument{{Value: c.Self, At: c.At}}, c.Args[1:]...)...)
}
