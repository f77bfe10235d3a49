package facts

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/ident"
)

// Part is where one field of a struct comes from.
type Part struct {
	// Path has a name for each level of struct. Lists add none.
	Path    []string
	Sources []contract.ColumnRef
	Traced  bool
}

// mostParts stops structs of structs from growing exponentially.
const mostParts = 256

// PartsOf gives the parts of a struct with these fields.
func PartsOf(names []string, fields []*Column) (parts []Part) {
	for i, field := range fields {
		if field.Parts == nil {
			parts = append(parts, Part{names[i : i+1], field.Sources, field.Traced})
		}
		for _, inner := range field.Parts {
			inner.Path = slices.Concat(names[i:i+1], inner.Path)
			parts = append(parts, inner)
		}
		if len(parts) > mostParts {
			return nil
		}
	}
	return parts
}

// TakePart narrows the sources of c, which is a field of parent, to those of that field.
func (c *Column) TakePart(parent *Column, field string) {
	var within []*Column
	var inner []Part
	for _, part := range parent.Parts {
		if !ident.Same(part.Path[0], field) {
			continue
		}
		within = append(within, &Column{Sources: part.Sources, Traced: part.Traced})
		if len(part.Path) > 1 {
			part.Path = part.Path[1:]
			inner = append(inner, part)
		}
	}
	if within != nil {
		all := Derived(within...)
		c.Sources, c.Traced, c.Parts = all.Sources, all.Traced, inner
	}
}

// DependOn adds the sources of the columns that decide which value c has, as a condition does.
func (c *Column) DependOn(others ...*Column) {
	added := Derived(others...)
	c.Sources, c.Traced = sourcesOf([]*Column{c, &added}), c.Traced && added.Traced
	c.Parts = slices.Clone(c.Parts)
	for i := range c.Parts {
		c.Parts[i].add(added.Sources, added.Traced)
	}
}

func (p *Part) add(sources []contract.ColumnRef, traced bool) {
	p.Sources, p.Traced = SortRefs(slices.Concat(p.Sources, sources)), p.Traced && traced
}

// eitherParts merges the parts of structs that all have the same fields.
func eitherParts(from []*Column) (parts []Part) {
	for _, c := range from {
		switch {
		case c.Type.Kind == contract.Null && len(c.Sources) == 0:
		case c.Parts == nil:
			return nil
		case parts == nil:
			parts = slices.Clone(c.Parts)
		case !slices.EqualFunc(parts, c.Parts, func(a, b Part) bool { return slices.Equal(a.Path, b.Path) }):
			return nil
		default:
			for i, part := range c.Parts {
				parts[i].add(part.Sources, part.Traced)
			}
		}
	}
	return parts
}
