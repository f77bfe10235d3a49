package validator

import (
	"math"
	"math/bits"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/google/uuid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// A test returns the positions at which an array of the declared type, not empty, fails a constraint.
// For speed it does not look at validity: its caller drops the nulls from what it returns.
type test func(values arrow.Array) []int

// newTest is given only constraints that fit the type, so their values can be read.
func newTest(c contract.Constraint, t contract.Type) test {
	switch c.Kind {
	case contract.Enum:
		return enumTest(c.Values, t)
	case contract.Range:
		return rangeTest(c, t)
	case contract.Length:
		return lengthTest(c, t.Kind)
	case contract.Pattern:
		pattern, _ := c.Regexp()
		return func(values arrow.Array) []int {
			offsets, text := bytesOf(values)
			return failing(values.Len(), func(i int) bool { return pattern.Match(text[offsets[i]:offsets[i+1]]) })
		}
	case contract.Finite:
		return floatsBetween(-math.MaxFloat64, math.MaxFloat64, t)
	case contract.Unique, contract.PrimaryKey, contract.References: // keys.go judges these
	}
	panic("the validator has no test of one value for the constraint " + c.Kind)
}

func failing(n int, holds func(i int) bool) (bad []int) {
	for i := range n {
		if !holds(i) {
			bad = append(bad, i)
		}
	}
	return bad
}

func rangeTest(c contract.Constraint, t contract.Type) test {
	if t.Kind.IsFloat() {
		low, high := checklist.FloatBounds(c, t)
		return floatsBetween(low, high, t)
	}
	size := widthOf(arrowType(t))
	low, high := checklist.WholeBounds(c, t)
	switch {
	case low.Cmp(high) > 0:
		return func(values arrow.Array) []int { return failing(values.Len(), func(int) bool { return false }) }
	case size == 4:
		return func(values arrow.Array) []int { return outsideInts(valuesOf[int32](values), low.Int64(), high.Int64()) }
	case size == 8:
		return func(values arrow.Array) []int { return outsideInts(valuesOf[int64](values), low.Int64(), high.Int64()) }
	}
	least, greatest := decimal128.FromBigInt(low), decimal128.FromBigInt(high)
	return func(values arrow.Array) []int {
		return outsideDecimals(valuesOf[decimal128.Num](values), least, greatest)
	}
}

func outsideInts[T int32 | int64](values []T, low, high int64) (bad []int) {
	for i, v := range values {
		if uint64(int64(v)-low) > uint64(high-low) {
			bad = append(bad, i)
		}
	}
	return bad
}

func outsideDecimals(values []decimal128.Num, low, high decimal128.Num) (bad []int) {
	width := high.Sub(low)
	for i, v := range values {
		lo, borrow := bits.Sub64(v.LowBits(), low.LowBits(), 0)
		hi, _ := bits.Sub64(uint64(v.HighBits()), uint64(low.HighBits()), borrow)
		_, borrow = bits.Sub64(width.LowBits(), lo, 0)
		_, borrow = bits.Sub64(uint64(width.HighBits()), hi, borrow)
		if borrow != 0 {
			bad = append(bad, i)
		}
	}
	return bad
}

func floatsBetween(low, high float64, t contract.Type) test {
	if t.Kind == contract.Float32 {
		return func(values arrow.Array) []int { return outsideFloats(valuesOf[float32](values), low, high) }
	}
	return func(values arrow.Array) []int { return outsideFloats(valuesOf[float64](values), low, high) }
}

func outsideFloats[T float32 | float64](values []T, low, high float64) (bad []int) {
	for i, v := range values {
		if inside := float64(v) >= low && float64(v) <= high; !inside { // NaN is on neither side
			bad = append(bad, i)
		}
	}
	return bad
}

func lengthTest(c contract.Constraint, kind contract.Kind) test {
	least, greatest := checklist.WholeBounds(c, contract.Of(kind))
	low, high := int(least.Int64()), int(greatest.Int64())
	return func(values arrow.Array) []int {
		if lists, ok := values.(array.ListLike); ok {
			return failing(values.Len(), func(i int) bool { start, end := span(lists, i); return end-start >= low && end-start <= high })
		}
		offsets, text := bytesOf(values)
		return failing(values.Len(), func(i int) bool {
			n := int(offsets[i+1] - offsets[i])
			if kind == contract.String && (n > high || n/utf8.UTFMax < low) {
				n = utf8.RuneCount(text[offsets[i]:offsets[i+1]])
			}
			return n >= low && n <= high
		})
	}
}

func enumTest(allowed []contract.Value, t contract.Type) test {
	switch t.Kind {
	case contract.String, contract.Binary:
		return newTextSet(allowed).outside
	case contract.Bool:
		set := setOf(allowed, func(v contract.Value) bool { return v.Text == "true" })
		return func(values arrow.Array) []int {
			return failing(values.Len(), func(i int) bool { return set[values.(*array.Boolean).Value(i)] })
		}
	case contract.Float32:
		return memberTest(allowed, func(v contract.Value) float32 { return float32(checklist.Float(v, t)) })
	case contract.Float64:
		return memberTest(allowed, func(v contract.Value) float64 { return checklist.Float(v, t) })
	case contract.Decimal:
		return memberTest(allowed, func(v contract.Value) decimal128.Num { return decimal128.FromBigInt(checklist.Whole(v, t)) })
	case contract.UUID:
		return memberTest(allowed, func(v contract.Value) decimal128.Num {
			id := uuid.MustParse(v.Text)
			return arrow.GetData[decimal128.Num](id[:])[0]
		})
	case contract.Int32, contract.Date32:
		return memberTest(allowed, func(v contract.Value) int32 { return int32(checklist.Whole(v, t).Int64()) })
	}
	return memberTest(allowed, func(v contract.Value) int64 { return checklist.Whole(v, t).Int64() })
}

func setOf[T comparable](allowed []contract.Value, read func(contract.Value) T) map[T]bool {
	set := make(map[T]bool, len(allowed))
	for _, v := range allowed {
		set[read(v)] = true
	}
	return set
}

func memberTest[T int32 | int64 | float32 | float64 | decimal128.Num](allowed []contract.Value, read func(contract.Value) T) test {
	set := setOf(allowed, read)
	return func(values arrow.Array) (bad []int) {
		for i, v := range valuesOf[T](values) {
			if !set[v] {
				bad = append(bad, i)
			}
		}
		return bad
	}
}
