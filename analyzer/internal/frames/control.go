package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// loop is where break and continue lead.
type loop struct{ end, next *junction }

func (in *interpreter) control(s python.Stmt) {
	switch s := s.(type) {
	case *python.Return:
		var v value = none
		if s.Value != nil {
			v = in.eval(s.Value)
		}
		in.leave(v, in.at(s))
	case *python.Raise:
		in.dead = true
		in.jumps++
	case *python.Break, *python.Continue:
		if _, leaves := s.(*python.Break); in.loop != nil && leaves {
			in.arrive(in.loop.end)
		} else if in.loop != nil {
			in.arrive(in.loop.next)
		}
		in.jumps++
	case *python.If:
		in.branch(in.test(s.Test), in.at(s.Test), func() { in.block(s.Body) }, func() { in.block(s.Else) })
	case *python.For:
		in.iterate(s)
	case *python.While:
		in.repeat(cause(in.at(s.Test), "what changes in this loop is not followed"), func() {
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
		in.halfTyped(s.Parts, in.at(s))
	default:
		in.skip(s, "this statement")
	}
}

// leave returns v from the current function.
func (in *interpreter) leave(v value, at diag.Location) {
	if u, ok := v.(unknown); ok && u.why == nil {
		v = lost(at, "what is returned here is not followed")
	}
	in.set(in.result, v)
	in.returns.at = at
	in.arrive(in.returns)
	in.jumps++
}

// test evaluates a condition. The columns that it looks at count as vetted.
func (in *interpreter) test(e python.Expr) value {
	in.testing++
	defer func() { in.testing-- }()
	v := in.eval(e)
	in.trace.decided(v)
	return v
}

func (in *interpreter) branch(test value, at diag.Location, yes, no func()) {
	switch holds, known := truth(test); {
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
func (in *interpreter) anyOf(at diag.Location, paths ...func()) {
	if in.dead {
		return
	}
	j, guarded, jumps := in.fork(at), in.probed, in.jumps
	for _, path := range paths {
		if guarded {
			in.quietly(path)
		} else {
			path()
		}
		in.arrive(j)
		in.rewind(j)
	}
	in.silent = in.silent || guarded && in.jumps > jumps
	in.dead = true
	in.meet(j)
}

func (in *interpreter) maybe(at diag.Location, body []python.Stmt) {
	if len(body) > 0 {
		in.anyOf(at, func() { in.block(body) }, func() {})
	}
}

func (in *interpreter) iterate(s *python.For) {
	at, iterable := in.at(s.Iter), in.eval(s.Iter)
	outer, end := in.loop, in.fork(at)
	in.each(iterable, at, func(item value) {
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
func (in *interpreter) release(why *facts.Cause, collection value) {
	undo := in.trace.passNames(why)
	in.expose(collection)
	undo()
	if e, ok := entriesOf(collection); ok {
		in.escape(why, e.values...)
	} else if all, ok := members(collection); ok {
		in.escape(why, all...)
	}
}

// once runs a loop's body one time.
func (in *interpreter) once(at diag.Location, body []python.Stmt) {
	outer, end := in.loop, in.fork(at)
	in.loop = &loop{end, end}
	in.block(body)
	in.meet(end)
	in.loop = outer
}

// repeat stands for running body any number of times. It forgets whatever body
// changes, until running it again changes nothing more.
func (in *interpreter) repeat(why *facts.Cause, body func()) {
	if in.dead {
		return
	}
	for settled := false; !settled; {
		j, before := in.fork(why.At), in.findings.mark()
		writes := in.record(func() { in.anyOf(why.At, body, func() {}) })
		in.rewind(j)
		settled = true
		for _, write := range writes {
			_, forgotten := write.cell.value.(unknown)
			if !forgotten && (write.cell.value != nil || in.scope.holds(write.cell)) {
				old := write.cell.value
				settled = false
				in.set(write.cell, unknown{why})
				in.escape(why, old)
			}
		}
		for _, write := range writes {
			if _, forgotten := write.cell.value.(unknown); forgotten {
				in.escape(why, write.value)
			}
		}
		if !settled {
			in.findings.retract(before)
		}
	}
}

// try follows a try statement. A handler may start after any write of its body.
func (in *interpreter) try(s *python.Try) {
	at := diag.Span{Start: s.At.Start, End: s.At.Start + len("try")}.In(in.scope.file)
	body := func() { in.catching(at, func() { in.block(s.Body) }, s.Else, s.Handlers) }
	if len(s.Finally) == 0 {
		body()
	} else {
		in.finally(at, body, func() { in.block(s.Finally) })
	}
}

// finally follows body, and then cleanup on each way out of it.
func (in *interpreter) finally(at diag.Location, body, cleanup func()) {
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
		in.dead = true
		in.meet(e.from)
		// A fault is certain only if it is one on every way out.
		if len(exits) > 1 {
			in.quietly(cleanup)
		} else {
			cleanup()
		}
		in.arrive(e.to)
	}
	in.rewind(end)
	in.interrupt(at, writes)
	in.quietly(cleanup)
	in.dead = true
	in.meet(end)
}

// interrupt carries on with what holds after an exception, which may come after any of the writes.
func (in *interpreter) interrupt(at diag.Location, writes []change) {
	start := in.fork(at)
	for _, write := range writes {
		start.paths = append(start.paths, []change{write})
	}
	in.meet(start)
}

func (in *interpreter) catching(at diag.Location, body func(), orElse []python.Stmt, handlers []python.Handler) {
	end := in.fork(at)
	writes := in.record(func() { in.quietly(body) })
	in.block(orElse)
	for _, handler := range handlers {
		in.arrive(end)
		in.rewind(end)
		in.interrupt(at, writes)
		in.bind(handler.Name.Name, unknown{})
		in.quietly(func() { in.block(handler.Body) })
	}
	in.meet(end)
}

func (in *interpreter) with(s *python.With) {
	mayCatch := false
	for _, item := range s.Items {
		v := in.eval(item.Value)
		if _, ok := v.(*connection); !ok && !identical(v, bystander) {
			mayCatch, v = true, lost(in.at(item.Value), "what this gives is not followed")
		}
		if item.Target != nil {
			in.assign(item.Target, v, in.at(item.Target))
		}
	}
	// A fault may be swallowed. But to assume that the block can stop half way
	// would make every function that returns from one unknown.
	switch call, _ := s.Items[0].Value.(*python.Call); {
	case call != nil && identical(in.eval(call.Func), external("contextlib.suppress")):
		in.catching(in.at(call), func() { in.block(s.Body) }, nil, []python.Handler{{}})
	case mayCatch:
		in.quietly(func() { in.block(s.Body) })
	default:
		in.block(s.Body)
	}
}

func (in *interpreter) match(s *python.Match) {
	u := lost(in.at(s.Subject), "what a pattern takes from this is not followed")
	in.escape(u.why, in.test(s.Subject))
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
