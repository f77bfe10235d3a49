package rules

import (
	"cmp"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Model is what a rule may know of one model. A rule changes none of it.
type Model struct {
	*pipeline.Model
	Project Project
	// Table is its "namespace.name", and Schema its contract or nil.
	Table  string
	Schema *pipeline.Schema
	// Needs starts with a function's inputs in order, or each table that a query names. Its References follow.
	Needs []Need
	// Body and Overwrite are what following its code and its overwrite_filter or delete_when has shown.
	Body, Overwrite facts.Inference
	// Parameters are the $names in its query and its filters.
	Parameters []pipeline.Name
	// LocalNames are those that its query's WITH clauses define.
	LocalNames []string
	// Sound means that its declaration and its code have no fault. Excused means that
	// whatever is unknown about its inputs has been reported already.
	Sound, Excused bool
	// View is its table as its readers see it, and Kept the stored one that it adds to, or nil.
	View, Kept *pipeline.Table
	// KeptQuarantine is the stored table with the name of its quarantine table, or nil.
	KeptQuarantine *pipeline.Table
	// Readers are the published tables of other projects that read it.
	Readers []Reader
	// Unbound has the positions of its dbt tests whose SQL DuckDB refuses.
	Unbound []int
	// Editor is nil if no fixes are wanted.
	Editor Editor

	// subject is what messages call its output, if not that.
	subject   string
	found     []diag.Diagnostic
	inherited []Inherited
}

// Need is a table that a model needs, and what was found of it.
type Need struct {
	pipeline.Need
	// Found is nil if there is no such table. Itself means that it is the model's own.
	Found  *pipeline.Table
	Itself bool
	// Input is set for a function's input, and Reference for the target of a References.
	Input     *pipeline.Input
	Reference *pipeline.Reference
	// Filtered is the table after the input's filter, and FilterProblems are that filter's faults.
	Filtered       facts.Table
	FilterProblems []diag.Diagnostic
	FilterHazards  []facts.Hazard
}

// Reader is a published table, and what it needs of its input.
type Reader struct {
	Table, Project string
	Needs          []ledger.Need
}

// Claim is a column's declared lineage, and what became of it.
type Claim struct {
	pipeline.Claim
	// Field is the column that makes the claim, and Made what is known of that column.
	Field string
	Made  facts.Column
	// NoOwner means that no schema or table has the name. Lacking is the one that has, but lacks the column.
	NoOwner bool
	Lacking *pipeline.Table
	// Disproved means that the column is known not to derive from the one it names.
	Disproved bool
}

// Links is what is wrong between a project's models.
type Links struct {
	// Duplicates are the models whose name was taken.
	Duplicates []Duplicate
	// Cycles has, for each circle, the models on it in order.
	Cycles [][]Link
}

// Duplicate is a model, and the other place that defines its name.
type Duplicate struct {
	Name  pipeline.Name
	Other diag.Location
	// Quarantine means that the name is that of the model's quarantine table.
	Quarantine bool
}

// Link is the place where one model needs the next.
type Link struct {
	Model, Next string
	At          diag.Location
}

// Project is what a rule may know of the project around a model.
type Project interface {
	Settings() Settings
	// Text gives the text of one of its files.
	Text(path string) (string, bool)
	// TableNames lists what can be read, as the project writes it.
	TableNames() []string
	SchemaNames() []string
	// Makes reports whether a model or a files: entry has this "namespace.name", in any case.
	Makes(table string) bool
}

// Settings are the parts of a project's file that rules look at.
type Settings struct {
	File, Name, Namespace string
	Parameters            []string
	// Broken means that files or parameters may be missing. HasLake is false with neither a catalog nor a lock file.
	Broken, HasFiles, HasLake bool
}

// short drops the project's own namespace from a table's name.
func (s Settings) short(table string) string { return strings.TrimPrefix(table, s.Namespace+".") }

// Editor writes the edits that depend on a file's language. Each method gives none where it cannot be sure.
type Editor interface {
	// Cast wraps the expression that makes a column of this model.
	Cast(made facts.Column, field *pipeline.Field) []diag.Fix
	// Declare adds a column to a schema.
	Declare(schema *pipeline.Schema, column contract.Column) []diag.Edit
	// Rename gives another name to the output column that is made at a place.
	Rename(at diag.Location, from, to string) []diag.Edit
	// Spell writes one of Lakepact's names for a file, with the edits that import it there.
	Spell(path, name string) (string, []diag.Edit)
}

// MostAdvised is how many of a model's findings get a nearest name or a fix.
// Each costs a pass over its columns, and a wide table can have thousands.
const MostAdvised = 100

func (m *Model) report(d diag.Diagnostic) { m.found = append(m.found, d) }

func (m *Model) outputTitle() string { return cmp.Or(m.subject, "the output") }

func (m *Model) advises() bool { return len(m.found) < MostAdvised }

// offersFixes reports whether the next finding should have its fixes.
func (m *Model) offersFixes() bool { return m.Editor != nil && m.advises() }

func (m *Model) textAt(at diag.Location) string {
	text, _ := m.Project.Text(at.File)
	return text[at.Start:at.End]
}

// placeOf gives the text to change when an output column is wrong.
func (m *Model) placeOf(c *facts.Column) diag.Location {
	return cmp.Or(c.At, m.OutputName.At, m.Name.At)
}
