package declare

import (
	"path"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/foreign"
	"github.com/lakepact/lakepact/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pyproject"
	"github.com/lakepact/lakepact/parsers/python"
)

// layout says which modules and packages a project holds.
type layout struct {
	// files maps a path without its extension to the path.
	files   map[string]string
	folders map[string]bool
	// loose is nil in a project. Without one, offered has the folders that hold a package of each name.
	loose   *pyproject.Loose
	offered map[string][]string
}

// imported is a module or a package of the project. A plain module has no
// folder, and a package without __init__.py has no file.
type imported struct {
	file, folder string
}

func newLayout(paths []string, loose *pyproject.Loose) *layout {
	l := &layout{files: make(map[string]string, len(paths)), folders: map[string]bool{".": true}}
	for _, file := range paths {
		l.files[strings.TrimSuffix(file, path.Ext(file))] = file
		for folder := path.Dir(file); !l.folders[folder]; folder = path.Dir(folder) {
			l.folders[folder] = true
		}
	}
	if loose != nil {
		l.offer(loose)
	}
	return l
}

// child finds a module or a package in a folder.
func (l *layout) child(folder, name string) (imported, bool) {
	if folder == "" {
		return imported{}, false
	}
	place := path.Join(folder, name)
	if file, ok := l.files[place+"/__init__"]; ok {
		return imported{file, place}, true
	}
	if file, ok := l.files[place]; ok {
		return imported{file: file}, true
	}
	return imported{folder: place}, l.folders[place]
}

// top finds the first part of an absolute import.
// As in Python, a folder without __init__.py is the last resort.
func (l *layout) top(from string, parts []string) (found imported, ok bool) {
	if libraries[canonical(parts[0])] {
		return imported{}, false
	}
	holdsNext := false
	for _, root := range l.searched(from, parts[0]) {
		candidate, exists := l.child(root, parts[0])
		if !exists || candidate == (imported{file: from}) {
			continue
		}
		if candidate.file != "" {
			return candidate, true
		}
		// An installed library comes before a folder of examples that has its name.
		if !holdsNext && !foreign.Owns(parts[0]) {
			found, ok = candidate, true
			_, holdsNext = l.child(candidate.folder, parts[min(1, len(parts)-1)])
		}
	}
	return found, ok
}

// find returns the packages that an import goes through and the module that it
// names, as far as they are the project's, and whether that is all of them.
func (l *layout) find(from string, level int, dotted string) (chain []imported, whole bool) {
	parts := strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' })
	switch {
	case level > 0:
		folder := path.Join(path.Dir(from), strings.Repeat("../", level-1))
		if !l.folders[folder] {
			return nil, false
		}
		chain = []imported{{l.files[path.Join(folder, "__init__")], folder}}
	case len(parts) > 0:
		first, ok := l.top(from, parts)
		if !ok {
			return nil, false
		}
		chain, parts = []imported{first}, parts[1:]
	}
	for _, part := range parts {
		next, ok := l.child(chain[len(chain)-1].folder, part)
		if !ok {
			return chain, false
		}
		chain = append(chain, next)
	}
	return chain, len(chain) > 0
}

// scan notes what anything in the file imports or may change, inside functions too.
func (m *module) scan(l *layout) {
	m.mutated = pytree.Mutated(m.tree)
	add := func(chain ...imported) {
		for _, part := range chain {
			if part.file != "" {
				m.imports = append(m.imports, part.file)
			}
		}
	}
	python.Walk(m.tree, func(node python.Node) bool {
		switch n := node.(type) {
		case *python.Import:
			for _, alias := range n.Names {
				chain, _ := l.find(m.path, 0, alias.Name.Name)
				add(chain...)
				m.importsFrames = m.importsFrames || frameSources[external(alias.Name.Name).library()]
			}
		case *python.ImportFrom:
			m.importsFrames = m.importsFrames || n.Level == 0 && frameSources[external(n.Module.Name).library()]
			chain, whole := l.find(m.path, n.Level, n.Module.Name)
			add(chain...)
			for i := 0; whole && i < len(n.Names); i++ {
				sub, _ := l.child(chain[len(chain)-1].folder, n.Names[i].Name.Name)
				add(sub)
			}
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
