package polars

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

// orderedRules are the methods that take other columns in "by", only to order their rows or to measure windows.
var orderedRules = map[string]frames.Rule{
	"sort_by":              {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true, Params: "*rest by descending nulls_last maintain_order"},
	"top_k_by bottom_k_by": {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true, Params: "by k * reverse"},
	"min_by max_by":        {Gives: frames.SameAsInput, Reach: frames.Aggregate, Params: "by"},
	"interpolate_by":       {Gives: inexact, Reach: frames.Window, Params: "by"},
	"ewm_mean_by":          {Gives: inexact, Reach: frames.Window, Params: "by * half_life"},
	"rolling_sum_by":       {Gives: wideSum, Reach: frames.Window, Params: "by window_size * min_samples closed"},

	"rolling_min_by rolling_max_by":                                   {Gives: frames.SameIf(frames.IsPlainNumber), Reach: frames.Window, Params: "by window_size * min_samples closed"},
	"rolling_mean_by rolling_median_by rolling_std_by rolling_var_by": {Gives: inexact, Reach: frames.Window, Params: "by window_size * min_samples closed ddof"},
}

func defineWindows(reg *frames.Registry) {
	for names, r := range orderedRules {
		reg.Define("polars.Expr", map[string]frames.Operation{names: {Params: r.Params, Run: func(c *frames.Call) frames.Value { return orderedBy(c, r) }}})
	}
	reg.Define("polars.Expr", map[string]frames.Operation{
		"over":    {Params: "*rest partition_by order_by descending nulls_last mapping_strategy", Run: over},
		"rolling": {Params: "index_column * period offset closed", Run: rollingExpr},
		"filter":  {Params: "*rest", Run: filterExpr},
	})
}

// alongside is the receiver, evaluated with other expressions that only group, order or filter its rows.
func alongside(c *frames.Call, others []*frames.Expr, f func(st *frames.Stage, own func() []*frames.Column, others []*frames.Column) []*frames.Column) frames.Value {
	self := c.Expr()
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		return f(st, func() []*frames.Column { return st.Run(self) }, st.RunAll(others))
	}}
}

func orderedBy(c *frames.Call, r frames.Rule) frames.Value {
	at, others := c.Site(), columnsOrValues(c, c.Given("by", "k"))
	return alongside(c, others, func(_ *frames.Stage, own func() []*frames.Column, _ []*frames.Column) []*frames.Column {
		return frames.MapColumns(own(), func(col *frames.Column) *frames.Column { return r.Apply(at, withOwnType(col)) })
	})
}

func over(c *frames.Call) frames.Value {
	strategy, known := c.Option("mapping_strategy", "group_to_rows")
	if !known {
		return nil
	}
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
			switch strategy {
			case "explode":
				// Some versions give a null for a group that is left with no values.
				r := frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NullsMayGrow, Reach: frames.Resizing}
				if col.Extent == frames.PerRow {
					r.Nulls, r.Picks = frames.NullsPass, true
				}
				return r.Apply(c.Site(), withOwnType(col))
			case "join":
				// Versions differ on whether one value becomes a list.
				if col.Extent == frames.OneValue {
					return spread(frames.Rule{Reach: frames.Window}.Apply(c.Site(), col))
				}
				return spread(gathered(c, col))
			}
			return spread(col)
		})
	})
}

// spread is a result for each window, in each of its rows.
func spread(col *frames.Column) *frames.Column {
	result := withOwnType(col).Detached()
	if col.IsNumbering() || col.IsCondition() && col.Extent == frames.PerRow {
		result = result.Holding(col)
	}
	result.Mentions, result.Aliased, result.Optional = col.Mentions, col.Aliased, col.Optional
	// A window over a literal stays one value.
	result.Extent = frames.PerRow
	if len(col.Mentions) == 0 && col.Extent == frames.OneValue && col.Name != "len" {
		result.Extent = frames.UnknownExtent
	}
	return result
}

// gathered is the list of a result's values in each group, unless it may be one value.
func gathered(c *frames.Call, col *frames.Column) *frames.Column {
	r := frames.Rule{Gives: frames.ListOf, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.Gathers}
	if col.Extent == frames.UnknownExtent {
		r = frames.Rule{}
	}
	return r.Apply(c.Site(), col)
}

func rollingExpr(c *frames.Call) frames.Value {
	return alongside(c, columnsOrValues(c, c.Given("index_column")), func(st *frames.Stage, own func() []*frames.Column, _ []*frames.Column) []*frames.Column {
		outer := st.MayBeEmpty
		st.MayBeEmpty = false
		columns := own()
		st.MayBeEmpty = outer
		return frames.MapColumns(columns, func(col *frames.Column) *frames.Column {
			if col.Extent != frames.OneValue {
				col = gathered(c, col)
			}
			// A window may be empty, so only the type is kept.
			return spread(frames.Rule{Gives: frames.SameAsInput, Reach: frames.Window}.Apply(c.Site(), withOwnType(col)))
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
