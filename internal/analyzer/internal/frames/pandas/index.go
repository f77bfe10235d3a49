package pandas

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineIndexes(reg *frames.Registry) {
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"index":       {Params: frames.Property, Run: rowIndex},
		"reset_index": {Params: "level * drop names inplace", Run: inPlace(resetOrDropIndex)},
		"set_index":   {Params: "keys * drop inplace", Run: inPlace(setIndex)},
		"rename_axis": {Params: "mapper * axis columns inplace", Run: inPlace(renameAxis)},
		"reindex":     {Params: "labels * index columns fill_value", Run: reindex},
	})
}

// rowIndex is df.index, whose Detail is the column that it makes.
func rowIndex(c *frames.Call) frames.Value {
	s := c.Shape()
	col := frames.UnknownColumn("", frames.Because(c.At, unknownIndex))
	if s.IndexKind == frames.CountedIndex {
		col, _ = c.MadeColumn("", "index", contract.Int64)
	} else if len(s.Index) == 1 {
		col = s.Index[0]
	}
	for _, level := range s.Index {
		c.Read(level)
	}
	return frames.View{Owner: "pandas.RowIndex", Of: c.Self, Detail: col}
}

// withUnknownIndex is s with its rows under other labels.
func withUnknownIndex(c *frames.Call, s *frames.Shape) *frames.Shape {
	t := explained(s, frames.Because(c.At, unknownIndex))
	t.IndexKind, t.Index, t.Rows = frames.UnknownIndex, nil, s.Realigned()
	return t
}

// renameAxis names the levels of the index, or takes the name off the columns as a whole.
func renameAxis(c *frames.Call) *frames.Shape {
	across, known := isAcross(c)
	switch {
	case !known || !frames.IsAbsent(c.Arg("columns")):
		return nil
	case c.Arg("mapper") == nil || across && frames.IsAbsent(c.Arg("mapper")):
		return c.Shape()
	case across:
		return nil
	}
	return withLevelsNamed(c, c.Shape(), c.Arg("mapper"))
}

func withLevelsNamed(c *frames.Call, s *frames.Shape, given frames.Value) *frames.Shape {
	names, ok := frames.TextsOf(given)
	levels := s.Index
	if s.IndexKind != frames.KeyedIndex {
		// Only an index with as many levels as there are names can take them.
		levels = make([]*frames.Column, len(names))
		for i := range levels {
			levels[i] = c.Stored(frames.UnknownColumn("", frames.Because(c.At, unknownIndex)), c.At)
		}
	}
	if !ok || len(names) == 0 || len(names) != len(levels) || frames.OwnerOf(given) == "dict" {
		return nil
	}
	if s.IndexKind.IsPlain() {
		levels[0], _ = c.MadeColumn("", "index", contract.Int64)
	}
	t := s.Clone()
	t.IndexKind, t.Index = frames.KeyedIndex, make([]*frames.Column, len(names))
	for i, name := range names {
		t.Index[i] = c.Named(levels[i], name)
	}
	return t
}

// withFreshIndex is s with a fresh index.
func withFreshIndex(s *frames.Shape) *frames.Shape {
	t := s.Clone()
	t.IndexKind, t.Index = frames.CountedIndex, nil
	if s.IndexKind != frames.CountedIndex {
		t.Rows = s.Realigned()
	}
	return t
}

// explained records why s would be open, if its index turns out to matter.
func explained(s *frames.Shape, why *facts.Cause) *frames.Shape {
	t := s.Opened(why)
	t.Open = s.Open
	return t
}

func resetOrDropIndex(c *frames.Call) *frames.Shape {
	s := c.Shape()
	drop, known := c.Flag("drop", false)
	switch {
	case !known:
		return nil
	case !frames.IsAbsent(c.Arg("level")) && drop:
		return withUnknownIndex(c, s)
	case !frames.IsAbsent(c.Arg("level")):
		return nil
	case drop:
		return withFreshIndex(s)
	case s.Layered != nil && frames.IsAbsent(c.Arg("names")):
		return layered(c, resetIndex(c, s.Layered))
	case !frames.IsAbsent(c.Arg("names")):
		s = withLevelsNamed(c, s, c.Arg("names"))
	}
	if s == nil {
		return nil
	}
	return resetIndex(c, s)
}

func resetIndex(c *frames.Call, s *frames.Shape) *frames.Shape {
	index := s.Index
	if s.IndexKind == frames.UnknownIndex || s.IndexKind != frames.KeyedIndex && (s.Open || s.Has("index")) {
		return withFreshIndex(s).Opened(frames.Because(c.At, unknownIndex))
	}
	if s.IndexKind != frames.KeyedIndex {
		position, _ := c.MadeColumn("", "index", contract.Int64)
		if s.IndexKind == frames.CountedIndex {
			position = c.Stored(c.Stage(s).Numbered(position, 0), c.At)
		}
		index = []*frames.Column{position}
	}
	return withFreshIndex(s).WithColumns(slices.Concat(index, s.Columns)).Distinct(c.At)
}

func setIndex(c *frames.Call) *frames.Shape {
	keys, ok := c.LookupAll(c.Shape(), c.Arg("keys"))
	drop, known := c.Flag("drop", true)
	if !ok || !known || len(keys) == 0 {
		return nil
	}
	s := c.Shape().Clone()
	if drop {
		s = s.Without(frames.NamesOf(keys)...)
	}
	s.IndexKind, s.Rows = frames.KeyedIndex, c.Shape().Realigned()
	s.Index = frames.MapColumns(keys, func(given *frames.Column) *frames.Column {
		key := given
		if key.Storage != frames.ArrowStorage && key.Type.Kind.IsInteger() && !key.Is(contract.Int64) {
			key = key.WithType(contract.Type{}, frames.Because(c.At, "pandas may keep evenly spaced integers as a range of 64 bits"))
		}
		return c.Renewed(asLevel(c, key)).Holding(given)
	})
	return s
}

func reindex(c *frames.Call) frames.Value {
	s, why := c.Shape(), frames.Because(c.At, "what %s fills in is not followed", c.Title())
	if rows := c.Given("labels", "index"); len(rows) > 0 {
		c.ExposeValues(frames.ValuesOf(rows)...)
		s = withUnknownIndex(c, s).MapColumns(func(col *frames.Column) *frames.Column { return c.Stored(refilled(c, col, why), col.At) })
		s.Rows = &frames.Rows{}
	}
	if frames.IsAbsent(c.Arg("columns")) {
		return c.FrameLike(s)
	}
	names, ok := frames.TextsOf(c.Arg("columns"))
	if !ok {
		return nil
	}
	for _, name := range names {
		if !s.Has(name.Text) {
			s = s.With(c.Stored(c.Named(frames.UnknownColumn("", why), name), name.At))
		}
	}
	return c.FrameLike(c.Pick(s, c.Bound["columns"]))
}

// refilled is a column with more rows, which hold fill_value or a null.
func refilled(c *frames.Call, col *frames.Column, why *facts.Cause) *frames.Column {
	if c.Arg("fill_value") == nil {
		return withGaps(c, col, why)
	}
	fill := aligned(c, c.Arg("fill_value"), nil)
	result := frames.Mixture(common(col, fill), col, fill).Detached().FromOtherRows()
	result.Label, result.Why = col.Label, cmp.Or(result.Why, why)
	result.Name = col.Name
	return asNumPyStores(result, c.At)
}
