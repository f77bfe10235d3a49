package facts

import "github.com/lakepact/lakepact/internal/diag"

// Hazard is code that is likely to give wrong rows, or to fail once a row reaches it. A rule words each kind.
type Hazard struct {
	Kind HazardKind
	At   diag.Location
	// Subject is what the code does there, as it is written, and Column the column that it concerns.
	Subject, Column string
	Cause           Cause
	// Outcome says what the engine or the library makes of it, and Remedy is the way out in the code's own language.
	Outcome, Remedy string
	// Nearest is the value that was most likely meant, or "".
	Nearest string
	// Fix is zero unless one edit evidently mends it.
	Fix diag.Edit
}

// HazardKind says what is wrong at a Hazard.
type HazardKind uint8

const (
	// DoubleCount is a sum or a mean of values that the Cause repeats.
	DoubleCount HazardKind = iota
	// OutsideEnum and OutsideRange compare a column with the Subject, which the contract of the Cause's input excludes.
	OutsideEnum
	OutsideRange
	// NullComparison compares with the Subject, which is a null.
	NullComparison
	// InvalidConstant is a literal that the engine cannot read.
	InvalidConstant
	// NullableNotIn is a NOT IN among values that the Cause can make null.
	NullableNotIn
	// ImplicitCast compares text with a number or a date.
	ImplicitCast
	// UndoneJoin drops the rows that the Cause, an outer join, kept.
	UndoneJoin
	// UndeclaredColumn reads a column that the Subject, a schema which allows others, does not list.
	UndeclaredColumn
)

// MostHazards bounds those of one model, since a generated list can hold thousands.
const MostHazards = 200
