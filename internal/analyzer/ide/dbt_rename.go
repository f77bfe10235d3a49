package ide

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// dbtModel gives the node of dbt's that a table or a column belongs to, or nil.
func (e entity) dbtModel() *analyzer.Checked {
	if e.maker == nil {
		return nil
	}
	if model := e.maker.Model(e.table); model != nil && model.IsDbt() {
		return model
	}
	return nil
}

// isGiven reports whether the project only reads a table, and cannot change it.
func (e entity) isGiven() bool {
	model := e.dbtModel()
	return e.maker == nil || model != nil && (model.Language == source.Data || e.maker.Dbt().IsInstalled(model.File))
}

func keepsEarlierRows(model *analyzer.Checked) bool {
	return model.Listing.OtherRows && !slices.Contains([]string{"view", "table", dbt.Ephemeral}, model.DbtNode().Materialized)
}

// dbtObstacle finds a member that dbt's files do not let a rename change.
func (f *family) dbtObstacle(to string) error {
	for _, e := range f.joined {
		switch model := e.dbtModel(); {
		case model == nil:
		case e.kind == tableEntity:
			return errors.New("dbt's settings, and whatever reads the warehouse, may name this table too; rename its file in the editor, which changes each ref, and then check those")
		case e.isGiven():
			return fmt.Errorf("it is a column of %q, which is a source, a seed or part of a package; give it an alias in the model that reads it", e.maker.Short(e.table))
		case e.maker.ParseAs(model.File, "").Dialect.Spell(to) != to:
			return fmt.Errorf("%q needs quotes in SQL, and dbt's tests write none; choose another name", to)
		}
	}
	return nil
}

// unseenInDbt finds the name where only dbt knows what it means: in Jinja, in a branch that
// the compile did not take, or in YAML that is not read. It looks wherever a member's table is named.
func (f *family) unseenInDbt() error {
	tables := map[*analyzer.Checked]bool{}
	for _, e := range f.joined {
		if model := e.dbtModel(); model != nil {
			tables[model] = true
		}
	}
	if len(tables) == 0 {
		return nil
	}
	for _, p := range f.Projects {
		for _, path := range p.Paths() {
			text, _ := p.Text(path)
			s, isDbt := document{p, path, text}.asDbt()
			if !isDbt || s.isPython() {
				continue
			}
			if spans := f.unseenWords(s, tables); len(spans) > 0 {
				return f.onlyDbtKnows(p.Absolute(spans[0].In(path)))
			}
		}
	}
	return nil
}

func (f *family) onlyDbtKnows(at diag.Location) error {
	return fmt.Errorf("only dbt knows what the name means at %s; change that place first, or rename by hand", f.place(at))
}

func (f *family) unseenWords(s dbtFile, tables map[*analyzer.Checked]bool) []diag.Span {
	isMember := func(call dbt.Mention) bool { return tables[s.model(call.Ref)] }
	if yaml := s.Properties(s.path); yaml != nil {
		return f.unseenInYAML(s, yaml, tables)
	}
	if s.path == s.project.Dbt().File() {
		return f.unseenInSettings(s.project.Dbt().Root)
	}
	models, calls := s.project.Models(s.path), s.calls()
	if !slices.ContainsFunc(calls, isMember) && !slices.ContainsFunc(models, func(m *analyzer.Checked) bool { return tables[m] }) {
		return nil
	}
	seen := dbt.Comments(s.text)
	for _, call := range calls {
		seen = append(seen, call.Tag)
	}
	for _, model := range models {
		seen = append(append(seen, model.Name.At.Span), model.DbtFollowed()...)
		// A macro's argument that its output reads as a column is among the mentions.
		for _, use := range cmp.Or(f.models[model], &involved{}).uses {
			if ident.Same(s.text[use.place.Start:use.place.End], f.name) {
				seen = append(seen, use.place.Span)
			}
		}
	}
	return outside(wordsIn(s.text, f.name), seen)
}

// unseenInSettings finds the name in what the project file sets for a folder's nodes, such as a unique_key or a hook.
func (f *family) unseenInSettings(root *properties.Node) (spans []diag.Span) {
	for _, section := range []string{"models", "snapshots", "data_tests", "tests"} {
		eachValue(root.Get(section), false, map[*properties.Node]bool{}, func(n *properties.Node) {
			if len(wordsIn(n.Text, f.name)) > 0 {
				spans = append(spans, n.At.Span)
			}
		})
	}
	return spans
}

func outside(words, seen []diag.Span) []diag.Span {
	return slices.DeleteFunc(words, func(word diag.Span) bool {
		return slices.ContainsFunc(seen, func(span diag.Span) bool { return span.Start <= word.Start && word.End <= span.End })
	})
}

// unseenInYAML looks through each item that names a member's table, such as its entry, a unit test or a semantic model.
func (f *family) unseenInYAML(s dbtFile, yaml *properties.File, tables map[*analyzer.Checked]bool) (spans []diag.Span) {
	if len(wordsIn(s.text, f.name)) == 0 {
		return nil
	}
	found := f.finder()
	found.dbtDeclarations(s)
	var seen []diag.Span
	for _, m := range found.found {
		seen = append(seen, m.place.Span)
	}
	for _, call := range s.calls() {
		seen = append(seen, call.Tag)
	}
	for _, entry := range yaml.Entries {
		seen = append(seen, entry.Name.At.Span)
	}
	for _, section := range yaml.Root.Mapping() {
		for _, item := range section.Value.List() {
			var words []diag.Span
			namesMember := false
			visited := map[*properties.Node]bool{}
			eachValue(item, section.Key.Text == "unit_tests", visited, func(n *properties.Node) {
				namesMember = namesMember || tables[s.model(dbt.Ref{Name: n.Text})] ||
					slices.ContainsFunc(dbt.Calls(n.Text), func(call dbt.Mention) bool { return tables[s.model(call.Ref)] })
				for _, word := range wordsIn(n.Text, f.name) {
					if n.Exact {
						words = append(words, word.Shift(n.At.Start))
					} else {
						words = append(words, n.At.Span)
					}
				}
			})
			if namesMember {
				spans = append(spans, outside(words, seen)...)
			}
		}
	}
	return spans
}

// proseKeys have values that name no column.
var proseKeys = []string{"description", "label", "tags", "data_type", "values", "type", "materialized", "schema"}

// eachValue visits the scalars below a node once each, and the keys of rows if asked to.
func eachValue(n *properties.Node, withKeys bool, visited map[*properties.Node]bool, visit func(*properties.Node)) {
	if n == nil || visited[n] {
		return
	}
	visited[n] = true
	if n.IsScalar() {
		visit(n)
	}
	for _, item := range n.List() {
		eachValue(item, withKeys, visited, visit)
	}
	for _, pair := range n.Mapping() {
		if withKeys {
			visit(pair.Key)
		}
		if !slices.Contains(proseKeys, strings.TrimPrefix(pair.Key.Text, "+")) {
			eachValue(pair.Value, withKeys, visited, visit)
		}
	}
}
