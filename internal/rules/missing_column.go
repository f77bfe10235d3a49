package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const missingColumn diag.Rule = "missing-column"

var _ = register(Rule{
	Name: missingColumn, Level: diag.Error,
	Summary:     "An output lacks a column that its contract declares.",
	Explanation: "Produce the column, or remove it from the contract. Against Bauplan's untyped `columns=` list this is a warning, as it is for a column in dbt's YAML that no test or contract needs.",
	Example:     "-- report.sql --\n-- lakepact: column id: Int64\n-- lakepact: column name: String\nSELECT 1 AS id\n",
	output:      checkMissing,
	listing:     checkListedColumns,
})

func checkMissing(m *Model, o *output) {
	for _, field := range o.absent {
		if isMeant(o.slips, field.Name) {
			continue
		}
		d := diag.New(missingColumn, cmp.Or(m.OutputName.At, field.At), "%s has no column %q, which %s declares", m.outputTitle(), field.Name, o.schema.Title()).
			WithHelp("produce it, or remove it from the contract").About(field.Name)
		if d.Location != field.At {
			d = d.WithRelated(field.At, "it is declared here")
		}
		m.report(removingField(m, field, d))
	}
	for _, name := range m.Listed {
		if name.Text != "*" && o.byName[name.Text] == nil && !o.open {
			m.report(asWarning(diag.New(missingColumn, name.At, "the output has no column %q, which columns= lists", name.Text).About(name.Text)))
		}
	}
}

// asWarning is for lists that nothing enforces, from which working projects differ.
func asWarning(d diag.Diagnostic) diag.Diagnostic {
	d.Severity = diag.Warning
	return d
}

func removingField(m *Model, field *pipeline.Field, d diag.Diagnostic) diag.Diagnostic {
	if !m.offersFixes() {
		return d
	}
	text, _ := m.Project.Text(field.Whole.File)
	own := m.Schema.OwnFields()
	span, alone := diag.WholeLines(text, field.Whole.Span)
	if !alone || len(own) < 2 || !slices.ContainsFunc(own, func(f pipeline.Field) bool { return f.Name == field.Name }) {
		return d
	}
	return d.WithFix(diag.Fix{Title: fmt.Sprintf("Remove %q from %s", field.Name, m.Schema.Title()), Edits: []diag.Edit{{Location: span.In(field.Whole.File)}}})
}

func checkListedColumns(m *Model, l *listed) {
	if l.output.Open {
		return
	}
	reported := map[diag.Location]bool{}
	report := func(name pipeline.ColumnName, by string, isNeeded bool) {
		if name.Doubtful || reported[name.At] || l.found.Find(name.Text) != nil || isMeant(l.slips, name.Text) {
			return
		}
		reported[name.At] = true
		d := diag.New(missingColumn, name.At, "%q has no column %q, which %s", m.Name.Text, name.Text, by).
			WithRelated(m.Name.At, "it is defined here").WithHelp("produce it, or remove it from the YAML").About(name.Text)
		if l.Source {
			d = d.WithHelp("remove the test, or if the table has gained the column, run `dbt docs generate`")
		}
		if m.advises() {
			d = suggesting(d, name.Name, slices.DeleteFunc(l.output.Names(), func(other string) bool { return l.Column(other) != nil && l.Column(name.Text) != nil }))
		}
		if !isNeeded {
			d = asWarning(d)
		}
		m.report(d)
	}
	for i := 0; l.Enforced && i < len(l.Columns); i++ {
		report(l.Columns[i].ColumnName, "its contract declares", true)
	}
	for i := range l.Tests {
		for k := 0; l.Tests[i].Runs && k < len(l.Tests[i].Columns); k++ {
			report(l.Tests[i].Columns[k], (&tested{Test: &l.Tests[i]}).title()+" needs", true)
		}
	}
	// A source's loader may leave out a column in one warehouse and have it in another.
	for i := 0; !l.Source && i < len(l.Columns); i++ {
		report(l.Columns[i].ColumnName, "its YAML lists", false)
	}
}
