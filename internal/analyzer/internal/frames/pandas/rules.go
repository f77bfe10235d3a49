package pandas

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

// byStorage picks a type by how pandas stores the column.
func byStorage(numpy, arrow contract.Kind) frames.TypeRule {
	return func(c *frames.Column) contract.Type {
		return contract.Of(map[frames.Storage]contract.Kind{frames.PlainStorage: numpy, frames.ArrowStorage: arrow}[c.Storage])
	}
}

// onStrings gives a kind for a column of strings. In one of objects, any may be something else.
func onStrings(kind contract.Kind) frames.TypeRule {
	return byKind(map[contract.Kind]contract.Kind{contract.String: kind})
}

var sameIfDouble = frames.SameIf(frames.KindIs(contract.Float64))

// rules are the methods and properties of a series that need no code of their own.
var rules = frames.RulesByName(map[string]frames.Rule{
	"abs":           {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Abs)},
	"round":         {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Params: "decimals"},
	"copy":          {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Picks: true, Params: "deep"},
	"cumsum":        {Gives: frames.SameIf(frames.IsWide), Nulls: frames.NullsMayGrow, Reach: frames.Window, Values: frames.Computes(ranges.Sum)},
	"cummax cummin": {Gives: frames.SameIf(frames.IsWide), Nulls: frames.NullsMayGrow, Reach: frames.Window},
	"cumprod":       {Gives: frames.SameIf(frames.IsWide), Nulls: frames.NullsMayGrow, Reach: frames.Window},
	"interpolate":   {Gives: sameIfDouble, Reach: frames.Window, Params: "method * limit limit_direction limit_area"},
	"ffill bfill":   {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true, Params: "* limit"},
	"shift":         {Gives: frames.SameAsInput, Nulls: frames.NeedsNeighbour, Reach: frames.Window, Picks: true, Params: "periods"},
	"diff":          {Gives: frames.SameIf(frames.IsWide), Nulls: frames.NeedsNeighbour, Reach: frames.Window, Params: "periods"},
	"pct_change":    {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NeedsNeighbour, Reach: frames.Window, Params: "periods"},
	"rank":          {Gives: byStorage(contract.Float64, contract.Unknown), Nulls: frames.NoNewNulls, Reach: frames.Window, Params: "* method ascending pct na_option"},
	"duplicated":    {Gives: frames.GivesBool, Nulls: frames.NeverNull, Reach: frames.Window, Params: "keep"},

	"str.lower str.upper str.title str.capitalize str.casefold str.swapcase": {Gives: onStrings(contract.String), Nulls: frames.NullsPass},
	"str.strip str.lstrip str.rstrip":                                        {Gives: onStrings(contract.String), Nulls: frames.NullsPass, Params: "to_strip"},
	"str.replace":                                                            {Gives: onStrings(contract.String), Nulls: frames.NullsPass, Params: "pat repl n * case flags regex"},
	"str.slice str.zfill":                                                    {Gives: onStrings(contract.String), Nulls: frames.NullsPass, Params: "start stop"},
	"str.removeprefix str.removesuffix str.normalize":                        {Gives: onStrings(contract.String), Nulls: frames.NullsPass, Params: "text"},
	"str.pad str.center str.ljust str.rjust":                                 {Gives: onStrings(contract.String), Nulls: frames.NullsPass, Params: "width side fillchar"},
	"str.contains str.startswith str.endswith str.match str.fullmatch":       {Gives: onStrings(contract.Bool), Nulls: frames.NoNewNulls, Params: "pat * case flags regex na"},
	"str.isdigit str.isnumeric str.isdecimal str.isalpha str.isalnum str.isspace str.islower str.isupper str.istitle": {Gives: onStrings(contract.Bool), Nulls: frames.NoNewNulls},
	"str.count str.find str.rfind": {Gives: byStorage(contract.Int64, contract.Unknown), Nulls: frames.NullsPass, Params: "pat"},
	"str.len":                      {Gives: byStorage(contract.Int64, contract.Unknown), Nulls: frames.NullsPass, Values: frames.CountsFrom(0)},

	"dt.year":                                datePart(nil),
	"dt.quarter":                             datePart(frames.GivesValues(ranges.Quarter)),
	"dt.month":                               datePart(frames.GivesValues(ranges.Month)),
	"dt.day":                                 datePart(frames.GivesValues(ranges.DayOfMonth)),
	"dt.hour":                                datePart(frames.GivesValues(ranges.Hour)),
	"dt.minute dt.second":                    datePart(frames.GivesValues(ranges.MinuteOrSecond)),
	"dt.dayofweek dt.day_of_week dt.weekday": datePart(frames.GivesValues(ranges.WeekdayFromZero)),
	"dt.days_in_month dt.daysinmonth":        datePart(frames.GivesValues(ranges.DaysInMonth)),
	"dt.microsecond":                         datePart(frames.GivesValues(ranges.Between(0, 999_999))),
	"dt.is_month_start dt.is_month_end dt.is_quarter_start dt.is_quarter_end dt.is_year_start dt.is_year_end dt.is_leap_year": {
		Gives: frames.GivesBool, Nulls: frames.NoNewNulls, Params: frames.Property,
	},
	"dt.time dt.seconds cat.codes":           {Params: frames.Property},
	"dt.dayofyear dt.day_of_year":            datePart(frames.GivesValues(ranges.DayOfYear)),
	"dt.date":                                {Gives: date, Nulls: frames.NullsPass, Params: frames.Property},
	"dt.days":                                {Gives: byStorage(contract.Int64, contract.Unknown), Nulls: frames.NullsPass, Params: frames.Property},
	"dt.total_seconds":                       {Gives: frames.GivesFloat64, Nulls: frames.NullsPass},
	"dt.floor dt.ceil dt.round dt.normalize": {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Params: "freq"},
	"dt.strftime":                            {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "date_format"},
	"dt.day_name dt.month_name":              {Gives: frames.GivesString, Nulls: frames.NullsPass},
})

func datePart(values frames.ValueRule) frames.Rule {
	return frames.Rule{Gives: byStorage(contract.Int32, contract.Int64), Nulls: frames.NullsPass, Params: frames.Property, Values: values}
}

// aggregates serve for a series, in a groupby and in a transform.
var aggregates = frames.RulesByName(map[string]frames.Rule{
	"sum":                {Gives: sum, Values: frames.Totals},
	"mean":               {Gives: average, Nulls: frames.NeedsValue, Values: frames.Computes(ranges.Mean)},
	"median quantile":    {Gives: statistic, Nulls: frames.NeedsValue},
	"std var sem":        {Gives: statistic, Nulls: frames.NeedsTwo},
	"prod":               {Gives: frames.SameIf(frames.IsWide)},
	"any all":            {Gives: frames.GivesBool, Nulls: frames.NeverNull},
	"idxmax idxmin":      {Gives: frames.Gives(contract.Unknown)},
	"min max first last": {Gives: frames.SameAsInput, Nulls: frames.NeedsValue, Picks: true},
	"count nunique":      {Gives: frames.GivesInt64, Nulls: frames.NeverNull, Values: frames.CountsValues},
	"size":               {Gives: frames.GivesInt64, Nulls: frames.NeverNull, Values: frames.CountsRows},
})

// date is not known for NumPy timestamps that may all be null, which stay timestamps.
func date(c *frames.Column) contract.Type {
	if c.Storage != frames.ArrowStorage && c.Nulls != facts.NeverNull {
		return contract.Type{}
	}
	return frames.GivesDate(c)
}

func statistic(c *frames.Column) contract.Type {
	return frames.ForNumbers(contract.Float64)(asFloat(c))
}

func average(c *frames.Column) contract.Type {
	if c.Is(contract.Bool) {
		return frames.GivesFloat64(c)
	}
	return statistic(c)
}

func sum(c *frames.Column) contract.Type {
	if c.Is(contract.Bool) && c.Storage == frames.PlainStorage {
		return frames.GivesInt64(c)
	}
	return frames.SameIf(frames.IsWide)(c)
}

// aggregate applies an aggregate by name. Infinities may add up to a NaN.
func aggregate(name string, col *frames.Column, at frames.Site) *frames.Column {
	r := aggregates[name]
	exact := col.Type.Kind.IsInteger() || col.Is(contract.Bool) || col.Values.Min != nil && col.Values.Max != nil
	if exact && col.Type.Kind.IsFloat() && !r.Picks {
		// A sum of large floats may overflow, and then become a NaN.
		exact = frames.RangeOf(ranges.Mean, contract.Of(contract.Float64), col).Limited()
	}
	switch {
	case name == "sum" && exact:
		r.Nulls = frames.NeverNull
	case r.Nulls == frames.NeedsValue && col.Nulls == facts.NeverNull && !exact && (!r.Picks || col.Storage != frames.PlainStorage && mayHoldNaN(col)):
		r.Nulls = frames.UnknownNulls
	}
	r.Reach = frames.Aggregate
	result := r.Apply(at, col)
	if r.Nulls == frames.NeverNull && name != "sum" {
		result.Storage = frames.UnknownStorage
	}
	return asNumPyStores(result, at.At)
}

// byKind maps each kind to another.
func byKind(kinds map[contract.Kind]contract.Kind) frames.TypeRule {
	return func(c *frames.Column) contract.Type { return contract.Of(kinds[c.Type.Kind]) }
}
