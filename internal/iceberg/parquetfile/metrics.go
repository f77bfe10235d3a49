package parquetfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"
)

// longestBound keeps long texts out of footers and manifests.
const longestBound = 64

// Metrics is what an Iceberg manifest records of a file. The maps go by the
// field id of a top-level column.
type Metrics struct {
	Rows, Size          int64
	RowGroupOffsets     []int64
	Sizes               map[int]int64
	Values, Nulls, NaNs map[int]int64
	Lower, Upper        map[int][]byte
}

// bounds are a column's least and greatest values in Parquet's PLAIN form, or
// nil if it has none but nulls and NaNs.
type bounds struct {
	min, max []byte
	nans     int
	signs    UUIDSigns
}

// UUIDSigns is the set of ways in which some UUIDs set the top bits of their two halves.
// Iceberg's Java library compares the halves as signed numbers, and other readers
// compare bytes, so bounds hold for both only if there is one way.
type UUIDSigns uint8

// Add takes in a UUID's 16 bytes.
func (s *UUIDSigns) Add(id []byte) { *s |= 1 << (id[0]>>7<<1 | id[8]>>7) }

// Mixed reports whether readers could order the UUIDs differently.
func (s UUIDSigns) Mixed() bool { return s&(s-1) != 0 }

func (b *bounds) widen(l *leaf, other bounds) {
	b.nans += other.nans
	b.signs |= other.signs
	if other.min == nil {
		return
	}
	if b.min == nil || l.compare(other.min, b.min) < 0 {
		b.min = other.min
	}
	if b.max == nil || l.compare(other.max, b.max) > 0 {
		b.max = other.max
	}
}

func (l *leaf) compare(a, b []byte) int {
	le := binary.LittleEndian
	switch l.physical {
	case parquet.Types.Int32:
		return cmp.Compare(int32(le.Uint32(a)), int32(le.Uint32(b)))
	case parquet.Types.Int64:
		return cmp.Compare(int64(le.Uint64(a)), int64(le.Uint64(b)))
	case parquet.Types.Float:
		return cmp.Compare(math.Float32frombits(le.Uint32(a)), math.Float32frombits(le.Uint32(b)))
	case parquet.Types.Double:
		return cmp.Compare(math.Float64frombits(le.Uint64(a)), math.Float64frombits(le.Uint64(b)))
	}
	if l.isDecimal() && a[0] != b[0] {
		return cmp.Compare(int8(a[0]), int8(b[0]))
	}
	return bytes.Compare(a, b)
}

func (l *leaf) isDecimal() bool {
	_, ok := l.field.Type.(iceberg.DecimalType)
	return ok
}

// statistics gives no bounds beside a NaN: Parquet has no count of them, and
// readers that trust the bounds would skip it.
func (c chunk) statistics() metadata.EncodedStatistics {
	bounded := c.min != nil && c.nans == 0 && !c.signs.Mixed() && len(c.min) <= longestBound && len(c.max) <= longestBound
	return metadata.EncodedStatistics{
		HasMin: bounded, Min: c.min, HasMax: bounded, Max: c.max,
		HasNullCount: true, NullCount: int64(c.nulls),
	}
}

// total is what a file's chunks of one leaf add up to.
type total struct {
	size, nullRows int64
	bounds
}

func (w *Writer) metrics() Metrics {
	m := Metrics{
		Rows: w.rows, Size: w.size, RowGroupOffsets: w.offsets, Sizes: map[int]int64{}, Values: map[int]int64{},
		Nulls: map[int]int64{}, NaNs: map[int]int64{}, Lower: map[int][]byte{}, Upper: map[int][]byte{},
	}
	for i, sum := range w.totals {
		l := &w.schema.leaves[i]
		id := w.schema.fields[l.path[0].child].ID
		m.Sizes[id] += sum.size
		m.Values[id], m.Nulls[id] = w.rows, sum.nullRows
		if len(l.path) > 1 {
			continue
		}
		if l.physical == parquet.Types.Float || l.physical == parquet.Types.Double {
			m.NaNs[id] = int64(sum.nans)
		}
		if sum.min != nil && !sum.signs.Mixed() {
			m.Lower[id] = l.icebergBound(sum.min)
			if len(sum.max) <= longestBound {
				m.Upper[id] = l.icebergBound(sum.max)
			}
		}
	}
	return m
}

// icebergBound converts a PLAIN value. A long one is cut, which is right only for a lower bound.
func (l *leaf) icebergBound(value []byte) []byte {
	if len(value) > longestBound {
		end := longestBound
		for end > 0 && !utf8.RuneStart(value[end]) {
			end--
		}
		return bytes.Clone(value[:end])
	}
	if !l.isDecimal() {
		return value
	}
	// Big-endian two's complement, in as few bytes as hold it.
	value = bytes.Clone(value)
	if l.physical != parquet.Types.FixedLenByteArray {
		slices.Reverse(value)
	}
	for len(value) > 1 && int8(value[0]) == int8(value[1])>>7 {
		value = value[1:]
	}
	return value
}
