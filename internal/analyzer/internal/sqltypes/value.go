package sqltypes

import (
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Value is what DuckDB's choice of an overload sees of an operand. The zero Value is not known.
type Value struct {
	Type *Type
	// constant is the SQL of an operand that reads no row.
	constant string
	form     form
}

type form uint8

const (
	// computed is any other value.
	computed form = iota
	// literal is a number or a string as written, which converts more freely than a value of its type.
	literal
	// present is a constant that is never null.
	present
	// parameter converts as a literal does, but its value is not known. A timestamp's zone is not either.
	parameter
)

// Column gives the value of a column of this type.
func Column(t *Type) Value { return Value{Type: t} }

// IsConstant reports whether the value reads no row.
func (v Value) IsConstant() bool { return v.constant != "" }

// IsSettled reports whether the type holds for every value of the query's parameters.
func (v Value) IsSettled() bool {
	return v.Type != nil && (v.form != parameter || !v.Type.Contract.Kind.IsTimestamp())
}

// Parameter gives the value of a parameter of this kind.
func Parameter(kind contract.Kind) Value {
	if kind.IsTimestamp() {
		kind = contract.TimestampMicro
	}
	if standIns[kind] == "" {
		return Value{}
	}
	return Value{Type: scalars[kind], constant: "$" + kind.String(), form: parameter}
}

var standIns = map[contract.Kind]string{
	contract.String: "a", contract.Int64: "1", contract.Float64: "1", contract.Bool: "true",
	contract.Date32: "2000-01-01", contract.TimestampMicro: "2000-01-01",
}

// Literal gives the value of a constant.
func Literal(e *sql.Expr) Value {
	switch e.Op {
	case sql.Null:
		return Value{Type: Null, constant: "NULL"}
	case sql.Boolean:
		return Value{Boolean, e.Name, present}
	case sql.Text:
		return Value{scalars[contract.String], duck.Literal(e.Name), literal}
	case sql.Integer:
		return integer(e.Name)
	case sql.Fraction:
		return fraction(e.Name)
	}
	return Value{}
}

// integer leaves out the lowest value of each width, whose type depends on how DuckDB folds its sign.
func integer(text string) Value {
	digits := strings.TrimPrefix(text, "-")
	if strings.TrimLeft(digits, "0") == "2147483648" {
		return Value{}
	}
	if _, err := strconv.ParseInt(digits, 10, 32); err == nil {
		return Value{scalars[contract.Int32], text, literal}
	}
	if _, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return Value{BigInt, text, literal}
	}
	return Value{}
}

func fraction(text string) Value {
	const mostDigits = 18
	whole, part, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	switch {
	case strings.Contains(text, "_") || len(whole)+len(part) > mostDigits:
		return Value{}
	case !strings.ContainsAny(text, "eE"):
		return Value{decimal(len(whole)+len(part), len(part)), text, present}
	}
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return Value{}
	}
	return Value{scalars[contract.Float64], text, present}
}
