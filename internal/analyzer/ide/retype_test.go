package ide_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/sql"
)

// TestRetype types the first letter of each word of the shop, and looks for the word among the completions that start with
// that letter. It does so from the top, with the rest of the file yet to be typed, and in place, with the rest there.
//
// Every word of SQL, directives and lakepact.yml counts, and in Python each word of a string and each column that is an
// attribute; the rest of Python is another server's. Only docstrings and the places that make up a name or a text do not.
func TestRetype(t *testing.T) {
	for _, way := range []string{"from the top", "in place"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s, root := openShop(t)
			project := s.edited(nil).Projects[0]
			var all, offered, inTen, first int
			for _, name := range append(slices.Clone(project.Paths()), "lakepact.yml") {
				text, _ := project.Text(name)
				for _, at := range wordsToRetype(name, text) {
					file, draft := filepath.Join(root, name), text[:at.Start+1]
					if way == "in place" {
						draft += text[at.End:]
					}
					found := s.edited(map[string]*string{file: &draft}).Complete(t.Context(), file, at.Start+1)
					all++
					switch rank := rankOf(text[at.Start:at.End], found); {
					case rank < 0:
						t.Logf("%s lacks %s after %q", name, text[at.Start:at.End], text[max(0, at.Start-30):at.Start])
					case rank == 0:
						first++
						fallthrough
					case rank < 10:
						inTen++
						fallthrough
					default:
						offered++
					}
				}
			}
			share := func(n int) float64 { return 100 * float64(n) / float64(all) }
			t.Logf("of %d words, %.1f%% are offered, %.1f%% in the first ten and %.1f%% first", all, share(offered), share(inTen), share(first))
			if all < 600 || share(offered) < 95 || share(inTen) < 90 {
				t.Error("want 600 words, with 95% offered and 90% in the first ten")
			}
		})
	}
}

var (
	word = regexp.MustCompile(`\b[A-Za-z_]\w*`)
	// A word of YAML may be a rule's name or a path.
	yamlWord = regexp.MustCompile(`\b[A-Za-z_][\w./-]*`)

	// In each, the first group is where something is made up.
	madeUpInYAML      = regexp.MustCompile(`(?m)^(?:name: |  )(\w+)(?:$|:)`)
	madeUpInDirective = regexp.MustCompile(`column (\w+):|Literal\[([^\]]*)`)
	madeUpInPython    = regexp.MustCompile(`Literal\[([^\]]*)|Doc\(([^)]*)|alias\(([^)]*)`)

	pythonString    = regexp.MustCompile(`(?s)""".*?"""|"[^"]*"`)
	pandasAttribute = regexp.MustCompile(`\b(?:kept|orders)\.(total|received|channel)\b`)
)

// rankOf counts a phrase such as GROUP BY for its first word.
func rankOf(wanted string, found ide.Completions) int {
	rank := 0
	for _, item := range found.Items {
		switch start := yamlWord.FindString(item.Text); {
		case start == wanted, word.FindString(start) == wanted:
			return rank
		case start != "" && strings.EqualFold(start[:1], wanted[:1]):
			rank++
		}
	}
	return -1
}

// matches gives the spans of a pattern's groups, or of the pattern if it has none.
func matches(pattern *regexp.Regexp, text string) (spans []diag.Span) {
	for _, m := range pattern.FindAllStringSubmatchIndex(text, -1) {
		for i := min(2, len(m)-2); i < len(m); i += 2 {
			if m[i] >= 0 {
				spans = append(spans, diag.Span{Start: m[i], End: m[i+1]})
			}
		}
	}
	return spans
}

func wordsToRetype(name, text string) []diag.Span {
	words, counted := matches(word, text), []diag.Span{{End: len(text)}}
	var madeUp []diag.Span
	switch filepath.Ext(name) {
	case ".yml":
		words, madeUp = matches(yamlWord, text), matches(madeUpInYAML, text)
	case ".py":
		counted = slices.DeleteFunc(matches(pythonString, text), func(at diag.Span) bool { return strings.HasPrefix(text[at.Start:], `"""`) })
		counted, madeUp = append(counted, matches(pandasAttribute, text)...), matches(madeUpInPython, text)
	default:
		madeUp = append(matches(madeUpInDirective, text), madeUpInQuery(text)...)
	}
	return slices.DeleteFunc(words, func(at diag.Span) bool {
		holds := func(span diag.Span) bool { return span.Start <= at.Start && at.End <= span.End }
		return !slices.ContainsFunc(counted, holds) || slices.ContainsFunc(madeUp, holds)
	})
}

// madeUpInQuery lists the names of CTEs and columns, the first place of each table's alias and the one that gives it, and the strings that become values.
func madeUpInQuery(text string) (spans []diag.Span) {
	tree := sql.Parse(text, sql.DuckDB)
	tree.Inspect(func(node any) {
		var results []*sql.Expr
		switch node := node.(type) {
		case *sql.Query:
			for _, cte := range node.CTEs {
				spans = append(spans, cte.Name.Span)
			}
			results = node.Select
		case *sql.From:
			if i := slices.IndexFunc(tree.Tokens, func(t sql.Token) bool { return t.Text(text) == node.Alias.Text }); i >= 0 {
				spans = append(spans, node.Alias.Span, tree.Tokens[i].Span)
			}
		case *sql.Expr:
			spans = append(spans, node.Alias.Span)
			if node.Class == sql.Case {
				results = node.Args
			}
		}
		for _, e := range results {
			if e.Op == sql.Text {
				spans = append(spans, e.Span)
			}
		}
	})
	return spans
}
