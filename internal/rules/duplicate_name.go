package rules

import (
	"fmt"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/quarantine"
)

var _ = register(Rule{
	Name: diag.DuplicateName, Level: diag.Error,
	Summary: "Two models, tables or output columns have one name, or a schema's name is ambiguous.",
	Explanation: "Rename one of them. Two tables, or two columns of a stored table, clash if their names differ only in case, since SQL cannot tell them apart. " +
		"So do a column `a.b` and the field `b` of a struct `a`. A model that sets rows aside also takes the names `NAME_quarantine` and `_violations`.",
	Example: "-- a.sql --\nSELECT 1 AS id\n-- b.sql --\n-- lakepact: name = a\nSELECT 2 AS id\n",
	model:   checkStoredQuarantine,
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
	if m.Quarantine == "" {
		return
	}
	for _, c := range o.toStore(m) {
		if quarantine.Reserves(c.Name) {
			m.report(diag.New(diag.DuplicateName, c.At, "a model that sets rows aside cannot have a column %q, since its quarantine table has one", c.Name).
				WithHelp("rename the column, or leave it out").About(c.Name))
		}
	}
}

func checkStoredQuarantine(m *Model) {
	if stored := m.KeptQuarantine; stored != nil && !stored.Facts.Open && !quarantine.Is(stored.Contract) {
		name := m.Project.Settings().short(stored.Name)
		m.report(diag.New(diag.DuplicateName, m.Name.At, "%q sets rows aside in %q, and the catalog has an unrelated table of that name", m.Name.Text, name).
			WithHelp("rename the model, or drop that table with `lakepact drop %s`", name))
	}
}

func checkTwins(links Links) (found []diag.Diagnostic) {
	for _, twin := range links.Duplicates {
		d := diag.New(diag.DuplicateName, twin.Name.At, "%q is defined twice", twin.Name.Text).
			WithRelated(twin.Other, "it is also defined here").WithHelp("rename one, or give it a `name` option")
		if twin.Quarantine {
			d.Message = fmt.Sprintf("%q sets rows aside in %q, which is also defined elsewhere", twin.Name.Text, twin.Name.Text+quarantine.Suffix)
		}
		d.Model = twin.Name.Text
		found = append(found, d)
	}
	return found
}
