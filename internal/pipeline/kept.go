package pipeline

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// WithKeptRows gives an incremental model's table as its readers see it: the new rows
// together with those that it has stored. The run holds both to the declared
// columns, but the model's code says nothing of the old rows in the others.
func WithKeptRows(output, kept *Table) *Table {
	if kept == nil || kept.Rows == 0 {
		return output
	}
	joined := *output
	joined.Facts.Columns = slices.Clone(output.Facts.Columns)
	for i := range joined.Facts.Columns {
		column := &joined.Facts.Columns[i]
		old, stored := kept.Facts.Column(column.Name)
		declared, isDeclared := output.Contract.Column(column.Name)
		if stored && (!isDeclared || Holds(declared.Type, contract.Any)) && !contract.Evolves(NullableInside(old.Type), NullableInside(column.Type)) {
			column.Type = contract.Type{} // It is the stored type, unless the run is a full refresh.
		}
		if column.Type.Kind.IsNested() && (!isDeclared || Holds(declared.Type, contract.Any)) {
			column.Type = facts.Requiring(NullableInside(column.Type), facts.Either(column, &old).Type)
		}
		if isDeclared {
			continue
		}
		column.Values = facts.Values{Known: column.Values.Known, Inside: column.Values.Inside, Loose: column.Values.Loose}
		if column.Nulls == facts.MaybeNull || stored && old.Nulls == facts.NeverNull {
			continue
		}
		column.Nulls, column.Cause = facts.MaybeNull, facts.Cause{Input: contract.ColumnRef{Table: output.Name, Column: column.Name}}
		switch {
		case stored:
			column.Cause.Message = old.Cause.Message + " in its stored rows"
		case kept.Facts.Open:
			column.Nulls, column.Cause.Message = facts.NullsUnknown, fmt.Sprintf("the stored rows of %q are not known", Bare(output.Name))
		default:
			column.Cause.Message = fmt.Sprintf("the stored rows of %q have no %q", Bare(output.Name), column.Name)
		}
	}
	return &joined
}
