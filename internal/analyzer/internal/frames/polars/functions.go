package polars

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
)

func defineFunctions(reg *frames.Registry) {
	reg.Define("polars", map[string]frames.Operation{
		"lit": {Params: "value dtype", Run: literal},
		"len": {Run: lenExpr},
		"all any sum mean median min max count first last n_unique approx_n_unique std var cum_sum cum_count implode": {Params: "*rest", Run: shorthand},

		"when": {Params: "*rest", Run: when},
		"coalesce": {Params: "*rest", Run: across(func(_ *frames.Call, all []*frames.Column) *frames.Column {
			return frames.Coalesced(supertype(all...), all...)
		})},
		"min_horizontal max_horizontal": {Params: "*rest", Run: across(extreme)},
		"sum_horizontal":                {Params: "*rest ignore_nulls", Run: across(sumAcross)},
		"mean_horizontal":               {Params: "*rest ignore_nulls", Run: across(floatAcross(frames.Rule{Nulls: frames.NoNewNulls}))},
		"corr cov":                      {Params: "*rest method ddof", Run: across(floatAcross(frames.Rule{Reach: frames.Aggregate}))},
		"arctan2":                       {Params: "*rest", Run: across(floatAcross(frames.Rule{Nulls: frames.NullsPass}))},
		"all_horizontal any_horizontal": {Params: "*rest", Run: across(logicAcross)},
		"concat_str":                    {Params: "*rest separator ignore_nulls", Run: across(concatAcross)},
		"format":                        {Params: "template *rest", Run: formatExpr},
		"int_range arange":              {Params: "*rest dtype", Run: intRange},
		"int_ranges":                    {Params: "start end step", Run: ranging(listOf(contract.Of(contract.Int64)), frames.OwnRow)},
		"date_ranges":                   {Params: "start end interval * closed", Run: ranging(listOf(contract.Of(contract.Date32)), frames.OwnRow)},
		"date_range":                    {Params: "start end interval * closed", Run: ranging(contract.Of(contract.Date32), frames.Resizing)},
		"reduce":                        {Params: "function exprs * return_dtype", Run: fold},
		"fold":                          {Params: "acc function exprs * return_dtype", Run: fold},
	})
	reg.Define("polars.When", map[string]frames.Operation{"then": {Params: "value", Run: then}})
	reg.Define("polars.Expr", map[string]frames.Operation{"when": {Params: "*rest", Run: when}, "otherwise": {Params: "value", Run: otherwise}})
}

// columnOrValue is an argument in which a string names a column.
func columnOrValue(c *frames.Call, v frames.Value) *frames.Expr {
	if name, ok := frames.AsText(v); ok {
		return columnNamed(name)
	}
	if s, ok := v.(frames.Scalar); ok && (s.Is(contract.String) || s.Is(contract.Unknown)) {
		return frames.UnknownExpr(Eager, frames.Because(c.At, "which column %s is given is only known at run time", c.Title()))
	}
	return c.Operand(Eager, v)
}

func columnsOrValues(c *frames.Call, args []frames.Argument) []*frames.Expr {
	var all []*frames.Expr
	for _, arg := range frames.Flatten(args) {
		all = append(all, columnOrValue(c, arg.Value))
	}
	return all
}

func literal(c *frames.Call) frames.Value {
	e := c.Operand(Eager, c.Arg("value"))
	if frames.IsAbsent(c.Arg("dtype")) {
		return e
	}
	return c.Deferred(Eager, []*frames.Expr{e}, func(at frames.Site, all []*frames.Column) *frames.Column {
		t := dtypeOf(c.Arg("dtype"))
		c.CheckCast(all[0], t.Type)
		return coded(frames.Converted(all[0], t.Type, at), t.Coded)
	})
}

func lenExpr(*frames.Call) frames.Value {
	count := frames.RenamedTo("len", frames.ScalarOf(contract.Of(contract.UInt32)).Column)
	count.Weak = false
	return rowCount(count.AsHeight())
}

// rowCount stands for the number of rows of a frame, or of each group.
func rowCount(count *frames.Column) *frames.Expr {
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		count := count.Clone()
		count.Values = frames.Site{MayBeEmpty: st.MayBeEmpty}.RowCount(true)
		return []*frames.Column{count}
	}}
}

// shorthand is pl.sum("a") for pl.col("a").sum(). A few mean some columns when they are given none.
func shorthand(c *frames.Call) frames.Value {
	name := strings.TrimPrefix(c.Name, "polars.")
	_, areNames := frames.TextsOf(c.Values())
	switch {
	case len(c.Rest) == 0 && name == "all":
		return everything()
	case len(c.Rest) == 0 && (name == "first" || name == "last"):
		return atEnd(c)
	case len(c.Rest) == 0 || !areNames:
		return nil
	}
	return c.CallOther(frames.Method{Self: colExpr(c, c.Rest), Name: name, At: c.At})
}

// arm is one when and its then.
type arm struct{ condition, result *frames.Expr }

func when(c *frames.Call) frames.Value {
	var arms []arm
	if c.Self != nil {
		arms, _ = c.Expr().Detail.([]arm)
	}
	conditions := columnsOrValues(c, c.Rest)
	if len(conditions) == 0 {
		return nil
	}
	condition := c.Deferred(Eager, conditions, func(_ frames.Site, all []*frames.Column) *frames.Column { return foldLogic("&", all) })
	return frames.View{Owner: "polars.When", Detail: append(slices.Clip(arms), arm{condition: condition})}
}

func foldLogic(op string, all []*frames.Column) *frames.Column {
	result := all[0]
	for _, next := range all[1:] {
		result = frames.Logical(op, result, next)
	}
	return result
}

func then(c *frames.Call) frames.Value {
	arms := slices.Clone(c.Self.(frames.View).Detail.([]arm))
	arms[len(arms)-1].result = columnOrValue(c, c.Arg("value"))
	unmatched := frames.Missing(frames.Because(c.At, "this when() has no otherwise()"))
	e := chain(c, arms, frames.FixedExpr(Eager, unmatched))
	e.Detail = arms
	return e
}

func otherwise(c *frames.Call) frames.Value {
	arms, _ := c.Expr().Detail.([]arm)
	if len(arms) == 0 {
		return nil
	}
	return chain(c, arms, columnOrValue(c, c.Arg("value")))
}

func chain(c *frames.Call, arms []arm, last *frames.Expr) *frames.Expr {
	for _, a := range slices.Backward(arms) {
		last = c.Deferred(Eager, []*frames.Expr{a.result, last, a.condition}, func(at frames.Site, all []*frames.Column) *frames.Column {
			return frames.Choose(supertype(all[0], all[1]), all[2], all[0], all[1], at.At)
		})
	}
	return last
}

// across is a function of any number of columns. Its name is not known if the first may be absent.
func across(f func(*frames.Call, []*frames.Column) *frames.Column) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		parts := outputsOf(c)
		return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
			var all []*frames.Column
			for _, part := range parts {
				for _, col := range st.Run(part.expr) {
					if part.Name != "" {
						col = st.Named(col, part.Key)
					}
					all = append(all, col)
				}
			}
			if len(all) == 0 {
				return []*frames.Column{frames.UnknownColumns(frames.Because(c.At, "%s is given no column", c.Title()))}
			}
			result := f(c, all).Clone()
			result.Optional = false
			return []*frames.Column{result}
		}}
	}
}

func extreme(c *frames.Call, all []*frames.Column) *frames.Column {
	result := frames.Coalesced(supertype(frames.MapColumns(all, withOwnType)...), all...).Clone()
	if slices.ContainsFunc(all, func(c *frames.Column) bool { return c.Weak }) && !result.Type.Equal(supertype(all...)) {
		result.Type = contract.Type{}
	}
	op := map[string]ranges.Op{"polars.min_horizontal": ranges.Least, "polars.max_horizontal": ranges.Greatest}[c.Name]
	result.Values, result.Weak = frames.RangeOf(op, result.Type, all...), false
	return result
}

func sumAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	mixed := extreme(c, all)
	r := frames.Rule{Gives: frames.GivesType(wideSum(mixed)), Nulls: frames.NeverNull}
	if !c.FlagIs("ignore_nulls", true, true) || mixed.Is(contract.Null) {
		r.Nulls = frames.NoNewNulls
	}
	return r.Apply(c.Site(), all...)
}

// floatAcross is a function that gives Float64 for integers and Float64.
func floatAcross(r frames.Rule) func(*frames.Call, []*frames.Column) *frames.Column {
	return func(c *frames.Call, all []*frames.Column) *frames.Column {
		r := r
		if !slices.ContainsFunc(all, func(col *frames.Column) bool { return !col.Type.Kind.IsInteger() && !col.Is(contract.Float64) }) {
			r.Gives = frames.GivesFloat64
		}
		return r.Apply(c.Site(), all...)
	}
}

// ranging is a function that counts from one bound to another. It takes its name from the first.
func ranging(t contract.Type, reach frames.Reach) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		bounds := columnsOrValues(c, c.Given("start", "end", "step"))
		if len(bounds) == 0 || !isScalarOrAbsent(c.Arg("interval")) {
			return nil
		}
		return c.Deferred(Eager, bounds, func(at frames.Site, all []*frames.Column) *frames.Column {
			result := frames.Rule{Gives: frames.GivesType(t), Nulls: frames.NoNewNulls, Reach: reach}.Apply(at, all...)
			if frames.IsAbsent(c.Arg("end")) {
				return frames.RenamedTo("literal", result)
			}
			return result
		})
	}
}

func isScalarOrAbsent(v frames.Value) bool { return v == nil || frames.AsScalar(v) != nil }

// fold has the name of its first value, and the type that the call states.
func fold(c *frames.Call) frames.Value {
	c.Expose(c.Arg("function"))
	t, parts := dtypeOf(c.Arg("return_dtype")), columnsOrValues(c, c.Given("acc", "exprs"))
	if _, isName := frames.AsText(c.Arg("acc")); isName {
		return nil
	}
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		all := st.RunAll(parts)
		if len(all) == 0 {
			return []*frames.Column{frames.UnknownColumns(c.Why())}
		}
		st.ExposeNames(all)
		result := coded(frames.Rule{Gives: frames.GivesType(t.Type), Reach: frames.Window}.Apply(c.Site(), all...), t.Coded)
		result.Traced, result.Optional, result.Extent = false, false, frames.UnknownExtent
		return []*frames.Column{result}
	}}
}

func logicAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	result := foldLogic(map[bool]string{true: "&", false: "|"}[c.Name == "polars.all_horizontal"], all)
	return result.WithType(contract.Of(contract.Bool), nil)
}

func concatAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	r := frames.Rule{Gives: frames.GivesString, Nulls: frames.NoNewNulls}
	if c.FlagIs("ignore_nulls", false, false) {
		r.Nulls = frames.NullsPass
	}
	return coded(r.Apply(c.Site(), all...), false)
}

// formatExpr leaves the name unknown, on which versions differ.
func formatExpr(c *frames.Call) frames.Value {
	template, ok := frames.AsText(c.Arg("template"))
	if !ok || strings.Count(template.Text, "{") != strings.Count(template.Text, "{}") {
		return nil
	}
	return across(func(c *frames.Call, all []*frames.Column) *frames.Column {
		result := concatAcross(c, all)
		result.Unnamed = true
		return result
	})(c)
}

func intRange(c *frames.Call) frames.Value {
	bounds, gives := columnsOrValues(c, c.Rest), frames.GivesInt64
	if c.Arg("dtype") != nil {
		gives = frames.GivesType(typeOf(c.Arg("dtype")))
	}
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		all := st.RunAll(bounds)
		if len(all) == 0 {
			return []*frames.Column{frames.UnknownColumns(frames.Because(c.At, "%s is given no column", c.Title()))}
		}
		result := st.Ranged(frames.Rule{Gives: gives, Nulls: frames.NeverNull, Reach: frames.Resizing}.Apply(c.Site(), all...), all...)
		if len(all) == 1 {
			result = frames.RenamedTo("literal", result)
		}
		return []*frames.Column{result}
	}}
}
