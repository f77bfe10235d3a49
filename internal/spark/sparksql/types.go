package sparksql

import (
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/contract"
)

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
		parts[i], ok = TypeName(field.Type)
		if !ok {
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
