package declare

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/python"
)

// Past these, a computed value counts as unknown.
const (
	maxDepth = 10_000
	maxItems = 200_000
)

// evaluator gives expressions their values. It reports nothing: a failure is a
// value, and matters only if a contract or a model uses it.
type evaluator struct {
	// program is nil for SQL directives.
	program *Program
	project *parsers.Project
	depth   int
	// loops counts the turns of the outermost comprehension under way, and of those in it.
	loops int
}

// place is where an expression is evaluated.
type place struct {
	// scope is nil in a SQL directive.
	scope *scope
	file  string
	// quoted is the string that holds the expression, or nil. Its spans count from the start of its Origin.
	quoted *source.Unit
}

func (s *scope) place() place { return place{scope: s, file: s.module.path} }

func (in place) locate(span diag.Span) diag.Location { return in.name("", span).At }

// name is a text that is written at a span.
func (in place) name(text string, span diag.Span) pipeline.Name {
	if in.quoted == nil {
		return pipeline.Name{Text: text, At: span.In(in.file), Exact: true}
	}
	at, exact := in.quoted.Locate(span.Shift(-in.quoted.Origin.Start))
	return pipeline.Name{Text: text, At: at, Exact: exact}
}

func (in place) unknown(node python.Node, why string) value {
	return unknown{why: why, at: in.locate(node.Span())}
}

// computed says why node has no value: one of its parts has none, or it is beyond this evaluator.
func (in place) computed(node python.Node, parts ...value) value {
	if i := slices.IndexFunc(parts, isUnresolved); i >= 0 {
		if u, ok := parts[i].(unknown); ok {
			u.madeBy, u.call = "", nil
			return u
		}
		return parts[i]
	}
	return in.unknown(node, "this is computed as the code runs")
}

func (in place) text(node python.Node, s string) value {
	return &text{Name: pipeline.Name{Text: s, At: in.locate(node.Span())}, scope: in.scope}
}

// result is a constant that node gives, as a value.
func (in place) result(node python.Node, c pyconst.Value) value {
	if c.Kind == contract.String {
		return in.text(node, c.Text)
	}
	return c.Bare()
}

func (e *evaluator) eval(in place, expr python.Expr) item {
	it := item{at: in.locate(expr.Span())}
	e.depth++
	if e.depth > maxDepth {
		it.value = in.computed(expr)
	} else {
		it.value = e.valueOf(in, expr)
	}
	e.depth--
	return it
}

func (e *evaluator) valueOf(in place, expr python.Expr) value {
	switch n := expr.(type) {
	case *python.Name:
		return e.lookup(in, n)
	case *python.Attribute:
		return e.attribute(in, e.eval(in, n.Value).value, n.Attr)
	case *python.Subscript:
		return e.subscript(in, n)
	case *python.Call:
		return e.call(in, n)
	case *python.Binary:
		return in.binary(n, e.eval(in, n.Left), e.eval(in, n.Right))
	case *python.Unary:
		return in.unary(n, e.eval(in, n.Value).value)
	case *python.Compare:
		return e.compare(in, n)
	case *python.IfExp:
		return e.choose(in, n)
	case *python.FString:
		return e.format(in, n)
	case *python.Tuple:
		return e.sequence(in, n, n.Items, false)
	case *python.List:
		return e.sequence(in, n, n.Items, true)
	case *python.Set:
		return asSet(e.sequence(in, n, n.Items, true))
	case *python.Dict:
		return e.dict(in, n)
	case *python.Comprehension:
		return e.comprehension(in, n)
	}
	return in.literal(expr)
}

func (in place) literal(expr python.Expr) value {
	switch n := expr.(type) {
	case *python.Ellipsis:
		return opaque("...")
	case *python.Lambda:
		return opaque("a function")
	case *python.String:
		if !n.Inexact {
			return in.literalText(n)
		}
	case *python.BadExpr:
		if in.scope != nil {
			return in.scope.module.brokenAt(n.At)
		}
	default:
		if c, ok := pyconst.Literal(expr, diag.Location{}); ok {
			return c
		}
	}
	return in.computed(expr)
}

func (in place) literalText(n *python.String) *text {
	t := &text{Name: pipeline.Name{Text: n.Value, At: in.locate(n.At)}, bytes: n.Bytes, verbatim: true, scope: in.scope}
	// Escapes and joins only ever shorten the value.
	if inner := in.name(n.Value, n.Inner); inner.Exact && n.Inner.End-n.Inner.Start == len(n.Value) {
		t.Name = inner
	}
	return t
}

func (e *evaluator) attribute(in place, of value, attr python.Ident) value {
	at := in.locate(attr.At)
	switch of := of.(type) {
	case external:
		if of == "lakepact" && !vocabulary[attr.Name] && !clientNames[attr.Name] && !strings.HasPrefix(attr.Name, "_") {
			return undefined{name: attr.Name, at: at, owner: "lakepact"}
		}
		name := external(canonical(string(of) + "." + attr.Name))
		if name == "math.inf" || name == "numpy.inf" {
			return pyconst.Value{Kind: contract.Float64, Text: "inf"}
		}
		return name
	case imported:
		return e.member(in.scope.module, of, attr.Name, at)
	case *class:
		if v := e.classAttribute(of, attr.Name); v != nil {
			return v
		}
	case member:
		if attr.Name == "value" {
			return of.value
		} else if attr.Name == "name" {
			return &text{Name: pipeline.Name{Text: of.name, At: at}, scope: in.scope}
		}
	case named:
		return named{of.name + "." + attr.Name, diag.Span{Start: of.at.Start, End: at.End}.In(at.File)}
	case undefined:
		of.path += "." + attr.Name
		return of
	case unknown:
		of.call = nil
		return of
	case broken:
		return of
	}
	return unknown{why: "this is computed as the code runs", at: at}
}

func (e *evaluator) subscript(in place, n *python.Subscript) value {
	of, index := e.eval(in, n.Value), e.eval(in, n.Index)
	switch v := of.value.(type) {
	case external:
		if several, ok := index.value.(*sequence); ok && !several.mutable {
			return &generic{v, several.items}
		}
		if _, spread := n.Index.(*python.Tuple); !spread {
			return &generic{v, []item{index}}
		}
	case *class, named:
		if c, ok := v.(*class); ok && !e.isSchema(c) {
			break
		}
		if column, ok := nameOf(index); ok {
			return &columnOf{of, column}
		}
	case undefined:
		_, v.indexed = index.value.(*text)
		return v
	case *sequence:
		if it, ok := pyconst.Index(v.items, constant(plain(index.value))); ok {
			return it.value
		}
	case *mapping:
		for i, key := range slices.Backward(v.keys) {
			if isUnresolved(key.value) {
				break
			} else if same(key.value, index.value) {
				return v.values[i].value
			}
		}
	}
	return in.computed(n, of.value, index.value)
}

// nameOf gives a string with the best place to change it: its literal if that is
// in the same file, and otherwise the expression that gave it.
func nameOf(it item) (pipeline.Name, bool) {
	t, ok := plain(it.value).(*text)
	if !ok {
		return pipeline.Name{}, false
	}
	if t.verbatim && t.At.File == it.at.File {
		return t.Name, true
	}
	return pipeline.Name{Text: t.Text, At: it.at}, true
}

// unquote evaluates a string as the annotation that it holds.
func (e *evaluator) unquote(t *text) item {
	in := place{scope: t.scope, file: t.At.File, quoted: new(source.Written(t.Text, t.At, t.Exact))}
	expr, errors := python.ParseExpr(t.Text, t.At.Start)
	if len(errors) > 0 {
		return item{broken{in.locate(errors[0].At), errors[0].Message}, t.At}
	}
	return e.eval(in, expr)
}
