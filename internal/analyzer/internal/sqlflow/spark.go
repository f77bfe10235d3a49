package sqlflow

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// These are errors in ANSI mode, and nulls without it.
const (
	overflows     = "may be null for a decimal that overflows"
	dividesByZero = "may be null for a divisor of zero"
	cannotRead    = "may be null for text that it cannot read"
)

// spark states only what holds both with and without ANSI mode.
var spark = dialect{
	Dialect: sql.Spark,
	types: byName([]tableRow[contract.Type]{
		{boolean, "boolean"}, {contract.Of(contract.Int8), "tinyint byte"}, {contract.Of(contract.Int16), "smallint short"},
		{integer, "int integer"}, {whole, "bigint long"}, {contract.Of(contract.Float32), "float real"}, {double, "double"},
		{someNumber, "decimal dec numeric"}, {text, "string varchar char character"}, {contract.Of(contract.Binary), "binary"},
		{date, "date"}, {zoned, "timestamp timestamp_ltz"}, {naive, "timestamp_ntz"}, {someInterval, "interval"},
	}),
	// A table widens the other kinds when it stores them, or Spark shows them as something else.
	inputs: []contract.Kind{
		contract.Bool, contract.Int32, contract.Int64, contract.Float32, contract.Float64, contract.Decimal, contract.String, contract.Binary,
		contract.Date32, contract.TimestampMicro, contract.TimestampMicroUTC, contract.List, contract.Map, contract.Struct,
	},
	words: byName([]tableRow[contract.Type]{
		{date, "current_date"}, {zoned, "current_timestamp"}, {text, "current_user session_user user"}, {contract.Type{}, "current_time grouping__id"},
	}),
	// GROUP BY window(…) adds these. So may any name that starts with an underscore be a table's metadata.
	hidden:       strings.Fields("window session_window"),
	valuesColumn: "col",
	functions: overloads([]functionRow{
		{behavior{nulls: withAny}, "+ -", "n:first ww:common nn:added di:date tv:first"},
		{behavior{nulls: withAny}, "-", "dd:interval tt:interval"},
		{behavior{nulls: withAny}, "+ -", "dv:unknown"},
		{behavior{nulls: withAny}, "*", "ww:common nn:multiplied"},
		{behavior{nulls: withAny, why: dividesByZero, divides: true}, "/", "ww:double nn:number"},
		{behavior{nulls: withAny, why: dividesByZero, divides: true}, "% mod pmod", "ww:common nn:number"},
		{behavior{nulls: withAny, why: dividesByZero, divides: true}, "div", "ll:bigint"},
		{behavior{nulls: withAny}, "abs", "n:first"},
		{behavior{nulls: withAny}, "round bround", "w:first wi:first n:number ni:number"},
		{behavior{nulls: withAny}, "ceil ceiling floor", "w:bigint n:number"},
		{behavior{nulls: withAny}, "sqrt cbrt exp sin cos tan degrees radians sign signum", "n:double"},
		{behavior{nulls: withAny}, "pow power", "nn:double"},
		{behavior{nulls: sometimes, why: "is null for a number that is not positive"}, "ln log10 log2", "n:double"},
		{behavior{nulls: sometimes, why: "is null for a divisor of zero"}, "try_divide", "ww:double nn:number"},

		{behavior{nulls: withAny}, "lower upper lcase ucase initcap trim ltrim rtrim btrim reverse md5 sha1", "s:string"},
		{behavior{nulls: withAny}, "trim ltrim rtrim btrim replace", "ss:string"},
		{behavior{nulls: withAny}, "replace translate regexp_replace", "sss:string"},
		{behavior{nulls: withAny}, "substr substring", "si:string sii:string"},
		{behavior{nulls: withAny}, "left right repeat", "si:string"},
		{behavior{nulls: withAny}, "lpad rpad", "si:string sis:string"},
		{behavior{nulls: withAny}, "split_part substring_index regexp_extract", "ssi:string"},
		{behavior{nulls: withAny}, "||", "ss:string sn:string ns:string"},
		{behavior{nulls: withAny}, "concat", "s*:string"},
		{behavior{nulls: withFirst}, "concat_ws", "s_*:string"},
		{behavior{nulls: withAny}, "length len char_length character_length octet_length ascii", "s:int"},
		{behavior{nulls: withAny}, "instr locate position levenshtein", "ss:int"},
		{behavior{nulls: withAny}, "~~ !~~ ~~* !~~* rlike regexp_like contains startswith endswith", "ss:boolean"},
		{behavior{nulls: withAny}, "split", "ss:strings"},
		{behavior{nulls: sometimes, why: "is null where it finds nothing"}, "get_json_object", "ss:string"},

		{behavior{nulls: withAny}, "year quarter month day dayofmonth dayofweek dayofyear weekday weekofyear hour minute second", "d:int t:int"},
		{behavior{nulls: withAny}, "extract date_part", "ud:int ut:int"},
		{behavior{nulls: withAny}, "date_trunc", "ud:timestamp ut:timestamp"},
		{behavior{nulls: withAny}, "date_add dateadd date_sub add_months", "di:date ti:date"},
		{behavior{nulls: withAny}, "datediff date_diff", "dd:int tt:int dt:int td:int"},
		{behavior{nulls: withAny}, "timestampdiff", "utt:bigint"},
		{behavior{nulls: withAny}, "last_day to_date", "d:date t:date"},
		{behavior{nulls: withAny}, "date_format", "ds:string ts:string"},
		{behavior{nulls: withAny}, "months_between", "dd:double tt:double"},
		{behavior{nulls: withAny, why: cannotRead}, "to_date", "s:date ss:date"},
		{behavior{nulls: withAny, why: cannotRead}, "to_timestamp", "s:timestamp ss:timestamp"},
		{behavior{nulls: withAny, why: cannotRead}, "trunc", "ds:date ts:date"},

		{behavior{nulls: withAll}, "greatest least", "__*:common"},
		{behavior{nulls: never}, "current_date curdate", ":date"},
		{behavior{nulls: never}, "current_timestamp now", ":timestamp"},
		{behavior{nulls: never}, "uuid", ":string"},
		{behavior{nulls: never}, "hash", "_*:int"},
		{behavior{nulls: never}, "xxhash64", "_*:bigint"},
		{behavior{nulls: never}, "isnull isnotnull", "_:boolean"},
		{behavior{nulls: never}, "array", "_*:items"},
		{behavior{nulls: never}, "struct", "_*:unknown"},
		{behavior{nulls: withAny}, "array_size", "a:int"},

		{behavior{nulls: never, role: folds}, "count_star", ":bigint"},
		{behavior{nulls: never, role: folds}, "count approx_count_distinct", "_:bigint"},
		{behavior{nulls: never, role: folds}, "count_if", "b:bigint"},
		{behavior{nulls: never, role: folds}, "collect_list collect_set array_agg", "_:collected"},
		{behavior{nulls: withAny, role: picks}, "min max first last any_value first_value last_value", "_:first"},
		{behavior{nulls: withAny, role: picks}, "min_by max_by", "__:first"},
		{behavior{nulls: withAny, role: folds}, "sum", "l:bigint w:double"},
		{behavior{nulls: withAny, role: folds, why: overflows}, "sum", "n:summed"},
		{behavior{nulls: withAny, role: folds}, "avg mean", "w:double"},
		{behavior{nulls: withAny, role: folds, why: overflows}, "avg mean", "n:averaged"},
		{behavior{nulls: withAny, role: folds}, "stddev_pop var_pop median", "n:double"},
		{behavior{nulls: withAny, role: folds}, "bool_and bool_or every", "b:boolean"},
		{behavior{nulls: sometimes, role: folds, why: "is null for fewer than two rows"}, "stddev stddev_samp variance var_samp", "n:double"},

		{behavior{nulls: withAny, role: windows}, "row_number rank dense_rank", ":int"},
		{behavior{nulls: withAny, role: windows}, "percent_rank cume_dist", ":double"},
		{behavior{nulls: withAny, role: windows}, "ntile", "i:int"},
		{behavior{nulls: withAny, role: windows}, "lag lead", "_:first _i:first wiw:first sis:string"},
		{behavior{nulls: withAny, role: windows}, "nth_value", "_i:first"},
	}),
}

// generator is a function that makes a row of each item of a list or a map.
type generator struct {
	// numbered adds the item's position, and outer a row of nulls where there is no item.
	listed, numbered, outer bool
}

var generators = map[string]generator{
	"explode": {listed: true}, "explode_outer": {listed: true, outer: true},
	"posexplode": {listed: true, numbered: true}, "posexplode_outer": {listed: true, numbered: true, outer: true},
}

// sparkDecimal gives the type of arithmetic on decimals, unless it has too many digits, which a setting then rounds.
func sparkDecimal(operation string, written []*sql.Expr, args []*facts.Column) contract.Type {
	var before, after [2]int
	for i, arg := range args {
		var isExact bool
		before[i], after[i], isExact = digitsOf(arg.Type)
		switch {
		case args[0].Type.Kind == contract.Float64 || args[len(args)-1].Type.Kind == contract.Float64:
			return double
		case !isExact:
			return someNumber
		case written[i].Op == sql.Integer:
			before[i] = max(len(strings.TrimLeft(written[i].Name, "-0")), 1)
		case arg.Type.Kind.IsInteger() && written[i].Class != sql.Column:
			return someNumber // Spark may take it for a literal, of which only the digits count.
		}
	}
	switch operation {
	case "summed":
		return decimalType(min(before[0]+after[0]+10, contract.MaxPrecision), after[0])
	case "averaged":
		return decimalType(before[0]+after[0]+4, after[0]+4)
	case "multiplied":
		return decimalType(before[0]+before[1]+after[0]+after[1]+1, after[0]+after[1])
	}
	scale := max(after[0], after[1])
	return decimalType(max(before[0], before[1])+scale+1, scale)
}
