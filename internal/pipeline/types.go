package pipeline

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/ident"
)

// Holds reports whether a type is of a kind, or has a part that is.
func Holds(t contract.Type, kind contract.Kind) bool {
	return t.Kind == kind || slices.ContainsFunc(t.Fields, func(c contract.Column) bool { return Holds(c.Type, kind) })
}

// Unread reports whether part of a declared type could not be read, which has been reported.
func Unread(declared contract.Column) bool { return Holds(declared.Type, contract.Unknown) }

// NullableInside lets every part of a type be null, but for a map's key.
func NullableInside(t contract.Type) contract.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i] = contract.Column{Name: field.Name, Type: NullableInside(field.Type), Nullable: t.Kind != contract.Map || i > 0}
	}
	return t
}

// PartAt finds a part of a nested type by its path. A name that matches exactly comes before one in another case.
func PartAt(t contract.Type, path []string) (part contract.Column, found bool) {
	for _, name := range path {
		i := slices.IndexFunc(t.Fields, func(c contract.Column) bool { return c.Name == name })
		if i < 0 {
			i = slices.IndexFunc(t.Fields, func(c contract.Column) bool { return ident.Same(c.Name, name) })
		}
		if i < 0 {
			return contract.Column{}, false
		}
		part, t = t.Fields[i], t.Fields[i].Type
	}
	return part, true
}
