package catalog

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/marker"
	"github.com/lakepact/lakepact/internal/rowcheck"
)

// partsToValidate returns the parts of a table's contract that its rows may break,
// when each row is known to keep one of the sides' contracts. The first part
// needs only the table, and the second the tables that it references. A part
// with nothing to check is nil.
func partsToValidate(table string, joined contract.Contract, sides ...contract.Contract) (own, references *contract.Contract) {
	kept := make([][]contract.Column, len(sides))
	for i, side := range sides {
		kept[i] = side.Columns
	}
	foreign := func(c contract.Constraint) bool { return c.Kind == contract.References && c.Table != table }
	part := func(minRows int64, checks []contract.Check, wanted func(c contract.Constraint, shared bool) bool) *contract.Contract {
		columns, needed := columnsToValidate(joined.Columns, kept, wanted)
		c := &contract.Contract{Name: joined.Name, MinRows: minRows, Checks: checks}
		checked := rowcheck.Part(joined, checks).Names()
		for i, column := range columns {
			if needed[i] || slices.Contains(checked, column.Name) || isReferenced(table, column.Name, columns) {
				c.Columns = append(c.Columns, column)
			}
		}
		if len(c.Columns) == 0 && minRows == 0 {
			return nil
		}
		if len(c.Columns) == 0 {
			c.Columns = columns[:1] // Counting rows takes one column.
		}
		return c
	}
	unshared := slices.DeleteFunc(slices.Clone(joined.Checks), func(check contract.Check) bool {
		return !slices.ContainsFunc(sides, func(side contract.Contract) bool { return !rowcheck.IsAmong(check, side.Checks) })
	})
	own = part(joined.MinRows, unshared, func(c contract.Constraint, shared bool) bool {
		return marker.IsKey(c.Kind, c.Table, table) || !foreign(c) && !shared
	})
	references = part(0, nil, func(c contract.Constraint, shared bool) bool { return foreign(c) && !shared })
	return own, references
}

// columnsToValidate leaves each column the wanted constraints, at every depth. A
// column needs validating if any is left, or if some side allows a null that it does not.
func columnsToValidate(columns []contract.Column, sides [][]contract.Column, wanted func(c contract.Constraint, shared bool) bool) ([]contract.Column, []bool) {
	columns, needed := slices.Clone(columns), make([]bool, len(columns))
	for i, column := range columns {
		var others []contract.Column
		var fields [][]contract.Column
		for _, side := range sides {
			other, _ := contract.Contract{Columns: side}.Column(column.Name)
			others, fields = append(others, other), append(fields, other.Type.Fields)
			needed[i] = needed[i] || other.Nullable && !column.Nullable
		}
		columns[i].Constraints = slices.DeleteFunc(slices.Clone(column.Constraints), func(c contract.Constraint) bool {
			lacksIt := func(other contract.Column) bool {
				return !slices.ContainsFunc(other.Constraints, func(o contract.Constraint) bool { return o.String() == c.String() })
			}
			return c.Warn || !wanted(c, !slices.ContainsFunc(others, lacksIt))
		})
		inner, innerNeeded := columnsToValidate(column.Type.Fields, fields, wanted)
		columns[i].Type.Fields = inner
		needed[i] = needed[i] || len(columns[i].Constraints) > 0 || slices.Contains(innerNeeded, true)
	}
	return columns, needed
}

// isReferenced reports whether a References among the columns names this column of their own table.
func isReferenced(table, name string, columns []contract.Column) bool {
	return slices.ContainsFunc(columns, func(column contract.Column) bool {
		return isReferenced(table, name, column.Type.Fields) || slices.ContainsFunc(column.Constraints, func(c contract.Constraint) bool {
			return c.Kind == contract.References && c.Table == table && c.Column == name
		})
	})
}
