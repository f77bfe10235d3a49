package python

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
)

// Expr is an expression. Brackets that only group have no node, and are not in
// the span of what they hold.
type Expr interface {
	Node
	expr()
}

// Expression is embedded by every Expr.
type Expression struct{ Pos }

func (Expression) expr() {}

// Name is a variable.
type Name struct {
	Expression
	ID string
}

// Attribute is "value.attr".
type Attribute struct {
	Expression
	Value Expr
	Attr  Ident
}

// Call is a call. A "*x" is a Starred in Args, and a "**x" a Keyword without a name.
type Call struct {
	Expression
	Func     Expr
	Args     []Expr
	Keywords []Keyword
	// Parens covers the arguments with their brackets.
	Parens diag.Span
}

// Keyword is "name=value", or "**value" if Name is empty.
type Keyword struct {
	At    diag.Span
	Name  Ident
	Value Expr
}

// Subscript is "value[index]". Several indexes make one Tuple.
type Subscript struct {
	Expression
	Value, Index Expr
}

// Slice is "lower:upper:step". Any part may be nil.
type Slice struct {
	Expression
	Lower, Upper, Step Expr
}

// Starred is "*value".
type Starred struct {
	Expression
	Value Expr
}

// Binary is an arithmetic or bitwise operation, "and" or "or".
type Binary struct {
	Expression
	Left  Expr
	Op    string
	Right Expr
}

// Unary is "-", "+", "~" or "not".
type Unary struct {
	Expression
	Op    string
	Value Expr
}

// Compare is a chain of comparisons, with one operand more than operators.
// The two-word operators are "not in" and "is not".
type Compare struct {
	Expression
	Operands []Expr
	Ops      []string
}

// IfExp is "body if test else orelse".
type IfExp struct {
	Expression
	Test, Body, Else Expr
}

// Lambda is a lambda.
type Lambda struct {
	Expression
	Params []Param
	Body   Expr
}

// Named is "target := value".
type Named struct {
	Expression
	Target *Name
	Value  Expr
}

// Await is "await value".
type Await struct {
	Expression
	Value Expr
}

// Yield is "yield value" or "yield from value". Value may be nil.
type Yield struct {
	Expression
	Value Expr
	From  bool
}

// NumberKind tells the kinds of Number apart.
type NumberKind uint8

// The kinds of number.
const (
	Int NumberKind = iota
	Float
	Imaginary
)

// Number is a numeric literal. Text has no sign or underscores, and an Int's is in base ten.
type Number struct {
	Expression
	Kind NumberKind
	Text string
}

// Bool is True or False.
type Bool struct {
	Expression
	Value bool
}

// None is None.
type None struct{ Expression }

// Ellipsis is "...".
type Ellipsis struct{ Expression }

// String is a string or bytes literal, or several side by side. Its span
// includes prefixes and quotes.
type String struct {
	Expression
	// Value has its escapes decoded.
	Value string
	Bytes bool
	// Inexact means that Value holds a \N{name} escape as it was written.
	Inexact bool
	// Inner is the text between the first opening quote and the last closing one.
	Inner diag.Span
	// pieces say where the parts of Value are written. It is nil where Value is Inner byte for byte.
	pieces []source.Piece
}

// FString is an f-string or a t-string, with any literals beside it. Each part
// is a *String or a *Formatted.
type FString struct {
	Expression
	Parts    []Expr
	Template bool
}

// Formatted is "{value}" in an FString. Plain means no "=", conversion or format.
type Formatted struct {
	Expression
	Value Expr
	Plain bool
}

// List is "[a, b]".
type List struct {
	Expression
	Items []Expr
}

// Tuple is "a, b". Its span includes its brackets, if it has them.
type Tuple struct {
	Expression
	Items []Expr
}

// Set is "{a, b}".
type Set struct {
	Expression
	Items []Expr
}

// Dict is "{k: v, **d}".
type Dict struct {
	Expression
	Items []DictItem
}

// DictItem is "key: value", or "**value" if Key is nil.
type DictItem struct {
	Key, Value Expr
}

// ComprehensionKind says what a Comprehension builds.
type ComprehensionKind uint8

// The kinds of comprehension.
const (
	ListOf ComprehensionKind = iota
	SetOf
	DictOf
	Generator
)

// Comprehension is "[value for x in xs if test]" and its kin. Key is set for DictOf.
type Comprehension struct {
	Expression
	Kind       ComprehensionKind
	Key, Value Expr
	Clauses    []Clause
}

// Clause is one "for" of a comprehension, with the "if"s after it.
type Clause struct {
	Target, Iter Expr
	Ifs          []Expr
}

// BadExpr is text that does not parse, or is missing. Parts are the pieces of it that do.
type BadExpr struct {
	Expression
	Parts []Node
}
