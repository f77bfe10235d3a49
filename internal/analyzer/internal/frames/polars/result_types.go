package polars

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
)

func sum(c *frames.Column) contract.Type {
	switch kind := c.Type.Kind; {
	case c.Type.Equal(frames.Duration):
		return c.Type
	case kind == contract.Bool:
		return contract.Of(contract.UInt32)
	case kind == contract.Decimal:
		return contract.DecimalOf(contract.MaxPrecision, c.Type.Scale)
	case kind.IsInteger() && ranges.IntegerBits[kind] < 32:
		return frames.GivesInt64(c)
	}
	return frames.SameIf(frames.IsPlainNumber)(c)
}

// wideSum is sum for the types on which all its forms agree.
func wideSum(c *frames.Column) contract.Type {
	if c.Is(contract.Bool) || c.Type.Kind.IsFloat() || ranges.IntegerBits[c.Type.Kind] >= 32 {
		return sum(c)
	}
	return contract.Type{}
}

func product(c *frames.Column) contract.Type {
	if ranges.IntegerBits[c.Type.Kind] > 0 && !c.Is(contract.UInt64) {
		return frames.GivesInt64(c)
	}
	return frames.SameIf(contract.Kind.IsFloat)(c)
}

// float is the type of a mean or a root.
func float(c *frames.Column) contract.Type {
	if kind := c.Type.Kind; kind.IsInteger() || kind == contract.Decimal || kind == contract.Bool {
		return frames.GivesFloat64(c)
	}
	return frames.SameIf(contract.Kind.IsFloat)(c)
}

// average is the type of a mean or a median.
func average(c *frames.Column) contract.Type {
	if c.Type.Kind.IsTimestamp() || c.Type.Equal(frames.Duration) {
		return c.Type
	}
	return float(c)
}

// inexact is float for integers and floats only.
func inexact(c *frames.Column) contract.Type {
	if !frames.IsPlainNumber(c.Type.Kind) {
		return contract.Type{}
	}
	return float(c)
}

func interpolated(c *frames.Column) contract.Type {
	if c.Is(contract.String) || c.Is(contract.Date32) || c.Type.Kind.IsTimestamp() {
		return c.Type
	}
	return inexact(c)
}

func difference(c *frames.Column) contract.Type {
	if c.Is(contract.UInt32) || c.Is(contract.UInt64) {
		return frames.GivesInt64(c)
	}
	if ranges.IsUnsigned(c.Type.Kind) {
		return contract.Type{}
	}
	return arithmetic("-", c, c)
}

func listOfStrings(*frames.Column) contract.Type {
	return contract.ListOf(contract.Column{Type: contract.Of(contract.String)})
}

func withoutNullElements(c *frames.Column) contract.Type {
	if !c.Is(contract.List) {
		return contract.Type{}
	}
	return contract.ListOf(contract.Column{Type: frames.ElementOf(c)})
}

func anyElements(c *frames.Column) contract.Type { return listOf(frames.ElementOf(c)) }
