package ranges

import (
	"cmp"
	"math"
	"math/big"
	"strconv"

	"github.com/lakepact/lakepact/contract"
)

// number is an exact number, or no limit on the side that beyond gives. It is never changed.
type number struct {
	*big.Rat
	beyond int
}

var (
	zero         = integer(0)
	below, above = number{beyond: -1}, number{beyond: 1}
	everything   = span{low: below, high: above}
)

func integer(n int64) number  { return number{Rat: new(big.Rat).SetInt64(n)} }
func whole(n *big.Int) number { return number{Rat: new(big.Rat).SetInt(n)} }

func powerOfTen(n int) number {
	return whole(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil))
}

func (n number) sign() int {
	if n.beyond != 0 {
		return n.beyond
	}
	return n.Sign()
}

func (n number) compare(other number) int {
	if n.beyond != 0 || other.beyond != 0 {
		return cmp.Compare(n.beyond, other.beyond)
	}
	return n.Cmp(other.Rat)
}

func least(a, b number) number {
	if a.compare(b) <= 0 {
		return a
	}
	return b
}

func greatest(a, b number) number {
	if a.compare(b) >= 0 {
		return a
	}
	return b
}

func (n number) negated() number {
	if n.beyond != 0 {
		return number{beyond: -n.beyond}
	}
	return number{Rat: new(big.Rat).Neg(n.Rat)}
}

// plus is for two limits of one side.
func (n number) plus(other number) number {
	if n.beyond != 0 || other.beyond != 0 {
		return number{beyond: cmp.Or(n.beyond, other.beyond)}
	}
	return number{Rat: new(big.Rat).Add(n.Rat, other.Rat)}
}

// times takes zero times no limit for zero, as it is for finite numbers.
func (n number) times(other number) number {
	switch sign := n.sign() * other.sign(); {
	case sign == 0:
		return zero
	case n.beyond != 0 || other.beyond != 0:
		return number{beyond: sign}
	}
	return number{Rat: new(big.Rat).Mul(n.Rat, other.Rat)}
}

// inverse is for a number other than zero.
func (n number) inverse() number {
	if n.beyond != 0 {
		return zero
	}
	return number{Rat: new(big.Rat).Inv(n.Rat)}
}

func (n number) floor() number {
	if n.beyond != 0 || n.IsInt() {
		return n
	}
	return whole(new(big.Int).Div(n.Num(), n.Denom()))
}

func (n number) ceil() number { return n.negated().floor().negated() }

func (n number) truncated() number {
	if n.sign() < 0 {
		return n.ceil()
	}
	return n.floor()
}

func (n number) float() float64 {
	if n.beyond != 0 {
		return math.Inf(n.beyond)
	}
	f, _ := n.Float64()
	return f
}

func ofFloat(f float64) number {
	if math.IsInf(f, 0) {
		return number{beyond: int(math.Copysign(1, f))}
	}
	return number{Rat: new(big.Rat).SetFloat64(f)}
}

// valueOf writes a number that is a value of type t, or gives nil for no limit.
func valueOf(n number, t contract.Type) *contract.Value {
	if n.beyond != 0 {
		return nil
	}
	if !t.Kind.IsFloat() {
		return &contract.Value{Kind: contract.NumberValue, Text: n.FloatString(t.Scale)}
	}
	f, format := n.float(), byte('f')
	if size := math.Abs(f); size >= 1e21 || size > 0 && size < 1e-6 {
		format = 'e'
	}
	return &contract.Value{Kind: contract.NumberValue, Text: strconv.FormatFloat(f, format, -1, 64)}
}

// span is the numbers from low to high. A float with no limit on a side may be an infinity, and one with none at all a NaN.
type span struct {
	low, high               number
	mayBeInfinite, mayBeNaN bool
}

func spanBetween(low, high int64) span { return span{low: integer(low), high: integer(high)} }

func (s span) isBounded() bool { return s.low.beyond == 0 && s.high.beyond == 0 }
func (s span) isPoint() bool   { return s.isBounded() && s.low.compare(s.high) == 0 }
func (s span) hasZero() bool   { return s.low.sign() <= 0 && s.high.sign() >= 0 }

func (s span) contains(other span) bool {
	return s.low.compare(other.low) <= 0 && s.high.compare(other.high) >= 0
}

func (s span) hull(other span) span {
	return span{low: least(s.low, other.low), high: greatest(s.high, other.high)}
}

// through applies a function that never falls as its argument rises.
func (s span) through(f func(number) number) span {
	s.low, s.high = f(s.low), f(s.high)
	return s
}

func (s span) negated() span {
	s.low, s.high = s.high.negated(), s.low.negated()
	return s
}

func (s span) scaled(by number) span { return s.through(by.times) }

func (s span) magnitude() number { return greatest(s.high, s.low.negated()) }

// within drops the limits that say no more than those of a type, or that a float has overflowed to.
func (s span) within(limits span) span {
	if s.low.compare(limits.low) < 0 || s.low.beyond != 0 {
		s.low = below
	}
	if s.high.compare(limits.high) > 0 || s.high.beyond != 0 {
		s.high = above
	}
	return s
}

// closedBy takes a type's limit for each side that has none.
func (s span) closedBy(limits span) span {
	s.low, s.high = greatest(s.low, limits.low), least(s.high, limits.high)
	return s
}

// as rounds exact limits as results of type t are: to the nearest float, or to a neighbour on either side.
func (s span) as(t contract.Type) span {
	if t.Kind.IsFloat() {
		return s.through(func(n number) number { return ofFloat(n.float()) })
	}
	return s.outward(t.Scale)
}

// outward widens a span to numbers with this many digits after the point.
func (s span) outward(digits int) span {
	if digits == 0 {
		s.low, s.high = s.low.floor(), s.high.ceil()
		return s
	}
	unit := powerOfTen(digits)
	return s.scaled(unit).outward(0).scaled(unit.inverse())
}

// isBelow reports whether the limits that there are lie within a power of two of zero.
func (s span) isBelow(bits uint) bool {
	most := integer(1 << bits)
	fits := func(n number) bool { return n.beyond != 0 || greatest(n, n.negated()).compare(most) < 0 }
	return fits(s.low) && fits(s.high)
}

// fitsFloat reports whether decimals at the limits become floats by one division of two exact ones.
func (s span) fitsFloat(scale int) bool {
	const mostExactPower, floatBits = 22, 53
	return scale <= mostExactPower && s.scaled(powerOfTen(scale)).isBelow(floatBits)
}

func product(a, b span) span {
	corners := func(n number) span {
		x, y := n.times(b.low), n.times(b.high)
		return span{low: least(x, y), high: greatest(x, y)}
	}
	return corners(a.low).hull(corners(a.high))
}

// inverse is for a span without zero.
func (s span) inverse() span { return span{low: s.high.inverse(), high: s.low.inverse()} }
