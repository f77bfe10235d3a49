package writemode

import "slices"

// Scope is what a replay must know of some writes, and their tables' files do not show. Its JSON form is the stored format.
type Scope struct {
	// ByRow means that rows may have moved between files, or left files that stay. Comparing files then tells too little.
	ByRow bool `json:"by_row,omitempty"`
	// Keys list the keys that were upserted or deleted, whether or not that changed a row.
	Keys []KeyFile `json:"keys,omitempty"`
	// Removes means that an upsert found earlier rows with its keys.
	Removes bool `json:"removes,omitempty"`
}

// KeyFile is a Parquet file with some columns of a table.
type KeyFile struct {
	// Path is relative to the warehouse.
	Path string `json:"path"`
	// Fields are the columns' field ids, in ascending order.
	Fields []int `json:"fields"`
	Rows   int64 `json:"rows"`
	Size   int64 `json:"size"`
}

// With returns the scope of both writes.
func (s Scope) With(other Scope) Scope {
	return Scope{ByRow: s.ByRow || other.ByRow, Keys: append(slices.Clip(s.Keys), other.Keys...), Removes: s.Removes || other.Removes}
}
