package pandas

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/facts"
)

// defineConversions adds the rows of PyArrow that make or read a pandas frame.
func defineConversions(reg *frames.Registry) {
	reg.Define("pyarrow", map[string]frames.Operation{"Table.from_pandas": {Params: "df schema preserve_index", Run: fromPandas}})
	reg.Define("pyarrow.Table", map[string]frames.Operation{"to_pandas": {Params: "* types_mapper date_as_object split_blocks use_threads", Run: arrowToPandas}})
}

func arrowToPandas(c *frames.Call) frames.Value {
	backed := frames.Identical(c.Arg("types_mapper"), frames.External("pandas.ArrowDtype"))
	objects, known := c.Flag("date_as_object", true)
	if !known || !backed && !frames.IsAbsent(c.Arg("types_mapper")) {
		return nil
	}
	return ConvertFrame(c, c.Shape(), backed, objects)
}

// ConvertFrame converts Arrow columns. Dates become Python objects or timestamps.
func ConvertFrame(c *frames.Call, s *frames.Shape, arrowTypes, dateObjects bool) frames.Value {
	if s.HasMetadata {
		why := frames.VagueCause(c.At, "what pandas restores of a table that it made is not followed")
		s = s.WithUnknownValues(why).MapColumns(c.Renewed)
		if !s.IndexKind.IsPlain() {
			s = frames.UnknownShape(why)
		}
		s.IndexKind = min(s.IndexKind, frames.UnnamedIndex)
		return c.NewFrame(Frame, s)
	}
	s = s.MapColumns(func(col *frames.Column) *frames.Column {
		col = col.Clone()
		col.Storage = frames.ArrowStorage
		if arrowTypes {
			return col
		}
		col.Storage = frames.PlainStorage
		if col.Nulls == facts.NeverNull && mayHoldNaN(col) {
			col = col.WithNulls(facts.NullsUnknown, frames.Because(c.At, "pandas takes a NaN in %q for a null", col.Name))
		}
		switch kind := col.Type.Kind; {
		case frames.IsPlainNumber(kind), kind.IsTimestamp(), kind == contract.Bool, kind == contract.String, kind == contract.Binary:
		case kind != contract.Date32 || !dateObjects:
			col = col.WithType(contract.Type{}, frames.Because(c.At, "pandas keeps %q as Python objects, whose type depends on the values", col.Name)).Holding(col)
			if kind == contract.Unknown && col.Nulls != facts.NeverNull || kind.IsNested() {
				col = col.Blurred() // Integers with a null among them become floats.
			}
		}
		return inAnyUnit(c, asNumPyStores(col, c.At))
	})
	s.IndexKind, s.Index, s.Rows = frames.CountedIndex, nil, s.Realigned()
	return c.NewFrame(Frame, s)
}

// WithoutIndex is a frame's columns, without its index, for another library.
func WithoutIndex(s *frames.Shape) *frames.Shape {
	s = s.Clone()
	s.IndexKind, s.Index, s.HasMetadata = frames.CountedIndex, nil, false
	return s.MapColumns(func(c *frames.Column) *frames.Column {
		if c.Storage != frames.PlainStorage && c.Nulls == facts.NeverNull && mayHoldNaN(c) {
			return c.WithNulls(facts.NullsUnknown, frames.Because(c.At, "pandas may take a NaN in %q for a null", c.Name))
		}
		return c
	})
}

// output is what the run makes of a frame: its named index, then its columns.
func output(s *frames.Shape) *frames.Shape {
	if s.IndexKind == frames.UnknownIndex {
		return s.Opened(nil).MapColumns(inTable)
	}
	index := slices.DeleteFunc(slices.Clone(s.Index), func(c *frames.Column) bool { return s.Has(c.Name) })
	return s.WithColumns(slices.Concat(index, s.Columns)).MapColumns(inTable)
}

// withIndexColumns is a frame as PyArrow converts it. keep is preserve_index.
func withIndexColumns(c *frames.Call, s *frames.Shape, keep frames.Value) *frames.Shape {
	t := s.Clone()
	t.HasMetadata, t.Index = true, nil
	kept, known := frames.Truth(keep)
	// An index of evenly spaced integers may be stored as metadata alone.
	maybeRange := len(s.Index) == 1 && (s.Index[0].Type.Kind.IsInteger() || s.Index[0].Is(contract.Unknown))
	switch {
	case known && !kept && !frames.IsAbsent(keep) || frames.IsAbsent(keep) && s.IndexKind == frames.CountedIndex:
		t.IndexKind = frames.CountedIndex
	case s.IndexKind == frames.KeyedIndex && (known && kept || frames.IsAbsent(keep) && !maybeRange):
		return t.WithColumns(slices.Concat(s.Columns, s.Index)).Distinct(c.At)
	default:
		t.IndexKind = frames.UnknownIndex
		return t.Opened(frames.Because(c.At, "this may store the index as a column; pass preserve_index=False or reset it first"))
	}
	return t
}

func fromPandas(c *frames.Call) frames.Value {
	s, ok := frames.FrameArg(c.Arg("df"), Frame)
	if !ok {
		c.Expose(c.Arg("df"))
		s = frames.UnknownShape(c.Why())
	}
	s = withIndexColumns(c, s, c.Arg("preserve_index"))
	if !frames.IsAbsent(c.Arg("schema")) {
		s = arrow.Conform(c, s, c.Arg("schema"))
		s.HasMetadata = true
	}
	return c.NewFrame(arrow.Table, s)
}
