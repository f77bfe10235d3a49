package contract

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/marker"
)

// ConstraintKind is a marker's name in lower case.
type ConstraintKind string

// The constraints on a column's values. Required is not one of them: it is
// Column.Nullable being false.
const (
	Enum       ConstraintKind = "enum"
	Range      ConstraintKind = "range"
	Length     ConstraintKind = "length"
	Pattern    ConstraintKind = "pattern"
	Finite     ConstraintKind = "finite"
	Unique     ConstraintKind = "unique"
	PrimaryKey ConstraintKind = "primarykey"
	References ConstraintKind = "references"
)

// Constraint is one marker on a column. Null passes all but PrimaryKey.
type Constraint struct {
	Kind ConstraintKind `json:"constraint"`
	// Values belongs to Enum.
	Values []Value `json:"values,omitempty"`
	// Min and Max are the inclusive bounds of Range and Length. Either may be nil.
	Min *Value `json:"min,omitempty"`
	Max *Value `json:"max,omitempty"`
	// Pattern is an RE2 expression that the whole string must match.
	Pattern string `json:"pattern,omitempty"`
	// Table ("namespace.name") and Column belong to References.
	Table  string `json:"table,omitempty"`
	Column string `json:"column,omitempty"`
	// Warn reports a violation without stopping the run. Nothing downstream may
	// assume such a constraint.
	Warn bool `json:"warn,omitempty"`
}

// String gives the marker as a contract writes it.
func (c Constraint) String() string {
	var args []string
	for _, value := range c.Values {
		args = append(args, value.String())
	}
	if c.Min != nil {
		args = append(args, "min="+c.Min.String())
	}
	if c.Max != nil {
		args = append(args, "max="+c.Max.String())
	}
	m := marker.Of(c.Kind)
	switch m.Takes {
	case marker.Nothing, marker.Values, marker.Bounds, marker.Sizes:
	case marker.Regexp:
		args = append(args, Text(c.Pattern).String())
	case marker.Target:
		args = append(args, Text(c.Table).String(), Text(c.Column).String())
	}
	if c.Warn {
		args = append(args, `severity="warn"`)
	}
	if len(args) == 0 {
		return m.Name
	}
	return m.Name + "(" + strings.Join(args, ", ") + ")"
}

// Regexp compiles a Pattern so that it matches whole strings only.
func (c Constraint) Regexp() (*regexp.Regexp, error) {
	// Alone first, so that an unbalanced ")" cannot escape the anchors.
	if _, err := regexp.Compile(c.Pattern); err != nil {
		return nil, err
	}
	return regexp.Compile(`\A(?:` + c.Pattern + `)\z`)
}

// Fits returns an error if the constraint contradicts itself or cannot apply
// to values of type t. Against Any and Unknown only the former is judged.
func (c Constraint) Fits(t Type) error {
	m := marker.Of(c.Kind)
	name := m.Name
	if name == "" {
		return fmt.Errorf("unknown constraint %q", c.Kind)
	}
	unknown := t.Kind == Any || t.Kind == Unknown
	if m.Fits&family(t.Kind) == 0 && !unknown {
		return fmt.Errorf("%s needs %s, not %s", name, m.Needs, t)
	}
	switch m.Takes {
	case marker.Nothing, marker.Target:
	case marker.Values:
		if len(c.Values) == 0 {
			return fmt.Errorf("%s needs at least one value", withArticle(name))
		}
		for _, value := range c.Values {
			if err := holds(t, value); err != nil && !unknown {
				return fmt.Errorf("in %s, %w", name, err)
			}
		}
	case marker.Bounds:
		return c.fitsBounds(t, unknown)
	case marker.Sizes:
		for _, bound := range []*Value{c.Min, c.Max} {
			if bound != nil && (holds(Of(Int64), *bound) != nil || strings.HasPrefix(bound.Text, "-")) {
				return fmt.Errorf("%s is a whole number from 0 up, not %s", withArticle(name), bound)
			}
		}
		return c.fitsBounds(Of(Int64), false)
	case marker.Regexp:
		if _, err := c.Regexp(); err != nil {
			return fmt.Errorf("the %s is not valid RE2: %s", name, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
	}
	return nil
}

func withArticle(name string) string {
	if strings.Contains("AEIO", name[:1]) {
		return "an " + name
	}
	return "a " + name
}

func family(kind Kind) marker.Types {
	switch {
	case kind.IsFloat():
		return marker.Floats
	case kind.IsNumber():
		return marker.Exact
	case kind.IsTemporal():
		return marker.Times
	case kind == String:
		return marker.Strings
	case kind == Binary:
		return marker.Binaries
	case kind == Struct:
		return marker.Structs
	case kind.IsNested():
		return marker.Collections
	}
	return marker.OtherScalars
}

func (c Constraint) fitsBounds(t Type, unknown bool) error {
	name := marker.Of(c.Kind).Name
	if c.Min == nil && c.Max == nil {
		return fmt.Errorf("%s needs min= or max=", name)
	}
	for _, bound := range []*Value{c.Min, c.Max} {
		if bound != nil && !unknown {
			if _, err := bound.Ordinal(t); err != nil {
				return fmt.Errorf("in %s, %w", name, err)
			}
		}
	}
	if unknown {
		t = Of(Float64)
	}
	if c.Min != nil && c.Max != nil {
		if order, ok := Compare(t, *c.Min, *c.Max); ok && order > 0 {
			return fmt.Errorf("%s allows nothing: its min is above its max", c)
		}
	}
	return nil
}

// holds returns an error unless a column of type t can hold exactly v.
func holds(t Type, v Value) error {
	if _, err := v.Key(t); err != nil || t.Kind.IsFloat() {
		return err
	}
	r, err := v.Ordinal(t)
	if err != nil {
		return nil // text has no ordinal, and Key accepted it
	}
	limit := new(big.Int).Lsh(big.NewInt(1), 63)
	switch t.Kind {
	case Int32:
		limit.Lsh(big.NewInt(1), 31)
	case Decimal:
		r.Mul(r, new(big.Rat).SetInt(powerOfTen(t.Scale)))
		r.Abs(r)
		limit = powerOfTen(t.Precision)
	}
	if !r.IsInt() || r.Num().Cmp(limit) >= 0 || r.Num().Cmp(new(big.Int).Neg(limit)) < 0 {
		return fmt.Errorf("%s is not a value of type %s", v, t)
	}
	return nil
}

func powerOfTen(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Outside returns those of values, all of type t, that an Enum or a Range does
// not allow. Values that cannot be read as t are left out.
func (c Constraint) Outside(t Type, values []Value) []Value {
	allowed := make(map[string]bool, len(c.Values))
	for _, value := range c.Values {
		if key, err := value.Key(t); err == nil {
			allowed[key] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(values), func(value Value) bool {
		key, err := value.Key(t)
		switch {
		case err != nil:
			return true
		case c.Kind == Enum:
			return allowed[key]
		}
		return c.Kind != Range || !before(t, &value, c.Min) && !before(t, c.Max, &value)
	})
}

// before reports whether a and b are both given and a is the smaller.
func before(t Type, a, b *Value) bool {
	if a == nil || b == nil {
		return false
	}
	order, ok := Compare(t, *a, *b)
	return ok && order < 0
}
