package declare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/foreign"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

func (e *evaluator) call(in place, n *python.Call) value {
	c := e.arguments(in, n)
	var callee value
	if method, ok := n.Func.(*python.Attribute); ok {
		receiver := e.eval(in, method.Value).value
		if v := e.method(in, n, receiver, method.Attr.Name, c); v != nil {
			return v
		}
		callee = e.attribute(in, receiver, method.Attr)
	} else {
		callee = e.eval(in, n.Func).value
	}
	switch callee := callee.(type) {
	case *call:
		if callee.partial {
			return callee.with(c)
		}
	case named:
		return undefined{name: callee.name, at: callee.at}
	case undefined, broken:
		return callee
	case external:
		c.callee = callee
		if v := e.construct(in, n, c); v != nil {
			return v
		}
		return in.libraryCall(n, c)
	case unknown:
		if whole := callee.completed(c); whole != nil {
			return in.libraryCall(n, whole)
		}
	}
	return in.unknown(n, "this call happens when the code runs")
}

func (e *evaluator) arguments(in place, n *python.Call) *call {
	c := &call{}
	c.args, c.spread = e.spread(in, n.Args)
	for _, given := range n.Keywords {
		it := e.eval(in, given.Value)
		if given.Name.Name != "" {
			c.keywords = append(c.keywords, keyword{in.name(given.Name.Name, given.Name.At), it})
			continue
		}
		d, ok := it.value.(*mapping)
		for i := 0; ok && i < len(d.keys); i++ {
			var name pipeline.Name
			name, ok = nameOf(d.keys[i])
			if ok {
				c.keywords = append(c.keywords, keyword{name, d.values[i]})
			}
		}
		if !ok {
			c.spread = &item{in.computed(given.Value, it.value), it.at}
		}
	}
	return c
}

// with completes a partial call.
func (c *call) with(more *call) *call {
	kept := slices.DeleteFunc(slices.Clone(c.keywords), func(k keyword) bool {
		return slices.ContainsFunc(more.keywords, func(later keyword) bool { return later.name.Text == k.name.Text })
	})
	whole := &call{callee: c.callee, args: slices.Concat(c.args, more.args), keywords: append(kept, more.keywords...), spread: c.spread}
	if more.spread != nil {
		whole.spread = more.spread
	}
	return whole
}

// construct evaluates a call of a library's name, and returns nil where it cannot.
func (e *evaluator) construct(in place, n *python.Call, c *call) value {
	switch {
	case c.callee.library() == "lakepact" && (c.callee != "lakepact.Decimal" || len(c.args) != 1):
		return c
	case foreign.Owns(string(c.callee)):
	case c.spread != nil:
		return in.computed(n, c.spread.value)
	case c.callee.library() == "datetime":
		return temporal(c)
	case c.callee == "functools.partial" && len(c.args) > 0:
		if callee, ok := c.args[0].value.(external); ok && callee.library() == "lakepact" {
			return &call{callee: callee, args: c.args[1:], keywords: c.keywords, partial: true}
		}
	case c.callee == "builtins.dict" && len(c.args) == 0:
		var d mapping
		for _, k := range c.keywords {
			d.keys, d.values = append(d.keys, item{&text{Name: k.name, scope: in.scope}, k.name.At}), append(d.values, k.item)
		}
		return &d
	case len(c.keywords) > 0:
	case c.callee == "builtins.range":
		return countOf(c.args, in.locate(n.At))
	case (c.callee == "typing.NewType" || c.callee == "typing.TypeAliasType" || c.callee == "typing.cast") && len(c.args) == 2:
		return c.args[1].value
	case len(c.args) == 1:
		return e.convert(in, n, c.callee, c.args[0].value)
	}
	return nil
}

// convert evaluates a function of one argument, and returns nil where it cannot.
func (e *evaluator) convert(in place, n *python.Call, callee external, v value) value {
	items, iterable := e.elements(v)
	s, printable := str(v)
	switch callee {
	case "builtins.tuple", "builtins.list":
		if iterable {
			return &sequence{items, callee == "builtins.list"}
		}
	case "builtins.frozenset", "builtins.set":
		if iterable {
			return asSet(&sequence{items, callee == "builtins.set"})
		}
	case "builtins.sorted":
		if iterable {
			return sorted(items)
		}
	case "builtins.str":
		if printable {
			return in.text(n, s)
		}
	case "uuid.UUID":
		if _, err := contract.Text(s).Key(contract.Of(contract.UUID)); err == nil {
			return in.text(n, s)
		}
	case "textwrap.dedent":
		if text, ok := pyconst.String(s).Dedent(); ok && printable {
			return in.text(n, text.Text)
		}
	case "inspect.cleandoc":
		if printable {
			return in.text(n, cleanDoc(s))
		}
	case "typing.get_args":
		if g, ok := v.(*generic); ok && g.origin == "typing.Literal" {
			return &sequence{items: g.args}
		}
	case "builtins.float", "decimal.Decimal", "lakepact.Decimal", "builtins.int":
		if c, ok := pyconst.ParseNumber(cmp.Or(numberKinds[callee], contract.Decimal), s); ok {
			return c
		}
	}
	return nil
}

var numberKinds = map[external]contract.Kind{"builtins.float": contract.Float64, "builtins.int": contract.Int64}

// sorted sorts strings, moments or numbers, and returns nil for anything else.
func sorted(items []item) value {
	items, known := pyconst.Sorted(items, func(it item) pyconst.Value {
		if m, ok := plain(it.value).(moment); ok {
			return pyconst.String(string(m))
		}
		return constant(plain(it.value))
	})
	if !known {
		return nil
	}
	return &sequence{items, true}
}

// countOf evaluates range(…), and returns nil where it cannot.
func countOf(args []item, at diag.Location) value {
	all, ok := pyconst.Range(constants(args), maxItems)
	if !ok {
		return nil
	}
	var counted sequence
	for _, n := range all {
		counted.items = append(counted.items, item{n, at})
	}
	return &counted
}

// method evaluates a method of a string or a dict, and returns nil where it cannot.
func (e *evaluator) method(in place, n *python.Call, receiver value, name string, c *call) value {
	if c.spread != nil || len(c.keywords) > 0 {
		return nil
	}
	switch r := receiver.(type) {
	case *mapping:
		return r.view(name)
	case moment:
		if name == "isoformat" && len(c.args) == 0 {
			return in.text(n, strings.Replace(string(r), " ", "T", 1))
		}
	case *text:
		return e.stringMethod(in, n, constant(r), name, c.args)
	}
	return nil
}

func (e *evaluator) stringMethod(in place, n *python.Call, self pyconst.Value, name string, args []item) value {
	switch name {
	case "split":
		parts, ok := self.Split(constants(args))
		if !ok {
			return nil
		}
		list := &sequence{mutable: true}
		for _, part := range parts {
			list.items = append(list.items, item{in.text(n, part), in.locate(n.At)})
		}
		return list
	case "join":
		if len(args) != 1 {
			return nil
		}
		items, ok := e.elements(args[0].value)
		if !ok {
			return nil
		}
		args = items
	}
	if c, ok := self.Method(name, constants(args), diag.Location{}); ok {
		return in.result(n, c)
	}
	return nil
}

func (d *mapping) view(name string) value {
	switch name {
	case "keys":
		return &sequence{items: d.keys}
	case "values":
		return &sequence{items: d.values}
	case "items":
		var pairs sequence
		for i, key := range d.keys {
			pairs.items = append(pairs.items, item{&sequence{items: []item{key, d.values[i]}}, key.at})
		}
		return &pairs
	}
	return nil
}

// cleanDoc removes the indentation that a text has from its place in the code.
func cleanDoc(doc string) string {
	lines := strings.Split(doc, "\n")
	margin := len(doc)
	for _, line := range lines[1:] {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			margin = min(margin, len(line)-len(rest))
		}
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(margin, len(lines[i])):]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
