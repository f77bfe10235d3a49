package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const constantCondition diag.Rule = "constant-condition"

var _ = register(Rule{
	Name: constantCondition, Level: diag.Warning,
	Summary: "A column is compared with a value that its Enum or Range excludes, or with a null.",
	Explanation: "Such a test has the same result in every row. A guard that every allowed value passes, such as `qty > 0` beside `Range(min=1)`, " +
		"is not reported, and neither is a test for zero before a division, or for a value that only an earlier filter has ruled out.",
	Example: "-- orders.sql --\n-- lakepact: column status: Annotated[String, Enum(\"paid\", \"open\")]\nSELECT 'paid' AS status\n" +
		"-- report.sql --\nSELECT status FROM orders WHERE status = 'payed'\n",
	model: checkConditions,
})

func checkConditions(m *Model) {
	for _, h := range m.hazards(facts.NullComparison) {
		m.reportHazard(diag.New(constantCondition, h.At, "a comparison with %s %s", h.Subject, h.Outcome).WithHelp("%s", h.Remedy), h)
	}
	for _, h := range m.hazards(facts.OutsideEnum, facts.OutsideRange) {
		if m.Expectation && h.Kind == facts.OutsideRange { // It looks for values that should not be there.
			continue
		}
		m.reportHazard(diag.New(constantCondition, h.At, "%q of %q is never %s: %s", h.Column, pipeline.Bare(h.Cause.Input.Table), h.Subject, h.Cause.Message).
			WithHelp("compare with a value that the contract allows, or drop the test"), h)
	}
}
