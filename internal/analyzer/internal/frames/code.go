package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// Code is a function that is no model, or a file's own statements as the body of one.
type Code struct {
	Def      *python.FunctionDef
	IsModule bool
	// Class is that of a method, and Enclosing the functions around it, the outermost first.
	Class     *python.ClassDef
	Enclosing []*python.FunctionDef
	// SeesSchemas is false if no file that it imports has one.
	SeesSchemas bool
}

// InferCode follows code of which nothing is known but its annotations. It finds nothing in code that it cannot finish.
func InferCode(request Request, code Code) (inference facts.Inference) {
	request.Function, request.Params = code.Def, map[string]Param{}
	at := code.Def.Name.At.In(request.File)
	defer func() {
		if r := recover(); r == (exhausted{}) {
			inference = newInterpreter(request).abandon(Because(at, "this is too long to follow"))
		} else if r != nil {
			inference = newInterpreter(request).abandon(Because(at, "the checker failed on this (%v); please report it", r))
		}
	}()
	in := newInterpreter(request)
	in.code = &code
	return in.inferCode()
}

func (in *Interpreter) inferCode() facts.Inference {
	at := in.Function.Name.At.In(in.File)
	in.connect()
	in.enclose()
	f := in.define(in.Function)
	if in.code.IsModule {
		// Any call may assign these, so they are no variables that could be followed.
		rebound := globalNames(in.Function.Body)
		f.locals = slices.DeleteFunc(f.locals, func(name string) bool { return rebound[name] })
	}
	in.decorators = in.outsideNames(in.Function.Decorators)
	in.promised, in.silent = f.signature, in.Function.Broken || in.isExpectedToFail()
	in.Grain = f.signature != nil
	result := in.run(f, in.ownArguments(f))
	if in.ended {
		result, in.ended = UnknownAt(at, "this function always raises"), false
	}
	inference := in.concludeResult(result, at)
	if in.Function.Broken || in.broken != nil {
		inference.Problems, inference.Mismatches, inference.Hazards = nil, nil, nil
	}
	return inference
}

// enclose hides the file's names behind those of the functions around the code, of which only the imports are known.
func (in *Interpreter) enclose() {
	for _, def := range in.code.Enclosing {
		locals := in.define(def).locals
		in.scope = in.scope.inner(locals)
		for _, s := range def.Body {
			switch s.(type) {
			case *python.Import, *python.ImportFrom:
				in.statement(s)
			}
		}
	}
}

// ownArguments gives what is known of the parameters: frames, and objects that have annotated members.
func (in *Interpreter) ownArguments(f *Function) map[string]Value {
	arguments, first := map[string]Value{}, noReceiver
	if in.code.Class != nil {
		first = in.receiverOf(in.File, in.Function)
	}
	for i, param := range f.params {
		name := param.Name.Name
		a := in.annotation(in.File, param.Annotation)
		switch {
		case param.Kind == python.VarArgs || param.Kind == python.VarKeywords:
		case a != nil:
			s := in.declaredShape(a, name)
			s.Inputs = []string{name}
			in.Params[name] = Param{Input: name, Table: s.table(), schema: a.Schema}
			frame := in.NewFrame(in.Kinds[a.Frame], s)
			arguments[name], frame.mayBeNone = frame, mayBeNone(param, a)
			in.noteVariable(param.Name.At, arguments[name], false)
		case !in.code.SeesSchemas:
		case i == 0 && first == aClass:
			arguments[name] = subclass{class{in.File, in.code.Class}}
		case i == 0 && first != noReceiver:
			arguments[name] = in.instanceOf(class{in.File, in.code.Class}, false, VagueCause(f.at, "what %s holds is not known", name))
		case param.Annotation != nil:
			why := VagueCause(f.at, "what %s holds is not known", name)
			switch of := in.named(in.File, param.Annotation).(type) {
			case class:
				arguments[name] = in.instanceOf(of, false, why)
			case External:
				if kind := in.Kinds[pipeline.Frame(of)]; kind != nil && in.namesValidate(f.body) {
					arguments[name] = in.NewFrame(kind, UnknownShape(why))
				}
			}
		}
	}
	return arguments
}

// mayBeNone reports whether a parameter's annotation or its default allows None.
func mayBeNone(param python.Param, a *pipeline.Annotation) bool {
	_, byDefault := param.Default.(*python.None)
	return a.Optional || byDefault
}

// namesValidate reports whether code names lakepact.validate, which gives columns to a frame of which only the library is known.
func (in *Interpreter) namesValidate(body []python.Stmt) bool {
	return pytree.Any(body, func(n python.Node) bool {
		e, ok := n.(python.Expr)
		return ok && strings.HasSuffix(pytree.Dotted(e), "validate") && in.named(in.File, e) == External("lakepact.validate")
	})
}

// holdResult holds what the code itself returns against its annotation.
func (in *Interpreter) holdResult(v Value, e python.Expr) {
	if s := in.promised; s != nil && s.result != nil && in.calls == 1 {
		in.hold(v, pipeline.Handoff{Role: pipeline.AsResult, Subject: "the result of " + s.name + "()", At: in.at(e), To: s.result})
	}
}

// globalNames finds the names of all "global" statements.
func globalNames(body []python.Stmt) map[string]bool {
	names := map[string]bool{}
	for _, s := range body {
		python.Walk(s, func(n python.Node) bool {
			if global, ok := n.(*python.Global); ok && !global.Nonlocal {
				for _, name := range global.Names {
					names[name.Name] = true
				}
			}
			_, isStatement := n.(python.Stmt)
			return isStatement
		})
	}
	return names
}

func (in *Interpreter) outsideNames(decorators []python.Expr) []string {
	names := make([]string, len(decorators))
	for i, e := range decorators {
		names[i] = in.outsideName(e)
	}
	return names
}

// isExpectedToFail reports whether a test, or its class, is marked so.
func (in *Interpreter) isExpectedToFail() bool {
	names := in.decorators
	if in.code.Class != nil {
		names = slices.Concat(names, in.outsideNames(in.code.Class.Decorators))
	}
	return slices.Contains(names, "pytest.mark.xfail") || slices.Contains(names, "unittest.expectedFailure")
}
