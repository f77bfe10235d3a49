package ide

import (
	"cmp"
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

// A family is the entities that must share a name, and all that mentions them.
type family struct {
	Workspace
	name    string
	members map[entity]bool
	// joined has the members nearest first.
	joined []entity
	// models are those that make or read a member, and the other functions that carry one.
	models   map[*analyzer.Checked]*involved
	mentions []mention
	// candidates has, by file, the code that may be among the models.
	candidates map[string][]candidate
	// structs are the fields of this name that belong to structs.
	structs []structField
}

type involved struct {
	project *Project
	detail  facts.Inference
	uses    []mention
	// links lead from a member to the entities that must follow its name.
	links map[entity][]entity
}

func (w Workspace) familyOf(ctx context.Context, first entity) *family {
	f := &family{Workspace: w, name: first.name, members: map[entity]bool{}, models: map[*analyzer.Checked]*involved{}, candidates: map[string][]candidate{}}
	f.join(first)
	if first.kind >= columnEntity {
		f.grow(ctx)
	}
	documents := w.documents(ctx)
	if first.kind == relationEntity {
		f.involveRelation(ctx, first)
		documents = slices.Values([]document{}) // No declaration names one.
	}
	found := f.finder()
	for s := range documents {
		before := len(found.found)
		found.declarations(s)
		if _, isDbt := s.asDbt(); first.kind == tableEntity && s.isSQL() && !isDbt {
			found.found = append(found.found, s.qualifiers(first, found.found[before:])...)
		}
	}
	for _, model := range f.models {
		found.found = append(found.found, model.uses...)
	}
	f.mentions = slices.DeleteFunc(found.found, func(m mention) bool { return !f.members[m.entity] && !f.members[m.output] })
	slices.SortStableFunc(f.mentions, func(a, b mention) int {
		return cmp.Or(cmp.Compare(a.place.File, b.place.File), cmp.Compare(a.place.Start, b.place.Start))
	})
	return f
}

func (f *family) finder() *finder {
	return &finder{Workspace: f.Workspace, keep: func(name string, _ diag.Location) bool { return ident.Same(name, f.name) }}
}

func (f *family) join(entities ...entity) {
	for _, e := range entities {
		if e.kind != nothing && !f.members[e] {
			f.members[e], f.joined = true, append(f.joined, e)
		}
	}
}

func (f *family) grow(ctx context.Context) {
	columns := f.columnsByField(f.name)
	f.structs = f.structFields(f.name)
	fields := map[entity][]entity{}
	for field, list := range columns {
		for _, column := range list {
			fields[column] = append(fields[column], field)
		}
	}
	for i := 0; i < len(f.joined) && ctx.Err() == nil; i++ {
		e := f.joined[i]
		f.join(columns[e]...)
		f.join(fields[e]...)
		f.joinMembers(ctx, e)
		if e.at.File != "" && e.maker == nil {
			f.followCalls(ctx, e)
			f.joinOverrides(e)
		}
		if e.maker != nil {
			f.join(f.involve(ctx, e.maker, e.maker.Model(e.table)).links[e]...)
		}
		for _, p := range f.Projects {
			if maker, _ := f.maker(p, e.table); e.kind != columnEntity || maker != e.maker {
				continue
			}
			for _, reader := range p.Readers(e.table) {
				f.join(f.involve(ctx, p, reader).links[e]...)
			}
		}
	}
}

// columnsByField maps each field of this name to the columns that it declares or
// projects, those that it declares first.
func (w Workspace) columnsByField(name string) map[entity][]entity {
	columns := map[entity][]entity{}
	link := func(p *Project, schema *pipeline.Schema, table string, declares bool) {
		if schema == nil || table == "" || schema.Field(name) == nil {
			return
		}
		field, at := p.fieldEntity(schema.Field(name)), 0
		if !declares {
			at = len(columns[field])
		}
		columns[field] = slices.Insert(columns[field], at, w.columnEntity(p, contract.ColumnRef{Table: p.qualify(table), Column: name}))
	}
	for _, p := range w.Projects {
		for _, file := range p.Project().Files {
			link(p, p.schemaNamed(file.Schema.Value), file.Table.Value, true)
		}
		for model := range p.AllModels() {
			link(p, model.Schema, model.Table, true)
			for _, input := range model.Model.Inputs {
				link(p, input.Projection, input.Table.Text, false)
			}
		}
	}
	return columns
}

// involve works out how a model carries the name from its inputs to its output.
func (f *family) involve(ctx context.Context, p *Project, model *analyzer.Checked) *involved {
	if known := f.models[model]; known != nil {
		return known
	}
	m := &involved{project: p, detail: p.Detail(ctx, model), links: map[entity][]entity{}}
	f.models[model] = m
	found := f.finder()
	found.code(p, model, m.detail)
	m.uses = found.found
	for _, tie := range f.tiesIn(p, model, m.detail, m.uses) {
		for _, e := range tie {
			m.links[e] = append(m.links[e], tie...)
		}
	}

	aliasable := slices.ContainsFunc(m.uses, func(use mention) bool { return takesAlias(model, m.detail, use) })
	link := func(input, output entity) {
		m.links[input] = append(m.links[input], output)
		if !aliasable {
			m.links[output] = append(m.links[output], input)
		}
	}
	named := false
	for _, use := range m.uses {
		named = named || use.output.kind != nothing
		if use.output.kind != nothing && use.output != use.entity {
			link(use.entity, use.output)
		}
	}
	// A column that the code never names, as under a star, keeps its input's name.
	for _, made := range m.detail.Output.Columns {
		for _, from := range made.Sources {
			if !named && ident.Same(made.Name, f.name) && ident.Same(from.Column, f.name) {
				link(f.columnEntity(p, from), f.outputEntity(p, model, made.Name))
			}
		}
	}
	return m
}

// takesAlias reports whether a use is the whole item of a SELECT that makes an output column, so
// that "AS name" can rename the output and leave the input alone.
func takesAlias(model *analyzer.Checked, detail facts.Inference, m mention) bool {
	if model.Language != source.SQL || m.output.kind == nothing || m.output == m.entity || m.indirect {
		return false
	}
	if m.kind == memberEntity {
		return true
	}
	made, _ := detail.Output.Column(m.use.Output)
	isItem := made.At.End == m.use.At.End && (made.At == made.Expr || made.Expr.File == "" && !isReplaced(detail, made))
	return isItem && !isPairedAfter(detail, *m.use, made)
}

// isReplaced reports whether a column is made by a star's REPLACE, where it can take no other name.
func isReplaced(detail facts.Inference, made facts.Column) bool {
	return !slices.ContainsFunc(detail.Places.Expressions, func(e facts.Expression) bool { return e.At == made.At && e.Table == nil })
}

// isPairedAfter reports whether USING or UNION BY NAME pairs an item's column with another of its name.
func isPairedAfter(detail facts.Inference, item facts.Use, made facts.Column) bool {
	for _, ties := range detail.Places.Alike {
		if slices.ContainsFunc(ties, func(tie facts.Tie) bool { return tie.Input == item.Input }) {
			return true
		}
	}
	for _, later := range detail.Uses {
		isOtherSide := func(other facts.Use) bool { return other.At == later.At && other.Column.At != made.At }
		if later.Column.At == made.At && slices.ContainsFunc(detail.Uses, isOtherSide) {
			return true
		}
	}
	return false
}

// readsAliased reports whether a use reads an item that takes an alias, from a later SELECT.
func readsAliased(model *analyzer.Checked, m *involved, use mention) bool {
	if use.use == nil || use.output.kind == nothing {
		return false
	}
	made, _ := m.detail.Output.Column(use.use.Output)
	return use.use.Column.At == made.At && slices.ContainsFunc(m.uses, func(item mention) bool { return takesAlias(model, m.detail, item) })
}
