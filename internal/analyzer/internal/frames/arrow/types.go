package arrow

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
)

// field is a pyarrow.Field, and schema a pyarrow.Schema that the code builds.
type (
	field struct {
		name frames.Constant
		t    frames.DType
	}
	schema struct{ fields []field }
)

func defineTypes(reg *frames.Registry) {
	reg.DefineTypes("pyarrow", "", map[string]contract.Kind{
		"bool_": contract.Bool, "int8": contract.Int8, "int16": contract.Int16, "int32": contract.Int32, "int64": contract.Int64,
		"uint8": contract.UInt8, "uint16": contract.UInt16, "uint32": contract.UInt32, "uint64": contract.UInt64,
		"float32": contract.Float32, "float64": contract.Float64, "string utf8 large_string": contract.String,
		"binary large_binary": contract.Binary, "date32": contract.Date32,
	})
	reg.Define("pyarrow", map[string]frames.Operation{
		"timestamp": {Params: "unit tz", Run: func(c *frames.Call) frames.Value {
			unit, _ := c.Option("unit", "")
			return frames.DType{Type: frames.TimestampOf(unit, c.Arg("tz"))}
		}},
		"decimal128": {Params: "precision scale", Run: func(c *frames.Call) frames.Value {
			return frames.DType{Type: frames.DecimalOf(c.Arg("precision"), c.Arg("scale"))}
		}},
		"list_ large_list": {Params: "value_type", Run: func(c *frames.Call) frames.Value {
			return frames.DType{Type: contract.ListOf(contract.Column{Type: TypeOf(c.Arg("value_type")), Nullable: true})}
		}},
		"field":  {Params: "name type nullable", Run: func(c *frames.Call) frames.Value { return newField(c.Arg("name"), c.Arg("type")) }},
		"schema": {Params: "fields", Run: newSchema},
	})
}

// Aliases holds the types that PyArrow takes by name.
var Aliases = map[string]contract.Kind{
	"bool": contract.Bool, "int8": contract.Int8, "int16": contract.Int16, "int32": contract.Int32, "int64": contract.Int64,
	"float": contract.Float32, "float32": contract.Float32, "double": contract.Float64, "float64": contract.Float64,
	"string": contract.String, "str": contract.String, "date32": contract.Date32,
	"timestamp[us]": contract.TimestampMicro, "timestamp[ns]": contract.TimestampNano,
}

// TypeOf reads a PyArrow type, or its name.
func TypeOf(v frames.Value) contract.Type {
	if name, ok := frames.AsText(v); ok {
		return contract.Of(Aliases[name.Text])
	}
	t, _ := v.(frames.DType)
	return t.Type
}

func newField(name, t frames.Value) frames.Value {
	if known, ok := frames.AsText(name); ok {
		return &field{known, frames.DType{Type: TypeOf(t)}}
	}
	return nil
}

func newSchema(c *frames.Call) frames.Value {
	all, ok := frames.ItemsOf(c.Arg("fields"))
	types, isDict := frames.EntriesOf(c.Arg("fields"))
	s := &schema{}
	for i, item := range all {
		if pair, isPair := frames.ItemsOf(item); isPair && len(pair) == 2 {
			item = newField(pair[0], pair[1])
		} else if isDict {
			item = newField(item, types.Values[i])
		}
		f, isField := item.(*field)
		if !isField {
			return nil
		}
		s.fields = append(s.fields, *f)
	}
	if !ok {
		return nil
	}
	return s
}

// commonNumber is the type in which PyArrow combines two numbers that are not decimals.
func commonNumber(a, b *frames.Column) contract.Type {
	x, y := a.Type.Kind, b.Type.Kind
	switch {
	case !x.IsNumber() || !y.IsNumber():
		return contract.Type{}
	case x == contract.Float64 || y == contract.Float64:
		return contract.Of(contract.Float64)
	case !frames.IsPlainNumber(x) || !frames.IsPlainNumber(y):
		return contract.Type{}
	case x == contract.Float32 || y == contract.Float32:
		return contract.Of(contract.Float32)
	}
	return contract.Of(frames.CommonInteger(x, y))
}

func arithmetic(op string, a, b *frames.Column) contract.Type {
	x, y := a.Type, b.Type
	if op == "-" && x.Equal(y) && (x.Kind == contract.TimestampMicro || x.Kind == contract.TimestampMicroUTC) {
		return frames.Duration
	}
	if x.Kind != contract.Decimal || y.Kind != contract.Decimal {
		return commonNumber(a, b)
	}
	scale := max(x.Scale, y.Scale)
	switch op {
	case "+", "-":
		return contract.DecimalOf(max(x.Precision-x.Scale, y.Precision-y.Scale)+scale+1, scale)
	case "*":
		return contract.DecimalOf(x.Precision+y.Precision+1, x.Scale+y.Scale)
	}
	return contract.Type{}
}

// common is the type of a choice among columns.
func common(columns ...*frames.Column) contract.Type {
	if t := frames.SameType(columns...); t.Known() || len(columns) != 2 {
		return t
	}
	return commonNumber(columns[0], columns[1])
}

func sum(c *frames.Column) contract.Type {
	switch kind := c.Type.Kind; {
	case kind == contract.Bool || ranges.IsUnsigned(kind):
		return contract.Of(contract.UInt64)
	case kind.IsInteger():
		return frames.GivesInt64(c)
	case kind.IsFloat():
		return frames.GivesFloat64(c)
	case kind == contract.Decimal:
		return contract.DecimalOf(contract.MaxPrecision, c.Type.Scale)
	}
	return contract.Type{}
}

func mean(c *frames.Column) contract.Type {
	if frames.IsPlainNumber(c.Type.Kind) || c.Is(contract.Bool) {
		return frames.GivesFloat64(c)
	}
	return frames.SameIf(frames.KindIs(contract.Decimal))(c)
}

func product(c *frames.Column) contract.Type {
	if !frames.IsPlainNumber(c.Type.Kind) {
		return contract.Type{}
	}
	return sum(c)
}
