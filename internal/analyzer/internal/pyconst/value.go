// Package pyconst works out what Python does with constants: None, booleans, numbers, strings and bytes.
// Each operation gives Python's result, or reports that it does not know it. Its callers walk the
// tree, since they differ in what a name means and in what can change.
package pyconst

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// Value is a constant. The zero Value is unknown.
type Value struct {
	// Kind is Null, Bool, Int64 for an integer of any size, Float64, Decimal, String or Binary.
	Kind contract.Kind
	// Text is a string's content, "true" or "false", or all the digits of a number. Infinities are "inf" and "-inf".
	Text string
	// At is the code that gives it. It may be zero.
	At diag.Location
	// literals is nil but for a string that an expression gives.
	literals *literals
}

// None is None.
var None = Value{Kind: contract.Null}

// String is a string that no code spells.
func String(s string) Value { return Value{Kind: contract.String, Text: s} }

// Word is a string that the code at a place spells without quotes, as a keyword or an attribute does.
func Word(s string, at diag.Location) Value { return String(s).placed(at) }

// Int is an integer that no code spells.
func Int(n int) Value { return Value{Kind: contract.Int64, Text: strconv.Itoa(n)} }

// Bool is a boolean that no code spells.
func Bool(b bool) Value { return Value{Kind: contract.Bool, Text: strconv.FormatBool(b)} }

// Literal reads an expression that is a literal, written at a place.
func Literal(e python.Expr, at diag.Location) (Value, bool) {
	switch e := e.(type) {
	case *python.None:
		return None.placed(at), true
	case *python.Bool:
		return Bool(e.Value).placed(at), true
	case *python.Number:
		if e.Kind == python.Int {
			return Value{Kind: contract.Int64, Text: e.Text, At: at}, true
		}
		return Value{Kind: contract.Float64, Text: e.Text, At: at}, e.Kind == python.Float
	case *python.String:
		if e.Bytes {
			return Value{Kind: contract.Binary, Text: e.Value, At: at}, !e.Inexact
		}
		return Value{contract.String, e.Value, at, &literals{{file: at.File, String: e}}}, !e.Inexact
	}
	return Value{}, false
}

func (v Value) placed(at diag.Location) Value {
	v.At = at
	return v
}

// Bare is v without its place, so that == compares only the kind and the text.
func (v Value) Bare() Value { return Value{Kind: v.Kind, Text: v.Text} }

// Int returns v if it is an integer that fits.
func (v Value) Int() (int, bool) {
	if v.Kind != contract.Int64 {
		return 0, false
	}
	n, err := strconv.Atoi(v.Text)
	return n, err == nil
}

// Truth is bool(v).
func (v Value) Truth() bool {
	if v.isNumeric() {
		return v.Key() != Int(0).Key()
	}
	return v.Text != ""
}

// Str is str(v), which is also what an f-string shows.
func (v Value) Str() (Value, bool) {
	switch v.Kind {
	case contract.Null:
		v.Text = "None"
	case contract.Bool:
		v.Text = strings.ToUpper(v.Text[:1]) + v.Text[1:]
	case contract.Float64:
		// Outside this range Python writes an exponent.
		f, err := strconv.ParseFloat(v.Text, 64)
		if err != nil || f != 0 && (math.Abs(f) < 1e-4 || math.Abs(f) >= 1e16) {
			return Value{}, false
		}
		v.Text = strconv.FormatFloat(f, 'f', -1, 64)
		if !strings.Contains(v.Text, ".") {
			v.Text += ".0"
		}
	case contract.Binary, contract.Unknown:
		return Value{}, false
	}
	v.Kind = contract.String
	return v, true
}

// Key is the same for values that are equal, and that a set or a dict thus takes for one.
func (v Value) Key() Value {
	if !v.isNumeric() {
		return v.Bare()
	}
	if v.Kind != contract.Int64 {
		if exact := v.rational(); exact != nil {
			v.Text = exact.RatString()
		}
	}
	return Value{Kind: contract.Int64, Text: v.Text}
}

func (v Value) isNumeric() bool { return v.Kind == contract.Bool || v.Kind.IsNumber() }

// rational is a number's exact value, or nil for one that is infinite or too large to write out.
func (v Value) rational() *big.Rat {
	switch v.Kind {
	case contract.Bool:
		return big.NewRat(map[string]int64{"true": 1}[v.Text], 1)
	case contract.Float64:
		f, _ := strconv.ParseFloat(v.Text, 64)
		return new(big.Rat).SetFloat64(f)
	}
	exact, _ := new(big.Rat).SetString(v.Text)
	return exact
}

// ParseNumber is int(s), float(s) or Decimal(s), by the kind.
func ParseNumber(kind contract.Kind, s string) (Value, bool) {
	s = strings.ReplaceAll(strings.TrimSpace(s), "_", "")
	word := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(s), "+"), "inity")
	if kind != contract.Int64 && (word == "inf" || word == "-inf") {
		return Value{Kind: contract.Float64, Text: word}, true
	}
	n, ok := contract.Number(s)
	return Value{Kind: kind, Text: n.Text}, ok && (kind != contract.Int64 || !strings.ContainsAny(s, ".eE"))
}
