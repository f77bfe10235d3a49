package frames

import (
	"slices"
	"strings"
)

func (c *Call) bindTo(params string) bool {
	names := strings.Fields(params)
	c.Bound, c.Rest, c.Keywords = make(map[string]Argument, len(c.Args)), nil, nil
	next := 0
	for _, arg := range c.Args {
		switch {
		case arg.Name != "" && slices.Contains(names, arg.Name):
			c.Bound[arg.Name] = arg
		case arg.Name != "" && slices.Contains(names, "**"):
			c.Keywords = append(c.Keywords, arg)
		case arg.Name != "" || next >= len(names) || names[next] == "*" || names[next] == "**":
			return false
		case names[next] == "*rest":
			c.Rest = append(c.Rest, arg)
		default:
			c.Bound[names[next]] = arg
			next++
		}
	}
	return true
}

// IsOpaque reports whether the call has more arguments, which are not known.
func (c *Call) IsOpaque() bool { return c.opaque }

// Arg returns a parameter's argument, or nil.
func (c *Call) Arg(name string) Value { return c.Bound[name].Value }

// Flag reads a boolean parameter, and reports whether its value is known.
func (c *Call) Flag(name string, otherwise bool) (yes, known bool) {
	if IsAbsent(c.Arg(name)) {
		return otherwise, true
	}
	return Truth(c.Arg(name))
}

// FlagIs reports whether a boolean parameter is known to have the value want.
func (c *Call) FlagIs(name string, want, otherwise bool) bool {
	yes, known := c.Flag(name, otherwise)
	return known && yes == want
}

// Option reads a string or integer parameter, and reports whether its value is known.
func (c *Call) Option(name, otherwise string) (string, bool) {
	if IsAbsent(c.Arg(name)) {
		return otherwise, true
	}
	given, ok := c.Arg(name).(Constant)
	return given.Text, ok
}

// Given returns the arguments of the named parameters that were given, then those of "*rest".
func (c *Call) Given(names ...string) []Argument {
	var args []Argument
	for _, name := range names {
		if arg := c.Bound[name]; !IsAbsent(arg.Value) {
			args = append(args, Argument{Value: arg.Value, At: arg.At})
		}
	}
	return append(args, c.Rest...)
}

func (c *Call) positional() []Argument {
	return slices.DeleteFunc(slices.Clone(c.Args), func(a Argument) bool { return a.Name != "" })
}

// Values returns the values of all the arguments.
func (c *Call) Values() Tuple { return ValuesOf(c.Args) }

// ValuesAndSelf is Values, and then the receiver, which may be nil.
func (c *Call) ValuesAndSelf() Tuple { return append(c.Values(), c.Self) }

// ValuesOf returns the values of arguments.
func ValuesOf(args []Argument) Tuple {
	all := make(Tuple, len(args))
	for i, arg := range args {
		all[i] = arg.Value
	}
	return all
}

// Subject is the receiver, or else the first argument.
func (c *Call) Subject() Value {
	if c.Self != nil {
		return c.Self
	}
	return c.Arg("of")
}

// Keyword returns the argument that is given by a name, or nil. Unlike Arg, it needs no row.
func (c *Call) Keyword(name string) Value {
	if i := slices.IndexFunc(c.Args, func(arg Argument) bool { return arg.Name == name }); i >= 0 {
		return c.Args[i].Value
	}
	return nil
}

// KeywordIs reports whether a boolean that is given by a name is known to have the value want.
func (c *Call) KeywordIs(name string, want, otherwise bool) bool {
	if c.Keyword(name) == nil {
		return want == otherwise
	}
	yes, known := Truth(c.Keyword(name))
	return known && yes == want
}

// Flatten spreads the arguments that are lists. It keeps the place of each string.
func Flatten(args []Argument) []Argument {
	var flat []Argument
	for _, arg := range args {
		all, ok := ItemsOf(arg.Value)
		if _, isDict := arg.Value.(*Dict); !ok || isDict {
			flat = append(flat, arg)
			continue
		}
		for _, item := range all {
			flat = append(flat, Argument{Value: item, At: arg.At})
			if name, ok := AsText(item); ok && name.At.File == arg.At.File && arg.At.Contains(name.At.Start) {
				flat[len(flat)-1].At = name.At
			}
		}
	}
	return flat
}
