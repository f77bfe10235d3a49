package frames

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pytree"
)

func (in *interpreter) eval(e pytree.Expr) value {
	in.step(1)
	at := in.at(e)
	switch e := e.(type) {
	case *pytree.Name:
		return in.name(e)
	case *pytree.Attribute:
		return in.attribute(in.eval(e.Value), e.Attr, at)
	case *pytree.Call:
		return in.call(e)
	case *pytree.Subscript:
		return in.subscript(in.eval(e.Value), in.argument(e.Index), at)
	case *pytree.Slice:
		return in.slice(e)
	case *pytree.Binary:
		if e.Op == "and" || e.Op == "or" {
			return in.shortCircuit(e)
		}
		return in.binary(e.Op, in.eval(e.Left), in.eval(e.Right), at)
	case *pytree.Unary:
		return in.unary(e.Op, in.eval(e.Value), at)
	case *pytree.Compare:
		return in.compare(e)
	case *pytree.IfExp:
		return in.choose(in.test(e.Test), at, func() value { return in.eval(e.Body) }, func() value { return in.eval(e.Else) })
	case *pytree.Named:
		v := in.eval(e.Value)
		in.assign(e.Target, v, at)
		return v
	case *pytree.Lambda:
		return in.lambda(e)
	case *pytree.Comprehension:
		return in.comprehension(e)
	case *pytree.BadExpr:
		return in.halfTyped(e.Parts, at)
	}
	return in.literal(e, at)
}

func (in *interpreter) literal(e pytree.Expr, at diag.Location) value {
	switch e := e.(type) {
	case *pytree.String:
		if e.Bytes {
			return typed(contract.Of(contract.Binary))
		}
		if !e.Inexact {
			return constant{contract.String, e.Value, at, []piece{{0, at.File, e}}}
		}
	case *pytree.Number:
		if kind, ok := numberKinds[e.Kind]; ok {
			return constant{kind: kind, text: e.Text, at: at}
		}
	case *pytree.Bool:
		return constant{kind: contract.Bool, text: boolean(e.Value).text, at: at}
	case *pytree.None:
		return constant{kind: contract.Null, at: at}
	case *pytree.FString:
		return in.formatted(e)
	case *pytree.Tuple:
		return in.sequence(e.Items, at)
	case *pytree.List:
		return in.listOf(in.sequence(e.Items, at), false)
	case *pytree.Set:
		return in.listOf(in.sequence(e.Items, at), true)
	case *pytree.Dict:
		return in.dictionary(e)
	}
	return in.skip(e, "this expression")
}

var numberKinds = map[pytree.NumberKind]contract.Kind{pytree.Int: contract.Int64, pytree.Float: contract.Float64}

// sequence evaluates the items of a display, to a tuple if their number is known.
func (in *interpreter) sequence(exprs []pytree.Expr, at diag.Location) value {
	args, known := in.arguments(exprs)
	if !known {
		u := lost(at, "the items of this are not known")
		in.escape(u.why, valuesOf(args)...)
		return u
	}
	return valuesOf(args)
}

func (in *interpreter) listOf(content value, unordered bool) value {
	all, ok := content.(tuple)
	if !ok {
		return content
	}
	if unordered {
		distinct := &entries{}
		for _, item := range all {
			if in.step(len(distinct.keys) / 16); !distinct.put(item, nil) {
				return unknown{}
			}
		}
		all = distinct.keys
	}
	l := in.newList(all)
	l.unordered = unordered
	return l
}

func (in *interpreter) dictionary(e *pytree.Dict) value {
	content, known := &entries{}, true
	var seen tuple
	for _, item := range e.Items {
		more := &entries{}
		if item.Key != nil {
			more.keys, more.values = tuple{in.eval(item.Key)}, tuple{in.eval(item.Value)}
		} else if spread, ok := entriesOf(in.eval(item.Value)); ok {
			more = spread
		} else {
			known = false
		}
		for i, key := range more.keys {
			known, seen = content.put(key, more.values[i]) && known, append(seen, more.values[i])
		}
	}
	if !known {
		u := lost(in.at(e), "the keys of this are not known")
		in.escape(u.why, seen...)
		return u
	}
	return in.newDict(content)
}

// comprehension fills a list or a dictionary as the loops that it stands for would.
func (in *interpreter) comprehension(e *pytree.Comprehension) value {
	var names []string
	for _, clause := range e.Clauses {
		pytree.Bindings(&pytree.For{Target: clause.Target}, func(name pytree.Ident) { names = append(names, name.Name) })
	}
	at, outer, shadows := in.at(e), in.scope, in.scope.inner(names)
	for _, name := range names {
		// The first source is evaluated outside, where the name may mean something else.
		if c := outer.find(name); c != nil {
			shadows.variables[name].value = c.value
		}
	}
	in.scope = shadows
	defer func() { in.scope = outer }()
	if e.Kind == pytree.DictOf {
		result := in.newDict(&entries{})
		in.clauses(e.Clauses, func() { in.change(result, "__setitem__", at, in.argument(e.Key), in.argument(e.Value)) })
		return result
	}
	result := in.newList(tuple{})
	in.clauses(e.Clauses, func() { in.change(result, "append", at, in.argument(e.Value)) })
	if e.Kind == pytree.SetOf {
		return in.listOf(result.value, true)
	}
	return result
}

func (in *interpreter) clauses(clauses []pytree.Clause, yield func()) {
	if len(clauses) == 0 {
		yield()
		return
	}
	var filter func(tests []pytree.Expr)
	filter = func(tests []pytree.Expr) {
		if len(tests) == 0 {
			in.clauses(clauses[1:], yield)
			return
		}
		in.branch(in.test(tests[0]), in.at(tests[0]), func() { filter(tests[1:]) }, func() {})
	}
	in.iterate(clauses[0].Target, clauses[0].Iter, func() { filter(clauses[0].Ifs) }, nil)
}

func (in *interpreter) choose(test value, at diag.Location, yes, no func() value) value {
	result := &cell{}
	in.branch(test, at, func() { in.set(result, yes()) }, func() { in.set(result, no()) })
	if result.value == nil {
		return unknown{}
	}
	return result.value
}

func (in *interpreter) shortCircuit(e *pytree.Binary) value {
	left := in.eval(e.Left)
	first, second := func() value { return left }, func() value { return in.eval(e.Right) }
	if e.Op == "and" {
		first, second = second, first
	}
	return in.choose(left, in.at(e), first, second)
}

// bounds is a slice with its step left out. A bound is nil if it is not written.
type bounds struct{ lower, upper value }

func (in *interpreter) slice(e *pytree.Slice) value {
	var b bounds
	if e.Lower != nil {
		b.lower = in.eval(e.Lower)
	}
	if e.Upper != nil {
		b.upper = in.eval(e.Upper)
	}
	if e.Step != nil {
		in.eval(e.Step)
		b.lower = unknown{}
	}
	return &b
}

func (in *interpreter) subscript(self value, index argument, at diag.Location) value {
	c := &call{interpreter: in, self: self, name: "__getitem__", at: at, args: []argument{index}}
	if result, ok := c.try(); ok {
		return result
	}
	if _, ok := self.(method); ok {
		return method{self: self, name: "[]", at: at}
	}
	why := reason(self, at, "this subscript is not followed")
	in.release(why, self)
	return unknown{why}
}

func (in *interpreter) attribute(self value, name pytree.Ident, at diag.Location) value {
	nameAt := name.At.In(at.File)
	switch self := self.(type) {
	case unknown:
		return self
	case class:
		return in.classConstant(self, name, at)
	case module:
		return in.symbol(in.Names.Member(string(self), name.Name))
	case external:
		if self != "polars.col" {
			return in.external(string(self) + "." + name.Name)
		}
	}
	c := &call{interpreter: in, self: self, name: name.Name, at: nameAt}
	op, listed := operations[c.row()]
	if listed && op.params != property {
		return method{self, name.Name, nameAt}
	}
	if !listed {
		c.name, c.args = "__getattr__", []argument{{value: constant{kind: contract.String, text: name.Name, at: nameAt}, at: nameAt}}
	}
	if result, ok := c.try(); ok {
		return result
	}
	in.expose(self)
	return method{self, name.Name, nameAt}
}

// external is the value of a dotted name outside the project.
func (in *interpreter) external(name string) value {
	if short, ok := strings.CutPrefix(name, "pyarrow.lib."); ok {
		name = "pyarrow." + short
	}
	if op, ok := operations[name]; ok && op.params == property && functions[name] {
		result, _ := (&call{interpreter: in, name: name}).try()
		return result
	}
	return external(name)
}
