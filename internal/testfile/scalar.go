package testfile

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lakepact/lakepact/contract"
)

var (
	booleans = map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}
	// notFinite has YAML's spellings and those of SQL and Python.
	notFinite = regexp.MustCompile(`^(?i:([+-]?)\.?(nan|inf|infinity))$`)
	withBase  = regexp.MustCompile(`^[+-]?0[xob]`)
	// zone follows a time of day, in any of its usual forms.
	zone = regexp.MustCompile(`(:\d\d(?:\.\d+)?) *(?:[Zz]|UTC|([+-]\d\d)(?::?(\d\d))?)$`)
	// tooFine is a fraction of a second that Go would cut short.
	tooFine = regexp.MustCompile(`\.\d{9}0*[1-9]`)
)

// Scalar reads a text as a value of a stored type, and gives the one spelling of that value. It rounds only to a float.
func Scalar(text string, t contract.Type) (string, error) {
	switch {
	case t.Kind == contract.String, t.Kind == contract.Binary:
		return text, nil
	case t.Kind == contract.UUID:
		return contract.Text(text).Key(t)
	case t.Kind == contract.Bool && booleans[strings.ToLower(text)] != "":
		return booleans[strings.ToLower(text)], nil
	case t.Kind.IsFloat() && notFinite.MatchString(text):
		m := notFinite.FindStringSubmatch(strings.ToLower(text))
		if m[2] == "nan" {
			return Float(math.NaN(), t), nil
		}
		f, _ := strconv.ParseFloat(m[1]+m[2], 64)
		return Float(f, t), nil
	}
	position, err := Ordinal(text, t)
	if err != nil {
		return "", err
	}
	low, high, step := Extent(t)
	switch {
	case position.Cmp(low) < 0 || position.Cmp(high) > 0:
		return "", fmt.Errorf("%s is outside the range of %s", text, t)
	case !t.Kind.IsFloat() && !new(big.Rat).Quo(position, step).IsInt(), t.Kind.IsTemporal() && tooFine.MatchString(text):
		return "", fmt.Errorf("%s has more digits after the point than %s holds", text, t)
	}
	return OfOrdinal(position, t), nil
}

// Ordinal places a number, a date or a time as contract.Value.Ordinal does.
func Ordinal(text string, t contract.Type) (*big.Rat, error) {
	if t.Kind.IsTimestamp() && !t.Kind.IsZoned() && zone.MatchString(text) {
		return nil, errors.New(strconv.Quote(text) + " has a time zone, and " + t.String() + " has none")
	}
	if m := zone.FindStringSubmatchIndex(text); m != nil && t.Kind.IsZoned() {
		offset := "Z"
		if m[4] >= 0 {
			offset = text[m[4]:m[5]] + ":" + (strings.TrimPrefix(text[m[5]:], ":") + "00")[:2]
		}
		text = text[:m[3]] + offset
	}
	if !t.Kind.IsNumber() {
		return contract.Text(text).Ordinal(t)
	}
	digits := strings.ReplaceAll(text, "_", "")
	if whole, ok := new(big.Int).SetString(digits, 0); ok && withBase.MatchString(digits) {
		digits = whole.String()
	}
	if number, ok := contract.Number(digits); ok {
		return number.Ordinal(t)
	}
	return contract.Text(text).Ordinal(t) // which words the error
}

// Extent gives the ordinals of a type's first and last values, and the distance between two of them.
// Floats have no such distance, and get a small one.
func Extent(t contract.Type) (low, high, step *big.Rat) {
	high, step = new(big.Rat).SetInt64(math.MaxInt64), big.NewRat(1, 1)
	switch t.Kind {
	case contract.Float32, contract.Float64:
		high.SetFloat64(math.MaxFloat64)
		return new(big.Rat).Neg(high), high, big.NewRat(1, 1_000_000)
	case contract.Decimal:
		step.SetString("1e-" + strconv.Itoa(t.Scale))
		high.SetString("1e" + strconv.Itoa(t.Precision-t.Scale))
		return new(big.Rat).Sub(step, high), high.Sub(high, step), step
	case contract.Time:
		return new(big.Rat), big.NewRat((24*time.Hour).Microseconds()-1, 1), step
	case contract.Int32, contract.Date32:
		high.SetInt64(math.MaxInt32)
	}
	return new(big.Rat).Sub(big.NewRat(-1, 1), high), high, step
}

// OfOrdinal spells the value at a position, which must be that of a value of the type.
func OfOrdinal(position *big.Rat, t contract.Type) string {
	if t.Kind.IsFloat() {
		f, _ := position.Float64()
		return Float(f, t)
	}
	if t.Kind.IsNumber() {
		return position.FloatString(t.Scale)
	}
	const clock = "15:04:05.999999999"
	n := position.Num().Int64()
	at, layout := time.UnixMicro(n), time.DateOnly+" "+clock
	switch t.Kind {
	case contract.Date32:
		at, layout = time.Unix(n*24*60*60, 0), time.DateOnly
	case contract.Time:
		layout = clock
	case contract.TimestampNano, contract.TimestampNanoUTC:
		at = time.Unix(0, n)
	}
	if t.Kind.IsZoned() {
		layout += "Z07:00"
	}
	return at.UTC().Format(layout)
}

// Float spells a float so that strconv.ParseFloat gives it back. Zero has no sign.
func Float(f float64, t contract.Type) string {
	bits, form := 64, byte('f')
	if t.Kind == contract.Float32 {
		bits = 32
	}
	if size := math.Abs(f); size == 0 {
		return "0"
	} else if size < 1e-6 || size >= 1e21 {
		form = 'e'
	}
	return strconv.FormatFloat(f, form, -1, bits)
}
