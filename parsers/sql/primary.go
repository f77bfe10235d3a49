package sql

import (
	"strconv"
	"strings"
)

// primary reads an operand that holds no operator outside brackets.
func (p *parser) primary() *Expr {
	p.seekOperand()
	t := p.token(0)
	var e *Expr
	switch t.Kind {
	case Number:
		e = p.number()
	case String:
		e = p.text()
	case Param:
		e = p.parameter()
	case Symbol:
		e = p.startingWithSymbol()
	case Word:
		e = p.startingWithWord()
	case QuotedName:
		e = p.named()
	default:
	}
	if e == nil {
		return p.missingExpr()
	}
	return p.finish(e, t.Start)
}

func (p *parser) number() *Expr {
	t := p.next()
	e := p.constant(Integer, t.Text(p.Text))
	switch {
	case isLetter(e.Name[len(e.Name)-1]):
		return p.suffixedNumber(e, t)
	case strings.ContainsAny(e.Name, ".eE"):
		e.Op = Fraction
	}
	if following := p.token(0); following.Start == t.End && following.Kind != Symbol && following.Kind != end {
		p.doubt()
	}
	return e
}

var numberSuffixes = map[string]string{"l": "bigint", "s": "smallint", "y": "tinyint", "d": "double", "f": "float"}

// suffixedNumber reads Spark's 1L as a cast.
func (p *parser) suffixedNumber(e *Expr, t *Token) *Expr {
	digits := numberLength(e.Name)
	name := numberSuffixes[Fold(e.Name[digits:])]
	e.Name, e.Span = e.Name[:digits], t.Span
	if strings.ContainsAny(e.Name, ".eE") || name == "" {
		e.Op = Fraction
	}
	if name == "" {
		return e
	}
	cast := p.newExpr(Cast, 0, e)
	cast.Type = &Type{Name: name}
	return cast
}

func (p *parser) text() *Expr {
	t := p.next()
	if t.Unclosed {
		p.unclosedQuote(t)
	}
	e := p.constant(Text, t.Name(p.Text))
	first := p.Text[t.Start] | ' '
	hasEscapes := (first == 'e' || p.Dialect == Spark && first != 'r') && strings.Contains(e.Name, `\`)
	isDoubled := p.Dialect == Spark && len(e.Name) < t.End-t.Start-2 // Spark reads 'a''b' as two strings.
	if hasEscapes || isDoubled || first == 'x' || first == 'b' || first == 'n' {
		e.Op = OtherConstant
		p.doubtInDuckDB()
	}
	// DuckDB joins two strings only across a line's end.
	for p.token(0).Kind == String && (p.Dialect != DuckDB || strings.Contains(p.Text[p.token(-1).End:p.start()], "\n")) {
		p.doubtInDuckDB()
		e.Op = OtherConstant
		p.next()
	}
	return e
}

func (p *parser) parameter() *Expr {
	t := p.next()
	e := p.newExpr(Placeholder, 0)
	e.Name = t.Name(p.Text)
	if p.Text[t.Start] == '?' {
		e.Name = strconv.Itoa(len(p.Outline.Parameters) + 1)
	}
	if e.Name == "" || isDigit(e.Name[0]) || t.Unclosed {
		p.doubt()
	}
	if e.Name == "" && p.isLabel(0) { // DuckDB allows a space after the $.
		e.Name = p.ident().Text
	}
	p.Outline.Parameters = append(p.Outline.Parameters, Parameter{strings.Clone(e.Name), p.since(t.Start)})
	return e
}

func (p *parser) startingWithSymbol() *Expr {
	switch {
	case p.startsSubquery():
		return p.subqueryExpr(OneValue, p.start())
	case p.is("("):
		return p.brackets()
	case p.is("*", "columns", "("):
		p.next()
		return p.newExpr(Operator, Unpack, p.primary())
	case p.is("*"):
		return p.star(nil)
	case p.Dialect != DuckDB:
	case p.is("["):
		return p.listLiteral()
	case p.is("{") && p.token(1).Word != "{" && p.token(1).Word != "%":
		return p.structLiteral()
	case p.is("#") && p.token(1).Kind == Number:
		p.next()
		e := p.newExpr(Positional, 0)
		e.Name = p.next().Text(p.Text)
		return e
	}
	return nil
}

// brackets reads (a), which is a, or (a, b), which is a row.
func (p *parser) brackets() *Expr {
	items := p.arguments(p.expr)
	if len(items) == 1 && p.token(-2).Word != "," {
		return items[0]
	}
	if len(items) < 2 {
		p.doubt()
	}
	return p.function("row", Special, items...)
}

func (p *parser) subqueryExpr(op Op, start int, args ...*Expr) *Expr {
	tallest := p.tallest
	p.tallest = 0
	q := p.subquery()
	e := p.newExpr(Subquery, op, args...)
	e.Query, e.height = q, uint16(p.tallest+1)
	p.tallest = tallest
	return p.finish(e, start)
}

func (p *parser) startingWithWord() *Expr {
	t, following := p.token(0), p.token(1)
	switch t.Word {
	case "null":
		p.next()
		return p.constant(Null, "")
	case "true", "false":
		return p.constant(Boolean, p.next().Word)
	case "case":
		return p.caseExpr()
	case "interval":
		if following.Kind == String || following.Kind == Number || following.Word == "(" || p.Dialect == Spark && following.Word == "-" {
			return p.interval()
		}
	case "array":
		if following.Word == "[" && p.Dialect != Spark {
			p.next()
			return p.listLiteral()
		}
	case "map":
		if following.Word == "{" {
			return p.mapLiteral()
		}
	case "lambda":
		if p.Dialect == DuckDB {
			return p.lambda()
		}
	}
	if following.Word == "(" {
		if e := p.specialCall(); e != nil {
			return e
		}
	}
	switch {
	case p.startsTypedLiteral():
		cast := p.newExpr(Cast, 0)
		cast.Type = p.typeName()
		cast.Args = p.keep([]*Expr{p.primary()})
		return cast
	case p.startsOperand():
		return p.named()
	}
	return nil
}

// startsTypedLiteral reports whether a type and a string come next, as in DATE '2026-01-31'.
func (p *parser) startsTypedLiteral() bool {
	n := 1
	switch word := p.word(); {
	case p.token(1).Kind == String:
		return p.isName(0) && (p.Dialect != Spark || word == "date" || strings.HasPrefix(word, "timestamp"))
	case word == "double" && p.token(1).Word == "precision":
		n = 2
	case word == "time" || word == "timestamp" || word == "decimal" || word == "numeric" || word == "varchar":
		if p.token(1).Word == "(" {
			n = p.after(1)
		}
		if p.token(n+1).Word == "time" && p.token(n+2).Word == "zone" {
			n += 3
		}
	}
	return p.token(n).Kind == String
}

// named reads a column, a call, or a star after a table's name.
func (p *parser) named() *Expr {
	path := p.path()
	switch {
	case p.is("("):
		return p.call(path)
	case p.is(".", "*"):
		p.next()
		return p.star(path)
	}
	e := p.newExpr(Column, 0)
	e.Path = path
	if len(path) == 1 && isClock(path[0].Text) {
		p.Outline.Volatile = true
	}
	if len(path) == 1 && p.token(-1).Kind == Word && p.Dialect.reserves(p.token(-1).Word) {
		p.doubt()
	}
	return e
}

// caseExpr turns CASE x WHEN 1 into CASE WHEN x = 1.
func (p *parser) caseExpr() *Expr {
	e := p.newExpr(Case, 0)
	e.Word = p.next().Span
	var subject *Expr
	size := -p.Exprs - p.shared
	p.seek("when")
	if !p.is("when") {
		subject = p.expr()
	}
	size += p.Exprs + p.shared
	first := len(p.pending)
	for more := true; more; more = p.is("when") {
		p.expect("when")
		start := p.start()
		condition := p.expr()
		if subject != nil {
			p.share(size)
			condition = p.finish(p.newExpr(Comparison, Equal, subject, condition), start)
			condition.Form = Special
		}
		p.expect("then")
		result := p.expr()
		p.seek("when")
		p.pending = append(p.pending, condition, result)
	}
	var otherwise *Expr
	if p.take("else") {
		otherwise = p.expr()
	} else {
		otherwise = p.constant(Null, "")
	}
	p.pending = append(p.pending, otherwise)
	e.Args, p.pending = p.keep(p.pending[first:]), p.pending[:first]
	if !p.take("end") {
		p.missingEnd(e)
	}
	return e
}

func (p *parser) interval() *Expr {
	word := p.next()
	amount := p.intervalAmount()
	p.seek(unitWords)
	unit := unitOf(p.word())
	if unit == "" {
		e := p.newExpr(Cast, 0, amount)
		e.Type = &Type{Name: "interval", Span: word.Span}
		if amount.Op != Text {
			p.doubt()
		}
		return e
	}
	p.next()
	e := p.newExpr(Interval, 0, amount)
	e.Name, e.Word = unit, word.Span
	if p.is("to") && unitOf(p.token(1).Word) != "" {
		p.doubtInDuckDB()
		p.take("to", p.token(1).Word)
	}
	for p.Dialect == Spark && p.token(0).Kind == Number && unitOf(p.token(1).Word) != "" {
		e.Args = append(e.Args, p.primary())
		p.next()
	}
	return e
}

func (p *parser) intervalAmount() *Expr {
	if p.is("-") {
		return p.binary(signLevel)
	}
	return p.primary()
}

func (p *parser) lambda() *Expr {
	e := p.newExpr(Lambda, 0)
	e.Word = p.next().Span
	p.list(func() { e.Path = append(e.Path, p.name()) })
	p.expect(":")
	e.Args = p.keep([]*Expr{p.expr()})
	return e
}

// listLiteral reads [a, b], or [f(x) FOR x IN list IF g(x)] as the calls that it stands for.
func (p *parser) listLiteral() *Expr {
	e := p.function("list_value", Special)
	p.bracketed("[", func() {
		if p.is("]") {
			return
		}
		e.Args = p.exprList(p.listItem)
		if len(e.Args) == 1 && p.take("for") {
			p.comprehension(e)
		}
	})
	return e
}

// listItem lets PostgreSQL nest lists as ARRAY[[1], [2]].
func (p *parser) listItem() *Expr {
	if p.Dialect == PostgreSQL && p.is("[") {
		start := p.start()
		return p.finish(p.listLiteral(), start)
	}
	return p.expr()
}

func (p *parser) comprehension(e *Expr) {
	p.doubt()
	var parameters []Ident
	p.list(func() { parameters = append(parameters, p.name()) })
	lambda := func(body *Expr) *Expr {
		l := p.newExpr(Lambda, 0, body)
		l.Path, l.Span, l.height = parameters, body.Span, body.height+1
		return l
	}
	p.expect("in")
	start := p.start()
	source := p.expr()
	if p.take("if") {
		source = p.finish(p.function("list_filter", Special, source, lambda(p.expr())), start)
	}
	e.Name, e.Args = "list_apply", []*Expr{source, lambda(e.Args[0])}
}

func (p *parser) structLiteral() *Expr {
	e := p.function("struct_pack", Special)
	p.bracketed("{", func() {
		if p.is("}") {
			p.doubt()
			return
		}
		e.Args = p.exprList(func() *Expr {
			var name Ident
			if t := p.token(0); t.Kind == String && p.Text[t.Start] == '\'' && !t.Unclosed {
				name = Ident{p.next().Name(p.Text), t.Span}
			} else {
				name = p.name()
			}
			p.expect(":")
			value := p.expr()
			value.Alias = name
			return value
		})
	})
	return e
}

func (p *parser) mapLiteral() *Expr {
	start := p.next().Start
	keys, values := p.function("list_value", Special), p.function("list_value", Special)
	p.bracketed("{", func() {
		if p.is("}") {
			return
		}
		p.list(func() {
			keys.Args = append(keys.Args, p.expr())
			p.expect(":")
			values.Args = append(values.Args, p.expr())
		})
	})
	p.doubt()
	return p.function("map", Special, p.finish(keys, start), p.finish(values, start))
}
