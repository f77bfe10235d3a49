package pandas

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineBuilders(reg *frames.Registry) {
	reg.Define("pandas", map[string]frames.Operation{
		"DataFrame": {Params: "data * columns", Run: newFrame},
		"Series":    {Params: "data * index name dtype", Run: newSeries},
	})
}

func newFrame(c *frames.Call) frames.Value {
	if len(c.Args) == 0 {
		s := frames.NewShape()
		s.Rows.None = true
		return c.NewFrame(Frame, s)
	}
	if given, ok := c.Arg("data").(*frames.Series); ok && given.Kind == Frame && len(c.Args) == 1 {
		return seriesFrame(on(c, given))
	}
	if !frames.IsAbsent(c.Arg("columns")) {
		return fromData(c)
	}
	if s, ok := frames.FrameArg(c.Arg("data"), Frame); ok {
		// Older pandas shares the columns between the two.
		copied := c.NewFrame(Frame, s)
		copied.MayBe(&c.Arg("data").(*frames.Frame).Cell)
		return copied
	}
	var shared *frames.Series
	s := c.FromDict(c.ByColumn(c.Arg("data"), false), func(v frames.Value) *frames.Column {
		if given, ok := v.(*frames.Series); ok && shared == nil {
			shared = given
		} else if ok && given.Rows != shared.Rows {
			shared = &frames.Series{}
		}
		return values(c, v, shared)
	})
	if s == nil || shared != nil && shared.Rows == nil {
		return nil
	}
	if shared != nil {
		s.Rows, s.IndexKind, s.Index = shared.Rows, shared.IndexKind, shared.Index
		s = explained(s, frames.Because(c.At, unknownIndex))
	}
	return c.NewFrame(Frame, s)
}

// values is the column that pandas makes of a list, a scalar or a series like shared.
func values(c *frames.Call, v frames.Value, shared *frames.Series) *frames.Column {
	if _, isList := v.(*frames.List); !isList {
		if shared == nil {
			return aligned(c, v, nil)
		}
		return aligned(c, v, shared.Rows)
	}
	col := c.FromList(v)
	col.Storage = frames.PlainStorage
	items, _ := frames.ItemsOf(v)
	if t := commonScalar(items); t.Known() && !col.Type.Known() {
		col.Type = t
	}
	if kind := col.Type.Kind; kind != contract.String && kind != contract.Bool && !frames.IsWide(kind) || !areScalars(items) {
		return col.WithUnknownValues(frames.Because(c.At, "the type that pandas gives these values is not known"))
	}
	if col.Is(contract.Float64) && col.Nulls != facts.NeverNull && !slices.ContainsFunc(items, isFloat) {
		return asObjects(col.WithNulls(facts.NullsUnknown, nil), c.At)
	}
	if mayHoldNaN(col) && col.Nulls != facts.NeverNull {
		col.Storage = frames.UnknownStorage // One that is pd.NA makes objects of them all.
	}
	if mayHoldNaN(col) {
		col = col.WithNulls(facts.NullsUnknown, frames.Because(c.At, nanIsNull))
	}
	return asNumPyStores(col, c.At)
}

// isFloat reports whether a scalar is sure to be a float, even if a NaN.
func isFloat(v frames.Value) bool {
	return frames.AsScalar(v).Is(contract.Float64) && frames.AsScalar(v).Nulls == facts.NeverNull
}

// areScalars reports whether values are all Python's own, or NumPy's of the same width.
func areScalars(all frames.Tuple) bool {
	return !slices.ContainsFunc(all, func(v frames.Value) bool { return frames.AsScalar(v) == nil || !frames.AsScalar(v).Weak })
}

// commonScalar is the type of a column of scalars, in which one float makes floats of the integers.
func commonScalar(all frames.Tuple) contract.Type {
	if len(all) == 0 || !areScalars(all) {
		return contract.Type{}
	}
	columns := make([]*frames.Column, len(all))
	for i, v := range all {
		columns[i] = frames.AsScalar(v)
	}
	if t := frames.SameType(columns...); t.Known() {
		return t
	}
	if slices.ContainsFunc(columns, func(col *frames.Column) bool { return !frames.IsWide(col.Type.Kind) || col.Nulls != facts.NeverNull }) {
		return contract.Type{}
	}
	return contract.Of(contract.Float64)
}

// newSeries follows a series of a list. One of a dictionary is a record, which a function gives for a row or a group.
func newSeries(c *frames.Call) frames.Value {
	if entries, ok := frames.EntriesOf(c.Arg("data")); ok && len(c.Args) == 1 {
		return frames.View{Owner: "pandas.Record", Of: c.NewDict(entries)}
	}
	if _, isList := c.Arg("data").(*frames.List); !isList {
		return nil
	}
	c.ExposeValues(c.Arg("index"))
	col, s := values(c, c.Arg("data"), nil), frames.NewShape()
	if !frames.IsAbsent(c.Arg("dtype")) {
		col = astype(col, typeOf(c.Arg("dtype")), c.Site())
	}
	if !frames.IsAbsent(c.Arg("index")) {
		s.IndexKind = frames.UnknownIndex
	}
	if name, ok := frames.AsText(c.Arg("name")); ok {
		return seriesIn(c, s, c.Named(col, name))
	}
	return unnamed(c, seriesIn(c, s, col))
}
