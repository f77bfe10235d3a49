package arrow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

// rules are the compute functions of one column. Their other arguments are options.
var rules = frames.RulesByName(map[string]frames.Rule{
	"abs abs_checked": {Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Abs)},
	"negate":          {Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Negate)},
	"round":           {Gives: frames.SameIf(contract.Kind.IsFloat), Nulls: frames.NullsPass, Params: "ndigits round_mode"},
	"floor":           {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Floor)},
	"ceil":            {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Ceil)},
	"trunc":           {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Truncate)},
	"sqrt":            {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Sqrt)},
	"exp ln log10 log2 log1p sin cos tan asin acos atan": {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NullsPass},
	"is_nan is_finite is_inf":                            {Gives: frames.GivesBool, Nulls: frames.NullsPass},
	"cumulative_sum":                                     {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Reach: frames.Window, Values: frames.Computes(ranges.Sum)},
	"fill_null_forward fill_null_backward":               {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true},
	"round_to_multiple":                                  {Gives: frames.SameIf(contract.Kind.IsFloat), Nulls: frames.NullsPass, Params: "multiple round_mode"},
	"cumulative_min cumulative_max cumulative_prod":      {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Reach: frames.Window},
	"pairwise_diff":                                      {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NeedsNeighbour, Reach: frames.Window},
	"rank":                                               {Gives: frames.Gives(contract.UInt64), Nulls: frames.NeverNull, Reach: frames.Window, Params: "sort_keys * null_placement tiebreaker"},
	"list_flatten":                                       {Gives: frames.ElementOf, Reach: frames.Resizing},
	"list_element":                                       {Gives: frames.ElementOf, Nulls: frames.NullsMayGrow, Params: "position"},
	"unique":                                             {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true},
	"drop_null":                                          {Gives: frames.SameAsInput, Nulls: frames.NeverNull, Reach: frames.Resizing, Picks: true},

	"utf8_swapcase utf8_reverse utf8_ltrim_whitespace utf8_rtrim_whitespace ascii_upper ascii_lower":      {Gives: frames.GivesString, Nulls: frames.NullsPass},
	"utf8_is_alpha utf8_is_alnum utf8_is_digit utf8_is_numeric utf8_is_lower utf8_is_upper utf8_is_space": {Gives: frames.GivesBool, Nulls: frames.NullsPass},
	"split_pattern split_pattern_regex utf8_split_whitespace":                                             {Gives: listOfText, Nulls: frames.NullsPass, Params: "pattern * max_splits reverse"},
	"utf8_upper utf8_lower utf8_title utf8_capitalize utf8_trim_whitespace":                               {Gives: frames.GivesString, Nulls: frames.NullsPass},
	"utf8_trim utf8_ltrim utf8_rtrim":                                                                     {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "characters"},
	"utf8_lpad utf8_rpad utf8_center":                                                                     {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "width padding"},
	"utf8_slice_codeunits":                                                                                {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "start stop step"},
	"replace_substring replace_substring_regex":                                                           {Gives: frames.SameIf(frames.KindIs(contract.String)), Nulls: frames.NullsPass, Params: "pattern replacement * max_replacements"},
	"starts_with ends_with match_substring match_substring_regex match_like":                              {Gives: frames.GivesBool, Nulls: frames.NullsPass, Params: "pattern ignore_case"},
	// Its width follows that of the string's offsets, which is not tracked.
	"utf8_length list_value_length": {Nulls: frames.NullsPass},

	"is_leap_year":    {Gives: frames.GivesBool, Nulls: frames.NullsPass},
	"assume_timezone": {Gives: frames.InZone(pyconst.String("UTC")), Nulls: frames.NullsPass, Params: "timezone * ambiguous nonexistent"},
	"local_timestamp": {Gives: frames.InZone(nil), Nulls: frames.NullsPass},
	"year iso_year week millisecond microsecond": {Gives: frames.GivesInt64, Nulls: frames.NullsPass},
	"quarter":       {Gives: frames.GivesInt64, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.Quarter)},
	"month":         {Gives: frames.GivesInt64, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.Month)},
	"day":           {Gives: frames.GivesInt64, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.DayOfMonth)},
	"day_of_year":   {Gives: frames.GivesInt64, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.DayOfYear)},
	"iso_week":      {Gives: frames.GivesInt64, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.Week)},
	"hour":          {Gives: frames.GivesInt64, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.Hour)},
	"minute second": {Gives: frames.GivesInt64, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.MinuteOrSecond)},
	"day_of_week":   {Gives: frames.GivesInt64, Nulls: frames.NullsPass, Params: "* count_from_zero week_start"},
	"strftime":      {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "format"},
	"floor_temporal ceil_temporal round_temporal": {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Params: "multiple unit * week_starts_monday"},
})

// aggregates serve both as compute functions and in a group_by.
var aggregates = frames.RulesByName(map[string]frames.Rule{
	"sum":                  {Gives: sum, Nulls: frames.NeedsValue, Values: frames.Computes(ranges.Sum)},
	"mean":                 {Gives: mean, Nulls: frames.NeedsValue, Values: frames.Computes(ranges.Mean)},
	"min max first last":   {Gives: frames.SameAsInput, Nulls: frames.NeedsValue, Picks: true},
	"count count_distinct": {Gives: frames.GivesInt64, Nulls: frames.NeverNull, Values: frames.CountsValues},
	"stddev variance":      {Gives: frames.GivesFloat64, Nulls: frames.NeedsValue},
	"approximate_median":   {Gives: frames.GivesFloat64},
	"product":              {Gives: product, Nulls: frames.NeedsValue},
	"any all":              {Gives: frames.GivesBool, Nulls: frames.NeedsValue},
})

var operators = map[string]string{
	"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**",
	"add_checked": "+", "subtract_checked": "-", "multiply_checked": "*", "divide_checked": "/",
	"equal": "==", "not_equal": "!=", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=",
	"and_": "&", "or_": "|", "and_kleene": "&", "or_kleene": "|",
}

func defineCompute(reg *frames.Registry) {
	const functions = "pyarrow.compute"
	for name, r := range rules {
		reg.Define(functions, map[string]frames.Operation{name: {Params: "of " + r.Params, Run: func(c *frames.Call) frames.Value { return unary(withOptions(c, r).Unary)(c) }}})
	}
	for name, r := range aggregates {
		r.Reach = frames.Aggregate
		reg.Define(functions, map[string]frames.Operation{name: {Params: "of", Run: reduce(r)}})
	}
	for name := range operators {
		reg.Define(functions, map[string]frames.Operation{name: {Params: "left right", Run: operator}})
	}
	isNull := unary(func(_ frames.Site, c *frames.Column) *frames.Column { return frames.NullTest(c, true) })
	isValid := unary(func(_ frames.Site, c *frames.Column) *frames.Column { return frames.NullTest(c, false) })
	invert := unary(func(_ frames.Site, c *frames.Column) *frames.Column { return frames.Negation(c) })
	reg.Define(functions, map[string]frames.Operation{
		"field": {Params: "name", Run: fieldExpr}, "scalar": {Params: "value", Run: func(c *frames.Call) frames.Value { return c.Operand(Table, c.Arg("value")) }},
		"is_null": {Params: "of", Run: isNull}, "is_valid": {Params: "of", Run: isValid}, "invert": {Params: "of", Run: invert},
		"is_in":                    {Params: "of value_set", Run: isIn},
		"cast":                     {Params: "of target_type safe", Run: cast},
		"fill_null":                {Params: "of fill_value", Run: fill},
		"coalesce":                 {Params: "*rest", Run: coalesceAll},
		"if_else":                  {Params: "cond left right", Run: ifElse},
		"binary_join_element_wise": {Params: "*rest", Run: of(frames.Rule{Gives: frames.SameIf(frames.KindIs(contract.String)), Nulls: frames.NullsPass})},
		"xor and_not":              {Params: "*rest", Run: of(frames.Rule{Gives: frames.GivesBool, Nulls: frames.NullsPass})},
		"years_between quarters_between weeks_between days_between hours_between minutes_between seconds_between milliseconds_between": {Params: "*rest", Run: of(frames.Rule{Gives: frames.GivesInt64, Nulls: frames.NullsPass})},
		"strptime": {Params: "of format unit error_is_null", Run: parse},
	})
	for _, owner := range []string{"pyarrow.Array", "pyarrow.Expression"} {
		reg.Define(owner, map[string]frames.Operation{"cast": {Params: "target_type safe", Run: cast}, "is_null": {Run: isNull}, "is_valid": {Run: isValid}})
	}
	reg.Define("pyarrow.Array", map[string]frames.Operation{
		"fill_null":      {Params: "fill_value", Run: fill},
		"combine_chunks": {Run: func(c *frames.Call) frames.Value { return c.Self }},
	})
	reg.Define("pyarrow.Expression", map[string]frames.Operation{
		"+ - * / == != < <= > >= & |": {Params: "left right", Run: operator},
		"unary~":                      {Params: "of", Run: invert},
		"isin":                        {Params: "value_set", Run: isIn},
	})
	reg.Define("pyarrow", map[string]frames.Operation{"array": {Params: "obj type", Run: newArray}, "scalar": {Params: "value type", Run: scalar}})
	reg.Define("scalar", map[string]frames.Operation{"as_py": {Run: asPython}})
}

// withOptions gives the rule of a function whose values depend on its options.
func withOptions(c *frames.Call, r frames.Rule) frames.Rule {
	switch strings.TrimPrefix(c.Name, "pyarrow.compute.") {
	case "round":
		r.Values = frames.Rounds(c.Arg("ndigits"), c.Arg("round_mode"))
	case "day_of_week":
		r.Values = frames.GivesValues(ranges.Between(0, 7))
		if c.FlagIs("count_from_zero", true, true) {
			r.Values = frames.GivesValues(ranges.WeekdayFromZero)
		} else if c.FlagIs("count_from_zero", false, true) {
			r.Values = frames.GivesValues(ranges.WeekdayFromOne)
		}
	}
	return r
}

// compute applies f now to arrays and scalars, or later if an operand is an expression.
func compute(c *frames.Call, operands frames.Tuple, f func(frames.Site, []*frames.Column) *frames.Column) frames.Value {
	exprs, s := make([]*frames.Expr, len(operands)), frames.UnknownShape(nil)
	later := false
	for i, operand := range slices.Backward(operands) {
		switch operand := operand.(type) {
		case *frames.Expr:
			later = true
		case *frames.Series:
			if operand.Kind != Table {
				return nil
			}
			s.Rows = operand.Rows
		}
		exprs[i] = c.Operand(Table, operand)
	}
	e := c.Deferred(Table, exprs, f)
	if later {
		return e
	}
	st := c.Stage(s)
	st.MayBeEmpty = true
	result := st.Run(e)[0]
	switch result.Extent {
	case frames.OneValue:
		result = result.Detached()
		result.Weak = false
		return frames.Scalar{Column: result}
	case frames.PerRow:
		return c.NewSeries(Table, result, s.Rows)
	default:
		return c.NewSeries(Table, result.Detached(), &frames.Rows{})
	}
}

func unary(f func(frames.Site, *frames.Column) *frames.Column) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		return compute(c, frames.Tuple{c.Subject()}, func(at frames.Site, all []*frames.Column) *frames.Column { return f(at, all[0]) })
	}
}

func reduce(r frames.Rule) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		return unary(func(at frames.Site, col *frames.Column) *frames.Column {
			at.Stage.NoteAggregate(strings.TrimPrefix(c.Name, "pyarrow.compute."), at, col)
			return r.Apply(at, col)
		})(c)
	}
}

func of(r frames.Rule) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		return ofAll(c, func([]*frames.Column) frames.Rule { return r })
	}
}

func fieldExpr(c *frames.Call) frames.Value {
	// A leading dot makes a path of it.
	if name, ok := frames.AsText(c.Arg("name")); ok && !strings.HasPrefix(name.Text, ".") {
		return frames.ColumnExpr(Table, name)
	}
	return nil
}

func operator(c *frames.Call) frames.Value {
	name := strings.TrimPrefix(c.Name, "pyarrow.compute.")
	op, ok := operators[name]
	if !ok {
		op = name
	}
	_, later := c.Arg("left").(*frames.Expr)
	_, laterToo := c.Arg("right").(*frames.Expr)
	return compute(c, frames.Tuple{c.Arg("left"), c.Arg("right")}, func(at frames.Site, all []*frames.Column) *frames.Column {
		a, b := all[0], all[1]
		switch {
		case frames.Mirrored[op] != "":
			return c.Compared(comparing, op, a, b, frames.Comparison(op, a, b))
		case op == "&" || op == "|":
			return frames.Logical(op, a, b)
		case later || laterToo:
			// In an expression a literal takes the narrowest type that holds it.
			return frames.Rule{Nulls: frames.NullsPass}.Apply(at, a, b)
		}
		gives := func(*frames.Column) contract.Type { return arithmetic(op, a, b) }
		return frames.Rule{Gives: gives, Nulls: frames.NullsPass, Values: frames.Computes(frames.PythonOperators[op])}.Apply(at, a, b)
	})
}

func isIn(c *frames.Call) frames.Value {
	options := c.Arg("value_set")
	if given, ok := options.(*frames.Series); ok {
		options = given.Items
	}
	return compute(c, frames.Tuple{c.Subject()}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		return c.Listed(comparing, all[0], options, frames.Membership(all[0], options).WithNulls(facts.NeverNull, nil))
	})
}

func cast(c *frames.Call) frames.Value {
	return compute(c, frames.Tuple{c.Subject()}, func(at frames.Site, all []*frames.Column) *frames.Column {
		result := frames.Converted(all[0], TypeOf(c.Arg("target_type")), at)
		if !c.FlagIs("safe", true, true) {
			result.Values, result.Copy = facts.Values{}, false
			return result
		}
		c.CheckCast(all[0], result.Type)
		return result.CastFrom(all[0])
	})
}

func fill(c *frames.Call) frames.Value {
	return compute(c, frames.Tuple{c.Subject(), c.Arg("fill_value")}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		c.CheckFiller(all[0], c.Arg("fill_value"))
		result := frames.Coalesced(all[0].Type, all...).Clone()
		result.Values = result.Values.Fit(result.Type)
		return result
	})
}

func coalesceAll(c *frames.Call) frames.Value {
	if len(c.Args) == 0 {
		return nil
	}
	return compute(c, c.Values(), func(_ frames.Site, all []*frames.Column) *frames.Column {
		return frames.Coalesced(common(all...), all...)
	})
}

func ifElse(c *frames.Call) frames.Value {
	return compute(c, frames.Tuple{c.Arg("cond"), c.Arg("left"), c.Arg("right")}, func(at frames.Site, all []*frames.Column) *frames.Column {
		condition := all[0]
		result := frames.Choose(common(all[1], all[2]), condition, all[1], all[2], at.At)
		if condition.Nulls == facts.MaybeNull {
			return result.OrNull(&condition.Cause)
		}
		if condition.Nulls == facts.NullsUnknown && result.Nulls == facts.NeverNull {
			return result.WithNulls(facts.NullsUnknown, condition.Why)
		}
		return result
	})
}

func parse(c *frames.Call) frames.Value {
	unit, _ := c.Option("unit", "")
	format, known := c.Option("format", "")
	r := frames.Rule{Nulls: frames.NullsPass}
	if !c.FlagIs("error_is_null", false, false) {
		r.Nulls = frames.NullsMayGrow
	}
	if known && !strings.Contains(format, "%z") {
		r.Gives = frames.Gives(frames.TimestampOf(unit, nil).Kind)
	}
	return unary(r.Unary)(c)
}

// arrayOf is the column that PyArrow makes of a value.
func arrayOf(c *frames.Call, v frames.Value) *frames.Column {
	given, ok := v.(*frames.Series)
	switch {
	case !ok:
		return c.FromList(v)
	case given.Kind == Table:
		return given.Column()
	}
	return given.Column().WithUnknownValues(frames.Because(c.At, "a column of another library is not followed into %s", c.Title()))
}

func newArray(c *frames.Call) frames.Value {
	col := arrayOf(c, c.Arg("obj")).Detached()
	if !frames.IsAbsent(c.Arg("type")) {
		col = frames.Converted(col, TypeOf(c.Arg("type")), c.Site())
	}
	array := c.NewSeries(Table, col, &frames.Rows{})
	if all, ok := frames.ItemsOf(c.Arg("obj")); ok {
		array.Items = all
	}
	return array
}

func scalar(c *frames.Call) frames.Value {
	col := frames.AsScalar(c.Arg("value"))
	if col == nil {
		return nil
	}
	col = col.Detached()
	if !frames.IsAbsent(c.Arg("type")) {
		c.CheckCast(col, TypeOf(c.Arg("type")))
		col = frames.Converted(col, TypeOf(c.Arg("type")), c.Site())
	}
	col.Weak = false
	return frames.Scalar{Column: col}
}

func asPython(c *frames.Call) frames.Value {
	col := c.Self.(frames.Scalar).Detached()
	switch kind := col.Type.Kind; {
	case kind.IsInteger() && kind != contract.UInt64:
		col = col.WithType(contract.Of(contract.Int64), nil)
	case kind != contract.Float64 && kind != contract.String && kind != contract.Bool && kind != contract.Date32:
		col = col.WithType(contract.Type{}, c.Site().WhyNoType())
	}
	col.Weak = true
	return frames.Scalar{Column: col}
}
