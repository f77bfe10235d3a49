package frames

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

func (in *Interpreter) eval(e python.Expr) Value {
	defer in.Trace.enter(e)()
	v := in.compute(e)
	if in.Detail {
		in.noteExpression(e, v)
	}
	return v
}

func (in *Interpreter) compute(e python.Expr) Value {
	in.Step(1)
	at := in.at(e)
	in.Trace.Move(at)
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
		return in.choose(in.test(e.Test), at, func() Value { return in.eval(e.Body) }, func() Value { return in.eval(e.Else) })
	case *python.Named:
		v := in.eval(e.Value)
		in.assign(e.Target, v, at)
		return v
	case *python.Lambda:
		return in.lambda(e)
	case *python.Comprehension:
		return in.comprehension(e)
	case *python.Await:
		return in.await(e)
	case *python.Yield:
		return in.suspend(e)
	case *python.BadExpr:
		return in.unparsed(e.Parts, at)
	}
	return in.literal(e, at)
}

func (in *Interpreter) literal(e python.Expr, at diag.Location) Value {
	if s, ok := e.(*python.String); ok && s.Bytes {
		return ScalarOf(contract.Of(contract.Binary))
	}
	if c, ok := pyconst.Literal(e, at); ok {
		return c
	}
	switch e := e.(type) {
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

// sequence evaluates the items of a display, to a tuple if their number is known.
func (in *Interpreter) sequence(exprs []python.Expr, at diag.Location) Value {
	args, known, order := in.arguments(exprs)
	if !known {
		u := Unknown{Reason(ValuesOf(args), at, "the items of this are not known")}
		in.Escape(u.Why, ValuesOf(args)...)
		return u
	}
	return in.tupleInOrder(ValuesOf(args), order)
}

func (in *Interpreter) listOf(content Value, unordered bool) Value {
	if l, isList := content.(*List); isList && unordered {
		content = l.Value
	}
	all, ok := content.(Tuple)
	if !ok {
		return content
	}
	if unordered {
		distinct := &Entries{}
		for _, item := range all {
			in.Step(len(distinct.Keys) / 16)
			if !distinct.put(item, nil) {
				return Unknown{}
			}
		}
		all = distinct.Keys
	}
	l := in.NewList(all)
	l.unordered = unordered
	return l
}

func (in *Interpreter) dictionary(e *python.Dict) Value {
	content, known := &Entries{}, true
	var seen, keys, spreads Tuple
	for _, item := range e.Items {
		more := &Entries{}
		if item.Key != nil {
			more.Keys, more.Values = Tuple{in.eval(item.Key)}, Tuple{in.eval(item.Value)}
		} else {
			spread := in.eval(item.Value)
			if content, ok := EntriesOf(spread); ok {
				more, spreads = content, append(spreads, spread)
			} else {
				known, keys = false, append(keys, spread)
			}
		}
		keys = append(keys, more.Keys...)
		for i, key := range more.Keys {
			known, seen = content.put(key, more.Values[i]) && known, append(seen, more.Values[i])
		}
	}
	if !known {
		u := Unknown{Reason(keys, in.at(e), "the keys of this are not known")}
		in.Escape(u.Why, seen...)
		return u
	}
	d := in.NewDict(content)
	d.order = mixedOrder(spreads...)
	return d
}

// comprehension fills a list or a dictionary as the loops that it stands for would.
// Of a generator, only the first source is evaluated before it is read.
func (in *Interpreter) comprehension(e *python.Comprehension) Value {
	if len(e.Clauses) == 0 {
		return in.skip(e, "this expression")
	}
	var names []string
	for _, clause := range e.Clauses {
		pytree.Bindings(&python.For{Target: clause.Target}, func(name python.Ident) { names = append(names, name.Name) })
	}
	at, source, own := in.at(e), in.eval(e.Clauses[0].Iter), in.scope.inner(names)
	loop := func(yield func()) { in.within(own, func() { in.clauses(source, e.Clauses, yield) }) }
	switch e.Kind {
	case python.Generator:
		return in.newIterator(func(visit func(Value)) {
			reader := in.scope
			loop(func() {
				item := in.eval(e.Value)
				if !in.ended {
					in.within(reader, func() { visit(item) })
				}
			})
		})
	case python.DictOf:
		result := in.NewDict(&Entries{})
		loop(func() { in.change(result, "__setitem__", at, in.argument(e.Key), in.argument(e.Value)) })
		return result
	}
	result := in.NewList(Tuple{})
	loop(func() { in.change(result, "append", at, in.argument(e.Value)) })
	if e.Kind == python.SetOf {
		return in.listOf(result.Value, true)
	}
	return result
}

// clauses runs the loops of a comprehension. source is what the first goes over.
func (in *Interpreter) clauses(source Value, clauses []python.Clause, yield func()) {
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
	in.each(source, at, func(item Value) {
		in.assign(clauses[0].Target, item, at)
		filter(clauses[0].Ifs)
	})
}

func (in *Interpreter) choose(test Value, at diag.Location, yes, no func() Value) Value {
	result := &Cell{}
	in.branch(test, at, func() { in.Set(result, yes()) }, func() { in.Set(result, no()) })
	if result.Value == nil {
		return Unknown{}
	}
	return result.Value
}

func (in *Interpreter) shortCircuit(e *python.Binary) Value {
	left := in.eval(e.Left)
	first, second := func() Value { return left }, func() Value { return in.eval(e.Right) }
	if e.Op == "and" {
		first, second = second, first
	}
	return in.choose(left, in.at(e), first, second)
}

// Bounds is a slice with its step left out. A bound is nil if it is not written.
type Bounds struct{ Lower, Upper Value }

func (in *Interpreter) slice(e *python.Slice) Value {
	var b Bounds
	if e.Lower != nil {
		b.Lower = in.eval(e.Lower)
	}
	if e.Upper != nil {
		b.Upper = in.eval(e.Upper)
	}
	if e.Step != nil {
		in.eval(e.Step)
		b.Lower = Unknown{}
	}
	return &b
}

func (in *Interpreter) subscript(self Value, index Argument, at diag.Location) Value {
	c := &Call{Interpreter: in, Self: self, Name: "__getitem__", At: at, Args: []Argument{index}}
	if result, ok := c.try(); ok {
		return result
	}
	if _, ok := self.(Method); ok {
		return Method{Self: self, Name: "[]", At: at}
	}
	why := Reason(Tuple{self, index.Value}, at, "this subscript is not followed")
	in.release(why, self)
	return Unknown{why}
}

func (in *Interpreter) attribute(self Value, name python.Ident, at diag.Location) Value {
	nameAt := name.At.In(at.File)
	switch self := self.(type) {
	case Unknown:
		return in.Trace.attributeOf(self, name.Name)
	case class:
		return in.attributeOfObject(self, self, name, at)
	case subclass:
		return in.attributeOfObject(self, self.class, name, at)
	case *instance:
		return in.attributeOfObject(self, self.class, name, at)
	case module:
		return in.symbol(in.Names.Member(string(self), name.Name))
	case External:
		if !in.Libraries.functions[string(self)+".__getattr__"] {
			return in.external(string(self) + "." + name.Name)
		}
	}
	c := &Call{Interpreter: in, Self: self, Name: name.Name, At: nameAt}
	op, listed := in.Libraries.rows[c.Row()]
	if listed && op.Params != Property {
		return Method{self, name.Name, nameAt}
	}
	if !listed && in.Libraries.reserved[OwnerOf(self)][name.Name] {
		c.traceHidden()
	} else if !listed {
		c.Name, c.Args = "__getattr__", []Argument{{Value: pyconst.Word(name.Name, nameAt), At: nameAt}}
	}
	if result, ok := c.try(); ok {
		return result
	}
	in.Trace.Move(nameAt)
	defer in.Trace.ignoreNames(isExpression(self) || methodIgnoresName(self, name.Name))()
	in.Expose(Method{self, name.Name, nameAt})
	return Method{self, name.Name, nameAt}
}

// external is the value of a dotted name outside the project.
func (in *Interpreter) external(name string) Value {
	if library := in.Libraries.libraryOf(name); library.Alias != "" && strings.HasPrefix(name, library.Alias) {
		name = library.Name + "." + name[len(library.Alias):]
	}
	if in.Libraries.functions[name] && in.Libraries.rows[name].Params == Property {
		result, _ := (&Call{Interpreter: in, Name: name}).try()
		return result
	}
	return External(name)
}
