package sql

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
)

// NamedQuery is a CTE of the WITH clause that starts a text.
type NamedQuery struct {
	Name Ident
	// Whole runs from its name to its closing bracket.
	Whole diag.Span
}

// NamedQueries lists those whose brackets are closed. Each needs only the text before its end.
func (t *Tree) NamedQueries() (found []NamedQuery) {
	if t.Root == nil || len(t.Tokens) == 0 || t.Tokens[0].Word != "with" {
		return nil
	}
	for _, cte := range t.Root.CTEs {
		isBody := false
		for i := slices.IndexFunc(t.Tokens, func(token Token) bool { return token.Span == cte.Name.Span }) + 1; i > 0 && i < len(t.Tokens); i++ {
			token := t.Tokens[i]
			isBody = isBody || token.Word == "as"
			if token.Word != "(" {
				continue
			}
			if token.closer == 0 {
				return found
			}
			i = int(token.closer)
			if isBody {
				found = append(found, NamedQuery{cte.Name, diag.Span{Start: cte.Name.Start, End: t.Tokens[i].End}})
				break
			}
		}
	}
	return found
}
