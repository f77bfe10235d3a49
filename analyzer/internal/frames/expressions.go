package frames

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

func (in *interpreter) eval(e python.Expr) value {
	in.step(1)
	at := in.at(e)
	in.trace.move(at)
	switch e := e.(type) {
	case *python.Name:
		return in.name(e)
	case *python.Attribute:
		return in.attribute(in.eval(e.Value), e.Attr, at)
	case *python.Call:
		return in.call(e)
	case *python.Subscript:
		return in.subscript(in.eval(e.Value), in.argument(e.Index), at)
	case *python.Slice:
		return in.slice(e)
	case *python.Binary:
		if e.Op == "and" || e.Op == "or" {
			return in.shortCircuit(e)
		}
		return in.binary(e.Op, in.eval(e.Left), in.eval(e.Right), at)
	case *python.Unary:
		return in.unary(e.Op, in.eval(e.Value), at)
	case *python.Compare:
		return in.compare(e)
	case *python.IfExp:
		return in.choose(in.test(e.Test), at, func() value { return in.eval(e.Body) }, func() value { return in.eval(e.Else) })
	case *python.Named:
		v := in.eval(e.Value)
		in.assign(e.Target, v, at)
		return v
	case *python.Lambda:
		return in.lambda(e)
	case *python.Comprehension:
		return in.comprehension(e)
	case *python.BadExpr:
		return in.halfTyped(e.Parts, at)
	}
	return in.literal(e, at)
}

func (in *interpreter) literal(e python.Expr, at diag.Location) value {
	switch e := e.(type) {
	case *python.String:
		if e.Bytes {
			return typed(contract.Of(contract.Binary))
		}
		if !e.Inexact {
			return constant{contract.String, e.Value, at, []piece{{0, at.File, e}}}
		}
	case *python.Number:
		if kind, ok := numberKinds[e.Kind]; ok {
			return constant{kind: kind, text: e.Text, at: at}
		}
	case *python.Bool:
		return constant{kind: contract.Bool, text: boolean(e.Value).text, at: at}
	case *python.None:
		return constant{kind: contract.Null, at: at}
	case *python.FString:
		return in.formatted(e)
	case *python.Tuple:
		return in.sequence(e.Items, at)
	case *python.List:
		return in.listOf(in.sequence(e.Items, at), false)
	case *python.Set:
		return in.listOf(in.sequence(e.Items, at), true)
	case *python.Dict:
		return in.dictionary(e)
	}
	return in.skip(e, "this expression")
}

var numberKinds = map[python.NumberKind]contract.Kind{python.Int: contract.Int64, python.Float: contract.Float64}

// sequence evaluates the items of a display, to a tuple if their number is known.
func (in *interpreter) sequence(exprs []python.Expr, at diag.Location) value {
	args, known := in.arguments(exprs)
	if !known {
		u := unknown{reason(valuesOf(args), at, "the items of this are not known")}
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

func (in *interpreter) dictionary(e *python.Dict) value {
	content, known := &entries{}, true
	var seen, keys tuple
	for _, item := range e.Items {
		more := &entries{}
		if item.Key != nil {
			more.keys, more.values = tuple{in.eval(item.Key)}, tuple{in.eval(item.Value)}
		} else {
			spread := in.eval(item.Value)
			if content, ok := entriesOf(spread); ok {
				more = content
			} else {
				known, keys = false, append(keys, spread)
			}
		}
		keys = append(keys, more.keys...)
		for i, key := range more.keys {
			known, seen = content.put(key, more.values[i]) && known, append(seen, more.values[i])
		}
	}
	if !known {
		u := unknown{reason(keys, in.at(e), "the keys of this are not known")}
		in.escape(u.why, seen...)
		return u
	}
	return in.newDict(content)
}

// comprehension fills a list or a dictionary as the loops that it stands for would.
// Of a generator, only the first source is evaluated before it is read.
func (in *interpreter) comprehension(e *python.Comprehension) value {
	if len(e.Clauses) == 0 {
		return in.skip(e, "this expression")
	}
	var names []string
	for _, clause := range e.Clauses {
		python.Bindings(&python.For{Target: clause.Target}, func(name python.Ident) { names = append(names, name.Name) })
	}
	at, source, own := in.at(e), in.eval(e.Clauses[0].Iter), in.scope.inner(names)
	loop := func(yield func()) { in.within(own, func() { in.clauses(source, e.Clauses, yield) }) }
	switch e.Kind {
	case python.Generator:
		return in.newIterator(func(visit func(value)) {
			reader := in.scope
			loop(func() {
				if item := in.eval(e.Value); !in.dead {
					in.within(reader, func() { visit(item) })
				}
			})
		})
	case python.DictOf:
		result := in.newDict(&entries{})
		loop(func() { in.change(result, "__setitem__", at, in.argument(e.Key), in.argument(e.Value)) })
		return result
	}
	result := in.newList(tuple{})
	loop(func() { in.change(result, "append", at, in.argument(e.Value)) })
	if e.Kind == python.SetOf {
		return in.listOf(result.value, true)
	}
	return result
}

// clauses runs the loops of a comprehension. source is what the first goes over.
func (in *interpreter) clauses(source value, clauses []python.Clause, yield func()) {
	var filter func(tests []python.Expr)
	filter = func(tests []python.Expr) {
		switch {
		case len(tests) > 0:
			in.branch(in.test(tests[0]), in.at(tests[0]), func() { filter(tests[1:]) }, func() {})
		case len(clauses) > 1:
			in.clauses(in.eval(clauses[1].Iter), clauses[1:], yield)
		default:
			yield()
		}
	}
	at := in.at(clauses[0].Iter)
	in.each(source, at, func(item value) {
		in.assign(clauses[0].Target, item, at)
		filter(clauses[0].Ifs)
	})
}

func (in *interpreter) choose(test value, at diag.Location, yes, no func() value) value {
	result := &cell{}
	in.branch(test, at, func() { in.set(result, yes()) }, func() { in.set(result, no()) })
	if result.value == nil {
		return unknown{}
	}
	return result.value
}

func (in *interpreter) shortCircuit(e *python.Binary) value {
	left := in.eval(e.Left)
	first, second := func() value { return left }, func() value { return in.eval(e.Right) }
	if e.Op == "and" {
		first, second = second, first
	}
	return in.choose(left, in.at(e), first, second)
}

// bounds is a slice with its step left out. A bound is nil if it is not written.
type bounds struct{ lower, upper value }

func (in *interpreter) slice(e *python.Slice) value {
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
	why := reason(tuple{self, index.value}, at, "this subscript is not followed")
	in.release(why, self)
	return unknown{why}
}

func (in *interpreter) attribute(self value, name python.Ident, at diag.Location) value {
	nameAt := name.At.In(at.File)
	switch self := self.(type) {
	case unknown:
		return in.trace.attributeOf(self, name.Name)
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
	if !listed && pandasAttributes[ownerOf(self)][name.Name] {
		c.traceHidden()
	} else if !listed {
		c.name, c.args = "__getattr__", []argument{{value: constant{kind: contract.String, text: name.Name, at: nameAt}, at: nameAt}}
	}
	if result, ok := c.try(); ok {
		return result
	}
	in.trace.move(nameAt)
	defer in.trace.ignoreNames(isExpression(self) || isBlindMethod(self, name.Name))()
	in.expose(method{self, name.Name, nameAt})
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
