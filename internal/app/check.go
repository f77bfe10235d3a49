package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/review"
	"github.com/lakepact/lakepact/internal/workspace"
)

// CheckRequest asks for the projects at, above and below some paths to be checked, or where there is none, the Python there.
type CheckRequest struct {
	Paths            []string
	Offline, NoCache bool
	// Fix applies the safe fixes, and Unsafe the others too.
	Fix, Unsafe bool
	// Overlays has unsaved texts by path. Nothing is kept of them.
	Overlays map[string]string
	// Base, unless it is "", is the git revision that the stored tables are compared with.
	Base string
	// AllowBreaking turns each breaking-change into a note.
	AllowBreaking bool
	// FoundLoose, if set, is called before Python that has no project is read.
	FoundLoose func()
}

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

// Check checks projects. If a files: entry or a part of the base cannot be read, it gives the result and an error.
func (e Env) Check(ctx context.Context, request CheckRequest) (*CheckResult, error) {
	paths := e.absolute(request.Paths)
	roots, err := e.discover(request.Paths)
	if err != nil {
		return nil, err
	}
	if len(roots.Loose) > 0 && request.FoundLoose != nil {
		request.FoundLoose()
	}
	w, err := e.openFound(ctx, roots, paths[0], workspace.Options{
		Offline: request.Offline, NoCache: request.NoCache, FindingsOnly: !request.Fix && len(request.Overlays) == 0 && request.Base == "",
	})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if w, err = e.Overlaid(ctx, w, request.Overlays); err != nil {
		return nil, err
	}
	fixed := 0
	if request.Fix {
		if w, fixed, err = fixAll(ctx, w, request.Unsafe); err != nil {
			return nil, err
		}
	}
	result := CheckResultOf(w, e.Dir)
	result.Summary.Fixed = fixed
	if request.Base != "" {
		if err := e.compareWithBase(ctx, w, request, result); err != nil {
			return nil, err
		}
	}
	if request.AllowBreaking {
		result.allowBreaking()
	}
	return result, cmp.Or(w.Unreadable(), e.unreadBase(result.Base, request.AllowBreaking))
}

// Overlaid gives a workspace as if these texts were saved. It refuses a path that
// no project would read, since the answer would seem to approve of it.
func (e Env) Overlaid(ctx context.Context, w *workspace.Workspace, overlays map[string]string) (*workspace.Workspace, error) {
	changes := make(map[string]*string, len(overlays))
	for path, text := range overlays {
		if !slices.ContainsFunc(w.Projects, func(p *workspace.Project) bool { return p.Holds(e.Abs(path)) }) {
			return nil, fmt.Errorf("the overlay %s is not a Python, SQL or project file of any project here", path)
		}
		changes[filepath.Clean(e.Abs(path))] = &text
	}
	return w.Edit(ctx, changes)
}

// byAbsolutePath gives unsaved texts under the paths that a workspace and a run know them by.
func (e Env) byAbsolutePath(overlays map[string]string) map[string]string {
	absolute := make(map[string]string, len(overlays))
	for path, text := range overlays {
		absolute[filepath.Clean(e.Abs(path))] = text
	}
	return absolute
}

// fixAll applies fixes in memory until none is left, and only then writes the files.
func fixAll(ctx context.Context, w *workspace.Workspace, unsafe bool) (_ *workspace.Workspace, fixed int, err error) {
	const mostRounds = 20
	written := map[string]*string{}
	for range mostRounds {
		changes := map[string]*string{}
		for _, p := range w.Projects {
			fixes := diag.Fixable(p.Snapshot.Diagnostics(), unsafe)
			for path, text := range applied(p, fixes...) {
				changes[path], written[path] = &text, &text
			}
			fixed += len(fixes)
		}
		if len(changes) == 0 {
			break
		}
		if w, err = w.Edit(ctx, changes); err != nil {
			return nil, 0, err
		}
	}
	for path, text := range written {
		if err := workspace.WriteFile(path, []byte(*text)); err != nil {
			return nil, 0, err
		}
	}
	return w, fixed, nil
}

// applied gives the new text of each file that the fixes touch, by absolute path.
func applied(p *workspace.Project, fixes ...diag.Fix) map[string]string {
	edits := map[string][]diag.Edit{}
	for _, fix := range fixes {
		for _, edit := range fix.Edits {
			edits[edit.File] = append(edits[edit.File], edit)
		}
	}
	texts := map[string]string{}
	for file, list := range edits {
		text, _ := p.Snapshot.Text(file)
		texts[filepath.Join(p.Root, file)] = diag.Apply(text, list)
	}
	return texts
}

// write makes a fix on the disk. It will not replace a file that the project leaves out.
func write(p *workspace.Project, fix diag.Fix) (paths []string, err error) {
	for _, edit := range fix.Edits {
		_, known := p.Snapshot.Text(edit.File)
		if _, err := os.Lstat(filepath.Join(p.Root, edit.File)); !known && err == nil {
			return nil, fmt.Errorf("%s exists but is not part of the project, so the contract cannot go there", filepath.Join(p.Root, edit.File))
		}
	}
	for path, text := range applied(p, fix) {
		if err := workspace.WriteFile(path, []byte(text)); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths, nil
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
