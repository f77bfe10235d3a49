package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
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

// FromList is the column that a library makes of a Python list. Integers count as Int64.
func (c *Call) FromList(v Value) *Column {
	all, ok := ItemsOf(v)
	if _, isDict := v.(*Dict); !ok || isDict {
		c.ExposeValues(v)
		return UnknownColumn("", Reason(v, c.At, "the values given to %s are not followed", c.Title()))
	}
	parts := make([]*Column, len(all))
	for i, item := range all {
		parts[i] = AsScalar(item)
		if parts[i] == nil {
			c.Expose(item)
			parts[i] = UnknownColumn("", Because(c.At, "the values given to %s are not followed", c.Title()))
		}
	}
	if len(parts) == 0 {
		parts = append(parts, AsScalar(pyconst.None).WithNulls(facts.NeverNull, nil))
	}
	col := Mixture(SameType(parts...), parts...).Detached()
	col.Extent, col.Weak = PerRow, false
	return col
}

// FromDict builds a frame of a dictionary of columns.
func (c *Call) FromDict(data Value, convert func(Value) *Column) *Shape {
	content, isDict := EntriesOf(data)
	names, ok := TextsOf(data)
	if !isDict || !ok {
		return nil
	}
	s, shared := NewShape(), sharedRows(content.Values)
	for i, name := range names {
		given := convert(content.Values[i])
		col := given.Detached()
		if shared != nil {
			col = col.Holding(given)
		}
		s.Columns = append(s.Columns, c.Stored(c.Named(col, name), name.At))
	}
	if shared != nil {
		s.Rows = (&Shape{Rows: shared}).Realigned()
		return s
	}
	for _, values := range content.Values {
		listed, _ := ItemsOf(values)
		s.Rows.Written = max(s.Rows.Written, len(listed))
	}
	return s
}
