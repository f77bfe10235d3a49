package dbt

import (
	"fmt"
	"strings"
	"testing"
)

func TestLiteralTags(t *testing.T) {
	for text, want := range map[string]*Ref{
		`{{ ref('a') }}`:                            {Name: "a"},
		`{{-ref("p", 'a',)-}}`:                      {Package: "p", Name: "a"},
		`{{ ref('a', v=2) }}`:                       {Name: "a", Version: "2"},
		`{{ ref('a', version='1.5') }}`:             {Name: "a", Version: "1.5"},
		"{{\n source('s', '}}') \n}}":               {Source: "s", Name: "}}"},
		`{{ this }}`:                                {This: true},
		`{{ ref(name) }}`:                           nil,
		`{{ ref('a' ~ b) }}`:                        nil,
		`{{ ref('a', v=n) }}`:                       nil,
		`{{ ref('a').identifier }}`:                 nil,
		`{{ source('s') }}`:                         nil,
		`{% set x | indent(width=2) %}{% endset %}`: nil,
		`{{ this.schema }}`:                         nil,
		`{{ star(ref('a')) }}`:                      nil,
		`{# {{ ref('a') }} #}{{ x }}`:               nil,
		`{{ {'a': {'b': ref('a')}} }}`:              nil,
		`{% set x %}{{ ref('a') }}{% endset %}`:     nil,
	} {
		template := Parse(text)
		mentions := template.Mentions(true)
		if template.Fault != nil || want == nil && len(mentions) > 0 || want != nil && (len(mentions) != 1 || mentions[0].Ref != *want) || template.NeedsDbt() != (want == nil) {
			t.Errorf("%s: got %+v and %v, want %+v", text, mentions, template.Fault, want)
		}
	}
}

func TestConfig(t *testing.T) {
	config := Parse(`{{ config({'alias': "b"}, enabled=False, tags=['x', 'y']) }}{% if a %}{{ config(materialized='table') }}{% endif %}`).Config
	for key, want := range map[string]string{"alias": "b true", "enabled": "false true", "tags": "['x','y'] false", "materialized": "table false"} {
		if got := fmt.Sprint(config[key].Text, " ", config[key].Literal); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"a {{ ref('b') ":                   "2: this {{ has no }}",
		"{{ 'a }}":                         "0: this {{ has no }}",
		"{# a":                             "0: this {# has no #}",
		"a {% if b %}":                     "2: this {% if %} has no {% endif %}",
		"{% for a in b %}{% endif %}":      "0: this {% for %} has no {% endfor %}",
		"a{% endfor %}":                    "1: this {% endfor %} belongs to no block",
		"{% raw %}{{":                      "0: this {% raw %} has no {% endraw %}",
		"{{ }}":                            "0: this tag is empty",
		strings.Repeat("{% if a %}", 9999): "2010: blocks nest more than 200 deep here",
	} {
		if fault := Parse(text).Fault; fault == nil || fmt.Sprint(fault.Start, ": ", fault.Message) != want {
			t.Errorf("%.40s: got %+v, want %s", text, fault, want)
		}
	}
}

func TestDependents(t *testing.T) {
	const text = "{% set all = columns() %}{% set kept = [] %}{% for c in all %}{% do kept.append(c) %}{% endfor %}{{ other }}{{ kept | join }}"
	var got []string
	for _, tag := range Parse(text).Dependents(func(name string) bool { return name == "columns" }) {
		got = append(got, text[tag.Start:tag.End])
	}
	if want := "{% for c in all %}{{ kept | join }}"; strings.Join(got, "") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Any text is divided into tokens that lie in order, and can be rendered and aligned with itself.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		"", "{", "{{", "{{-}}", "{%-%}", "{#-#}", "a {{- b -}} c", "{{ '\\", "{{ ( }}", "{{ ) }}", "{%+ raw -%} {{ {%- endraw +%}", "{% raw %}{% endraw",
		"{{ ref('a', v=) }}", "{{ config({}, {:}, =) }}", "{% set %}", "{% set = %}", "{% snapshot s %}{% snapshot t %}{% endsnapshot %}", "\xff{{ \xff }}",
		"{% for a in b %}{% else %}{% else %}{% endfor %}", "{% if is_incremental() %}a{% else %}{{ this }}{% endif %}", "{% call a() %}{% endcall %}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tokens, fault := scan(text)
		end := 0
		for _, token := range tokens {
			if token.Start < end || token.End <= token.Start || token.End > len(text) || strings.TrimSpace(strings.TrimPrefix(text[end:token.Start], "\ufeff")) != "" {
				t.Fatalf("the token %+v follows the offset %d", token, end)
			}
			end = token.End
		}
		if fault != nil && (fault.Start < 0 || fault.End > len(text)) {
			t.Fatalf("the fault %+v lies outside the text", fault)
		}
		for _, piece := range renderOf(text, text, text, LaterRun).Pieces {
			if piece.Written.End > len(text) {
				t.Fatalf("the piece %+v lies outside the text", piece)
			}
		}
	})
}
