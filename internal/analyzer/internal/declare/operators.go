package declare

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

func (in place) binary(n *python.Binary, left, right item) value {
	if n.Op == "and" || n.Op == "or" {
		holds, known := truth(left.value)
		if !known {
			return in.computed(n, left.value)
		} else if holds == (n.Op == "or") {
			return left.value
		}
		return right.value
	}
	if c, ok := pyconst.Binary(n.Op, constant(left.value), constant(right.value), diag.Location{}); ok {
		return in.result(n, c)
	}
	switch l := left.value.(type) {
	case *sequence:
		if r, ok := right.value.(*sequence); ok && (n.Op == "+" || n.Op == "|") && len(l.items)+len(r.items) <= maxItems {
			joined := &sequence{slices.Concat(l.items, r.items), l.mutable}
			if n.Op == "|" {
				return asSet(joined)
			}
			return joined
		}
	case *mapping:
		if r, ok := right.value.(*mapping); ok && n.Op == "|" && len(l.keys)+len(r.keys) <= maxItems {
			return mapping{keys: slices.Concat(l.keys, r.keys), values: slices.Concat(l.values, r.values)}.distinct()
		}
	}
	if n.Op == "|" && mayBeType(left.value) && mayBeType(right.value) && !(isUnresolved(left.value) && isUnresolved(right.value)) {
		return &generic{"typing.Union", []item{left, right}}
	}
	return in.computed(n, left.value, right.value)
}

func mayBeType(v value) bool {
	switch v.(type) {
	case pyconst.Value:
		return v == pyconst.None
	case *sequence, *mapping:
		return false
	}
	return true
}

func (in place) unary(n *python.Unary, v value) value {
	if holds, known := truth(v); known && n.Op == "not" {
		return pyconst.Bool(!holds)
	}
	if c, ok := pyconst.Sign(n.Op, constant(v), diag.Location{}); ok {
		return c
	}
	return in.computed(n, v)
}

func truth(v value) (holds, known bool) {
	if all, ok := v.(*sequence); ok {
		return len(all.items) > 0, true
	}
	c := constant(v)
	return c.Truth(), c.Kind != contract.Unknown
}

func (e *evaluator) compare(in place, n *python.Compare) value {
	left, right := e.eval(in, n.Operands[0]).value, e.eval(in, n.Operands[1]).value
	a, b := constant(plain(left)), constant(plain(right))
	// A member of an enum may stand for a whole number, but for nothing else.
	if a.Kind != contract.Int64 || b.Kind != contract.Int64 {
		a, b = constant(left), constant(right)
	}
	if holds, known := pyconst.Compare(n.Ops[0], a, b); known && len(n.Ops) == 1 {
		return pyconst.Bool(holds)
	}
	return in.computed(n, left, right)
}

func (e *evaluator) choose(in place, n *python.IfExp) value {
	holds, known := truth(e.eval(in, n.Test).value)
	switch {
	case !known:
		return in.unknown(n.Test, "its value depends on a condition")
	case holds:
		return e.eval(in, n.Body).value
	}
	return e.eval(in, n.Else).value
}

func (e *evaluator) format(in place, n *python.FString) value {
	parts := make([]pyconst.Value, len(n.Parts))
	for i, part := range n.Parts {
		if field, ok := part.(*python.Formatted); ok && field.Plain && !n.Template {
			part = field.Value
		}
		v := e.eval(in, part).value
		s, ok := str(v)
		if !ok {
			return in.computed(part, v)
		}
		parts[i] = pyconst.String(s)
	}
	if whole, ok := pyconst.Concat(diag.Location{}, parts...); ok {
		return in.result(n, whole)
	}
	return in.computed(n)
}

// str gives what Python's str does.
func str(v value) (string, bool) {
	if m, ok := v.(moment); ok {
		return string(m), true
	}
	s, ok := constant(v).Str()
	return s.Text, ok
}
