// Package graph orders a project's models, and holds the plan of a run. It is pure:
// catalog schemas and inferred facts arrive as values.
//
// It is part of Lakepact's implementation. Programs use the analyzer package.
package graph

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/source"
)

// What a project declares, and what the rules find of one model.
type (
	Argument    = pipeline.Argument
	Claim       = pipeline.Claim
	Environment = pipeline.Environment
	Field       = pipeline.Field
	Frame       = pipeline.Frame
	Input       = pipeline.Input
	Model       = pipeline.Model
	Name        = pipeline.Name
	Origin      = pipeline.Origin
	Partition   = pipeline.Partition
	Reference   = pipeline.Reference
	Schema      = pipeline.Schema
	Strategy    = pipeline.Strategy
	Table       = pipeline.Table
	Verdict     = rules.Verdict
)

// The strategies, the frames, the origins, and two numbers.
const (
	None                = pipeline.None
	Replace             = pipeline.Replace
	Append              = pipeline.Append
	OverwritePartitions = pipeline.OverwritePartitions
	ArrowTable          = pipeline.ArrowTable
	ArrowReader         = pipeline.ArrowReader
	Polars              = pipeline.Polars
	PolarsLazy          = pipeline.PolarsLazy
	Pandas              = pipeline.Pandas
	SparkFrame          = pipeline.SparkFrame
	FromModel           = pipeline.FromModel
	FromFile            = pipeline.FromFile
	FromImport          = pipeline.FromImport
	FromRun             = pipeline.FromRun
	SomeNulls           = pipeline.SomeNulls
	MostAdvised         = rules.MostAdvised
)

// Qualify gives "namespace.name" for a table written with or without its namespace.
func Qualify(namespace, table string) string { return pipeline.Qualify(namespace, table) }

// Bare gives a table's name without its namespace.
func Bare(table string) string { return pipeline.Bare(table) }

// Holds reports whether a type is of a kind, or has a part that is.
func Holds(t contract.Type, kind contract.Kind) bool { return pipeline.Holds(t, kind) }

// UnknownTable is a table of which nothing is known.
func UnknownTable(name string, excused bool) *Table { return pipeline.UnknownTable(name, excused) }

// SourceTable is a table with rows. A column that allows nulls has none if its count says so.
func SourceTable(name string, origin Origin, c contract.Contract, nulls map[string]int64, rows int64) *Table {
	return pipeline.SourceTable(name, origin, c, nulls, rows)
}

// ModelTable is a model's output: what its schema declares, and for the rest what is inferred.
func ModelTable(name string, m *Model, schema *Schema, inferred facts.Table) *Table {
	return pipeline.ModelTable(name, withLanguage(m), schema, inferred)
}

// Spelled gives a model's inferred columns under the names that its schema declares.
func Spelled(m *Model, schema *Schema, inferred facts.Table) []facts.Column {
	return pipeline.Spelled(withLanguage(m), schema, inferred)
}

// Received gives the facts of the frame that a function gets for an input.
func Received(in *Input, table string, filtered facts.Table) facts.Table {
	return pipeline.Received(in, table, filtered)
}

// JudgeInput holds an input's projection and columns= against its table.
// Filtered is the table's facts after the input's filter.
func JudgeInput(in *Input, table *Table, filtered facts.Table) (v Verdict) {
	return rules.CheckInput(in, table, filtered)
}

// JudgeOutput holds what a model produces against its schema, which may be nil.
func JudgeOutput(m *Model, schema *Schema, inferred facts.Table) Verdict {
	return rules.CheckOutput(withLanguage(m), schema, inferred)
}

// JudgePartitions holds partitioned_by against the model's output, and the columns
// that its overwrite_filter reads against partitioned_by.
func JudgePartitions(m *Model, output facts.Table, filtered []contract.ColumnRef) (out []diag.Diagnostic) {
	return rules.CheckPartitions(m, output, filtered)
}

// withLanguage completes a model that another program has made.
func withLanguage(m *Model) *Model {
	if m.Language != source.Data || !m.IsSQL() {
		return m
	}
	query := *m
	query.Language = source.SQL
	return &query
}
