package polars

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
)

// withOwnType gives a Python number the type that Polars does when it meets no column.
func withOwnType(c *frames.Column) *frames.Column {
	if !c.Weak {
		return c
	}
	d := c.Clone()
	d.Weak, d.Defaulted = false, true
	switch {
	case !c.Is(contract.Int64):
	case frames.FitsIn(c, contract.Int32):
		d.Type = contract.Of(contract.Int32)
	case !c.Values.Closed:
		d.Type = contract.Type{}
	}
	return d
}

// supertype is the type that Polars gives a mix of columns.
func supertype(columns ...*frames.Column) contract.Type {
	result := &frames.Column{Weak: true}
	result.Type = contract.Of(contract.Null)
	strongFirst := slices.Clone(columns)
	slices.SortStableFunc(strongFirst, func(a, b *frames.Column) int { return map[bool]int{true: 1}[a.Weak] - map[bool]int{true: 1}[b.Weak] })
	for _, c := range strongFirst {
		if !c.Is(contract.Null) {
			t := pairType(result, c)
			result.Defaulted = (result.Weak || result.Defaulted) && (c.Weak || c.Defaulted) && (result.Defaulted || c.Defaulted)
			result.Type, result.Weak = t, result.Weak && c.Weak
		}
	}
	return result.Type
}

// supertypeOrText is supertype where whole columns are mixed, and numbers may become text.
func supertypeOrText(columns ...*frames.Column) contract.Type {
	isText := func(col *frames.Column) bool { return col.Is(contract.String) && !col.Coded }
	isOther := func(col *frames.Column) bool {
		return !isText(col) && !frames.IsPlainNumber(col.Type.Kind) && !col.Is(contract.Bool)
	}
	if slices.ContainsFunc(columns, isText) && !slices.ContainsFunc(columns, isOther) {
		return contract.Of(contract.String)
	}
	return supertype(columns...)
}

// bitwise is the type of "a ^ b", and of "a & b" or "a | b" for integers.
func bitwise(a, b *frames.Column) contract.Type {
	if a.Is(contract.Bool) && b.Is(contract.Bool) || a.Type.Kind.IsInteger() && b.Type.Kind.IsInteger() && !a.Weak {
		return pairType(a, b)
	}
	return contract.Type{}
}

// mayNarrow reports whether a result of Python's numbers may take the type of another column, as it does after some methods.
func mayNarrow(c, other *frames.Column) bool {
	kind := other.Type.Kind
	isNarrow := kind == contract.Float32 || c.Is(contract.Int32) && kind.IsInteger() && kind != contract.Int64
	return c.Defaulted && !other.Weak && isNarrow
}

func pairType(a, b *frames.Column) contract.Type {
	if a.Weak && !b.Weak {
		a, b = b, a
	}
	x, y := a.Type.Kind, b.Type.Kind
	switch {
	case x == contract.Null:
		return b.Type
	case y == contract.Null || a.Type.Equal(b.Type):
		return a.Type
	case mayNarrow(a, b) || mayNarrow(b, a):
	case x == contract.Bool && frames.IsPlainNumber(y) && !b.Weak:
		return b.Type
	case y == contract.Bool && frames.IsPlainNumber(x) && !a.Weak:
		return a.Type
	case !x.IsNumber() || !y.IsNumber():
	case x == contract.Float32 && b.Weak:
		return a.Type
	case x == contract.Float64 || y == contract.Float64:
		return contract.Of(contract.Float64)
	case x == contract.Decimal && y.IsInteger() && (b.Weak || a.Type.Precision == contract.MaxPrecision):
		return contract.DecimalOf(contract.MaxPrecision, a.Type.Scale)
	case x == contract.Float32 && ranges.IntegerBits[y] >= 32 || y == contract.Float32 && ranges.IntegerBits[x] >= 32:
		return contract.Of(contract.Float64)
	case b.Weak && frames.FitsIn(b, x):
		return a.Type
	case !b.Weak:
		return contract.Of(frames.CommonInteger(x, y))
	}
	return contract.Type{}
}

// arithmetic is the type of "a op b".
func arithmetic(op string, a, b *frames.Column) contract.Type {
	x, y := a.Type.Kind, b.Type.Kind
	exact := func(k contract.Kind) bool { return k == contract.Decimal || k.IsInteger() }
	switch {
	case op == "+" && x == contract.String && y == contract.String:
		return a.Type
	case op == "-" && (x == contract.Date32 || x.IsTimestamp()) && (x == y || isDateOrMicro(x) && isDateOrMicro(y)):
		return frames.Duration
	case a.Type.Equal(frames.Duration):
		return durationArithmetic(op, b)
	case op == "+" && x == contract.Bool && y == contract.Bool:
		return contract.Of(contract.UInt32)
	case (op == "+" || op == "*") && x == contract.Bool && frames.IsPlainNumber(y) && !b.Weak:
		return b.Type
	case (op == "+" || op == "*") && y == contract.Bool && frames.IsPlainNumber(x) && !a.Weak:
		return a.Type
	case (op == "+" || op == "-") && b.Type.Equal(frames.Duration) && (x == contract.Date32 || x == contract.TimestampMicro || x == contract.TimestampMicroUTC):
		return a.Type
	case !x.IsNumber() || !y.IsNumber():
		return contract.Type{}
	case op == "**" && !a.Weak && b.Weak && (x.IsFloat() || x.IsInteger() && y.IsInteger()):
		return a.Type
	case op == "**" && b.Weak && x.IsInteger():
		return contract.Of(contract.Float64)
	case op == "**" && !a.Weak && (x == contract.Float64 && frames.IsPlainNumber(y) || a.Type.Equal(b.Type) && frames.IsPlainNumber(x)):
		return a.Type
	case op == "**" && y == contract.Float64 && frames.IsWide(x):
		return b.Type
	case op == "**":
		return contract.Type{}
	case exact(x) && exact(y) && (x == contract.Decimal || y == contract.Decimal):
		return contract.DecimalOf(contract.MaxPrecision, max(a.Type.Scale, b.Type.Scale))
	case op == "/" && x.IsInteger() && y.IsInteger():
		return contract.Of(contract.Float64)
	}
	return pairType(a, b)
}

func isDateOrMicro(k contract.Kind) bool { return k == contract.Date32 || k == contract.TimestampMicro }

// durationArithmetic is the type of "duration op b".
func durationArithmetic(op string, b *frames.Column) contract.Type {
	switch isDuration := b.Type.Equal(frames.Duration); {
	case isDuration && op == "/":
		return contract.Of(contract.Float64)
	case isDuration && (op == "+" || op == "-"), frames.IsPlainNumber(b.Type.Kind) && (op == "*" || op == "/"):
		return frames.Duration
	}
	return contract.Type{}
}
