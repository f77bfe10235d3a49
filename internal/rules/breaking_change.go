package rules

import (
	"cmp"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/untyped"
)

// BreakingChange is the rule's name.
const BreakingChange diag.Rule = "breaking-change"

var _ = register(Rule{
	Name: BreakingChange, Level: diag.Error,
	Summary:     "An output no longer satisfies what a published table of another project reads of it.",
	Explanation: "The catalog, or the lock file, records what each published table needs. Change the reader first, or publish with `run --allow-breaking`.",
	Example: "-- lakepact.lock --\n{\"version\": 1, \"ref\": \"main\", \"readers\": {\"public.prices\": [{\"table\": \"public.report\", \"project\": \"finance\",\n" +
		"  \"needs\": [{\"column\": {\"name\": \"price\", \"type\": {\"kind\": \"Int32\"}}}]}]}}\n" +
		"-- prices.sql --\n-- lakepact: materialization_strategy = REPLACE\nSELECT 9 AS cost\n",
	output: checkPublishedReaders,
})

func checkPublishedReaders(m *Model, o *output) {
	if len(m.Readers) == 0 || !m.Materialized() {
		return
	}
	promised := contract.Contract{AllowExtra: m.View.Facts.Open}
	for _, column := range m.View.Facts.Columns {
		stored, declared := m.View.Contract.Column(column.Name)
		stored.Name, stored.Type, stored.Nullable = column.Name, untyped.ToStored(column.Type), stored.Nullable && declared
		promised.Columns = append(promised.Columns, stored)
	}
	for _, reader := range m.Readers {
		name := m.Project.Settings().short(reader.Table)
		for _, unmet := range ledger.Unmet(reader.Needs, promised) {
			at := m.placeOf(cmp.Or(o.byName[unmet.Column], &facts.Column{}))
			if field := o.schema.Field(unmet.Column); field != nil {
				at = field.Annotation
			}
			m.report(diag.New(BreakingChange, at, "this breaks the published table %q of project %q: %s", name, reader.Project, unmet).
				WithHelp("keep the column until %q no longer reads it, or run with --allow-breaking", name).About(unmet.Column))
		}
	}
}
