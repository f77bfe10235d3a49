package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func init() {
	for names, r := range pandasRules {
		define("pandas.Column", map[string]operation{names: {r.params, func(c *call) value { return c.pandasRule(r) }}})
	}
	define("pandas.Column", map[string]operation{
		"str dt":                                    {property, func(c *call) value { return view{owner: "pandas.Column." + c.name, of: c.self} }},
		"+ - * / // % ** == != < <= > >= & |":       {"left right", pandasOperator},
		"add sub mul div truediv eq ne lt le gt ge": {"right", pandasOperator},
		"str.__getitem__":                           {"key", pandasMapped},
		"value_counts":                              {"* sort ascending", valueCounts},
		"unary~":                                    {"of", func(c *call) value { return c.mapSeries(pandasNot) }},
		"unary-":                                    {"of", func(c *call) value { return c.mapSeries(rule{gives: sameIf(isWide), nulls: fallible}.unary) }},
		"isna isnull":                               {"", pandasNullTest(true)},
		"notna notnull":                             {"", pandasNullTest(false)},
		"isin":                                      {"values", pandasIsIn},
		"between":                                   {"left right", pandasBetween},
		"astype": {"dtype", func(c *call) value {
			return c.mapSeries(func(at site, col *column) *column { return astype(col, pandasType(c.arg("dtype")), at) })
		}},
		"fillna":            {"value", func(c *call) value { return c.combineSeries(tuple{c.self, c.arg("value")}, pandasFill) }},
		"where mask":        {"cond other", pandasWhere},
		"map apply replace": {"*rest **", pandasMapped},
		"clip":              {"lower upper", pandasClip},
		"sum mean median std min max count nunique": {"", seriesAggregate},
		"rename":      {"name", renameSeries},
		"to_frame":    {"name", func(c *call) value { return c.seriesFrame(false) }},
		"reset_index": {"* name", func(c *call) value { return c.seriesFrame(true) }},
	})
	define("pandas", map[string]operation{
		"to_datetime": {"of * format errors utc", toDatetime},
		"cut qcut":    {"of *rest **", pandasMapped},
		"to_numeric":  {"of errors", toNumeric},
		"ArrowDtype":  {"of", func(c *call) value { return dtype{Type: arrowType(c.arg("of")), backing: arrowBacked} }},
		"NamedAgg":    {"column aggfunc", func(c *call) value { return tuple{c.arg("column"), c.arg("aggfunc")} }},
	})
	define("numpy", map[string]operation{
		"where":              {"condition x y", numpyWhere},
		"log log1p sqrt exp": {"of", func(c *call) value { return c.mapSeries(rule{gives: sameIf(isDouble), nulls: fallible}.unary) }},
	})
}

func isDouble(k contract.Kind) bool { return k == contract.Float64 }

// series is the receiver, the series behind a namespace, or the first argument. It may be nil.
func (c *call) series() *series {
	subject := c.subject()
	if v, ok := subject.(view); ok {
		subject = v.of
	}
	if s, ok := subject.(*series); ok && s.library == pandas {
		return s
	}
	return nil
}

// aligned is a value as a column of some rows. pandas lines a series up by its
// index, so one from other rows may leave gaps.
func (c *call) aligned(v value, to *rows) *column {
	if s, ok := v.(*series); ok && s.library == pandas {
		if s.rows.covers(to) {
			return s.column()
		}
		why := cause(c.at, "whether the indexes line up here is not known")
		if s.rows.within != nil && to.covers(s.rows) {
			return numpyHolds(fallible.apply(site{title: "lining these up", at: c.at}, s.column().detached(), nil), c.at)
		}
		return s.column().blurred(why)
	}
	col := asScalar(v)
	if col == nil {
		c.exposeValues(v)
		return mystery("", reason(v, c.at, "the values given here are not followed"))
	}
	col = col.detached()
	if _, isLiteral := v.(constant); !isLiteral && mayHoldNaN(col) && col.Nulls == facts.NeverNull {
		col = col.withNulls(facts.NullsUnknown, cause(c.at, "pandas takes a NaN for a null"))
	}
	if kind := col.Type.Kind; !col.weak || kind.IsTimestamp() || kind == contract.Unsupported {
		col = col.withType(contract.Type{}, cause(c.at, "the type that pandas gives this value is not known"))
	}
	if _, isLiteral := v.(constant); isLiteral || col.backing == numpyBacked || asScalar(v).Nulls == facts.NeverNull {
		col.backing = numpyBacked
	} else {
		col.backing = scalarOrNA
	}
	return col
}

// combineSeries applies f to series and scalars, row by row.
func (c *call) combineSeries(operands tuple, f func(site, []*column) *column) value {
	i := slices.IndexFunc(operands, func(v value) bool { s, ok := v.(*series); return ok && s.library == pandas })
	if i < 0 {
		return nil
	}
	first, columns := operands[i].(*series), make([]*column, len(operands))
	for k, operand := range operands {
		if s, ok := operand.(*series); ok && s.rows != first.rows {
			return nil
		}
		columns[k] = c.aligned(operand, first.rows)
	}
	col := f(c.site(), columns).clone()
	col.Name, col.weak = first.column().Name, false
	col.unnamed = slices.ContainsFunc(columns, func(other *column) bool { return other.extent != single && (other.unnamed || other.Name != col.Name) })
	result := c.newSeries(pandas, c.inAnyUnit(numpyHolds(col, c.at)), first.rows)
	result.index = first.index
	return result
}

func (c *call) mapSeries(f func(site, *column) *column) value {
	if c.series() == nil {
		return nil
	}
	return c.combineSeries(tuple{c.series()}, func(at site, all []*column) *column { return f(at, all[0]) })
}

func (c *call) pandasRule(r rule) value {
	c.exposeValues(c.values()...)
	stringly := strings.HasSuffix(ownerOf(c.self), ".str")
	return c.mapSeries(func(at site, col *column) *column {
		r := r
		if col.Nulls == facts.NeverNull && (stringly && !col.is(contract.String) || col.backing != numpyBacked && mayHoldNaN(col)) {
			r.nulls = unsureNulls
		}
		return c.computedFrom(col, r.apply(at, col))
	})
}

// pandasMapped is a function of each value that is not followed.
func pandasMapped(c *call) value {
	if c.changesInPlace() || c.series() == nil || slices.ContainsFunc(c.args, func(a argument) bool { return a.name == "retbins" }) {
		return nil
	}
	c.exposeValues(c.values()...)
	return c.mapSeries(func(at site, col *column) *column {
		result := rule{}.apply(at, col)
		result.why = cause(c.at, "%s is not followed", c.title())
		result.Traced, result.backing = false, unsureBacking
		return result
	})
}

func pandasOperator(c *call) value {
	op, operands := c.name, c.values()
	if symbol, ok := operatorOf[op]; ok {
		op, operands = symbol, tuple{c.self, c.arg("right")}
	}
	return c.combineSeries(operands, func(at site, all []*column) *column {
		a, b := all[0], all[1]
		switch {
		case mirrored[op] != "":
			return pandasComparison(op, a, b)
		case op == "&" || op == "|":
			return logical(op, a, b)
		}
		t := pandasArithmetic(op, a, b)
		r := rule{gives: func(*column) contract.Type { return t }, nulls: fallible}
		if op == "**" {
			r.nulls = unsureNulls // 1 ** NaN is 1
		} else if t.Known() && (!t.Kind.IsFloat() || neverNaN(op, a, b)) {
			r.nulls = strict
		}
		return r.apply(at, a, b)
	})
}

// neverNaN reports whether arithmetic on two numbers cannot give a NaN.
func neverNaN(op string, a, b *column) bool {
	finite := func(c *column) bool {
		return c.Type.Kind.IsInteger() || c.Values.Closed || c.Values.Min != nil && c.Values.Max != nil
	}
	number := func(c *column) bool { return c.backing == numpyBacked || !mayHoldNaN(c) }
	switch {
	case !number(a) || !number(b):
		return false
	case op == "+" || op == "-":
		return finite(a) || finite(b)
	case op == "*":
		return finite(a) && finite(b) || nonZero(a) || nonZero(b)
	}
	return op == "/" && nonZero(b)
}

// pandasComparison is false for a NumPy null, or true for "!=", and null for an Arrow one.
func pandasComparison(op string, a, b *column) *column {
	result := comparison(op, a, b)
	if result.backing == arrowBacked && a.backing == b.backing || result.backing == arrowBacked && (a.extent == single || b.extent == single) {
		return result
	}
	t, vague := result.proofs(), proof{vague: result.mentions}
	if t.no = vague; op == "!=" {
		t.yes = vague
	}
	result.test, result.needs = &t, nil
	if result.backing == numpyBacked {
		return result.withNulls(facts.NeverNull, nil)
	}
	return clean.apply(site{title: "this comparison"}, result, a)
}

func pandasNot(at site, c *column) *column {
	if !c.is(contract.Bool) {
		return rule{}.apply(at, c)
	}
	return negation(c)
}

func pandasNullTest(null bool) func(*call) value {
	return func(c *call) value {
		return c.mapSeries(func(_ site, col *column) *column {
			result := nullTest(col, null)
			result.backing = numpyBacked
			return result
		})
	}
}

func pandasIsIn(c *call) value {
	c.exposeValues(c.arg("values"))
	return c.mapSeries(func(_ site, col *column) *column {
		result := membership(col, c.arg("values")).withNulls(facts.NeverNull, nil)
		result.backing = unsureBacking
		return result
	})
}

func pandasBetween(c *call) value {
	return c.combineSeries(tuple{c.self, c.arg("left"), c.arg("right")}, func(_ site, all []*column) *column {
		return logical("&", pandasComparison(">=", all[0], all[1]), pandasComparison("<=", all[0], all[2]))
	})
}

func pandasFill(_ site, all []*column) *column {
	return coalesced(pandasCommon(all...), all...)
}

func pandasWhere(c *call) value {
	other := c.arg("other")
	if other == nil {
		other = constant{kind: contract.Null, at: c.at}
	}
	return c.combineSeries(tuple{c.self, other, c.arg("cond")}, func(at site, all []*column) *column {
		condition := all[2]
		if c.name == "mask" {
			condition = negation(condition)
		}
		if condition.Nulls != facts.NeverNull {
			condition = condition.detached()
		}
		return choice(pandasCommon(all[0], all[1]), condition, all[0], all[1], at.at)
	})
}

func pandasClip(c *call) value {
	return c.combineSeries(append(tuple{c.self}, valuesOf(c.given("lower", "upper"))...), func(at site, all []*column) *column {
		return rule{gives: func(*column) contract.Type { return sameIf(isWide)(mixture(pandasCommon(all...), all...)) }, nulls: clean}.apply(at, all...)
	})
}

func seriesAggregate(c *call) value {
	result := pandasAggregate(c.name, c.series().column(), c.site()).detached()
	// NumPy's scalars have widths of their own, and an empty series gives a NaN.
	if result.weak = isWide(result.Type.Kind) && result.Nulls == facts.NeverNull || result.is(contract.Float64); !result.weak {
		result = result.withType(contract.Type{}, cause(c.at, "the type that %s gives here is not known", c.title()))
	}
	return scalar{result}
}

func valueCounts(c *call) value {
	col := c.series().column()
	// pandas 1 gives the counts the name of the series, and their index none.
	if col.unnamed || col.Name == "count" || c.pandasBefore(2) {
		return nil
	}
	count := renamedTo("count", rule{gives: givesInt64, nulls: never}.apply(c.site(), col)).detached()
	count.backing = unsureBacking
	result := c.newSeries(pandas, count, &rows{})
	result.index = []*column{c.stored(col.withNulls(facts.NeverNull, nil).detached(), c.at)}
	return result
}

func renameSeries(c *call) value {
	name, ok := asText(c.arg("name"))
	if !ok {
		return nil
	}
	self := c.series()
	renamed := c.newSeries(pandas, c.named(self.column(), name), self.rows)
	renamed.index = self.index
	return renamed
}

// seriesFrame makes a frame of an aggregate, whose keys stay the index or are reset.
func (c *call) seriesFrame(reset bool) value {
	self := c.series()
	col := self.column()
	if name, ok := asText(c.arg("name")); ok {
		col = c.named(col, name)
	} else if !absent(c.arg("name")) {
		return nil
	}
	if col.unnamed || self.index == nil {
		return nil
	}
	s := &shape{columns: []*column{c.stored(col, c.at)}, rows: self.rows, labels: keyed, index: self.index}
	if reset {
		s = c.resetIndex(s)
	}
	return c.newFrame(pandas, s)
}
