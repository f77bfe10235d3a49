package polars

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/pandas"
)

func newFrame(kind *frames.Kind) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		if !frames.IsAbsent(c.Arg("schema")) {
			return overridden(c, withSchema(c, kind))
		}
		return overridden(c, fromData(c, kind))
	}
}

func fromData(c *frames.Call, kind *frames.Kind) frames.Value {
	data := c.Arg("data")
	if s, ok := frames.FrameArg(data, pandas.Frame); ok {
		return c.NewFrame(kind, pandas.WithoutIndex(s).MapColumns(fromPandas))
	}
	if s, ok := c.ThroughArrow(data); ok && s.HasMetadata {
		return c.NewFrame(kind, s.MapColumns(fromPandas))
	} else if ok {
		return c.NewFrame(kind, s.MapColumns(ConvertColumn))
	}
	s := c.FromDict(c.ByColumn(data, true), func(v frames.Value) *frames.Column {
		if given, ok := v.(*frames.Series); ok && given.Kind == Eager {
			return given.Column()
		}
		return c.FromList(v)
	})
	if s == nil {
		c.Expose(data)
		s = frames.UnknownShape(c.Why())
	}
	return c.NewFrame(kind, s)
}

// fromPandas is a column that may have been categorical.
func fromPandas(col *frames.Column) *frames.Column { return coded(ConvertColumn(col), true) }

// overridden is a new frame with the types that schema_overrides gives some of its columns.
func overridden(c *frames.Call, made frames.Value) frames.Value {
	f, isFrame := made.(*frames.Frame)
	if !isFrame || frames.IsAbsent(c.Arg("schema_overrides")) {
		return made
	}
	types, isDict := frames.EntriesOf(c.Arg("schema_overrides"))
	names, ok := frames.TextsOf(c.Arg("schema_overrides"))
	return c.NewFrame(f.Kind, f.Shape().MapColumns(func(col *frames.Column) *frames.Column {
		i := slices.Index(textsOf(names), col.Name)
		if isDict && ok && i < 0 {
			return col
		}
		result := col.WithUnknownValues(frames.Because(c.At, "the values that %s gives are not known", c.Title()))
		if isDict && ok {
			t := statedType(types.Values[i])
			result.Type, result.Coded = t.Type, t.Coded
		}
		return c.Stored(result, col.At)
	}))
}
