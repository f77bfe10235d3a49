package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// A misspelt output name would be both an extra column and a missing one. It is reported as the first alone.

// slipsOf maps the name of each of these columns that is near an absent name to that one. No two get the same.
func slipsOf(undeclared []*facts.Column, absent []string) map[string]string {
	if len(undeclared) == 0 || len(absent) == 0 {
		return nil
	}
	var names []string
	for _, c := range undeclared[:min(len(undeclared), MostAdvised)] {
		names = append(names, c.Name)
	}
	slips := map[string]string{}
	for _, name := range names {
		if meant := diag.Nearest(name, absent); meant != "" && !isMeant(slips, meant) && cmp.Or(diag.Nearest(meant, names), name) == name {
			slips[name] = meant
		}
	}
	return slips
}

func isMeant(slips map[string]string, name string) bool {
	for _, meant := range slips {
		if meant == name {
			return true
		}
	}
	return false
}

// findSlips pairs the columns that the schema refuses with those that it misses.
func (o *output) findSlips() {
	if o.schema.AllowExtra || o.schema.Incomplete {
		return
	}
	o.slips = slipsOf(o.undeclared, o.absentNames())
}

func (o *output) absentNames() (names []string) {
	for _, field := range o.absent {
		names = append(names, field.Name)
	}
	return names
}

// findSlips does the same for an enforced contract.
func (l *listed) findSlips() {
	if !l.Enforced || l.output.Open {
		return
	}
	var undeclared []*facts.Column
	for i := range l.output.Columns {
		if c := &l.output.Columns[i]; c.Name != "" && l.Column(c.Name) == nil {
			undeclared = append(undeclared, c)
		}
	}
	var absent []string
	for _, column := range l.Columns {
		if !column.Doubtful && l.found.Find(column.Text) == nil {
			absent = append(absent, column.Text)
		}
	}
	l.slips = slipsOf(undeclared, absent)
}

// asSlip says which name was meant, and offers to change that one instead where it is written plainly.
func asSlip(m *Model, d diag.Diagnostic, meant pipeline.Name) diag.Diagnostic {
	d = d.WithHelp("did you mean %q?", meant.Text).WithRelated(meant.At, "%q is declared here, and the output lacks it", meant.Text)
	d.Meant = meant.Text
	if m.offersFixes() && meant.At.File != "" && m.textAt(meant.At) == meant.Text && plainName.MatchString(d.Column) {
		d = d.WithFix(diag.Fix{Title: fmt.Sprintf("Declare %q instead of %q", d.Column, meant.Text), Edits: []diag.Edit{{Location: meant.At, Text: d.Column}}})
	}
	return d
}

var plainName = regexp.MustCompile(`^[A-Za-z]\w*$`)

// mostRenamed is how many of a model's slips get the fix that follows its code again.
const mostRenamed = 10

// offerRightNames makes the right name the first fix of each slip that was found.
func offerRightNames(m *Model) {
	left := mostRenamed
	for i, d := range m.found {
		if d.Meant == "" || m.Editor == nil || left == 0 {
			continue
		}
		left--
		if edits := m.Editor.Rename(d.Location, d.Column, d.Meant); len(edits) > 0 {
			m.found[i].Fixes = slices.Concat([]diag.Fix{{Title: fmt.Sprintf("Change to %q", d.Meant), Edits: edits}}, d.Fixes)
		}
	}
}
