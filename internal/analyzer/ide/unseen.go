package ide

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/python"
)

// unseen returns an error if the name may be used in a way that the family's
// mentions miss. A rename then does nothing, rather than half of its work.
func (f *family) unseen(target entity) error {
	if target.kind == relationEntity {
		return f.unseenRelation(target)
	}
	word := wordPattern(f.name)
	// No other file can name the columns that stay inside one query.
	isInner := !slices.ContainsFunc(f.joined, func(e entity) bool { return e.kind != localEntity || e.maker == nil || e.at.File == "" })
	for _, p := range f.Projects {
		for _, d := range p.Diagnostics() {
			mayUse := !isInner || p.Absolute(d.Location).File == target.at.File
			if text, _ := p.Text(d.File); d.Rule == diag.Syntax && mayUse && word.MatchString(text) {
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
	for _, model := range slices.SortedFunc(maps.Keys(f.models), func(a, b *analyzer.Checked) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.File, b.File), cmp.Compare(a.Name.At.Start, b.Name.At.Start))
	}) {
		if at, why := f.unseenIn(model, word); why != "" {
			return unseenUse(model, f.place(f.models[model].project.Absolute(at)), why)
		}
	}
	return nil
}

func unseenUse(model *analyzer.Checked, place, why string) error {
	return fmt.Errorf("not every use in %q can be seen (%s): %s; change that place first, or rename by hand", cmp.Or(model.Name.Text, model.File), place, why)
}

// wordPattern finds a whole word, in any case.
func wordPattern(word string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^\pL\pN_])` + regexp.QuoteMeta(word) + `($|[^\pL\pN_])`)
}

func (f *family) unseenIn(model *analyzer.Checked, word *regexp.Regexp) (at diag.Location, why string) {
	m := f.models[model]
	if model.Language == source.SQL {
		return at, ""
	}
	text, _ := m.project.Text(model.File)
	if !word.MatchString(text[model.Whole.Start:model.Whole.End]) {
		return at, ""
	}
	for _, span := range possibleNames(bodyOf(python.Parse(text), model), f.name, word) {
		isThere := func(use mention) bool {
			return use.place.File == m.project.Absolute(model.Whole).File && span.Contains(use.place.Start)
		}
		// A nested function is followed by itself too.
		if !slices.ContainsFunc(m.uses, isThere) && !slices.ContainsFunc(f.mentions, isThere) {
			return span.In(model.File), shortened(text[span.Start:span.End], 60) + " may or may not be this column"
		}
	}
	return at, ""
}

// bodyOf finds a function's statements, or a file's own without its definitions.
func bodyOf(tree *python.Module, code *analyzer.Checked) (body []python.Stmt) {
	if code.Function.Text == "" {
		return slices.DeleteFunc(tree.Body, func(s python.Stmt) bool {
			_, isFunction := s.(*python.FunctionDef)
			_, isClass := s.(*python.ClassDef)
			return isFunction || isClass
		})
	}
	python.Walk(tree, func(node python.Node) bool {
		if function, ok := node.(*python.FunctionDef); ok && function.At == code.Whole.Span {
			body = function.Body
		}
		return body == nil
	})
	return body
}

// valueTaker matches the functions whose strings are messages or literals.
var valueTaker = regexp.MustCompile(`^print$|\.(lit|debug|info|warning|error)$`)

// possibleNames finds the strings, keywords and attributes in a body that could name a column.
func possibleNames(body []python.Stmt, name string, word *regexp.Regexp) (spans []diag.Span) {
	methods, values := map[python.Expr]bool{}, map[python.Expr]bool{pytree.Docstring(body): true}
	visit := func(node python.Node) bool {
		switch node := node.(type) {
		case *python.Raise:
			return false
		case *python.Compare:
			for _, operand := range node.Operands {
				values[operand] = node.Ops[0] == "==" || node.Ops[0] == "!="
			}
		case *python.String:
			if !values[node] && word.MatchString(node.Value) {
				spans = append(spans, node.At)
			}
		case *python.Attribute:
			if node.Attr.Name == name && !methods[node] {
				spans = append(spans, node.Attr.At)
			}
		case *python.Call:
			methods[node.Func] = true
			for _, keyword := range node.Keywords {
				if keyword.Name.Name == name {
					spans = append(spans, keyword.Name.At)
				}
			}
			if valueTaker.MatchString(pytree.Dotted(node.Func)) {
				for _, arg := range node.Args {
					values[arg] = true
					if formatted, ok := arg.(*python.FString); ok {
						for _, part := range formatted.Parts {
							values[part] = true
						}
					}
				}
			}
		}
		return true
	}
	for _, statement := range body {
		python.Walk(statement, visit)
	}
	return spans
}

// unseenCall finds Python that imports or calls a model's function, whose name would change.
func (f *family) unseenCall(p *Project, model *analyzer.Checked) (err error) {
	if model.Language == source.SQL || model.Function.At != model.Name.At {
		return nil
	}
	module := stem(model.File)
	for _, file := range p.Paths() {
		text, _ := p.Text(file)
		if analyzer.LanguageOf(file) != source.Python || !strings.Contains(text, f.name) {
			continue
		}
		tree := python.Parse(text)
		globals := globalsOf(tree, f.name).uses
		python.Walk(tree, func(node python.Node) bool {
			used := false
			switch node := node.(type) {
			case *python.ImportFrom:
				used = strings.HasSuffix("."+node.Module.Name, "."+module) && slices.ContainsFunc(node.Names, func(a python.Alias) bool { return a.Name.Name == f.name })
			case *python.Name:
				used = slices.Contains(globals, node.At) && (file == model.File || importsAllOf(tree, model.File))
			case *python.Attribute:
				used = strings.HasSuffix("."+pytree.Dotted(node), "."+module+"."+f.name)
			}
			if used && err == nil {
				err = fmt.Errorf("%s uses it as a Python function; set the model's name= option instead", f.place(p.Absolute(node.Span().In(file))))
			}
			return err == nil
		})
	}
	return err
}
