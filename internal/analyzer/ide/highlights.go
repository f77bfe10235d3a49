package ide

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
)

// Highlight is a place in one file that names something.
type Highlight struct {
	diag.Span
	Defines bool
}

// Highlights is References within the file, and looks at no other.
func (w Workspace) Highlights(ctx context.Context, file string, offset int) (highlights []Highlight) {
	c := w.at(ctx, file, offset)
	if c.kind == nothing {
		return nil
	}
	p, f := c.document.project, &family{Workspace: w, name: c.name, members: map[entity]bool{}}
	found := finder{Workspace: w, keep: func(name string, at diag.Location) bool { return at.File == c.path && ident.Same(name, c.name) }}
	found.declarations(c.document)
	if _, isDbt := c.asDbt(); c.kind == tableEntity && c.isSQL() && !isDbt {
		found.found = append(found.found, c.qualifiers(c.entity, found.found)...)
	}
	var ties [][]entity
	for _, code := range slices.Concat(p.Models(c.path), p.Functions(c.path)) {
		detail, before := p.Detail(ctx, code), len(found.found)
		found.code(p, code, detail)
		ties = append(ties, f.tiesIn(p, code, detail, found.found[before:])...)
		if code.Schema != nil && !code.IsPlain() {
			ties = append(ties, []entity{p.fieldEntity(code.Schema.Field(c.name)), w.outputEntity(p, code, c.name)})
		}
	}
	for _, m := range found.found {
		ties = append(ties, []entity{m.entity, m.output})
	}
	f.join(c.entity)
	for i := 0; i < len(f.joined); i++ {
		for _, tie := range ties {
			if slices.Contains(tie, f.joined[i]) {
				f.join(tie...)
			}
		}
	}
	for _, m := range found.found {
		if f.members[m.entity] && m.place.Start < m.place.End {
			highlights = append(highlights, Highlight{m.place.Span, m.defines})
		}
	}
	slices.SortStableFunc(highlights, func(a, b Highlight) int { return a.Start - b.Start })
	return slices.CompactFunc(highlights, func(a, b Highlight) bool { return a.Span == b.Span })
}
