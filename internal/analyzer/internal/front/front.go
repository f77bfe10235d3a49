// Package front holds a project's source files and what they declare, and says what a front end
// is. Each kind of file has one, in a package of its own. Other code asks only for a model's language.
package front

import (
	"context"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/python"
	"github.com/lakepact/lakepact/parsers/sql"
)

// FrontEnd reads one kind of source file. It is never changed, so a snapshot shares it with the next.
type FrontEnd interface {
	// Reads reports whether the file at a path is of its kind.
	Reads(path string) bool
	Language() source.Language
	// Declare fills in each of its files that an edit affects, which may be more than the edited
	// ones. It lists their positions, and returns the FrontEnd that the next edit must be given to.
	Declare(ctx context.Context, edit *Edit) (next FrontEnd, declared []int, err error)
	// Infer follows the code of some of its models, none of which reads another.
	Infer(ctx context.Context, sources *Sources, jobs []*Job) error
	// Cast offers to cast the expression that makes a column to a field's type.
	Cast(sources *Sources, made facts.Column, field *pipeline.Field) []diag.Fix
	// WriteContract gives the edits that declare these columns for a model. Its own contract, if any, has none of them.
	WriteContract(sources *Sources, job *Job, declared contract.Contract) []diag.Edit
}

// File is a source file and what it declares. Once declared, it is never changed.
type File struct {
	Path, Text string
	// Key stands for the path and the text, and CodeKey for all that its models' code depends on.
	Key, CodeKey Key
	// ContextKey stands for what else following that code depends on.
	ContextKey Key
	// frontEnd is the position of its FrontEnd.
	frontEnd int

	Declared *declare.File
	Models   []*Model
	// Problems are those that Declared does not have.
	Problems []diag.Diagnostic
	// Code is the query that the file stands for, and Outline what that names. Both are zero for Python.
	Code    source.Unit
	Outline sql.Outline
	Dialect sql.Dialect
	// Module, if it is set, parses a Python file once, for the fixes of all the models that write in it.
	Module func() *python.Module
	// State is its FrontEnd's own.
	State any
}

// Model is a declaration with its names qualified and its schema resolved.
type Model struct {
	*pipeline.Model
	Source *File
	Table  string
	Schema *pipeline.Schema
	// SchemaKey, if it is set, stands for Schema, which is slower to hash.
	SchemaKey Key
	// Needs starts with the tables that the model reads, of which there are Reads: a function's
	// inputs in order, or each table that a query names. The targets of its References follow.
	Needs []pipeline.Need
	Reads int
}

// AddModel adds a model that reads these tables.
func (s *Sources) AddModel(f *File, declared *pipeline.Model, schema *pipeline.Schema, reads []pipeline.Need) *Model {
	m := &Model{Model: declared, Source: f, Table: s.Qualify(declared.Name.Text), Schema: schema, Needs: reads, Reads: len(reads)}
	for _, reference := range m.References() {
		m.Needs = append(m.Needs, pipeline.Need{Table: s.Qualify(reference.Table.Text), At: reference.Table.At})
	}
	f.Models = append(f.Models, m)
	return m
}

// References lists those of the model's contract.
func (m *Model) References() (all []pipeline.Reference) {
	if m.Schema != nil {
		for i := range m.Schema.Fields {
			all = append(all, m.Schema.Fields[i].References...)
		}
	}
	return all
}

// Inferred reports whether readers depend on the model's body, not on its contract alone.
func (m *Model) Inferred() bool { return !m.Schema.Complete() }

// MayReadItself reports whether the model can see its previous rows.
func (m *Model) MayReadItself() bool { return m.Strategy.Incremental() && m.Schema != nil }
