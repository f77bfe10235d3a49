package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/parsers/python"
)

// The methods of a class run in any order. A field that one of them may change in place keeps only its declared names.

// changesField reports whether a class's code may change a field in place, or hands it to code that could.
func (in *Interpreter) changesField(def *python.ClassDef, name string) (found bool) {
	isField := func(e python.Expr) bool { return pytree.Dotted(e) == "self."+name }
	isPart := func(e python.Expr) bool { return isPartOf(e, isField) }
	python.Walk(def, func(n python.Node) bool {
		in.Step(1)
		switch n := n.(type) {
		case *python.Assign:
			found = found || isField(n.Value) || slices.ContainsFunc(n.Targets, isPart)
		case *python.AnnAssign:
			found = found || isField(n.Value) || isPart(n.Target)
		case *python.AugAssign:
			found = found || isPart(n.Target)
		case *python.Delete:
			found = found || slices.ContainsFunc(n.Targets, isPart)
		case *python.Tuple:
			found = found || slices.ContainsFunc(n.Items, isField)
		case *python.List:
			found = found || slices.ContainsFunc(n.Items, isField)
		case *python.Call:
			found = found || mayChange(n, isField)
		}
		return !found
	})
	return found
}

// isPartOf reports whether e is an item or an attribute of something, at any depth.
func isPartOf(e python.Expr, is func(python.Expr) bool) bool {
	switch e := e.(type) {
	case *python.Subscript:
		return is(e.Value) || isPartOf(e.Value, is)
	case *python.Attribute:
		return is(e.Value) || isPartOf(e.Value, is)
	case *python.Tuple:
		return slices.ContainsFunc(e.Items, func(item python.Expr) bool { return isPartOf(item, is) })
	}
	return false
}

// mayChange reports whether a call may change something in place, as its receiver or as an argument.
func mayChange(call *python.Call, is func(python.Expr) bool) bool {
	if method, ok := call.Func.(*python.Attribute); ok && is(method.Value) {
		return InPlaceMethods[method.Attr.Name] || slices.ContainsFunc(call.Keywords, func(k python.Keyword) bool {
			return k.Name.Name == "inplace" || k.Name.Name == "in_place"
		})
	}
	top, _, _ := strings.Cut(pytree.Dotted(call.Func), ".")
	isGiven := slices.ContainsFunc(call.Args, is) || slices.ContainsFunc(call.Keywords, func(k python.Keyword) bool { return is(k.Value) })
	return isGiven && !leavesArguments[top]
}

// held is what is known of a field's frame, whichever methods run after it gets the content s.
func (m member) held(kind *Kind, s *Shape) *Shape {
	if !m.changed || !kind.Mutable {
		return s
	}
	why := Because(m.field.At, "a method of the class may change this frame in place")
	unknown := UnknownShape(why)
	unknown.Columns = s.WithUnknownValues(why).Columns
	return unknown
}
