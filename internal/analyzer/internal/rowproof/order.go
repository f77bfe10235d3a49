package rowproof

import (
	"math/big"
	"strings"

	"github.com/lakepact/lakepact/contract"
)

// A link says that one point lies at or below another.
type link struct {
	order    order
	from, to point
	strict   bool
}

// An order is a set of values that DuckDB compares without changing any. Two terms that share
// none are an order to themselves, since a cast for one comparison says nothing of another.
type order struct {
	kind contract.Kind
	pair [2]int
}

// A point is a term's value, or a constant: a number, or else a text.
type point struct {
	term   *Term
	number *big.Rat
	text   string
}

func (p point) against(q point) (isBelow, isAtMost bool) {
	if p.term != nil || q.term != nil {
		return false, p.term == q.term
	}
	sign := strings.Compare(p.text, q.text)
	if p.number != nil {
		sign = p.number.Cmp(q.number)
	}
	return sign < 0, sign <= 0
}

func newLink(a, b *Term, strict bool) link {
	kind := sharedKind(a, b)
	if kind == contract.Unknown {
		return link{order{pair: [2]int{min(a.id, b.id), max(a.id, b.id)}}, point{term: a}, point{term: b}, strict}
	}
	l := link{order{kind: kind}, pointOf(a, b.Type), pointOf(b, a.Type), strict}
	switch {
	case l.from.number != nil && isWhole(b.Type):
		l.from.number, l.strict = leastWhole(l.from.number, strict), false
	case l.to.number != nil && isWhole(a.Type):
		most := leastWhole(new(big.Rat).Neg(l.to.number), strict)
		l.to.number, l.strict = most.Neg(most), false
	}
	return l
}

func isWhole(t contract.Type) bool {
	return t.Kind.IsInteger() || t.Kind == contract.Date32 || t.Kind == contract.Bool
}

// leastWhole gives the least whole number above a bound, or at it unless strict.
func leastWhole(bound *big.Rat, strict bool) *big.Rat {
	n := new(big.Int).Div(bound.Num(), bound.Denom())
	if strict || !bound.IsInt() {
		n.Add(n, big.NewInt(1))
	}
	return new(big.Rat).SetInt(n)
}

// pointOf places a term, which if it is a constant takes the type of what it is compared with.
func pointOf(t *Term, met contract.Type) point {
	switch {
	case t.constant == nil:
		return point{term: t.value}
	case met.Kind == contract.String:
		return point{text: t.constant.Text}
	}
	number, _ := t.constant.Ordinal(met)
	return point{number: number}
}

// sharedKind names the order in which two terms are compared, which is Decimal for all exact numbers. It is Unknown if there is none.
func sharedKind(a, b *Term) contract.Kind {
	if a.constant != nil {
		a, b = b, a
	}
	switch t := a.Type; {
	case a.constant != nil, b.constant != nil && !b.isValueOf(t):
	case isExact(t) && (b.constant != nil && b.isLimit || fitTogether(t, b.Type)):
		return contract.Decimal
	case isExact(t), t.Kind.IsNested(), t.Kind == contract.Unsupported, t.Kind == contract.Null, !t.Known():
	case b.constant != nil || t.Kind == b.Type.Kind:
		return t.Kind
	}
	return contract.Unknown
}

// isValueOf reports whether DuckDB reads a constant as we do when it meets a type.
func (t *Term) isValueOf(met contract.Type) bool {
	if met.Kind == contract.String {
		return t.Type.Kind == contract.String
	}
	ordinal, err := t.constant.Ordinal(met)
	switch {
	case err != nil:
		return false
	case t.isLimit, isExact(met), met.Kind == contract.Bool:
		return true
	case met.Kind.IsFloat():
		// With more digits, DuckDB's cast need not give the nearest float.
		return t.Type.Precision <= 6 || met.Kind == contract.Float64 && t.Type.Precision <= 15
	case met.Kind == contract.TimestampMicro, met.Kind == contract.TimestampMicroUTC:
		return ordinal.IsInt()
	}
	return met.Kind == contract.Date32 && t.Type.Kind != contract.TimestampMicro
}

func isExact(t contract.Type) bool {
	return t.Kind.IsInteger() && t.Kind != contract.UInt128 || t.Kind == contract.Decimal && t.Precision > 0
}

// digits gives those of an exact type before and after the point.
func digits(t contract.Type) (whole, scale int) {
	switch t.Kind {
	case contract.Decimal:
		return t.Precision - t.Scale, t.Scale
	case contract.Int128:
		return contract.MaxPrecision, 0
	}
	return 20, 0
}

// fitTogether reports whether one exact type holds the values of both.
func fitTogether(a, b contract.Type) bool {
	wholeA, scaleA := digits(a)
	wholeB, scaleB := digits(b)
	return isExact(a) && isExact(b) && max(wholeA, wholeB)+max(scaleA, scaleB) <= contract.MaxPrecision
}
