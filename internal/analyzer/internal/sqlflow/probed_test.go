package sqlflow_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/duck"
)

var update = flag.Bool("update", false, "rewrite probed.txt")

// probes has awkward values of each type: empty, out of range, malformed, or with a null inside.
var probes = map[string]string{
	"BOOLEAN": `true, false`, "TINYINT": `0, 1, -1`, "SMALLINT": `0, 1, -1`, "INTEGER": `0, 1, 2, -1, 70`, "BIGINT": `0, 1, 2, -1, 70`,
	"HUGEINT": `0, 1, -1`, "UINTEGER": `0, 1`, "UBIGINT": `0, 1`, "UHUGEINT": `0, 1`, "BIGNUM": `0, 1, -1`, "DECIMAL(9,2)": `0, 0.5, -2`,
	"FLOAT": `0, 1, -2, 'inf', 'nan'`, "DOUBLE": `0, 1, -2, 1e308, 'inf', 'nan'`,
	"VARCHAR": `'', 'a', 'é/b.c', '$', '$.a', '01', '1 KiB', 'null', '{"a": null}'`, "BLOB": `'', 'a', '\xFF'`, "BIT": `'0', '101'`,
	"UUID": `'00000000-0000-0000-0000-000000000000', '019482e4-1441-7aad-8127-eec99573b0a0'`,
	"DATE": `'2026-01-31', '0001-01-01', 'infinity'`, "TIMESTAMP": `'2026-01-31', '0001-01-01', 'infinity'`,
	"TIMESTAMP WITH TIME ZONE": `'2026-01-31', '0001-01-01', 'infinity'`, "TIMESTAMP_NS": `'2026-01-31', 'infinity'`, "TIMESTAMPTZ_NS": `'2026-01-31', 'infinity'`,
	"TIME": `'00:00', '24:00'`, "TIME_NS": `'00:00', '24:00'`, "TIME WITH TIME ZONE": `'00:00:00+02', '24:00:00+00'`, "INTERVAL": `'0 days', '-1 month'`,
	"JSON":      `'null', '1', '"a"', '[]', '[null, 1]', '{}', '{"a": null}', '{"a": {"b": 1}}'`,
	"VARIANT":   `1, 'a', [1, NULL], []::INT[], {a: NULL}, {a: {b: 1}}`,
	"GEOMETRY":  `'POINT (1 2)', 'POINT EMPTY', 'LINESTRING (0 0, 1 1)'`,
	"INTEGER[]": `[], [NULL], [1], [0, 2], [1, NULL]`, "BIGINT[]": `[], [NULL], [1], [0, 70]`, "BOOLEAN[]": `[], [NULL], [true], [false, true]`,
	"VARCHAR[]": `[], [NULL], ['a'], ['', '$.a']`, "INTEGER[][]": `[], [NULL], [[]], [[1, NULL]]`,
	"FLOAT[]": `[], [NULL], [0], [1], ['nan']`, "DOUBLE[]": `[], [NULL], [0], [1], ['nan']`,
	"FLOAT[3]": `[0, 0, 0], [1, 2, 3], [1, 2, NULL]`, "DOUBLE[3]": `[0, 0, 0], [1, 2, 3], [1, 2, NULL]`,
	"MAP(INTEGER, INTEGER)": `MAP {}, MAP {1: NULL}, MAP {0: 0}`, "STRUCT(a INTEGER, b INTEGER)": `(1, 2), (NULL, NULL)`,
	"TUPLE(INTEGER, INTEGER)": `(1, 2), (NULL, NULL)`, "TUPLE(INTEGER, INTEGER)[]": `[], [NULL], [(1, NULL)], [(NULL, 1)]`,
	"UNION(a INTEGER, b VARCHAR)": `1, 'a', union_value(a := NULL::INTEGER)`,
}

// standIns has the types that are tried for a parameter which takes many. A macro's parameter has no type.
var standIns = map[string][]string{
	"ANY":   {"INTEGER", "VARCHAR", "DOUBLE", "TIMESTAMP", "INTEGER[]", "STRUCT(a INTEGER, b INTEGER)", "MAP(INTEGER, INTEGER)", "JSON"},
	"ANY[]": {"INTEGER[]", "VARCHAR[]"}, "T[]": {"INTEGER[]"}, "K[]": {"INTEGER[]"}, "V[]": {"INTEGER[]"}, "T[][]": {"INTEGER[][]"},
	"T": {"INTEGER"}, "K": {"INTEGER"}, "V": {"INTEGER"}, "DECIMAL": {"DECIMAL(9,2)"}, "FLOAT[ANY]": {"FLOAT[3]"}, "DOUBLE[ANY]": {"DOUBLE[3]"},
	"MAP(K, V)": {"MAP(INTEGER, INTEGER)"}, "STRUCT": {"STRUCT(a INTEGER, b INTEGER)"}, "TUPLE": {"TUPLE(INTEGER, INTEGER)"},
	"TUPLE(K, V)[]": {"TUPLE(INTEGER, INTEGER)[]"}, "UNION": {"UNION(a INTEGER, b VARCHAR)"},
}

// unprobed matches the functions that serve the engine itself or imitate PostgreSQL's catalog, and those that are followed one by one.
var unprobed = regexp.MustCompile(`^(__|icu_collate_|collate_|pg_|has_\w+_privilege$|json_copy_|json_(de)?serialize_|` +
	`(if|nullif|(list_|array_)?reduce|list_value|struct_pack|struct_extract|getvariable|finalize|combine|to_aggregate_state|index_key)$)|^\W|\s`)

// mostProbed is the most arguments that are tried.
const mostProbed = 4

// sighting is one call that gave no error. nulls has a 1 for each argument that was null, and a 0 for each other.
type sighting struct {
	nulls            string
	infinite, isNull bool
}

// TestProbedFunctions calls each function that the table of scalars lacks, on every combination of the probes.
func TestProbedFunctions(t *testing.T) {
	t.Parallel()
	var setup strings.Builder
	for name, values := range probes {
		fmt.Fprintf(&setup, "CREATE TABLE %s (v %s); INSERT INTO %[1]s VALUES (NULL);", duck.Quote(name), name)
		for _, value := range splitOutside(values) {
			fmt.Fprintf(&setup, "INSERT INTO %s VALUES (%s);", duck.Quote(name), value)
		}
	}
	e := openEngine(t, "PRAGMA disable_optimizer; SET enable_external_access = false")
	must(t, e.Exec(setup.String()))
	rows, err := e.Strings(`SELECT function_name, array_to_string([coalesce(p, 'ANY') FOR p IN parameter_types], ';'), varargs FROM duckdb_functions()
		WHERE function_type IN ('scalar', 'macro')
		QUALIFY NOT bool_or(stability IS NOT DISTINCT FROM 'VOLATILE' OR coalesce(macro_definition, '') ILIKE '%unnest%') OVER (PARTITION BY function_name)`)
	must(t, err)
	listed, _ := sqlflow.ListedFunctions()
	overloads := map[string][][]string{}
	for _, row := range rows {
		if name := strings.ToLower(row[0]); !slices.Contains(listed, name) && !sqlflow.IsAggregate(name) && !unprobed.MatchString(name) {
			overloads[name] = append(overloads[name], row[1:])
		}
	}
	var want strings.Builder
	for _, name := range slices.Sorted(maps.Keys(overloads)) {
		if words := e.probeFunction(name, overloads[name]); len(words) > 0 {
			fmt.Fprintln(&want, name, strings.Join(words, " "))
		}
	}
	if *update {
		must(t, os.WriteFile("probed.txt", []byte(want.String()), 0o600))
	}
	if saved, err := os.ReadFile("probed.txt"); err != nil || string(saved) != want.String() {
		t.Errorf("probed.txt is not what DuckDB does; run this test with -update (%v)", err)
	}
}

// splitOutside splits at the commas that no bracket holds.
func splitOutside(list string) []string {
	depth := 0
	return strings.FieldsFunc(list, func(r rune) bool {
		if strings.ContainsRune("([{", r) {
			depth++
		} else if strings.ContainsRune(")]}", r) {
			depth--
		}
		return r == ',' && depth == 0
	})
}

// probeFunction gives a rule for each number of arguments. That is "-" unless every overload of so many has run.
func (e *engine) probeFunction(name string, overloads [][]string) (words []string) {
	takesMore := false
	for count := range mostProbed + 1 {
		var seen []sighting
		ranAll := true
		for _, overload := range overloads {
			parameters := strings.FieldsFunc(overload[0], func(r rune) bool { return r == ';' })
			fixed := len(parameters)
			for overload[1] != "" && len(parameters) < count {
				parameters, takesMore = append(parameters, overload[1]), true
			}
			if len(parameters) == count {
				more := e.probeOverload(name, parameters, fixed)
				seen, ranAll = append(seen, more...), ranAll && len(more) > 0
			}
		}
		if words = append(words, "-"); ranAll && len(seen) > 0 {
			words[count] = ruleOf(seen)
		}
	}
	if takesMore && words[mostProbed] != "-" && words[mostProbed] == words[mostProbed-1] {
		return append(words[:mostProbed], "...")
	}
	for len(words) > 0 && words[len(words)-1] == "-" {
		words = words[:len(words)-1]
	}
	return words
}

// probeOverload tries the types that its parameters stand for. Those after the fixed ones may need names.
func (e *engine) probeOverload(name string, parameters []string, fixed int) (seen []sighting) {
	for _, types := range typesFor(parameters) {
		args, tables := make([]string, len(types)), []string{"(SELECT 1)"}
		for i, sqlType := range types {
			args[i] = fmt.Sprintf("t%d.v", i)
			// Only the first few values are crossed in the later arguments of a long call.
			tables = append(tables, fmt.Sprintf("(FROM %s WHERE %t OR rowid < 4) t%d", duck.Quote(sqlType), i < 2 || len(types) < mostProbed, i))
		}
		named, from := len(args), strings.Join(tables, ", ")
		more := e.probeCall(name, args, named, from)
		if more == nil && fixed < len(args) && strings.HasPrefix(name, "struct_") {
			named = fixed
			more = e.probeCall(name, args, named, from)
		}
		// The binder may take a constant null for the result, whatever the function would make of it.
		if slices.ContainsFunc(more, func(s sighting) bool { return strings.Contains(s.nulls, "1") && !s.isNull }) {
			for i := range args {
				more = append(more, e.probeCall(name, slices.Replace(slices.Clone(args), i, i+1, "NULL"), named, from)...)
			}
			more = append(more, e.probeCall(name, slices.Repeat([]string{"NULL"}, len(args)), named, "(SELECT 1)")...)
		}
		seen = append(seen, more...)
	}
	return seen
}

// typesFor crosses the stand-ins of the first two parameters. Each later one takes the same as the second, or its first.
func typesFor(parameters []string) (all [][]string) {
	options := func(i int) []string {
		if i >= len(parameters) {
			return []string{""}
		}
		if types := standIns[parameters[i]]; types != nil {
			return types
		}
		return parameters[i : i+1]
	}
	for f, first := range options(0) {
		for s, second := range options(1) {
			// Two parameters that take anything are tried alike, and with a number or a text second.
			if f != s && s > 1 && len(options(0)) > 2 && first != "INTEGER" {
				continue
			}
			types := []string{first, second}[:min(2, len(parameters))]
			for i := 2; i < len(parameters); i++ {
				if types = append(types, options(i)[0]); parameters[i] == parameters[1] {
					types[i] = second
				}
			}
			all = append(all, types)
		}
	}
	return all
}

func (e *engine) probeCall(name string, args []string, named int, from string) (seen []sighting) {
	written, nulls, infinite := slices.Clone(args), "''", "false"
	for i, arg := range args {
		nulls += fmt.Sprintf(" || (%s IS NULL)::INT", arg)
		infinite += fmt.Sprintf(" OR %s::VARCHAR IS NOT DISTINCT FROM 'infinity'", arg)
		if i >= named {
			written[i] = fmt.Sprintf("f%d := %s", i, arg)
		}
	}
	rows, _ := e.Strings(fmt.Sprintf("SELECT DISTINCT %s, (%s)::VARCHAR, try(%s(%s)::VARCHAR IS NULL)::VARCHAR FROM %s", nulls, infinite, duck.Quote(name), strings.Join(written, ", "), from))
	for _, row := range rows {
		if row[2] != "" {
			seen = append(seen, sighting{row[0], row[1] == "true", row[2] == "true"})
		}
	}
	return seen
}

// ruleOf names the strongest rule that every call has kept.
func ruleOf(seen []sighting) string {
	always := func(kept func(sighting) bool) bool {
		return !slices.ContainsFunc(seen, func(s sighting) bool { return !kept(s) })
	}
	hasNull := func(s sighting) bool { return strings.Contains(s.nulls, "1") }
	switch {
	case always(hasNull):
		return "-"
	case always(func(s sighting) bool { return !s.isNull }) && (seen[0].nulls == "" || slices.ContainsFunc(seen, hasNull)):
		return "never"
	case always(func(s sighting) bool { return s.isNull == hasNull(s) }) && slices.ContainsFunc(seen, hasNull):
		return "any"
	case always(func(s sighting) bool { return s.isNull == (hasNull(s) || s.infinite) }):
		return "any+infinite"
	case slices.ContainsFunc(seen, func(s sighting) bool { return s.isNull && !hasNull(s) }):
		return "-"
	case always(func(s sighting) bool { return s.isNull == (s.nulls[0] == '1') }):
		return "first"
	case always(func(s sighting) bool { return s.isNull == !strings.Contains(s.nulls, "0") }):
		return "all"
	case always(func(s sighting) bool { return !s.isNull || !strings.Contains(s.nulls, "0") }):
		return "all?"
	}
	return "some"
}
