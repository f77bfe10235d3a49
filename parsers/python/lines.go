package python

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// line is a logical line: a simple statement, a decorator or the head of a block.
type line struct {
	at     diag.Span
	indent int
	// word is the first word, or "@".
	word string
	// opens means that it ends in a colon.
	opens bool
	// fault is what is wrong with its brackets or strings, and closers what it lacks.
	fault   *Error
	closers string
}

// scanner splits text into logical lines and writes code, a copy of the same
// length in which all that tree-sitter misreads or is slow on is blanked out:
// comments, the insides of strings, line breaks within a statement and type parameters.
type scanner struct {
	text     string
	code     []byte
	comments []diag.Span
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

func wordAt(text string, at int) string {
	end := at
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[at:end]
}

func lineEnd(text string, at int) int {
	if i := strings.IndexAny(text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(text)
}

func skipSpaces(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t') {
		at++
	}
	return at
}

func (s *scanner) blank(start, end int) {
	for i := start; i < end; i++ {
		s.code[i] = ' '
	}
}

func (s *scanner) comment(at int) int {
	end := lineEnd(s.text, at)
	s.comments = append(s.comments, diag.Span{Start: at, End: end})
	s.blank(at, end)
	return end
}

// nextToken skips blank lines and comments, and measures the indentation of what follows.
func (s *scanner) nextToken(at int) (start, indent int) {
	for ; at < len(s.text); at++ {
		switch s.text[at] {
		case ' ':
			indent++
		case '\t':
			indent += 8 - indent%8
		case '\n', '\r':
			s.code[at], indent = '\n', 0
		case '\f':
			indent = 0
		case '#':
			at = s.comment(at) - 1
		default:
			return at, indent
		}
	}
	return at, 0
}

func (s *scanner) lines() []line {
	var lines []line
	at := len(s.text) - len(strings.TrimPrefix(s.text, diag.BOM))
	for {
		start, indent := s.nextToken(at)
		if start == len(s.text) {
			return lines
		}
		comments := len(s.comments)
		l, end := s.line(start, indent, false)
		if l.fault != nil {
			copy(s.code[start:end], s.text[start:end])
			s.comments = s.comments[:comments]
			l, end = s.line(start, indent, true)
		}
		s.respell(l)
		lines, at = append(lines, l), end
	}
}

// statementWords cannot occur inside brackets, so they show that one was left open.
var statementWords = map[string]bool{
	"def": true, "class": true, "return": true, "import": true, "pass": true, "raise": true, "while": true,
	"try": true, "with": true, "del": true, "assert": true, "elif": true, "except": true, "finally": true,
}

// line scans one logical line. It stops at the first fault, unless it is lenient:
// then an open bracket ends where the indentation says that the statement does.
func (s *scanner) line(start, indent int, lenient bool) (l line, at int) {
	l = line{at: diag.Span{Start: start, End: start + 1}, indent: indent, word: wordAt(s.text, start)}
	if s.text[start] == '@' {
		l.word = "@"
	}
	var open []int
	for at = start; at < len(s.text) && (lenient || l.fault == nil); {
		switch c := s.text[at]; {
		case c == ' ' || c == '\t' || c == '\f':
			at++
		case c == '#':
			at = s.comment(at)
		case c == '\\' && at+1 < len(s.text) && isBreak(s.text[at+1]):
			end := at + 1 + breakLength(s.text[at+1:])
			s.blank(at, end)
			at = end
		case isBreak(c):
			next, ok := s.continues(at, indent, len(open) > 0 && l.closers == "", lenient)
			if !ok {
				s.finish(&l, open)
				return l, next
			}
			s.blank(at, next)
			at = next
		default:
			at, open = s.token(&l, at, open)
			l.at.End, l.opens = at, c == ':'
		}
	}
	s.finish(&l, open)
	return l, at
}

// continues reports whether a statement goes on after the line break at offset at, and where.
func (s *scanner) continues(at, indent int, inBrackets, lenient bool) (int, bool) {
	if !inBrackets {
		return at, false
	}
	comments := len(s.comments)
	next, nextIndent := s.nextToken(at)
	if next == len(s.text) || statementWords[wordAt(s.text, next)] ||
		lenient && nextIndent <= indent && !strings.ContainsRune(")]}", rune(s.text[next])) {
		s.comments = s.comments[:comments]
		return at, false
	}
	return next, true
}

func (l *line) fail(start, end int, message string) {
	if l.fault == nil {
		l.fault = &Error{diag.Span{Start: start, End: end}, message}
	}
}

var closerOf = map[byte]byte{'(': ')', '[': ']', '{': '}'}

func (s *scanner) finish(l *line, open []int) {
	for i := len(open) - 1; i >= 0; i-- {
		l.fail(open[i], open[i]+1, `"`+s.text[open[i]:open[i]+1]+`" is never closed`)
		l.closers += string(closerOf[s.text[open[i]]])
		if i < len(open)-maxBrackets {
			break
		}
	}
}

// token scans one word, string or mark. open holds the offsets of the open brackets.
func (s *scanner) token(l *line, at int, open []int) (int, []int) {
	if lit, ok := scanLiteral(s.text, at); ok {
		s.blankLiteral(l, lit)
		return lit.at.End, open
	}
	switch c := s.text[at]; c {
	case '(', '[', '{':
		open = append(open, at)
		if len(open) > maxBrackets {
			l.fail(at, at+1, tooDeep)
		}
	case ')', ']', '}':
		if len(open) == 0 {
			l.fail(at, at+1, `"`+string(c)+`" closes nothing`)
			break
		}
		last := open[len(open)-1]
		if closerOf[s.text[last]] != c {
			l.fail(last, last+1, `"`+s.text[last:last+1]+`" is closed by "`+string(c)+`"`)
		}
		open = open[:len(open)-1]
	case ',':
		if l.word == "except" && len(open) == 0 && !strings.Contains(s.text[l.at.Start:at], ":") {
			s.code[at] = '|' // "except A, B, C:" is newer than the grammar
		}
	case 0, '\\', '`':
		l.fail(at, at+1, "invalid character")
	default:
		word := wordAt(s.text, at)
		s.disguise(word, at, s.text[l.at.End-1])
		return at + max(1, len(word)), open
	}
	return at + 1, open
}

// disguise respells a name that the grammar would misread. before ends the token before it.
func (s *scanner) disguise(word string, at int, before byte) {
	next := skipSpaces(s.text, at+len(word))
	switch {
	case (before == ':' || before == '>') && strings.HasPrefix(s.text[next:], "[") && isPlainName(word):
		// Its rule for annotations fails on "A[b][c]", but not on "1[b][c]".
		for i := range len(word) {
			s.code[at+i] = '1'
		}
	case word == "print" || word == "exec" || word == "type" && wordAt(s.text, next) == "":
		s.code[at] = '_'
	}
}

// blankLiteral leaves a plain string of spaces in a literal's place.
func (s *scanner) blankLiteral(l *line, lit literal) {
	start, quote := lit.at.Start, lit.quote[0]
	s.blank(start, lit.at.End)
	if s.text[start] != quote {
		s.code[start] = 'r'
		start++
	}
	s.code[start] = quote
	if lit.fault != "" {
		l.fail(lit.at.Start, lit.at.End, lit.fault)
	}
	if lit.inner.End == lit.at.End {
		l.closers = string(quote)
	} else {
		s.code[lit.at.End-1] = quote
	}
}

// opening returns a line's first word, after any "async", and the name that follows it.
func (s *scanner) opening(l line) (word string, name Ident) {
	at, word := l.at.Start, l.word
	if word == "async" {
		at = skipSpaces(s.text, at+len(word))
		word = wordAt(s.text, at)
	}
	at = skipSpaces(s.text, at+len(word))
	name.Name = wordAt(s.text, at)
	name.At = diag.Span{Start: at, End: at + len(name.Name)}
	return word, name
}

// respell blanks the type parameters of a definition, whose defaults the grammar lacks.
func (s *scanner) respell(l line) {
	word, name := s.opening(l)
	if l.fault != nil || word != "def" && word != "class" && word != "type" {
		return
	}
	at := skipSpaces(s.text, name.At.End)
	if name.Name == "" || at >= l.at.End || s.code[at] != '[' {
		return
	}
	for end, depth := at, 0; end < l.at.End; end++ {
		switch s.code[end] {
		case '[':
			depth++
		case ']':
			depth--
			if depth == 0 {
				s.blank(at, end+1)
				return
			}
		}
	}
}

func breakLength(text string) int {
	if strings.HasPrefix(text, "\r\n") {
		return 2
	}
	return 1
}
