package query

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Filter follows a condition as the WHERE of a query on its table. The
// output is the table as the filter leaves it; Reads has the columns it names.
func Filter(ctx context.Context, s *front.Sources, job *front.Job, filter pipeline.Name, table *front.View, dialect sql.Dialect) (facts.Inference, error) {
	refuse := func(rule diag.Rule, message string) (facts.Inference, error) {
		return facts.Inference{Output: loosened(table.Facts), Problems: []diag.Diagnostic{diag.New(rule, filter.At, "%s", message)}}, nil
	}
	if !oneCondition(filter.Text, dialect) {
		return refuse(diag.Syntax, "the filter is not one condition: its brackets do not match, or it holds a semicolon")
	}
	if clause, at := firstClause(filter.Text, dialect); clause != "" {
		filter.At, _ = source.Written(filter.Text, filter.At, filter.Exact).Locate(at)
		return refuse(diag.Syntax, "a filter is only a condition, so it cannot have "+clause)
	}
	written, from := source.Written(filter.Text, filter.At, filter.Exact), " FROM "+quoteTable(table.Name, dialect)+" WHERE ("
	all, none := written.Between("SELECT *"+from, "\n)"), written.Between("SELECT 1"+from, "\n)")
	tree, err := Parse(ctx, s, all.Text, dialect)
	if tree == nil {
		job.Transient = true
		return facts.Inference{Output: loosened(table.Facts)}, err
	}
	if outline := tree.Outline; len(outline.Faults) == 0 && len(outline.Tables) > 1 {
		return refuse(diag.InvalidQuery, "a filter can use only the columns of its own table; join in the model instead")
	}
	q := New(s, all, tree)
	q.Add(table.Name, table)
	inference, err := q.solve(ctx, s, job)
	if err != nil {
		return facts.Inference{Output: loosened(table.Facts)}, err
	}
	job.VolatileFilter = job.VolatileFilter || tree.Outline.Volatile
	q.noteParameters(job)
	inference.Output = filtered(table.Facts, inference, q.madeUpType)
	for i := range inference.Problems {
		inference.Problems[i].Related = nil
	}
	q.tree = sql.Parse(sql.ForEngine(none.Text), dialect)
	named := q.flow(job, nil, nil).Inference
	if tree.Root == nil {
		named = facts.Inference{Reads: inference.Reads}
	}
	if dialect != sql.DuckDB && !tree.IsSure() {
		named.Reads = nil
		for _, column := range table.Facts.Columns {
			named.Reads = append(named.Reads, contract.ColumnRef{Table: table.Name, Column: column.Name})
		}
		named.Reads = facts.SortRefs(named.Reads)
	}
	relocate(&named, none, false)
	inference.Keys = nil // They are the model's, not this table's.
	inference.Reads, inference.ReadsAll, inference.Uses, inference.Scopes, inference.Lost = named.Reads, nil, named.Uses, nil, nil
	inference.Places = facts.Places{Expressions: inference.Places.Expressions, Members: inference.Places.Members}
	for i := range inference.Uses {
		inference.Uses[i].Output = ""
	}
	return inference, nil
}

func quoteTable(name string, dialect sql.Dialect) string {
	if dialect == sql.DuckDB {
		return duck.QuoteTable(name)
	}
	namespace, bare, isQualified := strings.Cut(name, ".")
	if !isQualified {
		return dialect.Spell(name)
	}
	return dialect.Spell(namespace) + "." + dialect.Spell(bare)
}

func oneCondition(text string, dialect sql.Dialect) bool {
	depth := 0
	for token := range dialect.Tokens(text) {
		switch token.Text(text) {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		case ";":
			return false
		}
		if depth < 0 {
			return false
		}
	}
	return depth == 0
}

// filtered takes from a filter's inference the nulls, values and keys that it leaves.
func filtered(table facts.Table, inference facts.Inference, lacksParameter bool) facts.Table {
	table = loosened(table)
	if len(inference.Problems) > 0 || lacksParameter {
		return table
	}
	if len(inference.Output.Grain.Keys) > 0 {
		table.Grain = inference.Output.Grain
	}
	left := make(map[string]*facts.Column, len(inference.Output.Columns))
	for i := range inference.Output.Columns {
		left[inference.Output.Columns[i].Name] = &inference.Output.Columns[i]
	}
	for i := range table.Columns {
		if column, narrowed := &table.Columns[i], left[table.Columns[i].Name]; narrowed != nil {
			column.Nulls, column.Values = narrowed.Nulls, narrowed.Values.Unplaced()
		}
	}
	return table
}

// loosened gives a table after a filter of which nothing is understood.
func loosened(table facts.Table) facts.Table {
	table.Columns, table.Grain = slices.Clone(table.Columns), facts.Grain{Keys: table.Grain.Keys}
	for i := range table.Columns {
		table.Columns[i].Values.Loose = true
		if table.Columns[i].Nulls == facts.MaybeNull {
			table.Columns[i].Nulls = facts.NullsUnknown
		}
	}
	return table
}

// firstClause finds a keyword outside brackets that starts a clause of a query.
func firstClause(text string, dialect sql.Dialect) (string, diag.Span) {
	depth, previous := 0, ""
	for token := range dialect.Tokens(text) {
		word := strings.ToUpper(token.Text(text))
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth == 0 && previous != "." && dialect == sql.DuckDB && slices.Contains([]string{"WHERE", "ORDER", "HAVING", "LIMIT", "SELECT"}, word):
			return word, token.Span
		}
		previous = word
	}
	return "", diag.Span{}
}
