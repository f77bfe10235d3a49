package frames

import (
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// loop is where break and continue lead.
type loop struct{ end, next *junction }

func (l *loop) targetOf(jump python.Stmt) *junction {
	if _, leaves := jump.(*python.Break); leaves {
		return l.end
	}
	return l.next
}

func (in *Interpreter) control(s python.Stmt) {
	switch s := s.(type) {
	case *python.Return:
		var v Value = pyconst.None
		if s.Value != nil {
			v = in.eval(s.Value)
			in.holdResult(v, s.Value)
		}
		in.leave(v, in.at(s))
	case *python.Raise:
		in.followFailure(s.Value)
		in.ended = true
		in.jumps++
	case *python.Break, *python.Continue:
		if in.loop != nil {
			in.arrive(in.loop.targetOf(s))
		}
		in.jumps++
	case *python.If:
		in.branch(in.test(s.Test), in.at(s.Test), func() { in.block(s.Body) }, func() { in.block(s.Else) })
	case *python.For:
		in.iterate(s)
	case *python.While:
		in.repeat(VagueCause(in.at(s.Test), "what changes in this loop is not followed"), func() {
			in.branch(in.test(s.Test), in.at(s.Test), func() { in.once(in.at(s.Test), s.Body) }, func() {})
		})
		in.maybe(in.at(s.Test), s.Else)
	case *python.Try:
		in.try(s)
	case *python.With:
		in.with(s)
	case *python.Match:
		in.match(s)
	case *python.BadStmt:
		in.unparsed(s.Parts, in.at(s))
	default:
		in.skip(s, "this statement")
	}
}

// leave returns v from the current function.
func (in *Interpreter) leave(v Value, at diag.Location) {
	if u, ok := v.(Unknown); ok && u.Why == nil {
		v = Unknown{VagueCause(at, "what is returned here is not followed")}
	}
	in.Set(in.result, v)
	in.returns.at = at
	in.arrive(in.returns)
	in.jumps++
}

// test evaluates a condition. The columns that it looks at count as tested.
func (in *Interpreter) test(e python.Expr) Value {
	in.testing++
	defer func() { in.testing-- }()
	v := in.eval(e)
	in.Trace.decided(v)
	return v
}

func (in *Interpreter) branch(test Value, at diag.Location, yes, no func()) {
	switch holds, known := Truth(test); {
	case !known:
		in.anyOf(at, yes, no)
	case holds:
		yes()
	default:
		no()
	}
}

// anyOf follows paths of which exactly one is taken. If the code has looked at a
// frame's columns, the choice may depend on them, and no fault on a path is certain.
func (in *Interpreter) anyOf(at diag.Location, paths ...func()) {
	if in.ended {
		return
	}
	j, guarded, jumps := in.fork(at), in.sawColumns, in.jumps
	for _, path := range paths {
		if guarded {
			in.Quietly(path)
		} else {
			path()
		}
		in.arrive(j)
		in.rewind(j)
	}
	in.silent = in.silent || guarded && in.jumps > jumps
	in.ended = true
	in.meet(j)
}

func (in *Interpreter) maybe(at diag.Location, body []python.Stmt) {
	if len(body) > 0 {
		in.anyOf(at, func() { in.block(body) }, func() {})
	}
}

func (in *Interpreter) iterate(s *python.For) {
	at, iterable := in.at(s.Iter), in.eval(s.Iter)
	outer, end := in.loop, in.fork(at)
	in.each(iterable, at, func(item Value) {
		in.loop = &loop{end, in.fork(at)}
		in.assign(s.Target, item, at)
		in.block(s.Body)
		in.meet(in.loop.next)
	})
	in.loop = outer
	in.block(s.Else)
	in.meet(end)
}

// release lets go of what a collection holds, as its items go where they are not followed.
func (in *Interpreter) release(why *facts.Cause, collection Value) {
	undo := in.Trace.passNames(why)
	in.Expose(collection)
	undo()
	if e, ok := EntriesOf(collection); ok {
		in.Escape(why, e.Values...)
	} else if all, ok := MembersOf(collection); ok {
		in.Escape(why, all...)
	}
}

// once runs a loop's body one time.
func (in *Interpreter) once(at diag.Location, body []python.Stmt) {
	outer, end := in.loop, in.fork(at)
	in.loop = &loop{end, end}
	in.block(body)
	in.meet(end)
	in.loop = outer
}

// repeat stands for running body any number of times. It forgets whatever body
// changes, until running it again changes nothing more.
func (in *Interpreter) repeat(why *facts.Cause, body func()) {
	if in.ended {
		return
	}
	for stable := false; !stable; {
		j, before := in.fork(why.At), in.Mark()
		writes := in.record(func() { in.anyOf(why.At, body, func() {}) })
		in.rewind(j)
		stable = true
		for _, write := range writes {
			_, forgotten := write.cell.Value.(Unknown)
			if !forgotten && (write.cell.Value != nil || in.scope.holds(write.cell)) {
				old := write.cell.Value
				stable = false
				in.Set(write.cell, Unknown{why})
				in.Escape(why, old)
			}
		}
		for _, write := range writes {
			if _, forgotten := write.cell.Value.(Unknown); forgotten {
				in.Escape(why, write.value)
			}
		}
		if !stable {
			in.Retract(before)
		}
	}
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

func (in *Interpreter) match(s *python.Match) {
	u := Unknown{VagueCause(in.at(s.Subject), "what a pattern takes from this is not followed")}
	in.Escape(u.Why, in.test(s.Subject))
	var paths []func()
	for _, c := range s.Cases {
		paths = append(paths, func() {
			for _, name := range c.Binds {
				in.bind(name.Name, u)
			}
			if c.Guard != nil {
				in.test(c.Guard)
			}
			in.block(c.Body)
		})
	}
	if last := len(s.Cases) - 1; last < 0 || !s.Cases[last].Always {
		paths = append(paths, func() {})
	}
	in.anyOf(in.at(s.Subject), paths...)
}
