package dbt

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
)

func compiledName(ref Ref) string { return `"db"."main"."` + ref.Name + `"` }

func renderOf(raw, compiled, edited string, run Run) *Query {
	return Parse(edited).Render(Request{File: "m.sql", Last: align(raw, compiled, compiledName), Run: run, Relation: compiledName})
}

func TestEditsKeepExpansions(t *testing.T) {
	const loop, looped = "select {% for c in cols %}{{ c }} as x_{{ c }}, {% endfor %}1", "select a as x_a, b as x_b, 1"
	const set, afterSet = "{% set n = 2 %}select {{ n }} as a", "select 2 as a"
	const incremental = "select 1{% if is_incremental() %} from {{ this }} where {{ newer() }}{% endif %}"
	for _, test := range []struct {
		name, raw, compiled, edited string
		run                         Run
		// want starts with "stale at " if only dbt can tell.
		want string
	}{
		{"text in a loop", loop, looped, strings.Replace(loop, "x_", "y_", 1), 0, "select a as y_a, b as y_b, 1"},
		{"a loop's list", loop, looped, strings.Replace(loop, "cols", "more", 1), 0, "stale at {% for c in more %}"},
		{"a tag that leaves its loop", loop, looped, "select {{ c }}", 0, "stale at {{ c }}"},
		{"a deleted loop", loop, looped, "select 1", 0, "select 1"},
		{"space and quotes in a tag", "select {{ f('a') }}", "select g(a)", `select {{-f( "a" )}} as b`, 0, "selectg(a) as b"},
		{"moved and copied tags", "select {{ a() }} as x, {{ b() }} as y", "select 1 as x, 2 as y", "select {{ b() }}, {{ a() }}, {{ b() }}", 0, "select 2, 1, 2"},
		{"a changed variable", set, afterSet, strings.Replace(set, "2", "3", 1), 0, "stale at {% set n = 3 %}"},
		{"a deleted variable", set, afterSet, "select {{ n }} as a", 0, "stale at {{ n }}"},
		{"a tag moved above its variable", set, afterSet, "select {{ n }} as a{% set n = 2 %}", 0, "stale at {{ n }}"},
		{"a variable in a branch that writes nothing", "{% if a %}{% set n = 1 %}{% else %}{% set n = 2 %}{% endif %}{{ n }}", "2",
			"{% if a %}{% set n = 1 %}{% else %}{% set n = 3 %}{% endif %}{{ n }}", 0, "stale at {% if a %}"},
		{"text in a branch that wrote nothing", "select 1{% if a %}{% endif %}", "select 1", "select 1{% if a %}, 2{% endif %}", 0, "stale at "},
		{"a branch that was not taken", "{% if a %}x{% elif b %}y{% else %}z{% endif %}", "y", "{% if a %}{{ new }}{% elif b %}w{% else %}z{% endif %}", 0, "w"},
		{"a boundary that is not known", "select {{ a() }}, {{ b() }}", "select p, q, r", "select {{ a() }}", 0, "stale at "},
		{"the same, far from the edit", "select {{ a() }}, {{ b() }} from t", "select p, q, r from t", "select {{ a() }}, {{ b() }} from u", 0, "select p, q, r from u"},
		{"a boundary that brackets show", "select {{ a() }}, {{ b() }}", "select f(p, q), r", "select {{ a() }}", 0, "select f(p, q)"},
		{"a loop without text", "{% for c in cs %}{{ c }}{% endfor %}", "ab", "{% for c in cs %}{{ c }},{% endfor %}", 0, "stale at {% for c in cs %}"},
		{"a loop that may be left", "{% for c in cs %}{{ c }};{% break %}{% endfor %}!", "a;!", "{% for c in cs %}{{ c }};{% break %}{% endfor %}?", 0, "a;?"},
		{"the branch that a name shows", "{% if a %}{{ ref('x') }}{% else %}{{ ref('y') }}{% endif %}", `"db"."main"."y"`,
			"{% if a %}{{ ref('x') }}{% else %}{{ ref('z') }}{% endif %}", 0, `"db"."main"."z"`},
		{"new refs, config and comments", "select {{ a() }}", "select 1", "{{ config(x=var('y')) }}{# {{ #}select {{ a() }} from {{ source('s', 't') }}", 0, `select 1 from "db"."main"."t"`},
		{"raw text", "{% raw %}'{{ a }}'{% endraw %}, {{ b }}", "'{{ a }}', 1", "{% raw %}'{{ c }}'{% endraw %}, {{ b }}", 0, "'{{ c }}', 1"},
		{"another line ending", "a\r\n{{ b }}\r\nc", "a\n1\nc", "\ufeffa\r\n{{ b }}\r\nd\r\n", 0, "a\r\n1\r\nd\r\n"},
		{"a byte order mark at the compile", "\ufeffa {{ b }} c", "\ufeffa 1 c", "\ufeffa {{ b }} d", 0, "a 1 d"},
		{"the same, before a tag", "\ufeff{{ config(x=1) }} " + incremental, "\ufeff select 1 from t where x", "\ufeff{{ config(x=1) }} " + incremental, FirstRun, " select 1"},
		{"a first run", incremental, "select 1 from t where x", incremental, FirstRun, "select 1"},
		{"a later run that was not compiled", incremental, "select 1", incremental, LaterRun, "stale at {{ newer() }}"},
		{"SQL that the template cannot give", "select {{ a }}", "other", "select {{ a }}", 0, "other"},
		{"the same, edited", "select {{ a }}", "other", "select {{ a }}, 1", 0, "stale at {{ a }}"},
	} {
		q := renderOf(test.raw, test.compiled, test.edited, test.run)
		got := q.Text
		if q.Stale != nil {
			got = "stale at " + test.edited[q.Stale.Start:q.Stale.End]
		}
		if got != test.want && (test.want != "stale at " || q.Stale == nil) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestOutputPointsAtItsTag(t *testing.T) {
	const raw = "select {% for c in cs %}{{ twice(c) }} as v{{ c }}, {% endfor %}id"
	q := renderOf(raw, "select (a * 2) as va, (b * 2) as vb, id", raw, FirstRun)
	for word, want := range map[string]string{"b * 2": "{{ twice(c) }} false", "vb": "v{{ c }} false", "id": "id true", "as": "as true"} {
		at, exact := q.Locate(diag.Span{End: len(word)}.Shift(strings.LastIndex(q.Text, word)))
		if got := fmt.Sprint(raw[at.Start:at.End], " ", exact); got != want {
			t.Errorf("%q is at %q, want %q", word, got, want)
		}
	}
}

// made is a random piece of a template, which knows what it gives.
type made struct {
	text string
	// A tag has a name. times says how often a block's body is rendered.
	name    string
	outputs []string
	block   string
	times   int
	body    []*made
}

type maker struct {
	*rand.Rand
	count int
}

func (m *maker) word() string {
	m.count++
	return fmt.Sprintf("w%d_", m.count)
}

func (m *maker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *maker) body(depth int) (body []*made) {
	for range 1 + m.IntN(4) {
		body = append(body, &made{text: m.pick(" ", "\n  ", ", ") + m.word() + m.pick(" ", ",\n", " as ")})
		switch kind := m.IntN(6); {
		case kind < 3:
			tag := &made{name: m.word()}
			for range 3 {
				tag.outputs = append(tag.outputs, m.pick("", "x", "a, b", "f(a, (b))", "case\n  when a, ", "'é'", " as "))
			}
			body = append(body, tag)
		case kind == 3 && depth < 3:
			body = append(body, &made{block: "for", name: m.word(), times: m.IntN(4), body: m.body(depth + 1)})
		case kind == 4 && depth < 3:
			body = append(body, &made{block: "if", name: m.word(), times: m.IntN(2), body: m.body(depth + 1)})
		}
		if last := body[len(body)-1]; last.name != "" && m.IntN(4) == 0 {
			body = append(body, &made{text: ", "}, &made{name: m.word(), outputs: []string{"p, q", "r", "g(s, t)"}})
		}
	}
	return body
}

func templateOf(body []*made) (text string) {
	for _, p := range body {
		switch {
		case p.block != "":
			text += fmt.Sprintf("{%% %s %s %%}%s{%% end%[1]s %%}", p.block, p.name, templateOf(p.body))
		case p.name != "":
			text += "{{ " + p.name + "() }}"
		}
		text += p.text
	}
	return text
}

func sqlOf(body []*made, round int) (text string) {
	for _, p := range body {
		for i := range p.times {
			text += sqlOf(p.body, round+i)
		}
		if p.outputs != nil {
			text += p.outputs[round%len(p.outputs)]
		}
		text += p.text
	}
	return text
}

// edit retypes one text, or deletes one part.
func (m *maker) edit(body *[]*made) {
	i := m.IntN(len(*body))
	switch p := (*body)[i]; {
	case p.block != "" && m.IntN(4) > 0:
		m.edit(&p.body)
	case p.text != "":
		p.text += m.word()
	default:
		*body = append((*body)[:i:i], (*body)[i+1:]...)
	}
}

// An edited template gives just what dbt would make of it, or else says that it is stale.
func TestRandomTemplates(t *testing.T) {
	const rounds = 1000
	squeezed := func(s string) string { return strings.Join(strings.Fields(s), "") }
	stale := 0
	for seed := range uint64(rounds) {
		m := &maker{Rand: rand.New(rand.NewPCG(seed, 17))}
		body := append(m.body(0), &made{text: " end"})
		raw, compiled := templateOf(body), sqlOf(body, 0)
		if q := renderOf(raw, compiled, raw, FirstRun); q.Stale != nil || q.Text != compiled || len(q.Pieces) == 0 || !q.Pieces[0].Exact {
			t.Fatalf("seed %d: %q does not align with %q: %+v", seed, raw, compiled, q)
		}
		m.edit(&body)
		edited := templateOf(body)
		q := renderOf(raw, compiled, edited, FirstRun)
		if q.Stale != nil {
			stale++
			continue
		}
		if want := sqlOf(body, 0); squeezed(q.Text) != squeezed(want) {
			t.Fatalf("seed %d: %q gave %q, so\n%q gives\n%q, not\n%q", seed, raw, compiled, edited, want, q.Text)
		}
		for _, piece := range q.Pieces {
			written := edited[piece.Written.Start:piece.Written.End]
			if piece.Exact && written != q.Text[piece.Span.Start:piece.Span.End] || !piece.Exact && !strings.HasPrefix(written, "{{") {
				t.Fatalf("seed %d: in %q, the piece %+v leads to %q", seed, edited, piece, written)
			}
		}
	}
	// A quarter of the tags have a neighbour from which the compiled SQL may not tell them apart.
	if stale > rounds/5 {
		t.Errorf("%d of %d edits left the template stale", stale, rounds)
	}
}
