package ide

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

type entityKind uint8

const (
	nothing entityKind = iota
	tableEntity
	schemaEntity
	parameterEntity
	// A relation is a CTE, or the alias of an item in a FROM clause.
	relationEntity
	// A column belongs to a table, a field to a schema, and a local column to one
	// model's code, which makes it and does not return it.
	columnEntity
	fieldEntity
	localEntity
	// A member is a field of the structs that have the same fields.
	memberEntity
)

// An entity is a thing that has a name. Two are the same if they are equal.
type entity struct {
	kind entityKind
	name string
	// table is a column's table, a local column's model, or the names of a member's struct.
	table string
	// maker is the project whose model makes the table, and nil for a source.
	maker *Project
	// at declares a schema, a field, a parameter or a relation, or makes a local column anywhere but in a Python model.
	at diag.Location
}

// entityOf gives the column that a use names.
func (w Workspace) entityOf(p *Project, model *analyzer.Checked, use facts.Use) entity {
	switch {
	case use.Input.Table != "":
		return w.columnEntity(p, use.Input)
	case use.Output != "":
		return w.outputEntity(p, model, use.Output)
	case len(use.Fields) > 0:
		return entity{kind: fieldEntity, name: use.Column.Name, at: p.Absolute(use.Fields[0])}
	case model.IsPlain():
		return entity{kind: localEntity, name: use.Column.Name, at: p.Absolute(cmp.Or(use.Origin, use.Column.At, use.At))}
	case model.Language == source.SQL && use.Origin.File != "":
		// A query may spell one name in several cases.
		text, _ := p.Text(use.Origin.File)
		name := use.Column.Name
		if written := unquoted(text[use.Origin.Start:use.Origin.End]); ident.Same(written, name) {
			name = written
		}
		return entity{kind: localEntity, name: name, table: model.Table, maker: p, at: p.Absolute(use.Origin)}
	}
	return entity{kind: localEntity, name: use.Column.Name, table: model.Table, maker: p}
}

func (w Workspace) tableEntity(p *Project, table *pipeline.Table) entity {
	if table == nil {
		return entity{}
	}
	maker, _ := w.maker(p, table.Name)
	return entity{kind: tableEntity, name: pipeline.Bare(table.Name), table: table.Name, maker: maker}
}

func (w Workspace) columnEntity(p *Project, ref contract.ColumnRef) entity {
	maker, _ := w.maker(p, ref.Table)
	return entity{kind: columnEntity, name: ref.Column, table: ref.Table, maker: maker}
}

// outputEntity spells the name as the contract does, since a SQL identifier matches in any case.
func (w Workspace) outputEntity(p *Project, model *analyzer.Checked, name string) entity {
	if model.Language == source.SQL && model.Schema != nil && model.Schema.Field(name) == nil {
		if i := slices.IndexFunc(model.Schema.Fields, func(f pipeline.Field) bool { return ident.Same(f.Name, name) }); i >= 0 {
			name = model.Schema.Fields[i].Name
		}
	}
	return w.columnEntity(p, contract.ColumnRef{Table: model.Table, Column: name})
}

func (p *Project) schemaEntity(schema *pipeline.Schema) entity {
	if schema == nil {
		return entity{}
	}
	return entity{kind: schemaEntity, name: schema.Name, at: p.Absolute(schema.At)}
}

func (p *Project) fieldEntity(field *pipeline.Field) entity {
	if field == nil {
		return entity{}
	}
	return entity{kind: fieldEntity, name: field.Name, at: p.Absolute(field.At)}
}

// tableNamed also knows expectations, which no model can read.
func (p *Project) tableNamed(name string) *pipeline.Table {
	if model := p.Model(p.qualify(name)); model != nil {
		return model.View
	}
	return p.Table(p.qualify(name), false)
}

func (p *Project) schemaNamed(name string) *pipeline.Schema {
	if schemas := p.Schemas(lastPart(pipeline.Name{Text: name}).Text); len(schemas) > 0 {
		return schemas[0]
	}
	return nil
}

func (p *Project) schemaAt(at diag.Location) *pipeline.Schema {
	if at.File == "" {
		return nil
	}
	if declared := p.Declared(at.File); declared != nil {
		for _, schema := range slices.Concat(declared.Schemas, declared.Foreign) {
			if schema.At == at {
				return schema
			}
		}
	}
	return nil
}
