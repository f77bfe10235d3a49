package rules

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Proofs says what is certain to hold of a contract, besides its columns' types and nullability.
type Proofs struct {
	Constraints int
	// Tests has positions among the tests of a dbt table.
	Tests []int
}

// CountConstraints counts those of a schema's own columns, its primary key as one, its row checks and its least number of rows.
func CountConstraints(schema *pipeline.Schema) (n int) {
	primary := 0
	for i := range schema.Fields {
		for _, constraint := range schema.Fields[i].Constraints {
			if constraint.Kind == contract.PrimaryKey {
				primary = 1
			} else {
				n++
			}
		}
	}
	if schema.MinRows > 0 {
		n++
	}
	return n + primary + len(schema.Checks)
}

// provedConstraints counts as CountConstraints does.
func (o *output) provedConstraints(m *Model) (n int) {
	for i := range o.declared {
		c := &o.declared[i]
		for _, constraint := range c.field.Constraints {
			switch constraint.Kind {
			case contract.PrimaryKey:
				if key := o.schema.Contract().PrimaryKey(); key[0] == c.field.Name && o.provesKey(m, key, true) {
					n++
				}
			case contract.Unique:
				if o.provesKey(m, []string{c.field.Name}, false) {
					n++
				}
			default:
				if provesConstraint(m, c, constraint) {
					n++
				}
			}
		}
	}
	for _, check := range m.Body.Checks {
		if check.Proved {
			n++
		}
	}
	return n
}

// provesKey is false for a table that keeps earlier rows, which the new ones may repeat.
func (o *output) provesKey(m *Model, names []string, required bool) bool {
	for _, name := range names {
		i := slices.IndexFunc(o.declared, func(c outputColumn) bool { return c.field.Name == name })
		if i < 0 || !o.declared[i].keepsValuesApart() || required && o.declared[i].made.Nulls != facts.NeverNull {
			return false
		}
	}
	isProved := func(key facts.KeyVerdict) bool { return key.Proved && slices.Equal(key.Columns, names) }
	isWithin := func(key facts.Key) bool {
		return !slices.ContainsFunc(key.Columns, func(name string) bool { return !slices.Contains(names, name) })
	}
	return !m.Strategy.Incremental() && (slices.ContainsFunc(m.Body.Keys, isProved) || slices.ContainsFunc(m.Body.Output.Grain.Keys, isWithin))
}

// keepsValuesApart is false of a cast that may round.
func (c *outputColumn) keepsValuesApart() bool {
	return c.cast < contract.Checked || c.cast == contract.Checked && !c.field.Type.Kind.IsFloat()
}
