package run

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// An unmaterialized model may pass on undeclared columns that Iceberg cannot
// hold, such as intervals. In its scratch table each has a stand-in, which its
// readers turn back: text for a SQL type, and the count of units for a duration.
type standIn struct {
	sqlType  string
	duration *arrow.DurationType
}

type standIns map[string]standIn

// asText wraps a query so that it returns its unstorable columns as text.
func asText(query string, produced []contract.Column, declared contract.Contract) (string, standIns) {
	carried := standIns{}
	var casts []string
	for _, column := range produced {
		_, storable := column.Type.Stored()
		name, named := duck.TypeName(column.Type)
		isDeclared := slices.ContainsFunc(declared.Columns, func(c contract.Column) bool { return sql.SameName(c.Name, column.Name) })
		// Text does not tell which member of a union it was.
		if !storable && named && !isDeclared && !strings.Contains(name, "UNION(") {
			carried[column.Name] = standIn{sqlType: name}
			casts = append(casts, fmt.Sprintf("%s::VARCHAR AS %[1]s", duck.Quote(column.Name)))
		}
	}
	if len(carried) == 0 {
		return query, nil
	}
	for token := range sql.Tokens(query) {
		if token.Text(query) == ";" {
			query = query[:token.Start] + " " + query[token.End:]
		}
	}
	return fmt.Sprintf("SELECT * REPLACE (%s) FROM (%s\n)", strings.Join(casts, ", "), query), carried
}

// asCounts passes on a stream with its undeclared durations as integers.
func asCounts(rows array.RecordReader, declared contract.Contract) (array.RecordReader, standIns) {
	carried := standIns{}
	return retype(rows, func(field arrow.Field) arrow.DataType {
		duration, ok := field.Type.(*arrow.DurationType)
		if _, isDeclared := declared.Column(field.Name); !ok || isDeclared {
			return field.Type
		}
		carried[field.Name] = standIn{duration: duration}
		return arrow.PrimitiveTypes.Int64
	}), carried
}

func (s standIns) withDurations(rows array.RecordReader) array.RecordReader {
	return retype(rows, func(field arrow.Field) arrow.DataType {
		if duration := s[field.Name].duration; duration != nil {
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
func (s standIns) restore(query string, durations bool) string {
	var restored []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		column := duck.Quote(name)
		if each := s[name]; each.duration == nil {
			restored = append(restored, column+"::"+each.sqlType+" AS "+column)
		} else if durations {
			restored = append(restored, fmt.Sprintf(toInterval[each.duration.Unit], column)+" AS "+column)
		}
	}
	if len(restored) == 0 {
		return query
	}
	return fmt.Sprintf("SELECT * REPLACE (%s) FROM (%s)", strings.Join(restored, ", "), query)
}

// retyped relabels columns with other types of the same layout, or with the null type.
type retyped struct {
	array.RecordReader
	schema *arrow.Schema
	batch  arrow.RecordBatch
}

func retype(rows array.RecordReader, typeOf func(arrow.Field) arrow.DataType) array.RecordReader {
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
