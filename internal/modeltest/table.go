package modeltest

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/internal/untyped"
)

// table is one of a test's given tables.
type table struct {
	// name has the namespace, and title is for messages.
	name, title string
	// contract has a known type for each column. A constraint that only warns also stands for what the filled values should keep if they can.
	contract contract.Contract
	// leftNull has the columns that are null where a row leaves them out.
	leftNull map[string]bool
	sqlTypes map[string]string
	rows     []testfile.Value
	at       diag.Location
	// known is what the checker knows of it.
	known *pipeline.Table
}

type tables []*table

func (given tables) named(name string) *table {
	if i := slices.IndexFunc(given, func(t *table) bool { return t.name == name }); i >= 0 {
		return given[i]
	}
	return nil
}

func (t *table) position(column string) int {
	return slices.IndexFunc(t.contract.Columns, func(c contract.Column) bool { return c.Name == column })
}

// read reads a table's rows as they are written.
func (c *Case) read(title string, source analyzer.TestTable, test *analyzer.Test, step *graph.Step) *table {
	t := &table{name: source.Name, title: title, known: source.Table, leftNull: map[string]bool{}, sqlTypes: map[string]string{}}
	if t.known == nil {
		t.known = pipeline.UnknownTable(t.name, false)
	}
	var rows []*testfile.Node
	t.at = test.Model.At
	if source.Given.Key != nil {
		rows, t.at = source.Given.Value.Items, source.Given.Key.At
	}
	if schema := t.known.Schema; schema != nil && (schema.Incomplete || slices.ContainsFunc(schema.Fields, isUnread)) {
		c.Problems = append(c.Problems, diag.New(testfile.Invalid, t.at, "the contract of %q cannot be read in full", title).WithHelp("`lakepact check` says why"))
		return t
	}
	t.contract.Checks = t.known.Contract.Checks
	for _, known := range t.known.Facts.Columns {
		t.addKnown(known)
	}
	if t.known.Facts.Open {
		t.addNamed(rows, step)
	}
	if guessed := t.settleTypes(rows); len(guessed) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("no contract gives the type of every column of %q, so its values decided: %s", title, english.WordSeries(guessed, "and")))
	}
	if len(t.contract.Columns) == 0 {
		c.Problems = append(c.Problems, diag.New(testfile.Invalid, t.at, "no column of %q is known", title).
			WithHelp("give a row that names them, declare its contract, or run `lakepact lock` beside its catalog"))
	}
	t.addPreferences(test.Subject, step)
	var reader testfile.Reader
	t.rows = reader.Rows(rows, t.contract.Columns, func(*testfile.Node) {}) // The check has seen to the names.
	c.Problems = append(c.Problems, reader.Problems...)
	return t
}

func isUnread(field pipeline.Field) bool { return field.Doubtful || pipeline.Unread(field.Column) }

// addKnown adds a column. Only a declared one refuses a null: what the checker found in the real rows binds no test.
func (t *table) addKnown(known facts.Column) {
	column, isStated := t.known.Contract.Column(known.Name)
	isDeclared := isStated && t.known.Schema != nil
	if !isStated {
		column = contract.Column{Name: known.Name, Nullable: true}
	}
	if t.known.Origin == pipeline.FromFile && !isDeclared {
		column.Nullable, column.Type = true, pipeline.NullableInside(column.Type)
	}
	if !column.Type.Known() || !isDeclared && untyped.In(column.Type) {
		column.Type = pipeline.NullableInside(known.Type)
	}
	_, canBeStored := column.Type.Stored()
	if name, ok := duck.TypeName(column.Type); ok && !canBeStored {
		t.sqlTypes[column.Name] = name
	}
	column.Type = analyzer.TypeInTests(column.Type)
	t.leftNull[column.Name] = column.Nullable && (isDeclared || known.Nulls == facts.MaybeNull || !canBeStored)
	t.contract.Columns = append(t.contract.Columns, column)
	if isStated {
		return
	}
	allowed := contract.Constraint{Kind: contract.Range, Min: known.Values.Min, Max: known.Values.Max}
	if known.Values.Closed {
		allowed = contract.Constraint{Kind: contract.Enum}
		for _, literal := range known.Values.Known {
			allowed.Values = append(allowed.Values, literal.Value)
		}
	}
	t.prefer(column.Name, allowed)
}

// addNamed adds the other columns of a table that is not wholly known: those that the model's inputs and the rows name.
func (t *table) addNamed(rows []*testfile.Node, step *graph.Step) {
	add := func(name string, of contract.Type) {
		if t.position(name) < 0 {
			t.contract.Columns = append(t.contract.Columns, contract.Column{Name: name, Type: of, Nullable: true})
			t.leftNull[name] = true
		}
	}
	for _, projected := range t.projected(step) {
		add(projected.Name, projected.Type)
		t.leftNull[projected.Name] = t.leftNull[projected.Name] && projected.Nullable
	}
	for _, row := range rows {
		for _, pair := range row.Pairs {
			add(pair.Key.Text, contract.Type{})
		}
	}
	for _, read := range step.Reads {
		if read.Table != t.name || read.Input == nil {
			continue
		}
		for _, column := range read.Input.Columns {
			if column.Text != "*" {
				add(column.Text, contract.Type{})
			}
		}
	}
}

func (t *table) projected(step *graph.Step) (columns []contract.Column) {
	for _, read := range step.Reads {
		if read.Table == t.name && read.Projection != nil {
			columns = append(columns, read.Projection.Columns...)
		}
	}
	return columns
}

// settleTypes takes each unknown type from the values, and lists those.
func (t *table) settleTypes(rows []*testfile.Node) (guessed []string) {
	for i, column := range t.contract.Columns {
		if column.Type.Known() && !untyped.In(column.Type) {
			continue
		}
		settled := settle(column.Type, valuesOf(rows, column.Name))
		t.contract.Columns[i].Type = settled
		if !settled.Untyped {
			guessed = append(guessed, fmt.Sprintf("%s is %s", column.Name, settled))
		}
	}
	return guessed
}

// addPreferences spares a test the columns that the model only passes on, or projects, under a stricter contract.
func (t *table) addPreferences(model *analyzer.Checked, step *graph.Step) {
	for _, key := range t.known.Facts.Grain.Keys {
		for _, name := range key.Columns {
			if len(key.Columns) == 1 {
				t.prefer(name, contract.Constraint{Kind: contract.Unique})
			} else if len(pipeline.Keys(t.known.Contract)) == 0 {
				t.prefer(name, contract.Constraint{Kind: contract.PrimaryKey})
			}
		}
	}
	pass := func(name string, stricter contract.Column) {
		for _, constraint := range stricter.Constraints {
			isKey := constraint.Kind == contract.PrimaryKey || constraint.Kind == contract.Unique
			if !isKey {
				t.prefer(name, constraint)
			} else if len(t.known.Facts.Grain.Keys) == 0 {
				t.prefer(name, contract.Constraint{Kind: contract.Unique})
			}
		}
	}
	for _, projected := range t.projected(step) {
		pass(projected.Name, projected)
	}
	for _, made := range pipeline.Spelled(model.Model, model.Schema, model.Inference.Output) {
		declared, _ := step.Contract.Column(made.Name)
		for _, from := range made.Sources {
			if made.Copy && from.Table == t.name {
				pass(from.Column, declared)
			}
		}
	}
}

func (t *table) prefer(name string, constraint contract.Constraint) {
	i := t.position(name)
	if i < 0 || constraint.Fits(t.contract.Columns[i].Type) != nil {
		return
	}
	constraint.Warn = true
	t.contract.Columns[i].Constraints = append(slices.Clip(t.contract.Columns[i].Constraints), constraint)
}
