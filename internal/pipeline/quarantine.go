package pipeline

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/untyped"
)

// QuarantineTable is where a model sets rows aside. Of the model's output only the names and the types hold there.
func QuarantineTable(output *Table) *Table {
	var columns []contract.Column
	for _, known := range output.Facts.Columns {
		declared, _ := output.Contract.Column(known.Name)
		if !quarantine.Reserves(known.Name) {
			columns = append(columns, contract.Column{Name: known.Name, Type: untyped.ToStored(known.Type), Doc: declared.Doc})
		}
	}
	c := quarantine.Contract(columns)
	c.AllowExtra = output.Facts.Open
	for i, column := range columns {
		c.Columns[i].Lineage = []contract.ColumnRef{{Table: output.Name, Column: column.Name}}
	}
	t := SourceTable(output.Name+quarantine.Suffix, FromModel, c, nil, -1)
	for i, column := range c.Columns {
		if column.Type.Kind.IsNested() {
			t.Facts.Columns[i].Values.Inside = declaredInside(t.Name, column)
		}
	}
	t.Contract.Columns = slices.DeleteFunc(c.Columns, func(column contract.Column) bool { return !column.Type.Known() })
	t.Facts.Open, t.Excused, t.At, t.Inputs = output.Facts.Open, output.Excused, output.At, []string{output.Name}
	return t
}
