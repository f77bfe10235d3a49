package rules

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const possibleViolation diag.Rule = "possible-violation"

var _ = register(Rule{
	Name: possibleViolation, Level: diag.Warning,
	Summary:     "An output column can hold a value that breaks its Enum, Range, Length or Pattern, or that does not fit its type.",
	Explanation: "Known values come from literals, from the Enums of inputs and the ends of their Ranges, and from arithmetic on those with constants. The run fails if such a value occurs.",
	Example:     "-- report.sql --\n-- lakepact: column size: Annotated[String, Enum(\"small\", \"large\")]\nSELECT 'huge' AS size\n",
	column:      checkKnownValues,
	test:        checkTestedValues,
})

func checkTestedValues(m *Model, t *tested) {
	if t.Kind != pipeline.Accepted {
		return
	}
	made := t.made[0]
	allowed, isRead := t.Allowed(made.Type)
	if !isRead || m.Listing.Changes(made) {
		return
	}
	known := made.Values.Occurring()
	if outside := breaking(made.Type, known, allowed); len(outside) > 0 {
		first := slices.IndexFunc(known, func(l facts.Literal) bool { return l.Value == outside[0] })
		m.reportTested(diag.New(possibleViolation, cmp.Or(known[first].At, placeOfTested(t)), "column %q may be %s, which fails %s",
			made.Name, contract.ListValues(slices.Compact(outside)), t.title()).WithHelp("change the value, filter it out, or accept it"), t)
	}
}

func checkKnownValues(m *Model, c *outputColumn) {
	if !c.fits() || !c.made.Values.HasEvidence() || c.mayBeIgnored(m) {
		return
	}
	known := c.values().Occurring()
	report := func(outside []contract.Value, by string) {
		first := slices.IndexFunc(known, func(l facts.Literal) bool { return l.Value == outside[0] })
		at := cmp.Or(known[first].At, m.placeOf(c.made))
		m.report(diag.New(possibleViolation, at, "column %q may be %s, which %s", c.field.Name, contract.ListValues(slices.Compact(outside)), by).
			WithRelated(c.field.Annotation, "it is declared here").WithHelp("change the value, filter it out, or allow it in the contract").About(c.field.Name))
	}
	for _, constraint := range c.field.Constraints {
		if constraint.Warn {
			continue
		}
		if outside := breaking(c.judgedType(), known, constraint); len(outside) > 0 {
			report(outside, constraint.Abridged()+" excludes")
			return
		}
	}
	if outside := tooLarge(c, known); len(outside) > 0 {
		report(outside, c.field.Type.String()+" cannot hold")
	}
}

// tooLarge returns the numbers that fail the run's cast to a narrower integer or decimal.
func tooLarge(c *outputColumn, known []facts.Literal) (outside []contract.Value) {
	if kind := c.field.Type.Kind; c.cast != contract.Checked || !kind.IsInteger() && kind != contract.Decimal {
		return nil
	}
	for _, literal := range known {
		alone := contract.Constraint{Kind: contract.Enum, Values: []contract.Value{literal.Value}}
		if alone.Fits(c.field.Type) != nil {
			outside = append(outside, literal.Value)
		}
	}
	return outside
}
