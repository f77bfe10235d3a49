package frames

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// pandasTypes are the names that astype takes.
var pandasTypes = map[string]contract.Kind{
	"int": contract.Int64, "int64": contract.Int64, "int32": contract.Int32, "int16": contract.Int16, "int8": contract.Int8,
	"float": contract.Float64, "float64": contract.Float64, "double": contract.Float64, "float32": contract.Float32,
	"bool": contract.Bool, "boolean": contract.Bool, "str": contract.String, "string": contract.String,
	"datetime64[us]": contract.TimestampMicro, "datetime64[ns]": contract.TimestampNano,
}

func pandasType(v value) dtype {
	var name string
	switch v := v.(type) {
	case dtype:
		return v
	case constant:
		name = v.text
	case external:
		name = strings.TrimPrefix(strings.TrimPrefix(string(v), "builtins."), "numpy.")
	}
	if plain, ok := strings.CutSuffix(name, "[pyarrow]"); ok && plain != "string" {
		return dtype{Type: contract.Of(arrowAliases[plain]), backing: arrowBacked}
	}
	t := dtype{Type: contract.Of(pandasTypes[strings.ToLower(strings.TrimSuffix(name, "[pyarrow]"))]), backing: numpyBacked}
	if name != strings.ToLower(name) || name == "boolean" || strings.HasPrefix(name, "string") {
		t.backing = maskedBacked
	} else if !t.Known() {
		t.backing = unsureBacking
	}
	return t
}

// mayHoldNaN reports whether an Arrow column may hold a NaN, which pandas takes for a null.
func mayHoldNaN(c *column) bool {
	return (c.Type.Kind.IsFloat() || c.is(contract.Unknown)) && !c.Values.Limited()
}

// numpyHolds gives up the type of a NumPy column that a null would change.
func numpyHolds(c *column, at diag.Location) *column {
	if c.backing == arrowBacked || c.backing == maskedBacked || c.Nulls == facts.NeverNull || !c.Type.Kind.IsInteger() && !c.is(contract.Bool) {
		return c
	}
	c = c.withType(contract.Type{}, nil)
	c.why = cause(at, "pandas changes the type of %q if it holds a null", c.Name)
	return c
}

func arrowToPandas(c *call) value {
	backed := identical(c.arg("types_mapper"), external("pandas.ArrowDtype"))
	objects, known := c.flag("date_as_object", true)
	if !known || !backed && !absent(c.arg("types_mapper")) {
		return nil
	}
	return c.intoPandas(c.shape(), backed, objects)
}

// intoPandas converts Arrow columns. Dates become Python objects or timestamps.
func (c *call) intoPandas(s *shape, arrowTypes, dateObjects bool) value {
	if s.fromPandas {
		why := cause(c.at, "what pandas restores of a table that it made is not followed")
		if s = s.blurred(why).each(c.renewed); s.labels != counted && s.labels != unnamed {
			s = unknownShape(why)
		}
		s.labels = min(s.labels, unnamed)
		return c.newFrame(pandas, s)
	}
	s = s.each(func(col *column) *column {
		col = col.clone()
		if col.backing = arrowBacked; arrowTypes {
			return col
		}
		if col.backing = numpyBacked; col.Nulls == facts.NeverNull && mayHoldNaN(col) {
			col = col.withNulls(facts.NullsUnknown, cause(c.at, "pandas takes a NaN in %q for a null", col.Name))
		}
		switch kind := col.Type.Kind; {
		case isPlainNumber(kind), kind.IsTimestamp(), kind == contract.Bool, kind == contract.String, kind == contract.Binary:
		case kind != contract.Date32 || !dateObjects:
			col = col.withType(contract.Type{}, cause(c.at, "pandas keeps %q as Python objects, whose type depends on the values", col.Name))
		}
		return c.inAnyUnit(numpyHolds(col, c.at))
	})
	s.labels, s.index, s.rows = counted, nil, &rows{}
	return c.newFrame(pandas, s)
}

// outOfPandas is a frame's columns, without its index, for another library.
func outOfPandas(s *shape) *shape {
	s = s.clone()
	s.labels, s.index, s.fromPandas = counted, nil, false
	return s.each(func(c *column) *column {
		if c.backing != numpyBacked && c.Nulls == facts.NeverNull && mayHoldNaN(c) {
			return c.withNulls(facts.NullsUnknown, cause(c.At, "pandas may take a NaN in %q for a null", c.Name))
		}
		return c
	})
}

// pandasOutput is what the run makes of a frame: its named index, then its columns.
func pandasOutput(s *shape) *shape {
	if s.labels == unsureLabels {
		return s.opened(nil)
	}
	index := slices.DeleteFunc(slices.Clone(s.index), func(c *column) bool { return s.has(c.Name) })
	return s.holding(slices.Concat(index, s.columns))
}

// withIndexColumns is a frame as PyArrow converts it. keep is preserve_index.
func (c *call) withIndexColumns(s *shape, keep value) *shape {
	t := s.clone()
	t.fromPandas, t.index = true, nil
	kept, known := truth(keep)
	// An index of evenly spaced integers may be stored as metadata alone.
	maybeRange := len(s.index) == 1 && (s.index[0].Type.Kind.IsInteger() || s.index[0].is(contract.Unknown))
	switch {
	case known && !kept && !absent(keep) || absent(keep) && s.labels == counted:
		t.labels = counted
	case s.labels == keyed && (known && kept || absent(keep) && !maybeRange):
		return t.holding(slices.Concat(s.columns, s.index)).distinct(c.at)
	default:
		t.labels = unsureLabels
		return t.opened(cause(c.at, "this may store the index as a column; pass preserve_index=False or reset it first"))
	}
	return t
}

func fromPandas(c *call) value {
	s, ok := frameArg(c.arg("df"), pandas)
	if !ok {
		c.expose(c.arg("df"))
		s = unknownShape(c.why())
	}
	if s = c.withIndexColumns(s, c.arg("preserve_index")); !absent(c.arg("schema")) {
		s = c.conform(s, c.arg("schema"))
		s.fromPandas = true
	}
	return c.newFrame(arrow, s)
}

// pandasArithmetic is the type of "a op b", where NumPy and Arrow agree.
func pandasArithmetic(op string, a, b *column) contract.Type {
	x, y := a.Type.Kind, b.Type.Kind
	wide := func(c *column) bool { return isWide(c.Type.Kind) && !c.weak }
	// A scalar that is pd.NA leaves an Arrow integer as it is.
	keepsInteger := func(c, other *column) bool {
		return c.Type.Kind.IsInteger() && c.backing != numpyBacked && other.weak && other.Nulls != facts.NeverNull
	}
	switch {
	case op == "+" && x == contract.String && y == contract.String:
		return a.Type
	case op == "-" && x.IsTimestamp() && y.IsTimestamp():
		return duration
	case !isPlainNumber(x) || !isPlainNumber(y) || isUnsigned(x) || isUnsigned(y):
	case x == contract.Float32 || y == contract.Float32:
	case keepsInteger(a, b) || keepsInteger(b, a):
	case op == "/" || x == contract.Float64 || y == contract.Float64:
		return contract.Of(contract.Float64)
	case (wide(a) || wide(b)) && (op != "//" && op != "%" || nonZero(b)):
		return contract.Of(contract.Int64)
	}
	return contract.Type{}
}

// pandasCommon is the type of a column that holds the values of several. A Python
// value leaves it as it is, if it fits.
func pandasCommon(columns ...*column) contract.Type {
	first := columns[0]
	for _, c := range columns[1:] {
		suits := c.weak && (c.is(contract.Int64) && (first.Type.Kind.IsFloat() || fits(c, first.Type.Kind)) || c.is(contract.Float64) && first.is(contract.Float64))
		if !suits && (!c.Type.Equal(first.Type) || !c.weak && c.backing != first.backing) {
			return contract.Type{}
		}
	}
	return first.Type
}

// astype converts a column. Text and floats may turn into a NaN, and a null into text.
func astype(c *column, t dtype, at site) *column {
	result := converted(c, t.Type, at)
	result.backing = t.backing
	exact := c.Type.Kind.IsInteger() || c.is(contract.Bool) || c.backing == numpyBacked && c.Type.Kind.IsFloat() || c.Values.Limited() && c.Type.Kind.IsNumber()
	if t.Kind.IsInteger() && !t.Equal(c.Type) {
		result.Values, result.Copy = facts.Values{}, result.Copy && integerBits[t.Kind] >= integerBits[c.Type.Kind]
	}
	switch {
	case t.backing == numpyBacked && (t.Kind.IsInteger() || t.Kind == contract.Bool):
		result.needs = nil
		return result.withNulls(facts.NeverNull, nil)
	case exact && t.Kind != contract.String && t.Known():
		return result
	case t.Kind == contract.String && (exact || !mayHoldNaN(c)):
		result.needs = nil
		return clean.apply(at, result, c)
	}
	result.needs, result.why = nil, cmp.Or(result.why, c.why)
	return unsureNulls.apply(at, result, c)
}
