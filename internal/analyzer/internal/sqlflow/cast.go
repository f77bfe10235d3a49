package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// castKinds are the types whose values are followed through a cast.
var castKinds = map[string]contract.Kind{
	"varchar": contract.String, "text": contract.String, "string": contract.String,
	"boolean": contract.Bool, "bool": contract.Bool,
	"tinyint": contract.Int8, "smallint": contract.Int16, "integer": contract.Int32, "int4": contract.Int32, "int32": contract.Int32,
	"bigint": contract.Int64, "int8": contract.Int64, "int64": contract.Int64, "long": contract.Int64, "hugeint": contract.Int128,
	"float": contract.Float32, "real": contract.Float32, "float4": contract.Float32, "double": contract.Float64, "float8": contract.Float64,
	"date": contract.Date32, "timestamp": contract.TimestampMicro, "datetime": contract.TimestampMicro,
	"timestamptz": contract.TimestampMicroUTC, "timestamp with time zone": contract.TimestampMicroUTC,
}

// canonicalType gives one name to the types that DuckDB's grammar has several for.
func canonicalType(name string) string {
	switch name {
	case "int":
		return "integer"
	case "numeric", "dec":
		return "decimal"
	case "char", "character", "character varying", "char varying":
		return "varchar"
	}
	return name
}

func castType(t *sql.Type) contract.Type {
	name := canonicalType(t.Name)
	if name == "list" || name == "array" {
		return contract.ListOf(contract.Column{Nullable: true})
	}
	if len(t.Modifiers) > 0 && castKinds[name] != contract.String {
		return contract.Type{}
	}
	return contract.Of(castKinds[name])
}

// truthTexts are the values of a boolean that is cast to text. Neither is sure to occur.
var truthTexts = facts.Only(
	facts.Literal{Value: contract.Value{Kind: contract.TextValue, Text: "false"}},
	facts.Literal{Value: contract.Value{Kind: contract.TextValue, Text: "true"}},
).Loosened()

func (f *flow) cast(e *sql.Expr, s *scope) *facts.Column {
	from := f.eval(e.Args[0], s)
	v := converted(from, e.Type)
	switch {
	case hasInnerNull(e.Type.Name) && e.Type.Name != "json":
		return f.unknown(v, e, "nulls inside "+e.Type.Name+" are not followed")
	case from.Type.Kind == contract.Null:
		v.Values = from.Values
	case v.Type.Kind == contract.List && !e.Try:
		castElements(from, v)
	case v.Type.Known() && from.Type.Equal(v.Type):
		v.Values, v.Copy = from.Values, from.Copy
		return v
	case v.Type.Kind == contract.String && f.typeAt(e.Args[0]).Kind == contract.Bool:
		v.Values = truthTexts
	case keepsValues(from, v.Type):
		v.Values = from.Values.Fit(v.Type)
	}
	if e.Try && v.Type.Kind != contract.String && v.Nulls != facts.MaybeNull {
		return f.maybe(v, e, "TRY_CAST gives null for a value that it cannot convert")
	}
	return v
}

// converted is what follows of any cast to a type.
func converted(from *facts.Column, to *sql.Type) *facts.Column {
	v := derived(from)
	v.Type = castType(to)
	v.InnerNull = holdsInnerNull(to)
	switch kind, name := v.Type.Kind, canonicalType(to.Name); {
	case kind == contract.String:
		// JSON's null becomes the word null, and a float may become the word inf.
		v.Nulls, v.Cause = from.Nulls, from.Cause
		source := from.Type.Kind
		v.Infinite = from.Infinite || !source.IsInteger() && !source.IsTemporal() && source != contract.String
	case kind.IsNumber(), kind == contract.Bool, name == "decimal", name == "interval":
		v.Infinite = false
	}
	return v
}

// keepsValues reports whether a cast leaves the values written as they were.
func keepsValues(from *facts.Column, to contract.Type) bool {
	kind := from.Type.Kind
	if kind == contract.Unknown && from.Values.Closed {
		// The arms of a CASE may differ in type and still all be numbers.
		if !slices.ContainsFunc(from.Values.Known, func(l facts.Literal) bool { return l.Value.Kind != contract.NumberValue }) {
			kind = contract.Decimal
		}
	}
	switch {
	case to.Kind.IsInteger():
		return kind.IsInteger()
	case to.Kind == contract.Float64:
		return kind.IsInteger() || kind == contract.Decimal
	}
	return to.Kind.IsTemporal() && kind == contract.String && from.Values.Closed
}

// holdsInnerNull reports whether a type names one with a null of its own, at any depth.
func holdsInnerNull(t *sql.Type) bool {
	return hasInnerNull(t.Name) || slices.ContainsFunc(t.Parts, func(part sql.TypePart) bool { return holdsInnerNull(part.Type) })
}
