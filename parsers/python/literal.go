package python

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// literal is one quoted string as it is written.
type literal struct {
	at, inner diag.Span
	// prefix is in lower case.
	prefix, quote string
	fields        []field
	fault         string
}

// field is "{value!r:format}" in an f-string.
type field struct {
	at, value diag.Span
}

var prefixes = map[string]bool{
	"": true, "r": true, "u": true, "b": true, "br": true, "rb": true,
	"f": true, "fr": true, "rf": true, "t": true, "tr": true, "rt": true,
}

func (l *literal) formatted() bool { return strings.ContainsAny(l.prefix, "ft") }
func (l *literal) raw() bool       { return strings.Contains(l.prefix, "r") }

// openLiteral reads the prefix and the opening quote of a string that starts at offset at.
func openLiteral(text string, at int) (literal, bool) {
	quote := at
	for quote < len(text) && quote < at+2 && isWordByte(text[quote]) {
		quote++
	}
	if quote == len(text) || text[quote] != '"' && text[quote] != '\'' {
		return literal{}, false
	}
	l := literal{prefix: strings.ToLower(text[at:quote]), quote: text[quote : quote+1]}
	if rest := text[quote:]; strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, `'''`) {
		l.quote = rest[:3]
	}
	l.at.Start, l.inner.Start = at, quote+len(l.quote)
	return l, prefixes[l.prefix]
}

// scanLiteral reads the string that starts at offset at, if one does. One that is
// never closed ends with its first line.
func scanLiteral(text string, at int) (literal, bool) {
	l, ok := openLiteral(text, at)
	if !ok || l.scan(text, l.formatted(), 0) {
		return l, ok
	}
	l.fields, l.fault = nil, `a "{" in this string is never closed`
	if !l.formatted() || !l.scan(text, false, 0) {
		l.fault = "this string is never closed"
		l.inner.End = lineEnd(text, l.inner.Start)
		l.at.End = l.inner.End
	}
	return l, true
}

// scan finds the closing quote.
func (l *literal) scan(text string, fields bool, depth int) bool {
	for at := l.inner.Start; at < len(text); at++ {
		switch c := text[at]; {
		case c == l.quote[0] && strings.HasPrefix(text[at:], l.quote):
			l.inner.End, l.at.End = at, at+len(l.quote)
			return true
		case c == '\\':
			at += l.escaped(text[at+1:])
		case isBreak(c) && len(l.quote) == 1:
			return false
		case c == '{' && fields && strings.HasPrefix(text[at:], "{{"):
			at++
		case c == '{' && fields:
			f, ok := scanField(text, at, depth)
			if !ok {
				return false
			}
			l.fields, at = append(l.fields, f), f.at.End-1
		}
	}
	return false
}

// escaped returns how many bytes after a backslash have no meaning of their own.
func (l *literal) escaped(rest string) int {
	switch {
	case l.formatted() && !l.raw() && strings.HasPrefix(rest, "N{"):
		return 2
	case l.formatted() && strings.HasPrefix(rest, "{"):
		return 0
	}
	return breakLength(rest)
}

// scanField reads the field that opens at offset start. It may hold strings with any quotes.
func scanField(text string, start, depth int) (field, bool) {
	brackets := 0
	for at := start + 1; at < len(text) && depth+brackets < maxBrackets; {
		if inner, ok := openLiteral(text, at); ok {
			if !inner.scan(text, inner.formatted(), depth+brackets+1) {
				break
			}
			at = inner.at.End
			continue
		}
		switch c := text[at]; {
		case c == '#':
			at = lineEnd(text, at) - 1
		case c == '(' || c == '[' || c == '{':
			brackets++
		case brackets > 0 && (c == ')' || c == ']' || c == '}'):
			brackets--
		case strings.IndexByte("=!<>", c) >= 0 && strings.HasPrefix(text[at+1:], "="):
			at++
		case brackets == 0 && strings.IndexByte("}:!=", c) >= 0:
			end, ok := formatEnd(text, at)
			return field{diag.Span{Start: start, End: end}, diag.Span{Start: start + 1, End: at}}, ok
		}
		at += max(1, len(wordAt(text, at)))
	}
	return field{}, false
}

// formatEnd finds the end of a field from the end of its value.
func formatEnd(text string, at int) (int, bool) {
	for depth := 0; at < len(text) && depth < maxBrackets; at++ {
		switch text[at] {
		case '{':
			depth++
		case '}':
			depth--
			if depth < 0 {
				return at + 1, true
			}
		}
	}
	return 0, false
}
