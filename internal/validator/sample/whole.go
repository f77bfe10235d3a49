package sample

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
)

// Whole spells a value of type t with nothing left out, and a nested one as JSON. It returns nil for a null.
func Whole(values arrow.Array, i int, t contract.Type) *string {
	switch value := whole(values, i, t).(type) {
	case nil:
		return nil
	case string:
		return new(strings.ToValidUTF8(value, "\ufffd"))
	default:
		return new(asJSON(value))
	}
}

// A literal is a value that JSON writes without quotes.
type literal string

func asJSON(value any) string {
	if text, ok := value.(literal); ok {
		return string(text)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It is nil, a bool, a finite number or a string.
	return strings.TrimSuffix(text.String(), "\n")
}

func whole(values arrow.Array, i int, t contract.Type) any {
	if runs, ok := values.(*array.RunEndEncoded); ok {
		return whole(runs.Values(), runs.GetPhysicalIndex(i), t)
	}
	if values.DataType().ID() == arrow.NULL || values.IsNull(i) {
		return nil
	}
	switch values := values.(type) {
	case *array.Dictionary:
		return whole(values.Dictionary(), values.GetValueIndex(i), t)
	case *array.Struct:
		fields := make([]string, values.NumField())
		for j, field := range values.DataType().(*arrow.StructType).Fields() {
			fields[j] = asJSON(field.Name) + ":" + asJSON(whole(values.Field(j), i, partOf(t, j)))
		}
		return literal("{" + strings.Join(fields, ",") + "}")
	case array.ListLike:
		var items []string
		item := partOf(t, 0)
		if t.Kind == contract.Map {
			item = contract.StructOf(t.Fields...)
		}
		for j, end := values.ValueOffsets(i); j < end; j++ {
			items = append(items, asJSON(whole(values.ListValues(), int(j), item)))
		}
		return literal("[" + strings.Join(items, ",") + "]")
	}
	return scalar(values, i, t)
}

func partOf(t contract.Type, i int) contract.Type {
	if i >= len(t.Fields) {
		return contract.Type{}
	}
	return t.Fields[i].Type
}

func scalar(values arrow.Array, i int, t contract.Type) any {
	if name := infinity(values, i); name != "" {
		return name
	}
	switch values := values.(type) {
	case interface{ Value(int) string }:
		return values.Value(i)
	case interface{ Value(int) []byte }:
		return "0x" + hex.EncodeToString(values.Value(i))
	case *array.Decimal128:
		digits := values.Value(i).BigInt()
		if t.Kind == contract.UInt128 && digits.Sign() < 0 { // DuckDB wraps a large one into a signed decimal.
			digits.Add(digits, new(big.Int).Lsh(big.NewInt(1), 128))
		}
		return decimal(digits, values)
	case *array.Decimal256:
		return decimal(values.Value(i).BigInt(), values)
	case *array.Decimal64:
		return decimal(big.NewInt(int64(values.Value(i))), values)
	case *array.Decimal32:
		return decimal(big.NewInt(int64(values.Value(i))), values)
	case *array.Timestamp:
		stamp, layout := values.DataType().(*arrow.TimestampType), "2006-01-02 15:04:05.999999999"
		if stamp.TimeZone != "" {
			layout += "Z"
		}
		return values.Value(i).ToTime(stamp.Unit).Format(layout)
	case *array.Date64:
		return time.UnixMilli(int64(values.Value(i))).UTC().Format("2006-01-02 15:04:05.999")
	case *array.Time64:
		return clock(int64(values.Value(i)), values)
	case *array.Time32:
		return clock(int64(values.Value(i)), values)
	}
	if t.Kind.IsInteger() {
		return literal(values.ValueStr(i))
	}
	return At(values, i)
}

func decimal(digits *big.Int, values arrow.Array) literal {
	scale := int(values.DataType().(arrow.DecimalType).GetScale())
	value, _ := new(big.Rat).SetString(fmt.Sprint(digits, "e", -scale))
	return literal(value.FloatString(max(scale, 0)))
}

// clock also spells a time outside the day, which Arrow would wrap around.
func clock(ticks int64, values arrow.Array) string {
	perSecond := uint64(time.Second / values.DataType().(arrow.TemporalWithUnit).TimeUnit().Multiplier())
	sign, size := "", uint64(ticks)
	if ticks < 0 {
		sign, size = "-", -size
	}
	seconds, fraction := size/perSecond, strings.TrimRight(fmt.Sprintf(".%09d", size%perSecond*(1e9/perSecond)), "0")
	return fmt.Sprintf("%s%02d:%02d:%02d%s", sign, seconds/3600, seconds/60%60, seconds%60, strings.TrimSuffix(fraction, "."))
}
