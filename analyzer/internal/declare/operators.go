package declare

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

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
	switch l := left.value.(type) {
	case number:
		if r, ok := right.value.(number); ok {
			if result, ok := arithmetic(l, n.Op, r); ok {
				return result
			}
		}
	case *text:
		if r, ok := right.value.(*text); ok && n.Op == "+" && !l.bytes {
			return in.text(n, l.Text+r.Text)
		}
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
			return mapping{slices.Concat(l.keys, r.keys), slices.Concat(l.values, r.values)}.distinct()
		}
	}
	if n.Op == "|" && mayBeType(left.value) && mayBeType(right.value) && !(isLost(left.value) && isLost(right.value)) {
		return &generic{"typing.Union", []item{left, right}}
	}
	return in.computed(n, left.value, right.value)
}

func mayBeType(v value) bool {
	switch v.(type) {
	case number, bool, *sequence, *mapping:
		return false
	}
	return true
}

func arithmetic(a number, op string, b number) (number, bool) {
	if a.kind == decimal || b.kind == decimal {
		return number{}, false
	}
	if a.kind == integer && b.kind == integer && op != "/" && (op != "**" || b.digits[0] != '-') {
		return integerArithmetic(a, op, b)
	}
	x, errX := strconv.ParseFloat(a.digits, 64)
	y, errY := strconv.ParseFloat(b.digits, 64)
	result := math.NaN()
	switch op {
	case "+":
		result = x + y
	case "-":
		result = x - y
	case "*":
		result = x * y
	case "/":
		result = x / y
	case "**":
		result = math.Pow(x, y)
	}
	return number{strconv.FormatFloat(result, 'g', -1, 64), float}, errX == nil && errY == nil && !math.IsNaN(result) && !math.IsInf(result, 0)
}

func integerArithmetic(a number, op string, b number) (number, bool) {
	const mostDigits = 400
	if len(a.digits) > mostDigits || len(b.digits) > mostDigits {
		return number{}, false
	}
	x, okX := new(big.Int).SetString(a.digits, 10)
	y, okY := new(big.Int).SetString(b.digits, 10)
	small := okY && y.Sign() >= 0 && y.Cmp(big.NewInt(mostDigits)) <= 0
	switch {
	case !okX || !okY:
		return number{}, false
	case op == "+":
		x.Add(x, y)
	case op == "-":
		x.Sub(x, y)
	case op == "*":
		x.Mul(x, y)
	case op == "//" && y.Sign() > 0:
		x.Div(x, y)
	case op == "%" && y.Sign() > 0:
		x.Mod(x, y)
	case op == "**" && small:
		x.Exp(x, y, nil)
	case op == "<<" && small:
		x.Lsh(x, uint(y.Uint64()))
	default:
		return number{}, false
	}
	return number{x.String(), integer}, true
}

func (in place) unary(n *python.Unary, v value) value {
	if holds, known := truth(v); known && n.Op == "not" {
		return !holds
	}
	x, ok := v.(number)
	switch {
	case !ok || n.Op != "+" && n.Op != "-":
		return in.computed(n, v)
	case n.Op == "+" || x.digits == "0":
		return x
	case strings.HasPrefix(x.digits, "-"):
		return number{x.digits[1:], x.kind}
	}
	return number{"-" + x.digits, x.kind}
}

func truth(v value) (holds, known bool) {
	switch v := v.(type) {
	case bool:
		return v, true
	case none:
		return false, true
	case *text:
		return v.Text != "", true
	case *sequence:
		return len(v.items) > 0, true
	case number:
		return v.digits != "0", v.kind == integer
	}
	return false, false
}

// compare knows equality of two strings, or of two whole numbers.
func (e *evaluator) compare(in place, n *python.Compare) value {
	left, right := e.eval(in, n.Operands[0]).value, e.eval(in, n.Operands[1]).value
	_, leftText := left.(*text)
	_, rightText := right.(*text)
	_, leftWhole := wholeNumber(left)
	_, rightWhole := wholeNumber(right)
	if len(n.Ops) == 1 && (n.Ops[0] == "==" || n.Ops[0] == "!=") && (leftText && rightText || leftWhole && rightWhole) {
		return same(plain(left), plain(right)) == (n.Ops[0] == "==")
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
	var out strings.Builder
	for _, part := range n.Parts {
		if field, ok := part.(*python.Formatted); ok && field.Plain && !n.Template {
			part = field.Value
		}
		v := e.eval(in, part).value
		s, ok := str(v)
		if !ok || out.Len() > maxText {
			return in.computed(part, v)
		}
		out.WriteString(s)
	}
	return in.text(n, out.String())
}

// str gives what Python's str does.
func str(v value) (string, bool) {
	switch v := v.(type) {
	case *text:
		return v.Text, !v.bytes
	case moment:
		return string(v), true
	case bool, none:
		return describe(v), true
	case number:
		if v.kind != float {
			return v.digits, true
		}
		// Outside this range Python writes an exponent.
		f, err := strconv.ParseFloat(v.digits, 64)
		s := strconv.FormatFloat(f, 'f', -1, 64)
		if !strings.Contains(s, ".") {
			s += ".0"
		}
		return s, err == nil && (f == 0 || 1e-4 <= math.Abs(f) && math.Abs(f) < 1e16)
	}
	return "", false
}
