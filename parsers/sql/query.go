package sql

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// statement reads the one query that a text may hold.
func (p *parser) statement() {
	for p.take(";") {
		continue
	}
	switch {
	case p.atEnd():
		p.refuse(Fault{Rule: diag.InvalidModel, Message: "there is no query here", Help: "write one SELECT"})
		return
	case p.refusesStatement():
		return
	}
	root := p.fullQuery()
	for !p.atEnd() && !p.is(";") {
		p.skipJunk(root)
	}
	for p.take(";") {
		continue
	}
	if !p.atEnd() {
		p.refuse(secondStatementFault(p.token(0).Span))
	}
	if !p.tooLarge {
		p.Root = root
	}
}

// fullQuery reads a query with its WITH clause, its set operations and its ordering.
func (p *parser) fullQuery() *Query {
	p.descend()
	outer, visible, uses, start := p.query, len(p.visible), len(p.windowUses), p.start()
	var ctes []*CTE
	if p.take("with") {
		ctes = p.with()
	}
	q := p.setChain(false)
	if len(ctes) > 0 && len(q.CTEs) > 0 {
		p.doubt()
	}
	q.CTEs = append(ctes, q.CTEs...)
	p.query = q
	p.modifiers(q)
	p.resolveWindows(q, uses)
	q.Span = diag.Span{Start: start, End: max(start, p.start())}
	p.query, p.visible = outer, p.visible[:visible]
	p.depth--
	return q
}

// subquery reads a query in brackets.
func (p *parser) subquery() (q *Query) {
	p.bracketed("(", func() {
		q = p.fullQuery()
		if !p.is(")") {
			q.Open = true
		}
	})
	return q
}

func (p *parser) with() (ctes []*CTE) {
	recursive := p.take("recursive")
	if recursive && p.Dialect == PostgreSQL {
		first := len(p.tables)
		defer func() { p.doubtLaterCTEs(ctes, p.tables[first:]) }()
	}
	for {
		cte := p.cte(recursive)
		if slices.ContainsFunc(ctes[max(0, len(ctes)-maxDepth):], func(other *CTE) bool { return SameName(other.Name.Text, cte.Name.Text) }) || len(ctes) > maxDepth {
			p.doubt()
		}
		ctes = append(ctes, cte)
		switch {
		case p.take(","):
			if p.startsQuery(0) && !p.is("values", "(") {
				p.trailingComma()
				return ctes
			}
		case p.isName(0) && p.token(1).Word == "as":
			p.missingComma()
		default:
			return ctes
		}
	}
}

func (p *parser) cte(recursive bool) *CTE {
	cte := &CTE{Name: p.name()}
	p.Outline.CTEs = append(p.Outline.CTEs, cte.Name.Text)
	if p.is("(") && !p.startsQuery(1) {
		cte.Columns = p.names()
	}
	if p.take("using", "key") {
		cte.Keys = p.arguments(p.item)
		p.doubt()
	}
	if p.Dialect != Spark || !p.is("(") {
		p.expect("as")
	}
	_ = p.take("materialized") || p.take("not", "materialized")
	if recursive {
		p.visible = append(p.visible, cte)
	}
	tables := len(p.tables)
	cte.Query = p.subquery()
	if recursive {
		p.settleRecursion(cte, p.tables[tables:])
	} else {
		p.visible = append(p.visible, cte)
	}
	return cte
}

// settleRecursion lets only the last branch of a UNION read the CTE. Elsewhere its name means a table.
func (p *parser) settleRecursion(cte *CTE, mentions []*From) {
	q := cte.Query
	last := len(q.Branches) - 1
	for _, mention := range mentions {
		switch {
		case mention.CTE != cte:
		case (q.Kind == Union || q.Kind == UnionByName) && mention.Span.Start >= q.Branches[last].Span.Start:
			cte.Recursive = true
		default:
			mention.CTE = findCTE(p.visible[:len(p.visible)-1], mention.Path)
			p.doubt()
		}
	}
	if len(q.Orders)+len(q.Limits) > 0 {
		p.doubt()
	}
	if cte.Recursive && last > 1 {
		first := &Query{Kind: q.Kind, All: q.All, Word: q.Word, Span: cover(q.Branches[0].Span, q.Branches[last-1].Span), Branches: q.Branches[:last]}
		q.Branches = []*Query{first, q.Branches[last]}
	}
}

func findCTE(visible []*CTE, path []Ident) *CTE {
	keyed := len(path) == 2 && SameName(path[0].Text, "recurring")
	if len(path) > 1 && !keyed {
		return nil
	}
	for _, cte := range slices.Backward(visible) {
		if SameName(cte.Name.Text, path[len(path)-1].Text) && (!keyed || cte.Keys != nil) {
			return cte
		}
	}
	return nil
}

// setChain reads queries between set operators, of which INTERSECT binds more tightly.
// A run of one kind of UNION becomes one query with many branches.
func (p *parser) setChain(intersections bool) *Query {
	operand := p.queryAtom
	if !intersections {
		operand = func() *Query { return p.setChain(true) }
	}
	depth, left := p.depth, operand()
	for chained := false; ; chained = true {
		next := Query{Word: p.token(0).Span}
		if !p.setOperator(&next, intersections) {
			p.depth = depth
			return left
		}
		right := operand()
		if chained && next.Kind == left.Kind && next.All == left.All && next.Kind <= UnionByName {
			left.Branches, left.Span.End = append(left.Branches, right), right.Span.End
			continue
		}
		p.descend()
		left = &Query{Kind: next.Kind, All: next.All, Word: next.Word, Branches: []*Query{left, right}, Span: cover(left.Span, right.Span)}
	}
}

func (p *parser) setOperator(q *Query, intersections bool) bool {
	p.seek("union except intersect")
	switch word := p.word(); {
	case intersections && word == "intersect":
		q.Kind = Intersect
	case intersections:
		return false
	case word == "union":
		q.Kind = Union
	case word == "except" || word == "minus" && p.Dialect == Spark:
		q.Kind = Except
	default:
		return false
	}
	p.next()
	q.All = p.takeAny("all", "distinct") == "all"
	if q.Kind == Union && p.take("by", "name") {
		q.Kind = UnionByName
	}
	return true
}

func (p *parser) queryAtom() *Query {
	if p.is("(") {
		return p.subquery()
	}
	outer, uses := p.query, len(p.windowUses)
	q := &Query{}
	p.query, q.Span.Start = q, p.start()
	p.seek("select from values")
	switch word := p.word(); {
	case word == "select" || word == "from":
		p.selectClauses(q)
	case word == "values":
		q.From = p.values()
		q.Select = []*Expr{p.impliedStar()}
	case p.take("table"):
		q.From = p.namedTable()
		q.Select = []*Expr{p.impliedStar()}
	case word != "with" && p.startsQuery(0):
		q.From = p.pivotOrDescribe()
		q.Select = []*Expr{p.impliedStar()}
	case p.refusesStatement():
		q.Open = true
	case p.misspelt("select"):
		p.selectClauses(q)
	default:
		p.missingQuery()
		q.Open = true
	}
	p.resolveWindows(q, uses)
	p.query, q.Span.End = outer, max(q.Span.Start, p.start())
	return q
}

func (p *parser) impliedStar() *Expr {
	star := p.newExpr(Star, 0)
	star.Star = &StarOptions{}
	return star
}

// The clauses of a SELECT, in the order that they must have.
var clauseOrder = []string{"from", "where", "group", "having", "window", "qualify", "using"}

func (p *parser) selectClauses(q *Query) {
	if p.take("from") {
		q.From = p.fromList()
	}
	if p.take("select") {
		p.selectList(q)
	} else {
		q.Select = []*Expr{p.impliedStar()}
	}
	latest := -1
	if q.From != nil {
		latest = 0
	}
	for {
		if p.isSeeking(0) {
			p.seek(strings.Join(clauseOrder[min(latest+1, len(clauseOrder)-1):len(clauseOrder)-1], " "))
		}
		rank := slices.Index(clauseOrder, p.word())
		if rank < 0 || p.is("using") && !p.startsClause() {
			if p.endsSelect() {
				return
			}
			p.recoverClause(q)
			continue
		}
		start := p.start()
		misplaced := rank <= latest && p.misplacedClause(clauseOrder[latest])
		p.clause(q)
		if misplaced {
			p.repair(p.since(start), "")
		}
		latest = max(latest, rank)
	}
}

// endsSelect reports whether the next token may follow a whole SELECT.
func (p *parser) endsSelect() bool {
	return p.atEnd() || p.is(")") || p.is(";") || p.startsClause() && !p.is("select") || p.Dialect == PostgreSQL && p.is("for")
}

func (p *parser) clause(q *Query) {
	switch p.next().Word {
	case "from":
		q.Open = q.Open || q.From != nil
		q.From = p.fromList()
	case "where":
		q.Where = p.expr()
	case "group":
		p.expect("by")
		p.groupBy(q)
	case "having":
		q.Having = p.expr()
	case "window":
		p.list(func() {
			name := p.name()
			p.expect("as")
			frame := p.frame()
			frame.Name, q.Windows = name, append(q.Windows, frame)
		})
	case "qualify":
		q.Qualify = p.expr()
	case "using":
		p.next()
		p.sample()
	}
}

func (p *parser) selectList(q *Query) {
	q.Distinct = p.takeAny("distinct", "all") == "distinct"
	if q.Distinct && p.take("on") {
		q.DistinctOn = p.arguments(p.expr)
		if len(q.DistinctOn) == 0 {
			p.doubt()
		}
	}
	p.skipTop()
	q.Select = p.exprList(p.item)
	for p.lacksComma(q.Select[len(q.Select)-1]) {
		q.Select = append(q.Select, p.exprList(p.item)...)
	}
}

// item reads an expression with its alias.
func (p *parser) item() *Expr {
	if p.Dialect == DuckDB && p.token(1).Word == ":" && p.isName(0) {
		alias := p.ident()
		p.next()
		e := p.expr()
		e.Alias = alias
		return e
	}
	e := p.wholeStar(p.expr())
	switch {
	case p.Dialect == Spark && p.take("as", "("):
		p.at--
		p.names()
		p.doubt()
	case p.take("as"):
		e.Alias = p.label()
	case p.isBareAlias():
		e.Alias = p.ident()
	}
	return e
}

// label reads the name after AS, which may be any word.
func (p *parser) label() Ident {
	if p.token(0).Kind == String && p.Dialect == DuckDB || p.isLabel(0) && !p.isClauseAfterAS() {
		return p.ident()
	}
	return p.missingName()
}

// isClauseAfterAS tells "AS FROM t", where the alias is yet to be typed, from "AS from FROM t".
func (p *parser) isClauseAfterAS() bool { return p.is("from") && p.isName(1) }

func (p *parser) isBareAlias() bool {
	return p.isName(0) && keywords[p.Dialect][p.word()]&needsAS == 0 && !p.startsClause() && !p.startsSomethingElse()
}

// modifiers reads ORDER BY, LIMIT and their like.
func (p *parser) modifiers(q *Query) {
	if p.startsClause() && len(q.Orders)+len(q.Limits) > 0 || q.OrderAll {
		p.doubt()
	}
	if p.take("order") {
		p.expect("by")
		p.orderBy(q)
	}
	for p.Dialect == Spark && p.token(1).Word == "by" && p.takeAny("sort", "cluster", "distribute") != "" {
		p.next()
		q.Orders = append(q.Orders, p.exprList(p.orderKey)...)
	}
	limited := p.limit(q)
	if p.take("offset") {
		q.Limits = append(q.Limits, p.expr())
		p.takeAny("row", "rows")
		if !limited {
			p.limit(q)
		}
	}
	for p.Dialect == PostgreSQL && p.is("for") && !p.atEnd() {
		for !p.atEnd() && !p.is(")") && !p.is(";") {
			p.next()
		}
	}
}

func (p *parser) orderBy(q *Query) {
	if p.Dialect != PostgreSQL {
		p.seek("all")
	}
	if !p.is("all") || p.Dialect == PostgreSQL {
		q.Orders = append(q.Orders, p.exprList(p.orderKey)...)
		return
	}
	p.next()
	q.OrderAll = true
	p.direction(&Expr{})
}

func (p *parser) orderKey() *Expr {
	key := p.expr()
	p.direction(key)
	return key
}

func (p *parser) direction(key *Expr) {
	switch p.takeAny("asc", "ascending", "desc", "descending") {
	case "desc", "descending":
		key.Descending = true
	}
	if p.Dialect == PostgreSQL && p.take("using") {
		p.next()
	}
	key.NullsPlaced = p.take("nulls", "first") || p.take("nulls", "last")
}

func (p *parser) limit(q *Query) bool {
	switch {
	case p.take("limit", "all"):
	case p.take("limit"):
		q.Limits = append(q.Limits, p.expr())
		if p.takeAny("%", "percent") != "" {
			p.doubt()
		}
	case p.take("fetch", "first") || p.take("fetch", "next"):
		if p.is("row") || p.is("rows") {
			q.Limits = append(q.Limits, p.constant(Integer, "1"))
		} else {
			q.Limits = append(q.Limits, p.expr())
		}
		if p.takeAny("row", "rows") == "" {
			p.missingWord("rows")
		}
		if p.Dialect != PostgreSQL || !p.take("with", "ties") {
			p.expect("only")
		}
	default:
		return false
	}
	return true
}

// sample reads what follows USING SAMPLE or TABLESAMPLE, none of which names a column.
func (p *parser) sample() {
	p.doubt()
	p.Outline.Volatile, p.query.Sampled = true, true
	if p.token(0).Kind == Number || p.token(0).Kind == Param {
		p.sampleSize()
	} else if p.isName(0) {
		p.next()
	}
	for p.is("(") || p.is("repeatable", "(") {
		p.take("repeatable")
		p.bracketed("(", func() {
			for p.token(0).Kind != end && !isOpener(p.word()) && !isCloser(p.word()) {
				p.sampleSize()
			}
		})
	}
}

func (p *parser) sampleSize() {
	if p.token(0).Kind == Param {
		p.parameter()
	} else {
		p.next()
	}
	p.takeAny("%", "percent", "rows")
}
