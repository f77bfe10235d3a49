package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/internal/duck"
)

// A StandIn is how a scratch table holds a column whose type Iceberg lacks, such as an interval: as
// text for a SQL type, and as the count of units for a duration. An unmaterialized model may pass on
// such columns if it does not declare them, and its readers get the type back.
type StandIn struct {
	SQLType  string
	Duration *arrow.DurationType
}

// StandIns has a table's stand-ins by column.
type StandIns map[string]StandIn

func (s StandIns) withDurations(rows array.RecordReader) array.RecordReader {
	return Retype(rows, func(field arrow.Field) arrow.DataType {
		if duration := s[field.Name].Duration; duration != nil {
			return duration
		}
		return field.Type
	})
}

var toInterval = map[arrow.TimeUnit]string{
	arrow.Second: "to_microseconds(%s * 1000000)", arrow.Millisecond: "to_microseconds(%s * 1000)",
	arrow.Microsecond: "to_microseconds(%s)",
	arrow.Nanosecond: "CASE WHEN %[1]s %% 1000 != 0 THEN error('a duration has nanoseconds, which an INTERVAL cannot hold') " +
		"ELSE to_microseconds(%[1]s // 1000) END",
}

// restore wraps the query that reads a scratch table.
func (s StandIns) restore(query string, durations bool) string {
	var restored []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		column := duck.Quote(name)
		if each := s[name]; each.Duration == nil {
			restored = append(restored, column+"::"+each.SQLType+" AS "+column)
		} else if durations {
			restored = append(restored, fmt.Sprintf(toInterval[each.Duration.Unit], column)+" AS "+column)
		}
	}
	if len(restored) == 0 {
		return query
	}
	return fmt.Sprintf("SELECT * REPLACE (%s) FROM (%s)", strings.Join(restored, ", "), query)
}

type retyped struct {
	array.RecordReader
	schema *arrow.Schema
	batch  arrow.RecordBatch
}

// Retype relabels columns with other types of the same layout, or with the null type.
func Retype(rows array.RecordReader, typeOf func(arrow.Field) arrow.DataType) array.RecordReader {
	fields, metadata := rows.Schema().Fields(), rows.Schema().Metadata()
	for i := range fields {
		fields[i].Type = typeOf(fields[i])
	}
	if schema := arrow.NewSchema(fields, &metadata); !schema.Equal(rows.Schema()) {
		return &retyped{RecordReader: rows, schema: schema}
	}
	return rows
}

func (r *retyped) Schema() *arrow.Schema { return r.schema }

func (r *retyped) RecordBatch() arrow.RecordBatch { return r.batch }

func (r *retyped) Next() bool {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
	if !r.RecordReader.Next() {
		return false
	}
	source := r.RecordReader.RecordBatch()
	columns := slices.Clone(source.Columns())
	for i, column := range columns {
		if want := r.schema.Field(i).Type; !arrow.TypeEqual(want, column.DataType()) {
			data := relabel(column.Data(), want)
			columns[i] = array.MakeFromData(data)
			data.Release()
			defer columns[i].Release()
		}
	}
	r.batch = array.NewRecordBatch(r.schema, columns, source.NumRows())
	return true
}

func relabel(data arrow.ArrayData, want arrow.DataType) *array.Data {
	if want.ID() == arrow.NULL {
		return array.NewData(want, data.Len(), []*memory.Buffer{nil}, nil, data.Len(), 0)
	}
	children := slices.Clone(data.Children())
	for i, child := range children {
		children[i] = relabel(child, want.(arrow.NestedType).Fields()[i].Type)
		defer children[i].Release()
	}
	return array.NewData(want, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
