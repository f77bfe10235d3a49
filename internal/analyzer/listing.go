package analyzer

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
)

// bindTests notes the dbt tests whose SQL DuckDB refuses. That is an error only where DuckDB is the warehouse.
func (s *Snapshot) bindTests(m *rules.Model) (problems []diag.Diagnostic) {
	for i := 0; m.Listing != nil && m.Sound && i < len(m.Listing.Tests); i++ {
		test := &m.Listing.Tests[i]
		for _, condition := range test.Conditions() {
			for _, d := range query.BindChecks(s.ctx, s.sources, []pipeline.Check{{Written: condition}}, m.View.Facts) {
				m.Unbound = append(m.Unbound, i)
				if d.Rule == diag.InvalidQuery && test.Runs && m.Listing.Warehouse == pipeline.DuckDB && !m.View.Supposed {
					d.Model = m.Name.Text
					problems = append(problems, d)
				}
			}
		}
	}
	return problems
}

func hasRelationships(l *pipeline.Listing) bool {
	return l != nil && slices.ContainsFunc(l.Tests, func(t pipeline.Test) bool { return t.Kind == pipeline.Relationship })
}

// judgeRelationships comes after every model is checked, since a test may lead to a table that is made from its own.
func (s *Snapshot) judgeRelationships(c *Checked) (problems []diag.Diagnostic) {
	for i := range c.Listing.Tests {
		test := &c.Listing.Tests[i]
		if test.Kind != pipeline.Relationship {
			continue
		}
		if target := s.maker(test.Target, false); target != outside {
			problems = append(problems, rules.CheckRelationship(test, s.checked.at(target).View)...)
		}
	}
	return problems
}

// Proves reports whether the dbt test at a position of the model's Listing passes in any build in which those upstream do.
func (c *Checked) Proves(test int) bool { return slices.Contains(c.proofs.Tests, test) }
