// Package untyped carries the type of a bare NULL through a table. Iceberg stores
// such a column as text, but as text it would turn the numbers that it meets in a union into text too.
package untyped

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
)

// ToStored turns each Null, at any depth, into a String that is marked Untyped.
func ToStored(t contract.Type) contract.Type {
	return mapLeaves(t, func(leaf contract.Type) contract.Type {
		if leaf.Kind == contract.Null {
			return contract.Type{Kind: contract.String, Untyped: true}
		}
		return leaf
	})
}

// FromStored undoes ToStored.
func FromStored(t contract.Type) contract.Type {
	if !In(t) {
		return t
	}
	return mapLeaves(t, func(leaf contract.Type) contract.Type {
		if leaf.Untyped {
			return contract.Of(contract.Null)
		}
		return leaf
	})
}

// In reports whether any part of a stored type is marked.
func In(t contract.Type) bool {
	return t.Untyped || slices.ContainsFunc(t.Fields, func(field contract.Column) bool { return In(field.Type) })
}

// Like returns a stored type with just those of its strings marked that are Null or marked in source.
// The zero source clears every mark.
func Like(stored, source contract.Type) contract.Type {
	stored.Untyped = stored.Kind == contract.String && (source.Kind == contract.Null || source.Untyped)
	stored.Fields = slices.Clone(stored.Fields)
	for i, field := range stored.Fields {
		part, _ := contract.Contract{Columns: source.Fields}.Column(field.Name)
		stored.Fields[i].Type = Like(field.Type, part.Type)
	}
	return stored
}

// Cleared returns columns without any mark.
func Cleared(columns []contract.Column) []contract.Column {
	return Like(contract.StructOf(columns...), contract.Type{}).Fields
}

func mapLeaves(t contract.Type, change func(contract.Type) contract.Type) contract.Type {
	if len(t.Fields) == 0 {
		return change(t)
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = mapLeaves(field.Type, change)
	}
	return t
}
