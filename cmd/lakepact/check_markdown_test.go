package main

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rendering "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/review"
)

var twoCells = regexp.MustCompile(`<tbody>\n<tr>\n<td><code>([^<>]*)</code></td>\n<td>next</td>\n</tr>\n</tbody>`)

func TestNamesStayTextInMarkdown(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(rendering.WithUnsafe()))
	pieces := rapid.SampledFrom([]string{
		"a", "é", " ", "`", "``", "|", `\`, "<", ">", "</code>", "<img src=x>", "<!--", "&", "&amp;", "*", "**", "_", "~~", "$", "#1", "!",
		"[a](b)", "[", "]", "@team", "a@example.com", "https://example.com", "www.example.com", "\n", "\r\n# ",
	})
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")
		var page strings.Builder
		if err := markdown.Convert([]byte("| a | b |\n|---|---|\n"+tableRow([]string{code(name), "next"})), &page); err != nil {
			t.Fatal(err)
		}
		if cell := twoCells.FindStringSubmatch(page.String()); cell == nil || html.UnescapeString(cell[1]) != printable(name) {
			t.Fatalf("%q is written as %s, which gives\n%s", name, code(name), page.String())
		}
	})
}

func TestLongCommentFitsAndKeepsWhatMatters(t *testing.T) {
	long, base := strings.Repeat("<", 5000), &review.Report{Revision: "main"}
	result := &app.CheckResult{Base: base}
	for i := range 3000 {
		name := fmt.Sprint("table", i)
		result.Diagnostics = append(result.Diagnostics, app.Diagnostic{Severity: "warning", Message: long, Help: long})
		base.Downstream = append(base.Downstream, review.Downstream{Name: name, Reads: []string{long}})
		base.Tables = append(base.Tables, &review.Table{Name: name, Change: review.Changed, Contract: []review.Change{
			{Change: contract.Change{Kind: contract.ColumnAdded, Column: long}}, {Change: contract.Change{Kind: contract.DocChanged, To: long}},
		}})
	}
	result.Diagnostics = append(result.Diagnostics, app.Diagnostic{Severity: "error", Message: "the only error"})
	base.Tables = append(base.Tables, &review.Table{Name: "the only break", Change: review.Removed, Breaking: true})
	var comment strings.Builder
	printMarkdown(&comment, result)
	if comment.Len() > 65_536 {
		t.Errorf("the comment has %d bytes", comment.Len())
	}
	for _, part := range []string{"the only error", "the only break", "### Docs and lineage", "### Downstream"} {
		if !strings.Contains(comment.String(), part) {
			t.Errorf("the comment lacks %q", part)
		}
	}
	if cuts := strings.Count(comment.String(), "more rows"); cuts != 4 {
		t.Errorf("%d of the 4 sections say that they are cut short", cuts)
	}
}
