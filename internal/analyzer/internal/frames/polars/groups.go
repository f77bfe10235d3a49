package polars

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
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

// groupHead gives the first or last rows of each group, with the keys in front.
func groupHead(c *frames.Call) frames.Value {
	s, by := c.Shape(), c.Self.(frames.View).Detail.(grouping)
	keys := evaluate(c.Stage(s), by.keys)
	n, known := frames.AsInt(c.Arg("n"))
	isComputed := func(key *frames.Column) bool { return key.ID == 0 || key.Aliased }
	if by.windows || len(keys) == 0 || slices.ContainsFunc(keys, isComputed) || c.Arg("n") != nil && (!known || n < 1) {
		return nil
	}
	front := c.StoredAll(keys)
	s = s.AtMostPer(c.Arg("n"), keys)
	return c.FrameLike(s.WithColumns(slices.Concat(front, s.Without(frames.NamesOf(keys)...).Columns)).Distinct(c.At))
}
