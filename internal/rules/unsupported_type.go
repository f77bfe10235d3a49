package rules

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/source"
)

const unsupportedType diag.Rule = "unsupported-type"

var _ = register(Rule{
	Name: unsupportedType, Level: diag.Error,
	Summary:     "A stored or declared column has a type that Iceberg cannot hold.",
	Explanation: "Intervals, unions, times with a zone and decimals beyond 38 digits need a cast. Nothing is dropped or turned into text silently.",
	Example:     "-- report.sql --\n-- lakepact: materialization_strategy = REPLACE\nSELECT INTERVAL 1 DAY AS waited\n",
	output:      checkStorable,
})

func checkStorable(m *Model, o *output) {
	for _, c := range o.declared {
		if !c.fits() {
			checkType(m, c.made)
		}
	}
	for _, c := range o.undeclared {
		if m.Materialized() && (o.schema.AllowExtra || o.schema.Incomplete) {
			checkType(m, c)
		}
	}
}

func checkType(m *Model, c *facts.Column) {
	if _, storable := c.Type.Stored(); storable {
		return
	}
	help := "cast it to a type that Iceberg has, such as a string"
	switch {
	case c.Type.Kind == contract.Decimal:
		help = "cast it to a decimal of at most 38 digits"
	case m.Language != source.SQL:
	case c.Type.Name == "INTERVAL":
		help = "store its seconds with epoch(…), or its text with CAST(… AS VARCHAR)"
	case c.Type.Name == "TUPLE":
		help = "name its fields, as in {'a': 1, 'b': 2}"
	default:
		help = "write CAST(… AS VARCHAR), or cast to another type that Iceberg has"
	}
	m.report(diag.New(unsupportedType, m.placeOf(c), "column %q is %s, which Iceberg cannot store", c.Name, c.Type).WithHelp("%s", help).About(c.Name))
}
