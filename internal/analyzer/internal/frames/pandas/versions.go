package pandas

import (
	"cmp"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

// The rows describe pandas 3. This file takes back the claims that an older version
// would break. It makes none for that version, since --python may run another.

// OlderThan reports whether the claims must hold for a version before a major one.
// The oldest is 2 unless the request says otherwise. Version 2.0 counts as 1, whose Arrow columns are as unfinished.
func OlderThan(c *frames.Call, major int) bool { return cmp.Or(c.Oldest["pandas"], 2) < major }

// sinceVersion is col without its type, if the claims must hold for a pandas before a major version.
func sinceVersion(c *frames.Call, major int, col *frames.Column) *frames.Column {
	if !OlderThan(c, major) {
		return col
	}
	return col.WithType(contract.Type{}, frames.Because(c.At, "the type that %s gives here differs between versions of pandas", c.Title()))
}

// inAnyUnit is a NumPy column. In pandas 1 every timestamp is in nanoseconds.
func inAnyUnit(c *frames.Call, col *frames.Column) *frames.Column {
	kind := col.Type.Kind
	if col.Storage == frames.PlainStorage && kind.IsTimestamp() && kind != contract.TimestampNano && kind != contract.TimestampNanoUTC {
		return sinceVersion(c, 2, col)
	}
	return col
}

// asLevel is a column that becomes a level of an index. In pandas 1 that widens a number.
func asLevel(c *frames.Call, col *frames.Column) *frames.Column {
	if frames.IsPlainNumber(col.Type.Kind) && !frames.IsWide(col.Type.Kind) {
		return sinceVersion(c, 2, col)
	}
	return col
}

// computedFrom is the result of a method of col. pandas 1 has only the beginnings
// of Arrow columns, has 64-bit parts of dates, and makes floats of objects that are all null.
func computedFrom(c *frames.Call, col, result *frames.Column) *frames.Column {
	objects := result.Is(contract.String) || result.Is(contract.Date32) || result.Is(contract.Binary)
	if col.Storage != frames.PlainStorage || result.Is(contract.Int32) && !col.Is(contract.Int32) || objects && result.Nulls != facts.NeverNull {
		return sinceVersion(c, 2, result)
	}
	return result
}

// asView returns a column or a slice of the receiver, which before pandas 3 shares its memory.
func asView(c *frames.Call, result frames.Value) frames.Value {
	if OlderThan(c, 3) {
		return c.Share(result)
	}
	return result
}
