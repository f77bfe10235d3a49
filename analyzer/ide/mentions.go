package ide

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/sql"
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

// A mention is a place that names an entity.
type mention struct {
	entity
	project *Project
	place   diag.Location
	// output is the model's own column, if the name carries through to one.
	output entity
	// use is set in a model's code.
	use     *facts.Use
	defines bool
	// indirect means that the place holds an alias or an expression, not the name.
	indirect bool
}

// finder lists the mentions that keep accepts. It asks before it resolves one,
// so that a search through every file stays cheap.
type finder struct {
	Workspace
	keep  func(name string, at diag.Location) bool
	found []mention
}

func (f *finder) add(p *Project, name pipeline.Name, defines bool, resolve func() entity) {
	if name.Text == "" || name.At.File == "" || !f.keep(name.Text, name.At) {
		return
	}
	if e := resolve(); e.kind != nothing {
		f.found = append(f.found, mention{entity: e, project: p, place: p.Absolute(name.At), defines: defines, indirect: !name.Exact})
	}
}

func exactly(text string, at diag.Location) pipeline.Name {
	return pipeline.Name{Text: text, At: at, Exact: true}
}

// declarations finds the mentions outside models' code.
func (f *finder) declarations(s document) {
	p := s.project
	if file, isDbt := s.asDbt(); isDbt {
		f.dbtDeclarations(file)
		return
	}
	if s.path == p.Project().File {
		f.projectFile(p)
		return
	}
	if file := p.TestFile(s.path); file != nil {
		f.tests(p, file)
		return
	}
	declared := p.Declared(s.path)
	if declared == nil {
		return
	}
	for _, named := range declared.Mentions {
		schema, at := p.schemaAt(named.Schema), named.At.In(s.path)
		if schema != nil && named.Attribute != "" {
			f.add(p, exactly(named.Attribute, at), false, func() entity { return p.attributeEntity(schema.Attribute(named.Attribute)) })
		} else if schema != nil {
			f.add(p, pipeline.Name{Text: schema.Name, At: at, Exact: !named.Alias}, at == schema.At, func() entity { return p.schemaEntity(schema) })
		}
	}
	for _, schema := range declared.Schemas {
		f.fields(p, schema)
		f.checkedFields(p, schema)
	}
	for _, schema := range declared.Foreign {
		f.foreignFields(p, schema)
	}
	for _, model := range p.Models(s.path) {
		f.model(p, model)
		f.checkedColumns(p, model)
	}
	if s.isSQL() {
		f.query(s)
	}
}

func (f *finder) projectFile(p *Project) {
	written := func(text parsers.Text) pipeline.Name { return exactly(text.Value, text.At.In(p.Project().File)) }
	for _, file := range p.Project().Files {
		f.table(p, written(file.Table), true)
		f.schema(p, written(file.Schema), p.schemaNamed(file.Schema.Value))
	}
	for _, parameter := range p.Project().Parameters {
		f.parameter(p, written(parameter.Name), true)
	}
}

func (f *finder) fields(p *Project, schema *pipeline.Schema) {
	for i := range schema.Fields {
		field := &schema.Fields[i]
		f.add(p, exactly(field.Name, field.At), true, func() entity { return p.fieldEntity(field) })
		for _, reference := range field.References {
			f.table(p, reference.Table, false)
			f.column(p, reference.Table.Text, reference.Column)
		}
		for _, claim := range field.Claims {
			f.claim(p, claim)
		}
	}
}

func (f *finder) claim(p *Project, claim pipeline.Claim) {
	owner := p.schemaAt(claim.Schema)
	if owner == nil {
		owner = p.schemaNamed(claim.Owner.Text)
		if owner == nil {
			f.table(p, claim.Owner, false)
			f.column(p, claim.Owner.Text, claim.Column)
			return
		}
		f.schema(p, claim.Owner, owner)
	}
	f.add(p, claim.Column, false, func() entity { return p.fieldEntity(owner.Field(claim.Column.Text)) })
}

func (f *finder) model(p *Project, model *analyzer.Checked) {
	f.table(p, model.Name, true)
	if model.Language == source.SQL && model.Schema != nil {
		f.schema(p, model.OutputName, p.schemaAt(model.Schema.At))
		if model.Output != nil {
			f.fields(p, model.Output)
		}
	}
	for _, partition := range model.Partitions {
		f.column(p, model.Table, partition.Column)
	}
	for _, name := range model.Listed {
		f.column(p, model.Table, name)
	}
	for _, argument := range model.Arguments {
		f.parameter(p, argument.Parameter, false)
	}
	condition := model.Condition()
	f.filter(p, condition)
	for token := range sql.Tokens(condition.Text) {
		name := part(condition, token.Span)
		name.Text = token.Name(condition.Text)
		if _, own := model.View.Facts.Column(name.Text); own && isName(token) {
			f.column(p, model.Table, name)
		}
	}
	for _, input := range model.Model.Inputs {
		f.table(p, input.Table, false)
		f.filter(p, input.Filter)
		for _, name := range input.Columns {
			f.column(p, input.Table.Text, name)
		}
	}
}

func (f *finder) filter(p *Project, filter pipeline.Name) {
	for token := range sql.Tokens(filter.Text) {
		if token.Kind == sql.Param {
			f.parameter(p, part(filter, diag.Span{Start: token.Start + 1, End: token.End}), false)
		}
	}
}

func (f *finder) query(s document) {
	p, outline := s.project, s.project.Outline(s.path)
	for _, table := range outline.Tables {
		f.add(p, exactly(table.Name, table.NameSpan.In(s.path)), false, func() entity {
			name := table.Name
			if table.Namespace != "" {
				name = table.Namespace + "." + name
			}
			return f.tableEntity(p, p.Table(p.qualify(name), true))
		})
	}
	for _, parameter := range outline.Parameters {
		f.parameter(p, exactly(parameter.Name, diag.Span{Start: parameter.Span.Start + 1, End: parameter.Span.End}.In(s.path)), false)
	}
}

// part gives a span of a name, placed exactly if the name is.
func part(name pipeline.Name, span diag.Span) pipeline.Name {
	name.Text = name.Text[span.Start:span.End]
	if name.Exact {
		name.At.Span = span.Shift(name.At.Start)
	}
	return name
}

// lastPart leaves out a table's namespace or a schema's module.
func lastPart(name pipeline.Name) pipeline.Name {
	return part(name, diag.Span{Start: strings.LastIndexByte(name.Text, '.') + 1, End: len(name.Text)})
}

func (f *finder) table(p *Project, name pipeline.Name, defines bool) {
	f.add(p, lastPart(name), defines, func() entity { return f.tableEntity(p, p.tableNamed(name.Text)) })
}

func (f *finder) column(p *Project, table string, name pipeline.Name) {
	f.add(p, name, false, func() entity {
		if table == "" || name.Text == "*" {
			return entity{}
		}
		return f.columnEntity(p, contract.ColumnRef{Table: p.qualify(table), Column: name.Text})
	})
}

func (f *finder) schema(p *Project, name pipeline.Name, schema *pipeline.Schema) {
	f.add(p, lastPart(name), false, func() entity { return p.schemaEntity(schema) })
}

func (f *finder) parameter(p *Project, name pipeline.Name, defines bool) {
	f.add(p, name, defines, func() entity {
		parameter := p.Project().Parameter(name.Text)
		if parameter == nil {
			return entity{}
		}
		return entity{kind: parameterEntity, name: name.Text, at: p.Absolute(parameter.Name.At.In(p.Project().File))}
	})
}

// code finds the columns that a model's code and filters name.
func (f *finder) code(p *Project, model *analyzer.Checked, detail facts.Inference) {
	for i := range detail.Uses {
		use := &detail.Uses[i]
		if !f.keep(use.Column.Name, use.At) {
			continue
		}
		m := mention{project: p, place: p.Absolute(use.At), use: use}
		if model.IsDbt() && model.Language == source.SQL {
			text, _ := p.Text(use.At.File)
			at, indirect := placeOfUse(text, use.Column.Name, use.At)
			if !f.keep(use.Column.Name, at) {
				continue
			}
			m.place, m.indirect = p.Absolute(at), indirect
		}
		if use.Output != "" {
			m.output = f.outputEntity(p, model, use.Output)
		}
		m.entity = f.entityOf(p, model, *use)
		m.defines = use.Defines && m.kind == localEntity
		if m.entity == m.output {
			m.defines = use.Defines && (model.Schema == nil || model.Schema.Field(m.output.name) == nil)
		}
		f.found = append(f.found, m)
	}
	f.relations(p, detail)
	f.members(p, model, detail)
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

// cursor is what is known around an offset.
type cursor struct {
	document
	mention
	// detail is that of the model or the function around the offset, if there is one.
	model  *analyzer.Checked
	detail facts.Inference
}

// at finds the narrowest mention at an offset. Its kind is nothing if there is none.
func (w Workspace) at(ctx context.Context, file string, offset int) (c cursor) {
	s, ok := w.document(file)
	if !ok {
		return c
	}
	c.document, c.model = s, s.codeAt(offset)
	f := finder{Workspace: w, keep: func(_ string, at diag.Location) bool {
		return at.File == s.path && at.Contains(offset) && at.Start < at.End
	}}
	f.declarations(s)
	if c.model != nil {
		c.detail = s.project.Detail(ctx, c.model)
		f.code(s.project, c.model, c.detail)
	}
	// A tag that does not write a name is not about one of the columns in its output.
	f.found = slices.DeleteFunc(f.found, func(m mention) bool {
		return m.use != nil && m.indirect && strings.HasPrefix(s.text[m.place.Start:], "{") && strings.HasSuffix(s.text[:m.place.End], "}")
	})
	if len(f.found) > 0 {
		c.mention = slices.MinFunc(f.found, func(a, b mention) int { return a.place.End - a.place.Start - b.place.End + b.place.Start })
	}
	return c
}
