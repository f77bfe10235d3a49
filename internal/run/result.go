package run

import (
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Result is how a run ended.
type Result struct {
	Run string `json:"run"`
	// Status is published, dry-run, failed or interrupted. It is unknown if the
	// catalog went away while publishing.
	Status string `json:"status"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	Steps  []Step `json:"steps"`
	// Files are the loads of the project's files: entries.
	Files  []Step `json:"files,omitempty"`
	Target string `json:"target"`
	// Tables are those that the commit changed.
	Tables []string `json:"tables,omitempty"`
	// Changes has their rows before and after it, or those that a dry run would have left.
	Changes  []catalog.RowCounts `json:"changes,omitempty"`
	Error    string              `json:"error,omitempty"`
	Warnings []string            `json:"warnings,omitempty"`
	Each     *Values             `json:"each,omitempty"`
}

// Values says how far a run with Options.Each got.
type Values struct {
	Parameter string `json:"parameter"`
	Count     int    `json:"count"`
	Done      int    `json:"done"`
	// Stopped is the value that was begun and not finished.
	Stopped string `json:"stopped,omitempty"`
}

// Status is how a step ended.
type Status string

// The statuses.
const (
	OK Status = "ok"
	// Unchanged means that running it would give what is published.
	Unchanged Status = "unchanged"
	// Adopted means that its output was taken over from the resumed run.
	Adopted Status = "adopted"
	// Warned is an expectation with severity "warn" that does not hold.
	Warned Status = "warning"
	Failed Status = "failed"
	// Skipped means that it did not start, because of another step or an interrupt.
	Skipped     Status = "skipped"
	Interrupted Status = "interrupted"
	Running     Status = "running"
)

// Step is the record of one model, expectation or load.
type Step struct {
	Model  string `json:"model"`
	Status Status `json:"status"`
	// Rows counts what the step produced. If it did not run, it counts the table.
	Rows       int64       `json:"rows"`
	Violations []Violation `json:"violations"`
	// Quarantined is how many of those rows were set aside. If the step did not run, it counts the quarantine table.
	Quarantined int64 `json:"quarantined,omitempty"`
	// Kind is model, expectation or file.
	Kind    string  `json:"kind"`
	Seconds float64 `json:"seconds"`
	Error   string  `json:"error,omitempty"`
	// Warnings say what did not hold, yet let the run go on.
	Warnings []string `json:"warnings,omitempty"`
	Log      string   `json:"log,omitempty"`
	// Value is the NAME=VALUE that a repeated step ran for. A record that
	// sums up several counts them in Values, and has a Value only if the step stopped at it.
	Value  string `json:"value,omitempty"`
	Values int    `json:"values,omitempty"`
}

// Violation is a broken constraint of a step's output, or of the projection of Input.
type Violation struct {
	runtimecheck.Violation
	Input string `json:"input,omitempty"`
	// Value is set in a record that sums up several.
	Value string `json:"value,omitempty"`
}

// Observer follows a run. It is called from several goroutines at once.
type Observer interface {
	Began(run string, steps int)
	// Started gets a way to ask how many rows the step has produced so far.
	Started(step string, rows func() int64)
	Printed(step, line string)
	Finished(step Step)
	Noted(message string)
}

// conceal removes the secrets from all of a step's record but its log, which never had them.
func conceal(secrets *strings.Replacer, step *Step) {
	step.Error = secrets.Replace(step.Error)
	for i, warning := range step.Warnings {
		step.Warnings[i] = secrets.Replace(warning)
	}
	for i := range step.Violations {
		violation := &step.Violations[i]
		violation.Message = secrets.Replace(violation.Message)
		for j := range violation.Samples {
			sample := &violation.Samples[j]
			sample.Value, sample.Key = concealed(secrets, sample.Value), concealed(secrets, sample.Key)
		}
	}
}

func concealed(secrets *strings.Replacer, value any) any {
	text := fmt.Sprint(value)
	if hidden := secrets.Replace(text); hidden != text {
		return hidden
	}
	return value
}
