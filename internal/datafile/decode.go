package datafile

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/uuid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A decoder appends the value that text spells. If there is none, it appends null and returns false.
type decoder func(text string) bool

func takesMissingWords(kind contract.Kind) bool {
	return kind != contract.String && kind != contract.Binary
}

// newCellDecoder decodes a CSV field. A list, map or struct is written in it as JSON, or as a query prints it.
func newCellDecoder(t contract.Type, b array.Builder, s spelling) decoder {
	var decode decoder
	if t.Kind.IsNested() {
		decode = newEmbeddedDecoder(t, b)
	} else if t.Kind == contract.Binary {
		decodeBytes := newDecoder(t, b, s)
		decode = func(text string) bool { return decodeBytes(unescapeBytes(text)) }
	} else {
		decode = newDecoder(t, b, s)
	}
	typed := takesMissingWords(t.Kind)
	return func(text string) bool {
		if text == "" || typed && isMissingWord(text) {
			b.AppendNull()
			return true
		}
		if typed {
			text = strings.TrimSpace(text)
		}
		return decode(text)
	}
}

func newDecoder(t contract.Type, b array.Builder, s spelling) decoder {
	switch b := b.(type) {
	case *array.NullBuilder:
		return func(string) bool { b.AppendNull(); return false }
	case *array.BooleanBuilder:
		return appending(b, parseBool)
	case *array.Int32Builder:
		return appending(b, func(text string) (int32, bool) { n, ok := s.integer(text, 32); return int32(n), ok })
	case *array.Int64Builder:
		return appending(b, func(text string) (int64, bool) { return s.integer(text, 64) })
	case *array.Float32Builder:
		return appending(b, func(text string) (float32, bool) { f, ok := s.float(text, 32); return float32(f), ok })
	case *array.Float64Builder:
		return appending(b, func(text string) (float64, bool) { return s.float(text, 64) })
	case *array.Decimal128Builder:
		return appending(b, func(text string) (decimal128.Num, bool) { return s.decimal(text, t) })
	case *array.Date32Builder:
		return appending(b, s.date)
	case *array.Time64Builder:
		return appending(b, parseTime)
	case *array.TimestampBuilder:
		return appending(b, func(text string) (arrow.Timestamp, bool) { return s.timestamp(text, t.Kind) })
	case *extensions.UUIDBuilder:
		return appending(b, func(text string) (uuid.UUID, bool) { id, err := uuid.Parse(text); return id, err == nil })
	case *array.BinaryBuilder:
		return appending(b, func(text string) ([]byte, bool) { return []byte(text), true })
	}
	return appending(b.(*array.StringBuilder), func(text string) (string, bool) { return text, true })
}

type appender[T any] interface {
	Append(T)
	AppendNull()
}

func appending[T any](b appender[T], parse func(string) (T, bool)) decoder {
	return func(text string) bool {
		value, ok := parse(text)
		if ok {
			b.Append(value)
		} else {
			b.AppendNull()
		}
		return ok
	}
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1":
		return true, true
	case "false", "f", "no", "n", "0":
		return false, true
	}
	return false, false
}

// integer also takes 3.0, which is how a data frame writes an integer column with a gap.
func (s spelling) integer(text string, bits int) (int64, bool) {
	n, ok := parseNumber(text, s.mark)
	if ok && !n.whole {
		n.text, ok = n.scaled(0)
	}
	value, err := strconv.ParseInt(n.text, 10, bits)
	return value, ok && err == nil
}

func (s spelling) float(text string, bits int) (float64, bool) {
	n, ok := parseNumber(text, s.mark)
	if !ok {
		return 0, false
	}
	return n.float(bits)
}

func (s spelling) decimal(text string, t contract.Type) (decimal128.Num, bool) {
	n, ok := parseNumber(text, s.mark)
	if ok {
		text, ok = n.scaled(t.Scale)
	}
	if !ok || len(strings.TrimPrefix(text, "-")) > t.Precision {
		return decimal128.Num{}, false
	}
	if small, err := strconv.ParseInt(text, 10, 64); err == nil {
		return decimal128.FromI64(small), true
	}
	wide, _ := new(big.Int).SetString(text, 10)
	return decimal128.FromBigInt(wide), true
}

// dateTime also takes 20260131, which only a contract can tell from a number.
func (s spelling) dateTime(text string) (dateTime, bool) {
	if digits, rest := cutDigits(text); len(digits) == 8 && rest == "" {
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	return parseDateTime(text)
}

func (s spelling) date(text string) (arrow.Date32, bool) {
	m, ok := s.dateTime(text)
	if !ok || m.clock != 0 || m.zoned {
		return 0, false
	}
	day, ok := m.day(s.order)
	return arrow.Date32(day), ok
}

// timestamp takes a time without a zone for UTC where the type has one, but never drops a zone.
func (s spelling) timestamp(text string, kind contract.Kind) (arrow.Timestamp, bool) {
	m, ok := s.dateTime(text)
	if !ok || m.zoned && !kind.IsZoned() {
		return 0, false
	}
	unit := time.Microsecond
	if kind == contract.TimestampNano || kind == contract.TimestampNanoUTC {
		unit = time.Nanosecond
	}
	ticks, ok := m.ticks(s.order, unit)
	return arrow.Timestamp(ticks), ok
}

func parseTime(text string) (arrow.Time64, bool) {
	clock, rest, ok := cutClock(text)
	return arrow.Time64(clock.Microseconds()), ok && rest == "" && clock%time.Microsecond == 0
}

// looseSchema allows nulls everywhere: whether they may be there is for the validator to say.
func looseSchema(columns []contract.Column) (*arrow.Schema, error) {
	return runtimecheck.ArrowSchema(loosen(columns))
}

func loosen(columns []contract.Column) []contract.Column {
	var loose []contract.Column
	for _, column := range columns {
		column.Type.Fields = loosen(column.Type.Fields)
		loose = append(loose, contract.Column{Name: column.Name, Type: column.Type, Nullable: true})
	}
	return loose
}

// A batch ends at whichever of these it reaches first.
const (
	batchRows  = 64 << 10
	batchBytes = 32 << 20
)

// A batcher gathers decoded rows into batches.
type batcher struct {
	builder    *array.RecordBuilder
	yield      func(batch) bool
	from       *input
	badCells   []badCell
	rows, size int
	stopped    bool
}

func newBatcher(schema *arrow.Schema, yield func(batch) bool) *batcher {
	return &batcher{builder: array.NewRecordBuilder(memory.DefaultAllocator, schema), yield: yield}
}

// startFile keeps the rows of different folders in different batches, and reports whether more rows are wanted.
func (b *batcher) startFile(in *input) bool {
	if b.from != nil && !slices.Equal(b.from.folders, in.folders) {
		b.flush()
	}
	b.from = in
	return !b.stopped
}

func (b *batcher) badCell(column int, text, file string, line int) {
	b.badCells = append(b.badCells, badCell{b.rows, column, text, file, line})
}

// endRow reports whether more rows are wanted.
func (b *batcher) endRow(size int) bool {
	b.rows++
	b.size += size + 8*len(b.builder.Fields())
	if b.rows == batchRows || b.size >= batchBytes {
		b.flush()
	}
	return !b.stopped
}

func (b *batcher) flush() {
	if b.rows == 0 {
		return
	}
	record := b.builder.NewRecordBatch()
	defer record.Release()
	b.stopped = !b.yield(batch{record, b.from, b.badCells})
	b.rows, b.size, b.badCells = 0, 0, nil
}

func (b *batcher) release() { b.builder.Release() }
