package sql

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
)

// TokenKind is what sort of token a Token is.
type TokenKind uint8

// A Word is a keyword or a bare name. A Symbol is one character, or one of :: := => ->.
const (
	Word TokenKind = iota
	QuotedName
	String
	Number
	Param
	Symbol
	LineComment
	BlockComment
)

func (k TokenKind) isComment() bool { return k == LineComment || k == BlockComment }

// Token is a piece of SQL text. A line comment does not include its line's end.
type Token struct {
	Kind TokenKind
	diag.Span
	// Unclosed marks a quote or comment that runs to the end of the text.
	Unclosed bool
}

// Text returns the token as it is written.
func (t Token) Text(text string) string { return text[t.Start:t.End] }

// Name returns the token without its quotes, or a parameter without its $.
func (t Token) Name(text string) string {
	name := t.Text(text)
	if t.Kind == Param {
		return strings.TrimPrefix(name, "$")
	}
	if t.Kind != QuotedName && (t.Kind != String || name[0] != '\'') {
		return name
	}
	quote := name[:1]
	name = name[1:]
	if !t.Unclosed {
		name = name[:len(name)-1]
	}
	if strings.Contains(name, quote) {
		name = strings.ReplaceAll(name, quote+quote, quote)
	}
	return name
}

// Tokens splits any text, half-typed or not, as DuckDB does. Spaces are left out.
func Tokens(text string) iter.Seq[Token] { return tokensFrom(text, 0) }

func tokensFrom(text string, at int) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for at := at; at < len(text); {
			if n := spaceLength(text[at:]); n > 0 {
				at += n
				continue
			}
			kind, length, closed := scan(text[at:])
			if !yield(Token{kind, diag.Span{Start: at, End: at + length}, !closed}) {
				return
			}
			at += length
		}
	}
}

// scan measures the token that text starts with.
func scan(text string) (kind TokenKind, length int, closed bool) {
	c, pair := text[0], text[:min(2, len(text))]
	switch {
	case pair == "e'" || pair == "E'":
		length, closed = quotedLength(text[1:], true)
		return String, length + 1, closed
	case isLetter(c):
		return Word, wordLength(text, true), true
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, numberLength(text), true
	case c == '\'':
		length, closed = quotedLength(text, false)
		return String, length, closed
	case c == '"' || c == '`':
		length, closed = quotedLength(text, false)
		return QuotedName, length, closed
	case c == '$':
		return scanDollar(text)
	case c == '?':
		return Param, 1, true
	}
	switch pair {
	case "--":
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return LineComment, end, true
		}
		return LineComment, len(text), true
	case "/*":
		length, closed = blockCommentLength(text)
		return BlockComment, length, closed
	case "::", ":=", "=>", "->":
		return Symbol, 2, true
	}
	return Symbol, 1, true
}

// scanDollar measures $name, $1 or a string between two $tag$.
func scanDollar(text string) (kind TokenKind, length int, closed bool) {
	tag := 1 + wordLength(text[1:], false)
	if !strings.HasPrefix(text[tag:], "$") || tag > 1 && isDigit(text[1]) {
		return Param, tag, true
	}
	tag++
	end := strings.Index(text[tag:], text[:tag])
	if end < 0 {
		return String, len(text), false
	}
	return String, end + 2*tag, true
}

func quotedLength(text string, backslashes bool) (length int, closed bool) {
	for i := 1; i < len(text); i++ {
		switch {
		case backslashes && text[i] == '\\':
			i++
		case text[i] != text[0]:
		case i+1 < len(text) && text[i+1] == text[0]:
			i++
		default:
			return i + 1, true
		}
	}
	return len(text), false
}

func blockCommentLength(text string) (length int, closed bool) {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(text), false
}

func wordLength(text string, dollars bool) int {
	for i := range len(text) {
		c := text[i]
		if c >= utf8.RuneSelf && oddSpaceLength(text[i:]) > 0 || !isLetter(c) && !isDigit(c) && (c != '$' || !dollars) {
			return i
		}
	}
	return len(text)
}

func numberLength(text string) int {
	digitsFrom := func(i int) int {
		for i < len(text) && (isDigit(text[i]) || text[i] == '_' && i+1 < len(text) && isDigit(text[i+1])) {
			i++
		}
		return i
	}
	end := digitsFrom(0)
	if end < len(text) && text[end] == '.' {
		end = digitsFrom(end + 1)
	}
	if end < len(text) && text[end]|' ' == 'e' {
		exponent := end + 1
		if exponent < len(text) && (text[exponent] == '+' || text[exponent] == '-') {
			exponent++
		}
		if exponent < len(text) && isDigit(text[exponent]) {
			return digitsFrom(exponent)
		}
	}
	return end
}

func spaceLength(text string) int {
	switch c := text[0]; {
	case c == ' ' || c >= '\t' && c <= '\r':
		return 1
	case c < utf8.RuneSelf:
		return 0
	}
	return oddSpaceLength(text)
}

// oddSpaceLength measures a leading character that DuckDB would shrink to one space.
func oddSpaceLength(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	if r == 0xA0 || r >= 0x2000 && r <= 0x200B || r == 0x202F || r == 0x205F || r == 0x2060 || r == 0x3000 || r == 0xFEFF {
		return size
	}
	return 0
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|' ' >= 'a' && c|' ' <= 'z' || c == '_' || c >= utf8.RuneSelf }
