package validator

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/lakepact/lakepact/internal/validator/sample"
)

// A keyWriter spells each row of some plain arrays in bytes that are equal exactly when the values are.
//
// A string is its length and its bytes. Any other value is one or two words, each written as its
// number of significant bytes and then those, so that ordinary keys take little room and ascend with their values.
type keyWriter struct {
	text         []byte
	starts, ends []int
}

// keyBlock is how many rows are written at a time, few enough to stay in cache.
const keyBlock = 2048

// each visits the rows in which no column is null.
func (w *keyWriter) each(columns []arrow.Array, visit func(key []byte, slot int) error) error {
	var nullable []arrow.Array
	for _, column := range columns {
		if column.NullN() > 0 {
			nullable = append(nullable, column)
		}
	}
	for first, n := 0, columns[0].Len(); first < n; first += keyBlock {
		w.lay(columns, first, min(keyBlock, n-first))
		for _, column := range columns {
			w.write(column, first)
		}
	rows:
		for i, start := range w.starts {
			for _, column := range nullable {
				if column.IsNull(first + i) {
					continue rows
				}
			}
			if err := visit(w.text[start:w.ends[i]], first+i); err != nil {
				return err
			}
		}
	}
	return nil
}

// lay gives each row room for its longest possible key.
func (w *keyWriter) lay(columns []arrow.Array, first, n int) {
	const wordRoom = 9
	w.starts, w.ends = slices.Grow(w.starts[:0], n)[:n], slices.Grow(w.ends[:0], n)[:n]
	room := 2 * wordRoom * len(columns)
	for i := range w.starts {
		w.starts[i] = i * room
	}
	size := n * room
	for _, column := range columns {
		if widthOf(column.DataType()) == 0 {
			offsets, _ := bytesOf(column)
			for i := range w.starts {
				w.starts[i] += int(offsets[first+i] - offsets[first])
			}
			size += int(offsets[first+n] - offsets[first])
		}
	}
	copy(w.ends, w.starts)
	w.text = slices.Grow(w.text[:0], size)[:size]
}

func putWord(text []byte, at int, word uint64) int {
	size := (bits.Len64(word) + 7) >> 3
	room := text[at : at+9]
	room[0] = byte(size)
	binary.BigEndian.PutUint64(room[1:], word<<((64-8*size)&63))
	return at + 1 + size
}

func (w *keyWriter) write(column arrow.Array, first int) {
	text, ends := w.text, w.ends
	switch id, width := column.DataType().ID(), widthOf(column.DataType()); {
	case id == arrow.BOOL:
		for i := range ends {
			word := uint64(0)
			if column.(*array.Boolean).Value(first + i) {
				word = 1
			}
			ends[i] = putWord(text, ends[i], word)
		}
	case id == arrow.FLOAT32:
		for i, v := range valuesOf[float32](column)[first:][:len(ends)] {
			ends[i] = putWord(text, ends[i], uint64(math.Float32bits(canonical(v))))
		}
	case id == arrow.FLOAT64:
		for i, v := range valuesOf[float64](column)[first:][:len(ends)] {
			ends[i] = putWord(text, ends[i], math.Float64bits(canonical(v)))
		}
	case width == 4:
		for i, v := range valuesOf[uint32](column)[first:][:len(ends)] {
			ends[i] = putWord(text, ends[i], uint64(v))
		}
	case width == 8:
		for i, v := range valuesOf[uint64](column)[first:][:len(ends)] {
			ends[i] = putWord(text, ends[i], v)
		}
	case width == 16:
		for i, v := range valuesOf[decimal128.Num](column)[first:][:len(ends)] {
			ends[i] = putWord(text, putWord(text, ends[i], uint64(v.HighBits())), v.LowBits())
		}
	default:
		offsets, data := bytesOf(column)
		for i := range ends {
			value := data[offsets[first+i]:offsets[first+i+1]]
			at := putWord(text, ends[i], uint64(len(value)))
			ends[i] = at + copy(text[at:], value)
		}
	}
}

// canonical makes all NaNs one value, and both zeros.
func canonical[T float32 | float64](v T) T {
	switch {
	case math.IsNaN(float64(v)):
		return T(math.NaN())
	case v == 0:
		return 0
	}
	return v
}

// keySample reads a key's values back.
func keySample(key []byte, types []arrow.DataType) any {
	word := func() []byte {
		stored := make([]byte, 8)
		size := copy(stored, key[1:][:key[0]])
		key = key[1+size:]
		slices.Reverse(stored[:size])
		return stored
	}
	values := make([]any, len(types))
	for i, t := range types {
		stored := word()
		switch widthOf(t) {
		case 0:
			size := binary.LittleEndian.Uint64(stored)
			stored, key = key[:size], key[size:]
		case 16:
			stored = append(word(), stored...)
		}
		values[i] = sample.At(fromBytes(t, stored), 0)
	}
	return sample.Key(values)
}

// fromBytes makes an array of one value from its stored form.
func fromBytes(t arrow.DataType, stored []byte) arrow.Array {
	buffers := buffersOf(stored)
	if widthOf(t) == 0 {
		buffers = append(buffersOf([]int32{0, int32(len(stored))}), buffers...)
	}
	return new(arena).build(t, 1, nil, buffers)
}
