package runtimecheck

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
)

const maxSampleLength = 200

// sampleAt returns a value that JSON can hold and that outlives its batch.
func sampleAt(values arrow.Array, i int) any {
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
		return floatSample(float64(values.Value(i)), 32)
	case *array.Float64:
		return floatSample(values.Value(i), 64)
	case *array.Decimal128:
		return decimalSample(values.Value(i), int(values.DataType().(*arrow.Decimal128Type).Scale))
	}
	if kind := TypeOf(values.DataType()).Kind; kind == contract.Binary || kind == contract.FixedBinary {
		raw := textAt(values)(i)
		return shorten("0x" + hex.EncodeToString([]byte(raw[:min(len(raw), maxSampleLength)])))
	}
	one := array.NewSlice(values, int64(i), int64(i+1))
	defer one.Release()
	if len(infinities(one)) > 0 {
		return "infinity"
	}
	return shorten(values.ValueStr(i))
}

// fromBytes makes an array of one value from its stored form.
func fromBytes(t arrow.DataType, stored []byte) arrow.Array {
	buffers := []*memory.Buffer{memory.NewBufferBytes(append(make([]byte, 0, 16), stored...))}
	if widthOf(t) == 0 {
		buffers = append(buffersOf([]int32{0, int32(len(stored))}), buffers...)
	}
	return new(arena).build(t, 1, nil, buffers)
}

func shorten(text string) string {
	if len(text) > maxSampleLength {
		return strings.ToValidUTF8(text[:maxSampleLength], "") + "…"
	}
	return strings.Clone(text)
}

func floatSample(f float64, bits int) any {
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

// decimalSample exists because Arrow prints decimals through a float of limited precision.
func decimalSample(digits decimal128.Num, scale int) string {
	value, _ := new(big.Rat).SetString(digits.BigInt().String() + "e" + strconv.Itoa(-scale))
	return value.FloatString(max(scale, 0))
}
