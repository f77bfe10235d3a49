package validator

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/lakepact/lakepact/internal/validator/keys"
	"github.com/lakepact/lakepact/internal/validator/sample"
)

// A keyWriter spells each row of some plain arrays in bytes that are equal exactly when the values are.
//
// A string is its length and its bytes. Any other value is one or two words, each written as its
// number of significant bytes and then those, so that ordinary keys take little room and ascend with their values.
type keyWriter struct{ keys.Block }

// keyBlock is how many rows are written at a time, few enough to stay in cache.
const keyBlock = 2048

// blocks visits the rows in which no column is null. A block's Rows are slots, which the visitor may change.
func (w *keyWriter) blocks(columns []arrow.Array, visit func(*keys.Block) error) error {
	for first, n := 0, columns[0].Len(); first < n; first += keyBlock {
		w.lay(columns, first, min(keyBlock, n-first))
		for _, column := range columns {
			w.write(column, first)
		}
		for _, column := range columns {
			if column.NullN() > 0 {
				w.Keep(column.IsValid)
			}
		}
		if err := visit(&w.Block); err != nil {
			return err
		}
	}
	return nil
}

// each visits those rows one at a time.
func (w *keyWriter) each(columns []arrow.Array, visit func(key []byte, slot int)) {
	_ = w.blocks(columns, func(b *keys.Block) error { // Neither visitor gives an error.
		return b.Each(func(key []byte, slot int64) error {
			visit(key, int(slot))
			return nil
		})
	})
}

// lay gives each row room for its longest possible key.
func (w *keyWriter) lay(columns []arrow.Array, first, n int) {
	const wordRoom = 9
	starts, rows := slices.Grow(w.Starts[:0], n)[:n], slices.Grow(w.Rows[:0], n)[:n]
	room := 2 * wordRoom * len(columns)
	for i := range starts {
		starts[i], rows[i] = i*room, int64(first+i)
	}
	size := n*room + keys.Slack
	for _, column := range columns {
		if widthOf(column.DataType()) == 0 {
			offsets, _ := bytesOf(column)
			for i := range starts {
				starts[i] += int(offsets[first+i] - offsets[first])
			}
			size += int(offsets[first+n] - offsets[first])
		}
	}
	w.Block = keys.Block{Text: slices.Grow(w.Text[:0], size)[:size], Starts: starts, Ends: append(w.Ends[:0], starts...), Rows: rows}
}

func putWord(text []byte, at int, word uint64) int {
	size := (bits.Len64(word) + 7) >> 3
	room := text[at : at+9]
	room[0] = byte(size)
	binary.BigEndian.PutUint64(room[1:], word<<((64-8*size)&63))
	return at + 1 + size
}

func (w *keyWriter) write(column arrow.Array, first int) {
	text, ends := w.Text, w.Ends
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
