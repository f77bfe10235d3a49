package rules

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

var _ = register(Rule{
	Name: diag.UnusedIgnore, Level: diag.Warning,
	Summary:     "A suppression comment suppresses nothing.",
	Explanation: "`lakepact check --fix` removes it.",
	Example:     "-- report.sql --\nSELECT 1 AS id  -- lakepact: ignore[type-mismatch]\n",
})

// Suppressions are the ignore comments of one file.
type Suppressions struct {
	Path, Text string
	Comments   []Ignore
	// Open means that the check did not see all of the file's models, so a finding may just be out of sight.
	Open bool
}

// Ignore is one comment. Comment runs to its closing bracket, and Line is the line that it applies to.
type Ignore struct {
	Rules         []pipeline.Name
	Comment, Line diag.Span
}

// suppress drops what the comments ignore, and reports the comments that ignore nothing.
func suppress(found []diag.Diagnostic, files []Suppressions) []diag.Diagnostic {
	if len(files) == 0 {
		return found
	}
	comments, used := map[string][]Ignore{}, map[diag.Location]bool{}
	for _, file := range files {
		comments[file.Path] = file.Comments
	}
	found = slices.DeleteFunc(found, func(d diag.Diagnostic) (ignored bool) {
		for _, ignore := range comments[d.File] {
			for _, rule := range ignore.Rules {
				if diag.Rule(rule.Text) == d.Rule && ignore.Line.Contains(d.Start) {
					used[rule.At], ignored = true, true
				}
			}
		}
		return ignored
	})
	for _, file := range files {
		for _, ignore := range file.Comments {
			for _, rule := range ignore.Rules {
				switch {
				case Named(diag.Rule(rule.Text)) == nil:
					found = append(found, diag.New(diag.UnusedIgnore, rule.At, "there is no rule named %q", rule.Text).
						WithHelp("`lakepact rules` lists them").Suggest(rule.Text, Names(), diag.Verbatim))
				case diag.Rule(rule.Text) == BreakingChange: // It may be meant for a comparison with a git revision.
				case !used[rule.At] && !file.Open:
					removal := diag.Edit{Location: ignoreRemoval(file.Text, ignore, rule).In(file.Path)}
					found = append(found, diag.New(diag.UnusedIgnore, rule.At, "there is no %s on this line to ignore", rule.Text).WithHelp("remove it").
						WithFix(diag.Fix{Title: "Remove the unused suppression", Safe: true, Edits: []diag.Edit{removal}}))
				}
			}
		}
	}
	return diag.Sort(found)
}

// ignoreRemoval gives the text to delete so that a comment no longer names a rule.
func ignoreRemoval(text string, ignore Ignore, rule pipeline.Name) diag.Span {
	if i := slices.Index(ignore.Rules, rule); i > 0 {
		return diag.Span{Start: ignore.Rules[i-1].At.End, End: rule.At.End}
	} else if len(ignore.Rules) > 1 {
		return diag.Span{Start: rule.At.Start, End: ignore.Rules[1].At.Start}
	}
	// Words after the suppression are its reason, and would be code without the comment's start.
	comment := ignore.Comment
	comment.End += strings.IndexAny(text[comment.End:]+"\n", "\r\n")
	if rest := strings.TrimSpace(text[ignore.Comment.End:comment.End]); strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "--") {
		return diag.Span{Start: comment.Start, End: comment.Start + strings.LastIndex(text[comment.Start:comment.End], rest)}
	}
	if span, alone := diag.WholeLines(text, comment); alone {
		return span
	}
	return diag.Span{Start: len(strings.TrimRight(text[:comment.Start], " \t")), End: comment.End}
}
