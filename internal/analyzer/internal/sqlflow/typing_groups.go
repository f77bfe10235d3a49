package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/parsers/sql"
)

// placement is what a scope needs to prove that its aggregates, windows and grouped columns are in their places.
type placement struct {
	within within
	// lateral marks the left side of a join, as its right side sees it. outerJoin marks
	// the condition of a join that is not inner, and pivots the parts of a PIVOT.
	lateral, outerJoin, pivots bool
	hasAggregate, hasWindow    bool
	// starred and readInSubqueries are the columns that are read after grouping other than by a name of this query.
	starred, readInSubqueries []*column
}

// within says whose argument is being followed.
type within uint8

const (
	inRows within = iota
	inWindow
	inAggregate
)

// enter checks the place of an aggregate or a window whose parts come next, and returns the place around it.
func (f *flow) enter(e *sql.Expr, s *scope) within {
	around, isWindow := s.within, e.Class == sql.Window
	s.within = inAggregate
	if isWindow {
		s.within = inWindow
	}
	f.declineIf(len(s.parameters) > 0)
	switch {
	case f.Typer == nil || s.pivots:
	case around == inAggregate || around == inWindow && isWindow:
		f.nested(e, around)
	case s.clause == elsewhere:
		f.decline()
	case s.clause < inHaving || s.clause == inHaving && isWindow:
		f.misplaced(e, s)
	case isWindow:
		s.hasWindow = s.hasWindow || s.clause != inOrderBy
	default:
		s.hasAggregate = true
	}
	return around
}

func (f *flow) checkGroupingCall(e *sql.Expr, s *scope) {
	const mostKeys = 60
	f.declineIf(s.clause < inHaving || s.within == inAggregate || len(s.query.Groups) == 0 || len(e.Args) == 0 || len(e.Args) > mostKeys)
}

// checkGrouping proves that a grouped query reads a column only in a key or an aggregate.
func (f *flow) checkGrouping(s *scope) {
	q := s.query
	if f.Typer == nil {
		return
	}
	f.declineIf(q.Qualify != nil && (!s.hasWindow || q.GroupAll))
	if !s.hasAggregate && len(q.GroupSets) == 0 && !q.GroupAll && q.Having == nil {
		return
	}
	g := grouping{flow: f, scope: s}
	if !g.findKeys() {
		f.decline()
		return
	}
	for _, c := range slices.Concat(s.starred, s.readInSubqueries) {
		f.declineIf(!g.hasColumn(c))
	}
	for _, list := range [...][]*sql.Expr{q.Select, {q.Having, q.Qualify}, q.DistinctOn, q.Orders} {
		for _, e := range list {
			if e != nil && !g.isKey(e) {
				g.check(e)
			}
		}
	}
}

type grouping struct {
	*flow
	scope *scope
	keys  []*sql.Expr
}

// findKeys puts the items that positions and aliases stand for in their place, and reports whether it could.
func (g *grouping) findKeys() bool {
	q := g.scope.query
	hasStar := slices.ContainsFunc(q.Select, func(item *sql.Expr) bool { return item.Class == sql.Star })
	if q.GroupAll {
		for _, item := range q.Select {
			if !walkAll(item, func(e *sql.Expr) bool { return isRepeatable(e) && e.Class != sql.Window && g.typed[e.ID].item == nil }) {
				return false
			}
			if walkAll(item, isPerRow) && !g.valueOf(item).IsConstant() {
				g.keys = append(g.keys, item)
			}
		}
		return true
	}
	for _, key := range q.Groups {
		n, isPosition := positionOf(key)
		switch {
		case isPosition && hasStar:
			return false
		case isPosition && (n < 1 || n > len(q.Select)):
			g.noSuchPosition(key, inGroupBy, n, len(q.Select))
			return false
		case isPosition && !walkAll(q.Select[n-1], isPerRow):
			g.groupsByAggregate(key, q.Select[n-1])
			return false
		case isPosition:
			key = q.Select[n-1]
		case key.Class == sql.Placeholder:
			return false
		case g.typed[key.ID].item != nil:
			key = g.typed[key.ID].item
		}
		if g.valueOf(key).Type == nil || !walkAll(key, func(e *sql.Expr) bool { return isRepeatable(e) && g.typed[e.ID].item == nil }) {
			return false
		}
		g.keys = append(g.keys, key)
	}
	return true
}

func isPerRow(e *sql.Expr) bool {
	return !isAggregate(e) && e.Class != sql.Window && e.Op != sql.Grouping
}

func (g *grouping) hasColumn(c *column) bool {
	return !g.spend(len(g.keys)/8) && slices.ContainsFunc(g.keys, func(key *sql.Expr) bool {
		return g.typed[key.ID].column == c && len(g.typed[key.ID].fields) == 0
	})
}

func (g *grouping) isKey(e *sql.Expr) bool {
	return !g.spend(len(g.keys)/8) && slices.ContainsFunc(g.keys, func(key *sql.Expr) bool { return g.equal(key, e) })
}

// equal reports whether DuckDB surely takes two expressions for one.
func (g *grouping) equal(a, b *sql.Expr) bool {
	x, y := &g.typed[a.ID], &g.typed[b.ID]
	switch {
	case a == b:
		return true
	case a.Class != b.Class || a.Op != b.Op || a.Name != b.Name || a.Form != b.Form || a.Try != b.Try || !sameOptions(a, b):
		return false
	case a.Class == sql.Column:
		return x.column != nil && x.column == y.column && slices.EqualFunc(x.fields, y.fields, func(p, q sql.Ident) bool { return p.Text == q.Text })
	case a.Class == sql.Cast && g.textOf(a.Type.Span) != g.textOf(b.Type.Span):
		return false
	}
	sameArgument := func(p, q *sql.Expr) bool { return p.Alias.Text == q.Alias.Text && g.equal(p, q) }
	return a.Class != sql.Subquery && a.Class != sql.Lambda && a.Class != sql.Star && a.Orders == nil && a.Filter == nil && b.Filter == nil &&
		slices.EqualFunc(a.Args, b.Args, sameArgument)
}

// check looks into an expression that is no key.
func (g *grouping) check(e *sql.Expr) {
	entry := &g.typed[e.ID]
	switch {
	case isAggregate(e):
	case e.Class == sql.Function && g.isSuspect(e): // It may be an aggregate that is misspelt.
	case e.Class == sql.Star:
		g.declineIf(len(e.Star.Replace) > 0)
	case e.Op == sql.Grouping:
		g.declineIf(slices.ContainsFunc(e.Args, func(arg *sql.Expr) bool { return !g.isKey(arg) }))
	case e.Class == sql.Function && isUnnest(e.Name):
		g.decline()
	case entry.item != nil && g.valueOf(e).IsConstant():
		g.decline() // It may name a constant that is a key, which is then no constant any more.
	case entry.column != nil && entry.scope == g.scope:
		if !g.hasColumn(entry.column) {
			g.ungrouped(e, g.scope)
		}
	default:
		eachPart(e, func(part *sql.Expr) bool {
			switch {
			case !g.isKey(part):
				g.check(part)
			case g.valueOf(part).IsConstant():
				g.decline() // As a key it is no constant any more, which may change its type.
			}
			return true
		})
	}
}
