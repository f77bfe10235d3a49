package icemeta

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// SameFields reports whether two specs put rows in the same partitions, under the same field ids.
func (s Spec) SameFields(other Spec) bool {
	return slices.EqualFunc(s.Fields, other.Fields, func(a, b PartitionField) bool {
		a.Name = b.Name
		return a == b
	})
}

// Identity returns the id of the partition field that holds a column's own value. A nil spec has none.
func (s *Spec) Identity(column int) (fieldID int, ok bool) {
	for i := 0; s != nil && i < len(s.Fields); i++ {
		if field := s.Fields[i]; field.SourceID == column && field.Transform == "identity" {
			return field.FieldID, true
		}
	}
	return 0, false
}

// PathTo returns the positions of the column and the struct fields that lead to a field, or nil if none do.
func PathTo(fields []iceberg.NestedField, id int) []int {
	for i, field := range fields {
		if field.ID == id {
			return []int{i}
		}
		if record, ok := field.Type.(*iceberg.StructType); ok {
			if path := PathTo(record.FieldList, id); path != nil {
				return append([]int{i}, path...)
			}
		}
	}
	return nil
}

// SchemaFor returns the current schema or, if that has lost a column that the
// spec needs, the last that had them all.
func (m *Metadata) SchemaFor(spec Spec) *iceberg.Schema {
	for _, schema := range slices.Backward(append(slices.Clone(m.Schemas), m.Schema())) {
		if !slices.ContainsFunc(spec.Fields, func(field PartitionField) bool {
			_, found := schema.FindTypeByID(field.SourceID)
			return !found
		}) {
			return schema
		}
	}
	return m.Schema()
}

// NamePartitionFields gives the fields of all specs names of their own, which no
// column has but an identity's source. Iceberg's Java library joins them in one
// struct, and checks old specs against the current schema. Files go by field id,
// so a name can change; those of the default spec change last. It reports whether
// any name was shared.
func (m *Metadata) NamePartitionFields() (shared bool) {
	names, taken := map[int]string{}, map[string]bool{}
	isFree := func(name string, field PartitionField) bool {
		column, isColumn := m.Schema().FindFieldByName(name)
		isOwn := column.ID == field.SourceID && (field.Transform == "identity" || field.Transform == "void")
		return !taken[name] && (!isColumn || isOwn)
	}
	rename := func(spec *Spec) {
		spec.Fields = slices.Clone(spec.Fields)
		for i, field := range spec.Fields {
			if names[field.FieldID] == "" {
				for !isFree(field.Name, field) {
					field.Name, shared = field.Name+"_"+strconv.Itoa(field.FieldID), true
				}
				names[field.FieldID], taken[field.Name] = field.Name, true
			}
			spec.Fields[i].Name = names[field.FieldID]
		}
	}
	if spec := m.Spec(m.DefaultSpecID); spec != nil {
		rename(spec)
	}
	for i := range m.Specs {
		rename(&m.Specs[i])
	}
	return shared
}

// PartitionValue converts what a manifest holds to the form in which t is stored:
// nil, bool, int32, int64, float32, float64, string, []byte or iceberg.Decimal.
// The column may have been widened since the value was written.
func PartitionValue(value any, t iceberg.Type) (any, error) {
	if literal, ok := value.(iceberg.Literal); ok {
		value = literal.Any()
	}
	if value == nil || t == (iceberg.UnknownType{}) {
		return nil, nil
	}
	if t == (iceberg.UUIDType{}) {
		id, ok := value.(uuid.UUID)
		if !ok {
			return nil, fmt.Errorf("the partition value %v is no UUID", value)
		}
		return id[:], nil
	}
	var stored any
	switch t.(type) {
	case iceberg.BooleanType:
		stored = false
	case iceberg.Int32Type, iceberg.DateType:
		stored = int32(0)
	case iceberg.Int64Type, iceberg.TimeType, iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		stored = int64(0)
	case iceberg.Float32Type:
		stored = float32(0)
	case iceberg.Float64Type:
		stored = float64(0)
	case iceberg.StringType:
		stored = ""
	case iceberg.DecimalType:
		stored = iceberg.Decimal{}
	default:
		stored = []byte{}
	}
	from, to := reflect.ValueOf(value), reflect.ValueOf(stored)
	if from.Kind() != to.Kind() && (!from.CanInt() || !to.CanInt()) && (!from.CanFloat() || !to.CanFloat()) || !from.CanConvert(to.Type()) {
		return nil, fmt.Errorf("the partition value %v is not of type %s", value, t)
	}
	return from.Convert(to.Type()).Interface(), nil
}
