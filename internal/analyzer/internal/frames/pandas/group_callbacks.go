package pandas

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

// namedAggregates are the functions that agg takes for an aggregate, or which give a value of the same type.
var namedAggregates = map[frames.External]string{
	"builtins.sum": "sum", "builtins.min": "min", "builtins.max": "max", "builtins.len": "size",
	"numpy.sum": "sum", "numpy.min": "min", "numpy.max": "max", "numpy.mean": "mean", "numpy.median": "median",
	"numpy.std": "std", "numpy.var": "var", "numpy.size": "size", "pandas.Series.nunique": "nunique",
}

func aggregateOf(function frames.Value) (string, bool) {
	external, _ := function.(frames.External)
	name, ok := namedAggregates[external]
	return name, ok
}

// reduceWith aggregates one column with a function.
func reduceWith(c *frames.Call, col *frames.Column, function frames.Value) *frames.Column {
	var result *frames.Column
	if name, ok := aggregateOf(function); ok {
		// pandas 3 calls the function as it is, and Python's own do not pass over nulls.
		r := frames.Rule{Gives: aggregates[name].Gives, Reach: frames.Aggregate}
		counts := name == "size" || name == "nunique"
		if counts || isWhole([]*frames.Column{col}) && (name == "sum" || name == "min" || name == "max") {
			r.Nulls = frames.NeverNull
		}
		if !counts && !frames.IsWide(col.Type.Kind) && (!col.Is(contract.String) || r.Nulls != frames.NeverNull) {
			r.Gives = nil
		}
		groupStage(c).NoteAggregate(name, c.Site(), col)
		result = r.Apply(c.Site(), col)
	} else {
		result = calledOnGroups(c, col, function, false)
	}
	if col.Is(contract.Float64) && col.Storage == frames.ArrowStorage {
		result = inTable(result)
	}
	why := frames.Because(c.At, "the type that this function gives here is not known")
	// pandas tries to give the results the column's own type again. In NumPy that only narrows a number.
	if (col.Storage != frames.PlainStorage || mayNarrow(col, result)) && !result.Type.Equal(col.Type) || groupingOf(c).sparse {
		return result.WithUnknownValues(why)
	}
	return computedFrom(c, col, asNumPyStores(result, c.At))
}

// groupOf is the rows of any one group of the receiver.
func groupOf(c *frames.Call) *frames.Shape {
	s := c.Shape().Sampled()
	s.Rows.Some = !groupingOf(c).sparse
	return s
}

// calledOnGroups is what a function gives for each group of col: a scalar, or with perRow set perhaps a series of the group's rows.
func calledOnGroups(c *frames.Call, col *frames.Column, function frames.Value, perRow bool) *frames.Column {
	if !isFunction(function) {
		c.Expose(function)
		return unfollowed(c, col).FromOtherRows()
	}
	group := groupOf(c)
	r := calls(c, function, func() frames.Value { return seriesIn(c, group, col) })
	if !perRow || r.rows != group.Rows || groupingOf(c).drops && !r.series.Is(contract.Float64) {
		return gathered(c, r.scalar, col)
	}
	result := r.series.Detached().FromOtherRows().Clone()
	result.Storage = frames.UnknownStorage
	return result
}

// groupArgument gives what pandas hands to a function for each group. Before pandas 3, apply leaves the keys in it.
func groupArgument(c *frames.Call) func() frames.Value {
	g, s := groupingOf(c), groupOf(c)
	switch {
	case g.one:
		return func() frames.Value { return seriesIn(c, s, g.chosen[0]) }
	case g.narrowed:
		s = s.WithNoColumns().WithColumns(c.StoredAll(g.chosen))
	case c.Name == "apply":
		s = s.Without(frames.NamesOf(g.keys)...)
		if g.byValues || !c.FlagIs("include_groups", false, OlderThan(c, 3)) {
			s = s.Opened(frames.Because(c.At, "whether a group has its keys depends on the version of pandas"))
		}
	}
	return func() frames.Value {
		group := c.NewFrame(Frame, s)
		group.Hides = "name"
		return group
	}
}

func filterGroups(c *frames.Call) frames.Value {
	if groupingOf(c).narrowed || !isFunction(c.Arg("func")) {
		return nil
	}
	calls(c, c.Arg("func"), groupArgument(c))
	c.ReadShape(c.Shape())
	return c.FrameLike(c.Shape().Where(frames.UnknownColumns(nil), c.Parens))
}

func applyToGroups(c *frames.Call) frames.Value {
	g := groupingOf(c)
	more, ok := passedOn(c)
	if !ok || !isFunction(c.Arg("func")) || g.binned {
		return nil
	}
	r, from := calls(c, c.Arg("func"), groupArgument(c), more...), usedBy(c.Shape())
	if g.one {
		from = g.chosen
	}
	// A group of no rows may give something else.
	settled := func(col *frames.Column) *frames.Column {
		if g.sparse {
			return col.WithUnknownValues(frames.Because(c.At, mayLeaveGroupEmpty))
		}
		return col
	}
	switch {
	case r.frame != nil && !g.one:
		return c.FrameLike(stackedGroups(c, r.frame.MapColumns(settled)))
	case r.series != nil && g.one && g.asIndex:
		col := c.Renewed(settled(r.series.Doubted()))
		return seriesIn(c, frames.UnknownShape(nil), asNamed(col, g.chosen[0]))
	case r.record != nil && !g.one:
		if columns := recordColumns(c, r.record, from...); columns != nil {
			return grouped(c, frames.MapColumns(columns, settled))
		}
	case r.scalar != nil && g.asIndex && g.one:
		return groupedSeries(c, asNamed(settled(gathered(c, r.scalar, from...)), g.chosen[0]))
	case r.scalar != nil && g.asIndex:
		return groupedSeries(c, nameless(settled(gathered(c, r.scalar, from...))))
	case g.one && g.asIndex && makesCollection(c.Arg("func")):
		return groupedSeries(c, unfollowed(c, g.chosen[0]))
	}
	return nil
}

func makesCollection(function frames.Value) bool {
	name, _ := function.(frames.External)
	return name == "builtins.list" || name == "builtins.set" || name == "builtins.tuple"
}

// stackedGroups is the frames that a function gives for all groups, one below another.
func stackedGroups(c *frames.Call, each *frames.Shape) *frames.Shape {
	s := withUnknownIndex(c, moved(c, each, false, nil))
	s.Rows = &frames.Rows{}
	// The keys are put before each frame's own index, unless the code says not to.
	if groupingOf(c).at.FlagIs("group_keys", false, true) && each.IndexKind.IsPlain() {
		s.IndexKind = frames.UnnamedIndex
	}
	return s
}
