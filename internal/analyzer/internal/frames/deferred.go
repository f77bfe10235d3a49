package frames

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Expr is an expression over columns. It means nothing until it meets a
// frame, and may then stand for several columns.
type Expr struct {
	Kind *Kind
	Eval func(*Stage) []*Column
	// Selector means that operators combine it with others as a set of columns.
	Selector bool
	// Detail is for its library's own use.
	Detail any
}

// Stage is a frame that expressions are evaluated on.
type Stage struct {
	*Interpreter
	Shape *Shape
	// GroupKeys are the names that a wildcard leaves out.
	GroupKeys  map[string]bool
	MayBeEmpty bool
	// Groups are the keys of the groups or windows that they are evaluated in.
	Groups []*Column
	depth  int
}

// Stage prepares to evaluate expressions on s.
func (in *Interpreter) Stage(s *Shape) *Stage { return &Stage{Interpreter: in, Shape: s} }

// Run gives the columns that an expression stands for.
func (st *Stage) Run(e *Expr) []*Column {
	const deepest = 5000 // a loop can build a chain of any length
	st.depth++
	if st.depth > deepest {
		panic(exhausted{})
	}
	columns := e.Eval(st)
	st.depth--
	st.Step(1 + len(columns))
	st.noteResult(e, columns)
	return columns
}

// broadcast applies f to the operands' columns, pairing those that stand for several.
func (st *Stage) broadcast(at Site, operands []*Expr, f func(Site, []*Column) *Column) []*Column {
	lists, n := make([][]*Column, len(operands)), 1
	for i, operand := range operands {
		lists[i] = st.Run(operand)
		if len(lists[i]) != 1 && n == 1 {
			n = len(lists[i])
		}
		if len(lists[i]) != 1 && len(lists[i]) != n {
			return []*Column{UnknownColumns(Because(at.At, "the columns that this pairs are not known"))}
		}
	}
	at.MayBeEmpty, at.Stage = st.MayBeEmpty, st
	results := make([]*Column, n)
	for k := range results {
		row := make([]*Column, len(lists))
		for i, list := range lists {
			row[i] = list[min(k, len(list)-1)]
		}
		results[k] = f(at, row)
	}
	return results
}

// Deferred is f of operands, as an expression.
func (c *Call) Deferred(kind *Kind, operands []*Expr, f func(Site, []*Column) *Column) *Expr {
	at := c.Site()
	return &Expr{Kind: kind, Eval: func(st *Stage) []*Column { return st.broadcast(at, operands, f) }}
}

// FixedExpr stands for c on any frame.
func FixedExpr(kind *Kind, c *Column) *Expr {
	return &Expr{Kind: kind, Eval: func(*Stage) []*Column { return []*Column{c} }}
}

// ColumnExpr is the column with a name.
func ColumnExpr(kind *Kind, name Constant) *Expr {
	return &Expr{Kind: kind, Eval: func(st *Stage) []*Column { return []*Column{st.Lookup(st.Shape, name)} }}
}

// Operand is any value as an expression. A string is a literal.
func (c *Call) Operand(kind *Kind, v Value) *Expr {
	switch v := v.(type) {
	case *Expr:
		return v
	case *Series:
		col := v.Column()
		return &Expr{Kind: kind, Eval: func(st *Stage) []*Column {
			if v.Rows == st.Shape.Rows {
				return []*Column{col}
			}
			other := col.Detached()
			other.Extent = UnknownExtent
			return []*Column{other}
		}}
	}
	if s := AsScalar(v); s != nil {
		s = s.Detached()
		s.Name = "literal"
		return FixedExpr(kind, s)
	}
	c.ExposeValues(v)
	return UnknownExpr(kind, Reason(v, c.At, "an argument of %s is not followed", c.Title()))
}

// UnknownExpr could read any column.
func UnknownExpr(kind *Kind, why *facts.Cause) *Expr {
	return &Expr{Kind: kind, Eval: func(st *Stage) []*Column {
		st.ReadUnknown()
		return []*Column{UnknownColumns(why)}
	}}
}

func eitherExpr(a, b *Expr, at diag.Location) *Expr {
	return &Expr{Kind: a.Kind, Selector: a.Selector || b.Selector, Eval: func(st *Stage) []*Column {
		var x, y []*Column
		st.Quietly(func() { x, y = st.Run(a), st.Run(b) })
		if len(x) != len(y) {
			return []*Column{UnknownColumns(Because(at, "the paths through this give different columns"))}
		}
		merged := make([]*Column, len(x))
		for i := range x {
			merged[i] = eitherColumn(x[i], y[i])
		}
		return merged
	}}
}

// Expr is the receiver of a method of an expression or of one of its namespaces.
func (c *Call) Expr() *Expr { return Viewed(c.Self).(*Expr) }

// RunAll gives the columns of each expression in turn.
func (st *Stage) RunAll(exprs []*Expr) []*Column {
	var all []*Column
	for _, e := range exprs {
		all = append(all, st.Run(e)...)
	}
	return all
}
