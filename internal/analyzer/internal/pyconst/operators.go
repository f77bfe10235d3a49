package pyconst

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

// Binary is "a op b", written at a place. A float that a power or a quotient gives may differ from Python's in its last digits.
func Binary(op string, a, b Value, at diag.Location) (Value, bool) {
	plain := func(v Value) bool { return v.Kind == contract.Int64 || v.Kind == contract.Float64 }
	switch {
	case op == "+" && a.Kind == contract.String && b.Kind == contract.String:
		return Concat(at, a, b)
	case !plain(a) || !plain(b):
		return Value{}, false
	case a.Kind == contract.Int64 && b.Kind == contract.Int64 && op != "/" && (op != "**" || b.Text[0] != '-'):
		digits, ok := integerArithmetic(op, a.Text, b.Text)
		return Value{Kind: contract.Int64, Text: digits, At: at}, ok
	}
	digits, ok := floatArithmetic(op, a.Text, b.Text)
	return Value{Kind: contract.Float64, Text: digits, At: at}, ok
}

func floatArithmetic(op, a, b string) (string, bool) {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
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
	return strconv.FormatFloat(result, 'g', -1, 64), errX == nil && errY == nil && !math.IsNaN(result) && !math.IsInf(result, 0)
}

func integerArithmetic(op, a, b string) (string, bool) {
	const mostDigits = 400
	if len(a) > mostDigits || len(b) > mostDigits {
		return "", false
	}
	x, okX := new(big.Int).SetString(a, 10)
	y, okY := new(big.Int).SetString(b, 10)
	small := okY && y.Sign() >= 0 && y.Cmp(big.NewInt(mostDigits)) <= 0
	switch {
	case !okX || !okY:
		return "", false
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
		return "", false
	}
	return x.String(), true
}

// Sign is "+v" or "-v", written at a place.
func Sign(op string, v Value, at diag.Location) (Value, bool) {
	if op == "-" && (v.Text != "0" || v.Kind == contract.Float64) {
		v.Text = strings.TrimPrefix("-"+v.Text, "--")
	}
	return v.placed(at), v.Kind.IsNumber() && (op == "+" || op == "-")
}

// Equal is "a == b".
func Equal(a, b Value) bool { return a.Key() == b.Key() }

// Compare is "a op b" for a comparison or "in".
func Compare(op string, a, b Value) (holds, known bool) {
	if a.Kind == contract.Unknown || b.Kind == contract.Unknown {
		return false, false
	}
	n, ordered := order(a, b)
	switch op {
	case "==", "!=":
		return Equal(a, b) == (op == "=="), true
	case "in":
		return strings.Contains(b.Text, a.Text), a.Kind == contract.String && b.Kind == contract.String
	case "<", ">=":
		return n < 0 == (op == "<"), ordered
	case ">", "<=":
		return n > 0 == (op == ">"), ordered
	}
	return false, false
}

// order compares two strings, or two finite numbers.
func order(a, b Value) (int, bool) {
	if !a.isNumeric() || !b.isNumeric() {
		return strings.Compare(a.Text, b.Text), a.Kind == contract.String && b.Kind == contract.String
	}
	x, y := a.rational(), b.rational()
	if x == nil || y == nil {
		return 0, false
	}
	return x.Cmp(y), true
}
