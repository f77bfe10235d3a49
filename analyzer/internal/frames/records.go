package frames

import (
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
)

// mostRecords is how many rows Polars looks at for the columns of a list.
const mostRecords = 100

// ByColumn turns a known list of dictionaries into a dictionary of lists, and leaves any other value as it is.
// The dictionaries must have the same keys unless ragged is set, and then a missing value is None.
func (in *Interpreter) ByColumn(v Value, ragged bool) Value {
	rows, _ := ItemsOf(v)
	if _, isList := v.(*List); !isList || len(rows) == 0 || len(rows) > mostRecords {
		return v
	}
	var keys Tuple
	columns := map[string]Tuple{}
	for i, row := range rows {
		content, isDict := EntriesOf(row)
		names, ok := TextsOf(row)
		if !isDict || !ok {
			return v
		}
		in.Step(len(names))
		for k, name := range names {
			if columns[name.Text] == nil {
				keys, columns[name.Text] = append(keys, name), slices.Repeat(Tuple{pyconst.None}, len(rows))
			}
			columns[name.Text][i] = content.Values[k]
		}
	}
	isShort := func(row Value) bool { names, _ := ItemsOf(row); return len(names) < len(keys) }
	if !ragged && slices.ContainsFunc(rows, isShort) {
		return v
	}
	byColumn := &Entries{Keys: keys}
	for _, key := range keys {
		byColumn.Values = append(byColumn.Values, in.NewList(columns[constantOf(key).Text]))
	}
	return in.NewDict(byColumn)
}

// returnedRecords is the table that the run makes of a list of dictionaries, or nil.
func (in *Interpreter) returnedRecords(result Value, at diag.Location) *Shape {
	if _, isList := result.(*List); !isList {
		return nil
	}
	c := &Call{Interpreter: in, At: at}
	return c.FromDict(in.ByColumn(result, true), c.FromList)
}
