package rules

import (
	"fmt"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

const lineageMismatch diag.Rule = "lineage-mismatch"

var _ = register(Rule{
	Name: lineageMismatch, Level: diag.Error,
	Summary:     "A contract says that a column comes from another, and the code shows that it does not.",
	Explanation: "A column comes from those whose values flow into it, directly or through other tables. Columns that only filter, join, group or order rows do not count.",
	Example:     projectWithOrders + "-- report.sql --\n-- lakepact: column owed: Annotated[Float64, TableField(lineage=\"orders['total']\")]\nSELECT id::DOUBLE AS owed FROM orders\n",
	claim:       checkLineage,
})

func checkLineage(m *Model, claim *Claim) {
	if !claim.Disproved {
		return
	}
	help := "it derives from no column; remove the claim"
	if len(claim.Made.Sources) > 0 {
		first := claim.Made.Sources[0]
		help = fmt.Sprintf("it derives from %s[%s]; correct the claim or the model", m.Project.Settings().short(first.Table), contract.Text(first.Column))
	}
	at := claim.Owner.At
	if claim.Column.At.File == at.File && claim.Column.At.End > at.End {
		at.End = claim.Column.At.End
	}
	m.report(diag.New(lineageMismatch, at, "column %q of %q does not derive from %s[%q]", claim.Field, m.Name.Text, claim.Owner.Text, claim.Column.Text).
		WithRelated(claim.Made.At, "it is made here").WithHelp("%s", help))
}
