package sql_test

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/sql"
)

var dialects = []sql.Dialect{sql.DuckDB, sql.Spark, sql.PostgreSQL}

// FuzzParse holds every place that the parser gives to lie within the text, whatever the text.
func FuzzParse(f *testing.F) {
	for _, file := range []string{"testdata/outlines.txt", "../../internal/analyzer/testdata/mistakes.txt", "../../internal/analyzer/internal/sqlflow/testdata/nulls.txt"} {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			query, _, _ := strings.Cut(line, "  =>")
			f.Add(query)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range dialects {
			tree := sql.Parse(text, dialect)
			for _, span := range spansOf(tree) {
				if span.Start < 0 || span.Start > span.End || span.End > len(text) {
					t.Fatalf("in %s's dialect, %v is outside %q", dialect, span, text)
				}
			}
			tree.Release()
		}
	})
}

func spansOf(tree *sql.Tree) []diag.Span {
	spans := []diag.Span{tree.Outline.Statement}
	for _, table := range tree.Outline.Tables {
		spans = append(spans, table.Span, table.NameSpan)
	}
	for _, fault := range tree.Outline.Faults {
		spans = append(spans, fault.Span)
	}
	for _, failure := range tree.Errors {
		spans = append(spans, failure.Span)
		for _, edit := range append(failure.Fix.Edits, failure.Repair...) {
			spans = append(spans, edit.Span)
		}
	}
	tree.Inspect(func(node any) {
		switch node := node.(type) {
		case *sql.Query:
			spans = append(spans, node.Span, node.Word)
		case *sql.From:
			spans = append(spans, node.Span, node.Alias.Span)
		case *sql.Expr:
			spans = append(spans, node.Span, node.Word, node.Alias.Span)
		}
	})
	return spans
}

// TestLongTextsEnd repeats a piece many times, on a small stack that a recursion without a bound would overflow.
func TestLongTextsEnd(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(8 << 20))
	const size = 1 << 17
	for _, piece := range []string{
		"NOT ", "- ", "1 + ", "CASE WHEN ", "CASE 1 ", "a.", "1::", "a JOIN ", "x: ", ") ", ", ", "a b ", "1 UNION SELECT ", "WITH a AS ", "FROM ", "SELECT ",
		"x -> ", "lambda x: ", "1 BETWEEN ", "INTERVAL ", "1 IS ", "a[1]", "() ", "{{ ", "1 GROUP BY ", "1 AND ", "DESCRIBE ", "PIVOT ", "$a$ ", "/* ", "1 ON ",
	} {
		for _, head := range []string{"SELECT ", "FROM "} {
			text := head + strings.Repeat(piece, size/len(piece))
			for _, dialect := range dialects {
				if tree := sql.Parse(text, dialect); len(tree.Errors) > 25 {
					t.Errorf("%.30q gives %d errors", text, len(tree.Errors))
				}
			}
		}
	}
}
