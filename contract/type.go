package contract

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is the outermost shape of a type. Its text form is stable; its number is not.
type Kind uint8

// Unknown is a type that could not be worked out. It is never an error.
// A contract declares only the kinds from Bool to Any. Engines may also
// produce those after Any. Encodings (large, view, dictionary, run-end) have no
// kind of their own: they take their plain type's.
const (
	Unknown Kind = iota
	Bool
	Int32
	Int64
	Float32
	Float64
	Decimal
	String
	Binary
	UUID
	Date32
	Time
	TimestampMicro
	TimestampMicroUTC
	TimestampNano
	TimestampNanoUTC
	List
	Map
	Struct
	Any

	Null
	Int8
	Int16
	Int128
	UInt8
	UInt16
	UInt32
	UInt64
	UInt128
	Float16
	FixedBinary
	Date64
	TimeSecond
	TimeMilli
	TimeNano
	TimestampSecond
	TimestampSecondUTC
	TimestampMilli
	TimestampMilliUTC
	Unsupported
)

// MaxPrecision is the most digits that a stored decimal can have.
const MaxPrecision = 38

var kindNames = []string{
	"Unknown", "Bool", "Int32", "Int64", "Float32", "Float64", "Decimal", "String", "Binary", "UUID",
	"Date32", "Time", "TimestampMicro", "TimestampMicroUTC", "TimestampNano", "TimestampNanoUTC",
	"List", "Map", "Struct", "Any",
	"Null", "Int8", "Int16", "Int128", "UInt8", "UInt16", "UInt32", "UInt64", "UInt128", "Float16",
	"FixedBinary", "Date64", "TimeSecond", "TimeMilli", "TimeNano",
	"TimestampSecond", "TimestampSecondUTC", "TimestampMilli", "TimestampMilliUTC", "Unsupported",
}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return kindNames[Unknown]
	}
	return kindNames[k]
}

// MarshalText writes the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(kindNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown type %q", text)
	}
	*k = Kind(i)
	return nil
}

// IsInteger reports whether k is a signed or unsigned integer of any width.
func (k Kind) IsInteger() bool { return k == Int32 || k == Int64 || k >= Int8 && k <= UInt128 }

// IsFloat reports whether k is a binary floating-point number.
func (k Kind) IsFloat() bool { return k == Float16 || k == Float32 || k == Float64 }

// IsNumber reports whether k is an integer, a float or a decimal.
func (k Kind) IsNumber() bool { return k.IsInteger() || k.IsFloat() || k == Decimal }

// IsTimestamp reports whether k is a timestamp of any unit, with or without a zone.
func (k Kind) IsTimestamp() bool {
	return k >= TimestampMicro && k <= TimestampNanoUTC || k >= TimestampSecond && k <= TimestampMilliUTC
}

// IsZoned reports whether k is a timestamp with a time zone.
func (k Kind) IsZoned() bool {
	return k == TimestampSecondUTC || k == TimestampMilliUTC || k == TimestampMicroUTC || k == TimestampNanoUTC
}

// IsTemporal reports whether k is a date, a time or a timestamp.
func (k Kind) IsTemporal() bool {
	return k.IsTimestamp() || k == Date32 || k == Time || k >= Date64 && k <= TimeNano
}

// IsNested reports whether k is a list, a map or a struct.
func (k Kind) IsNested() bool { return k == List || k == Map || k == Struct }

// Type is a declared or produced type. The zero value is Unknown.
type Type struct {
	Kind Kind `json:"kind"`
	// Precision and Scale belong to a Decimal.
	Precision int `json:"precision,omitempty"`
	Scale     int `json:"scale,omitempty"`
	// Size is a FixedBinary's length in bytes.
	Size int `json:"size,omitempty"`
	// Fields holds a List's element, a Map's key and value, or a Struct's fields.
	Fields []Column `json:"fields,omitempty"`
	// Name is the engine's name for an Unsupported type.
	Name string `json:"name,omitempty"`
	// Untyped marks a stored String that was produced as Null. It holds only nulls,
	// and is cast as Null is. Equal and String ignore the mark.
	Untyped bool `json:"untyped,omitempty"`
}

// Of returns the type of a kind that takes no arguments.
func Of(kind Kind) Type { return Type{Kind: kind} }

// DecimalOf returns a decimal with this many digits, scale of them after the point.
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}

// ListOf returns a list of element, whose name is ignored.
func ListOf(element Column) Type {
	element.Name = "element"
	return Type{Kind: List, Fields: []Column{element}}
}

// MapOf returns a map from key to value, whose names are ignored.
func MapOf(key, value Column) Type {
	key.Name, key.Nullable, value.Name = "key", false, "value"
	return Type{Kind: Map, Fields: []Column{key, value}}
}

// StructOf returns a struct of these fields.
func StructOf(fields ...Column) Type { return Type{Kind: Struct, Fields: fields} }

// String gives the form that commands print, such as List(Decimal(12,2)).
// A 128-bit integer reads as the decimal that stores it.
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("Decimal(%d,%d)", t.Precision, t.Scale)
	case Int128, UInt128:
		return DecimalOf(MaxPrecision, 0).String()
	case FixedBinary:
		return fmt.Sprintf("FixedBinary(%d)", t.Size)
	case Unsupported:
		return t.Name
	case List, Map, Struct:
		parts := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			parts[i] = field.Type.String()
			if t.Kind == Struct {
				parts[i] = field.Name + " " + parts[i]
			}
		}
		return t.Kind.String() + "(" + strings.Join(parts, ",") + ")"
	}
	return t.Kind.String()
}

// Equal reports whether two types have the same shape and field names.
// Nullability, docs and constraints inside them do not count.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale && t.Size == u.Size && t.Name == u.Name &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Column) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// Known reports whether the type holds no Unknown and no Any at any depth.
func (t Type) Known() bool {
	return t.Kind != Unknown && t.Kind != Any &&
		!slices.ContainsFunc(t.Fields, func(field Column) bool { return !field.Type.Known() })
}

var storedAs = map[Kind]Type{
	Null: Of(String), Int8: Of(Int32), Int16: Of(Int32), UInt8: Of(Int32), UInt16: Of(Int32), UInt32: Of(Int64),
	UInt64: DecimalOf(20, 0), Int128: DecimalOf(MaxPrecision, 0), UInt128: DecimalOf(MaxPrecision, 0),
	Float16: Of(Float32), FixedBinary: Of(Binary), Date64: Of(Date32),
	TimeSecond: Of(Time), TimeMilli: Of(Time), TimeNano: Of(Time),
	TimestampSecond: Of(TimestampMicro), TimestampMilli: Of(TimestampMicro),
	TimestampSecondUTC: Of(TimestampMicroUTC), TimestampMilliUTC: Of(TimestampMicroUTC),
}

// Stored returns the declarable type that an undeclared column of type t is
// cast to, and false if Iceberg cannot hold it. Unknown and Any stay as they are.
func (t Type) Stored() (Type, bool) {
	if stored, ok := storedAs[t.Kind]; ok {
		return stored, true
	}
	switch t.Kind {
	case Unsupported:
		return t, false
	case Decimal:
		return t, t.Precision <= MaxPrecision && t.Scale >= 0 && t.Scale <= t.Precision
	case List, Map, Struct:
		stored := Type{Kind: t.Kind, Fields: slices.Clone(t.Fields)}
		for i, field := range stored.Fields {
			var ok bool
			stored.Fields[i].Type, ok = field.Type.Stored()
			if !ok {
				return t, false
			}
		}
		return stored, len(t.Fields) > 0
	}
	return t, true
}
