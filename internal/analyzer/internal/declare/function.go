package declare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

var decorators = map[external]signature{
	"lakepact.model":       {positional: 1, names: pipeline.OptionNames(pipeline.InModel)},
	"lakepact.expectation": {positional: 1, names: pipeline.OptionNames(pipeline.InExpectation)},
	"lakepact.python":      takes(0, 2, "version pip"),
}

func (e *evaluator) addModels(f *File, m *module) {
	in, guarded := m.scope.place(), map[string]bool{}
	for _, def := range m.functions {
		applied := e.decorators(in, def.FunctionDef)
		if !slices.ContainsFunc(applied, makesModel) && !e.isBrokenModel(in, def.FunctionDef, applied) {
			f.Problems = append(f.Problems, e.undecorated(in, def.FunctionDef, applied)...)
			continue
		}
		reader := e.function(in, def, applied)
		// Alternatives under one condition are not duplicates.
		if name := reader.model.Name.Text; !def.guarded || !guarded[name] {
			guarded[name] = def.guarded
			reader.finish(f)
		}
	}
	for _, def := range m.nested {
		if slices.ContainsFunc(e.decorators(in, def), isModelDecorator) {
			f.Problems = append(f.Problems, diag.New(diag.Unchecked, in.locate(def.Name.At), "%q is not part of the pipeline, as it is not at the top level of its file", def.Name.Name))
		}
	}
}

var dottedStart = regexp.MustCompile(`^@?[\w.]*\w`)

// decorators evaluates a function's. Of one that does not parse, it takes the name.
func (e *evaluator) decorators(in place, def *python.FunctionDef) []item {
	applied := make([]item, len(def.Decorators))
	for i, expr := range def.Decorators {
		if bad, ok := expr.(*python.BadExpr); ok {
			name := dottedStart.FindString(in.scope.module.text[bad.At.Start:bad.At.End])
			expr, _ = python.ParseExpr(strings.TrimPrefix(name, "@"), bad.At.Start)
		}
		applied[i] = e.eval(in, expr)
		if _, isTuple := expr.(*python.Tuple); isTuple {
			applied[i].value = in.scope.module.brokenAt(expr.Span())
		}
	}
	return applied
}

func isModelDecorator(it item) bool {
	c, ok := asCall(it.value)
	return ok && (c.callee == "lakepact.model" || c.callee == "lakepact.expectation")
}

// makesModel also takes a decorator that is meant to be ours, but is misspelt or not imported.
func makesModel(it item) bool {
	if u, ok := it.value.(undefined); ok {
		return u.owner == "lakepact" && diag.Nearest(u.name, modelDecorators) != "" ||
			u.owner == "" && ourModules[u.name] && (u.path == ".model" || u.path == ".expectation")
	}
	return isModelDecorator(it)
}

// undecorated notes a function that takes an input as a model does, and is not known to be one.
func (e *evaluator) undecorated(in place, def *python.FunctionDef, applied []item) []diag.Diagnostic {
	if problem, ok := e.misimported(in, def); ok {
		return []diag.Diagnostic{problem}
	}
	if problems := e.failingDecorators(in, def, applied); len(problems) > 0 {
		return problems
	}
	if len(applied) == 0 || !e.readsModel(in, def) {
		return nil
	}
	return []diag.Diagnostic{
		diag.New(diag.Unchecked, in.locate(def.Name.At), "%q reads a Model, but is not part of the pipeline", def.Name.Name).
			WithHelp("decorate it with Lakepact's own model or expectation"),
	}
}

func (e *evaluator) readsModel(in place, def *python.FunctionDef) bool {
	return slices.ContainsFunc(def.Params, func(p python.Param) bool {
		source, _ := asCall(e.parameter(in, p).source.value)
		return source != nil && source.callee == "lakepact.Model"
	})
}

func (e *evaluator) function(in place, def definition, applied []item) *modelReader {
	name := pipeline.Name{Text: def.Name.Name, At: in.locate(def.Name.At), Exact: true}
	m := e.modelReader(in.file, name)
	m.model.Function, m.model.Whole, m.model.Doc = name, in.locate(def.At), docOf(def.Body)
	m.decorate(applied)
	m.checkOptions()
	m.parameters(in, def.FunctionDef)
	if def.Returns != nil && !m.model.Expectation {
		m.returns(e.eval(in, def.Returns))
	}
	m.localize()
	switch {
	case def.Broken:
		cause := in.scope.module.brokenAt(def.At)
		if len(def.Body) == 0 || cause.at.Start < def.Body[0].Span().Start {
			// Whatever else seems wrong with the header may follow from this.
			m.problems = nil
		}
		m.reportUnresolved(item{value: cause}, "")
	case def.Async:
		m.fail(name.At, "a model cannot be async")
	case def.guarded:
		m.unchecked(item{at: name.At}, "whether this model exists", unknown{why: "it is defined under a condition"})
	}
	return m
}

func (m *modelReader) decorate(applied []item) {
	declared := false
	for _, it := range applied {
		c, ok := asCall(it.value)
		if mustFail(it.value) && !m.failed {
			m.unread = m.reportUnresolved(it, "")
		}
		if !ok {
			continue
		}
		switch c.callee {
		case "lakepact.model", "lakepact.expectation":
			if declared {
				m.fail(it.at, "a function is one model or one expectation")
				continue
			}
			declared, m.model.Expectation = true, c.callee == "lakepact.expectation"
			args, whole := m.arguments(c, it.at, decorators[c.callee])
			m.unread = m.unread || !whole
			for _, name := range decorators[c.callee].names {
				if arg, given := args[name]; given {
					m.option(name, arg)
				}
			}
		case "lakepact.python":
			m.environment(c, it)
		case "lakepact.resources":
			m.resources(c)
		case "lakepact.extras", "lakepact.validated":
		default:
			m.fail(it.at, "%s is not a decorator", c.callee.short())
		}
	}
}

// localize moves what an alias or a shared decorator writes in another file to the function's name.
func (m *modelReader) localize() {
	model := &m.model
	names := []*pipeline.Name{&model.Name, &model.OverwriteFilter, &model.DeleteWhen, &model.OutputName}
	for i := range model.Partitions {
		names = append(names, &model.Partitions[i].Column)
	}
	for i := range model.Listed {
		names = append(names, &model.Listed[i])
	}
	for _, name := range names {
		moveInto(name, model.Function.At)
	}
}

func moveInto(name *pipeline.Name, local diag.Location) {
	if name.At.File != "" && name.At.File != local.File {
		name.At, name.Exact = local, false
	}
}
