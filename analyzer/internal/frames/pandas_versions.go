package frames

import (
	"cmp"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// The rows describe pandas 3. This file takes back the claims that an older version
// would break. It makes none for that version, since --python may run another.

// pandasBefore reports whether the claims must hold for a version before a major one.
func (in *interpreter) pandasBefore(major int) bool { return cmp.Or(in.Pandas, 2) < major }

// sinceVersion is col without its type, if the claims must hold for a pandas before a major version.
func (c *call) sinceVersion(major int, col *column) *column {
	if !c.pandasBefore(major) {
		return col
	}
	return col.withType(contract.Type{}, cause(c.at, "the type that %s gives here differs between versions of pandas", c.title()))
}

// inAnyUnit is a NumPy column. In pandas 1 every timestamp is in nanoseconds.
func (c *call) inAnyUnit(col *column) *column {
	kind := col.Type.Kind
	if col.backing == numpyBacked && kind.IsTimestamp() && kind != contract.TimestampNano && kind != contract.TimestampNanoUTC {
		return c.sinceVersion(2, col)
	}
	return col
}

// asIndex is a column that becomes a level of an index. In pandas 1 that widens a number.
func (c *call) asIndex(col *column) *column {
	if isPlainNumber(col.Type.Kind) && !isWide(col.Type.Kind) {
		return c.sinceVersion(2, col)
	}
	return col
}

// computedFrom is the result of a method of col. pandas 1 has only the beginnings
// of Arrow columns, has 64-bit parts of dates, and makes floats of objects that are all null.
func (c *call) computedFrom(col, result *column) *column {
	objects := result.is(contract.String) || result.is(contract.Date32) || result.is(contract.Binary)
	if col.backing != numpyBacked || result.is(contract.Int32) && !col.is(contract.Int32) || objects && result.Nulls != facts.NeverNull {
		return c.sinceVersion(2, result)
	}
	return result
}
