package scan

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// absent returns the value of a field in files that lack it.
func (p *projection) absent(field iceberg.NestedField) string {
	values, alike := make([]string, len(p.files)), true
	for i, f := range p.files {
		value, _ := f.absentValue(field, p.metadata)
		values[i], alike = value, alike && (i == 0 || value == values[0])
	}
	if alike {
		return values[0]
	}
	return perFile(p.alias, values)
}

// absentValue returns what a file's partition says of a field: the value of an identity
// of it, or a struct if it has a value for a field within. Failing that, it returns the default.
func (f file) absentValue(field iceberg.NestedField, m *icemeta.Metadata) (value string, isPartition bool) {
	if record, ok := field.Type.(*iceberg.StructType); ok {
		values, known := make([]string, len(record.FieldList)), false
		for i, child := range record.FieldList {
			value, isPartition := f.absentValue(child, m)
			values[i], known = value, known || isPartition && value != defaultValue(nil, child.Type)
		}
		if known {
			return structOf(record, values), true
		}
		return defaultValue(field.InitialDefault, field.Type), false
	}
	id, isPartition := m.Spec(int(f.SpecID())).Identity(field.ID)
	if !isPartition {
		return defaultValue(field.InitialDefault, field.Type), false
	}
	t := icemeta.TypeOf(field.Type)
	stored, err := icemeta.PartitionValue(f.Partition()[id], field.Type)
	if err != nil {
		return stream.Cast("error("+text(f.FilePath()+": "+err.Error())+")", t), true
	}
	return stream.Cast(storedValue(stored, t), t), true
}

// storedValue writes a value that has one of the forms of icemeta.PartitionValue.
func storedValue(value any, t contract.Type) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case string:
		return text(value)
	case []byte:
		if t.Kind == contract.UUID {
			return text(hex.EncodeToString(value))
		}
		return "unhex('" + hex.EncodeToString(value) + "')"
	case iceberg.Decimal:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)
		return text(new(big.Rat).SetFrac(value.Val.BigInt(), unit).FloatString(t.Scale))
	case float32, float64:
		return text(strings.TrimPrefix(fmt.Sprint(value), "+"))
	}
	switch t.Kind {
	case contract.Date32:
		return fmt.Sprintf("DATE '1970-01-01' + (%d)", value)
	case contract.Time:
		return fmt.Sprintf("TIME '00:00' + to_microseconds(%d)", value)
	case contract.TimestampMicro, contract.TimestampMicroUTC:
		return fmt.Sprintf("make_timestamp(%d)", value)
	case contract.TimestampNano, contract.TimestampNanoUTC:
		return fmt.Sprintf("make_timestamp_ns(%d)", value)
	}
	return text(fmt.Sprint(value))
}

// defaultValue writes a value that has Iceberg's JSON form.
func defaultValue(value any, t iceberg.Type) string {
	wanted := icemeta.TypeOf(t)
	if value == nil {
		return stream.Cast("NULL", wanted)
	}
	object, _ := value.(map[string]any)
	expression := text(fmt.Sprint(value))
	switch t := t.(type) {
	case iceberg.BinaryType, iceberg.FixedType:
		expression = "unhex(" + expression + ")"
	case *iceberg.ListType:
		expression = defaultList(value, t.Element)
	case *iceberg.MapType:
		expression = "map(" + defaultList(object["keys"], t.KeyType) + ", " + defaultList(object["values"], t.ValueType) + ")"
	case *iceberg.StructType:
		values := make([]string, len(t.FieldList))
		for i, field := range t.FieldList {
			values[i] = defaultValue(icemeta.Member(object, field), field.Type)
		}
		expression = structOf(t, values)
	}
	return stream.Cast(expression, wanted)
}

func defaultList(list any, element iceberg.Type) string {
	items, _ := list.([]any)
	values := make([]string, len(items))
	for i, item := range items {
		values[i] = defaultValue(item, element)
	}
	return "[" + strings.Join(values, ", ") + "]"
}

func structOf(t *iceberg.StructType, values []string) string {
	members := make([]string, len(values))
	for i, field := range t.FieldList {
		members[i] = duck.Literal(field.Name) + ": " + values[i]
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// text allows for a NUL, at which DuckDB would end the query.
func text(value string) string {
	if strings.ContainsRune(value, 0) {
		return "decode(unhex('" + hex.EncodeToString([]byte(value)) + "'))"
	}
	return duck.Literal(value)
}
