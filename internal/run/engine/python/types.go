package python

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/untyped"
)

// asCounts passes on a stream with its undeclared durations as integers.
func asCounts(rows array.RecordReader, declared contract.Contract) (array.RecordReader, engine.StandIns) {
	standIns := engine.StandIns{}
	return engine.Retype(rows, func(field arrow.Field) arrow.DataType {
		duration, ok := field.Type.(*arrow.DurationType)
		if _, isDeclared := declared.Column(field.Name); !ok || isDeclared {
			return field.Type
		}
		standIns[field.Name] = engine.StandIn{Duration: duration}
		return arrow.PrimitiveTypes.Int64
	}), standIns
}

// withoutTypes puts in Arrow's null type the untyped columns that a projection gives a type, so that
// they fit it. A function gets the others as text, since many operations refuse the null type.
func withoutTypes(rows array.RecordReader, projection, stored contract.Contract) array.RecordReader {
	marked := map[string]contract.Type{}
	for _, column := range stored.Columns {
		if wanted, _ := projection.Column(column.Name); wanted.Type.Known() && untyped.In(column.Type) {
			marked[column.Name] = column.Type
		}
	}
	if len(marked) == 0 {
		return rows
	}
	return engine.Retype(rows, func(field arrow.Field) arrow.DataType { return nullWhereMarked(field.Type, marked[field.Name]) })
}

// nullWhereMarked leaves a map's keys as they are, since Arrow allows them no null type.
func nullWhereMarked(t arrow.DataType, stored contract.Type) arrow.DataType {
	if !untyped.In(stored) {
		return t
	}
	switch t := t.(type) {
	case *arrow.MapType:
		return arrow.MapOf(t.KeyType(), nullWhereMarked(t.ItemType(), stored.Fields[1].Type))
	case *arrow.ListType:
		return arrow.ListOf(nullWhereMarked(t.Elem(), stored.Fields[0].Type))
	case *arrow.StructType:
		fields := t.Fields()
		for i := range fields {
			fields[i].Type = nullWhereMarked(fields[i].Type, stored.Fields[i].Type)
		}
		return arrow.StructOf(fields...)
	}
	return arrow.Null
}
