package app

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/review"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/workspace"
)

// CheckResult is what a check found.
type CheckResult struct {
	Version     int              `json:"version"`
	Projects    []CheckedProject `json:"projects"`
	Diagnostics []Diagnostic     `json:"diagnostics"`
	Summary     CheckSummary     `json:"summary"`
	// Base is there only if the request has one.
	Base *review.Report `json:"base,omitempty"`
}

// CheckedProject says what a project was checked against. Commit is "" with no catalog.
type CheckedProject struct {
	Path   string `json:"path"`
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
}

// CheckSummary counts models, findings and the declared columns of outputs.
type CheckSummary struct {
	Models   int `json:"models"`
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Columns  int `json:"columns"`
	// ColumnsUnchecked have a type or a nullability that only a run can confirm.
	ColumnsUnchecked int `json:"columns_unchecked"`
	Fixed            int `json:"fixed,omitempty"`
	// Constraints are those of the outputs' contracts. A key of several columns is one.
	Constraints       int `json:"constraints"`
	ConstraintsProved int `json:"constraints_proved"`
	// PythonFiles counts those that were checked outside any project.
	PythonFiles int `json:"python_files,omitempty"`
	// Functions are those that are no models, and have a parameter or a result that is annotated as a frame.
	Functions int `json:"functions,omitempty"`
	// Tests are the data tests in the YAML of dbt projects. A proved one passes if those upstream do.
	Tests       int `json:"tests,omitempty"`
	TestsProved int `json:"tests_proved,omitempty"`
}

// Position is a line and a column in characters, both from 1.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"col"`
}

// Range is a stretch of a file, with End exclusive.
type Range struct {
	File  string   `json:"file"`
	Start Position `json:"start"`
	End   Position `json:"end"`
	// Line is the text of its first line.
	Line string `json:"-"`
}

// Diagnostic is one finding.
type Diagnostic struct {
	Rule     diag.Rule `json:"rule"`
	Severity string    `json:"severity"`
	Message  string    `json:"message"`
	Model    string    `json:"model"`
	Column   string    `json:"column"`
	Range
	Related []Related `json:"related"`
	Fixes   []Fix     `json:"fixes"`
	Help    string    `json:"help,omitempty"`
	// sparesRun means that it stops no run, even as an error.
	sparesRun bool
}

// Related is another place that explains a diagnostic.
type Related struct {
	Message string `json:"message"`
	Range
}

// Fix is a set of edits that corrects a diagnostic.
type Fix struct {
	Title string `json:"title"`
	Safe  bool   `json:"safe"`
	Edits []Edit `json:"edits"`
}

// Edit replaces a range.
type Edit struct {
	Range
	Text string `json:"text"`
}

// CheckResultOf gives a workspace's findings, with paths relative to a folder.
func CheckResultOf(w *workspace.Workspace, dir string) *CheckResult {
	result := &CheckResult{Version: formatVersion, Projects: []CheckedProject{}, Diagnostics: []Diagnostic{}}
	for _, p := range w.Projects {
		if !p.Loose() {
			result.Projects = append(result.Projects, CheckedProject{relativeTo(dir, p.Root), p.Ref, p.Commit})
		}
		result.Summary.PythonFiles += p.Snapshot.LooseFiles()
		sum := p.Snapshot.Summary()
		result.Summary.Models += sum.Models
		result.Summary.Functions += sum.Functions
		result.Summary.Columns += sum.Columns
		result.Summary.ColumnsUnchecked += sum.Columns - sum.Proved
		result.Summary.Constraints += sum.Constraints
		result.Summary.ConstraintsProved += sum.ConstraintsProved
		result.Summary.Tests += sum.Tests
		result.Summary.TestsProved += sum.TestsProved
		result.add(newPlaces(w, p, dir), p.Snapshot.Diagnostics())
	}
	slices.SortStableFunc(result.Diagnostics, func(a, b Diagnostic) int { return cmp.Compare(a.File, b.File) })
	return result
}

func (r *CheckResult) add(places places, found []diag.Diagnostic) {
	for _, d := range found {
		r.Diagnostics = append(r.Diagnostics, places.diagnostic(d))
		r.Summary.count(d.Severity.String(), 1)
	}
}

func (s *CheckSummary) count(severity string, by int) {
	switch severity {
	case diag.Error.String():
		s.Errors += by
	case diag.Warning.String():
		s.Warnings += by
	}
}

// places turns one project's byte spans into lines and columns.
type places struct {
	w     *workspace.Workspace
	p     *workspace.Project
	dir   string
	lines map[string]*diag.Lines
}

func newPlaces(w *workspace.Workspace, p *workspace.Project, dir string) places {
	return places{w, p, dir, map[string]*diag.Lines{}}
}

func (c places) of(at diag.Location) Range {
	text := c.w.Text(c.p, at.File)
	if c.lines[at.File] == nil {
		c.lines[at.File] = diag.NewLines(text)
	}
	position := func(offset int) Position {
		line, column := c.lines[at.File].Position(offset, diag.Characters)
		return Position{line + 1, column + 1}
	}
	r := Range{File: relativeTo(c.dir, filepath.Join(c.p.Root, at.File)), Start: position(at.Start), End: position(at.End)}
	line := c.lines[at.File].Line(r.Start.Line - 1)
	r.Line = text[line.Start:line.End]
	if at.File == c.p.File {
		r.Line = datafile.HideSecrets(r.Line)
	}
	return r
}

// String gives file:line:column.
func (r Range) String() string { return fmt.Sprintf("%s:%d:%d", r.File, r.Start.Line, r.Start.Column) }

func (c places) diagnostic(d diag.Diagnostic) Diagnostic {
	out := Diagnostic{d.Rule, d.Severity.String(), d.Message, d.Model, d.Column, c.of(d.Location), []Related{}, []Fix{}, d.Help, d.SparesRun}
	for _, related := range d.Related {
		out.Related = append(out.Related, Related{related.Message, c.of(related.Location)})
	}
	for _, fix := range d.Fixes {
		edits := make([]Edit, len(fix.Edits))
		for i, edit := range fix.Edits {
			edits[i] = Edit{c.of(edit.Location), edit.Text}
		}
		out.Fixes = append(out.Fixes, Fix{fix.Title, fix.Safe, edits})
	}
	return out
}

// allowBreaking turns each breaking change into a note.
func (r *CheckResult) allowBreaking() {
	for i := range r.Diagnostics {
		if d := &r.Diagnostics[i]; d.Rule == rules.BreakingChange {
			r.Summary.count(d.Severity, -1)
			d.Severity, d.Help = diag.Info.String(), "--allow-breaking accepts it"
		}
	}
}

// dropWarnings takes out the warnings of a rule.
func (r *CheckResult) dropWarnings(rule diag.Rule) {
	before := len(r.Diagnostics)
	r.Diagnostics = slices.DeleteFunc(r.Diagnostics, func(d Diagnostic) bool { return d.Rule == rule && d.Severity == diag.Warning.String() })
	r.Summary.Warnings -= before - len(r.Diagnostics)
}
