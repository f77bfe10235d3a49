package pandas

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

const mergeParams = "how on left_on right_on * left_index right_index suffixes sort indicator validate"

func defineMerges(reg *frames.Registry) {
	reg.Define("pandas", map[string]frames.Operation{
		"merge":      {Params: "left right " + mergeParams, Run: func(c *frames.Call) frames.Value { return merge(c, c.Arg("left")) }},
		"merge_asof": {Params: "left right on * by suffixes tolerance allow_exact_matches direction", Run: mergeAsOf},
	})
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"merge": {Params: "right " + mergeParams, Run: func(c *frames.Call) frames.Value { return merge(c, c.Self) }},
		"join":  {Params: "other on how lsuffix rsuffix * sort validate", Run: join},
	})
}

// tableOf is the content of a frame, or of a series with a name.
func tableOf(c *frames.Call, v frames.Value) (*frames.Shape, bool) {
	if s, ok := v.(*frames.Series); ok && s.Kind == Frame && !s.Column().Unnamed {
		return shapeOf(c, s), true
	}
	return frames.FrameArg(v, Frame)
}

// mergeKeys reads the keys of a merge. Without any, they are the names that the frames share.
func mergeKeys(c *frames.Call, left, right *frames.Shape, how string) (j frames.Join, ok bool) {
	defer c.NoteSharedScope("on", left, right)()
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
		return !s.Open && !slices.ContainsFunc(keys, func(key *frames.Column) bool {
			return !s.Has(key.Name) && s.IndexKind == frames.UnknownIndex || slices.Contains(frames.NamesOf(s.Index), key.Name)
		})
	}
	return j, okLeft && okRight && len(leftKeys) == len(rightKeys) && plain(left, leftKeys) && plain(right, rightKeys)
}

func merge(c *frames.Call, leftArg frames.Value) frames.Value {
	left, okLeft := tableOf(c, leftArg)
	right, okRight := tableOf(c, c.Arg("right"))
	how, _ := c.Option("how", "inner")
	byLeft, knownLeft := c.Flag("left_index", false)
	byRight, knownRight := c.Flag("right_index", false)
	switch suffixes, ok := suffixesOf(c); {
	case !okLeft || !okRight || !knownLeft || !knownRight || !ok:
		return nil
	case byRight && c.FlagIs("indicator", false, false):
		return frameOf(c, joinOnIndex(c, left, right, c.Arg("left_on"), how, suffixes))
	case byLeft || byRight:
		return nil
	}
	// Where the keys are columns on the left and the whole index on the right, they count as columns of both.
	if on, _ := frames.TextsOf(c.Arg("on")); len(on) > 0 && (how == "left" || how == "inner") && slices.EqualFunc(on, right.Index, func(name frames.Constant, level *frames.Column) bool {
		return name.Text == level.Name && left.Has(name.Text)
	}) {
		right = resetIndex(c, right)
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
	defer c.NoteSharedScope("by", left, right)()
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
	suffixes, ok := suffixesOf(c)
	if !ok {
		return nil
	}
	left, right := c.JoinSides(j)
	for i, key := range j.LeftKeys {
		other := j.RightKeys[i]
		if key.Name == other.Name {
			merged := c.MergedKey(j, i)
			if key.Storage != other.Storage && merged.Is(contract.String) && !OlderThan(c, 2) {
				merged = merged.Blurred().Clone()
				merged.Storage = frames.UnknownStorage
			} else if key.Storage != other.Storage {
				merged = c.Stored(merged.WithUnknownValues(frames.Because(c.At, "the type of a key is not known when the two sides differ")), key.At)
			}
			left, right = left.With(merged), right.Without(key.Name)
		} else if !key.Type.Equal(other.Type) || left.Has(other.Name) || right.Has(key.Name) {
			why := frames.Because(c.At, mixedKeys)
			left, right = left.With(c.Overwritten(key, why)), right.With(c.Overwritten(other, why))
		}
	}
	s := frames.Beside(c.Suffixed(left, right, suffixes[0]), c.Suffixed(right, left, suffixes[1]))
	if !c.FlagIs("indicator", false, false) {
		param := "indicator"
		if frames.Identical(c.Arg(param), pyconst.Bool(true)) {
			param = ""
		}
		side, ok := c.MadeColumn(param, "_merge", contract.String)
		if !ok {
			return nil
		}
		s.Columns = append(s.Columns, asCategories(side, frames.Because(c.At, "pandas keeps %q as categories", side.Name)))
	}
	return c.NewFrame(Frame, s.MapColumns(func(col *frames.Column) *frames.Column { return asNumPyStores(col, c.At) }).Distinct(c.At))
}

// suffixesOf reads the suffixes of a merge, of which None is none.
func suffixesOf(c *frames.Call) (suffixes [2]string, known bool) {
	if c.Arg("suffixes") == nil {
		return [2]string{"_x", "_y"}, true
	}
	given, _ := frames.ItemsOf(c.Arg("suffixes"))
	if len(given) != len(suffixes) {
		return suffixes, false
	}
	for i, v := range given {
		text, isText := frames.AsText(v)
		if isText {
			suffixes[i] = text.Text
		} else if !frames.IsAbsent(v) {
			return suffixes, false
		}
	}
	return suffixes, true
}

func join(c *frames.Call) frames.Value {
	right, ok := tableOf(c, c.Arg("other"))
	how, _ := c.Option("how", "left")
	first, okFirst := c.Option("lsuffix", "")
	second, okSecond := c.Option("rsuffix", "")
	if !ok || !okFirst || !okSecond {
		return nil
	}
	return frameOf(c, joinOnIndex(c, c.Shape(), right, c.Arg("on"), how, [2]string{first, second}))
}

// joinOnIndex matches the index of right with some columns of left, or else with its index.
func joinOnIndex(c *frames.Call, left, right *frames.Shape, on frames.Value, how string, suffixes [2]string) *frames.Shape {
	j := frames.Join{Left: left, Right: right}
	if !j.SetKind(how) || how == "cross" || (left.Open || right.Open) && suffixes != [2]string{} {
		return nil
	}
	why := frames.Because(c.At, unknownAlignment)
	s := withSharedIndex(c, frames.NewShape(), []*frames.Shape{left, right})
	if !frames.IsAbsent(on) {
		keys, ok := c.LookupAll(left.WithIndex(), on)
		if !ok || j.KeepsRight || slices.ContainsFunc(keys, func(key *frames.Column) bool { return !left.Has(key.Name) || right.Has(key.Name) }) {
			return nil
		}
		for i, key := range keys {
			if len(keys) != len(right.Index) || !key.Type.Equal(right.Index[i].Type) || key.Storage != right.Index[i].Storage {
				key = key.WithUnknownValues(frames.Because(c.At, mixedKeys))
			}
			left = left.With(c.Stored(key.Filtered(why), key.At))
		}
		s = withSharedIndex(c, frames.NewShape(), []*frames.Shape{left})
		if !j.KeepsLeft {
			s = withUnknownIndex(c, s) // With no rows on the left, it is the right frame's.
		}
	}
	isSame := left.Rows == right.Rows && frames.IsAbsent(on)
	left, right = moved(c, left, j.KeepsRight && !isSame, why), moved(c, right, j.KeepsLeft && !isSame, why)
	both := frames.Beside(c.Suffixed(left, right, suffixes[0]), c.Suffixed(right, left, suffixes[1]))
	both.Rows, both.IndexKind, both.Index, both.Why = s.Rows, s.IndexKind, s.Index, cmp.Or(both.Why, s.Why)
	return both.Distinct(c.At)
}
