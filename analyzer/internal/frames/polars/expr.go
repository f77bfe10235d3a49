package polars

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineExpressions(reg *frames.Registry) {
	for names, r := range rules {
		reg.Define("polars.Expr", map[string]frames.Operation{names: {Params: r.Params, Run: func(c *frames.Call) frames.Value { return rule(c, r) }}})
	}
	reg.Define("polars.Expr", map[string]frames.Operation{
		"str dt list arr struct name": {Params: frames.Property, Run: func(c *frames.Call) frames.Value { return frames.View{Owner: "polars.Expr." + c.Name, Of: c.Self} }},
		"alias":                       {Params: "name", Run: alias},
		"name.prefix":                 {Params: "text", Run: respellName(func(name, text string) string { return text + name })},
		"name.suffix":                 {Params: "text", Run: respellName(func(name, text string) string { return name + text })},
		"name.to_lowercase":           {Run: respellName(func(name, _ string) string { return strings.ToLower(name) })},
		"name.to_uppercase":           {Run: respellName(func(name, _ string) string { return strings.ToUpper(name) })},
		"pipe":                        {Params: "*rest **", Run: frames.Pipe},
		"exclude":                     {Params: "*rest", Run: exclude},

		"+ - * / // % ** == != < <= > >= & |":                             {Params: "left right", Run: operator},
		"add sub mul truediv floordiv mod pow eq ne lt le gt ge and_ or_": {Params: "right", Run: operator},
		"unary~ not_": {Params: "of", Run: not},
		"unary-": {Params: "of", Run: func(c *frames.Call) frames.Value {
			return rule(c, frames.Rule{Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Negate)})
		}},
		"is_null is_not_null": {Run: func(c *frames.Call) frames.Value {
			return mapExpr(c, func(_ frames.Site, col *frames.Column) *frames.Column {
				return frames.NullTest(col, c.Name == "is_null")
			})
		}},
		"is_in":      {Params: "other", Run: isIn},
		"is_between": {Params: "lower_bound upper_bound closed", Run: between},

		"cast":       {Params: "dtype * strict", Run: castExpr},
		"fill_null":  {Params: "value strategy", Run: fillNull},
		"fill_nan":   {Params: "value", Run: fillNaN},
		"drop_nulls": {Run: dropNulls},
		"clip":       {Params: "lower_bound upper_bound", Run: clip},
		"shift":      {Params: "n * fill_value", Run: shift},
		"rank":       {Params: "method * descending seed", Run: rank},
		"over":       {Params: "*rest partition_by order_by descending nulls_last", Run: over},
		"filter":     {Params: "*rest", Run: filterExpr},
		"sort_by":    {Params: "*rest by descending nulls_last maintain_order", Run: sortBy},
		"replace":    {Params: "old new", Run: func(c *frames.Call) frames.Value { return rule(c, frames.Rule{Params: "old new"}) }},
		"replace_strict map_elements map_batches": {Params: "*rest return_dtype **", Run: mapValues},

		"str.to_date":     {Params: "format * strict exact", Run: parsed(func(*frames.Call) contract.Type { return contract.Of(contract.Date32) })},
		"str.to_integer":  {Params: "* base strict", Run: parsed(func(*frames.Call) contract.Type { return contract.Of(contract.Int64) })},
		"str.to_datetime": {Params: "format * time_unit time_zone strict exact", Run: parsed(parsedTimestamp)},
		"str.strptime":    {Params: "dtype format * strict exact", Run: parsed(parsedAs)},
		"dt.replace_time_zone dt.convert_time_zone": {Params: "time_zone", Run: rezone},
		"struct.field": {Params: "name", Run: structField},
	})
}

// mapExpr applies f to each column of the receiver.
func mapExpr(c *frames.Call, f func(frames.Site, *frames.Column) *frames.Column) frames.Value {
	return c.Deferred(Eager, []*frames.Expr{c.Expr()}, func(at frames.Site, all []*frames.Column) *frames.Column { return f(at, withOwnType(all[0])) })
}

var (
	// counting are the parameters that take a number, so that a string names a column.
	counting = frames.Words("base index k length n offset")
	// optional are those for which a null means that none is given.
	optional = frames.Words("characters limit min_samples seed")
)

// rule applies r. An argument is an operand too, unless it is a constant that gives no null.
func rule(c *frames.Call, r frames.Rule) frames.Value {
	if c.Name == "round" {
		r.Values = frames.Rounds(c.Arg("decimals"), c.Arg("mode"))
	}
	operands, toleratesNull := []*frames.Expr{c.Expr()}, false
	for _, name := range strings.Fields(r.Params) {
		v := c.Arg(name)
		_, isConstant := v.(frames.Constant)
		_, isText := frames.AsText(v)
		isOptional := optional[name] || name == "length" && c.Name == "slice"
		switch {
		case v == nil || frames.IsAbsent(v) && isOptional:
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
		return withKeys(c, at, all[0], r.Apply(at, all...))
	})
}

func alias(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("name"))
	why := frames.Reason(c.Arg("name"), c.Parens, "this name is only known at run time")
	return c.Deferred(Eager, []*frames.Expr{c.Expr()}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		if !ok {
			return frames.UnknownColumns(why)
		}
		return c.Named(all[0], name)
	})
}

func respellName(spell func(name, text string) string) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		affix, ok := frames.AsText(c.Arg("text"))
		if !ok && c.Arg("text") != nil {
			return nil
		}
		return mapExpr(c, func(_ frames.Site, col *frames.Column) *frames.Column {
			// Polars versions differ on whether an alias or the first column is renamed.
			if col.Unnamed || col.Label == nil || len(col.Mentions) == 0 || col.Aliased {
				return frames.UnknownColumns(frames.Because(c.At, "the name that %s gives here is not known", c.Title()))
			}
			col = col.Clone()
			col.Name, col.Label, col.Aliased = spell(col.Name, affix.Text), &frames.Label{}, true
			return col
		})
	}
}

func operator(c *frames.Call) frames.Value {
	op, left, right := c.Name, c.Arg("left"), c.Arg("right")
	if symbol, ok := frames.OperatorOf[op]; ok {
		op, left = symbol, c.Self
	}
	if _, isExpr := left.(*frames.Expr); !isExpr && frames.Mirrored[op] != "" {
		op, left, right = frames.Mirrored[op], right, left
	}
	_, isText := frames.AsText(right)
	if c.Expr().Selector && (frames.AsScalar(left) == nil && frames.AsScalar(right) == nil || isText) && frames.Mirrored[op] == "" || isText && op == "**" {
		return frames.UnknownExpr(Eager, frames.Because(c.At, "this combination of selectors is not followed"))
	}
	return c.Deferred(Eager, []*frames.Expr{c.Operand(Eager, left), c.Operand(Eager, right)}, func(at frames.Site, all []*frames.Column) *frames.Column {
		if frames.Mirrored[op] != "" {
			return compare(c, op, all[0], all[1])
		}
		return binary(op, all[0], all[1], at)
	})
}

func binary(op string, a, b *frames.Column, at frames.Site) *frames.Column {
	r := frames.Rule{Gives: func(*frames.Column) contract.Type { return arithmetic(op, a, b) }, Nulls: frames.NullsPass}
	switch {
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
	if c.Expr().Selector {
		return frames.UnknownExpr(Eager, frames.Because(c.At, "this combination of selectors is not followed"))
	}
	return mapExpr(c, func(_ frames.Site, col *frames.Column) *frames.Column { return frames.Negation(col) })
}

func isIn(c *frames.Call) frames.Value {
	options, known := frames.MembersOf(c.Arg("other"))
	if !known {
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
		return cast(c, col, typeOf(c.Arg("dtype")), at)
	})
}

// cast converts col. Unless it is strict, a value that does not fit becomes null.
func cast(c *frames.Call, col *frames.Column, t contract.Type, at frames.Site) *frames.Column {
	result := frames.Converted(col, t, at)
	switch {
	case c.FlagIs("strict", true, true):
		c.CheckCast(col, t)
		return result.CastFrom(col)
	case t.Known() && t.Equal(col.Type):
		return result
	case col.Is(contract.String) && c.FlagIs("strict", false, true):
		return result.OrNull(frames.Because(at.At, "%s with strict=False gives a null for text that it cannot read", at.Title))
	}
	return frames.NullsMayGrow.Apply(at, result, col)
}

func parsed(target func(*frames.Call) contract.Type) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column { return cast(c, col, target(c), at) })
	}
}

// parsedTimestamp is known only if the format has no zone and no fraction, which would set the type.
func parsedTimestamp(c *frames.Call) contract.Type {
	format, ok := frames.AsText(c.Arg("format"))
	unit, _ := c.Option("time_unit", "us")
	if !ok || slices.ContainsFunc([]string{"z", "Z", "f", "+"}, func(mark string) bool { return strings.Contains(format.Text, mark) }) {
		return contract.Type{}
	}
	return frames.TimestampOf(unit, c.Arg("time_zone"))
}

func parsedAs(c *frames.Call) contract.Type {
	t := typeOf(c.Arg("dtype"))
	if t.Kind.IsTimestamp() && !parsedTimestamp(c).Known() {
		return contract.Type{}
	}
	return t
}

func rezone(c *frames.Call) frames.Value {
	return mapExpr(c, frames.Rule{Gives: func(col *frames.Column) contract.Type { return inZone(col.Type, c.Arg("time_zone")) }, Nulls: frames.NullsPass}.Unary)
}

func fillNull(c *frames.Call) frames.Value {
	if strategy, _ := c.Option("strategy", ""); strategy == "zero" || strategy == "one" {
		return mapExpr(c, frames.Rule{Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NeverNull}.Unary)
	} else if frames.IsAbsent(c.Arg("value")) {
		return mapExpr(c, frames.Rule{Gives: frames.SameIf(frames.IsWide), Nulls: frames.NullsPass, Reach: frames.Window}.Unary)
	}
	return c.Deferred(Eager, []*frames.Expr{c.Expr(), c.Operand(Eager, c.Arg("value"))}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		return frames.Coalesced(supertype(all...), all...)
	})
}

func fillNaN(c *frames.Call) frames.Value {
	return c.Deferred(Eager, []*frames.Expr{c.Expr(), c.Operand(Eager, c.Arg("value"))}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		if !all[0].Type.Kind.IsFloat() {
			return frames.Rule{Nulls: frames.NoNewNulls}.Apply(c.Site(), all...)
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

// alongside is the receiver, evaluated with other expressions that only group, order or filter its rows.
func alongside(c *frames.Call, others []*frames.Expr, f func(st *frames.Stage, own func() []*frames.Column, others []*frames.Column) []*frames.Column) frames.Value {
	self := c.Expr()
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		return f(st, func() []*frames.Column { return st.Run(self) }, st.RunAll(others))
	}}
}

func over(c *frames.Call) frames.Value {
	partitions := columnsOrValues(c, c.Given("partition_by"))
	c.Rest = nil
	orders := columnsOrValues(c, c.Given("order_by"))
	return alongside(c, partitions, func(st *frames.Stage, own func() []*frames.Column, keys []*frames.Column) []*frames.Column {
		st.RunAll(orders)
		outer, groups := st.MayBeEmpty, st.Groups
		st.MayBeEmpty, st.Groups = false, slices.Concat(groups, keys)
		columns := own()
		st.MayBeEmpty, st.Groups = outer, groups
		return frames.MapColumns(columns, func(col *frames.Column) *frames.Column {
			spread := withOwnType(col).Detached()
			if col.IsNumbering() || col.IsCondition() && col.Extent == frames.PerRow {
				spread = spread.Holding(col)
			}
			spread.Mentions, spread.Aliased = col.Mentions, col.Aliased
			// A window over a literal stays one value.
			spread.Extent = frames.PerRow
			if len(col.Mentions) == 0 && col.Extent == frames.OneValue && col.Name != "len" {
				spread.Extent = frames.UnknownExtent
			}
			return spread
		})
	})
}

func filterExpr(c *frames.Call) frames.Value {
	return alongside(c, columnsOrValues(c, c.Rest), func(_ *frames.Stage, own func() []*frames.Column, conditions []*frames.Column) []*frames.Column {
		return frames.MapColumns(own(), func(col *frames.Column) *frames.Column {
			kept := withOwnType(col)
			for _, condition := range conditions {
				kept = kept.Under(condition.Proofs().Yes, frames.Because(c.At, "what this condition proves is not known"))
				kept = kept.Beside(condition, condition.Proofs().Yes)
			}
			kept = kept.Detached()
			kept.Extent, kept.Mentions, kept.Aliased = frames.SomeValues, col.Mentions, col.Aliased
			return kept
		})
	})
}

func sortBy(c *frames.Call) frames.Value {
	r, at := frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true}, c.Site()
	return alongside(c, columnsOrValues(c, c.Given("by")), func(_ *frames.Stage, own func() []*frames.Column, _ []*frames.Column) []*frames.Column {
		return frames.MapColumns(own(), func(col *frames.Column) *frames.Column { return r.Apply(at, withOwnType(col)) })
	})
}

// mapValues is a function that is not followed, whose type may be stated.
func mapValues(c *frames.Call) frames.Value {
	c.ExposeValues(c.Values()...)
	t := typeOf(c.Arg("return_dtype"))
	mapped := mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
		result := frames.Rule{Gives: func(*frames.Column) contract.Type { return t }}.Apply(at, col)
		result.Traced = false
		if c.Name != "replace_strict" {
			result.Extent = frames.UnknownExtent
		}
		return result
	})
	inner, ok := mapped.(*frames.Expr)
	if !ok || c.Trace == nil || c.Name == "replace_strict" {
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

func structField(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("name"))
	if !ok || name.Text == "*" || strings.HasPrefix(name.Text, "^") {
		return nil
	}
	return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
		result := fieldOf(col, name.Text, at)
		result.Name, result.Label, result.Aliased, result.Unnamed = name.Text, &frames.Label{}, true, false
		return result
	})
}

func fieldOf(col *frames.Column, name string, at frames.Site) *frames.Column {
	field, ok := contract.Contract{Columns: col.Type.Fields}.Column(name)
	r := frames.Rule{Gives: func(*frames.Column) contract.Type { return field.Type }, Nulls: frames.NullsMayGrow}
	if ok && !field.Nullable {
		r.Nulls = frames.NullsPass
	}
	return r.Apply(at, col)
}
