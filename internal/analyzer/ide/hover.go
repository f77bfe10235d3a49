package ide

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

// A hover lists at most this many columns, and this much of one constraint.
const (
	hoverColumns    = 40
	hoverConstraint = 300
)

// Hover describes what is at an offset, in Markdown. The text is "" if nothing is there.
func (w Workspace) Hover(ctx context.Context, file string, offset int) (string, diag.Span) {
	c := w.at(ctx, file, offset)
	var text paragraphs
	switch c.kind {
	case tableEntity:
		text = hoverTable(c)
	case schemaEntity:
		text = hoverSchema(c.document.project, c.entity)
	case parameterEntity:
		text = hoverParameter(c)
	case fieldEntity:
		text = w.hoverField(c.entity, c.use)
	case columnEntity, localEntity:
		text = hoverColumn(c)
	case relationEntity:
		text = hoverRelation(c)
	case memberEntity:
		text = w.hoverMember(c)
	case nothing:
		text, c.place.Span = hoverExpression(c, offset)
	}
	return text.String(), c.place.Span
}

func hoverTable(c cursor) (text paragraphs) {
	p := cmp.Or(c.maker, c.document.project)
	table := p.tableNamed(c.table)
	var about string
	switch model := table.Model; {
	case c.dbtModel() != nil:
		about = title(c.dbtModel())
	case model != nil:
		about = modelTitle(model)
		if table.Schema != nil && table.Schema.Name != "" {
			about += " with the contract " + code(table.Schema.Name)
		}
		about += ", checked at " + code(p.Ref)
	case table.Origin == pipeline.FromFile:
		about = "loaded from " + code(p.pathsOf(table.Name))
	default:
		about = "table at " + code(p.Ref)
	}
	if table.Rows == 1 {
		about += ", 1 row"
	} else if table.Rows >= 0 {
		about += ", " + humanize.Comma(table.Rows) + " rows"
	}
	text.add(code(p.Title(table.Name)) + " · " + about)
	text.add(prose(docOf(table)))
	if table.Model == nil || !table.Model.Expectation {
		text.add(columnList(table.Facts))
		text.add(prose(pipeline.GrainText(p.Grain(table))))
		text.add(checkList(table.Contract, ""))
	}
	return text
}

func docOf(table *pipeline.Table) string {
	if table.Model != nil && table.Model.Doc != "" {
		return table.Model.Doc
	}
	return table.Contract.Doc
}

func (p *Project) pathsOf(table string) string {
	var paths []string
	for _, file := range p.Project().Files {
		for _, path := range file.Paths {
			if p.qualify(file.Table.Value) == table {
				paths = append(paths, path.Value)
			}
		}
	}
	return strings.Join(paths, ", ")
}

func modelTitle(model *pipeline.Model) string {
	language := "Python"
	if model.Language == source.SQL {
		language = "SQL"
	}
	switch {
	case model.Expectation:
		return language + " expectation"
	case model.Materialized():
		return language + " model (" + string(model.Strategy) + ")"
	}
	return language + " model"
}

func hoverSchema(p *Project, e entity) (text paragraphs) {
	schema := p.schemaAt(e.at.Span.In(p.Relative(e.at.File)))
	if schema == nil {
		return nil
	}
	if schema.Foreign != nil {
		return hoverForeignSchema(schema)
	}
	text.add(code(schema.Name) + " · contract")
	text.add(prose(schema.Doc))
	declared := pipeline.SourceTable(schema.Name, pipeline.FromImport, schema.Contract(), nil, -1).Facts
	text.add(columnList(declared))
	text.add(prose(pipeline.GrainText(declared.Grain.Keys)))
	text.add(checkList(schema.Contract(), ""))
	return text
}

func hoverParameter(c cursor) (text paragraphs) {
	parameter := c.document.project.Project().Parameter(c.name)
	text.add(block(c.name + ": " + parameter.Type))
	if parameter.HasDefault && parameter.Type != "secret" {
		text.add("A parameter, " + code(parameter.Default) + " by default.")
	} else {
		text.add("A parameter.")
	}
	text.add(prose(parameter.Description))
	return text
}

// hoverField gives the type and the nulls that the column has at a use, if there is one.
func (w Workspace) hoverField(e entity, use *facts.Use) (text paragraphs) {
	s, ok := w.document(e.at.File)
	if !ok {
		return nil
	}
	for _, schema := range s.schemas() {
		field := schema.Field(e.name)
		if schema.Foreign != nil {
			field = s.project.foreignField(schema, e)
		}
		if field == nil || schema.Foreign == nil && field.At != e.at.Span.In(s.path) {
			continue
		}
		declared := field.Column
		for _, claim := range field.Claims {
			declared.Lineage = append(declared.Lineage, contract.ColumnRef{Table: claim.Owner.Text, Column: claim.Column.Text})
		}
		// What a model does with the schema gives the lineage and doc that it leaves out.
		if model := s.project.soleUser(schema); model != nil {
			described := s.project.described(model.Table, e.name)
			declared.Doc = cmp.Or(declared.Doc, described.Doc)
			if len(declared.Lineage) == 0 {
				declared.Lineage = described.Lineage
			}
		}
		known := factsOf(*field)
		if use != nil && use.Column.Type.Known() {
			known = use.Column
		}
		text = s.project.columnText(known, declared, cmp.Or(schema.Name, strings.TrimSuffix(s.path, filepath.Ext(s.path))))
		text.add(checkList(schema.Contract(), e.name))
		return append(text, foreignNotes(field)...)
	}
	return nil
}

func factsOf(field pipeline.Field) facts.Column {
	known := facts.Column{Name: field.Name, Type: field.Type, Nulls: facts.NeverNull}
	if field.Nullable {
		known.Nulls = facts.MaybeNull
	}
	return known
}

// soleUser returns the one model whose contract this is, or nil.
func (p *Project) soleUser(schema *pipeline.Schema) (user *analyzer.Checked) {
	for model := range p.AllModels() {
		if model.Schema != nil && model.Schema.At == schema.At {
			if user != nil {
				return nil
			}
			user = model
		}
	}
	return user
}

func hoverColumn(c cursor) paragraphs {
	p := cmp.Or(c.maker, c.document.project)
	if c.kind == localEntity {
		known := c.use.Column
		return p.columnText(known, contract.Column{Lineage: known.Sources}, "")
	}
	var known facts.Column
	if c.use != nil {
		known = c.use.Column
	} else if table := p.tableNamed(c.table); table != nil {
		known, _ = table.Facts.Column(c.name)
	}
	if known.Name == "" {
		return nil
	}
	text := p.columnText(known, p.described(c.table, c.name), p.Short(c.table))
	if table := p.tableNamed(c.table); table != nil {
		text.add(checkList(table.Contract, c.name))
	}
	return text
}

// described gives a column's doc, constraints and lineage.
func (p *Project) described(table, name string) contract.Column {
	if description, ok := p.Describe(table); ok {
		for _, column := range description.Columns {
			if column.Name == name {
				return column.Column
			}
		}
	}
	return contract.Column{}
}

func (p *Project) columnText(known facts.Column, declared contract.Column, owner string) (text paragraphs) {
	text.add(block(known.Name + ": " + typeText(known)))
	about := "A column"
	if owner != "" {
		about += " of " + code(owner)
	}
	text.add(about + nullsText(known))
	text.add(prose(declared.Doc))
	var constraints, sources []string
	for _, constraint := range declared.Constraints {
		constraints = append(constraints, code(shortened(constraint.String(), hoverConstraint)))
	}
	for _, from := range declared.Lineage[:min(len(declared.Lineage), hoverColumns)] {
		sources = append(sources, code(p.Short(from.Table)+"."+from.Column))
	}
	if len(constraints) > 0 {
		text.add("Constraints: " + strings.Join(constraints, ", "))
	}
	if len(sources) > 0 {
		text.add("Comes from " + strings.Join(sources, ", "))
	}
	return text
}

// nullsText ends a sentence about a value.
func nullsText(known facts.Column) string {
	switch {
	case known.Nulls == facts.NeverNull:
		return ", never null."
	case known.Nulls == facts.NullsUnknown:
		return ". Only a run can tell whether it holds nulls."
	case known.Cause.Message != "":
		return ", nullable: " + prose(known.Cause.Message) + "."
	}
	return ", nullable."
}

func typeText(column facts.Column) string {
	switch {
	case column.Type.Kind == contract.Unknown:
		return "unknown"
	case column.Nulls == facts.MaybeNull:
		return column.Type.String() + " | None"
	}
	return column.Type.String()
}

func columnList(table facts.Table) string {
	var lines []string
	for _, column := range table.Columns[:min(len(table.Columns), hoverColumns)] {
		lines = append(lines, column.Name+": "+typeText(column))
	}
	switch more := len(table.Columns) - hoverColumns; {
	case more > 0:
		lines = append(lines, fmt.Sprintf("# and %d more", more))
	case table.Open && len(lines) > 0:
		lines = append(lines, "# and perhaps others")
	case table.Open:
		return "Only a run can tell its columns."
	}
	return block(strings.Join(lines, "\n"))
}

func shortened(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
