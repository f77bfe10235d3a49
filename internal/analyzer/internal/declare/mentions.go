package declare

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/parsers/python"
)

// mentioner finds where a file names schemas.
type mentioner struct {
	*evaluator
	classes map[*python.ClassDef]*class
	found   []Mention
	// inside is the class around the code, or nil.
	inside *class
}

func (e *evaluator) mentions(m *module) []Mention {
	if len(m.classes) == 0 && len(m.imports) == 0 {
		return nil
	}
	w := mentioner{evaluator: e, classes: map[*python.ClassDef]*class{}}
	for _, c := range m.classes {
		w.classes[c.def] = c
		w.add(c, c.def.Name)
	}
	w.walk(m.scope, m.tree)
	if all := m.scope.names["__all__"]; all != nil {
		listed, _ := e.elements(e.boundValue(all))
		for _, it := range listed {
			if name, ok := nameOf(it); ok && name.Exact && name.At.File == m.path {
				w.add(e.find(m.scope, name.Text, endOfFile, nil), python.Ident{Name: name.Text, At: name.At.Span})
			}
		}
	}
	slices.SortFunc(w.found, func(a, b Mention) int { return cmp.Compare(a.At.Start, b.At.Start) })
	return slices.Compact(w.found)
}

func (w *mentioner) add(v value, written python.Ident) {
	if c, ok := v.(*class); ok && written.Name != "" && (w.isSchema(c) || w.foreignSchema(c) != nil) {
		w.found = append(w.found, Mention{At: written.At, Schema: c.at(), Alias: written.Name != c.def.Name.Name})
	}
}

// addField notes an attribute that is a field of another library's schema. In a method, cls is taken for the class.
func (w *mentioner) addField(owner value, n *python.Attribute) {
	c, _ := owner.(*class)
	if pytree.Dotted(n.Value) == "cls" {
		c = w.inside
	}
	if c != nil && w.foreignSchema(c) != nil && c.foreign.Attribute(n.Attr.Name) != nil {
		w.found = append(w.found, Mention{At: n.Attr.At, Schema: c.at(), Attribute: n.Attr.Name})
	}
}

func (w *mentioner) walk(s *scope, root python.Node) {
	python.Walk(root, func(node python.Node) bool {
		switch n := node.(type) {
		case *python.Name:
			w.add(w.lookup(s.place(), n), python.Ident{Name: n.ID, At: n.At})
		case *python.Attribute:
			if pytree.Dotted(n) != "" {
				owner := w.eval(s.place(), n.Value).value
				w.add(w.attribute(s.place(), owner, n.Attr), n.Attr)
				w.addField(owner, n)
			}
		case *python.ImportFrom:
			source := w.importModule(s.module, n.Level, n.Module, false)
			for _, alias := range n.Names {
				v := w.attribute(s.place(), source, alias.Name)
				w.add(v, alias.Name)
				w.add(v, alias.As)
			}
		case *python.AnnAssign:
			w.quoted(s, n.Annotation)
		case *python.Subscript:
			w.quotedArguments(s, n)
		case *python.ClassDef:
			if c := w.classes[n]; c != nil && s != c.scope {
				outer := w.inside
				w.inside = c
				w.walk(c.scope, n)
				w.inside = outer
				return false
			}
		case *python.FunctionDef:
			w.function(s, n)
			return false
		}
		return true
	})
}

// function walks a body in a scope of its own.
func (w *mentioner) function(s *scope, def *python.FunctionDef) {
	header := append(slices.Clone(def.Decorators), def.Returns)
	w.quoted(s, def.Returns)
	for _, param := range def.Params {
		header = append(header, param.Annotation, param.Default)
		w.quoted(s, param.Annotation)
	}
	for _, expr := range header {
		if expr != nil {
			w.walk(s, expr)
		}
	}
	local := localScope(s, def)
	for _, statement := range def.Body {
		w.walk(local, statement)
	}
}

// quotedArguments looks into the strings of list["A"] and its like.
func (w *mentioner) quotedArguments(s *scope, n *python.Subscript) {
	if pytree.Dotted(n.Value) == "" {
		return
	}
	origin, _ := w.eval(s.place(), n.Value).value.(external)
	if origin == "typing.Literal" || origin.library() != "typing" && origin.library() != "builtins" {
		return
	}
	w.quoted(s, n.Index)
	if several, ok := n.Index.(*python.Tuple); ok {
		for _, each := range several.Items {
			w.quoted(s, each)
		}
	}
}

func (w *mentioner) quoted(s *scope, expr python.Expr) {
	if n, ok := expr.(*python.String); ok && s.place().literalText(n).Exact {
		if inner, errors := python.ParseExpr(n.Value, n.Inner.Start); len(errors) == 0 {
			w.walk(s, inner)
		}
	}
}
