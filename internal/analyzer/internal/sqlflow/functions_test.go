package sqlflow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
)

// samples are awkward values of each type that the listed functions take.
var samples = []struct{ column, sqlType, values string }{
	{"i", "INTEGER", "1, 0, -2, 70"},
	{"b", "BIGINT", "1, 0, -2, 70"},
	{"d", "DOUBLE", "0.5, 0, -1e308, 'nan'"},
	{"m", "DECIMAL(9,2)", "0.5, 0, -2, 70"},
	{"s", "VARCHAR", "'day', '', '%d', 'UTC'"},
	{"inf", "TEXT", "'infinity', '-infinity', '2026-01-31', 'epoch'"},
	{"o", "BOOLEAN", "true, false, true, false"},
	{"x", "BLOB", "'a', '', 'b', 'c'"},
	{"dt", "DATE", "'2026-01-31', '0001-01-01', '1970-01-01', '9999-12-31'"},
	{"ts", "TIMESTAMP", "'2026-01-31', '0001-01-01', '1970-01-01', '9999-12-31'"},
	{"tz", "TIMESTAMP WITH TIME ZONE", "'2026-01-31', '0001-01-01', '1970-01-01', '9999-12-31'"},
	{"iv", "INTERVAL", "'1 day', '0 days', '-1 month', '1 hour'"},
	{"l", "INTEGER[]", "[1, 2], [], [NULL], [1, NULL]"},
	{"ll", "INTEGER[][]", "[[1]], [], [NULL], [[NULL]]"},
	{"t", "TIME", "'00:00', '24:00', '12:00', '00:00:01'"},
	{"ns", "TIMESTAMP_NS", "'2026-01-31', '1700-01-01', '1970-01-01', '2200-12-31'"},
	{"h", "HUGEINT", "1, 0, -2, 70"},
	{"f", "FLOAT", "0.5::FLOAT, 0, '-inf', 'nan'"},
	{"ls", "VARCHAR[]", "['year'], [], [NULL], ['%d', NULL]"},
	{"ymd", `STRUCT("year" BIGINT, "month" BIGINT, "day" BIGINT)`, "(2026, 1, 31), (NULL, 1, 1), (1, NULL, 1), (1, 1, NULL)"},
	{"mp", "MAP(INTEGER, INTEGER)", "MAP {1: 2}, MAP {}, MAP {1: NULL}, MAP {0: 0}"},
}

// calls are for the functions that need constants or lambdas, or that are macros and so have no signature. @ is a sample column.
var calls = map[string][]string{
	"date_part": {"'year', @ts", "'dow', @dt", "'epoch', @tz", "'day', @iv"}, "datepart": {"'year', @ts"},
	"strftime": {"@ts, '%Y'", "@dt, '%d'", "'%d', @tz"}, "strptime": {"(abs(@i) % 9 + 1)::VARCHAR, '%d'"}, "try_strptime": {"@i::VARCHAR, '%d'"},
	"like_escape": {"@s, @s, '!'"}, "not_like_escape": {"@s, @s, '!'"}, "ilike_escape": {"@s, @s, '!'"}, "not_ilike_escape": {"@s, @s, '!'"},
	"time_bucket":    {"INTERVAL 1 DAY, @ts", "INTERVAL 1 MONTH, @dt, @dt"},
	"regexp_extract": {"@s, '(x)', 1", "@s, @s"}, "split_part": {"@s, @s, @i"}, "date_add": {"@dt, @iv"}, "round_even": {"@d, @i"},
	"format": {"'{}', @s", "@s, @i"}, "printf": {"'%s', @s"}, "concat": {"@s, @i"}, "concat_ws": {"@s, @s, @s"},
	"greatest": {"@i, @d", "@s, @s"}, "least": {"@i, @d"}, "row": {"@i, @s"}, "array_value": {"@i"}, "json_array": {"@i"}, "json_object": {"'k', @i"},
	"list_transform": {"@l, x -> x + @i"}, "list_apply": {"@l, x -> @i"}, "array_transform": {"@l, x -> @i"}, "array_apply": {"@l, x -> @i"},
	"list_filter": {"@l, x -> @o"}, "array_filter": {"@l, x -> @o"}, "cardinality": {"@mp"}, "unhex": {"hex(@s)"}, "from_base64": {"base64(@x)"},
	"->>": {"@i::JSON, '$'", "@i::JSON, '$.a'"}, "json_extract": {"@i::JSON, '$'"}, "json_extract_string": {"@i::JSON, '$'"},
	"json_extract_path": {"@i::JSON, '$'"}, "json_extract_path_text": {"@i::JSON, '$'"},
	"range": {"@i", "@i, @i, @i"}, "generate_series": {"@i", "@i, @i, @i"},
	"quantile": {"@d, 0.5"}, "quantile_cont": {"@d, 0.5"}, "quantile_disc": {"@i, 0.5"}, "||": {"@s, @s", "@l, @l", "@x, @x"},
	"apply": {"@l, x -> @i"}, "filter": {"@l, x -> @o"}, "roundbankers": {"@d, @i", "@m, 1"}, "icu_sort_key": {"@s, 'de'"},
	"regexp_extract_all": {"@s, @s", "@s, '(x)?', @i", "@s, '(x)', 1, 'i'", "@s, '(x)', ['a']"}, "to_base": {"@b, @i + 2", "@b, 2, @i"},
	"list_slice": {"@l, @i, @i", "@l, @i, @i, 2"}, "array_slice": {"@s, @i, @i", "@l, 1, @i, @i"}, "bitstring_agg": {"@i, -2, 70"},
	"approx_quantile": {"@i, 0.5", "@d, 0.5"}, "reservoir_quantile": {"@d, 0.5"}, "approx_top_k": {"@s, 2"},
	"string_agg": {"@s", "@s, ','"}, "group_concat": {"@s"}, "listagg": {"@s"}, "histogram": {"@i"},
}

// TestListedFunctions calls each function of the tables, in a spread of the overloads that the samples fit.
func TestListedFunctions(t *testing.T) {
	e := openEngine(t, sampleTables())
	must(t, e.Exec("PRAGMA disable_optimizer"))
	overloads := overloadsOf(t, e)
	scalar, aggregate := sqlflow.ListedFunctions()
	try := func(name string, queries func(call string, args []string) string) {
		ran := false
		for i, written := range overloads[name] {
			// An overload for a nested type is always tried, as a null may be inside.
			if ran && i%(len(overloads[name])/effort(2)+1) != 0 && !strings.Contains(written, "@ymd") && !strings.Contains(written, "@l") {
				continue
			}
			arguments, args := numberArguments(written)
			sql := queries(duck.Quote(name)+"("+arguments+")", args)
			bound, err := e.bind(sql)
			if err != nil {
				continue
			}
			tree := parse(sql)
			rows, err := e.run(tree)
			if err != nil {
				continue
			}
			if out := e.verify(t, tree, bound, rows).Output; out.Columns[0].Nulls == facts.NullsUnknown {
				t.Errorf("nothing is claimed for %s", sql)
			}
			ran = ran || len(rows) > 0
		}
		if !ran {
			t.Errorf("no call of %s ran", name)
		}
	}
	for _, name := range scalar {
		// Values in, then nulls in with a filter that keeps the results that are not null.
		try(name, func(call string, args []string) string {
			return fmt.Sprintf("SELECT %s FROM %s WHERE %s", call, crossed("filled", args), succeeds(name, call))
		})
		try(name, func(call string, args []string) string {
			return fmt.Sprintf("SELECT %s FROM %s WHERE try(%s) IS NOT NULL", strings.Join(append(args, "1"), ", "), crossed("holed", args), calm(name, call))
		})
	}
	// The same calls on infinite dates, which come from text.
	asText := strings.NewReplacer("t0.dt", "t0.inf::DATE", "t0.ts", "t0.inf::TIMESTAMP", "t0.tz", "t0.inf::TIMESTAMPTZ", "t0.ns", "t0.inf::TIMESTAMP_NS",
		"t1.dt", "t1.inf::DATE", "t1.ts", "t1.inf::TIMESTAMP", "t1.tz", "t1.inf::TIMESTAMPTZ")
	for _, name := range scalar {
		for i, written := range overloads[name] {
			arguments, args := numberArguments(written)
			call := duck.Quote(name) + "(" + asText.Replace(arguments) + ")"
			if !strings.Contains(call, ".inf::") || i%(len(overloads[name])/effort(4)+1) != 0 {
				continue
			}
			tree := parse(fmt.Sprintf("SELECT %s FROM %s WHERE %s", call, crossed("filled", args), succeeds(name, call)))
			bound, unbound := e.bind(tree.Text)
			if rows, err := e.run(tree); err == nil && unbound == nil {
				e.verify(t, tree, bound, rows)
			}
		}
	}
	for _, name := range aggregate {
		for _, rest := range []string{"filled@ GROUP BY t0.n", "holed@ GROUP BY t0.n", "filled@ WHERE false"} {
			try(name, func(call string, args []string) string {
				table, clause, _ := strings.Cut(rest, "@")
				return "SELECT " + call + " FROM " + crossed(table, append(args, "")[:max(1, len(args))]) + clause
			})
		}
	}
}

// succeeds keeps the rows on which a call raises no error, null or not.
func succeeds(name, call string) string { return "try([" + calm(name, call) + "]) IS NOT NULL" }

// calm replaces a call that TRY refuses, because it is volatile.
func calm(name, call string) string {
	if strings.Contains(name, "random") || strings.Contains(name, "uuid") {
		return "1"
	}
	return call
}

func sampleTables() string {
	definitions, lists := []string{"n INTEGER NOT NULL"}, []string{"unnest(range(4))"}
	for _, s := range samples {
		definitions = append(definitions, s.column+" "+s.sqlType+" NOT NULL")
		lists = append(lists, "unnest(["+s.values+"]::"+s.sqlType+"[])")
	}
	return "CREATE TABLE filled (" + strings.Join(definitions, ", ") + "); INSERT INTO filled SELECT " + strings.Join(lists, ", ") +
		"; CREATE TABLE holed AS FROM filled WHERE n < 2 UNION ALL BY NAME SELECT 9 AS n"
}

// numberArguments takes each sample from a table of its own, so that they meet in every combination.
func numberArguments(written string) (arguments string, columns []string) {
	parts := strings.Split(written, "@")
	for i, part := range parts[1:] {
		table := fmt.Sprintf("t%d.", min(i, 2))
		columns = append(columns, table+part[:len(part)-len(strings.TrimLeft(part, "abcdefghijklmnopqrstuvwxyz"))])
		parts[i+1] = table + part
	}
	return strings.Join(parts, ""), columns
}

func crossed(table string, args []string) string {
	tables := []string{table + " t0", table + " t1", table + " t2"}
	return strings.Join(tables[:min(max(len(args), 1), 3)], ", ")
}

func overloadsOf(t *testing.T, e *engine) map[string][]string {
	columns := map[string]string{"ANY": "i", "T": "i", "K": "i", "DECIMAL": "m", "ANY[]": "l", "T[]": "l", "T[][]": "ll", "MAP(K, V)": "mp"}
	for _, s := range samples {
		columns[s.sqlType] = s.column
	}
	rows, err := e.Strings(`SELECT DISTINCT function_name, array_to_string(parameter_types, ';'), function_type FROM duckdb_functions()
		WHERE function_type IN ('scalar', 'aggregate') ORDER BY ALL`)
	must(t, err)
	overloads := map[string][]string{}
	for _, row := range rows {
		if row[2] == "aggregate" && !sqlflow.IsAggregate(row[0]) {
			t.Errorf("the aggregate %s is not listed, so GROUP BY ALL would take it for a key", row[0])
		}
		var args []string
		for parameter := range strings.FieldsFuncSeq(row[1], func(r rune) bool { return r == ';' }) {
			args = append(args, "@"+columns[parameter])
		}
		if written := strings.Join(args, ", "); !strings.Contains(written+",", "@,") {
			overloads[row[0]] = append(overloads[row[0]], written)
		}
	}
	for name, written := range calls {
		overloads[name] = written
	}
	return overloads
}
