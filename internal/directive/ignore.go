package directive

import (
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
)

// Ignore is a "lakepact: ignore[rule, …]" comment. Its rules' names are not checked.
type Ignore struct {
	Rules []source.Text
	// Comment runs from the "#" or "--" to the closing bracket.
	Comment diag.Span
	// Line is the line that it applies to, without its ending.
	Line diag.Span
}

var ignoreSyntax = regexp.MustCompile(`(?:#|--)[ \t]*(?:lakepact|bauplan):[ \t]*ignore\b(?:[ \t]*\[([^\[\]]*)\])?`)

// Ignores finds the suppressions among a file's line comments, in either language.
func Ignores(path, text string, comments []diag.Span) (ignores []Ignore, problems []diag.Diagnostic) {
	for _, comment := range comments {
		body := text[comment.Start:comment.End]
		if !strings.Contains(body, "ignore") {
			continue
		}
		line := diag.Span{Start: strings.LastIndexAny(text[:comment.Start], "\r\n") + 1, End: comment.End}
		for _, m := range ignoreSyntax.FindAllStringSubmatchIndex(body, -1) {
			ignore := Ignore{Comment: diag.Span{Start: m[0], End: m[1]}.Shift(comment.Start), Line: line}
			if m[2] >= 0 {
				ignore.Rules = splitList(text, comment.Start+m[2], comment.Start+m[3])
			}
			if len(ignore.Rules) > 0 {
				ignores = append(ignores, ignore)
				continue
			}
			problems = append(problems, diag.New(diag.UnusedIgnore, ignore.Comment.In(path), "this names no rule, so it suppresses nothing").
				WithHelp("write it like lakepact: ignore[possible-null]"))
		}
	}
	return ignores, problems
}

func splitList(text string, start, end int) []source.Text {
	var items []source.Text
	for item := range strings.SplitSeq(text[start:end], ",") {
		if found := source.Slice(text, start, start+len(item)); found.Value != "" {
			items = append(items, found)
		}
		start += len(item) + 1
	}
	return items
}
