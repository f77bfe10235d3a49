// Package pytree answers the questions about a Python tree that several of the analyzer's packages ask. It goes by spelling alone.
package pytree

import "github.com/lakepact/lakepact/parsers/python"

// Dotted returns "a.b.c" for a name or a chain of attributes on one, and otherwise "".
func Dotted(e python.Expr) string {
	switch e := e.(type) {
	case *python.Name:
		return e.ID
	case *python.Attribute:
		if prefix := Dotted(e.Value); prefix != "" {
			return prefix + "." + e.Attr.Name
		}
	}
	return ""
}

// Docstring returns the string that opens a body, or nil.
func Docstring(body []python.Stmt) *python.String {
	if len(body) > 0 {
		if first, ok := body[0].(*python.ExprStmt); ok {
			if s, ok := first.Value.(*python.String); ok && !s.Bytes {
				return s
			}
		}
	}
	return nil
}

// Callee returns what e calls, or e itself if it is no call.
func Callee(e python.Expr) python.Expr {
	if call, ok := e.(*python.Call); ok {
		return call.Func
	}
	return e
}

// Any reports whether a test holds for one of some nodes, or for one under them.
func Any[N python.Node](nodes []N, test func(python.Node) bool) (found bool) {
	for _, root := range nodes {
		python.Walk(root, func(n python.Node) bool {
			found = found || test(n)
			return !found
		})
	}
	return found
}
