package sql_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/sql"
)

// The tests against DuckDB's own trees are in analyzer/internal/sqlflow.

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

func TestClean(t *testing.T) {
	got, fault := sql.Clean("\ufeffSELECT\u00a0'\u00a0' AS \"\u3000\" --\u200b")
	if want := "   SELECT  '\u00a0' AS \"\u3000\" --   "; got != want || fault != nil {
		t.Errorf("got %q, %v; want %q", got, fault, want)
	}
	if _, fault := sql.Clean("SELECT '" + strings.Repeat("(", 1000) + "', " + strings.Repeat("(1), ", 1000)); fault != nil {
		t.Errorf("brackets in a string or side by side do not nest: %v", fault)
	}
	for text, want := range map[string]string{
		"SELECT 1\x00; DROP TABLE t":            "NUL",
		"SELECT 'caf\xe9'":                      "UTF-8",
		strings.Repeat("(SELECT * FROM ", 50e3): "nests more than 200",
		strings.Repeat(" ", 5<<20):              "4 MiB",
	} {
		if _, fault := sql.Clean(text); fault == nil || !strings.Contains(fault.Error(), want) {
			t.Errorf("%.30q: got %v, want a refusal that says %q", text, fault, want)
		}
	}
}

func TestDamagedTreeIsRefused(t *testing.T) {
	const text = "FROM t"
	const whole = `{"error":false,"statements":[{"node":{"type":"SELECT_NODE","cte_map":{},"select_list":[{"class":"STAR","type":"STAR"}],` +
		`"from_table":{"type":"BASE_TABLE","query_location":5,"query_location_length":1,"table_name":"t","qualified_name":{"path":["t"]}}}}]}`
	if tree := sql.Decode(whole, text); tree.Root == nil || tree.Outline.Tables[0].Span != (diag.Span{Start: 5, End: 6}) {
		t.Fatalf("got %+v", tree)
	}
	for end := range len(whole) {
		if tree := sql.Decode(whole[:end], text); tree.Root != nil || len(tree.Outline.Faults) != 1 {
			t.Errorf("%s: got %+v", whole[:end], tree)
		}
	}
}

func TestAnyTextHasAnOutlineWithinIt(t *testing.T) {
	pieces := strings.Fields(`WITH RECURSIVE x AS ( ) SELECT FROM PIVOT JOIN BY VALUES ON , ; . : ' " $ $$ ? /* -- é e'\`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), rapid.SampledFrom([]string{"", " "}).Draw(t, "gap"))
		outline := sql.Decode(`{"error":true,"error_type":"parser","error_message":"no","location":"[3,40]"}`, text).Outline
		spans := []diag.Span{outline.Statement, outline.Faults[0].Span}
		for _, table := range outline.Tables {
			spans = append(spans, table.Span, table.NameSpan)
		}
		for _, span := range spans {
			if span.Start > span.End || span.End > len(text) {
				t.Fatalf("%v is outside %q", span, text)
			}
		}
	})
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
