package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/catalog/ingest"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/runtimecheck"
	"github.com/lakepact/lakepact/runtimecheck/run/internal/pyworker"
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
			if !graph.Holds(made.Type, contract.Null) || isTyped(step, made.Name) {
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

// withoutTypes gives a function its input's untyped columns in Arrow's null type.
//
// Python libraries also drop the type of a column that only happens to hold no value today. Code
// that reads it may well expect text, so it stays text unless it is projected or the checker saw it made.
func (s *session) withoutTypes(rows array.RecordReader, read graph.Read, stored contract.Contract) array.RecordReader {
	marked := map[string]contract.Type{}
	for _, column := range stored.Columns {
		if untyped.In(column.Type) {
			marked[column.Name] = column.Type
		}
	}
	if len(marked) == 0 {
		return rows
	}
	i := slices.IndexFunc(s.Plan.Steps, func(step *graph.Step) bool { return step.Table == read.Table })
	fromPython := i >= 0 && !s.Plan.Steps[i].IsSQL()
	return retype(rows, func(field arrow.Field) arrow.DataType {
		if read.Projection == nil && fromPython && !untyped.In(inferredType(s.Plan.Steps[i], field.Name)) {
			return field.Type
		}
		return nullWhereMarked(field.Type, marked[field.Name])
	})
}

// withTypeHint explains a function's failure over the null type, which many operations refuse.
func (c *call) withTypeHint(err error) error {
	failure, raised := errors.AsType[*pyworker.Failure](err)
	if !raised || !strings.Contains(strings.ToLower(failure.Message), "null") {
		return err
	}
	for _, each := range c.feeds {
		for _, column := range runtimecheck.ColumnsOf(each.Schema()) {
			if graph.Holds(column.Type, contract.Null) {
				return fmt.Errorf("%w\ncolumn %q of %s has only nulls and no type; give it one there, as in NULL::VARCHAR, or in a projection", err, column.Name, each.table)
			}
		}
	}
	return err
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
