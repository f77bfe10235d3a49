package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/lakepact/lakepact/internal/review"
)

// printBase lists the tables that differ from a git revision, as diff lists those of two refs.
func printBase(w io.Writer, base *review.Report) {
	for _, t := range base.Tables {
		fmt.Fprintf(w, "%s: %s\n", oneLine(t.Name), stateOf(t))
		if t.Change == review.Added {
			continue
		}
		for _, change := range t.Contract {
			fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", effectOf(change.Breaking, change.Accepted),
				oneLine(cmp.Or(change.Column, "(table)")), change.Kind, oneLine(fromTo(change.Change)))
		}
	}
	fmt.Fprintln(w, summaryOfBase(base, oneLine))
}

func stateOf(t *review.Table) string {
	switch {
	case t.Change == review.Unchecked:
		return "unchecked"
	case t.Unchecked != "" && !t.Breaking:
		return string(t.Change) + ", partly unchecked"
	}
	return string(t.Change) + ", " + effectOf(t.Breaking, t.Accepted)
}

func effectOf(breaking, accepted bool) string {
	if accepted {
		return "breaking but accepted"
	}
	return verdictOf(breaking)
}

// summaryOfBase writes the revision's name through quote.
func summaryOfBase(base *review.Report, quote func(string) string) string {
	kinds := map[review.Kind]int{}
	for _, t := range base.Tables {
		kinds[t.Change]++
	}
	var parts []string
	for _, kind := range []review.Kind{review.Added, review.Removed, review.Changed, review.Edited} {
		if kinds[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", kinds[kind], kind))
		}
	}
	if base.Unchecked > 0 {
		parts = append(parts, fmt.Sprintf("%d not wholly known", base.Unchecked))
	}
	if len(base.Unread) > 0 {
		parts = append(parts, "part of the base could not be read")
	}
	return fmt.Sprintf("Compared %s with %s at %.7s: %s.", count(base.Compared, "table"), quote(base.Revision), base.Commit, cmp.Or(strings.Join(parts, ", "), "no contract changed"))
}
