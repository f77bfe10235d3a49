package ide

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/sql"
)

// clause is a part of a query.
type clause uint8

const (
	elsewhere clause = iota
	inSelect
	// inStarList is a name in EXCLUDE, REPLACE or RENAME.
	inStarList
	inOn
	inUsing
	inWhere
	inGroupBy
	inHaving
	inQualify
	inOrderBy
)

// queryPlace is where a word stands in a query's tree.
type queryPlace struct {
	at diag.Span
	// queries are those around it, of which query is the last and innermost.
	queries []*sql.Query
	query   *sql.Query
	clause  clause
	// exprs are the expressions of that query around it, the outermost first.
	exprs []*sql.Expr
	// join is the innermost that holds it.
	join *sql.From
}

func placeIn(tree *sql.Tree, at diag.Span) queryPlace {
	p := queryPlace{at: at}
	holds := func(span diag.Span) bool { return span.Start <= at.Start && at.End <= span.End }
	tree.Inspect(func(node any) {
		switch node := node.(type) {
		case *sql.Query:
			if holds(node.Span) {
				p = queryPlace{at: at, queries: append(p.queries, node), query: node}
			}
		case *sql.From:
			if node.Kind == sql.FromJoin && holds(node.Span) {
				p.join = node
			}
		case *sql.Expr:
			if holds(node.Whole()) {
				p.exprs = append(p.exprs, node)
			}
		}
	})
	switch {
	case p.join != nil && slices.ContainsFunc(p.join.Using, func(name sql.Ident) bool { return holds(name.Span) }):
		p.clause = inUsing
	case len(p.exprs) == 0 || p.query == nil:
	case p.around(0).Class == sql.Star:
		p.clause = inStarList
	case p.join != nil && p.join.On == p.exprs[0]:
		p.clause = inOn
	default:
		p.clause = clauseOf(p.query, p.exprs[0])
	}
	return p
}

func clauseOf(q *sql.Query, e *sql.Expr) clause {
	lists := [...][]*sql.Expr{inSelect: q.Select, inWhere: {q.Where}, inGroupBy: q.Groups, inHaving: {q.Having}, inQualify: {q.Qualify}, inOrderBy: q.Orders}
	return clause(max(0, slices.IndexFunc(lists[:], func(list []*sql.Expr) bool { return slices.Contains(list, e) })))
}

// around counts outwards from the word's own expression. Beyond the outermost it gives a broken one.
func (p queryPlace) around(out int) *sql.Expr {
	if out >= len(p.exprs) {
		return &sql.Expr{}
	}
	return p.exprs[len(p.exprs)-1-out]
}

// counterpart gives the column that the word is compared with or stands in for, as its dotted name.
func (p queryPlace) counterpart() []string {
	own, parent := p.around(0), p.around(1)
	switch {
	case parent.Class == sql.Comparison, parent.Class == sql.Between, parent.Op == sql.In, parent.Op == sql.Coalesce, parent.Name == "nullif":
		for _, other := range parent.Args {
			if other != own && other.Class == sql.Column {
				return textsOf(other.Path)
			}
		}
	}
	return nil
}

func textsOf(path []sql.Ident) []string {
	texts := make([]string, len(path))
	for i, part := range path {
		texts[i] = part.Text
	}
	return texts
}

// outputs gives the select list that names the query's columns.
func (p queryPlace) outputs() []*sql.Expr {
	q := p.query
	for q != nil && len(q.Branches) > 0 {
		q = q.Branches[0]
	}
	if q == nil {
		return nil
	}
	return q.Select
}

// itemName is the name of the column that an item of a select list makes, or "".
func itemName(item *sql.Expr) string {
	if item.Alias.Text == "" && item.Class == sql.Column {
		return item.Path[len(item.Path)-1].Text
	}
	return item.Alias.Text
}

// eachExpr visits some expressions and all their parts, outside subqueries.
func eachExpr(list []*sql.Expr, visit func(*sql.Expr)) {
	for _, e := range list {
		if e == nil {
			continue
		}
		visit(e)
		eachExpr(slices.Concat(e.Args, e.Orders, []*sql.Expr{e.Filter}), visit)
		if e.Frame != nil {
			eachExpr(slices.Concat(e.Frame.Partitions, e.Frame.Orders), visit)
		}
	}
}

// itemsOf lists the tables and subqueries of a FROM item.
func itemsOf(item *sql.From) []*sql.From {
	switch {
	case item == nil:
		return nil
	case item.Kind == sql.FromJoin:
		return append(itemsOf(item.Left), itemsOf(item.Right)...)
	}
	return []*sql.From{item}
}

// qualifierOf is the name by which a query knows a FROM item, or "".
func qualifierOf(item *sql.From) string {
	if item.Alias.Text == "" && len(item.Path) > 0 {
		return item.Path[len(item.Path)-1].Text
	}
	return item.Alias.Text
}
