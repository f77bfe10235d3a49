package pandas

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/facts"
)

// grouping is a pandas groupby.
type grouping struct {
	// keys are as they are in the result.
	keys    []*frames.Column
	asIndex bool
	// drops means that some rows may be in no group, and sparse that some groups may have no rows.
	drops, sparse bool
	// binned means that a key is a period of time, and byValues that one is a series, which may or may not be a column.
	binned, byValues bool
	// losesNames means that the keys may come out with no names, as periods of Arrow timestamps do before pandas 3.
	losesNames bool
	// chosen are the columns to aggregate. narrowed means that the code named them, and one that it is a series.
	chosen        []*frames.Column
	narrowed, one bool
	// seen is its frame as it was when all this was worked out.
	seen *frames.Shape
	// at is the call that made it, and observed means that no category without rows gets a group.
	at       *frames.Call
	observed bool
}

// aggregateNames are the methods of a groupby that are in aggregates and need no argument.
const aggregateNames = "sum prod mean median std var sem min max first last count nunique any all idxmax idxmin"

func defineGroups(reg *frames.Registry) {
	byName := onGroups(func(c *frames.Call) frames.Value { return aggregateAll(c, pyconst.String(c.Name)) })
	reg.Define("pandas", map[string]frames.Operation{"Grouper": {Params: "key * freq closed label origin offset", Run: func(c *frames.Call) frames.Value {
		return frames.View{Owner: "pandas.Grouper", Detail: grouper{c.Arg("key"), !frames.IsAbsent(c.Arg("freq"))}}
	}}})
	for _, owner := range []string{Frame.Frame, Frame.Series} {
		reg.Define(owner, map[string]frames.Operation{
			"groupby":  {Params: "by * level as_index sort dropna observed group_keys", Run: groupBy},
			"resample": {Params: "rule * on closed label origin offset", Run: groupBy},
		})
	}
	reg.Define("pandas.Resampler", map[string]frames.Operation{
		"__getitem__": {Params: "key", Run: chooseColumns},
		"agg":         {Params: "func **", Run: onGroups(agg)},
		"size":        {Run: onGroups(groupSize)},
		"sum mean median std min max first last count": {Run: byName},
	})
	reg.Define("pandas.GroupBy", map[string]frames.Operation{
		"__getitem__ __getattr__": {Params: "key", Run: chooseColumns},
		"agg aggregate":           {Params: "func **", Run: onGroups(agg)},
		aggregateNames:            {Params: "* numeric_only ddof", Run: byName},
		"quantile": {Params: "q", Run: func(c *frames.Call) frames.Value {
			if c.Arg("q") != nil && frames.AsScalar(c.Arg("q")) == nil {
				return nil
			}
			return byName(c)
		}},
		"size":         {Run: onGroups(groupSize)},
		"describe":     {Run: onGroups(describeGroups)},
		"value_counts": {Params: "* " + countParams, Run: onGroups(countInGroups)},
		"transform":    {Params: "func", Run: onGroups(transform)},
		"apply":        {Params: "func *rest include_groups **", Run: onGroups(applyToGroups)},
		"filter":       {Params: "func", Run: onGroups(filterGroups)},
		"cumcount ngroup": {Params: "ascending", Run: onGroups(func(c *frames.Call) frames.Value {
			position := frames.ScalarOf(contract.Of(contract.Int64)).Column
			if c.Name == "cumcount" {
				position.Values = frames.Counted(0)
			}
			return perGroup(c, position)
		})},
		"head tail nth": {Params: "n", Run: onGroups(groupHead)},
		"cumsum cumprod cummax cummin shift diff pct_change rank": {Params: "periods * method ascending pct", Run: onGroups(groupWindow)},
		"ffill bfill": {Params: "limit", Run: onGroups(groupWindow)},
	})
}

// grouper is a key as pd.Grouper gives it. A nil key stands for the index, and binned for a frequency.
type grouper struct {
	key    frames.Value
	binned bool
}

func groupBy(c *frames.Call) frames.Value {
	owner, by, self := "pandas.GroupBy", c.Arg("by"), c.Self
	if c.Name == "resample" {
		owner, by = "pandas.Resampler", frames.View{Detail: grouper{c.Arg("on"), true}}
	}
	series, one := self.(*frames.Series)
	if one {
		frame := c.NewFrame(Frame, shapeOf(c, series))
		frame.MayBe(&series.Cell)
		self = frame
	}
	s := self.(*frames.Frame).Shape()
	asIndex, okIndex := c.Flag("as_index", true)
	dropna, okDrop := c.Flag("dropna", true)
	if !okIndex || !okDrop || one && series.Column().Unnamed {
		return nil
	}
	g := &grouping{asIndex: asIndex, seen: s, narrowed: one, one: one}
	g.at, g.observed = c, c.FlagIs("observed", true, !OlderThan(c, 3))
	named := s
	if one {
		named = s.WithNoColumns()
	}
	keys := g.findKeys(named, by)
	if len(keys) == 0 {
		return nil
	}
	g.chosen = s.Columns
	if !one {
		g.chosen = s.Without(frames.NamesOf(keys)...).Columns
	}
	for _, key := range keys {
		// A key of unknown type may be categorical.
		g.sparse = g.sparse || g.binned || !asFloat(key).Type.Known()
		g.drops = g.drops || dropna && (key.Nulls != facts.NeverNull || mayHoldNaN(key))
		g.keys = append(g.keys, asKey(c, key, dropna))
	}
	return frames.View{Owner: owner, Of: self, Detail: g}
}

// asKey is a column as the index of its groups.
func asKey(c *frames.Call, given *frames.Column, dropna bool) *frames.Column {
	key := given
	if dropna {
		key = key.WithNulls(facts.NeverNull, nil)
	} else if key.Nulls != facts.NeverNull && key.Storage != frames.ArrowStorage && !key.Is(contract.Float64) {
		key = key.WithType(contract.Type{}, frames.Because(c.At, "pandas may turn a key that is always null into a float"))
	}
	return c.Stored(asLevel(c, key).Detached().Holding(given), cmp.Or(c.Bound["by"].At, c.At))
}

// findKeys gives the columns that a groupby is by, or nil if some are not known.
func (g *grouping) findKeys(s *frames.Shape, by frames.Value) (keys []*frames.Column) {
	if level := g.at.Arg("level"); !frames.IsAbsent(level) {
		if i, ok := frames.AsInt(level); ok && i >= 0 && i < len(s.Index) {
			level = pyconst.String(s.Index[i].Name)
		}
		if s.IndexKind != frames.KeyedIndex || !frames.IsAbsent(by) {
			return nil
		}
		s, by = s.WithNoColumns(), level
	}
	items, isList := frames.ItemsOf(by)
	if !isList {
		items = frames.Tuple{by}
	}
	if isList && mayBeLabels(s, items) {
		return nil
	}
	for _, item := range items {
		key := g.findKey(s, item)
		if key == nil || frames.OwnerOf(by) == "dict" {
			return nil
		}
		keys = append(keys, key)
	}
	return keys
}

// mayBeLabels reports whether a list may give each row its group, as pandas takes one that is as long as the frame and
// not all columns. Where that length is not known, a repeat shows it, or several names of which none can be a column.
func mayBeLabels(s *frames.Shape, items frames.Tuple) bool {
	names, _ := frames.TextsOf(items)
	known, absent := s.WithIndex(), map[string]bool{}
	for _, name := range names {
		if absent[name.Text] {
			return true
		}
		if name.Text != "" && !known.Has(name.Text) {
			absent[name.Text] = true
		}
	}
	if known.Open || len(absent) == 0 {
		return false
	}
	return s.Rows != nil && len(names) == s.Rows.Written || len(names) > 1 && len(absent) == len(names)
}

// findKey gives one key. Versions differ on whether as_index=False gives a key that is no column.
func (g *grouping) findKey(s *frames.Shape, by frames.Value) *frames.Column {
	c := g.at
	if name, ok := frames.AsText(by); ok && g.one && !s.WithIndex().Has(name.Text) {
		return nil
	}
	if name, ok := frames.AsText(by); ok && (g.asIndex || s.Has(name.Text) || !s.WithIndex().Has(name.Text)) {
		return c.Lookup(s.WithIndex(), name)
	}
	if !g.asIndex {
		return nil
	}
	if given, ok := by.(*frames.Series); ok && given.Kind == Frame && !given.Column().Unnamed {
		g.byValues = true
		return aligned(c, given, s.Rows)
	}
	view, _ := by.(frames.View)
	how, ok := view.Detail.(grouper)
	if frames.IsAbsent(how.key) && len(s.Index) == 1 {
		s, how.key = s.WithNoColumns(), pyconst.String(s.Index[0].Name)
	}
	if _, named := frames.AsText(how.key); !ok || !named {
		return nil
	}
	key := g.findKey(s, how.key)
	if !how.binned {
		return key
	}
	if key == nil {
		return nil
	}
	g.binned, g.losesNames = true, key.Storage != frames.PlainStorage && OlderThan(c, 3)
	return computedFrom(c, key, frames.Rule{Gives: frames.SameIf(contract.Kind.IsTimestamp), Nulls: frames.NullsPass}.Apply(c.Site(), key))
}

// groups gives the rows of the result, some of which may be groups of no row.
func (g *grouping) groups(s *frames.Shape) frames.Groups {
	if g.binned {
		s = frames.NewShape()
	}
	return groupsOf(g.at, s, g.keys, g.observed)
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
			return c.Overwritten(col, why)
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

func chooseColumns(c *frames.Call) frames.Value {
	g, key := regrouped(c), c.Arg("key")
	name, one := frames.AsText(key)
	if c.Name == "__getattr__" && !namesColumn(c, name.Text) {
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
	return frames.View{Owner: frames.OwnerOf(c.Self), Of: c.Frame(), Detail: g}
}

// groupStage stands for the groups of a groupby.
func groupStage(c *frames.Call) *frames.Stage {
	st := c.Stage(c.Shape())
	st.Groups = groupingOf(c).keys
	return st
}

// groupsOf gives the rows of a grouping. A key of unknown type may be categorical, and so make groups of no row of s.
func groupsOf(c *frames.Call, s *frames.Shape, keys []*frames.Column, observed bool) frames.Groups {
	if !observed && slices.ContainsFunc(keys, func(key *frames.Column) bool { return !key.Type.Known() }) {
		s = frames.NewShape()
	}
	return c.Group(s, keys)
}

// groupHead gives some rows of each group, as they are in the frame.
func groupHead(c *frames.Call) frames.Value {
	g, s := groupingOf(c), c.Shape()
	_, isOne := frames.AsInt(c.Arg("n"))
	switch {
	case g.narrowed, c.Name == "nth" && (!isOne || OlderThan(c, 2)):
		return nil
	case c.Name == "nth":
		return c.FrameLike(s.OnePer(g.keys))
	}
	return c.FrameLike(s.AtMostPer(c.Arg("n"), g.keys))
}
