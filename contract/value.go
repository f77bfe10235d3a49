package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ValueKind says how a Value is written.
type ValueKind uint8

// Dates, times, timestamps and UUIDs are written as text.
const (
	TextValue ValueKind = iota
	NumberValue
	BoolValue
)

// Value is a literal in a constraint. A number keeps all its digits. In JSON a
// Value is a string, a number or a boolean.
type Value struct {
	Kind ValueKind
	Text string
}

// Text returns a string value.
func Text(s string) Value { return Value{TextValue, s} }

// Int returns a whole number.
func Int(n int64) Value { return Value{NumberValue, strconv.FormatInt(n, 10)} }

// Boolean returns true or false.
func Boolean(b bool) Value { return Value{BoolValue, strconv.FormatBool(b)} }

// The exponent is short so that no literal can ask for a huge big.Rat.
var numberSyntax = regexp.MustCompile(`^([+-]?)0*(\d*)(?:\.(\d*))?([eE][+-]?\d{1,3})?$`)

// Number reads a decimal number such as -1.50 or 2e9, and reports whether it is one.
func Number(text string) (Value, bool) {
	m := numberSyntax.FindStringSubmatch(text)
	if m == nil || !strings.ContainsAny(strings.TrimSuffix(text, m[4]), "0123456789") {
		return Value{}, false
	}
	out := strings.TrimPrefix(m[1], "+") + cmp.Or(m[2], "0")
	if m[3] != "" {
		out += "." + m[3]
	}
	return Value{NumberValue, out + m[4]}, true
}

// String gives the value as a contract writes it.
func (v Value) String() string {
	switch v.Kind {
	case TextValue:
		return strconv.Quote(v.Text)
	case BoolValue:
		if v.Text == "true" {
			return "True"
		}
		return "False"
	default:
		return v.Text
	}
}

// MarshalJSON writes a string, a number or a boolean.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Kind == TextValue {
		return json.Marshal(v.Text)
	}
	return []byte(v.Text), nil
}

// UnmarshalJSON reads a string, a number or a boolean.
func (v *Value) UnmarshalJSON(data []byte) error {
	text := string(data)
	if number, ok := Number(text); ok {
		*v = number
		return nil
	}
	if text == "true" || text == "false" {
		*v = Boolean(text == "true")
		return nil
	}
	v.Kind = TextValue
	return json.Unmarshal(data, &v.Text)
}

// Ordinal places the value among those of a number, boolean or temporal type,
// exactly. A number is itself; true is 1; a date counts days, and a time or
// timestamp the type's own unit, from midnight or from 1970. For a float type
// the number is first rounded to that float, as the column's values were.
func (v Value) Ordinal(t Type) (*big.Rat, error) {
	switch {
	case v.Kind == NumberValue && t.Kind.IsNumber():
		return v.number(t.Kind)
	case v.Kind == BoolValue && t.Kind == Bool:
		if v.Text == "true" {
			return big.NewRat(1, 1), nil
		}
		return new(big.Rat), nil
	case v.Kind == TextValue && t.Kind.IsTemporal():
		return v.instant(t.Kind)
	}
	return nil, fmt.Errorf("%s is not a value of type %s", v, t)
}

func (v Value) number(kind Kind) (*big.Rat, error) {
	if kind.IsFloat() {
		bits := 64
		if kind != Float64 {
			bits = 32
		}
		f, err := strconv.ParseFloat(v.Text, bits)
		if r := new(big.Rat).SetFloat64(f); err == nil && r != nil {
			return r, nil
		}
	} else if r, ok := new(big.Rat).SetString(v.Text); ok {
		return r, nil
	}
	return nil, fmt.Errorf("%s is not a value of type %s", v, kind)
}

var nanosPerUnit = map[Kind]int64{
	Date32: 86400e9, Date64: 1e6, TimeSecond: 1e9, TimeMilli: 1e6, Time: 1e3, TimeNano: 1,
	TimestampSecond: 1e9, TimestampMilli: 1e6, TimestampMicro: 1e3, TimestampNano: 1,
	TimestampSecondUTC: 1e9, TimestampMilliUTC: 1e6, TimestampMicroUTC: 1e3, TimestampNanoUTC: 1,
}

func (v Value) instant(kind Kind) (*big.Rat, error) {
	text, example, layouts := v.Text, "2026-01-31", []string{time.DateOnly}
	switch {
	case kind.IsTimestamp():
		text, example = strings.Replace(text, "T", " ", 1), "2026-01-31 12:00:00"
		layouts = []string{time.DateTime, time.DateOnly, "2006-01-02 15:04"}
		if kind.IsZoned() {
			layouts = append(layouts, time.DateTime+"Z07:00", time.DateTime+"Z07", "2006-01-02 15:04Z07:00")
		}
	case kind != Date32 && kind != Date64:
		text, example, layouts = "1970-01-01 "+text, "12:00:00", []string{time.DateTime, "2006-01-02 15:04"}
	}
	for _, layout := range layouts {
		if at, err := time.Parse(layout, text); err == nil {
			nanos := new(big.Int).Mul(big.NewInt(at.Unix()), big.NewInt(1e9))
			nanos.Add(nanos, big.NewInt(int64(at.Nanosecond())))
			return new(big.Rat).SetFrac(nanos, big.NewInt(nanosPerUnit[kind])), nil
		}
	}
	return nil, fmt.Errorf("%s is not a value of type %s; write it like %q", v, kind, example)
}

var uuidSyntax = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// Key returns a string that is equal for two values exactly when they are the
// same value of type t, or an error if v is no value of that type.
func (v Value) Key(t Type) (string, error) {
	switch {
	case v.Kind == TextValue && (t.Kind == String || t.Kind == Binary || t.Kind == FixedBinary):
		return v.Text, nil
	case v.Kind == TextValue && t.Kind == UUID && uuidSyntax.MatchString(v.Text):
		return strings.ToLower(v.Text), nil
	}
	r, err := v.Ordinal(t)
	if err != nil {
		return "", err
	}
	return r.RatString(), nil
}

// Compare orders two values of type t, and reports whether both are such values.
func Compare(t Type, a, b Value) (int, bool) {
	if t.Kind == String {
		return strings.Compare(a.Text, b.Text), a.Kind == TextValue && b.Kind == TextValue
	}
	x, errX := a.Ordinal(t)
	y, errY := b.Ordinal(t)
	if errX != nil || errY != nil {
		return 0, false
	}
	return x.Cmp(y), true
}
