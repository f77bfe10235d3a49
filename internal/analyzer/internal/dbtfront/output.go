package dbtfront

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/sql"
)

// finish turns what a node's code gives into what is known of the table that dbt makes of it.
func (e FrontEnd) finish(job *front.Job) {
	c, body := codeOf(job), &job.Body
	if job.Language == source.Data {
		body.Output.Open = body.Output.Open || c.open
		return
	}
	if c.secret {
		hideSecrets(body, c, job.File, job.Source.Text)
	}
	e.suggestNewCatalog(job)
	checkColumnSettings(c, body)
	if c.first != nil && len(c.first.Marked) > 0 {
		doubtWarehouse(body, c.first)
	}
	if len(body.Problems) > 0 && e.project.IsInstalled(job.File) {
		giveUp(body, body.Problems[0].Location, body.Problems[0].Message)
	}
	if job.Source.Dialect == sql.DuckDB || c.node.Materialized == dbt.Ephemeral {
		numberRepeats(body.Output.Columns)
	}
	if c.node.Resource == dbt.Snapshot && !c.skipped {
		addSnapshotColumns(c, job.Source.Dialect, &body.Output)
	}
	body.Output.Open = body.Output.Open || c.open
}

func giveUp(body *facts.Inference, at diag.Location, why string) {
	*body = facts.Inference{
		Output: facts.Unknown(), Lost: &facts.Cause{Message: why, At: at},
		Reads: body.Reads, ReadsAll: body.ReadsAll, Uses: body.Uses, Scopes: body.Scopes, Places: body.Places, Steps: body.Steps,
	}
}

// doubtWarehouse takes back what rests on the tables as they were at the compile, when they may not even have been built.
func doubtWarehouse(body *facts.Inference, t *text) {
	const why = "this tag asks the warehouse about tables that dbt builds"
	if len(body.Problems) > 0 {
		giveUp(body, t.Marked[0].Written, fmt.Sprintf("%s, and with its last answer, %s", why, body.Problems[0].Message))
		return
	}
	if t.decides.File != "" {
		body.Output.Open, body.Lost = true, &facts.Cause{Message: why + ", so it may give other columns", At: t.decides}
		body.Output.Columns = withoutRepeats(body.Output.Columns)
	}
	isMarked := func(at diag.Location) bool {
		return slices.ContainsFunc(t.Marked, func(tag source.Piece) bool { return at.File != "" && tag.Written.Contains(at.Start) })
	}
	body.Hazards = slices.DeleteFunc(body.Hazards, func(h facts.Hazard) bool { return isMarked(h.At) })
	for i := range body.Output.Columns {
		if column := &body.Output.Columns[i]; column.Nulls == facts.MaybeNull && isMarked(column.Cause.At) {
			column.Nulls, column.Cause, column.Values = facts.NullsUnknown, facts.Cause{Message: why, At: column.Cause.At}, facts.Values{}
		}
	}
}

// withoutRepeats keeps only the name of a column that comes twice, as it does where a macro writes * for a table that is not built yet.
func withoutRepeats(columns []facts.Column) (kept []facts.Column) {
	first := make(map[string]int, len(columns))
	for _, column := range columns {
		if i, isRepeated := first[column.Name]; isRepeated {
			kept[i] = facts.Column{Name: column.Name, At: kept[i].At}
		} else {
			first[column.Name], kept = len(kept), append(kept, column)
		}
	}
	return kept
}

// numberRepeats renames a second column of one name, as DuckDB does when it makes a table or a view.
func numberRepeats(columns []facts.Column) {
	taken := make(map[string]bool, len(columns))
	for i := range columns {
		name := columns[i].Name
		for n := 1; taken[ident.Fold(columns[i].Name)]; n++ {
			columns[i].Name = fmt.Sprintf("%s_%d", name, n)
		}
		taken[ident.Fold(columns[i].Name)] = true
	}
}
