package dbtcontract

import (
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// Cataloged gives a source's columns as catalog.json has them. It says nothing of their nulls.
func Cataloged(w pipeline.Warehouse, table dbt.CatalogTable) (seen facts.Table) {
	for _, column := range table.Columns {
		seen.Columns = append(seen.Columns, facts.Column{Name: column.Name, Type: TypeNamed(w, column.Type), Traced: true, Copy: true})
	}
	seen.Open = len(seen.Columns) == 0
	return seen
}

// Listed gives a source's columns as its YAML has them, which may be some of them.
func Listed(l *pipeline.Listing) facts.Table {
	seen := facts.Unknown()
	for i := range l.Columns {
		if column := &l.Columns[i]; l.Column(column.Text) == column && !column.Doubtful {
			seen.Columns = append(seen.Columns, facts.Column{Name: column.Text, Type: column.Type, Traced: true, Copy: true})
		}
	}
	return seen
}
