package frames

import (
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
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

// Function is a function of the project, or a lambda.
type Function struct {
	params    []python.Param
	defaults  map[string]Value
	body      []python.Stmt
	locals    []string
	scope     *scope
	at        diag.Location
	generator bool
	// atTop means that the statements of a file, which are being followed, define it.
	atTop bool
	// signature is nil if no annotation is a frame's.
	signature *signature
	// running means that a call of it is being followed, and entered that one has been.
	running, entered bool
	// cached means that calls may share one result.
	cached bool
}

// transparent is a decorator that leaves what a function does as it is.
type transparent struct{}

func (in *Interpreter) define(def *python.FunctionDef) *Function {
	f := in.newFunction(def.Params, def.Body, def.Name.At.In(in.scope.file))
	f.generator, f.signature = f.generator || def.Async, in.signatureOf(in.scope.file, def)
	return f
}

func (in *Interpreter) newFunction(params []python.Param, body []python.Stmt, at diag.Location) *Function {
	f := &Function{params: params, body: body, scope: in.scope, at: at}
	for _, param := range params {
		f.locals = append(f.locals, param.Name.Name)
	}
	outer := map[string]bool{}
	for _, s := range body {
		pytree.Bindings(s, func(name python.Ident) { f.locals = append(f.locals, name.Name) })
		python.Walk(s, func(n python.Node) bool {
			in.Step(1)
			switch n := n.(type) {
			case *python.Yield:
				f.generator = true
			case *python.Global:
				for _, name := range n.Names {
					outer[name.Name] = n.Nonlocal || in.code != nil
				}
			case *python.FunctionDef:
				return false
			}
			return true
		})
	}
	f.locals = slices.DeleteFunc(f.locals, func(name string) bool { return outer[name] })
	return f
}

// withDefaults evaluates the defaults of f's parameters, as its definition does.
func (in *Interpreter) withDefaults(f *Function) *Function {
	f.defaults = map[string]Value{}
	for _, param := range f.params {
		if param.Default != nil {
			f.defaults[param.Name.Name] = in.eval(param.Default)
		}
	}
	return f
}

// nested is the value of a def statement.
func (in *Interpreter) nested(def *python.FunctionDef) Value {
	f := in.define(def)
	f.atTop = in.isAtTop()
	if f.generator && f.signature == nil {
		return in.skipFunction(def, "the generator")
	}
	if f.generator {
		in.captureFor(f)
	}
	f, failed := in.decorate(in.withDefaults(f), def.Decorators)
	if failed != nil {
		return in.skipFunction(def, "the decorated function")
	}
	return f
}

// decorate applies decorators, or returns the one that could turn f into anything.
func (in *Interpreter) decorate(f *Function, decorators []python.Expr) (*Function, python.Expr) {
	for _, e := range slices.Backward(decorators) {
		if in.keepsAnnotations(f, e) {
			continue
		}
		c := &Call{Interpreter: in, Name: pytree.Dotted(e), At: in.at(e), Args: []Argument{{Value: f, At: in.at(e)}}}
		var ok bool
		f, ok = c.apply(in.eval(e)).(*Function)
		if !ok {
			return nil, e
		}
	}
	return f, nil
}

func (in *Interpreter) skipFunction(def *python.FunctionDef, what string) Value {
	in.skipDefinition(def, what)
	return UnknownAt(def.Name.At.In(in.scope.file), "%s %s() is not followed", what, def.Name.Name)
}

func (in *Interpreter) lambda(e *python.Lambda) Value {
	body := &python.Return{Value: e.Body}
	body.At = e.Body.Span()
	return in.withDefaults(in.newFunction(e.Params, []python.Stmt{body}, in.at(e)))
}

// run follows a call of f. A parameter without an argument is unknown.
func (in *Interpreter) run(f *Function, arguments map[string]Value) Value {
	if in.ended {
		return Unknown{}
	}
	defer in.Trace.enter(nil)()
	scope, returns, result, loop, jumps := in.scope, in.returns, in.result, in.loop, in.jumps
	in.scope, in.returns, in.result, in.loop = f.scope.inner(f.locals), in.fork(f.at), &Cell{}, nil
	in.calls, f.running, f.entered = in.calls+1, true, true
	for _, param := range f.params {
		v := arguments[param.Name.Name]
		if v == nil {
			v = Unknown{VagueCause(param.Name.At.In(f.at.File), "what %s holds is not known", param.Name.Name)}
		}
		in.bind(param.Name.Name, v)
	}
	in.block(f.body)
	if !in.ended {
		in.leave(pyconst.None, f.at)
	}
	in.meet(in.returns)
	v := in.result.Value
	in.scope, in.returns, in.result, in.loop, in.jumps = scope, returns, result, loop, jumps
	in.calls, f.running = in.calls-1, false
	if v == nil {
		return Unknown{}
	}
	return v
}

// invoke calls a function of the project.
func (c *Call) invoke(f *Function) Value {
	if f.signature != nil {
		return c.invokeAnnotated(f, false)
	}
	arguments, ok := c.match(f)
	if !ok || f.running || c.calls >= maxCalls || !c.isWorthFollowing(f) {
		return c.unfollowed(nil)
	}
	if f.cached {
		return c.shared(c.run(f, arguments))
	}
	return c.run(f, arguments)
}

// match pairs a call's arguments with f's parameters.
func (c *Call) match(f *Function) (map[string]Value, bool) {
	matched, rest := map[string]Value{}, c.positional()
	keywords := slices.DeleteFunc(slices.Clone(c.Args), func(a Argument) bool { return a.Name == "" })
	for _, param := range f.params {
		name := param.Name.Name
		i := slices.IndexFunc(keywords, func(a Argument) bool { return a.Name == name })
		switch {
		case param.Kind == python.VarArgs:
			matched[name], rest = ValuesOf(rest), nil
		case param.Kind == python.VarKeywords:
			e := &Entries{Values: ValuesOf(keywords)}
			for _, keyword := range keywords {
				e.Keys = append(e.Keys, keyword.Key)
			}
			matched[name], keywords = c.NewDict(e), nil
		case param.Kind != python.KeywordOnly && len(rest) > 0:
			matched[name], rest = rest[0].Value, rest[1:]
		case i >= 0:
			matched[name] = keywords[i].Value
			keywords = slices.Delete(keywords, i, i+1)
		default:
			matched[name] = f.defaults[name]
		}
	}
	return matched, !c.opaque && len(rest)+len(keywords) == 0
}

// callBack stands for code that is not followed calling f, which may change what f can see.
func (in *Interpreter) callBack(f *Function) {
	if f.scope.parent == nil || f.running || in.calls >= maxCalls {
		return
	}
	why := VagueCause(f.at, "what this function changes is not followed")
	defer in.Trace.passNames(nil)()
	in.Quietly(func() {
		in.repeat(why, func() {
			result := in.run(f, nil)
			f.running = true
			in.Expose(result)
			f.running = false
		})
	})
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

// class is a class of the project, of which only constants are followed.
type class struct {
	file string
	def  *python.ClassDef
}

// classConstant returns a string that a plain class assigns once, as in Columns.TOTAL.
func (in *Interpreter) classConstant(c class, name python.Ident, at diag.Location) Value {
	var found python.Expr
	bindings := 0
	for _, s := range c.def.Body {
		pytree.Bindings(s, func(bound python.Ident) {
			if bound.Name != name.Name {
				return
			}
			bindings++
			switch s := s.(type) {
			case *python.Assign:
				found = s.Value
			case *python.AnnAssign:
				found = s.Value
			}
		})
	}
	if _, isString := found.(*python.String); !isString || bindings != 1 || len(c.def.Bases)+len(c.def.Keywords)+len(c.def.Decorators) > 0 {
		return UnknownAt(at, "%s.%s is not followed", c.def.Name.Name, name.Name)
	}
	return in.symbol(Symbol{File: c.file, Value: found})
}
