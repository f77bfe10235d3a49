// Package pipeline holds what a project declares, as plain data: its models, their contracts
// and inputs, and the tables as their readers see them.
package pipeline

import (
	"slices"
	"strings"
	"time"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Name is a piece of text and where it is written. In Python, At is the inside
// of the string if Exact, and otherwise the expression that gives the text.
type Name struct {
	Text string
	At   diag.Location
	// Exact means that the file holds Text at At, byte for byte.
	Exact bool
}

// Qualify gives "namespace.name" for a table written with or without its namespace.
func Qualify(namespace, table string) string {
	if strings.Contains(table, ".") {
		return table
	}
	return namespace + "." + table
}

// Schema is a contract as written: a TableSchema class or a SQL file's column directives.
type Schema struct {
	// Name is "" for directives.
	Name, Doc string
	// At is the class's name, or the first column directive. It identifies the schema.
	At diag.Location
	// Fields includes the inherited ones.
	Fields     []Field
	AllowExtra bool
	MinRows    int64
	// Checks includes the inherited ones.
	Checks []Check
	// Incomplete means that it may have fields that could not be read, because of
	// broken text or an unknown base. That has been reported where it happened.
	Incomplete bool
	// Foreign is set for a schema of another library, as is that of each of its fields.
	Foreign *Foreign
}

// Field is a declared column. Its type is Unknown if it could not be read, which
// has been reported. Column.Lineage is empty, and a References constraint holds
// its table's qualified name.
type Field struct {
	contract.Column
	// At is the column's name: the attribute, or the inside of Name("…").
	At diag.Location
	// Whole is the statement or the directive, without its line ending.
	Whole diag.Location
	// Annotation is the whole annotation.
	Annotation diag.Location
	// TypeAt is the type with its "| None", inside Annotated[…] if there is one.
	// It is zero unless an edit there changes this field alone.
	TypeAt diag.Location
	// Claims is the declared lineage.
	Claims []Claim
	// References has an entry for each References marker, at any depth.
	References []Reference
	// Doubtful means that a marker could not be read, which has been reported.
	Doubtful bool
	Foreign  *ForeignField
}

// Check is a declared row check. Its Condition is on one line, without comments.
type Check struct {
	contract.Check
	// At is its name, and Written its condition as the source has it.
	At      diag.Location
	Written Name
}

// Claim says that a column derives from a column of a schema or a table.
type Claim struct {
	// Owner is the schema's or the table's name.
	Owner Name
	// Schema is the owner's Schema.At where Python's own scoping settles it, as in
	// Other["column"]. Otherwise it is zero, and Owner is looked up by name.
	Schema diag.Location
	Column Name
}

// Reference is a References marker, as written.
type Reference struct {
	Table, Column Name
}

// Strategy says how a model's output is stored.
type Strategy string

// None stores nothing. The table in writemode lists the other strategies, which need no constant here.
const (
	None                Strategy = "NONE"
	Replace             Strategy = "REPLACE"
	Append              Strategy = "APPEND"
	OverwritePartitions Strategy = "OVERWRITE_PARTITIONS"
)

// Incremental reports whether the strategy keeps earlier rows.
func (s Strategy) Incremental() bool { return writemode.OfStrategy(s).KeepsRows }

// Frame is the type in which a Python function receives a table.
type Frame string

// The frames.
const (
	ArrowTable  Frame = "pyarrow.Table"
	ArrowReader Frame = "pyarrow.RecordBatchReader"
	Polars      Frame = "polars.DataFrame"
	PolarsLazy  Frame = "polars.LazyFrame"
	Pandas      Frame = "pandas.DataFrame"
	SparkFrame  Frame = "pyspark.sql.DataFrame"
)

// Input is a Python function's parameter that receives a table.
type Input struct {
	// Argument is the parameter's name.
	Argument string
	Frame    Frame
	// Table is as written. Its Text is "" if it cannot be known.
	Table Name
	// Projection is nil if there is none. ProjectionAt is where the input names it.
	Projection   *Schema
	ProjectionAt diag.Location
	// Columns is the older columns=[…]; it is empty for all.
	Columns []Name
	Filter  Name
	Ref     Name
	// Connector means that the rows come from outside the lake.
	Connector bool
}

// Argument is a Python function's parameter that receives a project parameter.
type Argument struct {
	Argument  string
	Parameter Name
}

// Partition is one entry of partitioned_by, such as day(pickup) or bucket(16, id).
type Partition struct {
	// Transform is identity, year, month, day, hour, bucket or truncate.
	Transform string
	// Size is the number of buckets, or the width.
	Size   int
	Column Name
}

// Environment is what @python(…) asks for.
type Environment struct {
	Version string
	// Pip holds requirements such as "polars==1.44.2", sorted.
	Pip []string
}

// Model is a declared model or expectation. It is plain data, and is never changed.
type Model struct {
	// Name is as written: the name option, else the function's or the file's name.
	// A name taken from the file has an empty span at the file's start.
	Name     Name
	File     string
	Language source.Language
	// Doc is a function's docstring.
	Doc         string
	Expectation bool
	// Warn lets the run go on when this expectation fails.
	Warn bool

	Strategy        Strategy
	Partitions      []Partition
	OverwriteFilter Name
	DeleteWhen      Name
	// Quarantine is max_quarantined, and "" unless on_violation = quarantine.
	Quarantine quarantine.Limit
	// NoFullRefresh is full_refresh = never.
	NoFullRefresh bool
	// NoCache is cache_strategy = NONE.
	NoCache bool
	// Spark is engine = spark, or an input that is a PySpark frame.
	Spark bool

	// Output is the contract, or nil. OutputName is where the model names it: the
	// class in the return annotation, or the value of output_schema. Only the
	// latter is left for the graph to resolve.
	Output     *Schema
	OutputName Name
	// Listed is the older @model(columns=[…]); "*" may be among them.
	Listed []Name
	// Listing is set for a table of a dbt project, which has no Output.
	Listing *Listing

	// Function is the Python function's name, and zero for SQL. The rest is Python's alone.
	Function Name
	// Whole is the definition with its decorators.
	Whole       diag.Location
	Inputs      []Input
	Arguments   []Argument
	Environment *Environment
	Timeout     time.Duration

	// Broken means that the declaration holds an error, which has been reported.
	Broken bool
	// Dynamic, if not "", says which part of the declaration only running code could
	// tell. It has been reported as unchecked. Such a model cannot be planned.
	Dynamic string
}

// Condition gives the overwrite_filter or the delete_when. No strategy takes both.
func (m *Model) Condition() Name {
	if m.DeleteWhen.Text != "" {
		return m.DeleteWhen
	}
	return m.OverwriteFilter
}

// IsSQL reports whether the model is a query. Lakepact itself asks Language.
func (m *Model) IsSQL() bool { return m.Function.Text == "" }

// IsDbt reports whether dbt makes the table, and no run of ours.
func (m *Model) IsDbt() bool { return m.Listing != nil }

// Materialized reports whether the model's output is stored.
func (m *Model) Materialized() bool { return !m.Expectation && m.Strategy != None && m.Strategy != "" }

// Contract gives the schema without its places and claims.
func (s *Schema) Contract() contract.Contract {
	c := contract.Contract{Name: s.Name, Doc: s.Doc, AllowExtra: s.AllowExtra || s.Incomplete, MinRows: s.MinRows}
	c.Columns = make([]contract.Column, len(s.Fields))
	for i := range s.Fields {
		c.Columns[i] = s.Fields[i].Column
	}
	for _, check := range s.Checks {
		c.Checks = append(c.Checks, check.Check)
	}
	return c
}

// Field returns the field with exactly this name, or nil.
func (s *Schema) Field(name string) *Field {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return &s.Fields[i]
		}
	}
	return nil
}

// OwnFields gives the fields that are written in the schema itself, not inherited. The caller must not change them.
func (s *Schema) OwnFields() []Field {
	isInherited := func(f Field) bool { return f.Whole.File != s.At.File || f.Whole.End < s.At.Start }
	if !slices.ContainsFunc(s.Fields, isInherited) {
		return s.Fields
	}
	return slices.DeleteFunc(slices.Clone(s.Fields), isInherited)
}

// Need is a table that a model reads, or that a References in its contract names.
type Need struct {
	// Table is the "namespace.name", or "" if it cannot be known. Ref is set for an input from another ref.
	Table, Ref string
	// Written is the "namespace.name" by which a query names the table, if that is another.
	Written string
	At      diag.Location
	// AnyCase is set for a SQL identifier.
	AnyCase bool
	// Optional means that the name may not be a table's at all, so it need not be found.
	Optional bool
	// Stored asks for the lake's table, even if a model has its name.
	Stored bool
}
