package frames

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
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
	around, isDoubted := in.turn, false
	in.each(iterable, at, func(item Value) {
		isDoubted = isDoubted || in.turn != around || DoubtsOrder(iterable)
		in.loop = &loop{end, in.fork(at)}
		in.assign(s.Target, item, at)
		in.block(s.Body)
		in.meet(in.loop.next)
		if isDoubted {
			in.forgetConstants(in.loop.next.mark, at)
		}
	})
	in.loop = outer
	in.block(s.Else)
	in.meet(end)
	if isDoubted {
		in.forgetConstants(end.mark, at)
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
