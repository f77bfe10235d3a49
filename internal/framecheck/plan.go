package framecheck

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/validator"
)

// When a column must be sent.
const (
	always  = "always"
	ifNulls = "if-nulls"
	never   = "never"
)

// A step says what becomes of one column of a frame.
type step struct {
	Send string `json:"send"`
	// Cast means that the column does not have the contract's type yet.
	Cast bool `json:"cast"`
}

// plan has a step for each field of a serialized schema. It leaves out only a column in which the validator can find no fault.
func (c *class) plan(serialized []byte, exact bool) ([]step, error) {
	reader, err := ipc.NewReader(bytes.NewReader(serialized))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	schema, declared := reader.Schema(), colname.Index(c.contract.Columns)
	steps := make([]step, schema.NumFields())
	for i, produced := range validator.ColumnsOf(schema) {
		column, isDeclared := declared[produced.Name]
		layout := schema.Field(i).Type
		steps[i] = step{Send: always, Cast: isDeclared && needsCast(layout, column, exact)}
		switch {
		case len(schema.FieldIndices(produced.Name)) > 1, slices.Contains(c.Checked, ident.Fold(produced.Name)):
		case !isDeclared && c.contract.AllowExtra:
			steps[i].Send = never
		case !isDeclared, !anyValuePasses(produced.Type, column):
		case column.Nullable:
			steps[i].Send = never
		case layout.ID() != arrow.DICTIONARY && layout.ID() != arrow.RUN_END_ENCODED: // These can hide a null from their count.
			steps[i].Send = ifNulls
		}
	}
	return steps, nil
}

// anyValuePasses is false for dates and times, since the ends of their ranges are refused.
func anyValuePasses(from contract.Type, to contract.Column) bool {
	return len(to.Constraints) == 0 && !from.Kind.IsNested() && !from.Kind.IsTemporal() && contract.Cast(from, to.Type) <= contract.Widened
}

func needsCast(layout arrow.DataType, to contract.Column, exact bool) bool {
	schema, err := validator.ArrowSchema([]contract.Column{to})
	switch {
	case err != nil: // It is or holds Any.
		return to.Type.Kind != contract.Any
	case exact:
		return !arrow.TypeEqual(layout, schema.Field(0).Type)
	}
	return !alike(layout, schema.Field(0).Type)
}

// alike reports whether Polars and pandas show two types as one.
func alike(from, to arrow.DataType) bool {
	switch from.ID() {
	case arrow.LARGE_STRING, arrow.STRING_VIEW:
		return to.ID() == arrow.STRING
	case arrow.LARGE_BINARY, arrow.BINARY_VIEW:
		return to.ID() == arrow.BINARY
	case arrow.LIST, arrow.LARGE_LIST:
		return to.ID() == arrow.LIST && alike(from.(arrow.ListLikeType).Elem(), to.(arrow.ListLikeType).Elem())
	case arrow.STRUCT:
		return to.ID() == arrow.STRUCT && slices.EqualFunc(from.(*arrow.StructType).Fields(), to.(*arrow.StructType).Fields(),
			func(a, b arrow.Field) bool { return a.Name == b.Name && alike(a.Type, b.Type) })
	}
	return arrow.TypeEqual(from, to)
}
