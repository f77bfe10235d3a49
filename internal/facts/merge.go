package facts

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
)

// Derived returns what follows for a value that is computed from these, and is
// null exactly when one of them is: its sources and its nulls.
func Derived(from ...*Column) Column {
	out := Column{Nulls: NeverNull, Traced: true}
	for _, c := range from {
		out.Traced = out.Traced && c.Traced
		out.Infinite, out.InnerNull = out.Infinite || c.Infinite, out.InnerNull || c.InnerNull
		switch {
		case c.Nulls == NeverNull || out.Nulls == MaybeNull:
		case c.Nulls == MaybeNull || out.Cause.Message == "":
			out.Nulls, out.Cause = c.Nulls, c.Cause
		}
	}
	out.Sources = sourcesOf(from)
	return out
}

// Either returns what follows for a value that is one of these, as in a union or
// the arms of a condition. It has the first one's name, and as much of a type as all agree on.
func Either(from ...*Column) Column {
	out := Derived(from...)
	if len(from) == 0 {
		return out
	}
	out.Name, out.Type, out.Copy = from[0].Name, from[0].Type, len(out.Sources) == 1
	values := make([]Values, len(from))
	for i, c := range from {
		out.Copy = out.Copy && c.Copy
		out.Type = commonType(out.Type, c.Type)
		values[i] = c.Picked()
	}
	out.Values, out.Parts = Union(values...), eitherParts(from)
	out.Copy = out.Copy && out.Type.Known()
	// A Float32's 0.1 is another number once it is widened.
	if out.Type.Kind != contract.Float32 && slices.ContainsFunc(from, func(c *Column) bool { return c.Type.Kind == contract.Float32 }) {
		out.Values = Values{}
	}
	return out
}

// commonType returns what two types agree on, with a nested value nullable if it is in either.
func commonType(a, b contract.Type) contract.Type {
	switch {
	case a.Kind == contract.Null:
		return b
	case b.Kind == contract.Null:
		return a
	case a.Kind.IsNested() && a.Kind == b.Kind && slices.EqualFunc(a.Fields, b.Fields, func(x, y contract.Column) bool { return x.Name == y.Name }):
	case !a.Equal(b):
		return contract.Type{}
	}
	a.Fields = slices.Clone(a.Fields)
	for i, field := range a.Fields {
		other := b.Fields[i]
		a.Fields[i] = contract.Column{Name: field.Name, Type: commonType(field.Type, other.Type), Nullable: field.Nullable || other.Nullable}
	}
	return a
}

func sourcesOf(columns []*Column) []contract.ColumnRef {
	var sources []contract.ColumnRef
	lists := 0
	for _, c := range columns {
		if len(c.Sources) == 0 {
			continue
		}
		lists++
		if lists == 1 {
			sources = slices.Clip(c.Sources)
		} else {
			sources = append(sources, c.Sources...)
		}
	}
	if lists < 2 {
		return sources
	}
	return SortRefs(sources)
}

// SortRefs sorts refs in place by table and column, and drops repeats.
func SortRefs(refs []contract.ColumnRef) []contract.ColumnRef {
	slices.SortFunc(refs, func(a, b contract.ColumnRef) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column))
	})
	return slices.Compact(refs)
}
