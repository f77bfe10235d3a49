package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// arrowRules are the compute functions of one column. Their other arguments are options.
var arrowRules = map[string]rule{
	"abs negate": {gives: sameIf(contract.Kind.IsNumber), nulls: strict},
	"round":      {gives: sameIf(contract.Kind.IsFloat), nulls: strict, params: "ndigits round_mode"},
	"floor ceil trunc sqrt exp ln log10 log2": {gives: forNumbers(contract.Float64), nulls: strict},
	"is_nan is_finite is_inf":                 {gives: givesBool, nulls: strict},
	"cumulative_sum":                          {gives: sameIf(isPlainNumber), nulls: strict, reach: window},
	"fill_null_forward fill_null_backward":    {gives: same, nulls: strict, reach: window, picks: true},
	"unique":                                  {gives: same, nulls: strict, reach: resizing, picks: true},
	"drop_null":                               {gives: same, nulls: never, reach: resizing, picks: true},

	"utf8_upper utf8_lower utf8_title utf8_capitalize utf8_trim_whitespace":  {gives: givesString, nulls: strict},
	"utf8_trim utf8_ltrim utf8_rtrim":                                        {gives: givesString, nulls: strict, params: "characters"},
	"utf8_lpad utf8_rpad":                                                    {gives: givesString, nulls: strict, params: "width padding"},
	"utf8_slice_codeunits":                                                   {gives: givesString, nulls: strict, params: "start stop step"},
	"replace_substring replace_substring_regex":                              {gives: sameIf(isString), nulls: strict, params: "pattern replacement"},
	"starts_with ends_with match_substring match_substring_regex match_like": {gives: givesBool, nulls: strict, params: "pattern ignore_case"},
	// Its width follows that of the string's offsets, which is not tracked.
	"utf8_length list_value_length": {nulls: strict},

	"year quarter month day day_of_year iso_week hour minute second": {gives: givesInt64, nulls: strict},
	"day_of_week":                  {gives: givesInt64, nulls: strict, params: "* count_from_zero week_start"},
	"strftime":                     {gives: givesString, nulls: strict, params: "format"},
	"floor_temporal ceil_temporal": {gives: same, nulls: strict, params: "multiple unit"},
}

// arrowAggregates serve both as compute functions and in a group_by.
var arrowAggregates = map[string]rule{
	"sum":                  {gives: arrowSum, nulls: needsValue},
	"mean":                 {gives: arrowMean, nulls: needsValue},
	"min max first last":   {gives: same, nulls: needsValue, picks: true},
	"count count_distinct": {gives: givesInt64, nulls: never},
	"stddev variance":      {gives: givesFloat64, nulls: needsValue},
	"approximate_median":   {gives: givesFloat64},
	"any all":              {gives: givesBool, nulls: needsValue},
}

var arrowOperators = map[string]string{
	"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**",
	"equal": "==", "not_equal": "!=", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=",
	"and_": "&", "or_": "|", "and_kleene": "&", "or_kleene": "|",
}

func init() {
	const compute = "pyarrow.compute"
	for names, r := range arrowRules {
		define(compute, map[string]operation{names: {"of " + r.params, arrowUnary(r.unary)}})
	}
	for names, r := range arrowAggregates {
		r.reach = aggregate
		define(compute, map[string]operation{names: {"of", arrowUnary(r.unary)}})
	}
	for name := range arrowOperators {
		define(compute, map[string]operation{name: {"left right", arrowOperator}})
	}
	isNull := arrowUnary(func(_ site, c *column) *column { return nullTest(c, true) })
	isValid := arrowUnary(func(_ site, c *column) *column { return nullTest(c, false) })
	invert := arrowUnary(func(_ site, c *column) *column { return negation(c) })
	define(compute, map[string]operation{
		"field": {"name", arrowField}, "scalar": {"value", func(c *call) value { return c.operand(arrow, c.arg("value")) }},
		"is_null": {"of", isNull}, "is_valid": {"of", isValid}, "invert": {"of", invert},
		"is_in":                    {"of value_set", arrowIsIn},
		"cast":                     {"of target_type safe", arrowCast},
		"fill_null":                {"of fill_value", arrowFill},
		"coalesce":                 {"*rest", arrowCoalesce},
		"if_else":                  {"cond left right", ifElse},
		"binary_join_element_wise": {"*rest", arrowOf(rule{gives: sameIf(isString), nulls: strict})},
		"days_between hours_between minutes_between seconds_between": {"*rest", arrowOf(rule{gives: givesInt64, nulls: strict})},
		"strptime": {"of format unit", arrowParse},
	})
	for _, owner := range []string{"pyarrow.Array", "pyarrow.Expression"} {
		define(owner, map[string]operation{"cast": {"target_type safe", arrowCast}, "is_null": {"", isNull}, "is_valid": {"", isValid}})
	}
	define("pyarrow.Array", map[string]operation{
		"fill_null":      {"fill_value", arrowFill},
		"combine_chunks": {"", func(c *call) value { return c.self }},
	})
	define("pyarrow.Expression", map[string]operation{
		"+ - * / == != < <= > >= & |": {"left right", arrowOperator},
		"unary~":                      {"of", invert},
		"isin":                        {"value_set", arrowIsIn},
	})
	define("pyarrow", map[string]operation{"array": {"obj type", arrowArray}, "scalar": {"value type", arrowScalar}})
	define("scalar", map[string]operation{"as_py": {"", asPython}})
}

// subject is the receiver, or else the first argument.
func (c *call) subject() value {
	if c.self != nil {
		return c.self
	}
	return c.arg("of")
}

// compute applies f now to arrays and scalars, or later if an operand is an expression.
func (c *call) compute(operands tuple, f func(site, []*column) *column) value {
	exprs, s := make([]*expr, len(operands)), unknownShape(nil)
	later := false
	for i, operand := range slices.Backward(operands) {
		switch operand := operand.(type) {
		case *expr:
			later = true
		case *series:
			if operand.library != arrow {
				return nil
			}
			s.rows = operand.rows
		}
		exprs[i] = c.operand(arrow, operand)
	}
	e := c.deferred(arrow, exprs, f)
	if later {
		return e
	}
	st := c.stage(s)
	st.mayBeEmpty = true
	result := st.run(e)[0]
	switch result.extent {
	case single:
		result = result.detached()
		result.weak = false
		return scalar{result}
	case perRow:
		return c.newSeries(arrow, result, s.rows)
	}
	return c.newSeries(arrow, result.detached(), &rows{})
}

func arrowUnary(f func(site, *column) *column) func(*call) value {
	return func(c *call) value {
		return c.compute(tuple{c.subject()}, func(at site, all []*column) *column { return f(at, all[0]) })
	}
}

func arrowOf(r rule) func(*call) value {
	return func(c *call) value {
		if len(c.args) == 0 {
			return nil
		}
		return c.compute(c.values(), func(at site, all []*column) *column { return r.apply(at, all...) })
	}
}

func arrowField(c *call) value {
	// A leading dot makes a path of it.
	if name, ok := asText(c.arg("name")); ok && !strings.HasPrefix(name.text, ".") {
		return reference(arrow, name)
	}
	return nil
}

func arrowOperator(c *call) value {
	name := strings.TrimPrefix(c.name, "pyarrow.compute.")
	op, ok := arrowOperators[name]
	if !ok {
		op = name
	}
	_, later := c.arg("left").(*expr)
	_, laterToo := c.arg("right").(*expr)
	return c.compute(tuple{c.arg("left"), c.arg("right")}, func(at site, all []*column) *column {
		a, b := all[0], all[1]
		switch {
		case mirrored[op] != "":
			return comparison(op, a, b)
		case op == "&" || op == "|":
			return logical(op, a, b)
		case later || laterToo:
			// In an expression a literal takes the narrowest type that holds it.
			return rule{nulls: strict}.apply(at, a, b)
		}
		return rule{gives: func(*column) contract.Type { return arrowArithmetic(op, a, b) }, nulls: strict}.apply(at, a, b)
	})
}

func arrowIsIn(c *call) value {
	options := c.arg("value_set")
	if given, ok := options.(*series); ok {
		options = given.items
	}
	return c.compute(tuple{c.subject()}, func(_ site, all []*column) *column {
		return membership(all[0], options).withNulls(facts.NeverNull, nil)
	})
}

func arrowCast(c *call) value {
	return c.compute(tuple{c.subject()}, func(at site, all []*column) *column {
		result := converted(all[0], arrowType(c.arg("target_type")), at)
		if !c.is("safe", true, true) {
			result.Values, result.Copy = facts.Values{}, false
		}
		return result
	})
}

func arrowFill(c *call) value {
	return c.compute(tuple{c.subject(), c.arg("fill_value")}, func(_ site, all []*column) *column {
		result := coalesced(all[0].Type, all...).clone()
		result.Values = result.Values.Fit(result.Type)
		return result
	})
}

func arrowCoalesce(c *call) value {
	if len(c.args) == 0 {
		return nil
	}
	return c.compute(c.values(), func(_ site, all []*column) *column { return coalesced(arrowCommon(all...), all...) })
}

func ifElse(c *call) value {
	return c.compute(tuple{c.arg("cond"), c.arg("left"), c.arg("right")}, func(at site, all []*column) *column {
		condition := all[0]
		result := choice(arrowCommon(all[1], all[2]), condition, all[1], all[2], at.at)
		if condition.Nulls == facts.MaybeNull {
			return result.orNull(&condition.Cause)
		}
		if condition.Nulls == facts.NullsUnknown && result.Nulls == facts.NeverNull {
			return result.withNulls(facts.NullsUnknown, condition.why)
		}
		return result
	})
}

func arrowParse(c *call) value {
	unit, _ := c.option("unit", "")
	format, known := c.option("format", "")
	r := rule{nulls: strict}
	if known && !strings.Contains(format, "%z") {
		r.gives = always(timestampOf(unit, nil).Kind)
	}
	return arrowUnary(r.unary)(c)
}

// arrayOf is the column that PyArrow makes of a value.
func (c *call) arrayOf(v value) *column {
	given, ok := v.(*series)
	switch {
	case !ok:
		return c.listed(v)
	case given.library == arrow:
		return given.column()
	}
	return given.column().blurred(cause(c.at, "a column of another library is not followed into %s", c.title()))
}

func arrowArray(c *call) value {
	col := c.arrayOf(c.arg("obj")).detached()
	if !absent(c.arg("type")) {
		col = converted(col, arrowType(c.arg("type")), c.site())
	}
	array := c.newSeries(arrow, col, &rows{})
	if all, ok := items(c.arg("obj")); ok {
		array.items = all
	}
	return array
}

func arrowScalar(c *call) value {
	col := asScalar(c.arg("value"))
	if col == nil {
		return nil
	}
	if col = col.detached(); !absent(c.arg("type")) {
		col = converted(col, arrowType(c.arg("type")), c.site())
	}
	col.weak = false
	return scalar{col}
}

func asPython(c *call) value {
	col := c.self.(scalar).detached()
	switch kind := col.Type.Kind; {
	case kind.IsInteger() && kind != contract.UInt64:
		col = col.withType(contract.Of(contract.Int64), nil)
	case kind != contract.Float64 && kind != contract.String && kind != contract.Bool && kind != contract.Date32:
		col = col.withType(contract.Type{}, cause(c.at, "the type that %s gives here is not known", c.title()))
	}
	col.weak = true
	return scalar{col}
}
