package run

import (
	"fmt"
	"math"
	"slices"
)

// maxWarned is for how many values a step's total keeps the warnings.
const maxWarned = 20

// A total is the record of a repeated step over all values. Its size does not grow with their number.
type total struct {
	Step
	// produced and quarantined add up the rows of the values that ran, and warned counts those with a warning.
	produced, quarantined int64
	ran                   bool
	warned                int
}

// byWeight orders the statuses. A total has the last of them that any value had.
var byWeight = []Status{"", Unchanged, Adopted, OK, Warned, Skipped, Interrupted, Failed}

func (t *total) add(step Step) {
	if slices.Index(byWeight, step.Status) > slices.Index(byWeight, t.Status) {
		t.Status = step.Status
	}
	t.Values += step.Values
	switch step.Status {
	case Adopted, Unchanged:
		t.Rows, t.Quarantined = step.Rows, step.Quarantined
	case OK, Warned, Failed, Interrupted:
		t.produced, t.ran, t.Log = t.produced+step.Rows, true, step.Log
		t.quarantined += step.Quarantined
		t.Seconds = math.Round((t.Seconds+step.Seconds)*1000) / 1000
	case Skipped, Running:
	}
	if slices.Contains([]Status{Skipped, Interrupted, Failed}, step.Status) {
		t.Value, t.Error = step.Value, step.Error
	} else if step.Value != "" {
		t.Values++
	}
	t.addFindings(step)
}

func (t *total) addFindings(step Step) {
	if len(step.Warnings)+len(step.Violations) == 0 {
		return
	}
	if step.Status != Failed {
		t.warned++
	}
	if step.Status != Failed && t.warned > maxWarned {
		return
	}
	for _, warning := range step.Warnings {
		t.Warnings = append(t.Warnings, "for "+step.Value+": "+warning)
	}
	for _, violation := range step.Violations {
		violation.Value = step.Value
		t.Violations = append(t.Violations, violation)
	}
}

func (t *total) report() Step {
	step := t.Step
	if t.ran {
		step.Rows, step.Quarantined = t.produced, t.quarantined
	}
	if more := t.warned - maxWarned; more > 0 {
		step.Warnings = append(step.Warnings, fmt.Sprintf("%d more of the values had warnings, which `lakepact runs RUN` shows", more))
	}
	return step
}
