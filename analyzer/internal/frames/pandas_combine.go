package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

const mergeParams = "how on left_on right_on * suffixes sort validate"

// grouping is a pandas groupby.
type grouping struct {
	// keys are as they are in the result.
	keys    []*column
	asIndex bool
	// drops means that some rows may be in no group, and sparse that some groups may have no rows.
	drops, sparse bool
	// chosen are the columns to aggregate. narrowed means that the code named them, and one that it is a series.
	chosen        []*column
	narrowed, one bool
	// seen is its frame as it was when all this was worked out.
	seen *shape
}

func init() {
	define("pandas.GroupBy", map[string]operation{
		"__getitem__ __getattr__": {"key", chooseColumns},
		"agg aggregate":           {"func **", onGroups(pandasAgg)},
		"sum mean median std var min max first last count nunique": {"", onGroups(func(c *call) value { return c.aggregateAll(text(c.name)) })},
		"size":                          {"", onGroups(groupSize)},
		"transform":                     {"func", onGroups(transform)},
		"cumcount":                      {"", onGroups(func(c *call) value { return c.perGroup(typed(contract.Of(contract.Int64)).column) })},
		"cumsum cummax shift diff rank": {"periods * method ascending", onGroups(groupWindow)},
	})
}

// onGroups is the row of a method of a groupby, which is applied to the grouping as it may be by now.
func onGroups(run func(*call) value) func(*call) value {
	return func(c *call) value {
		self, g := c.self, c.regrouped()
		c.self = view{"pandas.GroupBy", c.like(g.seen), g}
		result := run(c)
		c.self = self
		return result
	}
}

// regrouped is the receiver's grouping after what was done to its frame since. A
// groupby holds the frame itself, and keeps parts of it once it has used them.
func (c *call) regrouped() *grouping {
	g, now := *c.grouping(), c.shape()
	then := g.seen
	if now == then {
		return &g
	}
	why := cmp.Or(now.why, cause(c.at, "this frame was changed after its groupby() was made"))
	stale := func(col *column) bool {
		i, k := then.position(col.Name), now.position(col.Name)
		return i >= 0 && (k < 0 || then.columns[i] != now.columns[k])
	}
	since := func(col *column) *column {
		if stale(col) {
			return c.stored(col.blurred(why), col.At)
		}
		return col
	}
	if slices.ContainsFunc(g.keys, stale) {
		g.drops, g.sparse = true, true
	}
	g.keys, g.chosen, g.seen = mapColumns(g.keys, since), mapColumns(g.chosen, since), then.each(since)
	if now.open || !slices.Equal(now.names(), then.names()) {
		g.seen = g.seen.opened(why)
	}
	if now.rows != then.rows {
		g.seen.rows = &rows{}
	}
	return &g
}

func (c *call) grouping() *grouping { return c.self.(view).detail.(*grouping) }

func pandasGroupBy(c *call) value {
	s := c.shape()
	asIndex, okIndex := c.flag("as_index", true)
	dropna, okDrop := c.flag("dropna", true)
	names, ok := texts(c.arg("by"))
	// A list that is as long as the frame may be the keys themselves.
	if !ok || !okIndex || !okDrop || len(names) == 0 || slices.ContainsFunc(names, func(name constant) bool {
		return !s.has(name.text) && s.levels().has(name.text)
	}) {
		return nil
	}
	keys, _ := c.lookupAll(s.levels(), c.arg("by"))
	g := &grouping{asIndex: asIndex, chosen: s.without(namesOf(keys)...).columns, seen: s}
	for i, key := range keys {
		// A key of unknown type may be categorical.
		g.sparse = g.sparse || !key.Type.Known()
		if g.drops = g.drops || dropna && (key.Nulls != facts.NeverNull || mayHoldNaN(key)); dropna {
			key = key.withNulls(facts.NeverNull, nil)
		} else if key.Nulls != facts.NeverNull && key.backing != arrowBacked && !key.is(contract.Float64) {
			key = key.withType(contract.Type{}, cause(c.at, "pandas may turn a key that is always null into a float"))
		}
		g.keys = append(g.keys, c.stored(c.asIndex(key).detached(), names[i].at))
	}
	return view{"pandas.GroupBy", c.self, g}
}

func chooseColumns(c *call) value {
	g, key := c.regrouped(), c.arg("key")
	name, one := asText(key)
	if c.name == "__getattr__" && !c.shape().has(name.text) {
		return nil
	}
	c.noteScope(c.bound["key"].at, c.shape())
	chosen, ok := c.lookupAll(c.shape(), key)
	if !ok {
		return nil
	}
	seen := c.shape().clone()
	seen.rows = g.seen.rows
	g.chosen, g.narrowed, g.one, g.seen = chosen, true, one, seen
	return view{"pandas.GroupBy", c.frame(), g}
}

// reduce aggregates one column with a function that may be a name.
func (c *call) reduce(col *column, function value) *column {
	name, ok := asText(function)
	if !ok {
		c.expose(function)
	}
	at := site{title: name.text + "()", at: c.at}
	if !ok {
		at.title = "this function"
	}
	result := c.computedFrom(col, pandasAggregate(name.text, col, at))
	if c.grouping().sparse && result.Nulls == facts.NeverNull && ruleNamed(pandasAggregates, name.text).nulls == needsValue {
		result = numpyHolds(result.withNulls(facts.NullsUnknown, cause(c.at, "a categorical key may leave a group empty")), c.at)
	}
	return result
}

// grouped is the frame of a grouping's keys and results.
func (c *call) grouped(results []*column) value {
	g, s := c.grouping(), newShape()
	s.columns = mapColumns(results, func(col *column) *column { return c.stored(col, col.At) })
	if g.asIndex {
		s.labels, s.index = keyed, g.keys
	} else {
		s.columns = slices.Concat(g.keys, s.columns)
	}
	return c.like(s.distinct(c.at))
}

func (c *call) groupedSeries(result *column) value {
	g := c.grouping()
	if result.At = c.at; !g.asIndex {
		return c.grouped([]*column{result})
	}
	result = result.detached()
	result.extent = perRow
	s := c.newSeries(pandas, result, &rows{})
	s.index = g.keys
	return s
}

func (c *call) aggregateAll(function value) value {
	g := c.grouping()
	if _, ok := asText(function); !ok || c.shape().open && !g.narrowed {
		return nil
	}
	// pandas 1 leaves out the columns on which the function fails.
	mayFail := func(col *column) bool { return !isPlainNumber(col.Type.Kind) }
	if c.pandasBefore(2) && !g.one && slices.ContainsFunc(g.chosen, mayFail) {
		return nil
	}
	results := mapColumns(g.chosen, func(col *column) *column {
		c.read(col)
		result := c.reduce(col, function)
		result.At = c.at
		return result
	})
	if g.one {
		return c.groupedSeries(results[0])
	}
	return c.grouped(results)
}

func pandasAgg(c *call) value {
	g, function := c.grouping(), c.arg("func")
	c.noteScope(c.parens, c.shape())
	if name, ok := asText(function); ok && name.text != "size" && ruleNamed(pandasAggregates, name.text).gives != nil {
		return c.aggregateAll(function)
	}
	requests := c.keywords
	mapping, isDict := entriesOf(function)
	if names, ok := texts(function); ok && len(requests) == 0 && (isDict != g.one) && ownerOf(function) != "str" {
		for i, name := range names {
			request := argument{key: name, value: name, at: name.at}
			if isDict {
				request.value = tuple{name, mapping.values[i]}
			}
			requests = append(requests, request)
		}
	} else if function != nil {
		return nil
	}
	results := make([]*column, len(requests))
	for i, request := range requests {
		if results[i] = c.aggregateOne(request); results[i] == nil {
			return nil
		}
	}
	return c.grouped(results)
}

// aggregateOne follows name=(column, function), or name=function for a series.
func (c *call) aggregateOne(request argument) *column {
	var col *column
	how := request.value
	if pair, ok := how.(tuple); c.grouping().one {
		col = c.grouping().chosen[0]
	} else if !ok || len(pair) != 2 {
		return nil
	} else if name, ok := asText(pair[0]); ok {
		col, how = c.lookup(c.shape(), name), pair[1]
	}
	// A list of functions gives the columns two levels.
	_, isText := asText(how)
	if _, isFunction := how.(*function); col == nil || !isText && !isFunction && request.name == "" {
		return nil
	}
	result := c.reduce(col, how)
	if request.name != "" || c.grouping().one {
		result = c.named(result, request.key)
	}
	result.At = request.at
	return result
}

func groupSize(c *call) value {
	size := typed(contract.Of(contract.Int64)).detached()
	size.weak = false
	switch g := c.grouping(); {
	case !g.asIndex:
		size.Name = "size"
	case g.one:
		size.Name = g.chosen[0].Name
	default:
		size.unnamed = true
	}
	return c.groupedSeries(size)
}

// perGroup is a result with a value for each row of the frame.
func (c *call) perGroup(result *column) value {
	result = result.detached()
	if result.extent, result.weak, result.unnamed = perRow, false, true; c.grouping().drops {
		result = fallible.apply(site{title: "a row with a null key", at: c.at}, result, nil)
	}
	return c.newSeries(pandas, numpyHolds(result, c.at), c.shape().rows)
}

func transform(c *call) value {
	if g := c.grouping(); g.one {
		return c.perGroup(c.reduce(g.chosen[0], c.arg("func")))
	}
	return nil
}

func groupWindow(c *call) value {
	g := c.grouping()
	if !g.one {
		return nil
	}
	r := ruleNamed(pandasRules, c.name)
	if r.nulls == clean && g.chosen[0].backing != numpyBacked && mayHoldNaN(g.chosen[0]) {
		r.nulls = unsureNulls
	}
	result := c.computedFrom(g.chosen[0], r.apply(c.site(), g.chosen[0]))
	if g.drops && r.nulls == fallible && result.Type.Kind.IsInteger() {
		result = c.sinceVersion(3, result) // a row in no group makes floats of a running total
	}
	return c.perGroup(result)
}

// mergeKeys reads the keys of a merge. Without any, they are the names that the frames share.
func (c *call) mergeKeys(left, right *shape, how string) (j join, ok bool) {
	j = join{left: left, right: right, matchesNulls: true}
	leftOn, rightOn := c.arg("left_on"), c.arg("right_on")
	if !absent(c.arg("on")) {
		leftOn, rightOn = c.arg("on"), c.arg("on")
	}
	if absent(leftOn) && absent(rightOn) {
		shared := tuple{}
		for _, name := range left.names() {
			if right.has(name) && how != "cross" {
				shared = append(shared, text(name))
			}
		}
		leftOn, rightOn = shared, shared
	}
	c.noteScope(c.bound["right_on"].at, right)
	leftKeys, okLeft := c.lookupAll(left.levels(), leftOn)
	rightKeys, okRight := c.lookupAll(right.levels(), rightOn)
	j.leftKeys, j.rightKeys = leftKeys, rightKeys
	// Keys that are levels of an index follow rules of their own.
	plain := func(s *shape, keys []*column) bool {
		return !s.open && s.labels != unsureLabels && !slices.ContainsFunc(s.index, func(level *column) bool { return slices.Contains(namesOf(keys), level.Name) })
	}
	return j, okLeft && okRight && len(leftKeys) == len(rightKeys) && plain(left, leftKeys) && plain(right, rightKeys)
}

func (c *call) merge(leftArg value) value {
	left, okLeft := frameArg(leftArg, pandas)
	right, okRight := frameArg(c.arg("right"), pandas)
	how, _ := c.option("how", "inner")
	suffixes, okSuffixes := texts(c.arg("suffixes"))
	if c.arg("suffixes") == nil {
		suffixes, okSuffixes = []constant{text("_x"), text("_y")}, true
	}
	if !okLeft || !okRight || !okSuffixes || len(suffixes) != 2 {
		return nil
	}
	j, ok := c.mergeKeys(left, right, how)
	if !ok || !j.keeping(how) {
		return nil
	}
	left, right = c.sides(j)
	for i, key := range j.leftKeys {
		other := j.rightKeys[i]
		if key.Name == other.Name {
			merged := c.mergedKey(j, i)
			if key.backing != other.backing {
				merged = c.stored(merged.blurred(cause(c.at, "the type of a key is not known when the two sides differ")), key.At)
			}
			left, right = left.with(merged), right.without(key.Name)
		} else if !key.Type.Equal(other.Type) || left.has(other.Name) || right.has(key.Name) {
			why := cause(c.at, "what a merge does to keys of different types is not followed")
			left, right = left.with(c.stored(key.blurred(why), key.At)), right.with(c.stored(other.blurred(why), other.At))
		}
	}
	s := beside(c.suffixed(left, right, suffixes[0].text), c.suffixed(right, left, suffixes[1].text))
	return c.newFrame(pandas, s.each(func(col *column) *column { return numpyHolds(col, c.at) }).distinct(c.at))
}

func pandasConcat(c *call) value {
	parts, ok := framesArg(c.arg("objs"), pandas)
	recount, known := c.flag("ignore_index", false)
	if !ok || !known || !c.is("sort", false, false) {
		return nil
	}
	s := c.stack(parts, func(pieces ...*column) contract.Type {
		if slices.ContainsFunc(pieces, func(piece *column) bool { return !piece.weak && piece.backing != pieces[0].backing }) {
			return contract.Type{}
		}
		return sameType(pieces...)
	}).each(func(col *column) *column { return numpyHolds(col, c.at) })
	if !recount {
		s.labels = unnamed
		if slices.ContainsFunc(parts, func(part *shape) bool { return part.labels == keyed || part.labels == unsureLabels }) {
			s = s.explained(cause(c.at, "the index of this frame is not known"))
			s.labels = unsureLabels
		}
	}
	return c.newFrame(pandas, s)
}
