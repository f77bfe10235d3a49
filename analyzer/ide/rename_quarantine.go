package ide

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/quarantine"
)

// quarantineReader finds a model that needs a table's or a column's name in the quarantine table that goes with it.
func (f *family) quarantineReader(e entity) diag.Location {
	if e.maker == nil || e.kind != tableEntity && e.kind != columnEntity || e.maker.Model(e.table).Quarantine == "" {
		return diag.Location{}
	}
	table := e.table + quarantine.Suffix
	for _, p := range f.Projects {
		for _, reader := range p.Readers(table) {
			columns, anyOf := reader.Uses()
			if e.kind == tableEntity || slices.Contains(anyOf, table) || slices.Contains(columns, contract.ColumnRef{Table: table, Column: e.name}) {
				return p.Absolute(reader.Name.At)
			}
		}
	}
	return diag.Location{}
}
