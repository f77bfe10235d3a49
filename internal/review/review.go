// Package review compares the stored tables of a workspace with those at a git revision.
package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/workspace"
)

// Report is what differs from the base.
type Report struct {
	// Revision is as it was given, and Commit is its merge base with the work tree.
	Revision string `json:"revision"`
	Commit   string `json:"commit"`
	// Compared counts the tables that are stored on both sides, and Unchecked those of which either side is not wholly known.
	Compared  int `json:"compared"`
	Unchecked int `json:"unchecked"`
	// Breaking holds even if every such change is accepted.
	Breaking   bool         `json:"breaking"`
	Tables     []*Table     `json:"tables"`
	Downstream []Downstream `json:"downstream"`
	// Unread says what could not be read at the base, and so was not compared.
	Unread []string `json:"unread"`
	// Findings are at their final levels, by the project that their places count from.
	Findings map[*workspace.Project][]diag.Diagnostic `json:"-"`
}

// Kind says what became of a table.
type Kind string

// The kinds. An edited table has other code and the same contract. Of an unchecked one, no difference is known.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Changed   Kind = "changed"
	Edited    Kind = "edited"
	Unchecked Kind = "unchecked"
)

// Table is how one stored table differs.
type Table struct {
	Name   string `json:"name"`
	Change Kind   `json:"change"`
	// Accepted means that it is Breaking, and that all of that is accepted.
	Breaking bool     `json:"breaking"`
	Accepted bool     `json:"accepted,omitempty"`
	Contract []Change `json:"contract"`
	// Readers are the tables that read it directly.
	Readers []string `json:"readers"`
	// Unchecked says what could not be compared.
	Unchecked string `json:"unchecked,omitempty"`

	owner *workspace.Project
}

// Change is one difference in a contract.
type Change struct {
	contract.Change
	Accepted bool `json:"accepted,omitempty"`
	// Readers are those that a breaking change affects.
	Readers []string `json:"readers,omitempty"`
}

type comparison struct {
	*Report
	ctx     context.Context
	base    *workspace.Base
	w       *workspace.Workspace
	allowed bool
	// before and after have the sides that are there.
	before, after map[*workspace.Pair]*side
	// doubts are noted only if the change may have reached their tables.
	doubts []doubt
	// err is the first failure of a catalog.
	err error
}

// doubt is a table that could not be compared in full.
type doubt struct {
	table *Table
	is    *stored
	// touched means that its own file differs, or what is known of it.
	touched bool
}

// Compare finds what differs. With allowed, every breaking change is accepted.
func Compare(ctx context.Context, w *workspace.Workspace, base *workspace.Base, allowed bool) (*Report, error) {
	c := &comparison{ctx: ctx, base: base, w: w, allowed: allowed, before: map[*workspace.Pair]*side{}, after: map[*workspace.Pair]*side{}, Report: &Report{
		Revision: base.Name, Commit: base.Commit, Tables: []*Table{}, Unread: append([]string{}, base.Unread...), Findings: map[*workspace.Project][]diag.Diagnostic{},
	}}
	for _, pair := range base.Pairs {
		c.open(pair)
	}
	for _, pair := range base.Pairs {
		for _, was := range c.before[pair].sorted() {
			c.follow(pair, was)
		}
	}
	for _, pair := range base.Pairs {
		for _, is := range c.after[pair].sorted() {
			if !is.paired && !is.doubtful {
				c.add(pair, is)
			}
		}
	}
	c.noteDoubts(c.findDownstream())
	slices.SortStableFunc(c.Tables, func(a, b *Table) int { return cmp.Compare(a.Name, b.Name) })
	for p, found := range c.Findings {
		c.Findings[p] = rules.Shown(found, p.Snapshot.Project().Rules, nil)
	}
	return c.Report, cmp.Or(c.err, ctx.Err())
}

func (c *comparison) open(pair *workspace.Pair) {
	if pair.After != nil {
		c.after[pair] = sideOf(pair.After)
	}
	if pair.Before == nil {
		return
	}
	before := sideOf(pair.Before)
	for _, file := range slices.Sorted(maps.Keys(before.faults)) {
		text, _ := pair.Before.Snapshot.Text(file)
		line, column := diag.NewLines(text).Position(before.faults[file].Start, diag.Characters)
		c.Unread = append(c.Unread, fmt.Sprintf("%s:%d:%d does not parse: %s", path.Join(pair.Folder, file), line+1, column+1, before.faults[file].Message))
	}
	// Its namespace is in doubt too, and with it every table's name.
	if !pair.Before.Snapshot.Project().Broken {
		c.before[pair] = before
	}
}

// successor finds a table in its own project, or else in one that has gained it.
func (c *comparison) successor(pair *workspace.Pair, was *stored) *stored {
	if is := c.after[pair].find(was); is != nil {
		return is
	}
	for _, other := range c.base.Pairs {
		if is := c.after[other].find(was); is != nil && c.before[other].find(was) == nil {
			return is
		}
	}
	return nil
}

func (c *comparison) follow(pair *workspace.Pair, was *stored) {
	is := c.successor(pair, was)
	if is == nil {
		c.remove(pair, was)
		return
	}
	is.paired = true
	if was.beside != nil && is.beside != nil { // Its changes are those of the table that it goes with.
		return
	}
	c.Compared++
	known := align(was, is)
	t := &Table{Name: is.Name, Change: Unchecked, Contract: []Change{}, Unchecked: known.unknown(c.Revision)}
	for _, change := range rowcheck.Diff(known.was, known.is) {
		t.Contract = append(t.Contract, Change{Change: change})
	}
	if was.code() != is.code() {
		t.Change = Edited
	}
	if len(t.Contract) > 0 {
		t.Change = Changed
	}
	if t.Unchecked != "" {
		c.Unchecked++
		c.doubts = append(c.doubts, doubt{t, is, t.Change != Unchecked || known.isOneSided() || was.fileText() != is.fileText()})
	}
	if t.Change != Unchecked {
		c.judge(t, was, is)
		c.list(t, is.side.Project)
	}
}

func (c *comparison) list(t *Table, owner *workspace.Project) {
	t.owner, t.Readers = owner, namesOf(c.readersOf(t.Name, owner))
	c.Tables, c.Breaking = append(c.Tables, t), c.Breaking || t.Breaking
}

// judge reports a table's breaking changes that no comment accepts.
func (c *comparison) judge(t *Table, was, is *stored) {
	var changes []*Change
	var found []diag.Diagnostic
	for i := range t.Contract {
		change := &t.Contract[i]
		if !change.Breaking {
			continue
		}
		columns := columnsOf(change.Change, was)
		readers := c.readersOf(t.Name, is.side.Project)
		// A quarantine table promises only the columns and their types.
		if aside := quarantineOf(t.Name, is.side.Project); aside != "" && (change.Kind == contract.ColumnRemoved || change.Kind == contract.TypeChanged) {
			readers = append(readers, c.readersOf(aside, is.side.Project)...)
		}
		change.Readers = namesOf(slices.DeleteFunc(readers, func(r reader) bool { return !r.needs(columns) }))
		changes = append(changes, change)
		found = append(found, rules.CheckBreak(rules.Break{
			Change: change.Change, Columns: columns, Table: is.Table, Made: is.made(), Readers: is.side.short(change.Readers),
			Name: is.side.Snapshot.Short(t.Name), Revision: c.Revision, ProjectFile: is.side.File,
		}))
	}
	if len(found) == 0 {
		return
	}
	t.Breaking, t.Accepted = true, true
	for i, isIgnored := range ignored(found, was, is) {
		changes[i].Accepted = isIgnored || c.allowed
		t.Accepted = t.Accepted && changes[i].Accepted
		if !isIgnored {
			c.report(is.side.Project, found[i])
		}
	}
}

func (c *comparison) report(p *workspace.Project, d diag.Diagnostic) {
	c.Findings[p] = append(c.Findings[p], d)
}

func (c *comparison) remove(pair *workspace.Pair, was *stored) {
	after, name := c.after[pair], was.side.Snapshot.Short(was.Name)
	if after == nil { // The finding on a removed project's table is kept with another project.
		after = &side{Project: c.w.Projects[0]}
	}
	root, _ := filepath.Rel(after.Root, pair.Root) // Both are absolute.
	b := rules.Break{
		Name: name, Revision: c.Revision, ProjectFile: after.File,
		At: diag.Location{File: path.Join(filepath.ToSlash(root), cmp.Or(pair.After, pair.Before).File)},
	}
	t := &Table{Name: was.Name, Change: Removed, Contract: []Change{}}
	if was.doubtful || pair.After != nil && after.mayHide(was) {
		t.Change, t.Unchecked = Unchecked, "whether it is stored"
		c.Unchecked++
		c.list(t, pair.After)
		c.report(after.Project, rules.NotCompared(name, c.Revision, t.Unchecked, b.At))
		return
	}
	left := &stored{side: after, Table: &pipeline.Table{}}
	if model := after.Snapshot.Model(was.declared().Name); pair.After != nil && model != nil && model.Table == was.declared().Name {
		left.Table, left.model, b.At, b.Table = model.View, model, model.Name.At, model.View
	}
	t.Breaking = true
	c.list(t, pair.After)
	b.Readers = after.short(t.Readers)
	d := rules.CheckBreak(b)
	isIgnored := ignored([]diag.Diagnostic{d}, was, left)[0]
	t.Accepted = isIgnored || c.allowed
	if !isIgnored {
		c.report(after.Project, d)
	}
}

func (c *comparison) add(pair *workspace.Pair, is *stored) {
	t := &Table{Name: is.Name, Change: Added, Contract: []Change{}}
	before := c.before[pair]
	if pair.Folder != "" && (before == nil || before.mayHide(is)) {
		t.Change, t.Unchecked = Unchecked, "whether it was stored at "+c.Revision
		c.Unchecked++
		c.doubts = append(c.doubts, doubt{t, is, true})
		return
	}
	for _, column := range is.describe().Columns {
		t.Contract = append(t.Contract, Change{Change: contract.Change{Kind: contract.ColumnAdded, Column: column.Name, To: column.Type.String()}})
	}
	c.list(t, is.side.Project)
}

func (c *comparison) noteDoubts(reached map[string]bool) {
	for _, d := range c.doubts {
		if !d.touched && !reached[d.table.Name] {
			continue
		}
		if d.table.Change == Unchecked {
			c.list(d.table, d.is.side.Project)
		}
		if !d.is.side.ignores(d.is.At, diag.Unchecked) {
			c.report(d.is.side.Project, rules.NotCompared(d.is.side.Snapshot.Short(d.table.Name), c.Revision, d.table.Unchecked, d.is.At))
		}
	}
}
