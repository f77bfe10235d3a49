package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// Outside a model, classes and callbacks often change the variables around them, long after they are defined.
// A variable that such code names is captured: any call that is not followed may change what it holds.

type captures struct {
	cells []*Cell
	// seen holds each of those cells, and each *Function whose variables are among them.
	seen map[any]bool
	// losing means that loseCaptured is under way.
	losing bool
}

// capture notes the variables of a scope that some code names, apart from its own.
func (in *Interpreter) capture(s *scope, own []string, code ...python.Stmt) {
	for _, statement := range code {
		python.Walk(statement, func(n python.Node) bool {
			in.Step(1)
			switch n := n.(type) {
			case *python.FunctionDef:
				in.capture(s, slices.Concat(own, in.newFunction(n.Params, n.Body, in.at(n)).locals), n.Body...)
				for _, param := range n.Params {
					in.capture(s, own, &python.ExprStmt{Value: param.Default})
				}
				return false
			case *python.Name:
				if c := s.find(n.ID); c != nil && !in.captured.seen[c] && !slices.Contains(own, n.ID) {
					in.captured.seen[c], in.captured.cells = true, append(in.captured.cells, c)
				}
			}
			return true
		})
	}
}

// captureFor notes the variables that a function names, since code that is not followed may call it.
func (in *Interpreter) captureFor(f *Function) {
	if in.code != nil && f.scope.parent != nil && !in.captured.seen[f] {
		in.captured.seen[f] = true
		in.capture(f.scope, f.locals, f.body...)
	}
}

// handOverFunction stands for code that is not followed calling f. With a cause, that code may also keep f and call it later.
func (in *Interpreter) handOverFunction(f *Function, why *facts.Cause) {
	if f.atTop {
		// Its body has a check of its own, and it can assign no variable that is followed.
		in.captureFor(f)
		in.loseCaptured(cmp.Or(why, VagueCause(f.at, "what this function changes is not followed")))
		return
	}
	if why != nil {
		in.captureFor(f)
	}
	in.callBack(f)
}

// loseCaptured forgets all that can change in what the captured variables hold.
func (in *Interpreter) loseCaptured(why *facts.Cause) {
	if in.captured.losing {
		return
	}
	in.captured.losing = true
	defer func() { in.captured.losing = false }()
	in.Step(len(in.captured.cells) / 8)
	for i := 0; i < len(in.captured.cells); i++ {
		switch v := in.captured.cells[i].Value.(type) {
		case *Function:
			in.captureFor(v)
		case *Frame, *Series, *List, *Dict, *connection, Tuple:
			// What that code sees of them does not guide the code that is followed.
			sawColumns := in.sawColumns
			in.Escape(why, v)
			in.sawColumns = sawColumns
		}
	}
}

// skipDefinition passes over a class or a function that is not followed.
func (in *Interpreter) skipDefinition(def python.Stmt, what string) {
	if in.code != nil {
		in.capture(in.scope, nil, def)
	}
	if !in.isAtTop() {
		in.skip(def, what)
		return
	}
	u := UnknownAt(in.at(def), "%s is not followed", what)
	in.loseCaptured(u.Why)
	pytree.Bindings(def, func(name python.Ident) { in.bind(name.Name, u) })
}

// isAtTop reports whether a file's own statements are being followed.
func (in *Interpreter) isAtTop() bool { return in.code != nil && in.code.IsModule && in.calls == 1 }

func (in *Interpreter) defineClass(def *python.ClassDef) {
	in.skipDefinition(def, "this statement")
	if in.isAtTop() && in.Names.Global(in.File, def.Name.Name).Class == def {
		in.bind(def.Name.Name, class{in.File, def})
	}
}

// suspend follows a yield, after which any other code may have run.
func (in *Interpreter) suspend(e *python.Yield) Value {
	u := UnknownAt(in.at(e), "what happens at a yield is not followed")
	if in.batches != nil && in.calls == 1 {
		in.yieldBatch(e)
		return u
	}
	if e.Value != nil {
		in.Escape(u.Why, in.eval(e.Value))
	}
	in.loseCaptured(u.Why)
	return u
}

// framesWithin finds the frames and the series that a value is or holds.
func framesWithin(v Value) (found []Value) {
	eachWithin(v, func(v Value) bool {
		switch v.(type) {
		case *Frame, *Series:
			found = append(found, v)
		}
		return true
	})
	return found
}
