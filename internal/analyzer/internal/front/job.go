package front

import (
	"slices"
	"sync"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

// Job is a model whose code is to be followed.
type Job struct {
	*Model
	// Tables has what was found for each of the Needs, or nil.
	Tables []*View
	// Detail asks for the places where it names columns, and Steps for facts.Inference.Steps.
	Detail, Steps bool
	// Plain is set for code that is no model, and Model then has only its names and places.
	Plain *pipeline.Function
	Outcome
	// Transient means that the outcome reflects trouble in the engine, which may not recur.
	Transient bool
	// Cheap means that finding the outcome costs little more than reading it from the cache would.
	Cheap bool
}

// JobFor asks for some code of a file that is no model to be followed.
func JobFor(f *File, function *pipeline.Function) *Job {
	declared := &pipeline.Model{Name: function.Name, Function: function.Name, File: f.Path, Language: source.Python, Whole: function.Whole}
	return &Job{Model: &Model{Model: declared, Source: f}, Plain: function}
}

// Outcome is the costly part of checking a model, which the cache keeps.
type Outcome struct {
	Body facts.Inference
	// Filters has an entry for each input, if any has a filter.
	Filters   []facts.Inference
	Overwrite facts.Inference
	// Parameters are the $names in its query and its filters.
	Parameters     []pipeline.Name
	VolatileFilter bool
	// UnknownParameter means that it uses a parameter which is not declared.
	UnknownParameter bool
	// Supposed is as in pipeline.Table.
	Supposed bool
}

// Filtered gives the facts of an input's table after its filter.
func (j *Job) Filtered(input int, table *View) facts.Table {
	if input < len(j.Filters) && j.Inputs[input].Filter.Text != "" && !j.Inputs[input].Connector {
		return j.Filters[input].Output
	}
	return table.Facts
}

// Output is the model's table, given its inference. One whose code has a fault is known only as far as it is declared.
func (j *Job) Output() *pipeline.Table {
	if len(j.Body.Problems) > 0 || j.Broken {
		table := pipeline.ModelTable(j.Table, j.Model.Model, j.Schema, facts.Unknown())
		table.Excused = true
		return table
	}
	table := pipeline.ModelTable(j.Table, j.Model.Model, j.Schema, j.Body.Output)
	table.Excused = table.Excused || j.Excused()
	isSupposed := func(input *View) bool { return input != nil && input.Supposed }
	table.Supposed = j.Listing != nil && !j.Listing.Enforced && (j.Supposed || slices.ContainsFunc(j.Tables, isSupposed))
	return table
}

// Excused reports whether an input is unknown for a reason that has been given.
func (j *Job) Excused() bool {
	for i, input := range j.Tables[:j.Reads] {
		if input == nil && !j.Needs[i].Optional || input != nil && input.Excused {
			return true
		}
	}
	return j.Dynamic != "" || j.UnknownParameter || slices.ContainsFunc(j.Filters, func(f facts.Inference) bool { return len(f.Problems) > 0 })
}

// View is a table with what is derived from it on demand.
type View struct {
	*pipeline.Table
	// Key changes whenever a reader's inference could.
	Key func() Key
	// Columns is its SQL column list, and the columns in it whose type is made up.
	Columns func() (list string, untyped []string)
	// Quarantine is nil unless the table's model sets rows aside.
	Quarantine func() *View
}

// NewView takes a key for the table's facts if one is at hand, since hashing them is slower.
func NewView(t *pipeline.Table, key Key) *View {
	var quarantine func() *View
	if t.Model != nil && t.Model.Quarantine != "" {
		quarantine = sync.OnceValue(func() *View { return NewView(pipeline.QuarantineTable(t), Key{}) })
	}
	return &View{
		Table: t, Quarantine: quarantine,
		Key: sync.OnceValue(func() Key {
			if key == (Key{}) {
				key = KeyOfValue(t.Facts)
			}
			parts := []string{t.Name, string(key[:])}
			for _, check := range t.Contract.Checks {
				parts = append(parts, check.Condition)
			}
			return KeyOf(parts...)
		}),
		Columns: sync.OnceValues(func() (string, []string) {
			columns := make([]contract.Column, len(t.Facts.Columns))
			for i := range columns {
				columns[i] = contract.Column{Name: t.Facts.Columns[i].Name, Type: t.Facts.Columns[i].Type}
			}
			return duck.ColumnList(columns)
		}),
	}
}

// listing is nil unless the model is dbt's.
func (j *Job) listing() *pipeline.Listing {
	if j.Model == nil || j.Model.Model == nil {
		return nil
	}
	return j.Listing
}

// HasConstraints reports whether the model's contract has any on a column, or a row check.
func (j *Job) HasConstraints() bool {
	if l := j.listing(); l != nil {
		return len(l.Tests) > 0
	}
	isConstrained := func(f pipeline.Field) bool { return len(f.Constraints) > 0 }
	return j.Model != nil && j.Schema != nil && (len(j.Schema.Checks) > 0 || slices.ContainsFunc(j.Schema.Fields, isConstrained))
}

// DeclaredKeys lists the keys of the model's contract.
func (j *Job) DeclaredKeys() [][]string {
	if l := j.listing(); l != nil {
		return l.Keys()
	}
	if !j.HasConstraints() {
		return nil
	}
	return pipeline.Keys(j.Schema.Contract())
}

// NeedsGrain reports whether anything depends on the keys of the model's rows.
func (j *Job) NeedsGrain() bool {
	isClosed := func(input *View) bool { return input != nil && input.Facts.Grain.Closed }
	isKey := func(f pipeline.Field) bool { return f.Has(contract.PrimaryKey) || f.Has(contract.Unique) }
	return j.Detail || j.Model == nil || j.Inferred() || slices.ContainsFunc(j.Tables, isClosed) || slices.ContainsFunc(j.Schema.Fields, isKey)
}

// WithChecks gives the model's contract if that has row checks, and otherwise an empty one.
func (j *Job) WithChecks() contract.Contract {
	if l := j.listing(); l != nil {
		return contract.Contract{Checks: l.RowChecks()}
	}
	if j.Model == nil || j.Schema == nil || len(j.Schema.Checks) == 0 {
		return contract.Contract{}
	}
	return j.Schema.Contract()
}
