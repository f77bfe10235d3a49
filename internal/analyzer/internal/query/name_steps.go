package query

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// takingNames are the functions of any dialect that make data of the name of a column that they are given.
var takingNames = []string{"alias", "arrays_zip", "struct", "struct_insert", "struct_pack", "struct_update", "union_value", "xmlattributes", "xmlforest"}

// nameSteps stands in for the plan of a query that DuckDB cannot bind here. Each step says what
// one name means: an input's column or an item of a SELECT, by its position.
func (q *Query) nameSteps(inference facts.Inference) []facts.Step {
	steps := []facts.Step{{Kind: facts.Resolves}}
	add := func(kind facts.StepKind, at diag.Span, text string) {
		steps = append(steps, facts.Step{Kind: kind, Text: text, At: at.In(q.file)})
	}
	for _, r := range inference.Places.Relations {
		add(facts.Resolves, r.At.Span, fmt.Sprint(len(r.Mentions)))
	}
	resolved := map[int]bool{}
	for _, use := range inference.Uses {
		resolved[use.At.Start] = true
	}
	var items []*sql.Expr
	q.tree.Inspect(func(node any) {
		switch node := node.(type) {
		case *sql.Query:
			items = append(items, node.Select...)
			if node.Kind == sql.UnionByName {
				add(facts.Unseen, node.Word, "UNION BY NAME pairs columns by their names")
			}
		case *sql.From:
			if node.Match == sql.Natural || node.Kind == sql.FromPivot || node.Kind == sql.FromDescribe {
				add(facts.Unseen, node.Span, "this goes by the names of columns that it does not list")
			}
		case *sql.Expr:
			isResolved := slices.ContainsFunc(node.Path, func(part sql.Ident) bool { return resolved[part.Start] })
			if slices.Contains(takingNames, node.Name) && node.Class == sql.Function {
				add(facts.Value, node.Span, q.unnamedArguments(node))
			}
			if node.Class == sql.Column && len(node.Path) == 1 {
				add(facts.Resolves, node.Span, fmt.Sprint(candidates(inference.Scopes, node.Path[0])))
			}
			switch {
			case node.Class == sql.Star && (node.Star.Columns || !slices.Contains(items, node)):
				add(facts.Unseen, node.Span, "this may use the names of the columns that it stands for")
			case node.Class != sql.Column || isResolved:
			case slices.ContainsFunc(inference.Scopes, func(s facts.Scope) bool { return sql.SameName(s.Qualifier, node.Path[len(node.Path)-1].Text) }):
				add(facts.Unseen, node.Span, "this may be a whole row, with the names of its columns")
			default:
				add(facts.Text, node.Span, node.Path[len(node.Path)-1].Text)
			}
		}
	})
	for _, use := range inference.Uses {
		if !use.Defines {
			add(facts.Resolves, use.At.Span, q.meaningOf(use, items))
		}
	}
	return steps
}

func (q *Query) meaningOf(use facts.Use, items []*sql.Expr) string {
	for i, named := range q.tree.Outline.Tables {
		if table := q.table(named.Namespace, named.Name); table != nil && table.Name == use.Input.Table {
			return fmt.Sprint(i, slices.IndexFunc(table.Facts.Columns, func(c facts.Column) bool { return c.Name == use.Input.Column }))
		}
	}
	// An inner item comes after the one around it.
	for i, item := range slices.Backward(items) {
		if item.Whole().Contains(use.Column.At.Start) {
			return fmt.Sprint(i)
		}
	}
	return ""
}

// hasPlaces reports whether an inference has followed all of the query's names.
func (q *Query) hasPlaces(inference facts.Inference) bool {
	return q.tree != nil && q.tree.IsSure() && len(inference.Problems) == 0 && (len(inference.Scopes) > 0 || len(q.tree.Outline.Tables) == 0)
}

// knowsAllNames reports whether every column that the query reads and gives is known by name, whatever its type.
func knowsAllNames(inference facts.Inference) bool {
	return !inference.Output.Open && !slices.ContainsFunc(inference.Scopes, func(s facts.Scope) bool { return s.Table.Open })
}

// unnamedArguments gives the text of those that have no name of their own.
func (q *Query) unnamedArguments(call *sql.Expr) (text string) {
	for _, arg := range call.Args {
		if arg.Alias.Text == "" {
			text += q.tree.Text[arg.Span.Start:arg.Span.End] + " "
		}
	}
	return text
}

// candidates counts the columns that a bare name could mean. One more may make it ambiguous.
func candidates(scopes []facts.Scope, name sql.Ident) (n int) {
	for _, scope := range scopes {
		hasName := func(c facts.Column) bool { return sql.SameName(c.Name, name.Text) }
		if scope.At.Contains(name.Start) && slices.ContainsFunc(scope.Table.Columns, hasName) {
			n++
		}
	}
	return n
}
