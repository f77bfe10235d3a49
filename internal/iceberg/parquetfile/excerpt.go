package parquetfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/lakepact/lakepact/internal/iceberg/storage"
)

// GroupMetrics returns the rows of one row group, and the null counts and bounds of those top-level columns that trusted takes.
func GroupMetrics(footer *metadata.FileMetaData, group int, trusted func(fieldID int) bool) Metrics {
	m := Metrics{Rows: footer.RowGroups[group].NumRows, Nulls: map[int]int64{}, Lower: map[int][]byte{}, Upper: map[int][]byte{}}
	for i, chunk := range footer.RowGroups[group].Columns {
		column := footer.Schema.Column(i)
		id, stats := int(column.SchemaNode().FieldID()), chunk.MetaData.Statistics
		if stats == nil || footer.Schema.ColumnRoot(i) != column.SchemaNode() || !trusted(id) {
			continue
		}
		if stats.NullCount != nil {
			m.Nulls[id] = *stats.NullCount
		}
		// The older pair of bounds was written in an order that depends on the writer.
		if stats.MinValue != nil && stats.MaxValue != nil {
			m.Lower[id], m.Upper[id] = inIcebergOrder(column, stats.MinValue), inIcebergOrder(column, stats.MaxValue)
		}
	}
	return m
}

// inIcebergOrder puts a decimal's highest byte first.
func inIcebergOrder(column *schema.Column, value []byte) []byte {
	_, isDecimal := column.LogicalType().(schema.DecimalLogicalType)
	if t := column.PhysicalType(); isDecimal && (t == parquet.Types.Int32 || t == parquet.Types.Int64) {
		value = bytes.Clone(value)
		slices.Reverse(value)
	}
	return value
}

// joinedGap is the most bytes that are fetched for nothing, to save a request.
const joinedGap = 32 << 10

// Excerpt returns the ranges of a file that hold some row groups of the top-level columns that wanted takes, and an
// ending that makes them a Parquet file with only those row groups. Its other columns cannot be read. It changes footer.
func Excerpt(footer *metadata.FileMetaData, groups []int, wanted func(fieldID int) bool) (ranges []storage.Range, ending []byte, err error) {
	footer, err = footer.Subset(groups)
	if err != nil {
		return nil, nil, err
	}
	var chunks []storage.Range
	for _, group := range footer.RowGroups {
		for i, chunk := range group.Columns {
			// Indexes and Bloom filters are not fetched, so no reader may look for them.
			m := chunk.MetaData
			chunk.ColumnIndexOffset, chunk.ColumnIndexLength, chunk.OffsetIndexOffset, chunk.OffsetIndexLength = nil, nil, nil, nil
			m.BloomFilterOffset, m.BloomFilterLength, m.IndexPageOffset = nil, nil, nil
			start := m.DataPageOffset
			if dictionary := m.GetDictionaryPageOffset(); dictionary >= int64(len(magic)) {
				start = min(start, dictionary)
			}
			if wanted(int(footer.Schema.ColumnRoot(i).FieldID())) {
				chunks = append(chunks, storage.Range{From: start, To: start + m.TotalCompressedSize + 1}) // with endOfChunk
			}
		}
	}
	slices.SortFunc(chunks, func(a, b storage.Range) int { return cmp.Compare(a.From, b.From) })
	for _, chunk := range chunks {
		if last := len(ranges) - 1; last >= 0 && chunk.From-ranges[last].To <= joinedGap {
			ranges[last].To = max(ranges[last].To, chunk.To)
		} else {
			ranges = append(ranges, chunk)
		}
	}
	out := bytes.NewBufferString(magic) // a file that has no ranges starts here
	length, err := footer.WriteTo(out, nil)
	return ranges, append(binary.LittleEndian.AppendUint32(out.Bytes(), uint32(length)), magic...), err
}
