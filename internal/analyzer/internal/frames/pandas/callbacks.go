package pandas

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/facts"
)

// pandas calls a function for each value, row or group, and takes the type of the result from what it returns. With
// nothing to call it on, it gives back an empty result like its input. What is claimed here is of the other results.

func defineCallbacks(reg *frames.Registry) {
	reg.Define("pandas.Column", map[string]frames.Operation{
		"map":   {Params: "func na_action", Run: mapValues},
		"apply": {Params: "func * args **", Run: applyToValues},
	})
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"apply": {Params: "func axis * args **", Run: applyToFrame},
		"map": {Params: "func na_action", Run: func(c *frames.Call) frames.Value {
			return c.FrameLike(eachColumn(c, c.Shape(), func(col *frames.Series) frames.Value { return mapValues(on(c, col)) }))
		}},
	})
}

// isFunction reports whether v is sure to be a function, and no collection of them.
func isFunction(v frames.Value) bool {
	switch v := v.(type) {
	case *frames.Function:
		return true
	case frames.Method:
		return frames.OwnerOf(v.Self) == "str"
	case frames.External:
		top, _, _ := strings.Cut(string(v), ".")
		return top == "builtins" || top == "math" || top == "numpy" || top == "pandas"
	}
	return false
}

// returned is what a function gave, as it was when the call ended. At most one of its parts is set.
type returned struct {
	scalar *frames.Column
	// series has its column, and frame its content.
	series *frames.Column
	frame  *frames.Shape
	// record has the entries of a series that was made of a dictionary.
	record *frames.Entries
	// rows are those of a series.
	rows *frames.Rows
}

// calls follows a function that pandas calls any number of times, with what argument makes and then the call's own arguments.
func calls(c *frames.Call, function frames.Value, argument func() frames.Value, more ...frames.Argument) (r returned) {
	c.Repeatedly(func() {
		v := c.CallOther(function, append([]frames.Argument{{Value: argument(), At: c.At}}, more...)...)
		r = returned{scalar: frames.AsScalar(v)}
		if s, ok := v.(*frames.Series); ok && s.Kind == Frame {
			r.series, r.rows = s.Column(), s.Rows
		} else if s, ok := frames.FrameArg(v, Frame); ok {
			r.frame = s
		} else if frames.OwnerOf(v) == "pandas.Record" {
			r.record, _ = frames.EntriesOf(v.(frames.View).Of)
		} else {
			c.Expose(v)
		}
	})
	return r
}

// passedOn gives the arguments that apply hands to its function, and reports whether they are known.
func passedOn(c *frames.Call) ([]frames.Argument, bool) {
	items, known := frames.ItemsOf(c.Arg("args"))
	more := slices.Clone(c.Rest)
	for _, item := range items {
		more = append(more, frames.Argument{Value: item, At: c.At})
	}
	isOwn := slices.ContainsFunc(c.Keywords, func(a frames.Argument) bool { return ownOptions[a.Name] })
	return append(more, c.Keywords...), !isOwn && (known || c.Arg("args") == nil)
}

var ownOptions = frames.Words("by_row convert_dtype engine engine_kwargs raw result_type")

// gathered is the column of the scalars that a function gives for some columns.
func gathered(c *frames.Call, scalar *frames.Column, from ...*frames.Column) *frames.Column {
	result := unfollowed(c, from...).FromOtherRows().Clone()
	if scalar == nil || !scalar.Weak {
		return result
	}
	result.Sources = facts.SortRefs(slices.Concat(result.Sources, scalar.Sources))
	kind, isSure := scalar.Type.Kind, scalar.Nulls == facts.NeverNull && !mayHoldNaN(scalar)
	// A null that reaches the function may come out of it as it went in: as a NaN for text, or as pd.NA for a comparison.
	meetsNull := !isWhole(from)
	meetsNA := slices.ContainsFunc(from, func(col *frames.Column) bool {
		return col.Storage != frames.PlainStorage && !isWhole([]*frames.Column{col})
	})
	switch {
	case kind == contract.String && !isSure && meetsNull, kind == contract.Bool && meetsNA:
		return result
	case kind != contract.String && kind != contract.Bool && !frames.IsWide(kind):
		return result
	}
	result.Type, result.Why = scalar.Type, frames.Because(c.At, "whether %s gives a null is not known", c.Title())
	if kind == contract.Float64 && scalar.Nulls != facts.NeverNull && (meetsNA || scalar.Storage != frames.PlainStorage) {
		return asObjects(result, c.At)
	}
	if kind == contract.String && scalar.Values.Closed {
		result.Values = facts.Only(scalar.Values.Known...)
		result.Values.Loose = true
	}
	if isSure {
		result = result.WithNulls(facts.NeverNull, nil)
	}
	if isSure && !slices.ContainsFunc(from, func(col *frames.Column) bool { return col.Storage != frames.PlainStorage }) {
		result.Storage = frames.PlainStorage
	}
	return asNumPyStores(result, c.At)
}

// mayNarrow reports whether a result is numbers that could be given the type of a column of narrower ones.
func mayNarrow(col, result *frames.Column) bool {
	kind := asFloat(col).Type.Kind
	return result.Type.Kind.IsNumber() && !frames.IsWide(kind) && (kind.IsNumber() || kind == contract.Unknown)
}

// onValues is the column of what a function gives for each value of col.
func onValues(c *frames.Call, col *frames.Column, r returned) *frames.Column {
	result := gathered(c, r.scalar, col)
	if !frames.IsAbsent(c.Arg("na_action")) && !isWhole([]*frames.Column{col}) || !col.Type.Known() && col.Storage == frames.UnknownStorage {
		// Nulls are passed over. Those of categories always are, and the result may be categories again.
		return unfollowed(c, col)
	}
	return inOwnType(c, col, result)
}

// inOwnType allows for pandas giving the results for a column that NumPy does not hold that column's type, if they fit it.
func inOwnType(c *frames.Call, col, result *frames.Column) *frames.Column {
	if col.Storage != frames.PlainStorage && mayNarrow(col, result) {
		return unfollowed(c, col)
	}
	return result
}

func mapValues(c *frames.Call) frames.Value {
	self, how := seriesArg(c), c.Arg("func")
	if entries, ok := frames.EntriesOf(how); ok {
		c.ExposeValues(append(slices.Clone(entries.Keys), how)...)
		return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column {
			return inOwnType(c, col, lookedUp(c, col, entries))
		})
	}
	if other, ok := how.(*frames.Series); ok && other.Kind == Frame {
		return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column {
			result := unfollowed(c, col, other.Column().Detached()).FromOtherRows().Clone()
			if found := other.Column(); col.Type.Known() && found.Is(contract.Float64) && !OlderThan(c, 2) {
				result.Type = found.Type
			}
			return inOwnType(c, col, result)
		})
	}
	if !isFunction(how) {
		return mapped(c)
	}
	r := calls(c, how, func() frames.Value { return element(c, self.Column()) })
	return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column { return onValues(c, col, r) })
}

// lookedUp is the values that a dictionary has for col. One that it lacks gives a null.
func lookedUp(c *frames.Call, col *frames.Column, entries *frames.Entries) *frames.Column {
	result := unfollowed(c, col)
	if !col.Type.Known() || len(entries.Values) == 0 || !areScalars(entries.Values) {
		return result
	}
	found := values(c, c.NewList(entries.Values), nil)
	if !found.Type.Known() {
		return result
	}
	result.Type, result.Values, result.Why = found.Type, found.Values, frames.Because(c.At, "%s gives a null for a value that it has no entry for", c.Title())
	result.Values.Loose = true
	isCovered := col.Is(contract.String) && col.Nulls == facts.NeverNull && col.Values.Closed && !slices.ContainsFunc(col.Values.Known, func(l facts.Literal) bool {
		return !slices.ContainsFunc(entries.Keys, func(key frames.Value) bool { return frames.Identical(key, pyconst.String(l.Value.Text)) })
	})
	if isCovered && found.Nulls == facts.NeverNull {
		result = result.WithNulls(facts.NeverNull, nil)
	}
	return asNumPyStores(result, c.At)
}

func applyToValues(c *frames.Call) frames.Value {
	self, function := seriesArg(c), c.Arg("func")
	more, ok := passedOn(c)
	name, _ := function.(frames.External)
	// NumPy's functions of values take the whole series, and pandas' own may give a frame.
	if !ok || !isFunction(function) || strings.HasPrefix(string(name), "numpy.") || strings.HasPrefix(string(name), "pandas.") {
		return unnamed(c, mapped(c))
	}
	r := calls(c, function, func() frames.Value { return element(c, self.Column()) }, more...)
	if r.record != nil {
		return frameOf(c, withRecord(c, shapeOf(c, self), r.record, self.Column()))
	}
	result := mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column { return onValues(c, col, r) })
	if r.scalar == nil {
		return unnamed(c, result) // A series for each value makes a frame.
	}
	return result
}

// recordColumns gives a column for each entry of the records that a function gives. A record is a series, of one type.
func recordColumns(c *frames.Call, record *frames.Entries, from ...*frames.Column) (columns []*frames.Column) {
	names, ok := frames.TextsOf(frames.Tuple(record.Keys))
	if !ok {
		return nil
	}
	t := commonScalar(record.Values)
	for i, name := range names {
		scalar := frames.AsScalar(record.Values[i])
		if scalar != nil && !scalar.Is(contract.String) {
			scalar = scalar.WithType(t, nil)
		}
		c.ExposeValues(record.Values[i])
		col := c.Named(gathered(c, scalar, from...), name)
		col.At = name.At
		columns = append(columns, col)
	}
	return columns
}

// withRecord is the rows of s with the columns of a record.
func withRecord(c *frames.Call, s *frames.Shape, record *frames.Entries, from ...*frames.Column) *frames.Shape {
	columns := recordColumns(c, record, from...)
	if columns == nil {
		return nil
	}
	return s.WithNoColumns().WithColumns(c.StoredAll(columns))
}

// usedBy stands for the columns of s that a function may look at.
func usedBy(s *frames.Shape) []*frames.Column {
	if s.Open || len(s.Columns) == 0 {
		return []*frames.Column{frames.UnknownColumn("", s.Why)}
	}
	// Which of them it reads is noted as it does so.
	return frames.MapColumns(s.Columns, func(col *frames.Column) *frames.Column {
		col = col.Detached()
		col.Sources, col.Label = nil, nil
		return col
	})
}

func applyToFrame(c *frames.Call) frames.Value {
	s, function := c.Shape(), c.Arg("func")
	more, ok := passedOn(c)
	across, known := isAcross(c)
	_, isExternal := function.(frames.External)
	switch {
	case !ok || !known || !isFunction(function) || across && isExternal:
		return nil
	case !across:
		return applyToColumns(c, function, more)
	}
	r := calls(c, function, func() frames.Value { return rowOf(c, s) }, more...)
	if r.record != nil {
		return frameOf(c, withRecord(c, s, r.record, usedBy(s)...))
	}
	result := seriesIn(c, s, gathered(c, r.scalar, usedBy(s)...))
	if r.scalar == nil {
		return unnamed(c, result)
	}
	return seriesIn(c, s, nameless(result.Column()))
}

// applyToColumns follows a function that gives each column a series of the same rows.
func applyToColumns(c *frames.Call, function frames.Value, more []frames.Argument) frames.Value {
	s, isFollowed := c.Shape(), true
	changed := eachColumn(c, s, func(col *frames.Series) frames.Value {
		given := col.Column()
		r := calls(c, function, func() frames.Value { return asView(c, seriesIn(c, s, given)) }, more...)
		if r.rows != s.Rows {
			isFollowed = false
			return nil
		}
		return seriesIn(c, s, r.series)
	})
	if !isFollowed || s.Open {
		return nil
	}
	return c.FrameLike(changed)
}
