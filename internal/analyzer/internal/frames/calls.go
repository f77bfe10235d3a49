package frames

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// Argument is one argument of a call. Name is empty unless it is a keyword, which Key then spells.
type Argument struct {
	Name  string
	Key   Constant
	Value Value
	At    diag.Location
	// Written is the value's own text, if the call spells it out.
	Written diag.Location
}

// Call is one use of an operation.
type Call struct {
	*Interpreter
	Self Value
	Name string
	// At is the operation's name, and Parens its arguments.
	At, Parens diag.Location
	Args       []Argument
	// opaque means that there are more arguments, which are not known.
	opaque bool

	Bound map[string]Argument
	// Rest and Keywords are what "*rest" and "**" took.
	Rest, Keywords []Argument
	// merged has the formula of each pair of keys of the join that it makes.
	merged []*formula
}

func (in *Interpreter) argument(e python.Expr) Argument {
	return Argument{Value: in.eval(e), At: in.at(e), Written: in.at(e)}
}

// arguments evaluates a list with stars in it, and reports whether all were known, and their order.
func (in *Interpreter) arguments(exprs []python.Expr) (args []Argument, known bool, order Order) {
	known = true
	for _, e := range exprs {
		star, ok := e.(*python.Starred)
		if !ok {
			args = append(args, in.argument(e))
			continue
		}
		spread := in.argument(star.Value)
		spread.Value = in.drain(spread.Value, spread.At)
		all, ok := ItemsOf(spread.Value)
		order.isDoubted = order.isDoubted || DoubtsOrder(spread.Value)
		in.Step(len(all))
		if !ok {
			known, all = false, Tuple{spread.Value}
		}
		for _, item := range all {
			args = append(args, Argument{Value: item, At: spread.At})
		}
	}
	return args, known, order
}

func (in *Interpreter) call(e *python.Call) Value {
	callee := in.eval(e.Func)
	if onlyLogs(callee) {
		in.Trace.logs(e)
	}
	c := &Call{Interpreter: in, At: in.at(e.Func), Parens: e.Parens.In(in.scope.file), Name: pytree.Dotted(e.Func)}
	if attribute, ok := e.Func.(*python.Attribute); ok {
		c.At.Span, c.Name = attribute.Attr.At, attribute.Attr.Name
	}
	args, known, order := in.arguments(e.Args)
	c.Args, c.opaque = args, !known || order.isDoubted && takesByPosition(callee)
	for _, keyword := range e.Keywords {
		c.addKeyword(keyword)
	}
	return c.apply(callee)
}

func (c *Call) addKeyword(keyword python.Keyword) {
	v, at := c.eval(keyword.Value), keyword.At.In(c.scope.file)
	if name := keyword.Name; name.Name != "" {
		c.Args = append(c.Args, Argument{name.Name, pyconst.Word(name.Name, name.At.In(at.File)), v, at, c.Interpreter.at(keyword.Value)})
		return
	}
	spread, known := EntriesOf(v)
	keys, ok := TextsOf(v)
	if !known || !ok || slices.ContainsFunc(keys, func(key Constant) bool { return key.Text == "" }) {
		c.opaque, c.Args = true, append(c.Args, Argument{Value: v, At: at})
		return
	}
	for i, key := range keys {
		c.Args = append(c.Args, Argument{Name: key.Text, Key: key, Value: spread.Values[i], At: at})
	}
}

// CallOther calls another function from within this call.
func (c *Call) CallOther(callee Value, args ...Argument) Value {
	return (&Call{Interpreter: c.Interpreter, Name: c.Name, At: c.At, Args: args}).apply(callee)
}

func (c *Call) apply(callee Value) Value {
	switch callee := callee.(type) {
	case *Function:
		return c.invoke(callee)
	case boundMethod:
		return c.invokeMethod(callee)
	case class:
		return c.construct(callee)
	case External:
		if result := c.ownOperation(callee); result != nil {
			return result
		}
		name, unbound := strings.CutPrefix(string(callee), "builtins.str.")
		c.Name = name
		if unbound && len(c.Args) > 0 {
			c.Self, c.Args = c.Args[0].Value, c.Args[1:]
		}
		if result := c.intercepted(); result != nil {
			return result
		}
	case Method:
		c.Self, c.Name = callee.Self, callee.Name
	case View:
		if p, ok := callee.Detail.(partial); ok {
			return c.complete(p)
		}
		if _, isCallable := c.Libraries.rows[callee.Owner+".__call__"]; !isCallable {
			return c.unfollowed(callee)
		}
		c.Self, c.Name = callee, "__call__"
	case transparent:
		if len(c.Args) != 1 {
			return c.unfollowed(nil)
		}
		return c.Args[0].Value
	case DType:
		if len(c.Args) == 0 {
			return callee
		}
		c.Name = callee.name + "()"
	default:
		return c.unfollowed(callee)
	}
	if result, ok := c.try(); ok {
		return result
	}
	return c.unlisted()
}

// intercepted is the result of a function that the library of its first argument follows, or nil.
func (c *Call) intercepted() Value {
	if c.Self != nil || c.opaque || len(c.Args) == 0 {
		return nil
	}
	var kind *Kind
	switch first := c.Args[0].Value.(type) {
	case *Expr:
		kind = first.Kind
	case *Series:
		kind = first.Kind
	}
	if kind == nil || kind.Intercept == nil {
		return nil
	}
	return kind.Intercept(c)
}

// Row is the call's key in the table.
func (c *Call) Row() string {
	if c.Self == nil {
		return c.Name
	}
	return OwnerOf(c.Self) + "." + c.Name
}

// OwnerOf names the owner of the rows of a value's methods.
func OwnerOf(v Value) string {
	switch v := v.(type) {
	case *Frame:
		return v.Kind.Frame
	case *Series:
		return v.Kind.Series
	case *Expr:
		return v.Kind.Expr
	case View:
		return v.Owner
	case External:
		return string(v)
	case *connection:
		return v.owner
	case *List:
		if v.unordered {
			return "set"
		}
		return "list"
	case Tuple:
		return "tuple"
	case *Dict:
		return "dict"
	case Constant:
		if v.Kind == contract.String {
			return "str"
		}
	case Scalar:
		return "scalar"
	}
	return "object"
}

// try applies the call's row, if it has one that fits.
func (c *Call) try() (Value, bool) {
	c.drainArguments()
	row := c.Row()
	c.checkSettings(row)
	if first := c.Libraries.first[row]; first != nil {
		if result := first(c); result != nil {
			return result, true
		}
	}
	op, ok := c.Libraries.rows[row]
	if !ok || c.Self == nil && !c.Libraries.functions[row] || c.opaque || !c.bindTo(op.Params) {
		return nil, false
	}
	if f, ok := c.Self.(*Frame); ok {
		c.NoteScope(c.Parens, f.Shape())
	}
	c.traceCall()
	given := c.rowsGiven()
	result := c.watchOthers(op.Run)
	c.countReaders(given, result)
	c.traceResult(result)
	if result != nil && c.used != nil {
		c.used(row)
	}
	return result, result != nil
}

// Title names the operation in a message.
func (c *Call) Title() string { return cmp.Or(c.written(), "this") }

// written is the operation as code calls it, or "" for one such as a subscript, which code does not name.
func (c *Call) written() string {
	if name := c.Name[strings.LastIndex(c.Name, ".")+1:]; name != "" && name[0] != '_' {
		return strings.TrimSuffix(name, "()") + "()"
	}
	return ""
}

// watch runs a row. A frame that comes of a faulty call is open, so that one
// cause gives one diagnostic. A lazy frame carries its faults until it is used.
func (c *Call) watch(run func(*Call) Value) Value {
	mark, missed := len(c.problems), len(c.missed)
	result := run(c)
	f, isFrame := result.(*Frame)
	var pending []diag.Diagnostic
	source := c.receiver()
	for _, from := range FramesIn(append(c.Values(), source)) {
		pending = append(pending, from.Shape().pending...)
	}
	if !isFrame || f == source {
		return result
	}
	s := f.Shape()
	if f.Kind.Lazy {
		pending, c.problems = diag.Sort(slices.Concat(pending, s.pending, c.problems[mark:])), c.problems[:mark]
	} else {
		c.Flush(&Shape{pending: pending})
		pending = nil
	}
	if len(c.missed) > missed {
		s = s.Without(c.missed[missed:]...)
		s = s.Opened(Because(c.At, "this names a column that is not there"))
	}
	if s != f.Shape() || len(pending)+len(s.pending) > 0 {
		s = s.Clone()
		s.pending = pending
		c.Set(&f.Cell, s)
	}
	return result
}
