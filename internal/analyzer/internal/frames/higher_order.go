package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/parsers/python"
)

// defineHigherOrder adds Python's functions that take functions, and those that are usually given to them.
func defineHigherOrder(reg *Registry) {
	reg.Define("functools", map[string]Operation{
		"reduce":  {"function of initial", reduce},
		"partial": {"*rest **", newPartial},
		"cache":   {"function", cache},
		"lru_cache": {"maxsize typed", func(c *Call) Value {
			if f, ok := c.Arg("maxsize").(*Function); ok {
				return c.CallOther(External("functools.cache"), Argument{Value: f, At: c.At})
			}
			return External("functools.cache")
		}},
	})
	reg.Define("builtins", map[string]Operation{"map": {"function *rest", mapItems}, "sum": {"of start", sumItems}})
	for _, name := range []string{"add", "sub", "mul", "truediv", "and_", "or_"} {
		reg.Define("operator", map[string]Operation{name: {"a b", func(c *Call) Value {
			if len(c.Args) != 2 {
				return nil
			}
			return c.binary(OperatorOf[name], c.Arg("a"), c.Arg("b"), c.At)
		}}})
	}
}

func reduce(c *Call) Value {
	all, ok := ItemsOf(c.Arg("of"))
	if initial := c.Arg("initial"); initial != nil {
		all = append(Tuple{initial}, all...)
	}
	if !ok || len(all) == 0 {
		return nil
	}
	result := all[0]
	for _, item := range all[1:] {
		result = c.CallOther(c.Arg("function"), Argument{Value: result, At: c.At}, Argument{Value: item, At: c.At})
	}
	return result
}

func sumItems(c *Call) Value {
	all, ok := ItemsOf(c.Arg("of"))
	if !ok {
		return nil
	}
	result := c.Arg("start")
	if result == nil {
		result = pyconst.Int(0)
	}
	for _, item := range all {
		result = c.binary("+", result, item, c.At)
	}
	return result
}

func mapItems(c *Call) Value {
	return c.inStep(ValuesOf(c.Rest), func(_ int, row Tuple) Value {
		args := make([]Argument, len(row))
		for i, item := range row {
			args[i] = Argument{Value: item, At: c.At}
		}
		return c.CallOther(c.Arg("function"), args...)
	})
}

// partial is the Detail of a function that has been given some of its arguments.
type partial struct {
	callee Value
	args   []Argument
}

func newPartial(c *Call) Value {
	if len(c.Rest) == 0 {
		return nil
	}
	return View{Owner: "functools.partial()", Of: c.Values(), Detail: partial{c.Args[0].Value, c.Args[1:]}}
}

// complete calls a partial. A keyword of this call replaces one that it holds.
func (c *Call) complete(p partial) Value {
	held := slices.DeleteFunc(slices.Clone(p.args), func(arg Argument) bool { return arg.Name != "" && c.Keyword(arg.Name) != nil })
	c.Args = append(held, c.Args...)
	return c.apply(p.callee)
}

func cache(c *Call) Value {
	f, ok := c.Arg("function").(*Function)
	if !ok || f.signature != nil {
		return nil
	}
	f.cached = true
	return f
}

// shared is the result of a cached function, which other calls get too, and may have changed.
func (c *Call) shared(result Value) Value {
	switch v := result.(type) {
	case Constant, Scalar, *Expr:
		return v
	case *Frame:
		if !v.Kind.Mutable && !v.Kind.Live {
			return v
		}
	}
	why := Reason(result, c.At, "what other calls do to the cached result of %s is not followed", c.Title())
	c.Escape(why, result)
	return Unknown{why}
}

// IsSelfContained reports whether a function reads no variable of the code around it, so that it does the same whenever it is called.
func IsSelfContained(v Value) bool {
	f, ok := v.(*Function)
	if !ok {
		_, ok = v.(External)
		return ok
	}
	return !pytree.Any(f.body, func(n python.Node) bool {
		name, ok := n.(*python.Name)
		return ok && !slices.Contains(f.locals, name.ID) && f.scope.find(name.ID) != nil
	})
}
