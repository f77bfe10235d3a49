package pandas

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineSeries(reg *frames.Registry) {
	for names, r := range rules {
		reg.Define("pandas.Column", map[string]frames.Operation{names: {Params: r.Params, Run: func(c *frames.Call) frames.Value { return rule(c, r) }}})
	}
	reg.Define("pandas.Column", map[string]frames.Operation{
		"str dt":                                    {Params: frames.Property, Run: func(c *frames.Call) frames.Value { return frames.View{Owner: "pandas.Column." + c.Name, Of: c.Self} }},
		"+ - * / // % ** == != < <= > >= & |":       {Params: "left right", Run: operator},
		"add sub mul div truediv eq ne lt le gt ge": {Params: "right", Run: operator},
		"str.__getitem__":                           {Params: "key", Run: mapped},
		"value_counts":                              {Params: "* sort ascending", Run: valueCounts},
		"unary~":                                    {Params: "of", Run: func(c *frames.Call) frames.Value { return mapSeries(c, not) }},
		"unary-": {Params: "of", Run: func(c *frames.Call) frames.Value {
			return mapSeries(c, frames.Rule{Gives: frames.SameIf(frames.IsWide), Nulls: frames.NullsMayGrow, Values: frames.Computes(ranges.Negate)}.Unary)
		}},
		"isna isnull":   {Run: nullTest(true)},
		"notna notnull": {Run: nullTest(false)},
		"isin":          {Params: "values", Run: isIn},
		"between":       {Params: "left right", Run: between},
		"astype": {Params: "dtype", Run: func(c *frames.Call) frames.Value {
			return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
				return astype(col, typeOf(c.Arg("dtype")), at)
			})
		}},
		"fillna": {Params: "value", Run: func(c *frames.Call) frames.Value {
			checkFiller(c, seriesArg(c).Column(), c.Arg("value"))
			return combineSeries(c, frames.Tuple{c.Self, c.Arg("value")}, fillNulls)
		}},
		"where mask":        {Params: "cond other", Run: where},
		"map apply replace": {Params: "*rest **", Run: mapped},
		"clip":              {Params: "lower upper", Run: clip},
		"sum mean median std min max count nunique": {Run: seriesAggregate},
		"rename":      {Params: "name", Run: renameSeries},
		"to_frame":    {Params: "name", Run: func(c *frames.Call) frames.Value { return seriesFrame(c, false) }},
		"reset_index": {Params: "* name", Run: func(c *frames.Call) frames.Value { return seriesFrame(c, true) }},
	})
	reg.Define("pandas", map[string]frames.Operation{
		"to_datetime": {Params: "of * format errors utc", Run: toDatetime},
		"cut qcut":    {Params: "of *rest **", Run: mapped},
		"to_numeric":  {Params: "of errors", Run: toNumeric},
		"ArrowDtype": {Params: "of", Run: func(c *frames.Call) frames.Value {
			return frames.DType{Type: arrow.TypeOf(c.Arg("of")), Storage: frames.ArrowStorage}
		}},
		"NamedAgg": {Params: "column aggfunc", Run: func(c *frames.Call) frames.Value { return frames.Tuple{c.Arg("column"), c.Arg("aggfunc")} }},
	})
}

func isDouble(k contract.Kind) bool { return k == contract.Float64 }

// seriesArg is the receiver, the series behind a namespace, or the first argument. It may be nil.
func seriesArg(c *frames.Call) *frames.Series {
	subject := c.Subject()
	if v, ok := subject.(frames.View); ok {
		subject = v.Of
	}
	if s, ok := subject.(*frames.Series); ok && s.Kind == Frame {
		return s
	}
	return nil
}

// aligned is a value as a column of some rows. pandas lines a series up by its
// index, so one from other rows may leave gaps.
func aligned(c *frames.Call, v frames.Value, to *frames.Rows) *frames.Column {
	if s, ok := v.(*frames.Series); ok && s.Kind == Frame {
		if s.Rows == to {
			return s.Column()
		}
		if s.Rows.Covers(to) {
			return s.Column().Doubted().FromOtherRows() // Labels that repeat line up by position.
		}
		why := frames.Because(c.At, "whether the indexes line up here is not known")
		if s.Rows.Within != nil && to.Covers(s.Rows) {
			return asNumPyStores(frames.NullsMayGrow.Apply(frames.Site{Title: "lining these up", At: c.At}, s.Column().Detached(), nil), c.At)
		}
		return s.Column().WithUnknownValues(why)
	}
	col := frames.AsScalar(v)
	if col == nil {
		c.ExposeValues(v)
		return frames.UnknownColumn("", frames.Reason(v, c.At, "the values given here are not followed"))
	}
	col = col.Detached()
	if _, isLiteral := v.(frames.Constant); !isLiteral && mayHoldNaN(col) && col.Nulls == facts.NeverNull {
		col = col.WithNulls(facts.NullsUnknown, frames.Because(c.At, "pandas takes a NaN for a null"))
	}
	if kind := col.Type.Kind; !col.Weak || kind.IsTimestamp() || kind == contract.Unsupported {
		col = col.WithType(contract.Type{}, frames.Because(c.At, "the type that pandas gives this value is not known"))
	}
	if _, isLiteral := v.(frames.Constant); isLiteral || col.Storage == frames.PlainStorage || frames.AsScalar(v).Nulls == facts.NeverNull {
		col.Storage = frames.PlainStorage
	} else {
		col.Storage = frames.NullableScalar
	}
	return col
}

// combineSeries applies f to series and scalars, row by row.
func combineSeries(c *frames.Call, operands frames.Tuple, f func(frames.Site, []*frames.Column) *frames.Column) frames.Value {
	i := slices.IndexFunc(operands, func(v frames.Value) bool { s, ok := v.(*frames.Series); return ok && s.Kind == Frame })
	if i < 0 {
		return nil
	}
	first, columns := operands[i].(*frames.Series), make([]*frames.Column, len(operands))
	for k, operand := range operands {
		if s, ok := operand.(*frames.Series); ok && s.Rows != first.Rows {
			return nil
		}
		columns[k] = aligned(c, operand, first.Rows)
	}
	col := f(c.Site(), columns).Clone()
	col.Name, col.Weak = first.Column().Name, false
	col.Unnamed = slices.ContainsFunc(columns, func(other *frames.Column) bool {
		return other.Extent != frames.OneValue && (other.Unnamed || other.Name != col.Name)
	})
	result := c.NewSeries(Frame, inAnyUnit(c, asNumPyStores(col, c.At)), first.Rows)
	result.Index = first.Index
	return result
}

func mapSeries(c *frames.Call, f func(frames.Site, *frames.Column) *frames.Column) frames.Value {
	if seriesArg(c) == nil {
		return nil
	}
	return combineSeries(c, frames.Tuple{seriesArg(c)}, func(at frames.Site, all []*frames.Column) *frames.Column { return f(at, all[0]) })
}

func rule(c *frames.Call, r frames.Rule) frames.Value {
	c.ExposeValues(c.Values()...)
	if c.Name == "round" {
		r.Values = frames.Rounds(c.Arg("decimals"), nil)
	}
	onText := strings.HasSuffix(frames.OwnerOf(c.Self), ".str")
	return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
		r := r
		if col.Nulls == facts.NeverNull && (onText && !col.Is(contract.String) || col.Storage != frames.PlainStorage && mayHoldNaN(col)) {
			r.Nulls = frames.UnknownNulls
		}
		return withKeys(c, stageOf(c, seriesArg(c)), col, computedFrom(c, col, r.Apply(at, col)))
	})
}

// mapped is a function of each value that is not followed.
func mapped(c *frames.Call) frames.Value {
	if c.ChangesInPlace() || seriesArg(c) == nil || slices.ContainsFunc(c.Args, func(a frames.Argument) bool { return a.Name == "retbins" }) {
		return nil
	}
	c.ExposeValues(c.Values()...)
	return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
		result := frames.Rule{}.Apply(at, col)
		result.Why = frames.Because(c.At, "%s is not followed", c.Title())
		result.Traced, result.Storage = false, frames.UnknownStorage
		return result
	})
}

func operator(c *frames.Call) frames.Value {
	op, operands := c.Name, c.Values()
	if symbol, ok := frames.OperatorOf[op]; ok {
		op, operands = symbol, frames.Tuple{c.Self, c.Arg("right")}
	}
	return combineSeries(c, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		a, b := all[0], all[1]
		switch {
		case frames.Mirrored[op] != "":
			return compare(c, op, a, b)
		case op == "&" || op == "|":
			return frames.Logical(op, a, b)
		}
		t := arithmetic(op, a, b)
		r := frames.Rule{Gives: func(*frames.Column) contract.Type { return t }, Nulls: frames.NullsMayGrow}
		values := frames.RangeOf(frames.PythonOperators[op], t, a, b)
		r.Values = func(frames.Site, contract.Type, []*frames.Column) facts.Values { return values }
		if op == "**" {
			r.Nulls = frames.UnknownNulls // 1 ** NaN is 1
		} else if t.Known() && (!t.Kind.IsFloat() || values.Limited() || neverNaN(op, a, b)) {
			r.Nulls = frames.NullsPass
		}
		return r.Apply(at, a, b).Offset(op, a, b)
	})
}

// neverNaN reports whether arithmetic on two numbers cannot give a NaN.
func neverNaN(op string, a, b *frames.Column) bool {
	finite := func(c *frames.Column) bool {
		return c.Type.Kind.IsInteger() || c.Values.Closed || c.Values.Min != nil && c.Values.Max != nil
	}
	number := func(c *frames.Column) bool { return c.Storage == frames.PlainStorage || !mayHoldNaN(c) }
	switch {
	case !number(a) || !number(b):
		return false
	case op == "+" || op == "-":
		return finite(a) || finite(b)
	case op == "*":
		return finite(a) && finite(b) || frames.NonZero(a) || frames.NonZero(b)
	}
	return op == "/" && frames.NonZero(b)
}

// comparison is false for a NumPy null, or true for "!=", and null for an Arrow one.
func comparison(op string, a, b *frames.Column) *frames.Column {
	result := frames.Comparison(op, a, b)
	if result.Storage == frames.ArrowStorage && a.Storage == b.Storage || result.Storage == frames.ArrowStorage && (a.Extent == frames.OneValue || b.Extent == frames.OneValue) {
		return result
	}
	t, vague := result.Proofs(), frames.Proof{Unclear: result.Mentions}
	t.No = vague
	if op == "!=" {
		t.Yes = vague
	}
	result.Test, result.Needs = &t, nil
	if result.Storage == frames.PlainStorage {
		return result.WithNulls(facts.NeverNull, nil)
	}
	return frames.NoNewNulls.Apply(frames.Site{Title: "this comparison"}, result, a)
}

func not(at frames.Site, c *frames.Column) *frames.Column {
	if !c.Is(contract.Bool) {
		return frames.Rule{}.Apply(at, c)
	}
	return frames.Negation(c)
}

func nullTest(null bool) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column {
			result := frames.NullTest(col, null)
			result.Storage = frames.PlainStorage
			return result
		})
	}
}

func isIn(c *frames.Call) frames.Value {
	c.ExposeValues(c.Arg("values"))
	return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column {
		result := frames.Membership(col, c.Arg("values")).WithNulls(facts.NeverNull, nil)
		result.Storage = frames.UnknownStorage
		return c.Listed(comparing, col, c.Arg("values"), result)
	})
}

func between(c *frames.Call) frames.Value {
	return combineSeries(c, frames.Tuple{c.Self, c.Arg("left"), c.Arg("right")}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		return frames.Between(compare(c, ">=", all[0], all[1]), compare(c, "<=", all[0], all[2]))
	})
}

func fillNulls(_ frames.Site, all []*frames.Column) *frames.Column {
	return frames.Coalesced(common(all...), all...)
}

func where(c *frames.Call) frames.Value {
	other := c.Arg("other")
	if other == nil {
		other = frames.Constant{Kind: contract.Null, At: c.At}
	}
	return combineSeries(c, frames.Tuple{c.Self, other, c.Arg("cond")}, func(at frames.Site, all []*frames.Column) *frames.Column {
		condition := all[2]
		if c.Name == "mask" {
			condition = frames.Negation(condition)
		}
		if condition.Nulls != facts.NeverNull {
			condition = condition.Detached()
		}
		return frames.Choose(common(all[0], all[1]), condition, all[0], all[1], at.At)
	})
}

func clip(c *frames.Call) frames.Value {
	return combineSeries(c, append(frames.Tuple{c.Self}, frames.ValuesOf(c.Given("lower", "upper"))...), func(at frames.Site, all []*frames.Column) *frames.Column {
		return frames.Rule{Gives: func(*frames.Column) contract.Type {
			return frames.SameIf(frames.IsWide)(frames.Mixture(common(all...), all...))
		}, Nulls: frames.NoNewNulls, Values: frames.Clips(len(c.Given("lower")) > 0)}.Apply(at, all...)
	})
}

func seriesAggregate(c *frames.Call) frames.Value {
	stageOf(c, seriesArg(c)).NoteAggregate(c.Name, c.Site(), seriesArg(c).Column())
	result := aggregate(c.Name, seriesArg(c).Column(), c.Site()).Detached()
	// NumPy's scalars have widths of their own, and an empty series gives a NaN.
	result.Weak = frames.IsWide(result.Type.Kind) && result.Nulls == facts.NeverNull || result.Is(contract.Float64)
	if !result.Weak {
		result = result.WithType(contract.Type{}, frames.Because(c.At, "the type that %s gives here is not known", c.Title()))
	}
	return frames.Scalar{Column: result}
}

func valueCounts(c *frames.Call) frames.Value {
	self := seriesArg(c)
	if self.Column().Unnamed {
		return nil
	}
	return counted(c, stageOf(c, self).Shape, []*frames.Column{self.Column()})
}

// counted is the series of how often each set of values of some columns is in s.
func counted(c *frames.Call, s *frames.Shape, columns []*frames.Column) frames.Value {
	// pandas 1 gives the counts the name of the series, and their index none.
	if slices.Contains(frames.NamesOf(columns), "count") || OlderThan(c, 2) {
		return nil
	}
	groups := groupsOf(c, s, columns, false)
	if !comparesValues(columns...) {
		groups.Rows = &frames.Rows{}
	}
	count := groups.Aggregated(frames.RenamedTo("count", frames.Rule{Gives: frames.GivesInt64, Nulls: frames.NeverNull, Values: frames.CountsFrom(0)}.Apply(c.Site(), columns...)))
	count.Storage = frames.UnknownStorage
	result := c.NewSeries(Frame, count, groups.Rows)
	result.Index = frames.MapColumns(groups.Keys, func(key *frames.Column) *frames.Column { return c.Stored(key.WithNulls(facts.NeverNull, nil), c.At) })
	return result
}

func renameSeries(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("name"))
	if !ok {
		return nil
	}
	self := seriesArg(c)
	renamed := c.NewSeries(Frame, c.Named(self.Column(), name), self.Rows)
	renamed.Index = self.Index
	return renamed
}

// seriesFrame makes a frame of an aggregate, whose keys stay the index or are reset.
func seriesFrame(c *frames.Call, reset bool) frames.Value {
	self := seriesArg(c)
	col := self.Column()
	if name, ok := frames.AsText(c.Arg("name")); ok {
		col = c.Named(col, name)
	} else if !frames.IsAbsent(c.Arg("name")) {
		return nil
	}
	if col.Unnamed || self.Index == nil {
		return nil
	}
	s := &frames.Shape{Columns: []*frames.Column{c.Stored(col, c.At)}, Rows: self.Rows, IndexKind: frames.KeyedIndex, Index: self.Index}
	if reset {
		s = resetIndex(c, s)
	}
	return c.NewFrame(Frame, s)
}
