package foreign

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
)

// dtype is a declared type, with the kinds of column that pass for it. The zero value knows nothing, and refuses nothing.
type dtype struct {
	contract.Type
	accepts []contract.Kind
	// vague means that a column which passes may have another type.
	vague bool
}

func exactly(kind contract.Kind) dtype {
	return dtype{Type: contract.Of(kind), accepts: []contract.Kind{kind}}
}

// anyOf is a family of types, which shows as its first.
func anyOf(kinds ...contract.Kind) dtype {
	return dtype{Type: contract.Of(kinds[0]), accepts: kinds, vague: true}
}

// anyShape is a kind whose digits or parts are not known.
func anyShape(kind contract.Kind) dtype { return dtype{accepts: []contract.Kind{kind}} }

var (
	anyInteger = anyOf(contract.Int64, contract.Int8, contract.Int16, contract.Int32, contract.Int128,
		contract.UInt8, contract.UInt16, contract.UInt32, contract.UInt64, contract.UInt128)
	anyFloat     = anyOf(contract.Float64, contract.Float32, contract.Float16)
	anyTimestamp = anyOf(contract.TimestampMicro, contract.TimestampSecond, contract.TimestampMilli, contract.TimestampNano,
		contract.TimestampSecondUTC, contract.TimestampMilliUTC, contract.TimestampMicroUTC, contract.TimestampNanoUTC)
)

// polarsKinds has the types that take no arguments, as Polars and dataframely name them. A category counts as a string, as it does in a frame's facts.
var polarsKinds = map[string]contract.Kind{
	"Boolean": contract.Bool, "Bool": contract.Bool, "Int8": contract.Int8, "Int16": contract.Int16, "Int32": contract.Int32, "Int64": contract.Int64,
	"UInt8": contract.UInt8, "UInt16": contract.UInt16, "UInt32": contract.UInt32, "UInt64": contract.UInt64,
	"Float32": contract.Float32, "Float64": contract.Float64, "Binary": contract.Binary, "Date": contract.Date32, "Time": contract.TimeNano,
	"String": contract.String, "Utf8": contract.String, "Categorical": contract.String, "Enum": contract.String,
}

// pythonKinds has what Polars makes of Python's own types.
var pythonKinds = map[string]contract.Kind{
	"builtins.bool": contract.Bool, "builtins.int": contract.Int64, "builtins.float": contract.Float64, "builtins.str": contract.String,
	"builtins.bytes": contract.Binary, "datetime.date": contract.Date32, "datetime.time": contract.TimeNano,
}

// polarsType reads one of Polars's types. It goes by the name alone, so that what has arguments is vague.
func polarsType(v *Value) dtype {
	top, name := v.split()
	switch kind, plain := polarsKinds[name]; {
	case top != "polars":
	case plain:
		return exactly(kind)
	case name == "Datetime":
		return anyTimestamp
	case name == "Decimal":
		return anyShape(contract.Decimal)
	case name == "List":
		return anyShape(contract.List)
	case name == "Struct":
		return anyShape(contract.Struct)
	}
	return dtype{}
}

// pandasKinds has the types of NumPy, pandas and Pandera in lower case, without a final "Dtype" or underscore.
var pandasKinds = map[string]contract.Kind{
	"int": contract.Int64, "int8": contract.Int8, "int16": contract.Int16, "int32": contract.Int32, "int64": contract.Int64,
	"uint8": contract.UInt8, "uint16": contract.UInt16, "uint32": contract.UInt32, "uint64": contract.UInt64,
	"float": contract.Float64, "float32": contract.Float32, "float64": contract.Float64,
	"bool": contract.Bool, "boolean": contract.Bool, "str": contract.String, "string": contract.String,
}

func pandasType(v *Value) dtype {
	top, name := v.split()
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), "dtype"), "_")
	switch kind, plain := pandasKinds[name]; {
	case !slices.Contains([]string{"builtins", "datetime", "numpy", "pandas", "pandera"}, top):
	case plain:
		return exactly(kind)
	case name == "timestamp" || name == "datetime" || name == "datetime64" || name == "datetimetz":
		return anyTimestamp
	case name == "date":
		return dtype{Type: contract.Of(contract.Date32), vague: true}
	}
	return dtype{}
}
