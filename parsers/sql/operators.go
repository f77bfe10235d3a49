package sql

// Op tells apart the expressions of one class, and the set operations.
type Op string

// The kinds of constant, operator, subquery and set operation that have a meaning here.
const (
	Null            Op = "NULL_LITERAL"
	Boolean         Op = "BOOLEAN"
	Integer         Op = "INTEGER"
	Fraction        Op = "NUMERIC"
	Text            Op = "STRING"
	Equal           Op = "COMPARE_EQUAL"
	NotEqual        Op = "COMPARE_NOTEQUAL"
	Less            Op = "COMPARE_LESSTHAN"
	AtMost          Op = "COMPARE_LESSTHANOREQUALTO"
	Greater         Op = "COMPARE_GREATERTHAN"
	AtLeast         Op = "COMPARE_GREATERTHANOREQUALTO"
	DistinctFrom    Op = "COMPARE_DISTINCT_FROM"
	NotDistinctFrom Op = "COMPARE_NOT_DISTINCT_FROM"
	And             Op = "CONJUNCTION_AND"
	Or              Op = "CONJUNCTION_OR"
	Not             Op = "OPERATOR_NOT"
	IsNull          Op = "OPERATOR_IS_NULL"
	IsNotNull       Op = "OPERATOR_IS_NOT_NULL"
	In              Op = "COMPARE_IN"
	NotIn           Op = "COMPARE_NOT_IN"
	Coalesce        Op = "OPERATOR_COALESCE"
	Try             Op = "OPERATOR_TRY"
	Field           Op = "STRUCT_EXTRACT"
	Index           Op = "ARRAY_EXTRACT"
	Slice           Op = "ARRAY_SLICE"
	List            Op = "ARRAY_CONSTRUCTOR"
	Grouping        Op = "GROUPING_FUNCTION"
	Unpack          Op = "OPERATOR_UNPACK"
	Choice          Op = "CASE_EXPR"
	Named           Op = "COLUMN_REF"
	OneValue        Op = "SCALAR"
	Exists          Op = "EXISTS"
	AnyRow          Op = "ANY"
	Union           Op = "UNION"
	UnionByName     Op = "UNION_BY_NAME"
	Intersect       Op = "INTERSECT"
)

// Join says which rows a join keeps.
type Join string

// The kinds of join.
const (
	Inner     Join = "INNER"
	Left      Join = "LEFT"
	Right     Join = "RIGHT"
	Full      Join = "FULL"
	Semi      Join = "SEMI"
	Anti      Join = "ANTI"
	RightSemi Join = "RIGHT_SEMI"
	RightAnti Join = "RIGHT_ANTI"
	OtherJoin Join = "unknown"
)

// Match says how a join pairs rows.
type Match string

// The ways of pairing rows, other than by a condition.
const (
	Cross      Match = "CROSS"
	Natural    Match = "NATURAL"
	AsOf       Match = "ASOF"
	ByPosition Match = "POSITIONAL"
)
