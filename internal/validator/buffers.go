package validator

import (
	"errors"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// errTooLong means that the rows must be cast in smaller batches, since plain types have 32-bit offsets.
var errTooLong = errors.New("a value is longer than 2 GiB")

// An arena owns the arrays made for one batch. They share buffers with the source, which may be foreign memory.
type arena struct{ arrays []arrow.Array }

func (a *arena) keep(made arrow.Array) arrow.Array {
	a.arrays = append(a.arrays, made)
	return made
}

func (a *arena) release() {
	for _, made := range a.arrays {
		made.Release()
	}
	a.arrays = nil
}

func (a *arena) wrap(data *array.Data) arrow.Array {
	defer data.Release()
	return a.keep(array.MakeFromData(data))
}

// build makes an array from its validity, which is nil when there are no nulls, and its other buffers.
func (a *arena) build(t arrow.DataType, n int, valid []byte, buffers []*memory.Buffer, children ...arrow.Array) arrow.Array {
	nulls, validity := 0, (*memory.Buffer)(nil)
	if valid != nil {
		nulls, validity = n-bitutil.CountSetBits(valid, 0, n), memory.NewBufferBytes(valid)
	}
	var parts []arrow.ArrayData
	for _, child := range children {
		parts = append(parts, child.Data())
	}
	return a.wrap(array.NewData(t, n, append([]*memory.Buffer{validity}, buffers...), parts, nulls, 0))
}

func (a *arena) retype(values arrow.Array, t arrow.DataType) arrow.Array {
	data := values.Data()
	return a.wrap(array.NewData(t, data.Len(), data.Buffers(), nil, values.NullN(), data.Offset()))
}

func (a *arena) slice(values arrow.Array, start, end int) arrow.Array {
	if start == 0 && end == values.Len() {
		return values
	}
	return a.keep(array.NewSlice(values, int64(start), int64(end)))
}

func (a *arena) nulls(t arrow.DataType, n int) arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, t)
	defer builder.Release()
	builder.AppendNulls(n)
	return a.keep(builder.NewArray())
}

func buffersOf[T arrow.FixedWidthType](values []T) []*memory.Buffer {
	return []*memory.Buffer{memory.NewBufferBytes(arrow.GetBytes(values))}
}

// valuesOf views the values of any fixed-width array that is not empty.
func valuesOf[T arrow.FixedWidthType](values arrow.Array) []T {
	data := values.Data()
	return arrow.GetData[T](data.Buffers()[1].Bytes())[data.Offset():][:data.Len()]
}

// bytesOf views a plain string or binary array that is not empty.
func bytesOf(values arrow.Array) (offsets []int32, text []byte) {
	data := values.Data()
	if buffer := data.Buffers()[2]; buffer != nil {
		text = buffer.Bytes()
	}
	return arrow.GetData[int32](data.Buffers()[1].Bytes())[data.Offset():][:data.Len()+1], text
}

// validityOf copies an array's validity, or returns nil if it has no nulls.
func validityOf(values arrow.Array) []byte {
	if values.NullN() == 0 {
		return nil
	}
	valid := make([]byte, bitutil.BytesForBits(int64(values.Len())))
	bitutil.CopyBitmap(values.NullBitmapBytes(), values.Data().Offset(), values.Len(), valid, 0)
	return valid
}

// setNull allocates the validity of n values when the first of them becomes null.
func setNull(valid []byte, n, i int) []byte {
	if valid == nil {
		valid = make([]byte, bitutil.BytesForBits(int64(n)))
		memory.Set(valid, 0xff)
	}
	bitutil.ClearBit(valid, i)
	return valid
}

func isValid(valid []byte, i int) bool { return valid == nil || bitutil.BitIsSet(valid, i) }

// concatenate makes a plain string or binary array. It never looks at a null's bytes.
func (a *arena) concatenate(t arrow.DataType, n int, valid []byte, at func(i int) string) (arrow.Array, error) {
	offsets, size := make([]int32, n+1), 0
	for i := range n {
		if isValid(valid, i) {
			size += len(at(i))
		}
		offsets[i+1] = int32(size)
	}
	if size > math.MaxInt32 {
		return nil, errTooLong
	}
	text := make([]byte, size)
	for i := range n {
		if offsets[i] < offsets[i+1] {
			copy(text[offsets[i]:], at(i))
		}
	}
	return a.build(t, n, valid, append(buffersOf(offsets), memory.NewBufferBytes(text))), nil
}

// take picks values of a plain array by position; -1 picks a null. Nothing is left under a null parent.
func (a *arena) take(from arrow.Array, picks []int) (arrow.Array, error) {
	t, n := from.DataType(), len(picks)
	if from.Len() == 0 {
		return a.nulls(t, n), nil
	}
	var valid []byte
	for i, pick := range picks {
		if pick < 0 || from.IsNull(pick) {
			valid = setNull(valid, n, i)
		}
	}
	switch from := from.(type) {
	case *array.Boolean:
		bits := make([]byte, bitutil.BytesForBits(int64(n)))
		for i, pick := range picks {
			bitutil.SetBitTo(bits, i, pick >= 0 && from.Value(pick))
		}
		return a.build(t, n, valid, buffersOf(bits)), nil
	case *array.String, *array.Binary:
		at := textAt(from)
		return a.concatenate(t, n, valid, func(i int) string { return at(picks[i]) })
	case *array.Struct:
		return a.takeStructs(from, picks, valid)
	case array.ListLike:
		return a.gatherLists(t, n, valid, from.ListValues(), func(i int) (int, int) { return span(from, picks[i]) })
	}
	switch widthOf(t) {
	case 4:
		return a.build(t, n, valid, pick[int32](from, picks)), nil
	case 8:
		return a.build(t, n, valid, pick[int64](from, picks)), nil
	}
	return a.build(t, n, valid, pick[decimal128.Num](from, picks)), nil
}

func (a *arena) takeAll(columns []arrow.Array, slots []int) (some []arrow.Array, err error) {
	some = make([]arrow.Array, len(columns))
	for i, column := range columns {
		if some[i], err = a.take(column, slots); err != nil {
			return nil, err
		}
	}
	return some, nil
}

func (a *arena) takeStructs(from *array.Struct, picks []int, valid []byte) (arrow.Array, error) {
	inner := make([]int, len(picks))
	for i, pick := range picks {
		inner[i] = pick
		if !isValid(valid, i) {
			inner[i] = -1
		}
	}
	fields := make([]arrow.Array, from.NumField())
	for i := range fields {
		var err error
		if fields[i], err = a.take(from.Field(i), inner); err != nil {
			return nil, err
		}
	}
	return a.build(from.DataType(), len(picks), valid, nil, fields...), nil
}

// gatherLists makes lists or maps from spans of items that may have gaps, overlap or be out of order.
func (a *arena) gatherLists(t arrow.DataType, n int, valid []byte, items arrow.Array, spanOf func(i int) (int, int)) (arrow.Array, error) {
	offsets, size, inOrder := make([]int32, n+1), 0, true
	for i := range n {
		if isValid(valid, i) {
			start, end := spanOf(i)
			inOrder = inOrder && (start == size || start == end)
			size += end - start
		}
		offsets[i+1] = int32(size)
	}
	if size > math.MaxInt32 {
		return nil, errTooLong
	}
	if t.ID() == arrow.MAP { // Arrow allows no null entry or key, even in an unused slot
		inOrder = inOrder && items.NullN() == 0 && items.(*array.Struct).Field(0).NullN() == 0
	}
	if inOrder {
		return a.build(t, n, valid, buffersOf(offsets), a.slice(items, 0, size)), nil
	}
	picks := make([]int, 0, size)
	for i := range n {
		if isValid(valid, i) {
			for item, end := spanOf(i); item < end; item++ {
				picks = append(picks, item)
			}
		}
	}
	items, err := a.take(items, picks)
	if err != nil {
		return nil, err
	}
	return a.build(t, n, valid, buffersOf(offsets), items), nil
}

func pick[T arrow.FixedWidthType](from arrow.Array, picks []int) []*memory.Buffer {
	values, picked := valuesOf[T](from), make([]T, len(picks))
	for i, pick := range picks {
		if pick >= 0 {
			picked[i] = values[pick]
		}
	}
	return buffersOf(picked)
}

// widthOf is the size in bytes of a fixed-width type's values, and 0 for strings and binaries.
func widthOf(t arrow.DataType) int {
	if extension, ok := t.(arrow.ExtensionType); ok {
		t = extension.StorageType()
	}
	if fixed, ok := t.(arrow.FixedWidthDataType); ok {
		return fixed.Bytes()
	}
	return 0
}

// span is where a list's items are. A null has none.
func span(lists array.ListLike, i int) (int, int) {
	if lists.IsNull(i) {
		return 0, 0
	}
	start, end := lists.ValueOffsets(i)
	return int(start), int(end)
}

// textAt reads any string or binary array without copying, and is nil for other arrays.
func textAt(values arrow.Array) func(int) string {
	switch values := values.(type) {
	case interface{ Value(int) string }:
		return values.Value
	case interface{ Value(int) []byte }:
		return func(i int) string {
			b := values.Value(i)
			return unsafe.String(unsafe.SliceData(b), len(b))
		}
	}
	return nil
}
