package parquetfile

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// Schema is an Iceberg schema laid out as Parquet columns.
type Schema struct {
	fields  []iceberg.NestedField
	parquet *schema.Schema
	leaves  []leaf
}

// leaf is one Parquet column: a primitive and the way down to it.
type leaf struct {
	path           []step
	name           string
	field          iceberg.NestedField
	physical       parquet.Type
	width          int // of a fixed-length byte array
	maxDef, maxRep uint8
}

// step enters a table's or struct's field, a list's element, or a map's key or value.
type step struct {
	child    int
	optional bool
}

// NewSchema lays out s as the Iceberg specification says, with its field ids.
func NewSchema(s *iceberg.Schema) (*Schema, error) {
	out := &Schema{fields: s.Fields()}
	nodes, err := out.nodes(out.fields, leaf{})
	if err != nil {
		return nil, err
	}
	root, err := schema.NewGroupNode("table", parquet.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, err
	}
	out.parquet = schema.NewSchema(root)
	return out, nil
}

func (s *Schema) nodes(fields []iceberg.NestedField, parent leaf) (schema.FieldList, error) {
	nodes := make(schema.FieldList, len(fields))
	for i, field := range fields {
		at := parent
		at.path = append(slices.Clip(at.path), step{child: i, optional: !field.Required})
		at.field, at.name = field, field.Name
		if len(parent.path) > 0 {
			at.name = parent.name + "." + field.Name
		}
		if at.maxDef >= math.MaxUint8-2 {
			return nil, fmt.Errorf("column %q is nested too deeply", at.name)
		}
		var err error
		if nodes[i], err = s.node(at); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (s *Schema) node(at leaf) (schema.Node, error) {
	field, repetition := at.field, parquet.Repetitions.Required
	if !field.Required {
		repetition = parquet.Repetitions.Optional
		at.maxDef++
	}
	switch t := field.Type.(type) {
	case *iceberg.StructType:
		children, err := s.nodes(t.FieldList, at)
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNode(field.Name, repetition, children, int32(field.ID))
	case *iceberg.ListType:
		return s.repeated(at, repetition, "list", schema.NewListLogicalType(), t.Fields())
	case *iceberg.MapType:
		return s.repeated(at, repetition, "key_value", schema.MapLogicalType{}, t.Fields())
	}
	var logical schema.LogicalType
	logical, at.physical, at.width = primitive(field.Type)
	if logical == nil {
		return nil, fmt.Errorf("column %q has the Iceberg type %s, which Lakepact cannot write", at.name, field.Type)
	}
	s.leaves = append(s.leaves, at)
	return schema.NewPrimitiveNodeLogical(field.Name, repetition, logical, at.physical, at.width, int32(field.ID))
}

func (s *Schema) repeated(at leaf, repetition parquet.Repetition, name string, logical schema.LogicalType, fields []iceberg.NestedField) (schema.Node, error) {
	at.maxDef++
	at.maxRep++
	children, err := s.nodes(fields, at)
	if err != nil {
		return nil, err
	}
	entries, err := schema.NewGroupNode(name, parquet.Repetitions.Repeated, children, -1)
	if err != nil {
		return nil, err
	}
	return schema.NewGroupNodeLogical(at.field.Name, repetition, schema.FieldList{entries}, logical, int32(at.field.ID))
}

func primitive(t iceberg.Type) (logical schema.LogicalType, physical parquet.Type, width int) {
	types, none := parquet.Types, schema.NoLogicalType{}
	switch t := t.(type) {
	case iceberg.BooleanType:
		return none, types.Boolean, -1
	case iceberg.Int32Type:
		return none, types.Int32, -1
	case iceberg.Int64Type:
		return none, types.Int64, -1
	case iceberg.Float32Type:
		return none, types.Float, -1
	case iceberg.Float64Type:
		return none, types.Double, -1
	case iceberg.StringType:
		return schema.StringLogicalType{}, types.ByteArray, -1
	case iceberg.BinaryType:
		return none, types.ByteArray, -1
	case iceberg.FixedType:
		return none, types.FixedLenByteArray, t.Len()
	case iceberg.UUIDType:
		return schema.UUIDLogicalType{}, types.FixedLenByteArray, 16
	case iceberg.DateType:
		return schema.DateLogicalType{}, types.Int32, -1
	case iceberg.TimeType:
		return schema.NewTimeLogicalType(false, schema.TimeUnitMicros), types.Int64, -1
	case iceberg.TimestampType:
		return schema.NewTimestampLogicalType(false, schema.TimeUnitMicros), types.Int64, -1
	case iceberg.TimestampTzType:
		return schema.NewTimestampLogicalType(true, schema.TimeUnitMicros), types.Int64, -1
	case iceberg.TimestampNsType:
		return schema.NewTimestampLogicalType(false, schema.TimeUnitNanos), types.Int64, -1
	case iceberg.TimestampTzNsType:
		return schema.NewTimestampLogicalType(true, schema.TimeUnitNanos), types.Int64, -1
	case iceberg.DecimalType:
		logical = schema.NewDecimalLogicalType(int32(t.Precision()), int32(t.Scale()))
		switch {
		case t.Precision() <= 9:
			return logical, types.Int32, -1
		case t.Precision() <= 18:
			return logical, types.Int64, -1
		}
		return logical, types.FixedLenByteArray, int(pqarrow.DecimalSize(int32(t.Precision())))
	}
	return nil, types.Undefined, -1
}

// Accepts returns an error unless batches of this Arrow schema can be written
// as they are. The encoder reads raw buffers, so nothing is ever converted.
func (s *Schema) Accepts(batch *arrow.Schema) error {
	if batch.NumFields() != len(s.fields) {
		return fmt.Errorf("the rows have %d columns, but the table has %d", batch.NumFields(), len(s.fields))
	}
	for i, field := range s.fields {
		if got := batch.Field(i); got.Name != field.Name || !holds(field.Type, got.Type) {
			return fmt.Errorf("column %q (%s) cannot be written as the table's %q (%s)", got.Name, got.Type, field.Name, field.Type)
		}
	}
	return nil
}

// plainTypes maps an Arrow type's text to the Iceberg type's.
var plainTypes = map[string]string{
	"bool": "boolean", "int32": "int", "int64": "long", "float32": "float", "float64": "double",
	"utf8": "string", "fixed_size_binary[16]": "uuid", "date32": "date", "time64[us]": "time",
	"timestamp[us]": "timestamp", "timestamp[us, tz=UTC]": "timestamptz",
	"timestamp[ns]": "timestamp_ns", "timestamp[ns, tz=UTC]": "timestamptz_ns",
}

func holds(want iceberg.Type, got arrow.DataType) bool {
	switch got := got.(type) {
	case arrow.ExtensionType:
		return holds(want, got.StorageType())
	case *arrow.Decimal128Type:
		return want.Equals(iceberg.DecimalTypeOf(int(got.Precision), int(got.Scale)))
	case *arrow.BinaryType:
		_, fixed := want.(iceberg.FixedType)
		return fixed || want == iceberg.BinaryType{}
	case *arrow.ListType:
		list, ok := want.(*iceberg.ListType)
		return ok && holds(list.Element, got.Elem())
	case *arrow.MapType:
		entries, ok := want.(*iceberg.MapType)
		return ok && holds(entries.KeyType, got.KeyType()) && holds(entries.ValueType, got.ItemType())
	case *arrow.StructType:
		record, ok := want.(*iceberg.StructType)
		return ok && slices.EqualFunc(record.FieldList, got.Fields(), func(a iceberg.NestedField, b arrow.Field) bool {
			return a.Name == b.Name && holds(a.Type, b.Type)
		})
	}
	return plainTypes[got.String()] == want.String()
}
