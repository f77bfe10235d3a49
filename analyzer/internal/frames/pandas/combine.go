package pandas

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

const mergeParams = "how on left_on right_on * suffixes sort validate"

// grouping is a pandas groupby.
type grouping struct {
	// keys are as they are in the result.
	keys    []*frames.Column
	asIndex bool
	// drops means that some rows may be in no group, and sparse that some groups may have no rows.
	drops, sparse bool
	// chosen are the columns to aggregate. narrowed means that the code named them, and one that it is a series.
	chosen        []*frames.Column
	narrowed, one bool
	// seen is its frame as it was when all this was worked out.
	seen *frames.Shape
	// at is the call that made it, and observed means that no category without rows gets a group.
	at       *frames.Call
	observed bool
}

func defineGroups(reg *frames.Registry) {
	reg.Define("pandas.GroupBy", map[string]frames.Operation{
		"__getitem__ __getattr__": {Params: "key", Run: chooseColumns},
		"agg aggregate":           {Params: "func **", Run: onGroups(agg)},
		"sum mean median std var min max first last count nunique": {Run: onGroups(func(c *frames.Call) frames.Value { return aggregateAll(c, pyconst.String(c.Name)) })},
		"size":      {Run: onGroups(groupSize)},
		"transform": {Params: "func", Run: onGroups(transform)},
		"cumcount": {Params: "ascending", Run: onGroups(func(c *frames.Call) frames.Value {
			position := frames.ScalarOf(contract.Of(contract.Int64)).Column
			position.Values = frames.Counted(0)
			return perGroup(c, position)
		})},
		"head tail nth":                 {Params: "n", Run: onGroups(groupHead)},
		"cumsum cummax shift diff rank": {Params: "periods * method ascending", Run: onGroups(groupWindow)},
	})
}

// onGroups is the row of a method of a groupby, which is applied to the grouping as it may be by now.
func onGroups(run func(*frames.Call) frames.Value) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		self, g := c.Self, regrouped(c)
		c.Self = frames.View{Owner: "pandas.GroupBy", Of: c.FrameLike(g.seen), Detail: g}
		result := run(c)
		c.Self = self
		return result
	}
}

// regrouped is the receiver's grouping after what was done to its frame since. A
// groupby holds the frame itself, and keeps parts of it once it has used them.
func regrouped(c *frames.Call) *grouping {
	g, now := *groupingOf(c), c.Shape()
	then := g.seen
	if now == then {
		return &g
	}
	why := cmp.Or(now.Why, frames.Because(c.At, "this frame was changed after its groupby() was made"))
	stale := func(col *frames.Column) bool {
		i, k := then.Position(col.Name), now.Position(col.Name)
		return i >= 0 && (k < 0 || then.Columns[i] != now.Columns[k])
	}
	since := func(col *frames.Column) *frames.Column {
		if stale(col) {
			return c.Stored(col.WithUnknownValues(why), col.At)
		}
		return col
	}
	if slices.ContainsFunc(g.keys, stale) {
		g.drops, g.sparse = true, true
	}
	g.keys, g.chosen, g.seen = frames.MapColumns(g.keys, since), frames.MapColumns(g.chosen, since), then.MapColumns(since)
	if now.Open || !slices.Equal(now.Names(), then.Names()) {
		g.seen = g.seen.Opened(why)
	}
	if now.Rows != then.Rows {
		g.seen.Rows = &frames.Rows{}
	}
	return &g
}

func groupingOf(c *frames.Call) *grouping { return c.Self.(frames.View).Detail.(*grouping) }

func groupBy(c *frames.Call) frames.Value {
	s := c.Shape()
	asIndex, okIndex := c.Flag("as_index", true)
	dropna, okDrop := c.Flag("dropna", true)
	names, ok := frames.TextsOf(c.Arg("by"))
	// A list that is as long as the frame may be the keys themselves.
	if !ok || !okIndex || !okDrop || len(names) == 0 || slices.ContainsFunc(names, func(name frames.Constant) bool {
		return !s.Has(name.Text) && s.WithIndex().Has(name.Text)
	}) {
		return nil
	}
	isRepeated := func(name frames.Constant) bool {
		return len(slices.DeleteFunc(slices.Clone(names), func(other frames.Constant) bool { return other.Text != name.Text })) > 1
	}
	if slices.ContainsFunc(names, func(name frames.Constant) bool { return !s.Has(name.Text) && isRepeated(name) }) {
		return nil
	}
	keys, _ := c.LookupAll(s.WithIndex(), c.Arg("by"))
	g := &grouping{asIndex: asIndex, chosen: s.Without(frames.NamesOf(keys)...).Columns, seen: s}
	g.at, g.observed = c, c.FlagIs("observed", true, !OlderThan(c, 3))
	for i, key := range keys {
		// A key of unknown type may be categorical.
		g.sparse = g.sparse || !key.Type.Known()
		g.drops = g.drops || dropna && (key.Nulls != facts.NeverNull || mayHoldNaN(key))
		if dropna {
			key = key.WithNulls(facts.NeverNull, nil)
		} else if key.Nulls != facts.NeverNull && key.Storage != frames.ArrowStorage && !key.Is(contract.Float64) {
			key = key.WithType(contract.Type{}, frames.Because(c.At, "pandas may turn a key that is always null into a float"))
		}
		g.keys = append(g.keys, c.Stored(asLevel(c, key).Detached().Holding(keys[i]), names[i].At))
	}
	return frames.View{Owner: "pandas.GroupBy", Of: c.Self, Detail: g}
}

func chooseColumns(c *frames.Call) frames.Value {
	g, key := regrouped(c), c.Arg("key")
	name, one := frames.AsText(key)
	if c.Name == "__getattr__" && !c.Shape().Has(name.Text) {
		return nil
	}
	c.NoteScope(c.Bound["key"].At, c.Shape())
	chosen, ok := c.LookupAll(c.Shape(), key)
	if !ok {
		return nil
	}
	seen := c.Shape().Clone()
	seen.Rows = g.seen.Rows
	g.chosen, g.narrowed, g.one, g.seen = chosen, true, one, seen
	return frames.View{Owner: "pandas.GroupBy", Of: c.Frame(), Detail: g}
}

// reduce aggregates one column with a function that may be a name.
func reduce(c *frames.Call, col *frames.Column, function frames.Value) *frames.Column {
	name, ok := frames.AsText(function)
	if !ok {
		c.Expose(function)
	}
	at := frames.Site{Title: name.Text + "()", At: c.At}
	if !ok {
		at.Title = "this function"
	}
	groupStage(c).NoteAggregate(name.Text, at, col)
	result := computedFrom(c, col, aggregate(name.Text, col, at))
	if groupingOf(c).sparse && result.Values.Limited() && frames.RuleNamed(aggregates, name.Text).Nulls != frames.NeedsValue {
		result = result.Clone()
		result.Values = facts.Union(result.Values, ranges.Between(0, 0)) // An empty group counts and adds up to zero.
	}
	if groupingOf(c).sparse && result.Nulls == facts.NeverNull && frames.RuleNamed(aggregates, name.Text).Nulls == frames.NeedsValue {
		result = asNumPyStores(result.WithNulls(facts.NullsUnknown, frames.Because(c.At, "a categorical key may leave a group empty")), c.At)
	}
	return result
}

// grouped is the frame of a grouping's keys and results.
func grouped(c *frames.Call, results []*frames.Column) frames.Value {
	g, s := groupingOf(c), frames.NewShape()
	groups := groupsOf(g.at, c.Shape(), g.keys, g.observed)
	s.Rows = groups.Rows
	s.Columns = frames.MapColumns(results, func(col *frames.Column) *frames.Column { return c.Stored(groups.Aggregated(col), col.At) })
	if g.asIndex {
		s.IndexKind, s.Index = frames.KeyedIndex, g.keys
	} else {
		s.Columns = slices.Concat(g.keys, s.Columns)
	}
	return c.FrameLike(s.Distinct(c.At))
}

func groupedSeries(c *frames.Call, result *frames.Column) frames.Value {
	g := groupingOf(c)
	result.At = c.At
	if !g.asIndex {
		return grouped(c, []*frames.Column{result})
	}
	groups := groupsOf(g.at, c.Shape(), g.keys, g.observed)
	result = groups.Aggregated(result)
	result.Extent = frames.PerRow
	s := c.NewSeries(Frame, result, groups.Rows)
	s.Index = g.keys
	return s
}

func aggregateAll(c *frames.Call, function frames.Value) frames.Value {
	g := groupingOf(c)
	if _, ok := frames.AsText(function); !ok || c.Shape().Open && !g.narrowed {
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

func agg(c *frames.Call) frames.Value {
	g, function := groupingOf(c), c.Arg("func")
	c.NoteScope(c.Parens, c.Shape())
	if name, ok := frames.AsText(function); ok && name.Text != "size" && frames.RuleNamed(aggregates, name.Text).Gives != nil {
		return aggregateAll(c, function)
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
	if pair, ok := how.(frames.Tuple); groupingOf(c).one {
		col = groupingOf(c).chosen[0]
	} else if !ok || len(pair) != 2 {
		return nil
	} else if name, ok := frames.AsText(pair[0]); ok {
		col, how = c.Lookup(c.Shape(), name), pair[1]
	}
	// A list of functions gives the columns two levels.
	_, isText := frames.AsText(how)
	if _, isFunction := how.(*frames.Function); col == nil || !isText && !isFunction && request.Name == "" {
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
		size.Unnamed = true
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
	if g := groupingOf(c); g.one {
		return perGroup(c, reduce(c, g.chosen[0], c.Arg("func")))
	}
	return nil
}

func groupWindow(c *frames.Call) frames.Value {
	g := groupingOf(c)
	if !g.one {
		return nil
	}
	r := frames.RuleNamed(rules, c.Name)
	if r.Nulls == frames.NoNewNulls && g.chosen[0].Storage != frames.PlainStorage && mayHoldNaN(g.chosen[0]) {
		r.Nulls = frames.UnknownNulls
	}
	result := computedFrom(c, g.chosen[0], r.Apply(c.Site(), g.chosen[0]))
	if g.drops && r.Nulls == frames.NullsMayGrow && result.Type.Kind.IsInteger() {
		result = sinceVersion(c, 3, result) // a row in no group makes floats of a running total
	}
	return perGroup(c, result)
}

// mergeKeys reads the keys of a merge. Without any, they are the names that the frames share.
func mergeKeys(c *frames.Call, left, right *frames.Shape, how string) (j frames.Join, ok bool) {
	j = frames.Join{Left: left, Right: right, MatchesNulls: true, ReadsText: true}
	leftOn, rightOn := c.Arg("left_on"), c.Arg("right_on")
	if !frames.IsAbsent(c.Arg("on")) {
		leftOn, rightOn = c.Arg("on"), c.Arg("on")
	}
	isImplied := frames.IsAbsent(leftOn) && frames.IsAbsent(rightOn)
	if isImplied {
		shared := frames.Tuple{}
		for _, name := range left.Names() {
			if right.Has(name) && how != "cross" {
				shared = append(shared, pyconst.String(name))
			}
		}
		leftOn, rightOn = shared, shared
	}
	c.NoteScope(c.Bound["right_on"].At, right)
	leftKeys, okLeft := c.LookupAll(left.WithIndex(), leftOn)
	rightKeys, okRight := c.LookupAll(right.WithIndex(), rightOn)
	j.LeftKeys, j.RightKeys = leftKeys, rightKeys
	// Keys that are levels of an index follow rules of their own.
	plain := func(s *frames.Shape, keys []*frames.Column) bool {
		if s.Others != nil && !(s.Open && isImplied) {
			// pandas refuses a key that is both a column and a level. What a schema does not list is taken to clash with nothing.
			return !slices.ContainsFunc(keys, func(key *frames.Column) bool { return !s.Has(key.Name) })
		}
		return !s.Open && s.IndexKind != frames.UnknownIndex && !slices.ContainsFunc(s.Index, func(level *frames.Column) bool { return slices.Contains(frames.NamesOf(keys), level.Name) })
	}
	return j, okLeft && okRight && len(leftKeys) == len(rightKeys) && plain(left, leftKeys) && plain(right, rightKeys)
}

func merge(c *frames.Call, leftArg frames.Value) frames.Value {
	left, okLeft := frames.FrameArg(leftArg, Frame)
	right, okRight := frames.FrameArg(c.Arg("right"), Frame)
	how, _ := c.Option("how", "inner")
	if !okLeft || !okRight {
		return nil
	}
	j, ok := mergeKeys(c, left, right, how)
	if !ok || !j.SetKind(how) {
		return nil
	}
	j.Validate(c.Arg("validate"))
	return joined(c, j)
}

func mergeAsOf(c *frames.Call) frames.Value {
	left, okLeft := frames.FrameArg(c.Arg("left"), Frame)
	right, okRight := frames.FrameArg(c.Arg("right"), Frame)
	if !okLeft || !okRight || frames.IsAbsent(c.Arg("on")) {
		return nil
	}
	on := c.Bound["on"]
	on.Value = frames.ValuesOf(frames.Flatten(c.Given("on", "by")))
	c.Bound["on"] = on
	j, ok := mergeKeys(c, left, right, "left")
	j.KeepsLeft, j.Match = true, frames.NearestKey
	if !ok {
		return nil
	}
	return joined(c, j)
}

// joined is the frame that a join gives.
func joined(c *frames.Call, j frames.Join) frames.Value {
	suffixes, ok := frames.TextsOf(c.Arg("suffixes"))
	if c.Arg("suffixes") == nil {
		suffixes, ok = []frames.Constant{pyconst.String("_x"), pyconst.String("_y")}, true
	}
	if !ok || len(suffixes) != 2 {
		return nil
	}
	left, right := c.JoinSides(j)
	for i, key := range j.LeftKeys {
		other := j.RightKeys[i]
		if key.Name == other.Name {
			merged := c.MergedKey(j, i)
			if key.Storage != other.Storage {
				merged = c.Stored(merged.WithUnknownValues(frames.Because(c.At, "the type of a key is not known when the two sides differ")), key.At)
			}
			left, right = left.With(merged), right.Without(key.Name)
		} else if !key.Type.Equal(other.Type) || left.Has(other.Name) || right.Has(key.Name) {
			why := frames.Because(c.At, "what a merge does to keys of different types is not followed")
			left, right = left.With(c.Stored(key.WithUnknownValues(why), key.At)), right.With(c.Stored(other.WithUnknownValues(why), other.At))
		}
	}
	s := frames.Beside(c.Suffixed(left, right, suffixes[0].Text), c.Suffixed(right, left, suffixes[1].Text))
	return c.NewFrame(Frame, s.MapColumns(func(col *frames.Column) *frames.Column { return asNumPyStores(col, c.At) }).Distinct(c.At))
}

func concat(c *frames.Call) frames.Value {
	parts, ok := frames.FramesArg(c.Arg("objs"), Frame)
	recount, known := c.Flag("ignore_index", false)
	if !ok || !known || !c.FlagIs("sort", false, false) {
		return nil
	}
	s := c.Stack(parts, func(pieces ...*frames.Column) contract.Type {
		if slices.ContainsFunc(pieces, func(piece *frames.Column) bool { return !piece.Weak && piece.Storage != pieces[0].Storage }) {
			return contract.Type{}
		}
		return frames.SameType(pieces...)
	}).MapColumns(func(col *frames.Column) *frames.Column { return asNumPyStores(col, c.At) })
	if !recount {
		s.IndexKind = frames.UnnamedIndex
		if slices.ContainsFunc(parts, func(part *frames.Shape) bool {
			return part.IndexKind == frames.KeyedIndex || part.IndexKind == frames.UnknownIndex
		}) {
			s = explained(s, frames.Because(c.At, "the index of this frame is not known"))
			s.IndexKind = frames.UnknownIndex
		}
	}
	return c.NewFrame(Frame, s)
}
