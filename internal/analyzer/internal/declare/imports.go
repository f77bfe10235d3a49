package declare

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// scan notes what anything in the file imports or may change, inside functions too.
func (m *module) scan(l *layout) {
	m.mutated = pytree.Mutated(m.tree)
	python.Walk(m.tree, func(node python.Node) bool {
		switch n := node.(type) {
		case *python.Import:
			for _, alias := range n.Names {
				m.imports = append(m.imports, l.loaded(m.path, 0, alias.Name.Name)...)
				m.importsFrames = m.importsFrames || frameSources[external(alias.Name.Name).library()]
			}
		case *python.ImportFrom:
			m.importsFrames = m.importsFrames || n.Level == 0 && frameSources[external(n.Module.Name).library()]
			names := make([]string, len(n.Names))
			for i, alias := range n.Names {
				names[i] = alias.Name.Name
			}
			m.imports = append(m.imports, l.loaded(m.path, n.Level, n.Module.Name, names...)...)
		case *python.FunctionDef:
			if len(n.Decorators) > 0 && !m.isTopLevel(n) {
				m.nested = append(m.nested, n)
			}
		case *python.BadStmt:
			m.unparsed = append(m.unparsed, n)
		default:
			m.noteRebinding(node)
		}
		return true
	})
	slices.Sort(m.imports)
	m.imports = slices.Compact(m.imports)
}

func (m *module) isTopLevel(def *python.FunctionDef) bool {
	_, found := m.functionAt(def.At.Start)
	return found
}

// noteRebinding notes the ways in which a function can assign to the module's names.
func (m *module) noteRebinding(node python.Node) {
	switch n := node.(type) {
	case *python.Call:
		m.scope.open = m.scope.open || pytree.Dotted(n.Func) == "globals"
	case *python.Global:
		for _, name := range n.Names {
			if m.scope.names[name.Name] == nil && !n.Nonlocal {
				m.scope.bindValue(name, 0, diag.Span{}, unknown{why: "a function assigns this", at: name.At.In(m.path)})
			}
			for b := m.scope.names[name.Name]; b != nil && !n.Nonlocal; b = b.previous {
				b.rebound = true
			}
		}
	}
}

// lastName is the last part of a dotted name.
func lastName(e python.Expr) string {
	switch e := e.(type) {
	case *python.Name:
		return e.ID
	case *python.Attribute:
		return e.Attr.Name
	}
	return ""
}

// importModule evaluates a module's name. With first, it gives what "import a.b" binds: a.
func (e *evaluator) importModule(from *module, level int, name python.Ident, first bool) value {
	chain, whole := e.program.layout.find(from.path, level, name.Name)
	switch {
	case first && len(chain) > 0:
		return chain[0]
	case whole:
		return chain[len(chain)-1]
	case level > 0 || len(chain) > 0:
		return unknown{why: "this module is not among the project's files", at: name.At.In(from.path)}
	case first:
		top, _, _ := strings.Cut(name.Name, ".")
		return external(canonical(top))
	}
	return external(canonical(name.Name))
}

// member evaluates a module's attribute, as the file from sees it.
func (e *evaluator) member(from *module, of imported, name string, at diag.Location) value {
	var found value
	var inside *scope
	if of.file != "" {
		inside = e.program.module(of.file).scope
		found = e.find(inside, name, endOfFile, nil)
	}
	if found != nil && found != value(circular) {
		return found
	}
	if sub, ok := e.submodule(from, of, name); ok {
		return sub
	}
	if inside != nil && inside.open {
		if cause, ok := inside.module.brokenBinding(name); ok {
			return cause
		}
	}
	if found != nil || inside == nil || inside.names["__getattr__"] != nil || e.isOpen(inside, nil) {
		return unknown{why: "this name may be defined when the code runs", at: at}
	}
	return undefined{name: name, at: at, owner: of.file, scope: inside}
}

// submodule finds a package's module, which is an attribute only once something has imported it.
func (e *evaluator) submodule(from *module, of imported, name string) (value, bool) {
	sub, ok := e.program.layout.child(of.folder, name)
	if _, needed := slices.BinarySearch(e.program.needs(from), sub.file); !ok || !needed && sub.file != "" {
		return unknown{why: "its module is not imported here"}, ok
	}
	return sub, true
}
