package rules

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

const possibleDuplicate diag.Rule = "possible-duplicate"

var _ = register(Rule{
	Name: possibleDuplicate, Level: diag.Warning,
	Summary:     "A join, a grouping, a union or an unnest can repeat a key that the contract declares.",
	Explanation: "It is reported only where the inputs declare their own keys, and nothing unknown could pick one row of several. Declare the whole key, or keep one row for each.",
	Example: projectWithKeys + "-- report.sql --\n-- lakepact: column id: Annotated[Int64, PrimaryKey]\n" +
		"SELECT o.id FROM orders o JOIN items i ON i.order_id = o.id\n",
	output: checkKeys,
	test:   checkTestedKey,
})

func checkTestedKey(m *Model, t *tested) {
	for _, key := range m.Body.Keys {
		if key.Repeat != nil && slices.Equal(key.Columns, t.Key()) {
			d := diag.New(possibleDuplicate, placeOfTested(t), "%s may repeat, which fails %s: %s", quotedSeries(key.Columns), t.title(), key.Repeat.Message)
			m.reportTested(withCause(d, *key.Repeat).WithHelp("keep one row for each, or test the whole key"), t)
		}
	}
}

func quotedSeries(names []string) string {
	return FirstNames(names, len(names))
}

func checkKeys(m *Model, o *output) {
	for _, key := range m.Body.Keys {
		field := o.schema.Field(key.Columns[0])
		if key.Repeat == nil || m.Quarantine != "" || field == nil || o.byName[field.Name] == nil {
			continue
		}
		d := diag.New(possibleDuplicate, m.placeOf(o.byName[field.Name]), "the key %s may not be unique: %s", quotedSeries(key.Columns), key.Repeat.Message)
		d = withCause(d, *key.Repeat)
		help := "keep one row for each, or add to the key what tells the rows apart"
		if i := slices.IndexFunc(m.Body.Output.Grain.Keys, func(k facts.Key) bool { return slices.Contains(k.Columns, field.Name) }); i >= 0 {
			help = "there is one row for each " + english.WordSeries(m.Body.Output.Grain.Keys[i].Columns, "and") + "; declare that key, or keep one row of several"
		}
		m.report(d.WithRelated(field.Annotation, "it is declared here").WithHelp("%s", help).About(field.Name))
	}
}
