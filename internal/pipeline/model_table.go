package pipeline

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/untyped"
)

// ModelTable is a model's output: what its schema declares, and for the rest what is inferred.
// The readers of an incremental model see it WithKeptRows.
func ModelTable(name string, m *Model, schema *Schema, inferred facts.Table) *Table {
	if m.Listing != nil {
		t := listedTable(name, m.Listing, inferred)
		t.Model, t.At = m, m.Name.At
		return t
	}
	t := &Table{Name: name, Origin: FromModel, Schema: schema, Model: m, At: m.Name.At, Rows: -1}
	t.Contract.AllowExtra = true
	if schema != nil {
		t.Contract = schema.Contract()
		t.Excused = schema.Incomplete
	}
	t.Facts.Open = t.Excused || t.Contract.AllowExtra && inferred.Open
	produced := ByName(Spelled(m, schema, inferred))
	t.Facts.Columns = make([]facts.Column, len(t.Contract.Columns))
	for i, column := range t.Contract.Columns {
		t.Facts.Columns[i] = declaredFacts(name, column)
		if column.Type.Kind.IsNested() {
			t.Facts.Columns[i].Values.Inside = declaredInside(name, column)
		}
		t.Excused = t.Excused || Unread(column)
		if made, ok := produced[column.Name]; ok && Holds(column.Type, contract.Any) {
			t.Facts.Columns[i].Type = passedOn(name, m, *made).Type
		}
		delete(produced, column.Name)
	}
	if t.Contract.AllowExtra {
		t.Facts.Columns = slices.Grow(t.Facts.Columns, len(produced))
		for _, made := range Spelled(m, schema, inferred) {
			if produced[made.Name] != nil {
				t.Facts.Columns = append(t.Facts.Columns, passedOn(name, m, made))
				delete(produced, made.Name)
			}
		}
	}
	t.Facts.Grain = modelGrain(m, t.Contract, inferred.Grain)
	return t
}

// passedOn gives an inferred column as readers see it. It holds no position, so
// that an edit which only moves text changes nothing downstream.
func passedOn(table string, m *Model, made facts.Column) facts.Column {
	ref := contract.ColumnRef{Table: table, Column: made.Name}
	c := facts.Column{
		Name: made.Name, Type: made.Type, Nulls: made.Nulls, Values: made.Values.Unplaced(),
		Sources: []contract.ColumnRef{ref}, Traced: true, Copy: true,
	}
	if !m.Strategy.Incremental() { // Rows that are kept may have values, so there a bare NULL is text.
		made.Type = untyped.ToStored(made.Type)
	}
	if stored, ok := made.Type.Stored(); ok {
		c.Type = untyped.FromStored(stored)
	}
	if m.DeleteWhen.Text != "" { // A value may be only in the rows that delete, which are not stored.
		c.Values = facts.Values{}
	}
	if c.Nulls == facts.MaybeNull {
		c.Cause = facts.Cause{Message: fmt.Sprintf("%q of %q may be null", made.Name, Bare(table)), Input: ref}
	}
	c.Values.Within = nil
	return c
}

// Spelled gives a model's inferred columns under the names that its schema
// declares, since a SQL identifier matches in any case.
func Spelled(m *Model, schema *Schema, inferred facts.Table) []facts.Column {
	if schema == nil || !m.Language.MatchesAnyCase() || spelledAlike(schema, inferred) {
		return inferred.Columns
	}
	made := make([]contract.Column, len(inferred.Columns))
	for i, column := range inferred.Columns {
		made[i] = contract.Column{Name: column.Name, Type: column.Type}
	}
	columns := slices.Clone(inferred.Columns)
	for i, column := range contract.Respell(made, schema.Contract().Columns) {
		columns[i].Name, columns[i].Type = column.Name, column.Type
	}
	return columns
}

// spelledAlike is true if each column is flat and in its declared place, or is not declared in any case.
func spelledAlike(schema *Schema, inferred facts.Table) bool {
	for i := range inferred.Columns {
		c := &inferred.Columns[i]
		if i < len(schema.Fields) && c.Name == schema.Fields[i].Name && !c.Type.Kind.IsNested() {
			continue
		}
		for j := range schema.Fields {
			if ident.Same(c.Name, schema.Fields[j].Name) {
				return false
			}
		}
	}
	return true
}
