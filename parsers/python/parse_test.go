package python

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
)

// shape lists statements, with the blocks of definitions and conditionals in braces.
func shape(body []Stmt) string {
	var parts []string
	for _, s := range body {
		mark := map[bool]string{true: "!"}
		switch s := s.(type) {
		case *ClassDef:
			parts = append(parts, fmt.Sprintf("%s%s%s{%s}", strings.Repeat("@", len(s.Decorators)), s.Name.Name, mark[s.Broken], shape(s.Body)))
		case *FunctionDef:
			parts = append(parts, fmt.Sprintf("%s%s/%d%s{%s}", strings.Repeat("@", len(s.Decorators)), s.Name.Name, len(s.Params), mark[s.Broken], shape(s.Body)))
		case *If:
			parts = append(parts, fmt.Sprintf("If{%s}{%s}", shape(s.Body), shape(s.Else)))
		default:
			parts = append(parts, strings.TrimPrefix(fmt.Sprintf("%T", s), "*python."))
		}
	}
	return strings.Join(parts, " ")
}

var samples = []struct{ name, text, shape, errorAt string }{
	{"type parameter defaults", "class A[T = int](B):\n  x: T\ndef f[T = int, *U](a): pass\ntype C[T = int] = list[T]\n", "A{AnnAssign} f/1{Pass} TypeAlias", ""},
	{"t-strings", "x = t'a{b}' Rt'c'\n", "Assign", ""},
	{"nested quotes", "x = f\"{a[\"b\"]:{w}} {\n c # note\n}\"\n", "Assign", ""},
	{"except without brackets", "try: a\nexcept A, B, C: b\n", "Try", ""},
	{"BOM and CRLF", diag.BOM + "class A:\r\n    x: int\r\n\r\n    y = (1,\r\n2) + \\\r\n 3\r\n", "A{AnnAssign Assign}", ""},
	{"CR and tabs", "def f():\r\tif a:\r\t\tb\r\treturn 1", "f/0{If{ExprStmt}{} Return}", ""},
	{"only comments", "# a\n\n  # b", "", ""},
	{"unclosed bracket", "def f(a):\n  x = g(1,\n  return x\n@d\ndef h(): pass\nclass C: pass\n", "f/1!{BadStmt Return} @h/0{Pass} C{Pass}", "(1,"},
	{"unclosed in a class", "class A(S):\n  x: Annotated[int, B(\n  y: int\nclass C: pass\n", "A!{BadStmt AnnAssign} C{Pass}", "(\n"},
	{"unclosed decorator", "@m(a=1\ndef f(a):\n  pass\nx = 1\n", "@f/1!{Pass} Assign", "(a=1"},
	{"unclosed parameters", "def f(a, b:\n  return a\ndef g(): pass\n", "f/2!{Return} g/0{Pass}", "(a, b"},
	{"unclosed string", "def f():\n  a.b(\"c\n  return 1\n", "f/0!{BadStmt Return}", "\"c"},
	{"unclosed docstring", "def f():\n  '''a\ndef g(): pass\n", "f/0!{BadStmt} g/0{Pass}", "'''a"},
	{"missing colon", "class A(S)\n  x: int\n", "A!{AnnAssign}", ")\n"},
	{"missing block", "def f():\nx = 1\n", "f/0!{} Assign", ":\nx"},
	{"missing annotation", "class A:\n  x:\n  y: int\n", "A!{BadStmt AnnAssign}", ":\n  y"},
	{"unfinished assignment", "x =\ny = 2\n", "BadStmt Assign", "x =\n"},
	{"error in a branch", "def f():\n  if a:\n    b.\n  else:\n    c\n  d\n", "f/0!{If{BadStmt}{ExprStmt} ExprStmt}", "b.\n"},
	{"stray indentation", "a\n  b\n  c\nd\n", "ExprStmt ExprStmt ExprStmt ExprStmt", "b\n"},
	{"stray closer", "a)\nb\n", "BadStmt ExprStmt", ")"},
	{"argument order", "def f():\n  g(a=1, b)\n", "f/0!{ExprStmt}", "b)"},
	{"deep brackets", "x = " + strings.Repeat("(", 50000) + strings.Repeat(")", 50000) + "\ny = 1\n", "BadStmt Assign", "(((("},
	{"long chain", "x = a" + strings.Repeat(".b", 5000) + "\n", "Assign", "a.b"},
	{"long run of comments", "def f():\n  a\n" + strings.Repeat("  # note\n", 50000) + "  b\n", "f/0{ExprStmt ExprStmt}", ""},
}

func TestParse(t *testing.T) {
	for _, sample := range samples {
		t.Run(sample.name, func(t *testing.T) {
			m := Parse(sample.text)
			if got := shape(m.Body); got != sample.shape {
				t.Errorf("got %s, want %s", got, sample.shape)
			}
			if sample.errorAt == "" && len(m.Errors) > 0 ||
				sample.errorAt != "" && (len(m.Errors) != 1 || !strings.HasPrefix(sample.text[m.Errors[0].At.Start:], sample.errorAt)) {
				t.Errorf("got errors %v, want one at %q", m.Errors, sample.errorAt)
			}
		})
	}
}

func TestHalfTypedCallKeepsItsString(t *testing.T) {
	var found []string
	text := "def f(df):\n  return df.select(pl.col(\"fa\n"
	Walk(Parse(text), func(n Node) bool {
		if call, ok := n.(*Call); ok && text[call.Func.Span().Start:call.Func.Span().End] == "pl.col" {
			found = append(found, call.Args[0].(*String).Value)
		}
		return true
	})
	if !slices.Equal(found, []string{"fa"}) {
		t.Errorf("got %q", found)
	}
}

func TestComments(t *testing.T) {
	text := "# a\r\nx = ('#', # b\n  1\ny = 2 # c"
	var got []string
	for _, at := range Parse(text).Comments {
		got = append(got, text[at.Start:at.End])
	}
	if !slices.Equal(got, []string{"# a", "# b", "# c"}) {
		t.Errorf("got %q", got)
	}
}

func TestLocate(t *testing.T) {
	text := "'a\\tb' \"\"\"c\r\nd\\u00e9\"\"\""
	e, errors := ParseExpr(text, 100)
	s := e.(*String)
	if len(errors) > 0 || s.Value != "a\tbc\ndé" {
		t.Fatalf("got %q, %v", s.Value, errors)
	}
	for value, want := range map[string]string{"a": "a", "\tb": `\tb`, "b": "b", "c\n": "c\r\n", "dé": `d\u00e9`} {
		start := strings.Index(s.Value, value)
		at := s.Locate(diag.Span{Start: start, End: start + len(value)}).Shift(-100)
		if got := text[at.Start:at.End]; got != want {
			t.Errorf("%q is spelt %q, want %q", value, got, want)
		}
	}
}

func TestParseExpr(t *testing.T) {
	for text, want := range map[string]string{
		"Int64": "*python.Name {10 15}", " a |\n b # c": "*python.Binary {11 17}", "A[b]": "*python.Subscript {10 14}",
		"None": "*python.None {10 14}", "a, b": "*python.Tuple {10 14}",
		"": "*python.BadExpr {10 10}", "A[b": "*python.BadExpr {10 13}", "a b": "*python.BadExpr {10 13}", "a) + (b": "*python.BadExpr {10 17}",
	} {
		e, errors := ParseExpr(text, 10)
		if got := fmt.Sprintf("%T %v", e, e.Span()); got != want || strings.Contains(want, "Bad") != (len(errors) > 0) {
			t.Errorf("%q: got %s with %v, want %s", text, got, errors, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	syntax, err := os.ReadFile("testdata/syntax.txt")
	if err != nil {
		f.Fatal(err)
	}
	for cut := 0; cut < len(syntax); cut += 7 {
		f.Add(string(syntax[max(0, cut-200):cut]) + string(syntax[min(cut+3, len(syntax)):min(cut+100, len(syntax))]))
	}
	for _, sample := range samples {
		f.Add(sample.text[:min(len(sample.text), 500)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		inText := func(at diag.Span) {
			if at.Start < 0 || at.Start > at.End || at.End > len(text) {
				t.Fatalf("span %v is outside %q", at, text)
			}
		}
		m := Parse(text)
		e, errors := ParseExpr(text, 0)
		for _, e := range slices.Concat(m.Errors, errors) {
			inText(e.At)
		}
		for _, root := range []Node{m, e} {
			Walk(root, func(n Node) bool {
				inText(n.Span())
				switch n := n.(type) {
				case *String:
					inText(n.Locate(diag.Span{End: len(n.Value)}))
				case *BadStmt:
					if len(m.Errors) == 0 {
						t.Fatalf("a bad statement without an error in %q", text)
					}
				}
				return true
			})
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text, err := os.ReadFile("testdata/outline.py")
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Parse(string(text))
	}
}

func BenchmarkParseExpr(b *testing.B) {
	for b.Loop() {
		ParseExpr(`Annotated[String | None, Enum("a", "b")]`, 0)
	}
}
