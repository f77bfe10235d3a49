// Package ranges works out the values that an operation on numbers can give, from those of its operands.
// SQL and frames share it. It computes exactly, and then rounds as the result's type does.
package ranges

import (
	"math/big"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// Engine says whose arithmetic it is.
type Engine uint8

const (
	// DuckDB fails on an overflow, and takes NaN for the greatest number.
	DuckDB Engine = iota
	// Frames is what holds in Polars, NumPy and Arrow alike. There a whole number wraps around, a division
	// may multiply by the reciprocal, and a decimal need not become the nearest float.
	Frames
)

// MostRows is taken to bound the rows that one count or one sum sees.
const MostRows = 1 << 36

// mostPoints bounds the combinations of listed values that are worked out one by one.
const mostPoints = 64

// Operand is what is known of one argument. Its Type is the engine's exact one.
type Operand struct {
	Type      contract.Type
	Values    facts.Values
	NeverNull bool
}

func (o *Operand) isConstant() bool {
	return o.NeverNull && o.Values.Closed && len(o.Values.Known) == 1
}

// Between returns limits to prove from, which the data may never reach.
func Between(least, most int64) facts.Values {
	return facts.Values{Min: new(contract.Int(least)), Max: new(contract.Int(most)), Gaps: true}
}

// AtLeast is Between without an upper limit.
func AtLeast(least int64) facts.Values {
	return facts.Values{Min: new(contract.Int(least)), Gaps: true}
}

// Apply gives the values of an operation's result, which is of type t.
func (e Engine) Apply(op Op, t contract.Type, operands ...Operand) facts.Values {
	rule := &operations[op]
	isLimited := func(o Operand) bool { return o.Values.Limited() || o.Type.Kind == contract.Bool }
	switch {
	case !rule.takes(len(operands)), !isFollowed(t):
		return facts.Values{}
	case !rule.bounds && slices.ContainsFunc(operands, func(o Operand) bool { return !isLimited(o) }):
		return facts.Values{}
	}
	c := &calculation{engine: e, rule: rule, t: t, operands: operands}
	spans := make([]span, len(operands))
	for i := range operands {
		var ok bool
		if spans[i], ok = spanOf(&operands[i]); !ok {
			return facts.Values{}
		}
	}
	whole, ok := c.run(spans)
	if !ok || c.mayWrap(spans) {
		return facts.Values{}
	}
	if listed, ok := c.listed(); ok {
		return listed
	}
	whole = whole.within(limitsOf(t))
	out := facts.Values{Min: valueOf(whole.low, t), Max: valueOf(whole.high, t)}
	out.Gaps = out.Limited()
	for _, end := range c.reached(spans) {
		out.MinOccurs = out.MinOccurs || end.compare(whole.low) == 0
		out.MaxOccurs = out.MaxOccurs || end.compare(whole.high) == 0
	}
	return out
}

// calculation is one operation with its operands.
type calculation struct {
	engine   Engine
	rule     *operation
	t        contract.Type
	operands []Operand
}

// run applies the operation to operands that lie in these spans.
func (c *calculation) run(spans []span) (span, bool) {
	converted := slices.Clone(spans)
	for i := range spans {
		var ok bool
		if converted[i], ok = c.converted(spans[i], c.operands[i].Type); !ok {
			return span{}, false
		}
	}
	exact, ok := c.rule.apply(c, converted)
	if !ok {
		return span{}, false
	}
	return exact.as(c.t), true
}

// converted gives an operand as the engine brings it to the result's type, before the operation.
func (c *calculation) converted(s span, from contract.Type) (span, bool) {
	switch {
	case s.mayBeNaN && !c.rule.ordersNaN:
		return s, false
	case c.t.Kind == contract.Float64 && from.Kind == contract.Decimal:
		return s.as(c.t), c.engine == DuckDB && s.fitsFloat(from.Scale)
	case c.t.Kind == contract.Float64 && (from.Kind == contract.Int128 || from.Kind == contract.UInt128):
		return s.as(c.t), s.fitsFloat(0)
	case c.t.Kind == contract.Float64:
		return s.as(c.t), true
	case c.rule.rescales:
		return s, true
	}
	return s.as(c.t), !from.Kind.IsFloat()
}

// mayWrap reports whether some operands give a result that its type cannot hold, with no error to say so.
func (c *calculation) mayWrap(spans []span) bool {
	if c.t.Kind.IsFloat() || c.engine == DuckDB && !IsUnsigned(c.t.Kind) {
		return false
	}
	full := make([]span, len(spans))
	for i, s := range spans {
		full[i] = s.closedBy(limitsOf(c.operands[i].Type))
	}
	result, ok := c.run(full)
	if c.rule.adds {
		result = product(full[0], spanBetween(0, MostRows))
	}
	return !ok || !limitsOf(c.t).contains(result)
}

// varying gives the position of the one operand that is no constant, or -1 if they all are. It is false of several,
// as nothing says which of their values meet in a row.
func (c *calculation) varying() (at int, ok bool) {
	at = -1
	for i := range c.operands {
		switch {
		case c.operands[i].isConstant():
		case at >= 0:
			return 0, false
		default:
			at = i
		}
	}
	return at, true
}

// point gives the one result of operands that are single numbers, if the engines agree on it and its type holds it.
func (c *calculation) point(spans []span) (number, bool) {
	result, ok := c.run(spans)
	return result.low, ok && result.isPoint() && limitsOf(c.t).contains(result)
}

// listed works out each result, where the operands have few values.
func (c *calculation) listed() (facts.Values, bool) {
	count, loose := 1, false
	for _, o := range c.operands {
		count, loose = count*len(o.Values.Known), loose || o.Values.Loose
		if !o.Values.Closed || count > mostPoints || c.rule.folds || c.rule.skipsNulls && !o.NeverNull {
			return facts.Values{}, false
		}
	}
	out, spans := facts.Only(), make([]span, len(c.operands))
	for combination := range count {
		for i, o := range c.operands {
			n, _ := numberOf(o.Values.Known[combination%len(o.Values.Known)].Value, o.Type)
			spans[i], combination = span{low: n, high: n}, combination/len(o.Values.Known)
		}
		result, ok := c.point(spans)
		if !ok {
			return facts.Values{}, false
		}
		if literal := (facts.Literal{Value: *valueOf(result, c.t)}); !slices.Contains(out.Known, literal) {
			out.Known = append(out.Known, literal)
		}
	}
	varying, alone := c.varying()
	// A frame's column keeps no tie to the conditions that later narrow its operand.
	out.Loose = loose || !alone || varying >= 0 && c.engine == Frames
	return out, true
}

// reached lists results that can occur: those of the ends of the one operand that varies.
func (c *calculation) reached(spans []span) (results []number) {
	at, alone := c.varying()
	if !alone || at < 0 || c.rule.folds || slices.ContainsFunc(c.operands, func(o Operand) bool { return o.Values.Loose }) {
		return nil
	}
	o, points := &c.operands[at], slices.Clone(spans)
	for _, end := range []struct {
		number
		occurs bool
	}{{spans[at].low, o.Values.MinOccurs}, {spans[at].high, o.Values.MaxOccurs}} {
		if !end.occurs || o.Values.Closed {
			continue
		}
		points[at] = span{low: end.number, high: end.number}
		if result, ok := c.point(points); ok {
			results = append(results, result)
		}
	}
	return results
}

// isFollowed leaves out the narrow floats, which each engine rounds at steps of its own.
func isFollowed(t contract.Type) bool {
	return t.Kind.IsInteger() || t.Kind == contract.Float64 || t.Kind == contract.Decimal && t.Precision > 0 && t.Scale >= 0
}

// spanOf gives the span of an operand that is a number or a truth value.
func spanOf(o *Operand) (span, bool) {
	s, v, kind := everything, o.Values, o.Type.Kind
	if !isFollowed(o.Type) && kind != contract.Float32 && kind != contract.Bool || v.Closed && len(v.Known) == 0 {
		return s, false
	}
	ok := true
	read := func(value contract.Value) number {
		n, isNumber := numberOf(value, o.Type)
		ok = ok && isNumber
		return n
	}
	switch {
	case v.Closed:
		s = span{low: above, high: below}
		for _, known := range v.Known {
			n := read(known.Value)
			s = s.hull(span{low: n, high: n})
		}
		return s, ok
	case kind == contract.Bool:
		return spanBetween(0, 1), true
	case IsUnsigned(kind):
		s.low = zero
	}
	if v.Min != nil {
		s.low = read(*v.Min)
	}
	if v.Max != nil {
		s.high = read(*v.Max)
	}
	s.mayBeNaN = kind.IsFloat() && !v.Limited()
	s.mayBeInfinite = kind.IsFloat() && !s.isBounded()
	return s, ok && s.low.compare(s.high) <= 0
}

func numberOf(value contract.Value, t contract.Type) (number, bool) {
	r, err := value.Ordinal(t)
	if err != nil {
		return zero, false
	}
	return number{Rat: r}, true
}

// IntegerBits holds the width of each integer of up to 64 bits.
var IntegerBits = map[contract.Kind]int{
	contract.Int8: 8, contract.Int16: 16, contract.Int32: 32, contract.Int64: 64,
	contract.UInt8: 8, contract.UInt16: 16, contract.UInt32: 32, contract.UInt64: 64,
}

// IsUnsigned reports whether k is an unsigned integer.
func IsUnsigned(k contract.Kind) bool { return k >= contract.UInt8 && k <= contract.UInt128 }

// limitsOf gives the span of a whole number's or a decimal's type.
func limitsOf(t contract.Type) span {
	one, bits := big.NewInt(1), uint(IntegerBits[t.Kind])
	if t.Kind == contract.Int128 || t.Kind == contract.UInt128 {
		bits = 128
	}
	switch {
	case t.Kind == contract.Decimal:
		most := number{Rat: new(big.Rat).SetFrac(new(big.Int).Sub(powerOfTen(t.Precision).Num(), one), powerOfTen(t.Scale).Num())}
		return span{low: most.negated(), high: most}
	case bits == 0:
		return everything
	case IsUnsigned(t.Kind):
		return span{low: zero, high: whole(new(big.Int).Lsh(one, bits)).plus(integer(-1))}
	}
	half := whole(new(big.Int).Lsh(one, bits-1))
	return span{low: half.negated(), high: half.plus(integer(-1))}
}
