package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/review"
)

const (
	// tablesBytes leaves room for the headings within the 65,536 characters that GitHub allows a comment.
	tablesBytes = 60_000
	longestCell = 400
	mostNames   = 5
)

// section is a heading with a table. Its rows start with those that matter most.
type section struct {
	title   string
	columns []string
	rows    []string
}

func (s *section) add(cells ...string) { s.rows = append(s.rows, tableRow(cells)) }

func tableRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// printMarkdown writes a check as a comment for a pull request.
func printMarkdown(w io.Writer, result *app.CheckResult) {
	fmt.Fprintf(w, "## Lakepact\n\n%s\n", summaryOfCheck(result, code))
	sections := []*section{findingsSection(result.Diagnostics)}
	if base := result.Base; base != nil {
		fmt.Fprintf(w, "\n%s\n", summaryOfBase(base, code))
		contracts, docs := changeSections(base.Tables)
		sections = []*section{unreadSection(base.Unread), sections[0], contracts, docs, downstreamSection(base.Downstream)}
	}
	shown := rowsThatFit(sections)
	for i, s := range sections {
		if len(s.rows) == 0 {
			continue
		}
		fmt.Fprintf(w, "\n### %s\n\n%s%s|\n%s", s.title, tableRow(s.columns), strings.Repeat("|---", len(s.columns)), strings.Join(s.rows[:shown[i]], ""))
		if left := len(s.rows) - shown[i]; left > 0 {
			fmt.Fprintf(w, "\nThis leaves out %s, which `--format json` has.\n", count(left, "more row"))
		}
	}
}

// rowsThatFit lets the sections take a row in turn, so that a long one leaves room for the others.
func rowsThatFit(sections []*section) []int {
	shown, room := make([]int, len(sections)), tablesBytes
	for took := true; took; {
		took = false
		for i, s := range sections {
			if shown[i] < len(s.rows) && len(s.rows[shown[i]]) <= room {
				room -= len(s.rows[shown[i]])
				shown[i]++
				took = true
			}
		}
	}
	return shown
}

func unreadSection(unread []string) *section {
	s := &section{title: "Not read at the base", columns: []string{"A breaking change may be out of sight, because"}}
	for _, reason := range unread {
		s.add(code(reason))
	}
	return s
}

func findingsSection(found []app.Diagnostic) *section {
	s := &section{title: "Findings", columns: []string{"Level", "Rule", "Place", "Finding"}}
	for _, level := range []string{"error", "warning", "info"} {
		for _, d := range found {
			if d.Severity != level {
				continue
			}
			text := code(d.Message)
			if d.Help != "" {
				text += "<br>help: " + code(d.Help)
			}
			s.add(level, string(d.Rule), code(d.Range.String()), text)
		}
	}
	return s
}

func changeSections(tables []*review.Table) (contracts, docs *section) {
	contracts = &section{title: "Contract changes", columns: []string{"Table", "Column", "Change", "Before", "After", "Effect", "Readers affected"}}
	docs = &section{title: "Docs and lineage", columns: []string{"Table", "Column", "Change", "Before", "After"}}
	var others section
	into := func(breaking bool) *section {
		if breaking {
			return contracts
		}
		return &others
	}
	for _, t := range tables {
		switch t.Change {
		case review.Removed:
			contracts.add(code(t.Name), "", "table removed", "", "", effectOf(true, t.Accepted), codes(t.Readers))
		case review.Added:
			others.add(code(t.Name), "", "table added", "", "", effectOf(false, false), "")
		case review.Edited:
			others.add(code(t.Name), "", "code edited", "", "", "", "")
		case review.Changed, review.Unchecked:
		}
		if t.Unchecked != "" {
			others.add(code(t.Name), "", "not known: "+code(t.Unchecked), "", "", "unchecked", "")
		}
		for _, c := range t.Contract {
			cells := []string{code(t.Name), code(c.Column), string(c.Kind), code(c.From), code(c.To)}
			if c.Kind == contract.DocChanged || c.Kind == contract.LineageChanged {
				docs.add(cells...)
			} else {
				into(c.Breaking).add(append(cells, effectOf(c.Breaking, c.Accepted), codes(c.Readers))...)
			}
		}
	}
	contracts.rows = slices.Concat(contracts.rows, others.rows)
	return contracts, docs
}

func downstreamSection(tables []review.Downstream) *section {
	s := &section{title: "Downstream", columns: []string{"Model or table", "Reads"}}
	for _, t := range tables {
		s.add(code(t.Name), codes(t.Reads))
	}
	return s
}

func codes(names []string) string {
	var parts []string
	for _, name := range names[:min(len(names), mostNames)] {
		parts = append(parts, code(name))
	}
	if len(names) > mostNames {
		parts = append(parts, fmt.Sprintf("and %d more", len(names)-mostNames))
	}
	return strings.Join(parts, ", ")
}

// code writes a user's text as code, in which GitHub makes no link, image or mention. A code span cannot
// hold every character in a table's cell, so a text with any of those is escaped inside a code element.
func code(text string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, printable(text)))
	if len(runes) > longestCell {
		runes = append(runes[:longestCell], '…')
	}
	text = string(runes)
	switch {
	case text == "":
		return ""
	case !strings.ContainsAny(text, "`|\\<>") && !strings.Contains(text, "](") && !strings.HasPrefix(text, " "):
		return "`" + text + "`"
	}
	return "<code>" + markup.Replace(text) + "</code>"
}

var markup = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, "&#92;", "`", "&#96;", "@", "&#64;", "://", "&#58;//", "www.", "www&#46;",
	"|", `\|`, "[", `\[`, "]", `\]`, "*", `\*`, "_", `\_`, "~", `\~`, "$", `\$`,
)
