package frames

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// column is a column of a frame, or the result of an expression over some. It is
// never changed once it is shared.
type column struct {
	facts.Column
	// id is the same for columns that hold the same value in each row. It is zero
	// for a result that is not in a frame yet.
	id    int
	label *label
	// why says why the type or the nulls are unknown.
	why     *facts.Cause
	backing backing

	// The rest describes a result, and is dropped when it is stored.

	// unnamed stands for any number of columns whose names are not known.
	unnamed bool
	// aliased means that its name is no longer that of its first column.
	aliased bool
	extent  extent
	// weak is a Python number, which takes its width from what it meets.
	weak bool
	// mentions are the ids of the columns that it is computed from.
	mentions []int
	// needs are those that are not null wherever it is not.
	needs []int
	// gaps, if not nil, are those without whose nulls it has none.
	gaps []int
	test *test
	// template is set for a Python string that is known but for some scalars.
	template *template
}

// label follows one name from where it is made, for as long as it is carried along.
type label struct{ input contract.ColumnRef }

// backing is how pandas stores a column, which decides its types and what a null is.
type backing uint8

const (
	unsureBacking backing = iota
	numpyBacked
	arrowBacked
	maskedBacked
	// scalarOrNA is a scalar that may be pd.NA, which makes objects of a NumPy column that it meets.
	scalarOrNA
)

// extent is how many values a result has, given a frame or a group.
type extent uint8

const (
	perRow extent = iota
	single
	// some is any number, perhaps none.
	some
	unsureExtent
)

// mystery is a column of which nothing is known.
func mystery(name string, why *facts.Cause) *column {
	return &column{Column: facts.Column{Name: name}, why: why}
}

// anonymous stands for columns of which not even the names are known.
func anonymous(why *facts.Cause) *column {
	return &column{why: why, unnamed: true, extent: unsureExtent}
}

func (c *column) clone() *column {
	copied := *c
	return &copied
}

func (c *column) is(kind contract.Kind) bool { return c.Type.Kind == kind }

// term is a frame's column as an operand.
func (c *column) term() *column {
	t, self := c.clone(), []int{c.id}
	t.mentions, t.needs, t.gaps = self, self, self
	return t
}

// detached is c without its ties to the rows of a frame.
func (c *column) detached() *column {
	return &column{Column: c.Column, label: c.label, why: c.why, backing: c.backing, unnamed: c.unnamed, extent: c.extent, weak: c.weak}
}

// withType is c after a conversion that keeps its nulls and its meaning.
func (c *column) withType(t contract.Type, why *facts.Cause) *column {
	if t.Equal(c.Type) {
		return c
	}
	d := c.clone()
	if !c.Type.Kind.IsInteger() || !t.Kind.IsInteger() && (!c.weak || t.Kind != contract.Float64 && t.Kind != contract.Decimal) {
		d.Values = facts.Values{}
	}
	d.Type, d.why = t, cmp.Or(c.why, why)
	return d
}

// orNull is c where something may make it null.
func (c *column) orNull(why *facts.Cause) *column {
	d := c.clone()
	if d.gaps = nil; c.Nulls != facts.MaybeNull {
		d.Nulls, d.Cause = facts.MaybeNull, *why
	}
	return d
}

// withNulls is c with its nulls settled one way or left to the run.
func (c *column) withNulls(nulls facts.Nulls, why *facts.Cause) *column {
	if c.Nulls == nulls {
		return c
	}
	d := c.clone()
	d.Nulls, d.Cause, d.gaps, d.why = nulls, facts.Cause{}, nil, cmp.Or(c.why, why)
	return d
}

// blurred keeps only the name of a column whose values may have been replaced.
func (c *column) blurred(why *facts.Cause) *column {
	d := mystery(c.Name, why)
	d.label, d.At, d.Sources = c.label, c.At, c.Sources
	return d
}

// sifted is c after some of its rows are dropped by a condition on it that is not understood.
func (c *column) sifted(why *facts.Cause) *column {
	if c.Nulls == facts.MaybeNull {
		c = c.withNulls(facts.NullsUnknown, why)
	}
	if v := c.Values; !v.Loose && (len(v.Known) > 0 || v.Min != nil || v.Max != nil) {
		c = c.clone()
		c.Values.Loose = true
	}
	return c
}

// literal returns the one value that a column holds.
func (c *column) literal() (contract.Value, bool) {
	if c.extent == single && c.Nulls == facts.NeverNull && c.Values.Closed && len(c.Values.Known) == 1 {
		return c.Values.Known[0].Value, true
	}
	return contract.Value{}, false
}

// asScalar is a Python value as an operand, or nil if it is none.
func asScalar(v value) *column {
	switch v := v.(type) {
	case scalar:
		return v.column
	case constant:
		c := typed(contract.Of(v.kind)).column
		literal, ok := contract.Text(v.text), true
		switch v.kind {
		case contract.Null:
			return c.orNull(cause(v.at, "this is None"))
		case contract.Bool:
			literal = contract.Boolean(v.text == "true")
		case contract.Int64, contract.Float64:
			literal, ok = contract.Number(v.text)
		}
		if _, err := strconv.ParseInt(v.text, 10, 64); v.kind == contract.Int64 && err != nil {
			c.Type = contract.Type{}
		} else if ok {
			c.Values = facts.Only(facts.Literal{Value: literal, At: v.at})
		}
		return c
	}
	return nil
}

// eitherColumn is what holds of a column that is a or b. Its type is known only if they agree.
func eitherColumn(a, b *column) *column {
	if a == b {
		return a
	}
	t := a.Type
	if !t.Equal(b.Type) {
		t = contract.Type{}
	}
	c := mixture(t, a, b)
	c.Name, c.label, c.At, c.unnamed = a.Name, a.label, cmp.Or(a.At, b.At), a.unnamed || b.unnamed || a.Name != b.Name
	if a.id == b.id {
		c.id = a.id
	}
	if a.extent != b.extent {
		c.extent = unsureExtent
	}
	if a.weak != b.weak && t.Kind.IsNumber() {
		c.Type, c.Values = contract.Type{}, facts.Values{}
	}
	return c
}

// mixture is a column of type t, each of whose values comes from one of parts.
func mixture(t contract.Type, parts ...*column) *column {
	c := derived(parts...)
	c.needs, c.gaps, c.weak = nil, nil, true
	all := make([]*facts.Column, len(parts))
	for i, part := range parts {
		cast := part.withType(t, nil).Column
		if part.is(contract.Null) {
			cast.Values, cast.Copy = facts.Only(), true
		}
		all[i], c.weak = &cast, c.weak && part.weak
	}
	if c.Column = facts.Either(all...); !t.Known() {
		c.Values = facts.Values{}
	}
	return c
}

// derived is a result of unknown type that is null exactly where one of its operands is.
func derived(operands ...*column) *column {
	first := operands[0]
	c := &column{label: first.label, unnamed: first.unnamed, aliased: first.aliased, extent: single, gaps: []int{}}
	all, backings := make([]*facts.Column, len(operands)), map[backing]bool{}
	for i, operand := range operands {
		all[i], c.why = &operand.Column, cmp.Or(c.why, operand.why)
		c.mentions, c.needs = union(c.mentions, operand.mentions), union(c.needs, operand.needs)
		if operand.Nulls != facts.NeverNull && operand.gaps == nil {
			c.gaps = nil
		} else if operand.Nulls != facts.NeverNull && c.gaps != nil {
			c.gaps = union(c.gaps, operand.gaps)
		}
		if operand.extent != single && (c.extent == single || operand.extent > c.extent) {
			c.extent = operand.extent
		}
		if !operand.weak || operand.backing == scalarOrNA {
			backings[operand.backing] = true
		}
	}
	switch {
	case backings[unsureBacking] || backings[maskedBacked]:
	case backings[arrowBacked]:
		c.backing = arrowBacked
	case backings[scalarOrNA]:
	default:
		c.backing = numpyBacked
	}
	c.Column = facts.Derived(all...)
	c.Name = first.Name
	return c
}

func union(a, b []int) []int {
	if len(b) == 0 {
		return a
	}
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// named is c under a name that the code spells.
func (in *interpreter) named(c *column, name constant) *column {
	c = c.clone()
	c.Name, c.label, c.unnamed, c.aliased = name.text, &label{}, false, true
	in.noteUse(name, c, true)
	return c
}

// stored is a result as a column of a frame. at is the text that makes it.
func (in *interpreter) stored(c *column, at diag.Location) *column {
	s := &column{Column: c.Column, id: c.id, label: c.label, why: c.why, backing: c.backing}
	if s.id == 0 || s.At.File == "" {
		s.At = at
	}
	if s.id == 0 {
		s.id = in.newID()
	}
	if s.label == nil {
		s.label = &label{}
	}
	return s
}

// renewed is a frame's column after its values have moved to other rows.
func (in *interpreter) renewed(c *column) *column {
	c = c.detached()
	c.id = in.newID()
	return c
}
