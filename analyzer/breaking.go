package analyzer

import (
	"cmp"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/untyped"
)

// breakingChanges holds an output against what the published tables of other projects read of it.
func (s *Snapshot) breakingChanges(c *Checked) (out []diag.Diagnostic) {
	readers := s.links.published[c.Table]
	if len(readers) == 0 || !c.Materialized() {
		return nil
	}
	output := contract.Contract{AllowExtra: c.View.Facts.Open}
	for _, column := range c.View.Facts.Columns {
		stored, declared := c.View.Contract.Column(column.Name)
		stored.Name, stored.Type, stored.Nullable = column.Name, untyped.ToStored(column.Type), stored.Nullable && declared
		output.Columns = append(output.Columns, stored)
	}
	for _, reader := range readers {
		if s.Owns(reader) {
			continue
		}
		for _, mismatch := range ledger.Unmet(reader.Needs, output) {
			made, _ := c.made.Column(mismatch.Column)
			at := cmp.Or(made.At, c.OutputName.At, c.Name.At)
			if c.Schema != nil && c.Schema.Field(mismatch.Column) != nil {
				at = c.Schema.Field(mismatch.Column).Annotation
			}
			d := diag.New(diag.BreakingChange, at, "this breaks the published table %q of project %q: %s", s.Short(reader.Table), reader.Project, mismatch).
				WithHelp("keep the column until %q no longer reads it, or run with --allow-breaking", s.Short(reader.Table))
			d.Column = mismatch.Column
			out = append(out, d)
		}
	}
	return out
}

// Owns reports whether a published table is this project's own, so that its next run answers for it.
func (s *Snapshot) Owns(reader Reader) bool {
	maker := s.maker(reader.Table, false)
	return maker != outside && s.modelAt(maker).Materialized() || reader.Project != "" && reader.Project == s.setup.Project.Name
}
