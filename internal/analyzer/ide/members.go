package ide

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// A struct's type does not say which schema declared it, so structs with the same fields count as one.

func memberOf(fields []contract.Column, name string) entity {
	return entity{kind: memberEntity, name: name, table: strings.Join(contract.Contract{Columns: fields}.Names(), "\x00")}
}

func (f *finder) members(p *Project, model *analyzer.Checked, detail facts.Inference) {
	for i := range detail.Places.Members {
		named := &detail.Places.Members[i]
		if !f.keep(named.Column.Name, named.At) {
			continue
		}
		m := mention{entity: memberOf(named.Struct.Fields, named.Column.Name), project: p, place: p.Absolute(named.At), use: &named.Use, defines: named.Defines}
		if named.Output != "" {
			m.output = f.outputEntity(p, model, named.Output)
		}
		f.found = append(f.found, m)
	}
}

// structField is a field of a schema that some column holds as a struct.
type structField struct {
	field, member entity
	schema        *pipeline.Schema
	// holder is that column.
	holder diag.Location
}

// structFields lists those with a name.
func (w Workspace) structFields(name string) (found []structField) {
	for _, p := range w.Projects {
		var holders []pipeline.Field
		note := func(schema *pipeline.Schema) {
			for i := 0; schema != nil && i < len(schema.Fields); i++ {
				if schema.Fields[i].Type.Kind.IsNested() {
					holders = append(holders, schema.Fields[i])
				}
			}
		}
		for model := range p.AllModels() {
			note(model.Schema)
		}
		for schema := range p.AllSchemas() {
			note(schema)
		}
		for schema := range p.AllSchemas() {
			field := schema.Field(name)
			if field == nil {
				continue
			}
			if i := slices.IndexFunc(holders, func(h pipeline.Field) bool { return holdsStruct(h.Type, schema) }); i >= 0 {
				found = append(found, structField{p.fieldEntity(field), memberOf(schema.Contract().Columns, name), schema, p.Absolute(holders[i].At)})
			}
		}
	}
	return found
}

func holdsStruct(t contract.Type, schema *pipeline.Schema) bool {
	sameName := func(a contract.Column, b pipeline.Field) bool { return a.Name == b.Name }
	return t.Kind == contract.Struct && slices.EqualFunc(t.Fields, schema.Fields, sameName) ||
		slices.ContainsFunc(t.Fields, func(inner contract.Column) bool { return holdsStruct(inner.Type, schema) })
}

// joinMembers joins a struct's field to its declaration, and to all the code that may pick it.
func (f *family) joinMembers(ctx context.Context, e entity) {
	for _, declared := range f.structs {
		if declared.field == e || declared.member == e {
			f.join(declared.field, declared.member)
		}
	}
	if e.kind != memberEntity {
		return
	}
	word := wordPattern(f.name)
	for s := range f.documents(ctx) {
		if !word.MatchString(s.text) {
			continue
		}
		for _, code := range slices.Concat(s.project.Models(s.path), s.project.Functions(s.path)) {
			f.join(f.involve(ctx, s.project, code).links[e]...)
		}
	}
}

// definitionsOfMember prefers the fields of schemas to the code that builds such a struct.
func (w Workspace) definitionsOfMember(ctx context.Context, e entity) (places []diag.Location) {
	for _, declared := range w.structFields(e.name) {
		if declared.member == e {
			places = append(places, declared.field.at)
		}
	}
	if len(places) > 0 {
		return places
	}
	for _, m := range w.familyOf(ctx, e).mentions {
		if m.entity == e && m.defines {
			places = append(places, m.place)
		}
	}
	return places
}

func (w Workspace) hoverMember(c cursor) (text paragraphs) {
	text.add(block(c.name + ": " + typeText(c.use.Column)))
	for _, declared := range w.structFields(c.name) {
		if declared.member == c.entity {
			text.add("A field of " + code(declared.schema.Name) + nullsText(c.use.Column))
			text.add(prose(declared.schema.Field(c.name).Doc))
			return text
		}
	}
	text.add("A field of a struct" + nullsText(c.use.Column))
	return text
}
