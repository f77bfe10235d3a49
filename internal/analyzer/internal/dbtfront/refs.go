package dbtfront

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// resolve finds what a ref means, and remembers that the file depends on it.
func (d *declarer) resolve(ref dbt.Ref) target {
	meant, asked := d.state.resolved[ref]
	if !asked {
		meant = targetOf(d.index.find(ref, d.pkg.Name))
		d.state.resolved[ref], d.state.guessed = meant, d.state.guessed || meant.table == ""
	}
	return meant
}

// need adds a table to those that a node reads, unless it is there under the same name.
func (c *code) need(need pipeline.Need) {
	isSame := func(other pipeline.Need) bool { return other.Table == need.Table && other.Written == need.Written }
	if need.Table == "" || !slices.ContainsFunc(c.needs, isSame) {
		c.needs = append(c.needs, need)
	}
}

// addMention makes a node read what a literal ref or source names, and reports a name that dbt would refuse.
func (d *declarer) addMention(c *code, m dbt.Mention) {
	at := m.NameAt.In(d.file.Path)
	if m.This || slices.ContainsFunc(c.needs, func(need pipeline.Need) bool { return need.At == at && need.Table == "" }) {
		return
	}
	if meant := d.resolve(m.Ref); meant.table != "" {
		c.need(pipeline.Need{Table: meant.table, Written: meant.written(), At: at})
		return
	}
	problem, isSure := d.missing(m)
	problem.Model = c.model.Name.Text
	switch {
	case isSure && c.node.Resource == dbt.Test:
		c.excuse("dbt leaves it out")
		if d.index.find(m.Ref, d.pkg.Name) == nil {
			d.warnOfTestLeftOut(problem)
		}
	case isSure:
		d.file.Problems = append(d.file.Problems, problem)
	case !c.skipped && d.index.find(m.Ref, d.pkg.Name) != nil:
		c.skip(at, fmt.Sprintf("whether %q is enabled is known after `dbt compile`", m.Name))
	case !c.skipped:
		c.skip(at, fmt.Sprintf("the last compile has no %s; run `dbt compile`", title(m.Ref)))
	}
	c.need(pipeline.Need{At: at, Optional: !isSure})
}

// warnOfTestLeftOut is for a test that names no node, of which dbt only warns.
func (d *declarer) warnOfTestLeftOut(missing diag.Diagnostic) {
	missing.Severity, missing.Message = diag.Warning, missing.Message+", so dbt leaves this test out"
	d.file.Problems = append(d.file.Problems, missing)
}

func title(ref dbt.Ref) string {
	switch {
	case ref.Source != "":
		return fmt.Sprintf("table %q in the source %q", ref.Name, ref.Source)
	case ref.Version != "":
		return fmt.Sprintf("version %s of %q", ref.Version, ref.Name)
	case ref.Package != "":
		return fmt.Sprintf("model %q in the package %q", ref.Name, ref.Package)
	}
	return fmt.Sprintf("model, seed or snapshot named %q", ref.Name)
}

// missing describes a ref that finds no node, and says whether the next compile is sure to fail for it.
func (d *declarer) missing(m dbt.Mention) (_ diag.Diagnostic, isSure bool) {
	at := m.NameAt.In(d.file.Path)
	if disabled := d.index.find(m.Ref, d.pkg.Name); disabled != nil {
		return diag.New(diag.UnknownTable, at, "%q is disabled", m.Name).WithRelated(disabled.At, "it is defined here").
			WithHelp("enable it, or disable what reads it"), disabled.Doubt.File == "" && disabled.Resource != dbt.Source
	}
	var names, sources []string
	for name := range d.index.byName {
		if name[0] == m.Source {
			names = append(names, name[1])
		}
		if name[0] != "" {
			sources = append(sources, name[0])
		}
	}
	isInstalled := func(p *dbtproject.Package) bool { return p.Name == m.Package }
	hasPackage := m.Package == "" || isInstalled(d.project.Package) || slices.ContainsFunc(d.project.Installed, isInstalled)
	isSure = d.project.Trouble == "" && hasPackage && !d.index.mayLack(d.sources, m.Ref)
	spell := diag.Verbatim
	if d.kind == dbtproject.Properties {
		spell = nil
	}
	if m.Source != "" && names == nil {
		return diag.New(diag.UnknownTable, m.OwnerAt.In(at.File), "there is no source named %q", m.Source).
			WithHelp("list it under `sources:` in a YAML file").Suggest(m.Source, sources, spell), isSure
	}
	problem := diag.New(diag.UnknownTable, at, "there is no %s", title(m.Ref))
	if slices.Contains(names, m.Name) {
		return problem, isSure
	}
	return problem.Suggest(m.Name, names, spell), isSure
}
