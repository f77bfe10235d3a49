// Package sql parses a query in the dialect of DuckDB, Spark or PostgreSQL. Every node has a
// span, and broken text still gives a tree. Special forms become the calls that they stand for,
// so that EXTRACT(year FROM d) is date_part('year', d).
//
// It is part of Lakepact's implementation, and has no stable API.
package sql

import "github.com/lakepact/lakepact/internal/diag"

// Dialect is an engine's way of writing queries.
type Dialect uint8

// The dialects.
const (
	DuckDB Dialect = iota
	Spark
	PostgreSQL
)

func (d Dialect) String() string { return [...]string{"DuckDB", "Spark", "PostgreSQL"}[d] }

// Tree is one query. Nothing but Release changes it.
type Tree struct {
	Text    string
	Dialect Dialect
	// Tokens leaves out the comments.
	Tokens []Token
	// Root is nil if the text holds no query, one that is past a limit, or one that only DuckDB can parse.
	Root    *Query
	Outline Outline
	// Errors are where this parser failed. Only the engine can tell a mistake from a gap in the parser.
	Errors []SyntaxError
	// Repairs, which only Check sets, turn broken text into one that DuckDB parses as this tree.
	Repairs []diag.Edit
	// Doubtful means that a rare form was read loosely, so the engine may still reject the text.
	Doubtful bool
	// Exprs is above the ID of every expression. They count from 1.
	Exprs int

	storage *storage
}

// SyntaxError is a place where the parser failed, and how it went on.
type SyntaxError struct {
	Fault
	// Repair turns the text at this place into what the parser took it for.
	Repair []diag.Edit
}

// Ident is a name without its quotes. Its span includes them, and is zero for a name that is not written.
type Ident struct {
	Text string
	diag.Span
}

// Class is what sort of expression an Expr is.
type Class uint8

// The classes, each with the fields that it uses.
const (
	Broken      Class = iota // stands for an expression that is missing
	Column                   // Path
	Positional               // Name: the position, as in #2
	Constant                 // Op; Name: the value
	Placeholder              // Name
	Star                     // Star; Path: the table; Args: what COLUMNS selects by
	Function                 // Name, Args, Orders, Filter; Path: what precedes a dotted name
	Window                   // as Function, with Frame
	Operator                 // Op, Args
	Comparison               // Op, Args
	Conjunction              // Op, Args
	Between                  // Args: the value and both bounds
	Case                     // Args: when, then, …, else
	Cast                     // Type; Args: the value
	Interval                 // Name: the unit; Args: the amount
	Collate                  // Name; Args: the value
	Lambda                   // Path: the parameters; Args: the body
	Subquery                 // Op, Query; for AnyRow, Args: the left side, and Compare
)

// Op tells apart the expressions of one class.
type Op uint8

// The kinds of Constant. OtherConstant is one whose value is not read.
const (
	Null Op = iota + 1
	Boolean
	Integer
	Fraction
	Text
	OtherConstant
)

// The kinds of Comparison and of Conjunction.
const (
	Equal Op = iota + OtherConstant + 1
	NotEqual
	Less
	AtMost
	Greater
	AtLeast
	DistinctFrom
	NotDistinctFrom
	And
	Or
)

// The kinds of Operator.
const (
	Not Op = iota + Or + 1
	IsNull
	IsNotNull
	In       // Args: the value, then the list
	AnyItem  // Args: the value and a list; Compare
	Coalesce // also ifnull
	Try
	Field // Args: the struct and the field's name
	Index
	Slice // a bound that is left out is not among Args
	Grouping
	Unpack
	Arrow // JSON's ->
)

// The kinds of Subquery.
const (
	OneValue Op = iota + Arrow + 1
	Exists
	AnyRow
	AllRows // ARRAY(SELECT …)
)

// Form is how a Function is written.
type Form uint8

// The forms. A Special one has syntax of its own, such as [1, 2] or TRIM(BOTH FROM s).
const (
	Call Form = iota
	Infix
	Prefix
	Special
)

// Expr is an expression. The subject of a CASE and the parts of a named window are shared by their users.
type Expr struct {
	Class       Class
	Op, Compare Op
	Form        Form
	// Try marks TRY_CAST, and Exported an aggregate's EXPORT_STATE.
	Try, Distinct, Exported bool
	// IgnoreNulls and WithinGroup say that a call has that clause. The latter's keys are its Orders.
	IgnoreNulls, WithinGroup bool
	// Descending and NullsPlaced are set on a key of an ordering.
	Descending, NullsPlaced bool
	height                  uint16
	ID                      int32
	// Name is in lower case if it is a function's.
	Name string
	// Span includes the expression's own brackets. It is zero for one that is not written, such as a missing ELSE.
	Span diag.Span
	// Word is where the function's name or the operator is written.
	Word diag.Span
	// Alias is also the name of a named argument or of a struct's field.
	Alias  Ident
	Path   []Ident
	Args   []*Expr
	Orders []*Expr
	Filter *Expr
	Type   *Type
	Query  *Query
	Star   *StarOptions
	Frame  *Frame
}

// Whole is the expression with its alias.
func (e *Expr) Whole() diag.Span { return cover(e.Span, e.Alias.Span) }

// Type is a type as a cast writes it.
type Type struct {
	// Name is in lower case, with single spaces. T[] is "list", and T[3] is "array".
	Name string
	Span diag.Span
	// Modifiers are what its brackets hold, such as a decimal's digits.
	Modifiers []string
	// Parts are a list's element, a map's key and value, or a struct's fields.
	Parts []TypePart
}

// TypePart is a part of a nested type. Only a field has a name.
type TypePart struct {
	Name string
	Type *Type
}

// Bound is an end of a window's frame.
type Bound uint8

// The bounds, from first to last. NoBound means that the window states no frame.
const (
	NoBound Bound = iota
	UnboundedPreceding
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Frame is the stretch of rows that a window function sees.
type Frame struct {
	// Name is set in a WINDOW clause, and Base if the window builds on one from there.
	Name, Base         Ident
	Partitions, Orders []*Expr
	// Unit is "rows", "range", "groups" or "".
	Unit       string
	Start, End Bound
	// Offsets are the n of n PRECEDING and n FOLLOWING.
	Offsets []*Expr
	// Exclude is "current row", "group", "ties" or "".
	Exclude string
}

// StarOptions is what follows a star.
type StarOptions struct {
	// Columns marks COLUMNS(…).
	Columns                  bool
	Exclude, Replace, Rename []StarColumn
}

// StarColumn is an entry of EXCLUDE, REPLACE (with Value) or RENAME (with To).
type StarColumn struct {
	Table    string
	Name, To Ident
	Value    *Expr
}

// QueryKind is what sort of query a Query is.
type QueryKind uint8

// The kinds. VALUES, TABLE, PIVOT and DESCRIBE are a SELECT * from such a FROM item.
const (
	Select QueryKind = iota
	Union
	UnionByName
	Except
	Intersect
)

// Query is a SELECT or a set operation.
type Query struct {
	Kind QueryKind
	// Span reaches to the next token after the query, so that it holds a cursor at the query's end.
	Span diag.Span
	CTEs []*CTE

	Select                 []*Expr
	From                   *From
	Where, Having, Qualify *Expr
	Groups                 []*Expr
	// GroupSets index Groups. A plain GROUP BY has one set.
	GroupSets  [][]int
	GroupAll   bool
	Distinct   bool
	DistinctOn []*Expr
	Windows    []*Frame

	Branches []*Query
	// All marks UNION ALL and its like, and Word is where the operator is first written.
	All  bool
	Word diag.Span

	Orders   []*Expr
	OrderAll bool
	// Limits are the limit and the offset.
	Limits  []*Expr
	Sampled bool
	// Open means that text between its clauses was passed over, so it may have other tables and columns.
	Open bool
}

// CTE is a named query of a WITH clause.
type CTE struct {
	Name    Ident
	Columns []Ident
	Query   *Query
	// Recursive means that Query has two branches, of which the second reads the CTE.
	Recursive bool
	// Keys are those of USING KEY.
	Keys []*Expr
}

// FromKind is what sort of item a From is.
type FromKind uint8

// The kinds, each with the fields that it uses.
const (
	FromBroken   FromKind = iota // stands for an item that is missing
	FromTable                    // Path, CTE
	FromJoin                     // Left, Right, Join, Match, On, Using
	FromQuery                    // Query
	FromFunction                 // Function, Ordinality
	FromValues                   // Rows
	FromPivot                    // Left, Pivot
	FromDescribe                 // Query
	FromBrackets                 // Left: a join that has an alias of its own
)

// Join says which rows a join keeps.
type Join uint8

// The joins.
const (
	Inner Join = iota
	Left
	Right
	Full
	Semi
	Anti
	// OtherJoin is one whose rows and columns are not described here.
	OtherJoin
)

func (j Join) String() string {
	return [...]string{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "OTHER"}[j]
}

// Match says how a join pairs rows.
type Match uint8

// The ways to pair rows.
const (
	ByCondition Match = iota
	Cross
	Natural
	ByPosition
	AsOf
)

// From is an item of a FROM clause.
type From struct {
	Kind FromKind
	// Span includes the alias. That of a join starts at its keyword.
	Span    diag.Span
	Alias   Ident
	Columns []Ident
	Lateral bool

	Path []Ident
	CTE  *CTE

	Left, Right *From
	Join        Join
	Match       Match
	On          *Expr
	Using       []Ident

	Query      *Query
	Function   *Expr
	Ordinality bool
	Rows       [][]*Expr
	Pivot      *Pivot
}

// Pivot is a PIVOT, or an UNPIVOT, which has Values.
type Pivot struct {
	Aggregates   []*Expr
	Groups       []Ident
	On           []PivotColumn
	Values       []Ident
	IncludeNulls bool
}

// PivotColumn is what a PIVOT spreads (Keys), or the column that an UNPIVOT gathers names
// into (Names), with the entries of its IN list. Without entries, the data decides the columns.
type PivotColumn struct {
	Keys    []*Expr
	Names   []Ident
	Entries []*Expr
}

// cover returns the least span that holds both. A zero span holds nothing.
func cover(a, b diag.Span) diag.Span {
	switch {
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	}
	return diag.Span{Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}

// IsSure reports whether the tree surely means what the text does.
func (t *Tree) IsSure() bool {
	return t.Root != nil && !t.Doubtful && len(t.Errors)+len(t.Outline.Faults) == 0
}
