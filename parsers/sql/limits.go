package sql

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
)

const (
	// Past these, DuckDB may exhaust its stack or its memory, and that ends the process.
	maxBytes = 4 << 20
	maxDepth = 200
	// Past these, the parser leaves a query to the engine. The first is a little below DuckDB's own limit.
	maxHeight = 900
	maxShared = 1 << 20
)

// split makes the tokens and pairs their brackets, or refuses the text.
func (p *parser) split() *Fault {
	text := p.Text
	if len(text) > maxBytes {
		return &Fault{Rule: diag.InvalidQuery, Help: "move long lists of values into a table",
			Message: fmt.Sprintf("the query has %d bytes, and the limit is %d MiB", len(text), maxBytes>>20)}
	}
	if fault := checkEncoding(text); fault != nil {
		return fault
	}
	var few [16]int
	open, folded, foldedAt := few[:0], "", 0
	for t := range p.Dialect.Tokens(text) {
		if t.Kind.IsComment() {
			p.noteComment(t)
			continue
		}
		if len(p.Tokens) == 0 { // Directives often fill half of a file, so the work starts at the query.
			folded, foldedAt = Fold(text[t.Start:]), t.Start
			p.Tokens = slices.Grow(p.Tokens, len(folded)/4+2)
		}
		if t.Kind == Word || t.Kind == Symbol {
			t.Word = folded[t.Start-foldedAt : t.End-foldedAt]
		}
		switch {
		case t.Kind != Symbol:
		case isOpener(t.Word) && len(open) == maxDepth:
			return &Fault{Rule: diag.InvalidQuery, Span: t.Span, Help: "name the inner parts in a WITH clause",
				Message: fmt.Sprintf("the query nests more than %d deep", maxDepth)}
		case isOpener(t.Word):
			open = append(open, len(p.Tokens))
		case isCloser(t.Word) && len(open) > 0:
			p.Tokens[open[len(open)-1]].closer = int32(len(p.Tokens))
			open = open[:len(open)-1]
		}
		p.Tokens = append(p.Tokens, t)
	}
	p.unclosed = len(open)
	p.Tokens = append(p.Tokens, Token{Kind: end, Span: diag.Span{Start: len(text), End: len(text)}})
	return nil
}

func (p *parser) noteComment(t Token) {
	if t.Unclosed {
		p.Errors = append(p.Errors, SyntaxError{
			Fault:  Fault{Rule: diag.Syntax, Span: diag.Span{Start: t.Start, End: t.Start + 2}, Message: "this comment is never closed", Help: "end it with */"},
			Repair: []diag.Edit{{Location: diag.Location{Span: t.Span}}},
		})
	}
}

func checkEncoding(text string) *Fault {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return &Fault{Rule: diag.Syntax, Span: diag.Span{Start: at, End: at + 1},
			Message: "the query holds a NUL byte", Help: "remove it, or save the file as UTF-8"}
	}
	if at := source.FirstNotUTF8(text); at >= 0 {
		return &Fault{Rule: diag.Syntax, Span: diag.Span{Start: at, End: at + 1}, Message: "the query is not valid UTF-8", Help: "save the file as UTF-8"}
	}
	return nil
}

// ForEngine gives the text that DuckDB should read. Outside quotes, a byte order mark or an unusual
// space becomes as many ASCII spaces as it has bytes, so that DuckDB's offsets are offsets into text.
func ForEngine(text string) string {
	if !strings.ContainsFunc(text, isOddSpace) {
		return text
	}
	cleaned := []byte(text)
	blank := func(from, to int) {
		for i, r := range text[from:to] {
			if isOddSpace(r) {
				copy(cleaned[from+i:], "   "[:utf8.RuneLen(r)])
			}
		}
	}
	unquoted := 0
	for t := range DuckDB.Tokens(text) {
		if t.Kind == String || t.Kind == QuotedName {
			blank(unquoted, t.Start)
			unquoted = t.End
		}
	}
	blank(unquoted, len(text))
	return string(cleaned)
}
