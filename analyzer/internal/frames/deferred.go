package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// expr is an expression of Polars or PyArrow. It means nothing until it meets a
// frame, and may then stand for several columns.
type expr struct {
	library library
	eval    func(*stage) []*column
	// selector means that operators combine it with others as a set of columns.
	selector bool
	// arms are those of a when-then chain that can be continued.
	arms []arm
}

// stage is a frame that expressions are evaluated on.
type stage struct {
	*interpreter
	shape *shape
	// keys are the names that a wildcard leaves out.
	keys       map[string]bool
	mayBeEmpty bool
	depth      int
}

func (in *interpreter) stage(s *shape) *stage { return &stage{interpreter: in, shape: s} }

func (st *stage) run(e *expr) []*column {
	const deepest = 5000 // a loop can build a chain of any length
	if st.depth++; st.depth > deepest {
		panic(exhausted{})
	}
	columns := e.eval(st)
	st.depth--
	st.step(1 + len(columns))
	return columns
}

// broadcast applies f to the operands' columns, pairing those that stand for several.
func (st *stage) broadcast(at site, operands []*expr, f func(site, []*column) *column) []*column {
	lists, n := make([][]*column, len(operands)), 1
	for i, operand := range operands {
		if lists[i] = st.run(operand); len(lists[i]) != 1 && n == 1 {
			n = len(lists[i])
		}
		if len(lists[i]) != 1 && len(lists[i]) != n {
			return []*column{anonymous(cause(at.at, "the columns that this pairs are not known"))}
		}
	}
	at.mayBeEmpty = st.mayBeEmpty
	results := make([]*column, n)
	for k := range results {
		row := make([]*column, len(lists))
		for i, list := range lists {
			row[i] = list[min(k, len(list)-1)]
		}
		results[k] = f(at, row)
	}
	return results
}

// deferred is f of operands, as an expression.
func (c *call) deferred(l library, operands []*expr, f func(site, []*column) *column) *expr {
	at := c.site()
	return &expr{library: l, eval: func(st *stage) []*column { return st.broadcast(at, operands, f) }}
}

func fixed(l library, c *column) *expr {
	return &expr{library: l, eval: func(*stage) []*column { return []*column{c} }}
}

// reference is the column with a name.
func reference(l library, name constant) *expr {
	return &expr{library: l, eval: func(st *stage) []*column { return []*column{st.lookup(st.shape, name)} }}
}

// operand is any value as an expression. A string is a literal.
func (c *call) operand(l library, v value) *expr {
	switch v := v.(type) {
	case *expr:
		return v
	case *series:
		col := v.column()
		return &expr{library: l, eval: func(st *stage) []*column {
			if v.rows == st.shape.rows {
				return []*column{col}
			}
			other := col.detached()
			other.extent = unsureExtent
			return []*column{other}
		}}
	}
	if s := asScalar(v); s != nil {
		s = s.detached()
		s.Name = "literal"
		return fixed(l, s)
	}
	c.exposeValues(v)
	return unknownExpr(l, reason(v, c.at, "an argument of %s is not followed", c.title()))
}

// unknownExpr could read any column.
func unknownExpr(l library, why *facts.Cause) *expr {
	return &expr{library: l, eval: func(st *stage) []*column {
		st.readUnknown()
		return []*column{anonymous(why)}
	}}
}

func eitherExpr(a, b *expr, at diag.Location) *expr {
	return &expr{library: a.library, selector: a.selector || b.selector, eval: func(st *stage) []*column {
		var x, y []*column
		st.quietly(func() { x, y = st.run(a), st.run(b) })
		if len(x) != len(y) {
			return []*column{anonymous(cause(at, "the paths through this give different columns"))}
		}
		merged := make([]*column, len(x))
		for i := range x {
			merged[i] = eitherColumn(x[i], y[i])
		}
		return merged
	}}
}

// flatten spreads the arguments that are lists. It keeps the place of each string.
func flatten(args []argument) []argument {
	var flat []argument
	for _, arg := range args {
		all, ok := items(arg.value)
		if _, isDict := arg.value.(*dict); !ok || isDict {
			flat = append(flat, arg)
			continue
		}
		for _, item := range all {
			flat = append(flat, argument{value: item, at: arg.at})
			if name, ok := asText(item); ok && name.at.File == arg.at.File && arg.at.Contains(name.at.Start) {
				flat[len(flat)-1].at = name.at
			}
		}
	}
	return flat
}

func anyUnnamed(columns []*column) *facts.Cause {
	if i := slices.IndexFunc(columns, func(c *column) bool { return c.unnamed }); i >= 0 {
		if columns[i].why != nil {
			return columns[i].why
		}
		return cause(columns[i].At, "the name of this column is not known")
	}
	return nil
}

// lookupAll finds the columns that one name or a list of names stands for.
func (in *interpreter) lookupAll(s *shape, names value) ([]*column, bool) {
	all, ok := texts(names)
	if !ok {
		return nil, false
	}
	columns := make([]*column, len(all))
	for i, name := range all {
		columns[i] = in.lookup(s, name)
	}
	return columns, true
}

// pick is s with only the named columns.
func (c *call) pick(s *shape, names argument) *shape {
	columns, ok := c.lookupAll(s, names.value)
	if !ok {
		return nil
	}
	picked, places := s.only(), flatten([]argument{names})
	for i, col := range columns {
		picked.columns = append(picked.columns, c.stored(col, places[min(i, len(places)-1)].at))
	}
	return picked.distinct(c.at)
}

// drop is s without the named columns, which must be there if strict is set.
func (c *call) drop(s *shape, names []constant, strict bool) *shape {
	gone := make([]string, len(names))
	for i, name := range names {
		if gone[i] = name.text; strict || s.has(name.text) {
			c.lookup(s, name)
		}
	}
	return s.without(gone...)
}

// rename applies a dictionary or a function to the names of s.
func (c *call) rename(s *shape, how value, strict bool) *shape {
	mapping, ok := entriesOf(how)
	if !ok {
		if s.open {
			return nil
		}
		mapping = &entries{}
		for _, name := range s.names() {
			mapping.keys, mapping.values = append(mapping.keys, text(name)), append(mapping.values, c.with(how, argument{value: text(name)}))
		}
	}
	from, okFrom := texts(tuple(mapping.keys))
	to, okTo := texts(tuple(mapping.values))
	if !okFrom || !okTo {
		return nil
	}
	columns := slices.Clone(s.columns)
	for k, old := range from {
		i := s.position(old.text)
		if strict || i >= 0 {
			c.lookup(s, old)
		}
		if i >= 0 {
			columns[i] = c.renamed(columns[i], to[k])
		} else if strict {
			columns = append(columns, c.stored(c.named(mystery("", s.why), to[k]), to[k].at))
		}
	}
	return s.holding(columns).distinct(c.at)
}

func (c *call) renamed(col *column, name constant) *column {
	if col.Name == name.text {
		return col
	}
	if col = c.named(col, name); name.at.File != "" {
		col.At = name.at
	}
	return col
}

// retitle gives every column of s a new name, in order.
func (c *call) retitle(s *shape, names value) *shape {
	all, ok := texts(names)
	if !ok || !s.open && len(all) != len(s.columns) {
		return nil
	}
	t := s.only()
	c.readShape(s)
	for i, name := range all {
		col := c.stored(mystery("", s.why), name.at)
		if !s.open {
			col = s.columns[i]
		}
		t.columns = append(t.columns, c.renamed(col, name))
	}
	return t.distinct(c.at)
}

// columnNames is the row of a property that lists a frame's columns.
func columnNames(c *call) value {
	s := c.shape()
	if c.probed = true; s.open {
		return nil
	}
	names := make(tuple, len(s.columns))
	for i, col := range s.columns {
		names[i] = constant{kind: contract.String, text: col.Name, at: c.at, pieces: []piece{}}
	}
	if c.frame().library == pandas {
		return view{"pandas.Index", c.self, names}
	}
	return c.newList(names)
}

// unchanged is the row of a method that gives the same rows in the same order.
func unchanged(c *call) value { return c.like(c.shape()) }

// someRows is the row of a method that gives some rows, in any order.
func someRows(c *call) value { return c.like(c.shape().subset()) }

func givesFlag(*call) value { return truthOf() }

// pipe is the row of a method that hands its receiver to a function.
func pipe(c *call) value {
	if len(c.args) == 0 {
		return nil
	}
	self := c.self
	if f, ok := self.(*frame); ok && f.library == pandas {
		// Newer pandas passes a copy, and older pandas the frame itself.
		copied := c.newFrame(pandas, f.shape())
		copied.mayBe(&f.cell)
		self = copied
	}
	return c.with(c.args[0].value, append([]argument{{value: self, at: c.at}}, c.args[1:]...)...)
}
