package rowdiff

import (
	"bytes"
	"encoding/json"
)

// Result is how the rows of two versions differ.
type Result struct {
	Added   int64 `json:"added"`
	Removed int64 `json:"removed"`
	Changed int64 `json:"changed"`
	// Key has the columns that rows were matched by. With none they were matched whole, and none is changed.
	Key []string `json:"key"`
	// RepeatedKeys counts the keys with differing rows on both sides and several on one. Those rows are added and removed.
	RepeatedKeys int64 `json:"repeated_keys"`
	// Columns lists those in which some row changed.
	Columns []ColumnChange `json:"columns"`
	// OnlyFrom and OnlyTo have the columns that one version lacks, which are not compared.
	OnlyFrom []string `json:"only_from"`
	OnlyTo   []string `json:"only_to"`
	// Renamed has the columns that were compared across a rename. The rest of the result uses the new names.
	Renamed        []Rename `json:"renamed"`
	AddedSamples   []Row    `json:"added_samples"`
	RemovedSamples []Row    `json:"removed_samples"`
}

// ColumnChange counts the changed rows that differ in a column.
type ColumnChange struct {
	Name    string        `json:"name"`
	Changed int64         `json:"changed"`
	Samples []ValueChange `json:"samples"`
}

// ValueChange is one row's values in a column, as text. A null is nil.
type ValueChange struct {
	Key Row     `json:"key"`
	Old *string `json:"old"`
	New *string `json:"new"`
}

// Rename is a column's two names.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Row is some of a row's values. Its JSON is an object in the same order.
type Row []Cell

// Cell is a column's value as text. A null is nil.
type Cell struct {
	Column string
	Value  *string
}

// MarshalJSON implements json.Marshaler.
func (r Row) MarshalJSON() ([]byte, error) {
	out := bytes.NewBufferString("{")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, cell := range r {
		if i > 0 {
			out.WriteByte(',')
		}
		_ = encoder.Encode(cell.Column) // Text always encodes.
		out.WriteByte(':')
		_ = encoder.Encode(cell.Value)
	}
	return append(out.Bytes(), '}'), nil
}
