package rules

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// projectedColumn is a column that an input's projection declares, with what the table has of that name.
type projectedColumn struct {
	need  *Need
	field *pipeline.Field
	// have is the column after the input's filter, or nil.
	have *facts.Column
	// stated is what the table's contract says of it, with have's type.
	stated contract.Column
	// promised means that a model's contract states it.
	promised bool
}

func (n *Need) projection() (columns []projectedColumn) {
	if n.Found == nil || n.Input == nil || n.Input.Projection == nil {
		return nil
	}
	have, declared := pipeline.ByName(n.Filtered.Columns), colname.Index(n.Found.Contract.Columns)
	for i := range n.Input.Projection.Fields {
		c := projectedColumn{need: n, field: &n.Input.Projection.Fields[i]}
		c.have = have[c.field.Name]
		c.stated, c.promised = declared[c.field.Name]
		c.promised = c.promised && n.Found.Origin == pipeline.FromModel
		if c.have != nil {
			c.stated.Type = c.have.Type
		}
		columns = append(columns, c)
	}
	return columns
}

func (c *projectedColumn) isAbsent() bool { return c.have == nil && !c.need.Filtered.Open }

// isUnseen reports whether only the run can tell if the table has the column as declared.
func (c *projectedColumn) isUnseen() bool {
	return !c.isAbsent() && !pipeline.Unread(c.field.Column) && (c.have == nil || !c.have.Type.Known() && c.field.Type.Kind != contract.Any)
}

func (c *projectedColumn) isKnown() bool {
	return c.have != nil && !pipeline.Unread(c.field.Column) && !c.isUnseen()
}

func (c *projectedColumn) fits() bool {
	_, wrong := mismatch(c.stated, c.field.Column, contract.WrongType)
	return !wrong
}

func (c *projectedColumn) table() string { return pipeline.Bare(c.need.Found.Name) }

// placed adds to a finding where the column comes from, and where it is projected.
func (c *projectedColumn) placed(d diag.Diagnostic) diag.Diagnostic {
	return d.About(c.field.Name).WithRelated(c.need.Found.Declaration(c.field.Name), "%q of %q comes from here", c.field.Name, c.table()).
		WithRelated(c.need.Input.ProjectionAt, "the projection is applied here")
}

// mayBeNull words the finding for a required column that may be null.
func (c *projectedColumn) mayBeNull(m *Model, rule diag.Rule) {
	if c.fits() && !c.field.Nullable && c.have.Nulls == facts.MaybeNull {
		m.report(allowingNull(m, c.field, c.placed(diag.New(rule, c.field.Annotation, "the projection requires column %q, but %s", c.field.Name, c.have.Cause.Message).
			WithHelp("add `| None`, or filter the input with IS NOT NULL"))))
	}
}

func (n *Need) unseen() (names []string) {
	for _, c := range n.projection() {
		if c.isUnseen() {
			names = append(names, c.field.Name)
		}
	}
	return names
}

// mismatch finds the first way of a kind in which have fails want.
func mismatch(have, want contract.Column, kind contract.MismatchKind) (contract.Mismatch, bool) {
	for _, found := range have.Satisfies(want) {
		if found.Kind == kind {
			return found, true
		}
	}
	return contract.Mismatch{}, false
}
