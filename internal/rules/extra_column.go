package rules

import (
	"fmt"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const extraColumn diag.Rule = "extra-column"

var _ = register(Rule{
	Name: extraColumn, Level: diag.Error,
	Summary:     "An output has a column that its contract does not declare.",
	Explanation: "Declare it, leave it out, or make the contract partial with `extra = allow`. If its name is close to that of a missing column, the two are reported once, as a misspelling. Against Bauplan's untyped `columns=` list this is a warning.",
	Example:     "-- report.sql --\n-- lakepact: column id: Int64\nSELECT 1 AS id, 'a' AS name\n",
	output: func(m *Model, o *output) {
		checkUndeclared(m, o)
		checkUnlisted(m, o)
	},
	listing: checkContractedColumns,
})

func checkContractedColumns(m *Model, l *listed) {
	for i := 0; l.Enforced && i < len(l.output.Columns); i++ {
		// A column without an alias has whatever name the warehouse gives it.
		c := &l.output.Columns[i]
		if c.Name == "" || l.Column(c.Name) != nil {
			continue
		}
		d := diag.New(extraColumn, m.placeOf(c), "the output has a column %q, which its enforced contract does not declare", c.Name).About(c.Name)
		if meant, isSlip := l.slips[c.Name]; isSlip {
			m.report(asSlip(m, d, l.Column(meant).Name))
		} else {
			m.report(d.WithRelated(l.At, "the columns are declared here").WithHelp("declare it, or leave it out"))
		}
	}
}

func checkUndeclared(m *Model, o *output) {
	if o.schema.AllowExtra || o.schema.Incomplete {
		return
	}
	absent := o.absentNames()
	for _, c := range o.undeclared {
		d := diag.New(extraColumn, m.placeOf(c), "%s has a column %q, which %s does not declare", m.outputTitle(), c.Name, o.schema.Title()).About(c.Name)
		if meant, isSlip := o.slips[c.Name]; isSlip {
			m.report(asSlip(m, d, pipeline.Name{Text: meant, At: o.schema.Field(meant).At}))
			continue
		}
		d = d.WithRelated(o.schema.At, "the columns are declared here").WithHelp("declare it, leave it out, or allow extra columns")
		if m.advises() {
			d = d.Suggest(c.Name, absent, nil)
		}
		m.report(declaring(m, c, d))
	}
}

func declaring(m *Model, c *facts.Column, d diag.Diagnostic) diag.Diagnostic {
	if !m.offersFixes() {
		return d
	}
	edits := m.Editor.Declare(m.Schema, contract.Column{Name: c.Name, Type: pipeline.NullableInside(c.Type), Nullable: c.Nulls != facts.NeverNull})
	if edits == nil {
		return d
	}
	return d.WithFix(diag.Fix{Title: fmt.Sprintf("Declare %q in %s", c.Name, m.Schema.Title()), Edits: edits})
}

func checkUnlisted(m *Model, o *output) {
	listed := make(map[string]bool, len(m.Listed))
	for _, name := range m.Listed {
		listed[name.Text] = true
	}
	for i := range o.columns {
		if c := &o.columns[i]; len(listed) > 0 && !listed["*"] && !listed[c.Name] {
			m.report(asWarning(diag.New(extraColumn, m.placeOf(c), "the output has a column %q, which columns= does not list", c.Name).About(c.Name)))
		}
	}
}
