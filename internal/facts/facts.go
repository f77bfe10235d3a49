// Package facts holds what the checker knows about a table's columns without
// running anything. "Unknown" is a value of its own, and never gives an error.
package facts

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

// Nulls says whether a column can hold a null.
type Nulls uint8

const (
	// NullsUnknown is left to the run.
	NullsUnknown Nulls = iota
	// NeverNull is proved.
	NeverNull
	// MaybeNull means that some input gives a null here. Column.Cause says how.
	MaybeNull
)

// Cause explains a possible null.
type Cause struct {
	// Message is a clause: "this LEFT JOIN may find no match".
	Message string
	// At is the construct in the model's own code. It is zero for a null that
	// comes in with an input.
	At diag.Location
	// Input is the input column that a null comes in with, if any.
	Input contract.ColumnRef
	// OneSide marks a full join, whose rows lack one side or the other, but never both.
	OneSide bool
	// Vague means that it says only that a value is not known, so that the call of that value makes a better message.
	Vague bool
}

// Literal is a value that a column can hold. At is where the model's own code
// writes it, and zero for a value that comes from an input.
type Literal struct {
	Value contract.Value
	At    diag.Location
}

// Values is what is known of a column's non-null values. The zero value knows nothing.
type Values struct {
	// Known values can each occur.
	Known []Literal
	// Min and Max are inclusive bounds. Either may be nil. A float column with a
	// bound holds no NaN.
	Min, Max *contract.Value
	// Within lists input columns that have each of these values, as the other key of an inner join does.
	Within []contract.ColumnRef
	// Inside lists the nulls that a list or a struct can hold. The column's type says which it cannot.
	Inside *NullsInside
	// Closed means that no value but the known ones can occur.
	Closed bool
	// MinOccurs and MaxOccurs mean that the bound itself can occur. Any other is only a limit to prove from.
	MinOccurs, MaxOccurs bool
	// Gaps means that some values between the bounds may be unable to occur.
	Gaps bool
	// Loose means that the column may hold fewer values than stated, because a
	// condition on it was not understood. The upper limits (Closed, Min, Max)
	// still hold, but nothing may be reported from them.
	Loose bool
	// Declared is the contract that some of them come from, or nil.
	Declared *Declared
}

// Column is what is known of one column.
type Column struct {
	Name   string
	Type   contract.Type
	Cause  Cause
	Values Values
	// Sources are the columns of the model's direct inputs whose values flow into
	// this one, sorted. Columns that only filter, join, group or order rows are not sources.
	Sources []contract.ColumnRef
	// Parts divides Sources among the fields of a struct that the code builds, or
	// of the structs in a list. It is nil if that is not known.
	Parts []Part
	Nulls Nulls
	// Traced means that Sources is complete.
	Traced bool
	// Copy means that each non-null value is a value of the source, unchanged. Only
	// a key that a join has found equal on both sides is a copy of several.
	Copy bool
	// Infinite means that a value may hold an infinite date or timestamp, which no
	// table stores. Within a query, it also marks text that a cast may read as one.
	Infinite bool
	// InnerNull means that a value may hold JSON's own null, which is not SQL's until it is cast.
	InnerNull bool
	// At is the expression that makes the column, with its alias: the text to
	// change when the column is wrong.
	At diag.Location
	// Expr is At without the alias, where wrapping that text in a cast is enough
	// to change the column's type. Otherwise it is zero.
	Expr diag.Location
}

// Table is what is known of a table, a query's result or a data frame.
type Table struct {
	Columns []Column
	// Open means that there may be other columns, and that the order is unknown.
	Open  bool
	Grain Grain
}

// Unknown is a table of which nothing is known.
func Unknown() Table { return Table{Open: true} }

// Column returns the column with exactly this name.
func (t Table) Column(name string) (Column, bool) {
	for i := range t.Columns {
		if t.Columns[i].Name == name {
			return t.Columns[i], true
		}
	}
	return Column{}, false
}

// Names returns the column names in order.
func (t Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Use is a place where a model's code names a column. Editors hover, complete
// and rename through these, and runs record them as what a reader needs.
type Use struct {
	// At is the name alone, without a qualifier. In SQL it includes the name's
	// quotes; in Python it is the inside of the string, or the keyword.
	At diag.Location
	// Column is what the name means there.
	Column Column
	// Input is set when the name is that of an input's column, carried here under
	// its own name, so that renaming that column must rename this too.
	Input contract.ColumnRef
	// Output is set when the name is, or carries through unchanged to, that of the
	// model's output column.
	Output string
	// Defines means that the name is made here: an alias or a keyword.
	Defines bool
	// Fields are those of annotations that the name comes from or goes to.
	Fields []diag.Location
	// Origin is where the code makes the name, if it does.
	Origin diag.Location
}

// Tie is a name that some code carries from or to the fields of annotations, whether or not it writes the name.
type Tie struct {
	Column string
	Fields []diag.Location
	// Input, Output and Origin are as in a Use.
	Input  contract.ColumnRef
	Output string
	Origin diag.Location
}

// Scope is a stretch of code in which these columns can be named. Scopes nest;
// the narrowest at an offset applies.
type Scope struct {
	At diag.Location
	// Qualifier is the table's alias in SQL, or "". One stretch may have several scopes.
	Qualifier string
	Table     Table
}

// Variable is an assignment to, or a mention of, a variable that holds a frame.
type Variable struct {
	At       diag.Location
	Assigned bool
	Table    Table
}

// Inference is the outcome of following one model's code.
type Inference struct {
	Output Table
	// Problems are certain faults in the code.
	Problems []diag.Diagnostic
	// Mismatches are the places where a frame does not keep an annotation. The code may run all the same.
	Mismatches []diag.Diagnostic
	// Lost says where and why the code could not be followed, if Output is not
	// wholly known for that reason.
	Lost *Cause
	// Reads are the input columns that the code uses in any way, sorted.
	// ReadsAll lists the inputs of which it may use any column.
	Reads    []contract.ColumnRef
	ReadsAll []string
	// Keys has a verdict on each declared key that was asked about.
	Keys    []KeyVerdict
	Hazards []Hazard
	// Checks has a verdict on each row check of the model's contract, in its order.
	Checks []CheckVerdict

	// The rest is filled in only when an editor asks.
	Uses      []Use
	Scopes    []Scope
	Variables []Variable
	Ties      []Tie
	Places    Places
	// Frame is the type of the frame that a function returns, as a pipeline.Frame, or "".
	Frame string
	// Steps is filled in only for a rename.
	Steps []Step
}
