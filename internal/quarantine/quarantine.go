// Package quarantine describes the table that holds the rows which broke another's contract:
// its name, its columns, and how many rows one write may put there.
package quarantine

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/nullable"
	"github.com/lakepact/lakepact/internal/untyped"
)

const (
	// Suffix follows a table's name in that of its quarantine table.
	Suffix = "_quarantine"
	// Column lists what a row broke.
	Column = "_violations"
	// contractName is stored, and tells a quarantine table from any other.
	contractName = "Quarantine"
)

// violations is the last column. Its fields are named as in a validator's report.
func violations() contract.Column {
	text := contract.Of(contract.String)
	entry := contract.StructOf(
		contract.Column{Name: "column", Type: text},
		contract.Column{Name: "constraint", Type: text},
		contract.Column{Name: "check", Type: text, Nullable: true},
		contract.Column{Name: "value", Type: text, Nullable: true},
	)
	return contract.Column{Name: Column, Type: contract.ListOf(contract.Column{Type: entry}), Doc: "Each constraint that the row breaks, with the value as it came."}
}

// Contract gives the contract of the quarantine table of a table with these columns. It promises only their types.
func Contract(columns []contract.Column) contract.Contract {
	return contract.Contract{
		Name: contractName, Doc: "Rows that were set aside because they break their table's contract.",
		Columns: append(nullable.Columns(untyped.Cleared(columns)), violations()),
	}
}

// Is reports whether a stored contract is that of a quarantine table.
func Is(c contract.Contract) bool {
	return c.Name == contractName && slices.Contains(c.Names(), Column)
}

// Reserves reports whether SQL would take a column of this name for Column.
func Reserves(name string) bool { return ident.Same(name, Column) }
