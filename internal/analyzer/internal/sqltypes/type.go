// Package sqltypes gives the type that DuckDB gives an operation, from the types of its operands.
// It has none of DuckDB's rules. It asks the engine once for each signature, and a generated table
// holds the answers for the common ones.
package sqltypes

import (
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Type is one of DuckDB's types. It is never changed.
type Type struct {
	// SQL names it exactly, where Contract takes JSON and ENUM for strings.
	SQL      string
	Contract contract.Type
	// parts are a list's element, or a struct's fields.
	parts []*Type
}

// The types that the rules of a query single out.
var (
	Boolean = scalars[contract.Bool]
	BigInt  = scalars[contract.Int64]
	Null    = &Type{SQL: `"NULL"`, Contract: contract.Of(contract.Null)}
)

// scalars has a type for each kind that needs nothing more to name one.
var scalars = func() map[contract.Kind]*Type {
	all := map[contract.Kind]*Type{}
	for kind := range contract.Kind(255) {
		if name, ok := duck.TypeName(contract.Of(kind)); ok && kind != contract.Decimal {
			t, _ := duck.ScalarNamed(name)
			all[kind] = &Type{SQL: name, Contract: t}
		}
	}
	return all
}()

// Of gives the type that DuckDB reads a column as, or nil if it has none.
func Of(t contract.Type) *Type {
	if found := scalars[t.Kind]; found != nil {
		return found
	}
	name, ok := duck.TypeName(t)
	switch {
	case t.Kind == contract.Null:
		return Null
	case !ok:
		return nil
	case t.Kind == contract.Decimal:
		return decimal(t.Precision, t.Scale)
	}
	return Named(name)
}

func decimal(precision, scale int) *Type {
	return &Type{SQL: "DECIMAL(" + strconv.Itoa(precision) + "," + strconv.Itoa(scale) + ")", Contract: contract.DecimalOf(precision, scale)}
}

// Named reads a type as DuckDB prints it. It is nil for one that a query could not write.
func Named(text string) *Type {
	if t, ok := duck.ScalarNamed(text); ok && scalars[t.Kind] != nil {
		return scalars[t.Kind]
	}
	if parsed := sql.ParseType(text, sql.DuckDB); parsed != nil {
		return convert(parsed, text)
	}
	return nil
}

func convert(parsed *sql.Type, text string) *Type {
	t := &Type{SQL: text[parsed.Span.Start:parsed.Span.End]}
	fields := make([]contract.Column, len(parsed.Parts))
	for i, part := range parsed.Parts {
		inner := convert(part.Type, text)
		if inner == nil {
			return nil
		}
		t.parts, fields[i] = append(t.parts, inner), contract.Column{Name: part.Name, Type: inner.Contract, Nullable: true}
	}
	switch name := parsed.Name; {
	case name == "null":
		return Null
	case name == "decimal" && len(parsed.Modifiers) == 2:
		precision, _ := strconv.Atoi(parsed.Modifiers[0])
		scale, _ := strconv.Atoi(parsed.Modifiers[1])
		return decimal(precision, scale)
	case name == "json" || name == "enum":
		t.Contract = contract.Of(contract.String)
	case name == "list" || name == "array":
		t.Contract = contract.ListOf(fields[0])
	case name == "map" && len(fields) == 2:
		t.Contract = contract.MapOf(fields[0], fields[1])
	case name == "struct" && len(fields) > 0:
		t.Contract = contract.StructOf(fields...)
	default:
		scalar, ok := duck.ScalarNamed(strings.ToUpper(name))
		if !ok || parsed.Modifiers != nil {
			return nil
		}
		if known := scalars[scalar.Kind]; known != nil {
			return known
		}
		t.Contract = scalar
	}
	return t
}

// Is reports whether two types are the same. It may miss that of nested types.
func (t *Type) Is(other *Type) bool { return t != nil && other != nil && t.SQL == other.SQL }

// Element gives a list's element, or nil.
func (t *Type) Element() *Type {
	if t.Contract.Kind != contract.List {
		return nil
	}
	return t.parts[0]
}

// Field gives a struct's field with its name as the struct spells it, or nil.
func (t *Type) Field(name string) (*Type, string) {
	for i, field := range t.Contract.Fields {
		if t.Contract.Kind == contract.Struct && sql.SameName(field.Name, name) {
			return t.parts[i], field.Name
		}
	}
	return nil, ""
}

// isNarrow reports whether a whole number's value decides if it converts to the type, or to a part of it.
func (t *Type) isNarrow() bool {
	switch kind := t.Contract.Kind; {
	case kind == contract.Int32 || kind == contract.Int64 || kind == contract.Int128:
		return false
	case kind.IsInteger():
		return true
	}
	for _, part := range t.parts {
		if part.isNarrow() {
			return true
		}
	}
	return false
}
