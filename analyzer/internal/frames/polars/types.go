package polars

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/contract"
)

func defineTypes(reg *frames.Registry) {
	reg.DefineTypes("polars", frames.Property, map[string]contract.Kind{
		"Boolean": contract.Bool, "Int8": contract.Int8, "Int16": contract.Int16, "Int32": contract.Int32, "Int64": contract.Int64,
		"UInt8": contract.UInt8, "UInt16": contract.UInt16, "UInt32": contract.UInt32, "UInt64": contract.UInt64,
		"Float32": contract.Float32, "Float64": contract.Float64, "String Utf8": contract.String, "Binary": contract.Binary,
		"Date": contract.Date32, "Time": contract.TimeNano, "Datetime": contract.TimestampMicro,
	})
	reg.Define("polars", map[string]frames.Operation{
		"Datetime()": {Params: "time_unit time_zone", Run: func(c *frames.Call) frames.Value {
			unit, _ := c.Option("time_unit", "us")
			return frames.DType{Type: frames.TimestampOf(unit, c.Arg("time_zone"))}
		}},
		"Decimal": {Params: "precision scale", Run: func(c *frames.Call) frames.Value {
			return frames.DType{Type: frames.DecimalOf(c.Arg("precision"), c.Arg("scale"))}
		}},
		"Enum":        {Params: "categories", Run: func(*frames.Call) frames.Value { return codedText }},
		"Categorical": {Params: frames.Property, Run: func(*frames.Call) frames.Value { return codedText }},
		"Struct":      {Params: "fields", Run: structType},
		"List": {Params: "inner", Run: func(c *frames.Call) frames.Value {
			inner := dtypeOf(c.Arg("inner"))
			return frames.DType{Type: listOf(inner.Type), Coded: inner.Coded}
		}},
	})
}

var pythonTypes = map[frames.External]contract.Kind{
	"builtins.int": contract.Int64, "builtins.float": contract.Float64, "builtins.str": contract.String, "builtins.bool": contract.Bool,
	"datetime.date": contract.Date32,
}

var codedText = frames.DType{Type: contract.Of(contract.String), Coded: true}

func dtypeOf(v frames.Value) frames.DType {
	if name, ok := v.(frames.External); ok {
		return frames.DType{Type: contract.Of(pythonTypes[name])}
	}
	t, _ := v.(frames.DType)
	return t
}

func typeOf(v frames.Value) contract.Type { return dtypeOf(v).Type }

func structType(c *frames.Call) frames.Value {
	types, isDict := frames.EntriesOf(c.Arg("fields"))
	names, ok := frames.TextsOf(c.Arg("fields"))
	if !isDict || !ok {
		return nil
	}
	result := frames.DType{Type: contract.StructOf()}
	for i, name := range names {
		t := dtypeOf(types.Values[i])
		result.Fields = append(result.Fields, contract.Column{Name: name.Text, Type: t.Type, Nullable: true})
		result.Coded = result.Coded || t.Coded
	}
	return result
}

// changedKinds are the Arrow types that Polars turns into others.
var changedKinds = map[contract.Kind]contract.Kind{
	contract.Time: contract.TimeNano, contract.TimeSecond: contract.TimeNano, contract.TimeMilli: contract.TimeNano,
	contract.TimestampSecond: contract.TimestampMilli, contract.TimestampSecondUTC: contract.TimestampMilliUTC,
	contract.Date64: contract.TimestampMilli, contract.FixedBinary: contract.Binary,
	contract.UUID: contract.Unknown, contract.Map: contract.Unknown, contract.Float16: contract.Unknown, contract.Unsupported: contract.Unknown,
}

// ConvertColumn is an Arrow column as Polars holds it.
func ConvertColumn(c *frames.Column) *frames.Column {
	return c.WithType(frames.Retyped(c.Type, changedKinds), frames.Because(c.At, "the type that Polars gives %q is not known", c.Name)).Holding(c)
}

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

// float is the type of a mean or a root.
func float(c *frames.Column) contract.Type {
	if kind := c.Type.Kind; kind.IsInteger() || kind == contract.Decimal || kind == contract.Bool {
		return frames.GivesFloat64(c)
	}
	return frames.SameIf(contract.Kind.IsFloat)(c)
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

// TypeName spells a declared type as an attribute of the polars module.
func TypeName(t contract.Type) (string, bool) {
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
