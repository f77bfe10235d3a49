package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
)

const cycle diag.Rule = "cycle"

var _ = register(Rule{
	Name: cycle, Level: diag.Error,
	Summary:     "Models depend on each other in a circle, through inputs or `References`, so none can run first.",
	Explanation: "Only an APPEND, OVERWRITE_PARTITIONS or MERGE model with a contract may read itself. It then sees its previous version.",
	Example:     "-- ping.sql --\nSELECT * FROM pong\n-- pong.sql --\nSELECT * FROM ping\n",
	need:        checkReadsItself,
	links:       checkCycles,
})

func checkReadsItself(m *Model, need *Need) {
	if need.Itself && need.Found != nil && need.Found.Name != m.Table {
		m.report(diag.New(cycle, need.At, "%q needs its own quarantine table", m.Name.Text).WithHelp("read that table in another model"))
		return
	}
	mayReadItself := m.Strategy.Incremental() && m.Schema != nil
	if need.Itself && need.Reference == nil && !need.Optional && !mayReadItself {
		help := "only an APPEND, OVERWRITE_PARTITIONS or MERGE model with a contract may; to read a source of the same name, rename the model"
		if m.IsDbt() {
			help = "an incremental model reads its own table as {{ this }}"
		}
		m.report(diag.New(cycle, need.At, "%q reads itself", m.Name.Text).WithHelp("%s", help))
	}
}

func checkCycles(links Links) (found []diag.Diagnostic) {
	const shown = 8
	for _, circle := range links.Cycles {
		first := circle[0]
		d := diag.New(cycle, first.At, "models need each other: %s → %s", first.Model, first.Next).WithHelp("remove one of these inputs or references")
		for _, link := range circle[1:min(len(circle), shown)] {
			d.Message += " → " + link.Next
			d = d.WithRelated(link.At, "%q needs %q here", link.Model, link.Next)
		}
		if len(circle) > shown {
			d.Message += " → …"
		}
		d.Model = first.Model
		found = append(found, d)
	}
	return found
}
