package polars

import (
	"fmt"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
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

// coded is col, with its text held as codes or not.
func coded(col *frames.Column, is bool) *frames.Column {
	col = col.Clone()
	col.Coded = is
	return col
}

// statedType is the type of values that are given with it, unless they may decide a part of it.
func statedType(v frames.Value) frames.DType {
	if t := dtypeOf(v); t.Kind != contract.TimestampMicro {
		return t
	}
	return frames.DType{}
}
