package duck

import (
	"fmt"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
)

// The driver has no name for this type.
const typeTimestampTZNS mapping.Type = 42

type scalar struct {
	id   mapping.Type
	kind contract.Kind
	name string
}

func (s scalar) asType() contract.Type {
	if s.kind == contract.Unsupported {
		return contract.Type{Kind: s.kind, Name: s.name}
	}
	return contract.Of(s.kind)
}

var scalars = []scalar{
	{mapping.TypeBoolean, contract.Bool, "BOOLEAN"},
	{mapping.TypeTinyInt, contract.Int8, "TINYINT"},
	{mapping.TypeSmallInt, contract.Int16, "SMALLINT"},
	{mapping.TypeInteger, contract.Int32, "INTEGER"},
	{mapping.TypeBigInt, contract.Int64, "BIGINT"},
	{mapping.TypeHugeInt, contract.Int128, "HUGEINT"},
	{mapping.TypeUTinyInt, contract.UInt8, "UTINYINT"},
	{mapping.TypeUSmallInt, contract.UInt16, "USMALLINT"},
	{mapping.TypeUInteger, contract.UInt32, "UINTEGER"},
	{mapping.TypeUBigInt, contract.UInt64, "UBIGINT"},
	{mapping.TypeUHugeInt, contract.UInt128, "UHUGEINT"},
	{mapping.TypeFloat, contract.Float32, "FLOAT"},
	{mapping.TypeDouble, contract.Float64, "DOUBLE"},
	{mapping.TypeVarchar, contract.String, "VARCHAR"},
	{mapping.TypeEnum, contract.String, "VARCHAR"},
	{mapping.TypeBlob, contract.Binary, "BLOB"},
	{mapping.TypeUUID, contract.UUID, "UUID"},
	{mapping.TypeDate, contract.Date32, "DATE"},
	{mapping.TypeTime, contract.Time, "TIME"},
	{mapping.TypeTimeNS, contract.TimeNano, "TIME_NS"},
	{mapping.TypeTimestampS, contract.TimestampSecond, "TIMESTAMP_S"},
	{mapping.TypeTimestampMS, contract.TimestampMilli, "TIMESTAMP_MS"},
	{mapping.TypeTimestamp, contract.TimestampMicro, "TIMESTAMP"},
	{mapping.TypeTimestampNS, contract.TimestampNano, "TIMESTAMP_NS"},
	{mapping.TypeTimestampTZ, contract.TimestampMicroUTC, "TIMESTAMPTZ"},
	{typeTimestampTZNS, contract.TimestampNanoUTC, "TIMESTAMPTZ_NS"},
	{mapping.TypeSQLNull, contract.Null, `"NULL"`},
	{mapping.TypeInterval, contract.Unsupported, "INTERVAL"},
	{mapping.TypeTimeTZ, contract.Unsupported, "TIMETZ"},
	{mapping.TypeBit, contract.Unsupported, "BIT"},
	{mapping.TypeBigNum, contract.Unsupported, "BIGNUM"},
	{mapping.TypeVariant, contract.Unsupported, "VARIANT"},
	{mapping.TypeGeometry, contract.Unsupported, "GEOMETRY"},
}

// TypeOf translates a logical type. Every part of it is nullable.
func TypeOf(t mapping.LogicalType) contract.Type {
	id := mapping.GetTypeId(t)
	for _, scalar := range scalars {
		if scalar.id == id {
			return scalar.asType()
		}
	}
	switch id {
	case mapping.TypeDecimal:
		return contract.DecimalOf(int(mapping.DecimalWidth(t)), int(mapping.DecimalScale(t)))
	case mapping.TypeList:
		return contract.ListOf(takeColumn("", mapping.ListTypeChildType(t)))
	case mapping.TypeArray:
		return contract.ListOf(takeColumn("", mapping.ArrayTypeChildType(t)))
	case mapping.TypeMap:
		return contract.MapOf(takeColumn("", mapping.MapTypeKeyType(t)), takeColumn("", mapping.MapTypeValueType(t)))
	case mapping.TypeStruct:
		return structOf(t)
	case mapping.TypeUnion:
		return contract.Type{Kind: contract.Unsupported, Name: "UNION"}
	}
	return contract.Type{}
}

// ScalarNamed reads the name that DuckDB prints for a type with no parts.
func ScalarNamed(name string) (contract.Type, bool) {
	if short, zoned := strings.CutSuffix(name, " WITH TIME ZONE"); zoned {
		name = short + "TZ"
	}
	for _, scalar := range scalars {
		if scalar.name == name {
			return scalar.asType(), true
		}
	}
	return contract.Type{}, false
}

func structOf(t mapping.LogicalType) contract.Type {
	fields := make([]contract.Column, mapping.StructTypeChildCount(t))
	for i := range fields {
		fields[i] = takeColumn(mapping.StructTypeChildName(t, mapping.IdxT(i)), mapping.StructTypeChildType(t, mapping.IdxT(i)))
		if fields[i].Name == "" {
			return contract.Type{Kind: contract.Unsupported, Name: "TUPLE"}
		}
	}
	return contract.StructOf(fields...)
}

// takeColumn destroys t.
func takeColumn(name string, t mapping.LogicalType) contract.Column {
	defer mapping.DestroyLogicalType(&t)
	return contract.Column{Name: name, Type: TypeOf(t), Nullable: true}
}

// ResultColumns gives a prepared statement's output columns.
func ResultColumns(statement mapping.PreparedStatement) []contract.Column {
	columns := make([]contract.Column, mapping.PreparedStatementColumnCount(statement))
	for i := range columns {
		at := mapping.IdxT(i)
		columns[i] = takeColumn(mapping.PreparedStatementColumnName(statement, at), mapping.PreparedStatementColumnLogicalType(statement, at))
	}
	return columns
}

// TypeName writes a type in SQL, and reports whether DuckDB has such a type.
func TypeName(t contract.Type) (string, bool) {
	if t.Kind == contract.Decimal {
		_, ok := t.Stored()
		return fmt.Sprintf("DECIMAL(%d, %d)", t.Precision, t.Scale), ok
	}
	if t.Kind.IsNested() {
		return nestedName(t)
	}
	for _, scalar := range scalars {
		if scalar.kind == t.Kind && (t.Kind != contract.Unsupported || t.Name == scalar.name) {
			return scalar.name, true
		}
	}
	if stored, ok := t.Stored(); ok && stored.Kind != t.Kind {
		return TypeName(stored)
	}
	return "", false
}

func nestedName(t contract.Type) (string, bool) {
	parts := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		name, ok := TypeName(field.Type)
		if !ok {
			return "", false
		}
		parts[i] = name
		if t.Kind == contract.Struct {
			parts[i] = Quote(field.Name) + " " + name
		}
	}
	if t.Kind == contract.List {
		return strings.Join(parts, "") + "[]", len(parts) == 1
	}
	return strings.ToUpper(t.Kind.String()) + "(" + strings.Join(parts, ", ") + ")", len(parts) > 0
}
