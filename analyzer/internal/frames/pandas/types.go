package pandas

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// defineConversions adds the rows of PyArrow that make or read a pandas frame.
func defineConversions(reg *frames.Registry) {
	reg.Define("pyarrow", map[string]frames.Operation{"Table.from_pandas": {Params: "df schema preserve_index", Run: fromPandas}})
	reg.Define("pyarrow.Table", map[string]frames.Operation{"to_pandas": {Params: "* types_mapper date_as_object split_blocks use_threads", Run: arrowToPandas}})
}

// types are the names that astype takes.
var types = map[string]contract.Kind{
	"int": contract.Int64, "int64": contract.Int64, "int32": contract.Int32, "int16": contract.Int16, "int8": contract.Int8,
	"float": contract.Float64, "float64": contract.Float64, "double": contract.Float64, "float32": contract.Float32,
	"bool": contract.Bool, "boolean": contract.Bool, "str": contract.String, "string": contract.String,
	"uint8": contract.UInt8, "uint16": contract.UInt16, "uint32": contract.UInt32, "uint64": contract.UInt64, "bool_": contract.Bool,
	"datetime64[us]": contract.TimestampMicro, "datetime64[ns]": contract.TimestampNano,
}

func typeOf(v frames.Value) frames.DType {
	var name string
	switch v := v.(type) {
	case frames.DType:
		return v
	case frames.Constant:
		name = v.Text
	case frames.External:
		name = strings.TrimPrefix(strings.TrimPrefix(string(v), "builtins."), "numpy.")
	}
	if plain, ok := strings.CutSuffix(name, "[pyarrow]"); ok && plain != "string" {
		return frames.DType{Type: contract.Of(arrow.Aliases[plain]), Storage: frames.ArrowStorage}
	}
	t := frames.DType{Type: contract.Of(types[strings.ToLower(strings.TrimSuffix(name, "[pyarrow]"))]), Storage: frames.PlainStorage}
	if name != strings.ToLower(name) || name == "boolean" || strings.HasPrefix(name, "string") {
		t.Storage = frames.MaskedStorage
	} else if !t.Known() {
		t.Storage = frames.UnknownStorage
	}
	return t
}

// mayHoldNaN reports whether an Arrow column may hold a NaN, which pandas takes for a null.
func mayHoldNaN(c *frames.Column) bool {
	return (c.Type.Kind.IsFloat() || c.Is(contract.Unknown)) && !c.Values.Limited()
}

// asNumPyStores gives up the type of a NumPy column that a null would change.
func asNumPyStores(c *frames.Column, at diag.Location) *frames.Column {
	if c.Storage == frames.ArrowStorage || c.Storage == frames.MaskedStorage || c.Nulls == facts.NeverNull || !c.Type.Kind.IsInteger() && !c.Is(contract.Bool) {
		return c
	}
	was := c.Type.Kind
	c = c.WithType(contract.Type{}, nil)
	if was == contract.Int64 && c.Storage == frames.PlainStorage {
		c.Beneath = was
	}
	c.Why = frames.Because(at, "pandas changes the type of %q if it holds a null", c.Name)
	return c
}

// asFloat takes a column that is integers or floats, as its nulls decide, for floats. It serves where both give the same.
func asFloat(c *frames.Column) *frames.Column {
	if c.Type.Known() || c.Beneath != contract.Int64 {
		return c
	}
	c = c.Clone()
	c.Type = contract.Of(contract.Float64)
	return c
}

// asCategories is text that pandas may keep as categories. Those have rules of their own, and are text again in a table.
func asCategories(c *frames.Column, why *facts.Cause) *frames.Column {
	c = c.WithType(contract.Type{}, why).Clone()
	c.Beneath, c.Storage = contract.String, frames.UnknownStorage
	return c
}

// asObjects is floats among which a None or a pd.NA may make Python objects of them all. They are floats again in a table.
func asObjects(c *frames.Column, at diag.Location) *frames.Column {
	c = c.WithType(contract.Type{}, frames.Because(at, "pandas may keep floats with a null among them as Python objects")).Clone()
	c.Beneath, c.Storage = contract.Float64, frames.UnknownStorage
	return c
}

// inTable gives categories and objects the type that they have in a table.
func inTable(c *frames.Column) *frames.Column {
	if c.Type.Known() || c.Beneath != contract.String && c.Beneath != contract.Float64 {
		return c
	}
	c = c.Clone()
	c.Type = contract.Of(c.Beneath)
	return c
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

// common is the type of a column that holds the values of several. A Python
// value leaves it as it is, if it fits.
func common(columns ...*frames.Column) contract.Type {
	first := columns[0]
	for _, c := range columns[1:] {
		suits := c.Weak && (c.Is(contract.Int64) && (first.Type.Kind.IsFloat() || frames.FitsIn(c, first.Type.Kind)) || c.Is(contract.Float64) && first.Is(contract.Float64))
		if !suits && (!c.Type.Equal(first.Type) || !c.Weak && c.Storage != first.Storage) {
			return contract.Type{}
		}
	}
	return first.Type
}

// keepsApart is false of the conversions that wrap an integer round, or make a value of a null.
func keepsApart(c *frames.Column, t frames.DType) bool {
	if t.Kind.IsInteger() {
		return frames.Widens(c.Type, t.Type) || c.IsNumbering() && ranges.IntegerBits[t.Kind] >= 32
	}
	return c.Nulls == facts.NeverNull
}

// converted is astype for the argument that names a type.
func converted(c *frames.Call, col *frames.Column, dtype frames.Value) *frames.Column {
	result := astype(col, typeOf(dtype), c.Site())
	if frames.Identical(dtype, pyconst.String("category")) && col.Is(contract.String) && col.Nulls == facts.NeverNull && !OlderThan(c, 2) {
		return asCategories(result.WithNulls(facts.NeverNull, nil), nil)
	}
	return result
}

// astype converts a column. Text and floats may turn into a NaN, and a null into text.
func astype(c *frames.Column, t frames.DType, at frames.Site) *frames.Column {
	result := frames.Converted(c, t.Type, at)
	if keepsApart(c, t) {
		result = result.CastFrom(c)
	}
	result.Storage = t.Storage
	exact := c.Type.Kind.IsInteger() || c.Is(contract.Bool) || c.Storage == frames.PlainStorage && c.Type.Kind.IsFloat() || c.Values.Limited() && c.Type.Kind.IsNumber()
	if t.Kind.IsInteger() && !t.Equal(c.Type) {
		result.Values, result.Copy = frames.RangeOf(ranges.Convert, t.Type, c), result.Copy && ranges.IntegerBits[t.Kind] >= ranges.IntegerBits[c.Type.Kind]
	}
	switch {
	case t.Storage == frames.PlainStorage && (t.Kind.IsInteger() || t.Kind == contract.Bool):
		result.Needs = nil
		return result.WithNulls(facts.NeverNull, nil)
	case exact && t.Kind != contract.String && t.Known():
		return result
	case t.Kind == contract.String && (exact || !mayHoldNaN(c)):
		result.Needs = nil
		return frames.NoNewNulls.Apply(at, result, c)
	}
	result.Needs, result.Why = nil, cmp.Or(result.Why, c.Why)
	return frames.UnknownNulls.Apply(at, result, c)
}
