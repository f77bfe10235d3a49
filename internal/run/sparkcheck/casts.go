package sparkcheck

import (
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/spark"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

func typeName(t contract.Type) string {
	name, _ := sparksql.TypeName(t) // Compile refused the types that have none
	return name
}

// lenientCast casts a flat value, and gives null for a misfit.
func lenientCast(f *checklist.Field, value string) string {
	to := typeName(f.To.Type)
	switch {
	case f.Verdict != contract.Checked:
		return fmt.Sprintf("CAST(%s AS %s)", value, to)
	case f.To.Type.Kind == contract.UUID:
		return fmt.Sprintf("IF(length(%s) = 16, regexp_replace(lower(hex(%[1]s)), '(.{8})(.{4})(.{4})(.{4})', '$1-$2-$3-$4-'), NULL)", value)
	case f.To.Type.Kind == contract.Float64:
		return fmt.Sprintf("IF(%s, CAST(%s AS DOUBLE), NULL)", readsBack(f.From, value), value)
	}
	return fmt.Sprintf("try_cast(%s AS %s)", value, to)
}

// readsBack holds when a number survives as a double. Spark casts a double to a decimal through Java's
// spelling of it, which is neither exact nor, before Java 19, always the shortest.
func readsBack(from contract.Type, value string) string {
	if from.Scale > 0 {
		return fmt.Sprintf("(length(regexp_replace(regexp_replace(CAST(%s AS STRING), 'E.*|[-.]', ''), '^0+|0+$', '')) <= 15"+
			" OR try_cast(CAST(%[1]s AS DOUBLE) AS %s) = %[1]s)", value, typeName(from))
	}
	// Rounding moves a number of 38 digits by less than 2^86, so equal remainders mean equal numbers.
	// The double's remainder is exact, and is carried over in two halves of 43 bits.
	const half, whole = "8796093022208", "77371252455336267181195264"
	double := fmt.Sprintf("abs(CAST(%s AS DOUBLE))", value)
	return fmt.Sprintf("abs(CAST(%[1]s AS DECIMAL(38,0))) %% %[4]sBD = floor(%[2]s %% %[4]sD / %[3]sD) * %[3]sBD + floor(%[2]s %% %[3]sD)",
		value, double, half, whole)
}

// misfit is the condition under which a value cannot be cast, or "" if every value can. A nested value's parts have their own.
func misfit(f *checklist.Field, value string) string {
	switch {
	case f.From.Kind == contract.List && f.To.Type.Kind == contract.Map:
		keys := "array()"
		if f.From.Fields[0].Type.Kind == contract.Struct {
			keys = fmt.Sprintf("array_compact(transform(%s, entry -> entry.key))", value)
		}
		return fmt.Sprintf("(exists(%s, entry -> entry IS NULL) OR size(array_distinct(%s)) < size(%[2]s))", value, keys)
	case f.Verdict == contract.Checked && !f.To.Type.Kind.IsNested():
		return fmt.Sprintf("(%s IS NOT NULL AND %s IS NULL)", value, lenientCast(f, value))
	}
	return ""
}

// strictCast casts a value of any type, and fails the query over a misfit.
func strictCast(f *checklist.Field, value string, depth int) string {
	cast := fmt.Sprintf("CAST(NULL AS %s)", typeName(f.To.Type))
	item := fmt.Sprint("item", depth)
	switch kind := f.To.Type.Kind; {
	case f.From.Kind == contract.Null:
	case kind == contract.Struct:
		cast = fmt.Sprintf("IF(%s IS NULL, NULL, %s)", value, strictFields(f, value, depth))
	case kind == contract.List:
		cast = fmt.Sprintf("transform(%s, %s -> %s)", value, item, strictCast(f.Fields[0], item, depth+1))
	case kind == contract.Map:
		cast = fmt.Sprintf("map_from_entries(transform(%s, %s -> %s))", items(f, value), item, strictFields(f, item, depth+1))
	default:
		cast = lenientCast(f, value)
	}
	if condition := misfit(f, value); condition != "" {
		return fmt.Sprintf("IF(%s, raise_error(%s), %s)", condition, spark.Literal(f.Misfit.Message(1)), cast)
	}
	return cast
}

func strictFields(f *checklist.Field, value string, depth int) string {
	parts := make([]string, len(f.Fields))
	for i, part := range f.Fields {
		parts[i] = spark.Literal(part.To.Name) + ", " + strictCast(part, member(value, part), depth)
	}
	return "named_struct(" + strings.Join(parts, ", ") + ")"
}

// items is a list itself, or a map as the list of its entries.
func items(f *checklist.Field, value string) string {
	if f.From.Kind == contract.Map {
		return "map_entries(" + value + ")"
	}
	return value
}

// member is a struct's field, or an entry's key or value.
func member(parent string, f *checklist.Field) string {
	if f.From.Kind == contract.Null {
		return "NULL"
	}
	return parent + "." + sparksql.Quote(f.To.Name)
}
