package ledger

import (
	"fmt"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
)

// Need is what a reader requires of one column of its input.
type Need struct {
	Column contract.Column `json:"column"`
	// Declared is set for a column of a projection, which must be satisfied. Any
	// other must keep its name and type, or widen as Iceberg allows.
	Declared bool `json:"declared,omitempty"`
}

// Unmet returns why a table with this contract would fail its reader.
func Unmet(needs []Need, have contract.Contract) []contract.Mismatch {
	columns := colname.Index(have.Columns)
	var found []contract.Mismatch
	for _, need := range needs {
		want := need.Column
		switch column, ok := columns[want.Name]; {
		case !ok && have.AllowExtra:
			// A partial contract does not say whether the column will be there.
		case !ok:
			found = append(found, contract.Mismatch{Kind: contract.MissingColumn, Column: want.Name, Detail: "is missing"})
		case need.Declared:
			found = append(found, column.Satisfies(want)...)
		case column.Type.Known() && want.Type.Known() && !column.Type.Equal(want.Type) && !contract.Evolves(want.Type, column.Type):
			detail := fmt.Sprintf("is %s, not %s", column.Type, want.Type)
			found = append(found, contract.Mismatch{Kind: contract.WrongType, Column: want.Name, Detail: detail})
		}
	}
	return found
}

// joinNeeds returns the needs of two reads of one table, without repeats.
func joinNeeds(a, b []Need) []Need {
	if len(a) == 0 {
		return b
	}
	var joined []Need
	seen := map[string]bool{}
	for _, needs := range [][]Need{a, b} {
		for _, need := range needs {
			key := fmt.Sprint(need.Declared, need.Column.Name, need.Column.Type, need.Column.Nullable, need.Column.Constraints)
			if !seen[key] {
				seen[key] = true
				joined = append(joined, need)
			}
		}
	}
	return joined
}
