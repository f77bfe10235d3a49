package datafile

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"
)

func TestProjectSchemaListsEverySetting(t *testing.T) {
	var schema struct {
		Defs map[string]struct{ Properties map[string]any } `json:"$defs"`
	}
	data, err := os.ReadFile("../../docs/lakepact.schema.json")
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"path", "schema"}
	for _, setting := range Settings {
		want = append(want, setting.Key)
	}
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(schema.Defs["file"].Properties)); !slices.Equal(got, want) {
		t.Errorf("docs/lakepact.schema.json gives a file the keys %v, not %v", got, want)
	}
}
