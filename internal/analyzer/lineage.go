package analyzer

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
)

// traced gives the columns that one is seen to derive from directly, and whether that is all.
func (s *Snapshot) traced(ref contract.ColumnRef) ([]contract.ColumnRef, bool) {
	if i := s.maker(ref.Table, false); i != outside {
		made, ok := s.checked.at(i).made.Column(ref.Column)
		return made.Sources, ok && made.Traced
	}
	table := s.Table(ref.Table, false)
	if table == nil {
		return nil, false
	}
	column, _ := table.Contract.Column(ref.Column)
	return column.Lineage, table.Origin == pipeline.FromFile || table.Origin == pipeline.FromImport
}

// Sources gives the columns that one derives from directly. Where the code could
// not be followed, its declared lineage stands in.
func (s *Snapshot) Sources(ref contract.ColumnRef) ([]contract.ColumnRef, bool) {
	sources, complete := s.traced(ref)
	if i := s.maker(ref.Table, false); !complete && i != outside {
		sources = s.withClaims(s.checked.at(i), ref.Column, sources)
	}
	return sources, complete
}

func (s *Snapshot) withClaims(c *Checked, column string, sources []contract.ColumnRef) []contract.ColumnRef {
	if c.Schema == nil || c.Schema.Field(column) == nil || len(c.Schema.Field(column).Claims) == 0 {
		return sources
	}
	sources = slices.Clone(sources)
	for _, claim := range c.Schema.Field(column).Claims {
		target, _ := s.resolveClaim(claim)
		if ref, ok := s.claimed(c, target); ok && !slices.Contains(sources, ref) {
			sources = append(sources, ref)
		}
	}
	return sources
}

// target is what a claim names: a table's column, or a schema's field, which
// stands for that column of each table that the schema describes.
type target struct {
	table, column string
	field         diag.Location
}

// resolveClaim returns the zero target if the claim names nothing, or nothing known.
func (s *Snapshot) resolveClaim(claim pipeline.Claim) (target, rules.Claim) {
	judged := rules.Claim{Claim: claim}
	var schema *pipeline.Schema
	candidates := s.sources.Schemas[claim.Owner.Text]
	if f := s.sources.File(claim.Schema.File); f != nil {
		candidates = slices.DeleteFunc(slices.Clone(f.Declared.Schemas), func(c *pipeline.Schema) bool { return c.At != claim.Schema })
	}
	if i := slices.IndexFunc(candidates, func(c *pipeline.Schema) bool { return c.At.File == claim.Owner.At.File }); i >= 0 {
		schema = candidates[i]
	} else if len(candidates) == 1 {
		schema = candidates[0]
	} else if len(candidates) > 1 {
		return target{}, judged
	}
	table := s.Table(claim.Owner.Text, false)
	if schema != nil {
		if field := schema.Field(claim.Column.Text); field != nil {
			return target{column: field.Name, field: field.At}, judged
		}
		table = pipeline.ModelTable(schema.Name, &pipeline.Model{}, schema, facts.Unknown())
	}
	if table == nil {
		judged.NoOwner = true
		return target{}, judged
	}
	if _, ok := table.Facts.Column(claim.Column.Text); !ok && !table.Facts.Open {
		judged.Lacking = table
		return target{}, judged
	}
	if schema != nil {
		return target{}, judged
	}
	return target{table: table.Name, column: claim.Column.Text}, judged
}

func (t target) describedBy(schema *pipeline.Schema) bool {
	return schema != nil && schema.Field(t.column) != nil && schema.Field(t.column).At == t.field
}

// matches reports whether a table is one that the target means, as read by the model that makes reader.
func (s *Snapshot) matches(t target, table, reader string) bool {
	if t.table != "" {
		return table == t.table
	}
	if found := s.Table(table, false); found != nil && t.describedBy(found.Schema) {
		return true
	}
	if c := s.Model(reader); c != nil {
		for i := range c.Model.Inputs {
			if c.job.Needs[i].Table == table && t.describedBy(c.Model.Inputs[i].Projection) {
				return true
			}
		}
	}
	return false
}

// claimed gives the column that a target means to a model: that of the nearest table upstream that fits.
func (s *Snapshot) claimed(c *Checked, t target) (contract.ColumnRef, bool) {
	if t.table != "" || t.column == "" {
		return contract.ColumnRef{Table: t.table, Column: t.column}, t.table != ""
	}
	var found contract.ColumnRef
	graph.Walk([]contract.ColumnRef{{Table: c.Table}}, s.tablesRead, func(edge graph.Edge) bool {
		if s.matches(t, edge.From.Table, edge.To.Table) {
			found = contract.ColumnRef{Table: edge.From.Table, Column: t.column}
		}
		return found.Table == ""
	})
	return found, found.Table != ""
}

// tablesRead is a hop between whole tables.
func (s *Snapshot) tablesRead(ref contract.ColumnRef) (tables []contract.ColumnRef, complete bool) {
	if c := s.Model(ref.Table); c != nil {
		for _, read := range c.Reads() {
			tables = append(tables, contract.ColumnRef{Table: read})
		}
	}
	return tables, true
}

func (s *Snapshot) judgeClaims(ctx context.Context, c *Checked) (out []diag.Diagnostic) {
	for _, field := range c.Schema.Fields {
		for _, claim := range field.Claims {
			t, judged := s.resolveClaim(claim)
			judged.Field, judged.Disproved = field.Name, t.column != "" && ctx.Err() == nil && s.disproved(contract.ColumnRef{Table: c.Table, Column: field.Name}, t)
			judged.Made, _ = c.made.Column(field.Name)
			out = append(out, rules.CheckClaim(s.forRules(c), judged)...)
		}
	}
	return out
}

func (s *Snapshot) disproved(column contract.ColumnRef, t target) bool {
	found := column.Column == t.column && s.matches(t, column.Table, "")
	complete := graph.Walk([]contract.ColumnRef{column}, s.traced, func(edge graph.Edge) bool {
		found = found || edge.From.Column == t.column && s.matches(t, edge.From.Table, edge.To.Table)
		return !found
	})
	if found || !complete || t.table != "" {
		return complete && !found
	}
	// A schema that describes no table may stand for any, such as a source.
	for c := range s.checked.values() {
		if t.describedBy(c.Schema) || slices.ContainsFunc(c.Model.Inputs, func(in pipeline.Input) bool { return t.describedBy(in.Projection) }) {
			return true
		}
	}
	return slices.ContainsFunc(s.data, func(data *dataFile) bool { return t.describedBy(data.view.Schema) })
}
