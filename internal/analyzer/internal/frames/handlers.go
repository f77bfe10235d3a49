package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// unrelatedErrors are the exceptions that no fault of a column or a schema raises.
var unrelatedErrors = Words(`builtins.ConnectionError builtins.FileExistsError builtins.FileNotFoundError builtins.IOError
	builtins.ImportError builtins.KeyboardInterrupt builtins.ModuleNotFoundError builtins.OSError builtins.PermissionError
	builtins.TimeoutError builtins.UnicodeDecodeError builtins.ZeroDivisionError`)

// letsFaultsOut reports whether a fault in the body of a try statement is sure to leave it.
// A model is left to its run, which such an error would stop even where the line is never reached.
func (in *Interpreter) letsFaultsOut(s *python.Try) bool {
	mayCatch := func(h python.Handler) bool { return !in.isUnrelated(h.Type) && !raisesAgain(h.Body) }
	return in.code != nil && !mayJump(s.Finally) && !slices.ContainsFunc(s.Handlers, mayCatch)
}

// isUnrelated is given the type of a handler, or nil.
func (in *Interpreter) isUnrelated(e python.Expr) bool {
	if several, ok := e.(*python.Tuple); ok {
		return !slices.ContainsFunc(several.Items, func(item python.Expr) bool { return !in.isUnrelated(item) })
	}
	_, isName := e.(*python.Name)
	return isName && unrelatedErrors[in.outsideName(e)]
}

// raisesAgain reports whether a handler can only end in a bare raise.
func raisesAgain(body []python.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	last, ok := body[len(body)-1].(*python.Raise)
	return ok && last.Value == nil && !mayJump(body)
}

func mayJump(body []python.Stmt) bool {
	return pytree.Any(body, func(n python.Node) bool {
		switch n.(type) {
		case *python.Return, *python.Break, *python.Continue:
			return true
		}
		return false
	})
}

// try follows a try statement. A handler may start after any write of its body.
func (in *Interpreter) try(s *python.Try) {
	at := diag.Span{Start: s.At.Start, End: s.At.Start + len("try")}.In(in.scope.file)
	tried := func() { in.block(s.Body) }
	if !in.letsFaultsOut(s) {
		tried = func() { in.Quietly(func() { in.block(s.Body) }) }
	}
	body := func() { in.catching(at, tried, s.Else, s.Handlers) }
	if len(s.Finally) == 0 {
		body()
	} else {
		in.finally(at, body, func() { in.block(s.Finally) })
	}
}

// finally follows body, and then cleanup on each way out of it.
func (in *Interpreter) finally(at diag.Location, body, cleanup func()) {
	type exit struct{ from, to *junction }
	var exits []exit
	divert := func(to *junction) *junction {
		exits = append(exits, exit{in.fork(at), to})
		return exits[len(exits)-1].from
	}
	end, returns, outer := in.fork(at), in.returns, in.loop
	through := divert(end)
	in.returns = divert(returns)
	if outer != nil {
		in.loop = &loop{divert(outer.end), divert(outer.next)}
	}
	writes := in.record(body)
	in.arrive(through)
	in.returns, in.loop = returns, outer
	exits = slices.DeleteFunc(exits, func(e exit) bool { return len(e.from.paths) == 0 })
	for _, e := range exits {
		in.ended = true
		in.meet(e.from)
		// A fault is certain only if it is one on every way out.
		if len(exits) > 1 {
			in.Quietly(cleanup)
		} else {
			cleanup()
		}
		in.arrive(e.to)
	}
	in.rewind(end)
	in.interrupt(at, writes)
	in.Quietly(cleanup)
	in.ended = true
	in.meet(end)
}

// interrupt carries on with what holds after an exception, which may come after any of the writes.
func (in *Interpreter) interrupt(at diag.Location, writes []change) {
	start := in.fork(at)
	for _, write := range writes {
		start.paths = append(start.paths, []change{write})
	}
	in.meet(start)
}

func (in *Interpreter) catching(at diag.Location, body func(), orElse []python.Stmt, handlers []python.Handler) {
	end := in.fork(at)
	writes := in.record(body)
	in.block(orElse)
	for _, handler := range handlers {
		in.arrive(end)
		in.rewind(end)
		in.interrupt(at, writes)
		in.bind(handler.Name.Name, Unknown{})
		in.Quietly(func() { in.block(handler.Body) })
	}
	in.meet(end)
}

func (in *Interpreter) with(s *python.With) {
	mayCatch := false
	for _, item := range s.Items {
		v := in.eval(item.Value)
		if _, ok := v.(*connection); !ok && !Identical(v, logger) {
			mayCatch = mayCatch || !in.catchesNothing(item.Value)
			v = Unknown{VagueCause(in.at(item.Value), "what this gives is not followed")}
		}
		if item.Target != nil {
			in.assign(item.Target, v, in.at(item.Target))
		}
	}
	// A fault may be swallowed. But to assume that the block can stop half way
	// would make every function that returns from one unknown.
	switch call, _ := s.Items[0].Value.(*python.Call); {
	case call != nil && Identical(in.eval(call.Func), External("contextlib.suppress")):
		in.catching(in.at(call), func() { in.Quietly(func() { in.block(s.Body) }) }, nil, []python.Handler{{}})
	case mayCatch:
		in.Quietly(func() { in.block(s.Body) })
	default:
		in.block(s.Body)
	}
}

// catchesNothing reports whether a context manager is one that lets every exception through.
func (in *Interpreter) catchesNothing(manager python.Expr) bool {
	call, ok := manager.(*python.Call)
	return ok && passingManagers[in.outsideName(call)]
}

var passingManagers = Words("builtins.open tempfile.NamedTemporaryFile tempfile.TemporaryDirectory warnings.catch_warnings")
