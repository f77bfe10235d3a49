package facts

import "github.com/lakepact/lakepact/internal/diag"

// Step is one thing that a model's code does, told without the names of columns
// unless the result depends on them. If a rename leaves a model's steps as they
// are, it leaves its rows as they are.
type Step struct {
	Kind StepKind
	// Text is to be compared. Only that of Unseen is a message.
	Text string
	// At is zero where the engine gives no place.
	At diag.Location
}

// StepKind says what the Text of a Step holds.
type StepKind uint8

const (
	// Resolves has an operation, or the columns that one was given or gives.
	Resolves StepKind = iota
	// Value has a constant, or a name that is used as one.
	Value
	// Escapes has the names of columns that go to code which is not followed.
	Escapes
	// Text has a string in which code that is not followed may find names of columns.
	Text
	// Unseen says why any column may be used here, under its name.
	Unseen
	// Stated lists names that must match those in a file or in other data.
	Stated
)
