package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/untyped"
)

// Origin says where a table comes from.
type Origin uint8

// The origins.
const (
	// FromModel is a model of this project, or of one checked with it.
	FromModel Origin = iota
	// FromFile is a files: entry.
	FromFile
	// FromImport is a catalog table that no model made.
	FromImport
	// FromRun is a catalog table that a model published.
	FromRun
)

// SomeNulls stands for a null count that is above zero but not known.
const SomeNulls = -1

// Table is a model's output or a source, as its readers see it. It is never changed.
type Table struct {
	Name   string
	Origin Origin
	// Facts has each column as its own source.
	Facts facts.Table
	// Contract has the declared or stored columns.
	Contract contract.Contract
	// Schema, Model and At are set for what this project declares.
	Schema *Schema
	Model  *Model
	At     diag.Location
	// Listing is set for a table of a dbt project. Supposed means that some of its types
	// come from a source's data_type, which nothing compares with the warehouse.
	Listing  *Listing
	Supposed bool
	// Rows is -1 if unknown.
	Rows int64
	// NullCounts has those that a table with rows knows, by column.
	NullCounts map[string]int64
	// Retypable lists the stored columns that have had neither a type nor a value, and may still take any type.
	// Nil says nothing, and an empty list says that there is none.
	Retypable []string
	// Metadata is a catalog table's Iceberg metadata location.
	Metadata string
	// Inputs lists the tables that a published one was computed from, and Project names who published it.
	Inputs  []string
	Project string
	// Excused means that whatever is unknown about it has been reported already.
	Excused bool
}

// Bare gives a table's name without its namespace.
func Bare(table string) string {
	return table[strings.IndexByte(table, '.')+1:]
}

// UnknownTable is a table of which nothing is known.
func UnknownTable(name string, excused bool) *Table {
	return &Table{Name: name, Origin: FromImport, Facts: facts.Unknown(), Rows: -1, Excused: excused}
}

// SourceTable is a table with rows. A column that allows nulls has none if its count says so.
func SourceTable(name string, origin Origin, c contract.Contract, nulls map[string]int64, rows int64) *Table {
	t := &Table{Name: name, Origin: origin, Contract: c, Rows: rows, NullCounts: nulls, Facts: facts.Table{Grain: declaredGrain(c)}}
	for _, column := range c.Columns {
		known := declaredFacts(name, column)
		count, counted := nulls[column.Name]
		switch {
		case !column.Nullable:
		case counted && count == 0:
			known.Nulls, known.Cause = facts.NeverNull, facts.Cause{}
		case counted:
			known.Cause.Message = fmt.Sprintf("%q of %q has %s", column.Name, Bare(name), nullCount(count))
		default:
			known.Cause.Message = fmt.Sprintf("%q of %q allows nulls", column.Name, Bare(name))
		}
		t.Facts.Columns = append(t.Facts.Columns, known)
	}
	return t
}

func nullCount(n int64) string {
	switch n {
	case SomeNulls:
		return "nulls"
	case 1:
		return "1 null"
	}
	return fmt.Sprintf("%d nulls", n)
}

func declaredFacts(table string, c contract.Column) facts.Column {
	ref := contract.ColumnRef{Table: table, Column: c.Name}
	known := facts.Column{
		Name: c.Name, Type: untyped.FromStored(c.Type), Nulls: facts.NeverNull, Values: declaredValues(table, c),
		Sources: []contract.ColumnRef{ref}, Traced: true, Copy: true,
	}
	switch {
	case c.Type.Kind == contract.Unknown:
		known.Nulls = facts.NullsUnknown
	case c.Nullable:
		known.Nulls = facts.MaybeNull
		known.Cause = facts.Cause{Message: `"` + c.Name + `" of "` + Bare(table) + `" is declared nullable`, Input: ref}
	}
	if !c.Type.Known() {
		known.Type = contract.Type{}
	}
	return known
}

// declaredInside lists the parts of a column's type that its contract lets be null.
func declaredInside(table string, c contract.Column) (inside *facts.NullsInside) {
	var visit func(t contract.Type, path []string)
	visit = func(t contract.Type, path []string) {
		for _, part := range t.Fields {
			path := append(slices.Clip(path), part.Name)
			if part.Nullable && part.Type.Kind != contract.Any {
				message := fmt.Sprintf("%q of %q is declared nullable", c.Name+"."+strings.Join(path, "."), Bare(table))
				inside = inside.With(facts.NullInside{Path: path, Cause: facts.Cause{Message: message}})
			}
			visit(part.Type, path)
		}
	}
	visit(c.Type, nil)
	return inside
}

func declaredValues(table string, c contract.Column) facts.Values {
	listed, closed, bounds := c.Allowed()
	values := facts.Between(c.Type, bounds.Min, bounds.Max)
	if closed && c.Has(contract.Enum) {
		values.Closed = true
		for _, value := range listed {
			values.Known = append(values.Known, facts.Literal{Value: value})
		}
	}
	if values.Limited() {
		values.Declared = &facts.Declared{Column: contract.ColumnRef{Table: table, Column: c.Name}, Values: values}
	}
	return values
}

// Complete reports whether the schema alone tells readers all they need. Otherwise
// its model passes inferred facts downstream.
func (s *Schema) Complete() bool {
	return s != nil && !s.AllowExtra && !slices.ContainsFunc(s.Fields, func(f Field) bool { return Holds(f.Type, contract.Any) })
}

// Referenced lists the targets of References, at any depth.
func Referenced(columns []contract.Column) (targets []contract.ColumnRef) {
	for _, column := range columns {
		for _, constraint := range column.Constraints {
			if constraint.Kind == contract.References {
				targets = append(targets, contract.ColumnRef{Table: constraint.Table, Column: constraint.Column})
			}
		}
		targets = append(targets, Referenced(column.Type.Fields)...)
	}
	return targets
}

// Declaration gives the place that declares a column, or failing that the table.
func (t *Table) Declaration(column string) diag.Location {
	if t.Schema != nil {
		if field := t.Schema.Field(column); field != nil {
			return field.At
		}
	}
	if t.Listing != nil {
		if listed := t.Listing.Column(column); listed != nil {
			return listed.At
		}
	}
	return t.At
}

// Explain adds to a diagnostic where the table's columns come from.
func (t *Table) Explain(d diag.Diagnostic) diag.Diagnostic {
	if t.Schema != nil && t.Schema.Name != "" {
		return d.WithRelated(t.Schema.At, "its columns are declared by %s", t.Schema.Name)
	}
	return d.WithRelated(t.At, "%q is defined here", Bare(t.Name))
}

// NoColumn reports a name that is none of the table's columns.
func (t *Table) NoColumn(name Name) diag.Diagnostic {
	d := diag.NoColumn(name.At, name.Text, Bare(t.Name))
	spell := diag.Verbatim
	if !name.Exact {
		spell = nil
	}
	return t.Explain(d.Suggest(name.Text, t.Facts.Names(), spell))
}

// Title names a schema in a message.
func (s *Schema) Title() string {
	if s.Name == "" {
		return "the contract"
	}
	return s.Name
}
