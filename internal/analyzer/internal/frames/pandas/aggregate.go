package pandas

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

// notAggregates are the methods that agg takes by name, though they do not give one value for each group.
var notAggregates = frames.Words(`bfill cumcount cummax cummin cumprod cumsum describe diff ffill head ngroup nlargest nsmallest ohlc
	pct_change rank shift tail value_counts`)

// reduce aggregates one column with a function that may be a name.
func reduce(c *frames.Call, col *frames.Column, function frames.Value) *frames.Column {
	name, ok := frames.AsText(function)
	if !ok {
		return reduceWith(c, col, function)
	}
	at := frames.Site{Title: name.Text + "()", At: c.At}
	groupStage(c).NoteAggregate(name.Text, at, col)
	result := computedFrom(c, col, aggregate(name.Text, col, at))
	if groupingOf(c).sparse && result.Values.Limited() && aggregates[name.Text].Nulls != frames.NeedsValue {
		result = result.Clone()
		result.Values = facts.Union(result.Values, ranges.Between(0, 0)) // An empty group counts and adds up to zero.
	}
	if groupingOf(c).sparse && result.Nulls == facts.NeverNull && aggregates[name.Text].Nulls == frames.NeedsValue {
		result = asNumPyStores(result.WithNulls(facts.NullsUnknown, frames.Because(c.At, mayLeaveGroupEmpty)), c.At)
	}
	return result
}

// grouped is the frame of a grouping's keys and results.
func grouped(c *frames.Call, results []*frames.Column) frames.Value {
	g, s := groupingOf(c), frames.NewShape()
	groups := g.groups(c.Shape())
	s.Rows = groups.Rows
	s.Columns = frames.MapColumns(results, func(col *frames.Column) *frames.Column { return c.Stored(groups.Aggregated(col), col.At) })
	if g.asIndex {
		s.IndexKind, s.Index = frames.KeyedIndex, g.keys
	} else {
		s.Columns = slices.Concat(g.keys, s.Columns)
	}
	if g.losesNames {
		s = withUnknownIndex(c, s)
	}
	return c.FrameLike(s.Distinct(c.At))
}

func groupedSeries(c *frames.Call, result *frames.Column) frames.Value {
	g := groupingOf(c)
	result.At = c.At
	if !g.asIndex {
		return grouped(c, []*frames.Column{result})
	}
	groups := g.groups(c.Shape())
	result = groups.Aggregated(result)
	result.Extent = frames.PerRow
	s := c.NewSeries(Frame, result, groups.Rows)
	if !g.losesNames {
		s.Index, s.IndexKind = g.keys, frames.KeyedIndex
	}
	return s
}

func aggregateAll(c *frames.Call, function frames.Value) frames.Value {
	g := groupingOf(c)
	if (c.Shape().Open || g.byValues) && !g.narrowed || !g.asIndex && g.overlaps() {
		return nil
	}
	if !g.one && !c.FlagIs("numeric_only", false, false) && !g.keepNumbers(c) {
		return nil
	}
	// pandas 1 leaves out the columns on which the function fails.
	mayFail := func(col *frames.Column) bool { return !frames.IsPlainNumber(col.Type.Kind) }
	if OlderThan(c, 2) && !g.one && slices.ContainsFunc(g.chosen, mayFail) {
		return nil
	}
	results := frames.MapColumns(g.chosen, func(col *frames.Column) *frames.Column {
		c.Read(col)
		result := reduce(c, col, function)
		result.At = c.At
		return result
	})
	if g.one {
		return groupedSeries(c, results[0])
	}
	return grouped(c, results)
}

// overlaps reports whether a key is also aggregated.
func (g *grouping) overlaps() bool {
	return slices.ContainsFunc(g.chosen, func(col *frames.Column) bool { return slices.Contains(frames.NamesOf(g.keys), col.Name) })
}

// keepNumbers follows numeric_only=True, and reports whether it could.
func (g *grouping) keepNumbers(c *frames.Call) bool {
	known := c.FlagIs("numeric_only", true, false)
	g.chosen = slices.DeleteFunc(slices.Clone(g.chosen), func(col *frames.Column) bool {
		number, sure := isNumber(c, col)
		known = known && sure && !col.Is(contract.Bool)
		c.Read(col)
		return !number
	})
	return known
}

func agg(c *frames.Call) frames.Value {
	g, function := groupingOf(c), c.Arg("func")
	c.NoteScope(c.Parens, c.Shape())
	if name, ok := frames.AsText(function); ok && name.Text != "size" && aggregates[name.Text].Gives != nil {
		return aggregateAll(c, function)
	}
	if _, isKnown := aggregateOf(function); (isKnown || g.one && isFunction(function)) && len(c.Keywords) == 0 {
		return aggregateAll(c, function)
	}
	if s := aggregateLayers(c, function); s != nil {
		return c.FrameLike(s)
	}
	requests := c.Keywords
	mapping, isDict := frames.EntriesOf(function)
	if names, ok := frames.TextsOf(function); ok && len(requests) == 0 && (isDict != g.one) && frames.OwnerOf(function) != "str" {
		for i, name := range names {
			request := frames.Argument{Key: name, Value: name, At: name.At}
			if isDict {
				request.Value = frames.Tuple{name, mapping.Values[i]}
			}
			requests = append(requests, request)
		}
	} else if function != nil {
		return nil
	}
	results := make([]*frames.Column, len(requests))
	for i, request := range requests {
		results[i] = aggregateOne(c, request)
		if results[i] == nil {
			return nil
		}
	}
	return grouped(c, results)
}

// aggregateOne follows name=(column, function), or name=function for a series.
func aggregateOne(c *frames.Call, request frames.Argument) *frames.Column {
	var col *frames.Column
	how := request.Value
	pair, _ := how.(frames.Tuple)
	if groupingOf(c).one {
		col = groupingOf(c).chosen[0]
	} else if len(pair) != 2 {
		return nil
	} else if name, ok := frames.AsText(pair[0]); ok {
		col, how = c.Lookup(c.Shape(), name), pair[1]
	}
	// A list of functions gives the columns two levels.
	method, isText := frames.AsText(how)
	if col == nil || notAggregates[method.Text] || !isText && !isFunction(how) && request.Name == "" {
		return nil
	}
	result := reduce(c, col, how)
	if request.Name != "" || groupingOf(c).one {
		result = c.Named(result, request.Key)
	}
	result.At = request.At
	return result
}

func groupSize(c *frames.Call) frames.Value {
	size := frames.ScalarOf(contract.Of(contract.Int64)).Detached()
	size.Weak, size.Values = false, frames.Site{MayBeEmpty: groupingOf(c).sparse}.RowCount(true)
	switch g := groupingOf(c); {
	case !g.asIndex:
		size.Name = "size"
	case g.one:
		size.Name = g.chosen[0].Name
	default:
		size = nameless(size)
	}
	return groupedSeries(c, size)
}

// perGroup is a result with a value for each row of the frame.
func perGroup(c *frames.Call, result *frames.Column) frames.Value {
	result = result.Detached()
	result.Extent, result.Weak, result.Unnamed = frames.PerRow, false, true
	if groupingOf(c).drops {
		result = frames.NullsMayGrow.Apply(frames.Site{Title: "a row with a null key", At: c.At}, result, nil)
	}
	return c.NewSeries(Frame, withKeys(c, groupStage(c), result, asNumPyStores(result, c.At)), c.Shape().Rows)
}

func transform(c *frames.Call) frames.Value {
	g := groupingOf(c)
	if !g.one {
		return nil
	}
	if _, isOwn := c.Arg("func").(*frames.Function); isOwn {
		return perGroup(c, calledOnGroups(c, g.chosen[0], c.Arg("func"), true))
	}
	result := reduce(c, g.chosen[0], c.Arg("func"))
	if _, isName := frames.AsText(c.Arg("func")); !isName && g.drops && !result.Is(contract.Float64) {
		result = result.WithUnknownValues(frames.Because(c.At, "a row with a null key may change the type that %s gives", c.Title()))
	}
	return perGroup(c, result)
}

func groupWindow(c *frames.Call) frames.Value {
	g := groupingOf(c)
	if !g.one {
		return nil
	}
	r := rules[c.Name]
	if r.Nulls == frames.NoNewNulls && g.chosen[0].Storage != frames.PlainStorage && mayHoldNaN(g.chosen[0]) {
		r.Nulls = frames.UnknownNulls
	}
	if c.Name == "cumprod" || c.Name == "pct_change" && g.chosen[0].Storage != frames.PlainStorage {
		r.Gives = sameIfDouble
	}
	result := computedFrom(c, g.chosen[0], r.Apply(c.Site(), g.chosen[0]))
	if g.drops && r.Nulls == frames.NullsMayGrow && result.Type.Kind.IsInteger() {
		result = sinceVersion(c, 3, result) // a row in no group makes floats of a running total
	}
	return perGroup(c, result)
}

// describeGroups gives the statistics of one column of numbers.
func describeGroups(c *frames.Call) frames.Value {
	g := groupingOf(c)
	if !g.one || !g.asIndex || !frames.IsWide(asFloat(g.chosen[0]).Type.Kind) || OlderThan(c, 2) {
		return nil
	}
	var results []*frames.Column
	for name := range strings.FieldsSeq("count mean std min 25% 50% 75% max") {
		result := frames.RenamedTo(name, frames.Rule{Gives: frames.GivesFloat64, Reach: frames.Aggregate}.Apply(c.Site(), g.chosen[0]))
		result.At, result.Storage = c.At, frames.UnknownStorage
		results = append(results, result)
	}
	return grouped(c, results)
}

func countInGroups(c *frames.Call) frames.Value {
	g := groupingOf(c)
	if !g.one || !g.asIndex || g.binned || g.overlaps() || !g.at.FlagIs("dropna", true, true) {
		return nil
	}
	return counted(c, c.Shape(), append(slices.Clone(g.keys), g.chosen[0]))
}
