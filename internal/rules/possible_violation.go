package rules

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

const possibleViolation diag.Rule = "possible-violation"

var _ = register(Rule{
	Name: possibleViolation, Level: diag.Warning,
	Summary:     "A value that an output is known to be able to hold falls outside its Enum or Range.",
	Explanation: "Known values come from literals and from the Enums of inputs. The run fails if such a value occurs.",
	Example:     "-- report.sql --\n-- lakepact: column size: Annotated[String, Enum(\"small\", \"large\")]\nSELECT 'huge' AS size\n",
	column:      checkKnownValues,
})

func checkKnownValues(m *Model, c *outputColumn) {
	values := c.made.Values
	if !c.fits() || len(values.Known) == 0 || values.Loose {
		return
	}
	known := make([]contract.Value, len(values.Known))
	for i, literal := range values.Known {
		known[i] = literal.Value
	}
	for _, constraint := range c.field.Constraints {
		if outside := constraint.Outside(c.field.Type, known); len(outside) > 0 && !constraint.Warn {
			at := cmp.Or(values.Known[slices.Index(known, outside[0])].At, m.placeOf(c.made))
			m.report(diag.New(possibleViolation, at, "column %q may be %s, which %s excludes", c.field.Name, contract.ListValues(outside), constraint.Abridged()).
				WithRelated(c.field.Annotation, "it is declared here").WithHelp("change the value, filter it out, or allow it in the contract").About(c.field.Name))
			return
		}
	}
}
