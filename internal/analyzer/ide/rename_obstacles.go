package ide

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/quarantine"
)

// obstacle finds a member that is not the project's to rename, or a name that is taken.
func (f *family) obstacle(to string) error {
	for _, declared := range f.structs {
		if f.members[declared.field] {
			return fmt.Errorf("it is a field of the struct at %s, and so part of that column's type; rename it by hand", f.place(declared.holder))
		}
	}
	for _, e := range f.joined {
		if at := f.quarantineReader(e); at.File != "" {
			return fmt.Errorf("%s reads it in the quarantine table of %q, which a rename does not follow; rename it by hand", f.place(at), e.maker.Short(e.table))
		}
		switch {
		case e.kind == memberEntity:
			return errors.New("it is a field of a struct, and so part of that column's type; give it an alias where it is read")
		case e.kind == columnEntity && e.maker == nil && f.pairingOf(e).File != "":
			return fmt.Errorf("%s pairs it by name with a column of %q, which no model here makes; write that with ON, or with left_on and right_on", f.place(f.pairingOf(e)), e.table)
		case e.kind == columnEntity && e.maker == nil:
			return fmt.Errorf("it is a column of %q, which no model here makes; give it an alias in the model that reads it", e.table)
		case e.kind == tableEntity && e.maker == nil:
			return errors.New("it is a stored table, which no model here makes")
		case e.kind == tableEntity:
			renamed := strings.TrimSuffix(e.table, e.name) + to
			if taken := e.maker.Table(renamed, true); taken != nil && taken.Name != e.table && taken.Origin != pipeline.FromRun {
				return fmt.Errorf("%q exists already", taken.Name)
			}
			if at := f.readerOf(renamed, e); at.File != "" {
				return fmt.Errorf("%s reads a table %q, and would read this model instead; choose another name", f.place(at), to)
			}
		case e.kind == fieldEntity:
			if err := f.foreignObstacle(e, to); err != nil {
				return err
			}
		case e.kind == parameterEntity:
			for _, other := range f.ProjectOf(e.at.File).Project().Parameters {
				if other.Name.Value != e.name && ident.Same(other.Name.Value, to) {
					return fmt.Errorf("there is a parameter %q already", other.Name.Value)
				}
			}
		case e.kind == columnEntity:
			for _, column := range e.maker.Model(e.table).View.Facts.Columns {
				if column.Name != e.name && ident.Same(column.Name, to) {
					return fmt.Errorf("%q has a column %q already", e.maker.Short(e.table), column.Name)
				}
			}
		case e.kind == schemaEntity:
			if p := f.ProjectOf(e.at.File); p != nil && p.schemaNamed(to) != nil {
				return fmt.Errorf("there is a schema %s already", to)
			}
		}
	}
	for _, e := range f.joined {
		if schema := f.schemaWith(e, to); schema != nil {
			return fmt.Errorf("%s has a column %q already", schema.Title(), to)
		}
	}
	return nil
}

// schemaWith finds a schema that has a field, and another of some name.
func (f *family) schemaWith(field entity, other string) *pipeline.Schema {
	for _, p := range f.Projects {
		for schema := range p.AllSchemas() {
			if p.fieldEntity(schema.Field(field.name)) == field && schema.Field(other) != nil {
				return schema
			}
		}
	}
	return nil
}

// pairingOf finds a word that names both a column and the one that was to be renamed, or another of its family.
func (f *family) pairingOf(e entity) diag.Location {
	for i := 1; i < len(f.mentions) && e != f.joined[0]; i++ {
		a, b := f.mentions[i-1], f.mentions[i]
		if a.place == b.place && (a.entity == e) != (b.entity == e) {
			return a.place
		}
	}
	return diag.Location{}
}

// readerOf finds a model that reads a table other than own by this name.
func (f *family) readerOf(table string, own entity) diag.Location {
	for _, p := range f.Projects {
		if readers := p.Readers(table); len(readers) > 0 && !ident.Same(table, own.table) {
			return p.Absolute(readers[0].Name.At)
		}
	}
	return diag.Location{}
}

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
