package ide

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/sql"
)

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
