package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/python"
)

// shadowed finds Python in which the new name of a class or a function means something else.
func (f *family) shadowed(edits []diag.Edit, to string) error {
	if kind := f.joined[0].kind; kind != schemaEntity && kind != tableEntity {
		return nil
	}
	for _, p := range f.Projects {
		for _, path := range p.Paths() {
			text, _ := p.Text(path)
			if analyzer.LanguageOf(path) != source.Python || !strings.Contains(text, to) {
				continue
			}
			file, tree := p.Absolute(diag.Location{File: path}).File, python.Parse(text)
			edited := func(span diag.Span) bool {
				return slices.ContainsFunc(edits, func(edit diag.Edit) bool { return edit.Location == span.In(file) })
			}
			taken := globalsOf(tree, to)
			var places []diag.Span
			if slices.ContainsFunc(globalsOf(tree, f.name).bindings, edited) || f.reachesByStar(tree, edits) {
				places = slices.Concat(taken.bindings, taken.uses)
			}
			for _, local := range taken.hidden {
				if slices.ContainsFunc(globalsOf(tree, f.name).uses, func(use diag.Span) bool { return edited(use) && local.Contains(use.Start) }) {
					places = append(places, local)
				}
			}
			if len(places) > 0 {
				return fmt.Errorf("%s means something else in Python (%s); choose another name", to, f.place(places[0].In(file)))
			}
		}
	}
	return nil
}

// reachesByStar reports whether a module imports, with a star, a name that the edits change.
func (f *family) reachesByStar(tree *python.Module, edits []diag.Edit) bool {
	return slices.ContainsFunc(edits, func(edit diag.Edit) bool {
		s, _ := f.document(edit.File)
		return s.isPython() && importsAllOf(tree, edit.File) && slices.Contains(globalsOf(python.Parse(s.text), f.name).bindings, edit.Span)
	})
}

func importsAllOf(tree *python.Module, file string) bool {
	module := "." + stem(file)
	return slices.ContainsFunc(tree.Body, func(s python.Stmt) bool {
		from, ok := s.(*python.ImportFrom)
		return ok && strings.HasSuffix("."+from.Module.Name, module) && len(from.Names) == 1 && from.Names[0].Name.Name == "*"
	})
}

// globals is where a module has one name.
type globals struct {
	bindings, uses []diag.Span
	// hidden are the statements and expressions in which the name is a local one.
	hidden []diag.Span
}

func globalsOf(tree *python.Module, name string) (g globals) {
	g.bindings = bindingsOf(tree.Body, name)
	isParam := func(param python.Param) bool { return param.Name.Name == name }
	hide := func(body []python.Stmt) {
		for _, statement := range body {
			g.hidden = append(g.hidden, statement.Span())
		}
	}
	python.Walk(tree, func(node python.Node) bool {
		switch node := node.(type) {
		case *python.FunctionDef:
			if slices.ContainsFunc(node.Params, isParam) || len(bindingsOf(node.Body, name)) > 0 {
				hide(node.Body)
			}
		case *python.Lambda:
			if slices.ContainsFunc(node.Params, isParam) {
				g.hidden = append(g.hidden, node.Body.Span())
			}
		case *python.Comprehension:
			if slices.ContainsFunc(node.Clauses, func(clause python.Clause) bool {
				return len(bindingsOf([]python.Stmt{&python.For{Target: clause.Target}}, name)) > 0
			}) {
				g.hidden = append(g.hidden, node.Span())
			}
		case *python.AnnAssign:
			// A schema's field is no use of a global.
			g.hidden = append(g.hidden, node.Target.Span())
		case *python.Name:
			if node.ID == name && !slices.ContainsFunc(g.hidden, func(local diag.Span) bool { return local.Contains(node.At.Start) }) {
				g.uses = append(g.uses, node.At)
			}
		}
		return true
	})
	return g
}

func bindingsOf(body []python.Stmt, name string) (places []diag.Span) {
	for _, statement := range body {
		pytree.Bindings(statement, func(bound python.Ident) {
			if bound.Name == name {
				places = append(places, bound.At)
			}
		})
	}
	return places
}
