package pandas

import "github.com/lakepact/lakepact/internal/analyzer/internal/frames"

// defineSeriesRows adds what picks the rows of a series, or names it. Most is what a frame of one column does.
func defineSeriesRows(reg *frames.Registry) {
	reg.Define("pandas.Column", map[string]frames.Operation{
		"__getitem__": {Params: "rows", Run: seriesItem},
		"iloc iat":    {Params: frames.Property, Run: func(c *frames.Call) frames.Value { return frames.View{Owner: "pandas.ColumnPositions", Of: c.Self} }},
		"item":        {Run: func(c *frames.Call) frames.Value { return element(c, seriesArg(c).Column()) }},

		"sort_values sort_index":       {Params: "* ascending kind na_position", Run: onRows(func(c *frames.Call) *frames.Shape { return c.Shape().Reordered() })},
		"head tail nlargest nsmallest": {Params: "n", Run: onRows(func(c *frames.Call) *frames.Shape { return c.Shape().AtMost(c.Arg("n")) })},
		"dropna":                       {Run: onRows(dropna)},
		"drop_duplicates":              {Params: "* keep", Run: onRows(dropDuplicates)},
		"rename_axis":                  {Params: "mapper", Run: onRows(renameAxis)},
		"droplevel":                    {Params: "level", Run: onRows(func(c *frames.Call) *frames.Shape { return withUnknownIndex(c, c.Shape()) })},
		"explode": {Params: "ignore_index", Run: onRows(func(c *frames.Call) *frames.Shape {
			return c.AllOverwritten(c.Shape().Subset(), c.Site().WhyNoType())
		})},
		"reindex": {Params: "labels * fill_value", Run: onRows(func(c *frames.Call) *frames.Shape { return reindex(c).(*frames.Frame).Shape() })},

		"rename":      {Params: "name", Run: renameSeries},
		"to_frame":    {Params: "name", Run: seriesFrame},
		"reset_index": {Params: "level * drop name", Run: resetSeries},
	})
	reg.Define("pandas.ColumnPositions", map[string]frames.Operation{"__getitem__": {Params: "position", Run: func(c *frames.Call) frames.Value {
		if _, isOne := frames.AsInt(c.Arg("position")); isOne {
			return element(c, seriesArg(c).Column())
		}
		return onRows(func(c *frames.Call) *frames.Shape { return positioned(c, c.Shape(), c.Arg("position")) })(c)
	}}})
}

// seriesIn is a series with the rows and the index of s.
func seriesIn(c *frames.Call, s *frames.Shape, col *frames.Column) *frames.Series {
	result := c.NewSeries(Frame, col, s.Rows)
	result.IndexKind = s.IndexKind
	if s.IndexKind == frames.KeyedIndex {
		result.Index = s.Index
	}
	return result
}

// seriesLike is a series with the rows and the index of another.
func seriesLike(c *frames.Call, other *frames.Series, col *frames.Column) *frames.Series {
	result := c.NewSeries(Frame, col, other.Rows)
	result.Index, result.IndexKind = other.Index, other.IndexKind
	return result
}

// shapeOf is a series as a frame of one column.
func shapeOf(c *frames.Call, s *frames.Series) *frames.Shape {
	return explained(&frames.Shape{
		Columns: []*frames.Column{c.Stored(s.Column(), c.At)}, Rows: s.Rows, IndexKind: s.IndexKind, Index: s.Index,
	}, frames.Because(c.At, unknownIndex))
}

// unnamed is a series whose name is not known, and which may be a frame after all. It passes nil on.
func unnamed(c *frames.Call, v frames.Value) frames.Value {
	s, ok := v.(*frames.Series)
	if !ok {
		return v
	}
	col := s.Column().Clone()
	col.Unnamed = true
	if isNumbered(col) {
		col.Label = nil
	}
	return seriesLike(c, s, col)
}

// nameless is the column of a series that is known to have no name. In a frame it gets the number 0.
func nameless(col *frames.Column) *frames.Column {
	col = col.Clone()
	col.Name, col.Unnamed, col.Label = "0", true, &frames.Label{IsNumber: true}
	return col
}

// onRows is the row of a method that does to a series what change does to a frame.
func onRows(change func(*frames.Call) *frames.Shape) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		self := seriesArg(c)
		result, ok := inPlace(change)(on(c, c.NewFrame(Frame, shapeOf(c, self)))).(*frames.Frame)
		if !ok {
			return nil
		}
		col := result.Shape().Columns[0].AsOperand()
		col.Unnamed = self.Column().Unnamed
		return seriesIn(c, result.Shape(), col)
	}
}

func seriesItem(c *frames.Call) frames.Value {
	self := seriesArg(c)
	if self.Items == (inParts{}) {
		if _, isOne := frames.AsInt(c.Arg("rows")); isOne {
			return seriesLike(c, self, self.Column())
		}
		return nil
	}
	return onRows(func(c *frames.Call) *frames.Shape {
		s := masked(c, c.Shape(), c.Bound["rows"])
		if s == nil || self.Column().ID != 0 {
			return s
		}
		// A mask is tied to the columns of a frame, and not to what is computed from them.
		return s.MapColumns(func(col *frames.Column) *frames.Column {
			return col.Filtered(frames.Because(c.At, "what this mask proves is not known"))
		})
	})(c)
}

func renameSeries(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("name"))
	if !ok {
		return nil
	}
	return seriesLike(c, seriesArg(c), c.Named(seriesArg(c).Column(), name))
}

// seriesFrame makes a frame of a series, under the name that it has or is given.
func seriesFrame(c *frames.Call) frames.Value {
	self := seriesArg(c)
	col := self.Column()
	if name, ok := frames.AsText(c.Arg("name")); ok {
		col = c.Named(col, name)
	} else if c.Arg("name") != nil {
		return nil
	}
	if col.Unnamed && (!isNumbered(col) || self.Index == nil) {
		return nil
	}
	return c.NewFrame(Frame, shapeOf(c, seriesLike(c, self, col)))
}

func resetSeries(c *frames.Call) frames.Value {
	if c.FlagIs("drop", true, false) {
		return onRows(resetOrDropIndex)(c)
	}
	frame := seriesFrame(c)
	if frame == nil || !c.FlagIs("drop", false, false) {
		return nil
	}
	return frameOf(c, resetOrDropIndex(on(c, frame)))
}
