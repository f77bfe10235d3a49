package validator

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// plainText makes a plain string or binary array. The layouts of Polars and pandas each have a faster way.
func (c *conversion) plainText() (arrow.Array, error) {
	switch c.values.DataType().ID() {
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return c.narrowOffsets()
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		if out := c.shortViews(); out != nil {
			return out, nil
		}
	}
	return c.concatenate(c.target, c.values.Len(), validityOf(c.values), textAt(c.values))
}

// narrowOffsets shares the text of an array with 64-bit offsets.
func (c *conversion) narrowOffsets() (arrow.Array, error) {
	data, n := c.values.Data(), c.values.Len()
	wide := arrow.GetData[int64](data.Buffers()[1].Bytes())[data.Offset():][:n+1]
	first, size := wide[0], wide[n]-wide[0]
	if size > math.MaxInt32 {
		return nil, errTooLong
	}
	offsets := make([]int32, n+1)
	for i, offset := range wide {
		offsets[i] = int32(offset - first)
	}
	text := memory.NewBufferBytes(nil)
	if size > 0 {
		text = memory.SliceBuffer(data.Buffers()[2], int(first), int(size))
		defer text.Release()
	}
	return c.build(c.target, n, validityOf(c.values), append(buffersOf(offsets), text)), nil
}

// shortViews copies values that lie within their views. It gives nil if any is too long for that.
func (c *conversion) shortViews() arrow.Array {
	const inline = 12 // bytes, after four for the length
	data, n, valid := c.values.Data(), c.values.Len(), validityOf(c.values)
	views := data.Buffers()[1].Bytes()[16*data.Offset():][:16*n]
	words := arrow.GetData[uint32](views)
	offsets, size := make([]int32, n+1), 0
	for i := range n {
		if isValid(valid, i) {
			if words[4*i] > inline {
				return nil
			}
			size += int(words[4*i])
		}
		offsets[i+1] = int32(size)
	}
	if size > math.MaxInt32 {
		return nil
	}
	// Each copy takes a view's whole room, and the next one overwrites the excess.
	text := make([]byte, size+inline)
	for i, offset := range offsets[:n] {
		from, to := views[16*i+4:][:inline], text[offset:][:inline]
		binary.LittleEndian.PutUint64(to, binary.LittleEndian.Uint64(from))
		binary.LittleEndian.PutUint32(to[8:], binary.LittleEndian.Uint32(from[8:]))
	}
	return c.build(c.target, n, valid, append(buffersOf(offsets), memory.NewBufferBytes(text[:size])))
}
