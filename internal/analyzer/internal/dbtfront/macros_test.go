package dbtfront

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/parsers/dbt"
)

func TestOutdatedMacros(t *testing.T) {
	m, err := dbt.ParseManifest([]byte(`{"metadata": {"dbt_schema_version": "v12.json"}, "nodes": {}, "macros": {
		"macro.p.inner": {"name": "inner", "package_name": "p", "original_file_path": "m.sql", "macro_sql": "{% macro inner() %}\n1{% endmacro %}"},
		"macro.p.outer": {"name": "outer", "package_name": "p", "original_file_path": "m.sql", "macro_sql": "{% macro outer() %}2{% endmacro %}",
			"depends_on": {"macros": ["macro.p.inner", "macro.dbt.default__hash"]}},
		"macro.dbt.default__hash": {"name": "default__hash", "package_name": "dbt", "macro_sql": "{% macro default__hash() %}3{% endmacro %}"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	const inner, outer = "{% macro inner() %}\r\n1{% endmacro %}", "{% macro outer() %}2{% endmacro %}"
	for text, want := range map[string]string{
		outer + "\n-- a note\n" + inner:                            "",
		inner + strings.Replace(outer, "2", "4", 1):                "outer",
		strings.Replace(inner, "1", "4", 1) + outer:                "inner outer",
		inner + outer + "{% macro duckdb__hash() %}{% endmacro %}": "default__hash hash outer",
	} {
		if got := slices.Sorted(maps.Keys(outdatedMacros(m, []macroText{{"p", "m.sql", text}}, []string{"p"}))); strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %s", text, got, want)
		}
	}
}
