package validator

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/google/uuid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// A conversion casts one flat array that is not empty. Which casts are allowed was settled by contract.Cast.
type conversion struct {
	*arena
	values   arrow.Array
	from, to contract.Type
	target   arrow.DataType
	// misfits are the positions of values that do not survive. They become null.
	misfits []int
}

func (c *conversion) run(checked bool) (arrow.Array, error) {
	switch stored, kind := c.values.DataType(), c.to.Kind; {
	case !checked && arrow.TypeEqual(stored, c.target):
		return c.values, nil
	case kind.IsNumber():
		return c.numbers()
	case kind.IsTemporal() && TypeOf(stored).Kind.IsTemporal():
		return c.instants(), nil
	case kind == contract.Bool && stored.ID() == arrow.INT8:
		bits := make([]byte, bitutil.BytesForBits(int64(c.values.Len())))
		for i, value := range valuesOf[int8](c.values) {
			bitutil.SetBitTo(bits, i, value != 0)
		}
		return c.build(c.target, c.values.Len(), validityOf(c.values), buffersOf(bits)), nil
	case textAt(c.values) == nil:
	case kind == contract.UUID:
		return c.uuids(), nil
	case kind == contract.String, kind == contract.Binary:
		return c.plainText()
	}
	return nil, c.unreadable()
}

func (c *conversion) unreadable() error {
	return fmt.Errorf("values of type %s cannot arrive as Arrow's %s", c.from, c.values.DataType())
}

// convert applies a function to every value that is not null.
func convert[S, T arrow.FixedWidthType](c *conversion, each func(S) (T, bool)) arrow.Array {
	values, valid := valuesOf[S](c.values), validityOf(c.values)
	out := make([]T, len(values))
	for i, value := range values {
		if !isValid(valid, i) {
			continue
		}
		if converted, ok := each(value); ok {
			out[i] = converted
		} else {
			c.misfits, valid = append(c.misfits, i), setNull(valid, len(values), i)
		}
	}
	return c.build(c.target, len(values), valid, buffersOf(out))
}

func (c *conversion) uuids() arrow.Array {
	if widthOf(c.values.DataType()) == len(uuid.UUID{}) {
		return c.retype(c.values, c.target)
	}
	at, n, valid := textAt(c.values), c.values.Len(), validityOf(c.values)
	out := make([]byte, 16*n)
	for i := range n {
		if !isValid(valid, i) {
			continue
		}
		text := at(i)
		if c.from.Kind == contract.UUID { // as DuckDB exports one
			if id, err := uuid.Parse(text); err == nil {
				text = string(id[:])
			}
		}
		if len(text) == 16 {
			copy(out[16*i:], text)
		} else {
			c.misfits, valid = append(c.misfits, i), setNull(valid, n, i)
		}
	}
	return c.build(c.target, n, valid, buffersOf(out))
}

func nanosPerTick(t arrow.DataType) int64 {
	switch t := t.(type) {
	case arrow.TemporalWithUnit:
		return int64(t.TimeUnit().Multiplier())
	case *arrow.Date64Type:
		return 1e6
	}
	return 86400e9
}

func (c *conversion) instants() arrow.Array {
	from, to := nanosPerTick(c.values.DataType()), nanosPerTick(c.target)
	switch factor := max(from/to, to/from); {
	case factor == 1:
		return c.retype(c.values, c.target)
	case c.to.Kind == contract.Date32:
		return convert(c, func(v int64) (int32, bool) { days := int32(v / factor); return days, int64(days)*factor == v })
	case from < to:
		return convert(c, func(v int64) (int64, bool) { return v / factor, v%factor == 0 })
	case widthOf(c.values.DataType()) == 4:
		return convert(c, func(v int32) (int64, bool) { return int64(v) * factor, true })
	default:
		limit := math.MaxInt64 / factor
		return convert(c, func(v int64) (int64, bool) { return v * factor, v <= limit && v >= -limit })
	}
}

// An exact is an integer, or a decimal's digits. Wide is set only when small cannot hold it.
type exact struct {
	small int64
	wide  *big.Int
}

func exactInt[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](v T) exact {
	return exact{small: int64(v)}
}

func exactBig(v *big.Int) exact {
	if v.IsInt64() {
		return exact{small: v.Int64()}
	}
	return exact{wide: v}
}

func exact128(v decimal128.Num) exact {
	if low := int64(v.LowBits()); v.HighBits() == low>>63 {
		return exact{small: low}
	}
	return exact{wide: v.BigInt()}
}

func (e exact) big() *big.Int {
	if e.wide != nil {
		return e.wide
	}
	return big.NewInt(e.small)
}

func (c *conversion) numbers() (arrow.Array, error) {
	switch c.values.DataType().ID() {
	case arrow.FLOAT16:
		if c.to.Kind == contract.Float32 {
			return convert(c, func(v float16.Num) (float32, bool) { return float32(halfValue(v)), true }), nil
		}
		return convert(c, func(v float16.Num) (float64, bool) { return halfValue(v), true }), nil
	case arrow.FLOAT32:
		return convert(c, func(v float32) (float64, bool) { return float64(v), true }), nil
	case arrow.INT8:
		return convertExact(c, exactInt[int8]), nil
	case arrow.INT16:
		return convertExact(c, exactInt[int16]), nil
	case arrow.INT32, arrow.DECIMAL32:
		return convertExact(c, exactInt[int32]), nil
	case arrow.INT64, arrow.DECIMAL64:
		return convertExact(c, exactInt[int64]), nil
	case arrow.UINT8:
		return convertExact(c, exactInt[uint8]), nil
	case arrow.UINT16:
		return convertExact(c, exactInt[uint16]), nil
	case arrow.UINT32:
		return convertExact(c, exactInt[uint32]), nil
	case arrow.UINT64:
		return convertExact(c, func(v uint64) exact { return exact128(decimal128.FromU64(v)) }), nil
	case arrow.DECIMAL128:
		if c.from.Kind == contract.UInt128 {
			return convertExact(c, exactUnsigned), nil
		}
		return convertExact(c, exact128), nil
	case arrow.DECIMAL256:
		return convertExact(c, func(v decimal256.Num) exact { return exactBig(v.BigInt()) }), nil
	}
	return nil, c.unreadable()
}

// exactUnsigned undoes the wrapping of a large UHUGEINT into a signed decimal.
func exactUnsigned(v decimal128.Num) exact {
	if v.Sign() >= 0 {
		return exact128(v)
	}
	return exact{wide: new(big.Int).Add(v.BigInt(), new(big.Int).Lsh(big.NewInt(1), 128))}
}

// halfValue exists because float16.Num.Float32 misreads the smallest numbers.
func halfValue(v float16.Num) float64 {
	if bits := v.Uint16(); bits&0x7c00 == 0 {
		return math.Copysign(math.Ldexp(float64(bits&0x3ff), -24), float64(int16(bits)))
	}
	return float64(v.Float32())
}

func convertExact[S arrow.FixedWidthType](c *conversion, read func(S) exact) arrow.Array {
	switch c.to.Kind {
	case contract.Int32:
		return convert(c, func(v S) (int32, bool) {
			e := read(v)
			return int32(e.small), e.wide == nil && int64(int32(e.small)) == e.small
		})
	case contract.Int64:
		return convert(c, func(v S) (int64, bool) { e := read(v); return e.small, e.wide == nil })
	case contract.Decimal:
		rescale := rescaling(c.to.Scale-c.from.Scale, c.to.Precision)
		return convert(c, func(v S) (decimal128.Num, bool) { return rescale(read(v)) })
	}
	return convert(c, func(v S) (float64, bool) { return read(v).float(c.from.Scale) })
}

// rescaling appends zeros to digits that then still fit the precision.
func rescaling(zeros, precision int) func(exact) (decimal128.Num, bool) {
	factor, limit := checklist.PowerOfTen(zeros), checklist.PowerOfTen(precision)
	var smallFactor, smallLimit int64
	if digits := min(precision, 18) - zeros; digits >= 0 {
		smallFactor, smallLimit = factor.Int64(), checklist.PowerOfTen(digits).Int64()
	}
	return func(e exact) (decimal128.Num, bool) {
		if e.wide == nil && e.small < smallLimit && e.small > -smallLimit {
			return decimal128.FromI64(e.small * smallFactor), true
		}
		scaled := new(big.Int).Mul(e.big(), factor)
		if scaled.CmpAbs(limit) >= 0 {
			return decimal128.Num{}, false
		}
		return decimal128.FromBigInt(scaled), true
	}
}

// float returns the nearest float, and whether that reads back the same: a whole
// type's value exactly, and a fraction's as the float's shortest spelling.
func (e exact) float(scale int) (float64, bool) {
	if e.wide == nil && e.small < 1e15 && e.small > -1e15 && scale >= 0 && scale <= 22 {
		return float64(e.small) / math.Pow10(scale), true
	}
	if scale == 0 {
		f, accuracy := e.big().Float64()
		return f, accuracy == big.Exact
	}
	value, _ := new(big.Rat).SetString(e.big().String() + "e" + strconv.Itoa(-scale))
	f, _ := value.Float64()
	back, ok := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64))
	return f, ok && back.Cmp(value) == 0
}

// firstMicro is the first midnight, in the year 290,309 BC, that DuckDB can write as a date.
const firstMicro = -9223372022400000000

// unreadableTimes finds the cast values that would not read back as they are: the
// extremes with which DuckDB writes infinity, and what it cannot read at all.
func unreadableTimes(values arrow.Array, kind contract.Kind) []int {
	switch kind {
	case contract.Date32:
		return outsideInts(valuesOf[int32](values), -math.MaxInt32+1, math.MaxInt32-1)
	case contract.Time:
		return outsideInts(valuesOf[int64](values), 0, (24 * time.Hour).Microseconds())
	case contract.TimestampMicro, contract.TimestampMicroUTC:
		return outsideInts(valuesOf[int64](values), firstMicro, math.MaxInt64-1)
	case contract.TimestampNano, contract.TimestampNanoUTC:
		return outsideInts(valuesOf[int64](values), -math.MaxInt64+1, math.MaxInt64-1)
	}
	return nil
}
