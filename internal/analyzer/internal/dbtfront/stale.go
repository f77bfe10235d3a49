package dbtfront

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/sql"
)

// A tag that has not changed may still give something else at the next compile: if a macro, its node's
// configuration or the project file has changed, or if it asks the warehouse about tables that dbt builds.

func (e FrontEnd) findOutdated(edit *front.Edit) macroNames {
	packages := []string{e.project.Name}
	for _, installed := range e.project.Installed {
		packages = append(packages, installed.Name)
	}
	var texts []macroText
	for path, file := range e.files {
		if file.kind == dbtproject.MacroFile {
			texts = append(texts, macroText{Package: file.pkg.Name, File: file.pkg.Relative(path), Text: edit.File(path).Text})
		}
	}
	return outdatedMacros(e.project.Manifest, texts, packages)
}

// outdatedTag finds the first tag whose last output may not hold, or returns nil. changed is the macro or the file that is the cause, if other nodes may share it.
func (d *declarer) outdatedTag(n *Node, t *dbt.Template) (_ *dbt.Fault, changed string) {
	if n.Compiled == nil || !t.NeedsDbt() {
		return nil, ""
	}
	at, macro := t.FirstUse(d.outdated.has)
	nameOf := func(id string) string { return id[strings.LastIndexByte(id, '.')+1:] }
	isOutdated := func(id string) bool { return d.outdated[nameOf(id)] }
	if i := slices.IndexFunc(n.Compiled.DependsOn.Macros, isOutdated); i >= 0 && macro == "" && t.IsUnchanged(n.Compiled.Raw) {
		// The compile saw a call that no tag names.
		at, _ = t.FirstUse(func(string) bool { return true })
		macro = nameOf(n.Compiled.DependsOn.Macros[i])
	}
	if macro != "" {
		return &dbt.Fault{Message: fmt.Sprintf("the macro %s, or one that it calls, has changed since the last compile", macro), Span: at}, macro
	}
	isSame := func(a, b dbt.Argument) bool { return a.Text == b.Text }
	if last := d.project.Manifest.Expansion(n.Compiled); last != nil && !maps.EqualFunc(t.Config, last.Template.Config, isSame) {
		if at, name := t.FirstUse(d.readingConfig().has); name != "" {
			return &dbt.Fault{Message: "this tag may depend on config(…), which has changed since the last compile", Span: at}, ""
		}
	}
	if !d.project.Changed {
		return nil, ""
	}
	if at, name := t.FirstUse(func(name string) bool { return name == "var" || name == "config" || d.project.Manifest.HasMacro(name) }); name != "" {
		return &dbt.Fault{Message: fmt.Sprintf("this tag may depend on %s, which has changed since the last compile", dbtproject.File), Span: at}, dbtproject.File
	}
	return nil, ""
}

// askingTags lists the tags that ask the warehouse. If a node reads only sources, the answer is the one that a run gets too.
func (d *declarer) askingTags(n *Node, t *dbt.Template) []diag.Span {
	isBuilt := func(id string) bool { return d.project.Manifest.Sources[id] == nil }
	if n.Compiled == nil || !slices.ContainsFunc(n.Compiled.DependsOn.Nodes, isBuilt) && n.Materialized != "incremental" {
		return nil
	}
	return t.Dependents(d.asking.has)
}

// decidingTag finds the first of some tags that writes part of a list from which the query's output takes its columns.
func decidingTag(tree *sql.Tree, tags []source.Piece) diag.Location {
	for _, tag := range tags {
		if tree.Root == nil || (&exposure{tag.Span, map[*sql.Query]bool{}}).inQuery(tree.Root) {
			return tag.Written
		}
	}
	return diag.Location{}
}

// exposure follows a query's stars, to find a list of columns that a stretch of its text touches.
type exposure struct {
	diag.Span
	seen map[*sql.Query]bool
}

func (e *exposure) inQuery(q *sql.Query) bool {
	if q == nil || e.seen[q] {
		return false
	}
	e.seen[q] = true
	if len(q.Branches) > 0 {
		return slices.ContainsFunc(q.Branches, e.inQuery)
	}
	list := q.Span
	for _, cte := range q.CTEs {
		if cte.Query != nil {
			list.Start = max(list.Start, cte.Query.Span.End)
		}
	}
	first := q.From
	for first != nil && first.Left != nil {
		first = first.Left
	}
	if first != nil && len(q.Select) > 0 && q.Select[0].Span.Start < first.Span.Start {
		list.End = first.Span.Start - 1
	}
	if e.Start <= list.End && list.Start <= e.End {
		return true
	}
	return slices.ContainsFunc(q.Select, func(item *sql.Expr) bool { return item.Class == sql.Star }) && e.inFrom(q.From)
}

func (e *exposure) inFrom(from *sql.From) bool {
	if from == nil {
		return false
	}
	if from.Kind == sql.FromPivot && e.Start <= from.Span.End && from.Span.Start <= e.End {
		return true
	}
	return from.CTE != nil && e.inQuery(from.CTE.Query) || e.inQuery(from.Query) || e.inFrom(from.Left) || e.inFrom(from.Right)
}
