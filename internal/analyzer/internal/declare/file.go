// Package declare reads the models and contracts that a project's files declare.
// It evaluates Python symbolically and runs none of it: what only running code
// could tell is reported as unchecked.
package declare

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// File is what one file declares. It is plain data, and is never changed.
type File struct {
	Models []*pipeline.Model
	// Functions is the other code that may handle frames.
	Functions []pipeline.Function
	// Schemas are the classes defined in this file.
	Schemas []*pipeline.Schema
	// Foreign are its schemas of other libraries, which no model can name as its contract.
	Foreign []*pipeline.Schema
	// Problems may lie in another file of Needs, such as in a type alias. Each
	// file that meets such a problem repeats it word for word.
	Problems []diag.Diagnostic
	Ignores  []parsers.Ignore
	// Needs lists the project's Python files that this one imports at any
	// distance, itself included, sorted. It is empty for SQL.
	Needs    []string
	Mentions []Mention
	// Unreadable means that the file is not source text, which has been reported.
	Unreadable bool
}

// Mention is a place where a schema's name is written, its definition included.
type Mention struct {
	At diag.Span
	// Schema is the schema's At.
	Schema diag.Location
	// Alias means that the text is not the schema's own name.
	Alias bool
	// Attribute is set where the text is not the schema's name but that of a field, as in Order.total.
	Attribute string
}
