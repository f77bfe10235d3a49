package rules

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const constraintMismatch diag.Rule = "constraint-mismatch"

var _ = register(Rule{
	Name: constraintMismatch, Level: diag.Error,
	Summary:     "A Python model's projection has an Enum or Range that excludes values which the input table may hold.",
	Explanation: "Allow those values, or give the input a filter that excludes them.",
	Example: "-- clean.sql --\n-- lakepact: column status: Annotated[String, Enum(\"paid\", \"open\")]\nSELECT 'paid' AS status\n" +
		pythonHead + "class Wanted(lp.TableSchema):\n    status: Annotated[lp.String, lp.Enum(\"paid\")]\n" + pythonReader,
	projected: checkProjectedValues,
})

func checkProjectedValues(m *Model, c *projectedColumn) {
	if _, allowsMore := mismatch(c.stated, c.field.Column, contract.WeakerConstraint); !allowsMore || !c.fits() || c.have.Values.Loose {
		return
	}
	if excess, found := mismatch(narrowed(c.stated, c.have.Values), c.field.Column, contract.WeakerConstraint); found {
		m.report(c.placed(diag.New(constraintMismatch, c.field.Annotation, "column %q of %q %s", c.field.Name, c.table(), excess.Detail).
			WithHelp("allow those values in the projection, or exclude them with the input's filter")))
	}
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
