package polars

import (
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// grouping is a group_by that has yet to be aggregated.
type grouping struct {
	keys []output
	// at is the call that made it.
	at *frames.Call
	// windows means that a row may be in several groups, and labelled that their keys are sure to differ.
	windows, labelled bool
}

func groupBy(c *frames.Call) frames.Value {
	return frames.View{Owner: "polars.GroupBy", Of: c.Self, Detail: grouping{keys: outputsOf(c), at: c}}
}

// groups gives the rows of the grouping, whose keys have been evaluated on s.
func (g grouping) groups(s *frames.Shape, keys []*frames.Column) frames.Groups {
	if g.windows {
		s = frames.NewShape()
	}
	groups := g.at.Group(s, keys)
	if g.windows && !g.labelled {
		groups.Rows = &frames.Rows{}
	}
	return groups
}

// aggregate gives the keys of a grouping, then outputs. What is not one value becomes a list.
func aggregate(c *frames.Call, outputs []output) frames.Value {
	st := c.Stage(c.Shape())
	c.NoteScope(c.Parens, st.Shape)
	by := c.Self.(frames.View).Detail.(grouping)
	keys := evaluate(st, by.keys)
	groups := by.groups(st.Shape, keys)
	st.Groups, st.GroupKeys = keys, frames.SetOf(frames.NamesOf(keys))
	st.MayBeEmpty = !slices.ContainsFunc(keys, func(key *frames.Column) bool { return key.Extent == frames.PerRow })
	if why := anyUnnamed(keys); why != nil {
		st.Shape = st.Shape.Opened(why)
	}
	results := frames.MapColumns(evaluate(st, outputs), func(col *frames.Column) *frames.Column {
		r := frames.Rule{Gives: frames.ListOf, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.Gathers}
		if col.Extent == frames.OneValue {
			return groups.Aggregated(col)
		} else if col.Extent == frames.UnknownExtent {
			r = frames.Rule{}
		}
		listed := r.Apply(c.Site(), col)
		listed.At = col.At
		return listed
	})
	if anyUnnamed(keys) != nil {
		// A wildcard leaves out the keys, so any result may be missing.
		results = frames.MapColumns(results, func(col *frames.Column) *frames.Column {
			if col.Aliased {
				return col
			}
			return frames.UnknownColumns(anyUnnamed(keys))
		})
	}
	s := frames.NewShape()
	s.Rows = groups.Rows
	return c.FrameLike(storing(c, s, slices.Concat(groups.Keys, results)))
}

func groupLen(c *frames.Call) frames.Value {
	count, ok := c.MadeColumn("name", "len", contract.UInt32)
	if !ok {
		return nil
	}
	count.Extent, count.Aliased = frames.OneValue, true
	return aggregate(c, []output{{frames.Argument{At: c.At}, rowCount(count)}})
}

// joinKeys reads the keys of a join, which must be plain columns.
func joinKeys(c *frames.Call, left, right *frames.Shape, on ...string) (j frames.Join, ok bool) {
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
	if !ok || !known || !j.SetKind(how) {
		return c.UnknownLike()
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
			return c.Stored(col.WithUnknownValues(left.Why), col.At)
		})
	}
	return c.FrameLike(frames.Beside(left, c.Suffixed(right, left, suffix)).Distinct(c.At))
}

func joinAsOf(c *frames.Call) frames.Value {
	other, isFrame := frames.FrameArg(c.Arg("other"), Eager, Lazy)
	if !isFrame {
		return nil
	}
	j, ok := joinKeys(c, c.Shape(), other, "on", "by")
	j.KeepsLeft, j.Match = true, frames.NearestKey
	if !ok {
		return nil
	}
	left, right := c.JoinSides(j)
	return beside(c, left, right.Without(frames.NamesOf(j.RightKeys)...))
}

func concat(c *frames.Call) frames.Value {
	switch how, _ := c.Option("how", "vertical"); how {
	case "vertical", "diagonal":
		return stack(c, c.Arg("items"), frames.SameType)
	case "vertical_relaxed", "diagonal_relaxed":
		return stack(c, c.Arg("items"), supertype)
	case "horizontal":
		parts, ok := frames.FramesArg(c.Arg("items"), Eager, Lazy)
		if !ok {
			return nil
		}
		s, why := frames.NewShape(), frames.Because(c.At, "whether these frames have the same height is not known")
		for _, part := range parts {
			s = frames.Beside(s, part.MapColumns(func(col *frames.Column) *frames.Column {
				if col.Nulls == facts.NeverNull {
					col = col.WithNulls(facts.NullsUnknown, why)
				}
				return c.Renewed(col)
			}))
		}
		return c.NewFrame(frames.FramesIn(c.Values())[0].Kind, s.Distinct(c.At))
	}
	return nil
}

func stack(c *frames.Call, all frames.Value, common func(...*frames.Column) contract.Type) frames.Value {
	parts, ok := frames.FramesArg(all, Eager, Lazy)
	if !ok {
		return nil
	}
	return c.NewFrame(frames.FramesIn(frames.Tuple{all})[0].Kind, c.Stack(parts, common))
}

// groupByTime groups by windows of a column, which then holds where each starts.
func groupByTime(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("index_column"))
	if !ok {
		return nil
	}
	c.Rest = c.Given("group_by")
	starts := c.Deferred(Eager, []*frames.Expr{frames.ColumnExpr(Eager, name)}, func(at frames.Site, all []*frames.Column) *frames.Column {
		return frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NullsPass}.Apply(at, all[0])
	})
	label, _ := c.Option("label", "left")
	keys := append(outputsOf(c), output{frames.Argument{At: name.At}, starts})
	return frames.View{Owner: "polars.GroupBy", Of: c.Self, Detail: grouping{keys: keys, at: c, windows: true, labelled: label == "left"}}
}
