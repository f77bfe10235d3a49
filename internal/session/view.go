package session

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"sync"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/workspace"
	"github.com/lakepact/lakepact/parsers"
)

// Unavailable stands in for a rule when a session cannot read a project or its
// catalog. A command would exit with status 2 instead.
const Unavailable diag.Rule = "unavailable"

// View is a session's projects at one moment. It is never changed, and names
// files by their absolute paths.
type View struct {
	ide.Workspace

	serial   int
	env      app.Env
	folder   string
	overlays map[string]Overlay
	// The first workspace has all the projects, unless there are failures.
	workspaces []*workspace.Workspace
	failures   []failure
	// loose is that of the session's roots.
	loose map[string][]string
	// users counts the turns that still need the workspaces open.
	users *sync.WaitGroup

	// findings has the sorted diagnostics of each of Projects.
	findings    [][]diag.Diagnostic
	unavailable map[string]diag.Diagnostic
	status      []ProjectStatus
}

// ProjectStatus says what a project is checked against.
type ProjectStatus struct {
	Path   string `json:"path"`
	Ref    string `json:"ref"`
	Commit string `json:"commit,omitempty"`
	Error  string `json:"error,omitempty"`

	catalog string
}

// After reports whether this view is newer than another of its session.
func (v *View) After(other *View) bool { return v.serial > other.serial }

// withContext gives the same view, whose lookups stop asking the catalog when ctx ends.
func (v *View) withContext(ctx context.Context) *View {
	bound := *v
	bound.workspaces = make([]*workspace.Workspace, len(v.workspaces))
	for i, w := range v.workspaces {
		bound.workspaces[i] = w.WithContext(ctx)
	}
	bound.Workspace = app.ForEditor(bound.workspaces...)
	return &bound
}

func (v *View) retain() *View {
	v.users.Add(1)
	return v
}

func (v *View) release() {
	if v != nil {
		v.users.Done()
	}
}

func (v *View) saveCache() {
	for _, w := range v.workspaces {
		w.SaveCache()
	}
}

// index fills in the rest of a new view, with what it can keep of the last.
func (v *View) index(last *View) {
	v.Workspace = app.ForEditor(v.workspaces...)
	status := map[string]ProjectStatus{}
	for _, w := range v.workspaces {
		for _, p := range w.Projects {
			if !p.Loose() {
				status[p.Root] = ProjectStatus{Path: p.Root, Ref: p.Ref, Commit: p.Commit, catalog: p.Catalog}
			}
			if old, findings := last.project(p.Root); old != nil && old.Snapshot == p.Snapshot {
				v.findings = append(v.findings, findings)
			} else {
				v.findings = append(v.findings, p.Snapshot.Diagnostics())
			}
		}
	}
	v.unavailable = map[string]diag.Diagnostic{}
	for _, f := range v.failures {
		offline := status[f.root]
		status[f.root] = ProjectStatus{Path: f.root, Ref: cmp.Or(f.ref, offline.Ref, catalog.Main), Error: f.err.Error(), catalog: offline.catalog}
		for _, name := range slices.Concat(parsers.ProjectFiles, []string{dbtproject.File}) {
			if _, err := os.Lstat(filepath.Join(f.root, name)); err == nil {
				at := diag.Location{File: filepath.Join(f.root, name)}
				v.unavailable[at.File] = diag.Diagnostic{Rule: Unavailable, Severity: diag.Error, Location: at, Message: f.err.Error()}
				break
			}
		}
	}
	v.status = slices.SortedFunc(maps.Values(status), func(a, b ProjectStatus) int { return cmp.Compare(a.Path, b.Path) })
}

func (v *View) project(root string) (*ide.Project, []diag.Diagnostic) {
	if i := slices.IndexFunc(v.Projects, func(p *ide.Project) bool { return p.Root == root }); i >= 0 {
		return v.Projects[i], v.findings[i]
	}
	return nil, nil
}

// Status describes each project, and is never nil.
func (v *View) Status() []ProjectStatus { return append([]ProjectStatus{}, v.status...) }

func (v *View) sharingCatalog(root string) (roots []string) {
	if i := slices.IndexFunc(v.status, func(p ProjectStatus) bool { return p.Path == root }); i >= 0 {
		for _, p := range v.status {
			if p.catalog == v.status[i].catalog {
				roots = append(roots, p.Path)
			}
		}
	}
	return roots
}

// Owns reports whether a file is one of a project's.
func (v *View) Owns(path string) bool { return v.ProjectOf(path) != nil }

// Text gives a file's text as it was checked, or "".
func (v *View) Text(path string) string {
	if p := v.ProjectOf(path); p != nil {
		text, _ := p.Text(p.Relative(path))
		return text
	}
	return v.overlays[path].Text
}

// Version gives the editor's version of a file, and whether it is open.
func (v *View) Version(path string) (int32, bool) {
	overlay, open := v.overlays[path]
	return overlay.Version, open
}

// Diagnostics gives one file's findings.
func (v *View) Diagnostics(path string) (list []diag.Diagnostic) {
	if d, ok := v.unavailable[path]; ok {
		list = append(list, d)
	}
	for i, p := range v.Projects {
		for _, d := range inFile(v.findings[i], p.Relative(path)) {
			d.Location, d.Related, d.Fixes = p.Absolute(d.Location), slices.Clone(d.Related), slices.Clone(d.Fixes)
			for i := range d.Related {
				d.Related[i].Location = p.Absolute(d.Related[i].Location)
			}
			for i := range d.Fixes {
				d.Fixes[i] = p.AbsoluteFix(d.Fixes[i])
			}
			list = append(list, d)
		}
	}
	return list
}

func inFile(sorted []diag.Diagnostic, file string) []diag.Diagnostic {
	return leading(sorted[sort.Search(len(sorted), func(i int) bool { return sorted[i].File >= file }):], file)
}

func leading(list []diag.Diagnostic, file string) []diag.Diagnostic {
	n := 0
	for n < len(list) && list[n].File == file {
		n++
	}
	return list[:n]
}

// SafeEdits gives the edits of a file's safe fixes, as check --fix would make them.
func (v *View) SafeEdits(path string) (edits []diag.Edit) {
	for _, fix := range diag.Fixable(v.Diagnostics(path), false) {
		edits = append(edits, fix.Edits...)
	}
	return edits
}

// Flagged lists the files that have diagnostics.
func (v *View) Flagged() []string { return v.differences(&View{}, nil) }

// ChangedSince lists the files that an editor must hear about again: those whose
// diagnostics differ from an earlier view's or have moved, and those edited since.
func (v *View) ChangedSince(last *View) []string {
	last = cmp.Or(last, &View{})
	var edited []string
	for _, overlays := range []map[string]Overlay{v.overlays, last.overlays} {
		for path := range overlays {
			now, isOpen := v.overlays[path]
			if then, wasOpen := last.overlays[path]; now != then || isOpen != wasOpen {
				edited = append(edited, path)
			}
		}
	}
	return v.differences(last, edited)
}

func (v *View) differences(last *View, paths []string) []string {
	for _, unavailable := range []map[string]diag.Diagnostic{v.unavailable, last.unavailable} {
		for path := range unavailable {
			if v.unavailable[path].Message != last.unavailable[path].Message {
				paths = append(paths, path)
			}
		}
	}
	for i, p := range slices.Concat(v.Projects, last.Projects) {
		after, now := v.project(p.Root)
		before, then := last.project(p.Root)
		if after != nil && before != nil && (i >= len(v.Projects) || after.Snapshot == before.Snapshot && len(v.Projects) == 1) {
			continue
		}
		for len(now)+len(then) > 0 {
			file := firstFile(now, then)
			a, b := leading(now, file), leading(then, file)
			if !slices.EqualFunc(a, b, sameFinding) || v.moved(last, after, before, a) {
				paths = append(paths, p.Absolute(diag.Location{File: file}).File)
			}
			now, then = now[len(a):], then[len(b):]
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func firstFile(a, b []diag.Diagnostic) string {
	if len(b) == 0 || len(a) > 0 && a[0].File < b[0].File {
		return a[0].File
	}
	return b[0].File
}

// sameFinding compares what an editor is sent, which leaves out the fixes.
func sameFinding(a, b diag.Diagnostic) bool {
	return a.Span == b.Span && a.Rule == b.Rule && a.Severity == b.Severity && a.Message == b.Message && a.Help == b.Help && slices.Equal(a.Related, b.Related)
}

// moved reports whether a text that one file's diagnostics point into has changed,
// since the same offsets may then be other lines and columns.
func (v *View) moved(last *View, after, before *ide.Project, list []diag.Diagnostic) bool {
	changed := func(at diag.Location) bool {
		now, ours := after.Text(at.File)
		if !ours {
			return v.Text(after.Absolute(at).File) != last.Text(after.Absolute(at).File)
		}
		then, _ := before.Text(at.File)
		return now != then
	}
	return changed(list[0].Location) || slices.ContainsFunc(list, func(d diag.Diagnostic) bool {
		return slices.ContainsFunc(d.Related, func(related diag.Related) bool { return changed(related.Location) })
	})
}
