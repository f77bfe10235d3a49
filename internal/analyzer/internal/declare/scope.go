package declare

import (
	"math"
	"regexp"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

const endOfFile = math.MaxInt

// scope is the names of a module, a class body or a comprehension.
type scope struct {
	module *module
	parent *scope
	// names holds the last binding of each name.
	names map[string]*binding
	stars []*python.ImportFrom
	// open means that there may be other names.
	open bool
}

// binding is one statement's giving a value to a name.
type binding struct {
	at diag.Span
	// from is the offset at which it takes effect.
	from     int
	previous *binding
	// guard is the innermost block around it that may not run, or zero.
	guard diag.Span
	// rebound means that a function may assign to it.
	rebound bool
	// origin is the *python.FunctionDef, *python.ClassDef, *python.Import, importedName or assigned python.Expr, if any.
	origin any
	// annotation is that of an assignment, or nil.
	annotation python.Expr

	evaluate func(*evaluator) value
	running  bool
	value    value
}

// importedName is one name of a "from … import".
type importedName struct {
	from *python.ImportFrom
	name string
}

// definition is a function at the top level of its file.
type definition struct {
	*python.FunctionDef
	// guarded means that the definition may not run.
	guarded bool
}

func (s *scope) bind(name python.Ident, from int, guard diag.Span, evaluate func(*evaluator) value) {
	if s.names == nil {
		s.names = map[string]*binding{}
	}
	s.names[name.Name] = &binding{at: name.At, from: from, previous: s.names[name.Name], guard: guard, evaluate: evaluate}
}

func (s *scope) bindValue(name python.Ident, from int, guard diag.Span, v value) {
	s.bind(name, from, guard, nil)
	s.names[name.Name].value = v
}

func (s *scope) bindAll(body []python.Stmt, guard diag.Span) {
	for _, statement := range body {
		s.bindStatement(statement, guard)
	}
}

func (s *scope) bindStatement(statement python.Stmt, guard diag.Span) {
	end := statement.Span().End
	switch n := statement.(type) {
	case *python.Import, *python.ImportFrom:
		s.bindImport(n, guard)
	case *python.ClassDef:
		s.bindValue(n.Name, end, guard, newClass(n, s, !guard.IsZero()))
		s.names[n.Name.Name].origin = n
	case *python.FunctionDef:
		s.bindValue(n.Name, end, guard, opaque("a function"))
		s.names[n.Name.Name].origin = n
		if s.parent == nil {
			s.module.functions = append(s.module.functions, definition{n, !guard.IsZero()})
		}
	case *python.Assign:
		for _, target := range n.Targets {
			s.assign(target, n.Value, end, guard)
		}
	case *python.AnnAssign:
		// In a class, a column named date must not hide the type of that name.
		if n.Value != nil && (s.parent == nil || !mentionsName(n.Annotation, lastName(n.Target))) {
			s.assign(n.Target, n.Value, end, guard)
			if name, ok := n.Target.(*python.Name); ok {
				s.names[name.ID].annotation = n.Annotation
			}
		}
	case *python.AugAssign:
		s.bindTarget(n.Target, end, guard, s.deferred(&python.Binary{Expression: python.Expression{Pos: n.Pos}, Left: n.Target, Op: n.Op, Right: n.Value}))
	case *python.TypeAlias:
		s.bind(n.Name, end, guard, s.deferred(n.Value))
	case *python.Delete, *python.Global:
	case *python.BadStmt:
		s.bindBroken(n, guard)
	default:
		s.bindBlocks(statement, guard)
	}
}

func (s *scope) assign(target, expr python.Expr, from int, guard diag.Span) {
	s.bindTarget(target, from, guard, s.deferred(expr))
	if name, ok := target.(*python.Name); ok {
		s.names[name.ID].origin = expr
	}
}

func (s *scope) deferred(expr python.Expr) func(*evaluator) value {
	return func(e *evaluator) value { return e.eval(s.place(), expr).value }
}

func (s *scope) bindImport(statement python.Stmt, guard diag.Span) {
	end, m := statement.Span().End, s.module
	switch n := statement.(type) {
	case *python.Import:
		for _, alias := range n.Names {
			name := pytree.Imported(alias)
			s.bind(name, end, guard, func(e *evaluator) value { return e.importModule(m, 0, alias.Name, alias.As.Name == "") })
			s.names[name.Name].origin = n
		}
	case *python.ImportFrom:
		for _, alias := range n.Names {
			name := pytree.Imported(alias)
			if name.Name == "*" {
				s.stars = append(s.stars, n)
				continue
			}
			s.bind(name, end, guard, func(e *evaluator) value {
				return e.attribute(s.place(), e.importModule(m, n.Level, n.Module, false), alias.Name)
			})
			s.names[name.Name].origin = importedName{n, alias.Name.Name}
		}
	}
}

// bindTarget binds a name, or each of the names that a sequence is unpacked into.
func (s *scope) bindTarget(target python.Expr, from int, guard diag.Span, evaluate func(*evaluator) value) {
	var parts []python.Expr
	switch t := target.(type) {
	case *python.Name:
		s.bind(python.Ident{Name: t.ID, At: t.At}, from, guard, evaluate)
	case *python.Starred:
		s.bindTarget(t.Value, from, guard, func(*evaluator) value { return s.place().unknown(t, "this is unpacked") })
	case *python.Tuple:
		parts = t.Items
	case *python.List:
		parts = t.Items
	}
	for i, part := range parts {
		s.bindTarget(part, from, guard, func(e *evaluator) value {
			if whole, ok := evaluate(e).(*sequence); ok && len(whole.items) == len(parts) {
				return whole.items[i].value
			}
			return s.place().unknown(part, "this is unpacked")
		})
	}
}

var assignedName = regexp.MustCompile(`^(?:type\s+)?([\pL_][\pL\pN_]*)\s*[:=]`)

func (s *scope) bindBroken(n *python.BadStmt, guard diag.Span) {
	if s.parent != nil {
		return
	}
	m := assignedName.FindStringSubmatch(s.module.text[n.At.Start:n.At.End])
	if m == nil {
		s.open = true
		return
	}
	s.bindValue(python.Ident{Name: m[1], At: n.At}, n.At.End, guard, s.module.brokenAt(n.At))
}

// bindBlocks reads a file as a type checker does: TYPE_CHECKING holds, the file
// is imported rather than run, and a try's body succeeds.
func (s *scope) bindBlocks(statement python.Stmt, guard diag.Span) {
	switch n := statement.(type) {
	case *python.If:
		switch {
		case lastName(n.Test) == "TYPE_CHECKING":
			s.bindAll(n.Else, guard)
			s.bindAll(n.Body, guard)
		case isMainTest(n.Test):
			s.bindAll(n.Else, guard)
		default:
			s.bindAll(n.Body, spanOf(n.Body))
			s.bindAll(n.Else, spanOf(n.Else))
		}
	case *python.Try:
		for _, handler := range n.Handlers {
			s.bindAll(handler.Body, spanOf(handler.Body))
		}
		s.bindAll(n.Body, guard)
		s.bindAll(n.Else, guard)
		s.bindAll(n.Finally, guard)
	default:
		// Loops and the like: whatever they bind is for the run to decide.
		at := statement.Span()
		pytree.Bindings(statement, func(name python.Ident) {
			s.bindValue(name, at.Start, diag.Span{}, unknown{why: "this is assigned as the code runs", at: name.At.In(s.module.path)})
		})
	}
}

func isMainTest(test python.Expr) bool {
	compare, ok := test.(*python.Compare)
	if !ok || len(compare.Ops) != 1 || compare.Ops[0] != "==" || pytree.Dotted(compare.Operands[0]) != "__name__" {
		return false
	}
	name, ok := compare.Operands[1].(*python.String)
	return ok && name.Value == "__main__"
}

func spanOf(body []python.Stmt) diag.Span {
	if len(body) == 0 {
		return diag.Span{}
	}
	return diag.Span{Start: body[0].Span().Start, End: body[len(body)-1].Span().End}
}

func mentionsName(e python.Expr, name string) bool {
	return pytree.Any([]python.Expr{e}, func(node python.Node) bool {
		n, ok := node.(*python.Name)
		return ok && n.ID == name
	})
}
