// Package sample shows single Arrow values in reports.
package sample

import (
	"cmp"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Limit is how many samples a violation has at most.
const Limit = 5

const maxLength = 200

// At returns a value that JSON can hold and that outlives its batch.
func At(values arrow.Array, i int) any {
	if values == nil || values.IsNull(i) {
		return nil
	}
	switch values := values.(type) {
	case *array.Boolean:
		return values.Value(i)
	case *array.Int32:
		return int64(values.Value(i))
	case *array.Int64:
		return values.Value(i)
	case *array.Uint32:
		return int64(values.Value(i))
	case *array.Uint64:
		return values.Value(i)
	case *array.Float32:
		return float(float64(values.Value(i)), 32)
	case *array.Float64:
		return float(values.Value(i), 64)
	case *array.Decimal128: // which Arrow prints through a float of limited precision
		scale := int(values.DataType().(*arrow.Decimal128Type).Scale)
		value, _ := new(big.Rat).SetString(values.Value(i).BigInt().String() + "e" + strconv.Itoa(-scale))
		return value.FloatString(max(scale, 0))
	case interface{ Value(int) []byte }:
		raw := values.Value(i)
		return Text("0x" + hex.EncodeToString(raw[:min(len(raw), maxLength)]))
	}
	return cmp.Or(infinity(values, i), Text(values.ValueStr(i)))
}

// infinity names the extreme dates and timestamps as the SQL engines that use them do.
// Those in nanoseconds are dates that people write, such as pandas.Timestamp.max.
func infinity(values arrow.Array, i int) string {
	value, extreme := int64(0), int64(math.MaxInt64)
	switch values := values.(type) {
	case *array.Date32:
		value, extreme = int64(values.Value(i)), math.MaxInt32
	case *array.Timestamp:
		if values.DataType().(*arrow.TimestampType).Unit != arrow.Nanosecond {
			value = int64(values.Value(i))
		}
	}
	return map[int64]string{extreme: "infinity", -extreme: "-infinity"}[value]
}

// Text copies the start of a text.
func Text(text string) string {
	if len(text) > maxLength {
		return strings.ToValidUTF8(text[:maxLength], "") + "…"
	}
	return strings.Clone(text)
}

// Key shows a key of one column as its value, and any other as a list.
func Key(values []any) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
}

func float(f float64, bits int) any {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'g', -1, bits), 64)
	return f
}
