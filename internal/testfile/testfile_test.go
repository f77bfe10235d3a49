package testfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

func readValue(written string, t contract.Type) (string, []diag.Diagnostic) {
	f := Parse("a.test.yml", "tests:\n  - model: m\n    expect:\n      - v: "+written+"\n")
	var reader Reader
	rows := reader.Rows(f.Tests[0].Expect, []contract.Column{{Name: "v", Type: t}}, nil)
	return rows[0].Parts[0].Show(t), reader.Problems
}

func TestValuesAreReadByTheirColumnsType(t *testing.T) {
	of := contract.Of
	texts := contract.ListOf(contract.Column{Type: of(contract.String)})
	for _, c := range []struct {
		of            contract.Type
		written, want string
	}{
		{of(contract.String), "no", `"no"`}, {of(contract.String), "007", `"007"`}, {of(contract.String), "1e3", `"1e3"`},
		{of(contract.String), "1.10", `"1.10"`}, {of(contract.String), "2026-01-01", `"2026-01-01"`}, {of(contract.String), "12:30", `"12:30"`},
		{of(contract.String), "null", "null"}, {of(contract.String), "", "null"}, {of(contract.String), "'null'", `"null"`}, {of(contract.String), "''", `""`},
		{of(contract.Bool), "No", "false"}, {of(contract.Bool), "TRUE", "true"}, {of(contract.Bool), "1", "!not a value of type Bool"},
		{of(contract.Int64), "010", "10"}, {of(contract.Int64), "1e3", "1000"}, {of(contract.Int64), "0x1F", "31"}, {of(contract.Int64), "'-5'", "-5"},
		{of(contract.Int64), "9223372036854775807", "9223372036854775807"}, {of(contract.Int64), "9223372036854775808", "!outside the range"},
		{of(contract.Int32), "-2147483649", "!outside the range"}, {of(contract.Int64), "1.5", "!more digits"}, {of(contract.Int64), "1/2", "!not a value"},
		{of(contract.Float64), "1e3", "1000"}, {of(contract.Float64), "-0.0", "0"}, {of(contract.Float64), ".NaN", "NaN"}, {of(contract.Float64), "-.inf", "-Inf"},
		{of(contract.Float64), "5e-324", "5e-324"}, {of(contract.Float32), "0.1", "0.1"}, {of(contract.Float32), "1e39", "!not a value"},
		{contract.DecimalOf(38, 2), "123456789012345678901234567890.1", "123456789012345678901234567890.10"},
		{contract.DecimalOf(4, 2), "1.005", "!more digits"}, {contract.DecimalOf(4, 2), "100", "!outside the range"},
		{of(contract.Date32), "2026-02-30", "!not a value"}, {of(contract.Date32), "0001-01-01", "0001-01-01"}, {of(contract.Time), "09:30", "09:30:00"},
		{of(contract.TimestampMicro), "2026-01-01", "2026-01-01 00:00:00"}, {of(contract.TimestampMicro), "2026-01-01T10:00:00Z", "!has a time zone"},
		{of(contract.TimestampMicro), "2026-01-01 10:00:00.0000001", "!more digits"}, {of(contract.TimestampNano), "2026-01-01 10:00:00.0000000001", "!more digits"},
		{of(contract.TimestampNano), "2300-01-01", "!outside the range"},
		{of(contract.TimestampMicroUTC), "2026-01-01T10:00:00.5+02:00", "2026-01-01 08:00:00.5Z"},
		{of(contract.TimestampMicroUTC), "2026-01-01 10:00 -05", "2026-01-01 15:00:00Z"},
		{of(contract.TimestampMicroUTC), "2026-01-01 10:00:00 UTC", "2026-01-01 10:00:00Z"}, {of(contract.TimestampMicroUTC), "2026-01-01", "2026-01-01 00:00:00Z"},
		{of(contract.Binary), "!!binary /wA=", "!!binary /wA="}, {of(contract.Binary), "abc", `"abc"`},
		{texts, "[no, ~, 1.0]", `["no", null, "1.0"]`}, {texts, "no", "!as a list"},
		{contract.StructOf(contract.Column{Name: "a b?", Type: texts}, contract.Column{Name: "c", Type: texts}), "{'a b?': []}", `{"a b?": []}`},
		{contract.MapOf(contract.Column{Type: of(contract.Int64)}, contract.Column{Type: texts}), "{1: [], 01: []}", "!the key 1 twice"},
	} {
		got, problems := readValue(c.written, c.of)
		if words, fails := strings.CutPrefix(c.want, "!"); fails && !strings.HasPrefix(words, "!") {
			if len(problems) != 1 || !strings.Contains(problems[0].Message, words) {
				t.Errorf("%s as %s: got %s and %v, want an error with %q", c.written, c.of, got, problems, words)
			}
		} else if again, _ := readValue(got, c.of); got != c.want || again != got || len(problems) > 0 {
			t.Errorf("%s as %s: got %s, then %s, and %v; want %s", c.written, c.of, got, again, problems, c.want)
		}
	}
}

func TestMergesAndPlaces(t *testing.T) {
	text := diag.BOM + strings.ReplaceAll(`a: &a {é: 1, y: 1}
b: &b {<<: *a, y: 2, z: 2}
tests:
  - model: &m "näme"
    expect: [{<<: [*b, {y: 3, w: 3}], z: 4}]
---
tests: [{model: other, expect: []}]
`, "\n", "\r\n")
	f := Parse("a.test.yml", text)
	if len(f.Problems) > 0 || len(f.Tests) != 2 {
		t.Fatalf("got %d tests and %v", len(f.Tests), f.Problems)
	}
	var got []string
	for _, pair := range f.Tests[0].Expect[0].Pairs {
		got = append(got, text[pair.Key.At.Start:pair.Key.At.End]+"="+text[pair.Value.At.Start:pair.Value.At.End])
	}
	if model := f.Tests[0].Model; fmt.Sprint(got) != "[z=4 y=2 é=1 w=3]" || text[model.At.Start:model.At.End] != "näme" {
		t.Errorf("got %v and %v", got, model)
	}
	if keys := f.Tests[0].Expect[0].AllKeys(); len(keys) != 7 {
		t.Errorf("got %d keys with the overridden ones", len(keys))
	}
}

func TestAliasesAreBounded(t *testing.T) {
	growing := "a0: &a0 [x, x]\n"
	for i := 1; i < 80; i++ {
		growing += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{growing: "limit of 1000000 values", "tests: &t [*t]": "inside the value that it stands for"} {
		if f := Parse("a.test.yml", text); len(f.Problems) == 0 || !strings.Contains(f.Problems[0].Message, want) {
			t.Errorf("got %v, want %q", f.Problems, want)
		}
	}
}

func TestWhoseFileItIs(t *testing.T) {
	for text, want := range map[string]bool{
		"tests: [{model: gone, given: {t: []}, expect: []}]":                    true,
		"tests: [{model: gone, expect: []}]":                                    true,
		"test: [{modle: gone, given: {t: []}, expect: []}]":                     true,
		"- {model: gone, given: {t: []}, expect: []}":                           true,
		"tests: [{model: ours, given: [{input: t}], expect: {rows: []}}]":       true,
		"tests: [{model: ours, expect: [":                                       true,
		"":                                                                      false,
		"tests: [{model: theirs, expect: [":                                     false,
		"tests: [{model: theirs, given: a prompt, expect: an answer}]":          false,
		"tests: [{interval: 1m, input_series: []}]":                             false,
		"unit_tests: [{model: ours, given: [{input: t}], expect: {rows: []}}]":  false,
		"test_it: {model: ours, inputs: {t: [{a: 1}]}, outputs: {query: [{}]}}": false,
	} {
		if got := Parse("a.test.yml", text).IsOurs(func(name string) bool { return name == "ours" }); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestOtherToolsFormsGetAWayOut(t *testing.T) {
	for entry, want := range map[string]string{
		"given: [{input: t, rows: []}], expect: []": "`given: {orders: [{id: 1}]}`",
		"given: {t: {rows: [{a: 1}]}}, expect: []":  "without the key `rows`",
		"expect: {rows: []}":                        "without the key `rows`",
		"expect: {a: 1}":                            "start each row with a dash",
	} {
		problems := Parse("a.test.yml", "tests: [{model: m, "+entry+"}]").Tests[0].Problems
		if len(problems) != 1 || !strings.Contains(problems[0].Help, want) {
			t.Errorf("%s: got %v, want help with %q", entry, problems, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("tests:\n  - model: &m m\n    given: {t: [{a: *m, <<: {b: [1]}}]}\n    expect:\n")
	f.Add("? [a]\n: !!str\n---\n")
	f.Add("a: \"\u2028\u2028\"\ntests: [{model: m}]")
	f.Fuzz(func(t *testing.T, text string) {
		file := Parse("a.test.yml", text)
		problems := file.Problems
		for _, test := range file.Tests {
			problems = append(problems, test.Problems...)
		}
		for _, d := range problems {
			if d.Start > d.End || d.End > len(text) {
				t.Errorf("%v is outside the text", d)
			}
		}
	})
}
