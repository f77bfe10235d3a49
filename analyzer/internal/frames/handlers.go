package frames

import (
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/parsers/python"
)

// unrelatedErrors are the exceptions that no fault of a column or a schema raises.
var unrelatedErrors = Words(`builtins.ConnectionError builtins.FileExistsError builtins.FileNotFoundError builtins.IOError
	builtins.ImportError builtins.KeyboardInterrupt builtins.ModuleNotFoundError builtins.OSError builtins.PermissionError
	builtins.TimeoutError builtins.UnicodeDecodeError builtins.ZeroDivisionError`)

// letsFaultsOut reports whether a fault in the body of a try statement is sure to leave it.
// A model is left to its run, which such an error would stop even where the line is never reached.
func (in *Interpreter) letsFaultsOut(s *python.Try) bool {
	mayCatch := func(h python.Handler) bool { return !in.isUnrelated(h.Type) && !raisesAgain(h.Body) }
	return in.code != nil && !mayJump(s.Finally) && !slices.ContainsFunc(s.Handlers, mayCatch)
}

// isUnrelated is given the type of a handler, or nil.
func (in *Interpreter) isUnrelated(e python.Expr) bool {
	if several, ok := e.(*python.Tuple); ok {
		return !slices.ContainsFunc(several.Items, func(item python.Expr) bool { return !in.isUnrelated(item) })
	}
	_, isName := e.(*python.Name)
	return isName && unrelatedErrors[in.outsideName(e)]
}

// raisesAgain reports whether a handler can only end in a bare raise.
func raisesAgain(body []python.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	last, ok := body[len(body)-1].(*python.Raise)
	return ok && last.Value == nil && !mayJump(body)
}

func mayJump(body []python.Stmt) bool {
	return pytree.Any(body, func(n python.Node) bool {
		switch n.(type) {
		case *python.Return, *python.Break, *python.Continue:
			return true
		}
		return false
	})
}

// isExpectedToFail reports whether a test, or its class, is marked so.
func (in *Interpreter) isExpectedToFail() bool {
	decorators := in.Function.Decorators
	if in.code.Class != nil {
		decorators = slices.Concat(decorators, in.code.Class.Decorators)
	}
	names := in.decoratorNames(decorators)
	return slices.Contains(names, "pytest.mark.xfail") || slices.Contains(names, "unittest.expectedFailure")
}
