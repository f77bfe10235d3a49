package pytree

import "github.com/lakepact/lakepact/parsers/python"

var mutators = map[string]bool{
	"add": true, "append": true, "clear": true, "discard": true, "extend": true, "insert": true, "pop": true,
	"popitem": true, "remove": true, "reverse": true, "setdefault": true, "sort": true, "update": true,
}

// Mutated returns the names whose values a module may change in place or rebind
// from a function, so that their assignments do not tell what they hold. It goes
// by spelling, and so includes local names.
func Mutated(m *python.Module) map[string]bool {
	names := map[string]bool{}
	through := func(targets ...python.Expr) {
		for _, target := range targets {
			if _, plain := target.(*python.Name); !plain {
				names[rootName(target)] = true
			}
		}
	}
	python.Walk(m, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Global:
			for _, name := range n.Names {
				names[name.Name] = true
			}
		case *python.Assign:
			through(n.Targets...)
		case *python.AugAssign:
			through(n.Target)
		case *python.Delete:
			through(n.Targets...)
		case *python.Call:
			if method, ok := n.Func.(*python.Attribute); ok && mutators[method.Attr.Name] {
				through(method)
			}
		}
		return true
	})
	for _, s := range m.Body {
		// A call made only for its effect may change its arguments.
		if s, ok := s.(*python.ExprStmt); ok {
			if call, ok := s.Value.(*python.Call); ok && Dotted(call.Func) != "print" {
				for _, arg := range call.Args {
					names[rootName(arg)] = true
				}
			}
		}
	}
	delete(names, "")
	return names
}

func rootName(e python.Expr) string {
	switch e := e.(type) {
	case *python.Name:
		return e.ID
	case *python.Attribute:
		return rootName(e.Value)
	case *python.Subscript:
		return rootName(e.Value)
	}
	return ""
}
