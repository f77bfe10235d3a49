package contract

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/marker"
)

// MismatchKind says how a column falls short of what a reader needs.
type MismatchKind string

// The ways in which a column can fall short.
const (
	MissingColumn    MismatchKind = "missing"
	WrongType        MismatchKind = "type"
	MayBeNull        MismatchKind = "nullable"
	WeakerConstraint MismatchKind = "constraint"
)

// Mismatch is one reason why a contract is not a subtype of another.
type Mismatch struct {
	Kind MismatchKind `json:"kind"`
	// Column is the top-level column concerned.
	Column string `json:"column"`
	// Detail is a clause that follows the column's name: "is String, not Int64".
	Detail string `json:"detail"`
}

func (m Mismatch) String() string { return fmt.Sprintf("column %q %s", m.Column, m.Detail) }

// Satisfies returns why a table that keeps have cannot be read as want: want
// may leave columns out, widen types and allow more. No mismatch means that
// have is a subtype of want, as far as declarations tell. What have leaves open
// (an unknown type, no Enum or Range at all) is for the values to decide, and is
// no mismatch.
func Satisfies(have, want Contract) []Mismatch {
	var out []Mismatch
	columns := byName(have.Columns)
	for _, wanted := range want.Columns {
		if column, ok := columns[wanted.Name]; ok {
			out = append(out, column.Satisfies(wanted)...)
		} else if !have.AllowExtra {
			out = append(out, Mismatch{MissingColumn, wanted.Name, "is missing"})
		}
	}
	return out
}

// Satisfies is the package's Satisfies for one column.
func (c Column) Satisfies(want Column) []Mismatch {
	if verdict := Cast(c.Type, want.Type); want.Type.Kind != Any && (verdict == Refused || verdict == Checked) {
		return []Mismatch{{WrongType, want.Name, fmt.Sprintf("is %s, not %s", c.Type, want.Type)}}
	}
	var out []Mismatch
	c.walkWith(want, "", func(have, wanted Column, where string) {
		if have.Nullable && !wanted.Nullable {
			out = append(out, Mismatch{MayBeNull, want.Name, "may be null" + where})
		}
		for _, constraint := range wanted.Constraints {
			if excess := have.exceeds(constraint); excess != "" && !constraint.Warn {
				out = append(out, Mismatch{WeakerConstraint, want.Name,
					fmt.Sprintf("may hold %s%s, which %s excludes", excess, where, constraint.Abridged())})
			}
		}
	})
	return out
}

// walkWith visits each pair of matching parts of two columns.
func (c Column) walkWith(other Column, path string, visit func(a, b Column, where string)) {
	where := ""
	if path != "" {
		where = " in " + path
	}
	visit(c, other, where)
	if c.Type.Kind != other.Type.Kind {
		return
	}
	fields := byName(c.Type.Fields)
	for _, field := range other.Type.Fields {
		if mine, ok := fields[field.Name]; ok {
			mine.walkWith(field, strings.TrimPrefix(path+"."+field.Name, "."), visit)
		}
	}
}

// Allowed gathers the column's enforced Enum and Range constraints: the values
// that it can hold, if they can be listed, and its tightest bounds.
func (c Column) Allowed() (values []Value, listed bool, bounds Constraint) {
	bounds.Kind = Range
	for _, constraint := range c.Constraints {
		switch {
		case constraint.Warn:
		case constraint.Kind == Enum && !listed:
			values, listed = constraint.Values, true
		case constraint.Kind == Range:
			if bounds.Min == nil || before(c.Type, bounds.Min, constraint.Min) {
				bounds.Min = constraint.Min
			}
			if bounds.Max == nil || before(c.Type, constraint.Max, bounds.Max) {
				bounds.Max = constraint.Max
			}
		}
	}
	if !listed {
		values, listed = wholeNumbers(c.Type, bounds)
	}
	for _, constraint := range c.Constraints {
		if !constraint.Warn && listed {
			outside := make(map[Value]bool)
			for _, value := range constraint.Outside(c.Type, values) {
				outside[value] = true
			}
			values = slices.DeleteFunc(slices.Clone(values), func(v Value) bool { return outside[v] })
		}
	}
	return values, listed, bounds
}

// wholeNumbers lists a short range of integers, so that it can be held against an Enum.
func wholeNumbers(t Type, bounds Constraint) ([]Value, bool) {
	const most = 20_000
	if !t.Kind.IsInteger() || bounds.Min == nil || bounds.Max == nil {
		return nil, false
	}
	low, high := step(t, *bounds.Min, true), step(t, *bounds.Max, false)
	if low == nil || high == nil || !low.IsInt64() || !high.IsInt64() || new(big.Int).Sub(high, low).Cmp(big.NewInt(most)) > 0 {
		return nil, false
	}
	var values []Value
	for n := range high.Int64() - low.Int64() + 1 {
		values = append(values, Int(low.Int64()+n))
	}
	return values, true
}

// step rounds a bound up or down to a whole number.
func step(t Type, v Value, up bool) *big.Int {
	r, err := v.Ordinal(t)
	if err != nil {
		return nil
	}
	n := new(big.Int).Div(r.Num(), r.Denom())
	if up && !r.IsInt() {
		n.Add(n, big.NewInt(1))
	}
	return n
}

// exceeds describes the values that c's own Enum or Range allows and want does
// not, or returns "".
func (c Column) exceeds(want Constraint) string {
	if marker.Of(want.Kind).Implied != marker.ByValues {
		return ""
	}
	values, listed, bounds := c.Allowed()
	switch {
	case listed:
		return ListValues(want.Outside(c.Type, values))
	case bounds.Min == nil && bounds.Max == nil:
		return ""
	case want.Kind == Enum:
		if bounds.Min != nil && bounds.Max != nil && !before(c.Type, bounds.Min, bounds.Max) {
			return ListValues(want.Outside(c.Type, []Value{*bounds.Min}))
		}
		if c.Type.Kind == Decimal || c.Type.Kind.IsTemporal() {
			return "" // a short range of these can be listed in full
		}
		return "any value in " + bounds.String()
	case want.Min != nil && (bounds.Min == nil || c.gap(bounds.Min, want.Min, true)):
		return "values below " + want.Min.String()
	case want.Max != nil && (bounds.Max == nil || c.gap(want.Max, bounds.Max, false)):
		return "values above " + want.Max.String()
	}
	return ""
}

// gap reports whether a value of c's type lies between two lower (or two upper) bounds.
func (c Column) gap(a, b *Value, lower bool) bool {
	if !c.Type.Kind.IsInteger() {
		return before(c.Type, a, b)
	}
	x, y := step(c.Type, *a, lower), step(c.Type, *b, lower)
	return x != nil && y != nil && x.Cmp(y) < 0
}

const valuesShown = 5

// ListValues writes the first few values for a message.
func ListValues(values []Value) string {
	var parts []string
	for _, value := range values[:min(len(values), valuesShown)] {
		parts = append(parts, value.String())
	}
	if len(values) > valuesShown {
		parts = append(parts, fmt.Sprintf("and %d more", len(values)-valuesShown))
	}
	return strings.Join(parts, ", ")
}

// Abridged is String with a long Enum cut short.
func (c Constraint) Abridged() string {
	if len(c.Values) > valuesShown {
		return marker.Of(c.Kind).Name + "(" + ListValues(c.Values) + ")"
	}
	return c.String()
}
