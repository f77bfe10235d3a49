package sql

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Parse reads one query. Whatever is wrong with it is in the tree's Errors and its outline's Faults.
func Parse(text string, dialect Dialect) *Tree {
	p := newParser(text, dialect)
	if fault := p.split(); fault != nil {
		p.Tokens, p.Outline = nil, Outline{Open: true, Faults: []Fault{*fault}}
		return p.Tree
	}
	p.statement()
	p.finishOutline()
	p.Tokens = p.Tokens[:len(p.Tokens)-1]
	return p.Tree
}

func newParser(text string, dialect Dialect) *parser {
	s := spareStorage.Get().(*storage)
	return &parser{
		Tree:  &Tree{Text: text, Dialect: dialect, Tokens: s.tokens, Exprs: 1, storage: s},
		exprs: s.exprs[:], lists: s.lists[:], idents: s.idents[:], sinceError: quietTokens, query: &Query{},
	}
}

// parser is a recursive descent that never goes back, so recovery cannot make it slow.
type parser struct {
	*Tree
	// at indexes the next token. The last token is of the kind end.
	at int
	// unclosed counts the brackets that nothing closes.
	unclosed int
	// sinceError counts the tokens read since the last error.
	sinceError int
	// depth is how deep the descent is, tallest the height of the tallest expression in
	// the present query, and shared how many expressions count again because they are shared.
	depth, tallest, shared int
	tooLarge               bool

	// query is the SELECT being read.
	query *Query
	// visible are the CTEs that can be named here, innermost last.
	visible []*CTE
	tables  []*From
	// windowUses wait for the WINDOW clause of their query.
	windowUses []*Frame

	exprs  []Expr
	lists  []*Expr
	idents []Ident
	// pending holds the items of the lists that are being read.
	pending []*Expr

	// sought is set only by Expect.
	sought *sought
}

// token looks n tokens ahead, or behind.
func (p *parser) token(n int) *Token { return &p.Tokens[max(0, min(p.at+n, len(p.Tokens)-1))] }

func (p *parser) word() string { return p.Tokens[p.at].Word }

func (p *parser) atEnd() bool { return p.at == len(p.Tokens)-1 }

// is reports whether these words or symbols come next, in this order.
func (p *parser) is(words ...string) bool {
	for i, word := range words {
		if p.token(i).Word != word {
			return false
		}
	}
	return true
}

func (p *parser) next() *Token {
	t := &p.Tokens[p.at]
	if t.Kind != end {
		p.at++
		p.sinceError++
	}
	return t
}

// take reads these words if all of them come next.
func (p *parser) take(words ...string) bool {
	if !p.is(words...) {
		if p.sought != nil {
			p.seekRest(words)
		}
		return false
	}
	p.at += len(words)
	p.sinceError += len(words)
	return true
}

// takeAny reads one of these words, and returns it or "".
func (p *parser) takeAny(words ...string) string {
	if !slices.Contains(words, p.word()) {
		if p.isSeeking(0) {
			p.seek(strings.Join(words, " "))
		}
		return ""
	}
	return p.next().Word
}

// expect reads a word, or goes on as if it were there.
func (p *parser) expect(word string) {
	if !p.take(word) {
		p.missingWord(word)
	}
}

// since gives the span from an offset to the end of the last token read.
func (p *parser) since(start int) diag.Span {
	return diag.Span{Start: start, End: max(start, p.token(-1).End)}
}

func (p *parser) start() int { return p.token(0).Start }

// doubt notes that only the engine can say whether what was just read is valid.
func (p *parser) doubt() { p.Doubtful = true }

func (p *parser) newExpr(class Class, op Op, args ...*Expr) *Expr {
	const largestBlock = 256
	if len(p.exprs) == 0 {
		p.exprs = make([]Expr, min((len(p.Tokens)-p.at)/2+2, largestBlock))
	}
	e := &p.exprs[0]
	p.exprs = p.exprs[1:]
	e.Class, e.Op, e.ID, e.Args = class, op, int32(p.Exprs), p.keep(args)
	p.Exprs++
	return e
}

// keep copies a list into a block that many lists share.
func (p *parser) keep(list []*Expr) []*Expr { return carve(&p.lists, list, len(p.Tokens)-p.at) }

func carve[T any](block *[]T, list []T, tokensLeft int) []T {
	const largestBlock = 512
	if len(list) == 0 {
		return nil
	}
	if len(*block) < len(list) {
		*block = make([]T, len(list)+min(tokensLeft/2, largestBlock))
	}
	kept := (*block)[:len(list):len(list)]
	*block = (*block)[len(list):]
	copy(kept, list)
	return kept
}

// finish gives an expression its span, from an offset to the last token read.
func (p *parser) finish(e *Expr, start int) *Expr {
	e.Span = p.since(start)
	added := e.Args
	if e.Class == Conjunction && e.height > 0 { // It grows by an operand at a time.
		added = added[len(added)-1:]
	}
	for _, arg := range added {
		e.height = max(e.height, arg.height+1)
	}
	p.tallest = max(p.tallest, int(e.height))
	if e.height > maxHeight {
		p.giveUp()
	}
	return e
}

// descend counts a level of recursion. The caller lowers depth again.
func (p *parser) descend() {
	p.depth++
	if p.depth > maxHeight {
		p.giveUp()
	}
}

// share counts the expressions made since the one with this ID once more, as they have another user.
func (p *parser) share(count int) {
	p.shared += count
	if p.shared > maxShared {
		p.giveUp()
	}
}

// giveUp stops at a query whose tree would be too costly to walk.
func (p *parser) giveUp() {
	if !p.tooLarge {
		p.tooLarge = true
		p.Errors = append(p.Errors, SyntaxError{Fault: Fault{Rule: diag.InvalidQuery, Span: p.token(0).Span,
			Message: "this expression is too deep to follow", Help: "name its inner parts in a WITH clause"}})
	}
	p.at = len(p.Tokens) - 1
}

// list reads items between commas. DuckDB allows a comma after the last.
func (p *parser) list(item func()) {
	for {
		item()
		if !p.take(",") {
			return
		}
		if p.endsList() {
			return
		}
	}
}

// endsList reports whether a comma was the last of its list.
func (p *parser) endsList() bool {
	return p.Dialect == DuckDB && !p.isSeeking(0) && (p.atEnd() || isCloser(p.word()) || p.word() == ";" || p.startsClause() && !p.startsOperand())
}

// exprList reads a list of whatever item reads.
func (p *parser) exprList(item func() *Expr) []*Expr {
	first := len(p.pending)
	p.list(func() {
		e := item()
		p.pending = append(p.pending, e)
	})
	list := p.keep(p.pending[first:])
	p.pending = p.pending[:first]
	return list
}

// bracketed reads what stands between a pair of brackets.
func (p *parser) bracketed(opener string, inside func()) {
	open := p.at
	if !p.take(opener) {
		p.missingWord(opener)
		inside()
		if !p.take(closerOf(opener)) {
			p.missingWord(closerOf(opener))
		}
		return
	}
	inside()
	if !p.take(closerOf(opener)) {
		p.recoverBracket(open)
	}
}

// arguments reads a list in round brackets, which may be empty.
func (p *parser) arguments(item func() *Expr) (list []*Expr) {
	p.bracketed("(", func() {
		if !p.is(")") {
			list = p.exprList(item)
		}
	})
	return list
}

func closerOf(opener string) string {
	i := strings.Index("([{", opener)
	return ")]}"[i : i+1]
}

func isOpener(word string) bool { return word == "(" || word == "[" || word == "{" }
func isCloser(word string) bool { return word == ")" || word == "]" || word == "}" }

// after returns how far ahead the token is that follows the one n ahead, or follows its brackets.
func (p *parser) after(n int) int {
	if closer := int(p.token(n).closer); closer > 0 {
		return closer + 1 - p.at
	}
	return n + 1
}

// isName reports whether the token n ahead can name a column or a table.
func (p *parser) isName(n int) bool {
	t := p.token(n)
	return t.Kind == QuotedName || t.Kind == Word && !p.Dialect.reserves(t.Word)
}

// isLabel reports whether the token n ahead is a name where any keyword is one, as after a dot.
func (p *parser) isLabel(n int) bool { return p.token(n).Kind == Word || p.token(n).Kind == QuotedName }

// ident reads the next token as a name.
func (p *parser) ident() Ident {
	t := p.next()
	switch {
	case t.Kind == Word && p.Dialect == PostgreSQL:
		return Ident{t.Word, t.Span}
	case t.Kind == Word:
		return Ident{t.Text(p.Text), t.Span}
	case t.Unclosed:
		p.unclosedQuote(t)
	case t.End-t.Start == 2 || p.Text[t.Start] == '`' && p.Dialect != Spark || t.Kind == String:
		p.doubt()
	}
	return Ident{t.Name(p.Text), t.Span}
}

// name reads a name that must come next. DuckDB also takes a string.
func (p *parser) name() Ident {
	if p.isName(0) || p.token(0).Kind == String && p.Dialect == DuckDB {
		return p.ident()
	}
	return p.missingName()
}

// names reads a list of names in brackets.
func (p *parser) names() (names []Ident) {
	p.bracketed("(", func() { p.list(func() { names = append(names, p.name()) }) })
	return names
}

// path reads a dotted name, up to a dot that no name follows.
func (p *parser) path() []Ident {
	var few [4]Ident
	path := append(few[:0], p.ident())
	for p.is(".") && p.isLabel(1) && !p.isDanglingDot() {
		p.next()
		path = append(path, p.ident())
	}
	return carve(&p.idents, path, len(p.Tokens)-p.at)
}

// isDanglingDot reports whether a dot waits for its name, as in "SELECT t. FROM".
func (p *parser) isDanglingDot() bool {
	following := p.token(1)
	return following.Start > p.token(0).End && following.Kind == Word && p.Dialect.reserves(following.Word)
}
