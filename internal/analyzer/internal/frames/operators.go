package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// operator applies a library's row for an operator, such as "polars.Expr.+", to
// operands in their written order.
func (in *Interpreter) operator(op string, at diag.Location, operands ...Value) (Value, bool) {
	i := slices.IndexFunc(operands, func(v Value) bool { _, ok := v.(*Expr); return ok })
	if i < 0 {
		i = slices.IndexFunc(operands, func(v Value) bool { _, ok := v.(*Series); return ok })
	}
	if i < 0 {
		i = slices.IndexFunc(operands, func(v Value) bool { _, ok := v.(*Frame); return ok })
	}
	if i < 0 {
		return nil, false
	}
	c := &Call{Interpreter: in, Self: operands[i], Name: op, At: at}
	for _, operand := range operands {
		c.Args = append(c.Args, Argument{Value: operand, At: at})
	}
	return c.try()
}

func (in *Interpreter) binary(op string, left, right Value, at diag.Location) Value {
	if text := AsScalar(left); op == "%" && text != nil && text.Is(contract.String) && AsScalar(right) == nil {
		in.Trace.expose(right) // Text formats it, so a series has no say.
		return in.unknownOf(at, left, right)
	}
	if result, ok := in.operator(op, at, left, right); ok {
		return result
	}
	if result := in.combine(op, left, right, at); result != nil {
		return result
	}
	if a, b := AsScalar(left), AsScalar(right); a != nil && b != nil {
		in.Trace.expose(left, right)
		return scalarArithmetic(op, a, b, at)
	}
	if op == "%" && AsScalar(left) != nil {
		in.Trace.expose(right) // It may be text, which formats it.
	}
	return in.unknownOf(at, left, right)
}

// unknownOf is the result of an operator that is not followed.
func (in *Interpreter) unknownOf(at diag.Location, operands ...Value) Value {
	why := Reason(operands[0], at, "this operation is not followed")
	for _, operand := range operands {
		if u, ok := operand.(Unknown); ok && u.Why != nil {
			why = u.Why
		}
		in.release(why, operand)
	}
	return Unknown{why}
}

// combine works out an operator on constants and known collections.
func (in *Interpreter) combine(op string, left, right Value, at diag.Location) Value {
	// A float is left to the run, since a claim about a column's values must be exact.
	if c, ok := pyconst.Binary(op, constantOf(left), constantOf(right), at); ok && c.Kind != contract.Float64 {
		return c
	}
	first, okFirst := MembersOf(left)
	second, okSecond := MembersOf(right)
	switch owner := OwnerOf(left); {
	case !okFirst || !okSecond || owner != OwnerOf(right):
	case op == "+" && owner == "tuple":
		in.Step(len(first) + len(second))
		return slices.Concat(first, second)
	case op == "+" && owner == "list":
		return in.ListInOrder(slices.Concat(first, second), mixedOrder(left, right))
	case op == "-" && owner == "set":
		return in.difference(first, second)
	}
	return nil
}

func (in *Interpreter) difference(all, drop Tuple) Value {
	var kept Tuple
	for _, item := range all {
		in.Step(len(drop) / 16)
		i, sure := find(drop, item)
		if !sure {
			return nil
		}
		if i < 0 {
			kept = append(kept, item)
		}
	}
	return in.listOf(kept, true)
}

func scalarArithmetic(op string, a, b *Column, at diag.Location) Value {
	result := derived(a, b)
	result.Weak, result.Needs, result.gaps = true, nil, nil
	numbers := a.Weak && b.Weak && IsPlainNumber(a.Type.Kind) && IsPlainNumber(b.Type.Kind)
	switch {
	case numbers && (op == "/" || op != "**" && (a.Is(contract.Float64) || b.Is(contract.Float64))):
		result.Type = contract.Of(contract.Float64)
	case numbers && op != "**" && op != "<<", a.Is(contract.String) && (op == "+" || op == "%"),
		a.Type.Kind.IsTemporal() && b.Type.Equal(Duration):
		result.Type = a.Type
	default:
		result = result.WithNulls(facts.NullsUnknown, Because(at, "the type of this is not known"))
	}
	return Scalar{result}
}

func (in *Interpreter) unary(op string, v Value, at diag.Location) Value {
	if yes, known := Truth(v); op == "not" && known {
		return pyconst.Bool(!yes)
	}
	if op == "not" {
		return truthOf(v)
	}
	if result, ok := in.operator("unary"+op, at, v); ok {
		return result
	}
	if c, ok := pyconst.Sign(op, constantOf(v), at); ok {
		return c
	}
	if s := AsScalar(v); s != nil {
		return scalarArithmetic(op, s, s, at)
	}
	return in.unknownOf(at, v)
}

// truthOf is a boolean that depends on values.
func truthOf(values ...Value) Value { return scalarFrom(contract.Of(contract.Bool), values...) }

// scalarFrom is a scalar of a type that depends on values.
func scalarFrom(t contract.Type, values ...Value) Scalar {
	result := ScalarOf(t)
	for _, v := range values {
		s := AsScalar(v)
		result.Traced = result.Traced && s != nil && s.Traced
		if s != nil {
			result.Sources = facts.SortRefs(slices.Concat(result.Sources, s.Sources))
		}
	}
	return result
}

func (in *Interpreter) compare(e *python.Compare) Value {
	operands := make(Tuple, len(e.Operands))
	for i, operand := range e.Operands {
		operands[i] = in.eval(operand)
	}
	at, op, left, right := in.at(e), e.Ops[0], operands[0], operands[1]
	if len(e.Ops) == 1 {
		if result, ok := in.operator(op, at, left, right); ok {
			return result
		}
		if holds, known := in.decide(strings.TrimPrefix(strings.TrimSuffix(op, " not"), "not "), left, right); known {
			return pyconst.Bool(holds != strings.Contains(op, "not"))
		}
	}
	if len(e.Ops) == 1 && strings.HasPrefix(op, "is") {
		return truthOf(operands...)
	}
	in.ExposeValues(operands...)
	if Mirrored[op] != "" && slices.ContainsFunc(operands, func(v Value) bool { return AsScalar(v) == nil }) {
		return in.unknownOf(at, operands...)
	}
	return truthOf(operands...)
}

// decide works out a comparison of known values.
func (in *Interpreter) decide(op string, left, right Value) (holds, known bool) {
	switch _, inText := AsText(right); {
	case op == "is":
		return isNone(left, right)
	case op == "in" && !inText:
		return in.contains(right, left)
	}
	return pyconst.Compare(op, constantOf(left), constantOf(right))
}

func isNone(left, right Value) (holds, known bool) {
	switch left := left.(type) {
	case *Frame:
		return false, IsAbsent(right) && !left.mayBeNone
	case Constant, *Series, *Expr, *List, *Dict, *entryView, *iterator, Tuple, *Function:
		return IsAbsent(left), IsAbsent(right)
	case Scalar:
		return false, IsAbsent(right) && left.Nulls == facts.NeverNull
	}
	return false, false
}

func (in *Interpreter) contains(container, item Value) (holds, known bool) {
	name, isText := AsText(item)
	if f, ok := container.(*Frame); ok && f.Kind.Contains {
		s := f.Shape()
		in.sawColumns = true
		return s.Has(name.Text), isText && (!s.Open || s.Has(name.Text))
	}
	all, ok := MembersOf(container)
	in.Step(len(all) / 16)
	i, sure := find(all, item)
	return i >= 0, ok && sure
}

// OperatorOf holds the operators that methods stand for.
var OperatorOf = map[string]string{
	"add": "+", "sub": "-", "mul": "*", "div": "/", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
	"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "and_": "&", "or_": "|",
}
