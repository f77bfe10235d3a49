package sqlflow

import (
	"cmp"
	"maps"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

const ofInfinity = "may be null for an infinite date"

var postgreSQL = dialect{
	Dialect: sql.PostgreSQL,
	types:   postgreSQLTypes(),
	inputs: []contract.Kind{
		contract.Bool, contract.Int16, contract.Int32, contract.Int64, contract.Float32, contract.Float64, contract.Decimal, contract.String,
		contract.Binary, contract.UUID, contract.Date32, contract.Time, contract.TimestampMicro, contract.TimestampMicroUTC, contract.List,
	},
	words: byName([]tableRow[contract.Type]{
		{date, "current_date"}, {zoned, "current_timestamp"}, {naive, "localtimestamp"}, {contract.Of(contract.Time), "localtime"},
		{text, "current_user current_role session_user user current_catalog"}, {contract.Type{}, "current_time current_schema system_user"},
	}),
	// The system columns, and the forms that normalize() takes as bare words.
	hidden:       strings.Fields("ctid xmin xmax cmin cmax tableoid nfc nfd nfkc nfkd"),
	valuesColumn: "column",
	functions: overloads([]functionRow{
		{behavior{nulls: withAny}, "+ -", "n:first nn:common di:date dv:timestamp tv:first vv:interval"},
		{behavior{nulls: withAny}, "-", "dd:int tt:interval"},
		// A division by zero is an error.
		{behavior{nulls: withAny}, "* /", "nn:common vn:interval"},
		{behavior{nulls: withAny}, "*", "nv:interval"},
		{behavior{nulls: withAny}, "% mod", "ll:common cl:number"},
		{behavior{nulls: withAny}, "abs", "n:first"},
		{behavior{nulls: withAny}, "round trunc", "ci:number li:number"},
		{behavior{nulls: withAny}, "round trunc ceil ceiling floor sign sqrt exp ln log", "w:float8 n:number"},
		{behavior{nulls: withAny}, "^ pow power", "ww:float8 nn:number"},

		{behavior{nulls: withAny}, "lower upper initcap trim ltrim rtrim btrim reverse md5", "s:text"},
		{behavior{nulls: withAny}, "trim ltrim rtrim btrim", "ss:text"},
		{behavior{nulls: withAny}, "replace translate regexp_replace", "sss:text"},
		{behavior{nulls: withAny}, "substr substring", "si:text sii:text"},
		{behavior{nulls: withAny}, "left right repeat", "si:text"},
		{behavior{nulls: withAny}, "lpad rpad", "si:text sis:text"},
		{behavior{nulls: withAny}, "split_part", "ssi:text"},
		// With an array on one side, || passes over a null.
		{behavior{nulls: withAny}, "||", "ss:text sn:text ns:text sd:text"},
		{behavior{nulls: never}, "concat", "_*:text"},
		{behavior{nulls: withFirst}, "concat_ws", "s_*:text"},
		{behavior{nulls: withAny}, "length char_length character_length octet_length ascii", "s:int"},
		{behavior{nulls: withAny}, "strpos position", "ss:int"},
		{behavior{nulls: withAny}, "~~ !~~ ~~* !~~* ~ !~ ~* !~* starts_with", "ss:bool"},
		{behavior{nulls: sometimes, why: "is null where it finds nothing"}, "substring", "ss:text"},
		{behavior{nulls: sometimes, why: "is null where it finds nothing"}, "->>", "_s:text _i:text"},

		{behavior{nulls: withAny}, "date_trunc", "ud:timestamptz ut:second"},
		{behavior{nulls: withAny, why: ofInfinity}, "date_part", "ud:float8 ut:float8"},
		{behavior{nulls: withAny, why: ofInfinity}, "extract", "sd:number st:number sv:number"},
		{behavior{nulls: withAny, why: "may be null for an infinite date or an empty format"}, "to_char", "ds:text ts:text"},
		{behavior{nulls: withAny}, "to_date", "ss:date"},
		{behavior{nulls: withAny}, "to_timestamp", "ss:timestamptz w:timestamptz"},
		{behavior{nulls: withAny}, "make_date", "iii:date"},

		{behavior{nulls: withAll}, "greatest least", "_*:common"},
		{behavior{nulls: never}, "now transaction_timestamp statement_timestamp", ":timestamptz"},
		{behavior{nulls: never}, "gen_random_uuid", ":uuid"},
		{behavior{nulls: never}, "random pi", ":float8"},
		{behavior{nulls: withAny}, "cardinality", "a:int"},

		{behavior{nulls: never, role: folds}, "count_star", ":bigint"},
		{behavior{nulls: never, role: folds}, "count", "_:bigint"},
		{behavior{nulls: withAny, role: picks}, "min max", "n:first s:text d:date t:first"},
		{behavior{nulls: withAny, role: folds}, "sum", "i:bigint l:number n:first"},
		{behavior{nulls: withAny, role: folds}, "avg stddev_pop var_pop", "l:number w:float8 n:number"},
		{behavior{nulls: withAny, role: folds}, "bool_and bool_or every", "b:bool"},
		{behavior{nulls: withAny, role: folds}, "string_agg", "ss:text"},
		{behavior{nulls: collects, role: folds}, "array_agg json_agg jsonb_agg", "_:unknown"},
		{behavior{nulls: sometimes, role: folds, why: "is null for fewer than two rows"}, "stddev stddev_samp variance var_samp", "l:number w:float8 n:number"},

		{behavior{nulls: withAny, role: windows}, "row_number rank dense_rank", ":bigint"},
		{behavior{nulls: withAny, role: windows}, "percent_rank cume_dist", ":float8"},
		{behavior{nulls: withAny, role: windows}, "ntile", "i:int"},
		{behavior{nulls: withAny, role: windows}, "lag lead", "_:first _i:first nin:shifted sis:text"},
		{behavior{nulls: withAny, role: windows}, "nth_value", "_i:first"},
		{behavior{nulls: withAny, role: picks}, "first_value last_value", "_:first"},
	}),
}

func postgreSQLTypes() map[string]contract.Type {
	types := map[string]contract.Type{"timestamp with time zone": zoned, "character varying": text, "char varying": text}
	maps.Copy(types, byName([]tableRow[contract.Type]{
		{boolean, "boolean bool"}, {contract.Of(contract.Int16), "smallint int2"}, {integer, "int integer int4"}, {whole, "bigint int8"},
		{contract.Of(contract.Float32), "real float4"}, {double, "double float float8"}, {someNumber, "decimal dec numeric"},
		{text, "text varchar"}, {contract.Of(contract.Binary), "bytea"}, {contract.Of(contract.UUID), "uuid"},
		{date, "date"}, {contract.Of(contract.Time), "time"}, {naive, "timestamp"}, {zoned, "timestamptz"}, {someInterval, "interval"},
	}))
	return types
}

// rowFunctions are the built-in functions that take a whole row, and so can follow a table's name as a column does.
var rowFunctions = strings.Fields(`count concat to_json to_jsonb row_to_json json_build_array jsonb_build_array pg_typeof pg_column_size
	num_nulls num_nonnulls quote_literal quote_nullable record_out record_send hash_record any_value min max`)

// postgreSQLName gives the name of an item without an alias, or "" if it is not known.
func postgreSQLName(e *sql.Expr) string {
	name, isOwn := ownName(e)
	switch {
	case isOwn:
		return name
	case e.Class == sql.Case:
		return "case"
	case e.Class == sql.Interval:
		return "interval"
	case e.Class == sql.Cast, e.Class == sql.Collate, e.Op == sql.Index, e.Op == sql.Slice, e.Op == sql.Boolean, e.Op == sql.OtherConstant:
		return "" // It is named after a type.
	}
	return "?column?"
}

// ownName gives the name that an expression also lends to a cast or a CASE around it.
func ownName(e *sql.Expr) (name string, isOwn bool) {
	isCall := e.Class == sql.Function || e.Class == sql.Window
	switch {
	case e.Class == sql.Column:
		return e.Path[len(e.Path)-1].Text, true
	case e.Class == sql.Cast && e.Type.Span.IsZero(), e.Op == sql.Coalesce, e.Op == sql.Grouping, isCall && e.Form == sql.Call:
		return cmp.Or(map[sql.Op]string{sql.Coalesce: "coalesce", sql.Grouping: "grouping"}[e.Op], strings.TrimSuffix(e.Name, "_star")), true
	case isCall && e.Form == sql.Special:
		return specialNames[e.Name], true
	case e.Class == sql.Cast, e.Class == sql.Collate, e.Op == sql.Index, e.Op == sql.Slice:
		return ownName(e.Args[0])
	case e.Class == sql.Case:
		return ownName(e.Args[len(e.Args)-1])
	case e.Op == sql.Field:
		return e.Args[1].Name, true
	case e.Op == sql.Exists:
		return "exists", true
	case e.Op == sql.OneValue, e.Op == sql.AllRows, e.Op == sql.Unpack:
		return "", true
	}
	return "", false
}

var specialNames = map[string]string{
	"date_part": "extract", "trim": "btrim", "ltrim": "ltrim", "rtrim": "rtrim", "position": "position", "overlay": "overlay",
	"timezone": "timezone", "list_value": "array", "row": "row",
}

// postgreSQLSeries follows generate_series, and unnest of one array.
func (f *flow) postgreSQLSeries(item *sql.From, s *scope) (out relation) {
	call := item.Function
	args := f.evalAll(call.Args, s)
	var v *facts.Column
	switch {
	case call.Name == "generate_series" && f.dialect.common(args).Kind == contract.Int16:
		v = withType(certain(args...), someNumber)
	case call.Name == "generate_series" && isNumeric(f.dialect.common(args)):
		v = withType(certain(args...), withoutDigits(f.dialect.common(args)))
	case call.Name == "generate_series":
		v = certain(args...)
	case len(args) == 1 && args[0].Type.Kind == contract.List:
		v = f.element(args[0], call)
		v = withType(v, withoutDigits(v.Type))
	default:
		return relation{open: true}
	}
	out.add(f.newColumn(cmp.Or(item.Alias.Text, call.Name), v))
	if item.Ordinality {
		out.add(f.newColumn("ordinality", withType(neverNull, whole)))
	}
	return out
}
