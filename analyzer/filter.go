package analyzer

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// inferFilter follows a condition as the WHERE of a query on its table. The
// output is the table as the filter leaves it; Reads has the columns it names.
func (s *Snapshot) inferFilter(ctx context.Context, t *task, filter pipeline.Name, table *view) (facts.Inference, error) {
	refuse := func(rule diag.Rule, message string) (facts.Inference, error) {
		return facts.Inference{Output: loosened(table.Facts), Problems: []diag.Diagnostic{diag.New(rule, filter.At, "%s", message)}}, nil
	}
	if !oneCondition(filter.Text) {
		return refuse(diag.Syntax, "the filter is not one condition: its brackets do not match, or it holds a semicolon")
	}
	from := " FROM " + duck.QuoteTable(table.Name) + " WHERE ("
	parsed, err := s.parse(ctx, []string{"SELECT *" + from + filter.Text + "\n)", "SELECT 1" + from + filter.Text + "\n)"})
	if err != nil {
		return facts.Inference{}, err
	}
	if parsed[0] != nil && len(parsed[0].Outline.Faults) == 0 && len(parsed[0].Outline.Tables) > 1 {
		return refuse(diag.InvalidQuery, "a filter can use only the columns of its own table; join in the model instead")
	}
	q := s.newQuery(filter.At.File, parsed[0])
	q.tables[strings.ToLower(table.Name)] = table
	inference, err := s.solve(ctx, t, q)
	if err != nil || parsed[0] == nil || parsed[1] == nil {
		return facts.Inference{Output: loosened(table.Facts)}, err
	}
	t.VolatileFilter = t.VolatileFilter || parsed[0].Outline.Volatile
	inference.Problems = append(inference.Problems, s.unknownParameters(filter.At.File, parsed[0].Outline)...)
	inference.Output = filtered(table.Facts, inference)
	q.tree = parsed[1]
	named := q.infer(t, nil)
	inference.Reads, inference.ReadsAll, inference.Uses, inference.Lost = named.Reads, nil, named.Uses, nil
	relocate(&inference, filter, len("SELECT *"+from))
	return inference, nil
}

func oneCondition(text string) bool {
	depth := 0
	for token := range sql.Tokens(text) {
		if token.Kind == sql.Symbol {
			if depth += sql.Nesting(token.Text(text)); depth < 0 || token.Text(text) == ";" {
				return false
			}
		}
	}
	return depth == 0
}

// filtered takes from a filter's inference the nulls and values that it leaves.
func filtered(table facts.Table, inference facts.Inference) facts.Table {
	table = loosened(table)
	if len(inference.Problems) > 0 {
		return table
	}
	left := make(map[string]*facts.Column, len(inference.Output.Columns))
	for i := range inference.Output.Columns {
		left[inference.Output.Columns[i].Name] = &inference.Output.Columns[i]
	}
	for i := range table.Columns {
		if column, narrowed := &table.Columns[i], left[table.Columns[i].Name]; narrowed != nil {
			column.Nulls, column.Values = narrowed.Nulls, narrowed.Values
			column.Values.Known = slices.Clone(column.Values.Known)
			for k := range column.Values.Known {
				column.Values.Known[k].At = diag.Location{}
			}
		}
	}
	return table
}

// loosened gives a table after a filter of which nothing is understood.
func loosened(table facts.Table) facts.Table {
	table.Columns = slices.Clone(table.Columns)
	for i := range table.Columns {
		if table.Columns[i].Values.Loose = true; table.Columns[i].Nulls == facts.MaybeNull {
			table.Columns[i].Nulls = facts.NullsUnknown
		}
	}
	return table
}

// relocate moves spans from the query around a filter to the filter's own text.
func relocate(inference *facts.Inference, filter pipeline.Name, start int) {
	move := func(at *diag.Location) bool {
		span := at.Shift(-start)
		inside := filter.Exact && span.Start >= 0 && span.End <= len(filter.Text)
		if *at = filter.At; inside {
			at.Span = span.Shift(filter.At.Start)
		}
		return inside
	}
	for i := range inference.Problems {
		d := &inference.Problems[i]
		if d.Related = nil; !move(&d.Location) {
			d.Fixes = nil
		}
		for _, fix := range d.Fixes {
			for k := range fix.Edits {
				move(&fix.Edits[k].Location)
			}
		}
	}
	var uses []facts.Use
	for _, use := range inference.Uses {
		if use.Output = ""; move(&use.At) {
			uses = append(uses, use)
		}
	}
	inference.Uses, inference.Scopes = uses, nil
}
