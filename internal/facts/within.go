package facts

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
)

// FoundIn lists the input columns that have each of c's values.
func (c *Column) FoundIn() []contract.ColumnRef {
	if !c.Copy {
		return c.Values.Within
	}
	return joinRefs(c.Values.Within, c.Sources)
}

// Picked returns the values of a column that takes each of its own from some row of c.
func (c *Column) Picked() Values {
	v := c.Values
	v.Within = c.FoundIn()
	return v
}

// EqualTo returns what is left of a column in the rows where it equals other.
func (v Values) EqualTo(other *Column) Values {
	v.Within = joinRefs(v.Within, other.FoundIn())
	return v
}

// MatchExactly reports whether a value of one type is equal to one of the other only if the two are the same, and stays so in a copy.
func MatchExactly(a, b contract.Type) bool {
	return a.Kind.IsInteger() && b.Kind.IsInteger() || a.Known() && a.Equal(b)
}

// mostWithin stops a long chain of joins from costing the square of its length.
const mostWithin = 16

func joinRefs(a, b []contract.ColumnRef) []contract.ColumnRef {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0, len(a) >= mostWithin:
		return a
	}
	return SortRefs(slices.Concat(a, b))
}

// withinAll lists the input columns that have the values of all these.
func withinAll(all []Values) (shared []contract.ColumnRef) {
	for _, v := range all {
		switch {
		case v.isEmpty():
		case len(v.Within) == 0:
			return nil
		case shared == nil, slices.Equal(shared, v.Within):
			shared = v.Within
		default:
			shared = slices.DeleteFunc(slices.Clone(shared), func(ref contract.ColumnRef) bool { return !slices.Contains(v.Within, ref) })
		}
	}
	return shared
}
