package frames

import "github.com/lakepact/lakepact/contract"

var (
	givesCount = always(contract.UInt32)
	givesInt8  = always(contract.Int8)
	givesInt32 = always(contract.Int32)
)

// polarsRules are the methods of an expression that need no code of their own.
var polarsRules = map[string]rule{
	"abs neg":                               {gives: sameIf(contract.Kind.IsNumber), nulls: strict},
	"floor ceil sign":                       {gives: sameIf(isPlainNumber), nulls: strict},
	"round":                                 {gives: sameIf(isPlainNumber), nulls: strict, params: "decimals mode"},
	"sqrt cbrt exp log10 log1p sin cos tan": {gives: polarsFloat, nulls: strict},
	"log":                                   {gives: forNumbers(contract.Float64), nulls: strict, params: "base"},
	"is_nan is_not_nan is_finite is_infinite": {gives: givesBool, nulls: strict},
	"hash": {gives: always(contract.UInt64), nulls: never, params: "seed"},

	"sum":                           {gives: polarsSum, nulls: never, reach: aggregate},
	"mean median":                   {gives: polarsFloat, nulls: needsValue, reach: aggregate},
	"quantile":                      {gives: forNumbers(contract.Float64), nulls: needsValue, reach: aggregate, params: "quantile interpolation"},
	"std var":                       {gives: polarsFloat, nulls: needsTwo, reach: aggregate, params: "ddof"},
	"min max first last":            {gives: same, nulls: needsValue, reach: aggregate, picks: true},
	"count len n_unique null_count": {gives: givesCount, nulls: never, reach: aggregate},
	"any all":                       {gives: givesBool, nulls: never, reach: aggregate},
	"implode":                       {gives: listOf, nulls: never, reach: aggregate},

	"cum_sum":         {gives: polarsSum, nulls: strict, reach: window, params: "* reverse"},
	"cum_min cum_max": {gives: sameIf(isPlainNumber), nulls: strict, reach: window, params: "* reverse"},
	"cum_count":       {gives: givesCount, nulls: never, reach: window, params: "* reverse"},
	"diff":            {gives: polarsDifference, nulls: needsNeighbour, reach: window, params: "n"},
	"pct_change":      {gives: forNumbers(contract.Float64), nulls: needsNeighbour, reach: window, params: "n"},
	"is_unique is_duplicated is_first_distinct is_last_distinct": {gives: givesBool, nulls: never, reach: window},
	"forward_fill backward_fill":                                 {gives: same, nulls: strict, reach: window, picks: true, params: "limit"},
	"sort reverse":                                               {gives: same, nulls: strict, reach: window, picks: true, params: "* descending nulls_last"},
	"rolling_mean rolling_std rolling_median":                    {gives: forNumbers(contract.Float64), reach: window, params: "window_size * min_samples center"},
	"rolling_sum rolling_min rolling_max":                        {gives: sameIf(isWide), reach: window, params: "window_size * min_samples center"},

	"unique":                         {gives: same, nulls: strict, reach: resizing, picks: true, params: "* maintain_order"},
	"head tail limit top_k bottom_k": {gives: same, nulls: strict, reach: resizing, picks: true, params: "n k"},
	"mode":                           {gives: same, nulls: strict, reach: resizing, picks: true},
	"explode":                        {gives: elementOf, reach: resizing},

	"str.to_lowercase str.to_uppercase str.to_titlecase str.reverse": {gives: givesString, nulls: strict},
	"str.strip_chars str.strip_chars_start str.strip_chars_end":      {gives: givesString, nulls: strict, params: "characters"},
	"str.strip_prefix str.strip_suffix":                              {gives: givesString, nulls: strict, params: "affix"},
	"str.head str.tail str.zfill":                                    {gives: givesString, nulls: strict, params: "n"},
	"str.pad_start str.pad_end":                                      {gives: givesString, nulls: strict, params: "length fill_char"},
	"str.slice":                                                      {gives: givesString, nulls: strict, params: "offset length"},
	"str.replace str.replace_all":                                    {gives: givesString, nulls: strict, params: "pattern value * literal n"},
	"str.extract":                                                    {gives: givesString, nulls: fallible, params: "pattern group_index"},
	"str.contains str.starts_with str.ends_with":                     {gives: givesBool, nulls: strict, params: "pattern * literal"},
	"str.len_chars str.len_bytes":                                    {gives: givesCount, nulls: strict},
	"str.count_matches":                                              {gives: givesCount, nulls: strict, params: "pattern * literal"},
	"str.split":                                                      {gives: listOfStrings, nulls: strict, params: "by"},
	"str.join":                                                       {gives: givesString, nulls: never, reach: aggregate, params: "delimiter"},

	"dt.year dt.iso_year dt.millisecond dt.microsecond":                         {gives: givesInt32, nulls: strict},
	"dt.quarter dt.month dt.week dt.weekday dt.day dt.hour dt.minute dt.second": {gives: givesInt8, nulls: strict},
	"dt.ordinal_day":                    {gives: always(contract.Int16), nulls: strict},
	"dt.date":                           {gives: givesDate, nulls: strict},
	"dt.time":                           {gives: always(contract.TimeNano), nulls: strict},
	"dt.month_start dt.month_end":       {gives: same, nulls: strict},
	"dt.truncate dt.round dt.offset_by": {gives: same, nulls: strict, params: "every by"},
	"dt.strftime dt.to_string":          {gives: givesString, nulls: strict, params: "format"},
	"dt.epoch":                          {nulls: strict, params: "time_unit"},
	"dt.total_days dt.total_hours dt.total_minutes dt.total_seconds dt.total_milliseconds": {gives: givesInt64, nulls: strict},

	"list.len list.n_unique":                 {gives: givesCount, nulls: strict},
	"list.first list.last list.min list.max": {gives: elementOf, nulls: fallible},
	"list.get":                               {gives: elementOf, nulls: fallible, params: "index * null_on_oob"},
	"list.sort list.unique list.reverse":     {gives: same, nulls: strict, params: "* descending maintain_order"},
	"list.contains":                          {gives: givesBool, params: "item"},
	"list.join":                              {gives: givesString, nulls: strict, params: "separator"},
}

func isWide(k contract.Kind) bool { return k == contract.Int64 || k == contract.Float64 }

func listOfStrings(*column) contract.Type {
	return contract.ListOf(contract.Column{Type: contract.Of(contract.String)})
}
