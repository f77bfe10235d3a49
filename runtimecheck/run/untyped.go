package run

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/untyped"
)

// keepUntyped makes a write mark the columns that a step produces without a type, and that
// neither its contract nor the checker gives one. An incremental table's later rows may have values.
func keepUntyped(request *ingest.Request, step *graph.Step, produced []contract.Column) {
	if step.Strategy.Incremental() {
		return
	}
	annotate := request.Annotate
	request.Annotate = func(c contract.Contract) contract.Contract {
		c = annotate(c)
		for _, made := range produced {
			if !pipeline.Holds(made.Type, contract.Null) || isTyped(step, made.Name) {
				continue
			}
			if i := slices.IndexFunc(c.Columns, func(column contract.Column) bool { return column.Name == made.Name }); i >= 0 {
				c.Columns[i].Type = untyped.Like(c.Columns[i].Type, made.Type)
			}
		}
		return c
	}
}

func isTyped(step *graph.Step, name string) bool {
	declared, _ := step.Contract.Column(name)
	inferred := inferredType(step, name)
	return declared.Type.Known() || inferred.Known() && !untyped.In(inferred)
}

func inferredType(step *graph.Step, name string) contract.Type {
	column, _ := contract.Contract{Columns: step.Inferred}.Column(name)
	return column.Type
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
	return retype(rows, func(field arrow.Field) arrow.DataType { return nullWhereMarked(field.Type, marked[field.Name]) })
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
