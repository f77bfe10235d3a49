package frames

import (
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
