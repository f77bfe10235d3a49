package ingest

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/marker"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/validator"
)

// Which rows an upsert or a delete leaves is known only at its end. So what holds of a table as a whole is judged on the finished version.

func constraintsIn(column contract.Column) []contract.Constraint {
	all := slices.Clone(column.Constraints)
	for _, field := range column.Type.Fields {
		all = append(all, constraintsIn(field)...)
	}
	return all
}

// forNewRows leaves out of a contract what some rows can keep only with the help of others.
func forNewRows(table string, c contract.Contract) contract.Contract {
	c.MinRows = 0
	c.Columns = pipeline.WithConstraints(c.Columns, func(c contract.Constraint, _ bool) bool { return c.Kind != contract.References || c.Table != table })
	return c
}

// restored gives a resolved contract back what forNewRows left out of the declared one.
func restored(resolved, declared contract.Contract) contract.Contract {
	resolved.MinRows, resolved.Columns = declared.MinRows, slices.Clone(resolved.Columns)
	byName := colname.Index(declared.Columns)
	for i := range resolved.Columns {
		c := &resolved.Columns[i]
		if whole, found := byName[c.Name]; found {
			c.Constraints = whole.Constraints
			c.Type.Fields = restored(contract.Contract{Columns: c.Type.Fields}, contract.Contract{Columns: whole.Type.Fields}).Columns
		}
	}
	return resolved
}

// checkWhole holds a version to min_rows and to the keys that may be broken, and adds what it finds to the report.
func checkWhole(ctx context.Context, table string, result *Result, tempDir string, mayBreak func(c contract.Constraint, isColumn bool) bool) error {
	whole := result.Table.Contract()
	part := contract.Contract{Name: whole.Name, Place: whole.Place, MinRows: whole.MinRows}
	keyed := pipeline.WithConstraints(whole.Columns, func(c contract.Constraint, isColumn bool) bool {
		return marker.IsKey(c.Kind, c.Table, table) && mayBreak(c, isColumn)
	})
	all := constraintsIn(contract.Column{Type: contract.Type{Fields: keyed}})
	for _, column := range keyed {
		isReferenced := slices.ContainsFunc(all, func(c contract.Constraint) bool { return c.Kind == contract.References && c.Column == column.Name })
		if isReferenced || len(constraintsIn(column)) > 0 {
			part.Columns = append(part.Columns, column)
		}
	}
	if len(part.Columns) == 0 && result.State.Rows >= part.MinRows {
		return nil
	}
	if len(part.Columns) == 0 {
		part.Columns = keyed[:1] // Counting rows takes one column.
	}
	rows, err := scan.Whole(ctx, result.Table)
	if err != nil {
		return err
	}
	found, err := judgeStored(ctx, rows, scan.Filter{}, part, validator.Options{Table: table, TempDir: tempDir})
	if err != nil {
		return err
	}
	for _, violation := range found.Violations {
		result.Report.Violations = append(slices.DeleteFunc(result.Report.Violations, warnsOf(violation)), violation)
	}
	if found.Failed() {
		return &validator.Failure{Report: result.Report}
	}
	return nil
}

// warnsOf returns what tells whether a violation is a warning about the same constraint as v.
func warnsOf(v validator.Violation) func(validator.Violation) bool {
	return func(other validator.Violation) bool {
		return other.Warn && other.Column == v.Column && other.Constraint == v.Constraint
	}
}
