package ide

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pytree"
)

// unseen returns an error if the name may be used in a way that the family's
// mentions miss. A rename then does nothing, rather than half of its work.
func (f *family) unseen(target entity) error {
	word := regexp.MustCompile(`(?i)(^|[^\pL\pN_])` + regexp.QuoteMeta(f.name) + `($|[^\pL\pN_])`)
	for _, p := range f.Projects {
		for _, d := range p.Diagnostics() {
			if text, _ := p.Text(d.File); d.Rule == diag.Syntax && word.MatchString(text) {
				return fmt.Errorf("%s does not parse, and may use it; mend that first", f.place(p.Absolute(d.Location)))
			}
		}
		for model := range p.AllModels() {
			if model.Dynamic != "" && target.kind != schemaEntity && target.kind != localEntity {
				return fmt.Errorf("only a run can tell whether %q (%s) uses it", model.Name.Text, f.place(p.Absolute(model.Name.At)))
			}
		}
	}
	if target.kind == tableEntity && target.maker != nil {
		return f.unseenCall(target.maker, target.maker.Model(target.table))
	}
	for _, model := range slices.SortedFunc(maps.Keys(f.models), func(a, b *analyzer.Checked) int { return cmp.Compare(a.Table, b.Table) }) {
		if at, why := f.unseenIn(model, word); why != "" {
			return fmt.Errorf("not every use in %q can be seen (%s): %s", model.Name.Text, f.place(f.models[model].project.Absolute(at)), why)
		}
	}
	return nil
}

func (f *family) unseenIn(model *analyzer.Checked, word *regexp.Regexp) (at diag.Location, why string) {
	m := f.models[model]
	if lost := m.detail.Lost; lost != nil {
		return cmp.Or(lost.At, model.Name.At), lost.Message
	}
	text, _ := m.project.Text(model.File)
	if model.IsSQL() {
		span, why := namelessMatch(text)
		return span.In(model.File), why
	}
	for _, statement := range pytree.Parse(text[model.Whole.Start:model.Whole.End]).Body {
		if function, ok := statement.(*pytree.FunctionDef); ok {
			for _, span := range possibleNames(function, f.name, word) {
				span = span.Shift(model.Whole.Start)
				if !slices.ContainsFunc(m.uses, func(use mention) bool { return span.Contains(use.place.Start) }) {
					return span.In(model.File), shortened(text[span.Start:span.End], 60) + " may or may not be this column"
				}
			}
		}
	}
	return at, ""
}

// namelessMatch finds SQL that matches columns by name without writing the name.
func namelessMatch(text string) (diag.Span, string) {
	tokens := codeTokens(text)
	for i := 1; i < len(tokens); i++ {
		first, second := strings.ToUpper(tokens[i-1].Text(text)), strings.ToUpper(tokens[i].Text(text))
		switch first + " " + second {
		case "COLUMNS (", "* LIKE", "* ILIKE", "* GLOB", "* SIMILAR":
			return tokens[i].Span, "it picks columns by a pattern"
		case "UNION BY", "ALL BY", "DISTINCT BY":
			return tokens[i].Span, "UNION BY NAME pairs columns by their names"
		}
		if second == "NATURAL" {
			return tokens[i].Span, "a NATURAL JOIN pairs columns by their names"
		}
	}
	return diag.Span{}, ""
}

// possibleNames finds the strings, keywords and attributes in a body that could name a column.
func possibleNames(function *pytree.FunctionDef, name string, word *regexp.Regexp) (spans []diag.Span) {
	methods, doc := map[pytree.Expr]bool{}, pytree.Docstring(function.Body)
	visit := func(node pytree.Node) bool {
		switch node := node.(type) {
		case *pytree.Raise:
			return false
		case *pytree.String:
			if node != doc && word.MatchString(node.Value) {
				spans = append(spans, node.At)
			}
		case *pytree.Attribute:
			if node.Attr.Name == name && !methods[node] {
				spans = append(spans, node.Attr.At)
			}
		case *pytree.Call:
			methods[node.Func] = true
			for _, keyword := range node.Keywords {
				if keyword.Name.Name == name {
					spans = append(spans, keyword.Name.At)
				}
			}
			return pytree.Dotted(node.Func) != "print"
		}
		return true
	}
	for _, statement := range function.Body {
		pytree.Walk(statement, visit)
	}
	return spans
}

// unseenCall finds Python that imports or calls a model's function, whose name would change.
func (f *family) unseenCall(p *Project, model *analyzer.Checked) (err error) {
	if model.IsSQL() || model.Function.At != model.Name.At {
		return nil
	}
	module := strings.TrimSuffix(path.Base(model.File), ".py")
	for _, file := range p.Paths() {
		text, _ := p.Text(file)
		if path.Ext(file) != ".py" || !strings.Contains(text, f.name) {
			continue
		}
		pytree.Walk(pytree.Parse(text), func(node pytree.Node) bool {
			used := false
			switch node := node.(type) {
			case *pytree.ImportFrom:
				used = strings.HasSuffix("."+node.Module.Name, "."+module) && slices.ContainsFunc(node.Names, func(a pytree.Alias) bool { return a.Name.Name == f.name })
			case *pytree.Call:
				called := pytree.Dotted(node.Func)
				used = called == f.name && file == model.File || strings.HasSuffix("."+called, "."+module+"."+f.name)
			}
			if used && err == nil {
				err = fmt.Errorf("%s uses it as a Python function; set the model's name= option instead", f.place(p.Absolute(node.Span().In(file))))
			}
			return err == nil
		})
	}
	return err
}
