package dbt

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
)

// Fault is a place where a template is surely broken.
type Fault struct {
	Message string
	diag.Span
}

type tokenKind uint8

const (
	textToken tokenKind = iota
	outputToken
	statementToken
	commentToken
)

// token is a tag, or the text between two without the space that they trim.
type token struct {
	kind tokenKind
	diag.Span
	words []word
}

type wordKind uint8

const (
	nameWord wordKind = iota
	stringWord
	numberWord
	symbolWord
)

// word is a piece of a tag. A string's text and span include its quotes.
type word struct {
	kind wordKind
	text string
	diag.Span
}

// scanner divides a template as Jinja's lexer does.
type scanner struct {
	text   string
	at     int
	tokens []token
	// trims means that the last tag takes away the space after it.
	trims bool
}

// scan gives the tokens before the first fault, if there is one.
func scan(text string) ([]token, *Fault) {
	s := &scanner{text: text, at: len(text) - len(strings.TrimPrefix(text, diag.BOM))}
	for {
		start := s.nextTag(s.at)
		s.addText(start)
		if start == len(text) {
			return s.tokens, nil
		}
		fault := s.tag(start)
		if fault == nil && s.last("raw") {
			fault = s.raw()
		}
		if fault != nil {
			return s.tokens, fault
		}
	}
}

func (s *scanner) nextTag(at int) int {
	for {
		i := strings.IndexByte(s.text[at:], '{')
		if i < 0 || at+i+1 == len(s.text) {
			return len(s.text)
		}
		at += i + 1
		if next := s.text[at]; next == '{' || next == '%' || next == '#' {
			return at - 1
		}
	}
}

func (s *scanner) addText(end int) {
	start, text := s.at, s.text[s.at:end]
	if s.trims {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		start = end - len(text)
	}
	if end+2 < len(s.text) && s.text[end+2] == '-' {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	if text != "" {
		s.tokens = append(s.tokens, token{kind: textToken, Span: diag.Span{Start: start, End: start + len(text)}})
	}
}

// last reports whether the last token is a statement of this one word.
func (s *scanner) last(statement string) bool {
	t := s.tokens[len(s.tokens)-1]
	return t.kind == statementToken && len(t.words) == 1 && t.words[0].text == statement
}

// raw takes all before {% endraw %} as text, and makes both tags comments.
func (s *scanner) raw() *Fault {
	opening := &s.tokens[len(s.tokens)-1]
	opening.kind, opening.words = commentToken, nil
	for start := s.nextTag(s.at); start < len(s.text); start = s.nextTag(start + 1) {
		inside := strings.TrimLeftFunc(strings.TrimLeft(s.text[start+2:], "-+"), unicode.IsSpace)
		if s.text[start+1] == '%' && strings.HasPrefix(inside, "endraw") {
			s.addText(start)
			fault := s.tag(start)
			if fault == nil {
				s.tokens[len(s.tokens)-1].kind = commentToken
			}
			return fault
		}
	}
	return &Fault{"this {% raw %} has no {% endraw %}", opening.Span}
}

func (s *scanner) tag(start int) *Fault {
	t, closer := token{kind: outputToken}, "}}"
	switch s.text[start+1] {
	case '%':
		t.kind, closer = statementToken, "%}"
	case '#':
		t.kind, closer = commentToken, "#}"
	}
	inside := start + 2
	if inside < len(s.text) && (s.text[inside] == '-' || s.text[inside] == '+') {
		inside++
	}
	end := -1
	if t.kind != commentToken {
		t.words, end = readWords(s.text, inside, closer)
	} else if i := strings.Index(s.text[inside:], closer); i >= 0 {
		end = inside + i
	}
	if end < 0 {
		return &Fault{"this " + s.text[start:start+2] + " has no " + closer, diag.Span{Start: start, End: start + 2}}
	}
	s.trims = end > inside && s.text[end-1] == '-'
	if n := len(t.words); n > 0 && t.words[n-1].End == end && (s.trims || t.words[n-1].text == "+") {
		t.words = t.words[:n-1]
	}
	s.at = end + len(closer)
	t.Span = diag.Span{Start: start, End: s.at}
	s.tokens = append(s.tokens, t)
	return nil
}

// readWords reads up to a closer that lies outside strings and brackets, and gives its offset or -1.
func readWords(text string, at int, closer string) (words []word, end int) {
	for depth := 0; at < len(text); {
		if depth == 0 && strings.HasPrefix(text[at:], closer) {
			return words, at
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		kind := symbolWord
		switch {
		case unicode.IsSpace(r):
			at += size
			continue
		case r == '\'' || r == '"':
			kind, size = stringWord, stringLength(text[at:])
		case r >= '0' && r <= '9':
			kind, size = numberWord, lengthWhile(text[at:], func(r rune) bool { return isNameRune(r) || r == '.' })
		case isNameRune(r):
			kind, size = nameWord, lengthWhile(text[at:], isNameRune)
		case r == '(' || r == '[' || r == '{':
			depth++
		case r == ')' || r == ']' || r == '}':
			depth--
		case strings.HasPrefix(text[at:], "=="):
			size = 2
		}
		if depth < 0 {
			break
		}
		words, at = append(words, word{kind, text[at : at+size], diag.Span{Start: at, End: at + size}}), at+size
	}
	return nil, -1
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func lengthWhile(text string, holds func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, holds))
}

func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}

// MacrosIn lists the macros that a text defines before its first fault.
func MacrosIn(text string) (names []string) {
	tokens, _ := scan(text)
	for _, t := range tokens {
		if t.kind == statementToken && len(t.words) > 1 && t.words[0].text == "macro" {
			names = append(names, t.words[1].text)
		}
	}
	return names
}
