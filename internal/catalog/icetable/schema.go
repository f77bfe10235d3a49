package icetable

import (
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/icemeta"
)

// EvolutionError refuses a contract that the rows already in a table cannot take.
type EvolutionError struct {
	Table, Column string
	// Reason continues a sentence that starts with the column.
	Reason string
}

func (e *EvolutionError) Error() string {
	return fmt.Sprintf("cannot add rows to %s: column %q %s. Its rows allow only new nullable columns and wider types; "+
		"give the column as the table has it, or drop all its old rows with `run --select %[1]s --full-refresh` or `import --mode replace`", e.Table, e.Column, e.Reason)
}

// Refusal marks the error as a refused operation.
func (*EvolutionError) Refusal() {}

// numbering gives columns their field ids. A column keeps its id for as long as
// its name stays and its type only widens.
type numbering struct {
	table     string
	last      int
	keepsRows bool
	err       error
}

func (n *numbering) refuse(column, reason string) {
	if n.keepsRows && n.err == nil {
		n.err = &EvolutionError{Table: n.table, Column: column, Reason: reason}
	}
}

// fields numbers one level. old is nil if the level itself is new.
func (n *numbering) fields(prefix string, columns []contract.Column, old []iceberg.NestedField) []iceberg.NestedField {
	before := make(map[string]iceberg.NestedField, len(old))
	for _, field := range old {
		before[field.Name] = field
	}
	fields := make([]iceberg.NestedField, len(columns))
	for i, column := range columns {
		field, kept := before[column.Name]
		delete(before, column.Name)
		switch {
		case kept && !widens(field.Type, column.Type):
			n.refuse(prefix+column.Name, fmt.Sprintf("is %s there, and cannot become %s", icemeta.TypeOf(field.Type), column.Type))
			kept = false
		case !kept && old != nil && !column.Nullable:
			n.refuse(prefix+column.Name, "is new and required")
		}
		if !kept {
			n.last++
			field = iceberg.NestedField{ID: n.last}
		}
		field.Name, field.Required, field.Doc = column.Name, !column.Nullable, column.Doc
		fields[i] = field
	}
	if i := slices.IndexFunc(old, func(f iceberg.NestedField) bool { return before[f.Name].Type != nil }); i >= 0 {
		n.refuse(prefix+old[i].Name, "would be dropped")
	}
	// Iceberg numbers a level before the levels inside it.
	for i, column := range columns {
		fields[i].Type = n.typeOf(prefix+column.Name, column.Type, fields[i].Type)
	}
	return fields
}

func widens(old iceberg.Type, t contract.Type) bool {
	from := icemeta.TypeOf(old)
	if _, fixed := old.(iceberg.FixedType); fixed {
		return false
	}
	return from.Kind.IsNested() && from.Kind == t.Kind || contract.Evolves(from, t)
}

func (n *numbering) typeOf(column string, t contract.Type, old iceberg.Type) iceberg.Type {
	if !t.Kind.IsNested() {
		primitive := icemeta.Primitive(t)
		if primitive == nil {
			n.err = fmt.Errorf("column %q of %s is %s, which Iceberg cannot hold", column, n.table, t)
		}
		return primitive
	}
	var before []iceberg.NestedField
	if nested, ok := old.(iceberg.NestedType); ok {
		before = nested.Fields()
	}
	f := n.fields(column+".", t.Fields, before)
	switch t.Kind {
	case contract.List:
		return &iceberg.ListType{ElementID: f[0].ID, Element: f[0].Type, ElementRequired: f[0].Required}
	case contract.Map:
		return &iceberg.MapType{KeyID: f[0].ID, KeyType: f[0].Type, ValueID: f[1].ID, ValueType: f[1].Type, ValueRequired: f[1].Required}
	}
	return &iceberg.StructType{FieldList: f}
}

// setSchema makes the change's contract the current schema of m.
func setSchema(m *icemeta.Metadata, change Change) error {
	if len(change.Contract.Columns) == 0 {
		return fmt.Errorf("%s has no columns, and a table needs one", change.Name)
	}
	n := numbering{table: change.Name, last: m.LastColumnID, keepsRows: change.Mode != Replace}
	var old []iceberg.NestedField
	if change.Base != nil {
		old = m.Schema().Fields()
	}
	fields := n.fields("", change.Contract.Columns, old)
	if n.err != nil {
		return n.err
	}
	if icemeta.NeedsVersion3(change.Contract.Columns) {
		m.Upgrade(3)
	}
	m.CurrentSchemaID = m.AddSchema(iceberg.NewSchema(0, fields...))
	return m.SetContract(change.Contract, change.Declared)
}
