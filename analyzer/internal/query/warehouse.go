package query

import (
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
)

// A dbt project's DuckDB may read files, load extensions and hold functions of its own. The binder does none of that.

// refusedHere is the inference of a query that is kept from the binder, though the warehouse may run it.
func (q *Query) refusedHere() facts.Inference {
	fault, why := q.tree.Outline.Faults[0], "it reads files, or does something else that the checker's DuckDB may not"
	if fault.Rule == diag.InvalidModel {
		why = fault.Message
	}
	return q.opaque(&facts.Cause{Message: why, At: fault.Span.In(q.file)})
}

// mayBeInWarehouse reports whether the binder fails for want of something that the warehouse may have. A slip for a known name is not such.
func mayBeInWarehouse(s *front.Sources, failure *duck.Error) bool {
	if message, _, _ := strings.Cut(failure.Message, "\n"); strings.Contains(message, "extension") {
		return true
	}
	return failure.Kind == "Catalog" && (diag.Nearest(failure.Name, failure.Candidates) == "" || s.Dbt.MayCreate(failure.Name))
}

func (q *Query) lackedHere(failure *duck.Error) *facts.Cause {
	d := q.explain(failure)
	return &facts.Cause{Message: "it needs more than the checker's DuckDB has: " + d.Message, At: d.Location}
}
