package dbtproject

import (
	"testing"

	"github.com/lakepact/lakepact/parsers/dbt"
)

func TestOwnFunctions(t *testing.T) {
	m, err := dbt.ParseManifest([]byte(`{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"},
		"functions": {"function.p.f": {"name": "lowers"}},
		"nodes": {"a": {"resource_type": "test", "compiled": true, "config": {"post-hook": "select 1", "pre-hook": ["select 1"]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if p := (&Project{Manifest: m}); !p.MayCreate("lowers") || p.MayCreate("uppers") {
		t.Error("the project's functions are not told from others")
	}
}

func TestPackageSettings(t *testing.T) {
	pkg, err := ParsePackage("shop", "name: old\nname: p\nmodel-paths: [./sql/]\nseed-paths: [.]\ntarget-path: out\nmodels:\n  +enabled: true\n  p:\n    a:\n      <<: {enabled: no}\n      keep: {+enabled: true}\n")
	if err != nil || pkg.Target != "shop/out" {
		t.Fatal(pkg, err)
	}
	for file, want := range map[string]bool{"x.sql": true, "a/x.sql": false, "a/b/x.sql": false, "a/keep.sql": true} {
		if got, _ := pkg.Settings(dbt.Model, "shop/sql/"+file, "", "enabled")[0].Bool(); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
	for file, want := range map[string]FileKind{
		"sql/a.sql": SQLModel, "sql/a.py": PythonModel, "models/a.py": NotRead, "seeds/a.yaml": Properties, "tests/a.sql": SingularTest,
		"tests/generic/a.sql": NotRead, "analyses/a.sql": NotRead, "profiles.yml": NotRead, "dbt_project.yml": Settings,
	} {
		if got, _ := (&Project{Package: pkg}).KindOf("shop/" + file); got != want {
			t.Errorf("%s: got %v, want %v", file, got, want)
		}
	}
}
