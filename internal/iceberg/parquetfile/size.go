package parquetfile

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// SizeOf returns about how many bytes a batch's values take. Unlike the length
// of its buffers, that is also right for a slice of a larger batch.
func SizeOf(batch arrow.RecordBatch) (size int64) {
	for _, column := range batch.Columns() {
		size += sizeOf(column, 0, column.Len())
	}
	return size
}

func sizeOf(values arrow.Array, from, to int) (size int64) {
	if from == to {
		return 0
	}
	const offset = 4
	n := int64(to - from)
	switch values := values.(type) {
	case array.BinaryLike:
		return n*offset + values.ValueOffset64(to-1) + int64(values.ValueLen(to-1)) - values.ValueOffset64(from)
	case array.ListLike:
		first, _ := values.ValueOffsets(from)
		_, last := values.ValueOffsets(to - 1)
		return n*offset + sizeOf(values.ListValues(), int(first), int(last))
	case *array.Struct:
		for i := range values.NumField() {
			size += sizeOf(values.Field(i), from, to)
		}
		return size
	case array.ExtensionArray:
		return sizeOf(values.Storage(), from, to)
	}
	return n * int64(values.DataType().(arrow.FixedWidthDataType).BitWidth()+7) / 8
}
