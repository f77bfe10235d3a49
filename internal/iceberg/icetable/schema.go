package icetable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// EvolutionError refuses a contract that the rows already in a table cannot take.
type EvolutionError struct {
	Table, Column string
	// Reason continues a sentence that starts with the column.
	Reason string
	// NoFullRefresh is set if the table's model says full_refresh = never.
	NoFullRefresh bool
}

func (e *EvolutionError) Error() string {
	return fmt.Sprintf("cannot add rows to %s: column %q %s. Its rows allow only new nullable columns and wider types; "+
		"give the column as the table has it, %s", e.Table, e.Column, e.Reason, OrDropRows(e.Table, e.NoFullRefresh))
}

// OrDropRows ends the advice on a change that a table's rows do not allow.
func OrDropRows(table string, noFullRefresh bool) string {
	if noFullRefresh {
		return "since full_refresh = never keeps them from being dropped"
	}
	return fmt.Sprintf("or drop all its old rows with `run --select %s --full-refresh` or `import --mode replace`", table)
}

// Refusal marks the error as a refused operation.
func (*EvolutionError) Refusal() {}

// numbering gives columns their field ids. A column keeps its id for as long as
// its name stays and its type only widens.
type numbering struct {
	table     string
	last      int
	retypable []string
	keepsRows bool
	// outside loses what the columns contradict.
	outside icemeta.Outside
	err     error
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
		case kept && !n.widens(field.Type, column.Type):
			if !slices.Contains(n.retypable, prefix+column.Name) {
				n.refuse(prefix+column.Name, fmt.Sprintf("is %s there, and cannot become %s", icemeta.TypeOf(field.Type), column.Type))
			}
			kept = false
		case !kept && old != nil && !column.Nullable:
			n.refuse(prefix+column.Name, "is new and required")
		}
		if !kept {
			n.last++
			field = iceberg.NestedField{ID: n.last}
		}
		fields[i] = n.describe(field, column)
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

// describe gives a field its column's name, nullability and doc. Another engine's doc stays if the column has none.
func (n *numbering) describe(field iceberg.NestedField, column contract.Column) iceberg.NestedField {
	isField := func(id int) bool { return id == field.ID }
	if column.Nullable {
		n.outside.Required = slices.DeleteFunc(n.outside.Required, isField)
	}
	if column.Doc != "" && column.Doc != field.Doc {
		n.outside.Documented = slices.DeleteFunc(n.outside.Documented, isField)
	}
	if !slices.ContainsFunc(n.outside.Documented, isField) {
		field.Doc = column.Doc
	}
	field.Name, field.Required = column.Name, !column.Nullable
	return field
}

func (n *numbering) widens(old iceberg.Type, t contract.Type) bool {
	from := icemeta.TypeOf(old)
	if _, fixed := old.(iceberg.FixedType); fixed && !n.keepsRows {
		return false
	}
	return from.Kind.IsNested() && from.Kind == t.Kind || contract.Evolves(from, t)
}

func (n *numbering) typeOf(column string, t contract.Type, old iceberg.Type) iceberg.Type {
	if _, fixed := old.(iceberg.FixedType); fixed {
		return old // contracts call it Binary, and the writer checks each value's length
	}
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

// identifiers returns the old schema's identifier fields, unless the new fields leave one out or allow it a null.
func (n *numbering) identifiers(old *iceberg.Schema, fields []iceberg.NestedField) []int {
	for _, id := range old.IdentifierFieldIDs {
		if !isAlwaysSet(fields, id) && isAlwaysSet(old.Fields(), id) {
			name, _ := old.FindColumnName(id)
			n.refuse(name, "identifies its rows for other engines, and cannot become nullable")
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(old.IdentifierFieldIDs), func(id int) bool { return icemeta.PathTo(fields, id) == nil })
}

func isAlwaysSet(fields []iceberg.NestedField, id int) bool {
	return slices.ContainsFunc(fields, func(field iceberg.NestedField) bool {
		record, isStruct := field.Type.(*iceberg.StructType)
		return field.Required && (field.ID == id || isStruct && isAlwaysSet(record.FieldList, id))
	})
}

// setSchema makes the change's contract the current schema of m.
func setSchema(m *icemeta.Metadata, change Change) (err error) {
	if len(change.Contract.Columns) == 0 {
		return fmt.Errorf("%s has no columns, and a table needs one", change.Name)
	}
	n := numbering{table: change.Name, last: m.LastColumnID, retypable: change.Retypable, keepsRows: change.Mode.KeepsRows()}
	old := iceberg.NewSchema(0)
	if change.Base != nil {
		old = m.Schema()
	}
	if change.Base != nil && n.keepsRows {
		if n.outside, err = m.Outside(); err != nil {
			return fmt.Errorf("%s: %w", change.Name, err)
		}
	}
	fields := n.fields("", change.Contract.Columns, old.Fields())
	identifiers := n.identifiers(old, fields)
	if n.err != nil {
		return n.err
	}
	if icemeta.NeedsVersion3(change.Contract.Columns) {
		m.Upgrade(3)
	}
	m.CurrentSchemaID = m.AddSchema(iceberg.NewSchemaWithIdentifiers(0, identifiers, fields...))
	change.Contract.Doc = cmp.Or(change.Contract.Doc, n.outside.Comment)
	if change.Contract.Doc != n.outside.Comment {
		n.outside.Comment = ""
	}
	m.SetOutside(n.outside)
	return m.SetContract(change.Contract, change.Declared)
}
