package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/modeltest"
	"github.com/lakepact/lakepact/internal/run"
	"github.com/lakepact/lakepact/internal/workspace"
)

// TestRequest asks for the tests of the projects at, above and below the working folder, or for some of them.
type TestRequest struct {
	// Paths are folders, test files, files of models or names of models. Models are names, and Names are parts of tests' names.
	// A test must match one of each list that is not empty.
	Paths, Models, Names []string
	// Python is an interpreter that overrides every environment.
	Python string
	// Overlays has unsaved texts by path.
	Overlays map[string]string
}

// TestStatus is how a test ended.
type TestStatus string

// A test fails if its model does or returns other rows. It is in error if it cannot be run as it is written.
const (
	TestPassed TestStatus = "passed"
	TestFailed TestStatus = "failed"
	TestError  TestStatus = "error"
)

// TestResult is how some tests ended. There is at least one.
type TestResult struct {
	Version int           `json:"version"`
	Tests   []TestOutcome `json:"tests"`
	// OtherFiles have the name of a test file, and were taken for another tool's.
	OtherFiles []string    `json:"other_files"`
	Summary    TestSummary `json:"summary"`
}

// TestSummary counts tests by their status.
type TestSummary struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	Errors int `json:"errors"`
}

// Succeeded reports whether every test passed.
func (r *TestResult) Succeeded() bool { return r.Summary.Passed == len(r.Tests) }

// TestOutcome is how one test ended. A fault of a whole file is one too, with the file's name and no model.
type TestOutcome struct {
	Name    string     `json:"name"`
	Model   string     `json:"model"`
	File    string     `json:"file"`
	Line    int        `json:"line"`
	Status  TestStatus `json:"status"`
	Seconds float64    `json:"seconds"`
	// Message says why it did not pass.
	Message     string           `json:"message,omitempty"`
	Differences []TestDifference `json:"differences"`
	// Truncated means that there are more differences.
	Truncated bool `json:"truncated,omitempty"`
	// Diagnostics are the faults of the test's own text, and Violations those of the model's rows.
	Diagnostics []Diagnostic    `json:"diagnostics"`
	Violations  []run.Violation `json:"violations"`
	Warnings    []string        `json:"warnings,omitempty"`
	Log         string          `json:"log,omitempty"`
}

// TestDifference is a row that is "missing" or "unexpected", or that "differs" in some columns from the nearest one. Rows and values are YAML.
type TestDifference struct {
	Kind string `json:"kind"`
	// Line is the expected row's.
	Line     int                  `json:"line,omitempty"`
	Expected string               `json:"expected,omitempty"`
	Actual   string               `json:"actual,omitempty"`
	Columns  []modeltest.Mismatch `json:"columns,omitempty"`
}

// Test runs tests, and so the project's code. It writes nothing but temporary files. A test that does not pass is a result, and finding none is an error.
func (e Env) Test(ctx context.Context, request TestRequest) (*TestResult, error) {
	w, chosen, err := e.openForTests(ctx, request)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	result := &TestResult{Version: formatVersion, OtherFiles: chosen.others}
	for _, p := range w.Projects {
		outcomes, err := e.testProject(ctx, w, p, chosen.byProject[p], request)
		if err != nil {
			return nil, err
		}
		result.Tests = append(result.Tests, outcomes...)
	}
	for _, outcome := range result.Tests {
		switch outcome.Status {
		case TestPassed:
			result.Summary.Passed++
		case TestFailed:
			result.Summary.Failed++
		case TestError:
			result.Summary.Errors++
		}
	}
	return result, nil
}

// openForTests opens a catalog only for the contract of a table that neither the project nor its lock file has.
func (e Env) openForTests(ctx context.Context, request TestRequest) (*workspace.Workspace, *chosenTests, error) {
	choice := e.testChoice(request)
	roots, err := e.find(choice.places())
	if err != nil {
		return nil, nil, err
	}
	open := func(e Env, offline bool) (*workspace.Workspace, *chosenTests, error) {
		saved, err := e.open(ctx, roots, workspace.Options{Offline: offline, Testing: true})
		if err != nil {
			return nil, nil, err
		}
		var chosen *chosenTests
		w, err := e.Overlaid(ctx, saved, request.Overlays)
		if err == nil {
			chosen, err = choice.from(w)
		}
		if err != nil {
			saved.Close()
			return nil, nil, err
		}
		return w, chosen, nil
	}
	atAnyRef := e
	atAnyRef.Ref = ""
	w, chosen, err := open(atAnyRef, true)
	if err != nil || !chosen.lackTables() {
		return w, chosen, err
	}
	w.Close()
	return open(e, false)
}

type plannedStep struct {
	step *graph.Step
	err  error
}

func (e Env) testProject(ctx context.Context, w *workspace.Workspace, p *workspace.Project, tests []*analyzer.Test, request TestRequest) ([]TestOutcome, error) {
	if settings := p.Snapshot.Project(); settings.Broken && len(tests) > 0 {
		return nil, refuse("%s cannot be read: %s", settings.File, settings.Problems[0].Message)
	}
	cases, faults := make([]*modeltest.Case, len(tests)), make([]error, len(tests))
	steps := map[*analyzer.Checked]plannedStep{}
	var trials []*run.Trial
	for i, test := range tests {
		cases[i] = &modeltest.Case{Problems: test.Problems}
		if len(test.Problems) > 0 {
			continue
		}
		planned, isPlanned := steps[test.Subject]
		if !isPlanned {
			planned.step, planned.err = p.Snapshot.PlanAlone(test.Subject)
			steps[test.Subject] = planned
		}
		faults[i] = planned.err
		if planned.err == nil {
			cases[i], faults[i] = modeltest.New(ctx, p.Snapshot, test, planned.step)
		}
		if cases[i].Trial != nil {
			trials = append(trials, cases[i].Trial)
		}
	}
	full := run.Request{
		Options: run.Options{Python: e.WithVariables(run.Options{Python: request.Python}).Python},
		Plan:    &graph.Plan{Project: p.Snapshot.Project()}, Place: placeForRun(p.Place, e.byAbsolutePath(request.Overlays)), Observer: notesOnly{note: e.note},
	}
	if err := cmp.Or(ctx.Err(), run.Try(ctx, full, trials)); err != nil {
		return nil, err
	}
	outcomes, places := make([]TestOutcome, len(tests)), newPlaces(w, p, e.Dir)
	for i, test := range tests {
		outcomes[i] = outcomeOf(test, cases[i], faults[i], places)
	}
	return outcomes, nil
}

// notesOnly passes on what is slow, such as building an environment.
type notesOnly struct {
	unobserved
	note func(string)
}

func (n notesOnly) Noted(message string) { n.note(message) }

func outcomeOf(test *analyzer.Test, c *modeltest.Case, fault error, places places) TestOutcome {
	at := places.of(test.At)
	o := TestOutcome{
		Name: test.Name, Model: test.Model.Text, File: at.File, Line: at.Start.Line, Status: TestFailed, Warnings: c.Notes,
		Differences: []TestDifference{}, Diagnostics: []Diagnostic{}, Violations: []run.Violation{},
	}
	var report run.Step
	if c.Trial != nil {
		report = c.Trial.Report
		o.Seconds, o.Violations, o.Log, o.Warnings = report.Seconds, report.Violations, report.Log, append(o.Warnings, report.Warnings...)
	}
	for _, d := range diag.Sort(slices.Clone(c.Problems)) {
		d.Severity = diag.Error
		o.Diagnostics = append(o.Diagnostics, places.diagnostic(d))
	}
	switch compared := c.Comparison; {
	case len(o.Diagnostics) > 0:
		o.Status, o.Message = TestError, o.Diagnostics[0].Message
	case fault != nil:
		o.Status, o.Message = TestError, fault.Error()
	case report.Status != run.OK:
		o.Message = fmt.Sprintf("%s failed: %s", o.Model, strings.TrimRight(report.Error, "\n"))
	case compared.Missing+compared.Unexpected == 0:
		o.Status = TestPassed
	default:
		o.Message = fmt.Sprintf("expected %s and got %d, with %d in common",
			english.Plural(compared.Expected, "row", ""), compared.Returned, compared.Expected-compared.Missing)
		o.Truncated = compared.More
		for _, d := range compared.Differences {
			o.Differences = append(o.Differences, differenceOf(d, places))
		}
	}
	return o
}

func differenceOf(d modeltest.Difference, places places) TestDifference {
	shown := TestDifference{Kind: "unexpected", Expected: shortened(d.Expected), Actual: shortened(d.Actual), Columns: d.Columns}
	if d.Expected != "" {
		shown.Kind, shown.Line = "missing", places.of(d.At).Start.Line
	}
	if len(d.Columns) > 0 {
		shown.Kind = "differs"
	}
	return shown
}
