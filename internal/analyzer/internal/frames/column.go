package frames

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Column is a column of a frame, or the result of an expression over some. It is
// never changed once it is shared.
type Column struct {
	facts.Column
	// ID is the same for columns that hold the same value in each row. It is zero
	// for a result that is not in a frame yet.
	ID    int
	Label *Label
	// Why says why the type or the nulls are unknown.
	Why     *facts.Cause
	Storage Storage
	// Coded means that its text may be held as codes, which a library may count as another type.
	Coded   bool
	formula *formula
	// Beneath is the kind that its values had before a library stored them as some type that is not known.
	Beneath contract.Kind
	// unmatched is read through nullIn.
	unmatched []*unmatched

	// The rest describes a result, and is dropped when it is stored.

	// Unnamed stands for any number of columns whose names are not known.
	Unnamed bool
	// Optional narrows Unnamed to either no column or one that has its Name. With no Name, it is none of the frame's known columns.
	Optional bool
	// Aliased means that its name is no longer that of its first column.
	Aliased bool
	Extent  Extent
	// Weak is a Python number, which takes its width from what it meets.
	Weak bool
	// Defaulted is made only of such numbers and has been given a width, which the library may still change.
	Defaulted bool
	// Mentions are the IDs of the columns that it is computed from.
	Mentions []int
	// Needs are those that are not null wherever it is not.
	Needs []int
	// gaps, if not nil, are those without whose nulls it has none.
	gaps []int
	Test *Test
	// doubts are reported once a condition is used.
	doubts []doubt
	// template is set for a Python string that is known but for some scalars.
	template *template
}

// Label follows one name from where it is made, for as long as it is carried along.
type Label struct {
	input contract.ColumnRef
	// origin is where the code makes it, if it does.
	origin diag.Location
	// fields are those of annotations that it comes from or goes to. Only an editor asks for them.
	fields []diag.Location
	// IsNumber means that the name is the number which a library gives a column that has none.
	IsNumber bool
}

// Storage is how a column is stored, in a library that has several ways, which decides its types and what a null is.
type Storage uint8

const (
	UnknownStorage Storage = iota
	// PlainStorage is an array with no place for nulls but among its values.
	PlainStorage
	ArrowStorage
	MaskedStorage
	// NullableScalar is a scalar that may be null, which makes objects of a plain column that it meets.
	NullableScalar
)

// Extent is how many values a result has, given a frame or a group.
type Extent uint8

const (
	PerRow Extent = iota
	OneValue
	// SomeValues is any number, perhaps none.
	SomeValues
	UnknownExtent
)

// UnknownColumn is a column of which nothing is known.
func UnknownColumn(name string, why *facts.Cause) *Column {
	return &Column{Column: facts.Column{Name: name}, Why: why}
}

// UnknownColumns stands for columns of which not even the names are known.
func UnknownColumns(why *facts.Cause) *Column {
	return &Column{Why: why, Unnamed: true, Extent: UnknownExtent}
}

// Clone returns a copy that may be changed.
func (c *Column) Clone() *Column {
	copied := *c
	return &copied
}

// Is reports whether c's type is of a kind.
func (c *Column) Is(kind contract.Kind) bool { return c.Type.Kind == kind }

// AsOperand is a frame's column as an operand.
func (c *Column) AsOperand() *Column {
	t, self := c.Clone(), []int{c.ID}
	t.Mentions, t.Needs, t.gaps = self, self, self
	return t
}

// Detached is c without its ties to the rows of a frame.
func (c *Column) Detached() *Column {
	return &Column{Column: c.Column, Label: c.Label, Why: c.Why, Beneath: c.Beneath, Storage: c.Storage, Coded: c.Coded, Unnamed: c.Unnamed, Extent: c.Extent, Weak: c.Weak, Defaulted: c.Defaulted}
}

// WithType is c after a conversion that keeps its nulls and its meaning.
func (c *Column) WithType(t contract.Type, why *facts.Cause) *Column {
	if t.Equal(c.Type) {
		return c
	}
	d := c.Clone()
	if !c.Type.Kind.IsInteger() || !t.Kind.IsInteger() && (!c.Weak || t.Kind != contract.Float64 && t.Kind != contract.Decimal) {
		d.Values = facts.Values{}
	}
	d.Type, d.Why, d.formula = t, cmp.Or(c.Why, why), c.formulaAs(t)
	return d
}

// OrNull is c where something may make it null.
func (c *Column) OrNull(why *facts.Cause) *Column {
	d := c.Clone()
	d.gaps, d.formula = nil, c.blurred()
	if c.Nulls != facts.MaybeNull {
		d.Nulls, d.Cause = facts.MaybeNull, *why
	}
	return d
}

// WithNulls is c with its nulls settled one way or left to the run.
func (c *Column) WithNulls(nulls facts.Nulls, why *facts.Cause) *Column {
	if c.Nulls == nulls {
		return c
	}
	d := c.Clone()
	d.Nulls, d.Cause, d.gaps, d.Why = nulls, facts.Cause{}, nil, cmp.Or(c.Why, why)
	return d
}

// WithUnknownValues keeps only the name of a column whose values may have been replaced.
func (c *Column) WithUnknownValues(why *facts.Cause) *Column {
	d := UnknownColumn(c.Name, why)
	d.Label, d.At, d.Sources = c.Label, c.At, c.Sources
	return d
}

// Filtered is c after some of its rows are dropped by a condition on it that is not understood.
func (c *Column) Filtered(why *facts.Cause) *Column {
	if c.Nulls == facts.MaybeNull {
		c = c.WithNulls(facts.NullsUnknown, why)
	}
	if v := c.Values; !v.Loose && (v.HasEvidence() || v.Min != nil || v.Max != nil) {
		c = c.Clone()
		c.Values.Loose = true
	}
	return c
}

// literal returns the one value that a column holds.
func (c *Column) literal() (contract.Value, bool) {
	if c.Extent == OneValue && c.Nulls == facts.NeverNull && c.Values.Closed && len(c.Values.Known) == 1 {
		return c.Values.Known[0].Value, true
	}
	return contract.Value{}, false
}

// AsScalar is a Python value as an operand, or nil if it is none.
func AsScalar(v Value) *Column {
	switch v := v.(type) {
	case Scalar:
		return v.Column
	case Constant:
		c := ScalarOf(contract.Of(v.Kind)).Column
		literal, ok := contract.Text(v.Text), true
		switch v.Kind {
		case contract.Null:
			return c.OrNull(Because(v.At, "this is None"))
		case contract.Bool:
			literal = contract.Boolean(v.Text == "true")
		case contract.Int64, contract.Float64:
			literal, ok = contract.Number(v.Text)
		}
		if _, err := strconv.ParseInt(v.Text, 10, 64); v.Kind == contract.Int64 && err != nil {
			c.Type = contract.Type{}
		} else if ok {
			c.Values = facts.Only(facts.Literal{Value: literal, At: v.At})
		}
		return c
	}
	return nil
}

// Missing is a null that no code spells, which takes the place of a value that is not there.
func Missing(why *facts.Cause) *Column {
	return AsScalar(pyconst.None).WithNulls(facts.NeverNull, nil).OrNull(why)
}

// eitherColumn is what holds of a column that is a or b. Its type is known only if they agree.
func eitherColumn(a, b *Column) *Column {
	if a == b {
		return a
	}
	t := a.Type
	if !t.Equal(b.Type) {
		t = contract.Type{}
	}
	c := Mixture(t, a, b)
	c.Name, c.Label, c.At, c.Unnamed = a.Name, a.Label, cmp.Or(a.At, b.At), a.Unnamed || b.Unnamed || a.Name != b.Name
	c.Optional = false
	if a.ID == b.ID {
		c.ID = a.ID
	}
	if a.formula == b.formula {
		c.formula = a.formula
	}
	if a.Extent != b.Extent {
		c.Extent = UnknownExtent
	}
	if a.Weak != b.Weak && t.Kind.IsNumber() {
		c.Type, c.Values = contract.Type{}, facts.Values{}
	}
	return c
}

// Mixture is a column of type t, each of whose values comes from one of parts.
func Mixture(t contract.Type, parts ...*Column) *Column {
	c := derived(parts...)
	c.Needs, c.gaps, c.Weak = nil, nil, true
	all := make([]*facts.Column, len(parts))
	for i, part := range parts {
		cast := part.WithType(t, nil).Column
		if !part.Is(contract.Null) && !part.Type.Equal(t) {
			cast.Type = pipeline.NullableInside(t)
		}
		if part.Is(contract.Null) {
			cast.Values, cast.Copy = facts.Only(), true
		}
		all[i], c.Weak = &cast, c.Weak && part.Weak
	}
	c.Column = facts.Either(all...)
	if !t.Known() {
		c.Values = facts.Values{}
	}
	return c
}

// derived is a result of unknown type that is null exactly where one of its operands is.
func derived(operands ...*Column) *Column {
	first := operands[0]
	c := &Column{Label: first.Label, Unnamed: first.Unnamed, Optional: first.Optional, Aliased: first.Aliased, Extent: OneValue, gaps: []int{}}
	c.Defaulted = slices.ContainsFunc(operands, func(o *Column) bool { return o.Defaulted }) &&
		!slices.ContainsFunc(operands, func(o *Column) bool { return !o.Defaulted && !o.Weak })
	all, storages := make([]*facts.Column, len(operands)), map[Storage]bool{}
	for i, operand := range operands {
		all[i], c.Why = &operand.Column, cmp.Or(c.Why, operand.Why)
		c.Coded = c.Coded || operand.Coded
		c.Mentions, c.Needs = union(c.Mentions, operand.Mentions), union(c.Needs, operand.Needs)
		if operand.Nulls != facts.NeverNull && operand.gaps == nil {
			c.gaps = nil
		} else if operand.Nulls != facts.NeverNull && c.gaps != nil {
			c.gaps = union(c.gaps, operand.gaps)
		}
		if operand.Extent != OneValue && (c.Extent == OneValue || operand.Extent > c.Extent) {
			c.Extent = operand.Extent
		}
		if !operand.Weak || operand.Storage == NullableScalar {
			storages[operand.Storage] = true
		}
	}
	switch {
	case storages[UnknownStorage] || storages[MaskedStorage]:
	case storages[ArrowStorage]:
		c.Storage = ArrowStorage
	case storages[NullableScalar]:
	default:
		c.Storage = PlainStorage
	}
	c.Column, c.unmatched = facts.Derived(all...), nullInAny(operands)
	c.Name, c.formula = first.Name, formulaOf(operands...)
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

// Named is c under a name that the code spells.
func (in *Interpreter) Named(c *Column, name Constant) *Column {
	c = c.Clone()
	c.Name, c.Label, c.Unnamed, c.Aliased = name.Text, &Label{origin: name.At}, false, true
	in.noteUse(name, c, true)
	return c
}

// Stored is a result as a column of a frame. at is the text that makes it.
func (in *Interpreter) Stored(c *Column, at diag.Location) *Column {
	s := &Column{Column: c.Column, ID: c.ID, Label: c.Label, Why: c.Why, Beneath: c.Beneath, Storage: c.Storage, Coded: c.Coded, formula: c.storedFormula(), unmatched: c.nullIn()}
	c.reportDoubts(false)
	if s.ID == 0 || s.At.File == "" {
		s.At = at
	}
	if s.ID == 0 {
		s.ID = in.newID()
	}
	if s.Label == nil {
		s.Label = &Label{}
	}
	return s
}

// StoredAll is Stored for results that each know the text that makes them.
func (in *Interpreter) StoredAll(results []*Column) []*Column {
	return MapColumns(results, func(c *Column) *Column { return in.Stored(c, c.At) })
}

// Overwritten is a frame's column after any of its values may have been replaced.
func (in *Interpreter) Overwritten(c *Column, why *facts.Cause) *Column {
	return in.Stored(c.WithUnknownValues(why), c.At)
}

// givenColumn is a column of a frame that the code is given, which is tied to no other.
func (in *Interpreter) givenColumn(given facts.Column) *Column {
	return &Column{Column: given, ID: in.newID(), formula: newColumnFormula(given.Name), Label: &Label{}}
}

// Renewed is a frame's column after its values have moved to other rows.
func (in *Interpreter) Renewed(c *Column) *Column {
	c = c.Detached()
	c.ID, c.formula = in.newID(), newColumnFormula(c.Name)
	return c
}

// MapColumns applies f to each column.
func MapColumns(columns []*Column, f func(*Column) *Column) []*Column {
	return (&Shape{Columns: columns}).MapColumns(f).Columns
}

// RenamedTo is c under a name that the code does not spell.
func RenamedTo(name string, c *Column) *Column {
	c = c.Clone()
	c.Name, c.Label, c.Unnamed, c.Aliased = name, nil, false, true
	return c
}
