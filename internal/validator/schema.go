package validator

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/lakepact/lakepact/contract"
)

var kindsByID = map[arrow.Type]contract.Kind{
	arrow.NULL: contract.Null, arrow.BOOL: contract.Bool,
	arrow.INT8: contract.Int8, arrow.INT16: contract.Int16, arrow.INT32: contract.Int32, arrow.INT64: contract.Int64,
	arrow.UINT8: contract.UInt8, arrow.UINT16: contract.UInt16, arrow.UINT32: contract.UInt32, arrow.UINT64: contract.UInt64,
	arrow.FLOAT16: contract.Float16, arrow.FLOAT32: contract.Float32, arrow.FLOAT64: contract.Float64,
	arrow.STRING: contract.String, arrow.LARGE_STRING: contract.String, arrow.STRING_VIEW: contract.String,
	arrow.BINARY: contract.Binary, arrow.LARGE_BINARY: contract.Binary, arrow.BINARY_VIEW: contract.Binary,
	arrow.DATE32: contract.Date32, arrow.DATE64: contract.Date64,
}

// These are indexed by arrow.TimeUnit.
var (
	timeKinds      = [...]contract.Kind{contract.TimeSecond, contract.TimeMilli, contract.Time, contract.TimeNano}
	timestampKinds = [...]contract.Kind{contract.TimestampSecond, contract.TimestampMilli, contract.TimestampMicro, contract.TimestampNano}
	zonedKinds     = [...]contract.Kind{
		contract.TimestampSecondUTC, contract.TimestampMilliUTC, contract.TimestampMicroUTC, contract.TimestampNanoUTC,
	}
)

// TypeOf returns the type of the values in an Arrow array, whatever their encoding.
func TypeOf(t arrow.DataType) contract.Type {
	if kind, ok := kindsByID[t.ID()]; ok {
		return contract.Of(kind)
	}
	switch t := t.(type) {
	case arrow.ExtensionType:
		return extensionTypeOf(t)
	case *arrow.DictionaryType:
		return TypeOf(t.ValueType)
	case *arrow.RunEndEncodedType:
		return TypeOf(t.Encoded())
	case arrow.DecimalType:
		return contract.DecimalOf(int(t.GetPrecision()), int(t.GetScale()))
	case *arrow.FixedSizeBinaryType:
		return contract.Type{Kind: contract.FixedBinary, Size: t.ByteWidth}
	case *arrow.Time32Type:
		return contract.Of(timeKinds[t.Unit])
	case *arrow.Time64Type:
		return contract.Of(timeKinds[t.Unit])
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return contract.Of(zonedKinds[t.Unit])
		}
		return contract.Of(timestampKinds[t.Unit])
	case *arrow.MapType:
		return contract.MapOf(columnOf(t.KeyField()), columnOf(t.ItemField()))
	case arrow.ListLikeType:
		return contract.ListOf(columnOf(t.ElemField()))
	case *arrow.StructType:
		return contract.StructOf(columnsOf(t.Fields())...)
	}
	return contract.Type{Kind: contract.Unsupported, Name: t.Name()}
}

// extensionTypeOf does not take an unfamiliar extension for its storage, whose values may mean something else.
func extensionTypeOf(t arrow.ExtensionType) contract.Type {
	switch t.ExtensionName() {
	case "arrow.uuid":
		return contract.Of(contract.UUID)
	case "arrow.json":
		return contract.Of(contract.String)
	case "arrow.bool8":
		return contract.Of(contract.Bool)
	}
	return contract.Type{Kind: contract.Unsupported, Name: t.ExtensionName()}
}

// ColumnsOf describes the fields of an Arrow schema. A column is nullable if its field says so.
func ColumnsOf(schema *arrow.Schema) []contract.Column { return columnsOf(schema.Fields()) }

func columnsOf(fields []arrow.Field) []contract.Column {
	columns := make([]contract.Column, len(fields))
	for i, field := range fields {
		columns[i] = columnOf(field)
	}
	return columns
}

func columnOf(field arrow.Field) contract.Column {
	column := contract.Column{Name: field.Name, Type: TypeOf(field.Type), Nullable: field.Nullable}
	// A pandas period or interval arrives as bare numbers, with its meaning in the metadata alone.
	if name, _ := field.Metadata.GetValue("ARROW:extension:name"); name == "pandas.period" || name == "pandas.interval" {
		column.Type = contract.Type{Kind: contract.Unsupported, Name: name}
	}
	return column
}

var arrowTypes = map[contract.Kind]arrow.DataType{
	contract.Bool:              arrow.FixedWidthTypes.Boolean,
	contract.Int32:             arrow.PrimitiveTypes.Int32,
	contract.Int64:             arrow.PrimitiveTypes.Int64,
	contract.Float32:           arrow.PrimitiveTypes.Float32,
	contract.Float64:           arrow.PrimitiveTypes.Float64,
	contract.String:            arrow.BinaryTypes.String,
	contract.Binary:            arrow.BinaryTypes.Binary,
	contract.UUID:              extensions.NewUUIDType(),
	contract.Date32:            arrow.FixedWidthTypes.Date32,
	contract.Time:              arrow.FixedWidthTypes.Time64us,
	contract.TimestampMicro:    &arrow.TimestampType{Unit: arrow.Microsecond},
	contract.TimestampMicroUTC: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	contract.TimestampNano:     &arrow.TimestampType{Unit: arrow.Nanosecond},
	contract.TimestampNanoUTC:  &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"},
}

// ArrowSchema returns the schema in which a Reader delivers these columns. It
// fails for a type that is not known or that Iceberg cannot hold.
func ArrowSchema(columns []contract.Column) (*arrow.Schema, error) {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		stored, ok := column.Type.Stored()
		if !ok || !stored.Known() {
			return nil, fmt.Errorf("column %q has type %s, which cannot be stored", column.Name, column.Type)
		}
		column.Type = stored
		fields[i] = arrowField(column)
	}
	return arrow.NewSchema(fields, nil), nil
}

func arrowField(column contract.Column) arrow.Field {
	return arrow.Field{Name: column.Name, Type: arrowType(column.Type), Nullable: column.Nullable}
}

func arrowType(t contract.Type) arrow.DataType {
	fields := make([]arrow.Field, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = arrowField(field)
	}
	switch t.Kind {
	case contract.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case contract.List:
		return arrow.ListOfField(fields[0])
	case contract.Map:
		entries := arrow.MapOf(fields[0].Type, fields[1].Type)
		entries.SetItemNullable(fields[1].Nullable)
		return entries
	case contract.Struct:
		return arrow.StructOf(fields...)
	}
	return arrowTypes[t.Kind]
}
