package pandas

import (
	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/contract"
)

func defineNumPy(reg *frames.Registry) {
	reg.Define("numpy", map[string]frames.Operation{
		"where": {Params: "condition x y", Run: numpyWhere},
		"log log1p sqrt exp": {Params: "of", Run: func(c *frames.Call) frames.Value {
			return mapSeries(c, frames.Rule{Gives: frames.SameIf(isDouble), Nulls: frames.NullsMayGrow}.Unary)
		}},
	})
}

func numpyWhere(c *frames.Call) frames.Value {
	return combineSeries(c, c.Values(), func(at frames.Site, all []*frames.Column) *frames.Column {
		if len(all) != 3 {
			return frames.UnknownColumn("", c.Why())
		}
		t := frames.SameType(all[1], all[2])
		if frames.IsWide(all[1].Type.Kind) && frames.IsWide(all[2].Type.Kind) {
			t = arrow.CommonNumber(all[1], all[2])
		}
		result := frames.Choose(t, all[0], all[1], all[2], at.At).Detached()
		plain := result.Storage == frames.PlainStorage && !all[1].Is(contract.Null) && !all[2].Is(contract.Null)
		if !plain || !frames.IsWide(t.Kind) && t.Kind != contract.Bool && t.Kind != contract.String {
			return result.WithUnknownValues(frames.Because(at.At, "the type that %s gives here is not known", at.Title))
		}
		return result
	})
}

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
		return frames.Rule{Gives: frames.SameIf(isDouble), Nulls: frames.NullsMayGrow}.Apply(at, col)
	})
}
