package dbtcontract

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// typeNamed reads a type in an adapter's words. It is unknown for one that only the warehouse can read.
func typeNamed(w pipeline.Warehouse, text string) contract.Type {
	if text == "" || w == pipeline.OtherWarehouse {
		return contract.Type{}
	}
	if w == pipeline.PostgreSQL && strings.EqualFold(text, "string") { // dbt translates this name for every adapter.
		text = "text"
	}
	parsed := sql.ParseType(text, DialectOf(w))
	switch {
	case parsed == nil:
		return contract.Type{}
	case w == pipeline.DuckDB:
		return duckType(parsed)
	}
	return sqlflow.TypeNamed(DialectOf(w), parsed)
}

// duckAliases maps DuckDB's other names of types to those that it prints.
var duckAliases = func() map[string]string {
	aliases := map[string]string{"character varying": "varchar", "char varying": "varchar"}
	for _, names := range []string{
		"boolean bool logical", "tinyint int1", "smallint int2 int16 short", "integer int int4 int32 signed", "bigint int8 int64 long",
		"hugeint int128", "utinyint uint8", "usmallint uint16", "uinteger uint32", "ubigint uint64", "uhugeint uint128", "float float4 real",
		"double float8", "decimal dec numeric", "varchar text string char character bpchar nvarchar json enum", "blob bytea binary varbinary",
		"timestamp datetime timestamp_us", "uuid guid",
	} {
		words := strings.Fields(names)
		for _, word := range words {
			aliases[word] = words[0]
		}
	}
	return aliases
}()

func duckType(t *sql.Type) contract.Type {
	fields := make([]contract.Column, len(t.Parts))
	for i, part := range t.Parts {
		fields[i] = contract.Column{Name: part.Name, Type: duckType(part.Type), Nullable: true}
		if !fields[i].Type.Known() {
			return contract.Type{}
		}
	}
	name := t.Name
	if printed, isAlias := duckAliases[name]; isAlias {
		name = printed
	}
	switch {
	case name == "list" && len(fields) == 1, name == "array" && len(fields) == 1:
		return contract.ListOf(fields[0])
	case name == "map" && len(fields) == 2:
		return contract.MapOf(fields[0], fields[1])
	case name == "struct" && len(fields) > 0:
		return contract.StructOf(fields...)
	case name == "decimal" && len(t.Modifiers) == 0:
		return contract.DecimalOf(18, 3)
	case name == "decimal":
		digits := append(t.Modifiers[:len(t.Modifiers):len(t.Modifiers)], "0")
		if named := sqltypes.Named("DECIMAL(" + digits[0] + "," + digits[1] + ")"); named != nil {
			if _, isValid := named.Contract.Stored(); isValid {
				return named.Contract
			}
		}
	case name == "varchar" || len(t.Modifiers) == 0:
		scalar, _ := duck.ScalarNamed(strings.ToUpper(name))
		return scalar
	}
	return contract.Type{}
}

var postgreSQLNames = map[contract.Kind]string{
	contract.Bool: "boolean", contract.Int16: "smallint", contract.Int32: "integer", contract.Int64: "bigint", contract.Float32: "real",
	contract.Float64: "double precision", contract.String: "text", contract.Binary: "bytea", contract.UUID: "uuid", contract.Date32: "date",
	contract.Time: "time", contract.TimestampMicro: "timestamp", contract.TimestampMicroUTC: "timestamptz",
}

var sparkNames = map[contract.Kind]string{
	contract.Bool: "boolean", contract.Int8: "tinyint", contract.Int16: "smallint", contract.Int32: "int", contract.Int64: "bigint",
	contract.Float32: "float", contract.Float64: "double", contract.String: "string", contract.Binary: "binary", contract.Date32: "date",
	contract.TimestampMicro: "timestamp_ntz", contract.TimestampMicroUTC: "timestamp",
}

// typeName writes a type in an adapter's words, or gives "".
func typeName(w pipeline.Warehouse, t contract.Type) string {
	name, ok := duck.TypeName(t)
	switch {
	case !t.Known() || t.Kind == contract.Null:
		return ""
	case w == pipeline.Spark && t.Kind != contract.Decimal:
		name, ok = sparkNames[t.Kind]
	case w == pipeline.PostgreSQL && t.Kind != contract.Decimal:
		name, ok = postgreSQLNames[t.Kind]
	}
	switch {
	case !ok || w == pipeline.OtherWarehouse:
		return ""
	case t.Kind.IsNested():
		return name
	}
	return strings.ToLower(name)
}
