package pandas

import (
	"cmp"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

func toDatetime(c *frames.Call) frames.Value {
	return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
		// The unit depends on the version of pandas, and text such as "NaT" gives a null.
		r := frames.Rule{Nulls: frames.NullsMayGrow}
		if col.Type.Kind.IsTemporal() && frames.IsAbsent(c.Arg("errors")) {
			r.Nulls = frames.NullsPass
		}
		if col.Type.Kind.IsTimestamp() && col.Storage == frames.PlainStorage && frames.IsAbsent(c.Arg("utc")) {
			r.Gives = frames.SameAsInput
		}
		result := r.Apply(at, col)
		if col.Storage != frames.PlainStorage {
			result.Storage = frames.UnknownStorage
		}
		return result
	})
}

func toNumeric(c *frames.Call) frames.Value {
	return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
		if col.Type.Kind.IsInteger() {
			return col
		}
		return frames.Rule{Gives: sameIfDouble, Nulls: frames.NullsMayGrow}.Apply(at, col)
	})
}

// cut puts each value in a bin. Bins with labels of text give categories of that text.
func cut(c *frames.Call) frames.Value {
	result, ok := mapped(c).(*frames.Series)
	if !ok {
		return nil
	}
	if _, isText := frames.NamesListed(c.Arg("labels")); isText {
		return seriesLike(c, result, asCategories(result.Column(), nil))
	}
	return result
}

// converted is astype for the argument that names a type.
func converted(c *frames.Call, col *frames.Column, dtype frames.Value) *frames.Column {
	result := astype(col, typeOf(dtype), c.Site())
	if frames.Identical(dtype, pyconst.String("category")) && col.Is(contract.String) && col.Nulls == facts.NeverNull && !OlderThan(c, 2) {
		return asCategories(result.WithNulls(facts.NeverNull, nil), nil)
	}
	return result
}

// astype converts a column. Text and floats may turn into a NaN, and a null into text.
func astype(c *frames.Column, t frames.DType, at frames.Site) *frames.Column {
	result := frames.Converted(c, t.Type, at)
	if keepsApart(c, t) {
		result = result.CastFrom(c)
	}
	result.Storage = t.Storage
	exact := c.Type.Kind.IsInteger() || c.Is(contract.Bool) || c.Storage == frames.PlainStorage && c.Type.Kind.IsFloat() || c.Values.Limited() && c.Type.Kind.IsNumber()
	if t.Kind.IsInteger() && !t.Equal(c.Type) {
		result.Values, result.Copy = frames.RangeOf(ranges.Convert, t.Type, c), result.Copy && ranges.IntegerBits[t.Kind] >= ranges.IntegerBits[c.Type.Kind]
	}
	switch {
	case t.Storage == frames.PlainStorage && (t.Kind.IsInteger() || t.Kind == contract.Bool):
		result.Needs = nil
		return result.WithNulls(facts.NeverNull, nil)
	case exact && t.Kind != contract.String && t.Known():
		return result
	case t.Kind == contract.String && (exact || !mayHoldNaN(c)):
		result.Needs = nil
		return frames.NoNewNulls.Apply(at, result, c)
	}
	result.Needs, result.Why = nil, cmp.Or(result.Why, c.Why)
	return frames.UnknownNulls.Apply(at, result, c)
}

// keepsApart is false of the conversions that wrap an integer round, or make a value of a null.
func keepsApart(c *frames.Column, t frames.DType) bool {
	if t.Kind.IsInteger() {
		return frames.Widens(c.Type, t.Type) || c.IsNumbering() && ranges.IntegerBits[t.Kind] >= 32
	}
	return c.Nulls == facts.NeverNull
}
