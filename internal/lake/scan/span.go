package scan

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
)

// point is a value's place in the order of its type. Dates and timestamps all count nanoseconds,
// and numbers are exact, so a cast that loses nothing leaves a point as it is.
type point struct {
	number *big.Rat
	text   string
}

func (p *point) compare(other *point) int {
	if p.number == nil {
		return strings.Compare(p.text, other.text)
	}
	return p.number.Cmp(other.number)
}

var nanosIn = map[contract.Kind]time.Duration{
	contract.Date32: 24 * time.Hour, contract.TimestampMicro: time.Microsecond, contract.TimestampMicroUTC: time.Microsecond,
}

// pointOf takes the forms of icemeta.PartitionValue and of a pushdown.Expr's Value. A null, a NaN and an infinity have no point.
func pointOf(value any, t contract.Type) *point {
	switch value := value.(type) {
	case bool:
		if value {
			return pointOf(int64(1), t)
		}
		return pointOf(int64(0), t)
	case int32:
		return pointOf(int64(value), t)
	case int64:
		n := big.NewInt(value)
		return &point{number: new(big.Rat).SetInt(n.Mul(n, big.NewInt(max(1, int64(nanosIn[t.Kind])))))}
	case float32:
		return pointOf(float64(value), t)
	case float64:
		if number := new(big.Rat).SetFloat64(value); number != nil {
			return &point{number: number}
		}
	case iceberg.Decimal:
		return pointOf(value.Val.BigInt(), t)
	case *big.Int:
		return &point{number: new(big.Rat).SetFrac(value, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil))}
	case string:
		return &point{text: value}
	case []byte:
		return &point{text: string(value)}
	}
	return nil
}

// decodeBound reads Iceberg's binary form of a value, which may be from before its column was widened. It gives nil if it cannot.
func decodeBound(bound []byte, kind contract.Kind) any {
	isTime := kind == contract.Time || kind.IsTimestamp()
	switch size := len(bound); {
	case bound == nil:
	case kind == contract.String, kind == contract.Binary, kind == contract.UUID && size == 16:
		return bound
	case kind == contract.Bool && size == 1:
		return bound[0] != 0
	case (kind.IsInteger() || kind == contract.Date32) && size == 4:
		return int32(binary.LittleEndian.Uint32(bound))
	case (kind == contract.Int64 || isTime) && size == 8:
		return int64(binary.LittleEndian.Uint64(bound))
	case kind.IsFloat() && size == 4:
		return math.Float32frombits(binary.LittleEndian.Uint32(bound))
	case kind == contract.Float64 && size == 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(bound))
	case kind == contract.Decimal && size > 0:
		digits := new(big.Int).SetBytes(bound)
		return digits.Sub(digits, new(big.Int).Lsh(big.NewInt(int64(bound[0]>>7)), uint(8*size)))
	}
	return nil
}

// span holds all that an expression may be for some rows. The zero value says nothing.
type span struct {
	// low and high are nil where no bound is known.
	low, high         *point
	noNulls, noValues bool
}

// between returns the span of two recorded bounds. Writers order UUIDs in two ways, so only a single one counts.
func between(low, high any, t contract.Type) span {
	s := span{low: pointOf(low, t), high: pointOf(high, t)}
	if t.Kind == contract.UUID && !s.isSingle() {
		return span{}
	}
	return s
}

// isSingle reports whether all the values are equal.
func (s span) isSingle() bool { return s.low != nil && s.high != nil && s.low.compare(s.high) == 0 }

// within adds what another span of the same rows says.
func (s span) within(other span) span {
	if s.low == nil || other.low != nil && other.low.compare(s.low) > 0 {
		s.low = other.low
	}
	if s.high == nil || other.high != nil && other.high.compare(s.high) < 0 {
		s.high = other.high
	}
	s.noNulls, s.noValues = s.noNulls || other.noNulls, s.noValues || other.noValues
	return s
}

// mayPrecede reports whether a value of s may be less than one of other or, if orEqual, equal to it.
func (s span) mayPrecede(other span, orEqual bool) bool {
	if s.low == nil || other.high == nil {
		return true
	}
	order := s.low.compare(other.high)
	return order < 0 || order == 0 && orEqual
}

// byCalendar maps a span of dates or timestamps by a function that never decreases. It keeps
// no bounds unless both lie in the years on which every calendar library agrees.
func (s span) byCalendar(apply func(*point, time.Time) *point) span {
	low, lowKnown := timeOf(s.low)
	high, highKnown := timeOf(s.high)
	if !lowKnown || !highKnown {
		s.low, s.high = nil, nil
		return s
	}
	s.low, s.high = apply(s.low, low), apply(s.high, high)
	return s
}

// timeOf gives the second in which a point lies.
func timeOf(p *point) (time.Time, bool) {
	if p == nil {
		return time.Time{}, false
	}
	t := time.Unix(new(big.Int).Div(p.number.Num(), big.NewInt(int64(time.Second))).Int64(), 0).UTC()
	return t, t.Year() >= 1600 && t.Year() <= 9999
}

// pointAt is the point some nanoseconds after the start of t's second.
func pointAt(t time.Time, nanos int64) *point {
	n := new(big.Int).Mul(big.NewInt(t.Unix()), big.NewInt(int64(time.Second)))
	return &point{number: new(big.Rat).SetInt(n.Add(n, big.NewInt(nanos)))}
}
