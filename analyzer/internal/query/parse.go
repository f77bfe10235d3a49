package query

import (
	"cmp"
	"context"

	"github.com/lakepact/lakepact/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Parse gives each text's tree. It is nil where DuckDB gave no answer.
func Parse(ctx context.Context, s *front.Sources, texts ...string) ([]*sql.Tree, error) {
	parsed, clean := make([]*sql.Tree, len(texts)), make([]string, len(texts))
	parallel.Each(ctx, len(texts), func(i int) {
		var fault *sql.Fault
		clean[i], fault = sql.Clean(texts[i])
		if fault != nil {
			parsed[i] = &sql.Tree{Text: texts[i], Outline: sql.Outline{Open: true, Faults: []sql.Fault{*fault}}}
		}
	})
	serialized, err := s.Engine.Parse(ctx, clean)
	if err != nil {
		return nil, err
	}
	parallel.Each(ctx, len(texts), func(i int) {
		if parsed[i] == nil && serialized[i] != "" {
			parsed[i] = sql.Decode(serialized[i], clean[i])
		}
	})
	return parsed, ctx.Err()
}

// Needs lists the tables that a file's query names, each once. Another engine's query may name what is no table.
func Needs(s *front.Sources, f *front.File, foreign bool) (needs []pipeline.Need) {
	seen := make(map[string]bool, len(f.Outline.Tables))
	for _, named := range f.Outline.Tables {
		table := cmp.Or(named.Namespace, s.Project.Namespace) + "." + named.Name
		if at, _ := f.Code.Locate(named.Span); !seen[ident.Fold(table)] {
			seen[ident.Fold(table)] = true
			needs = append(needs, pipeline.Need{Table: table, At: at, AnyCase: true, Optional: f.Outline.Open || foreign})
		}
	}
	return needs
}
