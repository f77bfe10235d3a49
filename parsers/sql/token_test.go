package sql_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/parsers/sql"
)

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"a.b::int,1.5e-3 .5 1_000":          "a|.|b|::|int|,|1.5e-3|.5|1_000",
		"x /* a /* b */ c */ y -- z\r\nw":   "x|/* a /* b */ c */|y|-- z|w",
		`'it''s' e'\'' '\' "a""b" ` + "`'`": `'it''s'|e'\''|'\'|"a""b"|` + "`'`",
		"$$ ' $$ $t$ $$ $t$ $p $1 ? a$b":    "$$ ' $$|$t$ $$ $t$|$p|$1|?|a$b",
		"é\u00a0x+--c":                      "é|x|+|--c",
		"SELECT 'half":                      "SELECT|'half…",
		"/* a /* b */":                      "/* a /* b */…",
	} {
		var got []string
		for token := range sql.Tokens(text) {
			got = append(got, token.Text(text))
			if token.Unclosed {
				got[len(got)-1] += "…"
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, want %s", text, got, want)
		}
	}
}

func TestSpellReadsBack(t *testing.T) {
	for name, want := range map[string]string{"fare": "fare", "Größe": "Größe", "Order": `"Order"`, `a "b"`: `"a ""b"""`, "1st": `"1st"`} {
		if got := sql.Spell(name); got != want {
			t.Errorf("Spell(%q) = %s, want %s", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.String().Draw(t, "name")
		spelt := sql.Spell(name)
		if tokens := slices.Collect(sql.Tokens(spelt)); len(tokens) != 1 || tokens[0].Name(spelt) != name {
			t.Fatalf("%s reads as %v", spelt, tokens)
		}
	})
}

func TestForEngine(t *testing.T) {
	got := sql.ForEngine("\ufeffSELECT\u00a0'\u00a0' AS \"\u3000\" --\u200b")
	if want := "   SELECT  '\u00a0' AS \"\u3000\" --   "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimits(t *testing.T) {
	if faults := sql.Parse("SELECT '"+strings.Repeat("(", 1000)+"', "+strings.Repeat("(1), ", 1000), sql.DuckDB).Outline.Faults; faults != nil {
		t.Errorf("brackets in a string or side by side do not nest: %v", faults)
	}
	for text, want := range map[string]string{
		"SELECT 1\x00; DROP TABLE t":            "NUL",
		"SELECT 'caf\xe9'":                      "UTF-8",
		strings.Repeat("(SELECT * FROM ", 50e3): "nests more than 200",
		strings.Repeat(" ", 5<<20):              "4 MiB",
	} {
		if faults := sql.Parse(text, sql.DuckDB).Outline.Faults; len(faults) != 1 || !strings.Contains(faults[0].Error(), want) {
			t.Errorf("%.30q: got %v, want a refusal that says %q", text, faults, want)
		}
	}
}

func TestParameterNames(t *testing.T) {
	var got []string
	for _, parameter := range sql.Parameters(`$a > $"start-date" AND $ /* $no */ b = '$nor' || $$ $this $$ || $"x""y" OR ? = "$c" -- $d`) {
		got = append(got, parameter.Name)
	}
	if want := `a|start-date|b|x"y`; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
