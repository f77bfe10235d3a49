package rules

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

const nullableInput diag.Rule = "nullable-input"

var _ = register(Rule{
	Name: nullableInput, Level: diag.Error,
	Summary:     "A Python model's projection allows no null in a column that the input's contract declares nullable.",
	Explanation: "Add `| None` to the projection, or give the input a filter that excludes the nulls.",
	Example: "-- clean.sql --\n-- lakepact: column coupon: String | None\nSELECT 'A' AS coupon\n" +
		pythonHead + "class Wanted(lp.TableSchema):\n    coupon: lp.String\n" + pythonReader,
	projected: checkPromisedNull,
})

func checkPromisedNull(m *Model, c *projectedColumn) {
	if !c.promised || !c.fits() {
		return
	}
	c.mayBeNull(m, nullableInput)
	present := c.stated
	present.Nullable = false
	for _, inside := range present.Satisfies(c.field.Column) {
		if inside.Kind == contract.MayBeNull {
			m.report(allowingNull(m, c.field, c.placed(diag.New(nullableInput, c.field.Annotation, "column %q of %q %s, where the projection requires a value",
				c.field.Name, c.table(), inside.Detail).WithHelp("add `| None` there"))))
		}
	}
}
