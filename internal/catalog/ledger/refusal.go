package ledger

import (
	"fmt"
	"slices"
	"strings"
)

// Rule names a reason to refuse an operation.
type Rule string

// The four consistency rules, and the conflict that no rule can settle.
const (
	PublishedOnly      Rule = "published-only"
	NeverAhead         Rule = "never-ahead"
	NoNewMismatch      Rule = "no-new-mismatch"
	ReadersKeepWorking Rule = "readers-keep-working"
	Conflict           Rule = "conflict"
)

// Refusal is an operation that was understood and turned down. Nothing changed.
type Refusal struct {
	Rule    Rule     `json:"rule"`
	Tables  []string `json:"tables,omitempty"`
	Problem string   `json:"problem"`
	Details []string `json:"details,omitempty"`
	// Advice is the way forward.
	Advice string `json:"advice,omitempty"`
}

// listed bounds how many names or details a message spells out.
const listed = 12

// Refusal marks the error as a refusal rather than a fault.
func (*Refusal) Refusal() {}

func (r *Refusal) Error() string {
	var text strings.Builder
	text.WriteString(r.Problem)
	for _, detail := range r.Details[:min(len(r.Details), listed)] {
		text.WriteString("\n  " + detail)
	}
	if more := len(r.Details) - listed; more > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	if r.Advice != "" {
		text.WriteString("\nhelp: " + r.Advice)
	}
	return text.String()
}

func refuse(rule Rule, tables []string, format string, args ...any) *Refusal {
	return &Refusal{Rule: rule, Tables: tables, Problem: fmt.Sprintf(format, args...)}
}

// List joins names for a sentence, cutting a long list short.
func List(names []string) string {
	switch n := len(names); {
	case n > listed:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:listed], ", "), n-listed)
	case n > 1:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return strings.Join(names, "")
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
