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
	Explanation: "Produce the column, or remove it from the contract. Against Bauplan's untyped `columns=` list this is a warning.",
	Example:     "-- report.sql --\n-- lakepact: column id: Int64\n-- lakepact: column name: String\nSELECT 1 AS id\n",
	output:      checkMissing,
})

func checkMissing(m *Model, o *output) {
	for _, field := range o.absent {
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

// asWarning is for the older columns=[…], from which working projects differ.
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
