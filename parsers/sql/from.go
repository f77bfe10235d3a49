package sql

import "github.com/lakepact/lakepact/internal/diag"

func (p *parser) fromList() (from *From) {
	depth := p.depth
	p.list(func() {
		comma := p.token(-1).Start
		if from == nil {
			from = p.joined()
			return
		}
		p.descend()
		if p.Dialect != Spark {
			item := p.joined()
			from = &From{Kind: FromJoin, Match: Cross, Left: from, Right: item, Span: p.since(comma)}
			return
		}
		// Spark's comma binds as tightly as JOIN.
		item := p.fromItem()
		from = p.joinedTo(&From{Kind: FromJoin, Match: Cross, Left: from, Right: item, Span: p.since(comma)})
	})
	p.depth = depth
	return from
}

// joined reads a FROM item with the joins and pivots that follow it.
func (p *parser) joined() *From {
	p.descend()
	from := p.joinedTo(p.fromItem())
	p.depth--
	return from
}

func (p *parser) joinedTo(from *From) *From {
	depth := p.depth
	for next := p.extend(from); next != nil; next = p.extend(from) {
		p.descend()
		from = next
	}
	p.depth = depth
	return from
}

// extend reads one join or pivot onto left, or returns nil.
func (p *parser) extend(left *From) *From {
	p.seek(joinWords)
	switch {
	case p.startsPivotClause():
		return p.pivotClause(left)
	case p.Dialect == Spark && p.is("lateral", "view"):
		return p.lateralView(left)
	case !p.startsJoin():
		return nil
	}
	start := p.start()
	join := &From{Kind: FromJoin, Left: left}
	p.joinKind(join)
	p.expect("join")
	if p.is("by") {
		p.next()
		p.doubt()
		p.bracketed("(", func() { p.take("type", p.token(1).Word) })
		join.Join = OtherJoin
	}
	if join.Match != ByCondition && join.Match != AsOf {
		join.Right = p.fromItem()
		if p.Dialect == Spark && p.take("on") {
			join.Match, join.On = ByCondition, p.expr()
		}
	} else {
		p.conditionalJoin(join)
	}
	join.Span = p.since(start)
	return join
}

func (p *parser) startsJoin() bool {
	switch p.word() {
	case "join", "inner", "cross", "natural", "full":
		return true
	case "left", "right":
		return p.token(1).Word != "("
	case "semi", "anti":
		return p.Dialect != PostgreSQL && p.token(1).Word == "join"
	case "asof", "positional":
		return p.Dialect == DuckDB
	}
	return false
}

func (p *parser) joinKind(join *From) {
	switch p.takeAny("cross", "natural", "positional", "asof") {
	case "cross":
		join.Match = Cross
		return
	case "positional":
		join.Match = ByPosition
		return
	case "natural":
		join.Match = Natural
	case "asof":
		join.Match = AsOf
	}
	if p.Dialect == Spark && (p.is("left", "semi") || p.is("left", "anti")) {
		p.next()
	}
	switch p.takeAny("inner", "left", "right", "full", "semi", "anti") {
	case "left":
		join.Join = Left
	case "right":
		join.Join = Right
	case "full":
		join.Join = Full
	case "semi":
		join.Join = Semi
	case "anti":
		join.Join = Anti
	}
	if join.Join == Left || join.Join == Right || join.Join == Full {
		p.take("outer")
	}
}

// conditionalJoin reads a join's right side and its condition. In "a JOIN b JOIN c ON x ON y",
// the right side is itself a join.
func (p *parser) conditionalJoin(join *From) {
	join.Right = p.fromItem()
	if p.startsPivotClause() || p.startsJoin() && p.Dialect != Spark && p.hasSpareCondition() {
		depth := p.depth
		for next := p.extend(join.Right); next != nil; next = p.extend(join.Right) {
			p.descend()
			join.Right = next
		}
		p.depth = depth
	}
	p.seek("using")
	switch {
	case p.take("on"):
		join.On = p.expr()
	case p.is("using", "("):
		p.next()
		join.Using = p.names()
	case p.startsNearest():
		p.doubt()
		for !p.atEnd() && p.takeAny("distance", "similarity", ")") == "" {
			p.next()
		}
		join.Join, join.On = OtherJoin, p.expr()
	case p.Dialect == Spark:
		join.On = p.constant(Boolean, "true")
	default:
		p.missingCondition(join)
		join.On = p.newExpr(Broken, 0)
	}
}

// startsNearest reports whether DuckDB's [APPROX] NEAREST 3 BY DISTANCE comes next.
func (p *parser) startsNearest() bool {
	return p.is("approx", "nearest") || p.is("exact", "nearest") || p.is("nearest", "by") || p.is("nearest") && p.token(1).Kind == Number
}

// hasSpareCondition looks a short way ahead for more conditions than joins that need one.
func (p *parser) hasSpareCondition() bool {
	const farthest = 400
	waiting := 0
	for n, seen := 0, 0; seen < farthest; n, seen = p.after(n), seen+1 {
		switch t := p.token(n); t.Word {
		case "join":
			waiting++
		case "cross", "natural", "positional":
			waiting--
		case "on", "using":
			if waiting == 0 {
				return true
			}
			waiting--
		case ",", ")", ";", "where", "group", "order", "select":
			return false
		}
	}
	return false
}

// lateralView reads Spark's LATERAL VIEW [OUTER] f(…) table [AS] column, ….
func (p *parser) lateralView(left *From) *From {
	start := p.start()
	p.take("lateral", "view")
	join := &From{Kind: FromJoin, Match: Cross, Left: left}
	if p.take("outer") {
		join.Join = Left
	}
	view := p.namedTable()
	view.Lateral = true
	if !p.is("as") {
		view.Alias = p.name()
	}
	if p.take("as") || p.isTableAlias() {
		p.list(func() { view.Columns = append(view.Columns, p.name()) })
	}
	join.Right, join.Span = view, p.since(start)
	return join
}

func (p *parser) fromItem() *From {
	start := p.start()
	var alias Ident
	if p.Dialect == DuckDB && p.token(1).Word == ":" && p.isName(0) {
		alias = p.ident()
		p.next()
	}
	lateral := p.take("lateral")
	if p.Dialect == PostgreSQL {
		p.take("only")
	}
	var item *From
	switch {
	case p.startsSubquery():
		item = &From{Kind: FromQuery, Query: p.subquery()}
	case p.is("("):
		item = &From{Kind: FromBrackets}
		p.bracketed("(", func() { item.Left = p.joined() })
	case p.is("values") && p.startsQuery(0):
		item = p.values()
	default:
		item = p.namedTable()
	}
	if lateral && item.Kind != FromQuery && item.Kind != FromFunction || alias.Text != "" && lateral {
		p.doubt()
	}
	item.Lateral, item.Alias = lateral, alias
	p.timeTravel()
	if p.Dialect == Spark && p.take("tablesample") {
		p.sample()
	}
	if alias.Text == "" {
		p.tableAlias(item)
	}
	p.timeTravel()
	if p.take("tablesample") {
		p.sample()
	}
	if item.Kind == FromBrackets && item.Alias.Text == "" {
		return item.Left
	}
	item.Span = p.since(start)
	return item
}

// timeTravel passes over DuckDB's AT (VERSION => 1) and Spark's VERSION AS OF 1.
func (p *parser) timeTravel() {
	switch {
	case p.Dialect == DuckDB && p.is("at", "("):
		p.next()
		p.arguments(p.argument)
		p.doubt()
	case p.Dialect == Spark && (p.take("version", "as", "of") || p.take("timestamp", "as", "of")):
		p.expr()
	}
}

// namedTable reads a table's name, or a call of a table function.
func (p *parser) namedTable() *From {
	p.seekTable()
	start := p.start()
	isString := p.token(0).Kind == String && p.Dialect == DuckDB
	if !isString && (!p.isName(0) && !p.isCallableKeyword() || p.startsClause()) {
		return p.missingTable()
	}
	item := &From{Kind: FromTable, Path: p.path()}
	switch {
	case p.is("("):
		item.Kind, item.Function = FromFunction, p.callOf(item.Path)
		item.Function.Args = p.arguments(p.argument)
		p.finish(item.Function, start)
		item.Path, item.Ordinality = nil, p.take("with", "ordinality")
		p.guardTableFunction(item.Function)
	case p.is("."):
		p.next()
		p.missingName()
		item.Kind = FromBroken
	default:
		item.CTE = findCTE(p.visible, item.Path)
		if p.Dialect == PostgreSQL && item.CTE != nil && item.CTE.Name.Text != item.Path[0].Text {
			p.doubt()
		}
		p.share(len(p.visible) / 64)
		p.tables = append(p.tables, item)
	}
	item.Span = p.since(start)
	return item
}

func (p *parser) tableAlias(item *From) {
	switch {
	case p.take("as"):
		item.Alias = p.name()
	case p.isTableAlias():
		item.Alias = p.ident()
	default:
		return
	}
	if !p.is("(") {
		return
	}
	if p.Dialect != PostgreSQL {
		item.Columns = p.names()
		return
	}
	// A function that returns records has its columns' types here.
	p.bracketed("(", func() {
		p.list(func() {
			item.Columns = append(item.Columns, p.name())
			if p.isLabel(0) {
				p.typeName()
			}
		})
	})
}

func (p *parser) isTableAlias() bool {
	isKeyword := p.startsClause() || p.startsJoin() || p.startsPivotClause() || p.is("tablesample") || p.startsNearest()
	return p.isName(0) && !isKeyword && !p.startsMisspeltClause()
}

func (p *parser) values() *From {
	start := p.next().Start
	item := &From{Kind: FromValues}
	for {
		if p.Dialect == Spark && !p.is("(") {
			item.Rows = append(item.Rows, []*Expr{p.expr()})
		} else {
			item.Rows = append(item.Rows, p.arguments(p.expr))
		}
		if n := len(item.Rows[len(item.Rows)-1]); n == 0 || n != len(item.Rows[0]) {
			p.doubt()
		}
		// In a FROM clause, the comma may come before the next table.
		if !p.is(",", "(") && (p.Dialect != Spark || !p.is(",")) {
			break
		}
		p.next()
	}
	if p.is(",") && (isCloser(p.token(1).Word) || p.token(1).Kind == end) {
		p.next()
	} else if p.is(",") {
		p.doubt()
	}
	item.Span = diag.Span{Start: start, End: p.token(-1).End}
	if p.Dialect == Spark {
		p.tableAlias(item)
	}
	return item
}
