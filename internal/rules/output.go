package rules

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// output is what a model makes, beside what its contract declares.
type output struct {
	Verdict
	// schema allows any column if the model has no contract.
	schema *pipeline.Schema
	// columns are the inferred ones under their declared names. Open means that there may be others.
	columns []facts.Column
	open    bool
	byName  map[string]*facts.Column
	// declared has the fields that the output is seen to have, and absent those that it is seen to lack.
	declared []outputColumn
	absent   []*pipeline.Field
	// undeclared has the first column of each other name.
	undeclared []*facts.Column
	// slips maps some of those names to the absent one that each was meant to be.
	slips map[string]string
}

// outputColumn is a declared column, with the inferred one of its name.
type outputColumn struct {
	field *pipeline.Field
	made  *facts.Column
	cast  contract.Verdict
}

func (c *outputColumn) fits() bool { return c.cast != contract.Refused }

// mayBeIgnored reports whether a value that breaks the contract fails nothing: its row is set aside,
// or may be one that deletes its key, of which only the key counts.
func (c *outputColumn) mayBeIgnored(m *Model) bool {
	return m.Quarantine != "" || m.DeleteWhen.Text != "" && !c.field.Has(contract.PrimaryKey)
}

func (o *output) facts() facts.Table { return facts.Table{Columns: o.columns, Open: o.open} }

func outputOf(m *Model) *output {
	o := &output{schema: m.Schema, columns: pipeline.Spelled(m.Model, m.Schema, m.Body.Output), open: m.Body.Output.Open}
	if o.schema == nil {
		o.schema = &pipeline.Schema{AllowExtra: true}
	}
	o.byName, o.declared = pipeline.ByName(o.columns), make([]outputColumn, 0, len(o.schema.Fields))
	isDeclared := make(map[string]bool, len(o.schema.Fields))
	for i := range o.schema.Fields {
		field := &o.schema.Fields[i]
		isDeclared[field.Name] = true
		switch made := o.byName[field.Name]; {
		case made == nil && o.open:
			o.Unseen = append(o.Unseen, field.Name)
		case made == nil:
			o.absent = append(o.absent, field)
		case !pipeline.Unread(field.Column):
			o.add(outputColumn{field, made, contract.Cast(made.Type, field.Type)})
		}
	}
	for i := range o.columns {
		if c := &o.columns[i]; !isDeclared[c.Name] && o.byName[c.Name] == c {
			o.undeclared = append(o.undeclared, c)
		}
	}
	return o
}

// add counts a column as proved, or notes what keeps it from being so.
func (o *output) add(c outputColumn) {
	o.declared = append(o.declared, c)
	switch required := !c.field.Nullable; {
	case !c.fits():
	case c.cast == contract.Undecided:
		o.Unseen = append(o.Unseen, c.field.Name)
	case required && c.made.Nulls == facts.NullsUnknown:
		o.Unproved = append(o.Unproved, c.made)
	case c.cast < contract.Checked && (!required || c.made.Nulls == facts.NeverNull) && !c.made.Infinite && keepsInside(c.made.Type, c.field.Type):
		o.Proved++
	}
}

// keepsInside reports whether each part that a declared type requires is known to hold no null.
func keepsInside(made, declared contract.Type) bool {
	return made.Kind == contract.Null || !slices.ContainsFunc(declared.Fields, func(part contract.Column) bool {
		have, found := pipeline.PartAt(made, []string{part.Name})
		isRequired := !part.Nullable && (declared.Kind != contract.Map || part.Name != "key")
		return isRequired && (!found || have.Nullable) || !keepsInside(have.Type, part.Type)
	})
}

// toStore gives the columns that would be stored, each placed: the declared ones, and any others that the schema allows.
func (o *output) toStore(m *Model) (columns []facts.Column) {
	for _, field := range o.schema.Fields {
		columns = append(columns, facts.Column{Name: field.Name, Type: field.Type, At: field.At})
	}
	for _, c := range o.undeclared {
		if o.schema.AllowExtra {
			columns = append(columns, facts.Column{Name: c.Name, Type: c.Type, At: m.placeOf(c)})
		}
	}
	return columns
}

// reportNames reports the names that a stored table cannot have: those that clash, or else the others.
func (o *output) reportNames(m *Model, rule diag.Rule, clashes bool) {
	if !m.Materialized() {
		return
	}
	placed := o.toStore(m)
	columns := make([]contract.Column, len(placed))
	for i, c := range placed {
		columns[i] = contract.Column{Name: c.Name, Type: c.Type}
	}
	for _, fault := range colname.Faults(columns) {
		if fault.Clash == clashes {
			c := placed[fault.Column]
			m.report(diag.New(rule, c.At, "%s", fault.Problem).WithHelp("%s", fault.Advice).About(c.Name))
		}
	}
}
