package polars

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineExpressions(reg *frames.Registry) {
	for name, r := range rules {
		reg.Define("polars.Expr", map[string]frames.Operation{name: {Params: r.Params, Run: func(c *frames.Call) frames.Value { return rule(c, r) }}})
	}
	reg.Define("polars.Expr", map[string]frames.Operation{
		"str dt list arr struct name cat bin": {Params: frames.Property, Run: func(c *frames.Call) frames.Value { return frames.View{Owner: "polars.Expr." + c.Name, Of: c.Self} }},
		"pipe":                                {Params: "*rest **", Run: frames.Pipe},

		"+ - * / // % ** == != < <= > >= & | ^":                               {Params: "left right", Run: operator},
		"add sub mul truediv floordiv mod pow eq ne lt le gt ge and_ or_ xor": {Params: "right", Run: operator},
		"unary~ not_": {Params: "of", Run: not},
		"unary-": {Params: "of", Run: func(c *frames.Call) frames.Value {
			return rule(c, frames.Rule{Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Negate)})
		}},
		"is_null is_not_null": {Run: func(c *frames.Call) frames.Value {
			return mapExpr(c, func(_ frames.Site, col *frames.Column) *frames.Column {
				return frames.NullTest(col, c.Name == "is_null")
			})
		}},
		"is_in":      {Params: "other * nulls_equal", Run: isIn},
		"is_between": {Params: "lower_bound upper_bound closed", Run: between},

		"cast":                     {Params: "dtype * strict wrap_numerical", Run: castExpr},
		"fill_null":                {Params: "value strategy limit", Run: fillNull},
		"fill_nan":                 {Params: "value", Run: fillNaN},
		"drop_nulls":               {Run: dropNulls},
		"clip":                     {Params: "lower_bound upper_bound", Run: clip},
		"shift":                    {Params: "n * fill_value", Run: shift},
		"rank":                     {Params: "method * descending seed", Run: rank},
		"replace":                  {Params: "old new", Run: replace},
		"replace_strict":           {Params: "old new * default return_dtype", Run: replaceStrictly},
		"map_elements map_batches": {Params: "function return_dtype **", Run: mapValues},
		"cut qcut":                 {Params: "breaks * quantiles labels left_closed allow_duplicates", Run: cut},
		"append":                   {Params: "other", Run: appendValues},
	})
}

// mapExpr applies f to each column of the receiver.
func mapExpr(c *frames.Call, f func(frames.Site, *frames.Column) *frames.Column) frames.Value {
	return c.Deferred(Eager, []*frames.Expr{c.Expr()}, func(at frames.Site, all []*frames.Column) *frames.Column { return f(at, withOwnType(all[0])) })
}

var (
	// counting are the parameters that take a number, so that a string names a column.
	counting = frames.Words("base index indices k length n offset repeats")
	// optional are those for which a null means that none is given.
	optional = frames.Words("alpha characters com half_life limit min_samples seed span")
)

// ruleFor is r as the call's arguments change it.
func ruleFor(c *frames.Call, r frames.Rule) frames.Rule {
	_, hasComputedBase := c.Arg("base").(*frames.Expr)
	_, hasNamedBase := frames.AsText(c.Arg("base"))
	_, hasSeveralQuantiles := frames.ItemsOf(c.Arg("quantile"))
	switch {
	case c.Name == "round":
		r.Values = frames.Rounds(c.Arg("decimals"), c.Arg("mode"))
	case c.Name == "log" && (hasComputedBase || hasNamedBase):
		r.Gives = nil // It may take the type of the base.
	case c.Name == "quantile" && hasSeveralQuantiles:
		r.Gives, r.Nulls = nil, frames.UnknownNulls // It gives a list.
	}
	return r
}

// rule applies r. An argument is an operand too, unless it is a constant that gives no null.
func rule(c *frames.Call, r frames.Rule) frames.Value {
	r = ruleFor(c, r)
	operands, toleratesNull := []*frames.Expr{c.Expr()}, false
	for _, name := range strings.Fields(r.Params) {
		v := c.Arg(name)
		_, isConstant := v.(frames.Constant)
		_, isText := frames.AsText(v)
		isOptional := optional[name] || name == "length" && c.Name == "slice"
		switch {
		case v == nil || frames.IsAbsent(v) && isOptional || isListOfConstants(v):
		case counting[name] && (isText || !isConstant):
			operands = append(operands, columnOrValue(c, v))
		case frames.IsAbsent(v) || !isConstant:
			operands = append(operands, c.Operand(Eager, v))
		}
		toleratesNull = toleratesNull || !frames.IsAbsent(v) && (isOptional || name == "value")
	}
	return c.Deferred(Eager, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		all[0] = withOwnType(all[0])
		r := r
		if toleratesNull && r.Nulls == frames.NullsPass && slices.ContainsFunc(all[1:], func(col *frames.Column) bool { return col.Nulls != facts.NeverNull }) {
			r.Nulls = frames.NoNewNulls
		}
		if c.Name == "sum" && all[0].Type.Known() && !r.Gives(all[0]).Known() {
			r.Nulls = frames.UnknownNulls // What cannot be added may give a null rather than an error.
		}
		result := withKeys(c, at, all[0], r.Apply(at, all...))
		if frames.OwnerOf(c.Self) == "polars.Expr.str" {
			result = coded(result, false)
		}
		return result
	})
}

// isListOfConstants reports whether v is a known collection with no None in it.
func isListOfConstants(v frames.Value) bool {
	all, ok := frames.MembersOf(v)
	return ok && !slices.ContainsFunc(all, func(item frames.Value) bool {
		_, isConstant := item.(frames.Constant)
		return !isConstant || frames.IsAbsent(item)
	})
}

func operator(c *frames.Call) frames.Value {
	op, left, right := c.Name, c.Arg("left"), c.Arg("right")
	if symbol, ok := frames.OperatorOf[op]; ok {
		op, left = symbol, c.Self
	} else if op == "xor" {
		op, left = "^", c.Self
	}
	if combined := setOperation(c, op, left, right); combined != nil {
		return combined
	}
	if _, isExpr := left.(*frames.Expr); !isExpr && frames.Mirrored[op] != "" {
		op, left, right = frames.Mirrored[op], right, left
	}
	if _, isText := frames.AsText(right); isText && op == "**" {
		return frames.UnknownExpr(Eager, c.Why())
	}
	return c.Deferred(Eager, []*frames.Expr{c.Operand(Eager, left), c.Operand(Eager, right)}, func(at frames.Site, all []*frames.Column) *frames.Column {
		if frames.Mirrored[op] != "" {
			return compare(c, op, all[0], all[1])
		}
		return binary(op, all[0], all[1], at)
	})
}

func binary(op string, a, b *frames.Column, at frames.Site) *frames.Column {
	r := frames.Rule{Gives: frames.GivesType(arithmetic(op, a, b)), Nulls: frames.NullsPass}
	switch {
	case op == "^" || (op == "&" || op == "|") && a.Type.Kind.IsInteger():
		r.Gives = frames.GivesType(bitwise(a, b))
		return r.Apply(at, a, b)
	case op == "&" || op == "|":
		return frames.Logical(op, a, b)
	case (op == "//" || op == "%") && !frames.NonZero(b) && !a.Type.Kind.IsFloat() && !b.Type.Kind.IsFloat():
		r.Nulls = frames.NullsMayGrow
	}
	r.Values = frames.Computes(frames.PythonOperators[op])
	result := r.Apply(at, a, b).Offset(op, a, b)
	result.Weak = a.Weak && b.Weak
	return result
}

func not(c *frames.Call) frames.Value {
	if c.Expr().Selector && c.Name != "not_" {
		return anyColumn.with("-", selectorIn(c.Expr())).expr(c.At, true)
	}
	return mapExpr(c, func(_ frames.Site, col *frames.Column) *frames.Column { return frames.Negation(col) })
}

func isIn(c *frames.Call) frames.Value {
	options, known := frames.MembersOf(c.Arg("other"))
	if !known || !c.FlagIs("nulls_equal", false, false) {
		return rule(c, frames.Rule{Gives: frames.GivesBool, Params: "other"})
	}
	return mapExpr(c, func(_ frames.Site, col *frames.Column) *frames.Column {
		result := frames.Membership(col, options)
		result.Test.No.Limits = frames.NotNull(col.Needs)
		return c.Listed(comparing, col, options, result)
	})
}

func between(c *frames.Call) frames.Value {
	closed, _ := c.Option("closed", "both")
	ops, ok := map[string][2]string{"both": {">=", "<="}, "left": {">=", "<"}, "right": {">", "<="}, "none": {">", "<"}}[closed]
	if !ok {
		return nil
	}
	operands := []*frames.Expr{c.Expr(), columnOrValue(c, c.Arg("lower_bound")), columnOrValue(c, c.Arg("upper_bound"))}
	return c.Deferred(Eager, operands, func(_ frames.Site, all []*frames.Column) *frames.Column {
		return frames.Between(compare(c, ops[0], all[0], all[1]), compare(c, ops[1], all[0], all[2]))
	})
}

func castExpr(c *frames.Call) frames.Value {
	return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
		return cast(c, col, dtypeOf(c.Arg("dtype")), at)
	})
}

// cast converts col. Unless it is strict, a value that does not fit becomes null.
func cast(c *frames.Call, col *frames.Column, to frames.DType, at frames.Site) *frames.Column {
	t := to.Type
	result := coded(frames.Converted(col, t, at), to.Coded)
	switch {
	case !c.FlagIs("wrap_numerical", false, false):
		result = coded(frames.Rule{Gives: frames.GivesType(t), Nulls: frames.NullsPass}.Apply(at, col), to.Coded)
	case c.FlagIs("strict", true, true):
		if c.Arg("format") == nil && c.Arg("base") == nil { // Either changes which texts can be read.
			c.CheckCast(col, t)
		}
		return result.CastFrom(col)
	case t.Known() && t.Equal(col.Type) && !to.Coded:
		return result
	case col.Is(contract.String) && c.FlagIs("strict", false, true):
		return result.OrNull(frames.Because(at.At, "%s with strict=False gives a null for text that it cannot read", at.Title))
	}
	return frames.NullsMayGrow.Apply(at, result, col)
}

func fillNull(c *frames.Call) frames.Value {
	if strategy, _ := c.Option("strategy", ""); strategy == "zero" || strategy == "one" {
		return mapExpr(c, frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NeverNull}.Unary)
	} else if frames.IsAbsent(c.Arg("value")) {
		return mapExpr(c, frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window}.Unary)
	}
	return c.Deferred(Eager, []*frames.Expr{c.Expr(), c.Operand(Eager, c.Arg("value"))}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		return frames.Coalesced(supertype(all...), all...)
	})
}

func fillNaN(c *frames.Call) frames.Value {
	return c.Deferred(Eager, []*frames.Expr{c.Expr(), c.Operand(Eager, c.Arg("value"))}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		if !all[0].Type.Kind.IsFloat() {
			r := frames.Rule{Nulls: frames.NoNewNulls}
			if all[1].Is(contract.Null) {
				r.Gives = frames.SameIf(contract.Kind.IsInteger)
			}
			return r.Apply(c.Site(), all...)
		}
		return frames.Mixture(supertype(all...), all...)
	})
}

func dropNulls(c *frames.Call) frames.Value {
	return mapExpr(c, frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NeverNull, Reach: frames.Resizing, Picks: true}.Unary)
}

func clip(c *frames.Call) frames.Value {
	operands, values := []*frames.Expr{c.Expr()}, frames.Clips(len(c.Given("lower_bound")) > 0)
	for _, bound := range c.Given("lower_bound", "upper_bound") {
		operands = append(operands, columnOrValue(c, bound.Value))
	}
	return c.Deferred(Eager, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		all[0] = withOwnType(all[0])
		result := frames.Rule{Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NoNewNulls, Values: values}.Apply(at, all...)
		if all[0].Nulls == facts.MaybeNull {
			return result.OrNull(&all[0].Cause)
		}
		return result
	})
}

func shift(c *frames.Call) frames.Value {
	if frames.IsAbsent(c.Arg("fill_value")) {
		return rule(c, frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NeedsNeighbour, Reach: frames.Window, Picks: true, Params: "n"})
	}
	operands := []*frames.Expr{c.Expr(), c.Operand(Eager, c.Arg("fill_value"))}
	if _, isInt := frames.AsInt(c.Arg("n")); !isInt && c.Arg("n") != nil {
		operands = append(operands, columnOrValue(c, c.Arg("n")))
	}
	return c.Deferred(Eager, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		t := supertype(all[:2]...)
		if !t.Equal(all[0].Type) || all[0].Weak {
			t = contract.Type{}
		}
		result := frames.Mixture(t, all[:2]...).FromOtherRows()
		if len(all) > 2 && all[2].Nulls != facts.NeverNull {
			return frames.NullsMayGrow.Apply(at, result, nil)
		}
		return result
	})
}

func rank(c *frames.Call) frames.Value {
	r := frames.Rule{Nulls: frames.NullsPass, Reach: frames.Window, Values: frames.CountsFrom(1)}
	how, known := c.Option("method", "average")
	if how == "average" {
		r.Gives = frames.GivesFloat64
	} else if known {
		r.Gives = givesCount
	}
	return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
		if (how == "ordinal" || how == "random") && col.Extent == frames.PerRow {
			return at.Stage.Numbered(r.Apply(at, col), 1)
		}
		return r.Apply(at, col)
	})
}

// mapValues is a function that is not followed, whose type may be stated.
func mapValues(c *frames.Call) frames.Value {
	c.ExposeValues(c.Values()...)
	t := dtypeOf(c.Arg("return_dtype"))
	mapped := mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
		result := coded(frames.Rule{Gives: frames.GivesType(t.Type)}.Apply(at, col), t.Coded)
		result.Traced, result.Extent = false, frames.UnknownExtent
		return result
	})
	inner, ok := mapped.(*frames.Expr)
	if !ok || c.Trace == nil {
		return mapped
	}
	getsSeries := c.Name == "map_batches" || slices.ContainsFunc(c.Keywords, func(arg frames.Argument) bool { return arg.Name == "pass_name" })
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		columns := inner.Eval(st)
		if getsSeries || len(st.GroupKeys) > 0 { // Some versions give map_elements each group as a series.
			st.ExposeNames(columns)
		}
		return columns
	}}
}

// replacements are the new values of a replace, as a column.
func replacements(c *frames.Call) *frames.Column {
	values := c.Arg("new")
	if mapping, ok := frames.EntriesOf(c.Arg("old")); ok && values == nil {
		values = frames.Tuple(mapping.Values)
	} else if frames.AsScalar(values) != nil {
		values = frames.Tuple{values}
	}
	return c.FromList(values)
}

func replace(c *frames.Call) frames.Value {
	_, isComputed := c.Arg("old").(*frames.Expr)
	if !isComputed && replacements(c).Nulls == facts.NeverNull {
		return mapExpr(c, frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NoNewNulls}.Unary)
	}
	return rule(c, frames.Rule{Gives: frames.SameAsInput, Params: "old new"})
}

func replaceStrictly(c *frames.Call) frames.Value {
	c.ExposeValues(c.Values()...)
	values, stated, operands := replacements(c), dtypeOf(c.Arg("return_dtype")), []*frames.Expr{c.Expr()}
	if !frames.IsAbsent(c.Arg("default")) {
		operands = append(operands, c.Operand(Eager, c.Arg("default")))
	}
	return c.Deferred(Eager, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		t := stated.Type
		if frames.IsAbsent(c.Arg("return_dtype")) && !values.Is(contract.Null) {
			t = supertype(append([]*frames.Column{values}, all[1:]...)...)
		}
		result := frames.Rule{Gives: frames.GivesType(t)}.Apply(at, all...)
		result = coded(result, stated.Coded || result.Coded && frames.IsAbsent(c.Arg("return_dtype")))
		result.Traced = false
		return result
	})
}

func cut(c *frames.Call) frames.Value {
	r := frames.Rule{Gives: frames.GivesString, Nulls: frames.NullsMayGrow, Reach: frames.Window}
	return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column { return coded(r.Apply(at, col), true) })
}

func appendValues(c *frames.Call) frames.Value {
	return c.Deferred(Eager, []*frames.Expr{c.Expr(), columnOrValue(c, c.Arg("other"))}, func(at frames.Site, all []*frames.Column) *frames.Column {
		t := frames.SameType(frames.MapColumns(all, withOwnType)...)
		return frames.Rule{Gives: frames.GivesType(t), Nulls: frames.NoNewNulls, Reach: frames.Resizing}.Apply(at, all...)
	})
}
