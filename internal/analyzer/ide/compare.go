package ide

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Compare takes the workspace with a rename's edits made, and returns an error if
// some model there may not give the rows that it gave.
func (c *Change) Compare(ctx context.Context, after Workspace) error {
	if c.family == nil {
		return nil
	}
	for _, p := range c.family.Projects {
		i := slices.IndexFunc(after.Projects, func(other *Project) bool { return other.Root == p.Root })
		if i < 0 {
			continue
		}
		for _, path := range p.Paths() {
			old, renamed := p.Models(path), after.Projects[i].Models(path)
			if len(old) != len(renamed) {
				return fmt.Errorf("cannot rename %q: it would change which models %s defines; choose another name", c.family.name, path)
			}
			functions, renamedFunctions := p.Functions(path), after.Projects[i].Functions(path)
			for k, function := range functions[:min(len(functions), len(renamedFunctions))] {
				if c.family.involves(p, function) {
					old, renamed = append(old, function), append(renamed, renamedFunctions[k])
				}
			}
			for k := range old {
				m := comparison{Change: c, before: version{p, old[k]}, after: version{after.Projects[i], renamed[k]}}
				if err := cmp.Or(ctx.Err(), m.compare(ctx)); err != nil {
					return fmt.Errorf("cannot rename %q: %w", c.family.name, err)
				}
			}
		}
	}
	return ctx.Err()
}

// version is a model before or after a rename.
type version struct {
	project *Project
	*analyzer.Checked
}

func (v version) text() string {
	text, _ := v.project.Text(v.File)
	return text
}

// place writes a location for a message, or else the model's own.
func (v version) place(at diag.Location) string {
	return Workspace{Projects: []*Project{v.project}}.place(v.project.Absolute(cmp.Or(at, v.Name.At)))
}

// title names the model or the function, or the file whose own statements these are.
func (v version) title() string { return cmp.Or(v.Name.Text, v.File) }

// code is the text of the model's definition.
func (v version) code() string {
	if v.Language == source.SQL {
		return v.text()
	}
	return v.text()[v.Whole.Start:v.Whole.End]
}

// columns names what the model is given and what it promises.
func (v version) columns() []string {
	names := v.View.Facts.Names()
	for i, input := range v.Inputs() {
		switch {
		case input == nil:
		case v.Language == source.SQL || v.IsDbt():
			names = append(names, input.Facts.Names()...)
		default:
			names = append(names, pipeline.Received(&v.Model.Inputs[i], input.Name, input.Facts).Names()...)
		}
	}
	return names
}

// leavesAlone reports whether a query is known neither to spell these names nor
// to read a column that has one, which saves asking for its plan.
func (v version) leavesAlone(names ...string) bool {
	known := v.Inference
	if known.Lost != nil || len(known.Problems)+len(known.ReadsAll) > 0 {
		return false
	}
	text := sql.Fold(v.text())
	return !slices.ContainsFunc(names, func(name string) bool {
		read := func(ref contract.ColumnRef) bool { return sql.SameName(ref.Column, name) }
		return strings.Contains(text, sql.Fold(name)) || slices.ContainsFunc(known.Reads, read)
	})
}

type comparison struct {
	*Change
	before, after version
}

func (m comparison) compare(ctx context.Context) error {
	if m.before.Checked == m.after.Checked || m.before.Language == source.Data {
		return nil
	}
	switch kind := m.family.joined[0].kind; {
	case kind == tableEntity && m.before.Language == source.SQL:
		return m.compareTables(ctx)
	case kind == relationEntity:
		return m.compareRelations(ctx)
	case kind < columnEntity:
		return nil
	}
	touched := m.before.IsPlain() || m.before.code() != m.after.code() || !slices.Equal(m.before.columns(), m.after.columns())
	if m.before.Language == source.SQL && m.before.leavesAlone(m.family.name, m.to) && m.after.leavesAlone(m.family.name, m.to) {
		return nil
	}
	// A function that is not touched may still call one that is.
	if !touched && (m.before.Language == source.SQL || !m.editsPython()) {
		return nil
	}
	before, after := m.before.project.Steps(ctx, m.before.Checked), m.after.project.Steps(ctx, m.after.Checked)
	if touched {
		if err := m.unseen(before); err != nil {
			return err
		}
	}
	if err := m.difference(before.Steps, after.Steps); err != nil {
		return err
	}
	return m.compareOutputs(before.Output, after.Output)
}

func (m comparison) editsPython() bool {
	return slices.ContainsFunc(m.Edits, func(edit diag.Edit) bool { return analyzer.LanguageOf(edit.File) == source.Python })
}

// compareTables looks at a query that reads a renamed table. One that has no plan
// passes unless it has the new name for something else.
func (m comparison) compareTables(ctx context.Context) error {
	if m.before.code() == m.after.code() {
		return nil
	}
	before, after := m.before.project.Steps(ctx, m.before.Checked), m.after.project.Steps(ctx, m.after.Checked)
	if before.Steps[0].Kind == facts.Unseen && m.token(m.to).File != "" {
		return m.captured(diag.Location{})
	}
	if err := m.difference(before.Steps, after.Steps); err != nil {
		return err
	}
	return m.compareOutputs(before.Output, after.Output)
}

// unseen finds code that may use the column in a way that cannot be compared.
func (m comparison) unseen(before facts.Inference) error {
	word := wordPattern(m.family.name)
	for _, step := range before.Steps {
		switch {
		case step.Kind == facts.Text && word.MatchString(step.Text):
			return unseenUse(m.before.Checked, m.place(step.At), fmt.Sprintf("%q may or may not be this column", shortened(step.Text, 60)))
		case step.Kind == facts.Unseen:
			return unseenUse(m.before.Checked, m.place(step.At), step.Text)
		}
	}
	if !before.Output.Open || m.before.Expectation || m.before.IsPlain() || m.before.Language == source.SQL {
		return nil
	}
	lost := cmp.Or(before.Lost, &facts.Cause{Message: "the columns that it returns are not all known"})
	return unseenUse(m.before.Checked, m.place(lost.At), lost.Message)
}

// difference explains the first step that the rename changes.
func (m comparison) difference(before, after []facts.Step) error {
	same := func(a, b facts.Step) bool { return a.Kind == b.Kind && (a.Text == b.Text || a.Kind == facts.Unseen) }
	i := 0
	for i < min(len(before), len(after)) && same(before[i], after[i]) {
		i++
	}
	if i == len(before) && i == len(after) {
		return nil
	}
	var old, renamed facts.Step
	if i < len(before) {
		old = before[i]
	}
	if i < len(after) {
		renamed = after[i]
	}
	model, name := m.before.title(), m.family.name
	for _, step := range before[i:] {
		if step.Kind == facts.Stated && wordPattern(name).MatchString(step.Text) {
			return fmt.Errorf("%q reads a column of that name from a file or other data (%s), which would keep the old one; rename it by hand", model, m.place(step.At))
		}
	}
	switch {
	case old.Kind == facts.Escapes && renamed.Kind == facts.Escapes:
		return unseenUse(m.before.Checked, m.place(old.At), "the column goes, with its name, to code that is not followed")
	case old.Kind == renamed.Kind && old.Kind != facts.Resolves && strings.Contains(sql.Fold(old.Text), sql.Fold(name)):
		at := cmp.Or(old.At, m.token("unpivot"), m.token("describe"), m.token("summarize"))
		return fmt.Errorf("%q uses the name as data (%s), so its rows would change; give the column an alias before that place, and rename again", model, m.place(at))
	}
	if span, how := namelessMatch(m.before.project.ParseAs(m.before.File, m.before.text())); how != "" && m.before.Language == source.SQL {
		return fmt.Errorf("%q would use other columns (%s), since %s; name the columns there, and rename again", model, m.place(span.In(m.before.File)), how)
	}
	if renamed.Kind == facts.Unseen {
		return fmt.Errorf("the name %q would break %q (%s): %s; choose another name, or change that place first", m.to, model, m.after.place(renamed.At), renamed.Text)
	}
	return m.captured(old.At)
}

// captured is the error for a name that would mean something else.
func (m comparison) captured(at diag.Location) error {
	model := m.before.title()
	if m.before.Language == source.SQL {
		return fmt.Errorf("a name in %q would mean something else (%s), since %q is taken there; choose another name, or qualify or rename what has it",
			model, m.place(cmp.Or(m.token(m.to), at)), m.to)
	}
	why := "it goes by the names of columns; name the columns there one by one, and rename again"
	if wordPattern(m.to).MatchString(m.before.code()) || slices.Contains(m.before.columns(), m.to) {
		why = fmt.Sprintf("%q is taken there; choose another name, or rename what has it", m.to)
	}
	return fmt.Errorf("%q would do something else (%s), since %s", model, m.place(at), why)
}

// compareOutputs lets no column change its name but to the new one.
func (m comparison) compareOutputs(before, after facts.Table) error {
	if m.before.Expectation {
		return nil
	}
	if len(before.Columns) != len(after.Columns) {
		return m.captured(diag.Location{})
	}
	for i, column := range before.Columns {
		name := after.Columns[i].Name
		switch {
		case name == column.Name:
		case name != m.to || !ident.Same(column.Name, m.family.name) || m.family.joined[0].kind < columnEntity:
			return fmt.Errorf("the column %q of %q (%s) would become %q; give it a name of its own, and rename again", column.Name, m.before.Name.Text, m.place(column.At), name)
		case slices.ContainsFunc(before.Columns, func(other facts.Column) bool { return other.Name != column.Name && ident.Same(other.Name, name) }):
			return m.captured(column.At)
		}
	}
	return nil
}

// token finds a word in a query as it is before the rename, or returns zero.
func (m comparison) token(word string) diag.Location {
	if m.before.Language != source.SQL {
		return diag.Location{}
	}
	text := m.before.text()
	for _, token := range m.before.project.ParseAs(m.before.File, text).Tokens {
		if isName(token) && sql.SameName(token.Name(text), word) {
			return token.In(m.before.File)
		}
	}
	return diag.Location{}
}

// place writes a location before the rename, or else that of the old name.
func (m comparison) place(at diag.Location) string {
	return m.before.place(cmp.Or(at, m.token(m.family.name)))
}

// namelessMatch finds SQL that matches columns by name without writing the name.
func namelessMatch(tree *sql.Tree) (at diag.Span, how string) {
	tree.Inspect(func(node any) {
		if how != "" {
			return
		}
		switch node := node.(type) {
		case *sql.Query:
			if node.Kind == sql.UnionByName {
				at, how = node.Word, "UNION BY NAME pairs columns by their names"
			}
		case *sql.From:
			if node.Match == sql.Natural {
				at, how = node.Span, "a NATURAL JOIN pairs columns by their names"
			}
		case *sql.Expr:
			isMatched := node.Form == sql.Infix && len(node.Args) > 0 && node.Args[0].Class == sql.Star
			if isMatched || node.Class == sql.Star && node.Star.Columns {
				at, how = node.Span, "it picks columns by a pattern"
			}
		}
	})
	return at, how
}
