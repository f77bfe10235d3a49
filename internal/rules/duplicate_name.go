package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
)

var _ = register(Rule{
	Name: diag.DuplicateName, Level: diag.Error,
	Summary: "Two models, tables or output columns have one name, or a schema's name is ambiguous.",
	Explanation: "Names of tables, or of a stored table's columns, that differ only in case count as one, since SQL cannot tell them apart. " +
		"So do a column `a.b` and the field `b` of a struct `a`.",
	Example: "-- a.sql --\nSELECT 1 AS id\n-- b.sql --\n-- lakepact: name = a\nSELECT 2 AS id\n",
	output:  checkRepeatedColumns,
	links:   checkTwins,
})

func checkRepeatedColumns(m *Model, o *output) {
	for i := range o.columns {
		if c := &o.columns[i]; o.byName[c.Name] != c {
			m.report(diag.New(diag.DuplicateName, m.placeOf(c), "the output has two columns named %q", c.Name).
				WithRelated(o.byName[c.Name].At, "the first is here").WithHelp("rename one, or leave it out").About(c.Name))
		}
	}
	o.reportNames(m, diag.DuplicateName, true)
}

func checkTwins(links Links) (found []diag.Diagnostic) {
	for _, twin := range links.Duplicates {
		d := diag.New(diag.DuplicateName, twin.Name.At, "%q is defined twice", twin.Name.Text).
			WithRelated(twin.Other, "it is also defined here").WithHelp("rename one, or give it a `name` option")
		d.Model = twin.Name.Text
		found = append(found, d)
	}
	return found
}
