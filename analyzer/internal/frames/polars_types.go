package frames

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
)

func init() {
	defineTypes("polars", property, map[string]contract.Kind{
		"Boolean": contract.Bool, "Int8": contract.Int8, "Int16": contract.Int16, "Int32": contract.Int32, "Int64": contract.Int64,
		"UInt8": contract.UInt8, "UInt16": contract.UInt16, "UInt32": contract.UInt32, "UInt64": contract.UInt64,
		"Float32": contract.Float32, "Float64": contract.Float64, "String Utf8 Categorical": contract.String, "Binary": contract.Binary,
		"Date": contract.Date32, "Time": contract.TimeNano, "Datetime": contract.TimestampMicro,
	})
	define("polars", map[string]operation{
		"Datetime()": {"time_unit time_zone", func(c *call) value {
			unit, _ := c.option("time_unit", "us")
			return dtype{Type: timestampOf(unit, c.arg("time_zone"))}
		}},
		"Decimal": {"precision scale", func(c *call) value { return dtype{Type: decimalOf(c.arg("precision"), c.arg("scale"))} }},
		"Enum":    {"categories", func(*call) value { return dtype{Type: contract.Of(contract.String)} }},
		"List": {"inner", func(c *call) value {
			return dtype{Type: contract.ListOf(contract.Column{Type: polarsType(c.arg("inner")), Nullable: true})}
		}},
	})
}

var pythonTypes = map[external]contract.Kind{
	"builtins.int": contract.Int64, "builtins.float": contract.Float64, "builtins.str": contract.String, "builtins.bool": contract.Bool,
}

func polarsType(v value) contract.Type {
	switch v := v.(type) {
	case dtype:
		return v.Type
	case external:
		return contract.Of(pythonTypes[v])
	}
	return contract.Type{}
}

// polarsHolds are the Arrow types that Polars turns into others.
var polarsHolds = map[contract.Kind]contract.Kind{
	contract.Time: contract.TimeNano, contract.TimeSecond: contract.TimeNano, contract.TimeMilli: contract.TimeNano,
	contract.TimestampSecond: contract.TimestampMilli, contract.TimestampSecondUTC: contract.TimestampMilliUTC,
	contract.Date64: contract.TimestampMilli, contract.FixedBinary: contract.Binary,
	contract.UUID: contract.Unknown, contract.Map: contract.Unknown, contract.Float16: contract.Unknown, contract.Unsupported: contract.Unknown,
}

func intoPolars(c *column) *column {
	return c.withType(retyped(c.Type, polarsHolds), cause(c.At, "the type that Polars gives %q is not known", c.Name))
}

// retyped replaces kinds at every depth.
func retyped(t contract.Type, kinds map[contract.Kind]contract.Kind) contract.Type {
	if kind, ok := kinds[t.Kind]; ok {
		return contract.Of(kind)
	}
	if t.Kind == contract.Int128 {
		return contract.DecimalOf(contract.MaxPrecision, 0)
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = retyped(field.Type, kinds)
	}
	return t
}

// settled gives a Python number the type that Polars does when it meets no column.
func settled(c *column) *column {
	if !c.weak {
		return c
	}
	d := c.clone()
	switch d.weak = false; {
	case !c.is(contract.Int64):
	case fits(c, contract.Int32):
		d.Type = contract.Of(contract.Int32)
	case !c.Values.Closed:
		d.Type = contract.Type{}
	}
	return d
}

// supertype is the type that Polars gives a mix of columns.
func supertype(columns ...*column) contract.Type {
	result := &column{weak: true}
	result.Type = contract.Of(contract.Null)
	strongFirst := slices.Clone(columns)
	slices.SortStableFunc(strongFirst, func(a, b *column) int { return map[bool]int{true: 1}[a.weak] - map[bool]int{true: 1}[b.weak] })
	for _, c := range strongFirst {
		if !c.is(contract.Null) {
			result.Type, result.weak = pairType(result, c), result.weak && c.weak
		}
	}
	return result.Type
}

func pairType(a, b *column) contract.Type {
	if a.weak && !b.weak {
		a, b = b, a
	}
	x, y := a.Type.Kind, b.Type.Kind
	switch {
	case x == contract.Null:
		return b.Type
	case y == contract.Null || a.Type.Equal(b.Type):
		return a.Type
	case !x.IsNumber() || !y.IsNumber():
	case x == contract.Float32 && b.weak:
		return a.Type
	case x == contract.Float64 || y == contract.Float64:
		return contract.Of(contract.Float64)
	case x == contract.Decimal && y.IsInteger() && (b.weak || a.Type.Precision == contract.MaxPrecision):
		return contract.DecimalOf(contract.MaxPrecision, a.Type.Scale)
	case x == contract.Float32 && integerBits[y] >= 32 || y == contract.Float32 && integerBits[x] >= 32:
		return contract.Of(contract.Float64)
	case b.weak && fits(b, x):
		return a.Type
	case !b.weak:
		return contract.Of(commonInteger(x, y))
	}
	return contract.Type{}
}

// polarsArithmetic is the type of "a op b".
func polarsArithmetic(op string, a, b *column) contract.Type {
	x, y := a.Type.Kind, b.Type.Kind
	exact := func(k contract.Kind) bool { return k == contract.Decimal || k.IsInteger() }
	switch {
	case op == "+" && x == contract.String && y == contract.String:
		return a.Type
	case op == "-" && x == y && (x == contract.Date32 || x.IsTimestamp()):
		return duration
	case (op == "+" || op == "-") && b.Type.Equal(duration) && (x == contract.Date32 || x == contract.TimestampMicro || x == contract.TimestampMicroUTC):
		return a.Type
	case !x.IsNumber() || !y.IsNumber():
		return contract.Type{}
	case op == "**" && !a.weak && b.weak && (x.IsFloat() || x.IsInteger() && y.IsInteger()):
		return a.Type
	case op == "**" && b.weak && x.IsInteger():
		return contract.Of(contract.Float64)
	case op == "**":
		return contract.Type{}
	case exact(x) && exact(y) && (x == contract.Decimal || y == contract.Decimal):
		return contract.DecimalOf(contract.MaxPrecision, max(a.Type.Scale, b.Type.Scale))
	case op == "/" && x.IsInteger() && y.IsInteger():
		return contract.Of(contract.Float64)
	}
	return pairType(a, b)
}

func polarsSum(c *column) contract.Type {
	switch kind := c.Type.Kind; {
	case kind == contract.Bool:
		return contract.Of(contract.UInt32)
	case kind == contract.Decimal:
		return contract.DecimalOf(contract.MaxPrecision, c.Type.Scale)
	case kind.IsInteger() && integerBits[kind] < 32:
		return givesInt64(c)
	}
	return sameIf(isPlainNumber)(c)
}

// polarsFloat is the type of a mean or a root.
func polarsFloat(c *column) contract.Type {
	if kind := c.Type.Kind; kind.IsInteger() || kind == contract.Decimal || kind == contract.Bool {
		return givesFloat64(c)
	}
	return sameIf(contract.Kind.IsFloat)(c)
}

func polarsDifference(c *column) contract.Type {
	if isUnsigned(c.Type.Kind) {
		return contract.Type{}
	}
	return polarsArithmetic("-", c, c)
}

// PolarsType spells a declared type as an attribute of the polars module.
func PolarsType(t contract.Type) (string, bool) {
	if t.Kind == contract.Decimal {
		return fmt.Sprintf("Decimal(%d, %d)", t.Precision, t.Scale), true
	}
	name, ok := map[contract.Kind]string{
		contract.Bool: "Boolean", contract.Int32: "Int32", contract.Int64: "Int64", contract.Float32: "Float32", contract.Float64: "Float64",
		contract.String: "String", contract.Binary: "Binary", contract.Date32: "Date",
		contract.TimestampMicro: `Datetime("us")`, contract.TimestampMicroUTC: `Datetime("us", "UTC")`,
	}[t.Kind]
	return name, ok
}
