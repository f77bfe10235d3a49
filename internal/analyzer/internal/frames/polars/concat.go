package polars

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

func concat(c *frames.Call) frames.Value {
	parts, ok := frames.FramesArg(c.Arg("items"), Eager, Lazy)
	if !ok {
		return nil
	}
	kind := frames.FramesIn(c.Values())[0].Kind
	switch how, _ := c.Option("how", "vertical"); how {
	case "vertical", "diagonal":
		return stack(c, c.Arg("items"), frames.SameType)
	case "vertical_relaxed", "diagonal_relaxed":
		return stack(c, c.Arg("items"), supertypeOrText)
	case "horizontal", "horizontal_extend":
		return c.NewFrame(kind, sideBySide(c, parts, how == "horizontal" && c.FlagIs("strict", true, false)))
	case "align", "align_full", "align_inner", "align_left", "align_right":
		return c.NewFrame(kind, aligned(c, parts))
	}
	return nil
}

// sideBySide pads the shorter frames with nulls, unless the call fails for those.
func sideBySide(c *frames.Call, parts []*frames.Shape, strict bool) *frames.Shape {
	lineUp := !slices.ContainsFunc(parts, func(part *frames.Shape) bool { return part.Rows != parts[0].Rows })
	s, why := parts[0].WithNoColumns(), frames.Because(c.At, "whether these frames have the same height is not known")
	for _, part := range parts {
		if !lineUp {
			part = part.MapColumns(func(col *frames.Column) *frames.Column {
				if col.Nulls == facts.NeverNull && !strict {
					col = col.WithNulls(facts.NullsUnknown, why)
				}
				return c.Renewed(col)
			})
			part.Rows = &frames.Rows{}
		}
		s = frames.Beside(s, part)
	}
	return s.Distinct(c.At)
}

// aligned joins frames on the columns that all of them have. It is not followed if only some share one.
func aligned(c *frames.Call, parts []*frames.Shape) *frames.Shape {
	s := c.Stack(parts, frames.SameType)
	for _, col := range s.Columns {
		having := len(slices.DeleteFunc(slices.Clone(parts), func(part *frames.Shape) bool { return !part.Has(col.Name) }))
		if s.Open || having > 1 && having < len(parts) {
			return frames.UnknownShape(c.Why())
		}
	}
	for _, part := range parts {
		c.ReadShape(part)
	}
	s = s.MapColumns(func(col *frames.Column) *frames.Column {
		return c.Stored(frames.Rule{Gives: frames.SameAsInput, Reach: frames.Resizing}.Apply(c.Site(), col), col.At)
	})
	s.Rows = &frames.Rows{}
	return s
}

func hstack(c *frames.Call) frames.Value {
	if other, ok := frames.FrameArg(c.Arg("columns"), Eager); ok {
		return c.FrameLike(sideBySide(c, []*frames.Shape{c.Shape(), other}, true))
	}
	if _, ok := frames.ItemsOf(c.Arg("columns")); !ok {
		return nil
	}
	c.Rest = c.Given("columns")
	return withColumns(c)
}

// extend changes its frame, and returns it.
func extend(c *frames.Call) frames.Value {
	other, ok := frames.FrameArg(c.Arg("other"), Eager)
	if !ok {
		return nil
	}
	c.SetShape(c.Stack([]*frames.Shape{c.Shape(), other}, frames.SameType))
	return c.Self
}

func stack(c *frames.Call, all frames.Value, common func(...*frames.Column) contract.Type) frames.Value {
	parts, ok := frames.FramesArg(all, Eager, Lazy)
	if !ok {
		return nil
	}
	return c.NewFrame(frames.FramesIn(frames.Tuple{all})[0].Kind, c.Stack(parts, common))
}
