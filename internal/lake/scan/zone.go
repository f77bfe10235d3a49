package scan

import (
	"math"
	"math/big"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
)

// zone is what is recorded of some rows that can be left out together: a manifest's, a file's or a row group's.
type zone struct {
	// spec may be nil. partition gives the span of its field at a position, whose values have this type.
	spec      *icemeta.Spec
	partition func(position int, t iceberg.Type) span
	metrics   parquetfile.Metrics
}

func fileZone(file iceberg.DataFile, m *icemeta.Metadata) zone {
	z := zone{spec: m.Spec(int(file.SpecID())), metrics: parquetfile.Metrics{
		Rows: file.Count(), Nulls: file.NullValueCounts(), NaNs: file.NaNValueCounts(), Lower: file.LowerBoundValues(), Upper: file.UpperBoundValues(),
	}}
	values := file.Partition()
	z.partition = func(position int, t iceberg.Type) span {
		recorded, isRecorded := values[z.spec.Fields[position].FieldID]
		value, err := icemeta.PartitionValue(recorded, t)
		if !isRecorded || err != nil {
			return span{}
		}
		s := between(value, value, icemeta.TypeOf(t))
		s.noNulls, s.noValues = value != nil, value == nil
		return s
	}
	return z
}

func manifestZone(manifest iceberg.ManifestFile, m *icemeta.Metadata) zone {
	spec, summaries := m.Spec(int(manifest.PartitionSpecID())), manifest.Partitions()
	if spec == nil || len(summaries) != len(spec.Fields) {
		return zone{}
	}
	return zone{spec: spec, partition: func(position int, t iceberg.Type) (s span) {
		summary, valueType := summaries[position], icemeta.TypeOf(t)
		mayHaveNaN := valueType.Kind.IsFloat() && (summary.ContainsNaN == nil || *summary.ContainsNaN)
		// A missing bound should mean that all values are null, but stored tables also lack one for an empty text.
		if summary.LowerBound != nil && summary.UpperBound != nil && !mayHaveNaN {
			s = between(decodeBound(*summary.LowerBound, valueType.Kind), decodeBound(*summary.UpperBound, valueType.Kind), valueType)
		}
		s.noNulls = !summary.ContainsNull
		return s
	}}
}

// source is a column, or a field of its structs.
type source struct {
	iceberg.NestedField
	isColumn bool
}

func (z zone) spanOf(field source) span {
	s := z.statistics(field)
	for i, transform := range z.transformsOf(field) {
		s = s.within(z.inPartition(i, transform, field.Type))
	}
	return s
}

// transformsOf returns those of the partition fields that come from a field, by their positions.
func (z zone) transformsOf(field source) map[int]iceberg.Transform {
	transforms := map[int]iceberg.Transform{}
	for i := 0; z.spec != nil && i < len(z.spec.Fields); i++ {
		if z.spec.Fields[i].SourceID != field.ID {
			continue
		}
		if transform, err := iceberg.ParseTransform(z.spec.Fields[i].Transform); err == nil {
			transforms[i] = transform
		}
	}
	return transforms
}

func (z zone) statistics(field source) (s span) {
	m, t := z.metrics, icemeta.TypeOf(field.Type)
	// A NaN is DuckDB's greatest number, and no bound counts it.
	if nans, counted := m.NaNs[field.ID]; !t.Kind.IsFloat() || counted && nans == 0 {
		s = between(decodeBound(m.Lower[field.ID], t.Kind), decodeBound(m.Upper[field.ID], t.Kind), t)
	}
	// Writers differ on whether a field of a null struct counts.
	if nulls, counted := m.Nulls[field.ID]; counted && field.isColumn {
		s.noNulls, s.noValues = nulls == 0, nulls == m.Rows
	}
	return s
}

// inPartition returns the span of the values, of type t, that a partition field's values can have come from.
func (z zone) inPartition(position int, transform iceberg.Transform, t iceberg.Type) span {
	switch transform := transform.(type) {
	case iceberg.IdentityTransform:
		return z.partition(position, t)
	case iceberg.TruncateTransform:
		return beforeTruncation(z.partition(position, t), int64(transform.Width), icemeta.TypeOf(t))
	case iceberg.BucketTransform:
		s := z.partition(position, iceberg.Int32Type{})
		return span{noNulls: s.noNulls, noValues: s.noValues}
	case iceberg.YearTransform:
		return inPeriods(z.partition(position, iceberg.Int32Type{}), func(n int) time.Time { return time.Date(1970+n, 1, 1, 0, 0, 0, 0, time.UTC) })
	case iceberg.MonthTransform:
		return inPeriods(z.partition(position, iceberg.Int32Type{}), func(n int) time.Time { return time.Date(1970, time.Month(1+n), 1, 0, 0, 0, 0, time.UTC) })
	case iceberg.DayTransform:
		return inPeriods(z.partition(position, iceberg.Int32Type{}), func(n int) time.Time { return time.Unix(int64(n)*24*3600, 0) })
	case iceberg.HourTransform:
		return inPeriods(z.partition(position, iceberg.Int32Type{}), func(n int) time.Time { return time.Unix(int64(n)*3600, 0) })
	}
	return span{}
}

// inPeriods turns a span of periods, counted from 1970, into one of the times in them.
func inPeriods(s span, start func(period int) time.Time) span {
	if s.low == nil || s.high == nil {
		return span{noNulls: s.noNulls, noValues: s.noValues}
	}
	first, last := int(s.low.number.Num().Int64()), int(s.high.number.Num().Int64())
	if first <= 0 { // early versions of Iceberg's Java library put times before 1970 one period too late
		first--
	}
	s.low, s.high = pointAt(start(first), 0), pointAt(start(last+1), -1)
	return s
}

func beforeTruncation(s span, width int64, t contract.Type) span {
	switch {
	case s.high == nil:
		s.low = nil
	case s.high.number == nil:
		s.high = afterPrefix(s.high.text)
	case t.Kind.IsInteger() && mayHaveWrapped(s.high.number.Num().Int64(), width):
		s.low, s.high = nil, nil
	default:
		s.high = &point{number: new(big.Rat).Add(s.high.number, pointOf(big.NewInt(width-1), t).number)}
	}
	return s
}

// mayHaveWrapped reports whether a truncated number may be one of the least of its type, which truncate to one of the greatest.
func mayHaveWrapped(n, width int64) bool {
	return n > math.MaxInt64-width || n <= math.MaxInt32 && n > math.MaxInt32-width
}

// afterPrefix returns a point past all texts that start so, or nil if there is none.
func afterPrefix(prefix string) *point {
	for end := len(prefix) - 1; end >= 0; end-- {
		if prefix[end] < 0xff {
			return &point{text: prefix[:end] + string([]byte{prefix[end] + 1})}
		}
	}
	return nil
}
