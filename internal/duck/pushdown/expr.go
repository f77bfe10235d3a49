package pushdown

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
)

// Op is a kind of expression.
type Op uint8

// Nothing is known of an Opaque expression's value. An And of nothing is true, and an Or of nothing false.
const (
	Opaque Op = iota
	Column
	Constant
	Cast
	Call
	And
	Or
	Not
	IsNull
	In
	Equal
	Less
	LessOrEqual
)

// Expr is an expression as DuckDB has bound it: casts and collations are spelt out, and constants are folded.
type Expr struct {
	Op Op
	// Type is unknown if it has parts or a collation.
	Type contract.Type
	Args []Expr
	// Column is a position among the table's columns.
	Column int
	// Function is what a Call calls.
	Function string
	// Value is a Constant's: nil, a bool, a finite float64, a string, the bytes of a blob or UUID, the *big.Int
	// of a decimal's digits, or an int64, which counts from 1970 or midnight in the unit of a date or time.
	Value any
}

// expression is the form in which json_serialize_plan gives one.
type expression struct {
	Class    string       `json:"expression_class"`
	Type     string       `json:"type"`
	Returns  logicalType  `json:"return_type"`
	Children []expression `json:"children"`
	Index    int          `json:"index"`
	Value    constant     `json:"value"`
	Name     struct {
		Path []string `json:"path"`
	} `json:"qname"`
	Data *struct {
		TryCast        bool `json:"try_cast"`
		LowerInclusive bool `json:"lower_inclusive"`
		UpperInclusive bool `json:"upper_inclusive"`
	} `json:"function_data"`
	Cases []struct {
		When expression `json:"when_expr"`
		Then expression `json:"then_expr"`
	} `json:"case_checks"`
	Else *expression `json:"else_expr"`
}

// markUsed takes the columns that an expression reads out of a set, and all if it cannot tell.
func (e expression) markUsed(unused map[int]bool) {
	switch e.Class {
	case "BOUND_REF":
		delete(unused, e.Index)
	case "BOUND_CONSTANT", "BOUND_FUNCTION", "BOUND_OPERATOR", "BOUND_CONJUNCTION":
		for _, child := range e.Children {
			child.markUsed(unused)
		}
	case "BOUND_CASE":
		for _, branch := range e.Cases {
			branch.When.markUsed(unused)
			branch.Then.markUsed(unused)
		}
		if e.Else != nil {
			e.Else.markUsed(unused)
		}
	default:
		clear(unused)
	}
}

// isChain reports whether no part of an expression has two arguments that are not constants.
func (e Expr) isChain() bool {
	varying := slices.DeleteFunc(slices.Clone(e.Args), func(arg Expr) bool { return arg.Op == Constant })
	return len(varying) == 0 || len(varying) == 1 && varying[0].isChain()
}

// expr takes the values of the columns that the expression's operator reads.
func (e expression) expr(inputs []Expr) Expr {
	switch e.Class {
	case "BOUND_REF":
		if e.Index >= len(inputs) || inputs[e.Index].Op == Opaque {
			return Expr{}
		}
		input := inputs[e.Index]
		if input.Op == Column {
			input.Type = e.Returns.plain()
		} else if !input.Type.Equal(e.Returns.plain()) { // it has been given a collation
			return Expr{}
		}
		return input
	case "BOUND_CONSTANT":
		return e.Value.expr()
	}
	args := make([]Expr, len(e.Children))
	for i, child := range e.Children {
		args[i] = child.expr(inputs)
	}
	if e.Type == "BOUND_FUNCTION" && len(e.Name.Path) > 0 {
		return Expr{Op: Call, Type: e.Returns.plain(), Function: e.Name.Path[len(e.Name.Path)-1], Args: args}
	}
	if e.Type == "OPERATOR_CAST" && len(args) == 1 && e.Data != nil && !e.Data.TryCast {
		return Expr{Op: Cast, Type: e.Returns.plain(), Args: args}
	}
	if e.Type == "COMPARE_BETWEEN" && len(args) == 3 && e.Data != nil {
		return condition(And, below(args[1], args[0], e.Data.LowerInclusive), below(args[0], args[2], e.Data.UpperInclusive))
	}
	form, known := conditions[e.Type]
	if !known || len(args) == 0 {
		return Expr{}
	}
	if form.swapped {
		slices.Reverse(args)
	}
	if form.negated {
		return condition(Not, condition(form.op, args...))
	}
	return condition(form.op, args...)
}

var conditions = map[string]struct {
	op               Op
	swapped, negated bool
}{
	"CONJUNCTION_AND":              {op: And},
	"CONJUNCTION_OR":               {op: Or},
	"OPERATOR_NOT":                 {op: Not},
	"OPERATOR_IS_NULL":             {op: IsNull},
	"OPERATOR_IS_NOT_NULL":         {op: IsNull, negated: true},
	"COMPARE_IN":                   {op: In},
	"COMPARE_NOT_IN":               {op: In, negated: true},
	"COMPARE_EQUAL":                {op: Equal},
	"COMPARE_NOTEQUAL":             {op: Equal, negated: true},
	"COMPARE_LESSTHAN":             {op: Less},
	"COMPARE_LESSTHANOREQUALTO":    {op: LessOrEqual},
	"COMPARE_GREATERTHAN":          {op: Less, swapped: true},
	"COMPARE_GREATERTHANOREQUALTO": {op: LessOrEqual, swapped: true},
}

func condition(op Op, args ...Expr) Expr {
	return Expr{Op: op, Type: contract.Of(contract.Bool), Args: args}
}

func below(a, b Expr, orEqual bool) Expr {
	if orEqual {
		return condition(LessOrEqual, a, b)
	}
	return condition(Less, a, b)
}
