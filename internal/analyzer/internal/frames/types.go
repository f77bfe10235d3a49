package frames

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

// DType is a library's object for a type. name is the row that made it.
type DType struct {
	contract.Type
	name    string
	Storage Storage
	// Coded is as for a column.
	Coded bool
}

// KindIs makes the test for one kind.
func KindIs(kind contract.Kind) func(contract.Kind) bool {
	return func(k contract.Kind) bool { return k == kind }
}

// IsPlainNumber reports whether k is an integer or a float.
func IsPlainNumber(k contract.Kind) bool { return k.IsInteger() || k.IsFloat() }

// IsWide reports whether k is Int64 or Float64.
func IsWide(k contract.Kind) bool { return k == contract.Int64 || k == contract.Float64 }

// CommonInteger is the narrowest integer of up to 64 bits that holds both, or Unknown.
func CommonInteger(a, b contract.Kind) contract.Kind {
	if ranges.IntegerBits[a] == 0 || ranges.IntegerBits[b] == 0 {
		return contract.Unknown
	}
	if ranges.IsUnsigned(a) && !ranges.IsUnsigned(b) {
		a, b = b, a
	}
	if ranges.IsUnsigned(a) == ranges.IsUnsigned(b) || ranges.IntegerBits[a] > ranges.IntegerBits[b] {
		return slices.MaxFunc([]contract.Kind{a, b}, func(x, y contract.Kind) int { return ranges.IntegerBits[x] - ranges.IntegerBits[y] })
	}
	return map[int]contract.Kind{8: contract.Int16, 16: contract.Int32, 32: contract.Int64}[ranges.IntegerBits[b]]
}

// FitsIn reports whether every value of a Python integer is known to be one of a kind.
func FitsIn(c *Column, kind contract.Kind) bool {
	if kind == contract.Int64 {
		return true
	}
	return ranges.IntegerBits[kind] > 0 && c.Values.Closed && !slices.ContainsFunc(c.Values.Known, func(l facts.Literal) bool {
		_, err := strconv.ParseInt(l.Value.Text, 10, ranges.IntegerBits[kind])
		if ranges.IsUnsigned(kind) {
			_, err = strconv.ParseUint(l.Value.Text, 10, ranges.IntegerBits[kind])
		}
		return err != nil
	})
}

// Timestamps holds, by unit, the kind without a zone and the kind with one.
var Timestamps = map[string][2]contract.Kind{
	"s":  {contract.TimestampSecond, contract.TimestampSecondUTC},
	"ms": {contract.TimestampMilli, contract.TimestampMilliUTC},
	"us": {contract.TimestampMicro, contract.TimestampMicroUTC},
	"ns": {contract.TimestampNano, contract.TimestampNanoUTC},
}

// TimestampOf is the timestamp type with a unit and a zone, which may be absent.
func TimestampOf(unit string, zone Value) contract.Type {
	if _, named := AsText(zone); named {
		return contract.Of(Timestamps[unit][1])
	}
	if IsAbsent(zone) {
		return contract.Of(Timestamps[unit][0])
	}
	return contract.Type{}
}

// DecimalOf reads a decimal type from two arguments.
func DecimalOf(precision, scale Value) contract.Type {
	p, okP := AsInt(precision)
	s, okS := AsInt(scale)
	if okP && (okS || scale == nil) {
		return contract.DecimalOf(p, s)
	}
	return contract.Type{}
}

// Retyped replaces kinds at every depth.
func Retyped(t contract.Type, kinds map[contract.Kind]contract.Kind) contract.Type {
	if kind, ok := kinds[t.Kind]; ok {
		return contract.Of(kind)
	}
	if t.Kind == contract.Int128 {
		return contract.DecimalOf(contract.MaxPrecision, 0)
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = Retyped(field.Type, kinds)
	}
	return t
}

// Widens reports whether both types are integers, and the second holds every value of the first.
func Widens(from, to contract.Type) bool {
	return to.Kind.IsInteger() && CommonInteger(from.Kind, to.Kind) == to.Kind
}
