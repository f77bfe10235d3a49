package ide

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtfront"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// dbtFile is a file of a dbt project.
type dbtFile struct {
	document
	dbtfront.FrontEnd
}

func (s document) asDbt() (dbtFile, bool) {
	end, ok := s.project.DbtFrontEnd(s.path)
	return dbtFile{s, end}, ok
}

// model gives the one that a ref in the file means, or nil.
func (s dbtFile) model(ref dbt.Ref) *analyzer.Checked {
	if node := s.Find(s.path, ref); node != nil {
		return s.project.Model(node.Table)
	}
	return nil
}

// described gives the model of an entry in the file's YAML, or nil.
func (s dbtFile) described(entry properties.Entry) *analyzer.Checked {
	ref := dbt.Ref{Name: entry.Name.Text, Version: entry.Version}
	if entry.Section == "sources" {
		ref.Source = entry.Parent.Get("name").String()
	}
	return s.model(ref)
}

func (s dbtFile) calls() []dbt.Mention {
	if kind, _ := s.project.Dbt().KindOf(s.path); kind == dbtproject.SeedFile {
		return nil
	}
	return dbt.Calls(s.text)
}

// dbtDeclarations finds the mentions in refs, sources and the YAML.
func (f *finder) dbtDeclarations(s dbtFile) {
	table := func(model *analyzer.Checked, name pipeline.Name, defines bool) {
		if model != nil {
			name.Text = pipeline.Bare(model.Table)
			f.add(s.project, name, defines, func() entity { return f.tableEntity(s.project, model.View) })
		}
	}
	for _, call := range s.calls() {
		table(s.model(call.Ref), exactly(call.Name, call.NameAt.In(s.path)), false)
	}
	yaml := s.Properties(s.path)
	if yaml == nil {
		for _, model := range s.project.Models(s.path) {
			table(model, model.Name, true)
		}
		return
	}
	for _, entry := range yaml.Entries {
		if model := s.described(entry); model != nil && model.Listing.At == entry.Name.At {
			table(model, exactly(entry.Name.Text, entry.Name.At), model.File == s.path)
			f.listing(s.project, model)
		}
	}
	for _, test := range yaml.Root.Get("unit_tests").List() {
		if tested := test.Get("model"); tested != nil && tested.Exact {
			table(s.model(dbt.Ref{Name: tested.Text}), exactly(tested.Text, tested.At), false)
		}
	}
}

// listing finds the columns that a table's entry lists, and those that its tests name.
func (f *finder) listing(p *Project, model *analyzer.Checked) {
	column := func(table string, name pipeline.Name) {
		f.add(p, name, false, func() entity {
			if owner := p.Model(table); owner != nil {
				if found := pipeline.NewFinder(owner.View.Facts.Columns).Find(name.Text); found != nil {
					name.Text = found.Name
				}
			}
			return entity{kind: columnEntity, name: name.Text, table: table, maker: p}
		})
	}
	for _, listed := range model.Listing.Columns {
		column(model.Table, listed.Name)
	}
	for _, test := range model.Listing.Tests {
		for _, name := range test.Columns {
			column(model.Table, name.Name)
		}
		if test.Kind == pipeline.Relationship {
			column(test.Target, test.Field.Name)
		}
		for _, written := range test.Conditions() {
			for _, name := range namesIn(written) {
				column(model.Table, name)
			}
		}
	}
}

// namesIn lists the columns of a condition that the file holds as it is.
func namesIn(written pipeline.Name) (names []pipeline.Name) {
	if !written.Exact {
		return nil
	}
	condition, fault := rowcheck.Parse(written.Text)
	for i := 0; fault == nil && i < len(condition.Names); i++ {
		name := part(written, condition.Names[i].Span)
		name.Text = condition.Names[i].Text
		names = append(names, name)
	}
	return names
}

// placeOfUse narrows a use in a tag's output to the name, if the tag writes that once.
// It is then hoverable, but still indirect, since only dbt knows what an edit there would give.
func placeOfUse(text, name string, at diag.Location) (_ diag.Location, indirect bool) {
	written := text[at.Start:at.End]
	if ident.Same(strings.Trim(written, "\"`"), name) {
		return at, false
	}
	if words := wordsIn(written, name); len(words) == 1 {
		at.Span = words[0].Shift(at.Start)
	}
	return at, true
}

// wordsIn finds a whole word, in any case.
func wordsIn(text, word string) (spans []diag.Span) {
	for at := 0; at < len(text); at++ {
		around := wordAround(text[at:], 0, "")
		if around.End > 0 && ident.Same(text[at:at+around.End], word) {
			spans = append(spans, around.Shift(at))
		}
		at += around.End
	}
	return spans
}

// dbtTitle is such as "dbt model (view)".
func dbtTitle(node *dbtfront.Node) string {
	if node.Resource == dbt.Model && node.Materialized != "" {
		return "dbt model (" + node.Materialized + ")"
	}
	return "dbt " + string(node.Resource)
}

// title says what kind of model makes a table.
func title(model *analyzer.Checked) string {
	if node := model.DbtNode(); node != nil {
		return dbtTitle(node)
	}
	return modelTitle(model.Model)
}

// listsAll reports whether dbt's YAML lists each column that a model is seen to make.
func listsAll(model *analyzer.Checked) bool {
	return model.IsDbt() && !slices.ContainsFunc(model.Inference.Output.Names(), func(name string) bool { return model.Listing.Column(name) == nil })
}
