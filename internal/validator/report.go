package validator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/validator/sample"
)

// A Report lists everything that some rows broke.
type Report struct {
	Rows       int64       `json:"rows"`
	Violations []Violation `json:"violations"`
	// Quarantined counts those of the rows that a [QuarantineReader] set aside.
	Quarantined int64 `json:"quarantined,omitempty"`
}

// A Violation is one broken constraint.
type Violation struct {
	// Column is a path such as "place.city", "tags[]" or "prices{value}". It is
	// "a, b" for a key or a check of two columns, and empty for min_rows.
	Column string `json:"column"`
	// Constraint is a marker's name in lower case, "check", "min_rows", "type", "missing" or "extra".
	Constraint string `json:"constraint"`
	// Check is the name of a row check.
	Check string `json:"check,omitempty"`
	// Count is the number of offending values, or of rows for a check. The first of several equal keys
	// does not count. A fault of the schema or of the whole table counts once.
	Count int64 `json:"count"`
	// Samples are the first few offending values.
	Samples []Sample `json:"samples"`
	// Warn is set for a constraint that is reported but fails nothing.
	Warn    bool   `json:"warn,omitempty"`
	Message string `json:"message"`
	// Place is where the contract says so, if it knows.
	Place string `json:"place,omitempty"`
	// Quarantined is set if the offending rows were set aside, which fails nothing.
	Quarantined bool `json:"quarantined,omitempty"`
}

// A Sample is one offending value.
type Sample struct {
	// Row counts from 1. It is 0 for a row that was in the table already, or that a cluster judged.
	Row int64 `json:"row"`
	// Value is nil, a bool, a finite number or a string, or a slice of those for a key or a check of several columns.
	Value any `json:"value"`
	// Key is the row's primary key, in the form of Value. It is nil if the contract has none, and
	// for Unique, PrimaryKey and References, which are judged after the rows have passed.
	Key any `json:"key,omitempty"`
}

// Failed reports whether any violation is more than a warning, and was not set aside.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Violations, func(v Violation) bool { return !v.Warn && !v.Quarantined })
}

// String describes each violation in a paragraph.
func (r Report) String() string {
	paragraphs := make([]string, len(r.Violations))
	for i, v := range r.Violations {
		paragraphs[i] = v.String()
	}
	return strings.Join(paragraphs, "\n\n")
}

// String describes the violation with its place and samples.
func (v Violation) String() string {
	var text strings.Builder
	level := "error"
	if v.Warn {
		level = "warning"
	} else if v.Quarantined {
		level = "quarantined"
	}
	fmt.Fprintf(&text, "%s[%s]: %s", level, v.Constraint, v.Message)
	if v.Place != "" {
		fmt.Fprintf(&text, "\n  --> %s", v.Place)
	}
	for _, s := range v.Samples {
		value := spell(s.Value)
		if parts, _ := s.Value.([]any); v.Check != "" && len(parts) > 1 {
			value = fmt.Sprintf("(%s) = %s", v.Column, value)
		}
		if s.Row == 0 {
			fmt.Fprintf(&text, "\n  value: %s", value)
		} else {
			fmt.Fprintf(&text, "\n  row %d: %s", s.Row, value)
		}
		if s.Key != nil {
			fmt.Fprintf(&text, " (key %s)", spell(s.Key))
		}
	}
	return text.String()
}

func spell(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(value)
	case []any:
		parts := make([]string, len(value))
		for i, part := range value {
			parts[i] = spell(part)
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	return fmt.Sprint(value)
}

// A Failure is the error for rows that break their contract.
type Failure struct{ Report }

func (f *Failure) Error() string { return "the rows break their contract\n\n" + f.String() }

// Refusal tells a Failure, where the data was read and judged, from an error that prevented that.
func (*Failure) Refusal() {}

// A tally counts offending values and keeps the earliest.
type tally struct {
	count   int64
	samples []Sample
}

// add asks for the value only if it keeps it.
func (t *tally) add(row int64, value func() any) {
	t.count++
	if len(t.samples) < sample.Limit || row <= t.samples[sample.Limit-1].Row {
		t.merge(tally{samples: []Sample{{Row: row, Value: value()}}})
	}
}

func (t *tally) merge(other tally) {
	t.count += other.count
	t.samples = append(t.samples, other.samples...)
	slices.SortFunc(t.samples, func(a, b Sample) int {
		if a.Row == b.Row { // keys arrive in no fixed order, but a report must not vary
			return cmp.Compare(spell(a.Value), spell(b.Value))
		}
		return cmp.Compare(a.Row, b.Row)
	})
	t.samples = t.samples[:min(len(t.samples), sample.Limit)]
}
