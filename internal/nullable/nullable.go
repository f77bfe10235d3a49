// Package nullable describes rows of which only the types are known.
package nullable

import "github.com/lakepact/lakepact/contract"

// Columns returns columns without their constraints and lineage, and allows a null wherever Iceberg does: in all but a map's key.
func Columns(columns []contract.Column) (loose []contract.Column) {
	for _, column := range columns {
		column.Type, column.Nullable, column.Constraints, column.Lineage = Inside(column.Type), true, nil, nil
		loose = append(loose, column)
	}
	return loose
}

// Inside is Columns for the parts of a type.
func Inside(t contract.Type) contract.Type {
	t.Fields = Columns(t.Fields)
	if t.Kind == contract.Map && len(t.Fields) > 0 {
		t.Fields[0].Nullable = false
	}
	return t
}
