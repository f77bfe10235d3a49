package declare

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/python"
)

// Program is a project's Python files. It parses and evaluates each when first
// asked, and is safe for parallel use.
type Program struct {
	project *parsers.Project
	text    func(path string) string
	layout  *layout
	// positions has each path's place in modules.
	positions map[string]int
	modules   []*module
	// evaluating guards all that evaluation memoises. Programs that share modules
	// share it. Parsing, which costs far more, happens outside it.
	evaluating *sync.Mutex
}

// module is one Python file. All that it memoises depends only on the files in needs.
type module struct {
	path string

	glanced sync.Once
	glance  glance
	// unrelated is what it declares if it need not be parsed, once classified has run.
	classified sync.Once
	unrelated  *File

	parsed  sync.Once
	text    string
	tree    *python.Module
	scope   *scope
	classes []*class
	// functions are those at the top level, and nested those with decorators elsewhere.
	functions []definition
	nested    []*python.FunctionDef
	imports   []string
	// ours means that its text names Lakepact's package.
	ours bool
	// importsFrames means that it imports one of frameSources.
	importsFrames bool
	// unparsed holds the statements with a syntax error of their own, at any depth.
	unparsed []*python.BadStmt
	// mutated holds the names whose lists, sets or dicts some code may change.
	mutated map[string]bool
	// unreadable says why the file has no tree of its own.
	unreadable *diag.Diagnostic

	// namesFrames says of some functions and constants whether they lead to a library of frames.
	namesFrames sync.Map

	closed sync.Once
	needs  []string

	settled bool
	file    *File
	code    *code
}

// NewProgram returns the program made of these files.
func NewProgram(project *parsers.Project, paths []string, text func(path string) string) *Program {
	p := &Program{project, text, newLayout(paths, project.Loose), make(map[string]int, len(paths)), make([]*module, len(paths)), new(sync.Mutex)}
	for i, path := range paths {
		p.positions[path], p.modules[i] = i, &module{path: path}
	}
	return p
}

// Without returns a program over the same paths that shares all work but that on
// the stale files, which must include each file whose Needs holds a changed one.
func (p *Program) Without(stale []string, text func(path string) string) *Program {
	next := *p
	next.text, next.modules = text, slices.Clone(p.modules)
	for _, path := range stale {
		if i, ok := p.positions[path]; ok {
			next.modules[i] = &module{path: path}
		}
	}
	return &next
}

// moduleAt gives a file's module, parsed or not, or nil.
func (p *Program) moduleAt(path string) *module {
	if i, ok := p.positions[path]; ok {
		return p.modules[i]
	}
	return nil
}

// File returns what a file declares.
func (p *Program) File(path string) *File {
	if p.moduleAt(path) == nil {
		return &File{}
	}
	if unrelated := p.unrelatedFile(path); unrelated != nil {
		return unrelated
	}
	m := p.module(path)
	p.evaluate(m, func(e *evaluator) {
		if m.file == nil {
			m.file = e.file(m)
		}
	})
	return m.file
}

// Function returns the top-level function whose definition holds a span, or nil.
func (p *Program) Function(path string, at diag.Span) *python.FunctionDef {
	m := p.module(path)
	if m == nil {
		return nil
	}
	i, found := m.functionAt(at.Start)
	if !found {
		i--
	}
	if i < 0 || !m.functions[i].At.Contains(at.Start) {
		return nil
	}
	return m.functions[i].FunctionDef
}

// Wrappers returns the decorators of a top-level function that are not Lakepact's.
func (p *Program) Wrappers(path string, def *python.FunctionDef) (wrappers []python.Expr) {
	m := p.module(path)
	p.evaluate(m, func(e *evaluator) {
		for i, it := range e.decorators(m.scope.place(), def) {
			if _, ours := asCall(it.value); !ours && !mustFail(it.value) {
				wrappers = append(wrappers, def.Decorators[i])
			}
		}
	})
	return wrappers
}

// functionAt searches the top-level functions for one that starts at an offset.
func (m *module) functionAt(offset int) (int, bool) {
	return slices.BinarySearchFunc(m.functions, offset, func(f definition, offset int) int { return cmp.Compare(f.At.Start, offset) })
}

// module returns a file, parsed, or nil if it is not the project's.
func (p *Program) module(path string) *module {
	m := p.moduleAt(path)
	if m != nil {
		m.parsed.Do(func() { m.parse(p.text(path), p.layout) })
	}
	return m
}

func (m *module) parse(text string, l *layout) {
	m.text, m.scope = text, &scope{module: m}
	if problem, ok := parsers.Unreadable(m.path, text); ok {
		m.unreadable, m.tree, m.scope.open = &problem, &python.Module{}, true
		return
	}
	m.tree, m.ours = python.Parse(text), NamesOurPackage(text)
	m.scope.bindAll(m.tree.Body, diag.Span{})
	m.recoverFunctions()
	slices.SortFunc(m.functions, func(a, b definition) int { return cmp.Compare(a.At.Start, b.At.Start) })
	m.scan(l)
}

// needs returns the files that m imports at any distance, and m itself, sorted.
func (p *Program) needs(m *module) []string {
	m.closed.Do(func() {
		seen := map[string]bool{m.path: true}
		m.needs = []string{m.path}
		for i := 0; i < len(m.needs); i++ {
			for _, path := range p.module(m.needs[i]).imports {
				if !seen[path] {
					seen[path] = true
					m.needs = append(m.needs, path)
				}
			}
		}
		slices.Sort(m.needs)
	})
	return m.needs
}

// evaluate calls use once the schemas that m can reach are built. They are built
// with imported files first and otherwise by path, so that where schemas contain
// each other the outcome does not depend on which file was asked for first.
func (p *Program) evaluate(m *module, use func(*evaluator)) {
	needs := p.needs(m)
	p.evaluating.Lock()
	defer p.evaluating.Unlock()
	e := &evaluator{program: p, project: p.project}
	if !m.settled {
		var waiting []*module
		for _, path := range needs {
			if needed := p.moduleAt(path); !needed.settled {
				waiting = append(waiting, needed)
			}
		}
		slices.SortStableFunc(waiting, func(a, b *module) int { return cmp.Compare(len(p.needs(a)), len(p.needs(b))) })
		for _, needed := range waiting {
			for _, c := range needed.classes {
				e.ownSchema(c)
				e.foreignSchema(c)
			}
			needed.settled = true
		}
	}
	use(e)
}

func (e *evaluator) file(m *module) *File {
	f := &File{Needs: m.needs}
	if m.unreadable != nil {
		// Python reads other encodings too, so a file that is not ours is no fault.
		f.Unreadable = NamesOurPackage(strings.ReplaceAll(m.text, "\x00", ""))
		if f.Unreadable {
			f.Problems = []diag.Diagnostic{*m.unreadable}
		}
		return f
	}
	f.Ignores, f.Problems = parsers.Ignores(m.path, m.text, m.tree.Comments)
	e.addSchemas(f, m)
	f.Foreign = e.foreignSchemas(m)
	e.addModels(f, m)
	e.addFunctions(f, m)
	e.addTypos(f, m)
	f.Mentions = e.mentions(m)
	f.Problems = diag.Sort(f.Problems)
	return f
}

// syntaxError returns the first syntax error that starts in a span.
func (m *module) syntaxError(in diag.Span) (python.Error, bool) {
	errors := m.tree.Errors
	i, _ := slices.BinarySearchFunc(errors, in.Start, func(e python.Error, start int) int { return cmp.Compare(e.At.Start, start) })
	if i < len(errors) && in.Contains(errors[i].At.Start) {
		return errors[i], true
	}
	return python.Error{}, false
}

// brokenAt describes text that does not parse.
func (m *module) brokenAt(in diag.Span) broken {
	if e, ok := m.syntaxError(in); ok {
		return broken{e.At.In(m.path), e.Message}
	}
	return broken{in.In(m.path), "invalid syntax"}
}
