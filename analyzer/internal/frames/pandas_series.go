package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// byBacking picks a type by how pandas stores the column.
func byBacking(numpy, arrow contract.Kind) typeRule {
	return func(c *column) contract.Type {
		return contract.Of(map[backing]contract.Kind{numpyBacked: numpy, arrowBacked: arrow}[c.backing])
	}
}

// onStrings gives a kind for a column of strings. In one of objects, any may be something else.
func onStrings(kind contract.Kind) typeRule {
	return by(map[contract.Kind]contract.Kind{contract.String: kind})
}

// pandasRules are the methods and properties of a series that need no code of their own.
var pandasRules = map[string]rule{
	"abs":                  {gives: sameIf(isPlainNumber), nulls: strict},
	"round":                {gives: sameIf(isPlainNumber), nulls: strict, params: "decimals"},
	"copy":                 {gives: same, nulls: strict, picks: true, params: "deep"},
	"cumsum cummax cummin": {gives: sameIf(isWide), nulls: fallible, reach: window},
	"ffill bfill":          {gives: same, nulls: strict, reach: window, picks: true},
	"shift":                {gives: same, nulls: needsNeighbour, reach: window, picks: true, params: "periods"},
	"diff":                 {gives: sameIf(isWide), nulls: needsNeighbour, reach: window, params: "periods"},
	"pct_change":           {gives: forNumbers(contract.Float64), nulls: needsNeighbour, reach: window, params: "periods"},
	"rank":                 {gives: byBacking(contract.Float64, contract.Unknown), nulls: clean, reach: window, params: "* method ascending pct"},
	"duplicated":           {gives: givesBool, nulls: never, reach: window, params: "keep"},

	"str.lower str.upper str.title str.capitalize": {gives: onStrings(contract.String), nulls: strict},
	"str.strip str.lstrip str.rstrip":              {gives: onStrings(contract.String), nulls: strict, params: "to_strip"},
	"str.replace":                                  {gives: onStrings(contract.String), nulls: strict, params: "pat repl * regex"},
	"str.slice str.zfill":                          {gives: onStrings(contract.String), nulls: strict, params: "start stop"},
	"str.contains str.startswith str.endswith":     {gives: onStrings(contract.Bool), nulls: clean, params: "pat * case regex na"},
	"str.len": {gives: byBacking(contract.Int64, contract.Unknown), nulls: strict},

	"dt.year dt.quarter dt.month dt.day dt.hour dt.minute dt.second dt.dayofweek dt.weekday dt.dayofyear": {
		gives: byBacking(contract.Int32, contract.Int64), nulls: strict, params: property,
	},
	"dt.date":                       {gives: pandasDate, nulls: strict, params: property},
	"dt.days":                       {gives: byBacking(contract.Int64, contract.Unknown), nulls: strict, params: property},
	"dt.total_seconds":              {gives: givesFloat64, nulls: strict},
	"dt.floor dt.ceil dt.normalize": {gives: same, nulls: strict, params: "freq"},
	"dt.strftime":                   {gives: givesString, nulls: strict, params: "date_format"},
	"dt.day_name dt.month_name":     {gives: givesString, nulls: strict},
}

// pandasAggregates serve for a series, in a groupby and in a transform.
var pandasAggregates = map[string]rule{
	"sum":                {gives: pandasSum},
	"mean median":        {gives: forNumbers(contract.Float64), nulls: needsValue},
	"std var":            {gives: forNumbers(contract.Float64), nulls: needsTwo},
	"min max first last": {gives: same, nulls: needsValue, picks: true},
	"count size nunique": {gives: givesInt64, nulls: never},
}

// pandasDate is not known for NumPy timestamps that may all be null, which stay timestamps.
func pandasDate(c *column) contract.Type {
	if c.backing != arrowBacked && c.Nulls != facts.NeverNull {
		return contract.Type{}
	}
	return givesDate(c)
}

func pandasSum(c *column) contract.Type {
	if c.is(contract.Bool) && c.backing == numpyBacked {
		return givesInt64(c)
	}
	return sameIf(isWide)(c)
}

// pandasAggregate applies an aggregate by name. Infinities may add up to a NaN.
func pandasAggregate(name string, col *column, at site) *column {
	r := ruleNamed(pandasAggregates, name)
	exact := col.Type.Kind.IsInteger() || col.is(contract.Bool) || col.Values.Min != nil && col.Values.Max != nil
	switch {
	case name == "sum" && exact:
		r.nulls = never
	case r.nulls == needsValue && col.Nulls == facts.NeverNull && !exact && (!r.picks || col.backing != numpyBacked && mayHoldNaN(col)):
		r.nulls = unsureNulls
	}
	r.reach = aggregate
	result := r.apply(at, col)
	if r.nulls == never && name != "sum" {
		result.backing = unsureBacking
	}
	return numpyHolds(result, at.at)
}

func init() {
	for names, r := range pandasRules {
		define("pandas.Column", map[string]operation{names: {r.params, func(c *call) value { return c.pandasRule(r) }}})
	}
	define("pandas.Column", map[string]operation{
		"str dt":                              {property, func(c *call) value { return view{owner: "pandas.Column." + c.name, of: c.self} }},
		"+ - * / // % ** == != < <= > >= & |": {"left right", pandasOperator},
		"unary~":                              {"of", func(c *call) value { return c.mapSeries(pandasNot) }},
		"unary-":                              {"of", func(c *call) value { return c.mapSeries(rule{gives: sameIf(isWide), nulls: fallible}.unary) }},
		"isna isnull":                         {"", pandasNullTest(true)},
		"notna notnull":                       {"", pandasNullTest(false)},
		"isin":                                {"values", pandasIsIn},
		"between":                             {"left right", pandasBetween},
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
		c.expose(v)
		return mystery("", reason(v, c.at, "the values given here are not followed"))
	}
	col = col.detached()
	if _, isLiteral := v.(constant); !isLiteral && mayHoldNaN(col) && col.Nulls == facts.NeverNull {
		col = col.withNulls(facts.NullsUnknown, cause(c.at, "pandas takes a NaN for a null"))
	}
	if kind := col.Type.Kind; !col.weak || kind.IsTimestamp() || kind == contract.Unsupported {
		col = col.withType(contract.Type{}, cause(c.at, "the type that pandas gives this value is not known"))
	}
	col.backing = numpyBacked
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
	result := c.newSeries(pandas, numpyHolds(col, c.at), first.rows)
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
	c.expose(c.values()...)
	stringly := strings.HasSuffix(ownerOf(c.self), ".str")
	return c.mapSeries(func(at site, col *column) *column {
		r := r
		if col.Nulls == facts.NeverNull && (stringly && !col.is(contract.String) || col.backing != numpyBacked && mayHoldNaN(col)) {
			r.nulls = unsureNulls
		}
		return r.apply(at, col)
	})
}

// pandasMapped is a function of each value that is not followed.
func pandasMapped(c *call) value {
	if c.changesInPlace() {
		return nil
	}
	c.expose(c.values()...)
	return c.mapSeries(func(at site, col *column) *column {
		result := rule{}.apply(at, col)
		result.Traced, result.backing = false, unsureBacking
		return result
	})
}

func pandasOperator(c *call) value {
	op := c.name
	return c.combineSeries(c.values(), func(at site, all []*column) *column {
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
	c.expose(c.arg("values"))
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

func numpyWhere(c *call) value {
	return c.combineSeries(c.values(), func(at site, all []*column) *column {
		if len(all) != 3 {
			return mystery("", c.why())
		}
		t := sameType(all[1], all[2])
		if isWide(all[1].Type.Kind) && isWide(all[2].Type.Kind) {
			t = arrowNumber(all[1], all[2])
		}
		result := choice(t, all[0], all[1], all[2], at.at).detached()
		plain := result.backing == numpyBacked && !all[1].is(contract.Null) && !all[2].is(contract.Null)
		if !plain || !isWide(t.Kind) && t.Kind != contract.Bool && t.Kind != contract.String {
			return result.blurred(cause(at.at, "the type that %s gives here is not known", at.title))
		}
		return result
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

func toDatetime(c *call) value {
	return c.mapSeries(func(at site, col *column) *column {
		// The unit depends on the version of pandas, and text such as "NaT" gives a null.
		r := rule{nulls: fallible}
		if col.Type.Kind.IsTemporal() && absent(c.arg("errors")) {
			r.nulls = strict
		}
		if col.Type.Kind.IsTimestamp() && col.backing == numpyBacked && absent(c.arg("utc")) {
			r.gives = same
		}
		result := r.apply(at, col)
		if col.backing != numpyBacked {
			result.backing = unsureBacking
		}
		return result
	})
}

func toNumeric(c *call) value {
	return c.mapSeries(func(at site, col *column) *column {
		if col.Type.Kind.IsInteger() {
			return col
		}
		return rule{gives: sameIf(isDouble), nulls: fallible}.apply(at, col)
	})
}
