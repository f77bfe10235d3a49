package sql

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
)

// TokenKind is what sort of token a Token is.
type TokenKind uint8

// A Word is a keyword or a bare name. A Symbol is an operator or a mark such as a comma.
const (
	Word TokenKind = iota
	QuotedName
	String
	Number
	Param
	Symbol
	LineComment
	BlockComment
	// end follows the parser's last token.
	end
)

// IsComment reports whether the kind is one of the two comments.
func (k TokenKind) IsComment() bool { return k == LineComment || k == BlockComment }

// Token is a piece of SQL text. A line comment does not include its line's end.
type Token struct {
	Kind TokenKind
	// Unclosed marks a quote or comment that runs to the end of the text.
	Unclosed bool
	// closer is the index of the token that closes this bracket, or 0.
	closer int32
	diag.Span
	// Word is a word in lower case, or a symbol. Only the tokens of a Tree have it.
	Word string
}

// Text returns the token as it is written.
func (t Token) Text(text string) string { return text[t.Start:t.End] }

// Name returns the token without its quotes, or a parameter without its $. Backslashes stay as they are.
func (t Token) Name(text string) string {
	name := t.Text(text)
	switch {
	case t.Kind == Param && strings.HasPrefix(name, `$"`):
		name = name[1:]
	case t.Kind == Param:
		return name[1:]
	case t.Kind != QuotedName && t.Kind != String:
		return name
	case name[0] == '$':
		tag := name[:strings.IndexByte(name[1:], '$')+2]
		return strings.TrimSuffix(name[len(tag):], tag)
	case isLetter(name[0]):
		name = name[1:]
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

// Tokens splits a text as DuckDB does.
func Tokens(text string) iter.Seq[Token] { return DuckDB.Tokens(text) }

// Tokens splits any text, half-typed or not. Spaces are left out.
func (d Dialect) Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for at := 0; at < len(text); {
			if n := spaceLength(text[at:]); n > 0 {
				at += n
				continue
			}
			kind, length, closed := d.scan(text[at:])
			if !yield(Token{Kind: kind, Span: diag.Span{Start: at, End: at + length}, Unclosed: !closed}) {
				return
			}
			at += length
		}
	}
}

// scan measures the token that text starts with.
func (d Dialect) scan(text string) (kind TokenKind, length int, closed bool) {
	c, pair := text[0], text[:min(2, len(text))]
	switch {
	case isLetter(c) && d.startsPrefixedString(pair):
		length, closed = quotedLength(text[1:], c|' ' == 'e')
		return String, length + 1, closed
	case isLetter(c):
		return Word, wordLength(text, d != Spark), true
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		return d.scanNumber(text)
	case c == '\'' || c == '"' && d == Spark:
		length, closed = quotedLength(text, d == Spark)
		return String, length, closed
	case c == '"' || c == '`':
		length, closed = quotedLength(text, false)
		return QuotedName, length, closed
	case c == '$':
		return scanDollar(text)
	case c == '?' && d != PostgreSQL:
		return Param, 1, true
	case pair == "--":
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return LineComment, end, true
		}
		return LineComment, len(text), true
	case pair == "/*":
		length, closed = blockCommentLength(text)
		return BlockComment, length, closed
	case pair == "::" || pair == ":=":
		return Symbol, 2, true
	}
	return Symbol, d.operatorLength(text), true
}

func (d Dialect) startsPrefixedString(pair string) bool {
	prefixes := "eExXbBnN"
	if d == Spark {
		prefixes = "xXrR"
	}
	return len(pair) == 2 && (pair[1] == '\'' || pair[1] == '"' && d == Spark) && strings.IndexByte(prefixes, pair[0]) >= 0
}

// scanNumber takes in the letters after a number for Spark, where 1L is a number and 1st a name.
func (d Dialect) scanNumber(text string) (kind TokenKind, length int, closed bool) {
	length = numberLength(text)
	if d != Spark {
		return Number, length, true
	}
	letters := wordLength(text[length:], false)
	switch Fold(text[length : length+letters]) {
	case "", "l", "s", "y", "d", "f", "bd":
		return Number, length + letters, true
	}
	return Word, length + letters, true
}

// operatorLength follows PostgreSQL, as DuckDB does: an operator is a run of these
// characters, and ends in + or - only if it holds one that standard SQL has no use for.
func (d Dialect) operatorLength(text string) int {
	const longest = 64
	if d == Spark {
		for _, operator := range [...]string{"<=>", "<=", ">=", "<>", "!=", "==", "||", "->", "=>", "<<"} {
			if strings.HasPrefix(text, operator) {
				return len(operator)
			}
		}
		return 1
	}
	n, rare := 0, false
	for n < min(len(text), longest) && d.isOperatorByte(text[n]) && !strings.HasPrefix(text[n:], "--") && !strings.HasPrefix(text[n:], "/*") {
		rare = rare || strings.IndexByte("~!@#%^&|?", text[n]) >= 0
		n++
	}
	for n > 1 && !rare && (text[n-1] == '+' || text[n-1] == '-') {
		n--
	}
	return max(n, 1)
}

func (d Dialect) isOperatorByte(c byte) bool {
	switch c {
	case '+', '-', '*', '/', '<', '>', '=', '~', '!', '@', '%', '^', '&', '|':
		return true
	}
	return d == PostgreSQL && (c == '#' || c == '?')
}

// scanDollar measures $name, $"name", $1 or a string between two $tag$.
func scanDollar(text string) (kind TokenKind, length int, closed bool) {
	if strings.HasPrefix(text, `$"`) {
		length, closed = quotedLength(text[1:], false)
		return Param, length + 1, closed
	}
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

func oddSpaceLength(text string) int {
	if r, size := utf8.DecodeRuneInString(text); isOddSpace(r) {
		return size
	}
	return 0
}

// isOddSpace reports whether DuckDB would shrink a character to one space.
func isOddSpace(r rune) bool {
	return r == 0xA0 || r >= 0x2000 && r <= 0x200B || r == 0x202F || r == 0x205F || r == 0x2060 || r == 0x3000 || r == 0xFEFF
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|' ' >= 'a' && c|' ' <= 'z' || c == '_' || c >= utf8.RuneSelf }
