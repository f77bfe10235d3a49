// Package python parses Python into plain structs with byte spans, much like
// Python's own ast module. Broken text gives partial results.
package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

const (
	// maxBrackets and maxIndents are Python's own limits.
	maxBrackets = 200
	maxIndents  = 100
	// maxDepth bounds the depth of a tree, which chains of calls or operators add to.
	maxDepth = 2000

	invalid = "invalid syntax"
	tooDeep = "this is nested too deeply"
)

// parser converts one text, which starts at offset in its file. The scanner's
// spans count from the start of the text, and all others from that of the file.
type parser struct {
	scanner
	offset int
	errors []Error
	depth  int
	// apart, if set, supplies the blocks of the statement being converted, by where they start.
	apart func(start int) []Stmt
}

func newParser(text string, offset int) *parser {
	return &parser{scanner: scanner{text: text, code: []byte(text)}, offset: offset}
}

// Parse parses a file.
func Parse(text string) *Module {
	p := newParser(text, 0)
	lines := p.lines()
	body, ok := p.whole(lines, 0)
	if !ok {
		body = p.recover(lines, 0, 0)
	}
	return &Module{Pos{diag.Span{End: len(text)}}, body, p.comments, p.sortedErrors()}
}

// ParseExpr parses an expression that starts at offset in its file. It may
// break lines anywhere. A broken one is a *BadExpr.
func ParseExpr(text string, offset int) (Expr, []Error) {
	if name := wordAt(text, 0); name == text && isPlainName(name) {
		return &Name{exprAt(diag.Span{Start: offset, End: offset + len(text)}), text}, nil
	}
	p := newParser(text, offset)
	lines := p.lines()
	if len(lines) == 0 {
		return p.bad(diag.Span{End: len(text)}.Shift(offset), "an expression is missing"), p.errors
	}
	joined := lines[len(lines)-1]
	joined.at.Start = lines[0].at.Start
	for _, l := range lines {
		joined.fault = cmp.Or(joined.fault, l.fault)
	}
	e := p.looseExpr(joined)
	return e, p.sortedErrors()
}

var keywords = strings.Fields(`False None True and as assert async await break class continue def del elif else
	except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

func isKeyword(word string) bool {
	_, found := slices.BinarySearch(keywords, word)
	return found
}

func isPlainName(word string) bool {
	return word != "" && word[0] > '9' && !isKeyword(word) && !strings.ContainsFunc(word, func(r rune) bool { return r > 'z' })
}

// looseExpr parses a line as an expression.
func (p *parser) looseExpr(l line) Expr {
	code := slices.Concat([]byte("("), p.code[l.at.Start:l.at.End], []byte(l.closers+")"))
	for i, c := range code {
		if c == '\n' {
			code[i] = ' '
		}
	}
	root, _ := concrete(code, l.at.Start+p.offset-1)
	if root.broken || l.fault != nil || len(root.kids) != 1 || root.kids[0].kind != "expression_statement" {
		p.report(l, root)
		return &BadExpr{p.expression(l.at.Shift(p.offset)), p.salvage(root)}
	}
	return p.expr(root.kids[0].part(0))
}

// whole parses lines in one go. It fails, and reports nothing, if tree-sitter cannot.
func (p *parser) whole(lines []line, indent int) ([]Stmt, bool) {
	if len(lines) == 0 {
		return nil, true
	}
	if !wellFormed(lines, indent) {
		return nil, false
	}
	start := lines[0].at.Start
	b := spareBuffers.Get().(*buffers)
	defer spareBuffers.Put(b)
	root, starts := b.shortened(p.code[start:lines[len(lines)-1].at.End], start)
	if root.broken || !allStart(lines, starts) {
		return nil, false
	}
	outer := p.apart
	defer func() { p.apart = outer }()
	p.apart = nil
	return p.block(root), true
}

// wellFormed checks brackets, strings and indentation, of which tree-sitter lets much pass.
func wellFormed(lines []line, indent int) bool {
	indents, opens := []int{indent}, false
	for _, l := range lines {
		if l.fault != nil || opens != (l.indent > indents[len(indents)-1]) || len(indents) > maxIndents {
			return false
		}
		if opens {
			indents = append(indents, l.indent)
		}
		depth := slices.Index(indents, l.indent)
		if depth < 0 {
			return false
		}
		indents, opens = indents[:depth+1], l.opens
	}
	return !opens
}

// allStart checks that each line starts a statement: tree-sitter lets an
// unfinished one, such as "x =", run on into the next line.
func allStart(lines []line, starts []int) bool {
	for _, start := range starts {
		if len(lines) > 0 && lines[0].at.Start == start {
			lines = lines[1:]
		}
	}
	return len(lines) == 0
}

func (p *parser) sortedErrors() []Error {
	slices.SortStableFunc(p.errors, func(a, b Error) int { return cmp.Compare(a.At.Start, b.At.Start) })
	return slices.CompactFunc(p.errors, func(a, b Error) bool { return a.At.Start == b.At.Start })
}

// clamp cuts from a span the brackets and other text that were added to parse it.
func (p *parser) clamp(at diag.Span) diag.Span {
	limit := func(i int) int { return min(max(i, p.offset), p.offset+len(p.text)) }
	return diag.Span{Start: limit(at.Start), End: limit(at.End)}
}

func (p *parser) source(at diag.Span) string {
	at = p.clamp(at).Shift(-p.offset)
	return p.text[at.Start:at.End]
}

func exprAt(at diag.Span) Expression { return Expression{Pos{at}} }

func (p *parser) expression(at diag.Span) Expression { return exprAt(p.clamp(at)) }

func (p *parser) fail(at diag.Span, message string) {
	p.errors = append(p.errors, Error{p.clamp(at), message})
}

func (p *parser) bad(at diag.Span, message string) Expr {
	p.fail(at, message)
	return &BadExpr{Expression: p.expression(at)}
}
