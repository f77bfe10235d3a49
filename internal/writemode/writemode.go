// Package writemode lists the ways in which a write treats the rows that a table had.
// Models, imports, the Iceberg writer and the catalog all read this one table.
package writemode

// Mode is spelled as import --mode takes it and as the catalog stores it, so a spelling never changes.
type Mode string

// The modes. A write that names none is a Replace.
const (
	Replace   Mode = "replace"
	Append    Mode = "append"
	Overwrite Mode = "overwrite"
	Upsert    Mode = "upsert"
)

// Traits are what holds for every write in one mode.
type Traits struct {
	Mode Mode
	// Strategy is the mode's name as a model's materialization_strategy.
	Strategy string
	// KeepsRows means that the new version builds on the rows of the one before.
	KeepsRows bool
	// Filtered means that the write takes a condition, which names the earlier rows that go.
	Filtered bool
	// Keyed means that the earlier rows that go are those with a primary key that the write has.
	Keyed bool
	Doc   string
}

// All has a row for each mode. One that removes some earlier rows also has a file in lake/ingest.
var All = []Traits{
	{Mode: Replace, Strategy: "REPLACE", Doc: "Stores the new rows in place of all earlier ones."},
	{Mode: Append, Strategy: "APPEND", KeepsRows: true, Doc: "Adds the new rows to the earlier ones."},
	{
		Mode: Overwrite, Strategy: "OVERWRITE_PARTITIONS", KeepsRows: true, Filtered: true,
		Doc: "Stores the new rows in place of those that match `overwrite_filter`.",
	},
	{Mode: Upsert, Strategy: "MERGE", KeepsRows: true, Keyed: true, Doc: "Stores each new row in place of the one with its `PrimaryKey`."},
}

// Traits gives the mode's row, which is zero if there is no such mode.
func (m Mode) Traits() Traits {
	for _, traits := range All {
		if traits.Mode == m {
			return traits
		}
	}
	return Traits{}
}

// Known reports whether the mode is in the table.
func (m Mode) Known() bool { return m.Traits().Mode != "" }

// KeepsRows is the trait of that name.
func (m Mode) KeepsRows() bool { return m.Traits().KeepsRows }

// OfStrategy gives the row of a materialization strategy, which is zero for one that stores nothing.
func OfStrategy[S ~string](strategy S) Traits {
	for _, traits := range All {
		if traits.Strategy == string(strategy) {
			return traits
		}
	}
	return Traits{}
}
