package dbt

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

const manifestHead = `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}, `

func TestBadManifests(t *testing.T) {
	for text, want := range map[string]string{
		``:                            "is cut short or damaged",
		manifestHead + `"nodes": {"m`: "is cut short or damaged",
		`[]`:                          "is not a manifest",
		`{"nodes": {}}`:               "is not a manifest",
		manifestHead + `"nodes": []}`: "is not a manifest",
		manifestHead + `"nodes": {"a": {"resource_type": "model"}, "b": null}}`: "holds no compiled SQL",
		strings.Replace(manifestHead, "v12", "v11", 1) + `"nodes": {}}`:         `has the manifest version "v11"`,
		strings.Replace(manifestHead, "v12", "v99", 1) + `"nodes": []}`:         `has the manifest version "v99"`,
	} {
		if _, err := ParseManifest([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) || !strings.Contains(err.Error(), "`dbt compile`") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestManifestFromWindows(t *testing.T) {
	m, err := ParseManifest([]byte(manifestHead + `"disabled": null, "nodes": {"a": {"resource_type": "model", "package_name": "p", "compiled": true,
		"original_file_path": "models\\a.sql", "version": 1.5, "database": null, "description": "\ud800",
		"config": {"meta": {"limit": Infinity, "least": -Infinity, "text": "NaN", "unset": NaN}}, "raw_code": "NaN"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if nodes := m.InFile("p", "models/a.sql"); len(nodes) != 1 || nodes[0].Version != "1.5" || nodes[0].Raw != "NaN" {
		t.Errorf("got %+v", nodes)
	}
}

func TestOutdatedMacros(t *testing.T) {
	m, err := ParseManifest([]byte(manifestHead + `"nodes": {}, "macros": {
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
		if got := slices.Sorted(maps.Keys(m.Outdated([]MacroText{{"p", "m.sql", text}}, []string{"p"}))); strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %s", text, got, want)
		}
	}
}

func TestPackageSettings(t *testing.T) {
	pkg, err := ParsePackage("shop", "name: old\nname: p\nmodel-paths: [./sql/]\ntarget-path: out\nmodels:\n  +enabled: true\n  p:\n    a:\n      enabled: false\n      keep: {+enabled: true}\n")
	if err != nil || pkg.Target != "shop/out" {
		t.Fatal(pkg, err)
	}
	for file, want := range map[string]bool{"x.sql": true, "a/x.sql": false, "a/b/x.sql": false, "a/keep.sql": true} {
		if got := pkg.Setting(Model, "shop/sql/"+file, "", "enabled"); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
	for file, want := range map[string]FileKind{
		"sql/a.sql": SQLModel, "sql/a.py": PythonModel, "models/a.sql": NotRead, "seeds/a.yaml": Properties, "tests/a.sql": SingularTest,
		"tests/generic/a.sql": NotRead, "analyses/a.sql": NotRead, "profiles.yml": NotRead, "dbt_project.yml": Settings,
	} {
		if got, _ := (&Project{Package: pkg}).KindOf("shop/" + file); got != want {
			t.Errorf("%s: got %v, want %v", file, got, want)
		}
	}
}
