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
var rules = frames.RulesByName(map[string]frames.Rule{
	"abs":   {Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Abs)},
	"neg":   {Gives: frames.SameIf(contract.Kind.IsNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Negate)},
	"floor": {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Floor)},
	"ceil":  {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Ceil)},
	"sign":  {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Values: frames.Computes(ranges.Sign)},
	"round": {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsPass, Params: "decimals mode"},
	"sqrt":  {Gives: float, Nulls: frames.NullsPass, Values: frames.Computes(ranges.Sqrt)},
	"cbrt exp log10 log1p sin cos tan cot sinh cosh tanh arcsin arccos arctan degrees radians": {Gives: float, Nulls: frames.NullsPass},
	"log":                   {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NullsPass, Params: "base"},
	"round_sig_figs":        {Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NullsMayGrow, Params: "digits"},
	"eq_missing ne_missing": {Gives: frames.GivesBool, Nulls: frames.NeverNull, Params: "other"},
	"is_close":              {Gives: frames.GivesBool, Nulls: frames.NullsMayGrow, Params: "other * abs_tol rel_tol nans_equal"},
	"repeat_by":             {Gives: func(c *frames.Column) contract.Type { return listOf(c.Type) }, Params: "repeats"},
	"set_sorted":            {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Picks: true, Params: "* descending"},
	"is_nan is_not_nan is_finite is_infinite": {Gives: frames.GivesBool, Nulls: frames.NullsPass},
	"hash": {Gives: frames.Gives(contract.UInt64), Nulls: frames.NeverNull, Params: "seed"},

	"sum":                   {Gives: sum, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.Totals},
	"mean":                  {Gives: average, Nulls: frames.NeedsValue, Reach: frames.Aggregate, Values: frames.Computes(ranges.Mean)},
	"median":                {Gives: average, Nulls: frames.NeedsValue, Reach: frames.Aggregate},
	"quantile":              {Gives: frames.ForNumbers(contract.Float64), Nulls: frames.NeedsValue, Reach: frames.Aggregate, Params: "quantile interpolation"},
	"product":               {Gives: product, Reach: frames.Aggregate},
	"skew kurtosis entropy": {Gives: frames.ForNumbers(contract.Float64), Reach: frames.Aggregate, Params: "base * bias fisher normalize"},
	"nan_min nan_max":       {Gives: frames.SameAsInput, Nulls: frames.NeedsValue, Reach: frames.Aggregate},
	"get":                   {Gives: frames.SameAsInput, Reach: frames.Aggregate, Params: "index * null_on_oob"},
	"arg_min arg_max":       {Gives: givesCount, Reach: frames.Aggregate},
	"approx_n_unique":       {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Aggregate},
	"has_nulls":             {Gives: frames.GivesBool, Nulls: frames.NeverNull, Reach: frames.Aggregate},
	"std var":               {Gives: float, Nulls: frames.NeedsTwo, Reach: frames.Aggregate, Params: "ddof"},
	"min max first last":    {Gives: frames.SameAsInput, Nulls: frames.NeedsValue, Reach: frames.Aggregate, Picks: true, Params: "* ignore_nulls"},
	"count":                 {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.CountsValues},
	"len n_unique":          {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.CountsRows},
	"null_count":            {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.CountsFrom(0)},
	"any all":               {Gives: frames.GivesBool, Nulls: frames.NeverNull, Reach: frames.Aggregate},
	"implode":               {Gives: frames.ListOf, Nulls: frames.NeverNull, Reach: frames.Aggregate, Values: frames.Gathers},

	"cum_sum":                  {Gives: sum, Nulls: frames.NullsPass, Reach: frames.Window, Params: "* reverse", Values: frames.Computes(ranges.Sum)},
	"cum_count":                {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Window, Params: "* reverse", Values: frames.CountsFrom(0)},
	"diff":                     {Gives: difference, Nulls: frames.NeedsNeighbour, Reach: frames.Window, Params: "n"},
	"cum_min cum_max":          {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Params: "* reverse"},
	"cum_prod":                 {Gives: product, Nulls: frames.NullsPass, Reach: frames.Window, Params: "* reverse"},
	"pct_change":               {Gives: inexact, Nulls: frames.NeedsNeighbour, Reach: frames.Window, Params: "n"},
	"interpolate":              {Gives: interpolated, Nulls: frames.NoNewNulls, Reach: frames.Window},
	"arg_sort rle_id":          {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Window, Params: "* descending nulls_last", Values: frames.CountsFrom(0)},
	"peak_min peak_max":        {Gives: frames.GivesBool, Reach: frames.Window},
	"shuffle":                  {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true, Params: "seed"},
	"ewm_mean ewm_std ewm_var": {Gives: inexact, Reach: frames.Window, Params: "* com span half_life alpha adjust bias min_samples ignore_nulls"},
	"rolling_mean rolling_std rolling_var rolling_median": {Gives: inexact, Reach: frames.Window, Params: "window_size * min_samples center ddof"},
	"rolling_quantile":        {Gives: inexact, Reach: frames.Window, Params: "quantile interpolation window_size * min_samples center"},
	"rolling_sum":             {Gives: wideSum, Reach: frames.Window, Params: "window_size * min_samples center"},
	"rolling_min rolling_max": {Gives: frames.SameIf(frames.IsPlainNumber), Reach: frames.Window, Params: "window_size * min_samples center"},
	"is_unique is_duplicated is_first_distinct is_last_distinct": {Gives: frames.GivesBool, Nulls: frames.NeverNull, Reach: frames.Window},
	"forward_fill backward_fill":                                 {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true, Params: "limit"},
	"sort reverse":                                               {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Window, Picks: true, Params: "* descending nulls_last"},

	"unique":                            {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true, Params: "* maintain_order"},
	"mode drop_nans":                    {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true, Params: "* maintain_order"},
	"slice":                             {Gives: frames.SameAsInput, Nulls: frames.NullsMayGrow, Reach: frames.Resizing, Params: "offset length"},
	"gather_every":                      {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true, Params: "n offset"},
	"gather":                            {Gives: frames.SameAsInput, Reach: frames.Resizing, Params: "indices * null_on_oob"},
	"sample":                            {Gives: frames.SameAsInput, Reach: frames.Resizing, Params: "n * fraction with_replacement shuffle seed"},
	"arg_unique arg_true unique_counts": {Gives: givesCount, Nulls: frames.NeverNull, Reach: frames.Resizing},
	"explode list.explode":              {Gives: frames.ElementOf, Reach: frames.Resizing, Params: "* empty_as_null keep_nulls"},
	"head tail limit top_k bottom_k":    {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true, Params: "n k"},

	"str.to_lowercase str.to_uppercase str.to_titlecase str.reverse": {Gives: frames.GivesString, Nulls: frames.NullsPass},
	"str.strip_chars str.strip_chars_start str.strip_chars_end":      {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "characters"},
	"str.strip_prefix str.strip_suffix":                              {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "prefix suffix"},
	"str.head str.tail str.zfill":                                    {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "n"},
	"str.pad_start str.pad_end":                                      {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "length fill_char"},
	"str.slice":                                                      {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "offset length"},
	"str.replace str.replace_all":                                    {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "pattern value * literal n"},
	"str.extract":                                                    {Gives: frames.GivesString, Nulls: frames.NullsMayGrow, Params: "pattern group_index"},
	"str.contains str.starts_with str.ends_with":                     {Gives: frames.GivesBool, Nulls: frames.NullsPass, Params: "pattern * literal"},
	"str.len_chars str.len_bytes":                                    {Gives: givesCount, Nulls: frames.NullsPass, Values: frames.CountsFrom(0)},
	"str.count_matches":                                              {Gives: givesCount, Nulls: frames.NullsPass, Params: "pattern * literal"},
	"str.split":                                                      {Gives: listOfStrings, Nulls: frames.NullsPass, Params: "by * inclusive"},
	"str.extract_all":                                                {Gives: listOfStrings, Nulls: frames.NullsPass, Params: "pattern"},
	"str.contains_any":                                               {Gives: frames.GivesBool, Nulls: frames.NullsMayGrow, Params: "patterns * ascii_case_insensitive"},
	"str.replace_many":                                               {Gives: frames.GivesString, Nulls: frames.NullsMayGrow, Params: "patterns replace_with * ascii_case_insensitive"},
	"str.find":                                                       {Gives: givesCount, Nulls: frames.NullsMayGrow, Params: "pattern * literal"},
	"str.json_path_match":                                            {Gives: frames.GivesString, Nulls: frames.NullsMayGrow, Params: "json_path"},
	"str.normalize str.encode str.escape_regex":                      {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "form * encoding"},
	"str.join":                                                       {Gives: frames.GivesString, Nulls: frames.NeverNull, Reach: frames.Aggregate, Params: "delimiter"},

	"dt.year dt.iso_year dt.millisecond dt.microsecond dt.nanosecond dt.century dt.millennium": {Gives: givesInt32, Nulls: frames.NullsPass},
	"dt.quarter":                         {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.Quarter)},
	"dt.month":                           {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.Month)},
	"dt.week":                            {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.Week)},
	"dt.weekday":                         {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.WeekdayFromOne)},
	"dt.day":                             {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.DayOfMonth)},
	"dt.hour":                            {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.Hour)},
	"dt.minute dt.second":                {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.MinuteOrSecond)},
	"dt.ordinal_day":                     {Gives: frames.Gives(contract.Int16), Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.DayOfYear)},
	"dt.days_in_month":                   {Gives: givesInt8, Nulls: frames.NullsPass, Values: frames.GivesValues(ranges.DaysInMonth)},
	"dt.is_leap_year dt.is_business_day": {Gives: frames.GivesBool, Nulls: frames.NullsPass},
	"dt.add_business_days":               {Gives: frames.SameAsInput, Nulls: frames.NullsMayGrow, Params: "n * roll"},
	"dt.replace":                         {Gives: frames.SameAsInput, Params: "* year month day hour minute second microsecond"},
	"dt.date":                            {Gives: frames.GivesDate, Nulls: frames.NullsPass},
	"dt.time":                            {Gives: frames.Gives(contract.TimeNano), Nulls: frames.NullsPass},
	"dt.month_start dt.month_end":        {Gives: frames.SameAsInput, Nulls: frames.NullsPass},
	"dt.truncate dt.round dt.offset_by":  {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Params: "every by"},
	"dt.strftime dt.to_string":           {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "format"},
	"dt.total_days dt.total_hours dt.total_minutes dt.total_seconds dt.total_milliseconds dt.total_microseconds dt.total_nanoseconds": {Gives: frames.GivesInt64, Nulls: frames.NullsPass},

	"list.len list.n_unique":                           {Gives: givesCount, Nulls: frames.NullsPass, Values: frames.CountsFrom(0)},
	"list.first list.last list.min list.max":           {Gives: frames.ElementOf, Nulls: frames.NullsMayGrow},
	"list.get":                                         {Gives: frames.ElementOf, Nulls: frames.NullsMayGrow, Params: "index * null_on_oob"},
	"list.drop_nulls":                                  {Gives: withoutNullElements, Nulls: frames.NullsPass},
	"list.sort list.unique list.reverse":               {Gives: frames.SameAsInput, Nulls: frames.NullsPass, Params: "* descending nulls_last maintain_order"},
	"list.head list.tail list.gather_every list.shift": {Gives: anyElements, Nulls: frames.NullsMayGrow, Params: "n"},
	"list.slice":                                       {Gives: anyElements, Nulls: frames.NullsMayGrow, Params: "offset length"},
	"list.sum":                                         {Gives: ofElements(wideSum), Nulls: frames.NullsMayGrow},
	"list.mean list.median list.std list.var":          {Gives: ofElements(inexact), Nulls: frames.NullsMayGrow},
	"list.any list.all":                                {Gives: frames.GivesBool, Nulls: frames.NullsMayGrow},
	"list.arg_min list.arg_max":                        {Gives: givesCount, Nulls: frames.NullsMayGrow},
	"list.count_matches":                               {Gives: givesCount, Params: "element"},
	"list.join":                                        {Gives: frames.GivesString, Nulls: frames.NullsPass, Params: "separator"},
	"struct.json_encode":                               {Gives: frames.GivesString},
	"list.contains":                                    {Gives: frames.GivesBool, Params: "item"},
})

func listOfStrings(*frames.Column) contract.Type {
	return contract.ListOf(contract.Column{Type: contract.Of(contract.String)})
}

func withoutNullElements(c *frames.Column) contract.Type {
	if !c.Is(contract.List) {
		return contract.Type{}
	}
	return contract.ListOf(contract.Column{Type: frames.ElementOf(c)})
}

func anyElements(c *frames.Column) contract.Type { return listOf(frames.ElementOf(c)) }
