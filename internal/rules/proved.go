package rules

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/marker"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// provesConstraint reports whether every value of an output column is certain to keep one of its constraints.
// It is false of a key, which is judged on whole rows.
func provesConstraint(m *Model, c *outputColumn, want contract.Constraint) bool {
	scope := marker.Of(want.Kind).Scope
	switch values := c.values(); {
	case scope == marker.AllRows, !c.fits():
		return false
	case scope == marker.TargetRows && (m.Strategy.Incremental() || want.Table == m.Table):
		return false // The rows that it keeps were made from an earlier version of the target.
	case values.Closed && len(values.Known) == 0:
		return true
	case c.cast == contract.Undecided:
		return false
	case scope == marker.OneValue && valuesKeep(c.judgedType(), values, want):
		return true
	}
	return slices.ContainsFunc(c.made.FoundIn(), func(source contract.ColumnRef) bool { return inputKeeps(m, c, source, want) })
}

// judgedType is the type in which the run judges the column's values.
func (c *outputColumn) judgedType() contract.Type {
	if c.field.Type.Kind == contract.Any {
		return c.made.Type
	}
	return c.field.Type
}

// values gives what is known of the column's values once they have that type.
func (c *outputColumn) values() facts.Values {
	values := c.made.Values
	switch kind := c.made.Type.Kind; {
	case kind == contract.Float32 && c.judgedType().Kind != kind:
		return widened(values)
	case kind >= contract.UInt8 && kind <= contract.UInt128 && values.Min == nil:
		values.Min = new(contract.Int(0))
	}
	return values
}

// widened writes the values of a Float32 as those of a Float64, in which its 0.1 is another number.
func widened(v facts.Values) facts.Values {
	widen := func(value contract.Value) contract.Value {
		narrow, _ := strconv.ParseFloat(value.Text, 32)
		value.Text = strconv.FormatFloat(narrow, 'g', -1, 64)
		return value
	}
	v.Known = slices.Clone(v.Known)
	for i, known := range v.Known {
		v.Known[i].Value = widen(known.Value)
	}
	if v.Min != nil {
		v.Min = new(widen(*v.Min))
	}
	if v.Max != nil {
		v.Max = new(widen(*v.Max))
	}
	return v
}

// valuesKeep reports whether the limits on a column of type t leave no value that breaks a constraint.
func valuesKeep(t contract.Type, v facts.Values, want contract.Constraint) bool {
	switch {
	case !v.Limited():
		return false
	case v.Closed:
		isRead := func(l facts.Literal) bool { _, err := l.Value.Key(t); return err == nil }
		return !slices.ContainsFunc(v.Known, func(l facts.Literal) bool { return !isRead(l) }) && len(breaking(t, v.Known, want)) == 0
	case want.Kind == contract.Range:
		allowed := facts.Between(t, want.Min, want.Max)
		return (want.Min == nil || atMost(t, allowed.Min, v.Min)) && (want.Max == nil || atMost(t, v.Max, allowed.Max))
	case want.Kind == contract.Finite:
		return atMost(t, v.Min, v.Max)
	case want.Kind == contract.Enum:
		bounds := contract.Constraint{Kind: contract.Range, Min: v.Min, Max: v.Max}
		listed, isShort, _ := contract.Column{Type: t, Constraints: []contract.Constraint{bounds}}.Allowed()
		return isShort && len(want.Outside(t, listed)) == 0
	}
	return false
}

// atMost reports whether both values are there, and a is no greater than b.
func atMost(t contract.Type, a, b *contract.Value) bool {
	if a == nil || b == nil {
		return false
	}
	order, ok := contract.Compare(t, *a, *b)
	return ok && order <= 0
}

// breaking returns those of some values of type t that a constraint on single values excludes.
func breaking(t contract.Type, literals []facts.Literal, want contract.Constraint) []contract.Value {
	values := make([]contract.Value, len(literals))
	for i, literal := range literals {
		values[i] = literal.Value
	}
	keeps := func(contract.Value) bool { return true }
	switch want.Kind {
	case contract.Enum, contract.Range:
		return want.Outside(t, values)
	case contract.Length:
		least, most := sizes(want)
		keeps = func(v contract.Value) bool {
			size := len(v.Text)
			if t.Kind == contract.String {
				size = utf8.RuneCountInString(v.Text)
			}
			return float64(size) >= least && float64(size) <= most
		}
	case contract.Pattern:
		if pattern, err := want.Regexp(); err == nil {
			keeps = func(v contract.Value) bool { return pattern.MatchString(v.Text) }
		}
	case contract.Finite, contract.Unique, contract.PrimaryKey, contract.References:
	}
	return slices.DeleteFunc(values, func(v contract.Value) bool { return v.Kind != contract.TextValue || keeps(v) })
}

// sizes gives the bounds of a Length.
func sizes(c contract.Constraint) (least, most float64) {
	most = math.Inf(1)
	if c.Min != nil {
		least, _ = strconv.ParseFloat(c.Min.Text, 64)
	}
	if c.Max != nil {
		most, _ = strconv.ParseFloat(c.Max.Text, 64)
	}
	return least, most
}

// inputKeeps reports whether an input's column, which has each value of c, is known to keep a constraint.
// A model may read one table several times, and then each reading must.
func inputKeeps(m *Model, c *outputColumn, source contract.ColumnRef, want contract.Constraint) bool {
	isRead := false
	for i := range m.Needs {
		need := &m.Needs[i]
		if need.Reference != nil || need.Found == nil || need.Found.Name != source.Table {
			continue
		}
		have, _ := need.Found.Facts.Column(source.Column)
		isFloatAlike := !have.Type.Kind.IsFloat() || want.Kind == contract.Finite || have.Type.Equal(c.judgedType())
		if need.Itself || !facts.MatchExactly(have.Type, c.made.Type) || !isFloatAlike || !m.readingKeeps(need, source.Column, c.judgedType(), want) {
			return false
		}
		isRead = true
	}
	return isRead
}

// readingKeeps reports whether a column that the model reads, held as type t, keeps a constraint.
func (m *Model) readingKeeps(n *Need, column string, t contract.Type, want contract.Constraint) bool {
	isCurrent := n.Input == nil || n.Input.Ref.Text == "" && !n.Input.Connector
	if n.Input != nil && n.Input.Projection != nil {
		if field := n.Input.Projection.Field(column); field != nil && implies(field.Column, t, want) {
			return true // The run validates a projection as it reads.
		}
	}
	declared, _ := n.Found.Contract.Column(column)
	switch {
	case want.Kind != contract.References:
		return implies(declared, t, want)
	case !isCurrent:
		return false
	case n.Found.Name == want.Table && column == want.Column:
		return true
	}
	// A table from an earlier run was validated against the target as it was then.
	isRemade := n.Found.Origin == pipeline.FromFile || n.Found.Model != nil && !n.Found.Model.Strategy.Incremental()
	return isRemade && implies(declared, t, want) && m.Project.Makes(n.Found.Name)
}

// implies reports whether the enforced constraints of a column leave no value that breaks another.
func implies(have contract.Column, t contract.Type, want contract.Constraint) bool {
	least, most := 0.0, math.Inf(1)
	for _, c := range have.Constraints {
		switch {
		case c.Warn:
		case c.Kind == contract.Enum && want.Kind != contract.References:
			literals := make([]facts.Literal, len(c.Values))
			for i, value := range c.Values {
				literals[i].Value = value
			}
			if valuesKeep(t, facts.Only(literals...), want) {
				return true
			}
		case c.Kind == contract.Range:
			if valuesKeep(t, facts.Between(have.Type, c.Min, c.Max), want) {
				return true
			}
		case c.Kind == contract.Length:
			from, to := sizes(c)
			least, most = max(least, from), min(most, to)
		case c.Kind == want.Kind && c.Pattern == want.Pattern && c.Table == want.Table && c.Column == want.Column:
			return true
		}
	}
	from, to := sizes(want)
	return want.Kind == contract.Length && least >= from && most <= to
}
