package frames

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Rule describes a function of columns.
type Rule struct {
	Gives TypeRule
	Nulls NullRule
	Reach Reach
	// Picks means that each value of the result is one of the first operand's.
	Picks bool
	// Values, if it is set, says what is known of the values of a function that computes new ones.
	Values ValueRule
	// Params are its other parameters, as in Operation.Params.
	Params string
}

// TypeRule gives a result's type from the first operand. Nil gives an unknown type.
type TypeRule func(*Column) contract.Type

// NullRule says when a function gives a null.
type NullRule uint8

const (
	UnknownNulls NullRule = iota
	// NullsPass is null exactly where an operand is.
	NullsPass
	// NullsMayGrow is null where an operand is, and perhaps elsewhere.
	NullsMayGrow
	// NoNewNulls has no null if its operands have none.
	NoNewNulls
	NeverNull
	// NeedsValue is null if there is no value to aggregate.
	NeedsValue
	// NeedsTwo is null for fewer than two values.
	NeedsTwo
	// NeedsNeighbour is null in a row that has none before or after it.
	NeedsNeighbour
)

// Reach says which rows a function looks at.
type Reach uint8

const (
	OwnRow Reach = iota
	// Window gives a value for each row, from any rows.
	Window
	Aggregate
	// Resizing gives any number of values.
	Resizing
)

// Site is where a function is applied.
type Site struct {
	Title string
	At    diag.Location
	// MayBeEmpty means that an aggregate gives a row even if there are none to aggregate.
	MayBeEmpty bool
	// Stage is set while an expression is evaluated.
	Stage *Stage
}

// Site is the call as the place where a rule is applied.
func (c *Call) Site() Site { return Site{Title: c.Title(), At: c.At, MayBeEmpty: true} }

// WhyNoType is the cause of a result whose type no rule gives.
func (at Site) WhyNoType() *facts.Cause {
	return Because(at.At, "the type that %s gives here is not known", at.Title)
}

// WhyNoNames is the cause of a result whose columns are named after values.
func (at Site) WhyNoNames() *facts.Cause {
	return Because(at.At, "%s takes its columns from the data", at.Title)
}

// Apply gives the function's result.
func (r Rule) Apply(at Site, operands ...*Column) *Column {
	first, result := operands[0], derived(operands...)
	first.reportDoubts(false)
	if r.Gives != nil {
		result.Type = r.Gives(first)
	}
	if !result.Type.Known() {
		if r.Nulls == NeedsValue && !r.Picks && !first.Type.Kind.IsNumber() {
			r.Nulls = NullsMayGrow // the mean of text may be a null rather than an error
		}
		result.Why = cmp.Or(result.Why, at.WhyNoType())
	}
	if r.Picks && result.Type.Equal(first.Type) {
		result.Values, result.Copy = first.Picked(), first.Copy && len(result.Sources) == 1
		result.Values.Loose = result.Values.Loose || r.Reach != Window && len(first.Values.Known) > 0
	}
	if r.Values != nil && result.Type.Known() {
		result.Values = r.Values(at, result.Type, operands)
	}
	if r.Reach != OwnRow || r.Nulls != NullsPass && r.Nulls != NullsMayGrow {
		result.Needs = nil
	}
	if r.Reach != OwnRow {
		result.gaps, result.formula = nil, unknownFormula()
	}
	if r.Picks && r.Reach == Aggregate {
		result.formula.picked = first.formula
	}
	result = r.Nulls.Apply(at, result, first)
	switch r.Reach {
	case Aggregate:
		result.Extent = OneValue
	case Resizing:
		result.Extent = SomeValues
	case OwnRow, Window:
	}
	return result
}

// Apply sets the nulls of a result. first is its first operand.
func (n NullRule) Apply(at Site, result, first *Column) *Column {
	why := Because(at.At, "whether %s gives a null is not known", at.Title)
	switch n {
	case NullsPass:
		return result
	case NeverNull:
		return result.WithNulls(facts.NeverNull, nil)
	case NoNewNulls:
		if result.Nulls == facts.NeverNull {
			return result
		}
		gaps := result.gaps
		result = result.WithNulls(facts.NullsUnknown, why)
		result.gaps = gaps
		return result
	case NullsMayGrow:
		result.gaps = nil
		if result.Nulls == facts.MaybeNull {
			return result
		}
	case NeedsValue:
		if first.Extent == PerRow && at.MayBeEmpty || first.Extent == SomeValues {
			return result.OrNull(Because(at.At, "%s of no rows is null", at.Title))
		}
		if first.Extent == PerRow || first.Extent == OneValue && !at.MayBeEmpty {
			return result
		}
	case NeedsTwo:
		return result.OrNull(Because(at.At, "%s of fewer than two values is null", at.Title))
	case NeedsNeighbour:
		return result.OrNull(Because(at.At, "%s gives a null where there is no other row to look at", at.Title))
	case UnknownNulls:
	}
	result.gaps = nil
	return result.WithNulls(facts.NullsUnknown, why)
}

// GivesType is the rule whose result has one type, whatever it is given.
func GivesType(t contract.Type) TypeRule { return func(*Column) contract.Type { return t } }

// Gives is the rule of a function whose result is always of one kind.
func Gives(kind contract.Kind) TypeRule { return GivesType(contract.Of(kind)) }

var (
	GivesBool    = Gives(contract.Bool)
	GivesString  = Gives(contract.String)
	GivesInt64   = Gives(contract.Int64)
	GivesFloat64 = Gives(contract.Float64)
	GivesDate    = Gives(contract.Date32)
	Duration     = contract.Type{Kind: contract.Unsupported, Name: "Duration"}
)

// SameAsInput is the rule of a function that keeps its operand's type.
func SameAsInput(c *Column) contract.Type { return c.Type }

// SameIf keeps the types of some kinds, and knows nothing of the others.
func SameIf(accepts func(contract.Kind) bool) TypeRule {
	return func(c *Column) contract.Type {
		if accepts(c.Type.Kind) {
			return c.Type
		}
		return contract.Type{}
	}
}

// ForNumbers gives a kind for integers, and for Float64.
func ForNumbers(kind contract.Kind) TypeRule {
	return func(c *Column) contract.Type {
		if c.Type.Kind.IsInteger() || c.Is(contract.Float64) {
			return contract.Of(kind)
		}
		return contract.Type{}
	}
}

// ListOf is the rule of a function that gathers values into a list.
func ListOf(c *Column) contract.Type {
	return contract.ListOf(contract.Column{Type: c.Type, Nullable: c.Nulls != facts.NeverNull})
}

// ElementOf is the rule of a function that takes values out of a list.
func ElementOf(c *Column) contract.Type {
	if c.Is(contract.List) {
		return c.Type.Fields[0].Type
	}
	return contract.Type{}
}

// NonZero reports whether a divisor is a literal other than zero.
func NonZero(c *Column) bool {
	literal, ok := c.literal()
	f, err := strconv.ParseFloat(literal.Text, 64)
	return ok && err == nil && f != 0
}

// Converted is c cast to t by a cast that fails rather than give a null.
func Converted(c *Column, t contract.Type, at Site) *Column {
	result := derived(c)
	result.Type, result.Why, result.Defaulted = t, nil, false
	if c.Nulls == facts.NullsUnknown {
		result.Why = c.Why
	}
	if !t.Known() {
		result.Why = Because(at.At, "the type that %s is given is not known", at.Title)
	}
	if t.Known() && t.Equal(c.Type) || t.Kind.IsInteger() && c.Type.Kind.IsInteger() {
		result.Values, result.Copy = c.Values, c.Copy
	} else {
		result.Values = RangeOf(ranges.Convert, t, c)
	}
	return result
}

// InZone is the rule of a function that gives a timestamp another zone, or none, and keeps its unit.
func InZone(zone Value) TypeRule {
	return func(c *Column) contract.Type {
		for unit, kinds := range Timestamps {
			if slices.Contains(kinds[:], c.Type.Kind) {
				return TimestampOf(unit, zone)
			}
		}
		return contract.Type{}
	}
}

// Unary is Apply for one operand.
func (r Rule) Unary(at Site, c *Column) *Column { return r.Apply(at, c) }

// RulesByName gives each name its own entry, of a table whose keys hold several. The zero rule knows nothing.
func RulesByName(table map[string]Rule) map[string]Rule {
	rules := map[string]Rule{}
	for names, r := range table {
		for name := range strings.FieldsSeq(names) {
			rules[name] = r
		}
	}
	return rules
}
