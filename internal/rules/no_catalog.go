package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const noCatalog diag.Rule = "no-catalog"

var _ = register(Rule{
	Name: noCatalog, Level: diag.Warning,
	Summary:     "There is no catalog, lock file or `files:`, so source tables are unknown.",
	Explanation: "List their data under `files:`, import it, or pass `--catalog`. Until then, what depends on those tables is not checked. The warning is given once.",
	Example:     "-- report.sql --\nSELECT id FROM orders\n",
	once:        true,
	need: func(m *Model, need *Need) {
		if need.isMissing() {
			checkCatalog(m, need.Need)
		}
	},
	claim: func(m *Model, claim *Claim) {
		if claim.NoOwner {
			checkCatalog(m, claim.need(m))
		}
	},
})

func checkCatalog(m *Model, missing pipeline.Need) {
	if project := m.Project.Settings(); !project.Broken && !knowsTables(project, missing.Ref) {
		m.report(diag.New(noCatalog, missing.At, "there is no catalog, so source tables such as %q are not checked", project.short(missing.Table)).
			WithHelp("import the tables, list them under `files:`, name a catalog with --catalog, or commit a lakepact.lock"))
	}
}
