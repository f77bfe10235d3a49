package rules

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

var _ = register(Rule{
	Name: diag.UnknownColumn, Level: diag.Error,
	Summary:     "A query, filter, projection, function body or marker names a column that is not there.",
	Explanation: "SQL identifiers match in any case; names in Python are exact. A projection hides the columns that it leaves out.",
	Example:     projectWithOrders + "-- report.sql --\nSELECT totl FROM orders\n",
	need:        checkNamedColumns,
	listing:     checkConditionNames,
	claim: func(m *Model, claim *Claim) {
		if claim.Lacking != nil {
			m.report(claim.Lacking.NoColumn(claim.Column))
		}
	},
})

func checkConditionNames(m *Model, l *listed) {
	for i := 0; !l.output.Open && i < len(l.Tests); i++ {
		for _, condition := range l.Tests[i].Conditions() {
			for _, name := range l.absentNames(m, condition) {
				if l.Tests[i].Runs && l.Column(name.Text) == nil { // A listed one is reported where it is listed.
					m.report(suggesting(diag.NoColumn(name.At, name.Text, m.Name.Text), name, l.output.Names()))
				}
			}
		}
	}
}

func checkNamedColumns(m *Model, need *Need) {
	if need.Found == nil {
		return
	}
	if need.Reference != nil {
		if _, ok := need.Found.Facts.Column(need.Reference.Column.Text); !ok && !need.Found.Facts.Open {
			m.report(need.Found.NoColumn(need.Reference.Column))
		}
	}
	table := *need.Found
	for _, name := range need.absent() {
		if !m.advises() {
			table.Facts.Columns = nil
		}
		m.report(table.NoColumn(name).WithRelated(need.Input.ProjectionAt, "the projection is applied here"))
	}
}

// absent lists the names in an input's columns= and projection that its table lacks.
func (n *Need) absent() (names []pipeline.Name) {
	if n.Found == nil || n.Input == nil || n.Filtered.Open {
		return nil
	}
	have := pipeline.ByName(n.Filtered.Columns)
	for _, name := range n.Input.Columns {
		if have[name.Text] == nil {
			names = append(names, name)
		}
	}
	for _, c := range n.projection() {
		if c.isAbsent() {
			at := c.field.At
			names = append(names, pipeline.Name{Text: c.field.Name, At: at, Exact: at.End-at.Start == len(c.field.Name)})
		}
	}
	return names
}

func (n *Need) listsAbsent(column string) bool {
	return slices.ContainsFunc(n.absent(), func(name pipeline.Name) bool { return name.Text == column })
}

// withDeclaration adds, to a column that the code names in vain, the place where its table's columns are declared.
func withDeclaration(m *Model, d diag.Diagnostic) diag.Diagnostic {
	if d.Rule != diag.UnknownColumn || d.Table == "" || len(d.Related) > 0 {
		return d
	}
	for _, need := range slices.Backward(m.Needs) {
		if need.Found != nil && need.Reference == nil && pipeline.Bare(need.Found.Name) == d.Table {
			return need.Found.Explain(d)
		}
	}
	return d
}
