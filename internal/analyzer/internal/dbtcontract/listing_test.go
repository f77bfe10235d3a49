package dbtcontract

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

func TestTestsHaveDbtsMeaning(t *testing.T) {
	project := properties.Parse("dbt_project.yml", "{lenient: {+severity: warn}, unique_m_c: {+enabled: false}}").Root
	for _, c := range []struct{ test, want string }{
		{"not_null", "known runs holds provable"},
		{"{not_null: {severity: warn}}", "known runs provable"},
		{"{not_null: {config: {where: c > 1}}}", "known runs provable"},
		{"{not_null: {config: {where: '{{ x() }}'}}}", "known runs"},
		{"{not_null: {config: {error_if: '>10'}}}", "known runs provable"},
		{"{not_null: {config: {error_if: '=0'}}}", "known runs"},
		{"{not_null: {config: {fail_calc: sum(c)}}}", "known runs"},
		{"{not_null: {config: {severity: \"{{ var('s') }}\"}}}", "known runs provable"},
		{"{not_null: {config: {enabled: \"{{ var('e') }}\"}}}", "known provable"},
		{"{not_null: {config: {enabled: no}}}", ""},
		{"{test_name: not_null, name: lenient}", "known runs provable"},
		{"unique", ""},
		{"{accepted_values: {values: [a, yes]}}", `known runs holds provable Enum("a", "True")`},
		{"{accepted_values: {arguments: {values: [1, 2], quote: false}}}", "known runs holds provable Enum(1, 2)"},
		{"{accepted_values: {values: \"{{ var('v') }}\"}}", "runs"},
		{"{accepted_values: {values: [a, null]}}", "runs"},
		{"{dbt_utils.accepted_range: {min_value: 0}}", "known runs holds provable Range(min=0)"},
		{"{dbt_utils.accepted_range: {min_value: 0, max_value: d, inclusive: false}}", "known runs holds provable c > 0 AND c < d"},
		{"{dbt_utils.expression_is_true: {expression: '>= d'}}", "known runs holds provable c >= d"},
		{"{relationships: {to: ref('there'), field: id}}", "known runs holds provable"},
		{"{relationships: {to: ref('gone'), field: id}}", ""},
		{"my_own", ""},
	} {
		entry := properties.Parse("a.yml", "models: [{name: m, columns: [{name: c, tests: ["+c.test+"]}]}]").Entries[0]
		resolve := func(call *properties.Node) string { return map[string]string{"ref('there')": "shop.there"}[call.Text] }
		var words []string
		for _, test := range Listing(entry, Setting{Adapter: "duckdb", Materialized: "view", TestConfigs: []*properties.Node{project}, Resolve: resolve}).Tests {
			for i, is := range []bool{test.Kind != pipeline.OtherTest, test.Runs, test.Holds, test.Provable} {
				if is {
					words = append(words, []string{"known", "runs", "holds", "provable"}[i])
				}
			}
			if test.Kind == pipeline.Accepted {
				words = append(words, test.Literals.String())
			} else if test.Kind == pipeline.Expression {
				words = append(words, test.RowCheck)
			}
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.test, got, c.want)
		}
	}
}

func TestOnlyEnforcedConstraintsCount(t *testing.T) {
	entry := properties.Parse("a.yml", "models: [{name: m, columns: [{name: c, constraints: [{type: not_null}, {type: unique}]}]}]").Entries[0]
	for setting, want := range map[string]int{"duckdb table": 2, "postgres incremental": 2, "databricks table": 1, "duckdb view": 0, "duckdb ephemeral": 0} {
		adapter, materialized, _ := strings.Cut(setting, " ")
		if got := len(Listing(entry, Setting{Adapter: adapter, Materialized: materialized, Enforced: true}).Tests); got != want {
			t.Errorf("%s: got %d constraints, want %d", setting, got, want)
		}
	}
	if got := Listing(entry, Setting{Adapter: "duckdb", Materialized: "table"}).Tests; got != nil {
		t.Errorf("without a contract: got %v", got)
	}
}

func TestTypesAreReadInTheAdaptersWords(t *testing.T) {
	for written, want := range map[string]string{
		"duckdb int": "Int32", "duckdb STRING": "String", "duckdb varchar(20)": "String", "duckdb float": "Float32", "duckdb numeric": "Decimal(18,3)",
		"duckdb decimal(9)": "Decimal(9,0)", "duckdb timestamp with time zone": "TimestampMicroUTC", "duckdb int2": "Int16", "duckdb mood": "Unknown",
		"duckdb double precision": "Float64", "duckdb decimal(99, 1)": "Unknown", "duckdb {{ x }}": "Unknown",
		"postgres float": "Float64", "postgres character varying(256)": "String", "postgres string": "String", "postgres numeric": "Unknown",
		"postgres numeric(10,2)": "Decimal(10,2)", "postgres timestamp without time zone": "TimestampMicro", "postgres jsonb": "Unknown",
		"spark timestamp": "TimestampMicroUTC", "databricks long": "Int64", "snowflake int": "Unknown",
	} {
		adapter, text, _ := strings.Cut(written, " ")
		read := typeNamed(WarehouseOf(adapter), text)
		if got := fmt.Sprint(read); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
		if again := typeNamed(WarehouseOf(adapter), typeName(WarehouseOf(adapter), read)); read.Known() && !again.Equal(read) {
			t.Errorf("%s is written so that it reads as %s", written, again)
		}
	}
}
