package polars

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

// defineColumnwise adds the methods of a frame that do the same to each of its columns.
func defineColumnwise(reg *frames.Registry) {
	reg.Define("polars.Frame", map[string]frames.Operation{
		"cast":        {Params: "dtypes * strict", Run: castFrame},
		"fill_null":   {Params: "value strategy limit", Run: fillFrame},
		"fill_nan":    {Params: "value", Run: func(c *frames.Call) frames.Value { return onEach(c, ofKind(contract.Kind.IsFloat), c.Args...) }},
		"interpolate": {Run: func(c *frames.Call) frames.Value { return onEach(c, anyColumn) }},
		"shift":       {Params: "n * fill_value", Run: func(c *frames.Call) frames.Value { return onEach(c, anyColumn, c.Args...) }},

		"sum mean median min max std var product count null_count": {Params: "ddof", Run: summarize},
		"quantile": {Params: "quantile interpolation", Run: summarize},
		"describe": {Params: "percentiles * interpolation", Run: describe},
	})
}

// onEach replaces some columns by what the expression's method of the same name gives.
func onEach(c *frames.Call, columns selector, args ...frames.Argument) frames.Value {
	e, ok := c.CallOther(frames.Method{Self: columns.expr(c.At, false), Name: c.Name, At: c.At}, args...).(*frames.Expr)
	if !ok {
		return nil
	}
	return c.FrameLike(storing(c, c.Shape(), evaluate(c.Stage(c.Shape()), []output{{frames.Argument{At: c.At}, e}})))
}

func castFrame(c *frames.Call) frames.Value {
	if t := dtypeOf(c.Arg("dtypes")); t.Known() {
		c.ReadShape(c.Shape())
		return c.FrameLike(c.Shape().MapColumns(func(col *frames.Column) *frames.Column { return c.Stored(cast(c, col, t, c.Site()), c.Parens) }))
	}
	if names, _ := frames.TextsOf(c.Arg("dtypes")); slices.ContainsFunc(names, isSeveral) {
		return nil
	}
	types, isDict := frames.EntriesOf(c.Arg("dtypes"))
	columns, ok := c.LookupAll(c.Shape(), c.Arg("dtypes"))
	if !isDict || !ok {
		return nil
	}
	for i, col := range columns {
		columns[i] = c.Stored(cast(c, col, dtypeOf(types.Values[i]), c.Site()), c.Parens)
	}
	return c.FrameLike(c.Shape().With(columns...))
}

// fillFrame fills the columns whose type suits the value.
func fillFrame(c *frames.Call) frames.Value {
	if frames.IsAbsent(c.Arg("value")) {
		return onEach(c, anyColumn, c.Args...)
	}
	fill, why := frames.AsScalar(c.Arg("value")), frames.Because(c.At, "which columns %s fills is not known", c.Title())
	if fill == nil {
		return c.FrameLike(c.Shape().WithUnknownValues(why))
	}
	return c.FrameLike(c.Shape().MapColumns(func(col *frames.Column) *frames.Column {
		from, to := fill.Type.Kind, col.Type.Kind
		switch {
		case from.IsNumber() && to.IsNumber() || from == to && (to == contract.Bool || to == contract.String):
			if to == contract.String || to == contract.Decimal {
				// Enums look like strings here, and are not filled.
				return unlessFilled(col, filledIfPlain(c, col, fill, why))
			}
			return unlessFilled(col, c.Stored(frames.Coalesced(supertype(col, fill), col, fill), col.At))
		case to != contract.Unknown && from != contract.Unknown && from != to && to != contract.Null && !from.IsTemporal():
			return col
		}
		return c.Overwritten(col, why)
	}))
}

func filledIfPlain(c *frames.Call, col, fill *frames.Column, why *facts.Cause) *frames.Column {
	filled := frames.Mixture(frames.SameType(col, fill), col, fill)
	if col.Nulls != facts.NeverNull {
		filled = filled.WithNulls(facts.NullsUnknown, why)
	}
	return c.Stored(filled, col.At)
}

// summarize gives one row. A column that cannot be added up keeps its type and holds a null.
func summarize(c *frames.Call) frames.Value {
	from, numeric := c.Shape(), ruleFor(c, rules[c.Name])
	c.ReadShape(from)
	groups := c.Group(from, nil)
	s := from.MapColumns(func(col *frames.Column) *frames.Column {
		r := numeric
		switch {
		case frames.IsPlainNumber(col.Type.Kind), c.Name == "count", c.Name == "null_count":
		case c.Name == "min" || c.Name == "max":
			r = frames.Rule{Gives: frames.SameIf(func(k contract.Kind) bool { return !k.IsNested() })}
		case col.Is(contract.String) && c.Name != "product":
			r = frames.Rule{Gives: frames.SameAsInput}
		case col.Is(contract.Bool) && (c.Name == "sum" || c.Name == "mean"):
		default:
			r = frames.Rule{}
		}
		r.Reach = frames.Aggregate
		return c.Stored(groups.Aggregated(r.Apply(c.Site(), col)), c.At)
	})
	s.Rows, s.IndexKind = groups.Rows, frames.CountedIndex
	return c.FrameLike(s)
}

func describe(c *frames.Call) frames.Value {
	from := c.Shape()
	c.Expose(c.Self)
	statistic, _ := c.MadeColumn("", "statistic", contract.String)
	r := frames.Rule{Reach: frames.Resizing, Gives: func(col *frames.Column) contract.Type {
		switch kind := col.Type.Kind; {
		case kind.IsNumber() || kind == contract.Bool:
			return frames.GivesFloat64(col)
		case kind == contract.String || kind.IsTemporal():
			return frames.GivesString(col)
		}
		return contract.Type{}
	}}
	s := frames.NewShape()
	s.Open, s.Why, s.Columns = from.Open, from.Why, []*frames.Column{statistic}
	for _, col := range from.Columns {
		s.Columns = append(s.Columns, c.Stored(r.Apply(c.Site(), col), c.At))
	}
	return c.NewFrame(Eager, s.Distinct(c.At))
}
