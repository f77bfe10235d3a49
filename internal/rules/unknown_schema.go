package rules

import (
	"github.com/lakepact/lakepact/internal/diag"
)

var _ = register(Rule{
	Name: diag.UnknownSchema, Level: diag.Error,
	Summary:     "No schema has the name that is given.",
	Explanation: "`output_schema` and `schema:` name a TableSchema class in any Python file of the project.",
	Example:     "-- report.sql --\n-- lakepact: output_schema = Report\nSELECT 1 AS id\n",
	claim:       checkOwnerSchema,
})

func checkOwnerSchema(m *Model, claim *Claim) {
	if !claim.NoOwner {
		return
	}
	if nearest, isSchema := meansSchema(m, claim.Owner.Text); isSchema {
		m.report(diag.New(diag.UnknownSchema, claim.Owner.At, "there is no schema or table named %q", claim.Owner.Text).Suggest(claim.Owner.Text, []string{nearest}, nil))
	}
}

// meansSchema reports whether an unknown name looks more like a class's than a table's.
func meansSchema(m *Model, name string) (nearest string, isSchema bool) {
	nearest = diag.Nearest(name, m.Project.SchemaNames())
	isCapital := name != "" && name[0] >= 'A' && name[0] <= 'Z'
	return nearest, knowsTables(m.Project.Settings(), "") && (nearest != "" || isCapital)
}
