package frames

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// operation is a row of the table of what libraries do.
type operation struct {
	// params lists the parameters that run understands or that make no difference
	// to it, in order. "*rest" takes the other positional arguments, and "**" the
	// other keywords; "*" takes none, and what follows it is by keyword only. A call
	// with any other argument is not followed.
	params string
	// run returns nil if it cannot follow the call after all.
	run func(*call) value
}

// property stands as the params of an attribute that is not called.
const property = "."

// operations holds every row, by "owner.name".
var operations = map[string]operation{}

// modules are the owners whose rows are functions. The others' rows are methods.
var modules = setOf(strings.Fields(`builtins datetime functools logging textwrap typing duckdb numpy pandas polars polars.selectors
	pyarrow pyarrow.compute`))

// functions holds the keys of the rows that need no receiver.
var functions = map[string]bool{}

// define adds rows. A key may hold several names, with spaces between.
func define(owner string, rows map[string]operation) {
	for names, row := range rows {
		for name := range strings.FieldsSeq(names) {
			operations[owner+"."+name], functions[owner+"."+name] = row, modules[owner]
		}
	}
}

// argument is one argument of a call. name is empty unless it is a keyword, which key then spells.
type argument struct {
	name  string
	key   constant
	value value
	at    diag.Location
	// written is the value's own text, if the call spells it out.
	written diag.Location
}

// call is one use of an operation.
type call struct {
	*interpreter
	self value
	name string
	// at is the operation's name, and parens its arguments.
	at, parens diag.Location
	args       []argument
	// opaque means that there are more arguments, which are not known.
	opaque bool

	bound map[string]argument
	// rest and keywords are what "*rest" and "**" took.
	rest, keywords []argument
}

func (in *interpreter) argument(e python.Expr) argument {
	return argument{value: in.eval(e), at: in.at(e), written: in.at(e)}
}

// arguments evaluates a list with stars in it, and reports whether all were known.
func (in *interpreter) arguments(exprs []python.Expr) (args []argument, known bool) {
	known = true
	for _, e := range exprs {
		star, ok := e.(*python.Starred)
		if !ok {
			args = append(args, in.argument(e))
			continue
		}
		spread := in.argument(star.Value)
		spread.value = in.drain(spread.value, spread.at)
		all, ok := items(spread.value)
		if in.step(len(all)); !ok {
			known, all = false, tuple{spread.value}
		}
		for _, item := range all {
			args = append(args, argument{value: item, at: spread.at})
		}
	}
	return args, known
}

func (in *interpreter) call(e *python.Call) value {
	callee := in.eval(e.Func)
	defer in.trace.mute(onlyLogs(callee))()
	c := &call{interpreter: in, at: in.at(e.Func), parens: e.Parens.In(in.scope.file), name: python.Dotted(e.Func)}
	if attribute, ok := e.Func.(*python.Attribute); ok {
		c.at.Span, c.name = attribute.Attr.At, attribute.Attr.Name
	}
	args, known := in.arguments(e.Args)
	c.args, c.opaque = args, !known
	for _, keyword := range e.Keywords {
		c.addKeyword(keyword)
	}
	return c.apply(callee)
}

func (c *call) addKeyword(keyword python.Keyword) {
	v, at := c.eval(keyword.Value), keyword.At.In(c.scope.file)
	if name := keyword.Name; name.Name != "" {
		c.args = append(c.args, argument{name.Name, constant{kind: contract.String, text: name.Name, at: name.At.In(at.File)}, v, at, c.interpreter.at(keyword.Value)})
		return
	}
	spread, known := entriesOf(v)
	keys, ok := texts(v)
	if !known || !ok || slices.ContainsFunc(keys, func(key constant) bool { return key.text == "" }) {
		c.opaque, c.args = true, append(c.args, argument{value: v, at: at})
		return
	}
	for i, key := range keys {
		c.args = append(c.args, argument{name: key.text, key: key, value: spread.values[i], at: at})
	}
}

// with calls another function from within this call.
func (c *call) with(callee value, args ...argument) value {
	return (&call{interpreter: c.interpreter, name: c.name, at: c.at, args: args}).apply(callee)
}

func (c *call) apply(callee value) value {
	switch callee := callee.(type) {
	case *function:
		return c.invoke(callee)
	case external:
		name, unbound := strings.CutPrefix(string(callee), "builtins.str.")
		if c.name = name; unbound && len(c.args) > 0 {
			c.self, c.args = c.args[0].value, c.args[1:]
		}
	case method:
		c.self, c.name = callee.self, callee.name
	case transparent:
		if len(c.args) != 1 {
			return c.unfollowed(nil)
		}
		return c.args[0].value
	case dtype:
		if len(c.args) == 0 {
			return callee
		}
		c.name = callee.name + "()"
	default:
		return c.unfollowed(callee)
	}
	if result, ok := c.try(); ok {
		return result
	}
	return c.unlisted()
}

// row is the call's key in the table.
func (c *call) row() string {
	if c.self == nil {
		return c.name
	}
	return ownerOf(c.self) + "." + c.name
}

func ownerOf(v value) string {
	switch v := v.(type) {
	case *frame:
		return frameOwners[v.library]
	case *series:
		return seriesOwners[v.library]
	case *expr:
		return exprOwners[v.library]
	case view:
		return v.owner
	case external:
		return string(v)
	case *connection:
		return "duckdb.Connection"
	case *list:
		if v.unordered {
			return "set"
		}
		return "list"
	case tuple:
		return "tuple"
	case *dict:
		return "dict"
	case constant:
		if v.kind == contract.String {
			return "str"
		}
	case scalar:
		return "scalar"
	}
	return "object"
}

// try applies the call's row, if it has one that fits.
func (c *call) try() (value, bool) {
	c.drainArguments()
	row := c.row()
	op, ok := operations[row]
	if !ok || c.self == nil && !functions[row] || c.opaque || !c.bindTo(op.params) {
		return nil, false
	}
	if f, ok := c.self.(*frame); ok {
		c.noteScope(c.parens, f.shape())
	}
	c.traceCall()
	result := c.watch(op.run)
	c.traceResult(result)
	if result != nil && c.used != nil {
		c.used(row)
	}
	return result, result != nil
}

func (c *call) bindTo(params string) bool {
	names := strings.Fields(params)
	c.bound, c.rest, c.keywords = make(map[string]argument, len(c.args)), nil, nil
	next := 0
	for _, arg := range c.args {
		switch {
		case arg.name != "" && slices.Contains(names, arg.name):
			c.bound[arg.name] = arg
		case arg.name != "" && slices.Contains(names, "**"):
			c.keywords = append(c.keywords, arg)
		case arg.name != "" || next >= len(names) || names[next] == "*" || names[next] == "**":
			return false
		case names[next] == "*rest":
			c.rest = append(c.rest, arg)
		default:
			c.bound[names[next]] = arg
			next++
		}
	}
	return true
}

// arg returns a parameter's argument, or nil.
func (c *call) arg(name string) value { return c.bound[name].value }

// flag reads a boolean parameter, and reports whether its value is known.
func (c *call) flag(name string, otherwise bool) (yes, known bool) {
	if absent(c.arg(name)) {
		return otherwise, true
	}
	return truth(c.arg(name))
}

// is reports whether a boolean parameter is known to have the value want.
func (c *call) is(name string, want, otherwise bool) bool {
	yes, known := c.flag(name, otherwise)
	return known && yes == want
}

// option reads a string or integer parameter, and reports whether its value is known.
func (c *call) option(name, otherwise string) (string, bool) {
	if absent(c.arg(name)) {
		return otherwise, true
	}
	given, ok := c.arg(name).(constant)
	return given.text, ok
}

// given returns the arguments of the named parameters that were given, then those of "*rest".
func (c *call) given(names ...string) []argument {
	var args []argument
	for _, name := range names {
		if arg := c.bound[name]; !absent(arg.value) {
			args = append(args, argument{value: arg.value, at: arg.at})
		}
	}
	return append(args, c.rest...)
}

func (c *call) positional() []argument {
	return slices.DeleteFunc(slices.Clone(c.args), func(a argument) bool { return a.name != "" })
}

func (c *call) values() tuple { return valuesOf(c.args) }

func valuesOf(args []argument) tuple {
	all := make(tuple, len(args))
	for i, arg := range args {
		all[i] = arg.value
	}
	return all
}

// title names the operation in a message.
func (c *call) title() string {
	if name := c.name[strings.LastIndex(c.name, ".")+1:]; name != "" && name[0] != '_' {
		return strings.TrimSuffix(name, "()") + "()"
	}
	return "this"
}

// watch runs a row. A frame that comes of a faulty call is open, so that one
// cause gives one diagnostic. A lazy frame carries its faults until it is used.
func (c *call) watch(run func(*call) value) value {
	mark, missed := len(c.problems), len(c.missed)
	result := run(c)
	f, isFrame := result.(*frame)
	var pending []diag.Diagnostic
	source, _ := c.self.(*frame)
	if v, ok := c.self.(view); ok {
		source, _ = v.of.(*frame)
	}
	for _, from := range framesIn(append(c.values(), source)) {
		pending = append(pending, from.shape().pending...)
	}
	if !isFrame || f == source {
		return result
	}
	s := f.shape()
	if f.library == polarsLazy {
		pending, c.problems = diag.Sort(slices.Concat(pending, s.pending, c.problems[mark:])), c.problems[:mark]
	} else {
		c.flush(&shape{pending: pending})
		pending = nil
	}
	if len(c.missed) > missed {
		s = s.without(c.missed[missed:]...)
		s.open, s.why = true, cmp.Or(s.why, cause(c.at, "this names a column that is not there"))
	}
	if s != f.shape() || len(pending)+len(s.pending) > 0 {
		s = s.clone()
		s.pending = pending
		c.set(&f.cell, s)
	}
	return result
}

func framesIn(values tuple) []*frame {
	var frames []*frame
	for _, v := range values {
		all, _ := members(v)
		for _, item := range append(slices.Clip(all), v) {
			if f, ok := item.(*frame); ok && f != nil {
				frames = append(frames, f)
			}
		}
	}
	return frames
}
