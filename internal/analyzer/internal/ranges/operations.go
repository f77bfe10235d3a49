package ranges

import (
	"math"
	"math/big"
	"strconv"

	"github.com/lakepact/lakepact/contract"
)

// Op is an operation on numbers.
type Op uint8

// The operations. Unless one says otherwise, it is null where an operand is.
const (
	// None is not followed.
	None Op = iota
	Add
	Subtract
	Multiply
	// Divide keeps the fraction, unless its result is a whole number, which is then cut towards zero.
	Divide
	// Remainder has the sign of the dividend. FloorDivide and Modulo, with the sign of the divisor, are Python's.
	Remainder
	FloorDivide
	Modulo
	Negate
	Abs
	Sign
	Sqrt
	Floor
	Ceil
	Truncate
	// Round gives the nearest number, either way at a tie. A second operand counts the digits.
	Round
	// Convert is a cast, which may round or cut.
	Convert
	// Least and Greatest pass over nulls.
	Least
	Greatest
	// Clip takes a value, a lower limit and an upper one.
	Clip
	// Sum and Mean are of one row or more, and Total is a sum that is zero for none.
	Sum
	Total
	Mean
)

type operation struct {
	apply func(c *calculation, operands []span) (span, bool)
	// fewest and most count its operands.
	fewest, most int
	// bounds means that it may limit an operand that has no limits.
	bounds bool
	// rescales means that it reads its operand in that operand's own type.
	rescales bool
	// folds marks an aggregate, and adds one that can overflow.
	folds, adds           bool
	skipsNulls, ordersNaN bool
}

func (o *operation) takes(count int) bool {
	return o.apply != nil && count >= o.fewest && count <= o.most
}

var operations = [...]operation{
	Add:         {apply: add, fewest: 2, most: 2},
	Subtract:    {apply: subtract, fewest: 2, most: 2},
	Multiply:    {apply: multiply, fewest: 2, most: 2},
	Divide:      {apply: divide, fewest: 2, most: 2},
	Remainder:   {apply: remainder, fewest: 2, most: 2, bounds: true},
	FloorDivide: {apply: floorDivide, fewest: 2, most: 2},
	Modulo:      {apply: modulo, fewest: 2, most: 2, bounds: true},
	Negate:      {apply: negate, fewest: 1, most: 1},
	Abs:         {apply: abs, fewest: 1, most: 1, bounds: true},
	Sign:        {apply: rising(func(n number) number { return integer(int64(n.sign())) }), fewest: 1, most: 1, bounds: true, rescales: true},
	Sqrt:        {apply: sqrt, fewest: 1, most: 1},
	Floor:       {apply: rising(number.floor), fewest: 1, most: 1, rescales: true},
	Ceil:        {apply: rising(number.ceil), fewest: 1, most: 1, rescales: true},
	Truncate:    {apply: rising(number.truncated), fewest: 1, most: 1, rescales: true},
	Round:       {apply: round, fewest: 1, most: 2, rescales: true},
	Convert:     {apply: convert, fewest: 1, most: 1, rescales: true},
	Least:       {apply: smallest, fewest: 1, most: math.MaxInt, bounds: true, skipsNulls: true, ordersNaN: true},
	Greatest:    {apply: largest, fewest: 1, most: math.MaxInt, bounds: true, skipsNulls: true},
	Clip:        {apply: clip, fewest: 3, most: 3, bounds: true},
	Sum:         {apply: sum, fewest: 1, most: 1, folds: true, adds: true},
	Total:       {apply: total, fewest: 1, most: 1, folds: true, adds: true},
	Mean:        {apply: mean, fewest: 1, most: 1, folds: true},
}

// add has no limit left wherever two infinities could give a NaN.
func add(_ *calculation, s []span) (span, bool) {
	return span{low: s[0].low.plus(s[1].low), high: s[0].high.plus(s[1].high)}, true
}

func subtract(c *calculation, s []span) (span, bool) { return add(c, []span{s[0], s[1].negated()}) }

func negate(_ *calculation, s []span) (span, bool) { return s[0].negated(), true }

func multiply(_ *calculation, s []span) (span, bool) {
	return product(s[0], s[1]), !(s[0].mayBeInfinite && s[1].hasZero() || s[1].mayBeInfinite && s[0].hasZero())
}

// divide leaves a divisor that may be zero alone, as that gives an infinity, a NaN, a null or an error.
func divide(c *calculation, s []span) (span, bool) {
	if s[1].hasZero() || s[0].mayBeInfinite && s[1].mayBeInfinite {
		return span{}, false
	}
	quotient := product(s[0], s[1].inverse())
	switch {
	case c.t.Kind.IsInteger():
		return quotient.through(number.truncated), true
	case c.t.Kind.IsFloat() && c.engine == Frames:
		reciprocal := s[1].inverse().as(c.t)
		return quotient.hull(product(s[0], reciprocal)), reciprocal.isBounded()
	}
	return quotient, true
}

func floorDivide(c *calculation, s []span) (span, bool) {
	if !c.t.Kind.IsInteger() || s[1].hasZero() {
		return span{}, false
	}
	return product(s[0], s[1].inverse()).through(number.floor), true
}

// leftOver is what a division of two single numbers leaves, once its quotient is made whole.
func leftOver(s []span, toWhole func(number) number) span {
	left := s[0].low.plus(toWhole(s[0].low.times(s[1].low.inverse())).times(s[1].low).negated())
	return span{low: left, high: left}
}

func remainder(c *calculation, s []span) (span, bool) {
	switch {
	case !c.t.Kind.IsInteger() || s[1].hasZero():
		return span{}, false
	case s[0].isPoint() && s[1].isPoint():
		return leftOver(s, number.truncated), true
	}
	most := s[1].magnitude().plus(integer(-1))
	return s[0].hull(spanBetween(0, 0)).closedBy(span{low: most.negated(), high: most}), true
}

func modulo(c *calculation, s []span) (span, bool) {
	switch {
	case !c.t.Kind.IsInteger() || s[1].hasZero():
		return span{}, false
	case s[0].isPoint() && s[1].isPoint():
		return leftOver(s, number.floor), true
	case s[1].high.sign() < 0:
		return span{low: s[1].low.plus(integer(1)), high: zero}, true
	case s[0].low.sign() >= 0:
		return remainder(c, s)
	}
	return span{low: zero, high: s[1].high.plus(integer(-1))}, true
}

func abs(_ *calculation, s []span) (span, bool) {
	return span{low: greatest(zero, greatest(s[0].low, s[0].high.negated())), high: s[0].magnitude()}, true
}

func sqrt(c *calculation, s []span) (span, bool) {
	if !c.t.Kind.IsFloat() || s[0].low.sign() < 0 {
		return span{}, false
	}
	return s[0].through(func(n number) number { return ofFloat(math.Sqrt(n.float())) }), true
}

func rising(f func(number) number) func(*calculation, []span) (span, bool) {
	return func(_ *calculation, s []span) (span, bool) { return s[0].through(f), true }
}

// asWritten gives floats by their shortest digits. An engine scales them in floats before it rounds,
// and these are close enough to that only while the scaled number is small.
func asWritten(s span, digits int) (span, bool) {
	const mostBits, mostDigits = 40, 15
	written := s.through(func(n number) number {
		if n.beyond == 0 {
			n.Rat, _ = new(big.Rat).SetString(strconv.FormatFloat(n.float(), 'g', -1, 64))
		}
		return n
	})
	return written, digits <= mostDigits && written.scaled(powerOfTen(digits)).isBelow(mostBits)
}

func round(c *calculation, s []span) (span, bool) {
	value, digits, tie, ok := s[0], 0, number{Rat: big.NewRat(1, 2)}, true
	if len(s) > 1 {
		if !s[1].isPoint() || !s[1].low.IsInt() || !spanBetween(0, contract.MaxPrecision).contains(s[1]) {
			return span{}, false
		}
		digits = int(s[1].low.Num().Int64())
	}
	if c.t.Kind.IsFloat() {
		value, ok = asWritten(value, digits)
		tie = number{Rat: big.NewRat(501, 1000)} // Scaling may carry a float that is near a tie over it.
	}
	unit := powerOfTen(digits)
	value = value.scaled(unit)
	return span{low: value.low.plus(tie.negated()).ceil(), high: value.high.plus(tie).floor()}.scaled(unit.inverse()), ok
}

func convert(c *calculation, s []span) (span, bool) {
	if from := c.operands[0].Type.Kind; from.IsFloat() && c.t.Kind == contract.Decimal {
		written, ok := asWritten(s[0], c.t.Scale)
		return written, ok && from == contract.Float64 && c.engine == DuckDB
	}
	return s[0], true
}

// smallest is at most each operand that is never null. Where DuckDB has such a one without NaN, it passes over NaN.
func smallest(c *calculation, s []span) (span, bool) {
	all, surely, isNumber, mayBeNaN := s[0], above, false, false
	for i, operand := range s {
		all, mayBeNaN = all.hull(operand), mayBeNaN || operand.mayBeNaN
		if c.operands[i].NeverNull {
			surely, isNumber = least(surely, operand.high), isNumber || !operand.mayBeNaN
		}
	}
	return span{low: all.low, high: least(all.high, surely)}, !mayBeNaN || isNumber && c.engine == DuckDB
}

func largest(c *calculation, s []span) (span, bool) {
	for i := range s {
		s[i] = s[i].negated()
	}
	negated, ok := smallest(c, s)
	return negated.negated(), ok
}

// clip needs limits that are never null and never cross, as the libraries differ on those.
func clip(c *calculation, s []span) (span, bool) {
	value, from, to := s[0], s[1], s[2]
	clipped := span{low: least(greatest(value.low, from.low), to.low), high: least(greatest(value.high, from.high), to.high)}
	return clipped, c.operands[1].NeverNull && c.operands[2].NeverNull && from.high.compare(to.low) <= 0
}

// addsSafely is false of floats that a library may add up to a NaN, as a compensated sum does once it meets an infinity.
func (c *calculation) addsSafely(s span) bool {
	return c.engine == DuckDB || !c.operands[0].Type.Kind.IsFloat() || s.scaled(integer(MostRows)).as(c.t).isBounded()
}

func sum(c *calculation, s []span) (span, bool) {
	return product(s[0], span{low: integer(1), high: above}), c.addsSafely(s[0])
}

func total(c *calculation, s []span) (span, bool) {
	return product(s[0], span{low: zero, high: above}), c.addsSafely(s[0])
}

// mean widens its limits to numbers of few bits, whose multiples are exact floats. The mean of three times 0.1 is above 0.1.
func mean(c *calculation, s []span) (span, bool) {
	const fewBits = 17
	short := func(n number, mode big.RoundingMode) number {
		if n.beyond == 0 {
			n.Rat, _ = new(big.Float).SetPrec(fewBits).SetMode(mode).SetRat(n.Rat).Rat(nil)
		}
		return n
	}
	out := span{low: short(s[0].low, big.ToNegativeInf), high: short(s[0].high, big.ToPositiveInf)}
	// A sum that overflows is an infinity, and so is its mean.
	sums := out.scaled(integer(MostRows)).as(contract.Of(contract.Float64))
	return out, c.addsSafely(s[0]) && (sums.low.beyond == out.low.beyond && sums.high.beyond == out.high.beyond)
}
