package parquetfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/iceberg-go"
)

// Arrow's buffers are copied as they are, which is right on the little-endian
// machines that DuckDB, and so Lakepact, runs on.

func (e *encoder) encodeValues() {
	switch e.leaf.physical {
	case parquet.Types.Boolean:
		e.booleans()
	case parquet.Types.Int32:
		e.int32s = gather(e.int32s[:0], e.runs)
		e.bounds = integerBounds(encodeNumbers(e, e.int32s))
	case parquet.Types.Int64:
		e.int64s = gather(e.int64s[:0], e.runs)
		e.bounds = integerBounds(encodeNumbers(e, e.int64s))
	case parquet.Types.Float:
		e.int32s = gather(e.int32s[:0], e.runs)
		encodeNumbers(e, e.int32s)
		e.bounds = floatBounds(arrow.GetData[float32](arrow.GetBytes(e.int32s)))
	case parquet.Types.Double:
		e.int64s = gather(e.int64s[:0], e.runs)
		encodeNumbers(e, e.int64s)
		e.bounds = floatBounds(arrow.GetData[float64](arrow.GetBytes(e.int64s)))
	case parquet.Types.FixedLenByteArray:
		e.fixed()
	default:
		e.strings()
	}
}

// gather copies the runs' values side by side. Of a decimal it takes the low bits.
func gather[T int32 | int64](out []T, runs []run) []T {
	for _, r := range runs {
		buffer := r.data.Buffers()[1].Bytes()
		if r.data.DataType().ID() != arrow.DECIMAL128 {
			out = append(out, arrow.GetData[T](buffer)[r.From:r.To]...)
			continue
		}
		halves := arrow.GetData[int64](buffer)
		for i := r.From; i < r.To; i++ {
			out = append(out, T(halves[2*i]))
		}
	}
	return out
}

// dictionaryLimit is the most distinct values, among so many, that are worth a dictionary.
func dictionaryLimit(values int) int { return min(values/8, 1<<14) }

// encodeNumbers returns a slice that has each distinct value at least once.
func encodeNumbers[T int32 | int64](e *encoder, values []T) []T {
	limit := dictionaryLimit(len(values))
	size := bits.Len(uint(limit)) + 1
	e.table = append(e.table[:0], make([]uint16, 1<<size)...)
	e.codes = slices.Grow(e.codes, len(values))[:len(values)]
	table, codes, shift, mask := e.table, e.codes, uint(64-size)&63, uint64(1)<<size-1
	var distinct []T
	for i, value := range values {
		// Open addressing; a slot holds a position in distinct, from 1.
		slot := uint64(value) * 0x9e3779b97f4a7c15 >> shift
		for table[slot] != 0 && distinct[table[slot]-1] != value {
			slot = (slot + 1) & mask
		}
		if table[slot] == 0 {
			if len(distinct) == limit {
				e.body = append(e.body, arrow.GetBytes(values)...)
				return values
			}
			distinct = append(distinct, value)
			table[slot] = uint16(len(distinct))
		}
		codes[i] = table[slot] - 1
	}
	e.dictionary, e.entries = append(e.dictionary, arrow.GetBytes(distinct)...), len(distinct)
	return distinct
}

func integerBounds[T int32 | int64](values []T) bounds {
	return bounds{min: arrow.GetBytes([]T{slices.Min(values)}), max: arrow.GetBytes([]T{slices.Max(values)})}
}

// floatBounds leaves NaN out. A zero bound covers both zeros, as Parquet asks.
func floatBounds[T float32 | float64](values []T) (out bounds) {
	low, high := T(math.Inf(1)), T(math.Inf(-1))
	for _, value := range values {
		if math.IsNaN(float64(value)) {
			out.nans++
		}
		if value < low {
			low = value
		}
		if value > high {
			high = value
		}
	}
	if low == 0 {
		low = T(math.Copysign(0, -1))
	}
	if high == 0 {
		high = 0
	}
	if out.nans < len(values) {
		out.min, out.max = arrow.GetBytes([]T{low}), arrow.GetBytes([]T{high})
	}
	return out
}

func (e *encoder) booleans() {
	start, n, trues := len(e.body), 0, 0
	e.body = append(e.body, make([]byte, (e.values+7)/8)...)
	for _, r := range e.runs {
		bitutil.CopyBitmap(r.data.Buffers()[1].Bytes(), r.From, r.To-r.From, e.body[start:], n)
		trues += bitutil.CountSetBits(r.data.Buffers()[1].Bytes(), r.From, r.To-r.From)
		n += r.To - r.From
	}
	e.bounds = bounds{min: []byte{byte(trues / e.values)}, max: []byte{byte(min(trues, 1))}}
}

// fixed writes bytes and UUIDs as they are, and wide decimals big-endian in the leaf's width.
func (e *encoder) fixed() {
	width, start := e.leaf.width, len(e.body)
	for _, r := range e.runs {
		if r.data.DataType().ID() == arrow.BINARY {
			e.fixedBytes(r)
			continue
		}
		buffer := r.data.Buffers()[1].Bytes()[16*r.From : 16*r.To]
		if r.data.DataType().ID() != arrow.DECIMAL128 {
			e.body = append(e.body, buffer...)
			continue
		}
		for value := range slices.Chunk(buffer, 16) {
			e.body = append(e.body, value[:width]...)
			slices.Reverse(e.body[len(e.body)-width:])
		}
	}
	_, isUUID := e.leaf.field.Type.(iceberg.UUIDType)
	for value := range slices.Chunk(e.body[start:], width) {
		e.bounds.widen(e.leaf, bounds{min: value, max: value})
		if isUUID {
			e.bounds.signs.Add(value)
		}
	}
	e.bounds.min, e.bounds.max = bytes.Clone(e.bounds.min), bytes.Clone(e.bounds.max)
}

func (e *encoder) fixedBytes(r run) {
	offsets, data := r.text()
	for i, end := range offsets[1:] {
		if n := int(end - offsets[i]); n != e.leaf.width {
			e.err = fmt.Errorf("column %q is %s, and cannot hold a value of length %d", e.leaf.name, e.leaf.field.Type, n)
			return
		}
	}
	e.body = append(e.body, data[offsets[0]:offsets[len(offsets)-1]]...)
}

// text returns the run's offsets and the bytes that they index, without copying.
func (r run) text() (offsets []int32, data string) {
	buffers := r.data.Buffers()
	if buffers[2] != nil {
		data = unsafe.String(unsafe.SliceData(buffers[2].Bytes()), buffers[2].Len())
	}
	return arrow.GetData[int32](buffers[1].Bytes())[r.From : r.To+1], data
}

func (e *encoder) strings() {
	defer clear(e.words) // its keys point into the batches
	offsets, data := e.runs[0].text()
	low := data[offsets[0]:offsets[1]]
	high := low
	if e.stringDictionary() {
		for word := range e.words {
			low, high = min(low, word), max(high, word)
		}
	} else {
		for _, r := range e.runs {
			offsets, data := r.text()
			for i, end := range offsets[1:] {
				word := data[offsets[i]:end]
				e.body = appendString(e.body, word)
				// Most words are told from both bounds by their first byte.
				if word == "" || low == "" || high == "" || word[0] <= low[0] || word[0] >= high[0] {
					low, high = min(low, word), max(high, word)
				}
			}
		}
	}
	e.bounds = bounds{min: append([]byte{}, low...), max: append([]byte{}, high...)}
}

// stringDictionary reports whether the values were few enough for a dictionary.
func (e *encoder) stringDictionary() bool {
	const sample, largest = 2048, 1 << 20
	limit := dictionaryLimit(e.values)
	// Most such columns have a few short words, which are found here sooner than in the map.
	var recent [256]struct {
		word string
		code uint16
	}
	for _, r := range e.runs {
		offsets, data := r.text()
		for i, end := range offsets[1:] {
			word := data[offsets[i]:end]
			last := &recent[roughHash(word)]
			if word == "" || word != last.word {
				code, known := e.words[word]
				if !known {
					n := len(e.words)
					if n == limit || len(e.dictionary) > largest || n == sample && len(e.codes) < sample+sample/32 {
						return false
					}
					code = uint16(n)
					e.words[word] = code
					e.dictionary = appendString(e.dictionary, word)
				}
				last.word, last.code = word, code
			}
			e.codes = append(e.codes, last.code)
		}
	}
	e.entries = len(e.words)
	return true
}

func roughHash(word string) uint8 {
	if word == "" {
		return 0
	}
	return word[0]*31 + word[len(word)-1]*7 + uint8(len(word))
}

func appendString(out []byte, word string) []byte {
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(word))), word...)
}
