package graph

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Verdict is the outcome of holding a contract against what is known.
type Verdict struct {
	Problems []diag.Diagnostic
	// Unseen lists the declared columns whose presence or type is not known.
	Unseen []string
	// Unproved has the required columns of which it is not known whether they hold a null.
	Unproved []*facts.Column
	// Proved counts the declared columns whose type and nullability are certain to hold.
	Proved int
}

// MostAdvised is how many of a model's problems get a nearest name or a fix.
// Each costs a pass over its columns, and a wide table can have thousands.
const MostAdvised = 100

// JudgeInput holds an input's projection and columns= against its table.
// Filtered is the table's facts after the input's filter.
func JudgeInput(in *Input, table *Table, filtered facts.Table) (v Verdict) {
	have := indexOf(filtered.Columns)
	unknown := func(name Name) {
		if len(v.Problems) == MostAdvised {
			nameless := *table
			nameless.Facts.Columns, table = nil, &nameless
		}
		v.Problems = append(v.Problems, table.NoColumn(name).WithRelated(in.ProjectionAt, "the projection is applied here"))
	}
	for _, name := range in.Columns {
		if have[name.Text] == nil && !filtered.Open {
			unknown(name)
		}
	}
	if in.Projection == nil {
		return v
	}
	declared := map[string]contract.Column{}
	for _, column := range table.Contract.Columns {
		declared[column.Name] = column
	}
	for i := range in.Projection.Fields {
		field := &in.Projection.Fields[i]
		column := have[field.Name]
		switch {
		case column == nil && !filtered.Open:
			unknown(Name{Text: field.Name, At: field.At, Exact: field.At.End-field.At.Start == len(field.Name)})
		case unread(field.Column):
		case column == nil || !column.Type.Known() && field.Type.Kind != contract.Any:
			v.Unseen = append(v.Unseen, field.Name)
		default:
			for _, d := range judgeProjected(field, *column, declared, table) {
				d.Column = field.Name
				d = d.WithRelated(table.Declaration(field.Name), "%q of %q comes from here", field.Name, Bare(table.Name))
				v.Problems = append(v.Problems, d.WithRelated(in.ProjectionAt, "the projection is applied here"))
			}
		}
	}
	return v
}

func judgeProjected(field *Field, column facts.Column, declared map[string]contract.Column, table *Table) (out []diag.Diagnostic) {
	stated, isDeclared := declared[field.Name]
	promised := isDeclared && table.Origin == FromModel
	stated.Type = column.Type
	for _, mismatch := range stated.Satisfies(field.Column) {
		if mismatch.Kind == contract.WrongType {
			return []diag.Diagnostic{diag.New(diag.TypeMismatch, field.Annotation, "column %q of %q is %s, but the projection declares %s",
				field.Name, Bare(table.Name), column.Type, field.Type).
				WithHelp("a projection may only widen a type: declare %s here, and cast in the model", column.Type)}
		}
	}
	if !field.Nullable && column.Nulls == facts.MaybeNull {
		rule := diag.PossibleNull
		if promised {
			rule = diag.NullableInput
		}
		out = append(out, diag.New(rule, field.Annotation, "the projection requires column %q, but %s", field.Name, column.Cause.Message).
			WithHelp("add `| None`, or filter the input with IS NOT NULL"))
	}
	stated.Nullable = false
	for _, mismatch := range stated.Satisfies(field.Column) {
		if mismatch.Kind == contract.MayBeNull && promised {
			out = append(out, diag.New(diag.NullableInput, field.Annotation, "column %q of %q %s, where the projection requires a value",
				field.Name, Bare(table.Name), mismatch.Detail).WithHelp("add `| None` there"))
		}
	}
	if mismatch, found := excess(stated, field.Column); found && !column.Values.Loose {
		if mismatch, found = excess(narrowed(stated, column.Values), field.Column); found {
			out = append(out, diag.New(diag.ConstraintMismatch, field.Annotation, "column %q of %q %s", field.Name, Bare(table.Name), mismatch.Detail).
				WithHelp("allow those values in the projection, or exclude them with the input's filter"))
		}
	}
	return out
}

func excess(have, want contract.Column) (contract.Mismatch, bool) {
	for _, mismatch := range have.Satisfies(want) {
		if mismatch.Kind == contract.WeakerConstraint {
			return mismatch, true
		}
	}
	return contract.Mismatch{}, false
}

// narrowed adds to a column's constraints what a filter has shown of its values.
func narrowed(c contract.Column, values facts.Values) contract.Column {
	c.Constraints = slices.Clone(c.Constraints)
	if values.Closed {
		enum := contract.Constraint{Kind: contract.Enum}
		for _, literal := range values.Known {
			enum.Values = append(enum.Values, literal.Value)
		}
		c.Constraints = append(c.Constraints, enum)
	}
	if values.Min != nil || values.Max != nil {
		c.Constraints = append(c.Constraints, contract.Constraint{Kind: contract.Range, Min: values.Min, Max: values.Max})
	}
	return c
}

// Received gives the facts of the frame that a function gets for an input. The
// run validates a projection, so what it declares holds there.
func Received(in *Input, table string, filtered facts.Table) facts.Table {
	have := indexOf(filtered.Columns)
	pick := func(name string) facts.Column {
		if column := have[name]; column != nil {
			return *column
		}
		return declaredFacts(table, contract.Column{Name: name})
	}
	var out facts.Table
	switch {
	case in.Projection != nil:
		out.Open = in.Projection.AllowExtra || in.Projection.Incomplete
		for _, field := range in.Projection.Fields {
			out.Columns = append(out.Columns, projected(pick(field.Name), field.Column))
		}
	case len(in.Columns) > 0:
		for _, name := range in.Columns {
			out.Columns = append(out.Columns, pick(name.Text))
		}
	default:
		return filtered
	}
	return out
}

func projected(c facts.Column, declared contract.Column) facts.Column {
	if unread(declared) {
		c.Type, c.Nulls, c.Values = contract.Type{}, facts.NullsUnknown, facts.Values{}
		return c
	}
	if declared.Type.Known() {
		c.Type = declared.Type
	}
	if !declared.Nullable {
		c.Nulls, c.Cause = facts.NeverNull, facts.Cause{}
	}
	if values := declaredValues(declared); values.Closed || values.Min != nil || values.Max != nil {
		// What the projection allows need not all occur, if the table allows less.
		values.Loose = c.Values.Closed || c.Values.Loose
		c.Values = values
	}
	return c
}
