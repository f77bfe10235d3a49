package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/grain"
)

// pick is a grain.Condition on formulas: what holds in the rows where a condition has one result.
type pick struct {
	constant, present, tested, unknown []*formula
	equal                              [][2]*formula
}

func (p *pick) and(q *pick) *pick {
	const most = 256 // a loop can double a condition each time round
	both := &pick{
		slices.Concat(p.constant, q.constant), slices.Concat(p.present, q.present), slices.Concat(p.tested, q.tested),
		slices.Concat(p.unknown, q.unknown), slices.Concat(p.equal, q.equal),
	}
	if len(both.present)+len(both.tested)+len(both.unknown)+len(both.equal) > most {
		return &pick{unknown: []*formula{nil}}
	}
	return both
}

// picks gives what holds where c is true, and where it is false.
func (c *Column) picks() (yes, no *pick) {
	if f := c.formula; f != nil && f.yes != nil {
		return f.yes, f.no
	}
	reads := c.reads()
	either := &pick{unknown: reads}
	if f := c.formula; f != nil && !f.stored && !f.marks && c.Traced && len(reads) == 1 {
		either = &pick{tested: reads}
	}
	return either, either
}

// noteComparison completes the new formula of a result that is "a op b".
func (c *Column) noteComparison(op string, a, b *Column) {
	if a.isFixed() {
		op, a, b = Mirrored[op], b, a
	}
	yes, no := c.picks()
	own := []*formula{a.formula}
	switch n, isInteger := b.integer(); {
	case a.IsNumbering() && isInteger && (op == "==" || op == "<=" && n <= *a.formula.least || op == "<" && n <= *a.formula.least+1):
		yes = &pick{constant: own, present: own}
	case op != "==" || !comparesAsItIs(a, b):
	case b.isFixed():
		yes = yes.and(&pick{constant: own, present: own})
	case a.Extent == PerRow && b.Extent == PerRow && !a.Is(contract.Bool):
		yes = &pick{equal: [][2]*formula{{a.formula, b.formula}}}
	}
	c.formula.yes, c.formula.no = yes, no
}

// noteLogic completes the new formula of a result that is "a & b" or "a | b".
func (c *Column) noteLogic(op string, a, b *Column) {
	yes, no := c.picks()
	yesA, noA := a.picks()
	yesB, noB := b.picks()
	if op == "&" {
		yes = yesA.and(yesB)
	} else {
		no = noA.and(noB)
	}
	c.formula.yes, c.formula.no = yes, no
}

// noteNegation completes the new formula of a result that is "not a".
func (c *Column) noteNegation(a *Column) { c.formula.no, c.formula.yes = a.picks() }

// noteNullTest completes the new formula of a result that is "a is null", or the opposite.
func (c *Column) noteNullTest(null bool) {
	f := c.formula
	f.yes, _ = c.picks()
	f.marks, f.no = true, &pick{unknown: f.reads}
	if null {
		f.yes, f.no = f.no, f.yes
	}
}

// OncePer is a result that has the value when in at most one row of a group for each set of values of some columns.
func (st *Stage) OncePer(result *Column, when bool, columns ...*Column) *Column {
	f, number := unknownFormula(), []*formula{st.Shape.Rows.number(formulasOf(slices.Concat(st.Groups, columns)))}
	f.yes, f.no = &pick{constant: number, present: number}, &pick{unknown: f.reads}
	if !when {
		f.yes, f.no = f.no, f.yes
	}
	return result.withFormula(f)
}

// picked is the rows of s in which p holds.
func (s *Shape) picked(p *pick) *Shape {
	r := s.Rows
	c := grain.Condition{Constant: r.idsOf(p.constant), Present: r.idsOf(p.present), Tested: r.idsOf(p.tested), Unknown: r.idsOf(p.unknown)}
	for _, pair := range p.equal {
		c.Equal = append(c.Equal, [2]grain.ID(r.idsOf(pair[:])))
	}
	return s.subset(s.grain().Where(c))
}

// PickedBy is the rows of s in which a condition is true. Unlike Where, it leaves the columns as they are.
func (s *Shape) PickedBy(condition *Column) *Shape {
	yes, _ := condition.picks()
	return s.picked(yes)
}

// PickedOn is the rows of s that pass some test of these columns.
func (s *Shape) PickedOn(columns []*Column) *Shape {
	return s.picked(&pick{unknown: formulasOf(columns)})
}

// Reordered is s with each of its rows once, in any order.
func (s *Shape) Reordered() *Shape {
	t := s.subset(s.grain())
	t.Rows.repeats = s.Rows.repeats
	return t
}

// Sampled is s with each of its rows at most once.
func (s *Shape) Sampled() *Shape { return s.subset(s.grain().Some()) }

// AtMost is Sampled for a number of rows, which may not be known.
func (s *Shape) AtMost(count Value) *Shape { return s.AtMostPer(count, nil) }

// AtMostPer is Sampled for a number of rows for each set of values of some columns.
func (s *Shape) AtMostPer(count Value, columns []*Column) *Shape {
	if n, _ := AsInt(count); n != 1 {
		return s.Sampled()
	}
	return s.OnePer(columns)
}

// OnePer is s with at most one row for each set of values of some columns.
func (s *Shape) OnePer(columns []*Column) *Shape {
	ids := s.Rows.idsOf(formulasOf(columns))
	return s.subset(s.grain().OnePer(ids...))
}

// Deduplicated is s with at most one of each set of rows that agree in every column.
func (c *Call) Deduplicated(s *Shape) *Shape {
	if s.Open || len(s.Columns) == 0 {
		return s.Sampled()
	}
	ids := s.Rows.idsOf(formulasOf(s.Columns))
	return s.subset(s.grain().Group(ids, nil, c.cause()))
}
