package frames

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// operator applies a library's row for an operator, such as "polars.Expr.+", to
// operands in their written order.
func (in *interpreter) operator(op string, at diag.Location, operands ...value) (value, bool) {
	i := slices.IndexFunc(operands, func(v value) bool { _, ok := v.(*expr); return ok })
	if i < 0 {
		i = slices.IndexFunc(operands, func(v value) bool { _, ok := v.(*series); return ok })
	}
	if i < 0 {
		return nil, false
	}
	c := &call{interpreter: in, self: operands[i], name: op, at: at}
	for _, operand := range operands {
		c.args = append(c.args, argument{value: operand, at: at})
	}
	return c.try()
}

func (in *interpreter) binary(op string, left, right value, at diag.Location) value {
	if result, ok := in.operator(op, at, left, right); ok {
		return result
	}
	if result := in.combine(op, left, right, at); result != nil {
		return result
	}
	if a, b := asScalar(left), asScalar(right); a != nil && b != nil {
		in.trace.expose(left, right)
		return scalarArithmetic(op, a, b, at)
	}
	if op == "%" && asScalar(left) != nil {
		in.trace.expose(right) // Text formats it.
	}
	return in.unknownOf(at, left, right)
}

// unknownOf is the result of an operator that is not followed.
func (in *interpreter) unknownOf(at diag.Location, operands ...value) value {
	why := reason(operands[0], at, "this operation is not followed")
	for _, operand := range operands {
		if u, ok := operand.(unknown); ok && u.why != nil {
			why = u.why
		}
		in.release(why, operand)
	}
	return unknown{why}
}

// combine works out an operator on known strings, integers and collections.
func (in *interpreter) combine(op string, left, right value, at diag.Location) value {
	a, _ := left.(constant)
	b, _ := right.(constant)
	x, okX := asInt(left)
	y, okY := asInt(right)
	const small = 1 << 31
	switch {
	case op == "+" && a.kind == contract.String && b.kind == contract.String:
		return concatenate(at, a, b)
	case okX && okY && max(x, y, -x, -y) < small && min(x, y) > -small && len(op) == 1 && strings.Contains("+-*", op):
		return constant{kind: contract.Int64, text: strconv.Itoa(map[string]int{"+": x + y, "-": x - y, "*": x * y}[op]), at: at}
	}
	first, okFirst := members(left)
	second, okSecond := members(right)
	switch owner := ownerOf(left); {
	case !okFirst || !okSecond || owner != ownerOf(right):
	case op == "+" && owner == "tuple":
		in.step(len(first) + len(second))
		return slices.Concat(first, second)
	case op == "+" && owner == "list":
		return in.newList(slices.Concat(first, second))
	case op == "-" && owner == "set":
		return in.difference(first, second)
	}
	return nil
}

func (in *interpreter) difference(all, drop tuple) value {
	var kept tuple
	for _, item := range all {
		in.step(len(drop) / 16)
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

func scalarArithmetic(op string, a, b *column, at diag.Location) value {
	result := derived(a, b)
	result.weak, result.needs, result.gaps = true, nil, nil
	numbers := a.weak && b.weak && isPlainNumber(a.Type.Kind) && isPlainNumber(b.Type.Kind)
	switch {
	case numbers && (op == "/" || op != "**" && (a.is(contract.Float64) || b.is(contract.Float64))):
		result.Type = contract.Of(contract.Float64)
	case numbers && op != "**" && op != "<<", a.is(contract.String) && (op == "+" || op == "%"),
		a.Type.Kind.IsTemporal() && b.Type.Equal(duration):
		result.Type = a.Type
	default:
		result = result.withNulls(facts.NullsUnknown, cause(at, "the type of this is not known"))
	}
	return scalar{result}
}

func (in *interpreter) unary(op string, v value, at diag.Location) value {
	if yes, known := truth(v); op == "not" && known {
		return boolean(!yes)
	}
	if op == "not" {
		return truthOf(v)
	}
	if result, ok := in.operator("unary"+op, at, v); ok {
		return result
	}
	if c, ok := v.(constant); ok && op == "-" && c.kind.IsNumber() {
		if c.at = at; c.text != "0" {
			c.text = strings.TrimPrefix("-"+c.text, "--")
		}
		return c
	}
	if s := asScalar(v); s != nil {
		return scalarArithmetic(op, s, s, at)
	}
	return in.unknownOf(at, v)
}

// truthOf is a boolean that depends on values.
func truthOf(values ...value) value {
	result := typed(contract.Of(contract.Bool))
	for _, v := range values {
		s := asScalar(v)
		if result.Traced = result.Traced && s != nil && s.Traced; s != nil {
			result.Sources = facts.SortRefs(slices.Concat(result.Sources, s.Sources))
		}
	}
	return result
}

func (in *interpreter) compare(e *python.Compare) value {
	operands := make(tuple, len(e.Operands))
	for i, operand := range e.Operands {
		operands[i] = in.eval(operand)
	}
	at, op, left, right := in.at(e), e.Ops[0], operands[0], operands[1]
	if len(e.Ops) == 1 {
		if result, ok := in.operator(op, at, left, right); ok {
			return result
		}
		if holds, known := in.decide(strings.TrimPrefix(strings.TrimSuffix(op, " not"), "not "), left, right); known {
			return boolean(holds != strings.Contains(op, "not"))
		}
	}
	if len(e.Ops) == 1 && strings.HasPrefix(op, "is") {
		return truthOf(operands...)
	}
	in.exposeValues(operands...)
	if mirrored[op] != "" && slices.ContainsFunc(operands, func(v value) bool { return asScalar(v) == nil }) {
		return in.unknownOf(at, operands...)
	}
	return truthOf(operands...)
}

// decide works out a comparison of known values.
func (in *interpreter) decide(op string, left, right value) (holds, known bool) {
	x, okX := asInt(left)
	y, okY := asInt(right)
	switch op {
	case "==", "!=":
		same, sure := equal(left, right)
		return same == (op == "=="), sure
	case "is":
		return isNone(left, right)
	case "in":
		return in.contains(right, left)
	}
	return map[string]bool{"<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y}[op], okX && okY
}

func isNone(left, right value) (holds, known bool) {
	switch left := left.(type) {
	case constant, *frame, *series, *expr, *list, *dict, *entryView, *iterator, tuple, *function:
		return absent(left), absent(right)
	case scalar:
		return false, absent(right) && left.Nulls == facts.NeverNull
	}
	return false, false
}

func (in *interpreter) contains(container, item value) (holds, known bool) {
	name, isText := asText(item)
	if whole, ok := asText(container); ok {
		return strings.Contains(whole.text, name.text), isText
	}
	if s, ok := frameArg(container, polars, polarsLazy, pandas); ok {
		in.probed = true
		return s.has(name.text), isText && (!s.open || s.has(name.text))
	}
	all, ok := members(container)
	in.step(len(all) / 16)
	i, sure := find(all, item)
	return i >= 0, ok && sure
}
