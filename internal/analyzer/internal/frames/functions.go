package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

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
