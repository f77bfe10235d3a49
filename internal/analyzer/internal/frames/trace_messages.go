package frames

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/parsers/python"
)

// A rename may change what a message says, but not whether its code finds a column. So the trace is muted only
// for the operations whose result goes straight into a message, and not for those that other code looks into.

// onlyLogs reports whether a function's arguments end in a message.
func onlyLogs(callee Value) bool {
	name, _ := callee.(External)
	return name == "builtins.print" || name == "warnings.warn" || strings.HasPrefix(string(name), "logging.")
}

// enter says which expression's own operation is followed, until its result is called. It is nil for statements.
func (t *Trace) enter(e python.Expr) (leave func()) {
	if t == nil {
		return func() {}
	}
	outer := t.inMessage
	t.inMessage = t.shown[e]
	return func() { t.inMessage = outer }
}

// logs notes that the call which is being followed makes a message of its arguments.
func (t *Trace) logs(call *python.Call) {
	if t == nil {
		return
	}
	t.inMessage = true
	if !slices.ContainsFunc(call.Args, isPickingFormat) {
		t.show(call.Args...)
	}
}

var (
	// pickingFormat matches a format that takes a part of a value by its name, as in %(a)s, {0[a]} or {row.a}.
	pickingFormat = regexp.MustCompile(`%\(|\{[^}:]*[\[.]`)
	// showingFunctions are those of Python that take no part of a value by its name.
	showingFunctions = Words("dict len list repr round set sorted str tuple")
)

func isPickingFormat(e python.Expr) bool {
	text, isString := e.(*python.String)
	return isString && pickingFormat.MatchString(text.Value)
}

func isPlainFormat(e python.Expr) bool {
	_, isString := e.(*python.String)
	return isString && !isPickingFormat(e)
}

// show notes that the values of some expressions only go into a message.
func (t *Trace) show(exprs ...python.Expr) {
	for _, e := range exprs {
		switch e := e.(type) {
		case *python.Attribute:
			t.shown[e] = true
		case *python.Formatted:
			t.show(e.Value)
		case *python.FString:
			t.shown[e] = true
			t.show(e.Parts...)
		case *python.Tuple:
			t.show(e.Items...)
		case *python.List:
			t.show(e.Items...)
		case *python.Binary:
			if e.Op != "%" || isPlainFormat(e.Left) {
				t.shown[e] = true
				t.show(e.Left, e.Right)
			}
		case *python.Call:
			t.showCall(e)
		}
	}
}

// showCall passes over a call that may be given a name, or code.
func (t *Trace) showCall(call *python.Call) {
	method, isMethod := call.Func.(*python.Attribute)
	switch {
	case showingFunctions[pytree.Dotted(call.Func)] && len(call.Keywords) == 0, isMethod && isPlainFormat(method.Value):
		t.shown[call] = true
		t.show(call.Args...)
	case isMethod && takesOnlyNumbers(call):
		t.shown[call] = true
		t.show(method, method.Value)
	}
}

func argumentsOf(call *python.Call) []python.Expr {
	args := slices.Clone(call.Args)
	for _, keyword := range call.Keywords {
		args = append(args, keyword.Value)
	}
	return args
}

func takesOnlyNumbers(call *python.Call) bool {
	return !slices.ContainsFunc(argumentsOf(call), func(e python.Expr) bool {
		_, isNumber := e.(*python.Number)
		_, isBool := e.(*python.Bool)
		return !isNumber && !isBool
	})
}

// followFailure looks into what a raise or an assert says, for an editor. It leaves no effect on the code after it.
func (in *Interpreter) followFailure(message python.Expr) {
	if !in.Detail || in.ended || message == nil {
		return
	}
	parts := []python.Expr{message}
	if call, isCall := message.(*python.Call); isCall && isClassName(call.Func) {
		parts = argumentsOf(call)
	}
	if in.Trace != nil {
		in.Trace.show(parts...)
	}
	before, silent := in.fork(in.at(message)), in.silent
	in.Quietly(func() { in.arguments(parts) })
	in.rewind(before)
	in.silent = silent
}

// isClassName goes by the capital with which Python's classes start.
func isClassName(e python.Expr) bool {
	name := pytree.Dotted(e)
	name = name[strings.LastIndexByte(name, '.')+1:]
	return name != "" && 'A' <= name[0] && name[0] <= 'Z'
}
