// Package diag holds spans and diagnostics. Positions are
// byte offsets; Lines converts them for the front ends.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"
)

// Span is a range of bytes in a file, with End exclusive.
type Span struct {
	Start, End int
}

// IsZero reports whether the span was never set.
func (s Span) IsZero() bool { return s == Span{} }

// Contains reports whether offset is in the span or at its end.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset <= s.End }

// Shift moves the span by this many bytes.
func (s Span) Shift(by int) Span { return Span{s.Start + by, s.End + by} }

// In places the span in a file.
func (s Span) In(file string) Location { return Location{file, s} }

// Location is a span of a file. File is relative to its project, with slashes.
type Location struct {
	File string
	Span
}

// Severity is a diagnostic's level.
type Severity uint8

// The levels. Default stands for the rule's own until the analyzer settles it.
const (
	Default Severity = iota
	Error
	Warning
	Info
	Off
)

func (s Severity) String() string {
	return [...]string{"default", "error", "warning", "info", "off"}[s]
}

// Related is another place that explains a diagnostic.
type Related struct {
	Message string
	Location
}

// Edit replaces the text at a location.
type Edit struct {
	Location
	Text string
}

// Fix is a set of edits that mends a diagnostic. A safe fix changes neither
// what a model computes nor what its contract promises.
type Fix struct {
	Title string
	Safe  bool
	Edits []Edit
}

// Diagnostic is one finding, placed on the text to change.
type Diagnostic struct {
	Rule     Rule
	Severity Severity
	Message  string
	Location
	Model, Column string
	// Table is the bare name of the one table that lacks Column, if there is one.
	Table string
	// Meant is the declared name for which an output's Column is most likely a slip, if there is one.
	Meant   string
	Help    string
	Related []Related
	Fixes   []Fix
	// SparesRun means that no model has to fail for it, so that it stops no run even as an error.
	SparesRun bool
}

// New returns a diagnostic at the rule's own level.
func New(rule Rule, at Location, format string, args ...any) Diagnostic {
	return Diagnostic{Rule: rule, Location: at, Message: fmt.Sprintf(format, args...)}
}

// NoColumn reports a name that is no column of these tables, or of what is in scope if none is given.
func NoColumn(at Location, name string, tables ...string) Diagnostic {
	d := New(UnknownColumn, at, "there is no column %q here", name)
	quoted := make([]string, len(tables))
	for i, table := range tables {
		quoted[i] = strconv.Quote(table)
	}
	if len(tables) == 1 {
		d.Message, d.Table = fmt.Sprintf("%s has no column %q", quoted[0], name), tables[0]
	} else if len(tables) > 1 {
		d.Message, d.Table = fmt.Sprintf("%s have no column %q", english.WordSeries(quoted, "and"), name), tables[0]
	}
	d.Column = name
	return d
}

// About names the column that the diagnostic concerns.
func (d Diagnostic) About(column string) Diagnostic {
	d.Column = column
	return d
}

// WithHelp adds the way out.
func (d Diagnostic) WithHelp(format string, args ...any) Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// WithRelated adds a related location, unless it has no file.
func (d Diagnostic) WithRelated(at Location, format string, args ...any) Diagnostic {
	if at.File != "" {
		d.Related = append(slices.Clip(d.Related), Related{fmt.Sprintf(format, args...), at})
	}
	return d
}

// WithFix adds a fix.
func (d Diagnostic) WithFix(fix Fix) Diagnostic {
	d.Fixes = append(slices.Clip(d.Fixes), fix)
	return d
}

// Sort orders diagnostics by file and position, and drops repeats.
func Sort(list []Diagnostic) []Diagnostic {
	order := func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(list, func(a, b Diagnostic) int { return cmp.Or(order(a, b), cmp.Compare(a.Model, b.Model)) })
	return slices.CompactFunc(list, func(a, b Diagnostic) bool { return order(a, b) == 0 })
}
