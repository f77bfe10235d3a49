package sql

import "slices"

// doubtInDuckDB is doubt about a form that is read rightly. Only DuckDB's queries are proved valid, so the others lose nothing by it.
func (p *parser) doubtInDuckDB() {
	if p.Dialect == DuckDB {
		p.doubt()
	}
}

// doubtMisreadTokens looks for what another dialect means otherwise than the tree would say.
func (p *parser) doubtMisreadTokens(tokens []Token) {
	const longestName = 63
	for i, t := range tokens {
		following := p.Tokens[i+1]
		switch {
		case p.Dialect == Spark && t.Word == "identifier" && following.Word == "(":
			p.doubt() // It names a column or a table in a string.
		case p.Dialect != PostgreSQL:
		case t.Word == "u" && following.Word == "&" && following.Start == t.End:
			p.doubt() // U&'…' is a string with escapes.
		case (t.Kind == Word || t.Kind == QuotedName) && len(t.Name(p.Text)) > longestName:
			p.doubt() // The name is cut short.
		}
	}
}

// doubtLaterCTEs looks for a name that PostgreSQL's WITH RECURSIVE takes for a CTE further down.
func (p *parser) doubtLaterCTEs(ctes []*CTE, mentions []*From) {
	starts := make(map[string]int, len(ctes))
	for _, cte := range ctes {
		starts[cte.Name.Text] = cte.Name.Start
	}
	for _, mention := range mentions {
		if len(mention.Path) == 1 && starts[mention.Path[0].Text] > mention.Span.Start {
			p.doubt()
		}
	}
}

// addUnreadTables lists what could be a table in the text that a failed parse passed over. The engine
// may well run such a query, and then needs its inputs.
func (p *parser) addUnreadTables(tokens []Token) {
	o := &p.Outline
	listed, ctes := map[int]bool{}, map[string]bool{}
	for _, item := range p.tables {
		listed[item.Path[0].Start] = true
	}
	for _, name := range o.CTEs {
		ctes[Fold(name)] = true
	}
	type bracket struct{ isQuery, inFrom bool }
	open := []bracket{{isQuery: true}}
	for i, t := range tokens {
		p.at = i
		in, before := &open[len(open)-1], p.token(-1).Word
		isExpected := before == "join" || before == "table" || in.inFrom && (before == "from" || before == "," || before == "(")
		switch {
		case t.Word == "(":
			open = append(open, bracket{isQuery: p.startsQuery(1) && before != "trim", inFrom: isExpected})
		case t.Word == ")" && len(open) > 1:
			open = open[:len(open)-1]
		case t.Word == "from" && before == "distinct":
			in.inFrom = false
		case p.startsClause() || t.Word == "with" || t.Word == "values" || t.Word == "view":
			in.inFrom = t.Word == "from" && in.isQuery
		case isExpected && p.isName(0) && !listed[t.Start]:
			path := p.path()
			if !p.is("(") && (len(path) > 1 || !ctes[Fold(path[0].Text)]) {
				o.addTable(path, p.Dialect)
			}
		}
	}
	p.at = len(tokens)
	slices.SortStableFunc(o.Tables, func(a, b TableName) int { return a.Span.Start - b.Span.Start })
}

// wholeStar gives the star that is all of an item. Anywhere else, Spark and PostgreSQL put a star's columns into the expression around it.
func (p *parser) wholeStar(e *Expr) *Expr {
	if p.Dialect != DuckDB && e.Op == Unpack {
		return e.Args[0]
	}
	return e
}
