package pandas

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineNumPy(reg *frames.Registry) {
	reg.Define("numpy", map[string]frames.Operation{
		"where":  {Params: "condition x y", Run: numpyWhere},
		"select": {Params: "condlist choicelist default", Run: numpySelect},
		"log log2 log10 log1p exp expm1 sqrt cbrt sin cos tan arcsin arccos arctan tanh radians degrees deg2rad rad2deg": ufunc(frames.Rule{
			Gives: floatOfNumber, Nulls: frames.NullsMayGrow,
		}),
		"floor ceil trunc rint":               ufunc(frames.Rule{Gives: sameIfDouble, Nulls: frames.NullsMayGrow}),
		"abs absolute sign square negative":   ufunc(frames.Rule{Gives: wideInNumPy, Nulls: frames.NoNewNulls}),
		"isnan isinf isfinite":                ufunc(frames.Rule{Gives: byStorage(contract.Bool, contract.Unknown), Nulls: frames.NoNewNulls}),
		"maximum minimum power arctan2 hypot": {Params: "x y", Run: binaryUfunc},
		"round around": {Params: "of decimals", Run: func(c *frames.Call) frames.Value {
			if number := frames.AsScalar(c.Arg("of")); number != nil && c.Arg("decimals") != nil {
				return c.CallOther(frames.External("builtins.round"), c.Given("of", "decimals")...)
			}
			return byMethod(c, "round", "decimals")
		}},
		"clip": {Params: "of a_min a_max", Run: func(c *frames.Call) frames.Value {
			if len(c.Given("a_min", "a_max")) < 2 {
				return nil
			}
			return byMethod(c, "clip", "a_min", "a_max")
		}},
		"sum mean min max std var": {Params: "of", Run: func(c *frames.Call) frames.Value { return byMethod(c, strings.TrimPrefix(c.Name, "numpy.")) }},
	})
}

// byMethod follows a function that NumPy leaves to a method of the series.
func byMethod(c *frames.Call, name string, params ...string) frames.Value {
	if seriesArg(c) == nil {
		return nil
	}
	return c.CallOther(frames.Method{Self: seriesArg(c), Name: name, At: c.At}, c.Given(params...)...)
}

func floatOfNumber(c *frames.Column) contract.Type {
	if c.Storage == frames.PlainStorage && (c.Is(contract.Int64) || c.Is(contract.Int32)) {
		return frames.GivesFloat64(c)
	}
	return sameIfDouble(asFloat(c))
}

// wideInNumPy keeps a wide type. Arrow integers with a null among them reach NumPy as floats.
func wideInNumPy(c *frames.Column) contract.Type {
	if c.Is(contract.Int64) && c.Nulls != facts.NeverNull {
		return contract.Type{}
	}
	return frames.SameIf(frames.IsWide)(c)
}

// ufunc is the row of a function of each value of a series, or of one float.
func ufunc(r frames.Rule) frames.Operation {
	return frames.Operation{Params: "of", Run: func(c *frames.Call) frames.Value {
		if number := frames.AsScalar(c.Arg("of")); number != nil && number.Weak && number.Is(contract.Float64) && r.Nulls == frames.NullsMayGrow {
			result := r.Apply(c.Site(), number).Detached()
			result.Weak = true
			return frames.Scalar{Column: result}
		}
		return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
			r := r
			if col.Storage != frames.PlainStorage && mayHoldNaN(col) && r.Nulls == frames.NoNewNulls {
				r.Nulls = frames.UnknownNulls
			}
			return computedFrom(c, col, r.Apply(at, col))
		})
	}}
}

func binaryUfunc(c *frames.Call) frames.Value {
	if len(c.Args) != 2 {
		return nil
	}
	return combineSeries(c, united(c, c.Values()), func(at frames.Site, all []*frames.Column) *frames.Column {
		r, t := frames.Rule{}, numpyCommon(all...)
		if t.Kind == contract.Int64 && c.Name != "numpy.arctan2" && c.Name != "numpy.hypot" {
			r = frames.Rule{Gives: frames.GivesInt64, Nulls: frames.NoNewNulls}
		} else if t.Kind == contract.Float64 {
			r.Gives = frames.GivesFloat64
		}
		result := r.Apply(at, all...)
		if result.Storage != frames.PlainStorage {
			return unfollowed(c, all...)
		}
		return result
	})
}

// numpyCommon is the type of an array that holds the values of several columns and scalars.
func numpyCommon(parts ...*frames.Column) contract.Type {
	t := parts[0].Type
	for _, part := range parts {
		switch kind := part.Type.Kind; {
		case part.Storage != frames.PlainStorage && (part.Storage != frames.ArrowStorage || part.Nulls != facts.NeverNull || mayHoldNaN(part)):
			return contract.Type{}
		case frames.IsWide(kind) && frames.IsWide(t.Kind) && kind != t.Kind:
			t = contract.Of(contract.Float64)
		case kind != t.Kind || !frames.IsWide(kind) && kind != contract.Bool && kind != contract.String:
			return contract.Type{}
		}
	}
	return t
}

// asOperand gives np.nan as the float that it is.
func asOperand(c *frames.Call, v frames.Value) frames.Value {
	if !isNaN(v) {
		return v
	}
	nan := frames.ScalarOf(contract.Of(contract.Float64)).OrNull(frames.Because(c.At, nanIsNull))
	nan.Storage = frames.PlainStorage
	return frames.Scalar{Column: nan}
}

// choice gives the array that takes each value from one of some operands. The first conditions of them say which.
func choice(c *frames.Call, operands frames.Tuple, conditions int, pick func(t contract.Type, all []*frames.Column) *frames.Column) frames.Value {
	var rows *frames.Rows
	for i, v := range operands {
		operands[i] = asOperand(c, v)
		// NumPy goes by position, and not by the index.
		if s, ok := v.(*frames.Series); ok && cmp.Or(rows, s.Rows) != s.Rows {
			return nil
		} else if ok {
			rows = s.Rows
		}
	}
	result, ok := unnamed(c, combineSeries(c, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		t := numpyCommon(all[conditions:]...)
		col := pick(t, all).Detached()
		if !t.Known() {
			return col.WithUnknownValues(at.WhyNoType())
		}
		if slices.ContainsFunc(all[conditions:], func(part *frames.Column) bool { return part.Storage != frames.PlainStorage }) {
			col = sinceVersion(c, 2, col)
		}
		col.Storage = frames.PlainStorage
		return col
	})).(*frames.Series)
	if !ok {
		return nil
	}
	result.Index, result.IndexKind = nil, frames.UnknownIndex // An array has none.
	return result
}

func numpyWhere(c *frames.Call) frames.Value {
	if len(c.Args) != 3 {
		return nil
	}
	return choice(c, c.Values(), 1, func(t contract.Type, all []*frames.Column) *frames.Column {
		return frames.Choose(t, all[0], all[1], all[2], c.At)
	})
}

func numpySelect(c *frames.Call) frames.Value {
	conditions, okConditions := frames.ItemsOf(c.Arg("condlist"))
	choices, okChoices := frames.ItemsOf(c.Arg("choicelist"))
	if !okConditions || !okChoices || len(conditions) != len(choices) || len(choices) == 0 {
		return nil
	}
	otherwise, n := c.Arg("default"), len(conditions)
	if otherwise == nil {
		otherwise = pyconst.Int(0)
	}
	return choice(c, slices.Concat(conditions, choices, frames.Tuple{otherwise}), n, func(t contract.Type, all []*frames.Column) *frames.Column {
		result := all[2*n]
		for i := n - 1; i >= 0; i-- {
			result = frames.Choose(t, all[i], all[n+i], result, c.At)
		}
		return result
	})
}
