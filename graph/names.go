package graph

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// JudgeNames reports the column names that a stored table cannot have. at places a column.
func JudgeNames(table facts.Table, at func(column string) diag.Location) (out []diag.Diagnostic) {
	columns := make([]contract.Column, len(table.Columns))
	for i := range columns {
		columns[i] = contract.Column{Name: table.Columns[i].Name, Type: table.Columns[i].Type}
	}
	for _, fault := range colname.Faults(columns) {
		rule, column := diag.InvalidModel, columns[fault.Column].Name
		if fault.Clash {
			rule = diag.DuplicateName
		}
		d := diag.New(rule, at(column), "%s", fault.Problem).WithHelp("%s", fault.Advice)
		d.Column = column
		out = append(out, d)
	}
	return out
}
