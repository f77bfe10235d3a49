package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const orphanedInput diag.Rule = "orphaned-input"

var _ = register(Rule{
	Name: orphanedInput, Level: diag.Warning,
	Summary:     "A model reads a table that this project published, but that none of its models or files makes any more.",
	Explanation: "The table keeps its last rows for ever. This usually follows a rename, so read the model by its new name. " + ranBefore,
	Example: "-- before/prices.sql --\n-- lakepact: materialization_strategy = REPLACE\nSELECT 9 AS price\n" +
		"-- report.sql --\nSELECT price FROM prices\n",
	need: checkOrphan,
})

func checkOrphan(m *Model, need *Need) {
	if need.Found == nil || need.Found.Project == "" || need.Ref != "" || need.Reference != nil || need.Optional {
		return
	}
	// A run into another namespace may read what the same models published in the usual one.
	project := m.Project.Settings()
	if need.Found.Project == project.Name && !m.Project.Makes(pipeline.Qualify(project.Namespace, pipeline.Bare(need.Found.Name))) {
		m.report(diag.New(orphanedInput, need.At, "%q was published by this project, but no model or file makes it any more", project.short(need.Found.Name)).
			WithHelp("its rows will never change; read the model that took its place, or bring it back"))
	}
}
