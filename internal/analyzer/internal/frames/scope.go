package frames

import (
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/parsers/python"
)

// scope holds the variables of a function call or a comprehension. The scope of a
// module has none: the Resolver knows its names.
type scope struct {
	file      string
	variables map[string]*Cell
	parent    *scope
}

func (s *scope) find(name string) *Cell {
	for ; s != nil; s = s.parent {
		if c := s.variables[name]; c != nil {
			return c
		}
	}
	return nil
}

func (s *scope) holds(c *Cell) bool {
	for ; s != nil; s = s.parent {
		for _, variable := range s.variables {
			if variable == c {
				return true
			}
		}
	}
	return false
}

func (s *scope) inner(names []string) *scope {
	inner := &scope{s.file, make(map[string]*Cell, len(names)), s}
	for _, name := range names {
		inner.variables[name] = &Cell{}
	}
	return inner
}

// within runs code in another scope.
func (in *Interpreter) within(s *scope, run func()) {
	outer := in.scope
	in.scope = s
	run()
	in.scope = outer
}

func (in *Interpreter) name(e *python.Name) Value {
	var v Value
	key := [2]string{in.scope.file, e.ID}
	if c := in.scope.find(e.ID); c != nil {
		v = c.Value
	} else if known := in.globals[key]; known != nil {
		v = known
	} else {
		v = in.symbol(in.Names.Global(in.scope.file, e.ID))
		in.globals[key] = v
	}
	if u, ok := v.(Unknown); v == nil || ok && u.Why == nil {
		return Unknown{VagueCause(in.at(e), "what %s holds is not known", e.ID)}
	}
	in.noteVariable(e.At, v, false)
	return v
}

// symbol is the value of a module-level name.
func (in *Interpreter) symbol(s Symbol) Value {
	switch {
	case s.External != "":
		return in.external(s.External)
	case s.Module != "":
		return module(s.Module)
	case s.Class != nil:
		return class{s.File, s.Class}
	case s.Function != nil:
		return in.atImport(s.File, s.Function, func() Value { return in.nested(s.Function) })
	case s.Value != nil:
		return in.atImport(s.File, s.Value, func() Value { return in.moduleValue(s) })
	}
	return Unknown{}
}

// atImport evaluates a module's statement once. It ran before the model did, so no branch takes it back.
func (in *Interpreter) atImport(file string, n python.Node, evaluate func() Value) Value {
	if in.defined[n] == nil && in.calls < maxCalls {
		in.defined[n] = Unknown{} // for a constant that refers to itself
		before := in.history
		in.history, in.calls = history{}, in.calls+1
		in.within(&scope{file: file}, func() { in.defined[n] = evaluate() })
		in.history, in.calls = before, in.calls-1
	}
	if in.defined[n] == nil {
		return Unknown{}
	}
	return in.defined[n]
}

func (in *Interpreter) moduleValue(s Symbol) Value {
	e := s.Value
	v := in.eval(e)
	if in.code != nil && len(framesWithin(v)) > 0 {
		// Any function of any file may have changed it since.
		in.Escape(VagueCause(in.at(e), "what other code does to this frame is not followed"), v)
	}
	if a := in.annotation(s.File, s.Annotation); a != nil {
		if IsAbsent(v) {
			return Unknown{}
		}
		return in.conformed(v, a, false)
	}
	switch v.(type) {
	case *connection:
		in.Escape(VagueCause(in.at(e), "what other code does with this connection is not followed"), v)
	case *iterator:
		return Unknown{VagueCause(in.at(e), "what other code leaves of this iterator is not followed")}
	}
	return v
}

// named gives the class or the outside object that a dotted name means at the top of a file, or nil.
func (in *Interpreter) named(file string, e python.Expr) Value {
	parts := strings.Split(pytree.Dotted(e), ".")
	if parts[0] == "" {
		return nil
	}
	s := in.Names.Global(file, parts[0])
	for _, part := range parts[1:] {
		switch {
		case s.External != "":
			s.External += "." + part
		case s.Module != "":
			s = in.Names.Member(s.Module, part)
		default:
			return nil
		}
	}
	if s.Class == nil && s.External == "" {
		return nil
	}
	return in.symbol(s)
}
