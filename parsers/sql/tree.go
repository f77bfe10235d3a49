// Package sql turns DuckDB's serialized syntax tree into plain structs with
// byte spans, lists what a query reads, and refuses text that is more than one
// harmless query. It does not run DuckDB: its caller does.
package sql

import "github.com/lakepact/lakepact/internal/diag"

// Tree is one query. It is never changed after Decode.
type Tree struct {
	Text string
	// Root is nil when there is a syntax error, the text is not one query, or
	// the outline is open.
	Root    *Query
	Outline Outline
}

// Class is what sort of expression an Expr is.
type Class string

// The classes that have a meaning here. Others keep their parts in Expr.Others.
const (
	Between     Class = "BETWEEN"              // Args: the value and both bounds
	Case        Class = "CASE"                 // Args: when, then, …, else
	Cast        Class = "CAST"                 // Args: the value
	Collate     Class = "COLLATE"              // Args: the value
	Column      Class = "COLUMN_REF"           // Path
	Comparison  Class = "COMPARISON"           // Op, Args
	Conjunction Class = "CONJUNCTION"          // Op, Args
	Constant    Class = "CONSTANT"             // Op: the literal's kind; Name: its text
	Function    Class = "FUNCTION"             // Name, Args; Path: what precedes a dotted name
	Lambda      Class = "LAMBDA"               // Args: the parameters and the body
	Operator    Class = "OPERATOR"             // Op, Args
	Placeholder Class = "PARAMETER"            // Name
	Positional  Class = "POSITIONAL_REFERENCE" // Name: the position
	Star        Class = "STAR"                 // Star; Name: the table; Args: what COLUMNS selects by
	Subquery    Class = "SUBQUERY"             // Op: SCALAR, EXISTS or ANY; Query; Args: ANY's left side
	TypeName    Class = "TYPE"                 // Name, Args
	Window      Class = "WINDOW"               // as Function, with Frame
)

// Expr is an expression.
type Expr struct {
	Class Class
	Op    Op
	Name  string
	// Alias is also the name of a named argument.
	Alias string
	// Span covers the expression's parts, but may lack brackets at its ends.
	// It is zero for an expression that the parser made up.
	Span diag.Span
	Path []string
	Args []*Expr
	// Others do not flow into the value, as the keys of an ordering do not.
	Others []*Expr
	Filter *Expr
	Type   *Expr
	Query  *Query
	Star   *StarOptions
	Frame  *Frame
	// Options is what else tells two expressions apart, such as DISTINCT, DESC or a collation. It is only to be compared.
	Options string
	// Try marks TRY_CAST, and Exported an aggregate's EXPORT_STATE.
	Try, Exported bool
}

// Frame is the stretch of rows that a window function sees.
type Frame struct {
	Start, End, Exclude string
	IgnoreNulls         bool
	// Reordered marks an ORDER BY among the function's own arguments.
	Reordered bool
	// Offsets are the n of n PRECEDING and n FOLLOWING.
	Partitions, Offsets []*Expr
}

// StarOptions is what follows a star.
type StarOptions struct {
	// Columns marks COLUMNS(…).
	Columns bool
	Exclude []StarColumn
	Replace []StarColumn
	Rename  []StarColumn
}

// StarColumn is an entry of EXCLUDE, REPLACE (with Value) or RENAME (with To).
type StarColumn struct {
	Table, Name, To string
	Value           *Expr
}

// The kinds of Query that read and change nothing.
const (
	SelectQuery    = "SELECT_NODE"
	SetQuery       = "SET_OPERATION_NODE"
	RecursiveQuery = "RECURSIVE_CTE_NODE"
)

// Query is a SELECT, a set operation or the body of a recursive CTE.
type Query struct {
	Kind string
	CTEs []*CTE

	Select                 []*Expr
	From                   *From
	Where, Having, Qualify *Expr
	Groups                 []*Expr
	// GroupSets index Groups. A plain GROUP BY has one set.
	GroupSets [][]int
	GroupAll  bool
	Distinct  bool

	Op       Op
	Branches []*Query

	// Orders are the keys of ORDER BY and DISTINCT ON, which may name outputs.
	Orders []*Expr
	// Others are limits, offsets and a recursive CTE's keys.
	Others []*Expr
}

// CTE is a named query of a WITH clause.
type CTE struct {
	Name    string
	Columns []string
	Query   *Query
	// Keyed marks USING KEY.
	Keyed bool
}

// The kinds of From.
const (
	FromNothing  = "EMPTY"
	FromTable    = "BASE_TABLE"
	FromJoin     = "JOIN"
	FromQuery    = "SUBQUERY"
	FromFunction = "TABLE_FUNCTION"
	FromValues   = "EXPRESSION_LIST"
	FromPivot    = "PIVOT"
	FromShow     = "SHOW_REF"
)

// From is an item of a FROM clause.
type From struct {
	Kind    string
	Span    diag.Span
	Alias   string
	Columns []string

	// Path is a table's dotted name. CTE is set if it means one.
	Path []string
	CTE  *CTE

	// Left is also what a PIVOT reads.
	Left, Right *From
	Join        Join
	Match       Match
	On          *Expr
	Using       []string

	Query      *Query
	Function   *Expr
	Ordinality bool
	Rows       [][]*Expr
	Pivot      *Pivot
	Others     []*Expr
}

// Pivot is a PIVOT with its IN lists, or an UNPIVOT, which has Values.
type Pivot struct {
	Aggregates   []*Expr
	Groups       []string
	On           []PivotColumn
	Values       []string
	IncludeNulls bool
}

// PivotColumn is what a PIVOT spreads (Keys), or the column that an UNPIVOT
// gathers names into (Names), with the entries of its IN list.
type PivotColumn struct {
	Keys    []*Expr
	Names   []string
	Entries []*Expr
}
