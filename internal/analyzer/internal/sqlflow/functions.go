package sqlflow

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

// nullRule says when a function's result is null. The tests run every row of
// the tables below on DuckDB.
type nullRule uint8

const (
	// unlisted is unknown.
	unlisted nullRule = iota
	// withAny is null exactly where an argument is. An aggregate may be, and is null for no rows.
	withAny
	// withFirst is null exactly where its first argument is.
	withFirst
	// withAll is null only where every argument is.
	withAll
	// withSome is null only where an argument is, and withAllAtMost only where every one is. Either may have a value there too.
	withSome
	withAllAtMost
	never
	// sometimes is null for some arguments that are not, and for any that is.
	sometimes
	// collects is an aggregate that is null only for no rows.
	collects
)

type scalarRule struct {
	nulls nullRule
	// why completes "name() …" for the rule sometimes.
	why string
	// finite marks a function that is also null for an infinite date.
	finite bool
	// finiteWith is a number of arguments with which it is so, if it is not with every number.
	finiteWith int
	// labelled marks a function whose first of several arguments is a unit or a zone, and no date.
	labelled bool
	// writes marks one that may put text together, without result saying so.
	writes bool
	// result is the type, where narrowing or unnest needs it.
	result contract.Type
	values facts.Values
}

var (
	whole    = contract.Of(contract.Int64)
	text     = contract.Of(contract.String)
	fullList = contract.ListOf(contract.Column{})
	someList = contract.ListOf(contract.Column{Nullable: true})
)

type tableRow[Rule any] struct {
	rule  Rule
	names string
}

func byName[Rule any](rows []tableRow[Rule]) map[string]Rule {
	rules := map[string]Rule{}
	for _, row := range rows {
		for name := range strings.FieldsSeq(row.names) {
			rules[name] = row.rule
		}
	}
	return rules
}

// scalars has the everyday functions, with what probes cannot show: a result's type, or the rule of one that needs constants.
var scalars = byName([]tableRow[scalarRule]{
	// A division by zero gives an infinity or an error, never a null.
	{scalarRule{nulls: withAny}, `+ - * / // % ** ^ @ & | ~ << >> add subtract multiply divide mod xor
		abs sign ceil ceiling floor round round_even roundbankers trunc even sqrt cbrt exp ln log log2 log10 pow power gcd lcm
		sin cos tan cot asin acos atan atan2 sinh cosh tanh degrees radians isnan isinf isfinite bit_count`},
	{scalarRule{nulls: withAny}, `~~ !~~ ~~* !~~* ~~~ ^@ like_escape not_like_escape ilike_escape not_ilike_escape
		starts_with ends_with prefix suffix contains regexp_matches regexp_full_match regexp_extract regexp_extract_all icu_sort_key to_base
		ascii unicode ord repeat hex to_hex unhex base64 to_base64 from_base64 encode
		levenshtein damerau_levenshtein jaro_similarity jaro_winkler_similarity jaccard hamming`},
	{scalarRule{nulls: withAny, result: text}, `lower upper lcase ucase trim ltrim rtrim lpad rpad left right substr substring
		replace translate reverse regexp_replace regexp_escape split_part strip_accents nfc_normalize chr
		md5 sha1 sha256 url_encode url_decode format printf`},
	{scalarRule{nulls: withAny, result: whole, values: ranges.AtLeast(0)}, `length len strlen char_length character_length length_grapheme
		octet_length bit_length strpos instr position cardinality`},
	{scalarRule{nulls: withAny, writes: true}, `||`},
	{scalarRule{nulls: withAny, labelled: true}, `date_trunc datetrunc`},
	{scalarRule{nulls: withAny, labelled: true, finiteWith: 1}, `timezone`},
	{scalarRule{nulls: withAny, finiteWith: 3}, `time_bucket`},
	{scalarRule{nulls: withAny}, `strftime strptime date_add to_timestamp
		make_date make_time make_timestamp make_timestamptz
		to_years to_quarters to_months to_weeks to_days to_hours to_minutes to_seconds to_milliseconds to_microseconds`},
	{scalarRule{nulls: withAny, finite: true, labelled: true}, `date_part datepart date_diff datediff date_sub datesub`},
	{scalarRule{nulls: withAny, finite: true}, `age last_day dayname monthname
		year isoyear decade century millennium quarter month week weekofyear yearweek day dayofmonth hour minute second millisecond microsecond
		epoch epoch_ms epoch_us epoch_ns`},
	{scalarRule{nulls: withAny, finite: true, result: whole, values: ranges.WeekdayFromZero}, `dayofweek weekday`},
	{scalarRule{nulls: withAny, finite: true, result: whole, values: ranges.WeekdayFromOne}, `isodow`},
	{scalarRule{nulls: withAny, finite: true, result: whole, values: ranges.DayOfYear}, `dayofyear`},
	{scalarRule{nulls: withAny}, `list_contains array_contains list_has array_has list_has_any list_has_all array_length
		list_slice array_slice list_unique map_keys map_values map_entries map_contains`},
	{scalarRule{nulls: withAny, result: fullList}, `range generate_series list_distinct array_distinct`},
	{scalarRule{nulls: withAny, result: someList}, `list_sort list_reverse_sort array_sort flatten`},
	{scalarRule{nulls: withFirst, result: fullList}, `string_split str_split split string_to_array
		string_split_regex str_split_regex regexp_split_to_array`},
	{scalarRule{nulls: withFirst, result: someList}, `list_transform list_apply array_transform array_apply apply list_filter array_filter filter`},
	{scalarRule{nulls: withFirst, result: text}, `concat_ws`},
	{scalarRule{nulls: withAll}, `greatest least`},
	{scalarRule{nulls: never, writes: true}, `concat`},
	{scalarRule{nulls: never}, `hash typeof row array_value pi random uuid uuidv4 uuidv7 gen_random_uuid
		now today current_date get_current_timestamp transaction_timestamp json_object json_array`},
	{scalarRule{nulls: sometimes, why: "is null for text that it cannot read"}, `try_strptime`},
	{scalarRule{nulls: sometimes, why: "is null where it finds nothing"}, `->> json_extract json_extract_string json_extract_path
		json_extract_path_text map_extract_value`},
})

type aggregation struct {
	nulls nullRule
	why   string
	// picks marks an aggregate that, given this many arguments, returns one of the first one's values.
	picks     bool
	arguments int
	// seesNulls marks one that may give a null from among other values.
	seesNulls bool
}

var aggregates = byName([]tableRow[aggregation]{
	{aggregation{nulls: never}, `count count_star approx_count_distinct regr_count`},
	{aggregation{nulls: withAny, picks: true, arguments: 1}, `min max any_value mode`},
	{aggregation{nulls: withAny, picks: true, arguments: 1, seesNulls: true}, `first last arbitrary`},
	{aggregation{nulls: withAny, picks: true, arguments: 2}, `arg_min arg_max argmin argmax min_by max_by`},
	{aggregation{nulls: withAny}, `sum fsum kahan_sum sumkahan avg favg mean product median mad quantile quantile_cont quantile_disc
		bool_and bool_or bit_and bit_or bit_xor count_if countif string_agg group_concat listagg
		stddev_pop var_pop covar_pop histogram bitstring_agg approx_quantile reservoir_quantile approx_top_k`},
	{aggregation{nulls: collects}, `list array_agg`},
	{aggregation{nulls: sometimes, why: "is null for fewer than two rows"}, `stddev stddev_samp variance var_samp covar_samp`},
	{aggregation{nulls: sometimes, why: "is null for too few rows"}, `skewness kurtosis`},
	{aggregation{}, `arg_max_null arg_max_nulls_last arg_min_null arg_min_nulls_last combine_aggr corr
		decimal_average entropy geomean geometric_mean histogram_exact json_group_array json_group_object json_group_structure
		kurtosis_pop lttb regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy sem
		sum_no_overflow variant_group_array variant_group_object wavg weighted_avg`},
})
