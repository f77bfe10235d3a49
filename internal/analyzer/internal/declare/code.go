package declare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

var _ frames.Annotations = (*Program)(nil)

// frameSources are the packages that frames and their annotations come from.
var frameSources = frames.Words("pandas polars pyarrow pandera dataframely patito")

// code is the functions of a file, at any depth, and its annotations of frames.
type code struct {
	// functions are in the order of the text, after the file's own statements.
	functions   []function
	annotations map[python.Expr]*pipeline.Annotation
	problems    []diag.Diagnostic
}

type function struct {
	pipeline.Function
	frames.Code
}

// Code returns the function whose name starts at an offset, or for 0 the file's own statements.
func (p *Program) Code(path string, offset int) frames.Code {
	all := p.codeOf(path).functions
	i, found := slices.BinarySearchFunc(all, offset, func(f function, offset int) int { return cmp.Compare(f.Name.At.Start, offset) })
	if !found {
		return frames.Code{}
	}
	return all[i].Code
}

// AnnotationsIn implements frames.Annotations.
func (p *Program) AnnotationsIn(path string) map[python.Expr]*pipeline.Annotation {
	return p.codeOf(path).annotations
}

// SchemaOf implements frames.Annotations.
func (p *Program) SchemaOf(path string, def *python.ClassDef) *pipeline.Schema {
	return p.readClass(path, def, (*evaluator).ownSchema)
}

// ForeignSchemaOf implements frames.Annotations.
func (p *Program) ForeignSchemaOf(path string, def *python.ClassDef) *pipeline.Schema {
	return p.readClass(path, def, (*evaluator).foreignSchema)
}

func (p *Program) readClass(path string, def *python.ClassDef, read func(*evaluator, *class) *pipeline.Schema) (schema *pipeline.Schema) {
	m := p.module(path)
	p.evaluate(m, func(e *evaluator) {
		if c := m.classOf(def); c != nil {
			schema = read(e, c)
		}
	})
	return schema
}

func (m *module) classOf(def *python.ClassDef) *class {
	if i := slices.IndexFunc(m.classes, func(c *class) bool { return c.def == def }); i >= 0 {
		return m.classes[i]
	}
	return nil
}

func (p *Program) codeOf(path string) (found *code) {
	m := p.module(path)
	if m == nil {
		return &code{}
	}
	p.evaluate(m, func(e *evaluator) { found = e.code(m) })
	return found
}

// addFunctions lists the code that is no model.
func (e *evaluator) addFunctions(f *File, m *module) {
	found := e.code(m)
	isModel := make(map[diag.Location]bool, len(f.Models))
	for _, model := range f.Models {
		isModel[model.Function.At] = true
	}
	for _, each := range found.functions {
		if !isModel[each.Name.At] {
			f.Functions = append(f.Functions, each.Function)
		}
	}
	for _, problem := range found.problems {
		// A model reports the faults of its own signature.
		if !slices.ContainsFunc(f.Problems, func(d diag.Diagnostic) bool { return d.Location == problem.Location }) {
			f.Problems = append(f.Problems, problem)
		}
	}
}

// code reads a file once. It finds nothing in one that imports no library of frames at any distance.
func (e *evaluator) code(m *module) *code {
	if m.code != nil {
		return m.code
	}
	m.code = &code{}
	r := codeReader{evaluator: e, found: m.code, module: m}
	hasFrames := false
	for _, path := range e.program.needs(m) {
		needed := e.program.moduleAt(path)
		hasFrames = hasFrames || needed.importsFrames
		r.hasSchemas = r.hasSchemas || slices.ContainsFunc(needed.classes, func(c *class) bool { return c.schema != nil || c.foreign != nil })
	}
	if !hasFrames && !r.hasSchemas || m.unreadable != nil {
		return m.code
	}
	whole := diag.Span{End: len(m.text)}
	own := &python.FunctionDef{Body: m.tree.Body, Broken: len(m.tree.Errors) > 0}
	own.At = whole
	m.code.functions = []function{{
		pipeline.Function{Name: pipeline.Name{At: diag.Location{File: m.path}}, Whole: whole.In(m.path)},
		frames.Code{Def: own, IsModule: true, SeesSchemas: r.hasSchemas},
	}}
	r.block(m.tree.Body, surroundings{scope: m.scope, outer: m.scope})
	return m.code
}

type codeReader struct {
	*evaluator
	module *module
	found  *code
	// hasSchemas is false if no annotation can name one.
	hasSchemas bool
}

// surroundings are what a statement lies in.
type surroundings struct {
	// scope has the names that it sees, and outer those that the body of a function there sees.
	scope, outer *scope
	names        []string
	functions    []*python.FunctionDef
	class        *python.ClassDef
}

func (r *codeReader) block(body []python.Stmt, around surroundings) {
	for _, statement := range body {
		python.Walk(statement, func(node python.Node) bool {
			switch n := node.(type) {
			case *python.AnnAssign:
				r.annotation(around.scope, n.Annotation)
			case *python.FunctionDef:
				r.function(n, around)
			case *python.ClassDef:
				inside := around
				inside.class, inside.names = n, append(slices.Clip(around.names), n.Name.Name)
				if c := r.module.classOf(n); c != nil {
					inside.scope = c.scope
				}
				r.block(n.Body, inside)
			case python.Stmt:
				return true
			}
			return false
		})
	}
}

func (r *codeReader) function(def *python.FunctionDef, around surroundings) {
	names, path := append(slices.Clip(around.names), def.Name.Name), r.module.path
	declared := pipeline.Function{
		Name: pipeline.Name{Text: strings.Join(names, "."), At: def.Name.At.In(path)}, Whole: def.At.In(path),
		HasContract: r.annotation(around.scope, def.Returns),
	}
	declared.Annotated = declared.HasContract
	for _, param := range def.Params {
		declared.Annotated = r.annotation(around.scope, param.Annotation) || declared.Annotated
	}
	r.found.functions = append(r.found.functions, function{declared, frames.Code{Def: def, Class: around.class, Enclosing: around.functions, SeesSchemas: r.hasSchemas}})
	inside := surroundings{names: names, functions: append(slices.Clip(around.functions), def)}
	if r.hasSchemas {
		inside.scope = localScope(around.outer, def)
		inside.outer = inside.scope
	}
	r.block(def.Body, inside)
}

// annotation reads one, which may be nil, and reports whether it is a frame's.
func (r *codeReader) annotation(s *scope, expr python.Expr) bool {
	if expr == nil || !r.hasSchemas {
		return false
	}
	it := r.eval(s.place(), expr)
	annotation := r.frameAnnotation(it)
	if annotation == nil {
		r.found.problems = append(r.found.problems, r.misspeltSchemas(it)...)
		return false
	}
	if r.found.annotations == nil {
		r.found.annotations = map[python.Expr]*pipeline.Annotation{}
	}
	r.found.annotations[expr] = annotation
	return true
}

// localScope has the names of a function's body, where imports count and other local names hide the file's.
func localScope(parent *scope, def *python.FunctionDef) *scope {
	local := &scope{module: parent.module, parent: parent}
	hide := func(name python.Ident) { local.bindValue(name, 0, diag.Span{}, opaque("a variable")) }
	for _, param := range def.Params {
		hide(param.Name)
	}
	for _, statement := range def.Body {
		pytree.Bindings(statement, hide)
	}
	for _, statement := range def.Body {
		python.Walk(statement, func(node python.Node) bool {
			inner, isStatement := node.(python.Stmt)
			if isStatement {
				local.bindImport(inner, diag.Span{})
			}
			return isStatement
		})
	}
	return local
}
