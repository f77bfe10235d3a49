package pandas

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineSeries(reg *frames.Registry) {
	reg.Define("pandas.Column", valueMethods())
	reg.Define("pandas.Column", map[string]frames.Operation{
		"str dt cat":   {Params: frames.Property, Run: func(c *frames.Call) frames.Value { return frames.View{Owner: "pandas.Column." + c.Name, Of: c.Self} }},
		"value_counts": {Params: "* " + countParams, Run: valueCounts},
		"between":      {Params: "left right inclusive", Run: between},
		"astype": {Params: "dtype", Run: func(c *frames.Call) frames.Value {
			return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column { return converted(c, col, c.Arg("dtype")) })
		}},
		"fillna": {Params: "value", Run: func(c *frames.Call) frames.Value {
			checkFiller(c, seriesArg(c).Column(), c.Arg("value"))
			return combineSeries(c, frames.Tuple{c.Self, c.Arg("value")}, fillNulls)
		}},
		"combine_first": {Params: "other", Run: func(c *frames.Call) frames.Value {
			if other, ok := c.Arg("other").(*frames.Series); !ok || other.Rows != seriesArg(c).Rows || OlderThan(c, 2) {
				return nil
			}
			return unnamed(c, combineSeries(c, frames.Tuple{c.Self, c.Arg("other")}, fillNulls))
		}},
		"pipe": {Params: "*rest **", Run: func(c *frames.Call) frames.Value {
			copied := seriesLike(c, seriesArg(c), seriesArg(c).Column())
			copied.MayBe(&seriesArg(c).Cell)
			return frames.Pipe(on(c, copied))
		}},
	})
	reg.Define("pandas", map[string]frames.Operation{
		"isna isnull":   {Params: "of", Run: orScalarTest(nullTest(true))},
		"notna notnull": {Params: "of", Run: orScalarTest(nullTest(false))},
		"to_datetime":   {Params: "of * format errors utc unit dayfirst yearfirst", Run: toDatetime},
		"to_timedelta":  {Params: "of unit errors", Run: mapped},
		"cut qcut":      {Params: "of *rest * labels **", Run: cut},
		"to_numeric":    {Params: "of errors", Run: toNumeric},
		"ArrowDtype": {Params: "of", Run: func(c *frames.Call) frames.Value {
			return frames.DType{Type: arrow.TypeOf(c.Arg("of")), Storage: frames.ArrowStorage}
		}},
		"NamedAgg": {Params: "column aggfunc", Run: func(c *frames.Call) frames.Value { return frames.Tuple{c.Arg("column"), c.Arg("aggfunc")} }},
	})
}

// valueMethods are the methods of a series that give a value for each row.
func valueMethods() map[string]frames.Operation {
	methods := map[string]frames.Operation{
		"+ - * / // % ** == != < <= > >= & |":                        {Params: "left right", Run: operator},
		"add sub mul div truediv floordiv mod pow eq ne lt le gt ge": {Params: "right", Run: operator},
		"unary~": {Params: "of", Run: func(c *frames.Call) frames.Value { return mapSeries(c, not) }},
		"unary-": {Params: "of", Run: func(c *frames.Call) frames.Value {
			return mapSeries(c, frames.Rule{Gives: frames.SameIf(frames.IsWide), Nulls: frames.NullsMayGrow, Values: frames.Computes(ranges.Negate)}.Unary)
		}},
		"isna isnull":   {Run: nullTest(true)},
		"notna notnull": {Run: nullTest(false)},
		"isin":          {Params: "values", Run: isIn},
		"where mask":    {Params: "cond other", Run: where},
		"clip":          {Params: "lower upper", Run: clip},
	}
	for name, r := range rules {
		methods[name] = frames.Operation{Params: r.Params, Run: func(c *frames.Call) frames.Value { return rule(c, r) }}
	}
	return methods
}

// orScalarTest is the row of a test that takes one value as well as a series.
func orScalarTest(run func(*frames.Call) frames.Value) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		if frames.AsScalar(c.Arg("of")) != nil {
			return c.CallOther(frames.External("math.isnan"), c.Args...)
		}
		return run(c)
	}
}

// mapped is a function of each value that is not followed.
func mapped(c *frames.Call) frames.Value {
	if c.ChangesInPlace() || seriesArg(c) == nil || slices.ContainsFunc(c.Args, func(a frames.Argument) bool { return a.Name == "retbins" }) {
		return nil
	}
	c.ExposeValues(c.Values()...)
	return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column { return unfollowed(c, col) })
}

// unfollowed is a result of which it is known only that some columns go into it.
func unfollowed(c *frames.Call, from ...*frames.Column) *frames.Column {
	result := frames.Rule{}.Apply(c.Site(), from...)
	result.Why = frames.Because(c.At, "what %s gives here is not followed", c.Title())
	result.Traced, result.Storage = false, frames.UnknownStorage
	return result
}

// seriesArg is the receiver, the series behind a namespace, or the first argument. It may be nil.
func seriesArg(c *frames.Call) *frames.Series {
	if s, ok := frames.Viewed(c.Subject()).(*frames.Series); ok && s.Kind == Frame {
		return s
	}
	return nil
}

func mapSeries(c *frames.Call, f func(frames.Site, *frames.Column) *frames.Column) frames.Value {
	if seriesArg(c) == nil {
		return nil
	}
	return combineSeries(c, frames.Tuple{seriesArg(c)}, func(at frames.Site, all []*frames.Column) *frames.Column { return f(at, all[0]) })
}

func rule(c *frames.Call, r frames.Rule) frames.Value {
	c.ExposeValues(c.Values()...)
	if c.Name == "round" {
		r.Values = frames.Rounds(c.Arg("decimals"), nil)
	}
	onText := strings.HasSuffix(frames.OwnerOf(c.Self), ".str")
	return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
		r := r
		if col.Nulls == facts.NeverNull && (onText && !col.Is(contract.String) || col.Storage != frames.PlainStorage && mayHoldNaN(col)) {
			r.Nulls = frames.UnknownNulls
		}
		// A test of text gives na= for a null.
		if fill, _ := c.Arg("na").(frames.Constant); fill.Kind == contract.Bool && col.Is(contract.String) {
			r.Nulls = frames.NeverNull
		}
		return withKeys(c, stageOf(c, seriesArg(c)), col, computedFrom(c, col, r.Apply(at, col)))
	})
}

func nullTest(null bool) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column {
			result := frames.NullTest(col, null)
			result.Storage = frames.PlainStorage
			return result
		})
	}
}

func isIn(c *frames.Call) frames.Value {
	c.ExposeValues(c.Arg("values"))
	return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column {
		result := frames.Membership(col, c.Arg("values")).WithNulls(facts.NeverNull, nil)
		result.Storage = frames.UnknownStorage
		return c.Listed(comparing, col, c.Arg("values"), result)
	})
}

func between(c *frames.Call) frames.Value {
	inclusive, _ := c.Option("inclusive", "both")
	ops, known := map[string][2]string{"both": {">=", "<="}, "left": {">=", "<"}, "right": {">", "<="}, "neither": {">", "<"}}[inclusive]
	if !known {
		return nil
	}
	return combineSeries(c, frames.Tuple{c.Self, c.Arg("left"), c.Arg("right")}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		return frames.Between(compare(c, ops[0], all[0], all[1]), compare(c, ops[1], all[0], all[2]))
	})
}

func fillNulls(_ frames.Site, all []*frames.Column) *frames.Column {
	result := frames.Coalesced(common(all...), all...)
	if all[0].Beneath == contract.Int64 && all[1].Weak && frames.IsWide(all[1].Type.Kind) && all[1].Nulls == facts.NeverNull {
		result.Beneath = contract.Int64
	}
	return result
}

func where(c *frames.Call) frames.Value {
	other := c.Arg("other")
	if other == nil || isNaN(other) && seriesArg(c).Column().Is(contract.Float64) {
		other = frames.Constant{Kind: contract.Null, At: c.At}
	}
	return combineSeries(c, frames.Tuple{c.Self, other, c.Arg("cond")}, func(at frames.Site, all []*frames.Column) *frames.Column {
		condition := all[2]
		if c.Name == "mask" {
			condition = frames.Negation(condition)
		}
		if condition.Nulls != facts.NeverNull {
			condition = condition.Detached()
		}
		t := common(all[0], all[1])
		if all[1].Is(contract.Null) && all[0].Is(contract.Float64) && !frames.Identical(c.Arg("other"), pyconst.None) {
			t = all[0].Type
		}
		return frames.Choose(t, condition, all[0], all[1], at.At)
	})
}

func clip(c *frames.Call) frames.Value {
	return combineSeries(c, append(frames.Tuple{c.Self}, frames.ValuesOf(c.Given("lower", "upper"))...), func(at frames.Site, all []*frames.Column) *frames.Column {
		return frames.Rule{Gives: func(*frames.Column) contract.Type {
			return frames.SameIf(frames.IsWide)(frames.Mixture(common(all...), all...))
		}, Nulls: frames.NoNewNulls, Values: frames.Clips(len(c.Given("lower")) > 0)}.Apply(at, all...)
	})
}
