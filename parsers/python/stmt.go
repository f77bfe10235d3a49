package python

import "github.com/lakepact/lakepact/internal/diag"

// Node is a statement, an expression or a part of one. Every node is a pointer.
type Node interface {
	Span() diag.Span
}

// Stmt is a statement.
type Stmt interface {
	Node
	stmt()
}

// Pos is the text that a node covers.
type Pos struct{ At diag.Span }

// Span returns At.
func (p Pos) Span() diag.Span { return p.At }

// Statement is embedded by every Stmt.
type Statement struct{ Pos }

func (Statement) stmt() {}

// Module is a parsed file.
type Module struct {
	Pos
	Body []Stmt
	// Comments are in order. Each includes its "#" and no line ending.
	Comments []diag.Span
	// Errors are in order.
	Errors []Error
}

// Error is a syntax error.
type Error struct {
	At      diag.Span
	Message string
}

// Ident is a name that is not an expression, such as an attribute or a keyword.
type Ident struct {
	Name string
	At   diag.Span
}

// Alias is one imported name. Name may be dotted, or "*". As may be empty.
type Alias struct {
	Name, As Ident
}

// Import is "import a.b as c, d".
type Import struct {
	Statement
	Names []Alias
}

// ImportFrom is "from ..a.b import c as d". Level counts the leading dots.
type ImportFrom struct {
	Statement
	Module Ident
	Level  int
	Names  []Alias
}

// ClassDef is a class. Its span starts at its first decorator.
type ClassDef struct {
	Statement
	Decorators []Expr
	Name       Ident
	Bases      []Expr
	Keywords   []Keyword
	// Parens covers the bases with their brackets, and is zero without them.
	Parens diag.Span
	Body   []Stmt
	// Broken means that a syntax error lies within.
	Broken bool
}

// FunctionDef is a function. Its span starts at its first decorator.
type FunctionDef struct {
	Statement
	Decorators []Expr
	Name       Ident
	Params     []Param
	// Parens covers the parameters with their brackets.
	Parens  diag.Span
	Returns Expr
	Body    []Stmt
	Async   bool
	// Broken means that a syntax error lies within.
	Broken bool
}

// ParamKind says how a parameter takes its argument.
type ParamKind uint8

// The kinds of parameter. VarArgs is *args and VarKeywords is **kwargs.
const (
	Ordinary ParamKind = iota
	PositionalOnly
	KeywordOnly
	VarArgs
	VarKeywords
)

// Param is a parameter. Annotation and Default may be nil.
type Param struct {
	At                  diag.Span
	Name                Ident
	Kind                ParamKind
	Annotation, Default Expr
}

// Assign is "a = b = value".
type Assign struct {
	Statement
	Targets []Expr
	Value   Expr
}

// AnnAssign is "a: T = value". Value may be nil.
type AnnAssign struct {
	Statement
	Target, Annotation, Value Expr
}

// AugAssign is "a += value". Op has no "=".
type AugAssign struct {
	Statement
	Target Expr
	Op     string
	Value  Expr
}

// TypeAlias is "type A = value".
type TypeAlias struct {
	Statement
	Name  Ident
	Value Expr
}

// ExprStmt is an expression on its own, such as a docstring.
type ExprStmt struct {
	Statement
	Value Expr
}

// Return is a return. Value may be nil.
type Return struct {
	Statement
	Value Expr
}

// If is a conditional. An "elif" is an If alone in Else.
type If struct {
	Statement
	Test       Expr
	Body, Else []Stmt
}

// For is a for loop.
type For struct {
	Statement
	Target, Iter Expr
	Body, Else   []Stmt
}

// While is a while loop.
type While struct {
	Statement
	Test       Expr
	Body, Else []Stmt
}

// Try is a try statement.
type Try struct {
	Statement
	Body          []Stmt
	Handlers      []Handler
	Else, Finally []Stmt
}

// Handler is "except Type as Name". Type may be nil and Name empty.
type Handler struct {
	Type Expr
	Name Ident
	Body []Stmt
}

// With is a with statement.
type With struct {
	Statement
	Items []WithItem
	Body  []Stmt
}

// WithItem is "value as target". Target may be nil.
type WithItem struct {
	Value, Target Expr
}

// Match is a match statement.
type Match struct {
	Statement
	Subject Expr
	Cases   []Case
}

// Case is one arm of a Match. Of its pattern only the names that it may bind are kept.
type Case struct {
	Binds []Ident
	Guard Expr
	Body  []Stmt
	// Always means "case _:".
	Always bool
}

// Raise is a raise statement. Both parts may be nil.
type Raise struct {
	Statement
	Value, Cause Expr
}

// Assert is an assertion. Message may be nil.
type Assert struct {
	Statement
	Test, Message Expr
}

// Delete is "del a, b[c]".
type Delete struct {
	Statement
	Targets []Expr
}

// Global is a global or nonlocal declaration.
type Global struct {
	Statement
	Names    []Ident
	Nonlocal bool
}

// Pass is a pass statement.
type Pass struct{ Statement }

// Break is a break statement.
type Break struct{ Statement }

// Continue is a continue statement.
type Continue struct{ Statement }

// BadStmt is text that does not parse. Parts are the pieces of it that do.
type BadStmt struct {
	Statement
	Parts []Node
}
