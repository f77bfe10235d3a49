package query

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// A dbt project's DuckDB may read files, load extensions and hold functions of its own. The binder does none of that.

var jinjaCall = regexp.MustCompile(`^(ref|source)\s*\(`)

// refusedHere is the inference of a query that is kept from the binder, though the warehouse may run it.
func (q *Query) refusedHere() facts.Inference {
	fault, why := q.tree.Outline.Faults[0], "it reads files, or does something else that the checker's DuckDB may not"
	if fault.Rule == diag.InvalidModel {
		why = fault.Message
	} else if call := jinjaCall.FindStringSubmatch(q.tree.Text[fault.Span.Start:]); call != nil {
		why = call[1] + "(…) stands outside {{ }}, so dbt does not expand it"
	}
	return q.opaque(&facts.Cause{Message: why, At: fault.Span.In(q.file)})
}

// mayBeInWarehouse reports whether the binder fails for want of something that the warehouse may have. A slip for a known name is not such.
func (q *Query) mayBeInWarehouse(s *front.Sources, failure *duck.Error) bool {
	if message, _, _ := strings.Cut(failure.Message, "\n"); strings.Contains(message, "extension") || q.callsDatabase(q.explain(failure).Start) {
		return true
	}
	return failure.Kind == "Catalog" && (diag.Nearest(failure.Name, failure.Candidates) == "" || s.Dbt.MayCreate(failure.Name))
}

// callsDatabase reports whether a function's name of three parts, as dbt writes those of a project, starts at an offset.
func (q *Query) callsDatabase(offset int) (calls bool) {
	q.tree.Inspect(func(node any) {
		if e, ok := node.(*sql.Expr); ok && e.Class == sql.Function && len(e.Path) == 2 {
			calls = calls || e.Path[0].Start == offset
		}
	})
	return calls
}

func (q *Query) lackedHere(failure *duck.Error) *facts.Cause {
	d := q.explain(failure)
	return &facts.Cause{Message: "it needs more than the checker's DuckDB has: " + d.Message, At: d.Location}
}

// unknownTable is why a query that reads a table which was not found cannot be bound. In a dbt project no error names that table.
func (q *Query) unknownTable() *facts.Cause {
	for _, named := range q.tree.Outline.Tables {
		if q.inWarehouse && q.table(named.Namespace, named.Name) == nil {
			return &facts.Cause{Message: fmt.Sprintf("the columns of %q are not known; read it through ref or source", named.Name), At: named.Span.In(q.file)}
		}
	}
	return q.lost("a table that it reads is not known")
}
