package properties

import (
	"fmt"
	"strings"
	"testing"
)

func columnsOf(e Entry) string {
	var names []string
	for _, column := range e.Columns() {
		names = append(names, fmt.Sprint(column.Get("name"), len(TestsOf(column))))
	}
	return strings.Join(names, " ")
}

func TestEntriesFollowAnchorsMergesAndVersions(t *testing.T) {
	text := "\ufeff" + strings.ReplaceAll(`x: &key {name: é, tests: [unique, not_null]}
models:
  - name: trips
    data_tests: [a]
    columns: [*key, {<<: [*key], name: other}, {name: old}]
    versions:
      - v: 1
      - v: 2
        tests: []
        columns:
          - {include: all, exclude: [old]}
          - name: new
      - {v: 3, columns: [{include: [old]}]}
  - name: "{{ var('x') }}"
sources:
  - {name: raw, tables: [{name: fares}, null]}
`, "\n", "\r\n")
	var got []string
	for _, e := range Parse("a.yml", text).Entries {
		got = append(got, fmt.Sprintf("%s %s %s: %s /%d", e.Section, e.Name, e.Version, columnsOf(e), len(e.Tests())))
		for _, column := range e.Columns() {
			if name := column.Get("name"); !name.Exact || text[name.At.Start:name.At.End] != name.Text {
				t.Errorf("%q is placed at %q", name.Text, text[name.At.Start:name.At.End])
			}
		}
	}
	want := "models trips 1: é 2 other 2 old 0 /1\nmodels trips 2: é 2 other 2 new 0 /0\nmodels trips 3: old 0 /1\nsources fares :  /0"
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
}

func TestScalarsPrintAsInDbt(t *testing.T) {
	for written, want := range map[string]string{
		"paid": "paid", "yes": "True", "Off": "False", "'yes'": "yes", "12": "12", "-3": "-3", "1.50": "1.5", "2.00": "2.0", "'1.50'": "1.50",
		"2026-01-31": "2026-01-31", "1e3": "1e3", "v1.2": "v1.2",
		"010": "?", "1_000": "?", "0x1F": "?", "12:30": "?", "0.00001": "?", ".5": "?", "null": "?", "'{{ x }}'": "?", "var('x')": "?", "[a]": "?",
	} {
		got, ok := Parse("a.yml", "v: "+written).Root.Get("v").Printed()
		if !ok {
			got = "?"
		}
		if got != want {
			t.Errorf("%s prints as %s, want %s", written, got, want)
		}
	}
}

func TestBadFilesAreRefusedInOneMessage(t *testing.T) {
	many := func(item string) string { return "[" + strings.Repeat(item+", ", 200) + "]" }
	for text, want := range map[string]string{
		"models:\n  - name: a\n   columns: []\n": "not valid YAML",
		"t: &t " + many("a") + "\nc: &c " + many("{name: c, tests: *t}") + "\nmodels: " + many("{name: m, columns: *c}"): "has over 1000000",
	} {
		if f := Parse("a.yml", text); len(f.Problems) != 1 || !strings.Contains(f.Problems[0].Message, want) || f.Entries != nil {
			t.Errorf("got %v, want %q", f.Problems, want)
		}
	}
	for _, odd := range []string{"", "# nothing", "- a", "models: 3", "models: &a [*a]", "models: [{name: m, columns: [3, null], versions: [null]}]", "a: &a {<<: *a}"} {
		if f := Parse("a.yml", odd); f.Problems != nil {
			t.Errorf("%q: %v", odd, f.Problems)
		}
	}
}
