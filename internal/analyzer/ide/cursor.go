package ide

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// cursor is what is known around an offset.
type cursor struct {
	document
	mention
	// detail is that of the model or the function around the offset, if there is one.
	model  *analyzer.Checked
	detail facts.Inference
}

// at finds the narrowest mention at an offset. Its kind is nothing if there is none.
func (w Workspace) at(ctx context.Context, file string, offset int) (c cursor) {
	s, ok := w.document(file)
	if !ok {
		return c
	}
	c.document, c.model = s, s.codeAt(offset)
	f := finder{Workspace: w, keep: func(_ string, at diag.Location) bool {
		return at.File == s.path && at.Contains(offset) && at.Start < at.End
	}}
	f.declarations(s)
	if c.model != nil {
		c.detail = s.project.Detail(ctx, c.model)
		f.code(s.project, c.model, c.detail)
	}
	// A tag that does not write a name is not about one of the columns in its output.
	f.found = slices.DeleteFunc(f.found, func(m mention) bool {
		return m.use != nil && m.indirect && strings.HasPrefix(s.text[m.place.Start:], "{") && strings.HasSuffix(s.text[:m.place.End], "}")
	})
	if len(f.found) > 0 {
		c.mention = slices.MinFunc(f.found, func(a, b mention) int { return a.place.End - a.place.Start - b.place.End + b.place.Start })
	}
	return c
}
