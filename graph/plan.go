package graph

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/parsers"
)

// Plan is a checked project, ready to run. Table names in it are "namespace.name".
type Plan struct {
	// Project has the name, the namespace, the parameters and the files.
	Project *parsers.Project
	// Files are the project's files: entries.
	Files []FileStep
	// Steps come after the steps that they need.
	Steps []*Step
}

// FileStep loads a files: entry.
type FileStep struct {
	Table string
	// Index is the entry's position in Project.Files.
	Index int
	// Contract is its schema:, or nil.
	Contract *contract.Contract
	// Unreadable is why its files cannot be read. Only a run that needs them fails.
	Unreadable error
}

// Step runs one model or expectation.
type Step struct {
	*Model
	Table string
	// Line is where the model starts in its file, from 1.
	Line int
	// SQL is the whole file as DuckDB should read it.
	SQL string
	// Volatile means that the query may answer differently on the same inputs.
	Volatile bool
	// Contract is what the output must keep, with places, and with docs and lineage
	// filled in. A model that declares none gets a partial one with no columns.
	Contract contract.Contract
	// Inferred has the name, doc and lineage of the undeclared columns that are known.
	// Its types and nullability are not promises.
	Inferred []contract.Column
	// Reads are a function's inputs in order, or each table that a query names.
	Reads []Read
	// After lists the tables of the steps and files that must come first: inputs and
	// the targets of References, but never the step's own.
	After []string
	// Parameters are those used by the query, the arguments and the filters, sorted.
	Parameters []string
	// Fingerprint changes with the code, the project files that it imports, the
	// options and the contracts. Parameter values and the environment are not in it.
	Fingerprint string
}

// Read is one input of a step.
type Read struct {
	Table string
	// Input is the declaration, and nil for SQL.
	Input *Input
	// Projection is Input.Projection, with places.
	Projection *contract.Contract
	// Used lists the columns that the step needs, its filter's included, sorted.
	// UsesAll means that it may use any, and Used then lists those it is known to name.
	Used    []string
	UsesAll bool
}
