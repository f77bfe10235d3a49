package grain

import "github.com/lakepact/lakepact/contract"

// ComparesExactly reports whether values of two types are equal only if they are the same value. That leaves out
// floats, which have two zeros, and any pair of which one is cast to something coarser.
func ComparesExactly(a, b contract.Type) bool {
	isExact := func(t contract.Type) bool { return t.Kind.IsInteger() || t.Kind == contract.Decimal }
	return isExact(a) && isExact(b) || a.Kind == b.Kind && a.Known() && !a.Kind.IsFloat() && !a.Kind.IsNested() && a.Kind != contract.Unsupported
}

// KeepsApart reports whether a cast gives different results for different values, if it fails for one that does not fit.
func KeepsApart(from, to contract.Type) bool {
	asText := to.Kind == contract.String && (from.Kind.IsInteger() || from.Kind == contract.Date32 || from.Kind == contract.UUID)
	return from.Known() && from.Equal(to) || asText || from.Kind.IsInteger() && ComparesExactly(from, to)
}
