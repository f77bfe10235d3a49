package query

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/sql"
)

// StarAt finds the star of a select list at an offset of a model's file, and the items that it stands for. There are none unless all are known.
func StarAt(s *front.Sources, job *front.Job, offset int) (at diag.Location, items []string) {
	tree := sql.Parse(job.Source.Code.Text, job.Source.Dialect)
	if !tree.IsSure() || tree.Outline.ColumnsFromData {
		return at, nil
	}
	var star *sql.Expr
	tree.Inspect(func(node any) {
		query, isQuery := node.(*sql.Query)
		for i := 0; isQuery && i < len(query.Select); i++ {
			e := query.Select[i]
			place, isExact := job.Source.Code.Locate(e.Span)
			if e.Class == sql.Star && !e.Span.IsZero() && isExact && place.Contains(offset) {
				star, at = e, place
			}
		}
	})
	if star == nil {
		return at, nil
	}
	return at, sqlflow.WriteOut(ofModel(s, job, tree).flowRequest(job, nil, nil), star)
}
