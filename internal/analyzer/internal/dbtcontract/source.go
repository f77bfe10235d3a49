package dbtcontract

import (
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// Cataloged gives a source's columns as catalog.json has them. It says nothing of their nulls.
func Cataloged(w pipeline.Warehouse, table dbt.CatalogTable) (seen facts.Table) {
	for _, column := range table.Columns {
		seen.Columns = append(seen.Columns, facts.Column{Name: column.Name, Type: typeNamed(w, column.Type), Traced: true, Copy: true})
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

// Stored gives a source's columns from a table of the Iceberg catalog, or from the seed that it names. Of that seed's rows
// it takes nothing, since dbt may load them later. A column that merely allows nulls says nothing of them.
func Stored(table *pipeline.Table) (seen facts.Table) {
	for _, have := range table.Facts.Columns {
		c := facts.Column{Name: have.Name, Type: have.Type, Traced: true, Copy: true}
		if table.Listing == nil {
			declared, _ := table.Contract.Column(have.Name)
			c.Values = have.Values
			if !declared.Nullable || table.NullCounts[have.Name] != 0 {
				c.Nulls, c.Cause.Message = have.Nulls, have.Cause.Message
			}
		}
		seen.Columns = append(seen.Columns, c)
	}
	if table.Listing == nil {
		seen.Grain = table.Facts.Grain
	}
	return seen
}
