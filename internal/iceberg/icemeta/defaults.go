package icemeta

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
)

// Schema reads a schema whose defaults keep their digits, as json.Number.
// iceberg-go alone passes them through float64.
type Schema struct{ *iceberg.Schema }

func (s *Schema) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &s.Schema); err != nil || s.Schema == nil {
		return err
	}
	if !bytes.Contains(data, []byte(`-default"`)) {
		return nil
	}
	var document any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&document); err != nil {
		return err
	}
	root := s.AsStruct()
	copyDefaults(&root, document)
	s.Schema = iceberg.NewSchemaWithIdentifiers(s.ID, s.IdentifierFieldIDs, root.FieldList...)
	return nil
}

// copyDefaults gives the fields within t the defaults of the JSON that t was read from.
func copyDefaults(t iceberg.Type, document any) {
	object, _ := document.(map[string]any)
	switch t := t.(type) {
	case *iceberg.ListType:
		copyDefaults(t.Element, object["element"])
	case *iceberg.MapType:
		copyDefaults(t.KeyType, object["key"])
		copyDefaults(t.ValueType, object["value"])
	case *iceberg.StructType:
		written, _ := object["fields"].([]any)
		for i := range min(len(written), len(t.FieldList)) {
			field := &t.FieldList[i]
			source, _ := written[i].(map[string]any)
			field.InitialDefault = withPoint(source["initial-default"], field.Type)
			field.WriteDefault = withPoint(source["write-default"], field.Type)
			copyDefaults(field.Type, source["type"])
		}
	}
}

// withPoint spells a whole float as 1.0, since Iceberg's Java library refuses a table that has 1.
func withPoint(value any, t iceberg.Type) any {
	number, isNumber := value.(json.Number)
	isFloat := t == iceberg.Float32Type{} || t == iceberg.Float64Type{}
	if isNumber && isFloat && !strings.ContainsAny(string(number), ".eE") {
		return number + ".0"
	}
	return value
}

// checkDefaults refuses a default that is no value of its field's type.
func checkDefaults(fields []iceberg.NestedField) (err error) {
	for _, field := range fields {
		for _, value := range []any{field.InitialDefault, field.WriteDefault} {
			if value != nil && !isValue(value, field) {
				encoded, _ := json.Marshal(value) // it was read from JSON
				return fmt.Errorf("the default %.80s of the field %q is not how Iceberg writes a value of type %s", encoded, field.Name, field.Type)
			}
		}
		if nested, ok := field.Type.(iceberg.NestedType); ok {
			err = cmp.Or(err, checkDefaults(nested.Fields()))
		}
	}
	return err
}

func isValue(value any, field iceberg.NestedField) bool {
	if value == nil {
		return !field.Required
	}
	object, isObject := value.(map[string]any)
	switch t := field.Type.(type) {
	case *iceberg.ListType:
		return areValues(value, t.ElementField())
	case *iceberg.MapType:
		keys, _ := object["keys"].([]any)
		values, _ := object["values"].([]any)
		return areValues(object["keys"], t.KeyField()) && areValues(object["values"], t.ValueField()) && len(keys) == len(values)
	case *iceberg.StructType:
		for _, child := range t.FieldList {
			if !isValue(Member(object, child), child) {
				return false
			}
		}
		return isObject
	}
	return isPrimitive(value, field.Type)
}

// Member returns a field's value within a struct's default, which may leave it to the field's own.
func Member(record map[string]any, field iceberg.NestedField) any {
	if value, given := record[strconv.Itoa(field.ID)]; given {
		return value
	}
	return field.InitialDefault
}

func areValues(list any, field iceberg.NestedField) bool {
	values, isList := list.([]any)
	for _, value := range values {
		if !isValue(value, field) {
			return false
		}
	}
	return isList
}

func isPrimitive(value any, t iceberg.Type) bool {
	text, isText := value.(string)
	number, _ := value.(json.Number)
	var err error
	switch t := t.(type) {
	case iceberg.BooleanType:
		return value == true || value == false
	case iceberg.Int32Type:
		_, err = strconv.ParseInt(string(number), 10, 32)
	case iceberg.Int64Type:
		_, err = strconv.ParseInt(string(number), 10, 64)
	case iceberg.Float32Type, iceberg.Float64Type:
		// JSON has NaN and the infinities only as text.
		_, err = iceberg.StringLiteral(string(number) + text).To(t)
	case iceberg.BinaryType:
		_, err = hex.DecodeString(text)
		return isText && err == nil
	case iceberg.FixedType:
		return len(text) == 2*t.Len() && isPrimitive(value, iceberg.BinaryType{})
	case iceberg.DecimalType:
		return isDecimal(text, t)
	default:
		_, err = iceberg.StringLiteral(text).To(t)
		return isText && err == nil
	}
	return err == nil
}

func isDecimal(text string, t iceberg.DecimalType) bool {
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return false
	}
	unscaled, ok := new(big.Rat).SetString(text)
	if !ok {
		return false
	}
	unscaled.Mul(unscaled, new(big.Rat).SetInt(powerOfTen(t.Scale())))
	return unscaled.IsInt() && unscaled.Num().CmpAbs(powerOfTen(t.Precision())) < 0
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// RenumberDefaults returns a schema whose fields got new ids with those ids in its defaults too,
// where they name a struct's members.
func RenumberDefaults(schema *iceberg.Schema, ids map[int]int) *iceberg.Schema {
	root := schema.AsStruct()
	renumberFields(root.FieldList, ids)
	return iceberg.NewSchemaWithIdentifiers(schema.ID, schema.IdentifierFieldIDs, root.FieldList...)
}

func renumberFields(fields []iceberg.NestedField, ids map[int]int) {
	for i, field := range fields {
		fields[i].InitialDefault, fields[i].WriteDefault = renumber(field.InitialDefault, ids), renumber(field.WriteDefault, ids)
		if nested, ok := field.Type.(iceberg.NestedType); ok {
			renumberFields(nested.Fields(), ids)
		}
	}
}

func renumber(value any, ids map[int]int) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = renumber(item, ids)
		}
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			if id, err := strconv.Atoi(key); err == nil {
				key = strconv.Itoa(ids[id])
			}
			members[key] = renumber(member, ids)
		}
		return members
	}
	return value
}
