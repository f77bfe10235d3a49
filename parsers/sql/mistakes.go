package sql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"github.com/lakepact/lakepact/internal/diag"
)

// This file words each kind of syntax error, and says how the parser goes on after it.

func (p *parser) missingWord(word string) {
	if p.misspelt(word) {
		p.next()
		return
	}
	written := strings.ToUpper(word)
	if help := otherDialects[p.word()]; help != "" {
		p.fail(p.here(), p.expected(written), help)
		p.repair(p.emptySpan(), " "+written)
		return
	}
	if isLetter(word[0]) {
		p.mend(p.here(), p.expected(written), "write "+written+" before it", "Insert "+written, p.emptySpan(), " "+written)
		return
	}
	p.fail(p.here(), p.expected(`"`+word+`"`), "")
	p.repair(p.emptySpan(), " "+word+" ")
}

// otherDialects has the way out for the words of other engines, where they make the parser fail.
var otherDialects = map[string]string{
	"apply": "write JOIN LATERAL (…) ON true", "minus": "write EXCEPT", "rlike": "write regexp_matches(text, pattern)", "regexp": "write regexp_matches(text, pattern)",
	"=>": "write >=", "with": "a query has one WITH, at its start, and commas between its parts; there are no hints, and a rollup is GROUP BY ROLLUP (…)",
}

// isNear reports whether a word that is no keyword is one slip away from this keyword.
func (p *parser) isNear(t *Token, keyword string) bool {
	return t.Kind == Word && len(keyword) > 3 && t.Word != keyword && t.Word[0] == keyword[0] && len(t.Word)-len(keyword) <= 1 &&
		!p.Dialect.reserves(t.Word) && edlib.OSADamerauLevenshteinDistance(t.Word, keyword) == 1
}

// misspelt takes the next token for one of these keywords, if it is near enough.
func (p *parser) misspelt(keywords ...string) bool {
	t := p.token(0)
	i := slices.IndexFunc(keywords, func(keyword string) bool { return p.isNear(t, keyword) })
	if i < 0 {
		return false
	}
	meant := strings.ToUpper(keywords[i])
	p.mend(t.Span, p.quoted(t)+" is not a keyword", "did you mean "+meant+"?", "Change to "+meant, t.Span, meant)
	t.Word = keywords[i]
	return true
}

var clauseWords = []string{"from", "where", "group", "having", "order", "limit", "join", "left", "inner", "union", "qualify"}

// startsMisspeltClause tells "FORM orders" from an alias, which no operand or BY could follow.
func (p *parser) startsMisspeltClause() bool {
	following := p.token(1)
	if following.Kind == Symbol || following.Kind == end || following.Kind == Word && following.Word != "by" && (!p.isName(1) || p.Dialect == Spark) {
		return false
	}
	return slices.ContainsFunc(clauseWords, func(keyword string) bool { return p.isNear(p.token(0), keyword) })
}

// misspeltClause goes on as if the next word were the keyword that it is near.
func (p *parser) misspeltClause() bool {
	if !p.misspelt(clauseWords...) {
		return false
	}
	if from := p.query.From; from != nil && p.startsJoin() {
		for next := p.extend(from); next != nil; next = p.extend(from) {
			from = next
		}
		p.query.From = from
	}
	return true
}

// startsSomethingElse reports whether a name after an item cannot be its alias: it is a misspelt
// keyword, or it starts the next item and the comma is missing.
func (p *parser) startsSomethingElse() bool {
	following := p.token(1).Word
	return following == "(" || following == "." || following == "as" || p.startsMisspeltClause()
}

// lacksComma reports whether another item of a select list follows without its comma, and goes on as if it had one.
func (p *parser) lacksComma(last *Expr) bool {
	if !p.startsOperand() || p.startsClause() || p.startsMisspeltClause() || last.Class == Broken {
		return false
	}
	if t := p.token(0); t.Kind == Word && last.Alias.Text == "" && keywords[p.Dialect][t.Word]&needsAS != 0 && !p.startsSomethingElse() {
		p.mend(t.Span, p.quoted(t)+" is a keyword, so it names a column only after AS", "write AS before it", "Insert AS", p.emptySpan(), " AS")
		last.Alias = p.ident()
		return p.take(",")
	}
	p.missingComma()
	return true
}

func (p *parser) missingComma() {
	p.mend(p.here(), p.expected("a comma"), "put a comma after "+p.quoted(p.token(-1)), "Insert a comma", p.emptySpan(), ",")
}

// trailingComma reports the comma just read, after which nothing comes.
func (p *parser) trailingComma() {
	if p.Dialect != DuckDB {
		comma := p.token(-1)
		p.mend(comma.Span, "nothing follows this comma", "remove it", "Remove the comma", comma.Span, "")
	}
}

func (p *parser) missingExpr() *Expr {
	t, before := p.token(0), p.token(-1)
	broken := p.newExpr(Broken, 0)
	broken.Span = p.emptySpan()
	switch {
	case p.isTemplate():
		p.template()
		p.repair(p.emptySpan(), " NULL")
	case t.Word == ":" && p.token(1).Kind == Word && p.token(1).Start == t.End:
		p.mend(t.Span, p.expected("an expression"), "write a parameter as $name", "Change to $", t.Span, "$")
		p.take(":", p.token(1).Word)
	case p.isKeywordAsName():
		broken.Class, broken.Path = Column, []Ident{p.keywordAsName()}
		broken.Span = t.Span
	case before.Word == "," && t.Word == ",":
		p.mend(t.Span, "there are two commas in a row", "remove one", "Remove the comma", t.Span, "")
		p.next()
		return p.binary(arrowLevel)
	case p.at > 0 && (p.atEnd() || p.startsClause() || t.Word == ")" || t.Word == ";"):
		p.fail(before.Span, "expected an expression after "+p.quoted(before), p.helpAfter(before))
		p.repair(p.emptySpan(), " NULL")
	default:
		p.fail(p.here(), p.expected("an expression"), "")
		p.repair(p.emptySpan(), " NULL")
	}
	return broken
}

func (p *parser) helpAfter(t *Token) string {
	switch t.Word {
	case "select":
		return "list the columns, or write *"
	case "where", "having", "qualify", "on":
		return "write the condition, or remove " + strings.ToUpper(t.Word)
	}
	return "finish the expression, or remove " + p.quoted(t)
}

// isKeywordAsName reports whether a reserved word stands where only a name makes sense.
func (p *parser) isKeywordAsName() bool {
	t, following := p.token(0), p.token(1)
	if t.Kind != Word || t.Word == "then" || t.Word == "else" || t.Word == "when" || t.Word == "and" || t.Word == "or" || t.Word == "as" {
		return false
	}
	switch following.Word {
	case ",", ".", "=", "<>", "!=", "<", ">", "<=", ">=", "is", "from":
		return t.Word != "select" && (t.Word != "end" || p.token(-1).Word == "," || p.token(-1).Word == "select")
	case "as":
		return t.Word != "end"
	case "::", ")", "between", "in", "like", "asc", "desc", ";":
		return t.Word != "select" && t.Word != "end" && !p.startsClause()
	}
	return false
}

func (p *parser) keywordAsName() Ident {
	t := p.token(0)
	name := t.Text(p.Text)
	p.mend(t.Span, p.quoted(t)+" is a keyword", "if it is a name, write it as "+Spell(name), "Put it in quotes", t.Span, Spell(name))
	p.next()
	return Ident{name, t.Span}
}

func (p *parser) missingName() Ident {
	if t := p.token(0); t.Kind == Word && !p.startsClause() && t.Word != "on" && t.Word != "as" && !p.startsJoin() && p.token(-1).Word != "." {
		return p.keywordAsName()
	}
	p.fail(p.here(), p.expected("a name"), "")
	if before := p.token(-1); before.Word == "." {
		p.repair(before.Span, "")
	} else {
		p.repair(p.emptySpan(), " unnamed")
	}
	return Ident{Span: p.emptySpan()}
}

func (p *parser) missingType() {
	p.fail(p.here(), p.expected("a type"), "write a type such as BIGINT, VARCHAR or DATE")
	p.repair(p.emptySpan(), " VARCHAR")
}

func (p *parser) missingTable() *From {
	t := p.token(0)
	switch {
	case p.isTemplate():
		p.template()
	case t.Kind == Word && (!p.startsClause() || p.token(1).Kind == end) && !p.startsJoin() && t.Word != "on":
		name := t.Text(p.Text)
		p.mend(t.Span, p.quoted(t)+" is a keyword", "if "+name+" is a table's name, write it as "+Spell(name), "Put it in quotes", t.Span, Spell(name))
		item := &From{Kind: FromTable, Path: []Ident{{name, p.next().Span}}, Span: t.Span}
		item.CTE, p.tables = findCTE(p.visible, item.Path), append(p.tables, item)
		return item
	default:
		p.fail(p.here(), p.expected("a table"), "name a table or a model after "+strings.ToUpper(p.token(-1).Word))
	}
	p.repair(p.emptySpan(), " (SELECT 1)")
	return &From{Span: p.emptySpan()}
}

func (p *parser) missingQuery() {
	if p.isTemplate() {
		p.template()
		p.repair(p.emptySpan(), " SELECT 1 ")
		return
	}
	p.fail(p.here(), p.expected("SELECT"), "")
	p.repair(diag.Span{Start: p.start(), End: p.start()}, " SELECT 1 ")
}

func (p *parser) missingCondition(join *From) {
	p.fail(join.Right.Span, "this join has no condition", "add ON with a condition, or write CROSS JOIN to pair every row with every other")
	p.repair(p.emptySpan(), " ON true")
}

func (p *parser) missingEnd(e *Expr) {
	if p.misspelt("when", "else") || p.is("elseif") || p.is("elsif") || p.token(-1).Word == "if" {
		p.fail(p.here(), p.expected("WHEN, ELSE or END"), "write WHEN for each further condition")
		p.repair(p.emptySpan(), " END")
		return
	}
	p.mend(e.Word, "this CASE is never closed", "write END after "+p.quoted(p.token(-1)), "Insert END", p.emptySpan(), " END")
}

func (p *parser) expectASBeforeType() {
	if comma := p.token(0); comma.Word == "," {
		p.mend(comma.Span, p.expected("AS"), "write CAST(value AS type)", "Change to AS", comma.Span, " AS")
		p.next()
		return
	}
	p.expect("as")
}

// valueAfterIs goes on from "IS 'a'" as if it were a comparison.
func (p *parser) valueAfterIs(is *Token, negated bool) *Expr {
	operator := "="
	if negated {
		operator = "<>"
	}
	if !p.startsOperand() || p.isNear(p.token(0), "null") {
		p.missingWord("null")
		return p.constant(Null, "")
	}
	p.mend(p.since(is.Start), "IS takes only NULL, TRUE, FALSE or DISTINCT FROM", "compare values with "+operator, "Change to "+operator, p.since(is.Start), operator)
	return p.binary(predicateLevel)
}

func (p *parser) emptyList() {
	if p.Dialect == DuckDB {
		p.doubt()
		return
	}
	brackets := p.since(p.token(-2).Start)
	p.fail(brackets, "this list is empty", "list at least one value")
	p.repair(brackets, "(NULL)")
}

// skipTop passes over SQL Server's TOP n.
func (p *parser) skipTop() {
	if t := p.token(0); t.Word == "top" && (p.token(1).Kind == Number || p.is("top", "(") && p.token(2).Kind == Number && p.token(3).Word == ")" && p.token(4).Word != "from") {
		p.fail(cover(t.Span, p.token(p.after(1)-1).Span), "there is no TOP in this dialect", "write LIMIT at the end of the query")
		p.skip()
		p.skip()
	}
}

// misplacedClause reports a clause that comes after one that it must precede, or comes twice.
func (p *parser) misplacedClause(latest string) bool {
	t := p.token(0)
	this, other := clauseName(t.Word), clauseName(latest)
	switch {
	case t.Word != latest:
		p.fail(t.Span, fmt.Sprintf("%s cannot follow %s", this, other), fmt.Sprintf("move %s before %s", this, other))
	case t.Word == "where" || t.Word == "having" || t.Word == "qualify":
		p.fail(t.Span, "this query has a "+this+" already", "join the two conditions with AND")
	default:
		p.fail(t.Span, "this query has a "+this+" already", "merge the two")
	}
	return true
}

func clauseName(word string) string {
	switch word {
	case "group", "order":
		word += " by"
	case "using":
		word += " sample"
	}
	return strings.ToUpper(word)
}

// unexpected reports a token that can continue nothing.
func (p *parser) unexpected() {
	t := p.token(0)
	message, help := p.quoted(t)+" is not expected here", ""
	switch {
	case p.isTemplate():
		help = templateHelp
	case t.Word == ")":
		message, help = "this bracket closes nothing", "remove it, or add the bracket that it should close"
	case otherDialects[t.Word] != "":
		help = otherDialects[t.Word]
	case otherDialects[p.token(-1).Word] != "":
		t = p.token(-1)
		p.fail(t.Span, p.quoted(t)+" is not a keyword here", otherDialects[t.Word])
		return
	case p.misspeltEnding():
		return
	case t.Word == "select":
		help = "a model is one query: join two with UNION ALL, or put an inner one in brackets"
	case t.Word == "on":
		help = "ON belongs after a JOIN; to filter rows, write WHERE"
	case p.startsJoin():
		help = "a join belongs in the FROM clause, before WHERE"
	case t.Word == "," && p.at > 1 && p.token(-2).Word == "limit":
		help = "write LIMIT count OFFSET skipped"
	case t.Word == ",":
		help = "join conditions with AND or OR"
	case slices.Contains(clauseOrder, t.Word) || t.Word == "order":
		message = clauseName(t.Word) + " comes too late"
		help = "the order is SELECT, FROM, WHERE, GROUP BY, HAVING, QUALIFY, ORDER BY, LIMIT"
	case p.startsOperand():
		help = "an operator, a comma or a keyword such as AND may be missing before it"
	}
	p.fail(p.here(), message, help)
}

// misspeltEnding reports a word near the one that may end a key of an ordering.
func (p *parser) misspeltEnding() bool {
	t := p.token(0)
	if t.Word != "decs" && !p.isNear(t, "desc") {
		return false
	}
	if p.fail(t.Span, p.quoted(t)+" is not a keyword", "did you mean DESC?") {
		p.Errors[len(p.Errors)-1].Fix = diag.Fix{Title: "Change to DESC", Edits: []diag.Edit{{Location: diag.Location{Span: t.Span}, Text: "DESC"}}}
	}
	return true
}

func (p *parser) unexpectedInBrackets(opener *Token, closer string) {
	function := p.Tokens[max(0, p.TokenAt(opener.Start)-1)].Word
	switch {
	case p.is("as") && function == "safe_cast":
		p.fail(p.here(), p.expected(`"`+closer+`"`), "write TRY_CAST(value AS type)")
	case p.is("as") && function == "struct":
		p.fail(p.here(), p.expected(`"`+closer+`"`), "write a struct as {name: value}")
	case p.token(-1).Word == "partition":
		p.fail(p.here(), p.expected("BY"), "write PARTITION BY")
	case p.token(0).Word == "select" && p.token(-1) == opener || p.token(-1).Word != "," && p.startsOperand():
		p.fail(p.here(), p.expected(`a comma or "`+closer+`"`), "put a comma between the values")
	case p.is("as"):
		p.fail(p.here(), p.expected(`"`+closer+`"`), "an alias goes after the closing bracket")
	default:
		p.fail(p.here(), p.expected(`"`+closer+`"`), "")
	}
}

func (p *parser) unclosedBracket(opener *Token, closer string) {
	p.mend(opener.Span, "this bracket is never closed", fmt.Sprintf("write %s after %s", closer, p.quoted(p.token(-1))), "Insert "+closer, p.emptySpan(), closer)
}

func (p *parser) unclosedQuote(t *Token) {
	what, quote := "string", "'"
	if t.Kind == QuotedName {
		what, quote = "name", p.Text[t.Start:t.Start+1]
	}
	p.sinceError = quietTokens
	p.fail(firstLine(p.Text, t.Span), "this quoted "+what+" is never closed", "end it with "+quote+", and write a quote inside it twice")
	p.repair(t.Span, "NULL")
	p.query.Open = true
}

const templateHelp = "SQL models are not templates: name a table directly, and write a parameter as $name"

func (p *parser) isTemplate() bool {
	return p.is("{", "{") || p.is("{") && strings.HasPrefix(p.Text[p.token(0).End:], "%") || p.is("{", "#")
}

func (p *parser) template() {
	p.fail(p.token(0).Span, `"{" is not expected here`, templateHelp)
	p.skip()
}
