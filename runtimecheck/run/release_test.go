package run_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/runtimecheck"
	"github.com/lakepact/lakepact/runtimecheck/run"
)

// apidiff does not look inside aliases, so this file compiles only while they hold what the release's types did.

type releasedObserver interface {
	Began(run string, steps int)
	Started(step string, rows func() int64)
	Printed(step, line string)
	Finished(step run.Step)
	Noted(message string)
}

var (
	text  string
	texts []string
	flag  bool

	_ = run.Request{
		Options: run.Options{
			Select: texts, Parameters: map[string]string{}, Preview: text, Resume: text, Python: text, Spark: text, SparkCallback: text,
			DryRun: flag, FullRefresh: flag, NoCache: flag, AllowBreaking: flag, FailFast: flag, Timeout: time.Second, Jobs: int(0),
		},
		Plan: &graph.Plan{}, Project: text, Observer: releasedObserver(nil),
		Place: run.Request{}.Place, Catalog: nil, Warehouse: nil, Target: nil, ShowPreview: nil,
	}
	_ = run.Result{
		Run: text, Status: text, Branch: text, Commit: text, Target: text, Tables: texts, Error: text, Warnings: texts, Files: []run.Step{},
		Steps: []run.Step{{
			Model: text, Status: run.Status(text), Rows: int64(0), Kind: text, Seconds: float64(0), Error: text, Warnings: texts, Log: text,
			Violations: []run.Violation{{Violation: runtimecheck.Violation{}, Input: text}},
		}},
	}
	_ releasedObserver = run.Observer(nil)
)

// apidiff does not compare the value of a constant whose type has moved.
func TestReleasedConstantsStay(t *testing.T) {
	got := fmt.Sprint([]run.Status{run.OK, run.Unchanged, run.Adopted, run.Warned, run.Failed, run.Skipped, run.Interrupted, run.Running})
	if got != "[ok unchanged adopted warning failed skipped interrupted running]" {
		t.Errorf("the statuses are %s", got)
	}
}
