package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/internal/writemode"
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

// Holds reports whether a type is of a kind, or has a part that is.
func Holds(t contract.Type, kind contract.Kind) bool {
	return t.Kind == kind || slices.ContainsFunc(t.Fields, func(c contract.Column) bool { return Holds(c.Type, kind) })
}

// Unread reports whether part of a declared type could not be read, which has been reported.
func Unread(declared contract.Column) bool { return Holds(declared.Type, contract.Unknown) }

// ModelTable is a model's output: what its schema declares, and for the rest what is inferred.
func ModelTable(name string, m *Model, schema *Schema, inferred facts.Table) *Table {
	if m.Listing != nil {
		t := ListedTable(name, m.Listing, inferred)
		t.Model, t.At = m, m.Name.At
		return t
	}
	t := &Table{Name: name, Origin: FromModel, Schema: schema, Model: m, At: m.Name.At, Rows: -1}
	t.Contract.AllowExtra = true
	if schema != nil {
		t.Contract = schema.Contract()
		t.Excused = schema.Incomplete
	}
	t.Facts.Open = t.Excused || t.Contract.AllowExtra && inferred.Open
	produced := ByName(Spelled(m, schema, inferred))
	t.Facts.Columns = make([]facts.Column, len(t.Contract.Columns))
	for i, column := range t.Contract.Columns {
		t.Facts.Columns[i] = declaredFacts(name, column)
		if column.Type.Kind.IsNested() {
			t.Facts.Columns[i].Values.Inside = declaredInside(name, column)
		}
		t.Excused = t.Excused || Unread(column)
		if made, ok := produced[column.Name]; ok && Holds(column.Type, contract.Any) {
			t.Facts.Columns[i].Type = passedOn(name, m, *made).Type
		}
		delete(produced, column.Name)
	}
	if t.Contract.AllowExtra {
		t.Facts.Columns = slices.Grow(t.Facts.Columns, len(produced))
		for _, made := range Spelled(m, schema, inferred) {
			if produced[made.Name] != nil {
				t.Facts.Columns = append(t.Facts.Columns, passedOn(name, m, made))
				delete(produced, made.Name)
			}
		}
	}
	t.Facts.Grain = modelGrain(m, t.Contract, inferred.Grain)
	return t
}

// passedOn gives an inferred column as readers see it. It holds no position, so
// that an edit which only moves text changes nothing downstream.
func passedOn(table string, m *Model, made facts.Column) facts.Column {
	ref := contract.ColumnRef{Table: table, Column: made.Name}
	c := facts.Column{
		Name: made.Name, Type: made.Type, Nulls: made.Nulls, Values: made.Values.Unplaced(),
		Sources: []contract.ColumnRef{ref}, Traced: true, Copy: true,
	}
	if !m.Strategy.Incremental() { // Rows that are kept may have values, so there a bare NULL is text.
		made.Type = untyped.ToStored(made.Type)
	}
	if stored, ok := made.Type.Stored(); ok {
		c.Type = untyped.FromStored(stored)
	}
	if writemode.OfStrategy(m.Strategy).Keyed { // The rows that stay may come from other code, or from an import.
		c.Values = facts.Values{}
		if c.Nulls == facts.NeverNull {
			c.Nulls = facts.NullsUnknown
		}
	}
	if c.Nulls == facts.MaybeNull {
		c.Cause = facts.Cause{Message: fmt.Sprintf("%q of %q may be null", made.Name, Bare(table)), Input: ref}
	}
	c.Values.Within = nil
	return c
}

// Spelled gives a model's inferred columns under the names that its schema
// declares, since a SQL identifier matches in any case.
func Spelled(m *Model, schema *Schema, inferred facts.Table) []facts.Column {
	if schema == nil || !m.Language.MatchesAnyCase() || spelledAlike(schema, inferred) {
		return inferred.Columns
	}
	made := make([]contract.Column, len(inferred.Columns))
	for i, column := range inferred.Columns {
		made[i] = contract.Column{Name: column.Name, Type: column.Type}
	}
	columns := slices.Clone(inferred.Columns)
	for i, column := range contract.Respell(made, schema.Contract().Columns) {
		columns[i].Name, columns[i].Type = column.Name, column.Type
	}
	return columns
}

// spelledAlike is true if each column is flat and in its declared place, or is not declared in any case.
func spelledAlike(schema *Schema, inferred facts.Table) bool {
	for i := range inferred.Columns {
		c := &inferred.Columns[i]
		if i < len(schema.Fields) && c.Name == schema.Fields[i].Name && !c.Type.Kind.IsNested() {
			continue
		}
		for j := range schema.Fields {
			if ident.Same(c.Name, schema.Fields[j].Name) {
				return false
			}
		}
	}
	return true
}

// ByName maps each name to its first column.
func ByName(columns []facts.Column) map[string]*facts.Column {
	index := make(map[string]*facts.Column, len(columns))
	for i := len(columns) - 1; i >= 0; i-- {
		index[columns[i].Name] = &columns[i]
	}
	return index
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

// NullableInside lets every part of a type be null, but for a map's key.
func NullableInside(t contract.Type) contract.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i] = contract.Column{Name: field.Name, Type: NullableInside(field.Type), Nullable: t.Kind != contract.Map || i > 0}
	}
	return t
}
