package frames

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// Request asks what one model's function returns.
type Request struct {
	File     string
	Function *python.FunctionDef
	// Decorators are those of Function that are not Lakepact's, which may change what it does.
	Decorators []python.Expr
	// Libraries are those whose calls are followed.
	Libraries *Registry
	// Oldest holds, by a library's name, the oldest major version for which the claims must hold.
	// For one that is left out, or zero, the library picks.
	Oldest map[string]int
	// Params holds what the run passes, by parameter name. Any other parameter is unknown.
	Params map[string]Param
	Names  Resolver
	// Annotations may be nil. Kinds has the kind of each type of frame that they may name, and Judge holds a frame against one.
	Annotations Annotations
	Kinds       map[pipeline.Frame]*Kind
	Judge       func(pipeline.Handoff) []diag.Diagnostic
	// OnlyEnforced leaves unknown what only an annotation says, unless a validator enforces it. Frames are still held against it.
	OnlyEnforced bool
	// SQL infers a query that the body hands to a database. It may be nil.
	SQL func(Query) facts.Inference
	// Detail asks for Uses, Scopes and Variables too, and Steps for Steps.
	Detail, Steps bool
	// Grain asks for the output's keys, for a verdict on each of DeclaredKeys, and for double counts.
	Grain        bool
	DeclaredKeys [][]string
}

// Param is a frame, or a scalar that is never None.
type Param struct {
	// Kind is nil for a scalar.
	Kind *Kind
	// Input is the full name of a frame's table, as in its columns' Sources.
	Input string
	Table facts.Table
	// Type is a scalar's type.
	Type contract.Type
	// schema is that of the parameter's annotation, if it is no model's.
	schema *pipeline.Schema
}

// Annotations finds what a project's annotations say of frames.
type Annotations interface {
	// AnnotationsIn gives those of a file that name a frame and a schema.
	AnnotationsIn(file string) map[python.Expr]*pipeline.Annotation
	// SchemaOf gives a class as a schema, or nil if it is none.
	SchemaOf(file string, def *python.ClassDef) *pipeline.Schema
	// ForeignSchemaOf gives a class as a schema of another library, or nil if it is none.
	ForeignSchemaOf(file string, def *python.ClassDef) *pipeline.Schema
}

// Symbol is what a name means. At most one of External, Module, Function,
// Class and Value is set, and the zero Symbol is unknown.
type Symbol struct {
	// External is a dotted name outside the project: "polars", "pyarrow.compute.sum".
	External string
	// Module names a module or package of the project, in any form that Member understands.
	Module string
	// File holds Function, Class or Value.
	File     string
	Function *python.FunctionDef
	Class    *python.ClassDef
	// Value is the expression of a name's only assignment.
	Value python.Expr
	// Annotation is that assignment's, or nil.
	Annotation python.Expr
}

// Resolver looks up names in the project.
type Resolver interface {
	// Global resolves a module-level name of a file. A name that the file does not bind
	// is External "builtins.NAME". An assigned name that is in pytree.Mutated is unknown.
	Global(file, name string) Symbol
	// Import resolves a dotted module name, with level leading dots, as written in a file.
	Import(file string, level int, module string) Symbol
	// Member resolves a name or submodule in a Symbol's Module.
	Member(module, name string) Symbol
}

// Query is SQL over a function's frames. In the answer, spans are offsets into
// Text in the file File, an input is known by its key in Tables, and Lost is set
// if the query could not be followed.
type Query struct {
	File, Text string
	// Tables are matched in any case. Their types may be unknown and they may be Open:
	// then do not bind. A query that names any other table is lost, and is no error.
	Tables map[string]facts.Table
	// Parameters holds the types of the values passed, by name or by "1", "2".
	// A query with any other parameter, or one of unknown type, must not be bound.
	Parameters map[string]contract.Type
}
