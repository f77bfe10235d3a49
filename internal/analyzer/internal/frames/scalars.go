package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// defineScalars adds what Python does to a value of which only the type is known.
func defineScalars(reg *Registry) {
	text, whole, flag := contract.Of(contract.String), contract.Of(contract.Int64), contract.Of(contract.Bool)
	reg.Define("builtins", map[string]Operation{
		"round": {"of ndigits", orMethod("round", roundScalar)},
		"abs": {"of", orMethod("abs", func(c *Call) Value {
			return onNumbers(c, func(all []*Column) contract.Type { return all[0].Type })
		})},
		"min max": {"first second *rest", extreme},
	})
	reg.Define("math", map[string]Operation{
		"floor ceil trunc":                  {"of", givesScalar(whole)},
		"sqrt exp log log2 log10 log1p pow": {"*rest", givesScalar(contract.Of(contract.Float64))},
		"isnan isinf isfinite":              {"of", givesScalar(flag)},
	})
	reg.Define("str", map[string]Operation{"format": {"*rest **", anyText}})
	reg.Define("scalar", map[string]Operation{
		"lower upper title capitalize strip lstrip rstrip replace zfill": {"*rest", onScalar(isText, text)},
		"startswith endswith isdigit isalpha":                            {"*rest", onScalar(isText, flag)},
		"__getitem__":                                                    {"key", onScalar(isText, text)},
		"split rsplit":                                                   {"sep maxsplit", splitText},
		"strftime isoformat":                                             {"*rest", onScalar(contract.Kind.IsTemporal, text)},
	})
	reg.Define("texts", map[string]Operation{"__getitem__": {"key", func(c *Call) Value {
		if _, isIndex := AsInt(c.Arg("key")); isIndex {
			return c.Self.(View).Of.(*List).first()
		}
		return nil
	}}})
}

var isText = KindIs(contract.String)

// first gives a list's first item, or nil.
func (l *List) first() Value {
	if all, ok := ItemsOf(l); ok && len(all) > 0 {
		return all[0]
	}
	return nil
}

// splitText gives any number of strings. One stands for them all, in a list so that a change in place is seen.
func splitText(c *Call) Value {
	if piece := onScalar(isText, contract.Of(contract.String))(c); piece != nil {
		return View{Owner: "texts", Of: c.NewList(Tuple{piece})}
	}
	return nil
}

// anyText is the row of a method of a known string that gives a string which only a run knows.
func anyText(c *Call) Value {
	c.Expose(c.ValuesAndSelf()...)
	return typedString()
}

// onScalar is the row of a method of some kinds of scalar, which fails on None.
func onScalar(accepts func(contract.Kind) bool, t contract.Type) func(*Call) Value {
	return func(c *Call) Value {
		if self := AsScalar(c.Self); !self.Weak || !accepts(self.Type.Kind) {
			return nil
		}
		all := c.ValuesAndSelf()
		c.Expose(all...)
		return scalarFrom(t, all...)
	}
}

// orMethod is the row of a function that leaves a series to its method.
func orMethod(name string, otherwise func(*Call) Value) func(*Call) Value {
	return func(c *Call) Value {
		if _, isSeries := c.Arg("of").(*Series); isSeries {
			return c.CallOther(Method{Self: c.Arg("of"), Name: name, At: c.At}, c.Given("ndigits")...)
		}
		return otherwise(c)
	}
}

// onNumbers is a function of Python's numbers, or nil if it is given anything else or has no type.
func onNumbers(c *Call, gives func([]*Column) contract.Type) Value {
	all := make([]*Column, len(c.Args))
	for i, arg := range c.Args {
		all[i] = AsScalar(arg.Value)
		if all[i] == nil || !all[i].Weak || !IsWide(all[i].Type.Kind) {
			return nil
		}
	}
	if len(all) == 0 || !gives(all).Known() {
		return nil
	}
	c.Expose(c.Values()...)
	result := scalarFrom(gives(all), c.Values()...)
	if slices.ContainsFunc(all, func(number *Column) bool { return number.Nulls != facts.NeverNull }) {
		return Scalar{result.WithNulls(facts.NullsUnknown, Because(c.At, "whether %s gives a null is not known", c.Title()))}
	}
	return result
}

func roundScalar(c *Call) Value {
	return onNumbers(c, func(all []*Column) contract.Type {
		if len(all) == 1 {
			return contract.Of(contract.Int64)
		}
		return AsScalar(c.Arg("of")).Type
	})
}

// extreme is min or max of several numbers, which gives one of them as it is.
func extreme(c *Call) Value {
	if len(c.Args) < 2 {
		return nil
	}
	return onNumbers(c, func(all []*Column) contract.Type { return SameType(all...) })
}

// Repeatedly stands for a library that runs body any number of times, such as once for each value of a column.
// What body makes is taken back when it ends, so body must note what it learns.
func (c *Call) Repeatedly(body func()) {
	c.callbacks++
	c.repeat(VagueCause(c.At, "what this function changes is not followed"), body)
	c.callbacks--
}
