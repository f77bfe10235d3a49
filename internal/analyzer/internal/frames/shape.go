package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Rows is the identity of a frame's rows. Series with the same rows line up.
type Rows struct {
	// Within is set if they are some of those rows, in any order.
	Within *Rows
	// Written is how many there are if the code lists their values, and otherwise 0.
	Written int
	// None means that there are none, and Some that there is at least one.
	None, Some bool
	keying
	// readers counts the calls that make other rows of these, once there is an outer join.
	readers int
}

// Covers reports whether other is known to be r, or some of r.
func (r *Rows) Covers(other *Rows) bool {
	for ; other != nil; other = other.Within {
		if other == r {
			return true
		}
	}
	return false
}

// Shape is what is known of a frame's content. It is never changed once it is shared.
type Shape struct {
	Columns []*Column
	// Open means that there may be other columns, for the reason Why.
	Open bool
	Why  *facts.Cause
	// Others may say which columns those can be.
	Others *Others
	Rows   *Rows
	// Inputs are those whose columns it may all carry.
	Inputs []string
	// pending are the faults that a lazy frame will raise when it is used.
	pending []diag.Diagnostic
	// Index and IndexKind describe the index of the rows. A frame that can have none, and
	// whose kind is not CountedIndex, has metadata from which one would be rebuilt.
	Index     []*Column
	IndexKind IndexKind
	// HasMetadata means that it carries metadata from which the library that made it would restore its types.
	HasMetadata bool
	// Layered is the content of an open frame whose columns have names of two levels. Any change loses it.
	Layered *Shape

	positions map[string]int
}

// IndexKind is the kind of a frame's index.
type IndexKind uint8

const (
	UnknownIndex IndexKind = iota
	// CountedIndex is 0, 1, 2 and so on.
	CountedIndex
	// UnnamedIndex is whatever is left of a counted index.
	UnnamedIndex
	// KeyedIndex is the columns of Shape.Index.
	KeyedIndex
)

// IsPlain reports whether an index is known to have one level and no name.
func (k IndexKind) IsPlain() bool { return k == CountedIndex || k == UnnamedIndex }

// UnknownShape is a frame's content of which nothing is known.
func UnknownShape(why *facts.Cause) *Shape { return &Shape{Open: true, Why: why, Rows: &Rows{}} }

// NewShape is a frame's content with new rows and no columns yet.
func NewShape() *Shape { return &Shape{Rows: &Rows{}, IndexKind: CountedIndex} }

// Clone shares the columns, which must not be changed in place.
func (s *Shape) Clone() *Shape {
	copied := *s
	copied.Columns, copied.positions, copied.Layered = slices.Clip(s.Columns), nil, nil
	return &copied
}

// WithColumns is s with other columns.
func (s *Shape) WithColumns(columns []*Column) *Shape {
	t := s.Clone()
	t.Columns = columns
	return t
}

// WithNoColumns is the rows of s with no columns, ready to be given some.
func (s *Shape) WithNoColumns() *Shape {
	t := s.WithColumns(nil)
	t.Open, t.Why, t.Others, t.Inputs = false, nil, nil, nil
	return t
}

// Subset is s with some of its rows, in any order and perhaps more than once, so it has no key.
func (s *Shape) Subset() *Shape {
	t := s.Clone()
	t.Rows = &Rows{Within: s.Rows}
	if t.IndexKind == CountedIndex {
		t.IndexKind = UnnamedIndex
	}
	return t
}

// Position returns the index of the first column with a name, or -1.
func (s *Shape) Position(name string) int {
	const few = 32
	if len(s.Columns) <= few {
		return slices.IndexFunc(s.Columns, func(c *Column) bool { return c.Name == name })
	}
	if s.positions == nil {
		s.positions = make(map[string]int, len(s.Columns))
		for i, c := range slices.Backward(s.Columns) {
			s.positions[c.Name] = i
		}
	}
	if i, ok := s.positions[name]; ok {
		return i
	}
	return -1
}

// Column returns the first column with a name, or nil.
func (s *Shape) Column(name string) *Column {
	if i := s.Position(name); i >= 0 {
		return s.Columns[i]
	}
	return nil
}

// Has reports whether a column with a name is known to be there.
func (s *Shape) Has(name string) bool { return s.Position(name) >= 0 }

// Names returns the names of the known columns.
func (s *Shape) Names() []string {
	names := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		names[i] = c.Name
	}
	return names
}

func (s *Shape) table() facts.Table {
	t := facts.Table{Open: s.Open, Columns: make([]facts.Column, len(s.Columns))}
	for i, c := range s.Columns {
		t.Columns[i] = c.Column
	}
	return t
}

// MapColumns is s with each column changed.
func (s *Shape) MapColumns(change func(*Column) *Column) *Shape {
	columns := make([]*Column, len(s.Columns))
	for i, c := range s.Columns {
		columns[i] = change(c)
	}
	return s.WithColumns(columns)
}

// With replaces the columns that have these names, and appends the others.
func (s *Shape) With(columns ...*Column) *Shape {
	all := slices.Clone(s.Columns)
	added := map[string]int{}
	for _, c := range columns {
		i, ok := added[c.Name]
		if !ok {
			i = s.Position(c.Name)
		}
		if i >= 0 {
			all[i] = c
		} else {
			added[c.Name], all = len(all), append(all, c)
		}
	}
	return s.WithColumns(all)
}

// Without is s without the named columns.
func (s *Shape) Without(names ...string) *Shape {
	gone := SetOf(names)
	return s.WithColumns(slices.DeleteFunc(slices.Clone(s.Columns), func(c *Column) bool { return gone[c.Name] }))
}

// SetOf makes a set of names.
func SetOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// Opened is s with perhaps more columns.
func (s *Shape) Opened(why *facts.Cause) *Shape {
	t := s.Clone()
	t.Open, t.Why, t.Others = true, cmp.Or(s.Why, why), nil
	return t
}

// WithUnknownValues is s after any of its columns may have been given other values.
func (s *Shape) WithUnknownValues(why *facts.Cause) *Shape {
	return s.MapColumns(func(c *Column) *Column { return c.WithUnknownValues(why) })
}

// AllOverwritten is s with each column Overwritten.
func (in *Interpreter) AllOverwritten(s *Shape, why *facts.Cause) *Shape {
	return s.MapColumns(func(c *Column) *Column { return in.Overwritten(c, why) })
}

// Distinct is s, unless two of its columns share a name: libraries differ in what that means.
func (s *Shape) Distinct(at diag.Location) *Shape {
	for i, c := range s.Columns {
		if s.Position(c.Name) != i {
			return UnknownShape(Because(at, "this gives two columns the name %q", c.Name))
		}
	}
	return s
}

// eitherShape keeps the columns that a and b share.
func (in *Interpreter) eitherShape(a, b *Shape, at diag.Location) *Shape {
	if a == b {
		return a
	}
	in.Step(len(a.Columns))
	s, sameOrder := a.WithColumns(nil), len(a.Columns) == len(b.Columns)
	why := Because(at, "the paths through this give different columns")
	for i, c := range a.Columns {
		k := b.Position(c.Name)
		sameOrder = sameOrder && i == k
		if k < 0 {
			continue
		}
		in.noteAlike(c, b.Columns[k])
		merged := eitherColumn(c, b.Columns[k])
		if merged != c {
			merged.Why = cmp.Or(merged.Why, why)
			merged = in.Stored(merged, merged.At)
		}
		s.Columns = append(s.Columns, merged)
	}
	s.Open, s.Why = a.Open || b.Open, cmp.Or(a.Why, b.Why)
	if a.Others != b.Others {
		s.Others = othersOf(a, b)
	}
	if !sameOrder {
		s = s.Opened(why)
		in.ReadShape(a)
		in.ReadShape(b)
	}
	s.Inputs, s.pending = joinInputs(a, b), slices.Concat(a.pending, b.pending)
	s.HasMetadata = a.HasMetadata || b.HasMetadata
	s.Rows = a.Rows
	if b.Rows != a.Rows {
		s.Rows = &Rows{}
	}
	// A column that only one path has would take the place of a level with its name.
	mayBeHidden := func(level *Column) bool { return a.Has(level.Name) != b.Has(level.Name) }
	switch {
	case a.IndexKind == b.IndexKind && slices.Equal(a.Index, b.Index) && !slices.ContainsFunc(a.Index, mayBeHidden):
	case a.IndexKind.IsPlain() && b.IndexKind.IsPlain():
		s.IndexKind = UnnamedIndex
	default:
		s.IndexKind, s.Index = UnknownIndex, nil
	}
	if b.Rows != a.Rows && in.Grain {
		s.eitherKeys(a, b)
	}
	return s
}

func joinInputs(a, b *Shape) []string {
	all := slices.Concat(a.Inputs, b.Inputs)
	slices.Sort(all)
	return slices.Compact(all)
}

// WithIndex is s with its index among its columns, for the methods that take either.
func (s *Shape) WithIndex() *Shape {
	if s.IndexKind == UnknownIndex {
		t := s.Opened(nil)
		t.Others = s.Others.inexact()
		return t
	}
	return s.WithColumns(slices.Concat(s.Columns, s.Index))
}
