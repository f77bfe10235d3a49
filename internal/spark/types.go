package spark

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/lakepact/lakepact/contract"
)

// Fields of the messages DataType and Literal.
var (
	plainTypes = map[protowire.Number]contract.Kind{
		1: contract.Null, 2: contract.Binary, 3: contract.Bool, 4: contract.Int8, 5: contract.Int16, 6: contract.Int32,
		7: contract.Int64, 8: contract.Float32, 9: contract.Float64, 11: contract.String, 12: contract.String,
		13: contract.String, 14: contract.Date32, 15: contract.TimestampMicroUTC, 16: contract.TimestampMicro, 28: contract.Time,
	}
	unstorableTypes = map[protowire.Number]string{
		17: "INTERVAL", 18: "INTERVAL", 19: "INTERVAL", 23: "a user-defined type", 25: "VARIANT", 26: "GEOMETRY", 27: "GEOGRAPHY",
	}
	temporalLiterals = map[contract.Kind]protowire.Number{
		contract.Date32: 16, contract.TimestampMicroUTC: 17, contract.TimestampMicro: 18,
	}
)

const decimalType, arrayType, structType, mapType = 10, 20, 21, 22

func typeOf(dataType message) contract.Type {
	part := func(dataType, nullable message) contract.Column {
		return contract.Column{Type: typeOf(dataType), Nullable: nullable.asInt() != 0}
	}
	for field, body := range dataType.fields() {
		switch field {
		case decimalType:
			return contract.DecimalOf(body.at(2).asInt(), body.at(1).asInt())
		case arrayType:
			return contract.ListOf(part(body.at(1), body.at(2)))
		case mapType:
			return contract.MapOf(part(body.at(1), nil), part(body.at(2), body.at(3)))
		case structType:
			var columns []contract.Column
			for number, each := range body.fields() {
				if number == 1 {
					columns = append(columns, part(each.at(2), each.at(3)))
					columns[len(columns)-1].Name = string(each.at(1))
				}
			}
			return contract.StructOf(columns...)
		}
		if kind, ok := plainTypes[field]; ok {
			return contract.Of(kind)
		}
		if name, ok := unstorableTypes[field]; ok {
			return contract.Type{Kind: contract.Unsupported, Name: name}
		}
	}
	return contract.Type{Kind: contract.Unsupported, Name: "an unknown Spark type"}
}

var typeNames = map[contract.Kind]string{
	contract.Bool: "BOOLEAN", contract.Int8: "TINYINT", contract.Int16: "SMALLINT", contract.Int32: "INT", contract.Int64: "BIGINT",
	contract.Float32: "FLOAT", contract.Float64: "DOUBLE", contract.String: "STRING", contract.Binary: "BINARY", contract.Date32: "DATE",
	contract.TimestampMicro: "TIMESTAMP_NTZ", contract.TimestampMicroUTC: "TIMESTAMP_LTZ", contract.Null: "VOID",
	contract.UUID: "STRING", // Iceberg shows it to Spark as its text.
}

// TypeName spells a type in Spark SQL, and reports whether Spark has it in an Iceberg table.
func TypeName(t contract.Type) (string, bool) {
	parts := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		var ok bool
		if parts[i], ok = TypeName(field.Type); !ok {
			return "", false
		}
		if t.Kind == contract.Struct {
			parts[i] = Quote(field.Name) + ": " + parts[i]
		}
	}
	switch t.Kind {
	case contract.Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale), true
	case contract.List:
		return "ARRAY<" + parts[0] + ">", true
	case contract.Map:
		return "MAP<" + strings.Join(parts, ", ") + ">", true
	case contract.Struct:
		return "STRUCT<" + strings.Join(parts, ", ") + ">", true
	}
	name, ok := typeNames[t.Kind]
	return name, ok
}

// Quote writes a name as an identifier.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Literal writes text as a string literal.
func Literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}
