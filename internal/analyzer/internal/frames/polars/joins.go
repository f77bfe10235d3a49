package polars

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

// joinKeys reads the keys of a join, which must be plain columns.
func joinKeys(c *frames.Call, left, right *frames.Shape, on ...string) (j frames.Join, ok bool) {
	defer c.NoteSharedScope("on", left, right)()
	j = frames.Join{Left: left, Right: right}
	leftKeys, okLeft := selection(c, left, c.Given(append(slices.Clip(on), "left_on")...))
	rightKeys, okRight := selection(c, right, c.Given(append(slices.Clip(on), "right_on")...))
	j.LeftKeys, j.RightKeys = leftKeys, rightKeys
	c.NoteScope(c.Bound["right_on"].At, right)
	return j, okLeft && okRight && len(leftKeys) == len(rightKeys)
}

func join(c *frames.Call) frames.Value {
	other, isFrame := frames.FrameArg(c.Arg("other"), Eager, Lazy)
	if !isFrame {
		c.Expose(c.Arg("other"))
		other = frames.UnknownShape(c.Why())
	}
	j, ok := joinKeys(c, c.Shape(), other, "on")
	j.MatchesNulls = !c.FlagIs("nulls_equal", false, false) || !c.FlagIs("join_nulls", false, false)
	how, _ := c.Option("how", "inner")
	if how == "semi" || how == "anti" {
		j.KeepsLeft, j.Match = how == "anti", frames.LeftOnly
		left, _ := c.JoinSides(j)
		return c.FrameLike(frames.Beside(left, left.WithNoColumns()))
	}
	j.Validate(c.Arg("validate"))
	coalesce, known := c.Flag("coalesce", how != "full" && how != "outer")
	if !known || !j.SetKind(how) {
		return c.UnknownLike()
	}
	if !ok {
		return joinComputed(c, j)
	}
	left, right := c.JoinSides(j)
	switch {
	case !coalesce:
	case how == "right":
		left = left.Without(frames.NamesOf(j.LeftKeys)...)
	default:
		right = right.Without(frames.NamesOf(j.RightKeys)...)
		for i := range j.LeftKeys {
			if j.KeepsRight {
				left = left.With(c.MergedKey(j, i))
			}
		}
	}
	return beside(c, left, right)
}

// joinComputed is a join on keys that are not plain columns, which keeps the columns of both sides.
func joinComputed(c *frames.Call, j frames.Join) frames.Value {
	keys := slices.Concat(j.LeftKeys, j.RightKeys)
	isComputed := func(key *frames.Column) bool { return key.ID == 0 && len(key.Mentions) > 0 }
	if anyUnnamed(keys) != nil || !slices.ContainsFunc(keys, isComputed) || !c.FlagIs("coalesce", false, false) {
		return c.UnknownLike()
	}
	left, right := c.JoinSides(frames.Join{
		Left: loosened(c, j.Left, j.LeftKeys), Right: loosened(c, j.Right, j.RightKeys), KeepsLeft: j.KeepsLeft, KeepsRight: j.KeepsRight,
	})
	return beside(c, left, right)
}

func joinWhere(c *frames.Call) frames.Value {
	other, isFrame := frames.FrameArg(c.Arg("other"), Eager, Lazy)
	if !isFrame {
		return nil
	}
	left, right := c.JoinSides(frames.Join{Left: c.Shape(), Right: other})
	s := beside(c, left, right).(*frames.Frame).Shape()
	for _, condition := range c.Stage(s).RunAll(columnsOrValues(c, c.Rest)) {
		s = s.Where(condition, c.Parens)
	}
	return c.FrameLike(s)
}

func beside(c *frames.Call, left, right *frames.Shape) frames.Value {
	suffix, known := c.Option("suffix", "_right")
	if !known {
		return c.UnknownLike()
	}
	if left.Open {
		// A name may turn out to be the left frame's.
		right = right.MapColumns(func(col *frames.Column) *frames.Column {
			if left.Has(col.Name) {
				return col
			}
			return c.Overwritten(col, left.Why)
		})
	}
	return c.FrameLike(frames.Beside(left, c.Suffixed(right, left, suffix)).Distinct(c.At))
}

// joinAsOf drops the right frame's "by" columns, and its "on" column if both sides give that the same name.
func joinAsOf(c *frames.Call) frames.Value {
	other, isFrame := frames.FrameArg(c.Arg("other"), Eager, Lazy)
	if !isFrame {
		return nil
	}
	defer c.NoteSharedScope("by", c.Shape(), other)()
	j, ok := joinKeys(c, c.Shape(), other, "on")
	leftBy, okLeft := selection(c, j.Left, c.Given("by", "by_left"))
	rightBy, okRight := selection(c, other, c.Given("by", "by_right"))
	if !ok || !okLeft || !okRight || len(j.LeftKeys) != 1 || len(leftBy) != len(rightBy) {
		return nil
	}
	coalesce, known := c.Flag("coalesce", true)
	if !known || !coalesce && len(rightBy) > 0 {
		return nil
	}
	gone := frames.NamesOf(rightBy)
	if coalesce && j.LeftKeys[0].Name == j.RightKeys[0].Name {
		gone = append(gone, j.RightKeys[0].Name)
	}
	j.LeftKeys, j.RightKeys = append(j.LeftKeys, leftBy...), append(j.RightKeys, rightBy...)
	j.KeepsLeft, j.Match = true, frames.NearestKey
	left, right := c.JoinSides(j)
	return beside(c, left, right.Without(gone...))
}

// update keeps the columns of its frame. Those that the other frame has too may take its values.
func update(c *frames.Call) frames.Value {
	other, isFrame := frames.FrameArg(c.Arg("other"), Eager, Lazy)
	if !isFrame {
		return nil
	}
	c.Expose(c.Self, c.Arg("other"))
	how, _ := c.Option("how", "left")
	s := c.Shape().MapColumns(func(col *frames.Column) *frames.Column {
		r, parts := frames.Rule{Gives: frames.SameAsInput, Reach: frames.Resizing}, []*frames.Column{col}
		switch i := other.Position(col.Name); {
		case i >= 0:
			parts = append(parts, other.Columns[i])
			r.Gives = frames.GivesType(frames.SameType(parts...))
		case other.Open || how == "full" && c.Arg("left_on") != nil:
			r.Gives = nil
		case how == "left" || how == "inner":
			return c.Renewed(col)
		}
		return c.Stored(r.Apply(c.Site(), parts...), c.At)
	})
	s.Rows = &frames.Rows{}
	return c.FrameLike(s)
}
