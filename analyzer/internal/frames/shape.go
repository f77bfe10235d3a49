package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// library says whose rules a frame, series or expression follows.
type library uint8

const (
	arrow library = iota
	arrowReader
	polars
	polarsLazy
	pandas
	duckdb
)

var (
	frameOwners = map[library]string{
		arrow: "pyarrow.Table", arrowReader: "pyarrow.RecordBatchReader", polars: "polars.Frame", polarsLazy: "polars.Frame",
		pandas: "pandas.Frame", duckdb: "duckdb.Relation",
	}
	seriesOwners = map[library]string{arrow: "pyarrow.Array", polars: "polars.Column", pandas: "pandas.Column"}
	exprOwners   = map[library]string{arrow: "pyarrow.Expression", polars: "polars.Expr"}
)

// frame is a table object. Its cell holds a *shape.
type frame struct {
	cell
	library library
	// memory is what a pandas frame may share with others. It is nil until it does.
	memory *memory
	// connections are those that a DuckDB relation may belong to.
	connections tuple
}

// series is a column object. Its cell holds a *column.
type series struct {
	cell
	library library
	rows    *rows
	// owner is the pandas frame that it was taken from.
	owner *frame
	// origins are the columns whose memory it may share.
	origins []origin
	// index holds the keys of a pandas aggregate.
	index []*column
	// items is the tuple that an Arrow array was made of, or nil.
	items value
}

// rows is the identity of a frame's rows. Series with the same rows line up.
type rows struct {
	// within is set if they are some of those rows, in any order.
	within *rows
}

func (r *rows) covers(other *rows) bool {
	for ; other != nil; other = other.within {
		if other == r {
			return true
		}
	}
	return false
}

// shape is what is known of a frame's content. It is never changed once it is shared.
type shape struct {
	columns []*column
	// open means that there may be other columns, for the reason why.
	open bool
	why  *facts.Cause
	rows *rows
	// inputs are those whose columns it may all carry.
	inputs []string
	// pending are the faults that a lazy frame will raise when it is used.
	pending []diag.Diagnostic
	// index and labels describe a pandas index. An Arrow table with labels other
	// than counted has metadata from which pandas would rebuild one.
	index  []*column
	labels labels
	// fromPandas means that an Arrow table has metadata from which pandas would restore its types.
	fromPandas bool

	positions map[string]int
}

// labels is the kind of a pandas index.
type labels uint8

const (
	unsureLabels labels = iota
	// counted is 0, 1, 2 and so on.
	counted
	// unnamed is whatever is left of a counted index.
	unnamed
	// keyed is the columns of shape.index.
	keyed
)

func unknownShape(why *facts.Cause) *shape { return &shape{open: true, why: why, rows: &rows{}} }

func newShape() *shape { return &shape{rows: &rows{}, labels: counted} }

func (in *interpreter) newFrame(l library, s *shape) *frame {
	in.step(len(s.columns) / 8)
	f := &frame{library: l}
	in.set(&f.cell, s)
	return f
}

func (in *interpreter) newSeries(l library, c *column, r *rows) *series {
	s := &series{library: l, rows: r}
	in.set(&s.cell, c)
	return s
}

func (f *frame) shape() *shape {
	if s, ok := f.value.(*shape); ok {
		return s
	}
	u, _ := f.value.(unknown)
	return unknownShape(u.why)
}

func (s *series) column() *column {
	if c, ok := s.value.(*column); ok {
		return c
	}
	u, _ := s.value.(unknown)
	return anonymous(u.why)
}

// shape is the receiver's, for a method of a frame or of a view of one.
func (c *call) shape() *shape { return c.frame().shape() }

func (c *call) frame() *frame {
	if v, ok := c.self.(view); ok {
		return v.of.(*frame)
	}
	return c.self.(*frame)
}

// like is a new frame of the receiver's kind.
func (c *call) like(s *shape) value {
	if s == nil {
		return nil
	}
	if self := c.frame(); self.library == duckdb {
		return c.newRelation(s, self.connections, self)
	}
	return c.newFrame(c.frame().library, s)
}

// unknownLike is a frame of the receiver's kind whose columns are not known.
func (c *call) unknownLike() value {
	c.expose(append(c.values(), c.self)...)
	return c.like(unknownShape(c.why()))
}

// frameArg returns the content of a frame of one of the libraries.
func frameArg(v value, from ...library) (*shape, bool) {
	if f, ok := v.(*frame); ok && slices.Contains(from, f.library) {
		return f.shape(), true
	}
	return nil, false
}

// clone shares the columns, which must not be changed in place.
func (s *shape) clone() *shape {
	copied := *s
	copied.columns, copied.positions = slices.Clip(s.columns), nil
	return &copied
}

// holding is s with other columns.
func (s *shape) holding(columns []*column) *shape {
	t := s.clone()
	t.columns = columns
	return t
}

// only is the rows of s with no columns, ready to be given some.
func (s *shape) only() *shape {
	t := s.holding(nil)
	t.open, t.why, t.inputs = false, nil, nil
	return t
}

// subset is s with some of its rows, in any order.
func (s *shape) subset() *shape {
	t := s.clone()
	if t.rows = (&rows{s.rows}); t.labels == counted {
		t.labels = unnamed
	}
	return t
}

func (s *shape) position(name string) int {
	const few = 32
	if len(s.columns) <= few {
		return slices.IndexFunc(s.columns, func(c *column) bool { return c.Name == name })
	}
	if s.positions == nil {
		s.positions = make(map[string]int, len(s.columns))
		for i, c := range slices.Backward(s.columns) {
			s.positions[c.Name] = i
		}
	}
	if i, ok := s.positions[name]; ok {
		return i
	}
	return -1
}

func (s *shape) has(name string) bool { return s.position(name) >= 0 }

func (s *shape) names() []string {
	names := make([]string, len(s.columns))
	for i, c := range s.columns {
		names[i] = c.Name
	}
	return names
}

func (s *shape) table() facts.Table {
	t := facts.Table{Open: s.open, Columns: make([]facts.Column, len(s.columns))}
	for i, c := range s.columns {
		t.Columns[i] = c.Column
	}
	return t
}

func (s *shape) each(change func(*column) *column) *shape {
	columns := make([]*column, len(s.columns))
	for i, c := range s.columns {
		columns[i] = change(c)
	}
	return s.holding(columns)
}

// with replaces the columns that have these names, and appends the others.
func (s *shape) with(columns ...*column) *shape {
	all := slices.Clone(s.columns)
	added := map[string]int{}
	for _, c := range columns {
		i, ok := added[c.Name]
		if !ok {
			i = s.position(c.Name)
		}
		if i >= 0 {
			all[i] = c
		} else {
			added[c.Name], all = len(all), append(all, c)
		}
	}
	return s.holding(all)
}

func (s *shape) without(names ...string) *shape {
	gone := setOf(names)
	return s.holding(slices.DeleteFunc(slices.Clone(s.columns), func(c *column) bool { return gone[c.Name] }))
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// opened is s with perhaps more columns.
func (s *shape) opened(why *facts.Cause) *shape {
	t := s.clone()
	t.open, t.why = true, cmp.Or(s.why, why)
	return t
}

// blurred is s after any of its columns may have been given other values.
func (s *shape) blurred(why *facts.Cause) *shape {
	return s.each(func(c *column) *column { return c.blurred(why) })
}

// distinct is s, unless two of its columns share a name: libraries differ in what that means.
func (s *shape) distinct(at diag.Location) *shape {
	for i, c := range s.columns {
		if s.position(c.Name) != i {
			return unknownShape(cause(at, "this gives two columns the name %q", c.Name))
		}
	}
	return s
}

// eitherShape keeps the columns that a and b share.
func (in *interpreter) eitherShape(a, b *shape, at diag.Location) *shape {
	if a == b {
		return a
	}
	in.step(len(a.columns))
	s, sameOrder := a.holding(nil), len(a.columns) == len(b.columns)
	why := cause(at, "the paths through this give different columns")
	for i, c := range a.columns {
		k := b.position(c.Name)
		if sameOrder = sameOrder && i == k; k < 0 {
			continue
		}
		merged := eitherColumn(c, b.columns[k])
		if merged != c {
			merged.why = cmp.Or(merged.why, why)
			merged = in.stored(merged, merged.At)
		}
		s.columns = append(s.columns, merged)
	}
	if s.open, s.why = a.open || b.open, cmp.Or(a.why, b.why); !sameOrder {
		s = s.opened(why)
		in.readShape(a)
		in.readShape(b)
	}
	s.inputs, s.pending = joinInputs(a, b), slices.Concat(a.pending, b.pending)
	s.fromPandas = a.fromPandas || b.fromPandas
	if s.rows = a.rows; b.rows != a.rows {
		s.rows = &rows{}
	}
	switch plain := func(l labels) bool { return l == counted || l == unnamed }; {
	case a.labels == b.labels && slices.Equal(a.index, b.index):
	case plain(a.labels) && plain(b.labels):
		s.labels = unnamed
	default:
		s.labels, s.index = unsureLabels, nil
	}
	return s
}

func joinInputs(a, b *shape) []string {
	all := slices.Concat(a.inputs, b.inputs)
	slices.Sort(all)
	return slices.Compact(all)
}
