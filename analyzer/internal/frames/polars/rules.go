package polars

import (
	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/contract"
)

var (
	givesCount = frames.Gives(contract.UInt32)
	givesInt8  = frames.Gives(contract.Int8)
	givesInt32 = frames.Gives(contract.Int32)
)

// rules are the methods of an expression that need no code of their own.
var rules = map[string]frames.Rule{
	"abs":                              {Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Abs)},
	"neg":                              {Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Negate)},
	"floor":                            {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Floor)},
	"ceil":                             {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Ceil)},
	"sign":                             {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Sign)},
	"round":                            {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Params: "decimals mode"},
	"sqrt":                             {Gives: float, Nulls: frames.NullsPass, Values: frames.Computes(ranges.Sqrt)},
	"cbrt exp log10 log1p sin cos tan": {Gives: float, Nulls: frames.NullsPass},
	"log":                              {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NullsPass, Params: "base"},
	"is_nan is_not_nan is_finite is_infinite": {Gives: frames.GivesBool, Nulls: frames.NullsPass},
	"hash": {Gives: frames.Gives(contract.UInt64), Nulls: frames.NeverNull, Params: "seed"},

	"sum":                {Gives: sum, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.Totals},
	"mean":               {Gives: float, Nulls: frames.NeedsValue, Reach: frames.Aggregate, Values: frames.Computes(ranges.Mean)},
	"median":             {Gives: float, Nulls: frames.NeedsValue, Reach: frames.Aggregate},
	"quantile":           {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NeedsValue, Reach: frames.Aggregate, Params: "quantile interpolation"},
	"std var":            {Gives: float, Nulls: frames.NeedsTwo, Reach: frames.Aggregate, Params: "ddof"},
	"min max first last": {Gives: frames.SameAsInput, Nulls: frames.NeedsValue, Reach: frames.Aggregate, Picks: true},
	"count":              {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.CountsValues},
	"len n_unique":       {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.CountsRows},
	"null_count":         {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.CountsFrom(0)},
	"any all":            {Gives: frames.GivesBool, Nulls: frames.NeverNull, Reach: frames.Aggregate},
	"implode":            {Gives: frames.ListOf, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.Gathers},

	"cum_sum":         {Gives: sum, Nulls: frames.NullsPass, Reach: frames.Window, Params: "* reverse", Values: frames.Computes(ranges.Sum)},
	"cum_min cum_max": {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Reach: frames.Window, Params: "* reverse"},
	"cum_count":       {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Window, Params: "* reverse", Values: frames.CountsFrom(0)},
	"diff":            {Gives: difference, Nulls: frames.NeedsNeighbour, Reach: frames.Window, Params: "n"},
	"pct_change":      {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NeedsNeighbour, Reach: frames.Window, Params: "n"},
	"is_unique is_duplicated is_first_distinct is_last_distinct": {Gives: frames.GivesBool, Nulls: frames.NeverNull, Reach: frames.Window},
	"forward_fill backward_fill":                                 {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true, Params: "limit"},
	"sort reverse":                                               {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true, Params: "* descending nulls_last"},
	"rolling_mean rolling_std rolling_median":                    {Gives: frames.ForNumbers(contract.Float64), Reach: frames.Window, Params: "window_size * min_samples center"},
	"rolling_sum rolling_min rolling_max":                        {Gives: frames.SameIf(frames.IsWide), Reach: frames.Window, Params: "window_size * min_samples center"},

	"unique":                         {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true, Params: "* maintain_order"},
	"head tail limit top_k bottom_k": {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true, Params: "n k"},
	"mode":                           {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true},
	"explode":                        {Gives: elementOf, Reach: frames.Resizing},

	"str.to_lowercase str.to_uppercase str.to_titlecase str.reverse": {Gives: frames.GivesString, Nulls: frames.NullsPass},
	"str.strip_chars str.strip_chars_start str.strip_chars_end":      {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "characters"},
	"str.strip_prefix str.strip_suffix":                              {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "affix"},
	"str.head str.tail str.zfill":                                    {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "n"},
	"str.pad_start str.pad_end":                                      {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "length fill_char"},
	"str.slice":                                                      {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "offset length"},
	"str.replace str.replace_all":                                    {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "pattern value * literal n"},
	"str.extract":                                                    {Gives: frames.GivesString, Nulls: frames.NullsMayGrow, Params: "pattern group_index"},
	"str.contains str.starts_with str.ends_with":                     {Gives: frames.GivesBool, Nulls: frames.NullsPass, Params: "pattern * literal"},
	"str.len_chars str.len_bytes":                                    {Gives: givesCount, Nulls: frames.NullsPass, Values: frames.CountsFrom(0)},
	"str.count_matches":                                              {Gives: givesCount, Nulls: frames.NullsPass, Params: "pattern * literal"},
	"str.split":                                                      {Gives: listOfStrings, Nulls: frames.NullsPass, Params: "by"},
	"str.join":                                                       {Gives: frames.GivesString, Nulls: frames.NeverNull, Reach: frames.Aggregate, Params: "delimiter"},

	"dt.year dt.iso_year dt.millisecond dt.microsecond": {Gives: givesInt32, Nulls: frames.NullsPass},
	"dt.quarter":                        {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesBetween(1, 4)},
	"dt.month":                          {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesBetween(1, 12)},
	"dt.week":                           {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesBetween(1, 53)},
	"dt.weekday":                        {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesBetween(1, 7)},
	"dt.day":                            {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesBetween(1, 31)},
	"dt.hour":                           {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesBetween(0, 23)},
	"dt.minute dt.second":               {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesBetween(0, 59)},
	"dt.ordinal_day":                    {Gives: frames.Gives(contract.Int16), Nulls: frames.NullsPass, Values: frames.GivesBetween(1, 366)},
	"dt.date":                           {Gives: frames.GivesDate, Nulls: frames.NullsPass},
	"dt.time":                           {Gives: frames.Gives(contract.TimeNano), Nulls: frames.NullsPass},
	"dt.month_start dt.month_end":       {Gives: frames.SameAsInput, Nulls: frames.NullsPass},
	"dt.truncate dt.round dt.offset_by": {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Params: "every by"},
	"dt.strftime dt.to_string":          {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "format"},
	"dt.epoch":                          {Nulls: frames.NullsPass, Params: "time_unit"},
	"dt.total_days dt.total_hours dt.total_minutes dt.total_seconds dt.total_milliseconds": {Gives: frames.GivesInt64, Nulls: frames.NullsPass},

	"list.len list.n_unique":                 {Gives: givesCount, Nulls: frames.NullsPass, Values: frames.CountsFrom(0)},
	"list.first list.last list.min list.max": {Gives: elementOf, Nulls: frames.NullsMayGrow},
	"list.get":                               {Gives: elementOf, Nulls: frames.NullsMayGrow, Params: "index * null_on_oob"},
	"list.sort list.unique list.reverse":     {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Params: "* descending maintain_order"},
	"list.drop_nulls":                        {Gives: withoutNullElements, Nulls: frames.NullsPass},
	"list.contains":                          {Gives: frames.GivesBool, Params: "item"},
	"list.join":                              {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "separator"},
}

func listOfStrings(*frames.Column) contract.Type {
	return contract.ListOf(contract.Column{Type: contract.Of(contract.String)})
}

func withoutNullElements(c *frames.Column) contract.Type {
	if !c.Is(contract.List) {
		return contract.Type{}
	}
	return contract.ListOf(contract.Column{Type: elementOf(c)})
}
