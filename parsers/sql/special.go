package sql

// specialCall reads a word with syntax of its own in its brackets, or returns nil.
func (p *parser) specialCall() *Expr {
	word := p.token(0)
	var read func() *Expr
	switch word.Word {
	case "cast", "try_cast":
		read = p.cast
	case "extract":
		read = p.extract
	case "position":
		read = p.position
	case "substring":
		read = p.substring
	case "trim":
		read = p.trim
	case "overlay":
		read = p.overlay
	case "coalesce":
		read = func() *Expr { return p.newExpr(Operator, Coalesce, p.exprList(p.expr)...) }
	case "grouping", "grouping_id":
		p.next()
		e := p.newExpr(Operator, Grouping, p.arguments(p.expr)...)
		e.Word = word.Span
		return e
	case "exists", "array":
		return p.subqueryAfterWord()
	case "try", "unpack", "columns":
		if p.Dialect != DuckDB {
			return nil
		}
		read = func() *Expr { return p.wrapper(word.Word) }
	default:
		return nil
	}
	p.next()
	var e *Expr
	p.bracketed("(", func() { e = read() })
	e.Word, e.Try = word.Span, word.Word == "try_cast"
	return e
}

func (p *parser) subqueryAfterWord() *Expr {
	p.seekAt(2, "select")
	if !p.startsQuery(2) {
		return nil
	}
	word, op := p.next(), Exists
	if word.Word == "array" {
		op = AllRows
	}
	e := p.subqueryExpr(op, word.Start)
	e.Word = word.Span
	return e
}

// wrapper reads the inside of TRY, UNPACK or COLUMNS.
func (p *parser) wrapper(word string) *Expr {
	inner := p.expr()
	switch {
	case word == "try":
		return p.newExpr(Operator, Try, inner)
	case word == "unpack":
		return p.newExpr(Operator, Unpack, inner)
	case inner.Class == Star && !inner.Star.Columns:
		inner.Star.Columns = true
		return inner
	}
	asLambda(inner)
	e := p.newExpr(Star, 0, inner)
	e.Star = &StarOptions{Columns: true}
	return e
}

func (p *parser) cast() *Expr {
	e := p.newExpr(Cast, 0, p.expr())
	p.expectASBeforeType()
	e.Type = p.typeName()
	return e
}

func (p *parser) extract() *Expr {
	var unit *Expr
	p.seek(unitWords)
	if t := p.token(0); p.isName(0) || t.Kind == String {
		unit = p.constant(Text, p.next().Name(p.Text))
		unit.Span = t.Span
		if singular := unitOf(t.Word); singular != "" {
			unit.Name = singular
		}
	} else {
		unit = p.missingExpr()
	}
	p.expect("from")
	return p.function("date_part", Special, unit, p.expr())
}

func (p *parser) position() *Expr {
	part := p.binary(otherLevel)
	if p.Dialect == Spark && p.take(",") {
		return p.function("position", Call, append([]*Expr{part}, p.exprList(p.expr)...)...)
	}
	p.expect("in")
	return p.function("position", Special, p.expr(), part)
}

func (p *parser) substring() *Expr {
	e := p.function("substring", Call, p.exprList(p.expr)...)
	if len(e.Args) > 1 || !p.is("from") && !p.is("for") {
		return e
	}
	if p.take("from") {
		e.Args = append(e.Args, p.expr())
	} else {
		e.Args = append(e.Args, p.constant(Integer, "1"))
	}
	if p.take("for") {
		e.Args = append(e.Args, p.expr())
	}
	return e
}

func (p *parser) trim() *Expr {
	e := p.function("trim", Special)
	switch p.takeAny("both", "leading", "trailing") {
	case "leading":
		e.Name = "ltrim"
	case "trailing":
		e.Name = "rtrim"
	}
	if p.take("from") {
		e.Args = p.exprList(p.expr)
		return e
	}
	e.Args = p.exprList(p.expr)
	if len(e.Args) == 1 && p.take("from") {
		e.Args = append(p.exprList(p.expr), e.Args[0])
	}
	return e
}

func (p *parser) overlay() *Expr {
	e := p.function("overlay", Special, p.exprList(p.expr)...)
	if len(e.Args) == 1 && p.take("placing") {
		e.Args = append(e.Args, p.expr())
		p.expect("from")
		e.Args = append(e.Args, p.expr())
		if p.take("for") {
			e.Args = append(e.Args, p.expr())
		}
	}
	return e
}

func (p *parser) star(table []Ident) *Expr {
	start := p.start()
	if table != nil {
		start = table[0].Start
	}
	e := p.starWithLists(table)
	if p.Dialect == DuckDB {
		return e
	}
	return p.newExpr(Operator, Unpack, p.finish(e, start))
}

// starWithLists reads * with the lists after it.
func (p *parser) starWithLists(table []Ident) *Expr {
	e := p.newExpr(Star, 0)
	e.Path, e.Word, e.Star = table, p.next().Span, &StarOptions{}
	if len(table) > 1 {
		p.doubt()
	}
	if p.Dialect == PostgreSQL {
		return e
	}
	if p.token(-2).Word != "(" {
		p.seek("exclude")
	}
	if p.is("exclude") || p.is("except") && !p.startsQuery(1) && p.token(1).Word != "all" && !p.startsQuery(2) {
		p.next()
		e.Star.Exclude = p.starColumns(p.starColumn)
	}
	if p.take("replace") {
		e.Star.Replace = p.starColumns(func() StarColumn {
			value := p.expr()
			p.expect("as")
			column := p.starColumn()
			column.Value = value
			return column
		})
	}
	if p.take("rename") {
		e.Star.Rename = p.starColumns(func() StarColumn {
			column := p.starColumn()
			p.expect("as")
			column.To = p.name()
			return column
		})
	}
	return e
}

func (p *parser) starColumns(entry func() StarColumn) (columns []StarColumn) {
	if !p.is("(") {
		return []StarColumn{entry()}
	}
	p.bracketed("(", func() { p.list(func() { columns = append(columns, entry()) }) })
	return columns
}

func (p *parser) starColumn() StarColumn {
	if !p.isName(0) {
		return StarColumn{Name: p.name()}
	}
	path := p.path()
	column := StarColumn{Name: path[len(path)-1]}
	if len(path) > 1 {
		column.Table = path[len(path)-2].Text
	}
	if len(path) > 2 || len(path) > 1 && p.Dialect == Spark { // There it may be a struct's field.
		p.doubt()
	}
	return column
}
