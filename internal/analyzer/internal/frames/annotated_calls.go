package frames

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// signature is what a function's annotations say of frames.
type signature struct {
	name   string
	params map[string]*pipeline.Annotation
	result *pipeline.Annotation
	async  bool
	// validated means that a decorator enforces it, and unseen that the body may not be the code that runs.
	validated, unseen bool
}

// signatureOf returns nil if no annotation is a frame's.
func (in *Interpreter) signatureOf(file string, def *python.FunctionDef) *signature {
	if len(in.annotationsIn(file)) == 0 {
		return nil
	}
	s := &signature{name: def.Name.Name, params: map[string]*pipeline.Annotation{}, result: in.annotation(file, def.Returns), async: def.Async}
	for _, param := range def.Params {
		if a := in.annotation(file, param.Annotation); a != nil {
			s.params[param.Name.Name] = a
		}
	}
	if s.result == nil && len(s.params) == 0 {
		return nil
	}
	s.unseen = def.Broken || isStub(def.Body)
	return s
}

func (s *signature) parameters() []*pipeline.Annotation { return slices.Collect(maps.Values(s.params)) }

// isStub reports whether a body only holds the place of another, as an abstract method's does.
func isStub(body []python.Stmt) bool {
	return !slices.ContainsFunc(body, func(s python.Stmt) bool {
		switch s := s.(type) {
		case *python.Pass, *python.Raise:
			return false
		case *python.ExprStmt:
			_, isDoc := s.Value.(*python.String)
			_, isEllipsis := s.Value.(*python.Ellipsis)
			return !isDoc && !isEllipsis
		}
		return true
	})
}

var (
	checkingTypes = Words("pandera.check_types pandera.pandas.check_types pandera.polars.check_types pandera.decorators.check_types")
	caching       = Words("functools.cache functools.lru_cache")
	// keepingSignature are the other decorators after which a function takes and gives what it did.
	keepingSignature = Words(`abc.abstractmethod builtins.classmethod builtins.property builtins.staticmethod functools.cached_property
		typing.final typing.override beartype.beartype prefect.flow prefect.task tenacity.retry typeguard.typechecked`)
)

// enforces reports whether a decorator validates the frames of an annotation. Each knows only its own library's.
func enforces(decorator string, a *pipeline.Annotation) bool {
	if a.Schema.Foreign == nil {
		return decorator == "lakepact.validated"
	}
	return checkingTypes[decorator] && a.Generic && a.Schema.Foreign.Library == pipeline.Pandera
}

// outsideName gives the dotted name of what an expression names or calls, if that is outside the project, or "".
func (in *Interpreter) outsideName(e python.Expr) string {
	e = pytree.Callee(e)
	if pytree.Dotted(e) == "" {
		return ""
	}
	name, _ := in.eval(e).(External)
	return string(name)
}

// keepsAnnotations reports whether f's annotations still hold under a decorator, and notes if it enforces them.
func (in *Interpreter) keepsAnnotations(f *Function, decorator python.Expr) bool {
	if f.signature == nil {
		return false
	}
	name := in.outsideName(decorator)
	s, all := f.signature, f.signature.parameters()
	if s.result != nil {
		all = append(all, s.result)
	}
	others := slices.DeleteFunc(slices.Clone(all), func(a *pipeline.Annotation) bool { return enforces(name, a) })
	switch {
	case len(others) == 0:
		s.validated = true
	case len(others) < len(all):
		s.unseen = true // It casts some of the frames that the body takes or gives.
	}
	f.cached = f.cached || caching[name]
	return name == "lakepact.validated" || checkingTypes[name] || caching[name] || keepingSignature[name]
}

// awaitable is what a call of an async function gives.
type awaitable struct{ result Value }

func (in *Interpreter) await(e *python.Await) Value {
	v, why := in.eval(e.Value), Because(in.at(e), "what this awaits is not followed")
	in.loseCaptured(why)
	if promised, ok := v.(*awaitable); ok {
		return promised.result
	}
	in.Escape(why, v)
	return Unknown{why}
}

// invokeAnnotated holds a call's arguments against f's annotations, and gives the result that they promise.
// The body is followed too, for what annotations leave out: lineage, keys and changes in place.
func (c *Call) invokeAnnotated(f *Function, mayBeOverridden bool) Value {
	s := f.signature
	mismatches := c.argumentMismatches(f)
	arguments, matches := c.match(f)
	var result Value
	fails := false
	if matches && !mayBeOverridden && !s.unseen && !f.generator && !f.running && c.calls < maxCalls {
		result, fails = c.runAnnotated(f, arguments, len(mismatches) > 0)
	} else {
		unmute := c.Trace.mute(true) // The annotations, and the body's own check, answer for the names.
		result = c.unfollowed(nil)
		unmute()
	}
	if f.cached {
		result = c.shared(result)
	}
	if !fails && !s.validated && s.takesForeign() {
		mismatches = asWarnings(mismatches)
	}
	c.noteMismatches(mismatches, fails || s.validated)
	if s.result != nil && !c.ended {
		if IsAbsent(result) {
			result = Unknown{}
		}
		result = c.conformed(result, s.asPromised(), s.validated)
	}
	if s.async {
		return &awaitable{result}
	}
	return result
}

// runAnnotated follows a body for one call, and reports whether it fails. The body has a check of its own, so only a
// model keeps the faults that are found on the way, and only if the call's own findings do not explain them.
func (c *Call) runAnnotated(f *Function, arguments map[string]Value, isExplained bool) (result Value, fails bool) {
	for _, param := range f.params {
		name := param.Name.Name
		a := f.signature.params[name]
		_, isFrame := arguments[name].(*Frame)
		_, isUnknown := arguments[name].(Unknown)
		switch {
		case a == nil || param.Kind == python.VarArgs || param.Kind == python.VarKeywords:
		case f.signature.validated && (isFrame || isUnknown):
			arguments[name] = c.conformed(arguments[name], a, true)
		case isUnknown && !c.OnlyEnforced:
			why := Reason(arguments[name], c.At, "what is passed as %s is not known", name)
			frame := c.NewFrame(c.Kinds[a.Frame], c.declaredShape(a, name).Opened(why))
			arguments[name], frame.mayBeNone = frame, mayBeNone(param, a)
		}
	}
	before, missed, silent, sawColumns := c.Mark(), len(c.missed), c.silent, c.sawColumns
	result = c.run(f, arguments)
	if c.code == nil && !isExplained {
		return result, false
	}
	if frame, ok := result.(*Frame); ok && len(frame.Shape().pending) > 0 {
		s := frame.Shape().Clone()
		s.pending, fails = nil, true
		c.Set(&frame.Cell, s)
	}
	fails = fails || len(c.problems) > before.problems
	c.problems, c.hazards, c.mismatches = c.problems[:before.problems], c.hazards[:before.hazards], c.mismatches[:before.mismatches]
	c.missed, c.silent = c.missed[:missed], silent
	if f.signature.result != nil {
		c.sawColumns = sawColumns
	}
	return result, fails
}

// argumentMismatches judges each argument whose parameter is certain.
func (c *Call) argumentMismatches(f *Function) (found []diag.Diagnostic) {
	position := 0
	for _, arg := range c.Args {
		if arg.Name == "" && c.opaque && arg.Written.File == "" && arg.At.File != "" {
			position = -1 // It may stand for any number of arguments.
		}
		name := parameterFor(f.params, arg.Name, position)
		if arg.Name == "" && position >= 0 {
			position++
		}
		if a := f.signature.params[name]; a != nil {
			found = append(found, c.mismatchesOf(arg.Value, pipeline.Handoff{
				Role: pipeline.AsArgument, Subject: fmt.Sprintf("the argument %q of %s()", name, f.signature.name),
				At: cmp.Or(arg.Written, arg.At, c.At), To: a, Validated: f.signature.validated,
			})...)
		}
	}
	return found
}

// parameterFor names the parameter that takes a keyword, or else a position. It returns "" if there is none.
func parameterFor(params []python.Param, keyword string, position int) string {
	for i, param := range params {
		var takes bool
		switch param.Kind {
		case python.Ordinary:
			takes = keyword == param.Name.Name || keyword == "" && i == position
		case python.PositionalOnly:
			takes = keyword == "" && i == position
		case python.KeywordOnly:
			takes = keyword == param.Name.Name
		case python.VarArgs:
			takes = keyword == "" && position >= i
		case python.VarKeywords:
			takes = keyword != ""
		}
		if takes {
			return param.Name.Name
		}
	}
	return ""
}
