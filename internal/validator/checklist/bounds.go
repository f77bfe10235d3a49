package checklist

import (
	"math"
	"math/big"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/marker"
)

// These functions are given only constraints that fit their type, whose values can therefore be read.

// PowerOfTen returns 10 to the power of n.
func PowerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func units(v contract.Value, t contract.Type) *big.Rat {
	r, _ := v.Ordinal(t)
	return r.Mul(r, new(big.Rat).SetInt(PowerOfTen(t.Scale)))
}

// Whole is an Enum's value as the integer that its type stores: a decimal's digits, a date's days.
func Whole(v contract.Value, t contract.Type) *big.Int { return units(v, t).Num() }

// Float is a value of a float type.
func Float(v contract.Value, t contract.Type) float64 {
	f, _ := units(v, t).Float64()
	return f
}

// FloatBounds returns the least and greatest floats that a Range allows.
func FloatBounds(c contract.Constraint, t contract.Type) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if c.Min != nil {
		low = Float(*c.Min, t)
	}
	if c.Max != nil {
		high = Float(*c.Max, t)
	}
	return low, high
}

// WholeBounds returns the least and greatest stored integers that a Range allows,
// or the sizes that a Length does. If it allows none, low is above high.
func WholeBounds(c contract.Constraint, t contract.Type) (low, high *big.Int) {
	if marker.Of(c.Kind).Takes == marker.Sizes {
		t = contract.Of(contract.Int64)
	}
	low, high = big.NewInt(math.MinInt64), big.NewInt(math.MaxInt64)
	switch t.Kind {
	case contract.Int32, contract.Date32:
		low, high = big.NewInt(math.MinInt32), big.NewInt(math.MaxInt32)
	case contract.Decimal:
		low.Neg(high.Sub(PowerOfTen(t.Precision), big.NewInt(1)))
	}
	floor := func(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }
	if c.Min != nil {
		r := units(*c.Min, t)
		if bound := new(big.Int).Neg(floor(r.Neg(r))); bound.Cmp(low) > 0 {
			low = bound
		}
	}
	if c.Max != nil {
		if bound := floor(units(*c.Max, t)); bound.Cmp(high) < 0 {
			high = bound
		}
	}
	return low, high
}
