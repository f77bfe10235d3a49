package sql

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// level is how tightly an operator binds.
type level uint8

const (
	noLevel level = iota
	arrowLevel
	orLevel
	andLevel
	notLevel
	isLevel
	distinctLevel
	comparisonLevel
	predicateLevel
	otherLevel
	bitLevel
	tildeLevel
	sumLevel
	productLevel
	powerLevel
	collateLevel
	zoneLevel
	signLevel
)

var comparisons = map[string]Op{"=": Equal, "==": Equal, "!=": NotEqual, "<>": NotEqual, "<": Less, "<=": AtMost, ">": Greater, ">=": AtLeast}

// Opposite gives the comparison that holds for two values wherever this one does not.
func (op Op) Opposite() Op {
	return [...]Op{NotEqual, Equal, AtLeast, Greater, AtMost, Less, NotDistinctFrom, DistinctFrom}[op-Equal]
}

// patternFunctions are the functions that the pattern operators stand for.
var patternFunctions = map[string]string{
	"like": "~~", "~~": "~~", "!~~": "!~~", "ilike": "~~*", "~~*": "~~*", "!~~*": "!~~*", "glob": "~~~", "~~~": "~~~",
	"similar": "regexp_full_match", "~": "~", "!~": "!~", "~*": "~*", "!~*": "!~*", "rlike": "rlike", "regexp": "rlike",
}

func (p *parser) expr() *Expr { return p.binary(arrowLevel) }

// binary reads an expression whose operators bind at least as tightly as least.
func (p *parser) binary(least level) *Expr {
	p.descend()
	start := p.start()
	left, last := p.prefixed(least), signLevel
	for {
		if p.sought != nil && left.Class != Star {
			p.seekOperator()
		}
		next := p.levelOfNext()
		if next < least {
			p.depth--
			return left
		}
		// Only after a postfix form can a tighter operator follow. The engines differ on those, and on chains of tests.
		if next > last || next == last && (next == comparisonLevel || next == predicateLevel || next == distinctLevel) {
			p.doubt()
		}
		left, last = p.finish(p.infix(left, next, start), start), next
	}
}

// levelOfNext gives the level of the next token as an infix or postfix operator.
func (p *parser) levelOfNext() level {
	t := p.token(0)
	if t.Kind == Symbol {
		return p.levelOfSymbol(t.Word)
	}
	word := t.Word
	if word == "not" {
		word = p.token(1).Word
		if word == "null" {
			return isLevel
		}
	}
	var found level
	switch word {
	case "in", "like", "ilike", "between":
		return predicateLevel
	case "similar", "glob":
		return p.only(p.Dialect != Spark, predicateLevel)
	case "rlike", "regexp":
		return p.only(p.Dialect == Spark, predicateLevel)
	case "or":
		found = orLevel
	case "and":
		found = andLevel
	case "is":
		found = isLevel
		if p.token(1).Word == "distinct" || p.token(2).Word == "distinct" {
			found = distinctLevel
		}
	case "isnull", "notnull":
		found = p.only(p.Dialect != Spark, isLevel)
	case "collate":
		found = collateLevel
	case "at":
		found = p.only(p.token(1).Word == "time", zoneLevel)
	case "div":
		found = p.only(p.Dialect == Spark, productLevel)
	}
	return p.only(t.Word != "not", found)
}

func (*parser) only(holds bool, l level) level {
	if holds {
		return l
	}
	return noLevel
}

func (p *parser) levelOfSymbol(symbol string) level {
	switch symbol {
	case "=", "==", "!=", "<>", "<", "<=", ">", ">=":
		return comparisonLevel
	case "+", "-":
		return sumLevel
	case "%":
		// LIMIT 10% has nothing after it.
		following := p.token(1)
		return p.only(following.Kind != end && following.Word != ")" && following.Word != ";" && following.Word != "offset", productLevel)
	case "*", "/", "//":
		return productLevel
	case "^", "**":
		return powerLevel
	case "&", "|", "<<", ">>":
		if p.Dialect == PostgreSQL {
			return otherLevel
		}
		return bitLevel
	case "||":
		if p.Dialect == Spark {
			return sumLevel
		}
	case "=>", "!":
		return noLevel
	case "->":
		if p.Dialect != PostgreSQL {
			return arrowLevel
		}
	case "<=>":
		if p.Dialect == Spark {
			return comparisonLevel
		}
	}
	if patternFunctions[symbol] != "" && p.Dialect != PostgreSQL {
		return predicateLevel
	}
	return p.only(p.Dialect.isOperatorByte(symbol[0]), otherLevel)
}

// infix reads an operator of this level, and what follows it.
func (p *parser) infix(left *Expr, l level, start int) *Expr {
	switch l {
	case isLevel, distinctLevel:
		return p.isTest(left, start)
	case predicateLevel:
		return p.predicate(left, start)
	default:
	}
	t := p.next()
	var e *Expr
	switch {
	case l == arrowLevel:
		e = p.newExpr(Operator, Arrow, left, p.binary(orLevel))
	case l == orLevel:
		e = p.conjunction(Or, left, p.binary(andLevel))
	case l == andLevel:
		e = p.conjunction(And, left, p.binary(notLevel))
	case l == comparisonLevel:
		e = p.comparison(left, t, start)
	case l == collateLevel:
		e = p.newExpr(Collate, 0, left)
		e.Name = p.collation()
	case l == zoneLevel:
		p.next()
		p.expect("zone")
		e = p.function("timezone", Special, p.binary(signLevel), left)
	case p.isQuantifier():
		p.doubt()
		e = p.quantified(left, 0, start)
	default:
		e = p.function(t.Word, Infix, left, p.binary(l+1))
	}
	e.Word = t.Span
	return e
}

func (p *parser) collation() string {
	if !p.isLabel(0) {
		return p.missingName().Text
	}
	return p.path()[0].Text
}

// conjunction keeps a run of AND or of OR flat.
func (p *parser) conjunction(op Op, left, right *Expr) *Expr {
	e := left
	if left.Class != Conjunction || left.Op != op {
		e = p.newExpr(Conjunction, op, left)
	}
	if right.Class == Conjunction && right.Op == op {
		e.Args, e.height = append(e.Args, right.Args...), max(e.height, e.Args[0].height+1, right.height)
	} else {
		e.Args = append(e.Args, right)
	}
	return e
}

func (p *parser) comparison(left *Expr, operator *Token, start int) *Expr {
	op := comparisons[operator.Word]
	switch {
	case operator.Word == "<=>":
		op = NotDistinctFrom
	case p.isQuantifier():
		return p.quantified(left, op, start)
	case p.is("not"):
		p.doubt()
		return p.newExpr(Comparison, op, left, p.binary(notLevel))
	case p.Dialect == Spark && operator.Word == ">" && p.is(">"):
		for p.take(">") { // The two are kept apart for types such as ARRAY<ARRAY<INT>>.
			continue
		}
		return p.function(">>", Infix, left, p.binary(tildeLevel))
	}
	return p.newExpr(Comparison, op, left, p.binary(predicateLevel))
}

func (p *parser) isQuantifier() bool {
	word := p.word()
	return (word == "any" || word == "some" || word == "all") && (p.Dialect != Spark || p.token(1).Word == "(")
}

// quantified reads ANY or ALL. The latter holds where no row passes the opposite test.
func (p *parser) quantified(left *Expr, op Op, start int) *Expr {
	word := p.next()
	all := word.Word == "all"
	if all && op != 0 {
		op = op.Opposite()
	}
	var e *Expr
	if p.startsSubquery() {
		e = p.subqueryExpr(AnyRow, start, left)
	} else {
		e = p.newExpr(Operator, AnyItem, left, p.binary(bitLevel))
	}
	e.Compare, e.Word = op, word.Span
	return p.negatedIf(all, e, start)
}

func (p *parser) negatedIf(negated bool, e *Expr, start int) *Expr {
	if !negated {
		return e
	}
	not := p.newExpr(Operator, Not, p.finish(e, start))
	not.Word = e.Word
	return not
}

// isTest reads IS NULL, IS TRUE, IS DISTINCT FROM and their like.
func (p *parser) isTest(left *Expr, start int) *Expr {
	word := p.next()
	negated := word.Word == "not" || word.Word == "notnull" || word.Word == "is" && p.take("not")
	p.seek("true false")
	choose := func(plain, opposite Op) Op {
		if negated {
			return opposite
		}
		return plain
	}
	var e *Expr
	switch {
	case word.Word == "isnull" || word.Word == "notnull" || p.takeAny("null", "unknown") != "":
		e = p.newExpr(Operator, choose(IsNull, IsNotNull), left)
	case p.take("distinct"):
		p.expect("from")
		e = p.newExpr(Comparison, choose(DistinctFrom, NotDistinctFrom), left, p.binary(comparisonLevel))
	case p.is("true") || p.is("false"):
		cast := p.newExpr(Cast, 0, left)
		cast.Type = &Type{Name: "boolean"}
		p.finish(cast, start).Span = left.Span
		e = p.newExpr(Comparison, choose(NotDistinctFrom, DistinctFrom), cast, p.primary())
		e.Form = Special
	default:
		e = p.newExpr(Comparison, choose(NotDistinctFrom, DistinctFrom), left, p.valueAfterIs(word, negated))
	}
	e.Word = word.Span
	return e
}

// predicate reads IN, BETWEEN and the pattern operators.
func (p *parser) predicate(left *Expr, start int) *Expr {
	negated := p.take("not")
	word := p.next()
	var e *Expr
	switch word.Word {
	case "in":
		e = p.in(left, start)
	case "between":
		symmetric := p.takeAny("symmetric", "asymmetric") == "symmetric"
		low := p.binary(otherLevel)
		p.expect("and")
		e = p.newExpr(Between, 0, left, low, p.binary(otherLevel))
		if symmetric {
			p.doubt()
			e.Class, e.Name, e.Form = Function, "between symmetric", Special
		}
	default:
		e, negated = p.pattern(left, word, negated, start)
	}
	e.Word = word.Span
	return p.negatedIf(negated, e, start)
}

func (p *parser) in(left *Expr, start int) *Expr {
	switch {
	case p.startsSubquery():
		e := p.subqueryExpr(AnyRow, start, left)
		e.Compare = Equal
		if p.Tokens[p.at-2].Word == ")" && e.Query.Kind == Select && p.Text[e.Query.Span.Start] == '(' {
			p.doubt() // IN ((SELECT …)) may be a list of one value.
		}
		return e
	case p.is("("):
		list := p.arguments(p.expr)
		if len(list) == 0 {
			p.emptyList()
		}
		e := p.newExpr(Operator, In)
		e.Args = append(append(make([]*Expr, 0, len(list)+1), left), list...)
		return e
	}
	return p.function("contains", Special, p.binary(otherLevel), left)
}

// pattern gives a pattern operator as its function, and whether that is still to be negated.
func (p *parser) pattern(left *Expr, word *Token, negated bool, start int) (*Expr, bool) {
	name := patternFunctions[word.Word]
	if word.Word == "similar" {
		p.expect("to")
	}
	if p.isQuantifier() {
		p.Doubtful = p.Doubtful || p.Dialect != PostgreSQL || p.startsQuery(2)
		return p.quantified(left, 0, start), negated
	}
	e := p.function(name, Infix, left, p.binary(otherLevel))
	isLike := word.Word == "like" || word.Word == "ilike"
	switch {
	case p.take("escape"):
		e.Name, e.Form, e.Args = word.Word+"_escape", Special, append(e.Args, p.binary(otherLevel))
		if !isLike {
			p.doubt()
		}
	case isLike && negated:
		e.Name = "!" + name
		return e, false
	case p.Dialect == DuckDB && (name == "~" || name == "!~"):
		p.doubt()
		e.Name, e.Form = "regexp_matches", Special
		return e, negated != (name == "!~")
	case name == "regexp_full_match":
		e.Form = Special
	case word.Kind == Symbol:
		p.doubtInDuckDB()
	}
	return e, negated
}

func (p *parser) isPrefixOperator(symbol string) bool {
	switch symbol {
	case "-", "+", "~", "@":
		return true
	case "!":
		return p.Dialect == Spark
	}
	return false
}

// prefixed reads an operand with the operators before it.
func (p *parser) prefixed(least level) *Expr {
	t := p.token(0)
	var e *Expr
	switch {
	case t.Word == "not" || t.Word == "!" && p.Dialect == Spark:
		if least > notLevel {
			p.doubt()
		}
		p.next()
		e = p.newExpr(Operator, Not, p.binary(notLevel))
	case t.Kind != Symbol || !p.isPrefixOperator(t.Word):
		return p.postfixed()
	case t.Word == "~" || t.Word == "@":
		p.doubt()
		p.next()
		e = p.function(t.Word, Prefix, p.binary(sumLevel))
	default:
		p.next()
		e = p.signed(t.Word, p.binary(signLevel))
	}
	e.Word = t.Span
	return p.finish(e, t.Start)
}

// signed makes a minus part of the number after it, as the engines do.
func (p *parser) signed(sign string, operand *Expr) *Expr {
	if sign != "-" || operand.Class != Constant || operand.Op != Integer && operand.Op != Fraction {
		return p.function(sign, Prefix, operand)
	}
	if positive, negative := strings.CutPrefix(operand.Name, "-"); negative {
		operand.Name = positive
	} else {
		operand.Name = "-" + operand.Name
	}
	return operand
}

// postfixed reads an operand with the casts, fields and indexes after it.
func (p *parser) postfixed() *Expr {
	start := p.start()
	e := p.primary()
	for p.token(0).Kind == Symbol {
		word := p.token(0).Span
		switch {
		case p.take("::"):
			e = p.newExpr(Cast, 0, e)
			e.Type, e.Word = p.typeName(), word
		case p.is("["):
			e = p.subscript(e)
		case p.take("."):
			e = p.member(e)
		case p.Dialect == DuckDB && p.take("!"):
			e = p.function("factorial", Special, e)
			p.doubt()
		default:
			return e
		}
		p.finish(e, start)
	}
	return e
}

func (p *parser) subscript(of *Expr) *Expr {
	e := p.newExpr(Operator, Index, of)
	e.Word = p.token(0).Span
	p.bracketed("[", func() {
		for colons := 0; ; colons++ {
			if !p.is(":") && (colons == 0 || !p.is("]")) && !p.take("-", ":") {
				e.Args = append(e.Args, p.expr())
			}
			if colons == 2 || !p.take(":") {
				return
			}
			e.Op = Slice
			if colons == 1 {
				p.doubt()
			}
		}
	})
	return e
}

// member reads what follows a dot: a struct's field, or a function that takes the value first.
func (p *parser) member(of *Expr) *Expr {
	if !p.isLabel(0) || p.token(0).Start > p.token(-1).End && !p.isName(0) {
		p.missingName()
		return p.newExpr(Broken, 0)
	}
	name := p.ident()
	if p.is("(") {
		call := p.callOf([]Ident{name})
		p.callArguments(call)
		call.Args, call.Form = append([]*Expr{of}, call.Args...), Special
		findLambdas(call, p.Dialect)
		return call
	}
	field := p.constant(Text, name.Text)
	field.Span = name.Span
	e := p.newExpr(Operator, Field, of, field)
	e.Word = name.Span
	return e
}

func (p *parser) function(name string, form Form, args ...*Expr) *Expr {
	e := p.newExpr(Function, 0, args...)
	e.Name, e.Form = name, form
	return e
}

// constant makes a value that is not written.
func (p *parser) constant(op Op, value string) *Expr {
	e := p.newExpr(Constant, op)
	e.Name = value
	return e
}

// emptySpan is the place right after the last token read.
func (p *parser) emptySpan() diag.Span {
	return diag.Span{Start: p.token(-1).End, End: p.token(-1).End}
}
