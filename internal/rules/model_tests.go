package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/testfile"
)

var _ = register(Rule{
	Name: testfile.Invalid, Level: diag.Error,
	Summary: "A test has an unknown key or a value of the wrong type, lacks an input or a parameter, or names a model that cannot be tested.",
	Explanation: "[Testing models](testing.md) describes the file. No finding in a test file stops `lakepact run`. " +
		"Whether the given rows keep their contract is left to `lakepact test`.",
	Example: projectWithOrders + "-- report.sql --\nSELECT id FROM orders\n" +
		"-- report.test.yml --\ntests:\n  - model: report\n    given:\n      orders: [{id: one}]\n    expect: [{id: 1}]\n",
})

// NoTestParameter reports a parameter that a test gives and the project does not declare.
func NoTestParameter(project Settings, name pipeline.Name) diag.Diagnostic {
	d := diag.New(unknownParameter, name.At, "there is no parameter named %q", name.Text).WithHelp("declare it under `parameters:` in %s", project.File)
	return testfile.Suggest(d, name, project.Parameters)
}
