package python

var mutators = map[string]bool{
	"add": true, "append": true, "clear": true, "discard": true, "extend": true, "insert": true, "pop": true,
	"popitem": true, "remove": true, "reverse": true, "setdefault": true, "sort": true, "update": true,
}

// Mutated returns the names whose values a module may change in place or rebind
// from a function, so that their assignments do not tell what they hold. It goes
// by spelling, and so includes local names.
func Mutated(m *Module) map[string]bool {
	names := map[string]bool{}
	through := func(targets ...Expr) {
		for _, target := range targets {
			if _, plain := target.(*Name); !plain {
				names[rootName(target)] = true
			}
		}
	}
	Walk(m, func(n Node) bool {
		switch n := n.(type) {
		case *Global:
			for _, name := range n.Names {
				names[name.Name] = true
			}
		case *Assign:
			through(n.Targets...)
		case *AugAssign:
			through(n.Target)
		case *Delete:
			through(n.Targets...)
		case *Call:
			if method, ok := n.Func.(*Attribute); ok && mutators[method.Attr.Name] {
				through(method)
			}
		}
		return true
	})
	for _, s := range m.Body {
		// A call made only for its effect may change its arguments.
		if s, ok := s.(*ExprStmt); ok {
			if call, ok := s.Value.(*Call); ok && Dotted(call.Func) != "print" {
				for _, arg := range call.Args {
					names[rootName(arg)] = true
				}
			}
		}
	}
	delete(names, "")
	return names
}

func rootName(e Expr) string {
	switch e := e.(type) {
	case *Name:
		return e.ID
	case *Attribute:
		return rootName(e.Value)
	case *Subscript:
		return rootName(e.Value)
	}
	return ""
}
