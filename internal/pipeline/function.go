package pipeline

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Function is Python code that is no model and may handle frames: a function, a method, or a file's own statements.
type Function struct {
	// Name has the classes and functions around it first, as in "Report.totals". Its Text is "" for a file's statements.
	Name Name
	// Whole is the definition with its decorators, or all of the file.
	Whole diag.Location
	// Annotated means that a parameter or the result has an Annotation, and HasContract that the result has.
	Annotated, HasContract bool
}

// Annotation is a Python annotation that names a type of frame and its schema.
type Annotation struct {
	Frame  Frame
	Schema *Schema
	// Optional means that it allows None too.
	Optional bool
	// Generic means that it is a library's own DataFrame[S], and no Annotated.
	Generic bool
	At      diag.Location
}

// Facts gives what the annotation says of a frame, which messages call by a name.
func (a *Annotation) Facts(name string) facts.Table {
	if a.Schema.Foreign != nil {
		return a.Schema.foreignFacts(name)
	}
	table := ModelTable(name, &Model{}, a.Schema, facts.Unknown()).Facts
	table.Grain = declaredGrain(a.Schema.Contract())
	return table
}

// Handoff is a frame at a place where an annotation must hold for it.
type Handoff struct {
	Role Role
	// Subject names the frame in a message, and At is the expression that gives it.
	Subject string
	At      diag.Location
	To      *Annotation
	// Validated means that the code raises if the annotation does not hold.
	Validated bool
	Table     facts.Table
	// Lacks has the declared columns that it cannot have, though its table is open.
	Lacks []string
	// HasPlainIndex means that it is known to have no named index.
	HasPlainIndex bool
	// Keys has a verdict on each key of the schema, or is nil.
	Keys []facts.KeyVerdict
}

// Role says what an annotation is written on.
type Role uint8

// The roles.
const (
	AsArgument Role = iota
	AsResult
	AsVariable
)
