package frames

import "github.com/lakepact/lakepact/contract"

// field is a pyarrow.Field, and schema a pyarrow.Schema that the code builds.
type (
	field struct {
		name constant
		t    dtype
	}
	schema struct{ fields []field }
)

func init() {
	defineTypes("pyarrow", "", map[string]contract.Kind{
		"bool_": contract.Bool, "int8": contract.Int8, "int16": contract.Int16, "int32": contract.Int32, "int64": contract.Int64,
		"uint8": contract.UInt8, "uint16": contract.UInt16, "uint32": contract.UInt32, "uint64": contract.UInt64,
		"float32": contract.Float32, "float64": contract.Float64, "string utf8 large_string": contract.String,
		"binary large_binary": contract.Binary, "date32": contract.Date32,
	})
	define("pyarrow", map[string]operation{
		"timestamp": {"unit tz", func(c *call) value {
			unit, _ := c.option("unit", "")
			return dtype{Type: timestampOf(unit, c.arg("tz"))}
		}},
		"decimal128": {"precision scale", func(c *call) value { return dtype{Type: decimalOf(c.arg("precision"), c.arg("scale"))} }},
		"list_": {"value_type", func(c *call) value {
			return dtype{Type: contract.ListOf(contract.Column{Type: arrowType(c.arg("value_type")), Nullable: true})}
		}},
		"field":  {"name type nullable", func(c *call) value { return newField(c.arg("name"), c.arg("type")) }},
		"schema": {"fields", newSchema},
	})
}

var arrowAliases = map[string]contract.Kind{
	"bool": contract.Bool, "int8": contract.Int8, "int16": contract.Int16, "int32": contract.Int32, "int64": contract.Int64,
	"float": contract.Float32, "float32": contract.Float32, "double": contract.Float64, "float64": contract.Float64,
	"string": contract.String, "str": contract.String, "date32": contract.Date32,
	"timestamp[us]": contract.TimestampMicro, "timestamp[ns]": contract.TimestampNano,
}

func arrowType(v value) contract.Type {
	if name, ok := asText(v); ok {
		return contract.Of(arrowAliases[name.text])
	}
	t, _ := v.(dtype)
	return t.Type
}

func newField(name, t value) value {
	if known, ok := asText(name); ok {
		return &field{known, dtype{Type: arrowType(t)}}
	}
	return nil
}

func newSchema(c *call) value {
	all, ok := items(c.arg("fields"))
	types, isDict := entriesOf(c.arg("fields"))
	s := &schema{}
	for i, item := range all {
		if pair, isPair := items(item); isPair && len(pair) == 2 {
			item = newField(pair[0], pair[1])
		} else if isDict {
			item = newField(item, types.values[i])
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

// arrowNumber is the type in which PyArrow combines two numbers that are not decimals.
func arrowNumber(a, b *column) contract.Type {
	x, y := a.Type.Kind, b.Type.Kind
	switch {
	case !x.IsNumber() || !y.IsNumber():
		return contract.Type{}
	case x == contract.Float64 || y == contract.Float64:
		return contract.Of(contract.Float64)
	case !isPlainNumber(x) || !isPlainNumber(y):
		return contract.Type{}
	case x == contract.Float32 || y == contract.Float32:
		return contract.Of(contract.Float32)
	}
	return contract.Of(commonInteger(x, y))
}

func arrowArithmetic(op string, a, b *column) contract.Type {
	x, y := a.Type, b.Type
	if x.Kind != contract.Decimal || y.Kind != contract.Decimal {
		return arrowNumber(a, b)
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

// arrowCommon is the type of a choice among columns.
func arrowCommon(columns ...*column) contract.Type {
	if t := sameType(columns...); t.Known() || len(columns) != 2 {
		return t
	}
	return arrowNumber(columns[0], columns[1])
}

func arrowSum(c *column) contract.Type {
	switch kind := c.Type.Kind; {
	case kind == contract.Bool || isUnsigned(kind):
		return contract.Of(contract.UInt64)
	case kind.IsInteger():
		return givesInt64(c)
	case kind.IsFloat():
		return givesFloat64(c)
	case kind == contract.Decimal:
		return contract.DecimalOf(contract.MaxPrecision, c.Type.Scale)
	}
	return contract.Type{}
}

func arrowMean(c *column) contract.Type {
	if isPlainNumber(c.Type.Kind) || c.is(contract.Bool) {
		return givesFloat64(c)
	}
	return sameIf(func(k contract.Kind) bool { return k == contract.Decimal })(c)
}
