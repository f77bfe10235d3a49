package query

import (
	"cmp"
	"context"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Parse gives a text's tree, which is nil if it took DuckDB's parser and that gave no answer.
func Parse(ctx context.Context, s *front.Sources, text string, dialect sql.Dialect) (*sql.Tree, error) {
	if dialect == sql.DuckDB {
		return sql.Check(ctx, text, s.Engine)
	}
	return sql.Parse(text, dialect), nil
}

// Needs lists the tables that a file's query names, each once. Another engine's query may name what is no table.
func Needs(s *front.Sources, f *front.File, foreign bool) (needs []pipeline.Need) {
	seen := make(map[string]bool, len(f.Outline.Tables))
	for _, named := range f.Outline.Tables {
		table := cmp.Or(named.Namespace, s.Project.Namespace) + "." + named.Name
		if !seen[ident.Fold(table)] {
			at, _ := f.Code.Locate(named.Span)
			seen[ident.Fold(table)] = true
			needs = append(needs, pipeline.Need{Table: table, At: at, AnyCase: true, Optional: f.Outline.Open || foreign})
		}
	}
	return needs
}
