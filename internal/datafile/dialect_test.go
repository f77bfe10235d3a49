package datafile

import (
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestQuoteEscapeAndComment(t *testing.T) {
	runCases(t, "a.csv", nil, []readCase{
		{`escape=\`, "n,s\n" + `1,"a \"b\", c"` + "\n" + `2,"d\\"` + "\n" + `3,e\,f` + "\n" + `\N,C:\tmp`, `n Int64, s String | 1, a "b", c | 2, d\ | 3, e,f | (null), C:\tmp`},
		{`escape=\`, "n,s\n1,a\\\nb\n2,\"c\\\nd \"\"e\"\"\"\n", "n Int64, s String | 1, a\nb | 2, c\nd \"e\""},
		{`escape=\`, "n,s\n1,a\\", `line 2: the line ends in the escape \`},
		{`escape="`, "n,s\n1,\"a\"\"b\"\n", `n Int64, s String | 1, a"b`},
		{"quote='", "'n','s'\n1,'it''s, \"so\"'\n", `n Int64, s String | 1, it's, "so"`},
		{"quote=none", "n\ts\n1\t\"a\n2\tb\"\n3\t=\"c\"\n", `n Int64, s String | 1, "a | 2, b" | 3, ="c"`},
		{"quote=| delimiter=|", "a|b\n", "its separator cannot be its quote"},
		{"quote=|", "n,s\n1,|a,b|\n", "n Int64, s String | 1, a,b"},
		{"comment=#", "# a, \"b\nn,s\n#2,x\n1,\"y\n#z\"\n2,#w\n# end", "n Int64, s String | 1, y\n#z | 2, #w"},
		{"comment=// skip_rows=1", "title\n// x\nn;s\n1;/\n", "n Int64, s String | 1, /"},
		{"comment=#", "# nothing\n", "the file is empty"},
	})
}

func TestOptionsAreNamedWhereTheyMayApply(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{"n,s\n1,a\n" + `2,"a \"b\" c"`, `line 3 .* --escape '\'`},
		{"n,s\n" + `1,"a \"b\", c"`, `line 2: .* --escape '\'`},
		{"n,s\n" + `1,"ends \""`, `line 2: .* --escape '\'`},
		{"n\ts\tm\n1\t\"a\t2\n3\tb\"\t4\n", "line 2 .* --quote none"},
		{"n\ts\n1\t\"a\n2\tb\n", "line 2: .* --quote none"},
		{"'n','s'\n1,'a'\n", `line 1 .* --quote "'"`},
		{"n,s\n1,'a'\n2,'b, c'\n", `line 3: .* --quote "'"`},
		{"# by Ana, today\nname,town\nBo,Oslo\n", "line 1 .* --comment '#'"},
		{"name,town\nAna,Rome\n#Bo,Oslo\n", "line 3 .* --comment '#'"},
		{"a,b\n1,2\n# checked\n3,4\n", "line 3: .* --comment '#'"},
		{"a,b\n1,2\n,\n3,4\n", "line 3 .* --empty-rows keep"},
		{"n,s\n\"\",a\n2,\"\"\n", "line 3 .* --empty-text keep"},
	} {
		got, notes := load(t, nil, "", "a.csv", c.content)
		place, option, _ := strings.Cut(c.want, ".*")
		if !slices.ContainsFunc(append(notes, got), func(s string) bool { return strings.Contains(s, place) && strings.Contains(s, option) }) {
			t.Errorf("%q gives %s and %q, not %s", c.content, got, notes, c.want)
		}
	}
	for _, content := range []string{
		"#,color\n1,#fff\n", "color,n\n#fff,1\n#000,2\n", "n,s,m\n1,\"two\nlines\",2\n", "n,s\n" + `1,"C:\"`, "n,s\n1,'t Hooft\n", "a,b\n1,2\n\n",
		"n,s\n1,a\n\"\",b\n",
	} {
		if _, notes := load(t, nil, "", "a.csv", content); len(notes) != 1 {
			t.Errorf("%q has the notes %q", content, notes)
		}
	}
}

func TestEmptyTextAndEmptyRows(t *testing.T) {
	runCases(t, "a.csv", nil, []readCase{
		{"", "s\na\n\"\"\n", "s String | a | (null)"},
		{"", "n,s\n1,\"\"\n2,b\n", "n Int64, s String | 1, (null) | 2, b"},
		{"", "n,s\n1,\"\"\n2,\"b\"\n", "n Int64, s String | 1, (null) | 2, b"},
		{"", "\"n\",\"s\"\n\"1\",\"\"\n\"\",\"\"\n", "n Int64, s String | 1, (null)"},
		{"empty_text=keep", "n,s\n1,\"\"\n\"\",\"a,b\"\n3,\n", "n Int64, s String | 1,  | (null), a,b | 3, (null)"},
		{"empty_text=keep", "n,s\n1,\"b\"\n2,\"\"\n", "n Int64, s String | 1, b | 2, "},
		{"empty_text=keep missing=", "n,s\n1,\"\"\n", "n Int64, s String | 1, (null)"},
		{"empty_text=keep", "s,t\n\"\",\n,\n", "s String, t String | , (null)"},
		{"empty_rows=keep", "a,b\n1,2\n,\n\n", "a Int64, b Int64 | 1, 2 | (null), (null)"},
		{"empty_rows=keep", "a\n1\n\n2\n\n", "a Int64 | 1 | (null) | 2 | (null)"},
	})
}

func TestLineBreaksInsideQuotesKeepTheirBytes(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		content := "n,s" + ending + "1,\"a\nb\r\nc\rd\"" + ending
		runCases(t, "a.csv", nil, []readCase{{"", content, "n Int64, s String | 1, a\nb\r\nc\rd"}})
	}
	runCases(t, "a.csv", nil, []readCase{{"", "n,s\n1,\"a\nb;c\nd;e\nf;g\n\"\n", "n Int64, s String | 1, a\nb;c\nd;e\nf;g\n"}})
}

func TestNamesInAnotherCaseAreRepeats(t *testing.T) {
	runCases(t, "a.csv", nil, []readCase{{"", "id,ID,Id_2\n1,2,3\n", "id Int64, ID_3 Int64, Id_2 Int64 | 1, 2, 3"}})
	both := []contract.Column{column("id", contract.Of(contract.Int64)), column("ID", contract.Of(contract.Int64))}
	runCases(t, "a.csv", both, []readCase{{"", "id,ID,ID\n1,2,3\n", "id Int64, ID Int64, ID_2 Int64 | 1, 2, 3"}})
}

func TestPrintedValues(t *testing.T) {
	text, number := contract.Of(contract.String), contract.Of(contract.Int64)
	declared := []contract.Column{
		column("l", contract.ListOf(column("", text))), column("b", contract.Of(contract.Binary)),
		column("s", contract.StructOf(column("x", number))),
	}
	runCases(t, "a.csv", declared, []readCase{
		{"", "l\n" + `"[1, NULL, 'it\'s, \\']"`, `l List(String) | ["1",null,"it's, \\"]`},
		{"", "l\n" + `"[""a"", null]"`, `l List(String) | ["a",null]`},
		{"empty_text=keep", "l,b\n[],\"\"\n", "l List(String), b Binary | [], "},
		{"", "l\n[a", `"[a" in column "l"`},
		{"", "s\n\"{'x': 1, 'x': 2}\"", `in column "s"`},
		{"", "s\n{'y': 1}", `in column "s"`},
		{"", "b\n" + `a\x00` + "\n" + `\x41`, "b Binary | YQA= | XHg0MQ=="},
	})
}
