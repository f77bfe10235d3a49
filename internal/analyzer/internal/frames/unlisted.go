package frames

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/facts"
)

// Why explains that the call is not followed, unless something before it already was not.
func (c *Call) Why() *facts.Cause {
	if why := FirstCause(c.ValuesAndSelf(), 0); why != nil {
		return why
	}
	if _, listed := c.Libraries.rows[c.Row()]; listed {
		return Because(c.At, "this form of %s is not followed", cmp.Or(c.written(), "the operation"))
	}
	return Because(c.At, "%s is not followed", c.Title())
}

// unfollowed is a call of code that could do anything with its arguments.
func (c *Call) unfollowed(callee Value) Value {
	why := Because(c.At, "%s is not followed", c.Title())
	c.Escape(why, c.ValuesAndSelf()...)
	c.overwriteSeries(why)
	c.loseCaptured(why)
	if slices.ContainsFunc(c.Libraries.libraries, func(l *Library) bool { return slices.Contains(l.Writes, c.Name) }) {
		c.Escape(why, c.connections...)
	}
	if u, ok := callee.(Unknown); ok && u.Why != nil && !u.Why.Vague {
		return u
	}
	return Unknown{why}
}

// leavesArguments are the modules and built-in functions that leave their arguments as they are.
var leavesArguments = Words(`math datetime decimal re json logging warnings os IPython altair matplotlib plotly seaborn
	abs all any bool dict display enumerate float format frozenset hasattr id int isinstance len list max min print range repr
	reversed round set sorted str sum tuple type zip`)

// InPlaceMethods are the methods that change their frame or series in some library.
var InPlaceMethods = Words("insert insert_column replace_column drop_in_place extend append pop update isetitem scatter pipe []")

// reachingVariables are the functions through which code can change any variable of its scope.
var reachingVariables = Words("builtins.exec builtins.eval builtins.locals")

// unlisted is a call into a library that no row covers.
func (c *Call) unlisted() Value {
	defer c.traceUnlisted()()
	if reachingVariables[c.Name] || c.code != nil && c.Name == "builtins.globals" || c.Name == "builtins.vars" && len(c.Args) == 0 {
		for _, variable := range c.scope.variables {
			c.Escape(c.Why(), variable.Value)
		}
		c.silent = true
	}
	if follow := c.library().Unlisted; follow != nil {
		if result := follow(c); result != nil {
			return result
		}
	}
	if c.ChangesInPlace() {
		u := Unknown{c.Why()}
		c.Escape(u.Why, c.ValuesAndSelf()...)
		c.Overwrite(c.Self, u.Why)
		c.overwriteSeries(u.Why)
		c.loseCaptured(u.Why)
		return u
	}
	if isExpression(c.Self) {
		return c.unlistedOnExpr()
	}
	why := c.Why()
	for _, v := range c.ValuesAndSelf() {
		c.release(why, v)
	}
	if gives := c.Libraries.otherwise[c.Row()]; gives != nil {
		return gives(c, why)
	}
	if _, onSeries := c.Self.(*Series); onSeries && dropsName[c.Name] {
		return c.Trace.attributeOf(Unknown{why}, c.Name)
	}
	return Unknown{why}
}

// AnyFrame is the Fallback of a function that gives a frame of a kind.
func AnyFrame(kind *Kind) Fallback {
	return func(c *Call, why *facts.Cause) Value { return c.NewFrame(kind, UnknownShape(why)) }
}

// AnyFrameLike is the Fallback of a method that gives a frame of its receiver's kind.
func AnyFrameLike(c *Call, why *facts.Cause) Value {
	if c.Self == nil { // it is called through its class
		return Unknown{why}
	}
	return c.FrameLike(UnknownShape(why))
}

// unlistedOnExpr is a method of an expression that no row covers.
func (c *Call) unlistedOnExpr() Value {
	c.ExposeValues(c.Values()...)
	self, why := c.Expr(), c.Why()
	sameName := self.Kind.KeepsName != nil && self.Kind.KeepsName(OwnerOf(c.Self), c.Name)
	return &Expr{Kind: self.Kind, Eval: func(st *Stage) []*Column {
		columns := st.Run(self)
		if !c.ignoresNames() && c.Name != "alias" {
			st.ExposeNames(columns)
		}
		if len(c.Args) > 0 {
			st.ReadUnknown()
		}
		if !sameName {
			return []*Column{UnknownColumns(why)}
		}
		return MapColumns(columns, func(col *Column) *Column {
			result := col.WithUnknownValues(why)
			result.Unnamed, result.Aliased, result.Mentions, result.Extent = col.Unnamed, col.Aliased, col.Mentions, UnknownExtent
			result.Optional = col.Optional
			return result
		})
	}}
}

// ChangesInPlace reports whether a call that no row covers may change its receiver or arguments.
func (c *Call) ChangesInPlace() bool {
	for _, arg := range c.Args {
		if yes, known := Truth(arg.Value); (arg.Name == "inplace" || arg.Name == "in_place" || arg.Name == "out") && (yes || !known) {
			return true
		}
	}
	library := c.library()
	switch self := c.Self.(type) {
	case nil:
		top, _, _ := strings.Cut(strings.TrimPrefix(c.Name, "builtins."), ".")
		unbound := strings.Contains(c.Name, ".DataFrame.") && len(FramesIn(c.Values())) > 0
		return !leavesArguments[top] && !library.LeavesArguments || unbound || slices.Contains(library.InPlace, c.Name)
	case *Frame, *Series:
		return c.opaque || InPlaceMethods[c.Name] || slices.Contains(library.InPlace, c.Row()) || strings.HasPrefix(c.Name, "__")
	case View:
		return InPlaceMethods[c.Name]
	case Method:
		return InPlaceMethods[c.Name] || InPlaceMethods[self.Name]
	case *Expr, Constant, Scalar, Tuple, DType:
		return false
	}
	return true
}
