package dbt

import (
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

func TestConfigKeysThatANodeDoesNotUse(t *testing.T) {
	m, err := ParseManifest([]byte(manifestHead + `"nodes": {"a": {"resource_type": "test", "compiled": true,
		"config": {"delimiter": 5, "post-hook": "select 1", "pre-hook": ["select 1"], "snapshot_meta_column_names": [], "materialized": "test"}}}}`))
	if err != nil || m.Nodes["a"].Config.Materialized != "test" {
		t.Fatal(m, err)
	}

}
