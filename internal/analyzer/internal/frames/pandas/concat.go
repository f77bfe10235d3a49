package pandas

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineConcat(reg *frames.Registry) {
	reg.Define("pandas", map[string]frames.Operation{"concat": {Params: "objs * axis join ignore_index sort", Run: concat}})
}

// frameOf is a new frame, or nil if s is.
func frameOf(c *frames.Call, s *frames.Shape) frames.Value {
	if s == nil {
		return nil
	}
	return c.NewFrame(Frame, s)
}

func concat(c *frames.Call) frames.Value {
	items, ok := frames.ItemsOf(c.Arg("objs"))
	recount, known := c.Flag("ignore_index", false)
	across, knownAxis := isAcross(c)
	how, _ := c.Option("join", "outer")
	switch {
	case !ok || !known || !knownAxis || len(items) == 0 || frames.OwnerOf(c.Arg("objs")) == "dict":
		return nil
	case across && !recount:
		return frameOf(c, sideBySide(c, items))
	case across || how != "outer" || !c.FlagIs("sort", false, false):
		return nil
	}
	if parts, ok := frames.FramesArg(items, Frame); ok {
		filled := slices.DeleteFunc(slices.Clone(parts), func(part *frames.Shape) bool { return part.Rows.None })
		if len(filled) == 0 {
			return nil
		}
		s := stacked(c, filled, recount)
		if len(filled) < len(parts) && s.IndexKind == frames.KeyedIndex {
			s = withUnknownIndex(c, s)
		}
		return c.NewFrame(Frame, s)
	}
	return stackSeries(c, items, recount)
}

// stackSeries puts series one below another. The result keeps a name that they all have.
func stackSeries(c *frames.Call, items frames.Tuple, recount bool) frames.Value {
	var parts []*frames.Shape
	shared := true
	for _, item := range items {
		given, ok := item.(*frames.Series)
		if !ok || given.Kind != Frame || given.Column().Unnamed {
			return nil
		}
		part := shapeOf(c, given)
		if len(parts) > 0 && !parts[0].Has(given.Column().Name) {
			shared, part.Columns[0].Name = false, parts[0].Columns[0].Name
		}
		parts = append(parts, part)
	}
	s := stacked(c, parts, recount)
	col := s.Columns[0].AsOperand()
	if !shared {
		col = nameless(col)
	}
	return seriesIn(c, s, col)
}

// sideBySide gives the columns of frames and series, lined up by their indexes.
func sideBySide(c *frames.Call, items frames.Tuple) *frames.Shape {
	parts, why := make([]*frames.Shape, len(items)), frames.Because(c.At, unknownAlignment)
	isSame := true
	for i, item := range items {
		var ok bool
		parts[i], ok = tableOf(c, item)
		if !ok {
			c.Expose(item)
			parts[i] = frames.UnknownShape(frames.Reason(item, c.At, "the columns that this adds are not known"))
		}
		isSame = isSame && parts[i].Rows == parts[0].Rows
	}
	s := parts[0].WithNoColumns()
	if !isSame || slices.ContainsFunc(parts, func(part *frames.Shape) bool { return !slices.Equal(part.Index, s.Index) }) {
		s = withSharedIndex(c, frames.NewShape(), parts)
	}
	for _, part := range parts {
		if s.Rows != part.Rows {
			part = moved(c, part, true, why)
		}
		both := frames.Beside(s, part)
		s.Columns, s.Inputs, s.Open, s.Why, s.Others = both.Columns, both.Inputs, both.Open, both.Why, both.Others
	}
	return s.Clone().Distinct(c.At)
}

// moved is s with its values in other rows, of which some may have none if padded is set.
func moved(c *frames.Call, s *frames.Shape, padded bool, why *facts.Cause) *frames.Shape {
	return s.MapColumns(func(col *frames.Column) *frames.Column {
		if padded {
			return c.Renewed(withGaps(c, col, why))
		}
		return c.Renewed(col.Doubted())
	})
}

// withSharedIndex gives s an index whose labels are among those of some frames. It keeps the names that they all have.
func withSharedIndex(c *frames.Call, s *frames.Shape, parts []*frames.Shape) *frames.Shape {
	if !slices.ContainsFunc(parts, func(part *frames.Shape) bool { return !part.IndexKind.IsPlain() }) {
		s.IndexKind = frames.UnnamedIndex
		return s
	}
	why := frames.Because(c.At, unknownIndex)
	s = explained(s, why)
	s.IndexKind = frames.UnknownIndex
	if slices.ContainsFunc(parts, func(part *frames.Shape) bool {
		return part.IndexKind != frames.KeyedIndex || !slices.Equal(frames.NamesOf(part.Index), frames.NamesOf(parts[0].Index))
	}) {
		return s
	}
	s.IndexKind = frames.KeyedIndex
	for i, first := range parts[0].Index {
		pieces := make([]*frames.Column, len(parts))
		for k, part := range parts {
			pieces[k] = part.Index[i].Filtered(why)
		}
		c.Trace.Picked(pieces)
		level := frames.Mixture(stackedType(pieces...), pieces...).Doubted()
		if level.Nulls != facts.NeverNull || OlderThan(c, 2) {
			level = level.WithUnknownValues(why)
		}
		level.Name, level.Label, level.At = first.Name, first.Label, first.At
		s.Index = append(s.Index, c.Renewed(level))
	}
	return s
}

func stackedType(pieces ...*frames.Column) contract.Type {
	if slices.ContainsFunc(pieces, func(piece *frames.Column) bool { return !piece.Weak && piece.Storage != pieces[0].Storage }) {
		return contract.Type{}
	}
	return frames.SameType(pieces...)
}

func stacked(c *frames.Call, parts []*frames.Shape, recount bool) *frames.Shape {
	s := c.Stack(parts, stackedType).MapColumns(func(col *frames.Column) *frames.Column { return asNumPyStores(col, c.At) })
	if recount {
		return s
	}
	return withSharedIndex(c, s, parts)
}
