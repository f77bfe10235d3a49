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
	// mayBeEmpty means that a group may have no rows.
	mayBeEmpty bool
	// bounded means that the windows' limits are columns too, which some versions leave out of an empty result.
	bounded bool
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
	st.MayBeEmpty = by.mayBeEmpty || !slices.ContainsFunc(keys, func(key *frames.Column) bool { return key.Extent == frames.PerRow })
	if why := anyUnnamed(keys); why != nil {
		st.Shape = st.Shape.Opened(why)
	}
	results := frames.MapColumns(evaluate(st, outputs), func(col *frames.Column) *frames.Column {
		if col.Extent == frames.OneValue {
			return groups.Aggregated(col)
		}
		listed := gathered(c, col)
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
	if by.bounded {
		s = s.Opened(frames.Because(by.at.At, "the columns that include_boundaries adds are not followed"))
	}
	return c.FrameLike(storing(c, s, slices.Concat(groups.Keys, results)))
}

// groupEach aggregates every column that is no key by the method of the same name, or with all() into lists.
func groupEach(c *frames.Call) frames.Value {
	e := everything()
	if c.Name != "all" {
		e = c.CallOther(frames.Method{Self: e, Name: c.Name, At: c.At}, c.Args...).(*frames.Expr)
	}
	return aggregate(c, []output{{frames.Argument{At: c.At}, e}})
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
			return c.Stored(col.WithUnknownValues(left.Why), col.At)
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

// groupByTime groups by windows of a column, which then holds where each starts, or for rolling() where it ends.
func groupByTime(c *frames.Call) frames.Value {
	bounded, known := c.Flag("include_boundaries", false)
	_, isName := frames.AsText(c.Arg("index_column"))
	if _, isExpr := c.Arg("index_column").(*frames.Expr); !known || !isName && !isExpr {
		return nil
	}
	index := c.Bound["index_column"]
	c.Rest = c.Given("group_by")
	edge := c.Deferred(Eager, []*frames.Expr{columnOrValue(c, index.Value)}, func(at frames.Site, all []*frames.Column) *frames.Column {
		return frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NullsPass}.Apply(at, all[0])
	})
	label, _ := c.Option("label", "left")
	by := grouping{keys: append(outputsOf(c), output{frames.Argument{At: index.At}, edge}), at: c, windows: true, labelled: label == "left", bounded: bounded}
	if c.Name == "rolling" {
		by.labelled, by.mayBeEmpty = false, c.Arg("offset") != nil || c.Arg("closed") != nil
	}
	return frames.View{Owner: "polars.GroupBy", Of: c.Self, Detail: by}
}
